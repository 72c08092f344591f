"""The stretches of text that an index holds, and what it knows of each."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

#: A stretch of a text with a role of its own: start, end, role.
Stretch = tuple[int, int, str]


class Layer(NamedTuple):
    """Which flags a text needs to be shown, and whether it is a second reading of text that is indexed already."""

    all: bool = False
    changes: bool = False
    second: bool = False


class Scope(Struct, array_like=True, frozen=True):
    headings: tuple[str, ...] = ()
    page_label: str = ""
    doubt: str = ""


class Passage(Struct, array_like=True, gc=False):
    address: str
    scope: int  # its place among the index's scopes
    role: str
    ocr: bool


class Prose(Passage, tag=0):
    """In a text file, `line` is the number of the first line, and `address` what comes before the L."""

    line: int = 0
    stretches: Sequence[Stretch] = ()
    #: A second reading counts only where it touches one of its stretches, and only if this text has no match.
    first_reading: str = ""


class Rows(Passage, tag=1):
    """Rows of a table, or of the sheet named by `address` if there are `columns`."""

    numbers: Sequence[int]  # zeros where rows have no addresses
    header: Sequence[str]
    columns: Sequence[int] = ()
    #: With the number of the row in this passage, and of the cell in the row.
    stretches: Sequence[tuple[int, int, Stretch]] = ()
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    #: Down to this row, a bare cell address may lead to an earlier region of the sheet.
    shared_rows: int = 0
