"""In a worker: the answer of `query`, and what a hit of `search` says of the tables in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.coverage.tally import counted
from unabridged.find.results import clipped, paired, row_line
from unabridged.mcp import replies
from unabridged.mcp.excerpts import asked_columns, word_counter
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.roots import ServedPath
from unabridged.mcp.searching import Passage
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.query.catalogue import QueryTable, quoted
from unabridged.query.text import catalogue_text, result_text
from unabridged.render import escape

_MOST_TABLES = 3
_MOST_COLUMNS, _NOTE_CHARS = 100, 120
_MOST_WIDE_ROWS = 4
_CELLS = re.compile(r"(.*)![A-Z]*([0-9]{1,9})(?::[A-Z]*([0-9]{1,9}))?", re.DOTALL)
_PAGE = re.compile(r"((?:.*/)?(?:p|slide))([0-9]{1,9})", re.DOTALL)
_BLOCK = re.compile(r"(.*?)(?:\+([0-9]{1,9}))?(?::[0-9]+)?", re.DOTALL)


def fill(file: ServedPath, options: ReadOptions) -> None:
    """Read the file's tables into the cache."""
    _ = document_of(file, options).session.database


def answer(file: ServedPath, options: ReadOptions, sql: str) -> str:
    """The result of the SQL, or without any the list of tables."""
    document, chars = document_of(file, options), MAX_CHARS
    result = document.query(sql) if sql.strip() else None
    while True:
        if result is None:
            text = catalogue_text(document.session.database.catalogue, chars, replies.FOR_TOOLS)
        else:
            text = result_text(result, chars, replies.FOR_TOOLS)
        if (lines := text.count("\n")) <= MAX_LINES:
            return text
        chars = min(chars, len(text)) * MAX_LINES // (lines + 1)


def with_tables(file: ServedPath, options: ReadOptions, asked: str, passages: Sequence[Passage]) -> list[Passage]:
    """The passages of one file, each with the names of its tables. Pieces of wide rows become the cells that matter."""
    document = document_of(file, options)
    tables, found = document.session.database.catalogue.tables, []
    for passage in passages:
        start, end = _Place.of(passage.address), _Place.of(passage.end_address)
        own = [table for table in tables if _Place.of(table.address).lies_between(start, end)]
        passage = passage._replace(tables=list(map(_described, own[:_MOST_TABLES])))
        if passage.lacks_header and (rows := _wide_rows(file, options, asked, passage)):
            passage = passage._replace(text=rows)
        found.append(passage)
    return found


def _described(table: QueryTable) -> list[str]:
    twins = {column.numbers for column in table.columns}
    columns = [quoted(column.name) for column in table.columns if column.name not in twins]
    size = ", ".join([counted(table.row_count, "rows"), *(clipped(note, _NOTE_CHARS) for note in table.notes[:1])])
    return [f"{quoted(table.name)} ({size})", *columns[:_MOST_COLUMNS]]


def _wide_rows(file: ServedPath, options: ReadOptions, asked: str, passage: Passage) -> str:
    """A line for each row of the passage, with the columns whose header or cell has a word of the question."""
    count, lines = word_counter(asked, passage.text), []
    rows = document_of(file, options).session.index.rows_between(passage.address, passage.end_address)
    for address, header, cells in rows[:_MOST_WIDE_ROWS]:
        columns = asked_columns(header, cells, count)
        lines.append(escape.inline(f"{address}: {paired(row_line(header, columns), row_line(cells, columns))}"))
    return "\n".join(lines)


class _Place(NamedTuple):
    """An address as a sheet and some of its rows, or as a page or heading and the number of a block after it."""

    landmark: str
    first: int
    last: int

    @classmethod
    def of(cls, address: str) -> "_Place":
        if cells := _CELLS.fullmatch(address):
            return cls(cells[1], int(cells[2]), int(cells[3] or cells[2]))
        block = _BLOCK.fullmatch(address)
        number = int(block[2] or 0) if block else 0
        return cls(block[1] if block else address, number, number)

    def lies_between(self, start: "_Place", end: "_Place") -> bool:
        first, own, last = (_PAGE.fullmatch(place.landmark) for place in (start, self, end))
        if first and own and last and own[1] == first[1] and int(first[2]) < int(own[2]) < int(last[2]):
            return True
        is_after = self.landmark != start.landmark or self.last >= start.first
        is_before = self.landmark != end.landmark or self.first <= end.last
        return self.landmark in (start.landmark, end.landmark) and is_after and is_before
