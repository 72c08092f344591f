"""A page's words and their places. Only the two ends of each are measured, and all of a page's at once."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import neg
from typing import NamedTuple

from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.library import has_program
from unabridged.parsers.pdf.page import Page, quarter_turns
from unabridged.readers.pdf.glyphs import Decoded, font_of

#: Where a script may stand inside a word, as in "H2O", "(10⁶)" and "1998ᵃ,": at either end of a number.
_MAY_BE_SCRIPT = re.compile(r"[0-9](?:(?=[^\s0-9])(?:[a-z*†‡](?=\S))?|(?<=[A-Za-z)”][0-9])(?=[0-9]))")

#: A Type 3 font's nominal size may be anything, so it is believed only within this factor of its glyphs' height.
_SIZE_BELIEVED_WITHIN = 3
#: In ems: how far ordinary type reaches above and below its baseline.
_ASCENT, _DESCENT = 0.95, 0.25
#: Upright East Asian glyphs are set vertically when a word of them is this many times taller than wide.
_COLUMN_SLOPE = 1.8
#: Text that rises by more than this for each step is slanted, as a watermark is.
_SLANT = 0.18
#: In heights of a glyph: how far the ends of a word differ in baseline, and how wide its letters are, before it is odd.
_BASELINE_SHIFT, _LETTER_WIDTH = 0.1, 0.68

_FIRST_EAST_ASIAN = "\u2e80"


def is_east_asian(character: str) -> bool:
    return _FIRST_EAST_ASIAN <= character <= "\ud7a3" or "\uff00" <= character <= "\uff60"


class Orientation(NamedTuple):
    """The direction in which text runs on the page."""

    turn: int  # quarter turns, anticlockwise
    slanted: bool = False


UPRIGHT = Orientation(0)


class Metrics(NamedTuple):
    """The orientation, size and baseline of a word or a line."""

    orientation: Orientation
    size: float
    baseline: float


class Sides(NamedTuple):
    """A list for each side of some boxes, with the text upright."""

    starts: list[float]
    tops: list[float]
    ends: list[float]
    bottoms: list[float]


class Measures(NamedTuple):
    """The boxes of a page's words, with the text upright."""

    starts: list[float]
    ends: list[float]
    #: Measured upwards, as the file has them, since few are needed. The top of the page is at `top_edge`.
    highs: Sequence[float]
    lows: Sequence[float]
    top_edge: float
    #: Which words have a script at one end, or are wide enough to hide a gap.
    odd: list[bool]

    def sides(self, run: range) -> Sides:
        part = slice(run.start, run.stop)
        tops, bottoms = ([self.top_edge - y for y in heights[part]] for heights in (self.highs, self.lows))
        return Sides(self.starts[part], tops, self.ends[part], bottoms)


