"""Decides whether a slide's text is invisible on its background, or covered by another shape."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.colors import BLACK, CLEAR, WHITE, blends, from_hex, topmost
from unabridged.readers.families.drawing.markup import TRUE, A, child, integer
from unabridged.readers.families.drawing.text import FILLS
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.families.slides.visibility import Layer, is_opaque_picture, shows_only
from unabridged.readers.pptx.deck import P
from unabridged.readers.pptx.layouts import Template, placeholder_of, rect_of, rotated_bounds
from unabridged.readers.pptx.shapes import Shape, top_shapes

_SHAPES = (P + "sp", P + "grpSp", P + "graphicFrame")
_RECTANGLES = ("rect", "flowChartProcess")
#: What lets a shape's fill or picture show through in places (20.1.8).
_SEE_THROUGH = tuple(A + name for name in ("alpha", "alphaMod", "alphaModFix", "clrChange"))

_USUAL_MAP = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_PRESETS = {"white": WHITE, "black": BLACK, "window": WHITE, "windowText": BLACK}
_PLAIN = (A + "solidFill", A + "fontRef", A + "highlight", P + "bgRef")
_OPAQUE = ("100000", "100%")
_FIRST_BACKGROUND = 1001  # 19.3.1.3


class _Palette:
    """Resolves a slide's colours by its theme and colour map (ECMA-376 Part 1, 20.1.2.3 and 19.3.1.6).

    `pages` are the slide, its layout and its master. `theme` is the theme's `a:themeElements`.
    """

    def __init__(self, pages: Sequence[Element], theme: Element | None) -> None:
        self._pages = pages
        self._theme = theme
        maps = (found for page in pages for found in page.iterchildren(P + "clrMapOvr", P + "clrMap"))
        named = (dict((found[0] if len(found) and not found.attrib else found).items()) for found in maps)
        self._map: Mapping[str, str] = next(filter(None, named), _USUAL_MAP)
        self._scheme: dict[str, int | None] = {}

    def paint(self, fill: Element) -> int | None:
        """What a fill paints, or anything else that holds one colour."""
        if fill.tag not in _PLAIN or not len(fill):
            return CLEAR if fill.tag == A + "noFill" else None
        return self._color(fill[0])

    def background(self) -> int | None:
        for page in self._pages:
            common = child(page, P + "cSld")
            if common is not None and (found := child(common, P + "bg")) is not None and len(found):
                if found[0].tag == P + "bgRef":
                    return self.paint(found[0]) if self._is_plain(integer(found[0].get("idx"))) else None
                paint = self.paint(found[0][0]) if len(found[0]) else None
                return WHITE if paint == CLEAR else paint
        return WHITE

    def _is_plain(self, index: int) -> bool:
        """Whether this background of the theme is just the colour that it is given."""
        fills = None if self._theme is None else self._theme.find(f"{A}fmtScheme/{A}bgFillStyleLst")
        if fills is None or not 0 <= index - _FIRST_BACKGROUND < len(fills):
            return False
        fill = fills[index - _FIRST_BACKGROUND]
        return fill.tag == A + "solidFill" and [(color.get("val"), len(color)) for color in fill] == [("phClr", 0)]

    def _color(self, color: Element) -> int | None:
        changes = {local_name(change): change.get("val") for change in color} if len(color) else {}
        if changes.get("alpha") in ("0", "0%"):
            return CLEAR
        if any(name not in ("alpha", "lumMod") or amount not in _OPAQUE for name, amount in changes.items()):
            return None
        name = color.get("val", "")
        if color.tag != A + "schemeClr":
            return _literal(color)
        if name not in self._scheme:
            scheme = None if self._theme is None else child(self._theme, A + "clrScheme")
            slots = () if scheme is None else (slot for slot in scheme if local_name(slot) == self._map.get(name, name))
            self._scheme[name] = next((_literal(slot[0]) for slot in slots if len(slot) and not len(slot[0])), None)
        return self._scheme[name]


def _literal(color: Element) -> int | None:
    written = color.get("lastClr") or color.get("val", "")
    return _PRESETS[written] if written in _PRESETS else from_hex(written)


class Backdrops:
    """The backgrounds and covers of one slide's text."""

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
            or any(rotated_bounds(one.element) != rect_of(one.element) for one in (above, below))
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
    def _palette(self) -> _Palette:
        pages = [self._slide, *(template.root for template in self._templates if template.root is not None)]
        return _Palette(pages, self._templates[-1].theme if self._templates else None)

    @cached_property
    def _background(self) -> int | None:
        return None if any(template.fault for template in self._templates) else self._palette.background()

    @cached_property
    def _layers(self) -> tuple[list[Layer], dict[Element, int]]:
        """The shapes as layers of paint from the bottom up, and each shape's index among them."""
        roots = (template.root for template in reversed(self._templates) if template.root is not None)
        shapes = [shape for root in roots for shape in top_shapes(root) if placeholder_of(shape) is None]
        shapes += top_shapes(self._slide)
        return [self._layer(shape) for shape in shapes], {shape: at for at, shape in enumerate(shapes)}

    def _has_only_background(self, body: Element) -> bool:
        """Whether only the slide's background is behind a text body. In a group, any member may be."""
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
        rect = rotated_bounds(shape) or next(filter(None, map(rotated_bounds, self._inherited(shape))), None)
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
        """A cell's fill. It is unknown in a table that has a style or a fill, which may paint any cell."""
        own, table = _fill_in(child(cell, A + "tcPr")), next(cell.iterancestors(A + "tbl"), cell)
        properties = table[0] if table[0].tag == A + "tblPr" else ()
        return topmost(CLEAR if own is None else self._palette.paint(own), None if len(properties) else CLEAR)


def _fill_in(properties: Element | None) -> Element | None:
    return None if properties is None else next((found for found in properties if found.tag in FILLS), None)


def _is_solid(fill: Element | None) -> bool:
    return fill is not None and all(found.get("val") == "100000" for found in fill.iter(*_SEE_THROUGH))


def _has_shadow(shape: Element) -> bool:
    """Whether a shape has a shadow or another effect. One without a fill casts its text's shadow."""
    return any(properties.find(f"{A}effectLst/*") is not None for properties in islice(shape, 2))


def _before(member: Element) -> Iterator[Element]:
    return (other for other in member.itersiblings(preceding=True) if other.tag not in (P + "nvGrpSpPr", P + "grpSpPr"))
