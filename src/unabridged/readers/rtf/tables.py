"""Tables. RTF has only rows, and a row gives the right edge of each of its cells."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unabridged.limits import Limits
from unabridged.model import Block, Cell, Role, Table
from unabridged.model.tables import TableGrid
from unabridged.readers.families.word.paragraphs import join_paragraph_list
from unabridged.readers.families.word.tables import simplify_table
from unabridged.readers.rtf.controls import CELL_COLORS, CELL_PATTERNS

#: Edges that are closer than this, in twips, are one: half a millimetre.
_SAME_EDGE = 30


class _CellFormat(NamedTuple):
    right: int
    joins_left: bool = False
    joins_above: bool = False


@dataclass(slots=True)
class RowFormat:
    """A row's definition, which follows a \\trowd. It holds for the next rows too, until there is another."""

    left: int = 0
    header: bool = False
    slots: list[_CellFormat] = field(default_factory=list)
    #: The numbers of the colours that shade any of its cells. A pattern is None.
    shadings: set[int | None] = field(default_factory=set)
    _merges: set[str] = field(default_factory=set)

    def take(self, word: str, number: int) -> None:
        if word == "cellx":
            self.slots.append(_CellFormat(number, "clmrg" in self._merges, "clvmrg" in self._merges))
            self._merges.clear()
        elif word == "trleft":
            self.left = number
        elif word == "trhdr":
            self.header = True
        elif word in CELL_COLORS or word in CELL_PATTERNS:
            self.shadings.add(None if number and word in CELL_PATTERNS else number)
        else:
            self._merges.add(word)


class _Row(NamedTuple):
    cells: list[list[Block]]
    left: int
    header: bool
    slots: Sequence[_CellFormat]


class OpenTable:
    """A table whose rows are still being read."""

    def __init__(self, locator: str) -> None:
        self.locator = locator
        #: The blocks of the open cell, how many paragraphs it has had, and the finished cells of the open row.
        self.blocks: list[Block] = []
        self.paragraphs = 0
        self.cells: list[list[Block]] = []
        self._rows: list[_Row] = []

    @property
    def path(self) -> str:
        return f"{self.locator}/tr[{len(self._rows) + 1}]/tc[{len(self.cells) + 1}]"

    def end_cell(self) -> None:
        self.cells.append(join_paragraph_list(self.blocks))
        self.blocks, self.paragraphs = [], 0

    def end_row(self, format: RowFormat) -> None:
        if self.blocks:
            self.end_cell()
        # LibreOffice follows a nested table with empty cells that the row does not define.
        while len(self.cells) > len(format.slots) > 0 and not self.cells[-1]:
            self.cells.pop()
        if self.cells:
            self._rows.append(_Row(self.cells, format.left, format.header, format.slots[: len(self.cells)]))
        self.cells = []

    def finish(self, format: RowFormat, role: Role, limits: Limits) -> Sequence[Block]:
        """The table, then any paragraphs that claimed to be in it and got no cell."""
        if self.cells:
            self.end_row(format)
        if not self._rows:
            return self.blocks
        edges = _edges(self._rows)
        grid = TableGrid(limits)
        for row in self._rows:
            _lay_out(row, edges, grid)
        header_rows = next((at for at, row in enumerate(self._rows) if not row.header), len(self._rows))
        return [*simplify_table(Table(grid.finish(), header_rows, role=role, locator=self.locator)), *self.blocks]


def _edges(rows: Sequence[_Row]) -> list[int]:
    """The right edges of the columns."""
    edges: list[int] = []
    for right in sorted({slot.right for row in rows for slot in row.slots}):
        if not edges or right - edges[-1] > _SAME_EDGE:
            edges.append(right)
    return edges


def _lay_out(row: _Row, edges: Sequence[int], grid: TableGrid) -> None:
    grid.start_row()
    column = bisect_right(edges, row.left)
    grid.skip(column)
    previous: Cell | None = None
    for at, blocks in enumerate(row.cells):
        slot = row.slots[at] if at < len(row.slots) else _CellFormat(row.left)
        span = max(bisect_right(edges, slot.right) - column, 1)
        column += span
        if slot.joins_left and previous and not blocks:
            previous.column_span += span
            grid.skip(span)
        elif slot.joins_above:
            grid.extend_above(blocks, span)
            previous = None
        else:
            previous = grid.add(blocks, 1, span)
