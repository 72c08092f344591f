"""Line numbers: the figures down a margin of a pleading, a bill or a manuscript, at every line or every few.

The numbers of a list or of a table's rows count things, so a new thing starts at each. Line numbers count lines, so
they also stand beside empty ones, and in the middle of sentences.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from unabridged.layout import rows
from unabridged.layout.geometry import HYPHEN, Line, TextLayer, median
from unabridged.layout.markers import ends_clause
from unabridged.layout.text import is_unspaced

_FEWEST, _MOST_DIGITS = 3, 5
#: From one number to the next.
_STEPS = (1, 2, 3, 4, 5, 10)
#: In ems: the least gap between a number and its line, and how far their baselines differ at most.
_LEAST_GAP, _SAME_BASELINE = 0.45, 0.4
#: The heading of a table's column stands within this many ems above its first number.
_HEADING_REACH = 2.5
#: A ruler numbers the whole page, whatever is on it: it has this many numbers, over that share of the page's height.
_RULER_NUMBERS, _RULER_SHARE = 20, 0.6
#: A line that was wrapped is this many ems wide, and fills that share of the width of the longer lines.
_PROSE_WIDTH, _FULL = 12, 0.8
#: In prose, this share of the lines run on into the next. In a table, that share have cells, which that many ems part.
_WRAPPED_SHARE, _TABULAR_SHARE, _CELL_GAP = 0.25, 0.5, 1.6
#: How many points the numbers may move from page to page.
_DRIFT = 4
#: A page with more strips of rising numbers is a table.
_MOST_STRIPS = 6


class _Number(NamedTuple):
    """A whole number that stands apart at an end of a line."""

    start: float
    end: float
    baseline: float
    value: int
    line: Line
    word: int


class Numbered(NamedTuple):
    """A layer's line numbers, in a strip for each margin, and its lines without them."""

    strips: list[list[Line]]
    lines: Sequence[Line]


def split(layer: TextLayer, known: Collection[float] = ()) -> Numbered:
    """Takes the line numbers out of a layer. `known` has the right edges of those on nearby pages."""
    strips = [strip for strip in _strips(_numbers(layer.lines)) if _step(strip)]
    if not 0 < len(strips) <= _MOST_STRIPS:
        return Numbered([], layer.lines)
    text = sorted(_without(layer.lines, strips), key=attrgetter("baseline"))
    strips = [strip for strip in strips if not _is_ruled(strip, layer) and _counts_lines(strip, text, layer, known)]
    found = [[number.line.cut(number.word, number.word + 1) for number in strip] for strip in strips]
    return Numbered(found, _without(layer.lines, strips) if strips else layer.lines)


def _numbers(lines: Sequence[Line]) -> list[_Number]:
    ends = [
        (line, 0)
        for line in lines
        if line.words[0].isdecimal() and (not line.gaps or line.gaps[0] > _LEAST_GAP * line.size)
    ]
    ends += [
        (line, len(line.gaps))
        for line in lines
        if line.words[-1].isdecimal() and line.gaps and line.gaps[-1] > _LEAST_GAP * line.size
    ]
    return [
        _Number(line.starts[at], line.ends[at], line.baseline, int(line.words[at]), line, at)
        for line, at in (ends if len(ends) >= _FEWEST else ())
        if len(line.words[at]) <= _MOST_DIGITS
    ]


def _strips(numbers: list[_Number]) -> Iterator[list[_Number]]:
    """The numbers that stand one under another, from the top down. A page's own number may stand over or under them."""
    columns: list[list[_Number]] = []
    for number in sorted(numbers, key=attrgetter("start")):
        if not columns or number.start > columns[-1][-1].end:
            columns.append([])
        columns[-1].append(number)
    for column in columns:
        if len(column) >= _FEWEST:
            column.sort(key=attrgetter("baseline"))
            steps = [below.value - above.value for above, below in pairwise(column)]
            usual = median(steps)
            yield column[steps[0] != usual : len(column) - (steps[-1] != usual)]


def _step(strip: Sequence[_Number]) -> int:
    """By how much each number exceeds the one above, unless it starts afresh; 0 if they do not count evenly."""
    step = strip[1].value - strip[0].value if len(strip) >= _FEWEST else 0
    is_even = step in _STEPS and all(below.value in (above.value + step, step) for above, below in pairwise(strip))
    return step if is_even else 0


def _without(lines: Sequence[Line], strips: Sequence[Sequence[_Number]]) -> list[Line]:
    taken = {(number.line, number.word) for strip in strips for number in strip}
    kept = []
    for line in lines:
        count = len(line.words)
        first, stop = int((line, 0) in taken), count - ((line, count - 1) in taken)
        if first < stop:
            kept.append(line if stop - first == count else line.cut(first, stop))
    return kept


