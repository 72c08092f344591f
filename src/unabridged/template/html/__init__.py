"""Reads and patches web pages. `HtmlReport` is the way in."""

import base64
import binascii
import html
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal
from urllib.parse import unquote_to_bytes

from unabridged.errors import UsageError
from unabridged.source import Source
from unabridged.template.html.page import Page
from unabridged.template.html.passages import Passages
from unabridged.template.html.tables import RowEditor, read_tables
from unabridged.template.html.tokens import Token, TokenType, attributes
from unabridged.template.html.tree import DRAWINGS, Tree
from unabridged.template.model import AuxiliaryText, ChartData, Edit, Element, Passage, Patch, Table, applied

_NO_CHART = "a web page's charts are drawn by scripts or as pictures, and take no data. Replace the picture."

_PLACES = {"alt": "alt text"} | {
    name: f"{name} attribute" for name in ("title", "aria-label", "datetime", "value", "placeholder", "summary")
}
_MARKS = ("data-bind", "data-role", "data-shape")
_CODE = ("script", "style")

_LISTED = 10  # a page that a script binds may have hundreds

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP")  # that browsers show
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^>]*+>\s*+)*+<svg[\s>]")
_DATA_URI = re.compile(r"data:[^,]*?(;\s*base64)?,(.*)", re.IGNORECASE | re.DOTALL)
_SOURCES = ("src", "srcset", "sizes")
_STRETCH = 0.02  # a change of proportions that goes unseen


class HtmlReport:
    """A web page as a `Report`."""

    def __init__(self, source: Source) -> None:
        self._tree = Tree(Page(source))
        self._passages = Passages(self._tree)
        self._rows = read_tables(self._tree, self._passages.all, source.options.limits)
        self.format: Literal["office", "html"] = "html"
        self.root = self._tree.root
        self.passages: Sequence[Passage] = self._passages.all
        self.tables: Sequence[Table] = list(self._rows)
        self.drawings: Sequence[Element] = [element for element in self._tree.elements if element.tag in DRAWINGS]

    def auxiliary_texts(self) -> Sequence[AuxiliaryText]:
        return list(_auxiliary_texts(self._tree))

    def sources(self) -> Mapping[str, tuple[str, int, int]]:
        return {}

    def parts(self) -> Mapping[str, bytes]:
        return {"": self._tree.page.data}

    def fallbacks(self, passage: Passage) -> Sequence[Passage]:
        return ()

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        return self._passages.replaced(passage, start, end, text)

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        return RowEditor(self._tree, self._passages, self._rows[table]).replaced(first, last, rows)

    def chart(self, drawing: Element) -> ChartData:
        raise UsageError(_NO_CHART)

    def with_chart(self, drawing: Element, data: ChartData) -> Edit:
        raise UsageError(_NO_CHART)

    def picture(self, drawing: Element) -> bytes | None:
        return _read_image(self._tree, drawing)

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        return _replace_image(self._tree, pictures)

    def warnings(self, patches: Sequence[Patch]) -> Sequence[str]:
        return list(_unbound_warnings(self._tree, self._passages.bound | {table.element for table in self.tables}))

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        return applied(self._tree.page.data, patches)


def _auxiliary_texts(tree: Tree) -> Iterator[AuxiliaryText]:
    elements = {tag: element for element, tag in tree.tags.items()}
    for number, token in enumerate(tree.tokens):
        if token.type is TokenType.START:
            yield from _attribute_texts(tree.page.text, token, elements.get(token))
        elif number in tree.shown or number in tree.deleted:
            continue
        elif text := tree.page.text[token.start : token.end].strip():
            if token.name in _CODE and token.type is TokenType.TEXT:
                yield AuxiliaryText(token.name, "", text)
            elif token.type is TokenType.TEXT:
                yield AuxiliaryText("drawing or template", "", html.unescape(text))
            elif text.startswith("<!--"):
                yield AuxiliaryText("comment", "", text.removeprefix("<!--").removesuffix("-->").strip())


def _attribute_texts(text: str, tag: Token, element: Element | None) -> Iterator[AuxiliaryText]:
    values = {name: html.unescape(value) for name, value, _, _ in attributes(text, tag) if value}
    if tag.name == "meta" and "content" in values and "http-equiv" not in values and values.get("name") != "viewport":
        yield AuxiliaryText(f"meta {values.get('name') or values.get('property') or 'content'}", "", values["content"])
    for name, value in values.items():
        if name in _PLACES or (name.startswith("data-") and name not in _MARKS):
            yield AuxiliaryText(_PLACES.get(name, f"{name} attribute"), "", value, element)


def _unbound_warnings(tree: Tree, bound: Collection[Element]) -> Iterator[str]:
    """A warning for each `data-bind` that marks no value."""
    used = {tree.tags.get(element) for element in bound}
    idle = [
        (tag, value)
        for tag in tree.tokens
        if tag.type is TokenType.START and tag not in used
        for name, value, _, _ in attributes(tree.page.text, tag)
        if name == "data-bind" and value
    ]
    for tag, value in idle[:_LISTED]:
        yield (
            f"line {tree.page.line(tree.page.offset(tag.start))}: data-bind={value!r} on <{tag.name}> binds nothing. "
            "Put it on a table, or on an element that holds the text of just one value."
        )
    if len(idle) > _LISTED:
        yield f"{len(idle) - _LISTED} more data-bind attributes bind nothing."


def _read_image(tree: Tree, drawing: Element) -> bytes | None:
    """The picture that an `img` holds as a data URI (RFC 2397)."""
    if not (found := _DATA_URI.match(tree.get(drawing, "src"))):
        return None
    data = unquote_to_bytes(found[2])
    try:
        return base64.b64decode(data + b"==") if found[1] else data
    except binascii.Error:
        return None


def _replace_image(tree: Tree, pictures: Mapping[Element, bytes]) -> Edit:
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
