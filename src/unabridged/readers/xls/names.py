"""The names and linked workbooks that formulas refer to by number ([MS-XLS] 2.2.7)."""

import struct
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import BIFF8, Fields
from unabridged.parsers.biff.stream import Stream, Substream
from unabridged.readers.families.sheets.formula_tokens import Book, Scope, formula_text

_THIS_BOOK, _ADD_IN = 0x0401, 0x3A01
_IS_BUILT_IN = 0x20
_BUILT_IN_NAMES = """
    Consolidate_Area Auto_Open Auto_Close Extract Database Criteria Print_Area Print_Titles Recorder Data_Form
    Auto_Activate Auto_Deactivate Sheet_Title _FilterDatabase
    """.split()  # noqa: SIM905
_NAME_AT = {2: 5, 3: 6, 4: 6}
_NAMES = (types.NAME, types.NAME_3)
_LINKS = (types.SUP_BOOK, types.EXTERN_SHEET, types.EXTERN_NAME, types.EXTERN_NAME_3)
# The first character of an Excel 5 link: a sheet of this workbook, this workbook, or the add-ins.
_OWN_SHEET, _OWN_BOOK, _OLD_ADD_IN = "\x03", "\x04", ":"
_UNREADABLE = "#NAME?"


def workbook_scope(stream: Stream, sheets: list[str]) -> Scope:
    records = stream.globals.of(*_NAMES)
    scope = Scope(Book("", sheets, [_name(stream.fields(record)) for record in records]))
    if stream.version == BIFF8:
        homes = (int.from_bytes(stream.body(record)[8:10], "little") for record in records)
        scope.homes = {number: home - 1 for number, home in enumerate(homes, 1) if home}
        _link(stream, scope, stream.globals)
    return scope


def sheet_scope(stream: Stream, scope: Scope, records: Substream) -> Scope:
    """The scope of one sheet's formulas. Before BIFF8, each substream has its own list of links."""
    if stream.version != BIFF8:
        scope = Scope(scope.own)
        _link(stream, scope, records)
    return scope


def defined_names(stream: Stream, scope: Scope) -> dict[str, str]:
    """The defined names (2.4.150), each with what it refers to. Before Excel 5, none leads to another sheet.

    A name's tokens follow it, and their size precedes it.
    """
    scope = sheet_scope(stream, scope, stream.globals)
    found = {}
    for fields in map(stream.fields, stream.globals.of(types.NAME) if stream.version >= 5 else ()):
        name = _name(fields)
        if name != _UNREADABLE and not name.startswith("_xlnm."):  # print areas and filters
            size, home = struct.unpack_from("<4x2s2xH", fields.data)
            stored = Fields(size + fields.data[fields.at :], stream.version, stream.codec)
            if 0 < home <= len(scope.own.sheets):
                name = f"{scope.own.sheets[home - 1]}!{name}"
            found[name] = formula_text(stored, scope, (1, 1), {}).removeprefix("=")
    return found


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


def _link(stream: Stream, scope: Scope, records: Substream) -> None:
    others = 0
    with suppress(DamagedError):  # a formula that needs the rest has no text
        for record in records.of(*_LINKS):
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