class Words:
    """The words of one page, with their boxes in any orientation."""

    def __init__(self, page: Page, decoded: Decoded) -> None:
        self.page = page
        self.text, self.texts, self.lengths, self.firsts, self.lasts, _ = decoded
        #: Brackets and stops at a word's ends are often set otherwise, so its middle stands for it.
        self.middles = [(first + last) // 2 for first, last in zip(self.firsts, self.lasts, strict=True)]
        self._heads = boxes.of_characters(page.text, self.firsts)
        self._tails = boxes.of_characters(page.text, self.lasts)
        self._measures: dict[int, Measures] = {}
        x, y, width, height = page.frame
        #: By quarter turns: where the page's left side and its top lie, once it is turned about the file's origin.
        self._corners = (x, y), (y - height, -x), (-x - width, height - y), (-y, x + width)

    def measured(self, turn: int) -> Measures:
        """The boxes of all words, on the page after some quarter turns."""
        if turn not in self._measures:
            self._measures[turn] = self._measure(turn)
        return self._measures[turn]

    def letters(self, indexes: Sequence[int], turn: int) -> Sides:
        """The boxes of some characters, on the page after some quarter turns."""
        lefts, lows, rights, highs = _turned(boxes.of_characters(self.page.text, indexes), turn)
        left_edge, top_edge = self._corners[turn]
        tops, bottoms = [top_edge - high for high in highs], [top_edge - low for low in lows]
        return Sides(_past(left_edge, lefts), tops, _past(left_edge, rights), bottoms)

    def metrics_of(self, word: int) -> Metrics:
        middle = self.middles[word]
        size, a, b, x, y = boxes.setting(self.page.text, middle)
        orientation = UPRIGHT if not b and a >= 0 else _orientation(a, b)
        turn = orientation.turn
        if self.text[middle] >= _FIRST_EAST_ASIAN and turn == 0 and self._runs_down(word):
            return Metrics(Orientation(3), size, self.measured(3).sides(range(word, word + 1)).tops[0] + size)
        lefts, bottoms, rights, tops = self._heads
        height = rights[word] - lefts[word] if turn % 2 else tops[word] - bottoms[word]
        return Metrics(orientation, self._believed(size, height, middle), self._corners[turn][1] - (y, -x, -y, x)[turn])

    def setting(self, index: int, height: float, turn: int) -> tuple[float, float]:
        """The size and baseline of one character."""
        size, _, _, x, y = boxes.setting(self.page.text, index)
        return self._believed(size, height, index), self._corners[turn][1] - (y, -x, -y, x)[turn]

    def _believed(self, size: float, height: float, index: int) -> float:
        """The size of a character: its font's nominal size, or the height of its box where that size means nothing."""
        if height / _SIZE_BELIEVED_WITHIN < size < height * _SIZE_BELIEVED_WITHIN:
            return size
        return size if 0 < size < height and has_program(font_of(self.page, index)) else max(height, 1)

    def _measure(self, turn: int) -> Measures:
        lefts, lows, _, highs = _turned(self._heads, turn)
        _, last_lows, rights, last_highs = _turned(self._tails, turn)
        left_edge, top_edge = self._corners[turn]
        starts, ends = _past(left_edge, lefts), _past(left_edge, rights)
        lows, highs = list(lows), list(highs)  # an array makes its numbers anew each time that it is read
        odd = [
            not 0.0 < end - start <= (length + 0.5) * _LETTER_WIDTH * (high - low)
            or (
                (low != last_low or high != last_high)
                and abs(last_low - low) + abs(last_high - high) > 2 * _BASELINE_SHIFT * (high - low)
            )
            for length, start, end, low, high, last_low, last_high in zip(
                self.lengths, starts, ends, lows, highs, last_lows, last_highs, strict=True
            )
        ]
        inner = [at for match in _MAY_BE_SCRIPT.finditer(self.text) for at in range(*match.span())]
        _, inner_lows, _, inner_highs = _turned(boxes.of_characters(self.page.text, inner), turn)
        for at, low, high in zip(inner, inner_lows, inner_highs, strict=True):
            word = bisect_right(self.firsts, at) - 1
            if abs(low - lows[word]) + abs(high - highs[word]) > 2 * _BASELINE_SHIFT * (high - low):
                odd[word] = True
        return Measures(starts, ends, highs, lows, top_edge, odd)

    def _runs_down(self, word: int) -> bool:
        (left, _, right, top), (last_left, bottom, _, _) = self._heads, self._tails
        width = right[word] - left[word]
        is_column = top[word] - bottom[word] > _COLUMN_SLOPE * width and abs(left[word] - last_left[word]) < width
        return is_column and is_east_asian(self.text[self.middles[word]])


def _turned(sides: Sequence[Sequence[float]], turn: int) -> Sequence[Sequence[float]]:
    """The lefts, bottoms, rights and tops of some boxes, after quarter turns clockwise about the file's origin."""
    for _ in range(turn):
        lefts, bottoms, rights, tops = sides
        sides = bottoms, [*map(neg, rights)], tops, [*map(neg, lefts)]
    return sides


def _past(left_edge: float, places: Sequence[float]) -> list[float]:
    return [place - left_edge for place in places] if left_edge else list(places)


def _orientation(a: float, b: float) -> Orientation:
    return Orientation(quarter_turns(a, b), min(abs(a), abs(b)) > _SLANT * max(abs(a), abs(b)))


def trimmed(top: float, bottom: float, baseline: float, size: float) -> tuple[float, float]:
    """The top and bottom of some text, without the room that a font such as Cambria keeps for its tallest brackets."""
    if bottom - top < _SIZE_BELIEVED_WITHIN * size:
        return top, bottom
    return max(top, baseline - _ASCENT * size), min(bottom, baseline + _DESCENT * size)
