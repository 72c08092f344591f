"""Turns the words of direction that entries bind to a sign, so that "rose 3%" becomes "fell 2%"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Protocol

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import Word, movements, slots_by_passage
from unabridged.template.literals.amounts import only_amount
from unabridged.template.literals.opposites import PAIR_OF, article_before, sign_of
from unabridged.template.literals.vocabulary import in_case_of
from unabridged.template.model import Element, Passage
from unabridged.template.refreshing.inferring import Inferred
from unabridged.template.values.model import Sign


@dataclass(slots=True)
class Wording:
    """What a refresh settled about words of direction."""

    #: The bound words and articles that have a text in the plan.
    words: list[Word] = field(default_factory=list)
    #: The bound words that a person must look at, each with the reason.
    doubts: dict[Word, str] = field(default_factory=dict)
    #: The signs of the amounts that are written without them.
    signs: dict[Slot, int] = field(default_factory=dict)


class _Plan(Protocol):
    """The parts of a plan that binding reads and adds to."""

    inventory: Inventory
    texts: dict[str, str]
    constants: set[str]
    inferred: Inferred
    wording: Wording

    @property
    def conventions(self) -> literals.Conventions: ...

    def dropped_by(self, element: Element | None) -> str: ...


class Binder:
    """Adds bound words to a plan whose slots are settled."""

    def __init__(self, plan: _Plan) -> None:
        self._plan, self._signed = plan, dict(plan.texts)
        self._slots = {slot.id: slot for slot in plan.inventory.slots}
        self._in_passage = slots_by_passage(plan.inventory)
        self._sizes: dict[Passage, dict[int, list[Slot]]] = {}

    def bind(self, word: Word, entry: Sign) -> None:
        plan = self._plan
        if table := plan.dropped_by(word.passage.element):
            raise UsageError(f"it conflicts with the rows given for {table}, which replace it. Give one or the other.")
        pair = entry.words or PAIR_OF[word.value.lower()]
        if (sign := self._sign(entry)) is None:
            return
        sizes = self._sizes_of(word.passage).get(word.start, [])
        if isinstance(entry.value, str) and entry.is_change and self._slots[entry.value].passage is word.passage:
            source = self._slots[entry.value]
            sizes = [*sizes, source] if _unsigned(source.value) == source.value else sizes
        for size in sizes:
            if _unsigned(text := self._signed.get(size.id, size.value)) != text and sign > 0:
                plan.wording.doubts[word] = f"{word.value!r} is bound to a rise, but {size.id} is {text}"
            elif size.id in plan.texts:
                plan.texts[size.id], plan.wording.signs[size] = _unsigned(text), sign
        if not sign:
            plan.wording.doubts[word] = f"{word.value!r} is bound to a change that is now zero; reword it"
        text = word.value if sign in (0, sign_of(word.value)) else in_case_of(word.value, pair[sign < 0])
        self._write(word, text)
        if article := word.article:
            after = next((size for size in sizes if size.start == article.end + 1), word)
            if (new := plan.texts.get(after.id, after.value)) != after.value:
                self._write(article, article_before(new, article.value))

    def follow_repeats(self) -> None:
        """Give their sign to the sizes that repeat a bound one, so that their own words can be checked."""
        plan, signs = self._plan, self._plan.wording.signs
        named = {slot.bound: slot for slot in signs if slot.bound}
        for slot in plan.inventory.slots:
            source = plan.inferred.repeats.get(slot) or named.get(slot.bound)
            is_repeat = source in signs and slot not in signs and slot.id in plan.texts
            if source and is_repeat and any(slot in sizes for sizes in self._sizes_of(slot.passage).values()):
                plan.texts[slot.id], signs[slot] = _unsigned(plan.texts[slot.id]), signs[source]

    def _write(self, word: Word, text: str) -> None:
        self._plan.texts[word.id] = text
        self._plan.wording.words.append(word)

    def _sizes_of(self, passage: Passage) -> Mapping[int, list[Slot]]:
        if passage not in self._sizes:
            self._sizes[passage] = {
                one.word.start: one.sizes for one in movements(passage, self._in_passage.get(passage, ()))
            }
        return self._sizes[passage]

    def _sign(self, entry: Sign) -> int | None:
        """None if no new value settles it: the 3% of "fell 3%" that stays has lost its sign."""
        new = self._number(entry.value)
        if entry.base is not None:
            return int(new.compare(self._number(entry.base)))
        if not isinstance(entry.value, str):
            return int(new.compare(0))
        plan, slot = self._plan, self._slots[entry.value]
        if slot.id not in self._signed or slot.id in plan.constants or slot in plan.inferred.repeats:
            return None
        return int(new.compare(0 if entry.is_change else self._quantity(slot, slot.value)))

    def _number(self, given: str | Decimal) -> Decimal:
        """A number, or the quantity that a slot will show."""
        if not isinstance(given, str):
            return given.quantity if isinstance(given, literals.Scaled) else given
        if (slot := self._slots.get(given)) is None:
            raise UsageError(f"{given!r} is no slot's id. Give one that `template slots` lists, or a workbook's cell.")
        if table := self._plan.dropped_by(slot.passage.element):
            raise UsageError(f"{given} is in the rows given for {table}. Bind the word to a workbook's cell.")
        return self._quantity(slot, self._signed.get(given, slot.value))

    def _quantity(self, slot: Slot, text: str) -> Decimal:
        if not isinstance(number := literals.quantity(text, slot.shape, self._plan.conventions), Decimal):
            raise UsageError(f"{slot.id} is {text!r}, which has no sign. Bind the word to a number.")
        return number


def _unsigned(text: str) -> str:
    """An amount without its minus or its brackets."""
    amount = only_amount(text)
    marks = amount.marks if amount and amount.sign != "+" else ()
    return "".join(character for at, character in enumerate(text) if at not in marks)
