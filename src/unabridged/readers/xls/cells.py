"""A sheet's cells and their formulas ([MS-XLS] 2.1.7.20.6), in rising rows whatever their order in the file."""

import struct
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, SHORT_RECORD, Fields
from unabridged.parsers.biff.stream import HEADER_BYTES, Substream, header_at
from unabridged.readers.families.sheets.binary import FilledCell, RowBuilder, bounds, rk_number, with_runs
from unabridged.readers.families.sheets.formula_cells import Blanks
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.regions import Row
from unabridged.readers.families.sheets.uncalculated import SheetZeros
from unabridged.readers.xls.workbook import Tab, Workbook

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.formula_tokens import Groups, Scope

_row_and_column = struct.Struct("<HH").unpack_from
_number, _rk, _shared = (struct.Struct(f"<2xHH{value}").unpack_from for value in "diI")
_double = struct.Struct("<d").unpack_from
# 2.5.133: a result that ends in these bytes is no number, and its first byte says what it is.
_SPECIAL = b"\xff\xff"
_TEXT, _BOOLEAN, _ERROR, _EMPTY = range(4)
_FORMAT_BITS_2 = 0x3F
#: Among a formula's flags. POI and others set it, and store 0 as the result.
_CALCULATE_ON_LOAD = 0x02
#: Among a data table's flags (2.4.313).
_BY_ROW, _BY_BOTH = 0x04, 0x08
_ROW_FLAGS, HIDDEN_ROW = 12, 0x20
#: Between a formula and its text may stand its shared formula, array or table.
_RECORDS_TO_TEXT = 3
CELLS = frozenset({
    types.INTEGER_2, types.NUMBER_2, types.LABEL_2, types.BOOL_ERR_2, types.NUMBER, types.LABEL, types.BOOL_ERR,
    types.RK, types.MUL_RK, types.LABEL_SST, types.RICH_LABEL, *types.FORMULAS,
})  # fmt: skip

#: Where the tokens start in an Array record, by version, and in a ShrFmla record.
_ARRAY_AT = {2: 7, 3: 8, 4: 8}
_LATER_ARRAY_AT, _SHARED_AT = 12, 8


