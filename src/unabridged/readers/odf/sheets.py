"""A spreadsheet. Each sheet gives its cells, then its notes, its shapes, and its print headers and footers."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.model import Block, PartKind, PartPlan, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.odf import META, OFFICE, STYLE, TABLE, TEXT
from unabridged.parsers.odf_divisions import ROW, Division, sheets
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.annotations import CellNotes
from unabridged.readers.families.sheets.markup import Area
from unabridged.readers.families.sheets.regions import Row, grids
from unabridged.readers.families.sheets.rich_text import RecolouredCells, rich_spans
from unabridged.readers.families.sheets.toggles import Toggles
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import print_header_boxes, store_notice, with_sheet_labels
from unabridged.readers.odf.blocks import read_blocks
from unabridged.readers.odf.cell_formats import CellFormats
from unabridged.readers.odf.controls import form_controls
from unabridged.readers.odf.formulas import excel_formula, reference
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.rows import RowReader
from unabridged.readers.odf.story import DividedDocument, Story
from unabridged.source import Source

_PROGRAMS = "Office|Gnumeric|Calligra|KSpread"
_MARGINS = {
    f"{role}{page}": f"{kind}{role.capitalize()}"
    for role in ("header", "footer")
    for page, kind in (("", "odd"), ("-left", "even"), ("-first", "first"))
}
#: The elements of a header or footer as Excel's codes.
_CODES = {
    "region-left": "&L", "region-center": "&C", "region-right": "&R", "page-number": "&P", "page-count": "&N",
    "date": "&D", "time": "&T", "file-name": "&F", "title": "&F", "sheet-name": "&A",
    "s": " ", "tab": " ", "line-break": "\n",
}  # fmt: skip


def plans(source: Source, objects: Objects) -> list[PartPlan]:
    book = _Workbook(source, objects)
    zeros = book.zeros()
    return [
        PartPlan(name, PartKind.SHEET, partial(book.sheet, division, name, zeros), (f"sheet{division.number}",))
        for division, name in zip(book.content.all, book.names, strict=True)
    ]


class _Workbook(DividedDocument):
    def __init__(self, source: Source, objects: Objects) -> None:
        content = source.shared(sheets)
        super().__init__(content, objects)
        self._rounds = source.options.numbers == "shown"
        if not content.all:
            raise self._fault or DamagedError("the spreadsheet has no sheet")
        unique = UniqueNames()
        self.names = [unique.claim(sheet.tag.get(TABLE + "name") or f"Sheet{sheet.number}") for sheet in content.all]
        self._link_targets = {name: name for name in self.names}

    def sheet(self, division: Division, name: str, zeros: WorkbookZeros | None) -> Iterator[Block]:
        content = self.content
        style = self._styles.get("table", division.tag.get(TABLE + "style-name")).values
        if division.number == 1:
            yield from [store_notice("externalLink")] * content.has_caches
            if content.rest.root.find(f"{OFFICE}body/*/{TABLE}tracked-changes/*") is not None:
                yield store_notice("revisionHeaders")
            if fault := content.styles.fault:
                yield damaged("number formats, headers and footers", fault)
        blocks = self._blocks(division, name, style.get(STYLE + "master-page-name", ""), SheetZeros(zeros, name))
        yield from with_sheet_labels(blocks, style.get(TABLE + "display") == "false")
        if division is content.all[-1] and (fault := self._fault):
            yield damaged("the rest of the workbook", fault, Unit.SHEETS)

    def _blocks(self, division: Division, name: str, master: str, zeros: SheetZeros) -> Iterator[Block]:
        story = Story(self._styles, self._objects, read_blocks, in_drawing=True, link_targets=self._link_targets)
        notes = CellNotes(name, division.number)
        reader = RowReader(story, self._formats, notes, zeros)
        faults: list[DamagedError] = []
        switches, recoloured = Toggles(), RecolouredCells(partial(self._recoloured, division))
        rows: Iterable[Row] = switches.into(self._rows(division, reader, story, switches, faults))
        if self._striking:
            from unabridged.readers.families.sheets.conditional_formats import StrikeRules
            from unabridged.readers.odf.conditions import conditional_formats, striking_rules

            strikes = StrikeRules(name, striking_rules(conditional_formats(self.content, division), self._striking))
            yield from strikes.doubts()
            rows = strikes.over(rows)
        for grid in grids(name, rows, reader.merges):
            grid.hidden_columns = frozenset(filter(reader.is_hidden, grid.columns))
            grid.spans = rich_spans(grid, recoloured)
            notes.mark(grid)
            yield grid
        for fault in faults:
            yield damaged("the rest of the sheet" if reader.number else "sheet", fault, Unit.SHEETS)
        yield from notes.blocks()
        yield from reader.shapes
        yield from print_header_boxes(self._margins(master), name)

    def _rows(
        self, division: Division, reader: RowReader, story: Story, switches: Toggles, faults: list[DamagedError]
    ) -> Iterator[Row]:
        """Streams a sheet's rows. A fault that ends them goes into `faults`, so that those before it are kept."""
        controls = None
        try:
            for index, element in enumerate(self.content.rows(division)):
                if index == 0:
                    table = next(element.iterancestors(TABLE + "table"), element)
                    story.controls = form_controls(table)
                    reader.start(table)
                    if story.controls:
                        from unabridged.readers.odf.sheet_controls import SheetControls

                        controls = SheetControls(table, story.controls, self._styles, switches)
                if element.tag == ROW:
                    if controls:
                        controls.read(element)
                    yield from reader.read(element)
                else:
                    reader.shapes += story.detached_blocks(element.iterfind(f"{TABLE}shapes/*"), "shapes")
        except DamagedError as error:
            faults.append(error)
        if controls:
            controls.finish()

    def _recoloured(self, division: Division) -> list[Area]:
        from unabridged.readers.odf.conditions import areas_of, conditional_formats

        return [found for format in conditional_formats(self.content, division) for found in areas_of(format)]

    def zeros(self) -> WorkbookZeros | None:
        """The test for zeros that stand for uncalculated formulas. None if a spreadsheet program wrote the file."""
        file = self.content.file
        root = file.tree("meta.xml").root if "meta.xml" in file else self.content.rest.root
        if re.search(_PROGRAMS, root.findtext(f"{OFFICE}meta/{META}generator", "")):
            return None
        return WorkbookZeros(
            {name: partial(self._stored_rows, one) for one, name in zip(self.content.all, self.names, strict=True)}
        )

    def _stored_rows(self, division: Division) -> Iterator[Row]:
        story = Story(self._styles, self._objects, read_blocks, in_drawing=True)
        return self._rows(
            division, RowReader(story, self._formats, CellNotes("", 0), SheetZeros()), story, Toggles(), []
        )

    def _margins(self, master: str) -> Iterator[tuple[str, str]]:
        for margin in self._masters.get(master, ()):
            if local_name(margin) in _MARGINS and margin.get(STYLE + "display") != "false":
                yield _MARGINS[local_name(margin)], _margin_code(margin)

    @cached_property
    def _striking(self) -> set[str]:
        return self._formats.striking()

    @cached_property
    def _formats(self) -> CellFormats:
        return CellFormats(self._styles, self._rounds)


