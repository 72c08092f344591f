"""What the numbers in a formula's tokens refer to: sheets, names and tables, in this workbook and in others."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from unabridged.errors import DamagedError

T = TypeVar("T")

_PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")
_LIKE_A_CELL = re.compile(r"[A-Z]{1,3}[0-9]+|R[0-9]*(?:C[0-9]*)?|C[0-9]*", re.IGNORECASE)
# [MS-XLSB] 2.5.97.53, PtgRowType
_TABLE_ROWS = {
    0x01: ["#All"], 0x02: ["#Headers"], 0x04: ["#Data"], 0x06: ["#Headers", "#Data"], 0x08: ["#Totals"],
    0x0C: ["#Data", "#Totals"], 0x10: ["#This Row"],
}  # fmt: skip


class Book(NamedTuple):
    #: As in .xlsx, "[1]" stands for the first linked workbook. It is empty for this workbook and for add-ins.
    prefix: str
    sheets: Sequence[str]
    names: list[str]


class TableNames(NamedTuple):
    name: str
    columns: list[str]


@dataclass
class Scope:
    own: Book
    books: list[Book] = field(default_factory=list)
    #: The ranges of sheets that tokens refer to ([MS-XLS] 2.5.344): a place in `books`, and a first and last sheet.
    ranges: list[tuple[int, int, int]] = field(default_factory=list)
    #: The sheet of each name that belongs to one, by the name's number from 1.
    homes: dict[int, int] = field(default_factory=dict)
    tables: Callable[[], Mapping[int, TableNames]] = dict

    def sheets(self, place: int) -> str:
        book, first, last = nth(self.ranges, place)
        return qualifier(nth(self.books, book), first, last)

    def name(self, place: int, number: int) -> str:
        book = nth(self.books, nth(self.ranges, place)[0])
        if book is self.own and number in self.homes:
            return qualifier(book, self.homes[number], self.homes[number]) + nth(book.names, number - 1)
        return (f"{book.prefix}!" if book.prefix else "") + nth(book.names, number - 1)

    def table(self, id: int, rows: int, columns: Sequence[int]) -> str:
        if (table := self.tables().get(id)) is None:
            raise DamagedError("the formula refers to a table that the workbook lacks")
        items = [f"[{item}]" for item in _TABLE_ROWS.get(rows, ())]
        if named := [re.sub(r"[][#']", r"'\g<0>", nth(table.columns, column)) for column in columns]:
            items.append(":".join(f"[{name}]" for name in named))
        return table.name + (items[0] if len(items) == 1 and len(named) < 2 else f"[{','.join(items)}]")


def qualifier(book: Book, first: int, last: int) -> str:
    """What stands before a cell on another sheet, such as 'Q1 costs'!"""
    if not (0 <= first < len(book.sheets) and 0 <= last < len(book.sheets)):
        return f"{book.prefix}#REF!"
    names = [book.sheets[at] for at in dict.fromkeys([first, last])]
    text = book.prefix + ":".join(names)
    if all(_PLAIN_NAME.fullmatch(name) and not _LIKE_A_CELL.fullmatch(name) for name in names):
        return f"{text}!"
    return "'" + text.replace("'", "''") + "'!"


def nth(items: Sequence[T], place: int) -> T:
    if not 0 <= place < len(items):
        raise DamagedError("the formula refers to a sheet or name that the workbook lacks")
    return items[place]
