"""What floats over an xlsx or xlsb sheet: text boxes, pictures, charts, embedded objects and form controls.

They are DrawingML (ECMA-376 Part 1, 20.5), but for old text boxes, form controls and pictures in headers, which are VML
(Part 4, 19). The VML drawing places the ActiveX controls too.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Figure, Paragraph
from unabridged.model.gaps import damaged
from unabridged.parsers import xml
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.files import blip_figure, embedded_object, figure, picture_ids
from unabridged.readers.families.drawing.graphics import read_graphic
from unabridged.readers.families.drawing.markup import Origin, branch, description
from unabridged.readers.families.drawing.previews import is_read
from unabridged.readers.families.sheets import toggles
from unabridged.readers.families.sheets.markup import (
    LAST_COLUMN,
    LAST_ROW,
    RELATIONSHIP_ID,
    ControlLayout,
    Position,
    index,
)
from unabridged.readers.families.sheets.toggles import Toggle, middle_row

_OFFICE = "{urn:schemas-microsoft-com:office:office}"
# Excel writes HTML's unclosed <br>, its &nbsp; and its conditional comments into these parts.
_REPAIRS = [(rb"<br\s*>", b"<br/>"), (rb"</br>|<!\[(?:if[^\]]*|endif)\]>", b""), (rb"&nbsp;", b"&#160;")]
_LABELS = {"Button": "Button", "GBox": "Group box", "Label": "Label", "Edit": "Edit box", "Dialog": "Dialog"}
_TOGGLES = {"Checkbox": "Check box", "Radio": "Option button"}
_MAY_HOLD, _MAY_HOLD_ACTIVEX = rb"ObjectType\s*=\s*.(?:Checkbox|Radio)", rb"ObjectType"
_STATES = {"Checked": 1, "Mixed": 2}
_PIXELS = {"pt": 4 / 3, "px": 1, "in": 96, "mm": 96 / 25.4, "cm": 96 / 2.54}
#: In pixels: the usual width of a control, and how far inside its left edge the middle of its box lies.
_WIDTH, _BOX_MIDDLE = 64, 10


def drawing_blocks(package: Package, sheet: str, links: Iterable[Relationship]) -> Iterator[Block]:
    previews: list[Figure] = []
    objects: list[list[Block]] = []
    found: list[Block] = []
    for link in sorted(links, key=lambda link: list(_LINKS).index(link.type)):
        start = len(found)
        try:
            found.extend(_LINKS[link.type](package, sheet, link))
        except DamagedError as error:
            found.append(damaged("drawing", error))
        previews += [block for block in found[start:] if isinstance(block, Figure) and block.is_preview]
        objects += [found[start:]] * (link.type in ("oleObject", "package"))
    # Only the end of the sheet's XML pairs the objects with their pictures, so all of those are read, or none.
    for preview in previews:
        preview.is_preview = len(previews) == len(objects) and all(map(is_read, objects))
    return iter(found)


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
    from unabridged.readers.families.drawing.text import read_text

    blocks = [block for body in shape.iterfind("{*}txBody") for block in read_text(origin, body)]
    if blocks:
        yield Box(blocks, label="Text box")


def _picture(origin: Origin, shape: Element) -> Iterator[Block]:
    if (blip := shape.find(".//{*}blipFill/{*}blip")) is not None:
        yield blip_figure(origin, blip, _alt(shape))


def _frame(origin: Origin, frame: Element) -> Iterator[Block]:
    alt = _alt(frame)
    for data in frame.iterfind("{*}graphic/{*}graphicData"):
        yield from read_graphic(origin, data, alt)


_SHAPES: dict[str, Callable[[Origin, Element], Iterable[Block]]] = {
    "sp": _shape,
    "cxnSp": _shape,
    "pic": _picture,
    "graphicFrame": _frame,
    "AlternateContent": lambda origin, element: _shapes(origin, branch(element)),
}
_LINKS: dict[str, Callable[[Package, str, Relationship], Iterable[Block]]] = {
    "drawing": _drawing,
    "vmlDrawing": lambda package, sheet, link: _legacy_shapes(package, link.target),
    "image": lambda package, sheet, link: [figure(package, sheet, link.id, "")],
    "oleObject": lambda package, sheet, link: embedded_object(package, sheet, link.id),
    "package": lambda package, sheet, link: embedded_object(package, sheet, link.id),
}


def _vml_bytes(package: Package, part: str) -> bytes:
    size = package.archive.size(part)
    package.limits.check("xml_bytes", size, f"the size of {part} in bytes")
    return b"".join(package.chunks(part)) if size else b""


def _parse_vml(package: Package, part: str, data: bytes) -> Element:
    for fault, repair in _REPAIRS:
        data = re.sub(fault, repair, data)
    return xml.parse([data], part, package.limits)


def _legacy_shapes(package: Package, part: str) -> Iterator[Block]:
    if not (data := _vml_bytes(package, part)):
        return
    for element in _parse_vml(package, part, data).iter("{*}textbox", "{*}imagedata"):
        if local_name(element) == "textbox":
            yield from _text_box(element, part)
        elif picture_ids(element):
            picture = blip_figure(Origin(package, part), element, element.get(_OFFICE + "title", ""))
            if isinstance(picture, Figure):
                picture.is_preview = _owner(element).find("{*}ClientData") is not None
            yield picture


def _text_box(box: Element, part: str) -> Iterator[Block]:
    shape = _owner(box)
    client = next(shape.iterfind("{*}ClientData"), shape)
    type = client.get("ObjectType", "")
    # A note's shape is only its frame: the text is in the comments part. A toggle stands in the cell of its anchor.
    if type != "Note" and not (type in _TOGGLES and client.find("{*}Anchor") is not None) and (text := _box_text(box)):
        label = _LABELS.get(type, "Text box")
        if type in _TOGGLES:
            label = f"{_TOGGLES[type]}, {'on' if client.findtext('{*}Checked', '').strip() == '1' else 'off'}"
        yield Box([Paragraph(text)], label=label, locator=part)


def _box_text(box: Element) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in _flow_text(box).split("\0"))))


def _flow_text(element: Element) -> str:
    """An element's text, with NUL, which XML can't hold, for each break. A line end in the source is only a space."""
    inside = "".join([_flow_text(child) + (child.tail or "") for child in element])
    return (element.text or "") + inside + "\0" * (local_name(element) in ("br", "div"))


def read_toggles(package: Package, sheet: str, layout: Callable[[], ControlLayout]) -> Iterator[Toggle]:
    may_hold = _MAY_HOLD_ACTIVEX if package.related(sheet, "control") else _MAY_HOLD
    for part in package.related(sheet, "vmlDrawing"):
        with suppress(DamagedError):  # the sheet's drawings name it
            if not re.search(may_hold, data := _vml_bytes(package, part)):
                continue
            clients = _parse_vml(package, part, data).findall(".//{*}ClientData[{*}Anchor]")
            links, heights = layout()
            for client, own in zip(clients, _own_parts(package, sheet, clients, links), strict=True):
                if found := _state(package, own, shape := _owner(client), client):
                    hidden = re.search(r"visibility\s*:\s*hidden", shape.get("style", ""))
                    at, is_flat = _place(shape, client, heights)
                    yield Toggle(at, *found, bool(hidden) or is_flat)


def _owner(element: Element) -> Element:
    """The VML shape that holds the element."""
    return next(element.iterancestors(), element)


def _own_parts(package: Package, sheet: str, clients: Sequence[Element], links: Mapping[int, str]) -> list[str]:
    """The part of each shape's control, or "". LibreOffice numbers no shape, but lists the controls in their order."""
    related = package.relationships(sheet)
    parts = {number: related[id].target for number, id in links.items() if id in related}
    ids = (shape.get(_OFFICE + "spid") or shape.get("id", "") for shape in map(_owner, clients))
    found = [parts.get(index(id.rpartition("_s")[2]) or 0, "") for id in ids]
    if any(found):
        return found
    kinds = ("CheckBox", "Radio")
    listed = (
        part for part in parts.values() if part in package.archive and package.xml(part).get("objectType") in kinds
    )
    return [next(listed, "") if client.get("ObjectType") in _TOGGLES else "" for client in clients]


