"""What sets a line off from the text around it, besides its size: weight, slant, capitals, colour, face or a rule."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from operator import attrgetter

from unabridged.layout.body import BodyStyle
from unabridged.layout.geometry import Rule, TextStyle
from unabridged.layout.passages import Passage
from unabridged.layout.rows import Row

#: In letters. A shorter line of capitals is an abbreviation.
_LEAST_CAPITALS = 5
#: Type this many times the text's is another size.
_OTHER_SIZE = 1.04
#: A centred line has so many ems on either side, and the two differ by less than that share of their sum.
_LEAST_SIDE, _UNEVEN = 4, 0.25
#: With no text to compare it with, it starts beyond this share of the page's width.
_LEAST_PAGE_SIDE = 0.25
#: An underline lies this many ems under the baseline at most.
_UNDERLINE_DROP = 0.3
_HEIGHT = attrgetter("at")


class Emphasis(IntEnum):
    """What marks a heading besides its size and its number, from the faintest."""

    NONE = 0
    ITALIC = 1
    TINT = 2  # an underline, a colour, another face, or capitals alone
    BOLD_ITALIC = 3
    BOLD = 4
    DISPLAY = 5  # two of bold, capitals and centring


class Underlines:
    """Finds the rules that underline a page's words."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._unsorted = rules

    @cached_property
    def _rules(self) -> list[Rule]:
        return sorted(self._unsorted)

    def end(self, row: Row, word: int) -> float:
        """Where the underline ends that starts at a word of the row; 0 if there is none. It may be drawn in pieces."""
        first = bisect_left(self._rules, row.baseline, key=_HEIGHT)
        stop = bisect_right(self._rules, row.baseline + _UNDERLINE_DROP * row.size, key=_HEIGHT)
        end = 0.0
        for rule in sorted(self._rules[first:stop], key=attrgetter("start")):
            if abs(rule.start - (end or row.starts[word])) < row.size / 2 or rule.start < end:
                end = max(end, rule.end)
        return end


def emphasis_of(passage: Passage, prose: Row | None, body: BodyStyle, underlines: Underlines, width: float) -> Emphasis:
    """What sets a passage off from the `prose` near it, on a page of that width."""
    row = passage.rows[0]
    style, main = style_of(row), passage.text.partition(" (")[0]
    is_capitals = main.isupper() and sum(map(str.isalpha, main)) >= _LEAST_CAPITALS
    if row.bold and not body.bold:
        if is_capitals or is_centred(row, prose, width):
            return Emphasis.DISPLAY
        return Emphasis.BOLD_ITALIC if style.italic else Emphasis.BOLD
    if is_capitals:
        return Emphasis.DISPLAY if passage.section or is_centred(row, prose, width) else Emphasis.TINT
    if style.link or style.fixed_width != body.fixed_width:
        return Emphasis.NONE
    start = min(passage.number_words, len(row.starts) - 1)
    opening = row.line.styles[start]
    is_even = (opening.bold, opening.italic, opening.face) == (style.bold, style.italic, style.face)
    if is_even and style.italic:
        return Emphasis.ITALIC
    if any(abs(underlines.end(row, word) - row.ends[-1]) < row.size for word in {0, start}):
        return Emphasis.TINT
    return Emphasis.TINT if is_even and prose and _is_tinted(row, style, prose, body) else Emphasis.NONE


def style_of(row: Row) -> TextStyle:
    """The style of a row's last long word. Its number, or a mark after it, may be set otherwise."""
    line = row.line
    pairs = zip(reversed(line.words), reversed(line.styles), strict=True)
    return line.style or next((style for word, style in pairs if len(word) > 2 and not style.raised), line.styles[0])


def is_centred(row: Row, prose: Row | None, width: float) -> bool:
    """Whether a row stands in the middle over some prose, or else of a page of that width."""
    if not prose:
        return row.line.left > _LEAST_PAGE_SIDE * width and abs(row.line.left + row.line.right - width) < row.size
    left, right = row.line.left - prose.line.left, prose.line.right - row.line.right
    return min(left, right) > _LEAST_SIDE * row.size and abs(left - right) < _UNEVEN * (left + right)


def _is_tinted(row: Row, style: TextStyle, prose: Row, body: BodyStyle) -> bool:
    """Whether the row is a little larger than the text, or no word of the prose has its face, or none its colour."""
    if not body.recognised and row.size > _OTHER_SIZE * max(prose.size, body.size):
        return True
    if prose.size >= body.larger:  # It is another heading.
        return False
    others = prose.line.styles
    has_own_face = style.face and all(other.face != style.face and not other.italic for other in others)
    return bool(has_own_face) or all(other.colour != style.colour for other in others)
