"""What the sheet readers share about formulas: those that fill a range, those that show nothing, and tables' names."""

from bisect import bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import UNDECODED_FORMULA, Block, Grid, PartPlan, Role, SheetCell
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Area, Position
from unabridged.readers.families.sheets.regions import Row, grids, rows_of

#: Ranges are indexed by bands of so many columns, so that a wide one costs little.
_BAND_COLUMNS = 64

#: Where a row reader puts the cells whose formula gives an empty text. It is None unless they are asked for.
Blanks = list[SheetCell] | None


class RangeFormulas:
    """The array formulas and data tables of a sheet. A file states each in its first cell, and it holds for all."""

    def __init__(self) -> None:
        self._by_column: dict[int, list[tuple[int, Area, str]]] = defaultdict(list)
        self._by_band: dict[int, list[tuple[int, Area, str]]] = defaultdict(list)

    def add(self, cells: Area | None, formula: str) -> None:
        if cells is None:
            return
        column, end = cells.left, min(cells.left + cells.width, LAST_COLUMN + 1)
        while column < end:
            is_band = column % _BAND_COLUMNS == 0 and column + _BAND_COLUMNS <= end
            insort((self._by_band if is_band else self._by_column)[column], (cells.top, cells, formula))
            column += _BAND_COLUMNS if is_band else 1

    def at(self, row: int, column: int) -> str:
        """The formula of the range that holds this place, or "". Ranges don't overlap."""
        for ranges in (self._by_column.get(column), self._by_band.get(column - column % _BAND_COLUMNS)):
            if ranges and (index := bisect_right(ranges, row, key=lambda found: found[0])):
                top, cells, formula = ranges[index - 1]
                if row < top + cells.height:
                    return formula
        return ""


def data_table_formula(first: str, second: str, *, by_row: bool, by_both: bool) -> str:
    """A data table's formula as Excel shows it, with the input cells of its row and of its column."""
    return f"=TABLE({first},{second})" if by_both else f"=TABLE({first},)" if by_row else f"=TABLE(,{first})"


def table_names(
    sheet: str, table: str, cells: Area, header_rows: int, total_rows: int, columns: Sequence[str]
) -> dict[str, str]:
    """The range of a table, and of each part of it that a formula can name."""
    top, left, end, right = cells.top, cells.left, cells.top + cells.height, cells.left + cells.width - 1
    body, totals, quoted = top + header_rows, end - total_rows, sheet.replace("'", "''")
    parts = {
        "": (top, end, left, right),
        "[#All]": (top, end, left, right),
        "[#Headers]": (top, body, left, right),
        "[#Data]": (body, totals, left, right),
        "[#Totals]": (totals, end, left, right),
    } | {f"[{name}]": (top, end, at, at) for at, name in enumerate(columns[: cells.width], left)}
    return {
        table + part: f"'{quoted}'!{column_letters(first)}{start}:{column_letters(last)}{stop - 1}"
        for part, (start, stop, first, last) in parts.items()
        if start < stop
    }


def blank_formula(at: Position, formula: str) -> SheetCell:
    return SheetCell(*at, '""', "", formula or UNDECODED_FORMULA)


def with_blank_formulas(
    parts: Iterable[PartPlan], sheets: Mapping[str, Callable[[Blanks], Iterable[Row]]]
) -> list[PartPlan]:
    """The plans, each able to add its blank formulas. `sheets` reads a sheet's rows, and puts those in a list."""
    return [
        part._replace(with_blank_formulas=partial(_added, part.name, sheets[part.name]))
        if part.name in sheets
        else part
        for part in parts
    ]


def _added(sheet: str, read: Callable[[Blanks], Iterable[Row]], blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with each blank formula in its grid's empty slot, or else in further grids at the end."""
    found: list[SheetCell] = []
    with suppress(DamagedError):  # the sheet's own blocks name it
        deque(read(found), maxlen=0)
    blanks: dict[int, dict[int, SheetCell]] = defaultdict(dict)
    for cell in found:
        blanks[cell.row][cell.column] = cell
    role = Role.BODY
    for block in blocks:
        if isinstance(block, Grid) and blanks:
            role, block = block.role, _filled_in(block, blanks)
        yield block
    for grid in grids(sheet, rows_of(cell for row in blanks.values() for cell in row.values()), {}):
        grid.role = role
        yield grid


def _filled_in(grid: Grid, blanks: Mapping[int, dict[int, SheetCell]]) -> Grid:
    """The grid with the blank formulas that lie in its slots, which are taken out of `blanks`."""
    added: list[SheetCell] = []
    rows: list[Sequence[str]] = []
    for number, row in zip(grid.numbers, grid.rows, strict=True):
        if waiting := blanks.get(number):
            taken = [waiting.pop(column, None) for column in grid.columns]
            added += filter(None, taken)
            row = [cell.shown if cell else text for cell, text in zip(taken, row, strict=True)]
        rows.append(row)
    return replace(grid, rows=rows, cells=lambda: [*grid.cells(), *added]) if added else grid
