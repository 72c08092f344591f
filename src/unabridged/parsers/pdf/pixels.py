"""Renders pages and parts of them, and decodes their pictures."""

import ctypes
import struct
import zlib
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Rectangle
from unabridged.model.rectangles import intersection
from unabridged.parsers.pdf import shapes
from unabridged.parsers.pdf.boxes import Bounds, pixel_count
from unabridged.parsers.pdf.library import Handle, left_out, raw
from unabridged.parsers.pdf.page import Page

if TYPE_CHECKING:
    from PIL.Image import Image

#: Colours of paper. The second is one that no ink is likely to have.
WHITE, GREEN = 0xFFFFFFFF, 0xFF5A8C3B
_PALE = 0xFFC0C0C0
#: A hundredth of a pixel.
_INSET = 0.01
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


def of_artwork(page: Page, box: Rectangle, scale: float, *, with_text: bool = False) -> Pixels:
    """What the page draws inside `box`, at `scale` pixels to the point."""
    return _rendered(page, box, scale, raw.FPDFBitmap_BGR, with_text)


def grey(page: Page, box: Rectangle, scale: float, *, with_text: bool) -> "Image":
    return _grey(page, box, scale, () if with_text else page.text_handles, WHITE)


def of_pictures(page: Page, positions: Collection[int], box: Rectangle, scale: float) -> "Image":
    """Some of the page's images alone, in grey. Where they are transparent, both black and white show."""
    kinds = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING
    others = [handle for kind in kinds for handle, _ in page.objects[kind]]
    others += [handle for at, (handle, _) in enumerate(page.objects[raw.FPDF_PAGEOBJ_IMAGE]) if at not in positions]
    return _grey(page, box, scale, others, _PALE)


def _grey(page: Page, box: Rectangle, scale: float, without: Sequence[Handle], paper: int) -> "Image":
    from PIL import Image

    width, _, rows = _from_corner(page, box, scale, without, paper, raw.FPDFBitmap_Gray)
    return Image.frombytes("L", (width, len(rows)), b"".join(rows))


def of_place(page: Page, box: Rectangle, scale: float, *, with_text: bool) -> Pixels:
    """What the page shows where a picture lies."""
    return _from_corner(page, box, scale, () if with_text else page.text_handles, WHITE, raw.FPDFBitmap_BGR)


def _from_corner(
    page: Page, box: Rectangle, scale: float, without: Sequence[Handle], paper: int, layout: int
) -> Pixels:
    """Renders a box from its very corner, so that a picture gives the same pixels wherever it lies."""
    left, top, right, bottom = (side * scale for side in box)
    bitmap, _ = _bitmap(page, (0, 0, round(right - left), round(bottom - top)), 1, layout, paper)
    clip = raw.FS_RECTF(0, 0, raw.FPDFBitmap_GetWidth(bitmap), raw.FPDFBitmap_GetHeight(bitmap))
    # pdfium rounds an image's box outwards, so a side must not lie on the edge of a pixel.
    across, down = (
        (pixels - 2 * _INSET) / max(points, _INSET)
        for pixels, points in ((clip.right, box[2] - box[0]), (clip.bottom, box[3] - box[1]))
    )
    matrix = raw.FS_MATRIX(across, 0, 0, down, _INSET - box[0] * across, _INSET - box[1] * down)
    with left_out(without):
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page.handle, matrix, clip, 0)
    return taken(bitmap)


def with_annotations(page: Page, form: Handle, box: Rectangle, scale: float) -> Pixels:
    """What a viewer shows inside `box`. The page and its form come from `forms.opened`."""
    bitmap, placement = _bitmap(page, box, scale, raw.FPDFBitmap_BGR)
    raw.FPDF_RenderPageBitmap(bitmap, page.handle, *placement, 0, raw.FPDF_ANNOT)
    raw.FPDF_FFLDraw(form, bitmap, page.handle, *placement, 0, raw.FPDF_ANNOT)
    return taken(bitmap)


def _rendered(page: Page, box: Rectangle, scale: float, layout: int, with_text: bool) -> Pixels:
    bitmap, placement = _bitmap(page, box, scale, layout)
    with left_out(() if with_text else page.text_handles):
        raw.FPDF_RenderPageBitmap(bitmap, page.handle, *placement, 0, 0)
    return taken(bitmap)


def _bitmap(
    page: Page, box: Rectangle, scale: float, layout: int, paper: int = WHITE
) -> tuple[Handle, tuple[int, int, int, int]]:
    """A blank bitmap for `box`, and the left, top, width and height of the page on it."""
    left, top, right, bottom = (round(side * scale) for side in box)
    width, height = max(right - left, 1), max(bottom - top, 1)
    page.limits.check("pixels", width * height, "the number of pixels to be drawn")
    for handle, _ in page.objects[raw.FPDF_PAGEOBJ_IMAGE]:
        _check_picture(page, handle)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, layout, None, 0)
    raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, paper)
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


# Probes: small renderings that tell whether an object shows. pdfium has no call that gives a layer's state, a blend
# mode or a mask, but it heeds them all as it draws.

#: In pixels to the point, and in pixels.
_SCALE, _MOST_PIXELS, _LONGEST_SIDE = 2, 4_000_000, 30_000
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
        return [_is_drawn(page, handle, intersection(box, page.box), paper) for handle, box in objects]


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
    box = intersection(box, (x - reach, y - reach, x + reach, y + reach))
    if not shapes.area(box):
        return False
    probe = canvas(page, box, 1)
    return probe.draw(paper=paper) != probe.draw([handle], paper=paper)
