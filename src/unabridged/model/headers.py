"""A table's columns, and the path of header cells that names each: `Six months › June 30 › 2025`."""

from bisect import bisect_left
from collections.abc import Container

from unabridged.model import Cell, Table, Text

PATH_SEPARATOR = " › "
_MOST_HEADER_ROWS = 12


def header_height(table: Table) -> int:
    """How many rows the one header row of a pipe table stands for. Some authors mark every row as a header."""
    return table.header_rows if 0 < table.header_rows < min(len(table.rows), _MOST_HEADER_ROWS + 1) else 1


def shown_columns(table: Table) -> list[int]:
    """The columns in which a cell starts. Any other lies inside spans, and is left out of the output."""
    return sorted({cell.column for row in table.rows for cell in row})


def column_paths(table: Table, columns: list[int]) -> list[list[Cell]]:
    """For each of the table's `shown_columns`, the header cells that stand over it, from the top down.

    A cell that spans columns heads each of them. In a header of one row it stands once, in its first slot, as any
    merged cell does, unless that would leave figures with no heading.
    """
    height = header_height(table)
    cells = [cell for row in table.rows[:height] for cell in row if cell.blocks]
    figures: Container[int] = ()
    if table.header_rows and height == 1 < len(cells) and any(cell.column_span > 1 for cell in cells):
        figures = {cell.column for row in table.rows[1:] for cell in row if _has_digit(cell)}
    paths: list[list[Cell]] = [[] for _ in columns]
    for cell in cells:
        for slot in range(bisect_left(columns, cell.column), bisect_left(columns, cell.column + cell.column_span)):
            if height > 1 or columns[slot] == cell.column or columns[slot] in figures:
                paths[slot].append(cell)
    return paths


def _has_digit(cell: Cell) -> bool:
    return any(isinstance(block, Text) and any(map(str.isdigit, block.text)) for block in cell.blocks)
