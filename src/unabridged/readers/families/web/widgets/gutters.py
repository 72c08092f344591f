"""Takes the line numbers out of code listings, and puts them beside each listing as boilerplate."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from unabridged.model import Role
from unabridged.readers.families.web.tree import BLOCKS, GUTTER, Node, Page, remove

_GUTTER = re.compile(
    r"(?i)(?<![a-z])(?:line[-_]*n(?:o|r|um|umber)s?|lnt?|lntd|gutter|gl|blob-num|nums|numbering|select-none|unselectable)(?![a-z])"
)
_CODE = re.compile(r"(?i)(?<![a-z])code(?![a-z])")
# What sets a number apart from its line. A highlighter gives a number in the code only a colour.
_SET_APART = re.compile(r"user-select\s*:\s*none|padding|margin|width")
_NUMBER = re.compile(r"(\d{1,7})[.:|]?")
_FEWEST_UNMARKED = 2  # lines
_MOST_WRAPPERS = 2  # around one number


def remove_gutters(page: Page) -> bool:
    """Rewrites each numbered listing as a plain `pre`, and returns whether there was one."""
    gutters: dict[Node, list[Node]] = {}
    end = 0
    for node in [node for node in page.all_elements if node.tag in ("pre", "table")]:
        if node.start > end and (gutter := _unwrap_table(node) if node.tag == "table" else _gutter_of(node)):
            gutters[node], end = gutter, max(node.end, gutter[-1].end)
        elif node.tag == "pre":
            end = max(end, node.end)
    numbers = {listing: _as_boilerplate(gutter) for listing, gutter in gutters.items()}
    remove(node for gutter in gutters.values() for node in gutter)
    for parent in {listing.parent for listing in gutters if listing.parent}:
        parent.children = [
            part
            for child in parent.children
            for part in (child, isinstance(child, Node) and numbers.get(child))
            if part
        ]
    return bool(gutters)


def _unwrap_table(table: Node) -> list[Node]:
    """Makes a listing of a table that has numbers on the left and code on the right, and returns the numbers' cells."""
    rows = []
    for row in (row for group in table.elements for row in group.elements):
        if [cell.tag for cell in row.elements] != ["td", "td"] or not _is_code(row.elements[1]):
            return []
        rows.append(row.elements)
    gutter, code = [row[0] for row in rows], [row[1] for row in rows]
    if not rows or table.size != sum(cell.size for cell in (*gutter, *code)) or not _counts_up(gutter):
        return []
    listings = [node for cell in code for node in cell.descendants() if node.tag == "pre"]
    is_whole = len(rows) == len(listings) == 1 and listings[0].size == code[0].size
    if not (all(map(_is_marked, gutter)) or (is_whole and _numbers_each_line(gutter[0], listings[0]))):
        return []
    if len(rows) > 1 and any(cell.size for cell in gutter) and not _has_code_lines(table, code):
        return []
    table.tag = "pre"
    if is_whole:
        table.children, table.attributes = listings[0].children, listings[0].attributes
    else:
        table.children = [*code]
        for node in (inner for cell in code for inner in (cell, *cell.descendants())):
            if node.tag != "pre" and any(inner.tag in BLOCKS for inner in node.elements):
                node.children = [child for child in node.children if isinstance(child, Node) or child.strip()]
    return gutter


def _is_code(cell: Node) -> bool:
    return bool(_CODE.search(cell.get("class"))) or any(node.tag == "pre" for node in cell.descendants())


def _has_code_lines(table: Node, cells: list[Node]) -> bool:
    """Whether numbered rows are lines of a program. An invoice has line numbers and codes too."""
    is_highlighted = any(node.tag in ("span", "pre") for cell in cells for node in cell.elements)
    return is_highlighted or "hljs" in table.get("class")