def _counts_lines(strip: Sequence[_Number], text: Sequence[Line], layer: TextLayer, known: Collection[float]) -> bool:
    """Whether a strip numbers the lines of `text`, which has the page's other lines from the top down."""
    left, right = min(number.start for number in strip), max(number.end for number in strip)
    em, top, bottom = strip[0].line.size, strip[0].baseline, strip[-1].baseline
    near = []
    for line in _between(text, top - _HEADING_REACH * em, bottom + _SAME_BASELINE * em):
        for _, piece in rows.pieces([line]):
            if piece.left < right and left < piece.right:
                return False
            near.append(piece)
    is_outermost = all(line.left > left for line in near) or all(line.right < right for line in near)
    if is_outermost and any(abs(right - edge) < _DRIFT for edge in known):
        return True
    reach = _SAME_BASELINE * em
    beside = [_between(near, number.baseline - reach, number.baseline + reach) for number in strip]
    if sum(map(_has_cells, beside)) > _TABULAR_SHARE * max(sum(map(bool, beside)), _FEWEST):
        return False
    nearest = [min(row, key=lambda line: max(line.left - right, left - line.right)) if row else None for row in beside]
    if (step := _step(strip)) > 1:
        return _skips_lines(strip, step, nearest, near)
    wrapped = _count_wrapped(nearest)
    if len(strip) >= _RULER_NUMBERS and bottom - top > _RULER_SHARE * layer.height:
        return is_outermost and wrapped + nearest.count(None) >= _FEWEST
    return is_outermost and wrapped >= max(_WRAPPED_SHARE * (len(strip) - nearest.count(None)), 2)


def _between(lines: Sequence[Line], top: float, bottom: float) -> Sequence[Line]:
    baseline = attrgetter("baseline")
    return lines[bisect_left(lines, top, key=baseline) : bisect_right(lines, bottom, key=baseline)]


def _is_ruled(strip: Sequence[_Number], layer: TextLayer) -> bool:
    """Whether rules part most of the numbers, as in a table, or lines to write on follow them, as in a form."""
    first, last = strip[0], strip[-1]
    heights = {
        round(rule.at / first.line.size)
        for rule in layer.horizontal_rules
        if first.baseline < rule.at < last.baseline
        and (rule.start < first.end < rule.end or rule.end - rule.start > layer.width / 2)
    }
    return len(heights) > _FULL * (len(strip) - 1)


def _has_cells(row: Sequence[Line]) -> bool:
    """Whether wide gaps part a row into short pieces. Those of two columns of prose are long."""
    pieces = sorted(row, key=attrgetter("left"))
    return any(
        after.left - before.right > _CELL_GAP * before.size and not (_is_wide(before) or _is_wide(after))
        for before, after in pairwise(pieces)
    ) or (len(pieces) > 1 and not any(map(str.isalpha, pieces[-1].text)))


def _is_wide(line: Line) -> bool:
    return line.right - line.left > _PROSE_WIDTH * line.size


def _skips_lines(strip: Sequence[_Number], step: int, nearest: Sequence[Line | None], text: Sequence[Line]) -> bool:
    """Whether there are mostly `step` lines from one number to the next, with or without the empty ones."""
    if not (beside := [line for line in nearest if line]):
        return False
    left, right = min(line.left for line in beside), max(line.right for line in beside)
    column = rows.joined(line for line in text if line.left < right and left < line.right)
    pitch = median([below.baseline - above.baseline for above, below in pairwise(column)] or [0])
    reach, agreeing = _SAME_BASELINE * strip[0].line.size, 0
    for above, below in pairwise(strip):
        count = len(_between(column, above.baseline + reach, below.baseline + reach))
        agreeing += count == step or abs(below.baseline - above.baseline - step * pitch) < reach
    return 2 * agreeing >= len(strip) - 1 and (strip[0].value % step == 0 or strip[0].value == 1) and _are_prose(column)


def _are_prose(lines: Sequence[Line]) -> bool:
    return 2 * sum(len(line.text) > _PROSE_WIDTH and any(map(str.isalpha, line.text)) for line in lines) > len(lines)


def _count_wrapped(lines: Sequence[Line | None]) -> int:
    """How many of the lines reach the margin in the middle of a sentence, which the next carries on."""
    ends = sorted(line.right for line in lines if line)
    margin = ends[-1 - len(ends) // 10] if ends else 0
    return sum(
        _is_wide(above)
        and above.right - above.left > _FULL * (margin - above.left)
        and not ends_clause(above.words[-1])
        and (below.text[0].islower() or is_unspaced(below.text[0]) or above.text[-1] == HYPHEN)
        for above, below in pairwise(lines)
        if above and below
    )
