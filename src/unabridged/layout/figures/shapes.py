"""The shapes that a page draws, those that lie together, and the bars of a chart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, groupby, pairwise, repeat
from math import isclose
from typing import NamedTuple

from unabridged.disjoint_sets import root_of
from unabridged.model import Rectangle
from unabridged.model.rectangles import union

Point = tuple[float, float]

#: The share of a page's height, at its head and at its foot, in which a drawing is a logo.
MARGIN = 0.11
#: Shapes lie together when they reach the same square of this side, in points, or two that touch.
_SQUARE = 4
#: A larger page has larger squares, so that there are no more than this along a side.
_MOST_SQUARES = 256
#: In points: a filled outline that is no taller may be a glyph, and then reaches so far to each side.
_TALLEST_GLYPH, _GLYPH_SPACE = 24, 4
#: The fewest bars that stand on one base, and that lie or hang from one. Two such are as often the cells of a table.
_LEAST_STANDING, _LEAST_LYING = 2, 3
#: In points: the bars of a chart are equally thick within this.
_SAME_THICKNESS = 1.1


class Kind(Enum):
    """What a shape is."""

    RULE = auto()  # a thin horizontal or vertical line
    BOX = auto()  # a filled rectangle, whose corners may be round
    FRAME = auto()  # one that is only stroked
    AREA = auto()  # any other filled outline
    CURVE = auto()  # any other stroke
    BITMAP = auto()


_FILLS = (Kind.BOX, Kind.RULE)  # a cell that only spaces a table out is as thin as a rule


class Shape(NamedTuple):
    """One subpath, or a bitmap."""

    kind: Kind
    box: Rectangle
    colour: int | None = None  # of its fill, or else of its stroke, as 0xRRGGBB
    points: Sequence[Point] = ()  # of an area or a curve, unless it is tiny or intricate

    @property
    def is_curved(self) -> bool:
        return self.kind is Kind.AREA or self.kind is Kind.CURVE


def area_of(box: Rectangle) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def holds(box: Rectangle, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def gaps(one: Rectangle, other: Rectangle) -> tuple[float, float]:
    """How far two boxes lie apart, across and down. An overlap is below zero."""
    return max(one[0] - other[2], other[0] - one[2]), max(one[1] - other[3], other[1] - one[3])


def distance(one: Rectangle, other: Rectangle) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


def stood_up(box: Rectangle) -> Rectangle:
    """A box of a chart whose bars run to the right, as if they rose. The top category comes on the left."""
    return box[1], -box[2], box[3], -box[0]


def clusters(shapes: Sequence[Shape], page_side: float) -> list[list[Shape]]:
    """The groups of shapes whose boxes lie together. The boxes are painted on a coarse grid, a number for each row."""
    side = max(_SQUARE, page_side / _MOST_SQUARES)
    placed: dict[tuple[int, int, int, int], list[Shape]] = defaultdict(list)
    for shape in shapes:
        left, top, right, bottom = shape.box
        if shape.kind is Kind.AREA and bottom - top < _TALLEST_GLYPH:
            left, right = max(left - _GLYPH_SPACE, 0), right + _GLYPH_SPACE
        placed[int(left / side), int(top / side), int(right / side), int(bottom / side)].append(shape)
    rows = [0] * (_MOST_SQUARES + 2)
    for first, high, last, low in placed:
        mask = (2 << last) - (1 << first)
        if high == low:
            rows[high] |= mask
        else:
            rows[high : low + 1] = [row | mask for row in rows[high : low + 1]]
    runs = _connected(rows)
    found: dict[int, list[Shape]] = defaultdict(list)
    for (first, high, _, _), alike in placed.items():
        found[next(group for _, stop, group in runs[high] if first < stop)] += alike
    return list(found.values())


def _connected(rows: Sequence[int]) -> list[list[tuple[int, int, int]]]:
    """The runs of painted squares in each row: their start, their stop, and a number that touching runs share."""
    parents: list[int] = []
    runs: list[list[tuple[int, int, int]]] = [[]]
    repeats = []
    for row, alike in groupby(rows):
        repeats.append(len(list(alike)))
        runs.append([])
        for match in re.finditer("1+", f"{row:b}"[::-1]) if row else ():
            (start, stop), own = match.span(), len(parents)
            parents.append(own)
            runs[-1].append((start, stop, own))
            for its_start, its_stop, above in runs[-2]:
                if its_start <= stop and start <= its_stop:
                    parents[root_of(parents, above)] = root_of(parents, own)
    joined = ([(start, stop, root_of(parents, run)) for start, stop, run in row] for row in runs[1:])
    return list(chain.from_iterable(map(repeat, joined, repeats)))


def lone_boxes(shapes: Sequence[Shape]) -> list[Rectangle]:
    """The filled boxes that no other of their colour carries on, as the shaded cells of a table do."""
    colours = {shape.colour for shape in shapes if shape.kind is Kind.BOX}
    if not colours:
        return []
    sides = [(shape, _sides(shape)) for shape in shapes if shape.colour in colours and shape.kind in _FILLS]
    met = {side for _, own in sides for side in own[:2]}.intersection([side for _, own in sides for side in own[2:]])
    return [shape.box for shape, own in sides if shape.kind is Kind.BOX and met.isdisjoint(own)]


def _sides(shape: Shape) -> list[tuple[int | None, ...]]:
    """The left, top, right and bottom side of a shape, each with its colour."""
    left, top, right, bottom = map(round, shape.box)
    ends = (
        (left, top, left, bottom),
        (left, top, right, top),
        (right, top, right, bottom),
        (left, bottom, right, bottom),
    )
    return [(*side, shape.colour) for side in ends]


def bar_sets(boxes: Sequence[Rectangle]) -> Iterator[list[Rectangle]]:
    """The sets of boxes that may be a chart's bars: equally thick, on one base, and of different lengths."""
    for along, base, least in ((1, 3, _LEAST_STANDING), (0, 0, _LEAST_LYING), (1, 1, _LEAST_LYING)):
        on_base: dict[int, list[Rectangle]] = defaultdict(list)
        for box in boxes:
            on_base[round(box[base])].append(box)
        for found in on_base.values():
            if len(found) >= least and len({round(box[along + 2] - box[along]) for box in found}) >= least:
                for bars in _equally_thick(found, 1 - along):
                    # A gradient is drawn as many boxes in one place, of which the longest counts.
                    lengths = dict(sorted((round(box[1 - along]), round(box[along + 2] - box[along])) for box in bars))
                    if len(set(lengths.values())) >= max(least, len(lengths) / 4):
                        yield bars


