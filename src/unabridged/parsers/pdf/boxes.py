"""The boxes, matrices and colours of many objects at once. Calls are slow, so pdfium writes straight into arrays."""

import ctypes
import struct
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from math import hypot
from typing import Any

from unabridged.parsers.pdf.library import Handle, raw, unchecked

#: The forms (ISO 32000-1, 8.10) that an object stands in, the innermost first.
Forms = tuple[Handle, ...]
Matrix = tuple[float, float, float, float, float, float]
Point = tuple[float, float]
#: Left, bottom, right and top, in the file's coordinates.
Bounds = tuple[float, float, float, float]
#: Red, green, blue and opacity, from 0 to 255.
Colour = tuple[int, int, int, int]

_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)

_bounds = unchecked(raw.FPDFPageObj_GetBounds)
_matrix = unchecked(raw.FPDFPageObj_GetMatrix)
_fill_colour = unchecked(raw.FPDFPageObj_GetFillColor)
_stroke_colour = unchecked(raw.FPDFPageObj_GetStrokeColor)
_draw_mode = unchecked(raw.FPDFPath_GetDrawMode)
_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)
_character_matrix = unchecked(raw.FPDFText_GetMatrix)
_origin = unchecked(raw.FPDFText_GetCharOrigin)
_ink = unchecked(raw.FPDFText_GetCharBox)
_point = unchecked(raw.FPDFPathSegment_GetPoint)
_font_size = unchecked(raw.FPDFText_GetFontSize)
_object_font_size = unchecked(raw.FPDFTextObj_GetFontSize)

_BATCH = 256
_BOX, _SETTING = struct.Struct("4f"), struct.Struct("4f8x2d")
_COLOUR, _POINT = struct.Struct("4I"), struct.Struct("2f8x")
_BLACK: Colour = (0, 0, 0, 255)
# The lock that guards pdfium guards these too.
_BUFFER = ctypes.create_string_buffer(_BATCH * _BOX.size)
_BYTES = memoryview(_BUFFER).cast("B")
_TO_SIDES = [[ctypes.byref(_BUFFER, at) for at in range(side, len(_BUFFER), _BOX.size)] for side in (0, 4, 8, 12)]
_TO_MATRIX, _TO_X, _TO_Y = (ctypes.byref(_BUFFER, at) for at in (0, 24, 32))
_MATRIX, _SIX_FLOATS = (ctypes.c_float * 6)(), struct.Struct("6f")
_MODES = (ctypes.c_int * 2)()
_TO_MODES = ctypes.byref(_MODES), ctypes.byref(_MODES, 4)


class Objects:
    """Some objects of a page, each with the forms that it stands in. The pairs are made only when asked for."""

    __slots__ = ("handles", "nests")

    def __init__(self) -> None:
        self.handles: list[Handle] = []
        self.nests: list[Forms] = []

    def __len__(self) -> int:
        return len(self.handles)

    def __iter__(self) -> Iterator[tuple[Handle, Forms]]:
        return zip(self.handles, self.nests, strict=True)

    def __getitem__(self, at: int) -> tuple[Handle, Forms]:
        return self.handles[at], self.nests[at]


def of_characters(text: Handle, indexes: Sequence[int]) -> list[Sequence[float]]:
    """The lefts, bottoms, rights and tops of some characters, by their advances and their fonts' heights."""
    floats = array("f")
    for batch in _batches(indexes):
        deque(map(_loose_box, repeat(text), batch, _TO_SIDES[0]), maxlen=0)
        floats.frombytes(_BYTES[: len(batch) * _BOX.size])
    return [floats[0::4], floats[3::4], floats[2::4], floats[1::4]]


def origins(text: Handle, indexes: Sequence[int]) -> list[Sequence[float]]:
    """The origins of some characters: how far each lies across, and how far up."""
    doubles = array("d")
    for batch in _batches(indexes):
        deque(map(_origin, repeat(text), batch, *_TO_SIDES[::2]), maxlen=0)
        doubles.frombytes(_BYTES[: 2 * len(batch) * doubles.itemsize])
    return [doubles[0::2], doubles[1::2]]


