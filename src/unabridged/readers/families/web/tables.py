"""Tables, whether of table elements, of ARIA roles or of CSS boxes. One that only lays out a page is unwrapped."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block, Paragraph, Table, children
from unabridged.model.tables import TableGrid
from unabridged.readers.families.web.flow import Context, Flow
from unabridged.readers.families.web.tree import HEADINGS, Node, names
from unabridged.readers.families.web.walk import Walker, role_of
from unabridged.tables.visible import visible_blocks

_GROUPS = ("thead", "tbody", "tfoot")
_CELLS = ("td", "th")
_PAGE_STRUCTURE = HEADINGS | names("table pre blockquote nav article main form")
_TABLE_ROLES = names("table grid treegrid")
_HEADER_ROLES = names("columnheader rowheader")
_CELL_ROLES = _HEADER_ROLES | names("cell gridcell")
# HTML 4.9.11.
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534
# A cell with more characters than this is a column of the page.
_LONGEST_CELL = 1200
# A first cell of no more characters than this may hold the bullet or the number of the text beside it.
_LONGEST_MARKER = 16
# So many rows of a group tell what kind of table it is.
_SAMPLE_ROWS = 1000


class _Structure(NamedTuple):
    """A table's rows in their groups, and the elements in it that stand before and after those."""

    groups: list[list[Node]]
    before: list[Node]
    after: list[Node]


def table(walker: Walker, node: Node, context: Context) -> None:
    structure = _structure(node)
    only_lays_out = is_layout(node)
    if only_lays_out and not _is_marked_line(structure):
        walker.children(node, context)
        return
    walker.flow.end()
    for other in structure.before:  # the caption, as blocks of its own, so that it keeps its links
        walker.element(other, _context_in(other.parent, node, walker, context))
    stored, later_headers = _stored(walker, node, structure, context)
    if content := list(children(stored)):
        stored.role = role_of(content, context)
        blocks = visible_blocks(stored, later_headers)
        for block in content if only_lays_out and any(isinstance(block, Table) for block in blocks) else blocks:
            walker.flow.add(block, block.role, node)
    for other in structure.after:
        walker.element(other, _context_in(other.parent, node, walker, context))


def _stored(walker: Walker, node: Node, structure: _Structure, context: Context) -> tuple[Table, list[int]]:
    """The table with all its cells, and the rows of headings in its body.

    A span ends with its group of rows, and a span of zero reaches that far.
    """
    grid = TableGrid(walker.limits)
    heads = []
    hidden_columns = _hidden_columns(structure)
    is_long = sum(map(len, structure.groups)) > _SAMPLE_ROWS
    for rows in structure.groups:
        rows[:] = [row for row in reversed(rows) if row.size or not row.is_hidden]
        while rows:  # no list holds a row that has been read, so that its blocks can take its room in memory
            row = rows.pop()
            grid.start_row()
            cells, in_row = _cells(row), _context_in(row, node, walker, context)
            heads.append(_is_head(row, cells))
            content = [_content(cell, row, walker, in_row) for cell in cells]
            for cell, blocks in _with_slots(cells, content, hidden_columns):
                down = across = 1
                if cell.attributes:
                    down, across = _spans(cell)
                    if cell.tag not in _CELLS:
                        grid.skip_to(min(cell.number("aria-colindex", 1), _MOST_COLUMNS) - 1)
                grid.add(blocks, min(down, len(rows) + 1), across)
            if is_long:
                _save_memory(walker, row, [block for blocks in content for block in blocks])
    header_rows = heads.index(False) if False in heads else len(heads)
    later = [number for number in range(header_rows, len(heads)) if heads[number]]
    return Table(grid.finish(), header_rows if header_rows < len(heads) else 1), later


def _hidden_columns(structure: _Structure) -> set[int]:
    """The places in a row at which all rows have a cell that is not displayed."""
    places: set[int] | None = None
    for row in (row for group in structure.groups for row in group[:_SAMPLE_ROWS] if row.size):
        own = {at for at, cell in enumerate(_cells(row)) if _takes_no_slot(cell)}
        if not (places := own if places is None else places & own):
            break
    return places or set()


def _takes_no_slot(cell: Node) -> bool:
    return cell.is_hidden and (cell.style.css.get("display") == "none" or "hidden" in cell.attributes)


def _with_slots(
    cells: Sequence[Node], content: Sequence[Sequence[Block]], hidden_columns: set[int]
) -> Iterable[tuple[Node, Sequence[Block]]]:
    """The cells that take a slot, with their blocks. One that is not displayed gives its own to a neighbour."""
    if not any(cell.visibility for cell in cells):
        return zip(cells, content, strict=True)
    placed: list[tuple[Node, list[Block]]] = []
    waiting: list[Block] = []
    for at, (cell, blocks) in enumerate(zip(cells, content, strict=True)):
        if at in hidden_columns or not _takes_no_slot(cell):
            placed.append((cell, [*blocks, *waiting]))
            waiting = []
        else:
            (placed[-1][1] if placed else waiting).extend(blocks)
    return [(cells[0], waiting)] if waiting else placed


def _save_memory(walker: Walker, row: Node, content: Sequence[Block]) -> None:
    walker.release(row, content)
    for block in content:
        if type(block) is Paragraph and not block.spans:
            block.spans = ()


def _spans(cell: Node) -> tuple[int, int]:
    prefix = "" if cell.tag in _CELLS else "aria-"
    down, across = cell.number(prefix + "rowspan", 1), cell.number(prefix + "colspan", 1)
    return max(down, 1) if down else _MOST_ROWS, min(max(across, 1), _MOST_COLUMNS)


