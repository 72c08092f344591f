"""A table's new rows as text, with each typed cell in its column's form."""

import datetime
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.model import Cell, Element, Shape, Table
from unabridged.template.surveying import Layout, Slot
from unabridged.template.surveying.tables import text_of
from unabridged.template.values.model import Scalar

_Slots = Mapping[Element, Sequence[Slot]]


class Body(NamedTuple):
    """The rows that take the place of `table.rows[first:last]`."""

    first: int
    last: int
    rows: Sequence[Sequence[str]]


class _Column:
    """A new value copies an old one of its own sign and size, since `+4%` and `(2%)`, or `$9k` and `$2m`, differ."""

    def __init__(self, cells: Sequence[Cell], slots: _Slots, conventions: literals.Conventions) -> None:
        self._conventions = conventions
        in_cells = ([slot for p in cell.passages for slot in slots.get(p.element, ())] for cell in cells)
        models = [found[0] for found in in_cells if len(found) == 1 and found[0].shape is not Shape.NAME]
        around = {(slot.passage.text[: slot.start], slot.passage.text[slot.end :]) for slot in models}
        self._around = around.pop() if len(around) == 1 and len(models) == len(cells) > 1 else ("", "")
        self._models = {
            key: slot for slot in models for key in _likeness(literals.quantity(slot.value, slot.shape, conventions))
        }

    def formed(self, value: Decimal | datetime.date) -> tuple[str, str]:
        model = next((self._models[key] for key in _likeness(value) if key in self._models), None)
        if model is None:
            return (f"{value:f}" if isinstance(value, Decimal) else value.isoformat()), ""
        text, note = literals.in_form_of(model.value, model.shape, value, self._conventions, alone=True)
        return text.join(self._around), note


def _likeness(value: object) -> tuple[Hashable, ...]:
    """Keys that like values share, the most telling first."""
    if isinstance(value, Decimal):
        return (value < 0, value.adjusted() // 3), value < 0, "number", "any"
    return ("date", "any") if value else ("any",)


def body_of(
    table: Table, layout: Layout, rows: Sequence[Sequence[Scalar]], slots: _Slots, conventions: literals.Conventions
) -> tuple[Body, list[str]]:
    notes, faults = [], []
    old = table.rows[layout.first : layout.last] or table.rows
    if rows and layout.first and list(rows[0]) == [text_of(cell) for cell in table.rows[layout.first - 1]]:
        rows = rows[1:]
        notes.append("the first row repeats the table's header, so it is left out.")
    widths = {len(row) for row in old}
    columns = {
        width: [_Column(cells, slots, conventions) for cells in zip(*(r for r in old if len(r) == width), strict=True)]
        for width in widths
    }
    body: list[list[str]] = []
    for number, row in enumerate(rows, 1):
        if len(row) not in widths:
            faults.append(f"row {number} has {len(row)} cells. Give it {max(widths, default=0)}, as the table has.")
            continue
        body.append([])
        for place, (value, column) in enumerate(zip(row, columns[len(row)], strict=True), 1):
            try:
                text, note = (value, "") if isinstance(value, str) else column.formed(value)
            except UsageError as error:
                faults.append(f"row {number}, column {place}: {error}")
                continue
            body[-1].append(text)
            if note:
                notes.append(f"row {number}, column {place}: {note}")
    if faults:
        raise UsageError(" ".join(faults))
    return Body(layout.first, layout.last, body), notes
