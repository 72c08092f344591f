"""Makes a drawing of an SVG file. Nothing outside the file is fetched."""

import binascii
import re
from typing import NamedTuple

from unabridged.limits import Limits, too_deep
from unabridged.model.rectangles import bounding_box
from unabridged.parsers.vector.drawing import (
    EVERYWHERE,
    IDENTITY,
    Bitmap,
    Clip,
    Drawing,
    Ink,
    Matrix,
    Point,
    fitting,
    is_rectangle,
    rotation,
)
from unabridged.parsers.vector.svg import NOT_TEXT, TEXTS, Svg
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.vector import svg_geometry as geometry
from unabridged.readers.families.vector import svg_styles, svg_text
from unabridged.readers.families.vector.svg_styles import Style, Styles

#: These are drawn only where something refers to them.
_TEMPLATES = NOT_TEXT | {"defs", "symbol", "clipPath", "mask", "marker", "pattern"}
_NOWHERE = Clip((1, 1, -1, -1))
#: In pixels, for a file that states no size.
_VIEWPORT = 1280, 800
#: An element takes about as long as so many points of an outline.
_ELEMENT_ITEMS = 10
_DATA = re.compile(r"data:(image/[\w.+-]+)[^,]*?;base64,")
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"')]+)""")
_POINTS_PER_PIXEL = 0.75
_PAGES = "{*}g[@class='SlideGroup']/{*}g"


class _Context(NamedTuple):
    """What an element has from those around it."""

    matrix: Matrix
    clip: Clip
    viewport: Point
    style: Style
    depth: int


def drawings_of(data: bytes, limits: Limits, *, by_page: bool) -> list[Drawing]:
    """The picture, or `by_page` a drawing for each of the pages that LibreOffice lays over one another."""
    drawing, svg = Drawing(limits), Svg(data, limits)
    box, size = geometry.view_box(svg.root), _size(svg.root)
    if box and size:  # what lies beside the view box shows too, as far as the picture is wider or taller
        scale = min(size[0] / (box[2] - box[0] or 1), size[1] / (box[3] - box[1] or 1)) or 1
        x, y = ((size[at] / scale - box[at + 2] + box[at]) / 2 for at in (0, 1))
        drawing.view = box[0] - x, box[1] - y, box[2] + x, box[3] + y
    else:
        drawing.view = box or ((0, 0, *size) if size else EVERYWHERE)
    drawing.size = size and (size[0] * _POINTS_PER_PIXEL, size[1] * _POINTS_PER_PIXEL)
    viewport = (box[2] - box[0], box[3] - box[1]) if box else size or _VIEWPORT
    pages = svg.root.findall(_PAGES) if by_page else []
    for page in pages if svg.root.find("{*}script") is not None else ():
        page.attrib.pop("visibility", None)  # the script shows the slides in turn
    return _Painter(svg, drawing, set(pages[1:])).paint_all(_Context(IDENTITY, Clip(), viewport, {}, 0))


def _size(root: Element) -> Point | None:
    width, height = (geometry.length(root.get(name), 0) for name in ("width", "height"))
    return (width, height) if width > 0 < height else None


