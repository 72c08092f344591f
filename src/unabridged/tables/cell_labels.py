"""The labels that a person reads off a sheet for one cell: the words to its left, and the headings above it.

A model stacks tables and sets them side by side, so the labels are sought from the cell outwards, and not from the
edges of its region.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, count, islice, pairwise, takewhile
from typing import NamedTuple

from unabridged.model import SheetCell
from unabridged.tables.amounts import is_amount, is_currency, is_nil, is_units
from unabridged.tables.sheet_cells import SheetCells

#: How far up a heading is sought row by row. Past that, only the first rows of the table are.
_REACH_ROWS, _TOP_ROWS = 150, 6
#: So many blank rows end a table, unless it is of periods, whose headings may serve a whole sheet.
_GAP_ROWS = 3
#: How many rows above and below tell that a column holds labels.
_NEAR_ROWS = 3
#: The most rows from one group's start to the next, and the most cells along a sensitivity table's edge.
_MOST_GROUP_ROWS, _LONGEST_AXIS = 8, 50
#: By this share an axis's steps may differ, as rounded ones do.
_STEP_TOLERANCE = 0.05
_MOST_ROW_LABELS, _MOST_COLUMN_LABELS = 4, 3
#: Longer text is a remark, and no heading.
_LONGEST_HEADING_CHARS = 80
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?\b.*|\d\d?[./]\d\d?[./]\d{2,4}")
_PERIOD = re.compile(r"(?i)(?:[FC]Y ?'?\d\d(?:\d\d)?|(?:19|20)\d\d) ?[ABEFP]?|[QH][1-4]\b.*")


class CellLabels(NamedTuple):
    """The cells that name a cell: those of its row from the left, and those of its column from the top."""

    row: Sequence[SheetCell]
    column: Sequence[SheetCell]


class Kind(Enum):
    """What a cell is to one who looks for labels."""

    BLANK = auto()
    FIGURE = auto()  # also an error, a truth value, or a dash in a figure's place
    PERIOD = auto()  # a year or a date, which may be a heading or a figure
    WORDS = auto()


def labels_of(sheet: SheetCells, row: int, column: int) -> CellLabels:
    """The labels of the cell at this place, which may be empty."""
    if axes := _axes(sheet, row, column):
        return axes
    left = row_labels(sheet, row, column)
    group = _group_label(sheet, left[0]) if len(left) == 1 else None
    return CellLabels([group, *left] if group else left, _column_labels(sheet, row, column, left))


def kind_of(cell: SheetCell | None) -> Kind:
    if cell is None or cell.value == "":
        return Kind.BLANK
    if cell.value is None or isinstance(cell.value, bool):
        return Kind.FIGURE
    return _kind_of_text(cell.shown.strip(), isinstance(cell.value, str))


@lru_cache(maxsize=4096)
def _kind_of_text(text: str, is_text: bool) -> Kind:
    if _PERIOD.fullmatch(text) or _DATE.fullmatch(text):
        return Kind.PERIOD
    if is_text and is_units(text):  # "$000" is no amount
        return Kind.WORDS
    if not is_text or is_amount(text) or is_nil(text) or re.fullmatch(r"#[A-Z/0]+[!?]?", text):
        return Kind.FIGURE
    return Kind.WORDS if any(map(str.isalpha, text)) and not is_currency(text) else Kind.BLANK


def _kind_at(sheet: SheetCells, row: int, column: int) -> Kind:
    return kind_of(sheet.at(row, column))


def _axes(sheet: SheetCells, row: int, column: int) -> CellLabels | None:
    """The labels in a sensitivity table, whose top row and left column are numbers in even steps."""

    def figures(places: Iterable[tuple[int, int]]) -> list[SheetCell]:
        cells = (sheet.at(*place) for place in islice(places, _LONGEST_AXIS))
        return [*filter(None, takewhile(lambda cell: kind_of(cell) is Kind.FIGURE, cells))]

    above = figures((at, column) for at in range(row - 1, 0, -1))
    before = figures((row, at) for at in range(column - 1, 0, -1))
    if not (above and before):
        return None
    top, side = above[-1], before[-1]
    across = figures((top.row, at) for at in count(side.column + 1))
    down = figures((at, side.column) for at in count(top.row + 1))
    corner = [*filter(None, [sheet.at(top.row, side.column)])]
    if not all(_is_in_steps(axis) and not (corner and _is_in_steps(corner + axis)) for axis in (across, down)):
        return None
    if all(_kind_at(sheet, cell.row, side.column - 1) is Kind.WORDS for cell in down):
        return None
    names = sheet.covering(row, side.column - 1), _heading_at(sheet, top.row - 1, column, side.column)
    left, upper = ([name] if name and kind_of(name) is Kind.WORDS else [] for name in names)
    return CellLabels([*left, side], [*upper, top])


def _is_in_steps(cells: Sequence[SheetCell]) -> bool:
    numbers = [cell.value for cell in cells if isinstance(cell.value, int | float)]
    steps = [after - before for before, after in pairwise(numbers)]
    is_even = len(steps) > 1 and all(step and math.isclose(step, steps[0], rel_tol=_STEP_TOLERANCE) for step in steps)
    return is_even and len(numbers) == len(cells)


def _group_label(sheet: SheetCells, label: SheetCell) -> SheetCell | None:
    """The label that heads a group of rows, where this one recurs in each group, as "Base case" or "Growth" does."""

    def recurs(cell: SheetCell, step: int) -> bool:
        others = (sheet.at(cell.row + times * step, cell.column) for times in (-2, -1, 1, 2))
        return any(map(all, pairwise(other is not None and other.shown == cell.shown for other in others)))

    step = next((step for step in range(1, _MOST_GROUP_ROWS + 1) if recurs(label, step)), 0)
    above = filter(None, (sheet.at(label.row - up, label.column) for up in range(1, step)))
    return next((cell for cell in above if kind_of(cell) is Kind.WORDS and not recurs(cell, step)), None)


def row_labels(sheet: SheetCells, row: int, column: int) -> list[SheetCell]:
    """The nearest run of words to the left; or else the date, year or number that the row starts with."""
    cells = sheet.row(row)
    first: SheetCell | None = None
    for at in sheet.columns_before(column):
        cell = sheet.covering(row, at)
        kind = kind_of(cell)
        if cell and kind is Kind.WORDS:
            before = (sheet.covering(row, left) for left in range(at - 1, 0, -1))
            run = takewhile(lambda one: kind_of(one) in (Kind.WORDS, Kind.PERIOD), before)
            names = [one for one in dict.fromkeys(run) if one and one is not cell][::-1]
            if _kind_at(sheet, row, at - len(names) - 1) is Kind.FIGURE:  # they end the table on the left
                names = [one for one in names if kind_of(one) is Kind.WORDS]
            return [*names, cell][:_MOST_ROW_LABELS]
        if cell and kind is Kind.PERIOD and at - 1 not in cells and _is_among_periods(sheet, row, at):
            return [cell]
        if kind is Kind.BLANK and _holds_labels(sheet, row, at):
            return []
        first = cell if kind is not Kind.BLANK else first
    if first and kind_of(first) is Kind.PERIOD and _kind_at(sheet, row, first.column + 1) is not Kind.PERIOD:
        return [first]
    return []


def _is_among_periods(sheet: SheetCells, row: int, column: int) -> bool:
    return Kind.PERIOD in (_kind_at(sheet, row - 1, column), _kind_at(sheet, row + 1, column))


def _holds_labels(sheet: SheetCells, row: int, column: int) -> bool:
    """Whether the rows nearby have their labels in this column, so that what lies left of it is another table."""
    near = range(row - _NEAR_ROWS, row + _NEAR_ROWS + 1)
    pairs = [(_kind_at(sheet, number, column), _kind_at(sheet, number, column + 1)) for number in near]
    return pairs.count((Kind.WORDS, Kind.FIGURE)) > 1 and all(kind is not Kind.FIGURE for kind, _ in pairs)


def _column_labels(sheet: SheetCells, row: int, column: int, left: Sequence[SheetCell]) -> list[SheetCell]:
    """The nearest heading above, after those that stand right on top of it."""
    is_words = _kind_at(sheet, row, column) is Kind.WORDS
    edge = left[0].column if left else min((at for at in sheet.row(row) if at < column), default=0)
    top = sheet.region_top(row, column)
    near = range(row - 1, max(row - _REACH_ROWS, 0), -1)
    gap = blanks = 0
    for number in chain(near, range(min(top + _TOP_ROWS, near.stop), top - 1, -1)):
        blanks = 0 if any(_kind_at(sheet, number, at) is not Kind.BLANK for at in (edge, column)) else blanks + 1
        gap = max(gap, blanks)
        if not (cell := _heading_at(sheet, number, column, edge)):
            continue
        if is_words and number > top and _is_entry(sheet, cell):
            continue
        is_period = kind_of(cell) is Kind.PERIOD
        if (gap >= _GAP_ROWS and not is_period) or (gap and _is_lone_value(sheet, row, column, left, cell)):
            return []
        above = (_heading_at(sheet, at, column, edge) for at in range(number - 1, number - _MOST_COLUMN_LABELS, -1))
        return [*dict.fromkeys([cell, *filter(None, takewhile(bool, above))])][::-1]
    return []


def _heading_at(sheet: SheetCells, row: int, column: int, edge: int) -> SheetCell | None:
    """The heading over a column in this row. `edge` is the column of the rows' labels, where a title would start."""
    cells = sheet.row(row)
    cell = sheet.covering(row, column)
    if cell is None or cell.column <= edge or len(cell.shown) > _LONGEST_HEADING_CHARS:
        return None
    kind = kind_of(cell)
    beside = [kind_of(cells.get(at)) for at in (cell.column - 1, cell.column + cell.column_span)]
    if kind not in (Kind.WORDS, Kind.PERIOD):
        return cell if _is_counter(sheet, cell) else None
    if _YEAR.fullmatch(cell.shown) and not isinstance(cell.value, str):
        return cell if _is_year_heading(sheet, cell) else None
    if kind is Kind.PERIOD and Kind.PERIOD in beside:
        return cell if Kind.FIGURE not in beside or not _is_among_periods(sheet, row, column) else None
    if Kind.FIGURE in beside or _has_figures(sheet, row, edge, column):
        return None
    is_among_values = _kind_at(sheet, row - 1, column) is Kind.FIGURE and beside[1] is Kind.BLANK
    is_value = is_among_values or (beside == [Kind.WORDS, Kind.BLANK] and _is_field(sheet, cell, edge))
    return None if is_value else cell


