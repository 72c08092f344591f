"""A page's text in short pieces, each of which is running text, a caption, or free to be a figure's label."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from itertools import groupby, pairwise
from math import isclose

from unabridged.layout.geometry import Line, TextLayer, middle_of
from unabridged.layout.rows import LEAST_GUTTER, joined
from unabridged.layout.text import is_unspaced, line_text
from unabridged.model import Rectangle
from unabridged.model.rectangles import union
from unabridged.titles import FIGURE_CAPTION, TABLE_CAPTION

#: A number as a chart prints it: "-4.2", "($1,076)", "12 %", "3.5x", "€2bn".
_VALUE = re.compile(
    r"[(~<>]?[-+−–]?(?:[A-Z]{0,2}[$€£¥₹] ?)?\(?[-−]?(\d[\d,.' ]*|\.\d+)\)? ?(?:[%‰x×kKmMbBT€]|bn|mn|MM|pp|bps)?\)?\**"
)
_THOUSANDS = re.compile(r"[,' ](?=\d{3}(?!\d))")
_MINUS = frozenset("-−–(")
#: What follows "Figure 2" where that starts a sentence, as in "Figure 2b shows".
_SENTENCE = re.compile(r"[\d.-]*[a-z]?(?:[,)]| [a-z]{2})")
_NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente|资料来源|来源|注) ?[:：.]")
#: A line of running text has this many words, as has a sentence; or that many in each of three lines.
#: Two East Asian signs are a word.
_LONG_LINE, _SHORT_LINE, _LEAST_LINES = 8, 4, 3
#: In ems: the most from one line of a paragraph to the next, and from a heading to its text; and the deepest indent.
_LINE_STEP, _HEADING_STEP, _INDENT = 1.65, 2.6, 2.2
#: In ems: what is no further apart than this is in line, and a wider space than that parts two numbers.
_IN_LINE, _WIDE_SPACE = 0.35, 0.45
#: In ems: pieces that are closer than this are one word.
_TOUCHING = 0.1
#: The most pieces that are tried for the line above another.
_MOST_TRIED = 100
_LEAST_TICKS, _MOST_AXES = 3, 48
#: In ems: how far apart the first ticks of a chart's two axes are.
_AXES_MEET = 4


class Label:
    """Some words of a line that no wide gap parts."""

    __slots__ = (
        "box", "extent", "is_lone", "is_prose", "is_upright", "is_value", "line", "middle", "number", "size", "source",
        "span", "starts_caption", "text",
    )  # fmt: skip

    def __init__(self, layer: TextLayer, source: Line, first: int, stop: int, is_upright: bool) -> None:
        self.source, self.span = source, range(first, stop)
        self.line = line = source if stop - first == len(source.words) else source.cut(first, stop)
        self.box = layer.shown(line.box)
        self.middle = middle_of(self.box)
        self.size, self.text = line.size or 1.0, line_text(line)
        self.is_upright = is_upright
        value = _VALUE.fullmatch(self.text)
        self.is_value = value is not None
        #: What a value amounts to; 0 if that is not clear.
        self.number = _number(value) if value else 0.0
        #: Whether it belongs to the page's own text, as a paragraph, a heading, a caption or a table does.
        self.is_prose = False
        #: Whether it is prose only for its length, and so may yet be a chart's title or the name of a bar.
        self.is_lone = False
        self.extent = self.box  # of the paragraph that it starts
        caption = None if value else FIGURE_CAPTION.match(self.text)
        self.starts_caption = bool(caption and not _SENTENCE.match(self.text, caption.end()))


def _number(value: re.Match[str]) -> float:
    digits = value[1] if value[1].isdecimal() else _THOUSANDS.sub("", value[1]).strip().replace(",", ".")
    if not digits.replace(".", "", 1).isdecimal():
        return 0
    return float(digits) if _MINUS.isdisjoint(value.string[: value.start(1)]) else -float(digits)


def labels_of(layers: Sequence[TextLayer]) -> list[Label]:
    """The pieces of all lines, with the running text among them marked."""
    found: list[Label] = []
    upright = next((layer for layer in layers if layer.shown((1, 0, 1, 0))[0] > layer.shown((0, 0, 0, 0))[0]), None)
    for layer in layers:
        is_upright = layer is upright  # a later one that runs the same way is slanted
        own = [Label(layer, line, *span, is_upright) for line in layer.lines for span in _spans(line)]
        if layer is layers[0]:
            _mark_prose(own)
        found += own
    return found


def _spans(line: Line) -> Iterable[tuple[int, int]]:
    """Where to cut a line: at gutters, and between numbers, which may stand close on an axis or over bars."""
    words, size = line.words, line.size
    if len(words) == 1:
        return [(0, 1)]
    are_values = not words[0].isalpha() and all(map(_VALUE.fullmatch, words))
    if not are_values and (line.widest_gap < LEAST_GUTTER * size or _is_justified(line)):
        return [(0, len(words))]
    cuts = [
        at
        for at, gap in enumerate(line.gaps, 1)
        if gap >= LEAST_GUTTER * size
        or (are_values and not line.styles[at].glued and (gap > _WIDE_SPACE * size or not _is_group(words[at])))
    ]
    return pairwise([0, *cuts, len(words)])


def _is_justified(line: Line) -> bool:
    """Whether a line's wide spaces are those of running text: even, and between words in lower case."""
    is_even = line.widest_gap < min(_INDENT * line.size, min(line.gaps) + _IN_LINE * line.size)
    return is_even and sum([word[0].islower() for word in line.words]) > max(2, len(line.words) / 2)


