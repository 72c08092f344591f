"""Small renderings that tell whether an object shows.

pdfium has no call that gives a layer's state, a blend mode or a mask, but it heeds them all as it draws.
"""

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.parsers.pdf import shapes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import Handle, left_out, raw
from unabridged.parsers.pdf.page import Page

#: In pixels to the point, and in pixels.
_SCALE, _MOST_PIXELS, _LONGEST_SIDE = 2, 4_000_000, 30_000
#: Colours of paper. The second is one that no ink is likely to have.
WHITE, GREEN = 0xFFFFFFFF, 0xFF5A8C3B
#: The longest side of a probe, in points, and of a text object that is drawn alone, in pixels.
_PROBE_POINTS, _GLYPH_PIXELS = 48, 600


class Canvas(NamedTuple):
    """A part of a page, in pixels."""

    page: Page
    box: Bounds
    scale: float
    left: int
    top: int
    width: int
    height: int

    def place(self, box: Bounds) -> tuple[int, int, int, int]:
        """The pixels of a box that lies on the page: at least one."""
        left, top, right, bottom = (round(side * self.scale) for side in self.page.shown(*box))
        left, top = min(max(left - self.left, 0), self.width - 1), min(max(top - self.top, 0), self.height - 1)
        right, bottom = min(right - self.left, self.width), min(bottom - self.top, self.height)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def draw(self, without: Sequence[Handle] = (), flags: int = 0, paper: int = WHITE) -> bytes:
        """Renders it, with four bytes to the pixel: blue, green, red and one that is not used."""
        pixels = bytearray(4 * self.width * self.height)
        start = ctypes.byref(ctypes.c_char.from_buffer(pixels))
        bitmap = raw.FPDFBitmap_CreateEx(self.width, self.height, raw.FPDFBitmap_BGRx, start, 4 * self.width)
        try:
            raw.FPDFBitmap_FillRect(bitmap, 0, 0, self.width, self.height, paper)
            size = round(self.page.width * self.scale), round(self.page.height * self.scale)
            with left_out(without):
                raw.FPDF_RenderPageBitmap(bitmap, self.page.handle, -self.left, -self.top, *size, 0, flags)
        finally:
            raw.FPDFBitmap_Destroy(bitmap)
        return bytes(pixels)


def canvas(page: Page, box: Bounds, scale: float = _SCALE) -> Canvas:
    """A canvas for a box, which must have an area and lie on the page."""
    scale = min(scale, (_MOST_PIXELS / shapes.area(box)) ** 0.5, _LONGEST_SIDE / max(page.width, page.height))
    left, top, right, bottom = (int(side * scale) for side in page.shown(*box))
    return Canvas(page, box, scale, left, top, right - left + 1, bottom - top + 1)


def are_drawn(page: Page, objects: Sequence[tuple[Handle, Bounds]], paper: int = WHITE) -> list[bool]:
    """Whether each object changes any pixel in the middle of its box. Pictures are left out, as they are slow."""
    slow = [handle for kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING) for handle, _ in page.objects[kind]]
    with left_out(slow):
        return [_is_drawn(page, handle, shapes.shared(box, page.box), paper) for handle, box in objects]


def has_ink(page: Page, text: Handle, box: Bounds) -> bool:
    """Whether a text object's glyphs are more than blanks, whatever its layer and background."""
    scale = min(_SCALE, _GLYPH_PIXELS / max(box[2] - box[0], box[3] - box[1]))
    bitmap = raw.FPDFTextObj_GetRenderedBitmap(page.document, page.handle, text, scale)
    if not bitmap:
        return True
    try:
        size = raw.FPDFBitmap_GetStride(bitmap) * raw.FPDFBitmap_GetHeight(bitmap)
        return any(ctypes.string_at(raw.FPDFBitmap_GetBuffer(bitmap), size)[3::4])
    finally:
        raw.FPDFBitmap_Destroy(bitmap)


def _is_drawn(page: Page, handle: Handle, box: Bounds, paper: int) -> bool:
    x, y, reach = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, _PROBE_POINTS / 2
    box = shapes.shared(box, (x - reach, y - reach, x + reach, y + reach))
    if not shapes.area(box):
        return False
    probe = canvas(page, box, 1)
    return probe.draw(paper=paper) != probe.draw([handle], paper=paper)
