"""Tables. One that only lays out a page or a mail is unwrapped."""

from collections.abc import Iterable

from unabridged.limits import Limits
from unabridged.model import Block, Cell, Table
from unabridged.model.tables import TableGrid
from unabridged.readers.families.web.flow import Context
from unabridged.readers.families.web.tree import HEADINGS, Node, names
from unabridged.readers.families.web.walk import Walker, role_of

_GROUP_ORDER = {"thead": 0, "tbody": 1, "tfoot": 2}
_CELLS = ("td", "th")
_PAGE_STRUCTURE = HEADINGS | names("table pre blockquote nav article main form")
# HTML 4.9.11.
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534
# A cell with more characters than this is a column of the page.
_LONGEST_CELL = 1200


def table(walker: Walker, node: Node, context: Context) -> None:
    if is_layout(node):
        walker.children(node, context)
        return
    for child in node.elements:
        if child.tag not in _GROUP_ORDER:  # the caption, as blocks of its own, so that it keeps its links
            walker.element(child, context)
    groups = {group: [row for row in _rows(group) if row.size or not row.is_hidden] for group in _groups(node)}
    laid_out = _laid_out(groups.values(), walker.limits)
    rows = [(group, row) for group, rows in groups.items() for row in rows]
    content: list[Block] = []
    heads = []
    for (group, row), places in zip(rows, laid_out, strict=True):
        cells, inner = _cells(row), walker.enter(row, walker.enter(group, context))
        for cell, place in zip(cells, places, strict=True):
            place.blocks = walker.blocks(cell, walker.enter(cell, inner))
            content += place.blocks
        heads.append(group.tag == "thead" or all(cell.tag == "th" or not cell.size for cell in cells))
    if content:
        header_rows = heads.index(False) if False in heads else 1
        walker.flow.add(Table(laid_out, header_rows), role_of(content, context))


def _laid_out(groups: Iterable[list[Node]], limits: Limits) -> list[list[Cell]]:
    """The cells without their content. A span ends with its group of rows, and a span of zero reaches that far."""
    grid = TableGrid(limits)
    for rows in groups:
        for index, row in enumerate(rows):
            grid.start_row()
            for cell in _cells(row):
                down, across = cell.number("rowspan", 1), cell.number("colspan", 1)
                down = min(max(down, 1) if down else _MOST_ROWS, len(rows) - index)
                grid.add((), down, min(max(across, 1), _MOST_COLUMNS))
    return grid.finish()


def is_layout(node: Node) -> bool:
    """Whether a table only lays out the page, by the signs that browsers use to tell screen readers."""
    rows = [_cells(row) for group in _groups(node) for row in _rows(group)]
    cells = [cell for row in rows for cell in row]
    if node.get("role") in ("presentation", "none") or len(cells) < 2 or sum(cell.size for cell in cells) == 0:
        return True
    if any(child.tag in ("thead", "caption") for child in node.elements):
        return False
    nesting = [cell for cell in cells if cell.elements and _holds_structure(cell)]
    if any(cell.tag == "th" and cell.size for cell in cells) and len(rows) > 1 and len(nesting) * 2 < len(cells):
        return False
    filled = [sum(cell.size > 0 for cell in row) for row in rows]
    full_rows = sum(count > 1 for count in filled)
    is_ruled = node.number("border", 0) > 0
    if nesting or any(cell.size > _LONGEST_CELL for cell in cells):
        return full_rows < 2 or (not is_ruled and (full_rows < 4 or len(nesting) * 4 > sum(filled)))
    return max(map(len, rows)) < 2 or (full_rows < 2 and not is_ruled and (not full_rows or len(rows) == 1))


def _holds_structure(cell: Node) -> bool:
    return any(inner.tag in _PAGE_STRUCTURE for inner in cell.descendants())


def _groups(node: Node) -> list[Node]:
    return sorted((child for child in node.elements if child.tag in _GROUP_ORDER), key=lambda g: _GROUP_ORDER[g.tag])


def _rows(group: Node) -> list[Node]:
    return [row for row in group.elements if row.tag == "tr"]


def _cells(row: Node) -> list[Node]:
    return [cell for cell in row.elements if cell.tag in _CELLS]
