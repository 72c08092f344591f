"""Simplifies tables whose stored rows are not those that a person sees: layout tables, and stacked numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from unabridged.model import Block, Cell, Paragraph, Span, Table
from unabridged.tables.visible import visible_blocks

#: Fewer lines in each cell may be an address beside a price, or a figure over its error.
_FEWEST_LINES = 4
_NUMBER = r"\W*\d[\d\W]*"
_NUMBER_SHARE = 0.7
_PARAGRAPH_NUMBER = r"/(?:tc|table-cell)\[\d+\]/p\[(\d+)\]$"

_Lines = list[Paragraph | None]  # None is a blank line


def simplify_table(table: Table) -> Sequence[Block]:
    """What a person sees of a table. One that wraps others is unwrapped, and stacked numbers get a row each."""
    if _is_layout_table(table):
        return [block for row in table.rows for cell in row for block in cell.blocks]
    head, body = table.rows[: table.header_rows], table.rows[table.header_rows :]
    rows = [seen for row in body for seen in _unstacked(row)]
    if len(rows) > len(body) and all(cell.row_span == 1 for row in table.rows for cell in row):
        table.rows = [*head, *rows]
    return visible_blocks(table)


def _is_layout_table(table: Table) -> bool:
    """Whether it only wraps other tables: it holds one, and no row has content in two cells."""
    if table.header_rows or any(len([cell for cell in row if cell.blocks]) > 1 for row in table.rows):
        return False
    return any(isinstance(block, Table) for row in table.rows for cell in row for block in cell.blocks)


def _unstacked(row: Sequence[Cell]) -> Sequence[Sequence[Cell]]:
    """A row for each line, where labels and figures are typed under each other and end level.

    What follows a blank line stays together, since blank lines there make up for labels that wrap.
    """
    if len(row) < 2 or not all(map(_is_stack, row)):
        return [row]
    columns = [_lines(cell) for cell in row]
    height, *others = {_height(lines) for lines in columns}
    if others or height < _FEWEST_LINES or not any(_are_numbers(lines[:height]) for lines in columns[1:]):
        return [row]
    cuts = [*(slice(at, at + 1) for at in range(height)), slice(height, None)]
    rows = [
        [replace(cell, blocks=list(filter(None, lines[cut]))) for cell, lines in zip(row, columns, strict=True)]
        for cut in cuts
    ]
    return [cells for cells in rows if any(cell.blocks for cell in cells)]


def _is_stack(cell: Cell) -> bool:
    lines = 0
    for block in cell.blocks:
        if type(block) is not Paragraph or (block.spans and any(span.start == span.end for span in block.spans)):
            return False  # a note or a deletion at a line's end could belong to either line
        lines += block.text.count("\n") + 1
    return lines >= _FEWEST_LINES - 1


def _lines(cell: Cell) -> _Lines:
    """A cell's lines. An empty paragraph gives no block, so it is known by the gap that it leaves in the locators."""
    lines: _Lines = []
    last = 0
    for block in cell.blocks:
        assert isinstance(block, Paragraph)
        place = int(found[1]) if (found := re.search(_PARAGRAPH_NUMBER, str(block.locator))) else last + 1
        lines += [None] * (place - last - 1) + _split(block)
        last = place
    return lines


def _split(paragraph: Paragraph) -> _Lines:
    lines: _Lines = []
    waiting = sorted(paragraph.spans, key=lambda span: span.start)[::-1]
    reached: list[Span] = []
    start = 0
    for text in paragraph.text.split("\n"):
        end = start + len(text)
        while waiting and waiting[-1].start < end:
            reached.append(waiting.pop())
        reached = [span for span in reached if span.end > start]
        spans = [
            span._replace(start=max(span.start, start) - start, end=min(span.end, end) - start) for span in reached
        ]
        lines.append(replace(paragraph, text=text, spans=spans) if text.strip() else None)
        start = end + 1
    return lines


def _height(lines: _Lines) -> int:
    """Where the first run of filled lines ends."""
    return next((at for at in range(1, len(lines)) if lines[at - 1] and not lines[at]), len(lines))


def _are_numbers(lines: _Lines) -> bool:
    return sum(bool(line and re.fullmatch(_NUMBER, line.text)) for line in lines) >= _NUMBER_SHARE * len(lines)
