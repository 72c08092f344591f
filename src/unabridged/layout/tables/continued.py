"""A table that goes on over a page."""

from collections.abc import Sequence
from dataclasses import replace

from unabridged.layout.tables.draft import Draft, table_of
from unabridged.layout.text import Speller
from unabridged.model import Cell, Mark, Paragraph, Span, Table, Text


def carry_on(before: Table, table: Table) -> None:
    """Puts the header of `before` on top of `table`, if that has the same columns and no header of its own."""
    header = before.rows[: before.header_rows]
    if not header or len(header) == len(before.rows) or _width(before) != _width(table):
        return
    if _has_header(table, header, before.rows[-1]):
        return
    table.rows = [*([_repeated(cell) for cell in row] for row in header), *table.rows]
    table.header_rows = len(header)


def outline_of(draft: Draft, speller: Speller) -> Table:
    """With only the cells that `carry_on` looks at: the header, the first and last rows, and the rightmost."""
    rows = {0, *range(draft.header_rows), draft.slots[-1].row}
    rightmost = max(draft.slots, key=lambda slot: slot.column + slot.column_span)
    slots = [slot for slot in draft.slots if slot.row in rows or slot is rightmost]
    return table_of(Draft(slots, draft.header_rows), speller)


def _width(table: Table) -> int:
    return max(cell.column + cell.column_span for row in table.rows for cell in row)


def _text(cell: Cell) -> str:
    return " ".join(block.text for block in cell.blocks if isinstance(block, Text))


def _has_header(table: Table, header: Sequence[Sequence[Cell]], last: Sequence[Cell]) -> bool:
    """Its first row repeats the header, or is set as no row of the body is: bold, or with words over the figures."""
    first = table.rows[0]
    known = {_text(cell) for row in header for cell in row}
    if 2 * sum(_text(cell) in known for cell in first) > len(first) or (_is_bold(first) and not _is_bold(last)):
        return True
    figures = {cell.column for cell in last[1:] if not any(map(str.isalpha, _text(cell)))}
    over = [_text(cell) for cell in first if cell.column in figures]
    return bool(over) and all(any(map(str.isalpha, text)) for text in over)


def _is_bold(row: Sequence[Cell]) -> bool:
    texts = [block for cell in row for block in cell.blocks if isinstance(block, Text)]
    return all(any(span.mark is Mark.BOLD for span in text.spans) for text in texts)


def _repeated(cell: Cell) -> Cell:
    return replace(cell, blocks=[_generated(block) for block in cell.blocks if isinstance(block, Text)])


def _generated(block: Text) -> Paragraph:
    """The ledger counts every generated span, so none may lie over another."""
    others = [span for span in block.spans if span.mark is not Mark.GENERATED]
    return Paragraph(block.text, [*others, Span(0, len(block.text), Mark.GENERATED)])
