"""What lies behind the text of a slide (its cell or shape, other shapes, the background), and what lies over it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.backdrops import CLEAR, blends, topmost
from unabridged.readers.families.drawing.bullets import FILLS
from unabridged.readers.families.drawing.markup import TRUE, A, child
from unabridged.readers.families.slides.backdrops import Layer, shows_only
from unabridged.readers.families.slides.covers import is_opaque_picture
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.pptx.layouts import Template, place_of, placeholder_of, reach_of
from unabridged.readers.pptx.names import P
from unabridged.readers.pptx.palette import Palette
from unabridged.readers.pptx.shapes import Shape, top_shapes

_SHAPES = (P + "sp", P + "grpSp", P + "graphicFrame")
_RECTANGLES = ("rect", "flowChartProcess")
#: What lets a shape's fill or picture show through in places (20.1.8).
_SEE_THROUGH = tuple(A + name for name in ("alpha", "alphaMod", "alphaModFix", "clrChange"))


class Backdrops:
    def __init__(self, slide: Element, layout: Template | None) -> None:
        self._slide = slide
        self._layout = layout
        self._fills: dict[Element, int | None] = {}
        self._is_alone: dict[Element, bool] = {}

    def blends(self, body: Element, fill: Element, highlight: Element | None) -> bool:
        """Whether text with this fill and highlight can't be seen in this text body."""
        if highlight is None and len(fill) == 1 and not len(stated := fill[0]) and stated.get("val") == "tx1":
            return False  # most text, in the colour that its theme has for standing out
        color, holder = self._palette.paint(fill), body.getparent()
        if color is None or color == CLEAR or holder is None:
            return color == CLEAR
        own = topmost(CLEAR if highlight is None else self._palette.paint(highlight), self._fill(holder))
        if own != CLEAR:
            return blends(color, own)
        if not blends(color, self._background):
            return False
        if holder not in self._is_alone:
            self._is_alone[holder] = self._has_only_background(body)
        return self._is_alone[holder]

    def hides(self, above: Shape, below: Shape, view: Rect | None) -> bool:
        """Whether a shape paints all of its place, and neither it nor the one below is animated."""
        shape, properties = above.element, child(above.element, P + "spPr")
        if (
            properties is None
            or not above.rect
            or any(reach_of(one.element) != place_of(one.element) for one in (above, below))
        ):
            return False
        own = [*shape.iter(P + "cNvPr"), *below.element.iter(P + "cNvPr")]
        if any(one.get("hidden") in TRUE or one.get("id") in self._animated for one in own):
            return False
        outline, fill = child(properties, A + "prstGeom"), _fill_in(properties)
        if outline is None or outline.get("prst") not in _RECTANGLES or properties.find(f"*/{A}softEdge") is not None:
            return False
        if shape.tag == P + "pic":
            return _is_solid(child(shape, P + "blipFill")) and is_opaque_picture(above.blocks, above.rect, view)
        if fill is not None:
            return fill.tag in (A + "solidFill", A + "gradFill") and _is_solid(fill)
        styled = shape.find(f"{P}style/{A}fillRef")
        return shape.get("useBgFill") in TRUE or (styled is not None and styled.get("idx") == "1" and _is_solid(styled))

    @cached_property
    def _animated(self) -> set[str | None]:
        return {target.get("spid") for target in self._slide.iter(P + "spTgt")}

    @cached_property
    def _templates(self) -> list[Template]:
        return [template for template in (self._layout, self._layout and self._layout.master) if template]

    @cached_property
    def _palette(self) -> Palette:
        pages = [self._slide, *(template.root for template in self._templates if template.root is not None)]
        return Palette(pages, self._templates[-1].theme if self._templates else None)

    @cached_property
    def _background(self) -> int | None:
        return None if any(template.fault for template in self._templates) else self._palette.background()

    @cached_property
    def _layers(self) -> tuple[list[Layer], dict[Element, int]]:
        """From the bottom up, and the place among them of each of the slide's shapes."""
        roots = (template.root for template in reversed(self._templates) if template.root is not None)
        shapes = [shape for root in roots for shape in top_shapes(root) if placeholder_of(shape) is None]
        shapes += top_shapes(self._slide)
        return [self._layer(shape) for shape in shapes], {shape: at for at, shape in enumerate(shapes)}

    def _has_only_background(self, body: Element) -> bool:
        """In a group, whose members have coordinates of their own, any that paints may lie behind it."""
        *inner, outermost = [*body.iterancestors(*_SHAPES)] or [body]
        layers, places = self._layers
        if outermost not in places or any(map(_has_shadow, (*inner, outermost))):
            return False

        def beneath() -> Iterator[Layer]:
            for member in inner:
                yield from ((None, self._paint(other)) for other in _before(member))
            yield from (layers[at] for at in range(places[outermost]))

        return shows_only(self._background, layers[places[outermost]][0], beneath())

    def _layer(self, shape: Element) -> Layer:
        rect = reach_of(shape) or next(filter(None, map(reach_of, self._inherited(shape))), None)
        return rect, self._paint(shape)

    def _paint(self, shape: Element) -> int | None:
        return self._fill(shape) if shape.tag == P + "sp" else None

    def _inherited(self, shape: Element) -> tuple[Element, ...]:
        found = placeholder_of(shape)
        if found is None or self._layout is None:
            return ()
        return self._layout.inherited(found.get("type"), found.get("idx", "0")).shapes

    def _fill(self, holder: Element) -> int | None:
        if holder not in self._fills:
            self._fills[holder] = self._cell_fill(holder) if holder.tag == A + "tc" else self._shape_fill(holder)
        return self._fills[holder]

    def _shape_fill(self, shape: Element) -> int | None:
        for source in (shape, *self._inherited(shape)):
            if (fill := _fill_in(child(source, P + "spPr"))) is not None:
                return self._palette.paint(fill)
            styled = source.find(f"{P}style/{A}fillRef")
            if source.get("useBgFill") in TRUE or (styled is not None and styled.get("idx") != "0"):
                return None
        return CLEAR

    def _cell_fill(self, cell: Element) -> int | None:
        """A table that has a style or a fill may paint any of its cells."""
        own, table = _fill_in(child(cell, A + "tcPr")), next(cell.iterancestors(A + "tbl"), cell)
        properties = table[0] if table[0].tag == A + "tblPr" else ()
        return topmost(CLEAR if own is None else self._palette.paint(own), None if len(properties) else CLEAR)


def _fill_in(properties: Element | None) -> Element | None:
    return None if properties is None else next((found for found in properties if found.tag in FILLS), None)


def _is_solid(fill: Element | None) -> bool:
    return fill is not None and all(found.get("val") == "100000" for found in fill.iter(*_SEE_THROUGH))


def _has_shadow(shape: Element) -> bool:
    """A shape without a fill casts that of its text."""
    return any(properties.find(f"{A}effectLst/*") is not None for properties in islice(shape, 2))


def _before(member: Element) -> Iterator[Element]:
    return (other for other in member.itersiblings(preceding=True) if other.tag not in (P + "nvGrpSpPr", P + "grpSpPr"))
