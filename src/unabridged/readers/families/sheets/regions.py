"""Finds the tables in a stream of sparse rows, for any format that has sheets.

Rows are taken a batch at a time. A batch is cut at wide bands of blank columns, then at bands of blank rows, and
each region loses its titles. A table that reaches the end of its batch stays open, and the next batch carries it on.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, compress, groupby, pairwise
from operator import call
from typing import NamedTuple

from unabridged.model import Grid, SheetCell
from unabridged.tables.sheet_headers import header_of

#: A batch ends at either of these. It is all that is seen of a table before its columns are settled.
_BATCH_ROWS = 512
_BATCH_CELLS = 32_768
#: Blank rows or columns that a table may have inside it.
_NEAR = 2
#: Blank columns that a column of labels may have between it and its figures.
_LABEL_REACH = 12
#: A table has at most this many slots for each filled cell, so that no layout costs more than its cells.
_SLOTS_PER_CELL = 64
#: Titles are looked for in this many rows at the top of a region.
_TITLE_ROWS = 12
#: What may wait, in tables and in cells, beside a long table until it ends.
_WAITING_TABLES = 8
_WAITING_CELLS = 200_000

#: The rows and columns that a merged cell spans, by the row and column of its first slot.
Merges = Mapping[tuple[int, int], tuple[int, int]]


class Row(NamedTuple):
    """The filled cells of a row, of which there is at least one."""

    number: int
    columns: tuple[int, ...]  # rising
    shown: Sequence[str]  # none is ""
    cells: Callable[[int], Iterable[SheetCell]]  # in full, given the row's number, so that rows can share it
    hidden: bool = False


#: `Row._make`, without a Python frame for each row.
new_row: Callable[[Iterable[object]], Row] = partial(tuple.__new__, Row)


def grids(sheet: str, rows: Iterable[Row], merges: Merges) -> Iterator[Grid]:
    """The tables in the rows, left to right and top to bottom. A row whose number does not rise starts a new one."""
    table: _OpenTable | None = None
    for batch, more in _batches(rows, merges):
        if table:
            kept, batch = table.take(batch)
            goes_on = more and bool(kept) and not batch and table.waiting_cells <= _WAITING_CELLS
            if kept:
                yield table.continued(_grid(sheet, kept, table.columns, goes_on, table.titles))
            if goes_on:
                continue
            yield from grids(sheet, table.waiting, merges)
            table = None
        if not batch:
            continue
        strips = _strips(batch, merges)
        for index, strip in enumerate(_parted(batch, strips) if len(strips) > 1 else [batch]):
            *closed, (last, titles) = _with_titles(_regions(strip, merges))
            yield from (_grid(sheet, region, _columns(region), False, above) for region, above in closed)
            goes_on = more and batch[-1].number - last[-1].number <= _NEAR and len(strips) - index <= _WAITING_TABLES
            yield (grid := _grid(sheet, last, _columns(last), goes_on, titles))
            if goes_on:
                table = _OpenTable(grid)
                if beside := [column for later in strips[index + 1 :] for column in later]:
                    table.set_aside(_parted(batch, [beside])[0])
                break


def rows_of(cells: Iterable[SheetCell], hidden: Collection[int] = ()) -> list[Row]:
    """Rows from cells in any order. A second value for one address goes into a row of its own, after the others."""
    layers: dict[int, dict[int, list[SheetCell]]] = defaultdict(dict)
    previous, depth = (0, 0), 0
    for cell in sorted(cells, key=lambda cell: cell[:2]):
        depth = depth + 1 if cell[:2] == previous else 0
        previous = cell[:2]
        layers[depth].setdefault(cell.row, []).append(cell)
    return [
        Row(number, tuple([c.column for c in found]), [c.shown for c in found], layer.__getitem__, number in hidden)
        for layer in layers.values()
        for number, found in layer.items()
    ]


def with_merges(cells: Callable[[], Iterable[SheetCell]], merges: Callable[[], Merges]) -> Iterable[SheetCell]:
    if not (spans := merges()):
        return cells()
    return (SheetCell(*cell[:5], *spans[cell[:2]]) if cell[:2] in spans else cell for cell in cells())


class _OpenTable:
    """A table that later batches may carry on, and the rows beside it, which wait for its end."""

    def __init__(self, first: Grid) -> None:
        self.columns = tuple(first.columns)
        self.titles = first.titles
        self._header = [(number, list(row)) for number, row in header_of(first)]
        self.waiting: list[Row] = []
        self.waiting_cells = 0

    def continued(self, grid: Grid) -> Grid:
        grid.header, *grid.lower_header = self._header
        return grid

    def take(self, batch: list[Row]) -> tuple[list[Row], list[Row]]:
        """The rows that carry the table on, and those from the first that would need a new column in it."""
        strange = set(_columns(batch)).difference(self.columns)
        reach = range(self.columns[0] - _NEAR - 1, self.columns[-1] + _NEAR + 2)
        near = {column for column in strange if column in reach}
        end = next(i for i, row in enumerate(batch) if not near.isdisjoint(row.columns)) if near else len(batch)
        kept, beside = _parted(batch[:end], [self.columns, strange]) if strange else (batch, [])
        if not _is_dense(kept, len(self.columns)):
            return [], batch
        self.set_aside(beside)
        return kept, batch[end:]

    def set_aside(self, rows: list[Row]) -> None:
        self.waiting += rows
        self.waiting_cells += _size(rows)


def _batches(rows: Iterable[Row], merges: Merges) -> Iterator[tuple[list[Row], bool]]:
    """Batches of rows that lie near each other, each with whether the next batch lies near it too."""
    batch: list[Row] = []
    size = last = bottom = measured = 0
    for row in rows:
        number = row.number
        is_full = size >= _BATCH_CELLS or len(batch) >= _BATCH_ROWS
        if (is_full or not last < number <= last + _NEAR + 1) and batch:
            bottom, measured = max(bottom, _bottom(batch[measured:], merges)), len(batch)
            near = last < number <= bottom + _NEAR + 1
            if is_full or not near:
                yield batch, near
                batch, size, measured, bottom = [], 0, 0, bottom if near else 0
        batch.append(row)
        size += len(row.columns)
        last = number
    if batch:
        yield batch, False


def _bottom(rows: Sequence[Row], merges: Merges) -> int:
    """The last row that any of their cells reaches."""
    return max([rows[-1].number, *(at[0] + merges[at][0] - 1 for at in _merged(rows, merges))])


def _merged(rows: Sequence[Row], merges: Merges) -> list[tuple[int, int]]:
    return [at for row in rows for column in row.columns if (at := (row.number, column)) in merges] if merges else []


def _strips(rows: Sequence[Row], merges: Merges) -> list[list[int]]:
    """The filled columns, in groups that are tables side by side."""
    columns = _columns(rows)
    if columns[-1] - columns[0] < len(columns) + _NEAR:
        return [list(columns)]  # all its blank columns together would make no band
    right = {column: column for column in columns}
    for at in _merged(rows, merges):
        right[at[1]] = max(right[at[1]], at[1] + merges[at][1] - 1)
    runs: list[list[int]] = []
    gaps: list[int] = []
    edge = 0
    for column in right:
        if not runs or column - edge - 1 > _NEAR:
            runs.append([])
            gaps.append(column - edge - 1)
        runs[-1].append(column)
        edge = max(edge, right[column])
    if len(runs) < 2:
        return runs
    # Labels, or figures, with one cell to a row mean nothing without what stands beside them.
    whole = [_size(strip) > 1.5 * len(strip) for strip in _parted(rows, runs)]
    strips = runs[:1]
    for run, gap, both in zip(runs[1:], gaps[1:], map(all, pairwise(whole)), strict=True):
        if both or gap > _LABEL_REACH:
            strips.append([])
        strips[-1] += run
    return strips


def _parted(rows: Sequence[Row], strips: Sequence[Collection[int]]) -> list[list[Row]]:
    """For each strip, the rows' cells that lie in it."""
    strip_of = {column: index for index, strip in enumerate(strips) for column in strip}
    parted: list[list[Row]] = [[] for _ in strips]
    for row in rows:
        places = [strip_of.get(column, -1) for column in row.columns]
        if places[0] >= 0 and places.count(places[0]) == len(places):
            parted[places[0]].append(row)
            continue
        shares: dict[int, dict[int, str]] = defaultdict(dict)
        for place, column, shown in zip(places, row.columns, row.shown, strict=True):
            shares[place][column] = shown
        shares.pop(-1, None)
        by_column = _CellsByColumn(row.cells)
        for place, share in shares.items():
            columns = tuple(share)
            parted[place].append(Row(row.number, columns, [*share.values()], partial(by_column, columns), row.hidden))
    return parted


