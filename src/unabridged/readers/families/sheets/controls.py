"""The check boxes and option buttons of an xlsx or xlsb sheet, whose VML drawing places the ActiveX ones too."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets import activex
from unabridged.readers.families.sheets.drawings import OFFICE, SWITCHES, box_text, parse_vml, vml_bytes
from unabridged.readers.families.sheets.markup import (
    LAST_COLUMN,
    LAST_ROW,
    RELATIONSHIP_ID,
    ControlLayout,
    Position,
    index,
)
from unabridged.readers.families.sheets.switches import Switch, middle_row

_MAY_HOLD, _MAY_HOLD_ACTIVEX = rb"ObjectType\s*=\s*.(?:Checkbox|Radio)", rb"ObjectType"
_STATES = {"Checked": 1, "Mixed": 2}
_PIXELS = {"pt": 4 / 3, "px": 1, "in": 96, "mm": 96 / 25.4, "cm": 96 / 2.54}
#: In pixels: the usual width of a control, and how far inside its left edge the middle of its box lies.
_WIDTH, _BOX_MIDDLE = 64, 10


def read_switches(package: Package, sheet: str, layout: Callable[[], ControlLayout]) -> Iterator[Switch]:
    may_hold = _MAY_HOLD_ACTIVEX if package.related(sheet, "control") else _MAY_HOLD
    for part in package.related(sheet, "vmlDrawing"):
        with suppress(DamagedError):  # the sheet's drawings name it
            if not re.search(may_hold, data := vml_bytes(package, part)):
                continue
            clients = parse_vml(package, part, data).findall(".//{*}ClientData[{*}Anchor]")
            links, heights = layout()
            for client, own in zip(clients, _own_parts(package, sheet, clients, links), strict=True):
                if found := _state(package, own, shape := _shape(client), client):
                    hidden = re.search(r"visibility\s*:\s*hidden", shape.get("style", ""))
                    at, is_flat = _place(shape, client, heights)
                    yield Switch(at, *found, bool(hidden) or is_flat)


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
    """The state and caption of an ActiveX control, from elements or from a stream of its own ([MS-OFORMS] 2.1)."""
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
