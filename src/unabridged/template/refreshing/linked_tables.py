"""Fills a table from a linked range. Every cell keeps its own form: its "$", brackets, decimals and note marks."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.tables.amounts import is_nil, is_prefix, is_suffix
from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.inventory.tables import text_of
from unabridged.template.literals.calendar import fields_of
from unabridged.template.model import AMOUNTS, Cell, Shape
from unabridged.template.refreshing.grids import FigureGrid, GridCell, GridRow
from unabridged.template.refreshing.linked import (
    Line,
    change_notes,
    check_columns,
    check_size,
    label_for,
    line_label,
    name_key,
    paired_lines,
)
from unabridged.template.refreshing.rows import NewRows
from unabridged.template.values.model import Heading, LinkedRange, Scalar


class FilledTable(NamedTuple):
    """What a linked range makes of a table."""

    #: The text of each slot that it feeds, outside `rows`.
    texts: dict[Slot, str]
    #: The rows that change in more than their slots.
    rows: NewRows | None
    notes: list[str]


def linked_table(
    linked: LinkedRange, grid: FigureGrid, conventions: literals.Conventions, given: Mapping[str, str]
) -> FilledTable:
    """A table's new texts. Only where slots can't hold them, as for a new row or a dash, are rows replaced.

    `given` has the texts of the slots that have entries of their own, by id. Those hold in replaced rows too.
    """
    check_columns(linked, len(grid.has_figures), "columns after its labels")
    names, size = [row.name for row in grid.rows], len(grid.body)
    lines = paired_lines(linked, names, len(names) - size)
    body = [line for line in lines if line.old is None or line.old < size]
    if not body:
        raise UsageError("the range has only its total left. Check the workbook.")
    labels = [line_label(linked, line, names[:size], conventions) for line in body]
    notes = list(change_notes(linked, body, names[:size], labels))
    if len(body[0].values) < len(grid.has_figures) and any(line.old is None for line in body):
        notes.append("a new row is empty in the columns that the range does not feed. Fill them in.")
    if not linked.feeds_headers:
        notes.append("its headers are not fed from the workbook, so check their periods.")

    writer = _RowWriter(grid, conventions)
    writer.check_sizes(lines)
    totals = [(line, names[line.old], -1) for line in lines if line.old is not None and line.old >= size]
    new = [
        _NewRow(old, writer.row(line, label, place), _fed(linked, line, old))
        for line, label, place in [*zip(body, labels, range(len(body)), strict=True), *totals]
        for old in [None if line.old is None else grid.rows[line.old]]
    ]
    is_same = [line.old for line in body] == list(range(size))
    texts, unfit = dict(_headers(linked, grid, conventions)), set() if is_same else {row.number for row in grid.body}
    for row in new:
        if row.old and (in_slots := _in_slots(grid, row.old, row.texts, row.fed)) is not None:
            texts |= in_slots
        elif row.old:
            unfit.add(row.old.number)
    if not unfit:
        return FilledTable(texts, None, notes)

    span = range(min(unfit), max(unfit) + 1)
    moved = [] if is_same else new[: len(body)]
    stayed = {row.old.number: row for row in new if row.old}
    rows = [*moved, *(stayed.get(number) or _unfed(grid, number) for number in span[size if moved else 0 :])]
    notes += [note for row in rows for note in _take_given(grid, row, given)]
    inside = {slot for number in span for cell in grid.table.rows[number] for slot in grid.slots_in(cell)}
    outside = {slot: text for slot, text in texts.items() if slot not in inside}
    return FilledTable(outside, NewRows(span.start, span.stop, [row.texts for row in rows]), notes)


class _NewRow(NamedTuple):
    old: GridRow | None
    texts: list[str]
    #: The old row's cells that the range feeds.
    fed: Sequence[GridCell]


def _fed(linked: LinkedRange, line: Line, old: GridRow | None) -> list[GridCell]:
    label = old.label if old and line.heading.period and linked.feeds_headers else None
    return [cell for cell in (label, *(old.cells[column] for column in line.values)) if cell] if old else []


def _unfed(grid: FigureGrid, number: int) -> _NewRow:
    return _NewRow(GridRow(number, None, ()), [text_of(cell) for cell in grid.table.rows[number]], ())


def _take_given(grid: FigureGrid, row: _NewRow, given: Mapping[str, str]) -> list[str]:
    """Put the slots' own entries into a replaced row. Returns a note for each value that nothing supplies."""
    notes, fed = [], {cell.place for cell in row.fed}
    for place, cell in enumerate(grid.table.rows[row.old.number][: len(row.texts)] if row.old else ()):
        slots = grid.slots_in(cell)
        if own := [slot for slot in slots if slot.id in given]:
            row.texts[place] = _with_texts(cell, own, given)
        notes += [
            f"{slot.id} was given no value, so check it." for slot in slots if place not in fed and slot not in own
        ]
    return notes


