"""Finds a table's figures by their positions alone, where a workbook has the same grid, plain or transposed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from unabridged.template.linking.cells import CellIndex, Spot
from unabridged.template.linking.figures import Figure

#: A figure's row and column, counting only those that have figures.
Position = tuple[int, int]

#: The share of a table's figures that a block must have in their places, and the least number of them.
_MATCHING_SHARE, _FEWEST_FIGURES = 0.9, 6
#: The log odds against a block matching by chance anywhere in the workbook.
_LEAST_EVIDENCE = 7
#: Blocks are sought from the cells of the rarest figures: so many figures, each in no more than so many cells.
_ANCHORS, _MOST_CELLS = 2, 200
#: So many lines without numbers, such as headings, may lie between two rows.
_WIDEST_GAP_LINES = 3


def find_grids(figures: Mapping[Position, Figure], index: CellIndex) -> list[dict[Position, Spot]]:
    """The blocks of cells that have nearly all of the figures in their places, in the workbook's order."""
    if len(figures) < _FEWEST_FIGURES:
        return []
    counts = {figure: index.rounding_to(figure, 0)[1] for figure in set(figures.values())}
    cells = len(index.numbers) + 1
    rare = sorted((at for at in figures if 0 < counts[figures[at]] <= _MOST_CELLS), key=lambda at: counts[figures[at]])
    rows: list[dict[int, Figure]] = [{} for _ in range(max(figures)[0] + 1)]
    for (row, column), figure in figures.items():
        rows[row][column] = figure
    blocks = {}
    for anchor in rare[:_ANCHORS]:
        for spot in index.rounding_to(figures[anchor], _MOST_CELLS)[0]:
            for is_turned in (False, True):
                block = _block(rows, _lines(anchor, spot, rows, index, is_turned), len(figures), index)
                # Repeats of a figure come in runs, so each further one tells less.
                uses = Counter(figures[at] for at in block)
                evidence = sum(math.sqrt(n) * math.log(cells / max(counts[one], 1)) for one, n in uses.items())
                if evidence >= math.log(cells) + _LEAST_EVIDENCE:
                    blocks[frozenset((at, index.origin(cell)) for at, cell in block.items())] = block
    return sorted(blocks.values(), key=lambda block: min(block.values()))


def _lines(
    anchor: Position, spot: Spot, rows: Sequence[Mapping[int, Figure]], index: CellIndex, is_turned: bool
) -> Iterator[tuple[int, dict[int, Spot]]]:
    """Each row's cells, outwards from the anchor's row, passing over lines that have no numbers."""

    def cells(row: int, line: int) -> dict[int, Spot]:
        shifts = {column: (line, column - anchor[1])[:: -1 if is_turned else 1] for column in rows[row]}
        return {at: Spot(spot.sheet, spot.row + down, spot.column + across) for at, (down, across) in shifts.items()}

    yield anchor[0], cells(anchor[0], 0)
    for step, end in ((1, len(rows)), (-1, -1)):
        line = 0
        for row in range(anchor[0] + step, end, step):
            ahead = range(line + step, line + step * (_WIDEST_GAP_LINES + 2), step)
            line = next(
                (at for at in ahead if not index.numbers.keys().isdisjoint(cells(row, at).values())), line + step
            )
            yield row, cells(row, line)


def _block(
    rows: Sequence[Mapping[int, Figure]], lines: Iterator[tuple[int, dict[int, Spot]]], count: int, index: CellIndex
) -> dict[Position, Spot]:
    """The cells of these lines that have their figures. Empty if too many don't."""
    block, misses = {}, 0
    for row, cells in lines:
        for column, spot in cells.items():
            if spot in index.numbers and rows[row][column].scales_for(index.numbers[spot]):
                block[row, column] = spot
            elif count - (misses := misses + 1) < count * _MATCHING_SHARE:
                return {}
    return block
