"""The drawing of a page ([MS-PPT] 2.5.13): where its shapes lie, and what lies behind their text."""

import struct
from collections.abc import Iterator
from functools import cached_property

from unabridged.parsers import officeart as art
from unabridged.parsers import ppt
from unabridged.parsers.officeart import Record
from unabridged.readers.families.drawing.colors import CLEAR, blends
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.families.slides.visibility import Layer, shows_only
from unabridged.readers.ppt.deck import EMU_PER_UNIT, Deck, Slide
from unabridged.readers.ppt.formats import extensions

_DRAWING, _MOTION, _TARGET = 1036, 0xF12E, 0x2AFB
_RECTANGLES = (1, 75, 202)  # [MS-ODRAW] 2.4.24: a rectangle, a picture frame and a text box
_GROUP_SPACE, _ROTATION, _FLIPS = 0xF009, 0x004, 0xC0  # [MS-ODRAW] 2.2.38, 2.3.18.5 and 2.2.40

_SCHEME, _CURRENT_SCHEME, _SCHEME_COLORS = 2032, 1, 8  # [MS-PPT] 2.5.14
_MASTER_SCHEME, _MASTER_BACKGROUND = 0x2, 0x4  # 2.5.11
_RGB, _FROM_SCHEME = 0xFE, 0x08  # 2.12.2, and [MS-ODRAW] 2.2.2
_MASTER_SHAPE = 0x301


def drawing_of(page: Record | None) -> list[Record] | None:
    holder = page and page.child(_DRAWING)
    drawing = holder and holder.child(art.DRAWING)
    return list(drawing.children()) if drawing else None


def has_motion(slide: Record | None) -> bool:
    """Whether any shape moves along a path (2.8.63)."""
    return any(record.type == _MOTION for record in _timing(slide))


def animated(slide: Record | None) -> set[int]:
    """The ids of the shapes that the slide's effects name, each in a VisualShapeAtom."""
    return {record.integer(8) for record in _timing(slide) if record.type == _TARGET}


def _timing(slide: Record | None) -> Iterator[Record]:
    for tree in extensions(slide, 10):
        if tree.is_container:
            yield from art.walk(tree.data, tree.start, tree.end)


def is_plain_rectangle(shape: art.Shape) -> bool:
    header = shape.children.get(art.SHAPE_HEADER)
    return bool(header and header.instance in _RECTANGLES) and not shape.number(_ROTATION) and not shape.hidden


def view_in(group: art.Shape, view: Rect) -> Rect | None:
    """`view` in the coordinates of a group's members. None if the group is turned or flipped."""
    frame, space = rect_of(group), group.children.get(_GROUP_SPACE)
    if not (frame and space and len(space.body) == 16) or group.number(_ROTATION) or group.flags & _FLIPS:
        return None
    return view.in_group(frame, Rect(*(int(edge * EMU_PER_UNIT) for edge in struct.unpack("<4i", space.body))))


