"""Finds the totals and percentages that followed from other values before a refresh, and no longer do."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations
from typing import NamedTuple

from unabridged.template.inventory import Slot
from unabridged.template.inventory.directions import slots_by_passage
from unabridged.template.model import AMOUNTS, Element, Passage, Shape
from unabridged.template.refreshing import figures
from unabridged.template.refreshing.claims import SENTENCE_END
from unabridged.template.refreshing.figures import Figure, Formula, agrees, evidence
from unabridged.template.refreshing.planning import Plan
from unabridged.template.refreshing.table_sums import TableSums

_SAYS_SUM = re.compile(r"total|altogether|combined|in all|of which|compris|made up|consist|\bsum\b|\bfrom\b|gesamt")
_SAYS_RATIO = re.compile(r"\b(?:of|from|margin|share|against|on|von)\b")
#: The digits that must agree (`figures.evidence`) in a sentence that speaks of a sum or a ratio, and in any other.
_DIGITS_IF_SAID, _DIGITS = 0.7, 2.0
#: A sentence with more amounts is a list, in which some would fit by chance.
_MOST_AMOUNTS = 8


class Mismatch(NamedTuple):
    """A value that no longer adds up, or the table that holds it."""

    id: str
    at: Slot | Element
    place: str
    message: str


class _Amount(NamedTuple):
    slot: Slot
    text: str
    old: Figure
    new: Figure


def mismatches(plan: Plan) -> Iterator[Mismatch]:
    slots, touched = slots_by_passage(plan.inventory), {slot.passage for slot in plan.changed}

    def new_text(passage: Passage) -> str:
        text = passage.text
        for slot in reversed(slots.get(passage, ())) if passage in touched else ():
            text = text[: slot.start] + plan.texts.get(slot.id, slot.value) + text[slot.end :]
        return text

    totals: dict[float, list[Figure]] = {}
    for id, table in plan.inventory.tables.items():
        passages = [passage for row in table.rows for cell in row for passage in cell.passages]
        if passages and (table in plan.rows or not touched.isdisjoint(passages)):
            sums = TableSums(table, plan, new_text)
            for cell, message in sums.mismatches():
                own = [slot for passage in cell.passages for slot in slots.get(passage, ())] if cell else []
                yield _at(own[0], message) if len(own) == 1 else Mismatch(id, table.element, passages[0].story, message)
            for old, right in sums.totals:
                totals.setdefault(old.value, []).append(right)
    for passage, own in slots.items():
        if passage in touched and len(own) > 1:
            yield from _in_sentences(own, plan)
        if totals and not plan.inventory.context_of(own[0]):
            yield from _quoted_totals(own, totals, plan)


def _at(slot: Slot, message: str) -> Mismatch:
    return Mismatch(slot.id, slot, slot.passage.story, message)


def _amounts(slots: Sequence[Slot], plan: Plan) -> list[_Amount]:
    found = []
    for slot in slots:
        text = plan.texts.get(slot.id, slot.value)
        if (old := figures.figure(slot.value, plan.conventions)) and (new := figures.figure(text, plan.conventions)):
            found.append(_Amount(slot, text, old, new))
    return found


def _quoted_totals(slots: Sequence[Slot], totals: dict[float, list[Figure]], plan: Plan) -> Iterator[Mismatch]:
    """Amounts in prose that were a table's total."""
    for slot in slots:
        if slot.shape not in AMOUNTS or slot.shape is Shape.PERCENT or slot.id in plan.constants:
            continue
        if not (old := figures.figure(slot.value, plan.conventions)) or old.value not in totals:
            continue
        is_said = "total" in slot.label.lower()
        for one in _amounts([slot], plan) if evidence(old, old) >= (_DIGITS_IF_SAID if is_said else _DIGITS) else ():
            if not any(agrees(one.new, right) for right in totals[old.value]):
                right = figures.written(totals[old.value][-1], one.text, plan.conventions)
                yield _at(slot, f"{one.text} is no longer the total of its table, which is {right}")


