"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Block, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import Fields
from unabridged.readers.families.sheets.annotations import CellLinks, CellNotes, annotate
from unabridged.readers.families.sheets.binary import FormulaText, bounds, reference, with_decoding_gap
from unabridged.readers.families.sheets.conditional_formats import StrikeRule, StrikeRules, binary_rule
from unabridged.readers.families.sheets.formula_cells import Blanks
from unabridged.readers.families.sheets.markup import Area
from unabridged.readers.families.sheets.regions import Merges, Row, grids, with_merges
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET, RecolouredCells
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import damaged_sheet, print_header_boxes, with_sheet_labels
from unabridged.readers.xls.cells import CellReader, fault_of, is_chart
from unabridged.readers.xls.workbook import Tab, Workbook

_DRAWN = frozenset({
    types.HEADER_PICTURES, types.OBJECT, types.DRAWING, types.TEXT_OBJECT, types.NOTE, types.CHART, types.IMAGE,
    types.BACKGROUND,
})  # fmt: skip
_RECOLOURING = frozenset({types.CONDITIONAL_12, types.TABLE_11, types.TABLE_12, types.PIVOT_TABLE, types.BACKGROUND})
_OTHER_MARGINS = ("evenHeader", "evenFooter", "firstHeader", "firstFooter")
_COLUMNS = 256
_COLUMN_FLAGS = 8
# 2.5.95 and 2.5.93: which blocks a rule's format has, and the strike among its font's flags.
_HAS_NUMBER, _HAS_FONT, _STRUCK = 1 << 25, 1 << 26, 0x80

_HAS_TARGET, _HAS_LOCATION, _HAS_TEXT, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100
_URL = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_FILE = bytes.fromhex("0303000000000000c000000000000046")


def sheet_blocks(book: Workbook, tab: Tab, zeros: WorkbookZeros | None) -> Iterator[Block]:
    if tab.number == 1:
        yield from book.notices()
    if tab.is_module:
        yield from with_sheet_labels((), tab.hidden)
    elif tab.start is None:
        yield from with_sheet_labels([damaged("sheet", "the file lacks its records", Unit.SHEETS)], tab.hidden)
    else:
        yield from with_sheet_labels(with_decoding_gap(_SheetReader(book, tab, tab.start).blocks(zeros)), tab.hidden)


def stored_rows(book: Workbook, tab: Tab, blanks: Blanks = None) -> Iterable[Row]:
    """The sheet's rows with each formula's stored result, even a placeholder."""
    if tab.start is None:
        return ()
    return CellReader(book, tab, book.stream.substream(tab.start, tab.end), SheetZeros(), blanks).rows()