def rotated_bounds(shape: art.Shape) -> Rect | None:
    """A shape's rectangle, grown to all that it may cover if it is turned."""
    rect = rect_of(shape)
    if rect and shape.number(_ROTATION):
        return rect.grown(max(rect.right - rect.left, rect.bottom - rect.top) // 2)
    return rect


def rect_of(shape: art.Shape) -> Rect | None:
    """A shape's rectangle, from its anchor, which allows for a quarter turn.

    In a group it is in that one's coordinates.
    """
    child, client = shape.children.get(art.CHILD_ANCHOR), shape.children.get(art.CLIENT_ANCHOR)
    if child and len(body := child.body) == 16:
        left, top, right, bottom = struct.unpack("<4i", body)
    elif client and len(body := client.body) in (8, 16):  # 2.7.1
        top, left, right, bottom = struct.unpack("<4h" if len(body) == 8 else "<4i", body)
    else:
        return None
    if left > right:
        left, right = right, left
    if top > bottom:
        top, bottom = bottom, top
    unit = EMU_PER_UNIT
    return Rect(int(left * unit), int(top * unit), int(right * unit), int(bottom * unit))


class Backdrops:
    """Decides whether text on one slide is invisible on its background."""

    def __init__(self, deck: Deck, slide: Slide) -> None:
        self._deck = deck
        self._slide = slide
        self._is_alone: dict[art.Shape, bool] = {}

    def blends(self, shape: art.Shape, is_grouped: bool, stored: int) -> bool:
        """Whether text of the colour that a ColorIndexStruct names can't be seen in this shape."""
        *channels, index = stored.to_bytes(4, "little")
        color, own = int.from_bytes(channels) if index == _RGB else self._scheme.get(index), self._fill(shape)
        if own != CLEAR:
            return blends(color, own)
        if is_grouped or shape.has_shadow or not blends(color, self._background):
            return False
        if shape not in self._is_alone:
            layers, places = self._layers
            place = places.get(shape.id)
            beneath = (layers[at] for at in range(place or 0))
            self._is_alone[shape] = place is not None and shows_only(color, rotated_bounds(shape), beneath)
        return self._is_alone[shape]

    @cached_property
    def _pages(self) -> list[Record]:
        """The slide, its master, and the master of that if it is a title master."""
        pages, page = list[Record](), self._slide.page.record
        while page and len(pages) < 3:
            pages.append(page)
            atom = page.child(ppt.SLIDE_ATOM) if page.type != ppt.MAIN_MASTER else None
            master = self._deck.masters.get(atom.integer(12)) if atom else None
            page = master.record if master else None
        return pages

    def _source(self, flag: int) -> Record | None:
        """The first of `_pages` that does not follow its master in what `flag` names."""
        for page in self._pages:
            atom = page.child(ppt.SLIDE_ATOM)
            if page.type == ppt.MAIN_MASTER or not (atom and atom.integer(20, 2) & flag):
                return page
        return None

    @cached_property
    def _scheme(self) -> dict[int, int]:
        page = self._source(_MASTER_SCHEME)
        atom = page and page.child(_SCHEME, _CURRENT_SCHEME)
        return {at: int.from_bytes(atom.body[4 * at : 4 * at + 3]) for at in range(_SCHEME_COLORS)} if atom else {}

    @cached_property
    def _background(self) -> int | None:
        records = drawing_of(self._source(_MASTER_BACKGROUND)) or []
        shapes = (self._deck.file.shape(record) for record in records if record.type == art.SHAPE)
        return next((self._color(shape) for shape in shapes if shape.is_background), None)

    @cached_property
    def _layers(self) -> tuple[list[Layer], dict[int, int]]:
        """The shapes as layers of paint from the bottom up, and each shape's index among them, by its id."""
        slide, *masters = self._pages
        layers = [layer for page in masters for shape, layer in self._shapes(page) if not _is_placeholder(shape)]
        own = list(self._shapes(slide))
        places = {shape.id: at for at, (shape, _) in enumerate(own, len(layers))}
        return layers + [layer for _, layer in own], places

    def _shapes(self, page: Record) -> Iterator[tuple[art.Shape, Layer]]:
        groups = (record for record in drawing_of(page) or () if record.type == art.GROUP)
        for member in (member for group in groups for member in list(group.children())[1:]):  # after its own frame
            record = member.child(art.SHAPE) if member.type == art.GROUP else member
            if record and record.type == art.SHAPE:
                shape = self._deck.file.shape(record)
                rect = rotated_bounds(shape)
                yield shape, (rect, self._fill(shape) if record is member and not shape.picture else None)

    def _fill(self, shape: art.Shape) -> int | None:
        if shape.is_filled is None or (shape.is_filled and shape.number(_MASTER_SHAPE)):
            return None
        return self._color(shape) if shape.is_filled else CLEAR

    def _color(self, shape: art.Shape) -> int | None:
        color = shape.fill_color
        if color is None or not color >> 24:
            return color
        return self._scheme.get(color >> 16 & 0xFF) if color >> 24 == _FROM_SCHEME else None


def _is_placeholder(shape: art.Shape) -> bool:
    data = shape.children.get(art.CLIENT_DATA)
    return bool(data and data.child(ppt.PLACEHOLDER)) and not shape.is_filled
