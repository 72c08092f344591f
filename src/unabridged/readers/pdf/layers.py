"""Where a page's own text and OCR's cover the same words, one of them gives way."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from unabridged.layout.geometry import Line, Pane
from unabridged.model import Rectangle

#: Words are filed under squares of this side, in points.
_SQUARE = 32
#: Two readings of one word have this share of their letters in common.
_ALIKE = 0.5


def words_of(panes: Sequence[Pane]) -> Iterator[tuple[str, Rectangle]]:
    """Each with its box on the page as it is shown."""
    for pane in panes:
        for line in pane.lines:
            yield from _placed(pane, line)


def without_doubles(pane: Pane, native: Sequence[Pane]) -> Pane:
    """OCR's pane, less the words that a text layer has. A stamp that only lies over a word does not cost it."""
    near = _index(native)
    return _filtered(pane, lambda word, box: not any(_is_alike(word, other) for other in near(box)))


def uncovered(native: Sequence[Pane], pane: Pane) -> list[Pane]:
    """The page's own text, less the words in whose place OCR read something."""
    near = _index([pane])
    return [_filtered(own, lambda _, box: not near(box)) for own in native]


def _is_alike(word: str, other: str) -> bool:
    word, other = word.casefold(), other.casefold()
    return word in other or SequenceMatcher(None, word, other).ratio() >= _ALIKE


def _placed(pane: Pane, line: Line) -> Iterator[tuple[str, Rectangle]]:
    for word, start, end in zip(line.words, line.starts, line.ends, strict=True):
        yield word, pane.shown((start, line.top, end, line.bottom))


def _filtered(pane: Pane, keeps: Callable[[str, Rectangle], bool]) -> Pane:
    lines = []
    for line in pane.lines:
        first = 0
        for kept, run in groupby(keeps(*placed) for placed in _placed(pane, line)):
            stop = first + len(list(run))
            if kept:
                lines.append(line.cut(first, stop))
            first = stop
    return pane._replace(lines=lines)


def _index(panes: Sequence[Pane]) -> Callable[[Rectangle], list[str]]:
    """A function that gives the words that touch the middle half of a box."""
    squares = defaultdict(list)
    for word, box in words_of(panes):
        for square in _squares(box):
            squares[square].append((word, box))

    def near(box: Rectangle) -> list[str]:
        x, y = (box[2] - box[0]) / 4, (box[3] - box[1]) / 4
        left, top, right, bottom = middle = box[0] + x, box[1] + y, box[2] - x, box[3] - y
        found = (item for square in _squares(middle) for item in squares.get(square, ()))
        return [word for word, at in found if at[0] <= right and left <= at[2] and at[1] <= bottom and top <= at[3]]

    return near


def _squares(box: Rectangle) -> Iterator[tuple[int, int]]:
    """A word that is larger than any page is filed by its corner alone."""
    left, top, right, bottom = (int(side // _SQUARE) for side in box)
    return ((x, y) for x in range(left, right + 1)[:_SQUARE] for y in range(top, bottom + 1)[:_SQUARE])
