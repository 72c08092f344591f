"""The tokens that stand for a value: constants, references and names ([MS-XLS] 2.5.198, [MS-XLSB] 2.5.97)."""

from collections.abc import Callable
from typing import NamedTuple

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.parsers.biff.fields import BIFF8, BIFF12, Fields
from unabridged.readers.families.sheets.binary import error_text
from unabridged.readers.families.sheets.formula_tokens.scope import Scope, nth, qualifier
from unabridged.readers.families.sheets.markup import Position
from unabridged.readers.families.sheets.number_formats import general

_ROW_MOVES, _COLUMN_MOVES = 0x8000, 0x4000
#: The rows and columns of a sheet, by version.
_SIZES = {BIFF8: (65_536, 256), BIFF12: (1_048_576, 16_384)}
_OLD_SIZE = (16_384, 256)
_NAME_PADDING = {2: 5, 3: 8, 4: 8, 5: 12}
_ARRAY_PADDING = {2: 6, BIFF12: 14}
_TABLE_REFERENCE, _INVALID_TABLE = 0x19, 0x1000


class Tokens(NamedTuple):
    code: Fields
    extra: Fields  # what follows the tokens, such as the values of arrays
    scope: Scope
    at: Position
    shared: bool  # whether its references to other sheets are offsets from the cell


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _double(fields: Fields) -> str:
    return general(repr(fields.unpack("<d")[0])).upper()


def _blank(fields: Fields) -> str:
    fields.skip(8)
    return _quoted("")


def _truth(code: int) -> str:
    return "TRUE" if code else "FALSE"


def _corners(code: Fields, count: int) -> list[tuple[int, int, int]]:
    """Each a row, a column and its flags. Before BIFF8 the flags are in the row, and from then on in the column."""
    if code.version < BIFF8:
        found = code.unpack(f"<{count}H{count}B")
        return [(row, column, row) for row, column in zip(found[:count], found[count:], strict=True)]
    found = code.unpack(f"<{count}{'I' if code.version == BIFF12 else 'H'}{count}H")
    return [(row, column, column) for row, column in zip(found[:count], found[count:], strict=True)]


def _reference(tokens: Tokens, count: int, offsets: bool = False) -> str:
    """A cell or an area. An offset wraps round the sheet's edge."""
    height, width = _SIZES.get(tokens.code.version, _OLD_SIZE)
    down, right = (tokens.at[0] - 1, tokens.at[1] - 1) if offsets else (0, 0)
    rows, columns = [], []
    for row, column, flags in _corners(tokens.code, count):
        rows.append(f"{(row + down) % height + 1}" if flags & _ROW_MOVES else f"${row % height + 1}")
        moves = bool(flags & _COLUMN_MOVES)
        columns.append("$" * (not moves) + column_letters((column + right * moves) % width + 1))
    if [row.lstrip("$") for row in rows] == ["1", str(height)]:
        return ":".join(columns)
    if [column.lstrip("$") for column in columns] == ["A", column_letters(width)]:
        return ":".join(rows)
    return ":".join(column + row for column, row in zip(columns, rows, strict=True))


def _deleted(tokens: Tokens, count: int) -> str:
    _corners(tokens.code, count)
    return "#REF!"


def _sheets(tokens: Tokens) -> str:
    if tokens.code.version >= BIFF8:
        return tokens.scope.sheets(tokens.code.number())
    place, first, last = tokens.code.unpack("<h8xhh")
    return qualifier(tokens.scope.own, first, last) if place < 0 else tokens.scope.sheets(place - 1)


def _elsewhere(tokens: Tokens, count: int) -> str:
    return _sheets(tokens) + _reference(tokens, count, tokens.shared)


def _name(tokens: Tokens) -> str:
    number = tokens.code.number(4 if tokens.code.version >= BIFF8 else 2)
    tokens.code.skip(_NAME_PADDING.get(tokens.code.version, 0))
    return nth(tokens.scope.own.names, number - 1)


def _outside_name(tokens: Tokens) -> str:
    if tokens.code.version >= BIFF8:
        return tokens.scope.name(*tokens.code.unpack("<HI"))
    place, number = tokens.code.unpack("<h8xH12x")
    return nth(tokens.scope.own.names, number - 1) if place < 0 else tokens.scope.name(place - 1, number)


def _table(tokens: Tokens) -> str:
    if tokens.code.number(1) != _TABLE_REFERENCE or tokens.code.version != BIFF12:
        raise DamagedError("the formula refers to cells by their labels")
    flags, id, *columns = tokens.code.unpack("<2xHIHH")
    return "#REF!" if flags & _INVALID_TABLE else tokens.scope.table(id, flags >> 2 & 0x1F, columns[: flags & 3])


def _array(tokens: Tokens) -> str:
    extra, version = tokens.extra, tokens.code.version
    tokens.code.skip(_ARRAY_PADDING.get(version, 7))
    if version == BIFF12:
        height, width = extra.unpack("<II")
    else:
        width, height = extra.unpack("<BH")
        width, height = (width + 1, height + 1) if version == BIFF8 else (width or 256, height)
    kinds = _ITEMS_12 if version == BIFF12 else _ITEMS

    def item() -> str:
        if (kind := extra.number(1)) not in kinds:
            raise DamagedError("the formula has a constant of no known kind")
        return kinds[kind](extra)

    return "{" + ";".join(",".join(item() for _ in range(width or 1)) for _ in range(height)) + "}"


_ITEMS: dict[int, Callable[[Fields], str]] = {
    0x00: _blank,
    0x01: _double,
    0x02: lambda extra: _quoted(extra.label()),
    0x04: lambda extra: _truth(extra.take(8)[0]),
    0x10: lambda extra: error_text(extra.take(8)[0]),
}
_ITEMS_12: dict[int, Callable[[Fields], str]] = {
    0x00: _double,
    0x01: lambda extra: _quoted(extra.string(2)),
    0x02: lambda extra: _truth(extra.number(1)),
    0x04: lambda extra: error_text(extra.take(4)[0]),
}

OPERANDS: dict[int, Callable[[Tokens], str]] = {
    0x16: lambda tokens: "",  # an argument that is left out
    0x17: lambda tokens: _quoted(tokens.code.string(2 if tokens.code.version == BIFF12 else 1)),
    0x18: _table,
    0x1C: lambda tokens: error_text(tokens.code.number(1)),
    0x1D: lambda tokens: _truth(tokens.code.number(1)),
    0x1E: lambda tokens: str(tokens.code.number()),
    0x1F: lambda tokens: _double(tokens.code),
    0x20: _array,
    0x23: _name,
    0x24: lambda tokens: _reference(tokens, 1),
    0x25: lambda tokens: _reference(tokens, 2),
    0x2A: lambda tokens: _deleted(tokens, 1),
    0x2B: lambda tokens: _deleted(tokens, 2),
    0x2C: lambda tokens: _reference(tokens, 1, offsets=True),
    0x2D: lambda tokens: _reference(tokens, 2, offsets=True),
    0x39: _outside_name,
    0x3A: lambda tokens: _elsewhere(tokens, 1),
    0x3B: lambda tokens: _elsewhere(tokens, 2),
    0x3C: lambda tokens: _sheets(tokens).removesuffix("#REF!") + _deleted(tokens, 1),
    0x3D: lambda tokens: _sheets(tokens).removesuffix("#REF!") + _deleted(tokens, 2),
}
