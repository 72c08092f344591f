"""What is seen on a page. All is measured in points, rightwards and downwards, with the writing upright."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from operator import sub
from typing import NamedTuple

from unabridged.layout.direction import has_right_to_left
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
    struck: bool = False
    glued: bool = False  # no space parts it from the word on its left, as with the mark of a footnote
    generated: bool = False  # the reader's own, such as the sign of a check box
    link: str = ""
    tag: str = ""  # what the file's structure calls it: "H2", "Caption", "Code", "Artifact"


PLAIN = Look()


class Line:
    """Words on one baseline, from left to right. It may cross columns or cells, or be only a piece of what is there.

    It has at least one word, and the letters of each are in logical order. It is measured once, and never changes.
    """

    __slots__ = (
        "baseline", "bottom", "ends", "gaps", "left", "look", "looks", "right", "size", "starts", "text", "top",
        "widest_gap", "words",
    )  # fmt: skip

    def __init__(
        self,
        words: Sequence[str],
        starts: Sequence[float],
        ends: Sequence[float],
        looks: Sequence[Look],
        top: float,
        bottom: float,
        baseline: float,
        size: float,
    ) -> None:
        self.words, self.starts, self.ends = words, starts, ends
        self.left, self.right = starts[0], ends[-1]
        self.top, self.bottom, self.baseline = top, bottom, baseline
        self.size = size  # of the type
        self.gaps: list[float] = [*map(sub, starts[1:], ends)] if len(words) > 1 else []
        self.widest_gap = max(self.gaps) if self.gaps else -inf
        self.text = " ".join(words)
        self.looks, look = looks, looks[0]
        is_simple = looks.count(look) == len(looks) and not look.glued and not has_right_to_left(self.text)
        #: The look of every word, where they have the same and `text` is how they are read.
        self.look = look if is_simple else None

    @property
    def box(self) -> Rectangle:
        return self.left, self.top, self.right, self.bottom

    def cut(self, first: int, stop: int) -> "Line":
        part = slice(first, stop)
        words, starts, ends, looks = self.words[part], self.starts[part], self.ends[part], self.looks[part]
        return Line(words, starts, ends, looks, self.top, self.bottom, self.baseline, self.size)

    def changed(
        self,
        *,
        words: Sequence[str] = (),
        starts: Sequence[float] = (),
        ends: Sequence[float] = (),
        looks: Sequence[Look] = (),
    ) -> "Line":
        words, starts, ends, looks = words or self.words, starts or self.starts, ends or self.ends, looks or self.looks
        return Line(words, starts, ends, looks, self.top, self.bottom, self.baseline, self.size)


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
