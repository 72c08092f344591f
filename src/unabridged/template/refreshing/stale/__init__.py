"""What a refresh may have left out of date."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from unabridged.template import literals
from unabridged.template.model import MEASURES, MOMENTS, Report, Shape
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.stale.directions import contradictions
from unabridged.template.refreshing.stale.finding import Finding, at_slot
from unabridged.template.refreshing.stale.lingering import lingering
from unabridged.template.surveying import Slot

__all__ = ["Finding", "findings"]

#: The digits that start a number. How many there are does not change what it is.
_LEADING = re.compile(r"(?<![\d.,])\d{1,3}(?!\d)")
_ONES = str.maketrans("0123456789", "1" * 10)


def findings(report: Report, plan: Plan, names: Sequence[str]) -> list[Finding]:
    """The likeliest faults come first."""
    left = [s for s in plan.survey.slots if s.id not in plan.texts and not plan.dropped_by(s.passage.element)]
    found = list(lingering(report, plan, left, names))
    touched = {slot.passage for slot in plan.changed}
    lost: list[Finding] = []
    for passage, group in groupby(plan.survey.slots, lambda slot: slot.passage):
        if passage in touched:
            slots = list(group)
            found += contradictions(slots, plan)
            lost += _lost(slots, plan, names)
    unsupplied = (at_slot("not-supplied", slot, f"not supplied, so {slot.value!r} stays") for slot in left)
    return [*found, *lost, *_not_replaced(plan), *unsupplied]


def _not_replaced(plan: Plan) -> Iterator[Finding]:
    for id, element in (plan.survey.charts | plan.survey.pictures).items():
        if element not in plan.charts and element not in plan.pictures and not plan.dropped_by(element):
            yield Finding("not-replaced", id, element.kind.value, f"the {element.kind} was not replaced", element)


def _lost(slots: Sequence[Slot], plan: Plan, names: Sequence[str]) -> Iterator[Finding]:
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
    spans = {(datum.start, datum.end) for datum in literals.find("".join([*pieces, old[end:]]), names)}
    for slot, text, start in zip(slots, texts, starts, strict=True):
        if not _is_safe(slot, text) and (start, start + len(text)) not in spans:
            advice = "list it with --name" if slot.shape is Shape.NAME else "bookmark it, or spell it as the old one"
            yield at_slot("lost-slot", slot, f"{text!r} will not be found as this slot next time; {advice}")


def _is_safe(slot: Slot, text: str) -> bool:
    if slot.bound or text == slot.value:
        return True
    if slot.shape in MOMENTS:
        return _is_like_moment(slot.value, text)
    is_signed = slot.shape in MEASURES or (slot.shape is Shape.NUMBER and "," in text)
    return is_signed and _pattern(text) == _pattern(slot.value)


@lru_cache(maxsize=1024)
def _is_like_moment(old: str, new: str) -> bool:
    """A word leads it, as in "Q2 2026", only its digits differ, and it is still one date or period."""
    if not old[:1].isalpha() or old.translate(_ONES) != new.translate(_ONES):
        return False
    found = literals.find(new)
    return [datum[:2] for datum in found] == [(0, len(new))] and found == literals.find(old)


@lru_cache(maxsize=4096)
def _pattern(text: str) -> str:
    return _LEADING.sub("1", text).translate(_ONES)
