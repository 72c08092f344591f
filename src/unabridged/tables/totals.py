"""Finds a total that its column nearly gives.

A total that is far from its column's sum tells nothing, since it may be an average, or a sum of other rows. One that is
off by a last digit or two is rounded. Between those lies what a lost, shifted or wrongly signed figure leaves.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from unabridged.tables.amounts import value_of

#: The most rows that a total is taken to sum, and the fewest figures that make a sum no chance.
_MOST_ADDENDS, _FEWEST_ADDENDS = 40, 3
#: A sum is near if it is off by at most this share of the total.
_NEAR = 0.1
#: A smaller total, in units of its last digit, meets a sum by chance.
_LEAST_TOTAL = 200
_is_total = re.compile(r"(?i)(?:grand |sub-?)?total|totaal|summe|gesamt|合计|总计|合計|итого").match


class _Column:
    """A column's figures, with their running sums. An empty cell, or one of words, counts as zero."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.values = [value_of(text) if text and "%" not in text else None for text in texts]
        self._sums = list(accumulate((value or 0.0 for value in self.values), initial=0.0))

    def step(self, row: int) -> float:
        """The worth of the last digit of this row's figure."""
        decimals = re.search(r"\.(\d+)|,(\d\d?)(?!\d)", self.texts[row])
        return 10.0 ** -len(decimals[1] or decimals[2]) if decimals else 1.0

    def addends(self, rows: range) -> list[float]:
        return [value for value in self.values[rows.start : rows.stop] if value]

    def shortfall(self, rows: range) -> float:
        """What these rows lack of the total that stands just under them."""
        return (self.values[rows.stop] or 0.0) - (self._sums[rows.stop] - self._sums[rows.start])

    def adds_up(self, rows: range) -> bool:
        """Whether these rows give the total, to within one last digit."""
        return round(abs(self.shortfall(rows)) / self.step(rows.stop), 1) <= 1

    def adds_up_but_for_rounding(self, rows: range) -> bool:
        """The same, where each figure and the total may be off by half of that digit."""
        return round(abs(self.shortfall(rows)) / self.step(rows.stop), 1) <= (len(rows) + 1) / 2


def failed_total(labels: Sequence[str], columns: Sequence[Sequence[str]]) -> str:
    """The first total that seems to sum a misread column, or an empty string."""
    totals = [row for row, label in enumerate(labels) if _is_total(label)]
    figures = [_Column(texts[: totals[-1] + 1]) for texts in columns] if totals else []
    for before, row in pairwise([-1, *totals]):
        tested = [column for column in figures if abs(column.values[row] or 0) >= _LEAST_TOTAL * column.step(row)]
        runs = [range(top, row) for top in range(max(row - _MOST_ADDENDS, 0), row - 1)]
        failed = [column for column in tested if not any(map(column.adds_up_but_for_rounding, runs))]
        sound = [column for column in tested if column not in failed]
        if sound:  # they show which rows are summed, from the last total on
            runs = [run for run in runs if run.start >= before and all(column.adds_up(run) for column in sound)]
        else:
            runs = [range(before + 1, row)] if len(tested) == 1 and before < 0 else []
        for column in failed:
            if any(_is_misread(column, run, figures, is_sure=bool(sound)) for run in runs):
                return column.texts[row]
    return ""


def _is_misread(column: _Column, run: range, columns: Sequence[_Column], *, is_sure: bool) -> bool:
    """Whether the sum is near the total, or one misread figure explains it. `is_sure`: the run is what is summed."""
    addends, lack = column.addends(run), column.shortfall(run)
    if len(addends) >= _FEWEST_ADDENDS and abs(lack) <= _NEAR * abs(column.values[run.stop] or 0):
        return True
    half = column.step(run.stop) / 2
    has_lost_sign = any(value > 0 and abs(lack + 2 * value) < half for value in addends)
    gaps = [row for row in run if not column.texts[row]]
    is_shifted = any(abs(lack - (other.values[row] or 0)) < half for other in columns for row in gaps)
    return is_sure and len(addends) > 1 and (has_lost_sign or is_shifted)
