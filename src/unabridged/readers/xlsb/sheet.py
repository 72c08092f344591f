"""One sheet of any kind: its cells, then its notes, drawings, and print headers and footers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.model.gaps import damaged
from unabridged.parsers.biff import parts
from unabridged.parsers.biff.fields import Fields
from unabridged.readers.families.sheets.annotations import CellLinks, CellNotes, annotate, paragraphs
from unabridged.readers.families.sheets.binary import bounds, reference, with_decoding_gap
from unabridged.readers.families.sheets.conditional_formats import StrikeRule, StrikeRules, binary_rule
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Area, ControlLayout, columns_in
from unabridged.readers.families.sheets.package import Tab, ThreadedNotes, drawings_of, related, toggles_of
from unabridged.readers.families.sheets.print_headers import print_header_boxes
from unabridged.readers.families.sheets.regions import Merges, Row, grids, with_merges
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET, RecolouredCells
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import damaged_sheet
from unabridged.readers.xlsb.cells import HIDDEN_ROW, CellReader
from unabridged.readers.xlsb.workbook import Workbook

#: Merges and links follow the cells. A sheet of up to this size is unpacked twice, so that they are known first.
_LOOK_AHEAD_BYTES = 4 << 20
_MARGINS = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")
_CLOSING = frozenset({parts.MERGE, parts.HYPERLINK, parts.CONDITIONAL, parts.CONDITION, parts.CONDITIONAL_14})

Records = Iterable[tuple[int, bytes]]


class SheetReader:
    """Reads one sheet's blocks."""

    def __init__(self, book: Workbook, tab: Tab, zeros: WorkbookZeros | None) -> None:
        self._zeros = zeros
        self._book = book
        self._tab = tab
        self._package = book.package

    def blocks(self) -> Iterator[Block]:
        return with_decoding_gap(self._content())

    def stored_rows(self) -> Iterator[Row]:
        """The sheet's rows with each formula's stored result, even a placeholder."""
        return CellReader(self._book, self._tab.name, SheetZeros()).rows(self._records())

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
