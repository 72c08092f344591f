"""A table's columns, and the path of header cells that names each: `Six months › June 30 › 2025`."""

from bisect import bisect_left
from collections.abc import Container

from unabridged.model import Cell, Table, Text, descend

PATH_SEPARATOR = " › "
_MOST_HEADER_ROWS = 12
#: A longer cell stands once, so that the output grows no faster than the table. A picture counts as some words.
_MOST_REPEATED_CHARS, _BLOCK_CHARS = 400, 50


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
    if height == 1 and any(_may_head_group(cell, cells, table) for cell in cells):
        figures = {cell.column for row in table.rows[1:] for cell in row if _has_digit(cell)}
    paths: list[list[Cell]] = [[] for _ in columns]
    for cell in cells:
        span = cell.column_span if cell.column_span > 1 and is_repeatable(cell) else 1
        for slot in range(bisect_left(columns, cell.column), bisect_left(columns, cell.column + span)):
            if height > 1 or columns[slot] == cell.column or columns[slot] in figures:
                paths[slot].append(cell)
    return paths


def is_repeatable(cell: Cell) -> bool:
    """Whether it is short enough to be said again for each row or column that it spans."""
    sizes = (len(block.text) if isinstance(block, Text) else _BLOCK_CHARS for block in descend(cell.blocks))
    return sum(sizes) <= _MOST_REPEATED_CHARS


def _may_head_group(cell: Cell, header: list[Cell], table: Table) -> bool:
    """Whether a cell of the first row spans columns, and is neither a title nor, in an unmarked row, a label."""
    return cell.column_span > 1 and (cell.column > 0 or (len(header) > 1 and table.header_rows > 0))


def _has_digit(cell: Cell) -> bool:
    return any(isinstance(block, Text) and any(map(str.isdigit, block.text)) for block in cell.blocks)