def side_by_side(bars: Sequence[Rectangle]) -> Iterator[list[Rectangle]]:
    """The bars of each of the charts that share a base, which a gap far wider than the usual one parts."""
    axis = 0 if len({round(bar[0]) for bar in bars}) > 1 else 1
    bars = sorted(bars, key=lambda bar: bar[axis])
    spaces = [after[axis] - before[axis + 2] for before, after in pairwise(bars)]
    least = max(2 * sorted(spaces)[(len(spaces) - 1) * 3 // 4], bars[0][axis + 2] - bars[0][axis])
    cuts = [at for at, space in enumerate(spaces, 1) if space > least]
    return (bars[start:stop] for start, stop in pairwise([0, *cuts, len(bars)]))


def is_round(shapes: Sequence[Shape]) -> bool:
    """Whether some shapes together are about as wide as they are tall, as a pie is."""
    left, top, right, bottom = union([shape.box for shape in shapes])
    return isclose(right - left, bottom - top, rel_tol=0.3)


def _equally_thick(boxes: Iterable[Rectangle], axis: int = 0) -> list[list[Rectangle]]:
    """The boxes by their extent along an axis."""
    found: list[list[Rectangle]] = []
    least = -_SAME_THICKNESS
    for thickness, box in sorted((box[axis + 2] - box[axis], box) for box in boxes):
        if thickness - least >= _SAME_THICKNESS:
            found.append([])
            least = thickness
        found[-1].append(box)
    return found
