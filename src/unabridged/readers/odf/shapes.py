"""Shapes and frames (10.3 and 10.4): their text, pictures and objects, and where they lie."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from unabridged.model import Block, Box, Crop, Figure, Label, Mark, Paragraph, Role, Span
from unabridged.parsers.odf import DRAW, FO, HREF, OBJECTS, SHOW, SVG, TABLE
from unabridged.parsers.xml import Element, local_name, tag_of
from unabridged.readers.families.drawing.colors import CLEAR
from unabridged.readers.families.slides.blocks import (
    alt_text,
    description_label,
    hidden_shape,
    is_out_of_view,
    linked,
    out_of_view,
    with_role,
)
from unabridged.readers.families.slides.order import Rect, group_blocks
from unabridged.readers.families.slides.visibility import is_opaque_picture, set_aside_covered
from unabridged.readers.odf.controls import control_text
from unabridged.readers.odf.inline import link_target
from unabridged.readers.odf.story import Story, with_locators
from unabridged.readers.odf.styles import Style, Styles, points

EMU_PER_POINT = 12_700
#: The classes of the placeholders that repeat from page to page, with PowerPoint's names for them.
MARGINS = {"header": "hdr", "footer": "ftr", "date-time": "dt", "page-number": "sldNum"}
_STEP = re.compile(r"(rotate|translate)\s*\(([^()]*)\)")
_ANGLE = re.compile(r"\s*-?\d{1,9}(?:\.\d+)?")
_DISPLAY = (DRAW + "display", "{http://openoffice.org/2010/draw}display")
_RECTANGLES = ("rect", "frame", "rectangle", "ooxml-rect")
_IDS = (DRAW + "id", "{http://www.w3.org/XML/1998/namespace}id")
_GROUPS = ("g", "a")
_LINKED = {DRAW + "floating-frame": "linked file", DRAW + "applet": "applet"}


class Shape(NamedTuple):
    """A shape that has been read: its position and its blocks."""

    element: Element
    rect: Rect | None
    blocks: list[Block]


def read_shape(shape: Element, path: str, story: Story, boxed: bool = True) -> list[Block]:
    """The blocks of one shape. With `boxed`, as in a text or a sheet, its text goes in a labelled box."""
    if shape.get(SHOW + "placeholder") == "true" and not "".join(shape.itertext()).strip():
        return []
    name = local_name(shape)
    alt = alt_text(shape.findtext(SVG + "desc") or shape.findtext(SVG + "title") or "")
    if name in _GROUPS:
        blocks = _group(shape, path, story, boxed)
        blocks += [] if boxed else description_label(alt)
    elif name == "frame":
        blocks = _frame(shape, path, story, boxed, alt)
    elif name == "control":
        sign, text = control_text(story.controls, shape)
        blocks = [Paragraph(sign + text, [Span(0, len(sign), Mark.GENERATED)] * bool(sign))] if sign or text else []
    else:
        blocks = _text(shape, shape, path, story, boxed)
        blocks += [] if boxed and blocks else description_label(alt)
    for block in blocks:
        block.locator = block.locator or path
    if blocks and _is_off(shape, story):
        return hidden_shape(blocks)
    return blocks if story.role is Role.BODY else with_role(blocks, story.role)


def read_shapes(elements: Iterable[Element], path: str, story: Story) -> list[Shape]:
    """The shapes of a page or group that show something, in their stored order."""
    found = [
        Shape(element, rect_of(element), read_shape(element, locator, story, boxed=False))
        for element, tag, locator in with_locators(elements, path)
        if tag.startswith(DRAW) or local_name(element) == "scene"
    ]
    if story.view:
        places = [(shape.rect, shape.blocks) for shape in found]
        seen = set_aside_covered(places, lambda above, below: _hides(found[above], found[below], story))
        found = [shape._replace(blocks=blocks) for shape, blocks in zip(found, seen, strict=True)]
    return [_in_view(shape, story.view) for shape in found if shape.blocks]


def _hides(above: Shape, below: Shape, story: Story) -> bool:
    """Whether a shape paints all of its place, and neither it nor the one below is animated."""
    shape, style = above.element, style_of(above.element, story.styles)
    if any(one.get(name) in story.animated for one in (shape, *below.element.iter(DRAW + "*")) for name in _IDS):
        return False
    if not above.rect or shape.get(DRAW + "transform") or shape.get(DRAW + "corner-radius") or _is_off(shape, story):
        return False
    if shape.find(DRAW + "image") is not None:
        is_solid = style.values.get(DRAW + "image-opacity", "100%") == "100%"
        return is_solid and is_opaque_picture(above.blocks, above.rect, story.view)
    outline = shape.find(DRAW + "enhanced-geometry")
    kind = local_name(shape) if outline is None else outline.get(DRAW + "type")
    return kind in _RECTANGLES and style.paint not in (None, CLEAR) and not style.values.get(DRAW + "opacity-name")


def _is_off(shape: Element, story: Story) -> bool:
    return any(shape.get(name) == "none" for name in _DISPLAY) or shape.get(DRAW + "layer") in story.hidden_layers


def _in_view(shape: Shape, view: Rect | None) -> Shape:
    is_off = view and shape.rect and shape.rect.misses(view) and shape.element.get(SHOW + "class") not in MARGINS
    return (
        shape._replace(blocks=out_of_view(shape.blocks, "Off the slide"))
        if is_off and not is_out_of_view(shape.blocks)
        else shape
    )


def style_of(shape: Element, styles: Styles) -> Style:
    name = shape.get(SHOW + "style-name")
    return styles.get("presentation", name) if name else styles.get("graphic", shape.get(DRAW + "style-name"))


def rect_of(shape: Element) -> Rect | None:
    if local_name(shape) in _GROUPS:
        members = [rect for member in shape.iterchildren(DRAW + "*") if (rect := rect_of(member))]
        lefts, tops, rights, bottoms = zip(*members, strict=True) if members else ((), (), (), ())
        return Rect(min(lefts), min(tops), max(rights), max(bottoms)) if members else None
    x, y, width, height, x1, y1, x2, y2 = (
        points(shape.get(SVG + name)) for name in ("x", "y", "width", "height", "x1", "y1", "x2", "y2")
    )
    if x1 is not None and y1 is not None and x2 is not None and y2 is not None:
        corners = [complex(x1, y1), complex(x2, y2)]
    elif width is not None and height is not None:
        corners = [complex((x or 0) + across, (y or 0) + down) for across in (0, width) for down in (0, height)]
    else:
        return None
    for step, arguments in _STEP.findall(shape.get(DRAW + "transform", "")):
        corners = [_moved(corner, step, arguments) for corner in corners]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return Rect(*(round(edge * EMU_PER_POINT) for edge in (min(xs), min(ys), max(xs), max(ys))))


def _moved(corner: complex, step: str, arguments: str) -> complex:
    """Applies one step of a transform (19.228) to a point. LibreOffice's angles are in radians, anticlockwise."""
    if step == "translate":
        across, down, *_ = [points(length) or 0 for length in arguments.replace(",", " ").split()] + [0, 0]
        return corner + complex(across, down)
    angle = float(found[0]) if (found := _ANGLE.match(arguments)) else 0
    return corner * complex(math.cos(angle), -math.sin(angle))


