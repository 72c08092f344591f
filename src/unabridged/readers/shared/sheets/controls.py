"""The check boxes and option buttons of an xlsx or xlsb sheet, whose VML drawing places the ActiveX ones too."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.containers.opc import Package
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.readers.shared.sheets import activex
from unabridged.readers.shared.sheets.markup import LAST_COLUMN, LAST_ROW, RELATIONSHIP_ID, Position, index
from unabridged.readers.shared.sheets.switches import Switch
from unabridged.readers.shared.sheets.vml import OFFICE, SWITCHES, box_text, parsed, source_of

_MAY_HOLD = re.compile(rb"ObjectType\s*=\s*.(?:Checkbox|Radio|Pict)")
_STATES = {"Checked": 1, "Mixed": 2}
_PIXELS = {"pt": 4 / 3, "px": 1, "in": 96, "mm": 96 / 25.4, "cm": 96 / 2.54}
#: In pixels: the usual size of a control, and how far inside its left edge the middle of its box lies.
_WIDTH, _HEIGHT, _BOX_MIDDLE = 64, 20, 10


def read_switches(package: Package, sheet: str, links: Callable[[], Mapping[int, str]]) -> Iterator[Switch]:
    """`links` gives the id of the link to each control's own part, by the number of its shape."""
    for part in package.related(sheet, "vmlDrawing"):
        with suppress(DamagedError):  # the sheet's drawings name it
            if not _MAY_HOLD.search(data := source_of(package, part)):
                continue
            clients = parsed(package, part, data).findall(".//{*}ClientData[{*}Anchor]")
            for client, own in zip(clients, _own_parts(package, sheet, clients, links()), strict=True):
                if found := _state(package, own, shape := _shape(client), client):
                    hidden = re.search(r"visibility\s*:\s*hidden", shape.get("style", ""))
                    yield Switch(_place(shape, client), *found, bool(hidden))


def _shape(client: Element) -> Element:
    return next(client.iterancestors(), client)


def _own_parts(package: Package, sheet: str, clients: Sequence[Element], links: Mapping[int, str]) -> list[str]:
    """The part of each shape's control, or "". LibreOffice numbers no shape, but lists the controls in their order."""
    related = package.relationships(sheet)
    parts = {number: related[id].target for number, id in links.items() if id in related}
    ids = (shape.get(OFFICE + "spid") or shape.get("id", "") for shape in map(_shape, clients))
    found = [parts.get(index(id.rpartition("_s")[2]) or 0, "") for id in ids]
    if any(found):
        return found
    kinds = ("CheckBox", "Radio")
    listed = (
        part for part in parts.values() if part in package.archive and package.xml(part).get("objectType") in kinds
    )
    return [next(listed, "") if client.get("ObjectType") in SWITCHES else "" for client in clients]


def _state(package: Package, part: str, shape: Element, client: Element) -> tuple[int, str] | None:
    """The state and the caption. Excel 2010 and later keep a form control's state in its own part too."""
    own = None
    with suppress(DamagedError):
        own = package.xml(part) if part else None
    if client.get("ObjectType") not in SWITCHES:
        return None if own is None else _activex(package, part, own)
    stated = client.findtext("{*}Checked", "0").strip() or "1"
    state = _STATES.get("" if own is None else own.get("checked", ""), min(index(stated) or 0, 2))
    return state, " ".join(map(box_text, shape.iterfind("{*}textbox")))


def _activex(package: Package, part: str, root: Element) -> tuple[int, str] | None:
    """[MS-OFORMS] 2.1: its properties are elements, or a stream in a part of their own."""
    if not activex.is_switch(_attribute(root, "classid")):
        return None
    if link := package.relationships(part).get(root.get(RELATIONSHIP_ID, "")):
        with suppress(DamagedError):
            return activex.from_stream(next(package.archive.chunks(link.target), b""))
        return None
    properties = {_attribute(one, "name"): _attribute(one, "value") for one in root.iterchildren("{*}ocxPr")}
    return activex.state_of(properties.get("Value", "")), properties.get("Caption", "")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _place(shape: Element, client: Element) -> Position:
    """The cell under the box. A control often starts at the very end of the row or column before it.

    Its anchor has a column and a row for two corners, each with an offset in pixels (ECMA-376 Part 4, 19.4.2.3).
    """
    anchor = [index(number) or 0 for number in client.findtext("{*}Anchor", "").split(",")]
    left, _, top, _, right, into_right, bottom, into_bottom = (anchor + [0] * 8)[:8]
    row = bottom if into_bottom > _size(shape, "height", _HEIGHT) / 2 else (top + max(top, bottom)) // 2
    is_past = right == left + 1 and _size(shape, "width", _WIDTH) - into_right < _BOX_MIDDLE
    return min(row + 1, LAST_ROW), min(left + is_past + 1, LAST_COLUMN)


def _size(shape: Element, name: str, usual: float) -> float:
    found = re.search(rf"(?<![\w-]){name}\s*:\s*(\d{{1,6}}(?:\.\d+)?)(pt|px|in|mm|cm)", shape.get("style", ""))
    return float(found[1]) * _PIXELS[found[2]] if found else usual
