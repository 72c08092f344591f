"""Where a table with only level rules may be: the bands between the rules of a stack."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import inf

from unabridged.layout.geometry import Rule
from unabridged.layout.tables.borders import (
    BREAK,
    MOST_LONE_LINES,
    distance,
    ends_a_cell,
    is_item,
    is_label,
    is_prose,
    page_gutter,
    stacked,
)
from unabridged.layout.tables.phrases import Phrase, Row, rows_of, welded, within
from unabridged.layout.tables.rules import SNAP

# Distances between the middles of two lines, in ems.
RULED_BREAK = 6.0  # ends a table between rules
FOLLOWING = 2.6  # a row outside the rules lies this near
#: In points: how far above the first rule a header is looked for.
HEADER_HEIGHT = 60.0
#: A band of more lines than this may be columns of prose between the rules of a page.
TALL_BAND = 8
#: Among more rules than a page has of its own, it takes this many lines.
FEW_RULES, PAGE_BAND = 3, 24
#: Prose that fills this share of the rules' width is no cell.
ACROSS = 0.7


def between_rules(stack: Sequence[Rule], phrases: Sequence[Phrase]) -> Iterator[list[Row]]:
    """The runs of a stack's bands that hold no caption and no prose, with like lines just outside the rules."""
    left, right = stack[0].start - SNAP, stack[0].end + SNAP
    heights = [rule.at for rule in stack]

    def rows_from(top: float, bottom: float) -> list[Row]:
        return rows_of(within(phrases, (left, top, right, bottom)))

    bands = groupby(map(welded, rows_from(heights[0], heights[-1])), lambda row: bisect_left(heights, row[0].middle))
    for run in _joined_bands((list(band) for _, band in bands), left, right, len(stack)):
        if (count := max(map(len, run), default=0)) > 1:
            top, bottom = (heights[bisect_left(heights, run[end][0].middle) + step] for end, step in ((0, -1), (-1, 0)))
            over = _like(reversed(rows_from(top - HEADER_HEIGHT, top)), run[0], count, 0) if top == heights[0] else []
            lone = MOST_LONE_LINES if len(stack) == 2 and len(run) <= MOST_LONE_LINES else 0
            under = _like(rows_from(bottom, inf), run[-1], count, lone) if bottom == heights[-1] else []
            yield from map(_without_lone_ends, stacked([*reversed(over), *run, *under]))


def _joined_bands(bands: Iterable[list[Row]], left: float, right: float, rules: int) -> Iterator[list[Row]]:
    run: list[Row] = []
    for band in bands:
        step = distance(run[-1], band[0]) if run else 0
        in_columns = len(band) > (TALL_BAND if rules <= FEW_RULES else PAGE_BAND) and page_gutter(band) is not None
        foreign = in_columns or _is_foreign(band, left, right) or (step > BREAK and max(map(len, band)) == 1)
        if step > RULED_BREAK or foreign:
            yield run
            run = []
        if not foreign:
            run += band
    yield run


def _like(rows: Iterable[Row], last: Row, count: int, most_lone: int) -> list[Row]:
    """The lines that follow on, with about as many phrases as the table's own."""
    found: list[Row] = []
    lone: list[Row] = []
    for row in map(welded, rows):
        if abs(distance(last, row)) > FOLLOWING or is_label(row) or is_item(row):
            break
        over_figures = found and row[0].middle < last[0].middle and row[0].left > last[0].right
        if (len(row) > 1 and 2 * len(row) > count) or (over_figures and not is_prose(row[0])):
            found += [*lone, row]
            lone = []
        elif len(lone) < most_lone and not is_prose(row[0]):
            lone.append(row)
        else:
            break
        last = row
    return found


def _is_foreign(band: Sequence[Row], left: float, right: float) -> bool:
    if any(row[0].left < left - row[0].size or row[-1].right > right + row[-1].size for row in band):
        return True
    if any(map(is_label, band)):
        return True
    lone = [row[0] for row in band if len(row) == 1]
    return sum(is_prose(phrase) and phrase.right - phrase.left > ACROSS * (right - left) for phrase in lone) > 1


def _without_lone_ends(run: list[Row]) -> list[Row]:
    several = [index for index, row in enumerate(run) if len(row) > 1]
    if not several:
        return []
    first, stop = several[0], several[-1] + 1
    while first and run[first - 1][0].left > run[several[-1]][0].right:
        first -= 1
    while stop < len(run) and ends_a_cell(run[stop], run[stop - 1], run[several[-1]]):
        stop += 1
    return run[first:stop]
