"""Lets new rows fill a table whose lines are stacked in cells: each line counts as a row, and is put back after."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from unabridged.template import stacks
from unabridged.template.inventory import Slot
from unabridged.template.inventory.tables import TableLayout, text_of
from unabridged.template.model import Cell, Element, Passage, Table, label_key
from unabridged.template.refreshing.rows import NewRows

_Slots = Mapping[Element, Sequence[Slot]]


def is_by_line(table: Table, layout: TableLayout, rows: Sequence[Sequence[object]]) -> bool:
    """Whether these rows stand for stacked lines. One that has a whole stack in a cell stands for the table's row."""
    stacked = [row for row in table.rows[layout.first : layout.last] if stacks.stack_of(row)]
    labels = {label_key(text_of(row[0])) for row in stacked}
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    return bool(stacked) and not any("\n" in text or label_key(text) in labels for text in texts)


def unstacked(table: Table, layout: TableLayout, slots: _Slots) -> tuple[Table, TableLayout, _Slots]:
    """The table with each stacked line of its body as a row, its layout, and its slots by paragraph. For reading only.

    A slot keeps its id, and lies in a stand-in for its line.
    """
    found: dict[Element, Sequence[Slot]] = {
        p.element: slots.get(p.element, ()) for row in table.rows for cell in row for p in cell.passages
    }

    def alone(line: stacks.Line) -> Passage:
        passage, start, end = line
        own = Passage(replace(passage.element), passage.story, passage.text[start:end], ())
        around = found[passage.element]
        first, last = (bisect_left(around, at, key=lambda slot: slot.start) for at in (start, end))
        found[own.element] = [
            replace(slot, passage=own, start=slot.start - start, end=slot.end - start)
            for slot in around[first:last]
            if slot.passage is passage and slot.end <= end
        ]
        return own

    body: list[Sequence[Cell]] = []
    for row in table.rows[layout.first : layout.last]:
        stack = stacks.stack_of(row)
        for at in range(len(stack[0]) if stack else 0):
            cells = zip(row, stack, strict=True)
            body.append([cell._replace(passages=[*map(alone, lines[at : at + 1])]) for cell, lines in cells])
        body += [] if stack else [row]
    rows = [*table.rows[: layout.first], *body, *table.rows[layout.last :]]
    return replace(table, rows=rows), TableLayout(layout.first, layout.first + len(body)), found


def restacked(table: Table, layout: TableLayout, new: NewRows) -> NewRows:
    """Rows for the lines of `unstacked`, as rows of the table. One with a new label joins the stack above it."""
    homes: list[int | None] = []  # for each old line, the row that it is stacked in
    labels: list[str] = []
    for index, row in enumerate(table.rows[layout.first : layout.last]):
        stack = stacks.stack_of(row)
        labels += [line.text for line in stack[0]] if stack else [" ".join(map(text_of, row[:1]))]
        homes += [index] * len(stack[0]) if stack else [None]
    places = stacks.matched(labels, ["".join(row[:1]) for row in new.rows])
    home = next((homes[place] for place in places if place is not None), None)
    keys = [home := home if place is None else homes[place] for place in places]
    rows: list[Sequence[str]] = []
    for (key, _), group in groupby(zip(keys, new.rows, strict=True), lambda pair: (pair[0], len(pair[1]))):
        lines = [row for _, row in group]
        rows += lines if key is None else [["\n".join(column) for column in zip(*lines, strict=True)]]
    return NewRows(layout.first, new.last - len(labels) + layout.last - layout.first, rows)
