"""What floats over an xlsx or xlsb sheet: text boxes, pictures, charts and embedded objects.

They are DrawingML (ECMA-376 Part 1, 20.5), but for old text boxes, form controls and pictures in headers, which are VML
(Part 4, 19).
"""

import re
from collections.abc import Callable, Iterable, Iterator

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Paragraph
from unabridged.model.gaps import damaged
from unabridged.parsers import xml
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.drawingml import embedded_object, figure, graphic, text_blocks
from unabridged.readers.families.drawing.files import blip_figure
from unabridged.readers.families.drawing.markup import Origin, branch, description
from unabridged.readers.families.sheets.markup import LAST_COLUMN, RELATIONSHIP_ID, Position, index

OFFICE = "{urn:schemas-microsoft-com:office:office}"
# Excel writes HTML's unclosed <br>, its &nbsp; and its conditional comments into these parts.
_REPAIRS = [(rb"<br\s*>", b"<br/>"), (rb"</br>|<!\[(?:if[^\]]*|endif)\]>", b""), (rb"&nbsp;", b"&#160;")]
_LABELS = {"Button": "Button", "GBox": "Group box", "Label": "Label", "Edit": "Edit box", "Dialog": "Dialog"}
SWITCHES = {"Checkbox": "Check box", "Radio": "Option button"}


def drawing_blocks(package: Package, sheet: str, links: Iterable[Relationship]) -> Iterator[Block]:
    for link in sorted(links, key=lambda link: list(_LINKS).index(link.type)):
        try:
            yield from _LINKS[link.type](package, sheet, link)
        except DamagedError as error:
            yield damaged("drawing", error)


def _drawing(package: Package, sheet: str, link: Relationship) -> Iterator[Block]:
    """The shapes from top to bottom, by the cells that they are anchored to."""
    origin = Origin(package, link.target)
    for anchor in sorted(package.xml(link.target), key=_corner):
        row, column = _corner(anchor)
        for block in _shapes(origin, [anchor]):
            block.locator = block.locator or f"{column_letters(column)}{row}"
            yield block


def _corner(anchor: Element) -> Position:
    row, column = (index(anchor.findtext(f".//{{*}}from/{{*}}{name}")) or 0 for name in ("row", "col"))
    return row + 1, min(column + 1, LAST_COLUMN)


def _shapes(origin: Origin, elements: Iterable[Element]) -> Iterator[Block]:
    """The blocks of the shapes, including those inside anchors, groups and unknown markup."""
    for element in elements:
        yield from _SHAPES.get(local_name(element), _shapes)(origin, element)


def _alt(shape: Element) -> str:
    return description(shape.find("*/{*}cNvPr"))


def _shape(origin: Origin, shape: Element) -> Iterator[Block]:
    if shape.find(".//{*}compatExt") is not None:
        return  # a copy of a form control, which is read from the VML drawing
    yield from _picture(origin, shape)
    blocks = [block for body in shape.iterfind("{*}txBody") for block in text_blocks(origin.package, origin.part, body)]
    if blocks:
        yield Box(blocks, label="Text box")


def _picture(origin: Origin, shape: Element) -> Iterator[Block]:
    if (blip := shape.find(".//{*}blipFill/{*}blip")) is not None:
        yield blip_figure(origin, blip, _alt(shape))


def _frame(origin: Origin, frame: Element) -> Iterator[Block]:
    alt = _alt(frame)
    for data in frame.iterfind("{*}graphic/{*}graphicData"):
        yield from graphic(origin.package, origin.part, data, alt)


_SHAPES: dict[str, Callable[[Origin, Element], Iterable[Block]]] = {
    "sp": _shape,
    "cxnSp": _shape,
    "pic": _picture,
    "graphicFrame": _frame,
    "AlternateContent": lambda origin, element: _shapes(origin, branch(element)),
}
_LINKS: dict[str, Callable[[Package, str, Relationship], Iterable[Block]]] = {
    "drawing": _drawing,
    "vmlDrawing": lambda package, sheet, link: legacy_shapes(package, link.target),
    "image": lambda package, sheet, link: [figure(package, sheet, link.id, "")],
    "oleObject": lambda package, sheet, link: embedded_object(package, sheet, link.id),
    "package": lambda package, sheet, link: embedded_object(package, sheet, link.id),
}


def vml_bytes(package: Package, part: str) -> bytes:
    size = package.archive.size(part)
    package.limits.check("xml_bytes", size, f"the size of {part} in bytes")
    return b"".join(package.chunks(part)) if size else b""


def parse_vml(package: Package, part: str, data: bytes) -> Element:
    for fault, repair in _REPAIRS:
        data = re.sub(fault, repair, data)
    return xml.parse([data], part, package.limits)


def legacy_shapes(package: Package, part: str) -> Iterator[Block]:
    if not (data := vml_bytes(package, part)):
        return
    for element in parse_vml(package, part, data).iter("{*}textbox", "{*}imagedata"):
        if local_name(element) == "textbox":
            yield from _text_box(element, part)
        elif id := element.get(OFFICE + "relid") or element.get(RELATIONSHIP_ID):
            yield figure(package, part, id, element.get(OFFICE + "title", ""))


def _text_box(box: Element, part: str) -> Iterator[Block]:
    shape = next(box.iterancestors(), box)
    client = next(shape.iterfind("{*}ClientData"), shape)
    type = client.get("ObjectType", "")
    # A note's shape is only its frame: the text is in the comments part. A switch stands in the cell of its anchor.
    if type != "Note" and not (type in SWITCHES and client.find("{*}Anchor") is not None) and (text := box_text(box)):
        label = _LABELS.get(type, "Text box")
        if type in SWITCHES:
            label = f"{SWITCHES[type]}, {'on' if client.findtext('{*}Checked', '').strip() == '1' else 'off'}"
        yield Box([Paragraph(text)], label=label, locator=part)


def box_text(box: Element) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in _flow_text(box).split("\0"))))


def _flow_text(element: Element) -> str:
    """An element's text, with NUL, which XML can't hold, for each break. A line end in the source is only a space."""
    inside = "".join([_flow_text(child) + (child.tail or "") for child in element])
    return (element.text or "") + inside + "\0" * (local_name(element) in ("br", "div"))
