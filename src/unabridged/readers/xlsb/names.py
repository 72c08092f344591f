"""Defined names (BrtName) and the names of tables (BrtBeginList), which formulas use in place of addresses."""

from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.readers.families.sheets.binary import reference
from unabridged.readers.families.sheets.formula_tokens import formula_text
from unabridged.readers.xlsb.workbook import Workbook

#: Where the name starts in a BrtName. Its formula follows it.
_NAME_AT = 9


def names(book: Workbook) -> dict[str, str]:
    return dict([*_defined(book), *_tables(book)])


def _defined(book: Workbook) -> Iterator[tuple[str, str]]:
    scope, sheets = book.scope, dict(enumerate(book.scope.own.sheets))
    bodies = (body for type, body in book.records if type == parts.NAME)
    for number, (name, body) in enumerate(zip(scope.own.names, bodies, strict=False), 1):
        if not name.startswith("_xlnm."):  # print areas and filters
            fields = parts.fields(body, _NAME_AT)
            fields.string()
            sheet = sheets.get(scope.homes.get(number, -1))
            yield f"{sheet}!{name}" if sheet else name, formula_text(fields, scope, (1, 1), {}).removeprefix("=")


def _tables(book: Workbook) -> Iterator[tuple[str, str]]:
    package = book.package
    for tab in book.tabs:
        quoted = tab.name.replace("'", "''")
        with suppress(DamagedError):  # a table's definition is not content
            for part in package.related(tab.part, "table") if tab.part else ():
                for body in (body for type, body in parts.records(package, part) if type == parts.TABLE):
                    top, bottom, left, right, id = parts.fields(body).unpack("<4I4xI")
                    if table := book.scope.tables().get(id):
                        yield table.name, f"'{quoted}'!{reference(top, bottom, left, right)}"
