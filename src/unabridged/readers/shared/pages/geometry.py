"""What is seen on a page. All is measured in points, rightwards and downwards, with the writing upright."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from unabridged.model import Rectangle

#: Ends a word whose hyphen ends a line, and so may only break the word.
HYPHEN = "\ufffe"


class Look(NamedTuple):
    """How a word is set."""

    bold: bool = False
    italic: bool = False
    fixed_width: bool = False
    raised: bool = False
    lowered: bool = False
    glued: bool = False  # no space parts it from the word on its left, as with the mark of a footnote
    generated: bool = False  # the reader's own, such as the sign of a check box
    link: str = ""
    tag: str = ""  # what the file's structure calls it: "H2", "Caption", "Code", "Artifact"


PLAIN = Look()


class Line(NamedTuple):
    """Words on one baseline, from left to right. It may cross columns or cells, or be only a piece of what is there."""

    words: Sequence[str]  # at least one; the letters of each are in logical order
    starts: Sequence[float]
    ends: Sequence[float]
    looks: Sequence[Look]
    top: float
    bottom: float
    baseline: float
    size: float  # of the type

    @property
    def box(self) -> Rectangle:
        return self.starts[0], self.top, self.ends[-1], self.bottom

    def cut(self, first: int, stop: int) -> "Line":
        words, starts, ends, looks, top, bottom, baseline, size = self
        part = slice(first, stop)
        # This runs for every cell of every table, and a named tuple's own constructor is twice as slow.
        return tuple.__new__(Line, (words[part], starts[part], ends[part], looks[part], top, bottom, baseline, size))


class Rule(NamedTuple):
    """A level or upright stroke, a thin filled bar, or the edge of a shaded box."""

    at: float  # its height if it is level, else its distance from the left
    start: float
    end: float
    shading: bool = False  # whether it is only such an edge


class Pane(NamedTuple):
    """All of a page's writing that runs one way. Most pages are one pane; a table on its side is a second."""

    width: float
    height: float
    lines: Sequence[Line]  # in the order of drawing
    level_rules: Sequence[Rule]
    upright_rules: Sequence[Rule]
    #: The boxes of pictures, and of drawings with curves or slopes, such as charts.
    artwork: Sequence[Rectangle]
    #: A box in this pane, as a box on the page as it is shown.
    shown: Callable[[Rectangle], Rectangle]
    #: The confidence of OCR, from 0 to 1; None for native text.
    ocr: float | None = None


def union(boxes: Sequence[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def median(measures: Iterable[float]) -> float:
    """`statistics` has one too, but brings `decimal` and `fractions` into the time to a first window."""
    ordered = sorted(measures)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
