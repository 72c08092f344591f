"""A table is a group of rectangles ([MS-ODRAW] 2.3.4.36). Their edges give its rows, columns and spans."""

import bisect
from collections.abc import Sequence

from unabridged.limits import Limits
from unabridged.model import Block, Cell
from unabridged.readers.families.slides.order import Rect

#: Edges that are no further apart are one, in EMU: half a point.
_SAME_EDGE = 6350


def table_rows(cells: Sequence[tuple[Rect, list[Block]]], limits: Limits) -> list[list[Cell]]:
    height, downs = _spans([(rect.top, rect.bottom) for rect, _ in cells])
    width, acrosses = _spans([(rect.left, rect.right) for rect, _ in cells])
    limits.check("table_slots", width * height, "a table's rows times its columns")
    placed = zip(downs, acrosses, (own for _, own in cells), strict=True)
    rows: list[list[Cell]] = [[] for _ in range(height)]
    cover: dict[int, tuple[list[Block], int]] = {}  # by column: the lowest cell's blocks, and the first row below it
    for down, across, own in sorted(placed, key=lambda cell: (cell[0].start, cell[1].start)):
        free = next((n for n, at in enumerate(across) if at in cover and cover[at][1] > down.start), len(across))
        if not free:
            cover[across.start][0].extend(own)  # text that was there before the merge
            continue
        blocks = [*own]
        rows[down.start].append(Cell(blocks, across.start, len(down), free))
        cover.update(dict.fromkeys(across[:free], (blocks, down.stop)))
    return rows


def _spans(extents: Sequence[tuple[int, int]]) -> tuple[int, list[range]]:
    """Along one axis: the number of rows or columns, and those that each cell covers."""
    # LibreOffice gives a row that grows with its text almost no height.
    near = min(_SAME_EDGE, *((end - start) // 2 for start, end in extents))
    edges: list[int] = []
    for start, _ in sorted(extents):
        if not edges or start - edges[-1] > near:
            edges.append(start)
    firsts = ((bisect.bisect_right(edges, start) - 1, end) for start, end in extents)
    return len(edges), [range(first, max(bisect.bisect_left(edges, end - near), first + 1)) for first, end in firsts]
