"""The names, tables and linked workbooks that formulas refer to by number ([MS-XLSB] 2.2.7)."""

import struct
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.formula_tokens.scope import Book, Scope, TableNames

_IS_BUILT_IN = 0x20
# Where the strings start in BrtBeginList and BrtBeginListCol.
_TABLE_NAMES_AT, _COLUMN_NAMES_AT = 64, 24


def read_scope(package: Package, records: Iterable[tuple[int, bytes]], sheets: Mapping[str, str]) -> Scope:
    """`records` are the workbook part's, and `sheets` has each sheet's part by its name."""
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
    """Of an inner name and the one that people see, either of which may be missing."""
    fields = parts.fields(body, at)
    inner = fields.string()
    return fields.string() or inner
