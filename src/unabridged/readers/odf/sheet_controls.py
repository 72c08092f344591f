"""Finds the cell under each check box and option button of a sheet, from the sizes of its rows and columns."""

from bisect import bisect_right
from collections.abc import Mapping
from heapq import heappop, heappush
from itertools import accumulate

from unabridged.parsers.odf import DRAW, FORM, STYLE, SVG, TABLE, integer
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW
from unabridged.readers.families.sheets.toggles import Toggle, Toggles
from unabridged.readers.odf.controls import SWITCHES, state_of
from unabridged.readers.odf.styles import Styles, points

#: In points: LibreOffice's usual row and column, and how far inside a control's left edge the middle of its box lies.
_ROW_HEIGHT, _COLUMN_WIDTH, _BOX_MIDDLE = 12.8, 64.0, 7.0


class SheetControls:
    """Places one sheet's check boxes and option buttons in cells, and removes their shapes from the XML."""

    def __init__(self, table: Element, controls: Mapping[str, Element], styles: Styles, switches: Toggles) -> None:
        self._controls = controls
        self._styles = styles
        self._switches = switches
        columns = list(table.iter(TABLE + "table-column"))
        counts = [integer(column.get(TABLE + "number-columns-repeated")) or 1 for column in columns]
        self._widths = [
            *(self._size(one, "table-column", "column-width", _COLUMN_WIDTH) for one in columns),
            _COLUMN_WIDTH,
        ]
        self._firsts = list(accumulate(counts, initial=1))
        self._lefts = list(accumulate(map(float.__mul__, self._widths, counts), initial=0.0))
        self._top, self._number = 0.0, 1  # of the next row
        #: By how far down the sheet the middle of each lies.
        self._waiting: list[tuple[float, int, Toggle]] = []
        self._taken = 0
        for shapes in table.iterchildren(TABLE + "shapes"):
            self._take(shapes, 0, 0)

    def read(self, row: Element) -> None:
        repeats = integer(row.get(TABLE + "number-rows-repeated")) or 1
        height = self._size(row, "table-row", "row-height", 0)
        column = 1
        for cell in row if next(row.iter(DRAW + "control"), None) is not None else ():
            at = bisect_right(self._firsts, column) - 1
            # A row that fits itself to its text may state no height. Its own controls then stay in it.
            self._take(cell, self._lefts[at] + (column - self._firsts[at]) * self._widths[at], self._top, not height)
            column += integer(cell.get(TABLE + "number-columns-repeated")) or 1
        is_hidden = row.get(TABLE + "visibility", "visible") != "visible"
        self._pass_rows(repeats, 0 if is_hidden else height or _ROW_HEIGHT)

    def finish(self) -> None:
        self._pass_rows(LAST_ROW, _ROW_HEIGHT, to_the_end=True)

    def _pass_rows(self, count: int, height: float, to_the_end: bool = False) -> None:
        bottom = self._top + count * height
        while self._waiting and (to_the_end or self._waiting[0][0] <= bottom):
            middle, _, switch = heappop(self._waiting)
            below = min(max(int((middle - self._top) / height), 0), count - 1) if height else 0
            self._switches.add(
                switch._replace(at=(self._number + below, switch.at[1]), hidden=switch.hidden or not height)
            )
        self._top, self._number = bottom, self._number + count

    def _take(self, holder: Element, left: float, top: float, stays: bool = False) -> None:
        for shape in list(holder.iter(DRAW + "control")):
            control = self._controls.get(shape.get(DRAW + "control", ""))
            if control is None or control.tag not in SWITCHES:
                continue
            x, y, height = (points(shape.get(SVG + name)) or 0 for name in ("x", "y", "height"))
            place, is_hidden = (0, self._column(left + x + _BOX_MIDDLE)), shape.get(DRAW + "display") == "none"
            switch = Toggle(place, state_of(control), control.get(FORM + "label", ""), is_hidden)
            self._taken += 1
            heappush(self._waiting, (top + (0 if stays else y + height / 2), self._taken, switch))
            next(shape.iterancestors()).remove(shape)

    def _column(self, x: float) -> int:
        at = max(bisect_right(self._lefts, x) - 1, 0)
        return min(self._firsts[at] + max(int((x - self._lefts[at]) / (self._widths[at] or 1)), 0), LAST_COLUMN)

    def _size(self, element: Element, family: str, name: str, usual: float) -> float:
        if family == "table-column" and element.get(TABLE + "visibility", "visible") != "visible":
            return 0.0
        size = points(self._styles.get(family, element.get(TABLE + "style-name")).values.get(STYLE + name))
        return float(size if size and size > 0 else usual)
