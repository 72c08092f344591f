"""The colours of text, and of what lies behind it ([MS-DOC] 2.9.43, 2.9.119, 2.9.247 and 2.9.248)."""

import re
import struct
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable

from unabridged.parsers.doc import Entry, WordBinary, sprms
from unabridged.parsers.doc.records import number
from unabridged.readers.doc.styles import ON, Properties
from unabridged.readers.families.drawing.backdrops import BLACK, CLEAR, WHITE, topmost
from unabridged.readers.families.word.floats import FloatingShape, is_logo, paragraphs_near

#: Of the numbered colours, only these are told apart.
_NUMBERED = {0: CLEAR, 1: BLACK, 8: WHITE}
_AUTOMATIC, _NO_PATTERN, _SOLID, _NIL = 0xFF, 0, 1, 0xFFFF
_SHADING_BYTES, _SHADING_97_BYTES = 10, 2
#: 2.6.3: the modifiers that shade the cells of a row, with where their shadings start and the size of each.
_CELL_SHADINGS = {
    **dict.fromkeys((0xD612, 0xD616, 0xD60C, 0xD660, 0xD670, 0xD671, 0xD672), (0, _SHADING_BYTES)),
    **dict.fromkeys((0xD62D, 0xD62E), (2, _SHADING_BYTES)),
    **dict.fromkeys((0x7627, 0x7628), (2, _SHADING_97_BYTES)),
    0xD609: (0, _SHADING_97_BYTES),
}
_EMU_PER_TWIP = 635
_ANCHOR_BYTES, _BEHIND_TEXT = 26, 0x4000  # 2.9.253


def text_color(run: Properties) -> int | None:
    if any(run.get(code) == ON for code in sprms.EFFECTS):
        return None
    return _color(run[sprms.COLOR]) if sprms.COLOR in run else _NUMBERED.get(number(run.get(sprms.COLOR_97, b""), 0, 1))


def highlight(run: Properties) -> int | None:
    return _NUMBERED.get(number(run.get(sprms.HIGHLIGHT, b""), 0, 1))


def run_backdrop(run: Properties) -> int | None:
    return topmost(highlight(run), shading(run.get(sprms.RUN_SHADING) or run.get(sprms.RUN_SHADING_97, b"")))


def shading(operand: bytes) -> int | None:
    """What a shading of either size paints."""
    front: int | None
    back: int | None
    if len(operand) > _SHADING_97_BYTES:
        front, back, pattern = _color(operand), _color(operand[4:]), number(operand, 8)
    else:
        bits = number(operand, 0)
        front, back, pattern = _NUMBERED.get(bits & 0x1F), _NUMBERED.get(bits >> 5 & 0x1F), bits >> 10
        pattern = _NIL if bits == _NIL else pattern
    if pattern == _SOLID:
        return BLACK if front == CLEAR else front
    return CLEAR if pattern == _NIL else back if pattern == _NO_PATTERN else None


def is_row_shaded(modifiers: Iterable[sprms.Sprm]) -> bool:
    for code, operand in modifiers:
        if code in _CELL_SHADINGS:
            start, size = _CELL_SHADINGS[code]
            if any(shading(operand[at : at + size]) not in (CLEAR, WHITE) for at in range(start, len(operand), size)):
                return True
    return False


def is_page_white(binary: WordBinary) -> bool:
    """Whether the pages have no colour. A header's shape always lies behind the text."""
    from unabridged.readers.doc.shapes import backgrounds

    if not all(is_logo(_float(anchor)) for anchor in binary.plc(Entry.HEADER_ANCHORS, _ANCHOR_BYTES).items):
        return False
    return all(shape.is_filled is False or shape.fill_color == WHITE for shape in backgrounds(binary))


def over_shape_test(binary: WordBinary, section_ends: Container[int]) -> Callable[[int], bool]:
    """Tells whether the text at a position may stand over a shape of the body. A section need not start a page."""
    anchors = binary.plc(Entry.ANCHORS, _ANCHOR_BYTES)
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


def _color(operand: bytes) -> int:
    return CLEAR if number(operand, 3, 1) == _AUTOMATIC else int.from_bytes(operand[:3], "big")
