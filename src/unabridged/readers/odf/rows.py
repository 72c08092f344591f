"""A sheet's rows (9.1.3), in which only filled cells cost anything, however often they are repeated."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial

from lxml import etree

from unabridged.addresses import column_letters
from unabridged.model import Block, Mark, Paragraph, Role, SheetCell, Text, descend
from unabridged.parsers.odf import DC, OFFICE, TABLE, TEXT, integer
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.sheets.annotations import CellNotes
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.regions import Row
from unabridged.readers.families.sheets.rich_text import FontRun, RichText
from unabridged.readers.families.sheets.uncalculated import SheetZeros
from unabridged.readers.families.slides.text import join_text
from unabridged.readers.odf.cell_formats import CellFormat, CellFormats, font_of, typed_value
from unabridged.readers.odf.formulas import excel_formula
from unabridged.readers.odf.inline import spaces
from unabridged.readers.odf.story import Story

_P, _SPACES, _COMMENT = TEXT + "p", TEXT + "s", OFFICE + "annotation"
_COLUMNS, _ROWS, _FORMULA = TABLE + "number-columns-repeated", TABLE + "number-rows-repeated", TABLE + "formula"
_COLUMN_SPAN, _ROW_SPAN = TABLE + "number-columns-spanned", TABLE + "number-rows-spanned"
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


class RowReader:
    """Reads the rows of one sheet, in one pass."""

    def __init__(self, story: Story, formats: CellFormats, notes: CellNotes, zeros: SheetZeros) -> None:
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
                    self._repeated += width * repeats - 1
                    limits = self._story.objects.file.limits
                    limits.check(
                        "repeated_cells", self._repeated, "the number of cells that a sheet fills by repeating"
                    )
                columns += range(column, column + width)
                contents += [content] * width
                if _COLUMN_SPAN in values or _ROW_SPAN in values:
                    self.merges[first, column] = (integer(values.get(_ROW_SPAN)), integer(values.get(_COLUMN_SPAN)))
            column += width
        if columns:
            layout, shown = tuple(columns), [content[0] for content in contents]
            cells, hidden = partial(self._cells, layout, contents), row.get(TABLE + "visibility") in _HIDDEN
            for number in range(first, first + repeats):
                yield Row(number, layout, shown, cells, hidden)

    def _cells(self, columns: tuple[int, ...], contents: list[_Content], number: int) -> Iterator[SheetCell]:
        for column, (shown, stored, is_number, formula) in zip(columns, contents, strict=True):
            value = _number(str(stored)) if is_number else stored
            spans = self.merges.get((number, column), (1, 1))
            yield SheetCell(number, column, shown, value, formula and excel_formula(formula), *spans)

    def _content(
        self, cell: Element, values: dict[str, str], row: Element, number: int, column: int
    ) -> _Content | None:
        style = values.get(_STYLE) or row.get(_DEFAULT_STYLE) or self._column_style(column)
        format = self._formats[style or "Default"]
        text = _plain_line(cell)
        if text is None:
            text = self._text(cell, number, column, format)
        formula, type = values.get(_FORMULA, ""), values.get(_TYPE)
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
