"""A query's result and the list of tables as bounded Markdown, and a result as CSV."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from unabridged.coverage.ledger import Status
from unabridged.coverage.tally import counted
from unabridged.model import Omission
from unabridged.query.catalogue import (
    ADDRESS,
    CATALOGUE,
    CATALOGUE_COLUMNS,
    MIXED,
    TEXT,
    TOTAL,
    Catalogue,
    QueryColumn,
    QueryTable,
    listed,
    literal,
    quoted,
)
from unabridged.render import escape, phrases
from unabridged.render.phrases import COMMAND_LINE, Wording

if TYPE_CHECKING:
    from unabridged.query.results import QueryResult

#: What a spreadsheet takes for the start of a formula (OWASP, "CSV Injection"), also after a `;` or a tab, at which
#: it splits a line in some countries.
_SIGNS = "-=+@＝＋－＠"
_FIELD_START = rf"""(^(?!;)|[;\t\r\n])[\s"\0\ufeff]*+([{_SIGNS}])?"""
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?"
_LEAST_CELL_CHARS = 20
_SAMPLE_CHARS = 40


class _Detail(NamedTuple):
    """How many characters each part of a table's entry in the list may take."""

    caption: int
    notes: int
    columns: int
    samples: int  # of each column of text; without `columns`, of the rows' labels


#: The list has the first of these at which it fits.
_DETAILS = (
    _Detail(300, 600, 10**6, 400),
    _Detail(200, 200, 3000, 120),
    _Detail(100, 80, 600, 60),
    _Detail(70, 0, 160, 0),
    _Detail(60, 0, 0, 60),
)
#: A table with more rows can't be seen whole with `select *`, so it is the last to lose its columns in the list.
_LONG_ROWS = 100
_HOW_TO_WRITE = (
    f"Write one SQLite SELECT. Every row also has `{ADDRESS}`, to cite it, and `{TOTAL}`, which is 1 in a total row. "
    "`a / b` keeps its fraction."
)
_HOW_TO_FIND = (
    f"This list is shortened. The table `{CATALOGUE}` ({', '.join(CATALOGUE_COLUMNS)}) has more of each, "
    "and `labels` names its rows: "
    f"`select name, caption, columns from {CATALOGUE} where caption || labels like '%word%'`."
)


def result_text(result: "QueryResult", max_chars: int, wording: Wording = COMMAND_LINE) -> str:
    """The rows that fit in `max_chars`, as a table, and then where they come from."""
    closing = _fitting([escape.inline(line) for line in remarks(result, wording)], max_chars // 2)
    room = max_chars - len(closing) - len(_count(result, 0)) - _SAMPLE_CHARS
    width = min(len(result.columns), max(room // (4 * _LEAST_CELL_CHARS), 1))
    most_cell_chars = max(room // 3 // width, _LEAST_CELL_CHARS)
    lines = [_row(result.columns[:width], most_cell_chars), "|" + "---|" * width]
    room -= sum(len(line) + 1 for line in lines)
    for row in result.rows:
        line = _row(row[:width], max(most_cell_chars, room // 3 // width))
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    count = _count(result, len(lines) - 2)
    if width < len(result.columns):
        count += f" {width:,} of {len(result.columns):,} columns shown."
    return "\n".join([*lines, "", count, closing]).rstrip() + "\n"


def remarks(result: "QueryResult", wording: Wording = COMMAND_LINE) -> list[str]:
    """What a reader of the rows must know, as lines of plain text."""
    lines = [f"Warning: {warning}" for warning in result.warnings]
    if result.cut:
        lines.insert(
            0, f"Cut: the query has more than these {len(result.rows):,} rows, which the limit {result.cut} allows."
        )
    lines += _verdict(result.status, result.unread)
    for table in result.tables:
        lines.append(f"From {_title(table, _DETAILS[0]._replace(notes=0))}")
        lines += _doubts(table, wording)
        lines += [f"Note: {_clipped(note, _DETAILS[0].notes)}" for note in table.notes if note not in table.caption]
    return list(map(escape.one_line, lines))


def csv_lines(result: "QueryResult") -> Iterator[str]:
    """The result as CSV (RFC 4180), in which no text can be taken for a formula."""
    for row in (result.columns, *result.rows):
        yield (",".join(map(_csv_field, row)) or '""') + "\r\n"


def catalogue_text(catalogue: Catalogue, max_chars: int, wording: Wording = COMMAND_LINE) -> str:
    """The tables and their columns, in as much detail as fits in `max_chars`."""
    tables = catalogue.tables
    unread = [escape.inline(_clipped(line, max_chars // 4)) for line in _verdict(catalogue.status, catalogue.unread)]
    if not tables:
        return "\n".join(["The document has no tables.", *unread]) + "\n"
    lead = f"{counted(len(tables), 'tables')}. {_HOW_TO_WRITE}"
    for level, detail in enumerate(_DETAILS):
        opening = "\n".join([lead, *[_HOW_TO_FIND] * (level > 0), *unread, "", ""])
        fuller = _DETAILS[max(level - 2, min(level, 1))]
        entries = [_entry(table, fuller if table.row_count > _LONG_ROWS else detail, wording) for table in tables]
        if len(opening) + sum(len(entry) + 1 for entry in entries) <= max_chars:
            return opening + "\n".join(entries) + "\n"
    note = "… and {:,} more, which have fewer numbers.\n"
    room = max_chars - len(opening) - len(note.format(len(tables)))
    ranked = sorted(range(len(tables)), key=lambda at: -_number_cells(tables[at]))
    ends = accumulate(len(entries[at]) + 1 for at in ranked)
    shown = sorted(at for at, end in zip(ranked, ends, strict=True) if end <= room)
    return opening + "".join(entries[at] + "\n" for at in shown) + note.format(len(tables) - len(shown))


def _number_cells(table: QueryTable) -> int:
    return table.row_count * sum(column.type != TEXT for column in table.columns)


def _count(result: "QueryResult", shown: int) -> str:
    count = len(result.rows)
    if shown < count:
        return f"{shown:,} of {count:,} rows shown. Narrow the query, or go on with OFFSET."
    return counted(count, "rows") + "."


def _row(values: Iterable[object], most_cell_chars: int) -> str:
    return "| " + " | ".join(_cell(value, most_cell_chars) for value in values) + " |"


def _cell(value: object, most_chars: int) -> str:
    if not isinstance(value, str):
        return "NULL" if value is None else _number(value)
    lines = _clipped(value, most_chars).splitlines()
    return "<br>".join(escape.inline(line, alone=len(lines) == 1) for line in lines).replace("|", r"\|")


def _number(value: object) -> str:
    """A number with the 15 digits that a double always holds, as a spreadsheet shows it."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _csv_field(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else _number(value)
    text = value
    if any(sign in text for sign in _SIGNS) and not re.fullmatch(_NEGATIVE_NUMBER, text):
        text = re.sub(_FIELD_START, _defused, text)
    text = escape.visible("'" * text.startswith(("\t", "\r")) + text)
    # The module csv takes ten times as long over a long text.
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',"\r\n') else text


def _defused(start: re.Match[str]) -> str:
    """The start of a field, with a `'` at each place from which a spreadsheet would see a formula."""
    return "'" * (not start[1]) + re.sub(r"[;\t\r\n]", r"\g<0>'", start[0]) if start[2] else start[0]


def _entry(table: QueryTable, detail: _Detail, wording: Wording) -> str:
    """A table's item in the list."""
    totals = f", {table.total_count:,} of them totals" if table.total_count and detail.columns else ""
    lines = [_title(table, detail, f" ({counted(table.row_count, 'rows')}{totals})")]
    if detail.columns:
        columns = [_column(column, detail.samples) for column in table.columns]
        lines += [listed(columns, detail.columns), *_doubts(table, wording)]
    elif labels := next((column.samples for column in table.columns if column.type == TEXT), ()):
        lines.append(_clipped("; ".join(map(str, labels)), detail.samples))
    return "- " + "\n  ".join(escape.inline(escape.one_line(line)) for line in lines)


def _title(table: QueryTable, detail: _Detail, size: str = "") -> str:
    caption = "" if table.caption == table.name else _clipped(table.caption, detail.caption)
    notes = "; ".join(note for note in table.notes if note not in caption)
    about = "; ".join(filter(None, [caption, _clipped(notes, detail.notes) if detail.notes else ""]))
    return f"{quoted(table.name)} at {table.address}{size}{': ' * bool(about)}{about}"


def _column(column: QueryColumn, most_sample_chars: int) -> str:
    """A column's name and type, with its values as SQL writes them."""
    if not (most_sample_chars and column.samples):
        return f"{quoted(column.name)} {column.type}"
    literals = [_literal(value) for value in column.samples]
    is_worth_listing = column.type in (TEXT, MIXED) or (not column.has_more and len(literals) <= 4)
    shown = literals[:1]
    for sample in literals[1:] if is_worth_listing else ():
        if len(", ".join([*shown, sample])) > most_sample_chars // (4 if column.has_more else 1):
            break
        shown.append(sample)
    more = ", …" if column.has_more or len(shown) < len(literals) else ""
    return f"{quoted(column.name)} {column.type} ({', '.join(shown)}{more})"


def _literal(value: object) -> str:
    return literal(_clipped(value, _SAMPLE_CHARS)) if isinstance(value, str) else _number(value)


def _doubts(table: QueryTable, wording: Wording) -> list[str]:
    return [f"Doubt: {line}." for line in phrases.placed_doubts(table.doubts, wording)]


def _verdict(status: Status, unread: Sequence[Omission]) -> list[str]:
    losses = f" Not read, and so in no table: {escape.one_line(phrases.listed(unread))}." if unread else ""
    return [f"The reading of the document is {status}.{losses}"] if unread or status is not Status.COMPLETE else []


def _clipped(text: str, most_chars: int) -> str:
    return text if len(text) <= most_chars else text[: most_chars - 1] + "…"


def _fitting(lines: Sequence[str], most_chars: int) -> str:
    """The first lines that fit, and how many are left."""
    room = most_chars - len(f"… and {len(lines):,} more.")
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0:
            return "\n".join([*lines[:count], f"… and {len(lines) - count:,} more."])
    return "\n".join(lines)
