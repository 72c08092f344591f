"""Renders pages and decodes their pictures."""

import ctypes
import struct
import zlib
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Rectangle
from unabridged.parsers.pdf.boxes import pixel_count
from unabridged.parsers.pdf.library import Handle, left_out, raw
from unabridged.parsers.pdf.page import Page

if TYPE_CHECKING:
    from PIL.Image import Image

_WHITE = 0xFFFFFFFF
_BYTES_PER_PIXEL = {raw.FPDFBitmap_Gray: 1, raw.FPDFBitmap_BGR: 3, raw.FPDFBitmap_BGRx: 4, raw.FPDFBitmap_BGRA: 4}
_PNG_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}


class Pixels(NamedTuple):
    """An image as rows from the top, in grey, RGB or RGBA."""

    width: int
    channels: int
    rows: list[bytes]

    def png(self) -> bytes:
        header = struct.pack(">IIBBBBB", self.width, len(self.rows), 8, _PNG_COLOUR_TYPES[self.channels], 0, 0, 0)
        chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"\0" + b"\0".join(self.rows)), b"IEND"]
        framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
        return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _check_picture(page: Page, handle: Handle) -> None:
    page.limits.check("pixels", pixel_count(handle), "a picture's number of pixels")


def of_picture(page: Page, handle: Handle) -> Pixels:
    _check_picture(page, handle)
    return taken(raw.FPDFImageObj_GetBitmap(handle))


def of_artwork(page: Page, box: Rectangle, scale: float) -> Pixels:
    """What the page draws inside `box`, but for its text, at `scale` pixels to the point."""
    return _rendered(page, box, scale, raw.FPDFBitmap_BGR, with_text=False)


def grey(page: Page, box: Rectangle, scale: float, *, with_text: bool) -> "Image":
    from PIL import Image

    width, _, rows = _rendered(page, box, scale, raw.FPDFBitmap_Gray, with_text)
    return Image.frombytes("L", (width, len(rows)), b"".join(rows))


def with_annotations(page: Page, form: Handle, box: Rectangle, scale: float) -> Pixels:
    """What a viewer shows inside `box`. The page and its form come from `forms.opened`."""
    bitmap, placement = _canvas(page, box, scale, raw.FPDFBitmap_BGR)
    raw.FPDF_RenderPageBitmap(bitmap, page.handle, *placement, 0, raw.FPDF_ANNOT)
    raw.FPDF_FFLDraw(form, bitmap, page.handle, *placement, 0, raw.FPDF_ANNOT)
    return taken(bitmap)


def _rendered(page: Page, box: Rectangle, scale: float, layout: int, with_text: bool) -> Pixels:
    bitmap, placement = _canvas(page, box, scale, layout)
    with left_out(() if with_text else page.text_handles):
        raw.FPDF_RenderPageBitmap(bitmap, page.handle, *placement, 0, 0)
    return taken(bitmap)


def _canvas(page: Page, box: Rectangle, scale: float, layout: int) -> tuple[Handle, tuple[int, int, int, int]]:
    """A white bitmap for `box`, and the left, top, width and height of the page on it."""
    left, top, right, bottom = (round(side * scale) for side in box)
    width, height = max(right - left, 1), max(bottom - top, 1)
    page.limits.check("pixels", width * height, "the number of pixels to be drawn")
    for handle, _ in page.objects[raw.FPDF_PAGEOBJ_IMAGE]:
        _check_picture(page, handle)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, layout, None, 0)
    raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, _WHITE)
    return bitmap, (-left, -top, round(page.width * scale), round(page.height * scale))


def taken(bitmap: Handle) -> Pixels:
    """Copy the pixels, and free the bitmap."""
    if not bitmap:
        raise DamagedError("the picture can't be decoded")
    try:
        layout, width = raw.FPDFBitmap_GetFormat(bitmap), raw.FPDFBitmap_GetWidth(bitmap)
        start, stride = raw.FPDFBitmap_GetBuffer(bitmap), raw.FPDFBitmap_GetStride(bitmap)
        step = _BYTES_PER_PIXEL[layout]
        rows = [ctypes.string_at(start + y * stride, width * step) for y in range(raw.FPDFBitmap_GetHeight(bitmap))]
    finally:
        raw.FPDFBitmap_Destroy(bitmap)
    if step == 1:
        return Pixels(width, 1, rows)
    padded = layout == raw.FPDFBitmap_BGRx
    return Pixels(width, step - padded, [_red_first(row, step, padded) for row in rows])


def _red_first(row: bytes, step: int, padded: bool) -> bytes:
    swapped = bytearray(row)
    swapped[0::step], swapped[2::step] = row[2::step], row[0::step]
    if padded:
        del swapped[3::step]
    return bytes(swapped)