def _gutter_of(listing: Node) -> list[Node]:
    """The elements in or beside a `pre` that hold its line numbers."""
    if _is_marked(listing) and _counts_up([listing]):  # it is the column beside the next one
        return []
    marked = list(_marked_numbers(listing))
    if any(node.size for node in marked) and _counts_up(marked) and _open_lines(marked, listing):
        return marked
    if column := _column_beside(listing):
        return [column]
    lines = _lines(listing)
    numbers = [line[0] for line in lines if isinstance(line[0], Node)]
    if len(numbers) < max(len(lines), _FEWEST_UNMARKED) or not _counts_up(numbers):
        return []
    is_glued = any(isinstance(after, str) and after[0].isalpha() for line in lines for after in line[1:2])
    return numbers if is_glued or all(_SET_APART.search(node.get("style")) for node in numbers) else []


def _marked_numbers(node: Node) -> Iterator[Node]:
    for child in node.elements:
        if child.children and _is_marked(child) and _counts_up([child]):
            yield child
        elif child.elements:
            yield from _marked_numbers(child)


def _open_lines(marked: list[Node], listing: Node) -> bool:
    """Whether they are one column, or each starts a line. A number within a line is code, whatever its class."""
    if len(marked) == 1 and sum(1 for _ in _words(marked[0])) > 1:
        return True
    first = [line[0] for line in _lines(listing) if isinstance(line[0], Node)]
    starts = {node for number in first for node in (number, *islice(number.ancestors(), _MOST_WRAPPERS))}
    return all(node in starts or node.tag == "td" or not node.size for node in marked)


def _column_beside(listing: Node) -> Node | None:
    """The marked column of numbers just before or after the listing, or the wrappers around it."""
    frame = listing
    while frame.parent and frame.parent.size == listing.size:
        frame = frame.parent
    if not frame.parent:
        return None
    at = frame.parent.index_after(frame) - 1
    beside = (node for node in frame.parent.elements[max(at - 1, 0) : at + 2] if node is not frame and node.size)
    return next((node for node in beside if _is_marked(node) and _numbers_each_line(node, listing)), None)


def _is_marked(node: Node) -> bool:
    """Whether its attributes, or those of the one element in it, say that it is a line number."""
    if "data-line-number" in node.attributes or "data-linenumber" in node.attributes:
        return not _CODE.search(node.get("class")) and "line" not in node.get("class").split()
    if _GUTTER.search(node.get("class")) or "user-select:none" in node.get("style").replace(" ", ""):
        return True
    return node.tag == "td" and len(node.elements) == 1 and _is_marked(node.elements[0])


def _words(node: Node) -> Iterator[str]:
    for child in node.children:
        yield from child.split() if isinstance(child, str) else _words(child)


def _counts_up(nodes: list[Node]) -> bool:
    """Whether all their text is numbers that rise in equal steps."""
    numbers = []
    for word in (word for node in nodes for word in _words(node)):
        if not (found := _NUMBER.fullmatch(word)):
            return False
        numbers.append(int(found[1]))
    steps = {after - before for before, after in pairwise(numbers)}
    return len(steps) <= 1 and all(step > 0 for step in steps)


def _numbers_each_line(column: Node, listing: Node) -> bool:
    return _counts_up([column]) and sum(1 for _ in _words(column)) >= len(_lines(listing)) > 0


def _lines(listing: Node) -> list[list[Node | str]]:
    """The pieces of each line that has any: elements that hold one number alone, and all other text."""
    lines: list[list[Node | str]] = [[]]

    def add(node: Node) -> None:
        for child in node.children:
            if isinstance(child, str):
                first, *others = child.split("\n")
                lines[-1] += [first] if first else []
                lines.extend([line] if line else [] for line in others)
            elif not child.elements and not lines[-1] and _NUMBER.fullmatch(child.text().strip(" \xa0")):
                lines[-1].append(child)
            else:
                add(child)
                if child.tag in BLOCKS or child.tag == "br":
                    lines.append([])

    add(listing)
    return [line for line in lines if any(isinstance(piece, Node) or piece.strip() for piece in line)]


def _as_boilerplate(gutter: list[Node]) -> Node:
    numbers = Node(GUTTER, {}, None)
    numbers.children, numbers.role = [" ".join(word for node in gutter for word in _words(node))], Role.BOILERPLATE
    return numbers
