"""Holes and omissions as the entries of a report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unabridged.audit.dialect import excerpts
from unabridged.audit.report import Missing
from unabridged.audit.seeking import Sought
from unabridged.coverage.ledger import PartCoverage
from unabridged.coverage.tally import CELL_WEIGHT
from unabridged.model import Omission, Reason, Unit
from unabridged.render import phrases

#: How much of a missing passage is quoted.
_QUOTED = 300
_FLOW = frozenset({"text", "heading", "list item", "formula"})
_LETTERS_IN = {Unit.CHARACTERS: 1, Unit.GLYPHS: 1, Unit.BYTES: 1, Unit.CELLS: CELL_WEIGHT}


def merged(sought: Iterable[Sought], parts: Sequence[str]) -> list[Missing]:
    """Neighbours are those of one part and role with no letter held between them."""
    runs: list[list[Sought]] = []
    end = -1
    for one in sought:
        if one.holes:
            last = runs[-1][-1] if one.offset + one.holes[0][0] == end else None
            if last and last.part == one.part and _are_alike(last.passage.role, one.passage.role):
                runs[-1].append(one)
            else:
                runs.append([one])
            end = one.offset + one.holes[-1][1]
    return [_entry(run, parts[run[0].part]) for run in runs]


def _are_alike(first: str, second: str) -> bool:
    return first == second or (first in _FLOW and second in _FLOW)


def _entry(run: list[Sought], part: str) -> Missing:
    first, last = run[0].passage, run[-1].passage
    text = " ".join(" ".join(" … ".join(excerpts(one.text, one.holes)) for one in run[:_QUOTED]).split())
    text = text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
    role = first.role if all(one.passage.role == first.role for one in run) else "text"
    size = sum(end - start for one in run for start, end in one.holes)
    return Missing(first.address, role, text, size, last.address, part)


def unread(omission: Omission, part: str) -> Missing:
    size = omission.count * _LETTERS_IN.get(omission.unit, 0)
    if omission.reason is Reason.DEGRADED or omission.unit in _LETTERS_IN:  # it came out, or it was measured
        size = size or omission.count or 1
    address = omission.address or part
    return Missing(address, omission.subject, phrases.explanation(omission), size, address, part, unread=True)


def of_ledger(line: PartCoverage, shown: Sequence[Missing]) -> Iterator[Missing]:
    """What the reader lost of a part. `shown` are the passages behind it, where the census has them."""
    named = [unread(omission, line.part) for omission in line.omissions if omission.reason is not Reason.POLICY]
    yield from named
    if not any(entry.characters for entry in named) or line.unexplained.weight:
        yield from (replace(entry, unread=True) for entry in shown)
    rest = line.missing.weight - sum(entry.characters for entry in [*named, *shown])
    if rest > 0:
        cause = "the census counts more text here than the reader gave"
        yield Missing(line.part, "unexplained rest", cause, rest, line.part, line.part, unread=True)