class _CellsByColumn:
    """Makes a row's cells once for all the tables that share the row."""

    def __init__(self, cells: Callable[[int], Iterable[SheetCell]]) -> None:
        self._cells = cells
        self._found: dict[int, SheetCell] = {}

    def __call__(self, columns: Sequence[int], number: int) -> list[SheetCell]:
        self._found = self._found or {cell.column: cell for cell in self._cells(number)}
        return [self._found[column] for column in columns]


def _regions(strip: list[Row], merges: Merges) -> Iterator[list[Row]]:
    for band, _ in _batches(strip, merges):
        start = _table_start(band)
        for alone, run in groupby(band[:start], lambda row: len(row.columns) == 1):
            titles = list(run)
            yield from ([title] for title in titles) if alone else _dense_runs(titles)
        yield from _dense_runs(band[start:])


def _with_titles(regions: Iterable[list[Row]]) -> Iterator[tuple[list[Row], Sequence[str]]]:
    """Each region, with the texts of the lone cells that stand just above it."""
    titles: list[str] = []
    bottom = 0
    for region in regions:
        first = region[0]
        if first.number - bottom > _NEAR + 1:
            titles = []
        bottom = first.number
        if len(region) > 1 or len(first.columns) > 1:
            yield region, titles or ()
            titles = []
            continue
        yield region, ()
        if type(first.shown[0]) is str and not first.hidden:  # rich text may be struck or unseen
            titles.append(first.shown[0])


