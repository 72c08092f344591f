"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.model.gaps import damaged
from unabridged.parsers.biff import parts
from unabridged.parsers.biff.fields import SHORT_RECORD, Fields
from unabridged.readers.families.sheets.annotations import CellLinks, CellNotes, annotate, paragraphs
from unabridged.readers.families.sheets.binary import (
    FilledCell,
    RowBuilder,
    bounds,
    reference,
    rk_number,
    with_decoding_gap,
)
from unabridged.readers.families.sheets.conditional_formats import StrikeRule, StrikeRules, binary_rule
from unabridged.readers.families.sheets.formula_cells import Blanks
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW, Area, ControlLayout, Position, columns_in
from unabridged.readers.families.sheets.package import Tab, ThreadedNotes, drawings_of, related, toggles_of
from unabridged.readers.families.sheets.regions import Merges, Row, grids, with_merges
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET, RecolouredCells
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import damaged_sheet, print_header_boxes
from unabridged.readers.xlsb.workbook import Workbook

HIDDEN_ROW = 0x10
_STYLE_BITS = 0xFFFFFF
_FLAGS_BYTES = 2  # between a formula's result and its tokens
#: A BrtTable: its range, its two input cells, and its flags.
_DATA_TABLE, _BY_ROW, _BY_BOTH = struct.Struct("<4I4iB"), 0x01, 0x02
#: Where the tokens start in the record of a shared formula and of an array.
_GROUPS = {parts.SHARED_FORMULA: 16, parts.ARRAY: 17}
_row_head = struct.Struct("<I7xB").unpack_from
_cell_head = struct.Struct("<II").unpack_from
_double, _signed, _unsigned, _byte = (struct.Struct(f"<8x{value}").unpack_from for value in "diIB")

#: Merges and links follow the cells. A sheet of up to this size is unpacked twice, so that they are known first.
_LOOK_AHEAD_BYTES = 4 << 20
_MARGINS = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")
_CLOSING = frozenset({parts.MERGE, parts.HYPERLINK, parts.CONDITIONAL, parts.CONDITION, parts.CONDITIONAL_14})

Records = Iterable[tuple[int, bytes]]


class CellReader:
    """Reads the rows ([MS-XLSB] 2.2.1) of one pass over one sheet, and keeps its other records."""

    def __init__(self, book: Workbook, sheet: str, zeros: SheetZeros, blanks: Blanks = None) -> None:
        self.zeros = zeros
        self.builder = RowBuilder(sheet, book.formats, self._formula_text, blanks)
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
                elif type == parts.DATA_TABLE and len(body) >= _DATA_TABLE.size:
                    top, bottom, left, right, *inputs, flags = _DATA_TABLE.unpack_from(body)
                    by_row, by_both = bool(flags & _BY_ROW), bool(flags & _BY_BOTH)
                    self.builder.data_table(bounds(top, bottom, left, right), inputs, by_row=by_row, by_both=by_both)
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
        text, formula = fields.string(), body[fields.at + _FLAGS_BYTES :]
        if text.strip():
            return self.builder.text(self._column, style, text, formula)
        self.builder.blank(self._column, formula)
        return None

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


