"""Reads rows (18.3.1.73) through the XML parser, whatever their form. `fast_rows` must agree with this."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from unabridged.addresses import cell_address
from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, SheetCell
from unabridged.model.gaps import damaged
from unabridged.model.spans import STRIKE
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.faults import CellFaults
from unabridged.readers.families.sheets.marks import RichText, marked
from unabridged.readers.families.sheets.markup import Position, area, index, is_set, position
from unabridged.readers.families.sheets.number_formats import general
from unabridged.readers.families.sheets.regions import Row, rows_of
from unabridged.readers.families.sheets.zeros import SheetZeros
from unabridged.readers.xlsx.formulas import Formulas
from unabridged.readers.xlsx.strings import text_of
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, ZEROS, stored_value
from unabridged.readers.xlsx.workbook import Workbook

_BAD_REFERENCE = "it is not valid, so the value follows the cell before it"
_WIDEST_ARRAY = 256

#: Rows in order, or in their place the gap that they leave.
Run = tuple[list[Row], Gap | None]


class RowReader:
    """For one pass over one sheet."""

    def __init__(self, book: Workbook, sheet: str, zeros: SheetZeros) -> None:
        self.values = book.values
        self.zeros = zeros
        #: By column, the last row and the formula of an array that was not calculated.
        self.arrays: dict[int, tuple[int, str]] = {}
        self.struck_columns: frozenset[int] = frozenset()
        self.formulas = Formulas()
        self.number = 0  # of the latest row, from which one without a number counts on
        self.met_rich_text = False  # in a cell of its own, and not among the shared strings
        self._book = book
        self._sheet = sheet
        self._pictures: list[Block] = []
        self._faults = CellFaults(sheet)

    def read(self, elements: Iterable[Element | DamagedError]) -> Iterator[Run]:
        for broken, run in groupby(elements, lambda element: isinstance(element, DamagedError)):
            found = list(run)
            if broken:
                lost = replace(damaged("row", str(found[0])).omission, count=len(found))
                yield [], Gap(lost, address=cell_address(self._sheet, self.number + 1, 1))
                self.number += len(found)
            else:
                yield self._rows(row for row in found if not isinstance(row, DamagedError)), None

    def strikes(self, style: str | None) -> bool:
        """Whether the style of a row or column strikes those of its cells that name no style.

        A spreadsheet program gives each cell its style. A library may set only the row's or the column's.
        """
        return self._book.is_from_library and self.values.is_struck(style)

    def afterwards(self) -> Iterator[Block]:
        """What would break a table if it stood at its cell: faults in single cells, and the pictures in cells."""
        yield from self._faults.gaps()
        yield from self._pictures

    def _rows(self, elements: Iterable[Element]) -> list[Row]:
        cells: list[SheetCell] = []
        hidden = set()
        for row in elements:
            self.number = index(row.get("r")) or self.number + 1
            column, is_struck = 0, self.strikes(row.get("s"))
            for cell in row.iter("{*}c"):
                reference = cell.get("r")
                stated = position(reference) if reference else None
                self.number, column = at = stated or (self.number, column + 1)
                if len(cell) and (found := self._cell(cell, at)):
                    if (is_struck or column in self.struck_columns) and cell.get("s") is None:
                        found, self.met_rich_text = found._replace(shown=marked(found.shown, STRIKE)), True
                    cells.append(found)
                    if reference and not stated:
                        self._faults.degraded("cell address", _BAD_REFERENCE, at)
            if is_set(row, "hidden"):
                hidden.add(self.number)
        return rows_of(cells, hidden)

    def _cell(self, cell: Element, at: Position) -> SheetCell | None:
        inside = {local_name(child): child for child in cell}
        type, style = cell.get("t") or NUMBER, cell.get("s", "")
        stored = (inside["v"].text or "") if "v" in inside else ""
        if "is" in inside and (inline := text_of(inside["is"], self.values.styles.font)):
            type, stored = INLINE, inline
        formula = self.formulas.read(at, inside["f"].text or "", inside["f"].get("si")) if "f" in inside else ""
        if not stored.strip():
            if "f" not in inside or (type == CACHED_TEXT and "v" in inside):
                return None
            return self.uncalculated(at, formula, style) if formula else self._lost("its formula is missing", at)
        if stored in ZEROS and type == NUMBER and (unknown := self._zero_for(at, formula, inside.get("f"))):
            return self.uncalculated(at, unknown, style)
        if (show := self.values.formatter(type, style)) is None:
            self._faults.lacks_style(at)
        try:
            shown = self.values.text_look(style).show(stored) if type == INLINE else (show or general)(stored)
        except DamagedError as error:
            return self._lost(str(error), at)
        self.met_rich_text |= isinstance(shown, RichText)
        if rich := cell.get("vm"):
            shown = self._rich(rich, at) or shown
        return SheetCell(*at, shown, stored_value(type, stored, shown), formula) if shown.strip() else None

    def uncalculated(self, at: Position, formula: str, style: str) -> SheetCell:
        return SheetCell(*at, self.values.text_look(style).show(formula), None, formula)

    def _zero_for(self, at: Position, formula: str, element: Element | None) -> str:
        """The formula for whose result this zero only holds the place. XlsxWriter fills an array's range with them."""
        if element is None:
            bottom, formula = self.arrays.get(at[1], (0, ""))
            return formula if at[0] <= bottom else ""
        if not (formula and self.zeros.is_placeholder(at)):
            return ""
        if element.get("t") == "array" and (cells := area(element.get("ref", ""))) and cells.height * cells.width > 1:
            columns = range(at[1], at[1] + min(cells.width, _WIDEST_ARRAY))
            self.arrays |= dict.fromkeys(columns, (at[0] + cells.height - 1, formula))
        return formula

    def _rich(self, reference: str, at: Position) -> str:
        try:
            value = self._book.rich_values.find(reference)
        except DamagedError as error:
            self._faults.degraded("rich value", str(error), at)
            return ""
        if value and value.picture:
            value.picture.address = value.picture.locator = cell_address(self._sheet, *at)
            self._pictures.append(value.picture)
        return value.shown if value else ""

    def _lost(self, cause: str, at: Position) -> SheetCell | None:
        self._faults.lost(cause, at)
        return None