def _in_sentences(slots: Sequence[Slot], plan: Plan) -> Iterator[Mismatch]:
    if len(slots := [slot for slot in slots if slot.shape in AMOUNTS]) < 2:
        return
    text = slots[0].passage.text
    ends = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text) + 1]
    for at, group in groupby(slots, lambda slot: bisect_right(ends, slot.start)):
        own = list(group)
        is_enough = len(own) > 2 or (len(own) == 2 and all(slot.shape is Shape.PERCENT for slot in own))
        if is_enough and len(own) <= _MOST_AMOUNTS:
            yield from _in_sentence(text[ends[at - 1] : ends[at]].lower(), _amounts(own, plan), plan)


def _in_sentence(sentence: str, amounts: Sequence[_Amount], plan: Plan) -> Iterator[Mismatch]:
    percents = [one for one in amounts if one.old.is_percent]
    whole, made = Figure(1, 0), figures.total([one.new for one in percents])
    if len(percents) > 1 and agrees(whole, figures.total([one.old for one in percents])) and not agrees(whole, made):
        yield _at(percents[-1].slot, f"the sentence's percentages made 100%, and now make {made.value * 100:.6g}%")
    for shown in amounts:
        others = [one for one in amounts if one is not shown and not one.old.is_percent]
        ways = list(_ways(shown, others))
        said = (_SAYS_RATIO if shown.old.is_percent else _SAYS_SUM).search(sentence)
        needed = (_DIGITS_IF_SAID if said else _DIGITS) + (len(others) > 3)
        is_count = shown.slot.shape is Shape.NUMBER and shown.old.error == 0.5  # counts add up exactly
        held = [
            (formula, parts)
            for formula, parts in ways
            if evidence(shown.old, worked := _as_said(formula, [part.old for part in parts], shown.old)) >= needed
            and not (is_count and worked and worked.value != shown.old.value)
        ]
        results = [_as_said(formula, [part.new for part in parts], shown.new) for formula, parts in held]
        if results and results[0] and not any(agrees(shown.new, result) for result in results):
            formula, parts = held[0]
            if formula is figures.total and _is_fall_of(shown, parts, sentence):
                continue
            right = figures.written(results[0], shown.text, plan.conventions)
            sources = " and ".join(part.text for part in parts)
            yield _at(
                shown.slot, f"{shown.text} is no longer the {figures.NAMES[formula]} of {sources}, which is {right}"
            )


def _ways(shown: _Amount, others: Sequence[_Amount]) -> Iterator[tuple[Formula, Sequence[_Amount]]]:
    """The formulas that an amount may follow: a ratio of two like amounts, or the sum of a run of its own kind."""
    if shown.old.is_percent:
        pairs = [pair for pair in permutations(others, 2) if pair[0].slot.shape is pair[1].slot.shape]
        yield from ((formula, pair) for formula in figures.RATIOS for pair in pairs)
        return
    like = [one for one in others if one.slot.shape is shown.slot.shape and one.old.value]
    yield from ((figures.total, like[a:b]) for a in range(len(like)) for b in range(len(like), a + 1, -1))


def _as_said(formula: Formula, parts: Sequence[Figure], shown: Figure) -> Figure | None:
    """A formula's result as prose gives it, where a fall of 3% has no minus."""
    worked = formula(parts)
    return (
        worked._replace(value=abs(worked.value))
        if worked and formula is figures.growth and shown.value >= 0
        else worked
    )


def _is_fall_of(shown: _Amount, parts: Sequence[_Amount], sentence: str) -> bool:
    """Whether "rose by 1 from 4 to 5" has become "fell by 1 from 5 to 4", which adds up the other way round."""
    if len(parts) != 2 or "from" not in sentence:
        return False
    gap = figures.difference([part.new for part in parts])
    return agrees(shown.new, gap._replace(value=abs(gap.value)))
