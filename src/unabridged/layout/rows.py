"""Cuts drawn lines into pieces that each lie in one column, and joins those into the rows of a column."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from operator import attrgetter, neg

from unabridged.layout.bidi import has_right_to_left, runs_right_to_left
from unabridged.layout.geometry import HYPHEN, Line, TextStyle
from unabridged.layout.markers import MARKER, TABBED_MARKER, TAGGED_MARKER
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
        "baseline", "bold", "broken", "display", "ends", "fixed_width", "gaps", "item", "line", "marker", "size",
        "starts", "tag", "text", "width",
    )  # fmt: skip

    def __init__(self, line: Line, mirrored: bool) -> None:
        self.line, self.size, self.baseline = line, line.size, line.baseline
        self.text = line_text(line)
        self.broken = line.text[-1:] == HYPHEN
        self.width = line.right - line.left
        self.starts, self.ends, self.gaps = line.starts, line.ends, line.gaps
        if mirrored:
            self.starts, self.ends = tuple(map(neg, line.ends[::-1])), tuple(map(neg, line.starts[::-1]))
            self.gaps = line.gaps[::-1]
        style = line.style or _main_style(line)
        self.tag, self.fixed_width, self.bold = style.tag, style.fixed_width, style.bold
        #: The displayed formula that it is.
        self.display = (formula := line.styles[0].formula) and line.display
        #: What announces it as an item.
        self.marker = None if formula else MARKER.match(self.text)
        if line.widest_gap > _TAB * line.size and not formula and self._starts_with_tab():
            self.marker = TABBED_MARKER.match(self.text) or self.marker
        #: The tagged list item that it belongs to.
        self.item = line.styles[0].item
        if self.item and line.styles[-mirrored].is_label and not self.marker:
            self.marker = TAGGED_MARKER.match(self.text)

    def _starts_with_tab(self) -> bool:
        gaps = self.gaps
        return gaps[0] > _TAB * self.size and (len(gaps) == 1 or gaps[0] > _WIDER_THAN_SPACE * gaps[1])


def is_right_to_left(lines: Sequence[Line]) -> bool:
    doubtful = "".join([line.text for line in lines if not line.style])
    return has_right_to_left(doubtful) and runs_right_to_left(" ".join([line.text for line in lines]))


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
    """The lines from the top down, with all that share a baseline joined into one."""
    found: list[Line] = []
    for alike in _by_baseline(lines):
        found += alike if len(alike) == 1 else map(_merged, _side_by_side(alike))
    return found


def _by_baseline(lines: Iterable[Line]) -> list[list[Line]]:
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
    """The em for the distance of two baselines: a superscript's base, but not a headline beside small print."""
    return min(max(one.size, other.size), 2 * min(one.size, other.size))


def _side_by_side(alike: list[Line]) -> list[list[Line]]:
    """The rows that one baseline's lines make. One may fill another's gaps, but overprinted ones stay apart."""
    runs = _without_overlap(alike)
    if len(runs) == 1:
        return runs
    woven = _without_overlap([line.cut(at, at + 1) for line in alike for at in range(len(line.words))])
    return woven if len(woven) == 1 else runs


