"""Finds the shapes of words in a grey image: low, wide clusters of upright strokes.

Only edges are looked at, so light type on a dark ground, shading and rules make no difference. A mask is one integer
with a bit for each pixel, row after row, which Python shifts and combines far faster than Pillow filters an image.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image, ImageChops

#: Words are found whose small letters are this many pixels high.
_LOWEST, _HIGHEST = 4, 20
#: Strokes this many pixels apart are in one word, which is at least as wide.
_GAP = 8
#: A straight edge of this many pixels is a rule, or the side of a box.
_UPRIGHT_RULE, _LEVEL_RULE = 28, 40
#: A word has at least this many strokes for each length of its own height.
_LEAST_STROKES = 1.1
#: A skewed line rises by at most this share of its width.
_STEEPEST = 0.2
_STROKES_PER_LETTER = 1.5
#: Empty bits after each row, so that nothing spreads from one row into the next.
_MARGIN = 2 * _GAP


class WordShape(NamedTuple):
    """A word, or some that stand close together, in pixels."""

    left: int
    top: int
    right: int
    bottom: int
    height: float  # its mean, which is little more than that of small letters
    letters: float  # a rough count


class Shapes(NamedTuple):
    """The words of an image, and how much else it has."""

    words: list[WordShape]
    share: float  # of the edges, but for rules, that are in words
    edges: int  # in pixels


def find(image: Image.Image, contrast: int) -> Shapes:
    """The words whose edges are steps of more than `contrast` grey levels."""
    width, height = image.width - 1, image.height - 1
    row = (width + _MARGIN + 7) // 8 * 8
    here, right, below = (image.crop((x, y, width + x, height + y)) for x, y in ((0, 0), (1, 0), (0, 1)))

    def mask(steps: Image.Image) -> int:
        bits = steps.point([0] * (contrast + 1) + [255] * (255 - contrast), "1")
        return int.from_bytes(bits.crop((0, 0, row, height)).tobytes())

    darker, lighter = mask(ImageChops.subtract(here, right)), mask(ImageChops.subtract(right, here))
    level = mask(ImageChops.difference(here, below))
    upright_rules = _opened(darker, row, _UPRIGHT_RULE) | _opened(lighter, row, _UPRIGHT_RULE)
    rules = _grown(upright_rules, 1, 1) | _grown(_opened(level, 1, _LEVEL_RULE), row, 1)
    upright = (darker | lighter) & ~rules
    edges = upright | level & ~rules
    joined = _opened(_shrunk(_spread(upright, 1, _GAP), 1, _GAP), 1, _GAP)
    strokes = f"{darker & upright & ~(darker >> 1):0{row * height}b}"
    words, inside = [], bytearray(b"0") * (row * height)
    for runs in _components(f"{joined:0{row * height}b}0", row):
        if word := _word(runs, strokes, row):
            words.append(word)
            for start, end in runs:
                inside[start:end] = b"1" * (end - start)
    in_words = edges & _grown(_grown(int(inside, 2), 1, 3), row, 3)
    return Shapes(words, in_words.bit_count() / max(edges.bit_count(), 1), edges.bit_count())


def _word(runs: list[tuple[int, int]], strokes: str, row: int) -> WordShape | None:
    top, bottom = runs[0][0] // row, runs[-1][0] // row + 1
    if bottom - top < _LOWEST:
        return None
    left, right = min(start % row for start, _ in runs), max(end % row for _, end in runs)
    width, area = right - left, sum(end - start for start, end in runs)
    height = area / width
    if not _LOWEST <= height <= min(_HIGHEST, width) or bottom - top > 2 * height + _STEEPEST * width:
        return None
    crossed = sum(strokes.count("1", start, end) for start, end in runs) / height
    if crossed < _LEAST_STROKES * width / height:
        return None
    return WordShape(left, top, right, bottom, height, crossed / _STROKES_PER_LETTER)


def _components(bits: str, row: int) -> Iterable[list[tuple[int, int]]]:
    """The connected components of a mask, each as its runs of set bits in order."""
    runs: list[tuple[int, int]] = []
    parents: list[int] = []

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    end = first_above = 0
    while (start := bits.find("1", end)) >= 0:
        end = bits.find("0", start)
        parents.append(own := len(runs))
        runs.append((start, end))
        while runs[first_above][1] <= start - row:
            first_above += 1
        above = first_above
        while runs[above][0] < end - row:
            parents[root(above)] = own
            above += 1
    found = defaultdict(list)
    for at, run in enumerate(runs):
        found[root(at)].append(run)
    return found.values()


# Morphology along one axis: `step` is 1 for rows, and the length of a row for columns.


def _spread(mask: int, step: int, length: int) -> int:
    """Dilation by a line of `length` pixels."""
    while length > 1:
        mask |= mask << (length // 2 * step)
        length -= length // 2
    return mask


def _shrunk(mask: int, step: int, length: int) -> int:
    """Erosion by the same line."""
    while length > 1:
        mask &= mask >> (length // 2 * step)
        length -= length // 2
    return mask


def _opened(mask: int, step: int, length: int) -> int:
    """The runs that have at least this length."""
    return _spread(_shrunk(mask, step, length), step, length)


def _grown(mask: int, step: int, reach: int) -> int:
    return _spread(mask, step, 2 * reach + 1) >> (reach * step)