def inks(text: Handle, indexes: Sequence[int]) -> list[list[float]]:
    """The lefts, bottoms, rights and tops of the ink of some characters."""
    doubles = array("d")
    to_left, to_bottom, to_right, to_top = (_TO_SIDES[side][at::2] for at in (0, 1) for side in (0, 2))
    for batch in _batches(indexes, _BATCH // 2):
        deque(map(_ink, repeat(text), batch, to_left, to_right, to_bottom, to_top), maxlen=0)
        doubles.frombytes(_BYTES[: 4 * len(batch) * doubles.itemsize])
    return [doubles[side::4].tolist() for side in range(4)]


def points(segments: Sequence[Handle]) -> list[Point]:
    """The point of each of a path's segments."""
    found: list[Point] = []
    for batch in _batches(segments):
        deque(map(_point, batch, _TO_SIDES[0], _TO_SIDES[1]), maxlen=0)
        found += _POINT.iter_unpack(_BYTES[: len(batch) * _POINT.size])
    return found


def setting(text: Handle, index: int) -> tuple[float, float, float, float, float]:
    """A character's size as it is drawn, the step of its baseline across and up, and its origin."""
    _character_matrix(text, index, _TO_MATRIX)
    _origin(text, index, _TO_X, _TO_Y)
    a, b, c, d, x, y = _SETTING.unpack_from(_BUFFER)
    return abs(_font_size(text, index)) * hypot(c, d), a, b, x, y


def font_size(text: Handle) -> float:
    """The nominal size of a text object's font, which its matrix scales."""
    _object_font_size(text, _MATRIX)
    return float(abs(_MATRIX[0]))


def of_objects(handles: Sequence[Handle], nests: Sequence[Forms]) -> list[Bounds]:
    """The bounds of some objects, each of which stands in the forms of its nest."""
    if not handles:
        return []
    found: list[Bounds] = []
    for batch in _batches(handles):
        deque(map(_bounds, batch, *_TO_SIDES), maxlen=0)
        found += _BOX.iter_unpack(_BYTES[: len(batch) * _BOX.size])
    if not any(nests):
        return found
    matrices = {key: matrix_of(forms) for key, forms in {id(forms): forms for forms in nests}.items()}
    return [_moved(box, matrices[id(forms)]) for box, forms in zip(found, nests, strict=True)]


def colours(handles: Sequence[Handle], *, of_strokes: bool = False) -> list[Colour]:
    """The fill colours of some objects, or their stroke colours. pdfium gives a pattern as white or grey."""
    found: list[Colour] = []
    shared: dict[Colour, Colour] = {}
    for batch in _batches(handles):
        room = _BYTES[: len(batch) * _COLOUR.size]
        room[:] = _COLOUR.pack(*_BLACK) * len(batch)
        deque(map(_stroke_colour if of_strokes else _fill_colour, batch, *_TO_SIDES), maxlen=0)
        packed = room.tobytes()
        if batch and packed == packed[: _COLOUR.size] * len(batch):
            found += [_COLOUR.unpack_from(packed)] * len(batch)
        else:
            found += [shared.setdefault(colour, colour) for colour in _COLOUR.iter_unpack(packed)]
    return found


def draw_mode(path: Handle) -> tuple[int, int]:
    """A path's FPDF_FILLMODE, and whether it is stroked. Both are 0 for an object that is no path."""
    return (_MODES[0], _MODES[1]) if _draw_mode(path, *_TO_MODES) else (0, 0)


def pixel_count(image: Handle) -> int:
    """How many pixels a picture stores. pdfium unpacks them all, however little of it is drawn."""
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    return width.value * height.value


def _batches(items: Sequence[Any], size: int = _BATCH) -> list[Sequence[Any]]:
    return [items] if len(items) <= size else [items[at : at + size] for at in range(0, len(items), size)]


def around(quad: Handle) -> Bounds:
    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
    return min(xs), min(ys), max(xs), max(ys)


def matrix_of(handles: Sequence[Handle]) -> Matrix:
    """The product of the matrices of some objects, applied in turn."""
    found = _IDENTITY
    for handle in handles:
        _matrix(handle, _MATRIX)
        own = _SIX_FLOATS.unpack(_MATRIX)
        found = own if found is _IDENTITY else product(found, own)
    return found


def product(first: Matrix, second: Matrix) -> Matrix:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = first, second
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


@contextmanager
def placed(moves: Sequence[tuple[Handle, Matrix]]) -> Iterator[None]:
    """Gives the objects these matrices until the block ends."""
    places = [(handle, matrix_of([handle])) for handle, _ in moves]
    for handle, matrix in moves:
        raw.FPDFPageObj_SetMatrix(handle, raw.FS_MATRIX(*matrix))
    try:
        yield
    finally:
        for handle, matrix in places:
            raw.FPDFPageObj_SetMatrix(handle, raw.FS_MATRIX(*matrix))


def _moved(box: Bounds, matrix: Matrix) -> Bounds:
    a, b, c, d, e, f = matrix
    if not (b or c) and a > 0 < d:  # most forms are only shifted and scaled
        left, bottom, right, top = box
        return a * left + e, d * bottom + f, a * right + e, d * top + f
    corners = [(x, y) for x in box[0::2] for y in box[1::2]]
    xs, ys = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
    return min(xs), min(ys), max(xs), max(ys)
