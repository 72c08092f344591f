"""A tree of shapes (ECMA-376 Part 1, 19.3.1.45) as blocks in reading order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block, Figure
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.files import blip_figure, figure
from unabridged.readers.families.drawing.graphics import read_graphic
from unabridged.readers.families.drawing.markup import ALTERNATIVES, TRUE, A, Origin, R, branch, child, description
from unabridged.readers.families.drawing.text import ListStyle, read_text
from unabridged.readers.families.slides.blocks import (
    as_title,
    description_label,
    hidden_shape,
    is_out_of_view,
    linked,
    out_of_view,
)
from unabridged.readers.families.slides.order import Rect, group_blocks, in_reading_order
from unabridged.readers.families.slides.visibility import set_aside_covered
from unabridged.readers.pptx.deck import Deck, P
from unabridged.readers.pptx.layouts import (
    MARGINS,
    Placeholder,
    Template,
    family,
    placeholder_of,
    rect_of,
    rotated_bounds,
    view_in,
)

_NO_CONTENT = frozenset({P + "nvGrpSpPr", P + "grpSpPr", P + "extLst"})
_MEDIA = {A + "videoFile": "video", A + "quickTimeFile": "video", A + "audioFile": "audio", A + "wavAudioFile": "audio"}
_EMBEDDED_MEDIA = "{http://schemas.microsoft.com/office/powerpoint/2010/main}media"


class Shape(NamedTuple):
    """A shape that has been read: its position and its blocks."""

    element: Element
    kind: str  # of placeholder; empty for any other shape
    rect: Rect | None
    blocks: list[Block]


class ShapeReader(NamedTuple):
    """Reads the shapes of one slide, notes page, layout or master."""

    deck: Deck
    origin: Origin
    layout: Template | None = None
    #: The slide, in the coordinates of these shapes. None where nothing is out of view.
    view: Rect | None = None
    #: Whether the first shape paints all of its place for as long as the second is shown. None where nothing covers.
    hides: Callable[[Shape, Shape, Rect | None], bool] | None = None

    def shapes(self, elements: Iterable[Element]) -> list[Shape]:
        """Reads some shapes, and returns those that show something, in their stored order."""
        shapes, hides = [*map(self._shape, elements)], self.hides
        if hides and len(shapes) > 1:
            places = [(shape.rect, shape.blocks) for shape in shapes]
            seen = set_aside_covered(places, lambda above, below: hides(shapes[above], shapes[below], self.view))
            shapes = [shape._replace(blocks=blocks) for shape, blocks in zip(shapes, seen, strict=True)]
        return [shape for shape in shapes if shape.blocks]

    def in_order(self, shapes: Sequence[Shape]) -> list[Block]:
        return in_reading_order(shapes, self.deck.right_to_left)

    def _shape(self, element: Element) -> Shape:
        properties = _properties_of(element)
        placeholder = self._placeholder(element)
        blocks = _READERS.get(tag_of(element), _other)(self, element, placeholder, description(properties))
        if not blocks:
            return Shape(element, "", rect_of(element) if self.hides else None, blocks)
        if properties is not None:
            blocks = self._with_properties(blocks, properties, linkable=element.tag != P + "grpSp")
        rect = rect_of(element) or placeholder.rect
        is_off = rect and self.view and rect.misses(self.view) and (rotated_bounds(element) or rect).misses(self.view)
        if is_off and placeholder.kind not in MARGINS and not is_out_of_view(blocks):
            blocks = out_of_view(blocks, "Off the slide")
        return Shape(element, placeholder.kind, rect, blocks)

    def _placeholder(self, element: Element) -> Placeholder:
        found = placeholder_of(element)
        if found is None:
            return Placeholder("", None, self.deck.text_style)
        if self.layout is None:
            return Placeholder(found.get("type", "obj"), None, None)
        return self.layout.inherited(found.get("type"), found.get("idx", "0"))

    def _with_properties(self, blocks: list[Block], properties: Element, linkable: bool) -> list[Block]:
        click = child(properties, A + "hlinkClick") if len(properties) else None
        if click is not None and (target := self.origin.link_target(click)):
            blocks = linked(blocks, target, linkable)
        if properties.get("hidden") in TRUE:
            blocks = hidden_shape(blocks)
        for block in blocks:
            block.locator = block.locator or locator(self.origin.part, properties.get("id", ""))
        return blocks


def locator(part: str, shape_id: str) -> str:
    return f"{part}#cNvPr[@id='{shape_id}']"


def _properties_of(shape: Element) -> Element | None:
    """The `cNvPr`, which is the first of the non-visual properties."""
    try:
        first = shape[0][0]
    except IndexError:
        return None
    return first if tag_of(first).endswith("}cNvPr") else child(shape[0], "{*}cNvPr")


def top_shapes(root: Element) -> Iterator[Element]:
    """The shapes of a slide or the like, without those inside groups."""
    for common in root.iterchildren(P + "cSld"):
        for tree in common.iterchildren(P + "spTree"):
            yield from _members(tree)


def _members(group: Iterable[Element]) -> Iterator[Element]:
    for element in group:
        tag = element.tag
        if tag == ALTERNATIVES:
            yield from _members(branch(element))
        elif tag not in _NO_CONTENT:
            yield element


def _text_shape(reader: ShapeReader, shape: Element, placeholder: Placeholder, alt: str) -> list[Block]:
    blocks: list[Block] = []
    fill, style = None, placeholder.style
    for element in shape:
        tag = element.tag
        if tag == P + "txBody":
            blocks += read_text(reader.origin, element, style)
        elif tag == P + "style" and (font := child(element, A + "fontRef")) is not None and len(font):
            style = ListStyle(None, style, color=font)
        elif tag == P + "spPr" and len(element):
            fill = next(element.iter(A + "blip"), None)
    if blocks and family(placeholder.kind) == "title":
        blocks = as_title(blocks)
    if fill is not None and placeholder.kind not in MARGINS:
        return [*blocks, blip_figure(reader.origin, fill, alt)]
    # A placeholder's description comes from the template, and tells how to fill it in.
    return blocks if placeholder.kind or not alt else blocks + description_label(alt)


def _group(reader: ShapeReader, group: Element, placeholder: Placeholder, alt: str) -> list[Block]:
    reader = reader._replace(view=reader.view and view_in(group, reader.view))
    return group_blocks(reader.shapes(_members(group)), description_label(alt), reader.deck.right_to_left)


def _picture(reader: ShapeReader, picture: Element, placeholder: Placeholder, alt: str) -> list[Block]:
    """Reads a picture. For a film or sound it gives the media, and not the poster."""
    file = next(picture.iter(*_MEDIA), None)
    if file is None:
        return read_graphic(reader.origin, [picture], alt)
    ids = (link.get(R + "embed") or link.get(R + "link") for link in (*picture.iter(_EMBEDDED_MEDIA), file))
    media = figure(reader.origin.package, reader.origin.part, next(filter(None, ids), ""), alt)
    if isinstance(media, Figure) and media.is_picture:
        media.media_type = _MEDIA[tag_of(file)] + "/*"
    return [media]


def _ink(reader: ShapeReader, ink: Element, placeholder: Placeholder, alt: str) -> list[Block]:
    return [figure(reader.origin.package, reader.origin.part, ink.get(R + "id", ""), alt or "ink")]


def _other(reader: ShapeReader, element: Element, placeholder: Placeholder, alt: str) -> list[Block]:
    """A graphic frame, a connector, or a shape of a kind that is not known."""
    return read_graphic(reader.origin, element, alt) or description_label(alt)


_READERS: dict[str, Callable[[ShapeReader, Element, Placeholder, str], list[Block]]] = {
    P + "sp": _text_shape,
    P + "grpSp": _group,
    P + "pic": _picture,
    P + "contentPart": _ink,
}
