"""Finds a table's figures, in rows and columns, among its labels, blank rows and cells that hold only a "$" or ")"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unabridged.tables.amounts import is_nil, is_note_mark, is_prefix, is_suffix
from unabridged.template.inventory import Slot
from unabridged.template.inventory.tables import TableLayout, text_of
from unabridged.template.model import AMOUNTS, DATE_SHAPES, Cell, Element, Table

Slots = Mapping[Element, Sequence[Slot]]


class GridCell(NamedTuple):
    """A cell under one of a grid's columns."""

    place: int  # in its row, counted from 0
    text: str
    #: Its one value, if it has no more than that.
    slot: Slot | None
    #: The place of the cell that holds its closing bracket when it is negative, if that stands apart.
    closer: int | None

    @property
    def is_opened(self) -> bool:
        """Whether it is a negative whose closing bracket stands in another cell."""
        return self.slot is not None and self.text.count("(") > self.text.count(")")


class GridRow(NamedTuple):
    """A row that has figures."""

    number: int  # in the table, counted from 0
    label: GridCell | None
    cells: Sequence[GridCell | None]  # one for each column

    @property
    def name(self) -> str:
        return self.label.text if self.label else ""


class FigureGrid:
    """A table's rows that have figures, and the columns right of their labels that have anything in those rows."""

    def __init__(self, table: Table, layout: TableLayout, slots: Slots) -> None:
        self.table, self._slots = table, slots
        filled = {
            number: [cell for cell in row if (text := text_of(cell)) and not self._is_affix(cell, text)]
            for number, row in enumerate(table.rows[layout.first :], layout.first)
        }
        with_figures = [number for number, cells in filled.items() if any(map(self._is_figure, cells))]
        # A row of dashes is a row of figures, once those have begun.
        numbers = [
            number
            for number, cells in filled.items()
            if any(self._is_figure(cell) or (at and is_nil(text_of(cell))) for at, cell in enumerate(cells))
            and with_figures
        ]
        edge = min((cell.column for n in with_figures for cell in filled[n] if self._is_figure(cell)), default=0)
        leads = {n: lead for n in numbers if (lead := filled[n][0]).column < edge}
        self._extents = _merged([cell for n in numbers for cell in filled[n] if cell is not leads.get(n)])
        self.rows = [self._row(number, leads.get(number), filled[number]) for number in numbers]
        self.body = [row for row in self.rows if row.number < layout.last] or self.rows
        #: For each column, whether it is one of figures, and not of words or dates.
        self.has_figures = [
            any(cell and cell.slot and cell.slot.shape in AMOUNTS for cell in column)
            for column in zip(*(row.cells for row in self.rows), strict=True)
        ]

    def headers(self, column: int) -> list[Cell]:
        """The cells above a column's first figure that name it."""
        start, end = self._extents[column]
        above = (cell for row in self.table.rows[: self.rows[0].number] for cell in row)
        return [cell for cell in above if 0 < cell.column < end and cell.column + cell.span > start and text_of(cell)]

    def periods_over(self, column: int) -> list[Slot]:
        """The dates and periods in a column's headers."""
        return [slot for cell in self.headers(column) for slot in self.slots_in(cell) if slot.shape in DATE_SHAPES]

    def slots_in(self, cell: Cell) -> list[Slot]:
        return [slot for passage in cell.passages for slot in self._slots.get(passage.element, ())]

    def _is_affix(self, cell: Cell, text: str) -> bool:
        return is_prefix(text) or is_suffix(text) or (is_note_mark(text) and not self.slots_in(cell))

    def _is_figure(self, cell: Cell) -> bool:
        slot = self._only_slot(cell)
        return slot is not None and slot.shape in AMOUNTS

    def _only_slot(self, cell: Cell) -> Slot | None:
        """The value that fills a cell, but for note marks and half a pair of brackets."""
        if not (slots := self.slots_in(cell)):
            return None
        before, _, after = (part.strip() for part in text_of(cell).partition(slots[0].value))
        is_alone = (not before or is_prefix(before)) and (not after or is_suffix(after) or is_note_mark(after))
        return slots[0] if is_alone else None

    def _row(self, number: int, lead: Cell | None, filled: Sequence[Cell]) -> GridRow:
        row = self.table.rows[number]

        def made(cell: Cell) -> GridCell:
            place, text = row.index(cell), text_of(cell)
            beside = text_of(row[place + 1]) if place + 1 < len(row) else None
            is_apart = beside is not None and ")" not in text and (not beside or is_suffix(beside))
            return GridCell(place, text, self._only_slot(cell), place + 1 if is_apart else None)

        cells = []
        for start, end in self._extents:
            under = [cell for cell in row if start <= cell.column < end and cell is not lead]
            chosen = [cell for cell in under if cell in filled] or [cell for cell in under if not text_of(cell)][-1:]
            cells.append(made(chosen[0]) if len(chosen) == 1 else None)
        return GridRow(number, made(lead) if lead else None, cells)


def _merged(cells: Sequence[Cell]) -> list[tuple[int, int]]:
    """The stretches of the grid that these cells cover, joined where they overlap."""
    extents: list[tuple[int, int]] = []
    for start, end in sorted({(cell.column, cell.column + cell.span) for cell in cells}):
        if extents and start < extents[-1][1]:
            start, before = extents.pop()
            end = max(end, before)
        extents.append((start, end))
    return extents
