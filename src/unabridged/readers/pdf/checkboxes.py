"""Finds the check boxes and radio buttons that are drawn on a page, as in a printed or flattened form.

Small squares and circles that stand free are frames. Each is judged among the frames of its size, by what is drawn in
it, and a check box gets a sign. `checkbox_labels` puts the signs among the words.
"""

import ctypes
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, partial
from itertools import pairwise
from math import dist
from typing import Generic, NamedTuple, TypeVar

from unabridged.layout.figures.shapes import holds
from unabridged.layout.geometry import Line, middle_of, side_of
from unabridged.model import Rectangle
from unabridged.model.rectangles import bounding_box, union
from unabridged.parsers.pdf.boxes import Point, draw_mode
from unabridged.parsers.pdf.library import Handle, raw, unchecked
from unabridged.parsers.pdf.page import Page, Subpath
from unabridged.parsers.pdf.shapes import grown, holds_centre
from unabridged.readers.pdf import checkbox_labels
from unabridged.readers.pdf.checkbox_labels import Sign, Surroundings
from unabridged.readers.pdf.rules import Graphics

# Small shapes, and whether one is a box, a tick or a cross.

#: In points: the shortest and the longest side of a check box, and the longest of a mark, which may overshoot it.
_LEAST_SIDE, _MOST_SIDE, _LARGEST_MARK = 5.0, 26.0, 40.0
#: One side of a box, and of the bounds of a stroke, is at most this many times the other.
_MOST_ASPECT, _SLENDER = 1.35, 4
#: In points: a step that is no longer than this one way is horizontal or vertical.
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
_fill_colour = unchecked(raw.FPDFPageObj_GetFillColor)
_stroke_colour = unchecked(raw.FPDFPageObj_GetStrokeColor)

# The lock that guards pdfium guards this too.
_CHANNELS = (ctypes.c_uint * 4)()
_TO_CHANNELS = [ctypes.byref(_CHANNELS, 4 * at) for at in range(4)]


class _Shape(NamedTuple):
    """One subpath of a small path, with its colours."""

    box: Rectangle
    points: Sequence[Point]
    fill: Colour | None
    stroke: Colour | None
    order: int  # of its path among those of the page

    @property
    def is_full(self) -> bool:
        """Whether it is a square or a circle."""
        if not _is_square(self.box):
            return False
        left, top, right, bottom = self.box
        closed = pairwise([*self.points, self.points[0]])
        area = abs(sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in closed)) / 2
        return area >= _FULL * (right - left) * (bottom - top)

    @property
    def is_round(self) -> bool:
        return min(x + y for x, y in _scaled(self.points, self.box)) > _ROUND


def _is_square(box: Rectangle) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return width < _MOST_ASPECT * height and height < _MOST_ASPECT * width


def _small_shapes(page: Page, turn: int) -> list[_Shape]:
    """The small shapes that a page's paths draw. Horizontal and vertical bars are left to `rules`."""
    paths = page.objects[raw.FPDF_PAGEOBJ_PATH]
    chosen = [
        at
        for at, (left, bottom, right, top) in enumerate(page.bounds(raw.FPDF_PAGEOBJ_PATH))
        if (width := right - left) > 1 < (height := top - bottom)
        and (
            (_LARGEST_MARK > width < _SLENDER * height and _LARGEST_MARK > height < _SLENDER * width)
            or (width > _LEAST_SIDE < height and _count(paths.handles[at]) > _RECTANGLE_POINTS)
        )
    ]
    found: list[_Shape] = []
    for at in chosen if len(chosen) <= _MOST_PATHS else ():
        subpaths = page.subpaths(at, turn) if _count(paths.handles[at]) <= _MOST_POINTS else ()
        if outlines := [subpath for subpath in subpaths if _may_matter(*subpath)]:
            found += _shapes(paths.handles[at], outlines, at)
    return found


def _may_matter(box: Rectangle, points: Sequence[Point]) -> bool:
    """Whether an outline is small, and square or has a slope."""
    if side_of(box) >= _LARGEST_MARK:
        return False
    return _is_square(box) or any(abs(x - u) > _ASKEW < abs(y - v) for (x, y), (u, v) in pairwise(points))