def _without_overlap(alike: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in sorted(alike, key=attrgetter("left")):
        if not runs or _overlap(runs[-1][-1], line):
            runs.append([])
        runs[-1].append(line)
    return runs


def _overlap(first: Line, second: Line) -> bool:
    """Whether two lines are printed over each other. A subscript may stand under a superscript."""
    if (shared := first.right - second.left) <= 0:
        return False
    stacked = any(style.raised or style.lowered for style in (first.styles[-1], second.styles[0]))
    return shared > (_STACKED if stacked else _OVERLAP) * max(first.size, second.size)


def _merged(run: Sequence[Line]) -> Line:
    if len(run) == 1:
        return run[0]
    main = max(run, key=lambda line: line.right - line.left)
    words: list[str] = []
    starts: list[float] = []
    ends: list[float] = []
    styles: list[TextStyle] = []
    for line in run:
        own = list(line.styles)
        shift = (main.baseline - line.baseline) / main.size
        if abs(shift) > _SCRIPT_SHIFT and line.size < _MOSTLY * main.size:
            own = [style._replace(raised=shift > 0, lowered=shift < 0) for style in own]
        if ends and _touch(words[-1], line.words[0], (line.left - ends[-1]) / main.size):
            own[0] = own[0]._replace(glued=True)
        words += line.words
        starts += line.starts
        ends += line.ends
        styles += own
    top, bottom = min([line.top for line in run]), max([line.bottom for line in run])
    return Line(words, starts, ends, styles, top, bottom, main.baseline, main.size)


def _touch(left: str, right: str, gap: float) -> bool:
    return abs(gap) < _TOUCHING or (abs(gap) < LEAST_GUTTER and is_unspaced(left[-1]) and is_unspaced(right[:1]))


def _main_style(line: Line) -> TextStyle:
    styles = line.styles
    middle = styles[len(styles) // 2]
    return TextStyle(
        bold=middle.bold and _is_mostly_bold(line),
        fixed_width=middle.fixed_width and all(style.fixed_width for style in styles),
        tag=middle.tag if middle.tag == styles[-1].tag else "",
    )


def _is_mostly_bold(line: Line) -> bool:
    bold = sum([len(word) for word, style in zip(line.words, line.styles, strict=True) if style.bold or style.raised])
    return bold >= _MOSTLY * sum(map(len, line.words))


# Drop caps: a large first letter, beside the first lines of its paragraph.

#: A drop cap is this many times the size of its paragraph, which starts within that many of its own ems.
_LEAST_SCALE, _REACH = 1.9, 1.5
#: The height of a capital, as a share of the size of the type.
_CAPITAL_HEIGHT = 0.75
#: A page with more large single letters is a chart or an alphabet.
_MOST_DROP_CAPS = 8
#: Letters that are words by themselves.
_WORDS = frozenset("AIOYEÀÉ")


def with_drop_caps(lines: Sequence[Line]) -> Sequence[Line]:
    """The lines, with each drop cap as the start of its word."""
    letters = [line for line in lines if len(line.words) == 1 and _is_capital(line.words[0])]
    if not letters:
        return lines
    usual = sorted(line.size for line in lines)[(len(lines) - 1) // 2]
    drop_caps = [line for line in letters if line.size >= _LEAST_SCALE * usual]
    for drop_cap in drop_caps if len(drop_caps) <= _MOST_DROP_CAPS else ():
        lines = _set_in(drop_cap, lines)
    return lines


def _is_capital(word: str) -> bool:
    letter = word.lstrip("“‘\"'«")
    return len(letter) == 1 and letter.isupper()


def _set_in(drop_cap: Line, lines: Sequence[Line]) -> Sequence[Line]:
    beside = {at: line for at, line in enumerate(lines) if _is_beside(drop_cap, line)}
    if len(beside) < 2:
        return lines
    top = min(beside, key=lambda at: beside[at].baseline)
    first, left = beside[top], drop_cap.left
    # The lines that make room for it are not indented.
    moved = {at: line.changed(starts=[left, *line.starts[1:]]) for at, line in beside.items()}
    space = " " if _is_a_word(drop_cap.words[0], first, lines) else ""
    moved[top] = moved[top].changed(words=[drop_cap.words[0] + space + first.words[0], *first.words[1:]])
    return [moved.get(at, line) for at, line in enumerate(lines) if line is not drop_cap]


def _is_beside(drop_cap: Line, line: Line) -> bool:
    near = -line.size < line.left - drop_cap.right < _REACH * line.size
    aligned = drop_cap.baseline - _CAPITAL_HEIGHT * drop_cap.size < line.baseline < drop_cap.baseline + line.size / 2
    return near and aligned and drop_cap.size >= _LEAST_SCALE * line.size


def _is_a_word(letter: str, first: Line, lines: Sequence[Line]) -> bool:
    """Whether it is "A long" and not "Along", by how the rest of the page spells."""
    if letter[-1] not in _WORDS:
        return False
    words = {word.lower() for line in lines if line is not first for word in line.words}
    return first.words[0].lower() in words and (letter[-1] + first.words[0]).lower() not in words
