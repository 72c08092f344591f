"""Finds the slots that surely repeat a given one: the same date, period or distinctive amount, in any form."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.naming import keywords
from unabridged.template.literals import Conventions, Scaled, When
from unabridged.template.literals.amounts import only_amount
from unabridged.template.literals.detection import DOUBTFUL
from unabridged.template.literals.vocabulary import SCALE_LETTERS, SCALE_WORDS
from unabridged.template.model import AMOUNTS, Shape
from unabridged.template.refreshing.mentions import Mention, words_after, words_before

#: With this many significant digits, two equal amounts are one figure. With one fewer, they must share a word.
_DISTINCTIVE_DIGITS = 4
#: Money in thousands or more that is written with a scale needs only these: $4.2m.
_DIGITS_OF_MONEY = 2
#: The chance that two of a report's amounts of one size, such as $1.0m to $9.9m, are equal (the birthday problem).
#: Above it, only their words can show two to be one figure.
_MOST_CHANCE = 0.15
#: Of a value that is given more often than this, only the first are compared with each repeat.
_MOST_SOURCES = 8

_SCALES = frozenset([*SCALE_WORDS, *SCALE_LETTERS])
_COMMON = frozenset({"fiscal", "year", "years", "quarter", "month", "months", "total", "net", "row", "column"})
_SIZE_OF_CHANGE = re.compile(r"(?:[a-z]ed|rose|fell|grew|up|down|by)\s\Z")
_SIGN_OR_WORD = re.compile(r"[^\W\d_]+|[^\w\s.,'’()+−–-]")
_SYNONYMS = {"usd": "$", "us": "$", "dollars": "$", "eur": "€", "euro": "€", "euros": "€", "gbp": "£", "percent": "%"}
_COMPARED = re.compile(r"\b(?:from|than|against|versus|vs\.?|compared (?:with|to)|(?:19|20)\d\d:)\s\Z", re.IGNORECASE)
_ANOTHER_TIME = re.compile(
    r"\b(?:(?:last|previous|prior|next) (?:year|quarter|month|half)|a year (?:ago|earlier)|budget|target|forecast)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[;,.!?]\s|[()]|\s(?:and|but|while|from|against|than)\s")
#: What an amount may measure. Two that name different things are equal by chance.
_SUBJECTS = re.compile(
    r"\b(?:(revenue|sales|turnover)|(cost|expense|spen[dt])|(profit|earnings|ebit)|(loss)|(cash)|(debt|loan|borrow)"
    r"|(asset)|(liabilit)|(equity)|(tax)|(dividend)|(capex|invest)|(order|backlog)|(grant)|(wage|salar|payroll))",
    re.IGNORECASE,
)


class Repeats:
    """The slots of a report, grouped by what they mean."""

    def __init__(self, inventory: Inventory, conventions: Conventions, found: Sequence[Mention]) -> None:
        self._inventory, self._conventions = inventory, conventions
        self._mentions = {mention.slot: mention for mention in found}
        #: For each table row and length of period, the periods in it that have no new text.
        self._open_headers: defaultdict[tuple[int, int], set[When]] = defaultdict(set)

    def of(
        self, texts: Mapping[str, str], exact: Mapping[str, Decimal], left: Sequence[Slot]
    ) -> Iterator[tuple[Slot, str, Slot]]:
        """Each of the slots `left` that repeats one with a text, with its own new text and the one that it repeats.

        `exact` has the numbers that were given, before they were rounded.
        """
        for slot in left:
            if (
                slot in self._mentions
                and (when := self._mentions[slot].when)
                and (cell := self._inventory.context_of(slot))
            ):
                self._open_headers[id(cell.row), when.months].add(when)
        sources: defaultdict[Hashable, list[Slot]] = defaultdict(list)
        for slot in self._inventory.slots:
            if slot.id in texts and (key := self._meaning(slot.value, slot)):
                sources[key].append(slot)
        agreed = {key: slots[:_MOST_SOURCES] for key, slots in sources.items() if self._agree(slots, texts)}
        repeats = [(slot, key) for slot in left if (key := self._meaning(slot.value, slot)) in agreed]
        cells: defaultdict[Hashable, list[Slot]] = defaultdict(list)
        for slot, key in [*repeats, *((one, meaning) for meaning in agreed for one in sources[meaning])]:
            if table := self._inventory.body_of(slot):
                cells[table, key].append(slot)
        for slot, key in repeats:
            if len(cells.get((self._inventory.body_of(slot), key), ())) > 1:
                continue
            for source in agreed[key]:
                if text := self._repeated(slot, source, texts[source.id], exact.get(source.id)):
                    yield slot, text, source
                    break

    def _agree(self, slots: Sequence[Slot], texts: Mapping[str, str]) -> bool:
        return len({self._meaning(texts[slot.id], slot) or texts[slot.id] for slot in slots}) == 1

    def _meaning(self, text: str, slot: Slot) -> Hashable:
        """What a text means in a slot's place, whatever its form. None where that is not known."""
        if slot in self._mentions:
            return literals.when(text, self._conventions)
        value = literals.quantity(text, slot.shape, self._conventions) if slot.shape in AMOUNTS else None
        return None if value is None else (slot.shape, value, _measure(text))

    def _repeated(self, slot: Slot, source: Slot, text: str, exact: Decimal | None) -> str | None:
        """The new text of `slot`, if it surely repeats `source`, whose new text is `text`."""
        if slot.bound and source.bound:  # the author gave them two names
            return None
        if slot in self._mentions:
            return self._of_date(self._mentions[slot], self._mentions[source], text)
        if text == source.value:
            is_same = slot.label == source.label or (_is_label(slot) and _is_label(source))
            return slot.value if is_same or self._is_same_figure(slot, source) else None
        if not self._is_same_figure(slot, source):
            return None
        if slot.value == source.value:
            return text if literals.is_one(text) else None
        value = literals.quantity(text, source.shape, self._conventions)
        if not isinstance(value, Decimal) or _measure(text) != _measure(source.value):
            return None
        if exact is None and _last_place(slot.value) < _last_place(text):  # its further digits are not known
            return None
        alone = slot.passage.text.strip() == slot.value
        with suppress(UsageError):
            scaled = Scaled(value if exact is None else exact)
            return literals.in_form_of(slot.value, slot.shape, scaled, self._conventions, alone=alone).text
        return None

    def _of_date(self, repeat: Mention, source: Mention, text: str) -> str | None:
        slot, old, new = repeat.slot, source.when, literals.when(text, self._conventions)
        in_rows = self._inventory.body_of(slot) or self._is_in_list(source.slot)
        if in_rows or repeat.is_history != source.is_history or old is None or new is None:
            return None
        if new == old:
            return slot.value
        months = new.position - old.position
        if self._has_place_in_series(repeat):
            return None
        if new.months != old.months or (
            repeat.ends not in (0, source.ends) and repeat.ends > 3 and months % repeat.ends
        ):
            return None
        if slot.value == source.slot.value:
            return text
        with suppress(UsageError):
            if new.day and new.year:
                day = literals.quantity(text, Shape.DATE, self._conventions)
                return literals.in_form_of(slot.value, slot.shape, day, self._conventions).text
            moved = literals.moved(slot.value, months, self._conventions)
            return moved if literals.when(moved, self._conventions) == new else None
        return None

    def _has_place_in_series(self, repeat: Mention) -> bool:
        """Whether a period heads a column beside an open one of its kind, whose figures may be staying as they are."""
        context = self._inventory.context_of(repeat.slot)
        return bool(context and repeat.when and len(self._open_headers[id(context.row), repeat.when.months]) > 1)

    def _is_in_list(self, slot: Slot) -> bool:
        """Whether a date is one of a column's, and not the value beside a key."""
        context = self._inventory.context_of(slot)
        return bool(context and context.above and self._inventory.body_of(slot))

    def _is_same_figure(self, slot: Slot, source: Slot) -> bool:
        """Whether two equal amounts are so by more than chance."""
        words = [self._words(one) for one in (slot, source)]
        others = [
            bool(_COMPARED.search(words_before(o)) or _ANOTHER_TIME.search(w))
            for o, w in zip((slot, source), words, strict=True)
        ]
        subjects = [{found.lastindex for found in _SUBJECTS.finditer(text)} for text in words]
        times = [self._times(text) for text in words]
        if others[0] != others[1] or any(all(pair) and not pair[0] & pair[1] for pair in (subjects, times)):
            return False
        digits = len(_significant(slot.value))
        shared = set(keywords(words[0])) & set(keywords(words[1])) - _SCALES - _COMMON
        amounts = [only_amount(one.value) for one in (slot, source)]
        is_scaled_money = slot.shape is Shape.CURRENCY and any(amount and amount.power > 0 for amount in amounts)
        if digits < (_DIGITS_OF_MONEY if is_scaled_money else _DISTINCTIVE_DIGITS - 1):
            return False
        if _is_label(slot) or _is_label(source):
            return False
        pairs = len(self._crowds[self._size(slot)]) ** 2 / 2
        if pairs / (9 * 10 ** (digits - 1)) > _MOST_CHANCE:
            is_level = not any(_SIZE_OF_CHANGE.search(words_before(one)) for one in (slot, source))
            return subjects[0] == subjects[1] and (len(shared) > 1 or (bool(subjects[0]) and is_level))
        if shared or subjects[0] & subjects[1]:
            return True
        if digits >= _DISTINCTIVE_DIGITS:
            return slot.shape is not Shape.PERCENT
        return is_scaled_money and not any(map(self._inventory.body_of, (slot, source)))

    def _size(self, slot: Slot) -> Hashable:
        """What amounts have in common that might be equal by chance: their shape, magnitude and count of digits."""
        value = literals.quantity(slot.value, slot.shape, self._conventions)
        return slot.shape, isinstance(value, Decimal) and value.adjusted(), len(_significant(slot.value))

    @cached_property
    def _crowds(self) -> defaultdict[Hashable, set[str]]:
        """The different amounts that the report has of each size."""
        crowds: defaultdict[Hashable, set[str]] = defaultdict(set)
        for slot in self._inventory.slots:
            if slot.shape in AMOUNTS:
                crowds[self._size(slot)].add(_significant(slot.value))
        return crowds

    def _words(self, slot: Slot) -> str:
        """The clause around a slot, or its row's and column's labels."""
        if self._inventory.context_of(slot):
            return slot.label
        return f"{_CLAUSE_END.split(words_before(slot))[-1]}… {_CLAUSE_END.split(words_after(slot))[0]}"

    def _times(self, text: str) -> set[Hashable]:
        """The years that a text names."""
        found = (literals.when(text[start:end], self._conventions) for start, end, *_ in literals.find(text))
        return {when.year for when in found if when and when.year}


def _significant(text: str) -> str:
    return re.sub("[^0-9]", "", text).strip("0")


def _is_label(slot: Slot) -> bool:
    """Whether a number may be part of a name, as in "Office 365"."""
    return slot.confidence <= DOUBTFUL


def _measure(text: str) -> frozenset[str]:
    """An amount's currency or unit."""
    words = _SIGN_OR_WORD.findall(text.lower().replace("per cent", "%"))
    amount = only_amount(text)
    scales = _SCALES if amount and amount.power > 0 else ()
    return frozenset(_SYNONYMS.get(word, word) for word in words if word not in scales)


def _last_place(text: str) -> int:
    """The power of ten of an amount's last digit. Three digits after one separator count as a group."""
    amount = only_amount(text)
    fraction = amount and re.search(r"[.,](\d{1,2}|\d{4,})$", text[slice(*amount.numeral)])
    return (amount.power if amount else 0) - (len(fraction[1]) if fraction else 0)
