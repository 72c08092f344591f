"""The second step: a page's characters as lines, each with its place.

pdfium gives the characters in the order of drawing, with spaces and line breaks of its own making. A call costs far
more than its work, so only the two ends of each word are measured.
"""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import sub
from typing import NamedTuple

from unabridged.containers.pdf.library import raw, unchecked, without_surrogates
from unabridged.containers.pdf.page import Page
from unabridged.model import Rectangle
from unabridged.readers.pdf.glyphs import HYPHEN, UNKNOWN

_LINE = re.compile(f"[^\\s][^\r\n{HYPHEN}]*{HYPHEN}?")
_WORD = re.compile(r"\S+")
_UNKNOWN_RUN = re.compile(f"{UNKNOWN}(?: ?{UNKNOWN})+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_LATIN = re.compile("[A-Za-z]")

#: A Type 3 font's nominal size may be anything, so it is believed only within this factor of its glyphs' height.
_SIZE_BELIEVED_WITHIN = 3
#: Upright glyphs are a column of vertical writing when the last lies this many times further down than along.
_COLUMN_SLOPE = 4

_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)
_origin = unchecked(raw.FPDFText_GetCharOrigin)
_matrix = unchecked(raw.FPDFText_GetMatrix)
_font_size = unchecked(raw.FPDFText_GetFontSize)


class Line(NamedTuple):
    """All but `box` is measured in points in the line's own frame: along the writing, and down from line to line."""

    text: str
    box: Rectangle
    #: Quarter turns of the writing, anticlockwise. Only lines of one turn can be compared.
    turn: int
    size: float
    baseline: float
    #: Where the words start and end, each in rising order.
    starts: Sequence[float]
    ends: Sequence[float]

    @property
    def gaps(self) -> list[float]:
        return list(map(sub, self.starts[1:], self.ends))


class _Word(NamedTuple):
    """Its indexes, and its box in the file's coordinates."""

    first: int
    stop: int
    left: float
    bottom: float
    right: float
    top: float


def find(page: Page, text: str) -> list[Line]:
    """`text` has a character for each of the page's indexes."""
    ruler = _Ruler(page)
    lines = []
    for match in _LINE.finditer(text):
        if match[0].strip(UNKNOWN + HYPHEN + " "):
            words = ruler.words(text, *match.span())
            lines += [ruler.line(text, run) for run in _runs(words, ruler.turn(words))]
    if not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) > len(_LATIN.findall(text)):
        return list(map(_mirrored, lines))
    return lines


def union(boxes: Sequence[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _runs(words: list[_Word], turn: int) -> Iterator[list[_Word]]:
    """Cut where a word lies clear of the one before. pdfium misses such breaks in small and in rotated type."""
    low, high = (2, 4) if turn % 2 else (3, 5)
    start = 0
    for at, (before, word) in enumerate(pairwise(words), 1):
        if word[low] > before[high] or word[high] < before[low]:
            yield words[start:at]
            start = at
    yield words[start:]


def _mirrored(line: Line) -> Line:
    return line._replace(starts=[-end for end in reversed(line.ends)], ends=[-start for start in reversed(line.starts)])


def _tidy(text: str) -> str:
    text = " ".join(text.split())
    if text.isascii():
        return text
    # A soft hyphen that is drawn is a hyphen.
    return _UNKNOWN_RUN.sub(UNKNOWN, without_surrogates(text).replace("\xad", "-"))


class _Ruler:
    """Measures one page, through buffers that are made once."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._handle = page.text
        self._boxes = (ctypes.c_float * 8)()
        self._box_pointers = ctypes.byref(self._boxes), ctypes.byref(self._boxes, ctypes.sizeof(raw.FS_RECTF))
        self._matrix = raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def words(self, text: str, start: int, stop: int) -> list[_Word]:
        handle, boxes, (head, tail) = self._handle, self._boxes, self._box_pointers
        words = []
        for match in _WORD.finditer(text, start, stop):
            first, after = match.span()
            _loose_box(handle, first, head)
            _loose_box(handle, after - 1, tail)
            left, top, right, bottom, left2, top2, right2, bottom2 = boxes[:]
            words.append(
                _Word(
                    first,
                    after,
                    left if left < left2 else left2,
                    bottom if bottom < bottom2 else bottom2,
                    right if right > right2 else right2,
                    top if top > top2 else top2,
                )
            )
        return words

    def turn(self, words: list[_Word]) -> int:
        m = self._matrix_at(words[0].first)
        turn = round(math.atan2(m.b, m.a) / (math.pi / 2)) % 4
        word = words[0]
        is_column = word.top - word.bottom > _COLUMN_SLOPE * (word.right - word.left) and word.stop - word.first > 3
        return 3 if turn == 0 and is_column else turn

    def line(self, text: str, words: list[_Word]) -> Line:
        firsts, stops, lefts, bottoms, rights, tops = zip(*words, strict=True)
        # The middle of the longest word is the least likely place for a bullet, an index or a drop capital.
        lengths = list(map(sub, stops, firsts))
        longest = words[lengths.index(max(lengths))]
        middle = (longest.first + longest.stop) // 2
        _origin(self._handle, middle, ctypes.byref(self._x), ctypes.byref(self._y))
        turn = self.turn([longest])
        starts, ends = (bottoms, tops) if turn % 2 else (lefts, rights)
        height = longest.right - longest.left if turn % 2 else longest.top - longest.bottom
        baseline = (-self._y.value, self._x.value, self._y.value, -self._x.value)[turn]
        box = self._page.shown(min(lefts), min(bottoms), max(rights), max(tops))
        shown = _tidy(text[firsts[0] : stops[-1]])
        line = Line(shown, box, turn, self._size(middle, height), baseline, sorted(starts), sorted(ends))
        return _mirrored(line) if turn > 1 else line

    def _size(self, index: int, height: float) -> float:
        m = self._matrix_at(index)
        size: float = abs(_font_size(self._handle, index)) * math.hypot(m.c, m.d)
        believed = height / _SIZE_BELIEVED_WITHIN < size < height * _SIZE_BELIEVED_WITHIN
        return size if believed else max(height, 1)

    def _matrix_at(self, index: int) -> raw.FS_MATRIX:
        _matrix(self._handle, index, ctypes.byref(self._matrix))
        return self._matrix
