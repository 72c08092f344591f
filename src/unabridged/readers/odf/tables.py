"""Tables in text and on slides (9.1). Local names are used, since LibreOffice gives those in shapes its own prefix."""

from collections.abc import Iterator, Sequence

from unabridged.model import Block, Cell, Table, descend
from unabridged.model.tables import TableGrid
from unabridged.parsers.odf import TABLE, integer
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.word.layout import as_seen
from unabridged.readers.odf.story import Story, located

_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_Member = tuple[Element, list[Block]]


def read_table(table: Element, path: str, story: Story) -> Sequence[Block]:
    layout = _Layout(story)
    header_rows = 0
    for row, locator, is_header in _rows(table, path, False):
        members = [
            (cell, _cell_blocks(cell, at, story)) for cell, tag, at in located(row, locator) if tag.endswith("-cell")
        ]
        repeats = integer(row.get(TABLE + "number-rows-repeated"))
        times = max(repeats, 1) if any(blocks for _, blocks in members) else 1
        _check_repeats(members, times, story)
        for _ in range(times):
            header_rows += is_header and header_rows == layout.height
            layout.add_row(members)
    header_rows = header_rows or int(story.drawn and table.get(TABLE + "use-first-row-styles") == "true")
    found = Table(layout.grid.finish(), header_rows, role=story.role, locator=path)
    return [found] if story.drawn else as_seen(found)


def _cell_blocks(cell: Element, path: str, story: Story) -> list[Block]:
    if not story.drawn:
        return story.blocks(cell, path)
    outer, story.holder = story.holder, story.styles.get("table-cell", cell.get(TABLE + "style-name"))
    blocks = story.blocks(cell, path)
    story.holder = outer
    return blocks


def _rows(parent: Element, path: str, is_header: bool) -> Iterator[tuple[Element, str, bool]]:
    for element, _, locator in located(parent, path):
        name = local_name(element)
        if name == "table-row":
            yield element, locator, is_header
        elif name in _GROUPS:
            yield from _rows(element, locator, is_header or name == "table-header-rows")


class _Layout:
    """Covered cells only take up their slots, since some writers leave them out and others have no span over them."""

    def __init__(self, story: Story) -> None:
        self.grid = TableGrid(story.objects.file.limits)
        self.height = 0
        self._above: dict[int, tuple[int, Cell]] = {}  # by column: the last cell that starts in it, and its end row

    def add_row(self, members: Sequence[_Member]) -> None:
        self.grid.start_row()
        self.height += 1
        column = free = 0
        last: Cell | None = None
        for element, blocks in members:
            repeats = _columns(element)
            covered = local_name(element) == "covered-table-cell"
            if covered and (cover := self._cover(column, last)):
                cover.blocks = [*cover.blocks, *blocks] if blocks else cover.blocks
                last = cover
            elif blocks or not covered:
                for copy in range(repeats if blocks else 1):
                    self.grid.skip(column + copy - free)
                    last = self.grid.add(blocks, *_spans(element))
                    self._above[last.column] = (self.height + last.row_span - 1, last)
                    column, free = max(column, last.column - copy), last.column + last.column_span
            column += repeats

    def _cover(self, column: int, last: Cell | None) -> Cell | None:
        if last and column < last.column + last.column_span:
            return last
        end, cell = self._above.get(column, (0, None))
        return cell if end >= self.height else None


def _check_repeats(members: Sequence[_Member], times: int, story: Story) -> None:
    """Before any copy is made of a row that stands so many `times`."""
    limits = story.objects.file.limits
    for cell, blocks in members:
        if copies := _columns(cell) * times - 1:
            story.repeats += copies * sum(1 for _ in descend(blocks))
    limits.check("repeated_cells", story.repeats, "the number of repeated cells")
    limits.check("table_slots", times * len(members), "the number of slots in a table's repeated row")


def _columns(cell: Element) -> int:
    return max(integer(cell.get(TABLE + "number-columns-repeated")), 1)


def _spans(cell: Element) -> tuple[int, int]:
    return integer(cell.get(TABLE + "number-rows-spanned")), integer(cell.get(TABLE + "number-columns-spanned"))
