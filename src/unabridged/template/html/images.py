"""Reads and replaces the picture that an `img` holds as a data URI (RFC 2397)."""

import base64
import binascii
import io
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote_to_bytes

from unabridged.errors import UsageError
from unabridged.template.html.tokens import attributes
from unabridged.template.html.tree import Tree
from unabridged.template.model import Edit, Element, Patch

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP")  # that browsers show
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^>]*+>\s*+)*+<svg[\s>]")
_DATA_URI = re.compile(r"data:[^,]*?(;\s*base64)?,(.*)", re.IGNORECASE | re.DOTALL)
_SOURCES = ("src", "srcset", "sizes")
_STRETCH = 0.02  # a change of proportions that goes unseen


def read(tree: Tree, drawing: Element) -> bytes | None:
    if not (found := _DATA_URI.match(tree.get(drawing, "src"))):
        return None
    data = unquote_to_bytes(found[2])
    try:
        return base64.b64decode(data + b"==") if found[1] else data
    except binascii.Error:
        return None


def replace(tree: Tree, pictures: Mapping[Element, bytes]) -> Edit:
    patches: list[Patch] = []
    warnings = []
    for drawing, data in pictures.items():
        if drawing.tag != "img":
            line = tree.page.line(drawing.start)
            raise UsageError(f"line {line}: only an <img> can be replaced, not <{drawing.tag}>. Edit it in the page.")
        media_type, proportions = _identified(data)
        patches += _pointed_at(tree, drawing, f"data:{media_type};base64,{base64.b64encode(data).decode()}")
        width, height = tree.get(drawing, "width"), tree.get(drawing, "height")
        sized = proportions and width.isdecimal() and height.isdecimal()
        if sized and abs(proportions * float(height) - float(width)) > _STRETCH * float(width):
            warnings.append(f"The new picture is stretched to the old one's {width} by {height} pixels.")
    return Edit(patches, {}, warnings)


def _pointed_at(tree: Tree, image: Element, uri: str) -> Iterator[Patch]:
    """Patches that set `src`, and remove `srcset` and any `source`, which a browser would prefer (HTML 4.8.4.3)."""
    page, tag = tree.page, tree.tags[image]
    if image.parent and image.parent.tag == "picture":
        yield from (Patch("", *tree.span(source), b"") for source in tree.sources.get(image.parent, ()))
    name_end = tag.start + 1 + len(tag.name)
    old = [(start, end) for name, _, start, end in attributes(page.text, tag) if name in _SOURCES]
    for number, (start, end) in enumerate(old or [(name_end, name_end)]):
        yield Patch("", page.offset(start), page.offset(end), b"" if number else page.encode(f' src="{uri}"'))


def _identified(data: bytes) -> tuple[str, float]:
    """The media type, and the width over the height, or 0 for a picture that keeps its proportions in any frame."""
    from PIL import Image

    if _SVG.match(data):
        return "image/svg+xml", 0
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            # A camera's JPEG with a second picture in it is "MPO" to Pillow.
            return f"image/{str(image.format).lower().replace('mpo', 'jpeg')}", image.width / image.height
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError("the new picture is not one that a browser shows. Save it as PNG, JPEG or SVG.") from error
