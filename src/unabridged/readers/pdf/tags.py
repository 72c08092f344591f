"""Reads a page's structure tags (ISO 32000-1, 14.7 and 14.8): what each text is, and in which cell or list item.

pdfium maps roles, and gives only this page's branches, to a bounded depth. An element with no content on the page,
such as an empty cell, is a child that it counts but does not give.
"""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from typing import NamedTuple

from unabridged.layout.bidi import has_right_to_left
from unabridged.layout.geometry import Line, PlacedWord, TaggedCell, TaggedItem, TextStyle
from unabridged.layout.markers import TABBED_MARKER
from unabridged.parsers.pdf.library import Handle, address_of, from_address, raw, unchecked
from unabridged.parsers.pdf.page import Page

_HEADINGS = {f"H{level}": f"H{level}" for level in range(1, 7)}
_TAGS = (
    _HEADINGS
    | {name: name for name in ("H", "Title", "Caption", "Code", "Note", "Artifact", "TH", "LI")}
    | {"FENote": "Note"}
)
#: These hold blocks of their own, so what encloses them says nothing of their text.
_FRESH = frozenset({"Table", "TD"})
_ROW_GROUPS = frozenset({"THead", "TBody", "TFoot"})
#: A larger span is a fault of the file.
_LARGEST_SPAN = 1000
#: In ems: the room that a drawn bullet is given, and the space after it.
_BULLET_WIDTH, _BULLET_GAP = 0.35, 0.5
_NAME_BYTES = 128
_ARTIFACT = "Artifact\0".encode("utf-16-le")

_content_id = unchecked(raw.FPDFPageObj_GetMarkedContentID)
_count_marks = unchecked(raw.FPDFPageObj_CountMarks)
_mark = unchecked(raw.FPDFPageObj_GetMark)
_count = unchecked(raw.FPDF_StructElement_CountChildren)
_child = unchecked(raw.FPDF_StructElement_GetChildAtIndex, address=True)
_child_id = unchecked(raw.FPDF_StructElement_GetChildMarkedContentID)
_type = unchecked(raw.FPDF_StructElement_GetType)
_count_attributes = unchecked(raw.FPDF_StructElement_GetAttributeCount)
_attributes = unchecked(raw.FPDF_StructElement_GetAttributeAtIndex)
_value = unchecked(raw.FPDF_StructElement_Attr_GetValue)
_number = unchecked(raw.FPDF_StructElement_Attr_GetNumberValue)

# The lock that guards pdfium guards these too.
_NAME, _NUMBER = ctypes.create_string_buffer(_NAME_BYTES), ctypes.c_float()
_NAME_LENGTH = ctypes.c_ulong(_NAME_BYTES)


class _Tags(NamedTuple):
    """What the elements around some content say of it."""

    tag: str = ""
    cell: TaggedCell | None = None
    item: TaggedItem | None = None
    is_label: bool = False
    lists: int = 0  # how many it is in


_UNTAGGED, _IN_ARTIFACT = _Tags(), _Tags("Artifact")


def added(styles: Sequence[TextStyle], page: Page, objects: Sequence[Handle]) -> list[TextStyle]:
    """The style of each text object, with its tags."""
    numbers = list(map(_content_id, objects))
    known = _by_content_id(page, set(numbers) - {-1})
    found = [
        known.get(at, _UNTAGGED) if at >= 0 else _IN_ARTIFACT if _is_artifact(handle) else _UNTAGGED
        for at, handle in zip(numbers, objects, strict=True)
    ]
    pairs = list(zip(styles, found, strict=True))
    tagged = {
        (style, tags): style
        if tags == _UNTAGGED
        else style._replace(tag=tags.tag, cell=tags.cell, item=tags.item, is_label=tags.is_label)
        for style, tags in set(pairs)
    }
    return list(map(tagged.__getitem__, pairs))


def with_labels(lines: Sequence[Line]) -> list[Line]:
    """The lines, with the labels that the tags imply at the start of each item."""
    found, seen = list(lines), set()
    for at, line in enumerate(lines):
        style = line.styles[0]
        if not style.item or style.item in seen or has_right_to_left(line.text):
            continue
        seen.add(style.item)
        if style.item.has_drawn_label:  # as a browser's bullet is
            end = line.left - _BULLET_GAP * line.size
            bullet = PlacedWord(end - _BULLET_WIDTH * line.size, end, "•", style._replace(generated=True, link=""))
            found[at] = line.with_words([bullet, *line.placed_words()])
        elif TABBED_MARKER.match(line.text):  # LibreOffice tags no label apart from its text
            found[at] = line.changed(styles=[style._replace(is_label=True), *line.styles[1:]])
    return found


