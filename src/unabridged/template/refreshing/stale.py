"""Finds what a refresh may have left out of date: old values, words such as "rose", and slots not supplied."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

from unabridged.errors import UnabridgedError
from unabridged.template import literals
from unabridged.template.anchors import Anchor, anchor_of
from unabridged.template.inventory import Slot
from unabridged.template.inventory.directions import Word
from unabridged.template.model import DATE_SHAPES, MEASURES, Element, Passage, Report, Shape
from unabridged.template.refreshing.claims import doubtful_words
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.rankings import rankings
from unabridged.template.refreshing.signs import beside_turned_words, changed_signs, changed_signs_in_rows
from unabridged.template.refreshing.sums import mismatches

FindingKind = Literal[
    "old-value", "direction", "comparison", "arithmetic", "lost-slot", "not-replaced", "not-supplied", "digits"
]

#: The digits that start a number. How many there are does not change what it is.
_LEADING = re.compile(r"(?<![\d.,])\d{1,3}(?!\d)")
_ONES = str.maketrans("0123456789", "1" * 10)

#: A number is one token, so 12 is found neither in 2012 nor in 12.5.
_TOKEN = re.compile(r"\d+(?:[.,:/-]\d+)*|[A-Za-zÀ-ɏͰ-ԯ]+\d*|\S")
_NO_DIGITS = re.compile(r"[\d\s.,]+")
#: From this size on, two equal amounts are likely the same figure, with or without their currency or unit.
_DISTINCTIVE = 1000
#: Periods that start on the same day differ by their length.
_LENGTHS = re.compile(
    r"(?P<quarter>[QT][1-4]|[1-4]Q|quart|trim)|(?P<half>H[12]|[12]H|half|halb|semest)|(?P<year>^(?:[FC]Y)?\W*\d+$)",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    """One thing that may be stale, and where it is."""

    kind: FindingKind
    #: Of the slot, chart or picture concerned; for an old value outside all slots, of the slot that had it.
    id: str
    #: For a person: "body", "header", "alt text".
    place: str
    message: str
    at: Slot | Element | None = None

    @property
    def anchor(self) -> Anchor | None:
        if isinstance(self.at, Element):
            return anchor_of(self.at)
        return self.at.anchor if self.at else None

    def to_dict(self) -> dict[str, Any]:
        anchor = self.anchor
        fields = {"kind": self.kind, "id": self.id, "place": self.place, "message": self.message}
        return {**fields, "anchor": anchor and anchor._asdict()}


def _at_slot(kind: FindingKind, slot: Slot, message: str) -> Finding:
    return Finding(kind, slot.id, slot.passage.story, message, slot)


def findings(report: Report, plan: Plan, names: Sequence[str]) -> list[Finding]:
    """All that may be stale after a plan is carried out, with the likeliest faults first."""
    left = [s for s in plan.inventory.slots if s.id not in plan.texts and not plan.dropped_by(s.passage.element)]
    found = list(_stale_values(report, plan, left, names))
    touched = {slot.passage for slot in plan.changed}
    lost: list[Finding] = []
    found += (_at_slot("direction", word, why) for word, why in plan.wording.doubts.items())
    compared: list[Finding] = []
    bound: dict[Passage, set[int]] = {}
    for word in plan.wording.words:
        bound.setdefault(word.passage, set()).add(word.start)
    for passage, group in groupby(plan.inventory.slots, lambda slot: slot.passage):
        if passage in touched:
            slots = list(group)
            for is_direction, doubt in doubtful_words(slots, plan, bound.get(passage, set())):
                if is_direction:
                    found.append(_at_slot("direction", *doubt))
                else:
                    compared.append(_at_slot("comparison", *doubt))
            lost += _lost_slots(slots, plan, names)
    doubted = {finding.at for finding in found if finding.kind == "direction"}
    found += (_at_slot("direction", slot, why) for slot, why in changed_signs(plan) if slot not in doubted)
    found += (Finding("direction", id, "body", why, table) for id, table, why in changed_signs_in_rows(plan))
    found += (_at_slot("direction", *doubt) for doubt in beside_turned_words(plan, bound))
    for id, passage, said in rankings(report, plan):
        why = f"{said!r} introduces a table whose numbers changed; check its rows and their order"
        compared.append(Finding("comparison", id, passage.story, why, passage.element))
    unsupplied = (_at_slot("not-supplied", slot, f"not supplied, so {slot.value!r} stays") for slot in left)
    sums = (Finding("arithmetic", id, place, message, at) for id, at, place, message in mismatches(plan))
    return [*found, *compared, *sums, *lost, *_not_replaced(plan), *_unmoved(report, plan), *unsupplied]


def _unmoved(report: Report, plan: Plan) -> Iterator[Finding]:
    """Linked values, tables and charts that are as they were, although the report's period moved."""
    why = "its link reached no new period and no new value"
    for slot in plan.inventory.slots if plan.unmoved else ():
        if slot.id in plan.unmoved and plan.texts.get(slot.id) == slot.value:
            yield _at_slot("not-supplied", slot, f"{why}, so {slot.value!r} stays")
    changed = {slot.passage for slot in plan.changed if slot.id not in plan.inferred.texts}
    for id, table in plan.inventory.tables.items():
        passages = (passage for row in table.rows for cell in row for passage in cell.passages)
        if id in plan.unmoved and table not in plan.rows and changed.isdisjoint(passages):
            yield Finding("not-supplied", id, "table", why, table.element)
    for id, chart in plan.inventory.charts.items():
        if id in plan.unmoved and plan.charts.get(chart) in (None, report.chart(chart)):
            yield Finding("not-supplied", id, "chart", why, chart)


