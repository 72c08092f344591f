"""The second step: a page's characters as lines, each with its place.

pdfium gives the characters in the order of drawing, with spaces and line breaks of its own making. A call costs far
more than its work, so only the two ends of each word are measured, and all of a page's at once.
"""

import ctypes
import math
import re
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count, pairwise, repeat
from operator import gt, sub
from typing import NamedTuple

from unabridged.containers.pdf.library import raw, unchecked, without_surrogates
from unabridged.containers.pdf.page import Page, quarter_turns
from unabridged.model import Rectangle
from unabridged.readers.pdf.glyphs import HYPHEN, UNKNOWN, Decoded

_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*")
_UNKNOWN_RUN = re.compile(f"{UNKNOWN}(?: ?{UNKNOWN})+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_EAST_ASIAN = re.compile("[\u2e80-\ud7a3]")
_LATIN = re.compile("[A-Za-z]")

#: A Type 3 font's nominal size may be anything, so it is believed only within this factor of its glyphs' height.
_SIZE_BELIEVED_WITHIN = 3
#: Upright East Asian glyphs are vertical writing when a word of them is this many times taller than wide.
_COLUMN_SLOPE = 3
#: In ems: how far an index is raised or lowered at most, how far pieces of one line lie apart, and the least space.
_INDEX_SHIFT, _WELD_GAP, _SPACE = 0.6, 1.0, 0.15

_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)
_origin = unchecked(raw.FPDFText_GetCharOrigin)
_matrix = unchecked(raw.FPDFText_GetMatrix)
_font_size = unchecked(raw.FPDFText_GetFontSize)

# Where pdfium writes boxes. The lock that guards it guards these too.
_BOX_BYTES = ctypes.sizeof(raw.FS_RECTF)
_BOXES = (raw.FS_RECTF * 512)()
_SLOTS = [ctypes.byref(_BOXES, slot * _BOX_BYTES) for slot in range(len(_BOXES))]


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


def find(page: Page, decoded: Decoded) -> list[Line]:
    text, words = decoded.text, _Words(page, decoded)
    starts = [bisect_left(words.firsts, match.start()) for match in _LINE.finditer(text)]
    lines = [line for first, stop in pairwise([*starts, len(words.firsts)]) for line in words.lines(first, stop)]
    if _RIGHT_TO_LEFT.search(text) and len(_RIGHT_TO_LEFT.findall(text)) > len(_LATIN.findall(text)):
        lines = list(map(_mirrored, lines))
    return [line for line in _welded(lines) if line.text.strip(UNKNOWN + HYPHEN + " ")]


def union(boxes: Sequence[Rectangle]) -> Rectangle:
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _welded(lines: Sequence[Line]) -> Iterator[Line]:
    """pdfium often breaks a line at a superscript or an accent."""
    pieces: list[Line] = []
    for line in lines:
        if pieces and not _carries_on(pieces[-1], line):
            yield _joined(pieces)
            pieces = []
        pieces.append(line)
    if pieces:
        yield _joined(pieces)


def _carries_on(before: Line, after: Line) -> bool:
    size = max(before.size, after.size)
    level = abs(after.baseline - before.baseline) < _INDEX_SHIFT * size and before.turn == after.turn
    return level and abs(after.starts[0] - before.ends[-1]) < _WELD_GAP * size


