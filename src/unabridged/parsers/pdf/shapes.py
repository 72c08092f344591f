"""The geometry of what a page draws: boxes that meet, outlines of paths, and clips."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import filterfalse, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from unabridged.model.rectangles import bounding_box, intersection, union
from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Bounds, Forms, Matrix, Point
from unabridged.parsers.pdf.library import Handle, address_of, raw, unchecked

#: In points: a taller box is not filed by its height.
_TALL = 24
#: A path with more segments is known only by its box.
_MOST_SEGMENTS = 400
#: Two boxes touch when they share this much of the text's shorter side, both ways. Less is a descender's tip.
_TOUCHING = 0.3
#: How many boxes an index looks at before it is spent. One that is near counts as many, for what is done about it.
_MOST_WORK, _NEAR_WORK = 4_000_000, 40
#: A visible area with more outlines is not worked out.
_MOST_OUTLINES = 8

_clip = unchecked(raw.FPDFPageObj_GetClipPath)
_count_clips = unchecked(raw.FPDFClipPath_CountPaths)
_count_clip_segments = unchecked(raw.FPDFClipPath_CountPathSegments)
_clip_segment = unchecked(raw.FPDFClipPath_GetPathSegment)
_count_segments = unchecked(raw.FPDFPath_CountSegments)
_segment = unchecked(raw.FPDFPath_GetPathSegment)
_step = unchecked(raw.FPDFPathSegment_GetType)


def area(box: Bounds) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) if box[0] < box[2] and box[1] < box[3] else 0


def holds(outer: Bounds, inner: Bounds) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def holds_centre(outer: Bounds, inner: Bounds) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def likeness(one: Bounds, other: Bounds) -> float:
    """How alike two boxes are, from 0 for those that lie apart to 1 for the same box."""
    return area(intersection(one, other)) / (area(union([one, other])) or 1)


def grown(box: Bounds, margin: float = 1) -> Bounds:
    """The box with a margin around it: by default a point, so that a line has an area."""
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def core(box: Bounds) -> Bounds:
    """The box of some text, less the rim that a neighbour may overlap unnoticed."""
    left, bottom, right, top = box
    rim = _TOUCHING * min(right - left, top - bottom)
    return left + rim, bottom + rim, right - rim, top - rim


class BoxIndex:
    """Finds the boxes of text that a box touches."""

    def __init__(self, found: Sequence[Bounds], chosen: Iterable[int]) -> None:
        self._boxes = found
        bottoms, chosen = list(map(itemgetter(1), found)), list(chosen)
        self._tall = [at for at in chosen if not found[at][3] - bottoms[at] <= _TALL]
        self._short = sorted(filterfalse(set(self._tall).__contains__, chosen), key=bottoms.__getitem__)
        self._bottoms = list(map(bottoms.__getitem__, self._short))
        self._work = 0

    @property
    def is_spent(self) -> bool:
        """Whether to give up. On a page with thousands of things in one place, the time would grow as their square."""
        return self._work > _MOST_WORK

    def touching(self, box: Bounds, among: range) -> list[int]:
        left, bottom, right, top = box
        band = self._short[bisect_left(self._bottoms, bottom - _TALL) : bisect_right(self._bottoms, top)] + self._tall
        found, first, stop = self._boxes, among.start, among.stop
        near = [at for at in band if first <= at < stop and found[at][0] < right and found[at][3] > bottom]
        near = [at for at in near if found[at][2] > left]
        self._work += len(band) + _NEAR_WORK * len(near)
        return [at for at in near if area(intersection(core(found[at]), box))]


class Outline:
    """A path as straight edges. A curve stands as the lines between its control points, and lies in their box."""

    def __init__(self, segments: Sequence[Handle], matrix: Matrix) -> None:
        points, steps = _walk(segments, matrix)
        ends = [at for at, step in enumerate(steps) if step == raw.FPDF_SEGMENT_BEZIERTO][2::3]
        self._curves = [bounding_box(points[max(at - 3, 0) : at + 1]) for at in ends]
        #: Each from one point to the next. Each subpath is closed.
        self.edges = [(*loop[at - 1], *point) for loop in _loops(points, steps) for at, point in enumerate(loop)]
        self.edges = [edge for edge in self.edges if edge[:2] != edge[2:]]
        self.box = bounding_box(points or [(0, 0)])
        self.is_intricate = len(self.edges) > _MOST_SEGMENTS
        self.is_rectangle = len(self.edges) == 4 and all(x == u or y == v for x, y, u, v in self.edges)

    def winding(self, box: Bounds) -> int | None:
        """How often it winds around the box (ISO 32000-1, 8.5.3.3); None if an edge may cross that."""
        left, bottom, right, top = box
        if any(x < right and left < u and y < top and bottom < v for x, y, u, v in self._curves):
            return None
        turns = 0
        for x, y, u, v in self.edges:
            if (y < bottom and v < bottom) or (y > top and v > top) or (x < left and u < left):
                continue
            if x <= right or u <= right:
                return None
            turns += (y <= bottom < v) - (v <= bottom < y)
        return turns


def subpaths(path: Handle, forms: Forms, then: Matrix | None = None) -> list[list[Point]]:
    """The points of each subpath, in the file's coordinates or `then` moved. A curve stands as its control points."""
    matrix = boxes.matrix_of((path, *forms))
    return _loops(*_walk(_segments(path), boxes.product(matrix, then) if then else matrix))


