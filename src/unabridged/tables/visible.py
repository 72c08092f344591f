"""Turns a table as it is stored into what a person sees: a table, several, or lines of text."""

import re
from collections.abc import Collection, Sequence

from unabridged.model import Block, Cell, Paragraph, Table

#: A heading that says that its column is what it seems: some words, without a year or an amount.
_is_plain_heading = re.compile(r"[^\W\d]{2}\D{0,100}+(?:\d\D{0,20})?").fullmatch


def visible_blocks(table: Table, later_headers: Collection[int] = ()) -> list[Block]:
    """The table without what only spaces it out, with each amount in one cell and with its header known.

    `later_headers` are the rows below the header that the source marks as headers too. The stored table is used up.
    A plain one costs a look at its first row, and at the first cell of each other.
    """
    if not later_headers and _is_plain(table):
        return [table]
    from unabridged.tables.rebuild import rebuilt

    return rebuilt(table, later_headers)


def _is_plain(table: Table) -> bool:
    """Whether each column has a heading of words, and each row starts with a filled cell and has no span."""
    if not table.rows:
        return True
    width = len(table.rows[0])
    for row in table.rows:
        if len(row) != width or not (width and row[0].blocks) or row[-1].column >= width:
            return False
    is_styled = False
    for cell in table.rows[0]:
        if len(cell.blocks) != 1 or type(block := cell.blocks[0]) is not Paragraph or not _is_plain_heading(block.text):
            return False
        is_styled = bool(block.spans)
    return table.header_rows < 2 and not (is_styled and any(map(_may_be_header, table.rows[2:-1])))


def _may_be_header(row: Sequence[Cell]) -> bool:
    """Whether a row ends in marked text that is no figure, as a second header in bold does."""
    marked = (block.text for block in row[-1].blocks if isinstance(block, Paragraph) and block.spans)
    return any(text[:1].isalpha() or text.isdecimal() for text in marked)
