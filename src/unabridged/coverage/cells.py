"""A cell can be yielded only once, so a row that comes twice can't make up for one that is lost."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from operator import lt
from typing import NamedTuple

from unabridged.model import Grid

#: A cell is looked for among at least this many before it, so that memory stays flat.
_RECENT_CELLS = 50_000


class _Batch(NamedTuple):
    numbers: Sequence[int]
    columns: Sequence[int]
    rows: Sequence[Sequence[str]]

    @property
    def slots(self) -> int:
        return len(self.numbers) * len(self.columns)

    def cells(self) -> Iterator[int]:
        """The value is part of a cell's identity, since a file may store two for one address, and both come out."""
        for number, row in zip(self.numbers, self.rows, strict=True):
            yield from [hash((number, *cell)) for cell in zip(self.columns, row, strict=True) if cell[1]]


class Taken:
    """The cells of a sheet that came out last. They are looked at only when the rows' numbers stop rising."""

    def __init__(self) -> None:
        self._bottom = self._slots = 0
        self._waiting: deque[_Batch] = deque()
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def repeats(self, grid: Grid) -> int:
        """Enter a grid, and count its cells that have come out before."""
        batch = _Batch(grid.numbers, grid.columns, grid.rows)
        is_new = all(map(lt, [self._bottom, *batch.numbers], batch.numbers))
        self._bottom = max([self._bottom, *batch.numbers[-1:]] if is_new else [self._bottom, *batch.numbers])
        if is_new:
            self._waiting.append(batch)
            self._slots += batch.slots
            while self._slots - self._waiting[0].slots >= _RECENT_CELLS:
                self._slots -= self._waiting.popleft().slots
            return 0
        while self._waiting:
            self._enter(self._waiting.popleft())
        self._slots = 0
        return self._enter(batch)

    def _enter(self, batch: _Batch) -> int:
        if len(self._newer) >= _RECENT_CELLS:
            self._older, self._newer = self._newer, set()
        cells = list(batch.cells())
        new = set(cells) - self._newer - self._older
        self._newer |= new
        return len(cells) - len(new)


def repeated_points(source: Iterable[str], out: Iterable[str]) -> int:
    """How many of a chart's values came out more often than they are stored. A point has no address to go by."""
    stored = Counter(map(str.strip, source))
    return sum(count for value, count in (Counter(map(str.strip, out)) - stored).items() if value in stored)
