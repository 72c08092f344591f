"""Rebuilds a stored table step by step: its filled rows, their amounts, the header, then the columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeGuard

from unabridged.model import Block, Cell, Mark, Paragraph, Table
from unabridged.tables.affixes import join_affixes, join_ranges
from unabridged.tables.columns import join_wrapped, laid_out
from unabridged.tables.headers import MOST_HEADER_ROWS, Section
from unabridged.tables.lines import as_lines
from unabridged.tables.rows import Row, filled_rows
from unabridged.tables.sections import sections

_EMPHASIS = (Mark.BOLD, Mark.ITALIC)
#: A table of more rows than this is neither a form nor a frame.
_LONGEST_FORM = 1000


def rebuilt(table: Table, later_headers: Iterable[int]) -> list[Block]:
    """The blocks that a person sees in a table that is not plain."""
    is_credible = table.header_rows <= min(MOST_HEADER_ROWS, len(table.rows) - 1)  # some authors mark every row
    marked = {*range(table.header_rows if is_credible else 1), *later_headers}
    is_long = len(table.rows) > _LONGEST_FORM
    rows = filled_rows(_taken_rows(table) if is_long else table.rows, marked)
    if not rows:
        return [] if is_long else [table]
    if (lines := as_lines(rows)) is not None:
        return lines
    if not is_long and _is_blank_form(table, rows):
        return [table]
    if not is_long and max(row.entries[-1].start for row in rows) < min(row.entries[0].end for row in rows):
        return _one_column(table, rows)
    join_affixes(rows)
    return [block for section in sections(rows) for block in _blocks(section, table)]


def _taken_rows(table: Table) -> Iterator[Sequence[Cell]]:
    """Takes the rows out of a table one by one, so that what is made of them can have their room in memory."""
    rows, table.rows = list(reversed(table.rows)), ()
    while rows:
        yield rows.pop()


def _one_column(table: Table, rows: Sequence[Row]) -> list[Block]:
    """A list with a heading stays a table. Lines that empty cells only space out, or a line in a frame, do not."""
    cells = [cell for row in table.rows for cell in row]
    if len(cells) == len(rows) and (len(rows) > 1 or not rows[0].entries[0].line):
        return [table]
    if rows[0].is_marked and len(rows) > 1:
        return _blocks(Section(header=[rows[0]], body=list(rows[1:])), table)
    return [block for cell in cells for block in cell.blocks]


def _is_blank_form(table: Table, rows: Sequence[Row]) -> bool:
    """Whether its empty cells wait to be filled in: rows under a header, or cells after their labels."""
    if any(entry.is_figure for row in rows for entry in row.entries[1:]):
        return False
    blank_rows = len(table.rows) - 1 - rows[-1].number
    if rows[0].number == 0 and len(rows[0].entries) > 1 and blank_rows >= max(len(rows) - 1, 1):
        return len(rows[0].entries) == len(table.rows[-1])
    waiting = [row for row in rows if row.entries[-1].end <= table.rows[row.number][-1].column]
    if 2 * len(waiting) <= len(rows):
        return False
    labels = [row for row in waiting if not row.entries[0].start and row.entries[-1].text[-1] not in ".!?"]
    has_blank_column = max(row.entries[-1].start for row in rows) < max(row.entries[-1].end for row in waiting)
    is_spaced = rows[0].number > 0 or 4 * len(rows) < 3 * len(table.rows)  # by blank rows, and so by columns too
    if has_blank_column and not is_spaced and 2 * len(labels) > len(rows) > 1:
        return True
    return 2 * sum(row.entries[-1].text.endswith(":") for row in waiting) > len(rows)


def _blocks(section: Section, stored: Table) -> list[Block]:
    header = section.header
    if len(header) > 1 and not header[0].is_marked:
        header = join_wrapped(header)
    join_ranges(header, section.body)
    rows = laid_out(header, section.body)
    if section.is_headless:
        rows.insert(0, [Cell([], column) for column in range(max(row[-1].column for row in rows if row) + 1)])
    table = replace(stored, rows=rows, header_rows=len(header) or int(section.is_headless))
    titles = [block for entry in section.titles for block in entry.blocks]
    if len(plain := [block.text for block in titles if _is_plain(block, table)]) == len(titles):
        table.caption, titles = " ".join(" ".join(plain).split()), []
    return [*titles, table, *(block for entry in section.notes for block in entry.blocks)]


def _is_plain(title: Block, table: Table) -> TypeGuard[Paragraph]:
    """Whether the table's caption can say all that a title does."""
    return type(title) is Paragraph and title.role is table.role and all(span.mark in _EMPHASIS for span in title.spans)
