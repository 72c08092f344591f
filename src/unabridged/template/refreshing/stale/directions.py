"""Words such as "rose" in a clause whose number went the other way."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.literals import Direction
from unabridged.template.model import AMOUNTS, MEASURES
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.stale.finding import Finding, at_slot
from unabridged.template.surveying import Slot

_CLAUSE_END = re.compile(r"[;!?。；]|\.\s+(?![a-z\d])| (?:and|but|while|whilst|whereas|although|though|as) ")
#: What stands between the word and a number that is the size of the change: "rose by about 3%".
_BY = re.compile(r"\s*(?:\w+ly\s+)?(?:(?:by|of|um|de)\s+)?(?:(?:about|around|almost|nearly|over|some|just|a)\s+)*")
_BASE = re.compile(r"\b(?:from|than|against|versus|vs\.?|compared (?:with|to)|von)\s+$")
_LOOK_BACK = 16


class _Amount(NamedTuple):
    slot: Slot
    text: str
    old: Decimal
    new: Decimal


def contradictions(slots: Sequence[Slot], plan: Plan) -> Iterator[Finding]:
    """The slots are those of one passage. Each goes with the last such word before it in its clause, or the next."""
    text = slots[0].passage.text
    if not (slots := [slot for slot in slots if slot.shape in AMOUNTS]):
        return
    # Only the sentences from the first amount to the last are searched.
    first = text.rfind(". ", 0, max(slots[0].start - _LOOK_BACK, 0)) + 1
    last = closing.start() if (closing := _CLAUSE_END.search(text, slots[-1].end)) else len(text)
    words = [
        Direction(first + start, first + end, sign) for start, end, sign in literals.direction_words(text[first:last])
    ]
    if not words:
        return
    ends = [found.start() for found in _CLAUSE_END.finditer(text, first, last)]
    starts = [word.start for word in words]

    def word_of(slot: Slot) -> Direction | None:
        clause, after = bisect_right(ends, slot.start), bisect_right(starts, slot.start)
        near = [word for word in words[max(after - 1, 0) : after + 1] if bisect_right(ends, word.start) == clause]
        return next((word for word in near if word.start == slot.end + 1), near[0] if near else None)

    for word, group in groupby(slots, word_of):
        if word:
            found = _judged(word, text, [amount for slot in group if (amount := _amount(slot, plan))])
            yield from (one for one in found if isinstance(one.at, Slot) and _is_comparable(one.at, plan))


def _is_comparable(slot: Slot, plan: Plan) -> bool:
    """A string may be anything, and the 5 in "R&D <5" is no fall from $4.2m."""
    texts = slot.value, plan.texts.get(slot.id, slot.value)
    old, new = ({datum.shape for datum in literals.find(text, ())} & MEASURES for text in texts)
    return old == new


def _amount(slot: Slot, plan: Plan) -> _Amount | None:
    text = plan.texts.get(slot.id, slot.value)
    old = literals.quantity(slot.value, slot.shape, plan.conventions)
    new = literals.quantity(text, slot.shape, plan.conventions)
    return _Amount(slot, text, old, new) if isinstance(old, Decimal) and isinstance(new, Decimal) else None


def _judged(word: Direction, text: str, amounts: Sequence[_Amount]) -> Iterator[Finding]:
    said = repr(text[word.start : word.end])
    sizes, bases, levels = [], [], []
    for amount in amounts:
        start, end = amount.slot.start, amount.slot.end
        if _BASE.search(text, max(start - _LOOK_BACK, 0), start):
            bases.append(amount)
        elif end + 1 == word.start or (word.end <= start and _BY.fullmatch(text, word.end, start)):
            sizes.append(amount)
        else:
            levels.append(amount)
    is_settled = False
    for level in levels:
        base = bases[0] if bases and level is levels[0] and bases[0].slot.shape is level.slot.shape else None
        if level.new == level.old and (base is None or base.new == base.old):
            continue
        is_settled = True
        before, shown = (base.new, base.text) if base else (level.old, level.slot.value)
        if (level.new - before) * word.sign <= 0:
            moved = "fell" if level.new < before else "rose" if level.new > before else "went"
            message = f"{said} stands beside a number that {moved} from {shown} to {level.text}"
            yield at_slot("direction", level.slot, message)
    for size in sizes:
        went = f"{said} stands beside a change that went from {size.slot.value} to {size.text}"
        if size.new * size.old <= 0 and size.new != size.old and size.old:
            yield at_slot("direction", size.slot, f"{went}, which no longer has the same sign")
        elif not is_settled and (size.new - size.old) * word.sign < 0:
            yield at_slot("direction", size.slot, f"{went}; that is its size, so check that its direction is the same")