def _by_content_id(page: Page, texts: set[int]) -> dict[int, _Tags]:
    """The page's tags by marked-content id. `texts` has the ids of its text."""
    found: dict[int, _Tags] = {}
    cells: dict[int, TaggedCell] = {}  # by the address of their element
    numbers = count()
    tree = raw.FPDF_StructTree_GetForPage(page.handle)
    try:
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree)))
        pending = [(address_of(root), _UNTAGGED) for root in roots if root]
        while pending:
            address, tags = pending.pop()
            element = from_address(address)
            kind, children = _kind(element), _children(element)
            if kind == "Table":
                cells.update(_cells(children, next(numbers)))
            if kind in _FRESH or kind == "TH":
                tags = _Tags(_TAGS.get(kind, ""), cells.get(address))
            elif kind == "L":
                tags = tags._replace(lists=tags.lists + 1)
            elif kind == "LI":
                item = TaggedItem(next(numbers), max(tags.lists - 1, 0), _has_drawn_label(children, texts))
                tags = tags._replace(tag=kind, item=item)
            elif kind == "Lbl":
                tags = tags._replace(is_label=True)
            elif kind in _TAGS:
                tags = tags._replace(tag=_TAGS[kind])
            pending += zip(filter(None, children), repeat(tags))
            if tags != _UNTAGGED:
                found |= {_child_id(element, at): tags for at, child in enumerate(children) if not child}
    finally:
        raw.FPDF_StructTree_Close(tree)
    return found


def _kind(element: Handle) -> str:
    size = _type(element, _NAME, _NAME_LENGTH)
    return _NAME.raw[: size - 2].decode("utf-16-le", "replace") if 0 < size <= _NAME_BYTES else ""


def _children(element: Handle) -> list[int | None]:
    """The address of each child; None for content, and for an element that has none on this page."""
    return list(map(_child, repeat(element), range(_count(element))))


def _has_drawn_label(children: Sequence[int | None], texts: set[int]) -> bool:
    """Whether the item with these children has a label on this page that holds no text."""
    if not (children and children[0] and _kind(from_address(children[0])) == "Lbl"):
        return False
    pending: list[int] = [children[0]]
    while pending:
        inner = _children(element := from_address(pending.pop()))
        if any(_child_id(element, at) in texts for at, child in enumerate(inner) if not child):
            return False
        pending += filter(None, inner)
    return True


def _rows(children: Sequence[int | None], *, in_head: bool = False) -> Iterator[tuple[list[int | None], bool]]:
    """The cells of each row among a table's children, and whether the row is in its head."""
    for child in children:
        kind = _kind(element := from_address(child)) if child else ""
        if kind in _ROW_GROUPS:
            yield from _rows(_children(element), in_head=kind == "THead")
        else:
            yield _children(element) if kind == "TR" else [], in_head


def _cells(children: Sequence[int | None], table: int) -> dict[int, TaggedCell]:
    """A table's cells, by the addresses of their elements. An empty cell is taken to span nothing."""
    found: dict[int, TaggedCell] = {}
    widths: dict[int, int] = {}
    above: dict[int, TaggedCell] = {}  # by column: the last cell that spans rows
    for row, (members, in_head) in enumerate(_rows(children)):
        column = 0
        for address in members:
            column = _uncovered(column, row, above)
            if not address:
                column += 1
            elif (kind := _kind(element := from_address(address))) in ("TD", "TH"):
                cell = found[address] = TaggedCell(table, row, column, *_spans(element), in_head or kind == "TH", True)
                if cell.row_span > 1:
                    above[column] = cell
                column += cell.column_span
        widths[row] = _uncovered(column, row, above)
    width = max(widths.values(), default=0)
    return {at: cell if widths[cell.row] == width else cell._replace(is_placed=False) for at, cell in found.items()}


def _uncovered(column: int, row: int, above: dict[int, TaggedCell]) -> int:
    """The first column from this one on that no cell of an earlier row reaches into."""
    while (cell := above.get(column)) and cell.row + cell.row_span > row:
        column += cell.column_span
    return column


def _spans(cell: Handle) -> tuple[int, int]:
    """How many rows and columns a cell spans (14.8.5.7)."""
    spans = [1, 1]
    for at in range(_count_attributes(cell)):
        attributes = _attributes(cell, at)
        for axis, name in enumerate((b"RowSpan", b"ColSpan")):
            value = _value(attributes, name)
            if value and _number(value, ctypes.byref(_NUMBER)) and 1 < _NUMBER.value <= _LARGEST_SPAN:
                spans[axis] = int(_NUMBER.value)
    return spans[0], spans[1]


def _is_artifact(handle: Handle) -> bool:
    name, size = (ctypes.c_ushort * _NAME_BYTES)(), ctypes.c_ulong()
    for at in range(_count_marks(handle)):
        raw.FPDFPageObjMark_GetName(_mark(handle, ctypes.c_ulong(at)), name, _NAME_BYTES, size)
        if bytes(name)[: size.value] == _ARTIFACT:
            return True
    return False
