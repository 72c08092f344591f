"""Sorts what a page draws besides its text into rules and artwork. All is in the file's coordinates."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Bounds, Forms
from unabridged.parsers.pdf.library import Handle, raw, unchecked
from unabridged.parsers.pdf.page import Page

#: In points: the thickest rule, with the margin that pdfium leaves around a stroke; the shortest; and its most slope.
_THICKEST, _SHORTEST, _ASKEW = 4.1, 2.0, 0.6
#: A shape with more sloping or curved steps, or longer ones, than a box with round corners is a drawing.
_CORNER_STEPS, _CORNER_POINTS, _LEAST_BOX = 16, 12, 12
#: In points: the strike through a headline may be this thick.
_THICKEST_BAR = 9
#: In points: the largest dot of a dotted line.
DOT = 2
_LEAST_DOTS = 6
_WHITE = 250
_RECTANGLE_POINTS = 5

_count = unchecked(raw.FPDFPath_CountSegments)
_segment = unchecked(raw.FPDFPath_GetPathSegment)
_point = unchecked(raw.FPDFPathSegment_GetPoint)
_step = unchecked(raw.FPDFPathSegment_GetType)
_matrix = unchecked(raw.FPDFPageObj_GetMatrix)
_fill_colour = unchecked(raw.FPDFPageObj_GetFillColor)

# The lock that guards pdfium guards these too.
_XY, _NUMBERS = (ctypes.c_float * 6)(), (ctypes.c_int * 4)()
_TO_XY = [ctypes.byref(_XY, 4 * at) for at in range(6)]
_CORNERS = list(zip(range(3), _TO_XY[0::2], _TO_XY[1::2], strict=True))
_TO_NUMBERS = [ctypes.byref(_NUMBERS, 4 * at) for at in range(4)]

_Outline = list[tuple[float, float]]


class Bar(NamedTuple):
    """A line that is no side of a box, and so may strike text out."""

    box: Bounds
    path: tuple[Handle, Forms] | None  # None for an annotation's
    stroke: int | None = None  # its index among the strokes
    is_drawing: bool = False  # it has slopes or curves, and may be no line at all

    @property
    def may_slant(self) -> bool:
        return self.is_drawing or not self.path


class Graphics(NamedTuple):
    """The boxes of a page's rules and artwork."""

    strokes: list[Bounds]  # thin boxes
    edges: list[Bounds]  # of shaded boxes
    artwork: list[Bounds]
    boxes: list[Bounds]  # filled ones, which may be a chart's bars


def find(page: Page, *, has_vertical_text: bool) -> tuple[Graphics, list[Bar]]:
    """The page's rules and artwork, and the lines among them that may strike its text out."""
    drawn = Graphics([], [], list(page.bounds(raw.FPDF_PAGEOBJ_IMAGE)), [])
    bars: list[Bar] = []
    dots: list[Bounds] = []
    clips = shapes.Clips(page.box)
    for path, box in zip(page.objects[raw.FPDF_PAGEOBJ_PATH], page.bounds(raw.FPDF_PAGEOBJ_PATH), strict=True):
        width, height = box[2] - box[0], box[3] - box[1]
        if width > _THICKEST < height:
            if not path[1] or _shows(*path, box, clips):
                _add_shape(drawn, bars, *path, box)
        elif width > 2 * height or height > 2 * width:
            if has_vertical_text or width > height or height < _THICKEST:
                bars.append(Bar(box, path, len(drawn.strokes)))
            drawn.strokes.append(box)
        elif width <= DOT >= height:
            bars.append(Bar(box, path))
            dots.append(box)
    if len(dots) >= _LEAST_DOTS:
        drawn.strokes.extend([*_dotted_lines(dots, 0), *_dotted_lines(dots, 1)])
    return drawn, bars


def _dotted_lines(dots: Sequence[Bounds], along: int) -> Iterator[Bounds]:
    """The lines that dots make along an axis. A browser draws each dot of a border by itself."""
    tracks: dict[float, list[Bounds]] = defaultdict(list)
    for dot in dots:
        tracks[round(dot[1 - along], 1)].append(dot)
    for track in tracks.values():
        track.sort(key=itemgetter(along))
        cuts = [at for at, (one, other) in enumerate(pairwise(track), 1) if other[along] - one[along + 2] > DOT]
        for start, stop in pairwise([0, *cuts, len(track)]):
            if stop - start >= _LEAST_DOTS:
                yield union([track[start], track[stop - 1]])