def _not_replaced(plan: Plan) -> Iterator[Finding]:
    for id, element in (plan.inventory.charts | plan.inventory.pictures).items():
        if element not in plan.charts and element not in plan.pictures and not plan.dropped_by(element):
            yield Finding("not-replaced", id, element.kind.value, f"the {element.kind} was not replaced", element)


def _lost_slots(slots: Sequence[Slot], plan: Plan, names: Sequence[str]) -> Iterator[Finding]:
    """New values that the detector would not find in their place. The slots are those of one passage."""
    texts = [plan.texts.get(slot.id, slot.value) for slot in slots]
    if all(map(_is_safe, slots, texts)):
        return
    old, pieces, starts = slots[0].passage.text, [], []
    end = growth = 0
    for slot, text in zip(slots, texts, strict=True):
        pieces += [old[end : slot.start], text]
        starts.append(slot.start + growth)
        end, growth = slot.end, growth + len(text) - len(slot.value)
    spans = {(literal.start, literal.end) for literal in literals.find("".join([*pieces, old[end:]]), names)}
    for slot, text, start in zip(slots, texts, starts, strict=True):
        if not _is_safe(slot, text) and (start, start + len(text)) not in spans:
            advice = "list it with --name" if slot.shape is Shape.NAME else "bookmark it, or spell it as the old one"
            yield _at_slot("lost-slot", slot, f"{text!r} will not be found as this slot next time; {advice}")


def _is_safe(slot: Slot, text: str) -> bool:
    if slot.bound or text == slot.value:
        return True
    if slot.shape in DATE_SHAPES:
        return _is_like_date(slot.value, text)
    is_signed = slot.shape in MEASURES or (slot.shape is Shape.NUMBER and "," in text)
    return is_signed and _pattern(text) == _pattern(slot.value)


@lru_cache(maxsize=1024)
def _is_like_date(old: str, new: str) -> bool:
    """Whether both are one date or period that starts with a word, as "Q2 2026" does, and differ only in digits."""
    if not old[:1].isalpha() or old.translate(_ONES) != new.translate(_ONES):
        return False
    found = literals.find(new)
    return [literal[:2] for literal in found] == [(0, len(new))] and found == literals.find(old)


@lru_cache(maxsize=4096)
def _pattern(text: str) -> str:
    return _LEADING.sub("1", text).translate(_ONES)


