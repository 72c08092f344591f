"""Reads rows (18.3.1.73) through the XML parser, whatever their form. `fast_rows` must agree with this."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from unabridged.addresses import cell_address, column_letters, column_number
from unabridged.errors import DamagedError
from unabridged.model import UNDECODED_FORMULA, Block, Gap, OmissionCode, SheetCell
from unabridged.model.gaps import damaged
from unabridged.model.spans import STRIKE
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.formula_cells import Blanks, RangeFormulas, blank_formula, data_table_formula
from unabridged.readers.families.sheets.markup import (
    LAST_COLUMN,
    LAST_ROW,
    TRUTH,
    Position,
    area,
    decoded,
    index,
    is_set,
    position,
)
from unabridged.readers.families.sheets.number_formats import general
from unabridged.readers.families.sheets.regions import Row, rows_of
from unabridged.readers.families.sheets.rich_text import marked
from unabridged.readers.families.sheets.uncalculated import SheetZeros
from unabridged.readers.families.sheets.workbook import CellFaults
from unabridged.readers.xlsx.values import CACHED_TEXT, INLINE, NUMBER, ZEROS, stored_value, text_of
from unabridged.readers.xlsx.workbook import Workbook

_BAD_REFERENCE = "it is not valid, so the value follows the cell before it"
_WIDEST_ARRAY = 256

#: Rows in order, or in their place the gap that they leave.
RowBatch = tuple[list[Row], Gap | None]


class RowReader:
    """Reads the rows of one pass over one sheet, and holds the state that `FastRows` shares."""

    def __init__(self, book: Workbook, sheet: str, zeros: SheetZeros, blanks: Blanks = None) -> None:
        self.blanks = blanks
        self.ranges = RangeFormulas()
        self.values = book.values
        self.zeros = zeros
        #: By column, the last row and the formula of an array that was not calculated.
        self.arrays: dict[int, tuple[int, str]] = {}
        self.struck_columns: frozenset[int] = frozenset()
        self.formulas = SharedFormulas()
        self.number = 0  # of the latest row, from which one without a number counts on
        self._book = book
        self._sheet = sheet
        self._pictures: list[Block] = []
        self._faults = CellFaults(sheet)

    def read(self, elements: Iterable[Element | DamagedError]) -> Iterator[RowBatch]:
        for broken, run in groupby(elements, lambda element: isinstance(element, DamagedError)):
            found = list(run)
            if broken:
                lost = replace(damaged("row", str(found[0]), code=OmissionCode.DAMAGED_ROWS).omission, count=len(found))
                yield [], Gap(lost, address=cell_address(self._sheet, self.number + 1, 1))
                self.number += len(found)
            else:
                yield self._rows(row for row in found if not isinstance(row, DamagedError)), None

    def strikes(self, style: str | None) -> bool:
        """Whether the style of a row or column strikes those of its cells that name no style.

        A spreadsheet program gives each cell its style. A library may set only the row's or the column's.
        """
        return self._book.is_from_library and self.values.is_struck(style)

    def trailing_blocks(self) -> Iterator[Block]:
        """What follows the tables so as not to break them: faults in single cells, and the pictures in cells."""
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
                        found = found._replace(shown=marked(found.shown, STRIKE))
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
        if "f" in inside:
            self.learn_range(at, formula, dict(inside["f"].items()))
        if not stored.strip():
            if "f" not in inside or (type == CACHED_TEXT and "v" in inside):
                return self._blank(at, formula, "f" in inside)
            return self.uncalculated(at, formula, style) if formula else self._lost("its formula is missing", at)
        if stored in ZEROS and type == NUMBER and (unknown := self._zero_for(at, formula, inside.get("f"))):
            return self.uncalculated(at, unknown, style)
        if (show := self.values.formatter(type, style)) is None:
            self._faults.lacks_style(at)
        try:
            shown = self.values.text_style(style).show(stored) if type == INLINE else (show or general)(stored)
        except DamagedError as error:
            return self._lost(str(error), at)
        if rich := cell.get("vm"):
            shown = self._rich(rich, at) or shown
        if not shown.strip():
            return self._blank(at, formula, "f" in inside)
        return SheetCell(*at, shown, stored_value(type, stored, shown), self.formula_at(at, formula, "f" in inside))

    def learn_range(self, at: Position, formula: str, attributes: Mapping[str, str]) -> None:
        """Records a formula that fills a range (18.18.6)."""
        if (kind := attributes.get("t")) == "dataTable":
            by_row, by_both = (TRUTH.get(attributes.get(name, ""), False) for name in ("dtr", "dt2D"))
            inputs = (
                "#REF!" if TRUTH.get(attributes.get(f"del{n}", "")) else attributes.get(f"r{n}", "") for n in "12"
            )
            formula = data_table_formula(*inputs, by_row=by_row, by_both=by_both)
        if kind in ("array", "dataTable") and (cells := area(attributes.get("ref", ""))) and cells[:2] == at:
            self.ranges.add(cells, formula)

    def formula_at(self, at: Position, own: str, has_element: bool) -> str:
        """A cell's own formula, or else that of the range which it lies in."""
        return own or self.ranges.at(*at) or UNDECODED_FORMULA * has_element

    def _blank(self, at: Position, own: str, has_element: bool) -> SheetCell | None:
        if self.blanks is not None and (formula := self.formula_at(at, own, has_element)):
            self.blanks.append(blank_formula(at, formula))
        return None

    def uncalculated(self, at: Position, formula: str, style: str) -> SheetCell:
        return SheetCell(*at, self.values.text_style(style).show(formula), None, formula)

    def _zero_for(self, at: Position, formula: str, element: Element | None) -> str:
        """The formula whose uncalculated result this zero stands for, or "".

        XlsxWriter fills an array's range with them.
        """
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
        from unabridged.readers.xlsx.rich_values import RichValues

        try:
            value = self._book.package.source.shared(RichValues).find(reference)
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


_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[1-9][0-9]{0,6}"
_TOKEN = rf"""(?x)
    "[^"]*" | '[^']*' | \[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\]       # a string, a sheet's name, a table's column
  | (?P<reference>{_COLUMN}{_ROW} | {_COLUMN}:{_COLUMN} | {_ROW}:{_ROW}) (?![\w.(\[!])
  | [\w.\\]+                                                          # a name, a function or a number
"""
_COORDINATE = r"(\$?)([A-Z]+|[0-9]+)"


class SharedFormulas:
    """Expands shared formulas (18.3.1.40), met in the file's order: one cell has the text, and others shift it."""

    def __init__(self) -> None:
        self._shared: dict[str, tuple[Position, str]] = {}

    def read(self, at: Position, text: str, group: str | None) -> str:
        """The formula with its equals sign, or "" when it is not known. `group` is the number of a shared one."""
        if text := decoded(text).strip().removeprefix("="):
            if group is not None:
                self._shared.setdefault(group, (at, text))
            return "=" + text
        if group is None or group not in self._shared:
            return ""
        origin, text = self._shared[group]
        return "=" + re.sub(_TOKEN, lambda token: _moved(token, at[0] - origin[0], at[1] - origin[1]), text)


def _moved(token: re.Match[str], down: int, right: int) -> str:
    # Excel wraps a reference round the sheet's edge.
    def one(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[2].isdecimal():
            return str((int(match[2]) + down - 1) % LAST_ROW + 1)
        return column_letters((column_number(match[2]) + right - 1) % LAST_COLUMN + 1)

    if not token["reference"] or any(column_number(c) > LAST_COLUMN for c in re.findall("[A-Z]+", token[0])):
        return token[0]
    return re.sub(_COORDINATE, one, token[0])