def _shows(path: Handle, forms: Forms, box: Bounds, clips: shapes.Clips) -> bool:
    """Whether a shape in a form can be seen. A placed drawing may be wholly transparent, or cropped by its frame."""
    if any(_fill_colour(form, *_TO_NUMBERS) and not _NUMBERS[3] for form in forms):
        return False
    return bool(shapes.area(intersection(box, clips.visible_area(path, forms).box)))


def _add_shape(drawn: Graphics, bars: list[Bar], path: Handle, forms: Forms, box: Bounds) -> None:
    filled, stroked = boxes.draw_mode(path)
    if not stroked and (not filled or _is_white(path)):
        return
    if not stroked and _is_rectangle(path):
        left, bottom, right, top = box
        drawn.boxes.append(box)
        if min(right - left, top - bottom) <= _THICKEST_BAR:
            bars.append(Bar(box, (path, forms)))
        drawn.edges.extend(
            [
                (left, bottom, right, bottom),
                (left, top, right, top),
                (left, bottom, left, top),
                (right, bottom, right, top),
            ]
        )
        return
    outlines = _outlines(path, forms, min(box[2] - box[0], box[3] - box[1]) >= _LEAST_BOX)
    if outlines is None:
        drawn.artwork.append(box)
        bars.append(Bar(box, (path, forms), is_drawing=True))
        return
    for outline in outlines:
        xs, ys = zip(*outline, strict=True)
        left, bottom, right, top = min(xs), min(ys), max(xs), max(ys)
        is_wide, is_tall = right - left > _THICKEST, top - bottom > _THICKEST
        if not (is_wide and is_tall):
            if is_wide or is_tall:
                bars.append(Bar((left, bottom, right, top), (path, forms), len(drawn.strokes)))
                drawn.strokes.append((left, bottom, right, top))
            continue
        if filled:
            drawn.boxes.append((left, bottom, right, top))
        if stroked:
            drawn.strokes.extend(_sides(outline))
        else:
            drawn.edges.extend(_sides([*outline, outline[0]]))


def _is_rectangle(path: Handle) -> bool:
    """Whether a path is an unrotated rectangle, as the shading of a cell is. Three corners are enough to tell."""
    if _count(path) != _RECTANGLE_POINTS:
        return False
    for at, to_x, to_y in _CORNERS:
        _point(_segment(path, at), to_x, to_y)
    x0, y0, x1, y1, x2, y2 = _XY[:]
    _matrix(path, _XY)
    is_slanted = _XY[0] and _XY[1]
    return bool((x0 == x1 and y1 == y2) or (y0 == y1 and x1 == x2)) and not is_slanted


def _is_white(path: Handle) -> bool:
    return bool(_fill_colour(path, *_TO_NUMBERS)) and (min(_NUMBERS[:3]) >= _WHITE or not _NUMBERS[3])


def _outlines(path: Handle, forms: Forms, may_be_rounded: bool) -> list[_Outline] | None:
    """The points of each subpath; None for a drawing. pdfium ends a closed outline with its first point."""
    a, b, c, d, e, f = boxes.matrix_of((path, *forms))
    outlines: list[_Outline] = []
    slopes = 0
    last_x = last_y = 0.0
    for segment in map(_segment, repeat(path), range(_count(path))):
        _point(segment, _TO_XY[0], _TO_XY[1])
        u, v = _XY[:2]
        x, y = a * u + c * v + e, b * u + d * v + f
        step = _step(segment)
        if step == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        else:
            across, up = abs(x - last_x), abs(y - last_y)
            if step == raw.FPDF_SEGMENT_BEZIERTO or across > _ASKEW < up:
                slopes += 1
                if not may_be_rounded or slopes > _CORNER_STEPS or max(across, up) > _CORNER_POINTS:
                    return None
        outlines[-1].append((x, y))
        last_x, last_y = x, y
    return outlines


def _sides(outline: _Outline) -> Iterator[Bounds]:
    for (x, y), (next_x, next_y) in pairwise(outline):
        across, up = abs(next_x - x), abs(next_y - y)
        if (across <= _ASKEW and up >= _SHORTEST) or (up <= _ASKEW and across >= _SHORTEST):
            yield min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)
