"""Columns without rules: the gutters that run down between phrases."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from unabridged.layout.tables.phrases import FIGURE_GAP, Phrase, Row

#: The most phrases that may cross a gutter, as a share of those in the thinner column beside it.
CROSSING = 0.34
#: In ems: how much wider a space is in type of fixed width.
FIXED_WIDTH_EXTRA = 0.3


class Columns:
    """Gutters, from left to right."""

    def __init__(self, gutters: Sequence[tuple[float, float]]) -> None:
        self.gutters = gutters
        self.starts = [start for start, _ in gutters]
        self.ends = [end for _, end in gutters]
        self.count = len(gutters) + 1

    def reach(self, left: float, right: float) -> tuple[int, int]:
        """The first and last column that a stretch touches. One that lies in a gutter stands over both sides."""
        first, last = bisect_right(self.starts, left), bisect_left(self.ends, right)
        return (first, last) if first <= last else (last, first)

    def of(self, phrase: Phrase) -> int:
        """The first column of its reach."""
        first, last = bisect_right(self.starts, phrase.left), bisect_left(self.ends, phrase.right)
        return first if first <= last else last

    def parted(self, row: Row) -> Row:
        """Cuts its phrases where a space that is wider than usual lies over a gutter."""
        found = []
        for phrase in row:
            if len(phrase.words) == 1 or bisect_right(self.starts, phrase.left) == bisect_left(self.ends, phrase.right):
                found.append(phrase)
            else:
                found += phrase.parted(self._cuts(phrase))
        return found

    def _cuts(self, phrase: Phrase) -> list[int]:
        starts, ends = phrase.source.starts, phrase.source.ends
        least = FIGURE_GAP * phrase.size + (FIXED_WIDTH_EXTRA * phrase.size if phrase.look.fixed_width else 0)
        return [
            word - phrase.first
            for word in range(phrase.first + 1, phrase.stop)
            if starts[word] - ends[word - 1] > least
            and self.reach(starts[word - 1], ends[word - 1])[1] < self.reach(starts[word], ends[word])[0]
        ]


def find_columns(rows: Sequence[Row]) -> Columns:
    """A gutter has to part two phrases of some row: a left-set heading and its right-set figures are one column."""
    rows = [row for row in rows if len(row) > 1]
    columns = Columns(_valleys(rows))
    while columns.gutters:
        idle = _idle_gutters(rows, columns)
        if not idle:
            break
        # Of a run of idle gutters, closing the narrowest may put the next to work.
        width = {index: columns.ends[index] - columns.starts[index] for index in idle}
        closed = {i for i in idle if all(width[i] <= width.get(other, width[i]) for other in (i - 1, i + 1))}
        columns = Columns([gutter for index, gutter in enumerate(columns.gutters) if index not in closed])
    return columns


def _idle_gutters(rows: Sequence[Row], columns: Columns) -> set[int]:
    idle = set(range(len(columns.gutters)))
    for row in rows:
        reaches = [columns.reach(phrase.left, phrase.right) for phrase in row]
        idle -= {last for (_, last), (first, _) in pairwise(reaches) if last + 1 == first}
        if not idle:
            break
    return idle


def _valleys(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """The stretches that few phrases cover, between two that many do."""
    lefts = sorted([phrase.left for row in rows for phrase in row])
    rights = sorted([phrase.right for row in rows for phrase in row])
    valleys = []
    opened = closed = peak = 0
    floor: int | None = None
    stretch = (0.0, 0.0)
    while opened < len(lefts) and closed < len(rights):
        left, right = lefts[opened], rights[closed]
        if left == right:
            opened, closed = opened + 1, closed + 1
        elif left < right:  # up to a crest
            opened = bisect_left(lefts, right, opened + 1)
            cover = opened - closed
            if floor is not None and cover > floor and floor <= CROSSING * cover:
                valleys.append(stretch)
                floor, peak = None, 0
            peak = max(peak, cover)
        else:  # down to a trough
            closed = bisect_left(rights, left, closed + 1)
            cover, start = opened - closed, rights[closed - 1]
            is_lowest = floor is None or cover < floor or (cover == floor and left - start > stretch[1] - stretch[0])
            if is_lowest and cover <= CROSSING * peak:
                floor, stretch = cover, (start, left)
    return valleys
