"""The input of the layout: a page's text layers, with their lines of words and their rules.

All is measured in points, rightwards and downwards, with the page turned so that the text is upright.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from operator import add, sub
from typing import NamedTuple

from unabridged.layout.bidi import has_right_to_left
from unabridged.model import Rectangle

#: Ends a word whose hyphen ends a line, and so may only break the word.
HYPHEN = "\ufffe"


class TaggedCell(NamedTuple):
    """A table's cell, as the file's structure tags describe it."""

    table: int  # tells the tables of a page apart
    row: int
    column: int
    row_span: int
    column_span: int
    is_header: bool
    #: Whether its row has as many columns as the widest. If not, a span is missing, and `column` may be too low.
    is_placed: bool


class TaggedItem(NamedTuple):
    """An item of a list, as the file's structure tags describe it."""

    number: int  # tells the items of a page apart
    depth: int
    has_drawn_label: bool  # whether its bullet is a shape or a picture


class Typeset(NamedTuple):
    """A formula. It goes through the layout as one word, whose text is its characters as they are stored."""

    latex: str  # empty if it did not parse
    box: Rectangle
    is_displayed: bool = False  # whether it stands apart from the prose


class TextStyle(NamedTuple):
    """How a word is set: its emphasis, its type, its link and its structure tag."""

    bold: bool = False
    italic: bool = False
    fixed_width: bool = False
    raised: bool = False
    lowered: bool = False
    struck: bool = False
    glued: bool = False  # no space parts it from the word on its left, as with the mark of a footnote
    generated: bool = False  # the reader's own, such as the sign of a check box
    link: str = ""
    tag: str = ""  # its structure tag in the file: "H2", "Caption", "Code", "Artifact"
    face: str = ""  # the name of its font
    colour: int = 0  # as 0xRRGGBB
    cell: TaggedCell | None = None
    item: TaggedItem | None = None
    is_label: bool = False  # whether it is tagged as its item's bullet or number
    mathematical: bool = False  # whether its font is one for formulas or signs
    formula: Typeset | None = None


PLAIN = TextStyle()


class PlacedWord(NamedTuple):
    """One word of a line that is being put together."""

    start: float
    end: float
    text: str
    style: TextStyle


class Line:
    """Words on one baseline, from left to right. It may cross columns or cells, or be only a piece of what is there.

    It has at least one word, and the letters of each are in logical order. It is measured once, and never changes.
    """

    __slots__ = (
        "baseline", "bottom", "ends", "gaps", "left", "right", "size", "starts", "style", "styles", "text", "top",
        "widest_gap", "words",
    )  # fmt: skip

    def __init__(
        self,
        words: Sequence[str],
        starts: Sequence[float],
        ends: Sequence[float],
        styles: Sequence[TextStyle],
        top: float,
        bottom: float,
        baseline: float,
        size: float,
    ) -> None:
        # Unlike lists, short tuples are recycled, so a page of them does not set off the garbage collector.
        self.words, self.starts, self.ends, self.styles = tuple(words), tuple(starts), tuple(ends), tuple(styles)
        self.left, self.right = starts[0], ends[-1]
        self.top, self.bottom, self.baseline = top, bottom, baseline
        self.size = size  # of the type
        self.gaps: Sequence[float]
        if len(words) > 1:
            self.gaps = gaps = (*map(sub, starts[1:], ends),)
            self.widest_gap, self.text = max(gaps), " ".join(words)
        else:
            self.gaps, self.widest_gap, self.text = (), -inf, words[0]
        style = styles[0]
        is_simple = styles.count(style) == len(styles) and not style.glued and not has_right_to_left(self.text)
        #: The style of every word, where they have the same and `text` is how they are read.
        self.style = style if is_simple else None

    @property
    def box(self) -> Rectangle:
        return self.left, self.top, self.right, self.bottom

    @property
    def display(self) -> Typeset | None:
        """The displayed formula that is all of the line, if it is one."""
        formula = self.styles[0].formula
        return formula if formula and formula.is_displayed and not self.gaps else None

    def cut(self, first: int, stop: int) -> "Line":
        part = slice(first, stop)
        words, starts, ends, styles = self.words[part], self.starts[part], self.ends[part], self.styles[part]
        return Line(words, starts, ends, styles, self.top, self.bottom, self.baseline, self.size)

    def changed(
        self,
        *,
        words: Sequence[str] = (),
        starts: Sequence[float] = (),
        ends: Sequence[float] = (),
        styles: Sequence[TextStyle] = (),
    ) -> "Line":
        words, styles = words or self.words, styles or self.styles
        starts, ends = starts or self.starts, ends or self.ends
        return Line(words, starts, ends, styles, self.top, self.bottom, self.baseline, self.size)

    def placed_words(self) -> list[PlacedWord]:
        return list(map(PlacedWord, self.starts, self.ends, self.words, self.styles))

    def with_words(self, placed: Iterable[PlacedWord]) -> "Line":
        """A line of these words, from left to right, on the same baseline."""
        starts, ends, words, styles = map(list, zip(*sorted(placed, key=lambda word: word.start), strict=True))
        return self.changed(words=words, starts=starts, ends=ends, styles=styles)


