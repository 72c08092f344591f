"""The text that marked content stands for (ISO 32000-1, 14.9.4), in a form that pdfium keeps whole."""

import codecs
import ctypes
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import compress, count, repeat
from operator import itemgetter

from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.boxes import Forms
from unabridged.parsers.pdf.library import Handle, from_address, raw, unchecked

_KEY = b"ActualText"

_mark = unchecked(raw.FPDFPageObj_GetMark, address=True)
_value_type = unchecked(raw.FPDFPageObjMark_GetParamValueType)


def prepared(document: Handle, texts: Sequence[tuple[Handle, Forms]]) -> set[int]:
    """The ids of the outermost forms that have such text, with each character past U+FFFF rewritten as two surrogates.

    pdfium's text page drops the one, and keeps the two.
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
    """Meanwhile, the text objects bear the matrices of their forms. pdfium leaves those out as it places ActualText."""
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
    """Nothing, if there is nothing to split. The result is UTF-8, in which pdfium does not join surrogates again."""
    # ISO 32000-2, 7.9.2.2: a text string without a byte order mark has no such characters.
    is_wide = stored.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    if not is_wide and not stored.startswith(codecs.BOM_UTF8):
        return b""
    text = stored.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    units = memoryview(text.encode("utf-16")).cast("H")[1:]
    return "".join(map(chr, units)).encode("utf-8-sig", "surrogatepass") if len(units) > len(text) else b""
