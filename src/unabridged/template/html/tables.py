"""Tables on their grid (HTML 4.9.12)."""

import re
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from unabridged.limits import Limits
from unabridged.template.html.tree import Tree
from unabridged.template.model import Cell, Element, Kind, Passage, Table

_SECTIONS = {"thead": 0, "tbody": 1, "tfoot": 2}  # as they are shown, wherever they are written
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534  # that one cell may span
_DIGITS = re.compile(r"\+?0*([0-9]{1,9})")


class Row(NamedTuple):
    element: Element
    cells: list[Cell]
    joined: bool  # to the row above, by a cell that spans both


def read_tables(tree: Tree, passages: list[Passage], limits: Limits) -> dict[Table, list[Row]]:
    holders: dict[Element | None, Element | None] = {}
    for element in tree.elements:
        holds = element.kind in (Kind.CELL, Kind.TABLE) or element.tag == "caption"
        holders[element] = element if holds else holders.get(element.parent)
    held: defaultdict[Element | None, list[Passage]] = defaultdict(list)
    for passage in passages:
        held[holders.get(passage.element)].append(passage)
    return dict(_table(tree, element, held, limits) for element in tree.elements if element.kind is Kind.TABLE)


def _table(
    tree: Tree, element: Element, held: dict[Element | None, list[Passage]], limits: Limits
) -> tuple[Table, list[Row]]:
    sections = sorted((child for child in element.children if child.tag in _SECTIONS), key=lambda s: _SECTIONS[s.tag])
    rows = [row for section in sections for row in _rows(tree, section, held, limits)]
    groups = [row.element.parent.tag for row in rows if row.element.parent]
    headings = takewhile(lambda row: all(cell.element.tag == "th" for cell in row.cells), rows)
    footer = groups.count("tfoot")
    header = groups.count("thead") or min(len(list(headings)), len(rows) - footer)
    caption = " ".join(passage.text for child in element.children if child.tag == "caption" for passage in held[child])
    name = tree.get(element, "data-bind") or element.name or caption
    return Table(element, [row.cells for row in rows], header, footer, name), rows


def _rows(tree: Tree, section: Element, held: dict[Element | None, list[Passage]], limits: Limits) -> list[Row]:
    rows: list[Row] = []
    taken: dict[int, int] = {}  # for a column, the first row in which it is free again
    reach = 0
    elements = [child for child in section.children if child.kind is Kind.ROW]
    for number, element in enumerate(elements):
        row, column = Row(element, [], reach > number), 0
        for cell in (child for child in element.children if child.kind is Kind.CELL):
            while taken.get(column, 0) > number:
                column += 1
            width = min(_span(tree.get(cell, "colspan")) or 1, _MOST_COLUMNS)
            height = min(_span(tree.get(cell, "rowspan")) or _MOST_ROWS, _MOST_ROWS)  # 0 is to the section's end
            if height > 1:
                limits.check("table_slots", (column + width) * len(elements), "a table's rows times its columns")
                taken.update(dict.fromkeys(range(column, column + width), number + height))
                reach = max(reach, number + height)
            row.cells.append(Cell(cell, column, width, held[cell]))
            column += width
        rows.append(row)
    return rows


def _span(value: str) -> int:
    return int(found[1]) if (found := _DIGITS.match(value)) else 1