def _table_start(rows: Sequence[Row]) -> int:
    """How many rows at the top are titles: lone cells, and narrow rows that a blank row parts from the table."""
    widths = [len(row.columns) for row in rows[: _TITLE_ROWS * 2]]
    half = max(widths) / 2
    wide = next(index for index, width in enumerate(widths) if width > half)
    if wide > _TITLE_ROWS:
        return 0
    if widths[wide] == 2 and wide == 1 and rows[0].columns == rows[1].columns[1:]:
        return 0  # the heading of a series, whose column of labels has none
    start = max((i for i in range(1, wide + 1) if rows[i].number - rows[i - 1].number > 1), default=0)
    while start < wide and widths[start] == 1:
        start += 1
    return start


def _dense_runs(rows: list[Row]) -> Iterator[list[Row]]:
    if _is_dense(rows, len(_columns(rows))):
        yield rows
    else:
        yield from _dense_runs(rows[: len(rows) // 2])
        yield from _dense_runs(rows[len(rows) // 2 :])


def _is_dense(rows: Sequence[Row], width: int) -> bool:
    return width <= _SLOTS_PER_CELL or len(rows) * width <= _SLOTS_PER_CELL * _size(rows)


def _size(rows: Sequence[Row]) -> int:
    return sum([len(row.columns) for row in rows])


def _columns(rows: Sequence[Row]) -> tuple[int, ...]:
    layouts = {row.columns for row in rows}
    return layouts.pop() if len(layouts) == 1 else tuple(sorted(set().union(*layouts)))


def _grid(
    sheet: str,
    rows: Sequence[Row],
    columns: tuple[int, ...],
    open_ended: bool = False,
    titles: Sequence[str] = (),
) -> Grid:
    numbers, layouts, shown, makers, hidden = zip(*rows, strict=True)
    return Grid(
        sheet=sheet,
        numbers=numbers,
        columns=columns,
        rows=shown if layouts.count(columns) == len(rows) else _spread(rows, columns),
        cells=lambda: chain.from_iterable(map(call, makers, numbers)),
        titles=titles,
        open_ended=open_ended,
        hidden_rows=frozenset(compress(numbers, hidden)),
    )


def _spread(rows: Sequence[Row], columns: Sequence[int]) -> list[Sequence[str]]:
    """Each row with a slot for each column."""
    slot_of = {column: slot for slot, column in enumerate(columns)}
    spread: list[Sequence[str]] = []
    for _, filled, shown, _, _ in rows:
        if len(filled) == len(columns):
            spread.append(shown)
            continue
        spread.append(slots := [""] * len(columns))
        for at, column in enumerate(filled):
            slots[slot_of[column]] = shown[at]
    return spread