class SheetReader:
    """Reads one sheet's blocks."""

    def __init__(self, book: Workbook, tab: Tab, zeros: WorkbookZeros | None) -> None:
        self._zeros = zeros
        self._book = book
        self._tab = tab
        self._package = book.package

    def blocks(self) -> Iterator[Block]:
        return with_decoding_gap(self._content())

    def stored_rows(self, blanks: Blanks = None) -> Iterator[Row]:
        """The sheet's rows with each formula's stored result, even a placeholder."""
        return CellReader(self._book, self._tab.name, SheetZeros(), blanks).rows(self._records())

    def _content(self) -> Iterator[Block]:
        tab, links = self._tab, CellLinks(self._tab.part)
        reader = CellReader(self._book, tab.name, SheetZeros(self._zeros, tab.name))
        notes = ThreadedNotes(self._package, tab, self._read_notes)
        ahead = tab.part in self._package.archive and self._package.archive.size(tab.part) <= _LOOK_AHEAD_BYTES
        gaps = list(self._add_links(links, self._closing if ahead else ()))
        hidden_columns = None
        rows, recoloured = reader.rows(self._records()), RecolouredCells(self._recoloured)
        if toggles := toggles_of(self._package, tab.part, self._layout):
            rows = toggles.into(rows)
        if self._book.styles.striking:
            strikes = StrikeRules(tab.name, self._striking_rules())
            yield from strikes.doubts()
            rows = iter(strikes.over(rows))
        for grid in grids(tab.name, rows, self._merges if ahead else {}):
            if hidden_columns is None:
                hidden_columns = _hidden_columns(reader.others)
            grid.hidden_columns = hidden_columns.intersection(grid.columns)
            grid.cells = partial(with_merges, grid.cells, lambda: self._merges)
            grid.locator = tab.part
            annotate(grid, recoloured, links, notes)
            yield from () if grid.header else reader.zeros.doubts()
            yield grid
        yield from reader.zeros.doubts()
        if reader.fault:
            yield damaged_sheet(reader.fault, reader.builder.number > 0)
        gaps += self._add_links(links, () if ahead else reader.others)
        yield from reader.builder.faults.gaps()
        yield from links.blocks()
        yield from notes.blocks()
        yield from drawings_of(self._package, tab.part)
        yield from self._margins(reader.others)
        yield from gaps

    def _records(self) -> Iterator[tuple[int, bytes]]:
        if not self._tab.part:
            raise DamagedError("the workbook does not say where the sheet is stored")
        for record in parts.records(self._package, self._tab.part):
            if record[0] == parts.END_SHEET:
                return
            yield record
        raise DamagedError(f"{self._tab.part} is cut short")

    @cached_property
    def _closing(self) -> Records:
        """The records that follow the cells but are needed before them: merges, links and conditional formats."""
        found: list[tuple[int, bytes]] = []
        with suppress(DamagedError):  # it is met again, and named, in its place
            found.extend(record for record in self._records() if record[0] in _CLOSING)
        return found

    @cached_property
    def _merges(self) -> Merges:
        merges = {}
        for fields in _each(self._closing, parts.MERGE):
            with suppress(DamagedError):
                top, bottom, left, right = _range(fields)
                merges[top + 1, left + 1] = bottom - top + 1, right - left + 1
        return merges

    def _layout(self) -> ControlLayout:
        """The links and row heights that place the controls. It takes one more pass over the sheet."""
        links, heights = {}, {}
        with suppress(DamagedError):  # it is met again, and named, in its place
            for type, body in self._records():
                if type == parts.ROW:
                    row, twips, flags = parts.fields(body).unpack("<I4xHxB")
                    heights[row] = 0 if flags & HIDDEN_ROW else twips / 20
                elif type == parts.ACTIVEX:
                    links[parts.fields(body).number(4)] = parts.fields(body, 4).string()
        return ControlLayout(links, heights)

    def _striking_rules(self) -> Iterator[StrikeRule]:
        """The conditional formats that strike ([MS-XLSB] 2.4.23, BrtBeginCFRule)."""
        from unabridged.readers.families.sheets.formula_tokens import formula_text

        areas: list[Area] = []
        for type, body in self._closing:
            fields = parts.fields(body)
            with suppress(DamagedError):  # formats are no content
                if type == parts.CONDITIONAL:
                    areas = [bounds(*fields.unpack("<4I")) for _ in range(fields.skip(8).number(4))]
                elif type == parts.CONDITION and areas:
                    kind, format, test, has_formula = fields.unpack("<I4xI4xI10xI8x")
                    if format in self._book.styles.striking:
                        fields.string()
                        formula = formula_text(fields, self._book.scope, areas[0][:2], {}) if has_formula else ""
                        yield binary_rule(areas, kind, test, formula)

    def _recoloured(self) -> list[Area]:
        package, part = self._package, self._tab.part
        has_others = related(package, part, "image") or related(package, part, "pivotTable")
        if has_others or any(_each(self._closing, parts.CONDITIONAL_14)):
            return [WHOLE_SHEET]
        tables = (record for table in related(package, part, "table") for record in parts.records(package, table))
        try:
            ranges = [_range(one) for one in _each(self._closing, parts.CONDITIONAL, 8) for _ in range(one.number(4))]
            return [bounds(*found) for found in [*ranges, *map(_range, _each(tables, parts.TABLE))]]
        except DamagedError:
            return [WHOLE_SHEET]

    def _add_links(self, links: CellLinks, records: Records) -> Iterator[Block]:
        """Records the hyperlinks, and yields a gap for each that is damaged."""
        for fields in _each(records, parts.HYPERLINK):
            try:
                cells, id, location = reference(*_range(fields)), fields.string(), fields.string()
                outside = self._package.relationships(self._tab.part).get(id)
                links.add(cells, outside.target if outside else "", location)
            except DamagedError as error:
                yield damaged("link", error)

    def _read_notes(self, notes: CellNotes, part: str) -> None:
        authors: dict[int, str] = {}
        author = cell = ""
        for type, body in parts.records(self._package, part):
            fields = parts.fields(body)
            if type == parts.AUTHOR:
                authors[len(authors)] = fields.string()
            elif type == parts.COMMENT:
                author, cell = authors.get(fields.number(4), ""), reference(*_range(fields))
            elif type == parts.COMMENT_TEXT:
                notes.add_note(cell, author, paragraphs(self._book.rich_text(body)))

    def _margins(self, records: Records) -> Iterator[Block]:
        texts = ((kind, fields.string()) for fields in _each(records, parts.HEADER_FOOTER, 2) for kind in _MARGINS)
        try:
            yield from print_header_boxes(texts, self._tab.name)
        except DamagedError as error:
            yield damaged("print header or footer", error)


def _each(records: Records, wanted: int, at: int = 0) -> Iterator[Fields]:
    return (parts.fields(body, at) for type, body in records if type == wanted)


def _range(fields: Fields) -> tuple[int, int, int, int]:
    top, bottom, left, right = fields.unpack("<4I")
    if top > bottom or not left <= right < LAST_COLUMN:
        raise DamagedError("its address is not valid")
    return top, bottom, left, right


def _hidden_columns(records: Records) -> frozenset[int]:
    hidden = []
    for fields in _each(records, parts.COLUMN_INFO):
        with suppress(DamagedError):
            first, last, settings = fields.unpack("<II8xB")
            if settings & 1:
                hidden.append((first + 1, last + 1))
    return columns_in(hidden)
