"""A document's tables as SQL sees them: their names, their columns, and what a citation of each must say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from unabridged.coverage.ledger import Status
from unabridged.model import Doubt, Omission

#: The columns that every table has after its own.
ADDRESS, TOTAL = "_address", "_total"
#: The table of tables.
CATALOGUE = "_tables"
CATALOGUE_COLUMNS = ("name", "address", "caption", "notes", "rows", "columns", "labels")
TEXT, MIXED, DATES = "text", "mixed", ("date", "datetime")


@dataclass(frozen=True, slots=True)
class QueryColumn:
    """A column, with enough of its values to write a condition on it."""

    name: str
    type: str
    #: Its first distinct values.
    samples: Sequence[str | int | float]
    #: Whether it has other values too.
    has_more: bool
    #: For a mixed column, the name of the column that has its numbers.
    numbers: str = ""
    #: Whether it is text that always casts exactly to an integer, as `007` does.
    is_digits: bool = False


@dataclass(frozen=True, slots=True)
class QueryTable:
    """A table that SQL can name."""

    name: str
    address: str
    caption: str
    #: What the document says of it, such as "in millions".
    notes: Sequence[str]
    doubts: Sequence[Doubt]
    row_count: int
    total_count: int
    columns: Sequence[QueryColumn]


@dataclass(frozen=True, slots=True)
class Catalogue:
    """A document's tables, the losses among which there may be others, and the verdict on the reading."""

    tables: Sequence[QueryTable]
    unread: Sequence[Omission]
    status: Status

    def to_dict(self) -> dict[str, Any]:
        """The catalogue in the form that `unabridged schema` describes."""
        from unabridged.render import json, schema

        return json.published(schema.Catalogue, self)


@dataclass(frozen=True, slots=True)
class Database:
    """A document's tables as the bytes of a SQLite database."""

    catalogue: Catalogue
    image: bytes


def quoted(name: str) -> str:
    """A name as SQL writes it."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """A text as SQL writes it."""
    return "'" + text.replace("'", "''") + "'"


def folded(name: str) -> str:
    """A name as SQLite compares it, which ignores the case of ASCII letters alone."""
    return name.lower() if name.isascii() else re.sub("[A-Z]+", lambda match: match[0].lower(), name)


def listed(items: Sequence[str], most_chars: int) -> str:
    """The first item and as many more as fit, and how many are left."""
    count = max(sum(end <= most_chars for end in accumulate(len(item) + 2 for item in items)), 1)
    return first_of(items, count)


def first_of(items: Sequence[str], count: int) -> str:
    """So many items, and how many are left: "a, b and 3 more"."""
    return ", ".join(items[:count]) + (f" and {len(items) - count:,} more" if len(items) > count else "")
