"""Where a page's colour or a floating shape may lie behind the text (ECMA-376 Part 1, 17.2.1 and 20.4.2.3)."""

import re
from collections.abc import Iterator, Sequence

from unabridged.errors import UnabridgedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.docx.markup import COUNTED, W, part_matches
from unabridged.readers.families.drawing.markup import integer
from unabridged.readers.families.word.floats import FloatingShape, is_logo, paragraphs_near

_PAGE_COLOR = rb"""<(?:\w+:)?background\b(?![^<>]*color=["'](?i:ffffff|auto)["'][^<>]*/>)(?=[\s>])"""
_BEHIND_TEXT = rb"""behindDoc=["'](?:1|true|on)|z-index: ?-"""
_VML_LENGTH = re.compile(r"(?:^|;)\s*(width|height|margin-top|top):\s*(-?\d{1,9}(?:\.\d*)?)(pt|in)?")
_EMU = {"pt": 12_700, "in": 914_400}
_ON = ("1", "true", "on")
_WATERMARK = "PowerPlusWaterMarkObject"


def is_page_white(package: Package, margins: Sequence[str]) -> bool:
    """Whether the pages are plain white: they have no colour, and no large shape in a header or footer."""
    try:
        shapes = (_float(element) for part in margins for element in package.tree(part).iter())
        return not part_matches(package, package.main, _PAGE_COLOR) and all(is_logo(shape) for shape in shapes if shape)
    except UnabridgedError:
        return False  # the part names the fault


def children_over_shapes(package: Package) -> set[int] | None:
    """The numbers of the body's children that may lie over a shape. None if any may."""
    try:
        return paragraphs_near(_events(package)) if part_matches(package, package.main, _BEHIND_TEXT) else set()
    except UnabridgedError:
        return None


def _events(package: Package) -> Iterator[tuple[int, FloatingShape | None]]:
    place = 0
    for child in package.stream(package.main, W + "body"):
        place += local_name(child) in COUNTED
        for element in child.iter():
            if _breaks_page(element):
                yield place, None
            elif (shape := _float(element)) and shape.is_behind:
                yield place, shape


def _breaks_page(element: Element) -> bool:
    if element.tag == W + "pageBreakBefore":
        return element.get(W + "val", "1") in _ON
    return element.tag == W + "br" and element.get(W + "type") == "page"


def _float(element: Element) -> FloatingShape | None:
    """The shape that an element anchors, in DrawingML or in VML."""
    if (is_behind := element.get("behindDoc")) is not None:
        extent, offset = element.find("{*}extent"), element.find("{*}positionV/{*}posOffset")
        width, height = (None if extent is None else integer(extent.get(name)) for name in ("cx", "cy"))
        follows = offset is not None and element.find("{*}positionV[@relativeFrom='paragraph']") is not None
        top = integer(offset.text) if follows and offset is not None else None
        return FloatingShape(width, height, top, is_behind in _ON)
    style = element.get("style", "").replace(" ", "")
    if "position:absolute" not in style or _WATERMARK in element.get("id", ""):
        return None
    sizes = {name: round(float(size) * _EMU[unit]) for name, size, unit in _VML_LENGTH.findall(style) if unit}
    follows = "mso-position-vertical-relative:text" in style or "mso-position-vertical-relative" not in style
    top = sizes.get("margin-top", sizes.get("top", 0)) if follows else None
    return FloatingShape(sizes.get("width"), sizes.get("height"), top, "z-index:-" in style)
