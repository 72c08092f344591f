"""Gives all that a page draws besides its text as shapes, for the search for figures."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from unabridged.layout.figures.shapes import Kind, Point, Shape, area_of
from unabridged.layout.geometry import side_of
from unabridged.model import Rectangle
from unabridged.model.rectangles import intersection
from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Colour
from unabridged.parsers.pdf.library import raw, unchecked
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.shapes import Clips, count_clips, holds

#: In points: the thickest rule, and how far a step that is horizontal or vertical may be off.
_THICKEST, _ASKEW = 2.5, 0.3
#: A box with round corners fills this share of its bounds, and runs straight for that share of its length.
_FULL, _STRAIGHT = 0.93, 0.5
#: A path with more segments is known only by its box, as are all paths after that many segments on a page.
_MOST_SEGMENTS, _MOST_ON_PAGE = 1000, 30_000
#: A shape with a longer side, in points, may be cut off by a clip.
_UNCLIPPED = 24
#: Of 255: the darkest white, and the most that a channel changes in a step of a gradient.
_WHITE, _GRADIENT_STEP = 250, 8

_count = unchecked(raw.FPDFPath_CountSegments)


def of_page(page: Page) -> list[Shape]:
    """The shapes that can be seen, on the page as it is shown."""
    clips = Clips(page.box)
    found = []
    for kind, object_type in ((Kind.BITMAP, raw.FPDF_PAGEOBJ_IMAGE), (Kind.BOX, raw.FPDF_PAGEOBJ_SHADING)):
        for each, bounds in zip(page.objects[object_type], page.bounds(object_type), strict=True):
            found.append(Shape(kind, page.shown(*intersection(bounds, clips.visible_area(*each).box))))
    found += _without_gradients(_of_paths(page, clips))
    whole = (0, 0, page.width, page.height)
    found = [each if holds(whole, each.box) else each._replace(box=intersection(each.box, whole)) for each in found]
    return [shape for shape in found if shape.box[0] <= shape.box[2] and shape.box[1] <= shape.box[3]]


def _of_paths(page: Page, clips: Clips) -> Iterator[Shape]:
    paths = page.objects[raw.FPDF_PAGEOBJ_PATH]
    shown = page.all_rotated(page.bounds(raw.FPDF_PAGEOBJ_PATH), page.turns)
    fills, strokes = boxes.colours(paths.handles), boxes.colours(paths.handles, of_strokes=True)
    clip_counts, budget = count_clips(paths.handles), _MOST_ON_PAGE
    for at, ((path, forms), box, fill, stroke) in enumerate(zip(paths, shown, fills, strokes, strict=True)):
        is_filled, is_stroked = boxes.draw_mode(path)
        is_filled = is_filled and fill[3] and (is_stroked or min(fill[:3]) < _WHITE)
        if not is_filled and not (is_stroked and stroke[3]):
            continue
        colour = _packed(fill if is_filled else stroke)
        width, height = box[2] - box[0], box[3] - box[1]
        may_be_cut = (clip_counts[at] > 0 or forms) and (width > _UNCLIPPED or height > _UNCLIPPED)
        visible = page.shown(*clips.visible_area(path, forms).box) if may_be_cut else box
        if width <= _THICKEST or height <= _THICKEST:
            yield Shape(Kind.RULE, intersection(box, visible), colour)
        elif (count := _count(path)) > min(_MOST_SEGMENTS, budget):
            yield Shape(Kind.AREA if is_filled else Kind.CURVE, intersection(box, visible), colour)
        else:
            budget -= count
            for bounds, points in page.subpaths(at, page.turns):
                for kind, own in _parts(bounds, points, bool(is_filled)):
                    is_curved = kind is Kind.AREA or kind is Kind.CURVE
                    yield Shape(kind, intersection(own, visible), colour, points if is_curved else ())


def _without_gradients(shapes: Iterable[Shape]) -> Iterator[Shape]:
    """The shapes, with one box for those that are drawn over each other in ever closer colours, as LibreOffice does."""
    last = None
    for shape in shapes:
        if not (last and shape.kind is last.kind is Kind.BOX and holds(last.box, shape.box) and _is_step(last, shape)):
            yield shape
        last = shape


def _is_step(one: Shape, other: Shape) -> bool:
    channels = zip((one.colour or 0).to_bytes(3), (other.colour or 0).to_bytes(3), strict=True)
    return all(abs(a - b) <= _GRADIENT_STEP for a, b in channels)


def _packed(colour: Colour) -> int:
    return colour[0] << 16 | colour[1] << 8 | colour[2]


def _parts(box: Rectangle, points: Sequence[Point], is_filled: bool) -> Iterator[tuple[Kind, Rectangle]]:
    """What a subpath is. A stroke that only turns square corners is a rule for each step."""
    if box[2] - box[0] <= _THICKEST or box[3] - box[1] <= _THICKEST:
        yield Kind.RULE, box
        return
    straight = [
        abs(u - x) + abs(v - y)
        for (x, y), (u, v) in pairwise(points)
        if -_ASKEW < u - x < _ASKEW or -_ASKEW < v - y < _ASKEW
    ]
    if (is_filled or points[0] == points[-1]) and _is_box(points, box, max(straight, default=0)):
        yield Kind.BOX if is_filled else Kind.FRAME, box
    elif not is_filled and len(straight) == len(points) - 1:
        for (x, y), (u, v) in pairwise(points):
            yield Kind.RULE, (min(x, u), min(y, v), max(x, u), max(y, v))
    else:
        yield Kind.AREA if is_filled else Kind.CURVE, box


def _is_box(points: Sequence[Point], box: Rectangle, longest_straight: float) -> bool:
    if longest_straight <= _STRAIGHT * side_of(box):
        return False
    doubled = sum([x * v - u * y for (x, y), (u, v) in pairwise([*points, points[0]])])
    return abs(doubled) / 2 >= _FULL * area_of(box)
