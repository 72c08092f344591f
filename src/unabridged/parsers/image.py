"""Image files, decoded with Pillow within the limit of pixels."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps, UnidentifiedImageError

from unabridged.errors import DamagedError, LimitError, Option, Remedy, UnsupportedError
from unabridged.limits import DEFAULTS
from unabridged.model import Crop
from unabridged.source import Source

#: Those that Pillow decodes by itself. It would hand EPS to Ghostscript, and only opens WMF.
FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "AVIF", "JPEG2000", "PSD", "ICO", "PPM", "PCX", "DCX", "QOI")
#: Those whose frames are pages. In the others they are layers, sizes or an animation.
_PAGED = ("TIFF", "DCX")
#: A file that claims less has a screen's or a camera's default, which says nothing of the size of its type.
_LEAST_TRUE_DPI, _MOST_TRUE_DPI = 98, 2400
#: Such a file is taken for a screenshot, or if it is larger, for a sheet of this width.
_SCREEN_DPI, _SHEET_INCHES = 96, 8.3
#: Exif 2.32, 4.6.4: the tag, and its values that exchange rows and columns.
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)
#: A grey level from this up can hardly be read on white.
_LIGHT = 160

_CAP_LOCK = threading.RLock()

# Pillow logs some damage before it raises, and Python prints a record that finds no handler.
logging.getLogger("PIL").addHandler(logging.NullHandler())


class ImageFile:
    """An open image file and its pages. Get it with `source.shared(ImageFile)`."""

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._lock = threading.Lock()
        source.file.seek(0)
        with self._decoding():
            self._image = Image.open(source.file, formats=FORMATS)
        self.media_type = Image.MIME.get(self._image.format or "", "image/*")
        self.is_animated = self._image.format in ("GIF", "PNG", "WEBP") and getattr(self._image, "is_animated", False)
        self._check_size()
        #: The width and height of its first page.
        self.pixels = self._image.size
        #: Why the list of pages breaks off, if it does.
        self.fault = ""
        self.page_count = self._count_pages() if self._image.format in _PAGED else 1

    @property
    def is_size_guessed(self) -> bool:
        """Whether the file's resolution can't be believed, for the page that was decoded last."""
        stated = self._stated_resolution()
        return not (max(stated) > _LEAST_TRUE_DPI and all(_SCREEN_DPI / 2 <= dpi <= _MOST_TRUE_DPI for dpi in stated))

    def grey(self, index: int, crop: Crop | None = None) -> tuple[Image.Image, tuple[float, float]]:
        """A page as it is shown, and its size in points. A crop is of the pixels as they are stored."""
        with self._lock, self._decoding():
            if self._image.format in _PAGED:
                self._image.seek(index)
            self._check_size()
            across, down = self._resolution()
            is_turned = self._image.getexif().get(_ORIENTATION, 1) in _ON_ITS_SIDE
            image = _flattened(
                ImageOps.exif_transpose(cropped(self._image, crop, self.pixels) if crop else self._image)
            )
        across, down = (down, across) if is_turned else (across, down)
        return image, (image.width * 72 / across, image.height * 72 / down)

    def draft(self, side: int) -> None:
        """From now on, decodes a JPEG quickly: in grey, and with a longer side of little more than so many pixels."""
        width, height = (max(side * length // max(self.pixels), 1) for length in self.pixels)
        with self._decoding():
            self._image.draft("L", (width, height))

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        with _room_for(self._limits.pixels), decoding():
            yield

    def _count_pages(self) -> int:
        count = 1
        try:
            with self._decoding():
                while self._seek(count):
                    count += 1
        except (DamagedError, LimitError) as error:
            self.fault = str(error)
        return count

    def _seek(self, index: int) -> bool:
        try:
            self._image.seek(index)
        except EOFError:
            return False
        return True

    def _check_size(self) -> None:
        self._limits.check("pixels", self._image.width * self._image.height, "the image's number of pixels")

    def _resolution(self) -> tuple[float, float]:
        """The dots per inch across and down, which differ in a fax."""
        if not self.is_size_guessed:
            return self._stated_resolution()
        guess = max(min(self._image.size) / _SHEET_INCHES, _SCREEN_DPI)
        return guess, guess

    def _stated_resolution(self) -> tuple[float, float]:
        across, down = map(float, self._image.info.get("dpi", (0, 0)))
        return across, down


def cropped(image: Image.Image, crop: Crop, pixels: tuple[int, int]) -> Image.Image:
    """What a document leaves in view of a picture. `pixels` is its stored size, which a draft is smaller than."""
    across, down = (dpi if dpi > 1 else _SCREEN_DPI for dpi in map(float, image.info.get("dpi", (0, 0))))
    left, top, right, bottom = crop.region((pixels[0] * 72 / across, pixels[1] * 72 / down))
    width, height = image.size
    x, y = round(left * width), round(top * height)
    return image.crop((x, y, max(round(right * width), x + 1), max(round(bottom * height), y + 1)))


def on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep tones, not scale them
        image = image.convert("F")
        factor = 255 / (max(image.getextrema()) or 1)  # type: ignore[operator]
        return image.point(lambda tone: tone * factor).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("RGBA").convert("LA").split()
    return Image.composite(grey, Image.new("L", image.size, 255), alpha)


def _flattened(image: Image.Image) -> Image.Image:
    """The image in grey. What is transparent is white, unless all on it is light, as on a dark slide."""
    flat = on_white(image)
    if not image.has_transparency_data or any(flat.histogram()[:_LIGHT]):
        return flat
    grey, alpha = image.convert("RGBA").convert("LA").split()
    return Image.composite(grey, Image.new("L", image.size), alpha)


@contextmanager
def _room_for(pixels: int) -> Iterator[None]:
    """Meanwhile, lifts Pillow's own cap to a limit that was raised. That cap holds for the whole process."""
    if pixels <= DEFAULTS.pixels:
        yield
        return
    with _CAP_LOCK:
        cap = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = cap and max(cap, pixels)
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = cap


@contextmanager
def decoding() -> Iterator[None]:
    """Turns Pillow's exceptions into ours, and silences its warnings.

    It warns of sizes that `Limits.pixels` governs here, and of damage to metadata that is not read.
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except Image.DecompressionBombError as error:
            raise LimitError(
                "the image has more pixels than Pillow will decode. Scale it down, or raise --limit pixels=N.",
                remedy=Remedy(Option.LIMIT, "pixels"),
            ) from error
        except UnidentifiedImageError as error:
            raise UnsupportedError(
                "this image is damaged, or of a kind that can't be decoded. Save it as PNG, and read that."
            ) from error
        except (OSError, SyntaxError, ValueError, TypeError) as error:
            raise DamagedError(f"the image can't be decoded ({error})") from error
