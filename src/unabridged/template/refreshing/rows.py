"""Turns a table's new rows into text, with each number and date in its column's form."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.tables.amounts import is_period
from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.inventory.tables import TableLayout, is_total, text_of
from unabridged.template.model import AMOUNTS, Cell, Element, Shape, Table, label_key
from unabridged.template.values.model import Scalar

_Slots = Mapping[Element, Sequence[Slot]]
#: New rows may well be of another size. From this factor on, a column is more likely to be in thousands.
COLUMN_JUMP = 300


class NewRows(NamedTuple):
    """The rows that take the place of `table.rows[first:last]`."""

    first: int
    last: int
    rows: Sequence[Sequence[str]]


class _Column:
    """Formats a column's new values, each like an old one of its sign and size, since `$9k` and `($2m)` differ."""

    def __init__(self, cells: Sequence[Cell], slots: _Slots, conventions: literals.Conventions) -> None:
        self._conventions = conventions
        in_cells = ([slot for p in cell.passages for slot in slots.get(p.element, ())] for cell in cells)
        models = [found[0] for found in in_cells if len(found) == 1 and found[0].shape is not Shape.NAME]
        around = {(slot.passage.text[: slot.start], slot.passage.text[slot.end :]) for slot in models}
        self._around = around.pop() if len(around) == 1 and len(models) == len(cells) > 1 else ("", "")
        quantities = [literals.quantity(slot.value, slot.shape, conventions) for slot in models]
        pairs = list(zip(models, quantities, strict=True))
        self._models = {key: slot for slot, quantity in pairs for key in _likeness(quantity)}
        sized = [(abs(size), slot) for slot, size in pairs if isinstance(size, Decimal) and size]
        self._by_size = sorted(sized, key=itemgetter(0))
        self._in_passage = {slot.passage.element: slot for slot in models}
        self._new_sizes: list[Decimal] = []

    def formatted(self, value: Decimal | datetime.date, before: Cell | None) -> tuple[str, str]:
        """The value's text and a note. `before` is this column's cell in the old row of the same label."""
        like = value.quantity if isinstance(value, literals.Scaled) else value
        model = next((self._models[key] for key in _likeness(like) if key in self._models), None)
        own = next((self._in_passage.get(passage.element) for passage in before.passages), None) if before else None
        # A column may mix amounts with percentages. Only a "k" or an "m" goes by size, and not by row.
        if own and own.shape in AMOUNTS and isinstance(value, Decimal):
            model = own if own.shape is Shape.PERCENT or not literals.has_scale(own.value) else model
        if model is None:
            return (f"{value:f}" if isinstance(value, Decimal) else value.isoformat()), ""
        text, note = literals.in_form_of(model.value, model.shape, value, self._conventions, alone=True)
        if isinstance(value, Decimal) and (
            size := literals.unscaled(model.value, model.shape, value, self._conventions)
        ):
            if own is None:
                self._new_sizes.append(size)
            # A new row has no old value, and may well be small. But a form with a scale would round it away.
            if old := own or (self._nearest(abs(size)) if literals.has_scale(model.value) else None):
                literals.check_move(old.value, old.shape, value, self._conventions)
        return text.join(self._around), note

    def _nearest(self, size: Decimal) -> Slot | None:
        at = bisect_left(self._by_size, size, key=itemgetter(0))
        around = self._by_size[max(at - 1, 0) : at + 1]
        return min(around, key=lambda pair: max(pair[0] / size, size / pair[0]))[1] if around else None

    def check_new_rows(self, count: int) -> None:
        """Compare the whole column's size with the old one's, where most of the `count` rows have new labels."""
        if len(self._new_sizes) * 2 > count:
            literals.check_median(map(itemgetter(0), self._by_size), self._new_sizes, COLUMN_JUMP)


