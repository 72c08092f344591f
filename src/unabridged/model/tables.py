"""Lays out a table's cells, so that those beside and below a span keep their columns."""

from collections.abc import Sequence

from unabridged.limits import Limits
from unabridged.model import Block, Cell


class TableGrid:
    """Builds a table's rows. Call `start_row`, then `add`, `skip` or `extend_above` for each cell from the left."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._rows: list[list[Cell]] = []
        self._column = 0
        self._last: dict[int, tuple[int, Cell]] = {}  # by column: the lowest cell that starts in it, and its row

    def start_row(self) -> None:
        self._rows.append([])
        self._column = 0

    def skip(self, columns: int) -> None:
        self._column += max(columns, 0)

    def skip_to(self, column: int) -> None:
        self._column = max(self._column, column)

    def add(self, blocks: Sequence[Block], row_span: int = 1, column_span: int = 1) -> Cell:
        """Put a cell in the next slot that no cell from above covers. Spans are not negative."""
        row, column = len(self._rows) - 1, self._column
        while (above := self._last.get(column)) and above[0] + above[1].row_span > row:
            column += above[1].column_span
        cell = Cell(blocks, column, row_span or 1, column_span or 1)
        self._rows[row].append(cell)
        self._last[column] = (row, cell)
        self._column = column + cell.column_span
        return cell

    def extend_above(self, blocks: Sequence[Block] = (), column_span: int = 1) -> None:
        """Merge the next slot into the cell above, which also takes its blocks. With none above, add a cell."""
        row, cell = self._last.get(self._column, (0, None))
        if cell is None or row + cell.row_span != len(self._rows) - 1 or cell.column_span != column_span:
            self.add(blocks, column_span=column_span)
            return
        cell.row_span += 1
        if blocks:
            cell.blocks = [*cell.blocks, *blocks]
        self._column += cell.column_span

    def finish(self) -> list[list[Cell]]:
        width = max((column + cell.column_span for column, (_, cell) in self._last.items()), default=0)
        self._limits.check("table_slots", width * len(self._rows), "a table's rows times its columns")
        for row, cell in self._last.values():
            cell.row_span = min(cell.row_span, len(self._rows) - row)
        return self._rows