def _with_texts(cell: Cell, slots: Sequence[Slot], texts: Mapping[str, str]) -> str:
    lines = {passage: passage.text for passage in cell.passages}
    for slot in reversed(slots):
        lines[slot.passage] = lines[slot.passage][: slot.start] + texts[slot.id] + lines[slot.passage][slot.end :]
    return "\n".join(lines.values()).strip()


def _headers(linked: LinkedRange, grid: FigureGrid, conventions: literals.Conventions) -> Iterator[tuple[Slot, str]]:
    """The periods over the columns. One that stands over several goes by the first."""
    seen = set()
    for column, heading in sorted(pair for piece in linked.pieces for pair in piece.columns.items()):
        slots = grid.periods_over(column) if heading.period and linked.feeds_headers else []
        for slot in slots:
            if slot not in seen and not _lacks_year(slot.value, heading):
                seen.add(slot)
                yield slot, label_for(slot.value, heading, conventions)


def _lacks_year(text: str, heading: Heading) -> bool:
    """Whether a heading is a year, and so tells nothing of a date without one."""
    found = fields_of(text)
    return bool(heading.period and heading.period.unit == "year" and not (found and found.groupdict().get("year")))


def _in_slots(grid: FigureGrid, row: GridRow, new: Sequence[str], fed: Sequence[GridCell]) -> dict[Slot, str] | None:
    """A row's new texts as those of its slots, or None if it changes outside them."""
    texts = {}
    slots = {cell.place: cell.slot for cell in fed if cell.slot}
    for place, (cell, text) in enumerate(zip(grid.table.rows[row.number], new, strict=True)):
        old = text_of(cell)
        if slot := slots.get(place):
            before, _, after = old.partition(slot.value)
            texts[slot] = text.removeprefix(before).removesuffix(after)
            if not texts[slot] or before + texts[slot] + after != text:
                return None
        elif text != old:
            return None
    return texts