def _margin_code(element: Element) -> str:
    name = local_name(element)
    if name in _CODES and not name.startswith("region"):
        return _CODES[name]
    if not (element.tag in (TEXT + "p", TEXT + "span") or name == "a"):
        lines = "\n".join(map(_margin_code, element)) if len(element) else _literal(element.text)
        return _CODES.get(name, "") + lines.replace("\n&L", "&L").replace("\n&C", "&C").replace("\n&R", "&R")
    return _literal(element.text) + "".join(_margin_code(child) + _literal(child.tail) for child in element)


def _literal(text: str | None) -> str:
    """Escapes text for a header's code.

    An empty font code goes first, lest "+1" be taken for a page number's offset.
    """
    return '&""' + text.replace("&", "&&") if text else ""


def defined_names(source: Source) -> dict[str, str]:
    """The named ranges (9.4.11) and database ranges (9.4.14), in A1 form. A sheet's own is Sheet!name."""
    content = source.shared(sheets)
    names = dict(_defined(content.rest.root, ""))
    for sheet in content.all:
        if content.mentions(sheet, b"named-expressions"):
            with suppress(DamagedError):  # the sheet names the fault
                for table in deque(content.rows(sheet), 1):
                    names.update(_defined(table, sheet.tag.get(TABLE + "name", "") + "!"))
    return names


def _defined(root: Element, prefix: str) -> Iterator[tuple[str, str]]:
    for element in root.iter(TABLE + "named-range", TABLE + "named-expression", TABLE + "database-range"):
        address = element.get(TABLE + "cell-range-address") or element.get(TABLE + "target-range-address")
        formula = reference(address) if address else excel_formula(element.get(TABLE + "expression", ""))[1:]
        yield prefix + element.get(TABLE + "name", ""), formula