class CellReader:
    """Reads the cell records of one pass over one sheet or chart."""

    def __init__(self, book: Workbook, tab: Tab, sheet: Substream, zeros: SheetZeros, blanks: Blanks = None) -> None:
        self._sheet = sheet
        self._zeros = zeros
        self._book = book
        self._stream = book.stream
        self.formula_text = _SheetFormulas(book, sheet).text
        self.builder = RowBuilder(tab.name, book.formats(tab), self.formula_text, blanks)
        for record in sheet.of(types.DATA_TABLE):
            with suppress(DamagedError):  # its cells then have a formula that is not shown
                top, bottom, left, right, flags, *inputs = self._stream.fields(record).unpack("<HHBBHHhHh")
                by_row, by_both = bool(flags & _BY_ROW), bool(flags & _BY_BOTH)
                self.builder.data_table(bounds(top, bottom, left, right), inputs, by_row=by_row, by_both=by_both)
        self._filled: list[FilledCell] = []

    def rows(self) -> Iterator[Row]:
        data = self._stream.data
        by_row = defaultdict(list)
        for start in self._sheet.starts(*CELLS):
            by_row[data[start : start + 2]].append(start)
        hidden = self._hidden_rows()
        for row, stored in sorted([(int.from_bytes(stored, "little"), stored) for stored in by_row]):
            self.builder.number = row + 1
            yield from self.builder.rows(self.filled(by_row[stored]), stored in hidden)

    def filled(self, starts: list[int]) -> list[FilledCell]:
        """The filled cells in the records whose bodies start there."""
        data = self._stream.data
        self._filled = []
        for start in starts:
            type, size = header_at(data, start - HEADER_BYTES)
            body = data[start : start + size]
            try:
                _READERS[type](self, body, start)
            except (DamagedError, struct.error) as error:
                cause = str(error) if isinstance(error, DamagedError) else SHORT_RECORD
                self.builder.lost(int.from_bytes(body[2:4], "little") + 1, cause)
        return self._filled

    def _hidden_rows(self) -> set[bytes]:
        """The numbers of the hidden rows, as their stored bytes."""
        data = self._stream.data
        return {
            data[start : start + 2]
            for start in self._sheet.starts(types.ROW)
            if data[start - 2] > _ROW_FLAGS and data[start + _ROW_FLAGS] & HIDDEN_ROW  # its size precedes its body
        }

    def _number(self, body: bytes, start: int) -> None:
        column, style, number = _number(body)
        self._filled.append(self.builder.numeric(column + 1, style, number))

    def _rk(self, body: bytes, start: int) -> None:
        column, style, rk = _rk(body)
        self._filled.append(self.builder.numeric(column + 1, style, rk_number(rk)))

    def _rks(self, body: bytes, start: int) -> None:
        found = enumerate(
            struct.iter_unpack("<Hi", body[4 : 4 + (len(body) - 4) // 6 * 6]), _row_and_column(body)[1] + 1
        )
        numeric = self.builder.numeric
        self._filled += [numeric(column, style, rk_number(rk)) for column, (style, rk) in found]

    def _shared_string(self, body: bytes, start: int) -> None:
        column, style, number = _shared(body)
        if number >= len(strings := self._book.strings):
            raise DamagedError("the workbook has no shared string of that number")
        if text := strings[number]:
            self._filled.append(self.builder.text(column + 1, style, text))

    def _label(self, body: bytes, start: int) -> None:
        self._add_text(body, self._stream.fields((types.LABEL, start, start + len(body)), 6).string(2))

    def _rich_label(self, body: bytes, start: int) -> None:
        fields = self._stream.fields((types.RICH_LABEL, start, start + len(body)), 6)
        text, runs = fields.string(2), fields.data[fields.at + 1 :]
        # Before BIFF8 a run has a byte for its start and one for its font.
        runs = runs[1:] if fields.version == BIFF8 else struct.pack(f"<{len(runs)}H", *runs)
        self._add_text(body, with_runs(text, runs, self._book.styles.fonts))

    def _flag(self, body: bytes, start: int) -> None:
        column, style, code, is_error = struct.unpack_from("<2xHHB?", body)
        self._filled.append(self.builder.flag(column + 1, style, code, is_error))

    def _formula(self, body: bytes, start: int) -> None:
        version = self._stream.version
        if version == 2:
            column, style, result = struct.unpack_from("<2xHxH8s", body)
            style, formula = self._style_2(style), body[16:]
        else:
            column, style, result = struct.unpack_from("<2xHH8s", body)
            formula = body[16:] if version < 5 else body[20:]
        is_stale = not any(result) and version >= 5 and int.from_bytes(body[14:15]) & _CALCULATE_ON_LOAD
        if is_stale and self._zeros.is_placeholder((self.builder.number, column + 1)):
            self._filled.append(self.builder.uncalculated(column + 1, style, formula))
        elif not result.endswith(_SPECIAL):
            self._filled.append(self.builder.numeric(column + 1, style, _double(result)[0], formula))
        elif result[0] in (_BOOLEAN, _ERROR):
            self._filled.append(self.builder.flag(column + 1, style, result[2], result[0] == _ERROR, formula))
        elif result[0] == _TEXT:
            self._add_text(body, self._text_after(start + len(body)), formula)
        elif self._is_uncalculated:
            self._filled.append(self.builder.uncalculated(column + 1, style, formula))
        else:
            self.builder.blank(column + 1, formula)

    @cached_property
    def _is_uncalculated(self) -> bool:
        """Whether every formula's result is an empty text, as xlwt writes. Unlike Excel, it writes no Index."""
        results = (self._stream.data[at + 6 : at + 14] for at in self._sheet.starts(*types.FORMULAS))
        return types.INDEX not in self._sheet and all(r.endswith(_SPECIAL) and r[0] == _EMPTY for r in results)

    def _text_after(self, at: int) -> str:
        for type, start, end in islice(self._stream.records(at), _RECORDS_TO_TEXT):
            if type in (types.STRING, types.STRING_2):
                return self._stream.fields((type, start, end)).string(2 if type == types.STRING else 1)
            if type in CELLS:
                break
        raise DamagedError("the file lacks the text that its formula gave")

    def _integer_2(self, body: bytes, start: int) -> None:
        column, style, number = struct.unpack_from("<2xHxHH", body)
        self._filled.append(self.builder.numeric(column + 1, self._style_2(style), number))

    def _number_2(self, body: bytes, start: int) -> None:
        column, style, number = struct.unpack_from("<2xHxHd", body)
        self._filled.append(self.builder.numeric(column + 1, self._style_2(style), number))

    def _label_2(self, body: bytes, start: int) -> None:
        self._add_text(body[:4] + bytes(2), Fields(body, self._stream.version, self._stream.codec, 7).string(1))

    def _flag_2(self, body: bytes, start: int) -> None:
        self._flag(body[:4] + bytes(2) + body[7:], start)

    def _add_text(self, body: bytes, text: str, formula: bytes = b"") -> None:
        if text.strip():
            column, style = struct.unpack_from("<2xHH", body)
            self._filled.append(self.builder.text(column + 1, style * (self._stream.version > 2), text, formula))
        elif formula:
            self.builder.blank(_row_and_column(body)[1] + 1, formula)

    def _style_2(self, attributes: int) -> int:
        """The style that stands for the number format which a cell of Excel 2 names itself.

        Microsoft Graph ([MS-OGRAPH]) has such cells in BIFF8.
        """
        return ~(attributes if self._stream.version == BIFF8 else attributes & _FORMAT_BITS_2)


_READERS: dict[int, Callable[[CellReader, bytes, int], None]] = {
    types.NUMBER: CellReader._number,
    types.RK: CellReader._rk,
    types.MUL_RK: CellReader._rks,
    types.LABEL_SST: CellReader._shared_string,
    types.LABEL: CellReader._label,
    types.RICH_LABEL: CellReader._rich_label,
    types.BOOL_ERR: CellReader._flag,
    **dict.fromkeys(types.FORMULAS, CellReader._formula),
    types.INTEGER_2: CellReader._integer_2,
    types.NUMBER_2: CellReader._number_2,
    types.LABEL_2: CellReader._label_2,
    types.BOOL_ERR_2: CellReader._flag_2,
}


def is_chart(records: Substream) -> bool:
    """Whether its cells are a chart's copy of its data. Those of Microsoft Graph precede the chart, and are a sheet."""
    return types.CHART in records and records.starts(types.CHART, *CELLS)[0] == records.places[types.CHART][0]


def fault_of(records: Substream) -> str:
    """Why some of it can't be read, or "". Zeros pass for an empty record of type 0, which in Excel 2 has a body."""
    if max(records.places, default=0) > types.LAST or any(record.start == record.end for record in records.of(0)):
        return "it has bytes that are no record"
    return "" if types.EOF in records else "its records stop before its end"


class _SheetFormulas:
    """Decodes the text of one sheet's formulas. Nothing is loaded until one is asked for."""

    def __init__(self, book: Workbook, sheet: Substream) -> None:
        self._book = book
        self._records = sheet

    def text(self, at: Position, stored: bytes) -> str:
        from unabridged.readers.families.sheets.formula_tokens import formula_text

        stream = self._book.stream
        return formula_text(Fields(stored, stream.version, stream.codec), self._scope, at, self._groups)

    @cached_property
    def _scope(self) -> "Scope":
        from unabridged.readers.xls.names import sheet_scope

        return sheet_scope(self._book.stream, self._book.scope, self._records)

    @cached_property
    def _groups(self) -> "Groups":
        """The shared and array formulas. Each follows the formula of its leading cell, at which the others point."""
        stream, groups = self._book.stream, {}
        formulas = self._records.starts(*types.FORMULAS)
        for record in self._records.of(types.SHARED_FORMULA, types.ARRAY, types.ARRAY_2):
            if before := bisect(formulas, record.start):
                row, column = struct.unpack_from("<HH", stream.data, formulas[before - 1])
                shared = record.type == types.SHARED_FORMULA
                start = _SHARED_AT if shared else _ARRAY_AT.get(stream.version, _LATER_ARRAY_AT)
                groups[row + 1, column + 1] = stream.fields(record).data[start:], shared
        return groups
