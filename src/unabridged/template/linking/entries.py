"""Words the result of matching as the entries of a values file: a link, or why there is none."""

import calendar
import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.linking.cells import CellIndex, Spot
from unabridged.template.linking.matching import Candidate, Matcher, Sought
from unabridged.template.literals import durations
from unabridged.template.model import AMOUNTS, Shape
from unabridged.template.values.links import link_to

Entry = dict[str, Any]

_LISTED_CANDIDATES = 5
#: A number in one of the first columns may be taken for its row's name.
_LABEL_COLUMNS = 3
#: Of a date or a text that more cells hold, no one cell is the source.
_MOST_HOLDERS = 64
_NAMES_A_TIME = re.compile(r"period|quarter|quartal|year|month|date|\bas (?:of|at)\b", re.IGNORECASE)


class Entries:
    """Makes the entries for a report's slots. `workbook` is the file that they name, if they can name it."""

    def __init__(self, index: CellIndex, matcher: Matcher, conventions: literals.Conventions, workbook: str) -> None:
        self._index, self._matcher, self._conventions, self._workbook = index, matcher, conventions, workbook
        self._figures: set[Spot] = set()

    def cells_holding(self, slot: Slot) -> Iterator[Spot]:
        """The cells that hold a slot's text, date or time. A period that only heads a row or a column is no value."""
        day = literals.quantity(slot.value, slot.shape, self._conventions) if slot.shape is Shape.DATE else None
        for key in (slot.value, *filter(None, [day, durations.seconds(slot.value)])):
            if len(spots := self._index.others.get(key, ())) <= _MOST_HOLDERS:
                yield from (spot for spot in spots if not (self._is_period(slot) and self._is_heading(spot)))

    def of(self, values: Sequence[Sought]) -> dict[str, Entry]:
        """An entry for each value, but for periods that no cell has. Slots that share a name get one between them."""
        amounts = (value for value in values if value.slot.shape in AMOUNTS)
        self._figures = {
            one.match.spot for value in amounts for one in ([value.chosen] if value.chosen else value.ranked())
        }
        groups = defaultdict(list)
        for value in values:
            groups[value.slot.bound or value.slot.id].append(value)
        entries: dict[str, Entry] = {}
        for group in groups.values():
            value = max(group, key=lambda one: one.chosen.probability if one.chosen else 0)
            entry = self._link(value.slot, value.chosen) if value.chosen else None
            if entry and all(self._reproduces(one.slot, value.chosen) for one in group if one is not value):
                entries.update((one.slot.id, entry) for one in group)
            else:
                entries.update((one.slot.id, self._unlinked(one)) for one in group if not self._is_period(one.slot))
        return entries

    def _is_period(self, slot: Slot) -> bool:
        """Whether a slot is a period, a year or the last day of a month."""
        if slot.shape is not Shape.DATE:
            return slot.shape is Shape.PERIOD
        day = literals.quantity(slot.value, slot.shape, self._conventions)
        if isinstance(day, datetime.date):
            return day.day == calendar.monthrange(day.year, day.month)[1]
        return bool(re.search(r"\b3[01]\b", slot.value))

    def _is_heading(self, spot: Spot) -> bool:
        sheet = self._index.book.sheets[spot.sheet]
        name = sheet.cells.get((spot.row, spot.column - 1))
        if name is None or not any(map(str.isalpha, name.shown)) or literals.is_one(name.shown):
            return True
        after = sheet.cells.get((spot.row, spot.column + 1))
        if after and (not isinstance(after.value, str) or literals.is_one(after.shown)):
            return True
        is_top = (spot.row - 1, spot.column) not in sheet.cells
        has_figures = spot._replace(row=spot.row + 1) in self._index.numbers
        return is_top and has_figures and not _NAMES_A_TIME.search(name.shown)

    def _link(self, slot: Slot, candidate: Candidate) -> Entry | None:
        """The entry for a cell, if a refresh from it gives the slot's own text."""
        return self._entry(slot, candidate) if self._reproduces(slot, candidate) else None

    def _entry(self, slot: Slot, candidate: Candidate) -> Entry:
        (spot, scale), book = candidate.match, self._index.book
        entry = {"workbook": self._workbook} if self._workbook else {}
        labels = book.sheets[spot.sheet].labels.of(spot.row, spot.column)
        names = [Spot(spot.sheet, cell.row, cell.column) for cell in (*labels.row, *labels.column)]
        before = (
            []
            if labels.row
            else [spot._replace(column=column) for column in range(1, min(spot.column, _LABEL_COLUMNS + 1))]
        )
        if not self._figures.isdisjoint([*names, *before]):
            entry["cell"] = self._index.address(spot)  # a label that is one of the report's figures will change
        else:
            entry |= link_to(book, book.sheets[spot.sheet], spot.row, spot.column)
        needs_scale = scale != 1 or (
            spot in self._index.numbers and self._text(slot, candidate, is_scaled=False) != slot.value
        )
        extra = {"scale": int(scale) if scale >= 1 else scale} if needs_scale else {}
        return entry | extra | ({"sign": -1} if candidate.is_negated else {})

    def _reproduces(self, slot: Slot, candidate: Candidate | None) -> bool:
        return candidate is not None and self._text(slot, candidate, is_scaled=True) == slot.value

    def _text(self, slot: Slot, candidate: Candidate, *, is_scaled: bool) -> str | None:
        """What a refresh writes from a cell, with or without a "scale". None if it refuses."""
        value = self._index.value(candidate.match.spot)
        if isinstance(value, Decimal):
            value = -value if candidate.is_negated else value
            value = literals.Scaled(value * Decimal(f"{candidate.match.scale:g}")) if is_scaled else value
        try:
            alone = slot.passage.text.strip() == slot.value
            return literals.in_form_of(slot.value, slot.shape, value, self._conventions, alone=alone).text
        except UsageError:
            return None

    def _unlinked(self, value: Sought) -> Entry:
        slot, ranked = value.slot, value.ranked()
        count = len({one.match.spot for one in ranked}) + value.unweighed
        if value.chosen:
            why = f"a refresh from its cell would not give {slot.value} in the same form"
        elif count > 1:
            why = f"{count} cells may be {slot.value}, and their labels don't settle which"
        elif ranked:
            why = f"one cell may be {slot.value}, but too little shows that it means the same"
        elif ranked := self._matcher.near_misses(value):
            why = f"no cell rounds to {slot.value}, though one comes near"
        else:
            why = f"no cell has {slot.value}"
        return {"unlinked": why, "candidates": [self._entry(slot, one) for one in ranked[:_LISTED_CANDIDATES]]}
