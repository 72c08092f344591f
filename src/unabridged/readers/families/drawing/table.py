"""A table (ECMA-376 Part 1, 21.1.3). Every slot has an `a:tc`, even one that a span covers."""

from unabridged.model import Block, Cell, Table
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.markup import TRUE, A, Origin, child, integer
from unabridged.readers.families.drawing.text import read_text

#: By column: the blocks of the lowest merged cell that lies over it, and the first row below that cell.
_Cover = dict[int, tuple[list[Block], int]]


def read_table(origin: Origin, table: Element) -> Table:
    rows = [list(row.iterchildren(A + "tc")) for row in table.iterchildren(A + "tr")]
    width = max([len(table.findall(f"{A}tblGrid/{A}gridCol")), *map(len, rows)])
    origin.package.limits.check("table_slots", width * len(rows), "a table's rows times its columns")
    cover: _Cover = {}
    cells = [_row(origin, row, index, cover, width, len(rows)) for index, row in enumerate(rows)]
    properties = child(table, A + "tblPr")
    return Table(cells, header_rows=int(properties is not None and properties.get("firstRow") in TRUE))


def _row(origin: Origin, slots: list[Element], row: int, cover: _Cover, width: int, height: int) -> list[Cell]:
    def is_covered(column: int) -> bool:
        return column in cover and cover[column][1] > row

    cells = []
    column = 0
    for slot in slots:
        body = child(slot, A + "txBody")
        blocks = [] if body is None else read_text(origin, body)
        # Some generators leave the covered slots out, as HTML does.
        if len(slots) < width and slot.get("hMerge") not in TRUE and slot.get("vMerge") not in TRUE:
            while is_covered(column):
                column += 1
        if is_covered(column):
            cover[column][0].extend(blocks)  # text that was there before the merge
        else:
            row_span = max(min(integer(slot.get("rowSpan"), 1), height - row), 1)
            column_span = max(min(integer(slot.get("gridSpan"), 1), width - column), 1)
            cells.append(Cell(blocks, column, row_span, column_span))
            if row_span > 1 or column_span > 1:
                cover.update(dict.fromkeys(range(column, column + column_span), (blocks, row + row_span)))
        column += 1
    return cells
