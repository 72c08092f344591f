"""The boxes of many objects at once. A call costs far more than its work, so pdfium writes straight into arrays."""

import ctypes
from array import array
from collections import deque
from collections.abc import Sequence
from itertools import repeat

from unabridged.containers.pdf.library import Handle, raw, unchecked

#: The forms (ISO 32000-1, 8.10) that an object stands in, the innermost first.
Forms = tuple[Handle, ...]
Matrix = tuple[float, float, float, float, float, float]
#: Left, bottom, right and top, in the file's coordinates.
Bounds = tuple[float, float, float, float]

IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)

_bounds = unchecked(raw.FPDFPageObj_GetBounds)
_matrix = unchecked(raw.FPDFPageObj_GetMatrix)
_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)

# The lock that guards pdfium guards these too.
_BATCH, _FLOAT_BYTES = 256, ctypes.sizeof(ctypes.c_float)
_FLOATS = (ctypes.c_float * (4 * _BATCH))()
_SLOTS = [[ctypes.byref(_FLOATS, (4 * slot + side) * _FLOAT_BYTES) for slot in range(_BATCH)] for side in range(4)]
_MATRIX = (ctypes.c_float * 6)()


def of_characters(text: Handle, indexes: Sequence[int]) -> list[Sequence[float]]:
    """The lefts, bottoms, rights and tops, by each character's advance and its font's height."""
    floats = array("f")
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH]
        deque(map(_loose_box, repeat(text), batch, _SLOTS[0]), maxlen=0)
        floats.frombytes(ctypes.string_at(_FLOATS, 4 * len(batch) * _FLOAT_BYTES))
    return [floats[side::4] for side in (0, 3, 2, 1)]


def of_objects(objects: Sequence[tuple[Handle, Forms]]) -> list[Bounds]:
    """Of their ink."""
    if not objects:
        return []
    handles, nests = zip(*objects, strict=True)
    floats = array("f")
    for start in range(0, len(handles), _BATCH):
        batch = handles[start : start + _BATCH]
        deque(map(_bounds, batch, *_SLOTS), maxlen=0)
        floats.frombytes(ctypes.string_at(_FLOATS, 4 * len(batch) * _FLOAT_BYTES))
    found = list(zip(floats[0::4], floats[1::4], floats[2::4], floats[3::4], strict=True))
    if not any(nests):
        return found
    matrices = {key: matrix_of(forms) for key, forms in {id(forms): forms for forms in nests}.items()}
    return [_moved(box, matrices[id(forms)]) for box, forms in zip(found, nests, strict=True)]


def around(quad: Handle) -> Bounds:
    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
    return min(xs), min(ys), max(xs), max(ys)


def matrix_of(handles: Sequence[Handle]) -> Matrix:
    """The matrices of some objects, applied in turn."""
    a, b, c, d, e, f = IDENTITY
    for handle in handles:
        _matrix(handle, _MATRIX)
        g, h, i, j, k, m = _MATRIX[:]
        a, b, c, d, e, f = (
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + m,
        )
    return a, b, c, d, e, f


def _moved(box: Bounds, matrix: Matrix) -> Bounds:
    a, b, c, d, e, f = matrix
    if not (b or c) and a > 0 < d:  # most forms are only shifted and scaled
        left, bottom, right, top = box
        return a * left + e, d * bottom + f, a * right + e, d * top + f
    corners = [(x, y) for x in box[0::2] for y in box[1::2]]
    xs, ys = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
    return min(xs), min(ys), max(xs), max(ys)