def _has_figures(sheet: SheetCells, row: int, edge: int, column: int) -> bool:
    """Whether the row has figures in the run of filled cells around this column, as a record has."""
    for side in (range(column - 1, edge, -1), count(column + 1)):
        run = takewhile(lambda kind: kind is not Kind.BLANK, (_kind_at(sheet, row, at) for at in side))
        if Kind.FIGURE in run:
            return True
    return False


def _is_field(sheet: SheetCells, cell: SheetCell, edge: int) -> bool:
    """Whether words are the value of a label beside them, in a list of such pairs that goes on above."""
    pair = (_kind_at(sheet, cell.row - 1, edge), _kind_at(sheet, cell.row - 1, cell.column))
    return cell.column == edge + 1 and Kind.BLANK not in pair


def _is_entry(sheet: SheetCells, cell: SheetCell) -> bool:
    """Whether words go on a column of words."""
    return _kind_at(sheet, cell.row - 1, cell.column) is Kind.WORDS


def _is_year_heading(sheet: SheetCells, cell: SheetCell) -> bool:
    """Whether a number is a year: a period stands beside it, or it tops its column with no figure beside it."""
    beside = [sheet.at(cell.row, cell.column + step) for step in (-1, cell.column_span)]
    for other in beside:
        if other and kind_of(other) is Kind.PERIOD:
            years = _YEAR.search(other.shown)
            if isinstance(other.value, str) or (years and abs(int(years[0]) - int(cell.shown)) == 1):
                return True
    is_top = _kind_at(sheet, cell.row - 1, cell.column) is Kind.BLANK
    return is_top and not _has_figures(sheet, cell.row, 0, cell.column)