class _Phrases:
    """Finds many literals in one pass over a text's tokens."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._next: dict[tuple[int, str], int] = {}
        self._ends: dict[int, Slot] = {}
        for slot in slots:
            state = 0
            for token in _TOKEN.findall(slot.value.casefold()):
                state = self._next.setdefault((state, token), len(self._next) + 1)
            self._ends.setdefault(state, slot)

    def within(self, text: str) -> Iterator[Slot]:
        states: list[int] = []
        for token in _TOKEN.findall(text.casefold()):
            states = [after for state in (0, *states) if (after := self._next.get((state, token)))]
            yield from (self._ends[state] for state in states if state in self._ends)


class _OldValues:
    """The values that a refresh replaces, to be looked up by their text or their meaning."""

    def __init__(self, plan: Plan, names: Sequence[str]) -> None:
        self._plan, self._names = plan, names
        olds = [slot for slot in (*plan.changed, *_dropped(plan)) if slot.value.strip() and not isinstance(slot, Word)]
        self._by_text = {slot.value: slot for slot in reversed(olds)}
        self.slots = list(self._by_text.values())

    @cached_property
    def _by_meaning(self) -> dict[Hashable, Slot]:
        return {key: slot for slot in self.slots if (key := self._meaning(slot.value, slot.shape))}

    @cached_property
    def _phrases(self) -> _Phrases:
        return _Phrases(self.slots)

    def like(self, text: str, shape: Shape) -> Slot | None:
        return self._by_text.get(text) or self._by_meaning.get(self._meaning(text, shape))

    def plotted(self, number: float) -> Slot | None:
        value = Decimal(repr(number))
        keys = (value, (Shape.PERCENT, value), (Shape.NUMBER, value, ""))
        return next((self._by_meaning[key] for key in keys if key in self._by_meaning), None)

    def within(self, text: str) -> dict[Slot, str]:
        """The old values in an auxiliary text, as they are written there."""
        found = {}
        rest, end = [], 0
        for start, stop, shape, _ in literals.find(text, self._names):
            if old := self.like(text[start:stop], shape):
                found[old] = text[start:stop]
            if old or shape not in DATE_SHAPES:  # "Q2" is stale in "Q2 2026"; "12" is not in "12%"
                rest.append(text[end:start])
                end = stop
        for old in self._phrases.within(" \0 ".join([*rest, text[end:]]).replace("_", " ")):
            if old.shape is not Shape.NUMBER or len(old.value) > 2:
                found.setdefault(old, old.value)
        return found

    def _meaning(self, text: str, shape: Shape) -> Hashable:
        value = literals.quantity(text, shape, self._plan.conventions)
        if value is None:
            return None
        if shape is Shape.PERIOD:
            return value, length.lastgroup if (length := _LENGTHS.search(text)) else "month"
        if not isinstance(value, Decimal) or shape is Shape.PERCENT:
            return shape, value
        if abs(value) >= _DISTINCTIVE:
            return value
        return shape, value, _NO_DIGITS.sub("", text) if shape is Shape.UNIT else ""


def _stale_values(report: Report, plan: Plan, left: Sequence[Slot], names: Sequence[str]) -> Iterator[Finding]:
    """Old values that still stand in text that the refresh leaves alone. `left` are the slots not supplied."""
    olds = _OldValues(plan, names)
    if not olds.slots:
        return
    for slot in left:
        if old := olds.like(slot.value, slot.shape):
            yield _at_slot("old-value", slot, _message(slot.value, old))
    yield from _in_frozen_text(report, plan, olds, names)
    for auxiliary in report.auxiliary_texts():
        if not plan.dropped_by(auxiliary.element):
            for old, text in olds.within(auxiliary.text).items():
                yield Finding("old-value", old.id, auxiliary.place, _message(text, old), auxiliary.element)
    for id, chart in plan.inventory.charts.items():
        if chart not in plan.charts and not plan.dropped_by(chart):
            with suppress(UnabridgedError):  # it is still listed as not replaced
                data = report.chart(chart)
                found = olds.within(" | ".join(map(str, [*data.categories, *(one.name for one in data.series)])))
                points = (point for series in data.series for point in series.values if point)
                found.update({old: f"{point:.15g}" for point in points if (old := olds.plotted(point))})
                yield from (Finding("old-value", id, "chart", _message(t, old), chart) for old, t in found.items())


def _in_frozen_text(report: Report, plan: Plan, olds: _OldValues, names: Sequence[str]) -> Iterator[Finding]:
    """Bound values that the detector can't see, such as a client's name, where they stand again unmarked."""
    unseen = [slot for slot in olds.slots if slot.bound and not literals.is_one(slot.value, names)]
    if not unseen:
        return
    phrases = _Phrases(unseen)
    taken: dict[Passage, list[tuple[int, int]]] = {}
    for slot in plan.inventory.slots:
        taken.setdefault(slot.passage, []).append((slot.start, slot.end))
    for passage in report.passages:
        spans = sorted([*taken.get(passage, ()), *passage.computed])
        starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(passage.text)]
        frozen = "\0".join(passage.text[start:end] for start, end in zip(starts, ends, strict=True))
        for old in dict.fromkeys(phrases.within(frozen)):
            if not plan.dropped_by(passage.element):
                yield Finding("old-value", old.id, passage.story, _message(old.value, old), passage.element)


def _dropped(plan: Plan) -> list[Slot]:
    """The values of replaced rows that the new rows do not repeat."""
    if not plan.rows:
        return []
    cells = {cell for body in plan.rows.values() for row in body.rows for cell in row}
    gone = [slot for slot in plan.inventory.slots if plan.dropped_by(slot.passage.element)]
    return [slot for slot in gone if slot.value not in cells and slot.passage.text not in cells]


def _message(text: str, old: Slot) -> str:
    original = "" if text == old.value else f" ({old.value!r})"
    return f"{text!r} still stands, and is the old value of {old.id}{original}"
