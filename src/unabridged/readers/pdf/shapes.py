"""The small shapes that a page's paths draw, and whether one is a box, a tick or a cross. The writing is upright."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.model import Rectangle
from unabridged.parsers.pdf.library import Handle, raw, unchecked
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.shapes import Point, subpaths

#: In points: the shortest and the longest side of a check box, and the longest of a mark, which may overshoot it.
LEAST_SIDE, MOST_SIDE, _MOST_MARK = 5.0, 26.0, 40.0
#: One side of a box, and of the bounds of a stroke, is at most this many times the other.
_SQUARE, _SLENDER = 1.35, 4
#: In points: a step that is no longer than this one way is level or upright.
_ASKEW = 0.1
#: A large path is searched for boxes and ticks when it has more points than a rectangle, and no more than this.
_RECTANGLE_POINTS, _MOST_POINTS = 5, 400
#: A page with more small paths than this is a map, a plot or text as outlines.
_MOST_PATHS = 3000
#: The least share of its bounds that a box or a circle fills.
_FULL = 0.76
#: In sides: the outline of a circle stays this far from the corners of its bounds.
_ROUND = 0.19
#: Each segment of a mark is looked at in this many places.
_SAMPLES = 8

#: Red, green and blue, from 0 to 255, as they look on white paper.
Colour = tuple[int, int, int]

_count = unchecked(raw.FPDFPath_CountSegments)


class Shape(NamedTuple):
    """One subpath."""

    box: Rectangle
    points: list[Point]
    fill: Colour | None
    stroke: Colour | None
    order: int  # of its path among those of the page

    @property
    def is_full(self) -> bool:
        """Whether it is a square or a circle."""
        left, top, right, bottom = self.box
        closed = pairwise([*self.points, self.points[0]])
        area = abs(sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in closed)) / 2
        return is_square(self.box) and area >= _FULL * (right - left) * (bottom - top)

    @property
    def is_round(self) -> bool:
        return min(x + y for x, y in _scaled(self.points, self.box)) > _ROUND


def is_square(box: Rectangle) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return width < _SQUARE * height and height < _SQUARE * width


def side_of(box: Rectangle) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def find(page: Page, turn: int) -> list[Shape]:
    """Bars that are upright or level are left to the rules."""
    paths = page.objects[raw.FPDF_PAGEOBJ_PATH]
    chosen = [
        at
        for at, (left, bottom, right, top) in enumerate(page.bounds(raw.FPDF_PAGEOBJ_PATH))
        if (width := right - left) > 1 < (height := top - bottom)
        and (
            (_MOST_MARK > width < _SLENDER * height and _MOST_MARK > height < _SLENDER * width)
            or (width > LEAST_SIDE < height and _count(paths[at][0]) > _RECTANGLE_POINTS)
        )
    ]
    found: list[Shape] = []
    for at in chosen if len(chosen) <= _MOST_PATHS else ():
        if _count(paths[at][0]) <= _MOST_POINTS:
            outlines = [_upright(page, points, turn) for points in subpaths(*paths[at]) if len(points) > 1]
            if outlines := list(filter(_may_matter, outlines)):
                found += _shapes(paths[at][0], outlines, at)
    return found


def _may_matter(points: Sequence[Point]) -> bool:
    """Whether it is small, and square or has a slope."""
    box = _around(points)
    slopes = (abs(x - next_x) > _ASKEW < abs(y - next_y) for (x, y), (next_x, next_y) in pairwise(points))
    return side_of(box) < _MOST_MARK and (is_square(box) or any(slopes))


def _upright(page: Page, points: Sequence[Point], turn: int) -> list[Point]:
    if turn:
        return [page.upright((x, y, x, y), turn)[:2] for x, y in points]
    left, top, _, _ = page.frame
    return [(x - left, top - y) for x, y in points]


def _shapes(path: Handle, outlines: Sequence[list[Point]], order: int) -> Iterator[Shape]:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    fill = _colour(raw.FPDFPageObj_GetFillColor, path) if filled.value else None
    stroke = _colour(raw.FPDFPageObj_GetStrokeColor, path) if stroked.value else None
    shapes = [Shape(_around(points), points, fill, stroke, order) for points in outlines if fill or stroke]
    full = sorted((shape for shape in shapes if shape.is_full), key=lambda shape: -side_of(shape.box)) if fill else []
    if len(full) > 1 and holds(full[0].box, middle_of(full[1].box)):  # a filled ring is an outline
        yield full[0]._replace(fill=None, stroke=fill)
        shapes = [shape for shape in shapes if shape not in full[:2]]
    yield from shapes


def _colour(function: Handle, path: Handle) -> Colour | None:
    red, green, blue, alpha = parts = [ctypes.c_uint() for _ in range(4)]
    if not function(path, *parts):
        return 128, 128, 128  # a pattern
    r, g, b = (255 - (255 - part.value) * alpha.value // 255 for part in (red, green, blue))
    return (r, g, b) if alpha.value else None


def middle_of(box: Rectangle) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def holds(box: Rectangle, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def traced(shape: Shape) -> Iterator[Point]:
    """Places along its outline."""
    for (x, y), (next_x, next_y) in pairwise(shape.points):
        for step in range(_SAMPLES + 1):
            yield x + (next_x - x) * step / _SAMPLES, y + (next_y - y) * step / _SAMPLES


def is_tick(points: Sequence[Point]) -> bool:
    """It falls from the left to a foot, and rises from there to the top right."""
    places = _scaled(points, _around(points))
    foot, peak, start = max(places, key=lambda at: at[1]), min(places, key=lambda at: at[1]), min(places)
    is_open = not any((x > 0.75 < y) or (x < 0.45 and y < 0.2) for x, y in places)
    is_notched = not any(abs(x - foot[0]) < 0.05 and y < start[1] - 0.05 for x, y in places)
    return 0.1 < foot[0] < 0.55 and peak[0] > 0.7 and 0.2 < start[1] < 0.9 and is_open and is_notched


def is_cross(points: Sequence[Point]) -> bool:
    """It keeps to the diagonals of its bounds, passes their middle, and reaches each corner."""
    places = [(x - 0.5, y - 0.5) for x, y in _scaled(points, _around(points))]
    corners = {(x > 0, y > 0) for x, y in places if abs(x) > 0.3 < abs(y)}
    is_diagonal = all(abs(abs(x) - abs(y)) < 0.3 for x, y in places)
    return len(corners) == 4 and is_diagonal and any(abs(x) < 0.25 > abs(y) for x, y in places)


def _around(points: Sequence[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _scaled(points: Sequence[Point], box: Rectangle) -> list[Point]:
    """From 0 to 1 within the box."""
    left, top, right, bottom = box
    return [((x - left) / (right - left or 1), (y - top) / (bottom - top or 1)) for x, y in points]