def _is_counter(sheet: SheetCells, cell: SheetCell) -> bool:
    """Whether a number is one of a row that counts the periods, 1, 2, 3, at the top of a table."""
    if cell.row != sheet.region_top(cell.row, cell.column) or not cell.shown.isdecimal():
        return False
    figures = [one.value for _, one in sorted(sheet.row(cell.row).items()) if kind_of(one) is Kind.FIGURE]
    return len(figures) > 2 and any(figures == [*range(start, start + len(figures))] for start in (0, 1))


def _is_lone_value(sheet: SheetCells, row: int, column: int, left: Sequence[SheetCell], heading: SheetCell) -> bool:
    """Whether the cell is a label's one value, in a list under a wider table whose headings are not its own."""
    if not left or left[-1].column + left[-1].column_span != column:
        return False
    is_wider = _kind_at(sheet, heading.row, column + 1) is kind_of(heading) is Kind.PERIOD
    return is_wider and all(_kind_at(sheet, at, column + 1) is not Kind.FIGURE for at in _block(sheet, row, column))


def _block(sheet: SheetCells, row: int, column: int) -> Iterator[int]:
    """The rows from this one up to a blank in its column."""
    yield row
    yield from takewhile(lambda at: sheet.at(at, column), range(row - 1, max(row - _REACH_ROWS, 0), -1))
