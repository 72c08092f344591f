"""A page's words and their places. Only the two ends of each are measured, and all of a page's at once."""

import ctypes
import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from unabridged.containers.pdf import boxes
from unabridged.containers.pdf.library import raw, unchecked
from unabridged.containers.pdf.page import Page, quarter_turns
from unabridged.readers.pdf.glyphs import Decoded

#: A figure after a letter and before more of the word, as in "H2O" and "agreed2,".
_MAY_HOLD_INDEX = re.compile(r"[0-9](?<=[A-Za-z)”][0-9])[0-9]?[^\s0-9]")

#: A Type 3 font's nominal size may be anything, so it is believed only within this factor of its glyphs' height.
_SIZE_BELIEVED_WITHIN = 3
#: Upright East Asian glyphs are vertical writing when a word of them is this many times taller than wide.
_COLUMN_SLOPE = 1.8
#: Writing that rises by more than this for each step is aslant, as a watermark is.
_SLANT = 0.18
#: In heights of a glyph: how far the ends of a word differ in level, and how wide its letters are, before it is odd.
_LEVEL_SHIFT, _LETTER_WIDTH = 0.12, 0.68

_START, _TOP, _END, _BOTTOM = range(4)

_origin = unchecked(raw.FPDFText_GetCharOrigin)
_matrix = unchecked(raw.FPDFText_GetMatrix)
_font_size = unchecked(raw.FPDFText_GetFontSize)


def is_east_asian(character: str) -> bool:
    return "\u2e80" <= character <= "\ud7a3" or "\uff00" <= character <= "\uff60"


class Way(NamedTuple):
    """How writing runs."""

    turn: int  # quarter turns, anticlockwise
    aslant: bool = False


_UPRIGHT = Way(0)


class Type(NamedTuple):
    way: Way
    size: float
    baseline: float


class Sides(NamedTuple):
    """A list for each side of some boxes, with the writing upright."""

    starts: list[float]
    tops: list[float]
    ends: list[float]
    bottoms: list[float]


class Words:
    def __init__(self, page: Page, decoded: Decoded) -> None:
        self.page = page
        self.text, self.texts, self.lengths, self.firsts, self.lasts, _ = decoded
        self._heads = boxes.of_characters(page.text, self.firsts)
        self._tails = boxes.of_characters(page.text, self.lasts)
        self._measured: dict[int, tuple[Sides, list[bool]]] = {}
        self._matrix, self._x, self._y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._to_matrix, self._to_x, self._to_y = map(ctypes.byref, (self._matrix, self._x, self._y))

    def measured(self, turn: int) -> tuple[Sides, list[bool]]:
        """The words' boxes, and which words are odd: with an index at one end, or wide enough to hide a gap."""
        if turn not in self._measured:
            starts, tops, bottoms = (self._side(self._heads, side, turn) for side in (_START, _TOP, _BOTTOM))
            sides = Sides(starts, tops, self._side(self._tails, _END, turn), bottoms)
            odd = [
                not 0 < end - start <= (length + 0.5) * _LETTER_WIDTH * (bottom - top)
                for length, start, top, end, bottom in zip(self.lengths, *sides, strict=True)
            ]
            for word in self._unlevel(turn):
                odd[word] = True
            for match in _MAY_HOLD_INDEX.finditer(self.text):
                odd[bisect_right(self.firsts, match.start()) - 1] = True
            self._measured[turn] = sides, odd
        return self._measured[turn]

    def letters(self, indexes: Sequence[int], turn: int) -> Sides:
        found = boxes.of_characters(self.page.text, indexes)
        return Sides(*[self._side(found, side, turn) for side in (_START, _TOP, _END, _BOTTOM)])

    def type_of(self, word: int) -> Type:
        middle, m = (self.firsts[word] + self.lasts[word]) // 2, self._matrix
        size = self._size(middle)
        is_level = not m.b and m.a >= 0
        turn = 0 if is_level else quarter_turns(m)
        left, bottom, right, top = self._heads
        width, height = right[word] - left[word], top[word] - bottom[word]
        if turn == 0 and is_east_asian(self.text[middle]) and self._runs_down(word, width):
            return Type(Way(3), size, self.measured(3)[0].tops[word] + size)
        across = width if turn % 2 else height
        if not across / _SIZE_BELIEVED_WITHIN < size < across * _SIZE_BELIEVED_WITHIN:
            size = max(across, 1)
        way = _UPRIGHT if is_level else Way(turn, min(abs(m.a), abs(m.b)) > _SLANT * max(abs(m.a), abs(m.b)))
        return Type(way, size, self._baseline(middle, turn))

    def setting(self, index: int, height: float, turn: int) -> tuple[float, float]:
        """The size and baseline of one character."""
        size = self._size(index)
        believed = height / _SIZE_BELIEVED_WITHIN < size < height * _SIZE_BELIEVED_WITHIN
        return size if believed else max(height, 1), self._baseline(index, turn)

    def _unlevel(self, turn: int) -> list[int]:
        """The words whose two ends differ in level."""
        across = slice(1 - turn % 2, None, 2)
        (lows, highs), (last_lows, last_highs) = self._heads[across], self._tails[across]
        return [
            word
            for word in {*_differing(lows, last_lows), *_differing(highs, last_highs)}
            if abs(last_lows[word] - lows[word]) + abs(last_highs[word] - highs[word])
            > 2 * _LEVEL_SHIFT * (highs[word] - lows[word])
        ]

    def _runs_down(self, word: int, width: float) -> bool:
        (left, _, _, top), (last_left, bottom, _, _) = self._heads, self._tails
        return top[word] - bottom[word] > _COLUMN_SLOPE * width and abs(left[word] - last_left[word]) < width

    def _size(self, index: int) -> float:
        _matrix(self.page.text, index, self._to_matrix)
        return float(abs(_font_size(self.page.text, index)) * math.hypot(self._matrix.c, self._matrix.d))

    def _baseline(self, index: int, turn: int) -> float:
        _origin(self.page.text, index, self._to_x, self._to_y)
        left, top, width, height = self.page.frame
        across, down = self._x.value - left, top - self._y.value
        return float((down, across, height - down, width - across)[turn])

    def _side(self, found: Sequence[Sequence[float]], side: int, turn: int) -> list[float]:
        """One side of some boxes with the writing upright, from their lefts, bottoms, rights and tops in the file."""
        x, y, width, height = self.page.frame
        places = found[(turn - side) % 4]
        way = (side % 2 - turn) % 4  # in which the measure grows: rightwards, downwards, leftwards or upwards
        edge = (x, y, x + width, y - height)[way]
        if way in (1, 2):
            return [edge - place for place in places]
        return [place - edge for place in places] if edge else list(places)


def _differing(ones: Sequence[float], others: Sequence[float]) -> Iterable[int]:
    return () if ones == others else compress(count(), map(ne, ones, others))
