"""Lays a table's cells on its grid (ECMA-376 Part 1, 17.4)."""

from collections.abc import Iterator, Mapping

from unabridged.template.model import Cell, Element, Kind, Passage, Table
from unabridged.template.word.markup import Node

_OFF = ("0", "false", "off")
_LAST_ROW_BIT = 0x40
_MOST_COLUMNS = 1000  # Word allows 63


def fill(table: Table, node: Node, properties: Mapping[Element, Node], passages: Mapping[Element, Passage]) -> None:
    """`properties` are those of its rows and cells."""
    rows: list[list[Cell]] = []
    for row in _within(table.element, Kind.ROW):
        own = properties.get(row)
        if own and table.header_rows == len(rows) and (header := own.find("tblHeader")):
            table.header_rows += header.get("val") not in _OFF
        column, cells = _count(own, "gridBefore"), []
        for cell in _within(row, Kind.CELL):
            span = _count(properties.get(cell), "gridSpan") or 1
            cells.append(Cell(cell, column, span, [passages[found] for found in _within(cell, Kind.PARAGRAPH)]))
            column += span
        rows.append(cells)
    table.rows = rows
    if own := node.find("tblPr"):
        table.name = own.value("tblCaption")
        table.footer_rows = int(len(rows) > table.header_rows + 1 and _has_total(own.find("tblLook")))


def _within(parent: Element, kind: Kind) -> Iterator[Element]:
    for child in parent.children:
        if child.kind is kind:
            yield child
        elif child.kind is Kind.GROUP:
            yield from _within(child, kind)


def _count(properties: Node | None, name: str) -> int:
    if properties is None or name.encode() not in properties.content:
        return 0
    value = properties.value(name)
    return min(int(value[:9]), _MOST_COLUMNS) if value.isdecimal() else 0


def _has_total(look: Node | None) -> bool:
    if look is None:
        return False
    if said := look.get("lastRow"):
        return said not in _OFF
    # Word 2003 set this bit, with the three for the other edges, on every table.
    try:
        return int(look.get("val", "0"), 16) & 0x1C0 == _LAST_ROW_BIT
    except ValueError:
        return False