def _likeness(value: object) -> tuple[Hashable, ...]:
    """Keys that like values share, the most telling first."""
    if isinstance(value, Decimal):
        return (value < 0, value.adjusted() // 3), value < 0, "number", "any"
    return ("date", "any") if value else ("any",)


def without_ends(
    table: Table, layout: TableLayout, rows: Sequence[Sequence[Scalar]], slots: _Slots
) -> tuple[Sequence[Sequence[Scalar]], list[tuple[Slot, Scalar]], list[str]]:
    """New rows without their own header and totals; the values that those have for the table's; and notes."""
    pairs: list[tuple[Sequence[Cell], Sequence[Scalar]]] = []
    notes = []
    if rows and layout.first and _is_header(rows[0], table, layout, slots):
        pairs.append((table.rows[layout.first - 1], rows[0]))
        rows = rows[1:]
        notes.append("the first row repeats the table's header, so it is left out.")
    for total in reversed(table.rows[layout.last :]):
        if rows and _is_total_of(label := next(filter(None, map(str, rows[-1])), ""), total, table):
            pairs.append((total, rows[-1]))
            rows = rows[:-1]
            notes.append(f"the row {label!r} fills the table's total.")
    values = []
    for cells, row in pairs:
        is_header = layout.first and cells is table.rows[layout.first - 1]
        for at, cell in enumerate(cells):
            value = row[at if len(row) == len(cells) else min(cell.column, len(row) - 1)] if row else ""
            found = [slot for passage in cell.passages for slot in slots.get(passage.element, ())]
            if len(found) == 1 and (
                not isinstance(value, str)
                or (found[0].value == text_of(cell) and (literals.is_one(value) or not is_header))
            ):
                values.append((found[0], value))
            elif isinstance(value, Decimal) and value and not is_header:
                notes.append(f"the total has no figure in column {at + 1}, so {value:f} is left out.")
    return rows, values, notes


def _is_total_of(label: str, total: Sequence[Cell], table: Table) -> bool:
    """Whether a new row is this total: it has its label, or any total's where the table has only that one."""
    labels = [label_key(next(filter(None, map(text_of, row)), "")) for row in (total, *table.rows)]
    is_only = is_total(labels[0]) and sum(map(is_total, labels[1:])) == 1
    return bool(label) and (label_key(label) == labels[0] or (is_only and is_total(label)))


def _is_header(row: Sequence[Scalar], table: Table, layout: TableLayout, slots: _Slots) -> bool:
    """Whether a new row repeats the header: in its words, or with words or years over each column of amounts."""
    header = [label_key(text_of(cell)) for cell in table.rows[layout.first - 1]]
    if [label_key(str(cell)) for cell in row] == header:
        return True
    body = [old for old in table.rows[layout.first : layout.last] if len(old) == len(row) == len(header)]
    over_amounts = {
        at
        for old in body
        for at, cell in enumerate(old)
        if any(slot.shape in AMOUNTS for passage in cell.passages for slot in slots.get(passage.element, ()))
    }

    def is_heading(at: int) -> bool:
        text = str(row[at])
        is_like = label_key(text) == header[at] or (is_period(text) and is_period(header[at].upper()))
        return bool(text) and (is_like or (label_key(str(row[0])) == header[0] and not re.search(r"\d", text)))

    is_new = label_key(str(row[0])) not in {label_key(text_of(old[0])) for old in body} if row else False
    return bool(over_amounts) and is_new and all(map(is_heading, over_amounts))


def formatted_rows(
    table: Table,
    layout: TableLayout,
    rows: Sequence[Sequence[Scalar]],
    slots: _Slots,
    conventions: literals.Conventions,
) -> tuple[NewRows, list[str]]:
    """A table's new body as text, and notes for the user. Raises `UsageError`, with every fault at once."""
    notes, faults = [], []
    old = table.rows[layout.first : layout.last] or table.rows
    widths = {len(row) for row in old}
    columns = {
        width: [_Column(cells, slots, conventions) for cells in zip(*(r for r in old if len(r) == width), strict=True)]
        for width in widths
    }
    labelled = {text_of(row[0]): row for row in old if row}
    body: list[list[str]] = []
    for number, row in enumerate(rows, 1):
        if len(row) not in widths:
            faults.append(f"row {number} has {len(row)} cells. Give it {max(widths, default=0)}, as the table has.")
            continue
        body.append([])
        before = labelled.get(row[0], ()) if row and isinstance(row[0], str) and row[0] else ()
        for place, (value, column) in enumerate(zip(row, columns[len(row)], strict=True), 1):
            try:
                cell = before[place - 1] if len(before) == len(row) else None
                text, note = (value, "") if isinstance(value, str) else column.formatted(value, cell)
            except UsageError as error:
                faults.append(f"row {number}, column {place}: {error}")
                continue
            body[-1].append(text)
            if note:
                notes.append(f"row {number}, column {place}: {note}")
    for place, column in (pair for of_width in columns.values() for pair in enumerate(of_width, 1)):
        try:
            column.check_new_rows(len(rows))
        except UsageError as error:
            faults.append(f"column {place}: {error}")
    if faults:
        raise UsageError(" ".join(faults))
    return NewRows(layout.first, layout.last, body), notes
