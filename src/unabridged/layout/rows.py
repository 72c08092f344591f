"""Drawn lines, cut into pieces that lie in one column, and put together again as the rows of a column."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from operator import attrgetter

from unabridged.layout.direction import has_right_to_left, runs_leftwards
from unabridged.layout.geometry import HYPHEN, Line, Look
from unabridged.layout.markers import MARKER, TABBED_MARKER
from unabridged.layout.text import is_unspaced, line_text

#: In ems. LaTeX's gutter is one em, and few are narrower.
LEAST_GUTTER = 0.8
#: Baselines this many ems apart are one.
_SAME_BASELINE = 0.45
#: Pieces that are closer than this are one word, and those that overlap by more than that are on different rows.
_TOUCHING, _OVERLAP, _STACKED = 0.1, 0.5, 3
#: A raised or lowered piece is this many ems off the baseline, or more.
_SCRIPT_SHIFT = 0.15
#: A row is bold when this share of its characters is: its number or a sign in it may not be.
_MOSTLY = 0.85
#: A tab after a marker leaves a gap of this many ems, and that many times the space after the next word.
_TAB, _WIDER_THAN_SPACE = 0.45, 1.18


class Row:
    """A whole line of one column. `starts` and `ends` rise in the direction of reading."""

    __slots__ = (
        "baseline", "bold", "broken", "ends", "fixed_width", "gaps", "line", "marker", "size", "starts", "tag", "text",
        "width",
    )  # fmt: skip

    def __init__(self, line: Line, mirrored: bool) -> None:
        self.line, self.size, self.baseline = line, line.size, line.baseline
        self.text = line_text(line)
        self.broken = line.text[-1:] == HYPHEN
        self.width = line.right - line.left
        self.starts, self.ends, self.gaps = line.starts, line.ends, line.gaps
        if mirrored:
            self.starts, self.ends = [-end for end in line.ends][::-1], [-start for start in line.starts][::-1]
            self.gaps = line.gaps[::-1]
        look = line.look or _main_look(line)
        self.tag, self.fixed_width, self.bold = look.tag, look.fixed_width, look.bold
        #: What announces it as an item.
        self.marker = MARKER.match(self.text)
        if line.widest_gap > _TAB * line.size and self._starts_with_tab():
            self.marker = TABBED_MARKER.match(self.text) or self.marker

    def _starts_with_tab(self) -> bool:
        gaps = self.gaps
        return gaps[0] > _TAB * self.size and (len(gaps) == 1 or gaps[0] > _WIDER_THAN_SPACE * gaps[1])


def is_right_to_left(lines: Sequence[Line]) -> bool:
    doubtful = "".join([line.text for line in lines if not line.look])
    return has_right_to_left(doubtful) and runs_leftwards(" ".join([line.text for line in lines]))


def pieces(lines: Iterable[Line]) -> list[tuple[int, Line]]:
    """The lines, cut at every gap that could be a gutter. Each piece comes with the index of its line."""
    found = []
    for index, line in enumerate(lines):
        least = LEAST_GUTTER * line.size
        if line.widest_gap < least:
            found.append((index, line))
        else:
            cuts = [at for at, gap in enumerate(line.gaps, 1) if gap >= least]
            found += [(index, line.cut(first, stop)) for first, stop in pairwise([0, *cuts, len(line.words)])]
    return found


def joined(lines: Iterable[Line]) -> list[Line]:
    """From the top down, with all that shares a baseline as one line."""
    found: list[Line] = []
    for level in _levels(lines):
        found += level if len(level) == 1 else map(_merged, _side_by_side(level))
    return found


def _levels(lines: Iterable[Line]) -> list[list[Line]]:
    found: list[list[Line]] = []
    baseline = -inf
    for line in sorted(lines, key=attrgetter("baseline")):
        step = line.baseline - baseline
        if not found or step > line.size or (step and step > _SAME_BASELINE * _reach(found[-1][0], line)):
            found.append([line])
            baseline = line.baseline
        else:
            found[-1].append(line)
    return found


def _reach(one: Line, other: Line) -> float:
    """A superscript is measured by the type that it follows, but small print is not by a headline beside it."""
    return min(max(one.size, other.size), 2 * min(one.size, other.size))


def _side_by_side(level: list[Line]) -> list[list[Line]]:
    """A piece may fill the gaps of another. One that is printed over another goes on a row of its own."""
    runs = _without_overlap(level)
    if len(runs) == 1:
        return runs
    woven = _without_overlap([line.cut(at, at + 1) for line in level for at in range(len(line.words))])
    return woven if len(woven) == 1 else runs


def _without_overlap(level: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in sorted(level, key=attrgetter("left")):
        if not runs or _overlap(runs[-1][-1], line):
            runs.append([])
        runs[-1].append(line)
    return runs


def _overlap(first: Line, second: Line) -> bool:
    """A subscript may stand under a superscript."""
    if (shared := first.right - second.left) <= 0:
        return False
    stacked = any(look.raised or look.lowered for look in (first.looks[-1], second.looks[0]))
    return shared > (_STACKED if stacked else _OVERLAP) * max(first.size, second.size)


def _merged(run: Sequence[Line]) -> Line:
    if len(run) == 1:
        return run[0]
    main = max(run, key=lambda line: line.right - line.left)
    words: list[str] = []
    starts: list[float] = []
    ends: list[float] = []
    looks: list[Look] = []
    for line in run:
        own = list(line.looks)
        shift = (main.baseline - line.baseline) / main.size
        if abs(shift) > _SCRIPT_SHIFT and line.size < _MOSTLY * main.size:
            own = [look._replace(raised=shift > 0, lowered=shift < 0) for look in own]
        if ends and _touch(words[-1], line.words[0], (line.left - ends[-1]) / main.size):
            own[0] = own[0]._replace(glued=True)
        words += line.words
        starts += line.starts
        ends += line.ends
        looks += own
    top, bottom = min([line.top for line in run]), max([line.bottom for line in run])
    return Line(words, starts, ends, looks, top, bottom, main.baseline, main.size)


def _touch(left: str, right: str, gap: float) -> bool:
    return abs(gap) < _TOUCHING or (abs(gap) < LEAST_GUTTER and is_unspaced(left[-1]) and is_unspaced(right[:1]))


def _main_look(line: Line) -> Look:
    """What counts for the whole of a line whose words differ."""
    looks = line.looks
    middle = looks[len(looks) // 2]
    return Look(
        bold=middle.bold and _is_mostly_bold(line),
        fixed_width=middle.fixed_width and all(look.fixed_width for look in looks),
        tag=middle.tag if middle.tag == looks[-1].tag else "",
    )


def _is_mostly_bold(line: Line) -> bool:
    bold = sum([len(word) for word, look in zip(line.words, line.looks, strict=True) if look.bold or look.raised])
    return bold >= _MOSTLY * sum(map(len, line.words))