class Rule(NamedTuple):
    """A horizontal or vertical stroke, a thin filled bar, or the edge of a shaded box."""

    at: float  # its height if it is horizontal, else its distance from the left
    start: float
    end: float
    shading: bool = False  # whether it is only such an edge


class TextLayer(NamedTuple):
    """All of a page's text that runs one way, with its rules. Most pages have one; a table on its side is a second."""

    width: float
    height: float
    lines: Sequence[Line]  # in the order of drawing
    horizontal_rules: Sequence[Rule]
    vertical_rules: Sequence[Rule]
    #: The boxes of pictures, and of drawings with curves or slopes, such as charts.
    artwork: Sequence[Rectangle]
    #: A box in this layer, as a box on the page as it is shown.
    shown: Callable[[Rectangle], Rectangle]
    #: The confidence of OCR, from 0 to 1; None for native text.
    ocr: float | None = None
    #: The boxes of the drawings whose labels are not among its lines.
    figures: Sequence[Rectangle] = ()


def side_of(box: Rectangle) -> float:
    """The longer side of a box."""
    return max(box[2] - box[0], box[3] - box[1])


def middle_of(box: Rectangle) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def median(measures: Iterable[float]) -> float:
    """The median. Importing `statistics` would load `decimal` and `fractions`, and delay a first window."""
    ordered = sorted(measures)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


#: The middle of small letters lies this many ems above the baseline.
_MIDDLE_HEIGHT = 0.3


class WordIndex:
    """Finds the lines at some height, and the words that lie in a box."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        ranked = sorted((line.baseline - _MIDDLE_HEIGHT * line.size, at) for at, line in enumerate(lines))
        self._heights, self._order = [height for height, _ in ranked], [at for _, at in ranked]
        self._doubled_middles: dict[int, list[float]] = {}

    def between(self, top: float, bottom: float) -> list[int]:
        """The indexes of the lines whose middles lie between two heights, from the top."""
        return self._order[bisect_left(self._heights, top) : bisect_right(self._heights, bottom)]

    def within(self, box: Rectangle) -> Iterator[tuple[int, int, int]]:
        """The words whose middles are in the box: for each line its index, and their start and stop in it."""
        left, top, right, bottom = box
        for at in self.between(top, bottom):
            if not (middles := self._doubled_middles.get(at)):
                middles = self._doubled_middles[at] = list(map(add, self.lines[at].starts, self.lines[at].ends))
            first, stop = bisect_left(middles, 2 * left), bisect_right(middles, 2 * right)
            if first < stop:
                yield at, first, stop