def _content(cell: Node, row: Node, walker: Walker, context: Context) -> Sequence[Block]:
    if cell.tag in _CELLS:
        return tuple(walker.blocks(cell, walker.enter(cell, context)))  # which takes less room than a list
    outer, walker.flow = walker.flow, Flow()
    walker.element(cell, _context_in(cell.parent, row, walker, context)._replace(item=None))
    inner, walker.flow = walker.flow, outer
    return inner.finish()


def _context_in(node: Node | None, outer: Node, walker: Walker, context: Context) -> Context:
    """The context inside an element, given that inside one of its ancestors."""
    if node is None or node is outer:
        return context
    return walker.enter(node, _context_in(node.parent, outer, walker, context))


def _is_head(row: Node, cells: Sequence[Node]) -> bool:
    if (group := row.parent) and (group.tag == "thead" or group.style.css.get("display") == "table-header-group"):
        return True
    return all(_is_heading(cell) or not cell.size for cell in cells)


def _is_heading(cell: Node) -> bool:
    return cell.tag == "th" or cell.attributes.get("role") in _HEADER_ROLES


def _is_marked_line(structure: _Structure) -> bool:
    """Whether the table is one row that may be a bullet or a number with its text."""
    cells = [cell for group in structure.groups for row in group if row.size for cell in _cells(row) if cell.size]
    if len(cells) != 2 or cells[0].parent is not cells[1].parent or cells[0].size > _LONGEST_MARKER:
        return False
    return not any(inner.tag == "table" for cell in cells for inner in cell.descendants())


def is_made_table(node: Node) -> bool:
    """Whether an element other than `table` is a table of data, by its ARIA role or by how it is displayed."""
    is_table = node.attributes.get("role") in _TABLE_ROLES or node.style.css.get("display") in ("table", "inline-table")
    return is_table and node.tag != "table" and not is_layout(node)


def is_layout(node: Node) -> bool:
    """Whether a table only lays out the page, by the signs that browsers use to tell screen readers."""
    if node.get("role") in ("presentation", "none"):
        return True
    rows = [row for group in _structure(node).groups for row in group[:_SAMPLE_ROWS]]
    count = size = nesting = full_rows = filled = width = 0
    has_headings = has_long_cell = False
    for row in rows:
        cells = _cells(row)
        sizes = [cell.size for cell in cells if cell.size]
        count, size, width = count + len(cells), size + sum(sizes), max(width, len(cells))
        filled, full_rows = filled + len(sizes), full_rows + (len(sizes) > 1)
        has_long_cell = has_long_cell or (row.size > _LONGEST_CELL and max(sizes, default=0) > _LONGEST_CELL)
        has_headings = has_headings or any(cell.size and _is_heading(cell) for cell in cells)
        if row.end - row.start > len(cells):
            nesting += sum(_holds_structure(cell) for cell in cells if cell.elements)
    if count < 2 or not size:
        return True
    if any(child.tag in ("thead", "caption") for child in node.elements):
        return False
    if has_headings and len(rows) > 1 and nesting * 2 < count:
        return False
    is_ruled = node.number("border", 0) > 0 or (node.tag != "table" and node.get("role") in _TABLE_ROLES)
    if nesting or has_long_cell:
        return full_rows < 2 or (not is_ruled and (full_rows < 4 or nesting * 4 > filled))
    if node.tag != "table" and not is_ruled:
        return full_rows < 2
    return width < 2 or (full_rows < 2 and not is_ruled and (not full_rows or len(rows) == 1))


def _holds_structure(cell: Node) -> bool:
    return any(inner.tag in _PAGE_STRUCTURE for inner in cell.descendants())


def _structure(node: Node) -> _Structure:
    if node.tag == "table":
        groups = [child for tag in _GROUPS for child in node.elements if child.tag == tag]
        others = [child for child in node.elements if child.tag not in _GROUPS]
        return _Structure([[row for row in group.elements if row.tag == "tr"] for group in groups], others, [])
    members = list(_members(node, ("row",), "table-row"))
    rows = [member for member in members if _is(member, ("row",), "table-row")]
    if not rows or _has_own_text(node) or any(map(_has_own_text, rows)):
        return _Structure([], [], [])
    first, is_row = members.index(rows[0]), set(rows)
    return _Structure([rows], members[:first], [member for member in members[first:] if member not in is_row])


def _cells(row: Node) -> list[Node]:
    if row.tag == "tr":
        return [cell for cell in row.elements if cell.tag in _CELLS]
    members = _members(row, _CELL_ROLES, "table-cell")
    return [member for member in members if member.size or _is(member, _CELL_ROLES, "table-cell")]


def _members(node: Node, roles: Sequence[str] | frozenset[str], display: str) -> Iterator[Node]:
    """The rows or cells in an element, through what only wraps them, and the other elements that lie among them."""
    for child in node.elements:
        is_wrapper = not (_is(child, roles, display) or _has_own_text(child) or child.get("role") in _TABLE_ROLES)
        if is_wrapper and child.tag != "table" and any(_is(inner, roles, display) for inner in child.descendants()):
            yield from _members(child, roles, display)
        else:
            yield child


def _is(node: Node, roles: Sequence[str] | frozenset[str], display: str) -> bool:
    return node.attributes.get("role") in roles or node.style.css.get("display") == display


def _has_own_text(node: Node) -> bool:
    return any(isinstance(child, str) and child.strip() for child in node.children)
