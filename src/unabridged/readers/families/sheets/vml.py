"""Legacy drawings (ECMA-376 Part 4, 19): old text boxes, form controls, and pictures in headers."""

import re
from collections.abc import Iterator

from unabridged.model import Block, Box, Paragraph
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.drawingml import figure
from unabridged.readers.families.sheets.markup import RELATIONSHIP_ID

OFFICE = "{urn:schemas-microsoft-com:office:office}"
# Excel writes HTML's unclosed <br>, its &nbsp; and its conditional comments into these parts.
_REPAIRS = [(rb"<br\s*>", b"<br/>"), (rb"</br>|<!\[(?:if[^\]]*|endif)\]>", b""), (rb"&nbsp;", b"&#160;")]
_LABELS = {"Button": "Button", "GBox": "Group box", "Label": "Label", "Edit": "Edit box", "Dialog": "Dialog"}
SWITCHES = {"Checkbox": "Check box", "Radio": "Option button"}


def source_of(package: Package, part: str) -> bytes:
    size = package.archive.size(part)
    package.limits.check("xml_bytes", size, f"the size of {part} in bytes")
    return b"".join(package.chunks(part)) if size else b""


def parsed(package: Package, part: str, data: bytes) -> Element:
    for fault, repair in _REPAIRS:
        data = re.sub(fault, repair, data)
    return xml.parse([data], part, package.limits)


def legacy_shapes(package: Package, part: str) -> Iterator[Block]:
    if not (data := source_of(package, part)):
        return
    for element in parsed(package, part, data).iter("{*}textbox", "{*}imagedata"):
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
    return "\n".join(filter(None, (" ".join(line.split()) for line in _text(box).split("\0"))))


def _text(element: Element) -> str:
    """As in HTML, a line end in the source is a space. A break is given as NUL, which XML can't hold."""
    inside = "".join([_text(child) + (child.tail or "") for child in element])
    return (element.text or "") + inside + "\0" * (local_name(element) in ("br", "div"))
