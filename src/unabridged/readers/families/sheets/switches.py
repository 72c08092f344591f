"""Check boxes and option buttons, which float over a sheet, as text in the cells that they lie on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import NamedTuple

from unabridged.model import SheetCell, Span
from unabridged.model.spans import GENERATED, HIDDEN
from unabridged.readers.families.sheets.marks import RichText, moved
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.regions import Row, rows_of

#: By a control's state: off, on or mixed.
SIGNS = "☐☒▣"
#: Of a row, in points.
USUAL_HEIGHT = 15.0
_TALLEST_ROWS = 64


class Switch(NamedTuple):
    """A check box or an option button, and the cell that it lies on."""

    at: Position
    state: int
    caption: str = ""
    hidden: bool = False


def middle_row(top: int, bottom: int, start: float, end: float, heights: Mapping[int, float]) -> tuple[int, bool]:
    """The row at half a control's height, and whether it has no height, as when its rows are hidden.

    It reaches from `start` points down the row `top` to `end` points down the row `bottom`.
    """
    rows = range(top, min(max(top, bottom), top + _TALLEST_ROWS) + 1)
    shares = (end if row == bottom else heights.get(row, USUAL_HEIGHT) for row in rows)
    covered = list(accumulate(max(share - start * (at == 0), 0) for at, share in enumerate(shares)))
    return rows[bisect_left(covered, covered[-1] / 2)], not covered[-1]


class Switches:
    """Merges a sheet's check boxes and option buttons into its rows, as those stream past."""

    def __init__(self, found: Iterable[Switch] = ()) -> None:
        self._waiting: list[tuple[Position, int, Switch]] = []
        self._order = count()
        for switch in found:
            self.add(switch)

    def add(self, switch: Switch) -> None:
        heappush(self._waiting, (switch.at, next(self._order), switch))

    def into(self, rows: Iterable[Row]) -> Iterator[Row]:
        """All of a sheet's rows, with the controls merged in."""
        yield from self.among(rows)
        yield from self.rest()

    def among(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Some of the rows, with the controls down to the last of them merged in."""
        for row in rows:
            if self._waiting and self._waiting[0][0][0] <= row.number:
                yield from _rows(row.cells(row.number), self._down_to(row.number), [row.number] * row.hidden)
            else:
                yield row

    def rest(self) -> list[Row]:
        """Rows for the controls that lie below all the rows so far."""
        return _rows((), self._down_to(None), ())

    def _down_to(self, number: int | None) -> Iterator[Switch]:
        while self._waiting and (number is None or self._waiting[0][0][0] <= number):
            yield heappop(self._waiting)[2]


def _rows(cells: Iterable[SheetCell], switches: Iterable[Switch], hidden: Sequence[int]) -> list[Row]:
    by_place = {cell[:2]: cell for cell in cells}
    groups: dict[Position, list[Switch]] = {}
    for switch in switches:
        groups.setdefault(switch.at, []).append(switch)
    for at, group in groups.items():
        state = group[0].state
        cell = by_place.get(at) or SheetCell(*at, "", bool(state) if len(group) == 1 and state < 2 else None)
        by_place[at] = cell._replace(shown=_before(group, cell.shown))
    return rows_of(by_place.values(), hidden)


def _before(switches: Sequence[Switch], text: str) -> RichText:
    """The cell's text after its controls, which are marked as generated since they are no value of the sheet."""
    labels, spans, at = [], [], 0
    for switch in switches:
        labels.append(label := " ".join([SIGNS[switch.state], *switch.caption.split()]))
        spans += [Span(at, at + len(label), *HIDDEN)] * switch.hidden
        at += len(label) + 1
    # A caption must not run into the cell's own text.
    shown = RichText(" ".join(labels) + ("\n" if switches[-1].caption.strip() else " ") * bool(text) + text)
    shown.spans = [Span(0, at - 1, *GENERATED), *spans, *moved(getattr(text, "spans", ()), at)]
    shown.camouflaged = moved(getattr(text, "camouflaged", ()), at)
    return shown
