"""Finds the columns that a person sees among those that are stored, and lays a table's cells out on them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from unabridged.model import Cell
from unabridged.tables import amounts
from unabridged.tables.rows import Entry, Row, joined

_UNFINISHED = (",", "-", "&", "/", " of", " and", " per", " in", " to", " for")


@dataclass(slots=True)
class _Column:
    """What stands in one of the stored columns that tell the visible ones apart."""

    point: int
    heading: Entry | None = None  # the lowest
    has_body: bool = False
    has_figures: bool = False
    #: Whether a figure that starts in it ends in the next.
    runs_on: bool = False
    #: How many figures lie in it alone.
    own_figures: int = 0


def laid_out(header: Sequence[Row], body: Sequence[Row]) -> list[list[Cell]]:
    """The rows, with a cell for each visible column that no span covers. Those that are given are used up."""
    rows = [*header, *body]
    points = _points(rows)
    visible = _visible(points, header, body)
    for row in rows:
        for entry in row.entries:
            first, last = bisect_left(points, entry.start), bisect_left(points, entry.end) - 1
            entry.start, entry.end = visible[first], visible[last] + 1
    width = visible[-1] + 1
    _spread_over_groups(header)
    _leave_labels(header, body)
    return _cells(header, width) + _cells(body, width) if len(header) > 1 else _cells(rows, width)


def _points(rows: Sequence[Row]) -> list[int]:
    """The fewest stored columns of which each cell covers one. Any other column only spaces the table out."""
    points: list[int] = []
    for end, start in sorted({(entry.end, entry.start) for row in rows for entry in row.entries}):
        if not points or points[-1] < start:
            points.append(end - 1)
    return points


def _visible(points: list[int], header: Sequence[Row], body: Sequence[Row]) -> list[int]:
    """The visible column of each point. Neighbours are one where no row fills both, and no heading parts them."""
    columns = [_Column(point) for point in points]
    for row in header:
        for entry in row.entries:
            for column in columns[bisect_left(points, entry.start) : bisect_left(points, entry.end)]:
                column.heading = entry
    shapes = Counter((entry.start, entry.end, entry.is_figure) for row in body for entry in row.entries)
    for (start, end, is_figure), count in shapes.items():
        column, width = columns[bisect_left(points, start)], bisect_left(points, end) - bisect_left(points, start)
        column.has_body = True
        column.has_figures |= is_figure
        column.runs_on |= is_figure and width == 2
        column.own_figures += count if is_figure and width == 1 else 0
    has_labels = bool(header) or any(column.has_figures for column in columns)
    visible, first, rows = [0], points[0], [*header, *body]
    for left, right in pairwise(columns):
        is_label = has_labels and visible[-1] == 0 and not left.has_figures
        if _are_one(left, right, is_label=is_label) and not _meet(first, left.point, right.point, rows):
            visible.append(visible[-1])
        else:
            visible.append(visible[-1] + 1)
            first = right.point
    return visible


def _meet(first: int, last: int, point: int, rows: Sequence[Row]) -> bool:
    """Whether some row has one cell from the first point to the last, and another at this one."""
    left = right = None
    for row in rows:
        left, right = row.at(first, last) or left, row.at(point) or right
        if left and right and left is not right and min(left.bottom, right.bottom) > row.number:
            return True
    return False


def _are_one(left: _Column, right: _Column, *, is_label: bool) -> bool:
    if is_label and not right.has_figures and right.heading in (None, left.heading):
        return True  # a label that an empty cell indents
    if left.heading and right.heading:
        take_turns = not left.runs_on and min(left.own_figures, right.own_figures) > 1  # as debits and credits do
        return left.heading is right.heading and not take_turns
    headed, bare = (left, right) if left.heading else (right, left)
    return bool(headed.heading) and (left.runs_on or not headed.has_body) and bare.has_figures and not is_label


def _spread_over_groups(header: Sequence[Row]) -> None:
    """Widens headings that are typed over one column each of like groups: 2025 over "Amount" of "Amount, Share"."""
    levels = [[entry for entry in row.entries if entry.start] for row in header]
    names = max(levels, key=len, default=[])
    for groups in levels:
        size, rest = divmod(len(names), len(groups) or 1)
        if len(groups) < 2 or size < 2 or rest or any(n.text != names[at % size].text for at, n in enumerate(names)):
            continue
        reaches = [(names[at].start, names[at + size - 1].end) for at in range(0, len(names), size)]
        if all(start <= group.start and group.end <= end for group, (start, end) in zip(groups, reaches, strict=True)):
            for group, reach in zip(groups, reaches, strict=True):
                group.start, group.end = reach


def _leave_labels(header: Sequence[Row], body: Sequence[Row]) -> None:
    """Narrows a heading that starts over the labels to the one column of figures that has no other."""
    over_second = [entry for row in header if (entry := row.at(1))]
    reach_back = over_second and all((entry.start, entry.end) == (0, 2) for entry in over_second)
    has_others = any(row.entries[-1].start > 1 for row in header)
    if reach_back and has_others and any((entry := row.at(1)) and entry.is_figure for row in body):
        for entry in over_second:
            entry.start = 1


def join_wrapped(header: Sequence[Row]) -> list[Row]:
    """The header, where the lines of one heading that are typed in rows of their own are one cell."""
    for upper, lower in pairwise(header):
        below = {(entry.start, entry.end): entry for entry in lower.entries}
        for entry in list(upper.entries):
            rest = below.get((entry.start, entry.end))
            if rest and entry.line and rest.line and _runs_on(entry.text, rest.text):
                rest.blocks, rest.text = [joined(entry.line, " ", rest.line)], f"{entry.text} {rest.text}"
                upper.entries.remove(entry)
    return [row for row in header if row.entries]


def _runs_on(first: str, second: str) -> bool:
    return first.endswith(_UNFINISHED) or second[0].islower() or not any(map(amounts.is_period, (first, second)))


def _cells(rows: Sequence[Row], width: int) -> list[list[Cell]]:
    numbers = [row.number for row in rows]
    free = [0] * width  # by column, the first row that no cell from above covers
    table = []
    for index, row in enumerate(rows):
        cells: list[Cell] = []
        column = 0
        for entry in row.entries:
            if column < entry.start:
                cells += [Cell([], blank) for blank in range(column, entry.start) if free[blank] <= index]
            height = 1
            if entry.bottom > row.number + 1:
                height = max(bisect_left(numbers, entry.bottom, index) - index, 1)
                free[entry.start : entry.end] = [index + height] * (entry.end - entry.start)
            cells.append(Cell(entry.blocks, entry.start, height, entry.end - entry.start))
            column = entry.end
        cells += [Cell([], blank) for blank in range(column, width) if free[blank] <= index]
        table.append(cells)
        row.entries = []  # which frees their room for the next cells
    return table
