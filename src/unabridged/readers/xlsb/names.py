"""The defined names, tables and linked workbooks that formulas refer to ([MS-XLSB] 2.2.7)."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.binary import bounds
from unabridged.readers.families.sheets.formula_cells import table_names
from unabridged.readers.families.sheets.formula_tokens import Book, Scope, TableNames, formula_text

#: Where the name starts in a BrtName. Its formula follows it.
_NAME_AT = 9

_IS_BUILT_IN = 0x20
# Where the strings start in BrtBeginList and BrtBeginListCol.
_TABLE_NAMES_AT, _COLUMN_NAMES_AT = 64, 24


def defined_names(records: Iterable[tuple[int, bytes]], scope: Scope) -> Iterator[tuple[str, str]]:
    """Each defined name (BrtName), with what it refers to."""
    sheets = dict(enumerate(scope.own.sheets))
    bodies = (body for type, body in records if type == parts.NAME)
    for number, (name, body) in enumerate(zip(scope.own.names, bodies, strict=False), 1):
        if not name.startswith("_xlnm."):  # print areas and filters
            fields = parts.fields(body, _NAME_AT)
            fields.string()
            sheet = sheets.get(scope.homes.get(number, -1))
            yield f"{sheet}!{name}" if sheet else name, formula_text(fields, scope, (1, 1), {}).removeprefix("=")


def table_ranges(package: Package, sheets: Mapping[str, str], scope: Scope) -> Iterator[tuple[str, str]]:
    """Each table's name (BrtBeginList), and the names of its parts, with their ranges."""
    for name, sheet in sheets.items():
        with suppress(DamagedError):  # a table's definition is not content
            for part in package.related(sheet, "table") if sheet else ():
                for body in (body for type, body in parts.records(package, part) if type == parts.TABLE):
                    top, bottom, left, right, id, headers, totals = parts.fields(body).unpack("<4I4x3I")
                    if table := scope.tables().get(id):
                        cells = bounds(top, bottom, left, right)
                        yield from table_names(name, table.name, cells, headers, totals, table.columns).items()


def read_scope(package: Package, records: Iterable[tuple[int, bytes]], sheets: Mapping[str, str]) -> Scope:
    """What formulas refer to by number. `records` are the workbook part's, and `sheets` has each sheet's part."""
    scope = Scope(Book("", list(sheets), []), tables=cache(partial(_tables, package, sheets.values())))
    others = 0
    with suppress(DamagedError):  # a formula that needs the rest has no text
        for type, body in records:
            fields = parts.fields(body)
            if type == parts.NAME:
                (flags, home), name = fields.unpack("<Ixi"), fields.string()
                scope.own.names.append("_xlnm." + name.removeprefix("_xlnm.") if flags & _IS_BUILT_IN else name)
                if home >= 0:
                    scope.homes[len(scope.own.names)] = home
            elif type in (parts.THIS_BOOK, parts.THIS_SHEET):
                scope.books.append(scope.own)
            elif type == parts.ADD_IN:
                scope.books.append(Book("", [], []))
            elif type == parts.ADD_IN_NAME and scope.books:
                scope.books[-1].names.append(fields.string())
            elif type == parts.OTHER_BOOK:
                others += 1
                scope.books.append(_linked_book(package, fields.string(), f"[{others}]"))
            elif type == parts.EXTERN_SHEET:
                scope.ranges += struct.iter_unpack("<Iii", fields.take(12 * fields.number(4)))
    return scope


def _linked_book(package: Package, id: str, prefix: str) -> Book:
    sheets: list[str] = []
    names: list[str] = []
    link = package.relationships(package.main).get(id)
    with suppress(DamagedError):
        for type, body in parts.records(package, link.target) if link else ():
            fields = parts.fields(body)
            if type == parts.OTHER_SHEETS:
                sheets += [fields.string() for _ in range(fields.number(4))]
            elif type == parts.OTHER_NAME:
                names.append(fields.string())
    return Book(prefix, sheets, names)


def _tables(package: Package, sheets: Iterable[str]) -> dict[int, TableNames]:
    tables: dict[int, TableNames] = {}
    for sheet in sheets:
        with suppress(DamagedError):
            for part in package.related(sheet, "table"):
                columns: list[str] = []
                for type, body in parts.records(package, part):
                    if type == parts.TABLE:
                        tables[parts.fields(body, 20).number(4)] = TableNames(_shown(body, _TABLE_NAMES_AT), columns)
                    elif type == parts.TABLE_COLUMN:
                        columns.append(_shown(body, _COLUMN_NAMES_AT))
    return tables


def _shown(body: bytes, at: int) -> str:
    """The name that people see, or else the internal one that precedes it."""
    fields = parts.fields(body, at)
    inner = fields.string()
    return fields.string() or inner
