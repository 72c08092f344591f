"""A spreadsheet. Each sheet gives its cells, then its notes, its shapes, and its print headers and footers.

In its rows (9.1.3), only filled cells cost anything, however often they are repeated.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import product

from lxml import etree

from unabridged.addresses import UniqueNames, column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Mark, Paragraph, PartKind, PartPlan, Role, SheetCell, Text, Unit, descend
from unabridged.model.gaps import damaged
from unabridged.parsers.odf import DC, META, OFFICE, STYLE, TABLE, TEXT, integer
from unabridged.parsers.odf_divisions import ROW, Division, sheets
from unabridged.parsers.xml import Element, local_name, tag_of
from unabridged.readers.families.sheets.annotations import CellNotes
from unabridged.readers.families.sheets.formula_cells import Blanks, RangeFormulas, blank_formula, with_blank_formulas
from unabridged.readers.families.sheets.markup import Area
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.regions import Row, grids
from unabridged.readers.families.sheets.rich_text import FontRun, RecolouredCells, RichText, rich_spans
from unabridged.readers.families.sheets.toggles import Toggles
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import print_header_boxes, store_notice, with_sheet_labels
from unabridged.readers.families.slides.text import join_text
from unabridged.readers.odf.blocks import read_blocks
from unabridged.readers.odf.cell_formats import CellFormat, CellFormats, font_of, typed_value
from unabridged.readers.odf.controls import form_controls
from unabridged.readers.odf.formulas import excel_formula, reference
from unabridged.readers.odf.inline import spaces
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.story import DividedDocument, Story
from unabridged.source import Source

_P, _SPACES, _COMMENT = TEXT + "p", TEXT + "s", OFFICE + "annotation"
_COLUMNS, _ROWS, _FORMULA = TABLE + "number-columns-repeated", TABLE + "number-rows-repeated", TABLE + "formula"
_COLUMN_SPAN, _ROW_SPAN = TABLE + "number-columns-spanned", TABLE + "number-rows-spanned"
_ARRAY_ROWS, _ARRAY_COLUMNS = TABLE + "number-matrix-rows-spanned", TABLE + "number-matrix-columns-spanned"
_STYLE, _DEFAULT_STYLE = TABLE + "style-name", TABLE + "default-cell-style-name"
_TYPE, _STRING = OFFICE + "value-type", OFFICE + "string-value"
_VALUE, *_OTHER_VALUES = (f"{OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-", "string-"))
_SPAN = TEXT + "span"
_PIECES = etree.XPath("text:p//text()", namespaces={"text": TEXT[1:-1]})
_HIDDEN = ("collapse", "filter")
_BLANKS = " \t\r\n\xa0\u3000"
_ERRORS = ("#", "Err:")
_CELL_MARKS = frozenset({Mark.LINK, Mark.STRIKE, Mark.SUPERSCRIPT, Mark.SUBSCRIPT})

#: A cell's shown text, its stored value, whether that is a number, and its formula.
_Content = tuple[str, str | bool | None, bool, str]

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


class RowReader:
    """Reads the rows of one sheet, in one pass."""

    def __init__(
        self, story: Story, formats: CellFormats, notes: CellNotes, zeros: SheetZeros, blanks: Blanks = None
    ) -> None:
        self._blanks = blanks
        self._arrays = RangeFormulas()
        self._zeros = zeros
        self.merges: dict[tuple[int, int], tuple[int, int]] = {}
        self.shapes: list[Block] = []
        self.number = 0
        self._story = story
        self._formats = formats
        self._notes = notes
        self._repeated = 0
        self._starts: list[int] = []
        self._columns: list[Element] = []
        self._column_styles: dict[int, str | None] = {}

    def start(self, table: Element) -> None:
        """Take in the columns, which precede the rows."""
        column = 1
        for element in table.iter(TABLE + "table-column"):
            if next(element.iterancestors(TABLE + "table"), table) is table:
                self._starts.append(column)
                self._columns.append(element)
                column += integer(element.get(_COLUMNS))
        self._starts.append(column)

    def is_hidden(self, column: int) -> bool:
        return self._of_column(column, TABLE + "visibility") in _HIDDEN

    def read(self, row: Element) -> Iterator[Row]:
        first, repeats = self.number + 1, integer(row.get(_ROWS)) or 1
        self.number += repeats
        columns: list[int] = []
        contents: list[_Content] = []
        column = 1
        for cell in row:
            values = dict(cell.items())
            width = integer(values[_COLUMNS]) or 1 if _COLUMNS in values else 1
            if (len(cell) or _TYPE in values or _FORMULA in values) and (
                content := self._content(cell, values, row, first, column)
            ):
                if width > 1 or repeats > 1:
                    self._count_repeats(width * repeats - 1)
                columns += range(column, column + width)
                contents += [content] * width
                if _COLUMN_SPAN in values or _ROW_SPAN in values:
                    self.merges[first, column] = (integer(values.get(_ROW_SPAN)), integer(values.get(_COLUMN_SPAN)))
            elif self._blanks is not None and _FORMULA in values:
                self._count_repeats(width * repeats - 1)
                places = product(range(first, first + repeats), range(column, column + width))
                self._blanks += (blank_formula(at, excel_formula(values[_FORMULA])) for at in places)
            column += width
        if columns:
            layout, shown = tuple(columns), [content[0] for content in contents]
            cells, hidden = partial(self._cells, layout, contents), row.get(TABLE + "visibility") in _HIDDEN
            for number in range(first, first + repeats):
                yield Row(number, layout, shown, cells, hidden)

    def _count_repeats(self, cells: int) -> None:
        self._repeated += cells
        limits = self._story.objects.file.limits
        limits.check("repeated_cells", self._repeated, "the number of cells that a sheet fills by repeating")

    def _cells(self, columns: tuple[int, ...], contents: list[_Content], number: int) -> Iterator[SheetCell]:
        for column, (shown, stored, is_number, formula) in zip(columns, contents, strict=True):
            value = _number(str(stored)) if is_number else stored
            spans = self.merges.get((number, column), (1, 1))
            formula = excel_formula(formula) if formula else self._arrays.at(number, column)
            yield SheetCell(number, column, shown, value, formula, *spans)

    def _content(
        self, cell: Element, values: dict[str, str], row: Element, number: int, column: int
    ) -> _Content | None:
        style = values.get(_STYLE) or row.get(_DEFAULT_STYLE) or self._column_style(column)
        format = self._formats[style or "Default"]
        text = _plain_line(cell)
        if text is None:
            text = self._text(cell, number, column, format)
        formula, type = values.get(_FORMULA, ""), values.get(_TYPE)
        if formula and _ARRAY_ROWS in values:
            cells = Area(number, column, integer(values[_ARRAY_ROWS]), integer(values.get(_ARRAY_COLUMNS)))
            self._arrays.add(cells, excel_formula(formula))
        if formula and self._is_uncalculated(cell, values, (number, column)):
            return format.font.show(excel_formula(formula)), None, False, formula
        is_error = formula and text.startswith(_ERRORS) and text.strip("#")
        if type and type != "string" and not is_error and (typed := typed_value(type, values, text, format)):
            return (*typed, formula)
        if (stored := values.get(_STRING, "")).strip(_BLANKS) and stored != text:
            return format.text.show(stored), stored, False, formula
        # The paragraphs have what the format adds to a text.
        return (format.font.show(text), str(text), False, formula) if text.strip(_BLANKS) else None

    def _is_uncalculated(self, cell: Element, values: dict[str, str], at: tuple[int, int]) -> bool:
        if _VALUE in values:
            return self._zeros.are_suspect and parse_number(values[_VALUE]) == 0 and self._zeros.is_placeholder(at)
        has_value = any(map(values.get, _OTHER_VALUES))
        return not has_value and values.get(_TYPE) != "string" and cell.find(_P) is None

    def _column_style(self, column: int) -> str | None:
        if column not in self._column_styles:
            self._column_styles[column] = self._of_column(column, _DEFAULT_STYLE)
        return self._column_styles[column]

    def _text(self, cell: Element, row: int, column: int, format: CellFormat) -> str:
        """The text of a cell. Its note and the shapes that are anchored to it are kept for later."""
        if not len(cell):
            return ""
        story, place = self._story, f"{column_letters(column)}{row}"
        texts: list[Block] = []
        for child in cell:
            if child.tag == _COMMENT:
                blocks = story.detached_blocks(child, place, Role.COMMENT)
                if len(blocks) > 1 and all(type(block) is Paragraph for block in blocks):
                    blocks = [Paragraph(*join_text(blocks), role=Role.COMMENT)]
                self._notes.add_note(place, child.findtext(DC + "creator", ""), blocks)
            elif not tag_of(child).startswith((TEXT, TABLE + "table")):
                self.shapes += story.detached_blocks([child], place)
            else:
                for block in story.detached_blocks([child], place):
                    (texts if isinstance(block, Text) or child.tag != _P else self.shapes).append(block)
        text, spans = join_text(descend(texts))
        rich = RichText(text)
        rich.fixed, rich.runs = [span for span in spans if span.mark in _CELL_MARKS], self._runs(cell, text, format)
        return rich

    def _runs(self, cell: Element, text: str, format: CellFormat) -> list[FontRun]:
        """The font of each span in a cell. A span's style adds to the cell's, and may undo its strike or colour."""
        runs, at, styles = [], 0, self._story.styles
        for piece in _PIECES(cell):
            if (start := text.find(piece.strip(), at)) < 0:
                break
            at, holder = start + len(piece.strip()), piece.getparent()
            if holder.tag == _SPAN and piece.is_text:
                style = styles.within(format.style, styles.get("text", holder.get(TEXT + "style-name")))
                runs.append((start, at, font_of(style)))
        return runs

    def _of_column(self, column: int, attribute: str) -> str | None:
        at = bisect_right(self._starts, column) - 1
        return self._columns[at].get(attribute) if 0 <= at < len(self._columns) else None


def _plain_line(cell: Element) -> str | None:
    """The text of a cell that has one line and no markup. Calc keeps its spaces as stored, in spite of 6.1.2."""
    if len(cell) != 1 or (paragraph := cell[0]).tag != _P:
        return None
    text = paragraph.text or ""
    if len(paragraph):
        if any(child.tag != _SPACES for child in paragraph):
            return None
        text += "".join([spaces(child) + (child.tail or "") for child in paragraph])
    return text if text.isprintable() else None


def _number(stored: str) -> float | str:
    number = parse_number(stored)
    return stored if number is None else int(stored) if stored.removeprefix("-").isdecimal() else number


def plans(source: Source, objects: Objects) -> list[PartPlan]:
    book = _Workbook(source, objects)
    zeros = book.zeros()
    parts = (
        PartPlan(name, PartKind.SHEET, partial(book.sheet, division, name, zeros), (f"sheet{division.number}",))
        for division, name in zip(book.content.all, book.names, strict=True)
    )
    return with_blank_formulas(parts, book.stored_sheets())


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
        return WorkbookZeros(self.stored_sheets())

    def stored_sheets(self) -> "dict[str, partial[Iterator[Row]]]":
        """What reads each sheet's rows with each formula's stored result, even a placeholder."""
        return {name: partial(self._stored_rows, one) for one, name in zip(self.content.all, self.names, strict=True)}

    def _stored_rows(self, division: Division, blanks: Blanks = None) -> Iterator[Row]:
        story = Story(self._styles, self._objects, read_blocks, in_drawing=True)
        return self._rows(
            division, RowReader(story, self._formats, CellNotes("", 0), SheetZeros(), blanks), story, Toggles(), []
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
