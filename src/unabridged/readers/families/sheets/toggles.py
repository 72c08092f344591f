"""Toggles: the check boxes and option buttons that float over a sheet, shown as text in the cells that they lie on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import NamedTuple

from unabridged.model import SheetCell, Span
from unabridged.model.spans import GENERATED, HIDDEN
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.regions import Row, rows_of
from unabridged.readers.families.sheets.rich_text import RichText, moved

#: By a control's state: off, on or mixed.
SIGNS = "☐☒▣"
#: Of a row, in points.
USUAL_HEIGHT = 15.0
_TALLEST_ROWS = 64


class Toggle(NamedTuple):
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


class Toggles:
    """Merges a sheet's check boxes and option buttons into its rows, as those stream past."""

    def __init__(self, found: Iterable[Toggle] = ()) -> None:
        self._waiting: list[tuple[Position, int, Toggle]] = []
        self._order = count()
        for toggle in found:
            self.add(toggle)

    def add(self, toggle: Toggle) -> None:
        heappush(self._waiting, (toggle.at, next(self._order), toggle))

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

    def _down_to(self, number: int | None) -> Iterator[Toggle]:
        while self._waiting and (number is None or self._waiting[0][0][0] <= number):
            yield heappop(self._waiting)[2]


def _rows(cells: Iterable[SheetCell], toggles: Iterable[Toggle], hidden: Sequence[int]) -> list[Row]:
    by_place = {cell[:2]: cell for cell in cells}
    groups: dict[Position, list[Toggle]] = {}
    for toggle in toggles:
        groups.setdefault(toggle.at, []).append(toggle)
    for at, group in groups.items():
        state = group[0].state
        cell = by_place.get(at) or SheetCell(*at, "", bool(state) if len(group) == 1 and state < 2 else None)
        by_place[at] = cell._replace(shown=_before(group, cell.shown))
    return rows_of(by_place.values(), hidden)


def _before(toggles: Sequence[Toggle], text: str) -> RichText:
    """The cell's text after its controls, which are marked as generated since they are no value of the sheet."""
    labels, spans, at = [], [], 0
    for toggle in toggles:
        labels.append(label := " ".join([SIGNS[toggle.state], *toggle.caption.split()]))
        spans += [Span(at, at + len(label), *HIDDEN)] * toggle.hidden
        at += len(label) + 1
    # A caption must not run into the cell's own text.
    shown = RichText(" ".join(labels) + ("\n" if toggles[-1].caption.strip() else " ") * bool(text) + text)
    shown.spans = [Span(0, at - 1, *GENERATED), *spans, *moved(getattr(text, "spans", ()), at)]
    shown.camouflaged = moved(getattr(text, "camouflaged", ()), at)
    return shown


#: How their class ids start.
_CLASSES = ("8BD21D40", "8BD21D50", "8BD21D60")
#: The bytes that each property takes in the data block, in the order of their bits, as far as the group's name.
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
_SIZE, _VALUE, _CAPTION = 8, 22, 23
_COMPRESSED = 1 << 31


def is_activex_toggle(class_id: str) -> bool:
    """Whether the class id is that of a check box, an option button or a toggle button."""
    return class_id.lstrip("{").upper().startswith(_CLASSES)


def activex_state(value: str) -> int:
    """The state that a control's Value property stands for: 0 for off, 1 for on, and 2 for mixed."""
    return {"0": 0, "1": 1}.get(value, 2)


def activex_from_stream(data: bytes) -> tuple[int, str] | None:
    """The state and caption in an ActiveX control's stream ([MS-OFORMS] 2.2.5). None if it is no toggle."""
    if not is_activex_toggle(data[:4][::-1].hex()):
        return None
    fields = Fields(data, BIFF8, at=20)
    mask, properties = fields.number(8), {}
    for bit, size in enumerate(_SIZES):
        if mask >> bit & 1 and size:
            properties[bit] = fields.skip(-fields.at % size).number(size)
    fields.skip(-fields.at % 4 + 8 * (mask >> _SIZE & 1))
    value, caption = (_string(fields, properties.get(bit, 0)) for bit in (_VALUE, _CAPTION))
    return activex_state(value), caption


def _string(fields: Fields, count: int) -> str:
    data = fields.skip(-fields.at % 4).take(count & ~_COMPRESSED)
    return data.decode("latin-1" if count & _COMPRESSED else "utf-16-le", "replace")