def _is_group(word: str) -> bool:
    """Whether a word may be the thousands of the number before it, as in "12 500"."""
    return bool(re.match(r"\d{3}(?!\d)", word))


def _words(label: Label) -> float:
    if label.text.isascii():
        return sum([word[-1].isalpha() or word[0].isalpha() for word in label.line.words])
    return max(sum(map(is_unspaced, label.text)) / 2, sum([word[0].isalpha() for word in label.line.words]))


def _is_running_text(lines: Sequence[Label]) -> bool:
    short, total = 0, 0.0
    for count in map(_words, lines):
        short, total = short + (count >= _SHORT_LINE), total + count
        if count >= _LONG_LINE or short >= _LEAST_LINES:
            return True
    return total >= _LONG_LINE and lines[-1].text.endswith((".", "。"))


def _mark_prose(labels: Sequence[Label]) -> None:
    """Marks long lines, captions and notes, the other lines of their paragraphs, and the headings over those."""
    ranked = sorted(labels, key=lambda label: label.line.baseline)
    baselines = [label.line.baseline for label in ranked]

    def above(label: Label, ems: float) -> Iterator[Label]:
        line, size = label.line, label.size
        stop = bisect_right(baselines, line.top)
        for other in ranked[max(bisect_left(baselines, line.baseline - ems * size), stop - _MOST_TRIED) : stop]:
            is_in_line = abs(other.line.left - line.left) < _INDENT * size
            if (is_in_line and not other.is_value) or (other.starts_caption and _hangs_from(other.source, line)):
                yield other

    paragraphs: dict[Label, list[Label]] = {}
    for label in ranked:
        if not label.is_value:
            alike = [each for each in above(label, _LINE_STEP) if isclose(each.size, label.size, rel_tol=0.06)]
            before = max(alike, key=lambda each: each.line.right, default=None)
            paragraphs[label] = paragraphs.get(before, []) if before and not label.starts_caption else []
            paragraphs[label].append(label)
    for first, lines in paragraphs.items():
        if first is not lines[0]:
            continue
        is_long = _is_running_text(lines)
        is_set_apart = first.starts_caption or TABLE_CAPTION.match(first.text) or _NOTE.match(first.text)
        if is_long or is_set_apart:
            headings = [each for each in above(first, _HEADING_STEP) if is_long and _may_head(each, first)]
            for label in (*lines, *headings):
                label.is_prose = True
            first.extent = union([label.box for label in lines])
            if not is_set_apart and len(lines) < _LEAST_LINES and not lines[-1].text.endswith((".", ":", "。")):
                for label in (*lines, *headings):
                    label.is_lone = True
    for before, label in pairwise(labels):  # the rest of a caption after a tab, or of a justified line
        if before.is_prose and before.source is label.source and _goes_on(before, label):
            label.is_prose = True
            before.extent = union([before.extent, label.extent])


def _hangs_from(caption: Line, line: Line) -> bool:
    """Whether a line lies under a caption's and is set as that is, as with a hanging indent or centred lines."""
    return caption.left < line.left and line.right < caption.right + line.size and line.styles[0] == caption.styles[-1]