def _shapes(path: Handle, outlines: Sequence[Subpath], order: int) -> Iterator[_Shape]:
    filled, stroked = draw_mode(path)
    fill = _colour(_fill_colour, path) if filled else None
    stroke = _colour(_stroke_colour, path) if stroked else None
    shapes = [_Shape(box, points, fill, stroke, order) for box, points in outlines if fill or stroke]
    full = [shape for shape in shapes if shape.is_full] if fill and len(shapes) > 1 else []
    full.sort(key=lambda shape: -side_of(shape.box))
    if len(full) > 1 and holds_centre(full[0].box, full[1].box):  # a filled ring is an outline
        yield full[0]._replace(fill=None, stroke=fill)
        shapes = [shape for shape in shapes if shape not in full[:2]]
    yield from shapes


def _colour(function: Handle, path: Handle) -> Colour | None:
    if not function(path, *_TO_CHANNELS):
        return 128, 128, 128  # a pattern
    *channels, alpha = _CHANNELS[:]
    red, green, blue = [255 - (255 - channel) * alpha // 255 for channel in channels]
    return (red, green, blue) if alpha else None


def _traced(shape: _Shape) -> Iterator[Point]:
    """Points along the shape's outline."""
    for (x, y), (next_x, next_y) in pairwise(shape.points):
        for step in range(_SAMPLES + 1):
            yield x + (next_x - x) * step / _SAMPLES, y + (next_y - y) * step / _SAMPLES


def _is_tick(points: Sequence[Point]) -> bool:
    """Whether the points make a tick: it falls from the left to a foot, and rises from there to the top right."""
    places = _scaled(points, bounding_box(points))
    foot, peak, start = max(places, key=lambda at: at[1]), min(places, key=lambda at: at[1]), min(places)
    is_open = not any((x > 0.75 < y) or (x < 0.45 and y < 0.2) for x, y in places)
    is_notched = not any(abs(x - foot[0]) < 0.05 and y < start[1] - 0.05 for x, y in places)
    return 0.1 < foot[0] < 0.55 and peak[0] > 0.7 and 0.2 < start[1] < 0.9 and is_open and is_notched


def _is_cross(points: Sequence[Point]) -> bool:
    """Whether the points make a cross: it keeps to the diagonals, passes their middle, and reaches each corner."""
    places = [(x - 0.5, y - 0.5) for x, y in _scaled(points, bounding_box(points))]
    corners = {(x > 0, y > 0) for x, y in places if abs(x) > 0.3 < abs(y)}
    is_diagonal = all(abs(abs(x) - abs(y)) < 0.3 for x, y in places)
    return len(corners) == 4 and is_diagonal and any(abs(x) < 0.25 > abs(y) for x, y in places)


def _scaled(points: Sequence[Point], box: Rectangle) -> list[Point]:
    """The points, scaled to run from 0 to 1 within the box."""
    left, top, right, bottom = box
    return [((x - left) / (right - left or 1), (y - top) / (bottom - top or 1)) for x, y in points]


# Frames, and their signs.

#: In sides of a frame: the least size of its inner layers, of a white one, and of a mark; and the most of a mark.
_LAYER, _WHITE_LAYER, _LEAST_MARK, _MOST_MARK = 0.87, 0.6, 0.2, 2.5
#: In sides: the width of a frame's border, which a mark reaches past; and how far off its middle a dot lies at most.
_BORDER, _OFF_MIDDLE = 0.22, 0.15
#: More strokes than this, in different places, are hatching.
_MOST_STROKES = 3
#: In ems of the text beside it: the least side of a box, which a bullet is under, and of a circle with no dotted peer;
#: and the longest side of a box, and of a mark without one.
_LEAST_BOX, _LEAST_CIRCLE, _MOST_BOX, _MOST_BARE = 0.5, 0.7, 3.0, 1.6
#: Frames whose sides differ by less than this factor are peers.
_SAME_SIDE = 1.15
#: Of 255: the least brightness of paper, and the least difference between colours that can be seen.
_PAPER, _CONTRAST = 215, 12
#: In points: how far the strokes of one frame miss each other, and the side of the squares that things are filed under.
_SLACK, _SQUARE = 1.5, 32
#: In points: how much wider than the fill over it a fill is, when it shows as a rim.
_LEAST_RIM = 0.5
#: Only this many frames are tried on a page, and only this many things in one square.
_MOST_FRAMES, _CROWD = 1000, 100

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_BOX_GLYPHS = "☐□▢◻❏❐❑❒○◯❍"
_MARK_GLYPHS = dict.fromkeys("✓✔√●•■⬤◆★", "☑") | dict.fromkeys("✗✘✕✖×", "☒") | {"x": "[x]", "X": "[X]"}
_PEN_ANNOTATIONS = (
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_POLYLINE,
)

T = TypeVar("T")


class _State(Enum):
    EMPTY = auto()
    MARKED = auto()  # with a tick, a cross or a dot
    ICON = auto()  # likewise, but it may be an icon: a tick on a disc of colour, or a cross in a circle
    UNCLEAR = auto()  # with a mark of another shape
    SOLID = auto()  # filled in, as the key of a chart is too


class _Frame(NamedTuple):
    """A small square or circle that may be a check box, and what is drawn in it."""

    sign: Sign
    state: _State
    paper: Colour = _WHITE
    outline: Colour | None = _BLACK
    is_round: bool = False

    @property
    def side(self) -> float:
        return side_of(self.sign.box)


class _SpatialIndex(Generic[T]):
    def __init__(self, things: Iterable[tuple[Rectangle, T]]) -> None:
        self._squares: dict[tuple[float, float], list[tuple[Rectangle, T]]] = defaultdict(list)
        for box, thing in things:
            self.add(box, thing)

    def add(self, box: Rectangle, thing: T) -> None:
        x, y = middle_of(box)
        self._squares[x // _SQUARE, y // _SQUARE].append((box, thing))

    def within(self, box: Rectangle) -> list[T]:
        """Those whose middles lie in a box that is no larger than four squares."""
        xs, ys = ({low // _SQUARE, (low + high) / 2 // _SQUARE, high // _SQUARE} for low, high in (box[::2], box[1::2]))
        near = (pair for x in sorted(xs) for y in sorted(ys) for pair in self._squares.get((x, y), [])[:_CROWD])
        return [thing for its_box, thing in near if holds_centre(box, its_box)]


def added(page: Page, lines: list[Line], turn: int, drawn: Graphics) -> tuple[list[Line], Graphics]:
    """The lines with a sign for each check box, and what else is drawn."""
    found = _small_shapes(page, turn) if lines else []
    along = turn % 2
    short = [box for box in drawn.strokes if _LEAST_SIDE <= box[2 + along] - box[along] <= _MOST_SIDE]
    if not lines or not (found or short):
        return lines, drawn
    around = Surroundings(lines, partial(page.all_rotated, drawn.strokes, turn))
    outlines = [shape for shape in found if _LEAST_SIDE <= side_of(shape.box) <= _MOST_SIDE and shape.is_full]
    outlines += _of_four_rules(page.all_rotated(short, turn), around)
    frames = list(_frames(page, turn, outlines, found, around))
    signs = [sign for peers in _by_side(frames) for sign in _signs(peers, around)]
    signs += _bare_marks(found, frames, around)
    if not signs:
        return lines, drawn
    taken = _SpatialIndex((sign.box, sign) for sign in signs)

    def is_free(box: Rectangle) -> bool:
        near = taken.within(grown(box, _MOST_SIDE / 2)) if side_of(box) < _SQUARE else []
        return not any(holds_centre(grown(sign.box, _SLACK), box) for sign in near)

    strokes, edges, artwork = (
        [box for box in kind if is_free(page.rotated(box, turn))]
        for kind in (drawn.strokes, drawn.edges, drawn.artwork)
    )
    return checkbox_labels.placed(signs, around), drawn._replace(strokes=strokes, edges=edges, artwork=artwork)


def _of_four_rules(short: Sequence[Rectangle], around: Surroundings) -> Iterator[_Shape]:
    """The squares that are made of four separate rules, as Word and TeX draw them."""
    bars = sorted((box[0], middle_of(box)[1], box[2]) for box in short[: 4 * _MOST_FRAMES])
    for left, top, right in bars:
        at = bisect_left(bars, (left, top + _LEAST_SIDE))
        for its_left, bottom, its_right in bars[at : at + 1]:
            box = left, top, right, bottom
            is_opposite = abs(its_left - left) + abs(its_right - right) < _SLACK and _is_square(box)
            if is_opposite and all(
                around.has_vertical_rule(x - _SLACK, x + _SLACK, middle_of(box)[1]) for x in box[::2]
            ):
                yield _Shape(box, [(left, top), (right, top), (right, bottom), (left, bottom)], None, _BLACK, -1)


def _frames(
    page: Page, turn: int, outlines: Sequence[_Shape], found: Sequence[_Shape], around: Surroundings
) -> Iterator[_Frame]:
    glyphs = [word for word in around.words_starting(_BOX_GLYPHS) if not word.style.generated] if found else []
    free = [shape for shape in outlines[: 4 * _MOST_FRAMES] if not around.is_cell(shape.box)]
    if not free and not glyphs:
        return
    drawn = _SpatialIndex((shape.box, shape) for shape in found)
    widgets = _annotations(page, turn, [raw.FPDF_ANNOT_WIDGET])
    others = cache(partial(_other_ink, page, turn))
    taken: _SpatialIndex[_Shape] = _SpatialIndex(())
    for outer in sorted(free, key=lambda shape: (shape.order < 0, -side_of(shape.box)))[:_MOST_FRAMES]:
        # A check box that is a form field has its own sign.
        if not taken.within(outer.box) and not widgets.within(outer.box):
            taken.add(outer.box, outer)
            if frame := _frame(outer, drawn.within(outer.box), others, around):
                yield frame
    for word in glyphs[:_MOST_FRAMES]:
        box = word.first_letter
        marks = _marks(box, drawn.within(box), _WHITE) if side_of(box) <= _MOST_SIDE and not taken.within(box) else []
        if marks and (sign := _sign_of(marks, box)):
            yield _Frame(Sign(box, sign, word), _State.MARKED)


def _annotations(page: Page, turn: int, subtypes: Sequence[int]) -> _SpatialIndex[Rectangle]:
    from unabridged.parsers.pdf.annotations import places

    return _SpatialIndex((box, box) for box in (page.rotated(bounds, turn) for bounds in places(page, subtypes)))


def _other_ink(page: Page, turn: int) -> _SpatialIndex[Rectangle]:
    """The glyphs, pictures and annotations that could be a mark."""
    found = _annotations(page, turn, _PEN_ANNOTATIONS)
    for bounds in [*page.bounds(raw.FPDF_PAGEOBJ_TEXT), *page.bounds(raw.FPDF_PAGEOBJ_IMAGE)]:
        if bounds[2] - bounds[0] > 1 < bounds[3] - bounds[1]:
            found.add(box := page.rotated(bounds, turn), box)
    return found


def _frame(
    outer: _Shape, inside: Sequence[_Shape], others: Callable[[], _SpatialIndex[Rectangle]], around: Surroundings
) -> _Frame | None:
    """The frame that a square or circle makes; None if it holds words or a drawing, or a line passes through it."""
    box, side = outer.box, side_of(outer.box)
    layers = sorted([outer, *(shape for shape in inside if _is_layer(shape, box))], key=lambda shape: shape.order)
    fills = [layer for layer in layers if layer.fill]
    paper, painted = (fills[-1].fill or _WHITE, fills[-1].order) if fills else (_WHITE, -1)
    # LibreOffice draws an outline as a fill, with a smaller one over it.
    rims = [layer.fill for layer in fills if side_of(layer.box) > side_of(fills[-1].box) + _LEAST_RIM]
    borders = [*(layer.stroke for layer in layers), *rims]
    outline = next((colour for colour in borders if colour and _differ(colour, paper)), None)
    frame = _Frame(Sign(box, "☑"), _State.UNCLEAR, paper, outline, outer.is_round)
    if around.has_horizontal_rule(box[1] + _BORDER * side, box[3] - _BORDER * side, middle_of(box)[0], side * _LAYER):
        return None
    if words := around.words_over(grown(box, -_BORDER * side)):
        sign = _MARK_GLYPHS.get(words[0].text) if len(words) == 1 else None
        return frame._replace(sign=Sign(box, sign, words[0]), state=_State.MARKED) if sign else None
    marks = _marks(box, [shape for shape in inside if shape not in layers and shape.order >= painted], paper)
    if marks and (sign := _sign_of(marks, box)):
        # Browsers draw a ticked box as a square of colour.
        is_box = outline or _is_paper(paper) or (sign == "☑" and not frame.is_round and not marks[0].is_full)
        is_box = is_box and not (sign == "☒" and frame.is_round)
        return frame._replace(sign=Sign(box, sign), state=_State.MARKED if is_box else _State.ICON)
    if len(marks) > _MOST_STROKES:
        return frame._replace(state=_State.SOLID, paper=marks[0].stroke or paper)
    if marks or (outline and any(side_of(other) < _MOST_MARK * side for other in others().within(box))):
        return frame
    if _is_paper(paper):
        return frame._replace(sign=Sign(box, "☐"), state=_State.EMPTY)
    return frame._replace(state=_State.SOLID)


def _is_layer(shape: _Shape, frame: Rectangle) -> bool:
    """Whether it is the frame's border or ground."""
    least = _WHITE_LAYER if shape.fill and _is_paper(shape.fill) else _LAYER
    return least <= side_of(shape.box) / side_of(frame) < _SAME_SIDE and _is_centred(shape, frame) and shape.is_full


def _is_centred(shape: _Shape, frame: Rectangle) -> bool:
    return dist(middle_of(shape.box), middle_of(frame)) < _OFF_MIDDLE * side_of(frame)


def _marks(frame: Rectangle, inside: Iterable[_Shape], paper: Colour) -> list[_Shape]:
    side = side_of(frame)
    core = grown(frame, -_BORDER * side)
    return [
        shape
        for shape in inside
        if _LEAST_MARK < side_of(shape.box) / side < _MOST_MARK
        and any(colour and _differ(colour, paper) for colour in (shape.fill, shape.stroke))
        and (_is_dot(shape, frame) or any(holds(core, point) for point in _traced(shape)))
    ]


def _is_dot(shape: _Shape, frame: Rectangle) -> bool:
    is_inside = side_of(shape.box) < _LAYER * side_of(frame) and _is_centred(shape, frame)
    return is_inside and shape.fill is not None and shape.is_full


def _sign_of(marks: Sequence[_Shape], frame: Rectangle) -> str:
    """The sign for marks that make a tick, a cross or a dot; else an empty string."""
    if all(_is_dot(mark, frame) for mark in marks):
        return "☑"
    points = [point for mark in marks for point in _traced(mark)]
    return "☑" if _is_tick(points) else "☒" if _is_cross(points) else ""


def _by_side(frames: Iterable[_Frame]) -> list[list[_Frame]]:
    groups: list[list[_Frame]] = []
    for frame in sorted(frames, key=lambda frame: frame.side):
        if not groups or frame.side > _SAME_SIDE * groups[-1][-1].side:
            groups.append([])
        groups[-1].append(frame)
    return groups


def _signs(peers: Sequence[_Frame], around: Surroundings) -> list[Sign]:
    # Without an outline, a pale square is the shading of a cell, unless another like it has a mark.
    grounds = {frame.paper for frame in peers if frame.state is _State.MARKED and not frame.outline}
    peers = [frame for frame in peers if frame.outline or not _is_paper(frame.paper) or frame.paper in grounds]
    peers = [frame for frame in peers if _LEAST_BOX <= frame.side / around.em_beside(frame.sign.box) <= _MOST_BOX]
    keys = [frame for frame in peers if frame.state is _State.SOLID]
    empty = [frame for frame in peers if frame.state is _State.EMPTY]
    marked = [
        frame
        for frame in peers
        if frame.state is _State.MARKED
        and (around.is_labelled(frame.sign.box) or _is_like(frame, empty) or around.is_in_table(frame.sign.box))
    ]
    # No two keys of a chart look alike.
    if len({key.paper for key in keys}) > 1 or (not marked and len(empty) <= len(keys)):
        peers = [frame for frame in peers if frame.state is _State.MARKED or not _is_among(frame, keys, peers)]
        empty = [frame for frame in peers if frame.state is _State.EMPTY]
    if marked:
        return [frame.sign for frame in peers if frame.state in (_State.MARKED, _State.EMPTY) or _is_like(frame, empty)]
    labelled = [frame for frame in empty if _is_blank_box(frame, around)]
    if not labelled or len({frame.paper for frame in empty}) > 1:
        return []
    return [frame.sign for frame in peers if _is_like(frame, labelled)]


def _is_among(frame: _Frame, keys: Sequence[_Frame], peers: Sequence[_Frame]) -> bool:
    """Whether it is a key, or its nearest peer is."""
    if not keys or frame.state is _State.SOLID:
        return bool(keys)
    others = (peer for peer in peers if peer is not frame)
    return min(others, key=lambda peer: dist(peer.sign.box[:2], frame.sign.box[:2])).state is _State.SOLID


def _is_like(frame: _Frame, empty: Iterable[_Frame]) -> bool:
    """Whether it stands in one row or column with an empty box of its shape."""
    return _is_in_line(frame.sign.box, (other.sign.box for other in empty if other.is_round == frame.is_round))


def _is_in_line(box: Rectangle, others: Iterable[Rectangle]) -> bool:
    x, y = middle_of(box)
    return any(min(abs(x - its_x), abs(y - its_y)) < _SLACK for its_x, its_y in map(middle_of, others))


def _is_blank_box(frame: _Frame, around: Surroundings) -> bool:
    """Whether an empty frame is a check box on its own evidence: it has a grey or black outline, and a label."""
    box = frame.sign.box
    if not frame.outline or max(frame.outline) - min(frame.outline) > 3 * _CONTRAST or not around.is_labelled(box):
        return False
    is_bullet = frame.is_round and frame.side < _LEAST_CIRCLE * around.em_beside(box)
    return not is_bullet and not around.is_wired(box)


def _bare_marks(found: Sequence[_Shape], frames: Sequence[_Frame], around: Surroundings) -> list[Sign]:
    """The ticks that stand alone in the cells of a table. Crosses count only beside ticks: charts have them too."""
    strokes = [shape for shape in found[:_MOST_FRAMES] if side_of(shape.box) <= _MOST_SIDE and not shape.is_full]
    filed = _SpatialIndex((shape.box, shape) for shape in strokes)
    taken = _SpatialIndex((f.sign.box, f.sign) for f in frames)
    kept = []
    for shape in strokes:
        box, side = shape.box, side_of(shape.box)
        reach = grown(box, side / 2)
        if side < _LEAST_SIDE or taken.within(reach) or not around.is_in_table(box) or around.words_over(box):
            continue
        near = filed.within(reach)
        box = union([box, *(stroke.box for stroke in near)])
        if not 0 < len(near) <= _MOST_STROKES or side_of(box) > _MOST_BARE * around.em_beside(box):
            continue
        points = [point for stroke in near for point in _traced(stroke)]
        if text := "✓" if _is_tick(points) else "✗" if _is_cross(points) else "":
            kept.append(Sign(box, text))
            taken.add(box, kept[-1])
    kept = [
        sign
        for sign in kept
        if around.is_in_column(sign.box) or _is_in_line(sign.box, (other.box for other in kept if other is not sign))
    ]
    return kept if any(sign.text == "✓" for sign in kept) else []


def _is_paper(colour: Colour) -> bool:
    return min(colour) >= _PAPER


def _differ(one: Colour, other: Colour) -> bool:
    return any(abs(a - b) >= _CONTRAST for a, b in zip(one, other, strict=True))
