"""Matches values to a report's slots and objects, and plans what is to change. Nothing is patched here."""

import datetime
import difflib
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import Word, former_ids, named_words
from unabridged.template.literals import Scaled, scales
from unabridged.template.model import ChartData, Element, Report, Table
from unabridged.template.refreshing import stacked
from unabridged.template.refreshing.grids import FigureGrid
from unabridged.template.refreshing.inferring import Inferred, infer_texts
from unabridged.template.refreshing.linked import linked_chart
from unabridged.template.refreshing.linked_tables import linked_table
from unabridged.template.refreshing.ranges import chart_from, rows_from
from unabridged.template.refreshing.rows import NewRows, formatted_rows, without_ends
from unabridged.template.refreshing.wording import Binder, Wording
from unabridged.template.values import Values
from unabridged.template.values.model import (
    Constant,
    LinkedRange,
    Picture,
    Pieces,
    Range,
    Rows,
    Scalar,
    Sign,
    SlotRow,
    Value,
)
from unabridged.template.values.sheet import new_value

#: After this many comparisons of ids, the nearest is sought only among its neighbours in sorted order.
_COMPARISONS, _NEIGHBOURS = 20_000, 3


class ValuesError(UsageError):
    """The values do not fit the report. `problems` has a line for each fault."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(" ".join(problems))
        self.problems = problems


@dataclass(eq=False)
class Plan:
    """The new texts, rows, chart data and pictures of a refresh."""

    inventory: Inventory
    #: By id, the final text of each slot that is supplied, whether or not it differs.
    texts: dict[str, str] = field(default_factory=dict)
    rows: dict[Table, NewRows] = field(default_factory=dict)
    charts: dict[Element, ChartData] = field(default_factory=dict)
    pictures: dict[Element, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    #: The cells that give way to new rows, each with its table's id.
    dropped: dict[Element, str] = field(default_factory=dict)
    #: The ids that are marked constant.
    constants: set[str] = field(default_factory=set)
    inferred: Inferred = field(default_factory=Inferred)
    wording: Wording = field(default_factory=Wording)
    #: By id, the quantity that was given, before it was rounded to the slot's form.
    exact: dict[str, Decimal] = field(default_factory=dict)
    #: The ids whose numbers were given with their signs reversed.
    negated: set[str] = field(default_factory=set)
    #: The ids whose links stayed in their period, while the report moved on.
    unmoved: set[str] = field(default_factory=set)

    @cached_property
    def conventions(self) -> literals.Conventions:
        return literals.Conventions.learn((slot.value, slot.shape) for slot in self.inventory.slots)

    @cached_property
    def changed(self) -> list[Slot]:
        """The slots and bound words that get another text, in the report's order."""
        found = [s for s in (*self.inventory.slots, *self.wording.words) if self.texts.get(s.id, s.value) != s.value]
        if self.wording.words:
            order = {passage: at for at, passage in enumerate(dict.fromkeys(slot.passage for slot in found))}
            found.sort(key=lambda slot: (order[slot.passage], slot.start))
        return found

    def dropped_by(self, element: Element | None) -> str:
        """The id of the table whose new rows take this element's place, or nothing."""
        while self.dropped and element is not None:
            if element in self.dropped:
                return self.dropped[element]
            element = element.parent
        return ""


def plan(report: Report, values: Values, names: Sequence[str] = (), period: str | None = None) -> Plan:
    """Plan a refresh. Raises `ValuesError`, with every fault at once."""
    found = Inventory(report, names)
    found.admit({id: value.value if isinstance(value, SlotRow) else value for id, value in values.given.items()})
    return _Planner(report, found).plan(values, period)


