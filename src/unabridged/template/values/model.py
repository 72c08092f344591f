"""The kinds of value that a values file can hold, before they are matched to a report."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from unabridged.template.model import ChartData
from unabridged.template.values.label_text import Period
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
    scale: Scale = None
    #: Whether a table's rows, or a chart's categories, run across the sheet.
    is_turned: bool = False
    is_negated: bool = False


class Pieces(NamedTuple):
    """Ranges that together feed one table or chart."""

    ranges: Sequence[Range]
    is_turned: bool = False


class Heading(NamedTuple):
    """The label of a sheet's row or column, and its period if periods run that way."""

    text: str
    period: Period | None


class LinkedPiece(NamedTuple):
    """Some of a table's columns or a chart's series, scaled, and turned as the report has them."""

    rows: Sequence[Heading]
    #: By the column's place after the labels, or the series' place, counted from 0.
    columns: Mapping[int, Heading]
    cells: Sequence[Sequence[Scalar]]
    #: Whether named rows may come and go.
    is_list: bool
    #: Whether its periods may be more or fewer than before.
    grows: bool


class LinkedRange(NamedTuple):
    """The figures that a table's or a chart's link leads to."""

    pieces: Sequence[LinkedPiece]
    #: The report's wording for labels of the sheet.
    names: Mapping[str, str]
    keeps_order: bool
    feeds_headers: bool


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


Value = Sign | Constant | Scalar | SlotRow | Rows | Range | Pieces | LinkedRange | ChartData | Picture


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