def _joined(pieces: Sequence[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    main = max(pieces, key=lambda piece: len(piece.text))
    texts = [pieces[0].text]
    for before, after in pairwise(pieces):
        spaced = after.starts[0] - before.ends[-1] > _SPACE * main.size
        # A raised figure must not become a digit of the number before it.
        texts += [" " * (spaced or (before.text[-1].isdigit() and after.text[0].isdigit())), after.text]
    return main._replace(
        text="".join(texts).replace(HYPHEN, "-", sum(piece.text.endswith(HYPHEN) for piece in pieces[:-1])),
        box=union([piece.box for piece in pieces]),
        starts=sorted(chain.from_iterable(piece.starts for piece in pieces)),
        ends=sorted(chain.from_iterable(piece.ends for piece in pieces)),
    )


def _mirrored(line: Line) -> Line:
    return line._replace(starts=[-end for end in reversed(line.ends)], ends=[-start for start in reversed(line.starts)])


def _tidy(text: str) -> str:
    if "  " in text:
        text = " ".join(text.split())
    if text.isascii():
        return text
    # A soft hyphen that is drawn is a hyphen.
    return _UNKNOWN_RUN.sub(UNKNOWN, without_surrogates(text).replace("\xad", "-"))


def _sides(page: Page, indexes: Sequence[int]) -> list[Sequence[float]]:
    """The lefts, tops, rights and bottoms of some characters, in the file's coordinates."""
    floats = array("f")
    for start in range(0, len(indexes), len(_SLOTS)):
        batch = indexes[start : start + len(_SLOTS)]
        deque(map(_loose_box, repeat(page.text), batch, _SLOTS), maxlen=0)
        floats.frombytes(ctypes.string_at(_BOXES, len(batch) * _BOX_BYTES))
    return [floats[side::4] for side in range(4)]


def _lesser(ones: Sequence[float], others: Sequence[float]) -> list[float]:
    return [one if one < other else other for one, other in zip(ones, others, strict=True)]


def _greater(ones: Sequence[float], others: Sequence[float]) -> list[float]:
    return [one if one > other else other for one, other in zip(ones, others, strict=True)]


class _Words:
    """A page's words, with a list for each of their properties."""

    def __init__(self, page: Page, decoded: Decoded) -> None:
        self._page = page
        self._text, self.firsts, self._lasts, _ = decoded
        self._lengths = list(map(sub, self._lasts, self.firsts))
        heads, tails = _sides(page, self.firsts), _sides(page, self._lasts)
        self._lefts, self._bottoms = _lesser(heads[0], tails[0]), _lesser(heads[3], tails[3])
        self._rights, self._tops = _greater(heads[2], tails[2]), _greater(heads[1], tails[1])
        self._matrix, self._x, self._y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._to_matrix, self._to_x, self._to_y = map(ctypes.byref, (self._matrix, self._x, self._y))

    def lines(self, first: int, stop: int) -> list[Line]:
        """Cut where a word lies below the one before. pdfium misses such breaks in small and in rotated type."""
        line = self._line(first, stop)
        lows, highs = (self._lefts, self._rights) if line.turn % 2 else (self._bottoms, self._tops)
        if stop - first == 1 or max(lows[first:stop]) <= min(highs[first:stop]):
            return [line]
        falls = map(gt, lows[first:stop], highs[first + 1 : stop])
        rises = map(gt, lows[first + 1 : stop], highs[first:stop])
        cuts = compress(count(first + 1), map(max, falls, rises))
        return [self._line(*run) for run in pairwise([first, *cuts, stop])]

    def _line(self, first: int, stop: int) -> Line:
        # The longest word is the least likely to be a bullet, an index or a drop capital.
        turn, size, baseline = self._type_of(self._lengths.index(max(self._lengths[first:stop]), first))
        lefts, rights = sorted(self._lefts[first:stop]), sorted(self._rights[first:stop])
        bottoms, tops = sorted(self._bottoms[first:stop]), sorted(self._tops[first:stop])
        starts, ends = (bottoms, tops) if turn % 2 else (lefts, rights)
        box = self._page.shown(lefts[0], bottoms[0], rights[-1], tops[-1])
        end = self._lasts[stop - 1] + 1
        text = _tidy(self._text[self.firsts[first] : end + self._text.startswith(HYPHEN, end)])
        line = Line(text, box, turn, size, baseline, starts, ends)
        return _mirrored(line) if turn > 1 else line

    def _type_of(self, word: int) -> tuple[int, float, float]:
        """The turn, size and baseline of a word."""
        handle, m, middle = self._page.text, self._matrix, (self.firsts[word] + self._lasts[word]) // 2
        _matrix(handle, middle, self._to_matrix)
        _origin(handle, middle, self._to_x, self._to_y)
        width, height = self._rights[word] - self._lefts[word], self._tops[word] - self._bottoms[word]
        turn = quarter_turns(m)
        if turn == 0 and height > _COLUMN_SLOPE * width and _EAST_ASIAN.match(self._text, middle):
            turn = 3
        across = width if turn % 2 else height
        size = abs(_font_size(handle, middle)) * math.hypot(m.c, m.d)
        if not across / _SIZE_BELIEVED_WITHIN < size < across * _SIZE_BELIEVED_WITHIN:
            size = max(across, 1)
        x, y = self._x.value, self._y.value
        return turn, size, (-y, x, y, -x)[turn]
