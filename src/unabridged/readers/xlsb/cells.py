"""A sheet's cells ([MS-XLSB] 2.2.1), as they stream past."""

import struct
from collections.abc import Callable, Iterable, Iterator

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.biff.fields import SHORT_RECORD
from unabridged.readers.families.sheets.binary import FilledCell, RowBuilder, rk_number
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW, Position
from unabridged.readers.families.sheets.regions import Row
from unabridged.readers.families.sheets.uncalculated import SheetZeros
from unabridged.readers.xlsb.workbook import Workbook

HIDDEN_ROW = 0x10
_STYLE_BITS = 0xFFFFFF
_FLAGS_BYTES = 2  # between a formula's result and its tokens
#: Where the tokens start in the record of a shared formula and of an array.
_GROUPS = {parts.SHARED_FORMULA: 16, parts.ARRAY: 17}
_row_head = struct.Struct("<I7xB").unpack_from
_cell_head = struct.Struct("<II").unpack_from
_double, _signed, _unsigned, _byte = (struct.Struct(f"<8x{value}").unpack_from for value in "diIB")


class CellReader:
    """Reads the rows of one pass over one sheet, and keeps its other records."""

    def __init__(self, book: Workbook, sheet: str, zeros: SheetZeros) -> None:
        self.zeros = zeros
        self.builder = RowBuilder(sheet, book.formats, self._formula_text)
        #: The records that are neither rows nor cells, as far as the sheet has been read.
        self.others: list[tuple[int, bytes]] = []
        #: Why the rows ended early.
        self.fault = ""
        self._book = book
        self._groups: dict[Position, tuple[bytes, bool]] = {}
        self._column = 0

    def rows(self, records: Iterable[tuple[int, bytes]]) -> Iterator[Row]:
        filled: list[FilledCell] = []
        hidden = False
        try:
            for type, body in records:
                if type in _READERS:
                    if cell := self._cell(type, body):
                        filled.append(cell)
                elif type == parts.ROW:
                    yield from self.builder.rows(filled, hidden)
                    filled = []
                    hidden = self._start_row(body)
                elif type in _GROUPS:
                    self._groups[self.builder.number, self._column] = body[_GROUPS[type] :], type != parts.ARRAY
                else:
                    self.others.append((type, body))
        except DamagedError as error:
            self.fault = str(error)
        yield from self.builder.rows(filled, hidden)

    def _start_row(self, body: bytes) -> bool:
        """Starts the row of this record, and returns whether it is hidden."""
        row, flags = _row_head(body.ljust(12, b"\0"))
        if len(body) < 4 or row >= LAST_ROW:
            raise DamagedError("it has bytes that are no row")
        self.builder.number, self._column = row + 1, 0
        return bool(flags & HIDDEN_ROW)

    def _cell(self, type: int, body: bytes) -> FilledCell | None:
        if type in parts.SHORT_CELLS:
            body = self._column.to_bytes(4, "little") + body
        try:
            column, style = _cell_head(body)
            if column >= LAST_COLUMN or not self.builder.number:
                raise DamagedError("its address is not valid")
            self._column = column + 1
            return _READERS[type](self, body, style & _STYLE_BITS)
        except (DamagedError, struct.error) as error:
            self.builder.lost(self._column or 1, str(error) if isinstance(error, DamagedError) else SHORT_RECORD)
            return None

    def _blank(self, body: bytes, style: int) -> None:
        return None

    def _rk(self, body: bytes, style: int) -> FilledCell:
        return self.builder.numeric(self._column, style, rk_number(_signed(body)[0]))

    def _number(self, body: bytes, style: int) -> FilledCell:
        number, formula = _double(body)[0], body[16 + _FLAGS_BYTES :]
        if formula and not number and self.zeros.is_placeholder((self.builder.number, self._column)):
            return self.builder.uncalculated(self._column, style, formula)
        return self.builder.numeric(self._column, style, number, formula)

    def _boolean(self, body: bytes, style: int) -> FilledCell:
        return self.builder.flag(self._column, style, _byte(body)[0], False, body[9 + _FLAGS_BYTES :])

    def _error(self, body: bytes, style: int) -> FilledCell:
        return self.builder.flag(self._column, style, _byte(body)[0], True, body[9 + _FLAGS_BYTES :])

    def _string(self, body: bytes, style: int) -> FilledCell | None:
        fields = parts.fields(body, 8)
        text = fields.string()
        return self.builder.text(self._column, style, text, body[fields.at + _FLAGS_BYTES :]) if text.strip() else None

    def _shared_string(self, body: bytes, style: int) -> FilledCell | None:
        text = self._book.string(_unsigned(body)[0])
        return self.builder.text(self._column, style, text) if text else None

    def _rich_string(self, body: bytes, style: int) -> FilledCell | None:
        text = self._book.rich_text(body, 8)
        return self.builder.text(self._column, style, text) if text else None

    def _formula_text(self, at: Position, stored: bytes) -> str:
        from unabridged.readers.families.sheets.formula_tokens import formula_text

        return formula_text(parts.fields(stored), self._book.scope, at, self._groups)


# A formula's record is that of its result, with the tokens after it.
_READERS: dict[int, Callable[[CellReader, bytes, int], FilledCell | None]] = {
    parts.BLANK: CellReader._blank,
    parts.RK: CellReader._rk,
    **dict.fromkeys([parts.ERROR, parts.FORMULA_ERROR], CellReader._error),
    **dict.fromkeys([parts.BOOL, parts.FORMULA_BOOL], CellReader._boolean),
    **dict.fromkeys([parts.REAL, parts.FORMULA_NUMBER], CellReader._number),
    **dict.fromkeys([parts.STRING, parts.FORMULA_STRING], CellReader._string),
    parts.SHARED_STRING: CellReader._shared_string,
    parts.RICH_STRING: CellReader._rich_string,
}
_READERS |= {short: _READERS[full] for full, short in enumerate(parts.SHORT_CELLS, parts.BLANK)}
