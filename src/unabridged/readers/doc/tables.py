"""Tables ([MS-DOC] 2.4.3). There is no grid: each row says where its own cells begin and end."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from unabridged.limits import Limits
from unabridged.model import Block, Role, Table
from unabridged.model.tables import TableGrid
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import number, signed

#: Edges of different rows that lie within this many twips, about 2 mm, are one line of the grid.
_SAME_EDGE = 120
_USUAL_WIDTH = 1440
_MOST_CELLS = 63  # in a row (2.9.321)
_FIRST_MERGED, _MERGED, _ACROSS = 0x01, 0x02, 0x03
_CONTINUES, _DOWN = 0x20, 0x60
#: Neighbouring rows are of different tables if they differ in style, direction or floating position.
_IDENTITY = (0x563A, 0x560B, 0x360D, 0x940E, 0x940F)


@dataclass(slots=True)
class _CellFormat:
    width: int
    flags: int = 0  # 2.9.317


class RowFormat(NamedTuple):
    """A row's cell edges and merges, which its end mark holds."""

    edges: tuple[int, ...] = (0,)
    flags: tuple[int, ...] = ()
    is_header: bool = False
    identity: tuple[int, ...] = ()


class Row(NamedTuple):
    """One row's cells and format."""

    cells: Sequence[Sequence[Block]]
    format: RowFormat


def read_row_format(modifiers: Sequence[sprms.Sprm], old: bool) -> RowFormat:
    left, slots = 0, list[_CellFormat]()
    for code, operand in modifiers:
        if code == sprms.DEFINE_CELLS:
            left, slots = _defined(operand, 10 if old else 20)
        elif code in _EDITS and len(operand) > 1:
            _EDITS[code](slots, operand)
    found = dict(modifiers)
    edges = tuple(accumulate((max(slot.width, 0) for slot in slots), initial=left))
    flags = tuple(slot.flags & (_ACROSS if old else _ACROSS | _DOWN) for slot in slots)
    identity = tuple(number(found.get(code, b""), 0) for code in _IDENTITY)
    return RowFormat(edges, flags, any(found.get(sprms.HEADER_ROW, b"")), identity)


def _defined(operand: bytes, cell_bytes: int) -> tuple[int, list[_CellFormat]]:
    count = number(operand, 0, 1)
    edges = [signed(operand, 1 + 2 * at) for at in range(count + 1)]
    cells = 3 + 2 * count
    return edges[0], [
        _CellFormat(edges[at + 1] - edges[at], number(operand, cells + at * cell_bytes)) for at in range(count)
    ]


def _insert(slots: list[_CellFormat], operand: bytes) -> None:
    count = min(operand[1], _MOST_CELLS - len(slots))
    slots[operand[0] : operand[0]] = [_CellFormat(signed(operand, 2)) for _ in range(count)]


def _delete(slots: list[_CellFormat], operand: bytes) -> None:
    del slots[operand[0] : operand[1]]


def _resize(slots: list[_CellFormat], operand: bytes) -> None:
    for slot in slots[operand[0] : operand[1]]:
        slot.width = signed(operand, 2)


def _merge(slots: list[_CellFormat], operand: bytes) -> None:
    for at, slot in enumerate(slots[operand[0] : operand[1]]):
        slot.flags = slot.flags & ~_ACROSS | (_MERGED if at else _FIRST_MERGED)


def _split(slots: list[_CellFormat], operand: bytes) -> None:
    for slot in slots[operand[0] : operand[1]]:
        slot.flags &= ~_ACROSS


def _merge_down(slots: list[_CellFormat], operand: bytes) -> None:
    for slot in slots[operand[0] : operand[0] + 1]:
        slot.flags = slot.flags & ~_DOWN | operand[1] * _CONTINUES & _DOWN


_EDITS: dict[int, Callable[[list[_CellFormat], bytes], None]] = {
    sprms.INSERT_CELLS: _insert,
    sprms.DELETE_CELLS: _delete,
    sprms.CELL_WIDTHS: _resize,
    sprms.MERGE_CELLS: _merge,
    sprms.SPLIT_CELLS: _split,
    sprms.MERGE_DOWN: _merge_down,
}


class _PlacedCell(NamedTuple):
    blocks: Sequence[Block]
    left: int
    right: int
    continues: bool  # the cell above


def build_table(rows: Sequence[Row], limits: Limits, role: Role, locator: str) -> Table:
    """Lays rows out on one grid, which is inferred from their cells' edges."""
    placed = [_placed(row) for row in rows]
    lines = _grid_lines({tuple(cell.left for cell in cells) for cells in placed})
    columns = {edge: column for column, line in enumerate(lines) for edge in line}
    starts = [line[0] for line in lines]
    grid = TableGrid(limits)
    for cells in placed:
        grid.start_row()
        grid.skip(columns[cells[0].left])
        last = max(bisect_left(starts, cells[-1].right - _SAME_EDGE), columns[cells[-1].left] + 1)
        for cell, end in zip(cells, [*(columns[cell.left] for cell in cells[1:]), last], strict=True):
            span = end - columns[cell.left]
            if cell.continues:
                grid.extend_above(cell.blocks, span)
            else:
                grid.add(cell.blocks, 1, span)
    header_rows = next((at for at, row in enumerate(rows) if not row.format.is_header), len(rows))
    return Table(grid.finish(), header_rows, role=role, locator=locator)


def _placed(row: Row) -> list[_PlacedCell]:
    """The row's cells with rising edges. One that is merged into its neighbour, and empty, only widens that."""
    edges, flags = row.format.edges, row.format.flags
    cells: list[_PlacedCell] = []
    left, opener = edges[0], 0
    for at, blocks in enumerate(row.cells):
        flag, right = (flags[at], edges[at + 1]) if at < len(flags) else (0, left + _USUAL_WIDTH)
        # Writers differ on which bit marks the first of the merged cells, and agree that the rest have the other.
        if cells and not blocks and (right <= left or (opener and flag & _ACROSS not in (0, opener))):
            cells[-1] = cells[-1]._replace(right=max(right, left))
        else:
            cells.append(_PlacedCell(blocks, left, max(right, left + 1), flag & _DOWN == _CONTINUES))
            opener = flag & _ACROSS
        left = cells[-1].right
    return cells


def _grid_lines(rows: Iterable[Sequence[int]]) -> list[list[int]]:
    """The edges at which cells start, in groups that a person sees as one line. No row has two in a group."""
    rows_at: dict[int, set[int]] = defaultdict(set)
    for index, edges in enumerate(rows):
        for edge in edges:
            rows_at[edge].add(index)
    lines: list[list[int]] = []
    crossing: set[int] = set()
    for edge in sorted(rows_at):
        if not lines or edge - lines[-1][0] > _SAME_EDGE or not crossing.isdisjoint(rows_at[edge]):
            lines.append([])
            crossing = set()
        lines[-1].append(edge)
        crossing |= rows_at[edge]
    return lines
