"""Whether a paragraph stands on plain white, in a text or on a slide."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from unabridged.parsers.odf import DRAW, FO, OFFICE, SHAPES, SHOW, STYLE, TABLE, TEXT
from unabridged.parsers.xml import Element, local_name, tag_of
from unabridged.readers.families.drawing.colors import CLEAR, WHITE, blends, topmost
from unabridged.readers.families.slides.visibility import Layer, shows_only
from unabridged.readers.families.word.floats import FloatingShape, is_logo, paragraphs_near
from unabridged.readers.odf.shapes import rect_of, style_of
from unabridged.readers.odf.styles import Style, Styles

#: By local name: the family of an element's style, and the attribute that names it.
_BOXES = {
    **{name: (name, TABLE + "style-name") for name in ("table-cell", "table-row", "table")},
    "section": ("section", TEXT + "style-name"),
}
#: A table starts with its columns, and no more than so many are looked at for each paragraph.
_MOST_COLUMNS = 64
_WRAPPERS = (DRAW + "text-box", DRAW + "g", DRAW + "a", DRAW + "page")


class TextBackdrops:
    """Decides whether a text document's paragraphs are on plain white.

    `styles` are those of the paragraphs that will be asked about. `content` and `common` are the roots.
    """

    def __init__(self, styles: Styles, content: Element, common: Element) -> None:
        self._styles = styles
        self._content = content
        self._common = common

    def is_white(self, paragraph: Element) -> bool:
        """Whether a paragraph is sure to be on white. In a transparent frame or shape, we can't tell."""
        paint, shape = _up_to_shape(paragraph, self._styles)
        if paint == CLEAR and shape is None:
            return self._is_page_white and not self._is_over_shape(paragraph)
        return blends(paint, WHITE)

    @cached_property
    def _is_page_white(self) -> bool:
        """Whether no page has a colour. A header's shape always lies behind the text."""
        styles, masters = Styles(self._common, self._common), self._common.findall(f"{OFFICE}master-styles/*")
        for master in masters:
            layout = master.get(STYLE + "page-layout-name", "")
            paints = [
                styles.get("page-layout", layout).paint,
                styles.get("drawing-page", master.get(DRAW + "style-name")).paint,
            ]
            definition = styles.definitions.get(("page-layout", layout))
            margins = () if definition is None else definition.iter(STYLE + "header-footer-properties")
            paints += [Style(dict(margin.items())).paint for margin in margins]
            rects = map(rect_of, filter(_floats, master.iter(DRAW + "*")))
            if any(paint not in (CLEAR, WHITE) for paint in paints):
                return False
            if not all(
                rect and is_logo(FloatingShape(rect.right - rect.left, rect.bottom - rect.top)) for rect in rects
            ):
                return False
        return True

    def _is_over_shape(self, paragraph: Element) -> bool:
        """Whether a paragraph may lie over a shape. One outside the body may be over any."""
        places, near = self._children_over_shapes
        place = next((places[one] for one in (paragraph, *paragraph.iterancestors()) if one in places), None)
        return near is None or (bool(near) if place is None else place in near)

    @cached_property
    def _children_over_shapes(self) -> tuple[dict[Element, int], set[int] | None]:
        """The number of each child of the body, and those that may stand over a shape. None if any may."""
        styles = Styles(self._common, self._content)
        places = {child: at for at, child in enumerate(self._content.iterfind(f"{OFFICE}body/*/*"))}
        events: list[tuple[int, FloatingShape | None]] = []
        for child, at in places.items():
            if styles.get("paragraph", child.get(TEXT + "style-name")).values.get(FO + "break-before") == "page":
                events.append((at, None))
            for shape in filter(_floats, child.iter(DRAW + "*")):
                if style_of(shape, styles).values.get(STYLE + "run-through") == "background":
                    if shape is child:  # it is anchored to a page, by its number
                        return places, None
                    events.append((at, FloatingShape(None, None)))
        return places, paragraphs_near(events)


class SlideBackdrops:
    """Decides whether one slide's paragraphs are on plain white."""

    def __init__(self, page: Element, styles: Styles, master: Element | None, master_styles: Styles) -> None:
        self._page = page
        self._styles = styles
        self._master = master
        self._master_styles = master_styles
        self._is_alone: dict[Element, bool] = {}

    def is_white(self, paragraph: Element) -> bool:
        paint, shape = _up_to_shape(paragraph, self._styles)
        if paint != CLEAR or shape is None:
            return blends(paint, WHITE)
        if shape not in self._is_alone:
            self._is_alone[shape] = self._has_only_white_beneath(shape)
        return self._is_alone[shape]

    def _has_only_white_beneath(self, shape: Element) -> bool:
        pages = [(self._page, self._styles), *([] if self._master is None else [(self._master, self._master_styles)])]
        paints = (styles.get("drawing-page", page.get(DRAW + "style-name")).paint for page, styles in pages)
        if (
            not blends(topmost(*paints, WHITE), WHITE)
            or style_of(shape, self._styles).values.get(DRAW + "shadow") == "visible"
        ):
            return False
        layers, places = self._layers
        return shape in places and shows_only(WHITE, rect_of(shape), (layers[at] for at in range(places[shape])))

    @cached_property
    def _layers(self) -> tuple[list[Layer], dict[Element, int]]:
        """The shapes as layers of paint from the bottom up, and each shape's index among them."""
        behind = (
            [] if self._master is None else [shape for shape in _shapes(self._master) if not shape.get(SHOW + "class")]
        )
        own = list(_shapes(self._page))
        layers = [_layer(shape, self._master_styles) for shape in behind] + [
            _layer(shape, self._styles) for shape in own
        ]
        return layers, {shape: at for at, shape in enumerate(own, len(behind))}


def _up_to_shape(paragraph: Element, styles: Styles) -> tuple[int | None, Element | None]:
    """What the cells, sections and nearest shape around a paragraph paint behind it, and that shape."""
    for element in paragraph.iterancestors():
        if tag_of(element).startswith(SHAPES) and element.tag not in _WRAPPERS:
            return _fill(element, styles), element
        if box := _BOXES.get(local_name(element)):
            paint = styles.get(box[0], element.get(box[1])).paint
            if paint != CLEAR:
                return paint, None
            if _styles_its_cells(element):
                return None, None
    return CLEAR, None


def _styles_its_cells(element: Element) -> bool:
    """Whether a row, a table's columns or a slide's table template may give cells a style."""
    default, parent = TABLE + "default-cell-style-name", element.getparent()
    if parent is not None and parent.tag == DRAW + "frame" and element.get(TABLE + "template-name"):
        return True
    columns = islice(element, _MOST_COLUMNS) if local_name(element) == "table" else ()
    return any(found.get(default) for found in (element, *columns))


def _fill(shape: Element, styles: Styles) -> int | None:
    """A shape's fill. When its style names none, a frame is transparent and any other is unknown."""
    style = style_of(shape, styles)
    return style.paint if shape.tag == DRAW + "frame" or DRAW + "fill" in style.values else None


def _layer(shape: Element, styles: Styles) -> Layer:
    is_picture = shape.tag == DRAW + "frame" and shape.find(DRAW + "text-box") is None
    return rect_of(shape), None if is_picture else _fill(shape, styles)


def _shapes(holder: Element) -> Iterator[Element]:
    for shape in holder:
        if shape.tag in _WRAPPERS:
            yield from _shapes(shape)
        elif tag_of(shape).startswith(SHAPES) and shape.tag != DRAW + "layer-set":
            yield shape


def _floats(shape: Element) -> bool:
    return shape.get(TEXT + "anchor-type", "as-char") != "as-char"