def _segments(path: Handle) -> list[Handle]:
    return list(map(_segment, repeat(path), range(_count_segments(path))))


def _walk(segments: Sequence[Handle], matrix: Matrix) -> tuple[list[Point], list[int]]:
    """The point of each segment, and its FPDF_SEGMENT type. A curve is three segments."""
    a, b, c, d, e, f = matrix
    return [(a * u + c * v + e, b * u + d * v + f) for u, v in boxes.points(segments)], list(map(_step, segments))


def _loops(points: list[Point], steps: Sequence[int]) -> list[list[Point]]:
    """A path's points, cut before each move."""
    if raw.FPDF_SEGMENT_MOVETO not in steps[1:]:
        return [points] if points else []
    starts = [at for at, step in enumerate(steps) if step == raw.FPDF_SEGMENT_MOVETO or not at]
    return [points[start:stop] for start, stop in pairwise([*starts, len(points)])]


def runs_through(box: Bounds, edges: Iterable[Bounds]) -> bool:
    """Whether a path's edges cross the box's middle, as a slash or an X does, and a ring or a root's sign does not."""
    middle, quarter = (box[0] + box[2]) / 2, (box[3] - box[1]) / 4
    heights = [y + (v - y) * (middle - x) / (u - x) for x, y, u, v in edges if (x <= middle) != (u <= middle)]
    return bool(heights) and box[1] + quarter <= min(heights) and max(heights) <= box[3] - quarter


def outline_of(path: Handle, forms: Forms) -> Outline | None:
    """The outline of a path; None for one that is too intricate."""
    if _count_segments(path) > _MOST_SEGMENTS:
        return None
    return Outline(_segments(path), boxes.matrix_of((path, *forms)))


def stroke_width(path: Handle, forms: Forms) -> float:
    """The width of a path's stroke in points; 0 for one that is only filled."""
    width = ctypes.c_float()
    raw.FPDFPageObj_GetStrokeWidth(path, width)
    a, b, c, d, _, _ = boxes.matrix_of((path, *forms))
    return float(boxes.draw_mode(path)[1] * width.value * abs(a * d - b * c) ** 0.5)


class VisibleArea(NamedTuple):
    """The part of the page in which an object can be seen."""

    box: Bounds
    #: The clips that are more than their boxes.
    outlines: tuple[Outline, ...] = ()

    def may_cut(self, box: Bounds) -> bool:
        """Whether its outlines may hide some of the box."""
        if len(self.outlines) > _MOST_OUTLINES:
            return True
        return any(each.is_intricate or not (each.winding(box) or 0) % 2 for each in self.outlines)


class Clips:
    """A page's clips (8.5.4). pdfium makes one of a form's BBox, and drops a lone rectangle that cuts nothing off."""

    def __init__(self, page: Bounds) -> None:
        self._page = VisibleArea(page)
        self._outlines: dict[int, Outline] = {}
        self._of_forms: dict[int, VisibleArea] = {}
        self._visible_areas: dict[tuple[int, int, int], VisibleArea] = {}

    def visible_area(self, handle: Handle, forms: Forms) -> VisibleArea:
        if id(forms) not in self._of_forms:
            visible = self._page
            for at, form in enumerate(forms, 1):
                visible = _narrowed(visible, self._of(form, forms[at:]))
            self._of_forms[id(forms)] = visible
        # Each clip adds a path to those before it, and objects share the points of a path.
        count = _count_clips(clip := _clip(handle))
        key = id(forms), count, address_of(_clip_segment(clip, count - 1, 0))
        if key not in self._visible_areas:
            self._visible_areas[key] = _narrowed(self._of_forms[id(forms)], self._of(handle, forms))
        return self._visible_areas[key]

    def _of(self, handle: Handle, forms: Forms) -> list[Outline]:
        clip, found = _clip(handle), []
        for at in range(_count_clips(clip)):
            key = address_of(_clip_segment(clip, at, 0))
            if key not in self._outlines:
                segments = map(_clip_segment, repeat(clip), repeat(at), range(_count_clip_segments(clip, at)))
                self._outlines[key] = Outline(list(segments), boxes.matrix_of(forms))
            found.append(self._outlines[key])
        return found


def count_clips(handles: Iterable[Handle]) -> list[int]:
    """How many clips each object has. The number is below 1 for none."""
    return list(map(_count_clips, map(_clip, handles)))


def _narrowed(visible: VisibleArea, clips: Sequence[Outline]) -> VisibleArea:
    for clip in clips:
        visible = VisibleArea(intersection(visible.box, clip.box), visible.outlines + (clip,) * (not clip.is_rectangle))
    return visible
