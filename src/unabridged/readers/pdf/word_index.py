"""An index of a page's words by their places."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import add

from unabridged.layout.geometry import Line
from unabridged.model import Rectangle

#: The middle of small letters lies this many ems above the baseline.
_MIDDLE = 0.3


class WordIndex:
    """Finds the lines at some height, and the words that lie in a box."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        ranked = sorted((line.baseline - _MIDDLE * line.size, at) for at, line in enumerate(lines))
        self._heights, self._order = [height for height, _ in ranked], [at for _, at in ranked]
        self._doubled_middles = [list(map(add, line.starts, line.ends)) for line in lines]

    def between(self, top: float, bottom: float) -> list[int]:
        """The indexes of the lines whose middles lie between two heights, from the top."""
        return self._order[bisect_left(self._heights, top) : bisect_right(self._heights, bottom)]

    def within(self, box: Rectangle) -> Iterator[tuple[int, int, int]]:
        """The words whose middles are in the box: for each line its index, and their start and stop in it."""
        left, top, right, bottom = box
        for at in self.between(top, bottom):
            middles = self._doubled_middles[at]
            first, stop = bisect_left(middles, 2 * left), bisect_right(middles, 2 * right)
            if first < stop:
                yield at, first, stop
