"""The holes that hidden or covered words leave in their lines. The layout would take them for gutters."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from unabridged.layout.geometry import Line
from unabridged.layout.rows import LEAST_GUTTER, pieces
from unabridged.readers.pdf.places import Places

#: In ems: a space, and the heights above its baseline between which a word on the same line has its middle.
_SPACE, _LOWEST, _HIGHEST = 0.3, -0.1, 0.7
#: A page with more holes is no running text.
_MOST_HOLES = 500


def closed(lines: Sequence[Line], unseen: Sequence[Line]) -> list[Line]:
    """The lines, with the words beside each hole stretched over it, as far as any that are typed into it."""
    places = Places(lines)
    starts, ends = [list(line.starts) for line in lines], [list(line.ends) for line in lines]
    for _, hole in pieces(unseen)[:_MOST_HOLES]:
        words = sorted(_around(places, hole))
        beside = [not hole.left < (start + end) / 2 < hole.right for start, end, _, _ in words]
        if not any(beside):
            continue
        for ((_, end, at, word), (start, *_)), sides in zip(pairwise(words), pairwise(beside), strict=True):
            if any(sides):
                ends[at][word] = max(end, start - _SPACE * hole.size)
        (start, _, at, word), (_, end, last_at, last) = words[0], words[-1]
        starts[at][word] = min(start, hole.left)
        ends[last_at][last] = max(end, hole.right)
    return [line.changed(starts=starts[at], ends=ends[at]) for at, line in enumerate(lines)]


def _around(places: Places, hole: Line) -> Iterator[tuple[float, float, int, int]]:
    """The words in and beside it: the start and end of each, the index of its line, and its own."""
    reach = LEAST_GUTTER * hole.size
    for at in places.between(hole.baseline - _HIGHEST * hole.size, hole.baseline - _LOWEST * hole.size):
        line = places.lines[at]
        for word, (start, end) in enumerate(zip(line.starts, line.ends, strict=True)):
            if start < hole.right + reach and hole.left - reach < end:
                yield start, end, at, word
