"""Reads an image file by OCR, as one page, or one for each page of a TIFF. A document's pictures are read so too."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PIL import Image

from unabridged.errors import DamagedError, LimitError, UnsupportedError, cause_of
from unabridged.model import (
    Block,
    Contents,
    Crop,
    Figure,
    Gap,
    Omission,
    PartKind,
    PartPlan,
    Reason,
    Rectangle,
    Unit,
)
from unabridged.model.gaps import damaged
from unabridged.ocr import WORKERS, OcrResult, Outcome, has_room, scale_for, text_detection
from unabridged.ocr.progress import Progress
from unabridged.ocr.scheduler import Scheduler
from unabridged.parsers.image import ImageFile
from unabridged.source import Source

#: So many pages tell whether a file is text: a fax may start with a cover sheet.
_PAGES_LOOKED_AT = 3
#: With fewer pixels on the longer side, small type does not show.
_DRAFT_PIXELS = 1400
_ANIMATION = Omission(
    "animation", Reason.UNSUPPORTED, cause="only its first frame is read", advice="save the other frames as images"
)


def read(source: Source) -> Contents:
    pages = _Pages(source)
    names = [f"p{index + 1}" for index in range(source.shared(ImageFile).page_count)]
    return Contents([PartPlan(name, PartKind.PAGE, partial(pages.read, at), (name,)) for at, name in enumerate(names)])


def is_text(source: Source) -> bool:
    """Whether an image file looks like a picture of text. This does not run OCR."""
    with suppress(DamagedError, LimitError, UnsupportedError):
        picture = ImageFile(source)
        return any(_text_size(picture, index) for index in range(min(picture.page_count, _PAGES_LOOKED_AT)))
    return False


def text_size(source: Source, crop: Crop | None) -> tuple[float, float] | None:
    """The size in points at which OCR should read a document's picture. None if it is no bitmap, or shows no text."""
    try:
        picture = ImageFile(source)
    except UnsupportedError:
        return None
    if source.options.ocr == "force":
        image, size = picture.grey(0, crop)
        return text_detection.page_size(image) or size
    return _text_size(picture, 0, crop)


def _text_size(picture: ImageFile, index: int, crop: Crop | None = None) -> tuple[float, float] | None:
    if not has_room(*picture.pixels):
        return None
    if not crop:
        picture.draft(_DRAFT_PIXELS)
    return text_detection.page_size(picture.grey(index, crop)[0])


def drawn(source: Source, size: tuple[float, float], crop: Crop | None) -> tuple[Image.Image, Rectangle]:
    """A picture as the page image for OCR, at its `text_size`."""
    return _page_image(ImageFile(source).grey(0, crop)[0], size)


def picture_blocks(reading: OcrResult) -> list[Block]:
    """The blocks of a document's picture, without the scraps that an engine makes of a screenshot's icons."""
    from unabridged.layout.from_ocr import without_noise, without_scraps

    return without_scraps(_blocks(without_noise(reading), "picture of text", Unit.ITEMS), [reading])


def _blocks(reading: OcrResult, subject: str, unit: Unit, index: int = 0, page_count: int = 1) -> list[Block]:
    """The blocks of what OCR read in an image, or else the gap or label that says why there are none."""
    from unabridged.layout.blocks import page_blocks  # slow to load, and most pictures hold no text
    from unabridged.layout.context import DocumentContext
    from unabridged.layout.figures.blocks import of_recognised
    from unabridged.layout.from_ocr import layer_of, marked, remarks_on

    remarks = remarks_on(reading, subject, unit)
    if reading.outcome is not Outcome.READ:
        return remarks
    layer = layer_of(reading)
    if chart := of_recognised(layer):
        return marked([*chart, *remarks])
    return marked(page_blocks([layer], (), remarks, DocumentContext(page_count, lambda _: None), index))


class _Pages:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._picture = source.shared(ImageFile)
        self._scheduler = source.shared(Scheduler)

    def read(self, index: int) -> Iterator[Block]:
        source, picture = self._source, self._picture
        if index == 0:
            yield Figure("", picture.media_type, source.size, source.name, source.read)
        if source.options.ocr == "off":
            from unabridged.layout.from_ocr import unread

            yield unread("image", "its words, if it has any, are not stored as text")
        else:
            yield from self._recognised(index)
        if picture.is_animated:
            yield Gap(_ANIMATION)
        if picture.fault and index == picture.page_count - 1:
            yield damaged("the rest of the file", picture.fault, Unit.PARTS)

    def _recognised(self, index: int) -> list[Block]:
        try:
            self._scheduler.start(index, partial(self._draw, index))
        except LimitError as error:
            return [Gap(Omission("image", Reason.LIMIT, 1, Unit.PAGES, cause_of(error), "scale it down"))]
        for ahead in range(index + 1, min(index + WORKERS + 1, self._picture.page_count)):
            with suppress(DamagedError, LimitError):  # it says so in its turn
                self._scheduler.start(ahead, partial(self._draw, ahead))
        reading = self._scheduler.result(index, Progress(index, self._picture.page_count))
        return _blocks(reading, "image", Unit.PAGES, index, self._picture.page_count)

    def _draw(self, index: int) -> tuple[Image.Image, Rectangle]:
        image, size = self._picture.grey(index)
        if self._picture.is_size_guessed:
            size = text_detection.page_size(image) or size
        return _page_image(image, size)


def _page_image(image: Image.Image, size: tuple[float, float]) -> tuple[Image.Image, Rectangle]:
    return _scaled(image, size, scale_for(*size)), (0, 0, *size)


def _scaled(image: Image.Image, size: tuple[float, float], scale: float) -> Image.Image:
    return image.resize((max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)), Image.Resampling.LANCZOS)
