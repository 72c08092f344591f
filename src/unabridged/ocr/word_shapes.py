"""Finds the shapes of words in a grey image: low, wide clusters of upright strokes.

Only edges are looked at, so light type on a dark ground, shading and rules make no difference.
"""

from typing import NamedTuple

from PIL import Image, ImageChops

from unabridged.ocr.masks import Raster, Run

#: Words are found whose small letters are this many pixels high.
_LOWEST, _HIGHEST = 4, 20
#: Strokes this many pixels apart are in one word, which is at least as wide.
_GAP = 8
#: A straight edge of this many pixels is a rule, or the side of a box.
_UPRIGHT_RULE, _LEVEL_RULE = 28, 40
#: A word has at least this many strokes for each length of its own height.
_LEAST_STROKES = 1.1
#: Its strokes start or turn this many times each. Those of hatching and of a bar code only start.
_LEAST_BENDS = 1.15
#: A skewed line rises by at most this share of its width.
_STEEPEST = 0.2
_STROKES_PER_LETTER = 1.5
#: Ascenders, accents and stops lie within this many pixels of their word.
_REACH = 3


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
    """The words whose edges are steps of more than `contrast` grey levels. None where most edges are far from any."""
    width, height = image.width - 1, image.height - 1
    raster = Raster((width, height), 2 * _GAP)
    here, right, below = (image.crop((x, y, raster.row + x, height + y)) for x, y in ((0, 0), (1, 0), (0, 1)))
    steps = ImageChops.subtract(here, right), ImageChops.subtract(right, here), ImageChops.difference(here, below)
    darker, lighter, level = (raster.where(each, contrast + 1) for each in steps)
    upright_rules = raster.opened(darker, 1, _UPRIGHT_RULE) | raster.opened(lighter, 1, _UPRIGHT_RULE)
    rules = raster.grown(upright_rules, 1, 0) | raster.grown(raster.opened(level, _LEVEL_RULE, 1), 0, 1)
    upright = (darker | lighter) & ~rules
    edges = upright | level & ~rules
    joined = raster.opened(raster.closed(upright, _GAP, 1), _GAP, 1)
    near = edges & raster.grown(raster.opened(joined, _GAP, _LOWEST - 1), 2 * _REACH, 2 * _REACH)
    if 2 * near.bit_count() <= edges.bit_count():
        return Shapes([], 0, edges.bit_count())
    sides = darker & upright & ~(darker >> 1)
    strokes, bends = raster.digits(sides), raster.digits(sides & ~(sides >> raster.row))
    words, inside = [], bytearray(b"0") * len(strokes)
    for runs in raster.components(joined):
        if word := _word(runs, strokes, bends, raster):
            words.append(word)
            for start, end in runs:
                inside[start:end] = b"1" * (end - start)
    in_words = edges & raster.grown(int(inside, 2), _REACH, _REACH)
    return Shapes(words, in_words.bit_count() / max(edges.bit_count(), 1), edges.bit_count())


def _word(runs: list[Run], strokes: str, bends: str, raster: Raster) -> WordShape | None:
    """The word that a component is. `strokes` has one side of each stroke, and `bends` where those start or turn."""
    if len(runs) < _LOWEST:
        return None
    left, top, right, bottom = raster.box(runs)
    width, area = right - left, sum(end - start for start, end in runs)
    height = area / width
    if not _LOWEST <= height <= min(_HIGHEST, width) or bottom - top > 2 * height + _STEEPEST * width:
        return None
    crossed = sum(strokes.count("1", start, end) for start, end in runs) / height
    if crossed < _LEAST_STROKES * width / height:
        return None
    if sum(bends.count("1", start, end) for start, end in runs) < _LEAST_BENDS * crossed:
        return None
    return WordShape(left, top, right, bottom, height, crossed / _STROKES_PER_LETTER)
