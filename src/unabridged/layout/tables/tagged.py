"""Finds the tables that a file's structure tags describe, where the tags agree with the page.

Tags tell which words share a cell better than geometry can. But programs also tag a page's layout as a table, leave
out empty cells and spans, and leave a repeated header untagged. Such a table is left to geometry.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter

from unabridged.layout.geometry import TaggedCell
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate
from unabridged.layout.tables.finishing import finished, parted
from unabridged.layout.tables.phrases import Phrase, rows_of, within
from unabridged.model import Rectangle
from unabridged.tables import amounts

#: Only this many tagged tables are tried on a page.
MOST_TABLES = 200
#: A cell with more lines is a column of the page.
MOST_LINES = 20
#: This many lines are several rows, if they are figures or if every cell of a table's only row has as many.
STACKED_LINES = 3
#: In ems: how far above a table its repeated header may stand.
HEADER_REACH = 3.0
#: In points: how far the text of two columns may overlap.
OVERLAP = 1.0

_Cells = Mapping[TaggedCell, list[Phrase]]
_Extent = tuple[float, float]


def tagged_candidates(phrases: Sequence[Phrase], grids: Sequence[Rectangle]) -> Iterator[TableCandidate]:
    """The sound tagged tables among the sorted phrases. `grids` are the boxes of the page's ruled tables."""
    phrases = [piece for phrase in phrases for piece in _by_cell(phrase)]
    tables: dict[int, dict[TaggedCell, list[Phrase]]] = defaultdict(lambda: defaultdict(list))
    for phrase in phrases:
        if cell := phrase.style.cell:
            tables[cell.table][cell].append(phrase)
    for number, cells in list(tables.items())[:MOST_TABLES]:
        if not _holds_data(cells) or not (slots := _slots(cells)):
            continue
        box = TableCandidate(slots, 0).box
        ruled = [
            grid for grid in grids if grid[0] < box[2] and box[0] < grid[2] and grid[1] < box[3] and box[1] < grid[3]
        ]
        # Rules show the spans that the tags lack, and that tables stand apart.
        if len(ruled) > 1 or (ruled and not all(cell.is_placed for cell in cells)):
            continue
        if _is_whole(number, [box, *ruled], phrases):
            marked = {slot for slot, cell in zip(slots, sorted(cells), strict=True) if cell.is_header}
            yield from parted(finished(slots, marked))


def _by_cell(phrase: Phrase) -> list[Phrase]:
    styles = phrase.source.styles[phrase.first : phrase.stop]
    return phrase.parted([at for at, (one, other) in enumerate(pairwise(styles), 1) if one.cell != other.cell])


def _holds_data(cells: _Cells) -> bool:
    """Whether the cells are those of a table of data, rather than a list or a means of placing text."""
    rows = Counter(cell.row for cell in cells)
    if sum(count > 1 for count in rows.values()) < 2:
        return False
    if max(cell.column for cell in cells) == 1 and not any(cell.is_header for cell in cells):
        labels = [phrases for cell, phrases in cells.items() if not cell.column]
        if all(len(phrases) == 1 and patterns.is_marker(phrases[0].text) for phrases in labels):
            return False
    last = max(rows)
    body = [len(phrases) for cell, phrases in cells.items() if cell.row == last]
    if len(rows) == 2 and min(body) == max(body) >= STACKED_LINES:  # several records in one row
        return False
    return all(map(_is_one_cell, cells.values()))


def _is_one_cell(phrases: Sequence[Phrase]) -> bool:
    """Whether a person would see one cell: not a sign set apart from its figure, several cells, or a section."""
    if len(phrases) == 1:
        text = phrases[0].text
        return phrases[0].style.tag == "TH" or not (amounts.is_currency(text) or text[0] == ")")
    lines = rows_of(phrases)
    if len(lines) > MOST_LINES or len({phrase.style.tag.startswith("H") for phrase in phrases}) > 1:
        return False
    figures = [sum(phrase.is_figure for phrase in line) for line in lines]
    stacked = sum(amounts.is_amount(line[-1].text) and line[-1].text[0] != "(" for line in lines)
    is_stack = 2 * sum(map(bool, figures)) >= len(lines) and (stacked > 1 or sum(figures) >= STACKED_LINES)
    return max(figures) < 2 and not is_stack


