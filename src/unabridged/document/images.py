"""Decodes a stored picture, and encodes it as an image that any program can show."""

import base64
import io
import math
from contextlib import suppress
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from unabridged.errors import DamagedError, UnsupportedError
from unabridged.limits import DEFAULTS, Limits
from unabridged.model import Crop, Figure, Rectangle
from unabridged.parsers import vector
from unabridged.parsers.image import FORMATS, cropped, decoding, on_white

#: The longer side, past which vision models scale an image down.
MAX_PIXELS = 1568
#: As base64 this is a million characters, where some clients stop.
MAX_BYTES = 750_000
#: The left, top, right and bottom of a region, as shares of the width and height.
WHOLE: Rectangle = (0, 0, 1, 1)

_JPEG_QUALITY = 85
#: The formats that every browser and vision model takes, by Pillow's names.
_COMMON = ("PNG", "JPEG", "GIF", "WEBP")
_COMMON_MODES = ("1", "L", "LA", "P", "RGB", "RGBA")
_PHOTOGRAPHIC = ("JPEG", "JPEG2000", "MPO")
#: A picture is compared with a rendering of this length, in this grid, in which tones may differ by so much of 255.
_PROOF_PIXELS, _GRID, _SAME_TONE = 512, (32, 32), 32
_ORIENTATION = 0x0112  # Exif 2.32, 4.6.4


class EncodedImage(NamedTuple):
    """An image as a PNG, JPEG, GIF or WebP file."""

    data: bytes
    media_type: str
    width: int
    height: int

    @property
    def data_url(self) -> str:
        """The form in which most vision models take it."""
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


def shown_bytes(figure: Figure, stored: bytes, limits: Limits) -> bytes:
    """A figure's stored bytes; or a rendering, where its page shows something else; or the bitmap in a metafile."""
    if figure.draw is None:
        return _wrapped_bitmap(stored, limits) or stored
    with suppress(UnsupportedError, DamagedError):
        image = decoded(stored, limits=limits)
        pair = (each.resize(_GRID, Image.Resampling.BOX) for each in (image, decoded(figure.draw(_PROOF_PIXELS))))
        if max(ImageChops.difference(*pair).tobytes()) <= _SAME_TONE:
            return stored
        return figure.draw(max(*image.size, _PROOF_PIXELS))
    return figure.draw(MAX_PIXELS)


def displayable(data: bytes, crop: Crop | None, limits: Limits, max_pixels: int | None = None) -> EncodedImage:
    """A picture as its document shows it. Without `max_pixels`, one that needs no change keeps its bytes."""
    if max_pixels:
        return encoded(decoded(data, crop=crop, limits=limits), max_pixels)
    with decoding():
        stored = _opened(data, limits)
        is_upright = stored.getexif().get(_ORIENTATION, 1) == 1
        if stored.format in _COMMON and stored.mode in _COMMON_MODES and is_upright and not crop:
            stored.load()
            return EncodedImage(data, f"image/{stored.format.lower()}", *stored.size)
    return _saved(decoded(data, crop=crop, limits=limits), "jpeg" if stored.format in _PHOTOGRAPHIC else "png")


def size_of(data: bytes, limits: Limits) -> tuple[int, int]:
    """A picture's width and height in pixels, from its header."""
    with decoding():
        return _opened(data, limits).size


def decoded(
    data: bytes, region: Rectangle = WHOLE, frame: int = 0, *, crop: Crop | None = None, limits: Limits = DEFAULTS
) -> Image.Image:
    """A region of an image file's frame, upright and on white."""
    with decoding():
        stored = _opened(data, limits, frame)
        image = ImageOps.exif_transpose(cropped(stored, crop, stored.size) if crop else stored)
        if image.mode.startswith(("I", "F", "LAB")):
            image = on_white(image)
        left, top, right, bottom = within((0, 0, *image.size), region)
        image = image.crop((int(left), int(top), math.ceil(right), math.ceil(bottom)))
        if not image.has_transparency_data:
            return image.convert("RGB")
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def within(box: Rectangle, region: Rectangle) -> Rectangle:
    left, top, width, height = box[0], box[1], box[2] - box[0], box[3] - box[1]
    return left + region[0] * width, top + region[1] * height, left + region[2] * width, top + region[3] * height


def encoded(image: Image.Image, max_pixels: int) -> EncodedImage:
    """The image as PNG, which keeps type sharp, or as JPEG if that is too large, as for a photograph or a scan."""
    while True:
        image.thumbnail((max_pixels, max_pixels), Image.Resampling.LANCZOS)
        for format in ("png", "jpeg"):
            if len((saved := _saved(image, format)).data) <= MAX_BYTES:
                return saved
        max_pixels = max(image.size) * 3 // 4


def _wrapped_bitmap(data: bytes, limits: Limits) -> bytes | None:
    """The bitmap in an EMF or a WMF that draws nothing else, as Office makes of a pasted screenshot."""
    if vector.format_of(data) not in ("emf", "wmf"):
        return None
    from unabridged.parsers.vector.metafile import drawing_of
    from unabridged.readers.families.vector.bitmaps import figures_of

    drawing = drawing_of(vector.unpacked(data, limits), limits)
    if drawing.runs or drawing.unread_glyphs or len(drawing.shapes) > len(drawing.bitmaps):  # each is a shape too
        return None
    found = figures_of(drawing, drawing.view)
    return read() if len(found) == 1 and (read := found[0][0].read) else None


def _opened(data: bytes, limits: Limits, frame: int = 0) -> Image.Image:
    if name := vector.format_of(data):
        raise UnsupportedError(f"it is a drawing in {name.upper()}, which we can't draw. Save the document as PDF.")
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    if frame:
        image.seek(frame)
    limits.check("pixels", image.width * image.height, "the image's number of pixels")
    return image


def _saved(image: Image.Image, format: str) -> EncodedImage:
    file = io.BytesIO()
    image.save(file, format, quality=_JPEG_QUALITY, icc_profile=None)
    return EncodedImage(file.getvalue(), f"image/{format}", *image.size)
