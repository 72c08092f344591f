"""A table as data: named columns of typed values."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from unabridged.model import Doubt, Omission

Value = str | int | float | bool | datetime.date | None


class ColumnType(StrEnum):
    """What a column's values are. Any of them may be None."""

    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"
    MIXED = "mixed"  # numbers among other things, all kept as text


@dataclass(frozen=True)
class DataTable:
    """One table of a document, without its titles, header rows and notes."""

    name: str
    address: str
    caption: str
    columns: list[str]
    types: list[ColumnType]
    #: A list for each column.
    values: Sequence[Sequence[Value]] = field(repr=False)
    #: For each row, where to cite it, and whether it is a total or a subtotal.
    addresses: Sequence[str] = field(repr=False)
    totals: Sequence[bool] = field(repr=False)
    #: For each mixed column, a further one that has its numbers alone, by a name such as `Amount_number`.
    numbers: Mapping[str, Sequence[Value]] = field(repr=False)
    #: What one must know to use the values: their units, the notes under the table, and how they were read.
    notes: Sequence[str] = ()
    doubts: Sequence[Doubt] = ()
    #: What was lost in the table or in its sheet.
    omissions: Sequence[Omission] = ()

    @cached_property
    def rows(self) -> list[tuple[Value, ...]]:
        return list(zip(*self.values, strict=True))
