"""Finds the pictures of text on a page that has other text, such as a pasted table or a screenshot."""

import math
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from unabridged.layout.geometry import TextLayer
from unabridged.model import Rectangle
from unabridged.model.rectangles import union
from unabridged.ocr import has_room, scale_for
from unabridged.parsers.pdf import boxes, pixels
from unabridged.parsers.pdf.library import raw, read_bytes
from unabridged.parsers.pdf.page import Page
from unabridged.parsers.pdf.shapes import holds_centre
from unabridged.readers.pdf import pictures
from unabridged.readers.pdf.drawn_text import FULL_PAGE_CHARACTERS, TIMES_THE_TEXT

if TYPE_CHECKING:
    from PIL.Image import Image

    from unabridged.ocr.text_detection import PictureOfText

#: No smaller picture shows a legible phrase, in points.
_SHORTEST_SIDE, _LONGER_SIDE = 5, 48
#: A picture is looked at in its own pixels, but in no more than these, nor more than so many to the point.
_MOST_PIXELS, _FINEST = 2_000_000, 3


class TextPicture(NamedTuple):
    """A picture of text on a page."""

    box: Rectangle
    size: tuple[float, float]  # at which it is best read, in points
    resolution: float  # its own, in pixels to the point
    identity: bytes  # the same wherever it shows alike

    def drawn(self, page: Page) -> tuple["Image", Rectangle]:
        """Its page image for OCR. pdfium would enlarge it in blocks, in which a small 8 looks like a 6."""
        from PIL.Image import Resampling

        width, height = (max(round(side * scale_for(*self.size)), 1) for side in self.size)
        image = pixels.grey(page, self.box, min(self.resolution, width / (self.box[2] - self.box[0])), with_text=False)
        return image.resize((width, height), Resampling.LANCZOS), (0, 0, *self.size)


class TextPictures:
    """Judges the pictures of one PDF, each once: a background or a letterhead comes again on every page."""

    def __init__(self) -> None:
        self._known: dict[bytes, PictureOfText | None] = {}

    def on(self, page: Page, layers: Sequence[TextLayer]) -> Iterator[TextPicture]:
        """The page's pictures of text, but for those that have their words as stored text over them."""
        found: list[Rectangle] = []
        groups = [(_on_page(page, union([piece.box for piece in group])), group) for group in pictures.groups(page)]
        for box, group in sorted(groups, key=lambda each: -page.share(each[0])):
            if not (scale := _scale(page, box, group)) or any(holds_centre(other, box) for other in found):
                continue
            if (stored := _characters_in(box, layers)) >= FULL_PAGE_CHARACTERS:
                continue
            if (key := _identity(page, box, group)) not in self._known:
                from unabridged.ocr import text_detection

                image = pixels.of_pictures(page, [piece.position for piece in group], box, scale)
                self._known[key] = text_detection.as_text(image)
            if (text := self._known[key]) and text.letters > TIMES_THE_TEXT * stored:
                found.append(box)
                yield TextPicture(box, text.size, _resolution(page, group), _as_shown(page, box, key))


def _on_page(page: Page, box: Rectangle) -> Rectangle:
    return max(box[0], 0), max(box[1], 0), min(box[2], page.width), min(box[3], page.height)


def _scale(page: Page, box: Rectangle, group: Sequence[pictures.Piece]) -> float | None:
    """The pixels to the point at which a picture is looked at; None if it is too small to hold text."""
    width, height = box[2] - box[0], box[3] - box[1]
    if min(width, height) < _SHORTEST_SIDE or max(width, height) < _LONGER_SIDE:
        return None
    scale = min(_resolution(page, group), math.sqrt(_MOST_PIXELS / (width * height)), _FINEST)
    return scale if has_room(round(width * scale), round(height * scale)) else None


def _resolution(page: Page, group: Sequence[pictures.Piece]) -> float:
    images = page.objects[raw.FPDF_PAGEOBJ_IMAGE]
    count = sum(boxes.pixel_count(images[piece.position][0]) for piece in group)
    area = sum((right - left) * (bottom - top) for _, (left, top, right, bottom), _ in group)
    return math.sqrt(count / max(area, 1))


def _characters_in(box: Rectangle, layers: Sequence[TextLayer]) -> int:
    return sum(len(line.text) for layer in layers for line in layer.lines if holds_centre(box, layer.shown(line.box)))


def _identity(page: Page, box: Rectangle, group: Sequence[pictures.Piece]) -> bytes:
    """A digest of the stored bytes of some images, and of their places in the box."""
    digest = sha256(_place(box, box))
    for piece in group:
        digest.update(_place(piece.box, box))
        digest.update(
            read_bytes(raw.FPDFImageObj_GetImageDataRaw, page.objects[raw.FPDF_PAGEOBJ_IMAGE][piece.position][0])
        )
    return digest.digest()


def _as_shown(page: Page, box: Rectangle, identity: bytes) -> bytes:
    """The identity with a coarse rendering: on one page, a shape or a clip may hide a part of the picture."""
    return sha256(identity + pixels.grey(page, box, 1, with_text=False).tobytes()).digest()


def _place(inner: Rectangle, outer: Rectangle) -> bytes:
    return " ".join(f"{side - outer[at % 2]:.1f}" for at, side in enumerate(inner)).encode()