def _slots(cells: _Cells) -> list[Slot]:
    """The cells in their rows and columns; none if their places on the page say otherwise."""
    columns = _column_extents(item for item in cells.items() if item[0].is_placed)
    slots: list[Slot] = []
    for _, row in groupby(sorted(cells), attrgetter("row")):
        free = 0
        for cell in row:
            column, span = cell.column, cell.column_span
            if not cell.is_placed:
                column, span = _place(_extent(cells[cell]), span, max(free, column), columns)
            slots.append(slot := Slot(cell.row, column, cells[cell], span))
            slot.row_span, free = cell.row_span, column + span
    for slot in slots:
        left, right = columns.get(slot.column, (0, 0))
        slot.room = right - left
    return slots if _keep_their_columns(slots) and _keep_their_rows(slots) else []


def _extent(phrases: Sequence[Phrase]) -> _Extent:
    return min([phrase.left for phrase in phrases]), max([phrase.right for phrase in phrases])


def _column_extents(cells: Iterable[tuple[TaggedCell, list[Phrase]]]) -> dict[int, _Extent]:
    members: dict[int, list[Phrase]] = defaultdict(list)
    for cell, phrases in cells:
        if cell.column_span == 1:
            members[cell.column] += phrases
    return {column: _extent(members[column]) for column in sorted(members)}


def _place(extent: _Extent, span: int, least: int, columns: Mapping[int, _Extent]) -> tuple[int, int]:
    """The column and span of a cell in a row that lacks some: those of the columns that it stands over or nearest."""
    left, right = extent
    free = {column: sides for column, sides in columns.items() if column >= least}
    under = [column for column, (start, end) in free.items() if start < right and left < end]
    if len(under) > span:
        return under[0], under[-1] - under[0] + 1
    stretches = {
        column: (start, free[last][1]) for column, (start, _) in free.items() if (last := column + span - 1) in free
    }

    def distance(column: int) -> tuple[float, float]:
        start, end = stretches[column]
        return max(start - left, 0) + max(right - end, 0), abs(start + end - left - right)

    return min(stretches, key=distance, default=least), span


def _keep_their_columns(slots: Sequence[Slot]) -> bool:
    """Whether all text that ends before each boundary between columns lies left of all that starts after it."""
    ends: dict[int, float] = defaultdict(lambda: -inf)
    starts: dict[int, float] = defaultdict(lambda: inf)
    for slot in slots:
        left, right = _extent(slot.phrases)
        stop = slot.column + slot.column_span
        starts[slot.column], ends[stop] = min(starts[slot.column], left), max(ends[stop], right)
    reach = -inf
    for boundary in sorted({*starts, *ends}):
        reach = max(reach, ends[boundary])
        if starts[boundary] < reach - OVERLAP:
            return False
    return True


def _keep_their_rows(slots: Sequence[Slot]) -> bool:
    """Whether each row lies below the one before."""
    rows = groupby((slot for slot in slots if slot.row_span == 1), attrgetter("row"))
    heights = [[phrase.middle for slot in row for phrase in slot.phrases] for _, row in rows]
    return all(max(above) < min(below) for above, below in pairwise(heights))


def _is_whole(table: int, boxes: Sequence[Rectangle], phrases: Sequence[Phrase]) -> bool:
    """Whether the table has all the words in its box and its grid, and no untagged header stands over it."""
    inside = [phrase for box in boxes for phrase in within(phrases, box)]
    if any(not (cell := phrase.style.cell) or cell.table != table for phrase in inside):
        return False
    left, top, right, _ = boxes[0]
    above = within(phrases, (left, top - HEADER_REACH * inside[0].size, right, top)) if inside else []
    return sum(phrase.style.tag == "Artifact" for phrase in above) < 2
