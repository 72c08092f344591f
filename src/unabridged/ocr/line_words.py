"""Makes words with boxes from the letters that a model read in a line, by fitting their rough places to its ink."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple
from unicodedata import east_asian_width

import cv2
import numpy as np
from numpy.typing import NDArray

from unabridged.model import Rectangle
from unabridged.ocr import Row, Word

#: These are shares of the height of a line's ink. A wider gap parts two words, though the model read no space.
_WIDEST_GAP = 0.8
#: A typewriter's letters stand this far apart, and a space adds at least as much to the usual gap.
_LOOSEST = _NARROWEST_SPACE = 0.2
#: A mark that is this high may be a letter, and is unread if the model put none within this reach of it.
_LEAST_LETTER, _REACH = 0.45, 0.6
#: In a gap as wide as a space, the model need give one only these odds.
_ODDS_IN_WIDE_GAP = 0.001
#: How far above the baseline the ink goes, as a share of the height from descenders to ascenders.
_ASCENDERS, _SMALL_LETTERS = 0.77, 0.53
_SMALL = frozenset("acegmnopqrsuvwxyz.,:;")
#: A bar or a block fills this share of its box.
_SOLID = 0.9
_UNREAD = "\N{REPLACEMENT CHARACTER}"


class Letter(NamedTuple):
    """A character that a model read, somewhere near the column `x`."""

    text: str
    x: float
    confidence: float
    #: How likely the model finds a space before it, from 0 to 1.
    space: float = 0


def row_of(letters: Sequence[Letter], line: NDArray[np.uint8], matrix: NDArray[np.float64]) -> Row | None:
    """The words in the grey pixels of a line, at the places on the page to which the affine `matrix` takes them."""
    if not (marks := _marks(line)):
        return None
    top, bottom = min(mark[1] for mark in marks), max(mark[3] for mark in marks)
    inked = np.zeros(line.shape[1], bool)
    for left, _, right, _ in marks:
        inked[int(left) : int(right)] = True
    letters = sorted([*letters, *_unread(letters, marks, bottom - top)], key=lambda letter: letter.x)
    words = []
    for spelt, left, right in _words(letters, inked, max(bottom - top, len(line) / 2)):
        own = [mark for mark in marks if mark[0] < right and left < mark[2]] or [(left, top, right, bottom)]
        lefts, tops, rights, bottoms = zip(*own, strict=True)
        box = _placed((max(min(lefts), left), min(tops), min(max(rights), right), max(bottoms)), matrix)
        confidence = math.prod(letter.confidence for letter in spelt)
        words.append(Word("".join(letter.text for letter in spelt), box, confidence))
    if not words:
        return None
    baseline, height = _measures("".join(word.text for word in words), marks, len(line))
    return Row(words, float(matrix[1] @ (line.shape[1] / 2, baseline, 1)), height)


def _marks(line: NDArray[np.uint8]) -> list[Rectangle]:
    """The boxes of the connected pieces of ink, dark or light, that belong to the line."""
    _, ink = cv2.threshold(line, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).mean() > 0.5:
        ink = 1 - ink
    marks: list[Rectangle] = []
    for left, top, width, height, area in cv2.connectedComponentsWithStats(ink)[2][1:].tolist():
        right, bottom = left + width, top + height
        is_cut = top == 0 or bottom == len(line)
        is_of_another_line = is_cut and not top < len(line) / 2 < bottom
        is_rule_or_shading = area > _SOLID * width * height and (is_cut or min(width, height) > len(line) / 2)
        if not (is_of_another_line or is_rule_or_shading):
            marks.append((left, top, right, bottom))
    return marks


def _unread(letters: Sequence[Letter], marks: Sequence[Rectangle], height: float) -> Iterator[Letter]:
    """A stand-in for each letter that the model passed over, as it does with those of a script that it lacks."""
    places = np.array([-math.inf, *(letter.x for letter in letters), math.inf])
    for left, top, right, bottom in marks:
        is_letter = bottom - top >= _LEAST_LETTER * height
        if is_letter and places[places.searchsorted(left - _REACH * height)] > right + _REACH * height:
            yield Letter(_UNREAD, (left + right) / 2, 0)


def _words(
    letters: Sequence[Letter], inked: NDArray[np.bool_], height: float
) -> Iterator[tuple[list[Letter], int, int]]:
    """The letters of each word, and the columns between which its ink lies."""
    gaps = list(_gaps(letters, inked))
    usual = median([end - start for start, end in gaps] or [0])
    word, left = list(letters[:1]), 0
    for letter, (start, end) in zip(letters[1:], gaps, strict=True):
        if _is_space(letter.space, (end - start) / height, usual / height):
            yield word, left, start
            word, left = [], end
        word.append(letter)
    if word:
        yield word, left, len(inked)


def _gaps(letters: Sequence[Letter], inked: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The widest run of bare columns between each letter and the next."""
    bare = np.flatnonzero(np.diff(inked, prepend=True, append=True)).reshape(-1, 2)
    bare = bare[(bare[:, 0] > 0) & (bare[:, 1] < len(inked))]
    firsts = bare.mean(axis=1).searchsorted([letter.x for letter in letters])
    for (before, letter), (first, last) in zip(pairwise(letters), pairwise(firsts), strict=True):
        middle = round((before.x + letter.x) / 2)
        yield max(map(tuple, bare[first:last].tolist()), key=lambda gap: gap[1] - gap[0], default=(middle, middle))


def _is_space(odds: float, gap: float, usual_gap: float) -> bool:
    """Whether two letters belong to two words. The model alone would miss a space in seven among figures."""
    is_wide = gap - min(usual_gap, _LOOSEST) >= _NARROWEST_SPACE
    return odds > (_ODDS_IN_WIDE_GAP if is_wide else 0.5) or gap > _WIDEST_GAP


def _measures(text: str, marks: Sequence[Rectangle], box_height: int) -> tuple[float, float]:
    """The line's baseline, and the height that it would have with both descenders and ascenders."""
    top, bottom = min(mark[1] for mark in marks), max(mark[3] for mark in marks)
    if not any(map(str.isalnum, text)) and bottom - top < box_height / 2:  # a dash has no height to go by
        return 0.7 * box_height, 0.7 * box_height
    if any(east_asian_width(letter) == "W" for letter in text):  # these fill the whole height
        return top + 0.88 * (bottom - top), bottom - top
    feet = sorted(mark[3] for mark in marks if mark[3] - mark[1] >= _LEAST_LETTER * (bottom - top)) or [bottom]
    baseline = feet[len(feet) // 4]
    return baseline, max(baseline - top, 1) / (_SMALL_LETTERS if _SMALL.issuperset(text) else _ASCENDERS)


def _placed(box: Rectangle, matrix: NDArray[np.float64]) -> Rectangle:
    xs, ys = (matrix @ np.array([(x, y, 1) for x in box[0::2] for y in box[1::2]]).T).tolist()
    return min(xs), min(ys), max(xs), max(ys)
