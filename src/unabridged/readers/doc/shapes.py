"""Finds the floating shapes and text boxes ([MS-DOC] 2.9.171), and the text that may lie over them."""

import re
import struct
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator

from unabridged.parsers import officeart
from unabridged.parsers.doc import Structure, WordBinary
from unabridged.parsers.doc.records import number
from unabridged.parsers.officeart import BlipStore, Record, Shape
from unabridged.readers.families.drawing.colors import WHITE
from unabridged.readers.families.word.floats import FloatingShape, is_logo, paragraphs_near

_ANCHOR_BYTES, _BOX_BYTES = 26, 22
_EMU_PER_TWIP = 635
_BEHIND_TEXT = 0x4000  # 2.9.253
_BOX_ENTRIES = {"boxes": Structure.BOXES, "header boxes": Structure.HEADER_BOXES}


class Shapes:
    """An index of a file's floating shapes, their pictures and their text boxes."""

    def __init__(self, binary: WordBinary) -> None:
        data = binary.structure(Structure.DRAWINGS)
        group = officeart.record_at(data, 0)
        self.pictures = BlipStore(group, binary.limits, lambda: binary.main)
        #: By the id of a shape or group that stands on the page: it, and all that it holds.
        self.members: dict[int, list[Shape]] = {}
        for drawing in _drawings(data):
            for shapes in _on_page(drawing):
                self.members[shapes[0].id] = shapes
        #: The id of the shape at each position (2.8.27).
        self.anchored: dict[int, int] = {}
        for entry, story in ((Structure.ANCHORS, "body"), (Structure.HEADER_ANCHORS, "headers")):
            for position, item in zip(*binary.plc(entry, _ANCHOR_BYTES), strict=False):
                self.anchored[binary.stories[story].start + position] = number(item, 0, 4)
        #: By story: where each text box's text lies.
        self.boxes: dict[str, list[range]] = {}
        #: The text of a shape, or of the chain of boxes that starts with it (2.9.106).
        self.text_of: dict[int, range] = {}
        for story, entry in _BOX_ENTRIES.items():
            positions, items = binary.plc(entry, 0 if binary.old else _BOX_BYTES)
            self.boxes[story] = places = binary.divide(story, positions)
            for place, item in zip(places, items[:-1], strict=False):
                if item and not number(item, 8):  # it is in use
                    self.text_of[number(item, 14, 4)] = place


def _backgrounds(binary: WordBinary) -> Iterator[Shape]:
    for drawing in _drawings(binary.structure(Structure.DRAWINGS)):
        shapes = (Shape(record) for record in drawing.children() if record.type == officeart.SHAPE)
        yield from (shape for shape in shapes if shape.is_background)


def _drawings(data: bytes) -> Iterator[Record]:
    record = officeart.record_at(data, 0)
    while record and (record := officeart.record_at(data, record.end + 1)):  # a byte before each names its story
        yield record


def _on_page(drawing: Record) -> Iterator[list[Shape]]:
    page = drawing.child(officeart.GROUP)
    for member in page.children() if page else ():
        inside = officeart.walk(member.data, member.start, member.end) if member.type == officeart.GROUP else [member]
        if shapes := [Shape(record) for record in inside if record.type == officeart.SHAPE]:
            yield shapes


def is_page_white(binary: WordBinary) -> bool:
    """Whether the pages have no colour. A header's shape always lies behind the text."""
    if not all(is_logo(_float(anchor)) for anchor in binary.plc(Structure.HEADER_ANCHORS, _ANCHOR_BYTES).items):
        return False
    return all(shape.is_filled is False or shape.fill_color == WHITE for shape in _backgrounds(binary))


def over_shape_test(binary: WordBinary, section_ends: Container[int]) -> Callable[[int], bool]:
    """Tells whether the text at a position may stand over a shape of the body. A section need not start a page."""
    anchors = binary.plc(Structure.ANCHORS, _ANCHOR_BYTES)
    placed = zip(anchors.positions, anchors.items, strict=False)
    events: list[tuple[int, FloatingShape | None]] = [
        (at, _float(one)) for at, one in placed if number(one, 20) & _BEHIND_TEXT
    ]
    if not events:
        return lambda position: False
    ends = [found.start() for found in re.finditer("\r", binary.text)]
    events += [(found.start(), None) for found in re.finditer("\f", binary.text) if found.end() not in section_ends]
    near = paragraphs_near((bisect_left(ends, at), shape) for at, shape in sorted(events, key=lambda event: event[0]))
    body = binary.stories["body"]
    return lambda position: position not in body or bisect_left(ends, position) in near


def _float(anchor: bytes) -> FloatingShape:
    left, top, right, bottom = struct.unpack_from("<4i", anchor, 4)
    return FloatingShape((right - left) * _EMU_PER_TWIP, (bottom - top) * _EMU_PER_TWIP)
