"""One sheet: its cells, then its links, notes, and print header and footer."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, SheetCell, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.sheets.annotations import CellLinks, CellNotes, annotate, paragraphs
from unabridged.readers.families.sheets.conditional_formats import StrikeRule, StrikeRules, comparing_rule
from unabridged.readers.families.sheets.formula_cells import Blanks, RangeFormulas, blank_formula
from unabridged.readers.families.sheets.markup import LAST_COLUMN, area, index
from unabridged.readers.families.sheets.number_formats import parse_number
from unabridged.readers.families.sheets.regions import Row, grids, rows_of
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET, RecolouredCells
from unabridged.readers.families.sheets.uncalculated import SheetZeros, WorkbookZeros
from unabridged.readers.families.sheets.workbook import (
    damaged_sheet,
    lost_formats,
    print_header_boxes,
    until_fault,
    with_sheet_labels,
)
from unabridged.readers.spreadsheetml.values import TRUE, CellValues, attributes, in_a1, local, stored_value, text_of
from unabridged.readers.spreadsheetml.workbook import Tab, Workbook

_HIDDEN = ("SheetHidden", "SheetVeryHidden")
_STRUCK = r"text-line-through\s*:\s*(?:single|double)"
_TESTS = {"Equal": "=", "NotEqual": "<>", "Less": "<", "LessOrEqual": "<=", "Greater": ">", "GreaterOrEqual": ">="}


def sheet_blocks(book: Workbook, tab: Tab, zeros: WorkbookZeros | None) -> Iterator[Block]:
    try:
        options = book.options(tab)
    except DamagedError:
        options = None  # it is met again, and named, after the cells
    hidden = options is not None and (options.findtext(".//{*}Visible") or "").strip() in _HIDDEN
    return with_sheet_labels(_content(book, tab, options, zeros), hidden)


def stored_rows(book: Workbook, tab: Tab, blanks: Blanks = None) -> Iterator[Row]:
    """The sheet's rows with each formula's stored result, even a placeholder."""
    reader = _RowReader(book.values, CellNotes(tab.name, tab.number), CellLinks(), SheetZeros(), blanks)
    return reader.rows(book.table(tab))


def _content(book: Workbook, tab: Tab, options: Element | None, zeros: WorkbookZeros | None) -> Iterator[Block]:
    notes, links = CellNotes(tab.name, tab.number), CellLinks()
    reader = _RowReader(book.values, notes, links, SheetZeros(zeros, tab.name))
    recoloured = RecolouredCells(lambda: [WHOLE_SHEET] * bool(tab.location.conditions))
    faults: list[DamagedError] = []
    if book.values.fault and tab.number == 1:
        yield lost_formats(f"{book.values.fault}, so percentages and currencies show as plain numbers")
    rows: Iterable[Row] = reader.rows(until_fault(book.table(tab), faults))
    if tab.location.conditions:
        with suppress(DamagedError):  # it is met again, and named, after the cells
            strikes = StrikeRules(tab.name, _striking_rules(book.conditions(tab)))
            yield from strikes.doubts()
            rows = strikes.over(rows)
    for grid in grids(tab.name, rows, reader.merges):
        grid.hidden_columns = frozenset(reader.hidden_columns.intersection(grid.columns))
        annotate(grid, recoloured, links, notes)
        yield grid
    if faults:
        yield damaged_sheet(faults[0], reader.number > 0)
    elif not book.is_closed and tab is book.tabs[-1]:
        yield damaged("the rest of the workbook", "the file is cut short", Unit.SHEETS)
    yield from links.blocks()
    yield from notes.blocks()
    if options is not None:
        yield from print_header_boxes(_margins(options), tab.name)


def _striking_rules(sheet: Element) -> Iterator[StrikeRule]:
    """The conditional formats that strike. They are in R1C1 notation, and their formats are CSS."""
    for holder in sheet.iter("{*}ConditionalFormatting"):
        ranges = in_a1("=" + holder.findtext("{*}Range", "").strip(), 1, 1)[1:].replace("$", "")
        if not (areas := list(filter(None, map(area, ranges.split(","))))):
            continue
        for rule in holder.iterchildren("{*}Condition"):
            if any(re.search(_STRUCK, format.get("Style", "")) for format in rule.iterchildren("{*}Format")):
                formula = in_a1("=" + rule.findtext("{*}Value1", "").removeprefix("="), *areas[0][:2])[1:]
                test = rule.findtext("{*}Qualifier")
                yield (
                    comparing_rule(areas, _TESTS.get(test), formula)
                    if test
                    else StrikeRule(areas, formula, areas[0][:2])
                )


def _margins(options: Element) -> Iterator[tuple[str, str]]:
    for name in ("Header", "Footer"):
        for margin in options.iterfind(".//{*}PageSetup/{*}" + name):
            yield "odd" + name, attributes(margin).get("Data", "")


class _Cell(NamedTuple):
    column: int
    shown: str
    type: str
    stored: str | None  # None for a formula that was never calculated
    formula: str


class _RowReader:
    """Reads the rows of one pass over one sheet, and records notes, links and merges as it meets them.

    Each column, row and cell follows the one before it, unless its Index says where it is.
    """

    def __init__(
        self, values: CellValues, notes: CellNotes, links: CellLinks, zeros: SheetZeros, blanks: Blanks = None
    ) -> None:
        self._blanks = blanks
        self._arrays = RangeFormulas()
        self._zeros = zeros
        self.number = 0  # of the latest row
        self.merges: dict[tuple[int, int], tuple[int, int]] = {}
        self.hidden_columns: set[int] = set()
        self._values = values
        self._notes = notes
        self._links = links
        self._last_column = 0
        self._column_styles: dict[int, str] = {}
        self._table_style: str | None = None

    def rows(self, elements: Iterable[Element]) -> Iterator[Row]:
        for element in elements:
            if self._table_style is None:
                self._table_style = attributes(next(element.iterancestors())).get("StyleID", "")
            if local(tag_of(element)) == "Column":
                self._columns(attributes(element))
            else:
                yield from self._row(element)

    def _columns(self, own: dict[str, str]) -> None:
        first = max(index(own.get("Index")) or 0, self._last_column + 1)
        self._last_column = first + (index(own.get("Span")) or 0)
        columns = range(first, min(self._last_column, LAST_COLUMN) + 1)
        if own.get("Hidden") in TRUE:
            self.hidden_columns.update(columns)
        if style := own.get("StyleID"):
            self._column_styles.update(dict.fromkeys(columns, style))

    def _row(self, row: Element) -> list[Row]:
        settings = attributes(row)
        self.number = number = index(settings.get("Index")) or self.number + 1
        cells: list[_Cell] = []
        column, rising = 0, True
        for element in row.iterchildren("{*}Cell"):
            own = attributes(element)
            stated = index(own["Index"]) if "Index" in own else None
            rising = rising and not (stated and stated <= column)
            column = stated or column + 1
            style = own.get("StyleID") or settings.get("StyleID") or self._column_styles.get(column, self._table_style)
            if cell := self._cell(element, own, column, style or ""):
                cells.append(cell)
            if "MergeAcross" in own or "MergeDown" in own:
                down, across = index(own.get("MergeDown")) or 0, index(own.get("MergeAcross")) or 0
                if cell and (down or across):
                    self.merges[number, column] = down + 1, across + 1
                column += across
        self.number += index(settings.get("Span")) or 0
        hidden = settings.get("Hidden") in TRUE
        if not (cells and rising):
            return rows_of(self._in_full(cells, number), [number] * hidden)
        columns, shown = tuple([cell.column for cell in cells]), [cell.shown for cell in cells]
        return [Row(number, columns, shown, partial(self._in_full, cells), hidden)]

    def _cell(self, cell: Element, own: dict[str, str], column: int, style: str) -> _Cell | None:
        type, stored = "", ""
        for child in cell:
            name = local(tag_of(child))
            if name == "Data":
                type, stored = attributes(child).get("Type", "String"), text_of(child)
            elif name == "Comment":
                blocks = [block for data in child.iterchildren("{*}Data") for block in paragraphs(text_of(data))]
                self._notes.add_note(self._reference(column), attributes(child).get("Author", ""), blocks)
        if target := own.get("HRef"):
            self._links.add(self._reference(column), *(("", target[1:]) if target[0] == "#" else (target, "")))
        formula = own.get("Formula", "")
        if formula and "ArrayRange" in own:
            cells = in_a1("=" + own["ArrayRange"], self.number, column)[1:]
            self._arrays.add(area(cells), in_a1(formula, self.number, column))
        is_zero = formula.strip() and type == "Number" and parse_number(stored) == 0
        if stored.strip() and not (is_zero and self._zeros.is_placeholder((self.number, column))):
            return _Cell(column, self._values.shown(type, stored, style), type, stored, formula)
        if formula.strip() and type != "String":  # only text can be calculated as empty
            return _Cell(
                column, self._values.shown("String", in_a1(formula, self.number, column), style), type, None, formula
            )
        if formula.strip() and self._blanks is not None:
            self._blanks.append(blank_formula((self.number, column), in_a1(formula, self.number, column)))
        return None

    def _reference(self, column: int) -> str:
        return f"{column_letters(column)}{self.number}"

    def _in_full(self, cells: list[_Cell], row: int) -> list[SheetCell]:
        return [
            SheetCell(
                row,
                column,
                shown,
                None if stored is None else stored_value(type, stored),
                in_a1(formula, row, column) if formula else self._arrays.at(row, column),
                *self.merges.get((row, column), (1, 1)),
            )
            for column, shown, type, stored, formula in cells
        ]
