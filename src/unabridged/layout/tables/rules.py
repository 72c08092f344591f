"""Rules: pieces joined into whole ones, and whole ones gathered into lattices and stacks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from unabridged.layout.geometry import Rule
from unabridged.model import Rectangle

#: In points. Rules this close are one, as are the two strokes of a double border; ends this close touch.
SNAP = 3.0
#: In points. Anything shorter is a tick or the corner of a border.
SHORTEST = 6.0
#: In points: how far the ends of one table's level rules may differ.
SAME_END = 8.0
#: More crossings than this make graph paper or hatching.
MOST_CROSSINGS = 60_000

_AT, _START = itemgetter(0), itemgetter(1)


class Lattice(NamedTuple):
    """Level and upright rules that touch, each sorted by position."""

    level: list[Rule]
    upright: list[Rule]
    box: Rectangle


def joined(pieces: Iterable[Rule]) -> list[Rule]:
    """Whole rules, sorted by position. Word processors draw each side of each cell by itself."""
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


def lattices(level: Sequence[Rule], upright: Sequence[Rule]) -> list[Lattice]:
    """The smallest first, so that a table is met before the frame around it."""
    if not level or not upright:
        return []
    heights, starts, ends, _ = zip(*level, strict=True)
    reaches = [range(bisect_left(heights, r.start - SNAP), bisect_right(heights, r.end + SNAP)) for r in upright]
    if sum(map(len, reaches)) > MOST_CROSSINGS:
        return []
    parent = list(range(len(level)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    anchors = []
    for rule, reach in zip(upright, reaches, strict=True):
        low, high = rule.at - SNAP, rule.at + SNAP
        if met := [index for index in reach if starts[index] <= high and ends[index] >= low]:
            anchor = root(met[0])
            anchors.append((anchor, rule))
            for index in met:
                if parent[index] != anchor:
                    parent[root(index)] = anchor
    groups: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for anchor, rule in anchors:
        groups[root(anchor)][1].append(rule)
    for index, rule in enumerate(level):
        if group := groups.get(root(index)):
            group[0].append(rule)
    found = [Lattice(across, down, _box(across, down)) for across, down in groups.values()]
    return sorted(found, key=lambda lattice: (lattice.box[2] - lattice.box[0]) * (lattice.box[3] - lattice.box[1]))


def _box(level: Sequence[Rule], upright: Sequence[Rule]) -> Rectangle:
    _, lefts, rights, _ = zip(*level, strict=True)
    _, tops, bottoms, _ = zip(*upright, strict=True)
    return (
        min(upright[0].at, *lefts),
        min(level[0].at, *tops),
        max(upright[-1].at, *rights),
        max(level[-1].at, *bottoms),
    )


def spans(rule: Rule, left: float, right: float) -> bool:
    return abs(rule.start - left) <= SAME_END and abs(rule.end - right) <= SAME_END


def stacks(level: Sequence[Rule]) -> list[list[Rule]]:
    """Two or more level rules with the same ends, from top to bottom. The widest stack comes first."""
    found: dict[tuple[int, int], list[Rule]] = {}
    for rule in level:
        start, end = round(rule.start / SAME_END), round(rule.end / SAME_END)
        if (key := (start, end)) not in found:
            near = product((start, start - 1, start + 1), (end, end - 1, end + 1))
            key = next(filter(found.__contains__, near), key)
        found.setdefault(key, []).append(rule)
    return sorted((stack for stack in found.values() if len(stack) > 1), key=lambda s: s[0].start - s[0].end)
