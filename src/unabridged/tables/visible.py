"""Turns a table as it is stored into what a person sees: a table, several, or lines of text."""

import re

from unabridged.model import Block, Paragraph, Table

#: A heading that says that its column is what it seems: some words, without a year or an amount.
_is_plain_heading = re.compile(r"[^\W\d]{2}\D{0,100}+(?:\d\D{0,20})?").fullmatch


def visible_blocks(table: Table) -> list[Block]:
    """The table without what only spaces it out, with each amount in one cell and with its header known.

    The stored table is used up. A plain one costs a look at its first row, and at the first cell of each other.
    """
    if _is_plain(table):
        return [table]
    from unabridged.tables.rebuild import rebuilt

    return rebuilt(table)


def _is_plain(table: Table) -> bool:
    """Whether each column has a heading of words, and each row starts with a filled cell and has no span."""
    if not table.rows:
        return True
    width = len(table.rows[0])
    for row in table.rows:
        if len(row) != width or not (width and row[0].blocks) or row[-1].column >= width:
            return False
    for cell in table.rows[0]:
        if len(cell.blocks) != 1 or type(block := cell.blocks[0]) is not Paragraph or not _is_plain_heading(block.text):
            return False
    return table.header_rows < 2