def _may_head(label: Label, text: Label) -> bool:
    stands_out = label.size > text.size or (label.size == text.size and label.line.styles[0].bold)
    return stands_out and not text.starts_caption and not _NOTE.match(text.text)


def _goes_on(before: Label, label: Label) -> bool:
    return label.line.left - before.line.right < _INDENT * label.size and label.size == before.size


def without(layer: TextLayer, labels: Iterable[Label]) -> list[Line]:
    """A layer's lines, less some labels."""
    taken: dict[Line, set[int]] = defaultdict(set)
    for label in labels:
        taken[label.source].update(label.span)
    lines = []
    for line in layer.lines:
        if line not in taken:
            lines.append(line)
            continue
        for is_taken, group in groupby(range(len(line.words)), taken[line].__contains__):
            if not is_taken:
                run = list(group)
                lines.append(line.cut(run[0], run[-1] + 1))
    return lines


def whole(labels: Iterable[Label]) -> list[Label]:
    """The labels, with those that touch as one, as a word and its subscript do that are drawn apart."""
    found: list[Label] = []
    for label in sorted(labels, key=lambda label: label.box[0]):
        at = next((at for at, before in enumerate(found) if _touches(before, label)), None)
        if at is not None and len(lines := joined([found[at].line, label.line])) == 1:
            found[at] = both = copy(found[at])
            both.line, both.box, both.is_value = lines[0], union([both.box, label.box]), False
            both.middle = middle_of(both.box)[0], both.middle[1]
        else:
            found.append(label)
    return found


def _touches(before: Label, label: Label) -> bool:
    em = max(before.size, label.size)
    is_next = before.box[0] < label.box[0] < before.box[2] + _TOUCHING * em
    is_level = is_next and abs(before.middle[1] - label.middle[1]) < em / 2
    return is_level and before.is_upright and label.is_upright and not (before.is_value and label.is_value)


def in_line(labels: Iterable[Label], edge: Callable[[Label], float]) -> list[list[Label]]:
    """The labels in groups that have an edge, or their middle, in one line."""
    found: list[list[Label]] = []
    for label in sorted(labels, key=edge):
        if not found or edge(label) - edge(found[-1][0]) > _IN_LINE * label.size:
            found.append([])
        found[-1].append(label)
    return found


def axes(labels: Collection[Label]) -> list[list[Label]]:
    """The ticks of each axis: numbers in a row or a column, which rise by equal steps at equal distances."""
    free = [label for label in labels if label.is_value]
    found: list[list[Label]] = []
    for edge, along in ((2, 1), (0, 1), (1, 0)):
        for group in in_line(free, lambda label: label.box[edge]):  # noqa: B023
            if len(group) >= _LEAST_TICKS:
                found += _even_runs(sorted(group, key=lambda label: label.middle[along]), along)
        taken = {label for ticks in found for label in ticks}
        free = [label for label in free if label not in taken]
    return found


def plot_areas(labels: Sequence[Label]) -> Iterator[Rectangle]:
    """The boxes between an axis that rises and one that runs to the right from its foot."""
    found = axes(labels)
    rising = [ticks for ticks in found if ticks[0].number > ticks[-1].number]
    running = [ticks for ticks in found if abs(ticks[0].middle[1] - ticks[-1].middle[1]) < ticks[0].size]
    for top, *_, foot in rising[:_MOST_AXES]:
        for first, *_, last in running[:_MOST_AXES]:
            across, down = first.middle[0] - foot.box[2], first.middle[1] - foot.middle[1]
            if 0 < across < _AXES_MEET * foot.size > down > 0 and top.middle[1] < foot.box[1]:
                yield foot.box[2], top.box[1], last.box[2], first.box[1]


def _even_runs(labels: Sequence[Label], along: int) -> Iterator[list[Label]]:
    numbers = [label.number for label in labels]
    steps = [b - a for a, b in pairwise(numbers)]
    spaces = [b.middle[along] - a.middle[along] for a, b in pairwise(labels)]
    start = 0
    while start < len(steps):
        stop = start + 1
        while (
            stop < len(steps)
            and isclose(steps[stop], steps[start], rel_tol=0.02)
            and isclose(spaces[stop], spaces[start], rel_tol=0.08)
        ):
            stop += 1
        if steps[start] and stop - start + 1 >= _LEAST_TICKS:
            yield list(labels[start : stop + 1])
            stop += 1
        start = stop