class _Planner:
    def __init__(self, report: Report, found: Inventory) -> None:
        self._report, self._inventory, self._plan = report, found, Plan(found)
        self._slots = {slot.id: slot for slot in found.slots}
        self._bound: dict[str, tuple[Slot, Scalar]] = {}
        self._objects: dict[str, Element] = {}
        self._signs: dict[str, Sign] = {}
        self._faults: dict[str, str] = {}
        self._comparisons = 0
        self._linked: dict[str, tuple[Table, LinkedRange]] = {}
        #: The slots of a header or a total that a table's rows have values for, each after the table's id.
        self._ends: list[tuple[str, Slot, Scalar]] = []

    def plan(self, values: Values, period: str | None) -> Plan:
        self._faults.update(values.faults)
        self._plan.notes += values.notes
        self._plan.links += values.moves.lines()
        for id, value in self._renamed(values.given):
            try:
                self._take(id, value)
                if id in values.moves.labelled and id in self._plan.exact:
                    self._check_scale(self._slots[id])
            except UsageError as error:
                self._faults.setdefault(id, str(error))
        self._fill_tables()
        self._faults.update(self._conflicts())
        self._spread_bound()
        self._plan.negated = values.negated
        if not self._faults:
            self._infer(period)
            self._bind_words()
        if self._faults:
            raise ValuesError([f"{id}: {fault}" for id, fault in self._faults.items()])
        if step := self._plan.inferred.step:
            self._plan.notes += values.moves.check(step.old, step.new)
            self._plan.unmoved = values.moves.unmoved if step.months else set()
        return self._plan

    def _check_scale(self, slot: Slot) -> None:
        """Refuse a jump in a linked value. A link's scale is that of the old workbook, so it excuses none."""
        old, new = literals.quantity(slot.value, slot.shape, self._plan.conventions), self._plan.exact[slot.id]
        if isinstance(old, Decimal) and scales.factor(old, new) >= scales.JUMP:
            raise UsageError(
                f"its link turns {slot.value} into {self._plan.texts[slot.id]}. If the sheet's unit has changed, "
                'mend its "scale". If the value is right, give its "cell" and "scale" without labels.'
            )

    def _renamed(self, given: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
        """The entries, under the ids that their slots have since a bound word's article changed."""
        is_bound = any(isinstance(value, Sign) for value in given.values())
        former = (
            former_ids(self._inventory, self._words)
            if is_bound and given.keys() - self._known - self._words.keys()
            else {}
        )
        former = {old: new for old, new in former.items() if old not in self._slots}
        for id, value in given.items():
            yield former.get(id, id), value.renamed(former) if isinstance(value, Sign) else value

    def _bind_words(self) -> None:
        if not self._signs:
            return
        binder = Binder(self._plan)
        for id, sign in self._signs.items():
            try:
                binder.bind(self._words[id], sign)
            except UsageError as error:
                self._faults[id] = str(error)
        binder.follow_repeats()

    def _infer(self, period: str | None) -> None:
        plan = self._plan
        left = [s for s in self._inventory.slots if s.id not in plan.texts and not plan.dropped_by(s.passage.element)]
        if period is not None or (left and plan.texts):
            plan.inferred = infer_texts(self._inventory, plan.conventions, plan.texts, self._plan.exact, left, period)
            plan.texts |= plan.inferred.texts

    def _take(self, id: str, value: Value) -> None:
        if isinstance(value, Constant) and id in self._known:
            self._take_constant(id)
        elif slot := self._slots.get(id):
            self._take_slot(slot, value)
        elif table := self._inventory.tables.get(id):
            self._take_table(id, table, value)
        elif chart := self._inventory.charts.get(id):
            self._take_chart(id, chart, value)
        elif picture := self._inventory.pictures.get(id):
            if not isinstance(value, Picture):
                raise UsageError('that is the wrong shape for a picture. Give {"picture": FILE}.')
            self._plan.pictures[picture], self._objects[id] = value.data, picture
        elif id in self._words:
            if not isinstance(value, Sign):
                raise UsageError('that is the wrong shape for a word of direction. Give "sign_of", or "from" and "to".')
            self._signs[id] = value
        else:
            raise UsageError(f"unknown id. {self._nearest(id)}")

    def _take_constant(self, id: str) -> None:
        """Keep a slot, a chart, a picture or all of a table as it is."""
        self._plan.constants.add(id)
        if slot := self._slots.get(id):
            for one in (
                [other for other in self._inventory.slots if other.bound == slot.bound] if slot.bound else [slot]
            ):
                self._plan.texts.setdefault(one.id, one.value)
        elif table := self._inventory.tables.get(id):
            for passage in (passage for row in table.rows for cell in row for passage in cell.passages):
                for slot in self._in_passage.get(passage.element, ()):
                    self._plan.texts.setdefault(slot.id, slot.value)

    def _take_slot(self, slot: Slot, value: Value | None) -> None:
        if isinstance(value, SlotRow):
            value, note = new_value(value, slot.value, slot.shape, self._plan.conventions)
            self._note(slot.id, note)
        if value is None:
            return
        if not isinstance(value, str | Decimal | datetime.date):
            raise UsageError(f"that is the wrong shape for the {slot.shape} {slot.value!r}. Give it one value.")
        self._form(slot, value)
        if slot.bound:
            first, given = self._bound.setdefault(slot.bound, (slot, value))
            if given != value and not self._agree(first, slot):
                raise UsageError(f"it shares the name {slot.bound} with {first.id}, whose value differs. Give one.")

    def _agree(self, *slots: Slot) -> bool:
        texts = {self._plan.texts[slot.id] for slot in slots}
        meanings = {literals.quantity(text, slots[0].shape, self._plan.conventions) or text for text in texts}
        return len(meanings) == 1

    def _form(self, slot: Slot, value: Scalar) -> None:
        alone = not isinstance(value, str) and slot.passage.text.strip() == slot.value
        text, note = literals.in_form_of(slot.value, slot.shape, value, self._plan.conventions, alone=alone)
        self._note(slot.id, note)
        self._plan.texts[slot.id] = text
        if isinstance(value, Decimal):
            literals.check_move(slot.value, slot.shape, value, self._plan.conventions)
            meant = literals.unscaled(slot.value, slot.shape, value, self._plan.conventions)
            self._plan.exact[slot.id] = (
                value.quantity if meant is None and isinstance(value, Scaled) else meant or value
            )

    def _take_table(self, id: str, table: Table, value: Value) -> None:
        if isinstance(value, LinkedRange):
            self._linked[id] = table, value
            return
        if not isinstance(value, Rows | Range | Pieces):
            raise UsageError('that is the wrong shape for a table. Give "rows", or a "workbook" and a "range".')
        layout = self._inventory.layouts[table]
        self._objects[id] = table.element
        self._plan.dropped.update((cell.element, id) for row in table.rows[layout.first : layout.last] for cell in row)
        rows = value.rows if isinstance(value, Rows) else rows_from(value)
        rows, ends, notes = without_ends(table, layout, rows, self._in_passage)
        self._ends += [(id, *pair) for pair in ends]
        self._plan.notes += [f"{id}: {note}" for note in notes]
        if stacked.is_by_line(table, layout, rows):
            lines, body, slots = stacked.unstacked(table, layout, self._in_passage)
            new, notes = formatted_rows(lines, body, rows, slots, self._plan.conventions)
            new = stacked.restacked(table, layout, new)
        else:
            new, notes = formatted_rows(table, layout, rows, self._in_passage, self._plan.conventions)
        self._plan.rows[table] = new
        for note in notes:
            self._note(id, note)

    def _fill_tables(self) -> None:
        """Fill the cells that ranges feed. That comes last, because a cell's own entry holds over a range."""
        for id, slot, value in self._ends:
            try:
                if slot.id not in self._plan.texts:
                    self._take_slot(slot, value)
            except UsageError as error:
                self._faults.setdefault(id, f"{slot.id}: {error}")
        for id, (table, linked) in self._linked.items():
            try:
                self._take_linked(id, table, linked)
            except UsageError as error:
                self._faults.setdefault(id, str(error))

    def _take_linked(self, id: str, table: Table, linked: LinkedRange) -> None:
        plan, grid = self._plan, FigureGrid(table, self._inventory.layouts[table], self._in_passage)
        texts, rows, notes = linked_table(linked, grid, plan.conventions, plan.texts)
        plan.notes += [f"{id}: {note}" for note in notes]
        for slot, text in texts.items():
            plan.texts.setdefault(slot.id, text)
        if rows:
            plan.rows[table] = rows
            for cell in (cell for row in table.rows[rows.first : rows.last] for cell in row):
                plan.dropped[cell.element] = id
                for slot in grid.slots_in(cell):
                    plan.texts.pop(slot.id, None)

    def _take_chart(self, id: str, chart: Element, value: Value) -> None:
        old = self._report.chart(chart)  # refuses one that can't be refreshed
        if isinstance(value, Range | Pieces):
            value = chart_from(value, old)
        elif isinstance(value, LinkedRange):
            value, notes = linked_chart(value, old, self._plan.conventions)
            self._plan.notes += [f"{id}: {note}" for note in notes]
        if not isinstance(value, ChartData):
            raise UsageError('that is the wrong shape for a chart. Give "categories" and "series", or a "range".')
        self._plan.charts[chart], self._objects[id] = value, chart

    def _conflicts(self) -> Iterator[tuple[str, str]]:
        if self._plan.dropped:
            elements = {id: self._slots[id].passage.element for id in self._plan.texts} | self._objects
            for id, element in elements.items():
                if table := self._plan.dropped_by(element):
                    yield id, f"it conflicts with the rows given for {table}, which replace it. Give one or the other."

    def _spread_bound(self) -> None:
        for slot in self._inventory.slots if self._bound else ():
            is_open = slot.bound in self._bound and slot.id not in self._plan.texts
            if is_open and not self._plan.dropped_by(slot.passage.element):
                try:
                    self._form(slot, self._bound[slot.bound][1])
                except UsageError as error:
                    self._faults.setdefault(slot.id, str(error))

    def _note(self, id: str, note: str) -> None:
        if note:
            self._plan.notes.append(f"{id}: {note}")

    @cached_property
    def _in_passage(self) -> dict[Element, list[Slot]]:
        slots: dict[Element, list[Slot]] = {}
        for slot in self._inventory.slots:
            slots.setdefault(slot.passage.element, []).append(slot)
        return slots

    @cached_property
    def _words(self) -> dict[str, Word]:
        return named_words(self._report, self._inventory)

    @cached_property
    def _known(self) -> set[str]:
        return {*self._slots, *self._inventory.tables, *self._inventory.charts, *self._inventory.pictures}

    @cached_property
    def _ids(self) -> list[str]:
        return sorted([*self._known, *self._words])

    def _nearest(self, id: str) -> str:
        ids = self._ids
        if self._comparisons > _COMPARISONS:
            at = bisect_left(ids, id)
            ids = ids[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
        self._comparisons += len(ids)
        near = difflib.get_close_matches(id, ids, 1) or difflib.get_close_matches(id, ids, 1, 0)
        return f"The nearest is {near[0]}." if near else "The report has no slots."
