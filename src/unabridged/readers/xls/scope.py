"""The names and linked workbooks that formulas refer to by number ([MS-XLS] 2.2.7)."""

import struct
from collections.abc import Iterable
from contextlib import suppress

from unabridged.containers.biff import types
from unabridged.containers.biff.fields import BIFF8, Fields
from unabridged.containers.biff.stream import Record, Stream
from unabridged.errors import DamagedError
from unabridged.readers.shared.formula_tokens.scope import Book, Scope

_THIS_BOOK, _ADD_IN = 0x0401, 0x3A01
_IS_BUILT_IN = 0x20
_BUILT_IN_NAMES = """
    Consolidate_Area Auto_Open Auto_Close Extract Database Criteria Print_Area Print_Titles Recorder Data_Form
    Auto_Activate Auto_Deactivate Sheet_Title _FilterDatabase
    """.split()  # noqa: SIM905
_NAME_AT = {2: 5, 3: 6, 4: 6}
_LINKS = (types.SUP_BOOK, types.EXTERN_SHEET, types.EXTERN_NAME, types.EXTERN_NAME_3)
# The first character of an Excel 5 link: a sheet of this workbook, this workbook, or the add-ins.
_OWN_SHEET, _OWN_BOOK, _OLD_ADD_IN = "\x03", "\x04", ":"
_UNREADABLE = "#NAME?"


def workbook_scope(stream: Stream, sheets: list[str]) -> Scope:
    found = stream.globals
    names = [_name(stream.fields(record)) for type in (types.NAME, types.NAME_3) for record in found.get(type, ())]
    scope = Scope(Book("", sheets, names))
    if stream.version == BIFF8:
        homes = (int.from_bytes(stream.body(record)[8:10], "little") for record in found.get(types.NAME, ()))
        scope.homes = {number: home - 1 for number, home in enumerate(homes, 1) if home}
        _link(stream, scope, (record for type in _LINKS for record in found.get(type, ())))
    return scope


def sheet_scope(stream: Stream, scope: Scope, found: dict[int, list[Record]]) -> Scope:
    """Before BIFF8, each sheet has its own list of links."""
    if stream.version != BIFF8:
        scope = Scope(scope.own)
        _link(stream, scope, (record for type in _LINKS for record in found.get(type, ())))
    return scope


def _name(fields: Fields) -> str:
    try:
        flags, count = fields.unpack("<HxB")
        fields.at = _NAME_AT.get(fields.version, 14)
        name = fields.characters(count)
    except DamagedError:
        return _UNREADABLE
    if flags & _IS_BUILT_IN and len(name) == 1 and ord(name) < len(_BUILT_IN_NAMES):
        return "_xlnm." + _BUILT_IN_NAMES[ord(name)]
    return name


def _link(stream: Stream, scope: Scope, records: Iterable[Record]) -> None:
    others = 0
    with suppress(DamagedError):  # a formula that needs the rest has no text
        for record in sorted(records, key=lambda record: record.start):
            fields = stream.fields(record)
            if record.type == types.SUP_BOOK:
                scope.books.append(_linked_book(fields, scope.own, f"[{others + 1}]"))
                others += bool(scope.books[-1].prefix)
            elif record.type != types.EXTERN_SHEET:
                if scope.books and scope.books[-1] is not scope.own:
                    scope.books[-1].names.append(fields.skip(6 if fields.version >= 5 else 2).string(1))
            elif fields.version == BIFF8:
                scope.ranges += struct.iter_unpack("<Hhh", fields.take(6 * fields.number()))
            else:
                scope.ranges.append((len(scope.books), 0, 0))
                scope.books.append(_linked_sheet(fields, f"[{others + 1}]"))
                others += bool(scope.books[-1].prefix)


def _linked_book(fields: Fields, own: Book, prefix: str) -> Book:
    count, length = fields.unpack("<HH")
    if length == _THIS_BOOK:
        return own
    if length == _ADD_IN:
        return Book("", [], [])
    fields.characters(length)
    return Book(prefix, [fields.string(2) for _ in range(count)], [])


def _linked_sheet(fields: Fields, prefix: str) -> Book:
    path = fields.data[1:].decode(fields.codec, "replace")
    if path.startswith((_OWN_SHEET, _OWN_BOOK, _OLD_ADD_IN)):
        return Book("", [path[1:]], [])
    return Book(prefix, [path.rpartition("]")[2]], [])
