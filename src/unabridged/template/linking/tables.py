"""Links a report's tables to their ranges. The cells of a table that is no clean range are left as single values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.linking.blocks import Block, Wanted, find_blocks
from unabridged.template.linking.cells import CellIndex, Spot
from unabridged.template.linking.figures import Figure, figure_of
from unabridged.template.linking.pieces import Entry, entries_for
from unabridged.template.linking.wording import LabelReader
from unabridged.template.model import Element
from unabridged.template.refreshing.grids import FigureGrid, GridCell
from unabridged.template.refreshing.linked_tables import linked_table
from unabridged.template.values.moves import Moves
from unabridged.template.values.ranges import read_linked_range

#: A table with fewer figures than this is linked cell by cell.
_FEWEST_FIGURES = 2


def link_tables(
    inventory: Inventory,
    index: CellIndex,
    labels: LabelReader,
    conventions: literals.Conventions,
    sure: Mapping[Slot, Spot],
) -> tuple[dict[str, Entry], set[str]]:
    """The entries of the tables that are ranges, by id, and the ids of the slots that those feed."""
    slots: dict[Element, list[Slot]] = {}
    for slot in inventory.slots:
        slots.setdefault(slot.passage.element, []).append(slot)
    entries, fed = {}, set()
    for id, table in inventory.tables.items():
        grid = FigureGrid(table, inventory.layouts[table], slots)
        for entry in _entries(id, grid, index, labels, conventions, sure):
            if own := _reproduced(entry, grid, index, conventions):
                entries[id] = entry
                fed |= own
                break
    return entries, fed


def _reproduced(entry: Entry, grid: FigureGrid, index: CellIndex, conventions: literals.Conventions) -> set[str]:
    """The ids of the slots that an entry feeds, if a refresh with it leaves the table as it is. Otherwise none."""
    with suppress(UsageError):
        filled = linked_table(read_linked_range(entry, index.book, Moves()), grid, conventions, {})
        if filled.rows is None and all(slot.value == text for slot, text in filled.texts.items()):
            return {slot.id for slot in filled.texts}
    return set()


def _entries(
    id: str,
    grid: FigureGrid,
    index: CellIndex,
    labels: LabelReader,
    conventions: literals.Conventions,
    sure: Mapping[Slot, Spot],
) -> Iterator[Entry]:
    """The entries that may feed a table: with its totals, and then without."""

    def figure(cell: GridCell | None) -> Figure | None:
        found = figure_of(cell.slot, conventions) if cell and cell.slot else None
        if not (cell and found and found.size):
            return None
        return found._replace(is_negative=found.is_negative or cell.is_opened)

    body = grid.body
    may_grow = len(body) > 1 and body[-1].number - body[0].number == len(body) - 1
    choices = []
    for rows in [grid.rows, body][: 1 + (len(body) < len(grid.rows))]:
        columns = {at: [figure(row.cells[at]) for row in rows] for at, has in enumerate(grid.has_figures) if has}
        columns = {at: figures for at, figures in columns.items() if any(figures)}
        headers = {at: labels.read(" ".join(map(text_of, grid.headers(at)))) for at in columns}
        wanted = Wanted(
            columns, [labels.read(row.name) for row in rows], headers, labels.read(id.removeprefix("table"))
        )
        blocks = find_blocks(wanted, index).blocks
        count = sum(bool(one) for block in blocks for at in block.tracks for one in columns[at])
        # Of two like ranges, the table's values may be surely in the other, as their neighbours show.
        inside = {index.origin(track.spot(line)) for b in blocks for track in b.tracks.values() for line in b.lines}
        cells = (row.cells[at] for row in rows for block in blocks for at in block.tracks)
        agreed = [index.origin(sure[cell.slot]) in inside for cell in cells if cell and cell.slot and cell.slot in sure]
        if count >= _FEWEST_FIGURES and 2 * sum(agreed) >= len(agreed):
            choices.append((count, rows, wanted, blocks))
    for _, rows, wanted, blocks in sorted(choices, key=lambda choice: -choice[0]):
        names = [row.name for row in rows]
        for own in _with_words(blocks, grid, index), blocks:
            fed = {at: wanted.columns.get(at, [None] * len(rows)) for block in own for at in block.tracks}
            for entry in entries_for(
                own,
                wanted._replace(columns=fed),
                names,
                index,
                column_count=len(grid.has_figures),
                may_grow=may_grow,
            ):
                # Where a piece has no labels, single cells may still have some.
                if not any(isinstance(piece["down"][0], int) for piece in entry.get("pieces", [entry])):
                    yield from (entry, entry | {"headers": False})


def _with_words(blocks: Sequence[Block], grid: FigureGrid, index: CellIndex) -> list[Block]:
    """The blocks, of which the first also has the columns of words or dates that stand in its lines."""
    tracks, lines = dict(blocks[0].tracks), blocks[0].lines
    first = next(iter(tracks.values()))
    for column in (at for at, has_figures in enumerate(grid.has_figures) if not has_figures):
        cells = [row.cells[column] for row in grid.rows[: len(lines)]]
        found = None
        for cell, line in zip(cells, lines, strict=True):
            if cell and cell.text:
                day = cell.slot and literals.quantity(cell.slot.value, cell.slot.shape)
                spots = [*index.others.get(cell.text, ()), *(index.others.get(day, ()) if day else ())]
                beside = (first._replace(number=spot.row if first.is_turned else spot.column) for spot in spots)
                own = {track for track, spot in zip(beside, spots, strict=True) if track.spot(line) == spot}
                found = own if found is None else found & own
        if found and len(found) == 1:
            tracks[column] = found.pop()
    return [Block(dict(sorted(tracks.items())), lines), *blocks[1:]]