def _state(package: Package, part: str, shape: Element, client: Element) -> tuple[int, str] | None:
    """The state and the caption. Excel 2010 and later keep a form control's state in its own part too."""
    own = None
    with suppress(DamagedError):
        own = package.xml(part) if part else None
    if client.get("ObjectType") not in _TOGGLES:
        return None if own is None else _activex(package, part, own)
    stated = client.findtext("{*}Checked", "0").strip() or "1"
    state = _STATES.get("" if own is None else own.get("checked", ""), min(index(stated) or 0, 2))
    return state, " ".join(map(_box_text, shape.iterfind("{*}textbox")))


def _activex(package: Package, part: str, root: Element) -> tuple[int, str] | None:
    """The state and caption of an ActiveX control, from elements or from a stream of its own ([MS-OFORMS] 2.1)."""
    if not toggles.is_activex_toggle(_attribute(root, "classid")):
        return None
    if link := package.relationships(part).get(root.get(RELATIONSHIP_ID, "")):
        with suppress(DamagedError):
            return toggles.activex_from_stream(next(package.archive.chunks(link.target), b""))
        return None
    properties = {_attribute(one, "name"): _attribute(one, "value") for one in root.iterchildren("{*}ocxPr")}
    return toggles.activex_state(properties.get("Value", "")), properties.get("Caption", "")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _place(shape: Element, client: Element, heights: Mapping[int, float]) -> tuple[Position, bool]:
    """The cell under the box, and whether it has no height. A control often starts at the end of the cell before.

    Its anchor has a column and a row for two corners, each with an offset in pixels (ECMA-376 Part 4, 19.4.2.3).
    """
    anchor = [index(number) or 0 for number in client.findtext("{*}Anchor", "").split(",")]
    left, _, top, into_top, right, into_right, bottom, into_bottom = (anchor + [0] * 8)[:8]
    row, is_flat = middle_row(top, bottom, into_top / _PIXELS["pt"], into_bottom / _PIXELS["pt"], heights)
    is_past = right == left + 1 and _width(shape) - into_right < _BOX_MIDDLE
    return (min(row + 1, LAST_ROW), min(left + is_past + 1, LAST_COLUMN)), is_flat


def _width(shape: Element) -> float:
    found = re.search(r"(?<![\w-])width\s*:\s*(\d{1,6}(?:\.\d+)?)(pt|px|in|mm|cm)", shape.get("style", ""))
    return float(found[1]) * _PIXELS[found[2]] if found else _WIDTH
