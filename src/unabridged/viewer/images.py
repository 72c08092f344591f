"""Pages and pictures as data URLs. Each is encoded anew from its pixels, so no byte of the source is passed on."""

import base64
import io
from typing import NamedTuple

from PIL import Image

from unabridged.document import pictures
from unabridged.document.document import Document
from unabridged.document.images import WHOLE, decoded
from unabridged.errors import UnabridgedError
from unabridged.limits import MIB
from unabridged.model import Figure
from unabridged.parsers.image import ImageFile

#: What all the pictures of one page may take, as base64.
MOST_BYTES = 48 * MIB
#: The longer side of a page, in a document of up to so many pages.
_PAGE_PIXELS = ((40, 1600), (200, 1200))
_FEWEST_PAGE_PIXELS = 900
_FIGURE_PIXELS = 640
_QUALITY = 45


class PageImage(NamedTuple):
    """A page's picture, and its size in the points that locators count in."""

    url: str
    width: float
    height: float


class ImageEncoder:
    """Encodes one web page's images. It gives None for what can't be drawn, and for all once it is full."""

    def __init__(self) -> None:
        self._room = MOST_BYTES

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def page(self, document: Document, index: int) -> PageImage | None:
        if self.is_full:
            return None
        pixels = next((side for pages, side in _PAGE_PIXELS if len(document.parts) <= pages), _FEWEST_PAGE_PIXELS)
        try:
            with document.session.reading():
                image, size = _page(document, index, pixels)
                return PageImage(self._url(image, pixels), *size)
        except UnabridgedError:
            return None

    def figure(self, figure: Figure) -> str | None:
        if self.is_full or figure.read is None or not figure.is_picture:
            return None
        try:
            return self._url(decoded(figure.read(), crop=figure.crop), _FIGURE_PIXELS)
        except UnabridgedError:
            return None

    def _url(self, image: Image.Image, pixels: int) -> str:
        image.thumbnail((pixels, pixels))
        file = io.BytesIO()
        image.save(file, "webp", quality=_QUALITY, method=1)
        url = "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
        self._room -= len(url)
        return url


def _page(document: Document, index: int, pixels: int) -> tuple[Image.Image, tuple[float, float]]:
    stored = document.session.source
    if document.kind != "pdf":
        return decoded(stored.whole(), frame=index), stored.shared(ImageFile).grey(index)[1]
    from unabridged.parsers.pdf import Pdf

    with stored.shared(Pdf).page(index) as page:
        size = page.width, page.height
    return pictures.drawn(document.session, index, None, WHOLE, pixels), size
