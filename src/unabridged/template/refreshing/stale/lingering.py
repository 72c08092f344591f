"""Old values that still stand somewhere. Only old text is searched, so a new value is never taken for one."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from unabridged.errors import UnabridgedError
from unabridged.template import literals
from unabridged.template.model import MOMENTS, Passage, Report, Shape
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.stale.finding import Finding, at_slot
from unabridged.template.surveying import Slot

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


class _Olds:
    def __init__(self, plan: Plan, names: Sequence[str]) -> None:
        self._plan, self._names = plan, names
        self._by_text = {slot.value: slot for slot in reversed([*plan.changed, *_dropped(plan)]) if slot.value.strip()}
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
        """The old values in a text outside all passages, as they are spelt there."""
        found = {}
        rest, end = [], 0
        for start, stop, shape, _ in literals.find(text, self._names):
            if old := self.like(text[start:stop], shape):
                found[old] = text[start:stop]
            if old or shape not in MOMENTS:  # "Q2" is stale in "Q2 2026"; "12" is not in "12%"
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


def lingering(report: Report, plan: Plan, left: Sequence[Slot], names: Sequence[str]) -> Iterator[Finding]:
    """`left` are the slots that were not supplied."""
    olds = _Olds(plan, names)
    if not olds.slots:
        return
    for slot in left:
        if old := olds.like(slot.value, slot.shape):
            yield at_slot("old-value", slot, _message(slot.value, old))
    yield from _in_frozen_text(report, plan, olds, names)
    for aside in report.asides():
        if not plan.dropped_by(aside.element):
            for old, text in olds.within(aside.text).items():
                yield Finding("old-value", old.id, aside.place, _message(text, old), aside.element)
    for id, chart in plan.survey.charts.items():
        if chart not in plan.charts and not plan.dropped_by(chart):
            with suppress(UnabridgedError):  # it is still listed as not replaced
                data = report.chart(chart)
                found = olds.within(" | ".join(map(str, [*data.categories, *(one.name for one in data.series)])))
                points = (point for series in data.series for point in series.values if point)
                found.update({old: f"{point:.15g}" for point in points if (old := olds.plotted(point))})
                yield from (Finding("old-value", id, "chart", _message(t, old), chart) for old, t in found.items())


def _in_frozen_text(report: Report, plan: Plan, olds: _Olds, names: Sequence[str]) -> Iterator[Finding]:
    """A marked value that the detector can't see, such as a client's name, is no slot where it stands unmarked."""
    unseen = [slot for slot in olds.slots if slot.bound and not literals.is_one(slot.value, names)]
    if not unseen:
        return
    phrases = _Phrases(unseen)
    taken: dict[Passage, list[tuple[int, int]]] = {}
    for slot in plan.survey.slots:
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
    gone = [slot for slot in plan.survey.slots if plan.dropped_by(slot.passage.element)]
    return [slot for slot in gone if slot.value not in cells and slot.passage.text not in cells]


def _message(text: str, old: Slot) -> str:
    spelt = "" if text == old.value else f" ({old.value!r})"
    return f"{text!r} still stands, and is the old value of {old.id}{spelt}"
