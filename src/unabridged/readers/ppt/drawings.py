"""The drawing of a page ([MS-PPT] 2.5.13), and where its shapes lie."""

import struct
from collections.abc import Iterator

from unabridged.parsers import officeart as art
from unabridged.parsers.officeart import Record
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.ppt.deck import EMU_PER_UNIT
from unabridged.readers.ppt.formats import extensions

_DRAWING, _MOTION, _TARGET = 1036, 0xF12E, 0x2AFB
_RECTANGLES = (1, 75, 202)  # [MS-ODRAW] 2.4.24: a rectangle, a picture frame and a text box
_GROUP_SPACE, _ROTATION, _FLIPS = 0xF009, 0x004, 0xC0  # [MS-ODRAW] 2.2.38, 2.3.18.5 and 2.2.40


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