class _Painter:
    def __init__(self, svg: Svg, drawing: Drawing, later_pages: set[Element]) -> None:
        self._svg, self._drawing = svg, drawing
        self._later_pages, self._finished = later_pages, list[Drawing]()
        self._styles = Styles(svg.root, drawing.count)
        self._by_id = {name: element for element in svg.root.iter() if (name := element.get("id"))}
        self._open: set[Element] = set()  # those that a `use` is drawing
        self._drawn: set[Element] = set()  # those with text

    def paint_all(self, context: _Context) -> list[Drawing]:
        """Draw the picture, and then, out of view, the text that it never shows."""
        self._paint(self._svg.root, context)
        for element in self._svg.root.iter(*(f"{{*}}{name}" for name in TEXTS)):
            outer = {local_name(ancestor) for ancestor in element.iterancestors()}
            if element not in self._drawn and outer.isdisjoint(TEXTS | NOT_TEXT):
                self._paint(element, context._replace(clip=_NOWHERE))
        return [*self._finished, self._drawing]

    def _paint(self, element: Element, outer: _Context, user: Element | None = None) -> None:
        if element in self._later_pages:
            self._later_pages.remove(element)
            self._finished.append(self._drawing)
            self._drawing = self._drawing.next_page()
        drawing, name = self._drawing, local_name(element)
        drawing.count(_ELEMENT_ITEMS + sum(len(value) for value in element.values()) // 20)
        if outer.depth > drawing.limits.nesting:
            raise too_deep("the picture nests its elements", drawing.limits)
        style = self._styles.of(element, outer.style)
        matrix = geometry.transform(style["transform"]).then(outer.matrix) if "transform" in style else outer.matrix
        context = outer._replace(matrix=matrix, style=style, depth=outer.depth + 1)
        if "clip-path" in style:
            context = context._replace(clip=self._clip(context))
        if name in TEXTS:
            self._text(element, context)
        elif name == "use":
            self._use(element, context)
        elif name in geometry.SHAPES or name == "image":
            if not svg_styles.is_hidden(style):
                (self._image if name == "image" else self._shape)(element, context)
        else:
            if name in ("svg", "symbol") and outer.depth:
                context = _in_viewport(element, user, context)
            children = [child for child in element if local_name(child) not in _TEMPLATES]
            for child in [child for child in children if _applies(child)][:1] if name == "switch" else children:
                self._paint(child, context)

    def _use(self, element: Element, context: _Context) -> None:
        address = self._svg.address(element)
        target = self._by_id.get(address[1:]) if address.startswith("#") else None
        if target is not None and target not in self._open and target not in element.iterancestors():
            x, y, _, _ = geometry.box_of(element, context.viewport)
            self._open.add(target)
            self._paint(target, context._replace(matrix=Matrix(e=x, f=y).then(context.matrix)), element)
            self._open.remove(target)

    def _clip(self, context: _Context) -> Clip:
        """The clip, within the box around an element's clip path."""
        reference = _REFERENCE.match(context.style["clip-path"])
        path = self._by_id.get(reference[1]) if reference else None
        if path is None:
            return context.clip
        points: list[Point] = []
        matrix = geometry.transform(path.get("transform", "")).then(context.matrix)
        for shape in path:
            figures, is_curved = geometry.outlines(shape, context.viewport)
            self._drawing.count(_ELEMENT_ITEMS + sum(map(len, figures)))
            if is_curved or local_name(shape) not in geometry.SHAPES or path.get("clipPathUnits", "u")[:1] != "u":
                return context.clip._replace(is_exact=False)
            own = geometry.transform(shape.get("transform", "")).then(matrix)
            points += [point for figure in figures for point in own.points(figure)]
        return context.clip.within(bounding_box(points), is_exact=is_rectangle(points)) if points else context.clip

    def _shape(self, element: Element, context: _Context) -> None:
        figures, is_curved = geometry.outlines(element, context.viewport)
        style, clip = context.style, context.clip
        stroked, filled = svg_styles.is_stroked(style), svg_styles.is_filled(style)
        colour = svg_styles.opaque_colour(style) if len(figures) == 1 else None
        for points in map(context.matrix.points, figures):
            self._drawing.outline(points, clip, stroked=stroked, filled=filled, is_curved=is_curved, colour=colour)

    def _image(self, element: Element, context: _Context) -> None:
        box = geometry.box_of(element, context.viewport, context.viewport)
        place, address = fitting((0, 0, 1, 1), box).then(context.matrix), self._svg.address(element)
        self._drawing.count(len(address) // 1000)
        if not (header := _DATA.match(address)):
            self._drawing.shape(Ink.BITMAP, place.box(0, 0, 1, 1), context.clip)
            return
        try:
            data = binascii.a2b_base64(address[header.end() :] + "==")
        except ValueError:
            self._drawing.fault = "an image in the picture is not valid base64"
        else:
            self._drawing.bitmap(Bitmap(place, header[1], len(data), lambda: data), context.clip)

    def _text(self, element: Element, context: _Context) -> None:
        self._drawn.add(element)
        is_html = local_name(element) != "text"
        pieces = svg_text.html_pieces if is_html else svg_text.text_pieces
        for text, advances, x, y, style in pieces(element, context.style, self._styles, context.viewport):
            is_vertical = style.get("writing-mode", "").startswith(("tb", "vertical"))
            place = rotation(90 * is_vertical)._replace(e=x, f=y).then(context.matrix)
            has_ink = is_html or svg_styles.is_filled(style) or svg_styles.is_stroked(style)
            colour = None if is_html or svg_styles.is_stroked(style) else svg_styles.opaque_colour(style)
            is_hidden = svg_styles.is_hidden(style) or not has_ink
            self._drawing.text(
                text, advances, place, svg_styles.font_of(style), colour, context.clip.box, is_hidden=is_hidden
            )


def _in_viewport(element: Element, user: Element | None, context: _Context) -> _Context:
    """The context inside an inner `svg` or a `symbol`, which takes its size from the `use` that draws it."""
    left, top, right, bottom = geometry.box_of(element, context.viewport, context.viewport)
    if user is not None:
        x, y, end_x, end_y = geometry.box_of(user, context.viewport, (right - left, bottom - top))
        right, bottom = left + end_x - x, top + end_y - y
    inner = geometry.view_box(element) or (0, 0, right - left, bottom - top)
    fit = fitting if element.get("preserveAspectRatio") == "none" else geometry.centred
    matrix = fit(inner, (left, top, right, bottom)).then(context.matrix)
    return context._replace(matrix=matrix, viewport=(inner[2] - inner[0], inner[3] - inner[1]))


def _applies(element: Element) -> bool:
    """Whether a browser that is set to English would choose this child of a `switch`."""
    languages = element.get("systemLanguage", "en").replace(",", " ").split()
    extensions = element.get("requiredExtensions", "").split()
    return any(name.startswith("en") for name in languages) and all("www.w3.org" in name for name in extensions)
