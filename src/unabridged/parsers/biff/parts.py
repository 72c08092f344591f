"""Splits a binary part of an xlsb file into records ([MS-XLSB] 2.1.4), and names their types (2.3)."""

from collections.abc import Iterator

from unabridged.errors import DamagedError
from unabridged.parsers.biff.fields import BIFF12, Fields
from unabridged.parsers.opc import Package

ROW, BLANK, RK, ERROR, BOOL, REAL, STRING, SHARED_STRING = range(8)
FORMULA_STRING, FORMULA_NUMBER, FORMULA_BOOL, FORMULA_ERROR = range(8, 12)
#: The records from BLANK to SHARED_STRING without a column, for a cell next to the one before it.
SHORT_CELLS = range(12, 19)
STRING_ITEM, NAME, FONT, FORMAT, XF, COLUMN_INFO, RICH_STRING = 19, 39, 43, 44, 47, 60, 62
END_SHEET, BOOK_PROPERTIES, SHEET, MERGE = 130, 153, 156, 176
TABLE, TABLE_COLUMN, ARRAY, SHARED_FORMULA, DATA_TABLE, HEADER_FOOTER, HYPERLINK = 343, 347, 426, 427, 428, 479, 494
OTHER_BOOK, THIS_BOOK, THIS_SHEET, ADD_IN, OTHER_SHEETS, ADD_IN_NAME, OTHER_NAME = 355, 357, 358, 667, 359, 361, 577
EXTERN_SHEET, BEGIN_CELL_XFS, END_CELL_XFS, AUTHOR, COMMENT, COMMENT_TEXT = 362, 617, 618, 632, 635, 637
FILL, CALCULATION, CONDITIONAL, PALETTE_COLOUR, ACTIVEX, CONDITIONAL_14 = 45, 157, 461, 475, 644, 1046
CONDITION, DIFFERENTIAL_FORMAT = 463, 507

_CHUNK_BYTES = 1 << 16
_MORE = 0x80
_LONGEST_SIZE_BITS = 28


def records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    """Each record's type and body, without holding the whole part."""
    held: list[bytes] = []
    wanted = 0
    for chunk in package.archive.chunks(part, _CHUNK_BYTES):
        held.append(chunk)
        if (wanted := wanted - len(chunk)) > 0:
            continue
        data, at = b"".join(held), 0
        length = len(data)
        while at + 1 < length:
            type, size, start = data[at], data[at + 1], at + 2
            if (type | size) & _MORE:
                type, size, start = _long_header(data, at, part)
            if (end := start + size) > length:
                package.limits.check("parsed_bytes", size, f"the size in bytes of a record of {part}")
                wanted = end - length
                break
            yield type, data[start:end]
            at = end
        held = [data[at:]]
    if any(held):
        raise DamagedError(f"{part} is cut short")


def fields(body: bytes, at: int = 0) -> Fields:
    return Fields(body, BIFF12, at=at)


def _long_header(data: bytes, at: int, part: str) -> tuple[int, int, int]:
    """The type, the size and the start of the body. Each byte has seven bits, and one that says if another follows."""
    numbers = []
    for _ in ("type", "size"):
        number = 0
        for shift in range(0, _LONGEST_SIZE_BITS, 7):
            if at == len(data):
                return 0, 1, at  # a record that needs more bytes
            number |= (data[at] & ~_MORE) << shift
            at += 1
            if not data[at - 1] & _MORE:
                break
        else:
            raise DamagedError(f"{part} has bytes that are no record")
        numbers.append(number)
    return numbers[0], numbers[1], at
