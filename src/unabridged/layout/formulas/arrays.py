"""Writes boxes that stand on several lines: matrices, cases and aligned equations."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from math import inf
from operator import add

from unabridged.latex import environment
from unabridged.layout.formulas.boxes import OVERLAP, SMALLER, Box, Role, centred, columns, merged
from unabridged.layout.formulas.rows import row, terms, written

Lines = Sequence[Sequence[Box]]

#: In ems: the least gap between columns, and that in a matrix of small type, whose signs have no space around them.
_COLUMN_GAP, _SMALL_COLUMN_GAP = 0.55, 0.3
#: In ems: the least gap between the entries of a matrix of one row.
_ENTRY_GAP = 0.75
#: In ems: how far apart things lie that are aligned.
_ALIGNED = 0.1


def lines(boxes: Sequence[Box], em: float) -> list[list[Box]]:
    """The boxes of each line, from the top."""
    found: list[list[Box]] = []
    bottom = 0.0
    for box in sorted(boxes, key=lambda box: box.top):
        if not found or (box.top > bottom - OVERLAP * em and box.bottom > bottom):
            found.append([])
            bottom = box.bottom
        found[-1].append(box)
        bottom = max(bottom, box.bottom)
    return found


def block(found: Lines, em: float, depth: int) -> Box:
    """One box for lines that no brackets enclose."""
    if len(found) == 1:
        return row(found[0], em, depth)
    rows = [terms(line, em, depth) for line in found]
    if (point := _alignment(rows, em)) is None and len(_column_starts(rows, em)) > 1:
        return table(found, "matrix", em, depth)
    lefts = [each[0].left for each in rows]
    middles = [each[0].left + each[-1].right for each in rows]
    if point is None and max(middles) - min(middles) > 4 * _ALIGNED * em:
        point = min(lefts)
    if point is None:
        return _array("gathered", [[written(each, em)] for each in rows], " & ")
    return _array("aligned", [_cells(each, [point - _ALIGNED * em], em) for each in rows], " &")


def table(found: Lines, name: str, em: float, depth: int) -> Box:
    """One box for the lines of a matrix, or of cases."""
    rows = [terms(line, em, depth) for line in found]
    starts = _column_starts(rows, em)[1:]
    if name == "cases" and len(starts) > 1:  # which has only two columns
        starts = [max(starts, key=lambda start: _gap_before(rows, start))]
    return _array(name, [_cells(each, starts, em) for each in rows], " & ")


def stack(found: Lines, em: float, depth: int) -> Box:
    """One box for the lines of a limit."""
    rows = [row(line, em, depth) for line in found]
    if len(rows) == 1:
        return rows[0]
    return merged(rows, r"\substack{" + r" \\ ".join(each.latex for each in rows) + "}", rows[0])


def is_one_column(found: Lines, em: float) -> bool:
    return len(_column_starts(found, em)) == 1


def is_row_vector(line: Sequence[Box], em: float) -> bool:
    """Whether a line in brackets has entries that only wide gaps part."""
    entries = columns(line, _ENTRY_GAP * em)
    return len(entries) > 1 and not any(entry[-1].role is Role.PUNCTUATION for entry in entries)


def _column_starts(rows: Lines, em: float) -> list[float]:
    """Where each column starts: after a gap that runs through all the rows."""
    boxes = [box for each in rows for box in each]
    size = max(box.size for box in boxes)
    least = _COLUMN_GAP * em if size > SMALLER * em else _SMALL_COLUMN_GAP * size
    return [column[0].left for column in columns(boxes, least)]


def _gap_before(rows: Lines, start: float) -> float:
    return start - max(box.right for each in rows for box in each if box.left < start)


def _alignment(rows: Lines, em: float) -> float | None:
    """Where most rows have a relation, or start, if at least two do."""
    step = _ALIGNED * em
    votes: Counter[int] = Counter()
    places: dict[int, float] = {}
    for each in rows:
        relations = {round(term.left / step): term.left for term in each if term.role is Role.RELATION}
        places |= relations
        votes.update({place + shift for place in relations for shift in (-1, 0, 1)})
    best = max(sorted(places), key=votes.__getitem__, default=None)
    if best is None:
        return None
    if votes[best] > 1:
        return places[best]
    # A long right side may go on in lines that start with a plus or a minus.
    first = next((term.left for term in rows[0] if term.role is Role.RELATION), None)
    return first if first is not None and all(each[0].left > first - step for each in rows[1:]) else None


def _cells(found: Sequence[Box], starts: Sequence[float], em: float) -> list[Box | None]:
    """A row's cells, where `starts` has those of its columns after the first."""
    cells: list[list[Box]] = [[] for _ in range(len(starts) + 1)]
    for term in found:
        cells[bisect_right(starts, term.left)].append(term)
    return [written(cell, em) if cell else None for cell in cells]


def _filled(cells: Sequence[Box | None]) -> Sequence[Box | None]:
    """A row without the empty cells at its end."""
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _array(name: str, rows: Sequence[Sequence[Box | None]], separator: str) -> Box:
    cells = [cell for each in rows for cell in each if cell]
    texts = (separator.join(cell.latex if cell else "" for cell in each) for each in map(_filled, rows))
    rules = (r"\hline " * any(cell.is_under_rule for cell in each if cell) for each in rows)
    box = merged(cells, environment(name, map(add, rules, map(str.lstrip, texts))), cells[0])
    box.is_under_rule = False
    # A line of smaller type is a limit or a script that has not found its base, unless it is only fractions.
    sizes = [max(inf if cell.is_centred else cell.size for cell in each if cell) for each in rows]
    box.is_sound &= min(sizes) > SMALLER * max(cell.size for cell in cells)
    return centred(box, (box.top + box.bottom) / 2, max(cell.size for cell in cells))