class _SheetReader:
    def __init__(self, book: Workbook, tab: Tab, start: int) -> None:
        self._book = book
        self._tab = tab
        self._records = book.stream.substream(start, tab.end)
        self._gaps: list[Block] = []

    def blocks(self, zeros: WorkbookZeros | None) -> Iterator[Block]:
        book, tab, records = self._book, self._tab, self._records
        notes, links = CellNotes(tab.name, tab.number), self._links()
        reader = CellReader(book, tab, records, SheetZeros(zeros, tab.name))
        rows: Iterable[Row] = () if is_chart(records) else reader.rows()
        drawn: list[Block] = []
        if not _DRAWN.isdisjoint(records.places):
            from unabridged.readers.families.sheets.toggles import Toggles
            from unabridged.readers.xls.drawings import read_drawings

            drawn = read_drawings(book, tab, records, notes, toggles := Toggles())
            rows = toggles.into(rows)
        strikes = StrikeRules(tab.name, self._striking_rules(reader.formula_text))
        yield from strikes.doubts()
        merges, hidden_columns, recoloured = self._merges(), self._hidden_columns(), RecolouredCells(self._recoloured)
        for grid in grids(tab.name, strikes.over(rows), merges):
            grid.hidden_columns = hidden_columns.intersection(grid.columns)
            if merges:
                grid.cells = partial(with_merges, grid.cells, lambda: merges)
            annotate(grid, recoloured, links, notes)
            yield grid
        if fault := fault_of(records):
            yield damaged_sheet(fault, reader.builder.number > 0)
        yield from reader.builder.faults.gaps()
        yield from links.blocks()
        yield from notes.blocks()
        yield from drawn
        yield from print_header_boxes(self._margins(), tab.name)
        yield from self._gaps

    def _each(self, type: int) -> Iterator[Fields]:
        return map(self._book.stream.fields, self._records.of(type))

    def _links(self) -> CellLinks:
        links = CellLinks()
        for fields in self._each(types.HYPERLINK):
            try:
                _add_link(links, fields)
            except DamagedError as error:
                self._gaps.append(damaged("link", error))
        return links

    def _merges(self) -> Merges:
        found = (fields.data[2 : 2 + (fields.left - 2) // 8 * 8] for fields in self._each(types.MERGES))
        return {
            (top + 1, left + 1): (bottom - top + 1, right - left + 1)
            for top, bottom, left, right in struct.iter_unpack("<4H", b"".join(found))
            if top <= bottom and left <= right
        }

    def _striking_rules(self, formula_text: FormulaText) -> Iterator[StrikeRule]:
        """The conditional formats that strike ([MS-XLS] 2.4.56 and 2.4.42)."""
        areas: list[Area] = []
        for record in self._records.of(types.CONDITIONAL, types.CONDITION):
            fields = self._book.stream.fields(record)
            with suppress(DamagedError):  # formats are no content
                if record.type == types.CONDITIONAL:
                    areas = [bounds(*fields.unpack("<4H")) for _ in range(fields.skip(12).number())]
                    continue
                kind, test, first, second = fields.unpack("<BBHH")
                if areas and _strikes(fields):
                    tokens = fields.data[len(fields.data) - first - second :][:first]
                    formula = formula_text(areas[0][:2], first.to_bytes(2, "little") + tokens)
                    yield binary_rule(areas, kind, test, formula)

    def _recoloured(self) -> list[Area]:
        if not _RECOLOURING.isdisjoint(self._records.places):
            return [WHOLE_SHEET]
        try:
            return [bounds(*fields.unpack("<4x4H")) for fields in self._each(types.CONDITIONAL)]
        except DamagedError:
            return [WHOLE_SHEET]

    def _hidden_columns(self) -> frozenset[int]:
        hidden: set[int] = set()
        for _, start, end in self._records.of(types.COLUMN_INFO):
            if end - start > _COLUMN_FLAGS and self._book.stream.data[start + _COLUMN_FLAGS] & 1:
                first, last = struct.unpack_from("<HH", self._book.stream.data, start)
                hidden.update(range(first + 1, min(last + 1, _COLUMNS) + 1))
        return frozenset(hidden)

    def _margins(self) -> Iterator[tuple[str, str]]:
        try:
            for kind, type in (("oddHeader", types.HEADER), ("oddFooter", types.FOOTER)):
                yield from ((kind, fields.label()) for fields in self._each(type) if any(fields.data))
            for fields in self._each(types.HEADER_FOOTER):
                counts = fields.unpack("<30x4H") if any(fields.data[30:]) else ()
                yield from (
                    (kind, fields.string(2)) for kind, count in zip(_OTHER_MARGINS, counts, strict=False) if count
                )
        except DamagedError as error:
            self._gaps.append(damaged("print header or footer", error))


def _strikes(fields: Fields) -> bool:
    blocks, has_own_code = fields.unpack("<IH")
    if not blocks & _HAS_FONT:
        return False
    if blocks & _HAS_NUMBER:
        size = fields.number()
        fields.skip(max(size - 2, 0) * (has_own_code & 1))
    flags, unchanged = fields.unpack("<68xI16xI")
    return bool(flags & ~unchanged & _STRUCK)


def _add_link(links: CellLinks, fields: Fields) -> None:
    """Records the hyperlink in an HLink record ([MS-XLS] 2.4.140, and [MS-OSHARED] 2.3.7.1)."""
    *cells, flags = fields.unpack("<4H20xI")
    for skipped in (_HAS_TEXT, _HAS_FRAME):
        if flags & skipped:
            _string(fields)
    target = ""
    if flags & _HAS_TARGET:
        target = _string(fields) if flags & _TARGET_IS_TEXT else _moniker(fields)
    links.add(reference(*cells), target, _string(fields) if flags & _HAS_LOCATION else "")


def _string(fields: Fields, unit_bytes: int = 2) -> str:
    return fields.take(unit_bytes * fields.number(4)).decode("utf-16-le", "replace").partition("\0")[0]


def _moniker(fields: Fields) -> str:
    kind = fields.take(len(_URL))
    if kind == _URL:
        return _string(fields, unit_bytes=1)
    if kind != _FILE:
        raise DamagedError("its target is neither an address nor a file")
    parents = fields.number()
    path = fields.take(fields.number(4)).decode(fields.codec, "replace").partition("\0")[0]
    if fields.skip(24).number(4):
        size = fields.number(4)
        path = fields.skip(2).take(size).decode("utf-16-le", "replace")
    return "..\\" * parents + path
