"""Learns how far apart a workbook keeps the values that are neighbours in a report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from unabridged.template.linking.cells import Spot
from unabridged.template.model import Table

#: Rows down and columns across; or else one of the two below.
_Offset = tuple[int, int]
#: Cells that are further apart than this many rows or columns are only on the same sheet.
_REACH = 24
_SAME_SHEET, _ELSEWHERE = (_REACH + 1, 0), (_REACH + 2, 0)
#: What is assumed counts as much as this many pairs that are seen.
_PRIOR_PAIRS = 4
_USUAL_OFFSETS = 8


class Relation(NamedTuple):
    """How a value follows another: in a table's row or column, from one row's end to the next row, or in prose."""

    kind: Literal["row", "column", "wrap", "prose"]
    table: Table | None


def _assumed(near: float) -> dict[_Offset, float]:
    """The likelihood of each offset, where the share `near` of all pairs lie a few cells on, across or down."""
    ahead = {offset: near / 2 * 0.5**step for step in range(1, 7) for offset in ((0, step), (step, 0))}
    return {**ahead, _SAME_SHEET: (1 - near) / 2, _ELSEWHERE: (1 - near) / 2}


_ASSUMED = {"row": _assumed(0.7), "column": _assumed(0.7), "wrap": _assumed(0.2), "prose": _assumed(0.2)}


class Offsets:
    """How likely each offset between two cells is: for each table, and failing that for the whole report."""

    def __init__(self, cells: int, sheet_sizes: Mapping[int, int]) -> None:
        self._cells, self._sheet_sizes = cells, sheet_sizes
        self.learn(())

    def learn(self, pairs: Iterable[tuple[Relation, Spot, Spot]]) -> None:
        self._seen: dict[Relation, Counter[_Offset]] = defaultdict(Counter)
        for relation, first, second in pairs:
            for key in {relation, relation._replace(table=None)}:
                self._seen[key][_offset(first, second)] += 1
        self._shares, self.usual = cache(self._shares_of), cache(self._usual)

    def odds(self, relation: Relation, first: Spot, second: Spot) -> float:
        """How many times likelier the second cell is than any other, given the first."""
        shares = self._shares(relation)
        if first.sheet != second.sheet:
            return shares[_ELSEWHERE]
        on_sheet = shares[_SAME_SHEET] * self._cells / (self._sheet_sizes[first.sheet] or 1)
        near = shares.get((second.row - first.row, second.column - first.column), 0)
        is_near = abs(second.row - first.row) <= _REACH
        return shares[_ELSEWHERE] + on_sheet + near * is_near * self._cells

    def _shares_of(self, relation: Relation) -> dict[_Offset, float]:
        prior = self._shares(relation._replace(table=None)) if relation.table else _ASSUMED[relation.kind]
        seen = self._seen.get(relation, Counter())
        total = seen.total() + _PRIOR_PAIRS
        shares = {offset: (seen[offset] + _PRIOR_PAIRS * prior.get(offset, 0)) / total for offset in (*prior, *seen)}
        return shares | {far: max(shares[far], 0.02) for far in (_SAME_SHEET, _ELSEWHERE)}

    def _usual(self, relation: Relation) -> list[_Offset]:
        shares = self._shares(relation)
        near = (offset for offset in shares if offset[0] <= _REACH)
        return sorted(near, key=shares.__getitem__, reverse=True)[:_USUAL_OFFSETS]


def _offset(first: Spot, second: Spot) -> _Offset:
    if first.sheet != second.sheet:
        return _ELSEWHERE
    down, across = second.row - first.row, second.column - first.column
    return (down, across) if max(abs(down), abs(across)) <= _REACH else _SAME_SHEET
