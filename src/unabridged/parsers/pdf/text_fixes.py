"""Prepares a page's text objects where pdfium would misread them: ActualText, and text that is drawn twice."""

import codecs
import ctypes
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import compress, count, repeat
from math import inf
from operator import itemgetter, sub

from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Bounds, Forms
from unabridged.parsers.pdf.library import Handle, address_of, from_address, raw, unchecked

_KEY = b"ActualText"

_mark = unchecked(raw.FPDFPageObj_GetMark, address=True)
_value_type = unchecked(raw.FPDFPageObjMark_GetParamValueType)


def prepare_actual_text(document: Handle, texts: Sequence[tuple[Handle, Forms]]) -> set[int]:
    """Rewrites ActualText (ISO 32000-1, 14.9.4) for pdfium, and gives the ids of the outermost forms that have any.

    Each character past U+FFFF becomes two surrogates: pdfium's text page drops the one, and keeps the two.
    """
    nests: set[int] = set()
    for depth in count():
        marks = list(map(_mark, map(itemgetter(0), texts), repeat(ctypes.c_ulong(depth))))
        if not (texts := list(compress(texts, marks))):
            break
        # The objects of one sequence share its mark.
        for address, (handle, forms) in dict(zip(filter(None, marks), texts, strict=True)).items():
            if _value_type(from_address(address), _KEY):
                nests.update(map(id, forms[-1:]))
                mark = raw.FPDFPageObj_GetMark(handle, depth)
                if value := _split(_stored(mark)):
                    buffer = (ctypes.c_ubyte * len(value)).from_buffer_copy(value)
                    raw.FPDFPageObjMark_SetBlobParam(document, handle, mark, _KEY, buffer, len(value))
    return nests


def out_of_forms(texts: Sequence[tuple[Handle, Forms]]) -> AbstractContextManager[None]:
    """Meanwhile, gives text objects the matrices of their forms, which pdfium leaves out as it places ActualText."""
    forms = {id(form): form for _, nest in texts for form in nest}.values()
    moves = [(handle, boxes.matrix_of((handle, *nest))) for handle, nest in texts]
    return boxes.placed([*moves, *((form, boxes.matrix_of(())) for form in forms)])


def _stored(mark: Handle) -> bytes:
    size = ctypes.c_ulong()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, None, 0, size)
    buffer = (ctypes.c_ubyte * size.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, buffer, size.value, size)
    return bytes(buffer)


def _split(stored: bytes) -> bytes:
    """A string in UTF-8, where pdfium won't rejoin them, with surrogates for what is past U+FFFF; empty if none is."""
    # ISO 32000-2, 7.9.2.2: a text string without a byte order mark has no such characters.
    is_wide = stored.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    if not is_wide and not stored.startswith(codecs.BOM_UTF8):
        return b""
    text = stored.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    units = memoryview(text.encode("utf-16")).cast("H")[1:]
    return "".join(map(chr, units)).encode("utf-8-sig", "surrogatepass") if len(units) > len(text) else b""


# Text that is drawn again almost in the same place, to look bold or to cast a shadow.

#: A copy lies within this share of the text's height, and of its width, so that the halves of "ll" are not copies.
_SHIFT_BY_HEIGHT, _SHIFT_BY_WIDTH = 0.3, 0.9
#: In points: how far a copy lies at most, and how far its size differs through rounding.
_MOST_SHIFT, _ROUNDING = 4.0, 0.02
#: How many neighbours in the sorted order are compared.
_REACH = 4

_object_at = unchecked(raw.FPDFText_GetTextObject, address=True)


def twins(boxes: Sequence[Bounds], unpainted: Collection[int]) -> list[tuple[int, int]]:
    """The pairs of boxes of one size in nearly one place, by index, as of text that is drawn twice to look bold.

    pdfium drops a copy only when it follows at once and lies very close. The copy comes second in its pair: the
    unpainted one, or the later. Chromium draws a soft shadow as a picture, and unpainted text over it.
    """
    # One number for each box, which is close for twins and seldom for others. Spaces have no width.
    keys = [(u - x) * 1009 + (v - y) * 499 + x + y * 2.3 if u > x else -inf for x, y, u, v in boxes]
    order = sorted(range(len(keys)), key=keys.__getitem__)[keys.count(-inf) :]
    ordered = list(map(keys.__getitem__, order))
    close = list(compress(count(), map((4 * _MOST_SHIFT).__gt__, map(sub, ordered[1:], ordered))))
    if not close:
        return []
    lefts = [*map(itemgetter(0), map(boxes.__getitem__, order)), *[inf] * _REACH]
    pairs, least = [], -_MOST_SHIFT
    for step in range(1, _REACH + 1):
        others = lefts[step:]
        pairs += [(order[at], order[at + step]) for at in close if least < lefts[at] - others[at] < _MOST_SHIFT]
    found = []
    for pair in pairs:
        if _are_twins(boxes[pair[0]], boxes[pair[1]], (pair[0] in unpainted) != (pair[1] in unpainted)):
            first, second = sorted(pair, key=lambda at: (at in unpainted, at))
            found.append((first, second))
    return sorted(found)


def copies(
    text: Handle, handles: Sequence[Handle], pairs: Sequence[tuple[int, int]], unpainted: Collection[int]
) -> Iterator[Handle]:
    """The second of each pair of text objects, where they say the same, or pdfium took the painted one for a copy."""
    codes = defaultdict(list)
    paired = {address_of(handles[at]): at for pair in pairs for at in pair}
    for index, owner in enumerate(map(_object_at, repeat(text), range(raw.FPDFText_CountChars(text)))):
        if owner in paired and (code := raw.FPDFText_GetUnicode(text, index)) > ord(" "):
            codes[paired[owner]].append(code)
    for first, second in pairs:
        is_shadow = second in unpainted and first not in unpainted
        if codes[second] and (codes[first] == codes[second] or (is_shadow and not codes[first])):
            yield handles[second]


def _are_twins(one: Bounds, other: Bounds, is_shadow: bool) -> bool:
    across, up = other[0] - one[0], other[1] - one[1]
    if abs(other[2] - one[2] - across) > _ROUNDING or abs(other[3] - one[3] - up) > _ROUNDING:
        return False
    width, height = inf if is_shadow else one[2] - one[0], one[3] - one[1]
    return max(abs(across), abs(up)) < min(_SHIFT_BY_HEIGHT * height, _SHIFT_BY_WIDTH * width, _MOST_SHIFT)
