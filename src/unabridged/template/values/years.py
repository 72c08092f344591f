"""Tells a year from a figure that looks like one, such as a count of 2,057, which must never become a label."""

import re
from collections.abc import Iterable, Mapping

from unabridged.model import Block, SheetCell
from unabridged.tables.cell_labels import Kind, kind_of
from unabridged.tables.sheet_cells import SheetCells
from unabridged.template.values.label_text import read_label

_YEAR = re.compile(r"(?:19|20)\d\d")
_OVER_YEARS = re.compile(r"(?i)\b(?:year|jahr|année|año|[fc]y|fiscal|end(?:ed|ing))\W*$")
#: A number with no year beside it is taken for one only within these years.
_LIKELY = range(1990, 2041)


class CellsWithYears(SheetCells):
    """A sheet's cells, in which a figure that looks like a year is shown with a point: 2057.0."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        super().__init__(blocks)
        self._rows: dict[int, Mapping[int, SheetCell]] = {}

    def row(self, number: int) -> Mapping[int, SheetCell]:
        if number not in self._rows:
            self._rows[number] = {
                at: cell._replace(shown=f"{cell.shown}.0") if _looks_so(cell) and not self._is_year(cell) else cell
                for at, cell in super().row(number).items()
            }
        return self._rows[number]

    def _is_year(self, cell: SheetCell) -> bool:
        row = super().row(cell.row)
        above, below = (SheetCells.row(self, cell.row + step).get(cell.column) for step in (-1, 1))
        # A year may stand over several columns, merged or not.
        left, right = (
            next(filter(None, (row.get(cell.column + step * n) for n in range(1, 14))), None) for step in (-1, 1)
        )
        over = read_label(above.shown).period if above and not _is_figure(above) else None
        if over and over.year and over.unit != "year":
            return False
        is_among_figures = _is_figure(left) or _is_figure(right)
        if not is_among_figures and (_is_next(cell, left) or _is_next(cell, right)):
            return True
        if above and _OVER_YEARS.search(above.shown):
            return True
        if _is_figure(above) or (above and _is_figure(below)) or _is_figure(left):
            return False
        if not left or (above and below and _is_next(cell, above) and _is_next(cell, below)):
            return int(cell.shown) in _LIKELY or _is_next(cell, above) or _is_next(cell, below)
        if is_among_figures:
            return any(_looks_so(one) and _is_next(cell, one) for one in (above, below) if one)
        return not above and int(cell.shown) in _LIKELY


def _looks_so(cell: SheetCell) -> bool:
    return len(cell.shown) == 4 and bool(_YEAR.fullmatch(cell.shown))


def _is_figure(cell: SheetCell | None) -> bool:
    return kind_of(cell) is Kind.FIGURE


def _is_next(year: SheetCell, other: SheetCell | None) -> bool:
    """Whether a cell goes on a run of periods: the same year, the next, the next round one, or a period in words."""
    if not other or not _looks_so(other):
        return kind_of(other) is Kind.PERIOD
    step = abs(int(other.shown) - int(year.shown))
    return step <= 1 or (step in (5, 10) and int(year.shown) % 5 == 0)
