"""The simple values of a workbook's XML: cell references, areas, control layouts, indexes, flags and strings."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from unabridged.addresses import column_number

if TYPE_CHECKING:
    from unabridged.parsers.xml import Element

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"

_REFERENCE = re.compile(r"\s*\$?([A-Za-z]{1,3})\$?0*([1-9][0-9]{0,8})\s*")
_INDEX_DIGITS = 10
_INDEX = rf"\s*\+?[0-9]{{1,{_INDEX_DIGITS}}}\s*"
_ESCAPES = r"(?:_x[0-9A-Fa-f]{4}_)+"

TRUTH = {"1": True, "true": True, "0": False, "false": False}

#: A row and a column, counted from 1.
Position = tuple[int, int]


class Area(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1."""

    top: int
    left: int
    height: int
    width: int


class ControlLayout(NamedTuple):
    """What a sheet's own part says about its controls: their parts, and the row heights that place them."""

    #: The id of the link to each control's part, by the number of its shape.
    links: Mapping[int, str]
    #: In points, by a row's number from 0. A hidden row has none.
    heights: Mapping[int, float]


def position(reference: str) -> Position | None:
    """The row and column of a reference such as "B7", or None if it is not valid."""
    match = _REFERENCE.fullmatch(reference)
    if match and (column := column_number(match[1])) <= LAST_COLUMN:
        return int(match[2]), column
    return None


def area(reference: str) -> Area | None:
    """The rectangle of a reference such as "B7:D9", or None if it is not valid."""
    first, _, last = reference.partition(":")
    one, other = position(first), position(last or first)
    if one is None or other is None:
        return None
    return Area(min(one[0], other[0]), min(one[1], other[1]), abs(one[0] - other[0]) + 1, abs(one[1] - other[1]) + 1)


def columns_in(ranges: Iterable[tuple[int, int]]) -> frozenset[int]:
    """The columns in ranges of a first and a last column. Overlapping ranges cost no extra work."""
    columns: list[int] = []
    for first, last in sorted(ranges):
        columns += range(max(first, columns[-1] + 1) if columns else first, min(last, LAST_COLUMN) + 1)
    return frozenset(columns)


def index(text: str | None) -> int | None:
    """The text as an unsigned integer, or None if it is not one."""
    if text and ((text.isdecimal() and text.isascii() and len(text) <= _INDEX_DIGITS) or re.fullmatch(_INDEX, text)):
        return int(text)
    return None


def listed(root: "Element", holder: str) -> list["Element"]:
    """The children of the root's child of this name, such as each `mergeCell` in `mergeCells`."""
    return [entry for found in root.iterchildren("{*}" + holder) for entry in found]


def boolean(stored: str) -> str:
    """TRUE or FALSE. Text that is neither is left as it is."""
    truth = TRUTH.get(stored.strip().lower())
    return stored if truth is None else str(truth).upper()


def is_set(element: "Element", attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")


def decoded(text: str) -> str:
    """Expands the `_xHHHH_` escapes of UTF-16 units (22.9.2.19), and turns line ends into line feeds."""
    if "_x" in text:
        text = re.sub(_ESCAPES, _units, text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_entities(text: str) -> str:
    """Expands XML's own five entities and the line feed, in character data that has no others."""
    if "&" not in text:
        return text
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"').replace("&apos;", "'")
    return text.replace("&#10;", "\n").replace("&amp;", "&")


def _units(escapes: re.Match[str]) -> str:
    try:
        return bytes.fromhex(escapes[0].replace("_x", "").replace("_", "")).decode("utf-16-be")
    except UnicodeDecodeError:
        return escapes[0]  # half a surrogate pair is no character
