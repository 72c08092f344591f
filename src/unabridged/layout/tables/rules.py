"""Joins pieces of rules into whole ones, and gathers those into lattices and stacks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from math import inf
from operator import itemgetter
from typing import NamedTuple

from unabridged.disjoint_sets import root_of
from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.grid import Columns
from unabridged.layout.tables.phrases import Phrase, joined_close, rows_of, within
from unabridged.model import Rectangle

#: In points. Rules this close are one, as are the two strokes of a double border; ends this close touch.
SNAP = 3.0
#: In points. Anything shorter is a tick or the corner of a border.
SHORTEST = 6.0
#: In points: how far the ends of one table's horizontal rules may differ.
SAME_END = 8.0
#: More crossings than this make graph paper or hatching.
MOST_CROSSINGS = 60_000
#: A table whose cells have borders of their own has at least this many, at most this many points apart.
LEAST_CELLS, SPACING = 4, 9.0

_AT, _START = itemgetter(0), itemgetter(1)


class Lattice(NamedTuple):
    """Horizontal and vertical rules that touch, each sorted by position."""

    horizontal: list[Rule]
    vertical: list[Rule]
    box: Rectangle


def joined(pieces: Iterable[Rule]) -> list[Rule]:
    """Joins pieces into whole rules, sorted by position. Word processors draw each side of each cell by itself."""
    ordered = sorted(pieces, key=_AT)
    places = list(map(_AT, ordered))
    rules, stop = [], 0
    while stop < len(ordered):
        at, _, _, shading = ordered[stop]
        track = ordered[stop : (stop := bisect_right(places, at + SNAP, stop + 1))]
        track.sort(key=_START)
        _, first, last, _ = track[0]
        for _, start, end, _ in track:
            if start > last + SNAP:
                if last - first >= SHORTEST:
                    rules.append(Rule(at, first, last, shading))
                first, last = start, end
            elif end > last:
                last = end
        if last - first >= SHORTEST:
            rules.append(Rule(at, first, last, shading))
    return rules


def between(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def lattices(horizontal: Sequence[Rule], vertical: Sequence[Rule]) -> list[Lattice]:
    """The groups of rules that touch. The smallest comes first, so that a table is met before the frame around it."""
    found = _touching(horizontal, vertical)
    if len(found) >= LEAST_CELLS:
        found = _with_spaced_cells(found)
    return sorted(found, key=lambda lattice: (lattice.box[2] - lattice.box[0]) * (lattice.box[3] - lattice.box[1]))


def _with_spaced_cells(found: list[Lattice]) -> list[Lattice]:
    """The lattices, and the grids that boxes a little apart make when they are grown until they touch."""
    cells = sorted(
        [each.box for each in found if len(each.horizontal) == len(each.vertical) == 2], key=itemgetter(1, 0)
    )
    gaps = sorted(
        gap for one, other in pairwise(cells) if one[1] == other[1] and 0 < (gap := other[0] - one[2]) <= SPACING
    )
    if len(gaps) < 2:
        return found
    half = gaps[len(gaps) // 2] / 2
    grown = [(left - half, top - half, right + half, bottom + half) for left, top, right, bottom in cells]
    horizontal = joined([Rule(at, left, right) for left, top, right, bottom in grown for at in (top, bottom)])
    vertical = joined([Rule(at, top, bottom) for left, top, right, bottom in grown for at in (left, right)])
    return found + [each for each in _touching(horizontal, vertical) if grid_boxes([each])]


def _touching(horizontal: Sequence[Rule], vertical: Sequence[Rule]) -> list[Lattice]:
    if not horizontal or not vertical:
        return []
    heights, starts, ends, _ = zip(*horizontal, strict=True)
    reaches = [range(bisect_left(heights, r.start - SNAP), bisect_right(heights, r.end + SNAP)) for r in vertical]
    if sum(map(len, reaches)) > MOST_CROSSINGS:
        return []
    parent = list(range(len(horizontal)))
    anchors = []
    for rule, reach in zip(vertical, reaches, strict=True):
        low, high = rule.at - SNAP, rule.at + SNAP
        if met := [index for index in reach if starts[index] <= high and ends[index] >= low]:
            anchor = root_of(parent, met[0])
            anchors.append((anchor, rule))
            for index in met:
                if parent[index] != anchor:
                    parent[root_of(parent, index)] = anchor
    groups: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for anchor, rule in anchors:
        groups[root_of(parent, anchor)][1].append(rule)
    for index, rule in enumerate(horizontal):
        if group := groups.get(root_of(parent, index)):
            group[0].append(rule)
    return [Lattice(across, down, _box(across, down)) for across, down in groups.values()]


def _box(horizontal: Sequence[Rule], vertical: Sequence[Rule]) -> Rectangle:
    _, lefts, rights, _ = zip(*horizontal, strict=True)
    _, tops, bottoms, _ = zip(*vertical, strict=True)
    return (
        min(vertical[0].at, *lefts),
        min(horizontal[0].at, *tops),
        max(vertical[-1].at, *rights),
        max(horizontal[-1].at, *bottoms),
    )


def spans(rule: Rule, left: float, right: float) -> bool:
    return abs(rule.start - left) <= SAME_END and abs(rule.end - right) <= SAME_END


def stacks(horizontal: Sequence[Rule]) -> list[list[Rule]]:
    """The groups of two or more horizontal rules with the same ends, each from the top down. The widest comes first."""
    found: dict[tuple[int, int], list[Rule]] = {}
    for rule in horizontal:
        start, end = round(rule.start / SAME_END), round(rule.end / SAME_END)
        if (key := (start, end)) not in found:
            near = product((start, start - 1, start + 1), (end, end - 1, end + 1))
            key = next(filter(found.__contains__, near), key)
        found.setdefault(key, []).append(rule)
    return sorted((stack for stack in found.values() if len(stack) > 1), key=lambda s: s[0].start - s[0].end)


#: In ems: the most blank space between a rule and the next line of its table.
REACH = 2.5
#: In points: the least space between a frame and the text in it.
PADDING = 1.0
#: With no more horizontal rules than this, a lattice leaves it to shading to part its rows.
FEW_RULES = 2
#: How far over a lattice the middle of a header without rules may lie: in points, and in its ems.
HEADER_HEIGHT, HEADER_REACH = 30.0, 1.8


def extended(lattice: Lattice, loose: Sequence[Rule], grids: Sequence[Rectangle], phrases: Sequence[Phrase]) -> Lattice:
    """The lattice with the rows past its vertical rules: those that loose rules or shading close, and a bare header."""
    left, _, right, _ = lattice.box
    if matching := [rule for rule in loose if spans(rule, left, right)]:
        lattice = _with_closed_rows(lattice, matching, grids, phrases)
    return _with_bare_header(lattice, phrases)


def _with_bare_header(lattice: Lattice, phrases: Sequence[Phrase]) -> Lattice:
    """The lattice with the line over it, if that has a heading over each column and the first row has none."""
    left, top, right, bottom = lattice.box
    reaching = [rule for rule in lattice.vertical if rule.start <= top + SNAP]
    places = [rule.at for rule in reaching if left + SHORTEST < rule.at < right - SHORTEST]
    above = rows_of(within(phrases, (left, top - HEADER_HEIGHT, right, top))) if places else []
    if not above or len(lattice.horizontal) <= FEW_RULES:
        return lattice
    line = Columns([(place, place) for place in places]).parted(joined_close(above[-1]))
    columns = [bisect_left(places, phrase.left + SNAP) for phrase in line]
    if len(line) < 2 or columns not in (list(range(len(places) + 1)), list(range(1, len(places) + 1))):
        return lattice
    if (
        columns != [bisect_left(places, phrase.right - SNAP) for phrase in line]
        or top - line[0].middle > HEADER_REACH * line[0].size
    ):
        return lattice
    if _amounts_in(line) or patterns.opens_label(line[0].text) or line[0].text[0].islower():
        return lattice
    under = next((rule.at for rule in lattice.horizontal if rule.at > top + SHORTEST), bottom)
    first = within(phrases, (places[0], top, right, under))
    is_set_off = columns[0] > 0 or all(phrase.is_bold for phrase in line)
    if not (_amounts_in(first) or (is_set_off and not any(phrase.is_bold for phrase in first))):
        return lattice
    top = min(phrase.middle for phrase in line) - max(line[0].size, SHORTEST)
    vertical = [rule._replace(start=top) if rule in reaching else rule for rule in lattice.vertical]
    return Lattice(lattice.horizontal, vertical, (left, top, right, bottom))


def _amounts_in(phrases: Iterable[Phrase]) -> bool:
    return any(phrase.is_figure and not patterns.is_year(phrase.text) for phrase in phrases)


def _with_closed_rows(
    lattice: Lattice, matching: Sequence[Rule], grids: Sequence[Rectangle], phrases: Sequence[Phrase]
) -> Lattice:
    left, top, right, bottom = lattice.box
    others = [box for box in grids if box[0] < right and box[2] > left]
    top_edge = max((box[3] for box in others if box[3] < top), default=-inf)
    bottom_edge = min((box[1] for box in others if box[1] > bottom), default=inf)
    top = _furthest(top, (rule.at for rule in reversed(between(matching, top_edge, top))), lattice, phrases)
    bottom = _furthest(bottom, (rule.at for rule in between(matching, bottom, bottom_edge)), lattice, phrases)
    added = [
        rule
        for rule in matching
        if top <= rule.at <= bottom and not between(lattice.horizontal, rule.at - SHORTEST, rule.at + SHORTEST)
    ]
    return Lattice(sorted(lattice.horizontal + added), lattice.vertical, (left, top, right, bottom))


def grid_boxes(lattices: Iterable[Lattice]) -> list[Rectangle]:
    """The boxes of the lattices with several rows and columns. No rule inside one belongs to another table."""
    return [found.box for found in lattices if len(found.vertical) > 2 and len(found.horizontal) > FEW_RULES]


def outside(horizontal: Sequence[Rule], boxes: Iterable[Rectangle]) -> list[Rule]:
    """Those of the sorted rules that reach into none of the boxes."""
    kept = list(horizontal)
    for left, top, right, bottom in boxes:
        level = slice(bisect_left(kept, (top - SNAP,)), bisect_left(kept, (bottom + SNAP,)))
        kept[level] = [rule for rule in kept[level] if not (rule.start < right and rule.end > left)]
    return kept


def _furthest(edge: float, heights: Iterable[float], lattice: Lattice, phrases: Sequence[Phrase]) -> float:
    left, _, right, _ = lattice.box
    is_framed = lattice.vertical[0].at < left + SNAP
    for height in heights:
        if abs(height - edge) < SHORTEST:
            continue
        band = left, min(edge, height), right, max(edge, height)
        rows = list(map(joined_close, rows_of(within(phrases, band))))
        if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
            break
        nearest = min(rows[0][0], rows[-1][0], key=lambda phrase: abs(phrase.middle - edge))
        labelled = any(patterns.opens_label(row[0].text) for row in rows)
        # A cell's text keeps off the frame, so a line that starts on it is a heading between two tables.
        is_parted = is_framed and any(len(row) == 1 and row[0].left < left + PADDING for row in rows)
        if labelled or is_parted or abs(nearest.middle - edge) > REACH * nearest.size:
            break
        edge = height
    return edge
