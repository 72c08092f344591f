"""A sheet's cells by their row and column, for following references and finding labels."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from unabridged.model import Block, Doubt, DoubtMark, Gap, Grid, Omission, Role, SheetCell, Span

#: A merged cell is taken to cover no more rows than this, so that its cost is bounded.
_TALLEST_MERGE_ROWS = 150


class Bounds(NamedTuple):
    """The first and last row and column of a range. They count from 1."""

    top: int
    left: int
    bottom: int
    right: int


class SheetCells:
    """The filled cells of one sheet, from its blocks. A grid's cells are made when one of its rows is asked for."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.is_hidden = False
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.spans: dict[tuple[int, int], Sequence[Span]] = {}
        #: What could not be read of the sheet, and the doubts about all of it.
        self.omissions: list[Omission] = []
        self.doubts: list[Doubt] = []
        self._grids: dict[int, list[Grid]] = defaultdict(list)  # by row
        self._tops: dict[int, int] = {}  # the first row of each grid's region, by the grid's id
        self._columns: set[int] = set()
        self._merged: dict[int, list[SheetCell]] = defaultdict(list)  # by each row that they reach
        self._made: set[int] = set()  # the ids of the grids whose cells are at hand
        self._reached: set[int] = set()  # the rows for which all merges from above are known
        self._cells: dict[int, dict[int, SheetCell]] = defaultdict(dict)
        for block in blocks:
            if isinstance(block, Grid):
                self._add(block)
            elif isinstance(block, Gap):
                self.omissions.append(replace(block.omission, address=block.omission.address or block.address))
            elif isinstance(block, DoubtMark) and block.doubt.whole_part:
                self.doubts.append(replace(block.doubt, address=block.doubt.address or block.address))
        self._numbers = sorted(self._grids)

    def row(self, number: int) -> Mapping[int, SheetCell]:
        """A row's filled cells, by column."""
        for grid in self._grids.get(number, ()):
            if id(grid) not in self._made:
                self._made.add(id(grid))
                for cell in grid.cells():
                    self._cells[cell.row][cell.column] = cell
                    if cell.row_span > 1 or cell.column_span > 1:
                        for reached in range(cell.row, cell.row + min(cell.row_span, _TALLEST_MERGE_ROWS)):
                            self._merged[reached].append(cell)
        return self._cells.get(number, {})

    def at(self, row: int, column: int) -> SheetCell | None:
        return self.row(row).get(column)

    def covering(self, row: int, column: int) -> SheetCell | None:
        """The cell at this place, or the merged cell that covers it."""
        if cell := self.at(row, column):
            return cell
        if row not in self._reached:
            self._reached.add(row)
            for above in range(row - _TALLEST_MERGE_ROWS, row):
                self.row(above)
        return next((one for one in self._merged.get(row, ()) if 0 <= column - one.column < one.column_span), None)

    def columns_before(self, column: int) -> list[int]:
        """The columns left of this one that have any cell, nearest first."""
        return sorted((at for at in self._columns if at < column), reverse=True)

    def region_top(self, row: int, column: int) -> int:
        """The first row of the table that holds this place, or else its own."""
        around = (grid for grid in self._grids.get(row, ()) if grid.columns[0] <= column <= grid.columns[-1])
        return next((self._tops[id(grid)] for grid in around), row)

    def filled(self, bounds: Bounds) -> Iterator[tuple[int, int]]:
        """The row and column of each filled cell in a range, in reading order. It makes no cells."""
        for number in self._numbers[
            bisect_left(self._numbers, bounds.top) : bisect_right(self._numbers, bounds.bottom)
        ]:
            columns: set[int] = set()
            for grid in self._grids[number]:
                across = slice(bisect_left(grid.columns, bounds.left), bisect_right(grid.columns, bounds.right))
                columns.update(compress(grid.columns[across], grid.rows[bisect_left(grid.numbers, number)][across]))
            yield from ((number, column) for column in sorted(columns))

    def _add(self, grid: Grid) -> None:
        self.is_hidden |= grid.role is Role.HIDDEN
        self.hidden_rows |= grid.hidden_rows
        self.hidden_columns |= grid.hidden_columns
        self._columns.update(grid.columns)
        self.spans.update(grid.spans)
        self._tops[id(grid)] = grid.header[0] if grid.header else grid.numbers[0]
        for number in grid.numbers:
            self._grids[number].append(grid)
