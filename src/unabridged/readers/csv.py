"""Separated values, streamed as one sheet. A row is a record, as in a spreadsheet, and values are as typed."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, count, repeat

from unabridged.addresses import cell_address
from unabridged.errors import Option, Remedy
from unabridged.model import Block, Contents, Doubt, DoubtMark, Gap, Notice, PartKind, PartPlan, SheetCell
from unabridged.parsers.csv_dialect import PADDING, SEPARATORS, Dialect, dialect_of, grammar, pieces
from unabridged.readers.families.sheets.regions import Row, grids
from unabridged.readers.families.text.lines import encoding_doubts, undecodable
from unabridged.source import Source

#: Not the file's name, so that the same bytes have the same addresses.
_SHEET = "Sheet1"
# Exports write ="007" so that Excel keeps the zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')

_STRAY = "a quote in {} is not closed as it should be, so it is kept as a character; check that row's columns"
_TAKEN_IN = "the quoted field in {} holds lines that look like rows; if they are, its opening quote is a stray one"


def read(source: Source) -> Contents:
    return Contents([PartPlan(_SHEET, PartKind.SHEET, lambda: _CsvReader(source).blocks(), ("cells",))])


class _CsvReader:
    """Reads a file's records as rows, and reports what is doubtful before the grid that it concerns."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._dialect = source.shared(dialect_of)
        self._number = 0  # of the last row that was read
        self._remarks: list[Block] = [*encoding_doubts(source), *_separator_doubts(self._dialect)]
        self._told: set[str] = set()

    def blocks(self) -> Iterator[Block]:
        for grid in grids(_SHEET, self._rows(), {}):
            yield from self._take_remarks()
            yield grid
        yield from self._take_remarks()

    def _take_remarks(self) -> list[Block]:
        remarks, self._remarks = self._remarks, []
        return remarks

    def _rows(self) -> Iterator[Row]:
        columns: tuple[int, ...] = ()
        for text, bad_bytes, offset in pieces(self._source):
            records = self._records(text)
            if bad_bytes:
                omission = undecodable(self._source, bad_bytes, offset)
                self._remarks.append(Gap(omission, visible=False, address=self._address(0, 0)))
            if len(records) < text.count("\n"):
                self._check_line_breaks(records)
            has_formulas = '="' in text
            for number, record in enumerate(records, self._number + 1):
                shown = typed = [*map(str.strip, record, repeat(PADDING))]
                if has_formulas:
                    shown = [*map(_shown, typed)]
                if "" in shown:
                    filled = tuple(compress(count(1), shown))
                    typed, shown = [*compress(typed, shown)], [*filter(None, shown)]
                else:
                    filled = columns = columns if len(columns) == len(shown) else tuple(range(1, len(shown) + 1))
                if filled:
                    yield Row(number, filled, shown, partial(_cells, filled, shown, typed))
            self._number += len(records)

    def _records(self, text: str) -> list[list[str]]:
        separator = self._dialect.separator
        if '"' not in text:
            return [line.split(separator or "\n") for line in text[:-1].split("\n")]
        if separator not in ("", " ") and not re.search(f'(?m)="(?<![^{re.escape(separator)}\n]..)', text):
            with suppress(csv.Error):  # a quote that breaks the rule, or a field past the module's limit
                return [*csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)]
        records = enumerate(grammar(separator).records(text))
        return [[self._unquoted(field, row, column) for column, field in enumerate(fields)] for row, fields in records]

    def _unquoted(self, field: str, row: int, column: int) -> str:
        bare = field.strip(" ")
        if not bare.startswith('"'):
            return field
        inside, is_closed = bare[1:-1], len(bare) > 1 and bare.endswith('"')
        if is_closed and '"' not in inside.replace('""', ""):
            return inside.replace('""', '"')
        if is_closed and '"' not in inside.replace('\\"', ""):
            return re.sub(r'\\(["\\])', r"\1", inside)
        if bare.count('"') % 2:
            self._tell(_STRAY, row, column)
        return field

    def _check_line_breaks(self, records: list[list[str]]) -> None:
        """Warns of a quoted field that looks like rows, as two stray quotes on different lines make one."""
        separator, separators_in_row = self._dialect.separator, self._dialect.width - 1
        if separators_in_row < 1 or _TAKEN_IN in self._told:
            return
        for row, record in enumerate(records):
            for column, field in enumerate(record):
                if "\n" in field and field.count(separator) >= max(separators_in_row * field.count("\n"), 2):
                    self._tell(_TAKEN_IN, row, column)

    def _tell(self, message: str, row: int, column: int) -> None:
        if message not in self._told:
            self._told.add(message)
            self._remarks.append(Notice(message.format(self._address(row, column)) + " (later ones are not listed)"))

    def _address(self, row: int, column: int) -> str:
        """The address of a field in the current piece, whose rows and columns count from 0."""
        return cell_address(_SHEET, self._number + row + 1, column + 1)


def _separator_doubts(dialect: Dialect) -> list[DoubtMark]:
    if dialect.rival is None:
        return []
    chosen, rival = (f"split at {SEPARATORS[s]}" if s else "one column" for s in (dialect.separator, dialect.rival))
    advice = f"put the line sep={dialect.rival} first" if dialect.rival else "pass --type text"
    cause = f"the separator is ambiguous, and the rows are read as {chosen}"
    remedy = None if dialect.rival else Remedy(Option.TYPE, "text")
    return [
        DoubtMark(Doubt("separator", cause, f"if they should be {rival}, {advice}", whole_part=True, remedy=remedy))
    ]


def _shown(typed: str) -> str:
    found = _TEXT_FORMULA.fullmatch(typed)
    return found[1].strip(PADDING) if found else typed


def _cells(columns: Sequence[int], shown: Sequence[str], typed: Sequence[str], number: int) -> Iterator[SheetCell]:
    for column, value, written in zip(columns, shown, typed, strict=True):
        yield SheetCell(number, column, value, value, "" if written == value else written)
