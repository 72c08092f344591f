"""The kinds of value that a values file can hold, before they are matched to a report."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from unabridged.template.model import ChartData
from unabridged.template.values.moves import Moves

Scalar = str | Decimal | datetime.date
#: What numbers are multiplied by: one factor for all, one for each column, or none.
Scale = Decimal | Sequence[Decimal | None] | None


class SlotRow(NamedTuple):
    """A value from a row of the list that `slots` writes. It supplies nothing if it is unchanged."""

    value: Scalar
    #: Whether it is a sheet's text, which may spell a number or date, and which a spreadsheet may have reformatted.
    loose: bool = False
    #: Whether the encoding of its file was guessed.
    is_guessed: bool = False


class Rows(NamedTuple):
    """A table's new body."""

    rows: Sequence[Sequence[Scalar]]


class Range(NamedTuple):
    """Cells of a workbook, for a table or a chart."""

    rows: Sequence[Sequence[Scalar]]
    #: The address of the first cell, if that is empty, as a chart's may be.
    empty_corner: str = ""
    scale: Scale = None


class Picture(NamedTuple):
    """The bytes of a new image file."""

    data: bytes


@dataclass(frozen=True, slots=True)
class Constant:
    """The mark of a value that stays as it is, from one report to the next."""


class Sign(NamedTuple):
    """What a word of direction follows. A string is a slot's id."""

    value: str | Decimal
    #: Whether `value` is itself a change. If not, it is compared with `base`, or else with the slot's old value.
    is_change: bool
    base: str | Decimal | None = None
    #: The words for a rise and for a fall, if they are not the usual pair.
    words: tuple[str, str] | None = None

    def renamed(self, ids: dict[str, str]) -> "Sign":
        value = ids.get(self.value, self.value) if isinstance(self.value, str) else self.value
        return self._replace(
            value=value, base=ids.get(self.base, self.base) if isinstance(self.base, str) else self.base
        )


Value = Sign | Constant | Scalar | SlotRow | Rows | Range | ChartData | Picture


@dataclass(slots=True)
class Values:
    """All that a values file gives, by id."""

    given: dict[str, Value] = field(default_factory=dict)
    #: Why an id's value can't be used. These wait for the plan, so that all faults are told at once.
    faults: dict[str, str] = field(default_factory=dict)
    #: The values file, and those that it points at.
    files: set[Path] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    #: The ids whose entries have `"sign": -1`.
    negated: set[str] = field(default_factory=set)
    #: How links moved from the cells that they were made for.
    moves: Moves = field(default_factory=Moves)

    def add(self, id: str, value: Value) -> None:
        if self.given.setdefault(id, value) != value:
            self.faults[id] = "it is given twice, with different values. Keep one."
