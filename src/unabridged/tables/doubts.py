"""Marks the tables that look misread, and the figures that seem to have fallen out of one.

A page holds only words at places, so any part of its tables may be misread. Other formats store their cells, and what
an author typed in one is no doubt. There, only the headings that we gave the columns can be wrong.
"""

from collections.abc import Iterable, Iterator

from unabridged.model import BODY, Block, Doubt, DoubtMark, Heading, Paragraph, Table

_ADVICE = "compare it with the source"


def with_doubts(blocks: Iterable[Block]) -> Iterator[Block]:
    """One part's blocks, with a mark before each that is in doubt."""
    above: Block | None = None
    for block in blocks:
        is_on_page = type(block.locator) is tuple
        if (is_on_page or type(block) is Table) and block.role is BODY:
            if cause := _cause_on_page(block, above) if is_on_page else _cause_in_stored(block):
                yield DoubtMark(Doubt("table", cause, _ADVICE))
            above = block
        yield block


def _cause_on_page(block: Block, above: Block | None) -> str:
    line = above.text if isinstance(above, Paragraph | Heading) else ""
    if isinstance(block, Table):
        from unabridged.tables import misreadings  # slow to load, so only a table that needs it does

        return misreadings.of_inferred_table(block, line)
    if isinstance(above, Table) and isinstance(block, Paragraph | Heading):
        from unabridged.tables import misreadings

        return misreadings.of_line_below(block.text)
    return ""


def _cause_in_stored(table: Block) -> str:
    assert isinstance(table, Table)
    if len(table.rows) < 3 or (table.header_rows < 2 and all(cell.blocks for cell in table.rows[0])):
        return ""
    from unabridged.tables import misreadings

    return misreadings.of_stored_table(table)
