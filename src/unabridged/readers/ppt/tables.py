"""A table is a group of rectangles ([MS-ODRAW] 2.3.4.36). Their edges give its rows, columns and spans."""

import bisect
from collections.abc import Iterable, Sequence

from unabridged.limits import Limits
from unabridged.model import Block, Cell
from unabridged.readers.shared.slides.order import Rect

#: Edges that are no further apart are one, in EMU: half a point.
_SAME_EDGE = 6350


def table_rows(cells: Sequence[tuple[Rect, list[Block]]], limits: Limits) -> list[list[Cell]]:
    lefts, tops = _edges(rect.left for rect, _ in cells), _edges(rect.top for rect, _ in cells)
    limits.check("table_slots", len(lefts) * len(tops), "a table's rows times its columns")
    placed = [(_span(tops, rect.top, rect.bottom), _span(lefts, rect.left, rect.right), own) for rect, own in cells]
    rows: list[list[Cell]] = [[] for _ in tops]
    cover: dict[int, tuple[list[Block], int]] = {}  # by column: the lowest cell's blocks, and the first row below it
    for down, across, own in sorted(placed, key=lambda cell: (cell[0].start, cell[1].start)):
        width = next((n for n, at in enumerate(across) if at in cover and cover[at][1] > down.start), len(across))
        if not width:
            cover[across.start][0].extend(own)  # text that was there before the merge
            continue
        blocks = [*own]
        rows[down.start].append(Cell(blocks, across.start, len(down), width))
        cover.update(dict.fromkeys(across[:width], (blocks, down.stop)))
    return rows


def _edges(places: Iterable[int]) -> list[int]:
    edges: list[int] = []
    for place in sorted(places):
        if not edges or place - edges[-1] > _SAME_EDGE:
            edges.append(place)
    return edges


def _span(edges: list[int], start: int, end: int) -> range:
    first = bisect.bisect_right(edges, start) - 1
    return range(first, max(bisect.bisect_left(edges, end - _SAME_EDGE), first + 1))