def _group(group: Element, path: str, story: Story, boxed: bool) -> list[Block]:
    with story.deeper():
        blocks = story.blocks(group, path) if boxed else group_blocks(read_shapes(group, path, story), [])
    target = link_target(group, story)
    return linked(blocks, target, True) if target and blocks else blocks


def _text(shape: Element, holder: Element, path: str, story: Story, boxed: bool) -> list[Block]:
    outer = story.holder
    if story.in_drawing:
        story.lists.forget()
        story.holder = style_of(shape, story.styles)
    blocks = story.detached_blocks((child for child in holder if not tag_of(child).endswith("-geometry")), path)
    story.holder = outer
    return [Box(blocks, label="Text box", locator=path)] if boxed and blocks else blocks


def _crop(style: Style) -> Crop | None:
    """20.179: `rect(top, right, bottom, left)`, in lengths at the picture's own size."""
    cuts = [max(points(length) or 0, 0) for length in re.findall(r"[-.\w]+", style.values.get(FO + "clip", ""))[1:]]
    return Crop(cuts[3], cuts[0], cuts[1], cuts[2], in_points=True) if len(cuts) == 4 and any(cuts) else None


def _frame(frame: Element, path: str, story: Story, boxed: bool, alt: str) -> list[Block]:
    """Reads a frame. Its children are versions of one thing, the best first (10.4.2), so a later picture is a copy."""
    blocks: list[Block] = []
    for child, tag, locator in with_locators(frame, path):
        if tag == DRAW + "text-box":
            blocks += _text(frame, child, locator, story, boxed)
        elif tag == TABLE + "table":
            blocks += story.detached_blocks([child], path)
        elif tag in OBJECTS:
            blocks += story.objects.read(child)
        elif tag in (DRAW + "image", DRAW + "plugin"):
            if child.getprevious() is None or not (blocks or frame[0].tag == DRAW + "text-box"):
                blocks.append(story.objects.figure(child, alt, _crop(style_of(frame, story.styles))))
        elif tag in _LINKED:
            blocks.append(Label(f"{_LINKED[tag]}: {child.get(HREF, '')}"))
        if tag == DRAW + "image" or tag in OBJECTS:
            blocks += story.detached_blocks((part for part in child if local_name(part) in ("p", "list")), locator)
    has_alt = any(isinstance(block, Figure) for block in blocks) or frame.get(SHOW + "class")
    return blocks if has_alt or (boxed and blocks) else blocks + description_label(alt)
