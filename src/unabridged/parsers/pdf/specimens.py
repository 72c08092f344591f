"""Draws glyphs alone, in one size and on one baseline, whatever page they come from."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unabridged.parsers.pdf import pixels
from unabridged.parsers.pdf.library import Handle, raw

if TYPE_CHECKING:
    from PIL.Image import Image

#: In pixels: the size of type, and the height and baseline of a specimen.
EM, HEIGHT, BASELINE = 48, 80, 56
#: Anything wider, in ems, is not drawn.
_WIDEST = 8


@contextmanager
def standard_font(document: Handle, name: str) -> Iterator[Handle]:
    """One of the fonts that every viewer has (ISO 32000-1, 9.6.2.2)."""
    font = raw.FPDFText_LoadStandardFont(document, name.encode())
    try:
        yield font
    finally:
        raw.FPDFFont_Close(font)


def draw(document: Handle, font: Handle, text: str, *, is_code: bool = False) -> "Image | None":
    """The ink of a text, or of the glyph with that code, light on black. None if it has none, or is too large."""
    from PIL import Image

    if not (drawn := raw.FPDFPageObj_CreateTextObj(document, font, EM)):
        return None
    try:
        if is_code:
            raw.FPDFText_SetCharcodes(drawn, (ctypes.c_uint32 * 1)(ord(text)), 1)
        else:
            units = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le", "surrogatepass"))
            raw.FPDFText_SetText(drawn, ctypes.cast(units, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)  # so that its bounds are measured
        left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(drawn, *sides)
        fits = (
            BASELINE - HEIGHT <= bottom.value < top.value <= BASELINE and 0 < right.value - left.value <= _WIDEST * EM
        )
        if not (fits and (bitmap := raw.FPDFTextObj_GetRenderedBitmap(document, None, drawn, 1))):
            return None
        width, _, rows = pixels.taken(bitmap)
    finally:
        raw.FPDFPageObj_Destroy(drawn)
    ink = Image.frombytes("RGBA", (width, len(rows)), b"".join(rows)).getchannel("A")
    if not (box := ink.getbbox()):
        return None
    above = math.ceil(top.value) - BASELINE
    return ink.crop((box[0], above, box[2], above + HEIGHT))
