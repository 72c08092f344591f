"""Reads tables (ECMA-376 Part 1, 17.4)."""

from collections.abc import Iterable, Iterator

from unabridged.model import Cell, Table
from unabridged.model.tables import TableGrid
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import VAL, W, child, integer, is_on, shading_of, unwrapped, value, with_locators
from unabridged.readers.docx.story import Change, ReadBlocks, Story, change_within
from unabridged.readers.docx.styles import Container, TableStyle
from unabridged.readers.families.drawing.colors import CLEAR, topmost

_ROW, _CELL, _CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _VERTICAL_MERGE, _HORIZONTAL_MERGE = W + "gridSpan", W + "vMerge", W + "hMerge"
_SHADING = W + "shd"
_CELL_CHANGES = (W + "cellIns", W + "cellDel")
#: Content that stands in a table outside any row or cell is given one.
_CONTENT = frozenset(W + name for name in ("tr", "tc", "p", "r", "tbl", "altChunk"))

_Member = tuple[Element, str, Change | None]


def read_table(table: Element, path: str, story: Story, change: Change | None, read_blocks: ReadBlocks) -> Table:
    grid = TableGrid(story.package.limits)
    header_rows = 0
    outer = story.container
    container, style = table_format(own := child(table, "tblPr"), story)
    table_flags = child(own, "tblLook") if style else None
    rows = list(_members(table, path, change))
    for index, (row, row_path, row_change) in enumerate(rows):
        grid.start_row()
        story.container = in_row = shaded(container, child(child(row, "tblPrEx"), "shd"))
        if row.tag != _ROW:
            grid.add(read_blocks([row], path, story, row_change))
            continue
        if (properties := child(row, "trPr")) is not None:
            grid.skip(integer(value(properties, "gridBefore"), 0))
            header_rows += header_rows == index and is_on(child(properties, "tblHeader"))
            for setting in properties:
                row_change = change_within(row_change, setting)
        previous = None
        cells = list(_members(row[:], row_path, row_change))
        for column, member in enumerate(cells):
            story.container = in_row
            if style:
                story.container = in_row._replace(
                    toggles=style.toggles(table_flags, index, len(rows), column, len(cells))
                )
            previous = _read_cell(member, previous, grid, story, read_blocks)
    story.container = outer
    return Table(grid.finish(), header_rows, role=story.role, locator=path)


def table_format(properties: Element | None, story: Story) -> tuple[Container, TableStyle | None]:
    """The container that a table makes for its cells, and its style if that strikes or hides any."""
    container, style = story.container, None
    if key := value(properties, "tblStyle"):
        # The style may shade a cell over what the tables around it have painted.
        container = Container(CLEAR if container.backdrop == CLEAR else None, (*container.tables, key))
        if story.style_sheet.mentions(b"strike") or story.style_sheet.mentions(b":vanish"):
            style = found if (found := story.styles.table(key)).has_toggles else None
    if (shading := child(properties, "shd")) is not None and shading_of(shading) != CLEAR:
        container = container._replace(backdrop=None) if key else shaded(container, shading)
    return container, style


def shaded(container: Container, shading: Element | None) -> Container:
    """`container` with a w:shd painted over it."""
    return (
        container if shading is None else container._replace(backdrop=topmost(shading_of(shading), container.backdrop))
    )


def _members(elements: Iterable[Element], path: str, change: Change | None) -> Iterator[_Member]:
    """A table's rows or a row's cells, out of the content controls and custom XML that wrap them."""
    for element, tag, locator in with_locators(elements, path):
        if tag in _CONTENT:
            yield element, locator, change
        else:
            yield from _members(unwrapped(element), locator, change_within(change, element))


def _read_cell(
    member: _Member, previous: Cell | None, grid: TableGrid, story: Story, read_blocks: ReadBlocks
) -> Cell | None:
    """Adds a cell to `grid`. Returns the cell that the next one may be merged into."""
    element, path, change = member
    content = element[:] if element.tag == _CELL else [element]
    span, joins_above, joins_left = 1, False, False
    if content and content[0].tag == _CELL_PROPERTIES:
        for setting in content.pop(0)[:]:
            tag = setting.tag
            if tag == _SPAN:
                span = max(integer(setting.get(VAL), 1), 1)
            elif tag == _VERTICAL_MERGE:
                joins_above = setting.get(VAL) != "restart"
            elif tag == _HORIZONTAL_MERGE:
                joins_left = setting.get(VAL) != "restart"
            elif tag == _SHADING:
                story.container = shaded(story.container, setting)
            elif tag in _CELL_CHANGES:
                change = change_within(change, setting)
    blocks = read_blocks(content, path, story, change)
    if joins_left and previous and not blocks:
        previous.column_span += span
        grid.skip(span)
        return previous
    if joins_above:
        grid.extend_above(blocks, span)
        return None
    return grid.add(blocks, 1, span)
