"""Gathers units into passages that fit the budget."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.chunks.splitting import Budget
from unabridged.chunks.units import Unit

#: A full passage is cut at the best joint past this share of the budget.
_LEAST_FILL = 0.6
_ROW_NUMBER = re.compile(r"^\| \d+ ", re.MULTILINE)
_NOTE_REFERENCE = re.compile(r"\[\^[\w-]+\]")


class Passage(NamedTuple):
    text: str
    tokens: int
    #: Those that say something.
    units: Sequence[Unit]
    #: Its share of the document: with the white space around it, and without a repeated header or an added fence.
    share: str
    #: What the text has before that share.
    opener: str
    #: Markdown that no chunk holds, each under its offset in the share.
    skipped: tuple[tuple[int, str], ...]


def packed(units: Iterable[Unit], budget: Budget) -> Iterator[Passage]:
    """A stretch of nothing but white space is no passage, and goes to the share of the one before."""
    last: Passage | None = None
    for passage in _stretches(units, budget):
        if passage.units:
            if last:
                yield last
            last = passage
        elif last:
            moved = [(len(last.share) + offset, text) for offset, text in passage.skipped]
            last = last._replace(share=last.share + passage.share, skipped=(*last.skipped, *moved))
    if last:
        yield last


def _stretches(units: Iterable[Unit], budget: Budget) -> Iterator[Passage]:
    held: list[Unit] = []
    cost = 0
    for unit in units:
        if held and _is_new_section(held[-1], unit):
            yield from _drained(held, budget)
            cost = 0
        held.append(unit)
        cost += unit.cost
        while held and cost + _frame_cost(held[0], held[-1], budget) > budget.room:
            yield from _taken(held, _best_cut(held, budget), budget)
            cost = sum(unit.cost for unit in held)
    yield from _drained(held, budget)


def steady_text(unit: Unit) -> str:
    """The text without the numbers that an edit elsewhere would shift: those of a sheet's rows, and of notes."""
    text = _ROW_NUMBER.sub("", unit.text) if unit.in_sheet else unit.text
    return _NOTE_REFERENCE.sub("", text) if "[^" in text else text


def _is_new_section(before: Unit, unit: Unit) -> bool:
    if before.setting.run != unit.setting.run:
        return True
    return before.setting.headings != unit.setting.headings and not before.leads


def _frame_cost(first: Unit, last: Unit, budget: Budget) -> int:
    return budget.repeated_cost(first.opener) + budget.repeated_cost(last.closer) if first.opener or last.closer else 0


def _best_cut(held: Sequence[Unit], budget: Budget) -> int:
    """How many units to take, of all but the last.

    Among equal joints the text's own checksum chooses, not the distance from the passage's start. So after an edit
    the cuts soon fall where they fell before, and the passages further on keep their ids.
    """
    cuts = [cut for cut in range(1, len(held)) if _may_cut(held[cut - 1], held[cut])]
    if not cuts:
        return max(len(held) - 1, 1)
    filled, cost = 0, budget.repeated_cost(held[0].opener)
    while filled < len(held) and cost < _LEAST_FILL * budget.room:
        cost += held[filled].cost
        filled += 1
    late = [cut for cut in cuts if cut >= filled] or cuts[-1:]
    return min(late, key=lambda cut: (held[cut].joint, zlib.crc32(steady_text(held[cut]).encode()), -cut))


def _may_cut(before: Unit, after: Unit) -> bool:
    closes_fence = before.closer and not after.closer
    return not (before.leads or closes_fence) and bool(after.text.strip())


def _drained(held: list[Unit], budget: Budget) -> Iterator[Passage]:
    while held:
        yield from _taken(held, len(held), budget)


def _taken(held: list[Unit], cut: int, budget: Budget) -> Iterator[Passage]:
    """Take a passage off the front: `cut` units, or fewer if together they count for more than they did apart."""
    while (tokens := budget.count(text := _text(held[:cut]))) > budget.max_tokens and cut > 1:
        most = min(max(cut * budget.max_tokens // tokens, 1), cut - 1)
        cut = next((fewer for fewer in range(most, 0, -1) if _may_cut(held[fewer - 1], held[fewer])), most)
    first, opener = held[0], held[0].opener
    if tokens > budget.max_tokens:
        tokens, opener = budget.count(text := first.text), ""
    units = [unit for unit in held[:cut] if unit.text.strip() or unit.facts.omissions]
    share = "\n" * (first.apart and not first.tight) + _body(held[:cut])
    yield Passage(text, tokens, units, share, opener, tuple(_skipped(held[:cut])))
    del held[:cut]


def _skipped(units: Sequence[Unit]) -> Iterator[tuple[int, str]]:
    offset = 0
    for index, unit in enumerate(units):
        is_spaced = unit.apart and bool(index or not unit.tight)
        if unit.skipped:  # a blank line that only the chunk has stands for the one before the mark
            yield (offset + 1, unit.skipped.removeprefix("\n")) if is_spaced and unit.tight else (offset, unit.skipped)
        offset += is_spaced + len(unit.text)


def _body(units: Sequence[Unit]) -> str:
    return "".join([units[0].text, *["\n" + unit.text if unit.apart else unit.text for unit in units[1:]]])


def _text(units: Sequence[Unit]) -> str:
    first, last = units[0], units[-1]
    body = first.opener + _body(units)
    if last.closer:
        body = body.removesuffix("\n") + "\n" + last.closer
    return body.lstrip("\n").rstrip()
