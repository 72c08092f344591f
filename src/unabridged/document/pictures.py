"""A page, a region of one, or a picture, as an image of bounded size."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from PIL import Image

from unabridged.document.document import Document
from unabridged.document.images import MAX_PIXELS, WHOLE, decoded, encoded, shown_bytes, within
from unabridged.document.session import Session, SessionPart
from unabridged.errors import AddressError, UnsupportedError, UsageError
from unabridged.limits import Limits
from unabridged.model import Block, Figure, PartKind, Rectangle, descend
from unabridged.render.selection import Target, resolve

_MOST_PIXELS_PER_POINT = 8
_MARGIN_POINTS = 8


class Rendering(NamedTuple):
    """An encoded image, and what it shows."""

    data: bytes
    media_type: str
    width: int
    height: int
    address: str
    #: "page", "part of the page", "picture 2 of 5: A map".
    what: str


def image_at(
    document: Document,
    at: str | None = None,
    *,
    picture: int | None = None,
    region: Rectangle = WHOLE,
    max_pixels: int = MAX_PIXELS,
) -> Rendering:
    """An image of the page or block at `at` in a PDF or an image file, or else of a picture from there on.

    Given `picture`, it is always that picture. Pictures count from 1: to the end of the part, or without an address
    through the whole document.
    """
    with document.session.reading():
        left, top, right, bottom = region
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise UsageError("a region is left, top, right and bottom, from 0 to 1. The top half is [0, 0, 1, 0.5].")
        owner, target = _owner(document.session, at)
        part = owner.parts[target.part] if owner.parts else None
        if picture is None and part and part.kind is PartKind.PAGE:
            image, address, what = _of_page(owner, part, target, region, max_pixels)
        else:
            blocks = _from(part, target) if at and part else (b for part in owner.parts for b in part.blocks())
            limits = owner.source.options.limits
            image, address, what = _of_picture(blocks, 1 if picture is None else picture, at, region, limits)
        return Rendering(*encoded(image, max_pixels), address, what)


def _owner(document: Session, at: str | None) -> tuple[Session, Target]:
    """The innermost document that holds the address. An attached PDF or image stands for its first page."""
    target = resolve(at, document.parts) if at else Target(0)
    for index in target.within:
        document = document.parts[index].document or document
    child = document.parts[target.part].document if at else None
    if child and child.parts and child.parts[0].kind is PartKind.PAGE:
        return child, Target(0)
    return document, target


def _from(part: SessionPart, target: Target) -> Iterator[Block]:
    if not target.address:
        return part.blocks()
    return dropwhile(lambda block: target.piece_in(block) is None, part.blocks())


def _of_page(
    owner: Session, part: SessionPart, target: Target, region: Rectangle, max_pixels: int
) -> tuple[Image.Image, str, str]:
    block = next(_from(part, target), None) if target.address else None
    if target.address and block is None:
        raise AddressError(f"there is nothing at {target.address!r}. The whole page is {part.address!r}.")
    if owner.kind != "pdf":
        return decoded(owner.source.whole(), region, part.index), part.address, "image"
    if block and isinstance(block.locator, tuple):
        return drawn(owner, part.index, block.locator, region, max_pixels), block.address, "part of the page"
    return drawn(owner, part.index, None, region, max_pixels), part.address, "page"


def _of_picture(
    blocks: Iterable[Block], number: int, at: str | None, region: Rectangle, limits: Limits
) -> tuple[Image.Image, str, str]:
    count, found = 0, None
    for block in blocks:
        for inner in descend([block]):
            if isinstance(inner, Figure) and inner.is_picture and (count := count + 1) == number:
                found = inner, block.address, shown_bytes(inner, inner.read(), limits) if inner.read else None
    where = f"from {at!r} to the end of its part" if at else "in the document"
    if not count:
        raise AddressError(f"there is no picture {where}. Only PDF pages and pictures can be shown: read the rest.")
    if found is None:
        raise AddressError(f"there is no picture {number} {where}. Choose a picture from 1 to {count}.")
    figure, address, data = found
    if data is None:
        raise UnsupportedError(f"the picture at {address} is only linked to, and is not in the file. Ask for a copy.")
    try:
        image = decoded(data, region, crop=figure.crop, limits=limits)
    except UnsupportedError as error:
        raise UnsupportedError(
            f"the picture at {address} ({figure.media_type or 'of no known type'}) is damaged, or of a kind that "
            "can't be drawn. Save the document as PDF, and look at that page."
        ) from error
    return image, address, f"picture {number} of {count} {where}" + (f": {figure.alt}" if figure.alt else "")


def drawn(owner: Session, index: int, box: Rectangle | None, region: Rectangle, max_pixels: int) -> Image.Image:
    """Draw a PDF page, or a box on it, with its annotations and filled fields. A smaller region shows more detail."""
    from unabridged.parsers.pdf import Pdf, forms, pixels

    with forms.opened(owner.source.shared(Pdf), index) as (page, form):
        left, top, right, bottom = box or (0, 0, page.width, page.height)
        margin = _MARGIN_POINTS if box else 0
        left, top, right, bottom = within((left - margin, top - margin, right + margin, bottom + margin), region)
        scale = min(max_pixels / max(right - left, bottom - top), _MOST_PIXELS_PER_POINT)
        width, _, rows = pixels.with_annotations(page, form, (left, top, right, bottom), scale)
        return Image.frombytes("RGB", (width, len(rows)), b"".join(rows))