class _RowWriter:
    """Writes a line's values in the forms of its old row, or of a neighbour."""

    def __init__(self, grid: FigureGrid, conventions: literals.Conventions) -> None:
        self._grid, self._body, self._conventions = grid, grid.body, conventions
        cells = [cell for row in grid.rows for cell in row.cells if cell]
        self._nil = next((cell.text for cell in cells if is_nil(cell.text)), "")
        self._splits_brackets = any(cell.is_opened for cell in cells)
        self._is_first_apart = len(grid.body) > 1 and self._currencies(grid.body[0]) > self._currencies(grid.body[1])

    def _currencies(self, row: GridRow) -> int:
        in_cells = sum(bool(cell and cell.slot and cell.slot.shape is Shape.CURRENCY) for cell in row.cells)
        return in_cells + sum(is_prefix(text_of(cell)) for cell in self._grid.table.rows[row.number])

    def check_sizes(self, lines: Sequence[Line]) -> None:
        for column in lines[0].values:
            slots = [cell.slot for row in self._grid.rows if (cell := row.cells[column]) and cell.slot]
            old = [self._quantity(slot.value, slot) for slot in slots]
            check_size(old, [line.values[column] for line in lines], f"column {column + 1} after the labels")

    def row(self, line: Line, label: str, place: int) -> list[str]:
        """The texts of all a row's cells, for this place in the body. A "$" that only the first row has stays there."""
        own = None if line.old is None else self._grid.rows[line.old]
        form = own or self._body[min(max(place, 1), len(self._body) - 1)]
        if self._is_first_apart and (place == 0) != (form is self._body[0]):
            form = self._body[0 if place == 0 else 1]
        texts = [text_of(cell) for cell in self._grid.table.rows[form.number]]
        if form is not own:
            texts = [text if is_prefix(text) or is_suffix(text) else "" for text in texts]
        if form.label:
            texts[form.label.place] = label
        for column, cell in enumerate(form.cells):
            if column not in line.values:
                if cell and own and (kept := own.cells[column]):
                    texts[cell.place] = kept.text
            elif cell:
                self._write(texts, cell, line.values[column], self._model(form, column), is_own=form is own)
            elif line.values[column]:
                raise UsageError(f"the row {label!r} has no cell for {line.values[column]}. Add one in the report.")
        return texts

    def _model(self, row: GridRow, column: int) -> Slot | None:
        """The slot whose form a value takes: its own, or the nearest like its column's in its row, or in its column."""
        if (cell := row.cells[column]) and cell.slot:
            return cell.slot
        rows = sorted(self._grid.rows, key=lambda other: (other is self._body[0], abs(other.number - row.number)))
        model = next((cell.slot for other in rows if (cell := other.cells[column]) and cell.slot), None)
        if model is None or model.shape in AMOUNTS:
            for other in sorted(range(len(row.cells)), key=lambda other: abs(other - column)):
                beside = (cell := row.cells[other]) and cell.slot
                level = next(
                    (cell.slot for one in rows if one is not row and (cell := one.cells[other]) and cell.slot), None
                )
                if beside and (model is None or (level and _form(level) == _form(model))):
                    return beside
        return model

    def _write(self, texts: list[str], cell: GridCell, value: Scalar, model: Slot | None, *, is_own: bool) -> None:
        text, is_opened = self._text(cell, value, model, is_own=is_own)
        if cell.closer is not None and is_opened != cell.is_opened:
            texts[cell.closer] = ")" * is_opened + texts[cell.closer].removeprefix(")")
        texts[cell.place] = text + ")" * (is_opened and cell.closer is None and not cell.is_opened)

    def _text(self, cell: GridCell, value: Scalar, model: Slot | None, *, is_own: bool) -> tuple[str, bool]:
        """A cell's text, and whether it opens a bracket that another cell closes."""
        is_blank = not cell.text or is_nil(cell.text)
        if isinstance(value, str):
            is_same = name_key(value) == name_key(cell.text) or (is_blank and is_nil(value.strip()))
            return (cell.text, cell.is_opened) if is_own and is_same else (value, False)
        if not value and (is_own and is_blank):
            return cell.text, False
        if model is None:
            return (f"{value:f}" if isinstance(value, Decimal) else value.isoformat()), False
        is_apart = isinstance(value, Decimal) and value < 0 and self._splits_brackets
        is_apart &= cell.is_opened or not (cell.slot and "(" in cell.slot.value)
        shown = literals.Scaled(-value) if is_apart and isinstance(value, Decimal) else value
        text = literals.in_form_of(model.value, model.shape, shown, self._conventions, alone=True).text
        quantity = self._quantity(text, model)
        if is_own and cell.slot and quantity == self._quantity(cell.slot.value, model) and is_apart == cell.is_opened:
            return cell.text, cell.is_opened
        if quantity == 0 and ((is_own and is_nil(cell.text)) or (not value and self._nil)):
            return cell.text if is_own and is_nil(cell.text) else self._nil, False
        before, _, after = cell.text.partition(cell.slot.value) if is_own and cell.slot else ("", "", "")
        if cell.is_opened != is_apart or not is_own:
            before = before.replace("(", "") + "(" * is_apart
        return before + text + after, is_apart

    def _quantity(self, text: str, like: Slot) -> object:
        return literals.quantity(text, like.shape, self._conventions)


def _form(slot: Slot) -> str:
    """What is left of an amount without its size and sign: its decimals, scale and unit."""
    whole, point, rest = slot.value.strip("()-−+").rpartition(".")
    return point + "".join("0" if c.isdigit() else c for c in rest) if whole else rest.lstrip("$£€(0123456789,")
