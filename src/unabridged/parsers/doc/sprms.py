"""Property modifiers ([MS-DOC] 2.6). Those of Word 6 and 95 are given under their later codes."""

from collections.abc import Container

from unabridged.parsers.doc.records import number

DELETED, INSERTED, INSERTED_BY, DELETED_BY = 0x0800, 0x0801, 0x4804, 0x4863
LOCATION, IS_DATA, IS_OLE, IS_OBJECT, IS_SPECIAL, SYMBOL = 0x6A03, 0x0806, 0x080A, 0x0856, 0x0855, 0x6A09
BOLD, ITALIC, STRIKE, DOUBLE_STRIKE, HIDDEN, STYLE_SEPARATOR = 0x0835, 0x0836, 0x0837, 0x2A53, 0x083C, 0x0818
CHARACTER_STYLE, SCRIPT, FONT = 0x4A30, 0x2A48, 0x4A4F
POSITION, LANGUAGE, LANGUAGE_97 = 0x4845, 0x4873, 0x486D
COLOR, COLOR_97, HIGHLIGHT, RUN_SHADING, RUN_SHADING_97 = 0x6870, 0x2A42, 0x2A0C, 0xCA71, 0x4866
SIZE, UNDERLINE, CAPITALS, SMALL_CAPITALS = 0x4A43, 0x2A3E, 0x083B, 0x083A
#: An outline, a shadow, and two kinds of relief.
EFFECTS = (0x0838, 0x0839, 0x0854, 0x0858)
#: All the above. No other modifier of a run bears on its text.
OF_RUNS = frozenset({
    DELETED, INSERTED, INSERTED_BY, DELETED_BY, LOCATION, IS_DATA, IS_OLE, IS_OBJECT, IS_SPECIAL, SYMBOL,
    BOLD, ITALIC, STRIKE, DOUBLE_STRIKE, HIDDEN, STYLE_SEPARATOR, CHARACTER_STYLE, SCRIPT, FONT,
    POSITION, LANGUAGE, LANGUAGE_97, COLOR, COLOR_97, HIGHLIGHT, RUN_SHADING, RUN_SHADING_97, *EFFECTS,
    SIZE, UNDERLINE, CAPITALS, SMALL_CAPITALS,
})  # fmt: skip

STYLE, OUTLINE_LEVEL, LIST, LIST_LEVEL, INDENT_97, INDENT = 0x4600, 0x2640, 0x460B, 0x260A, 0x840F, 0x845E
OLD_NUMBERING, OLD_LIST_LEVEL, DROP_CAP, OVERSIZED, ROW_PROPERTIES = 0xC63E, 0x260D, 0x442C, 0x6646, 0x646B
ALIGNMENT, ALIGNMENT_97 = 0x2461, 0x2403
IN_TABLE, ENDS_ROW, DEPTH, ENDS_INNER_CELL, ENDS_INNER_ROW = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C

DEFINE_CELLS, INSERT_CELLS, DELETE_CELLS, CELL_WIDTHS = 0xD608, 0x7621, 0x5622, 0x7623
MERGE_CELLS, SPLIT_CELLS, MERGE_DOWN, HEADER_ROW = 0x5624, 0x5625, 0xD62B, 0x3404
SHADING, SHADING_97, OLD_HEADERS = 0xC64D, 0x442D, 0x3014

#: A modifier's code and operand.
Sprm = tuple[int, bytes]

_CHANGE_TABS, _LONG_TABS = 0xC615, 255
#: By the top three bits of the code (2.2.5.1). With 0, the operand starts with its size.
_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)

_OLD_CODES = {
    2: STYLE, 12: OLD_NUMBERING, 13: OLD_LIST_LEVEL, 17: INDENT_97, 24: IN_TABLE, 25: ENDS_ROW, 46: DROP_CAP,
    65: DELETED, 66: INSERTED, 68: LOCATION, 69: INSERTED_BY, 71: IS_DATA, 74: SYMBOL, 75: IS_OLE, 80: CHARACTER_STYLE,
    85: BOLD, 86: ITALIC, 87: STRIKE, 92: HIDDEN, 93: FONT, 97: LANGUAGE_97, 101: POSITION, 104: SCRIPT,
    5: ALIGNMENT_97, 90: SMALL_CAPITALS, 91: CAPITALS, 94: UNDERLINE, 99: SIZE, 117: IS_SPECIAL, 118: IS_OBJECT,
    153: OLD_HEADERS, 186: HEADER_ROW, 190: DEFINE_CELLS, 194: INSERT_CELLS, 195: DELETE_CELLS, 196: CELL_WIDTHS,
    197: MERGE_CELLS, 198: SPLIT_CELLS,
}  # fmt: skip
_OLD_CODES_BY_SIZE = {
    0: (0, 52, 83, 163),
    1: (
        *range(4, 12), 13, 14, 24, 25, 29, 37, 44, 50, 51, 65, 66, 67, 71, 75, *range(85, 93), 94, 98, 100, 102, 104,
        117, 118, 119, 131, 132, 138, 139, 142, 143, 146, 147, *range(150, 154), 158, 159, 162, 185, 186,
    ),
    2: (
        2, *range(16, 20), 21, 22, 26, 27, 28, *range(30, 37), *range(38, 44), *range(45, 50), 69, 72, 80, 93, 96, 97,
        99, 101, 107, *range(109, 113), *range(121, 125), 140, 141, 144, 145, 148, 149, *range(154, 158), 160, 161,
        *range(164, 172), 182, 183, 184, 189, 195, 197, 198,
    ),
    3: (73, 95, 136, 137), 4: (20, 70, 192, 194, 196, 200), 5: (193, 199), 12: (187,),
}  # fmt: skip
_OLD_SIZES = {code: size for size, codes in _OLD_CODES_BY_SIZE.items() for code in codes}
#: 2.9.215: a piece names a modifier of one byte mostly by its old code.
_SHORT_CODES = {old: code for old, code in _OLD_CODES.items() if _OLD_SIZES.get(old) == 1} | {
    0x0C: LIST_LEVEL, 0x73: DOUBLE_STRIKE, 0x78: OUTLINE_LEVEL,
}  # fmt: skip


def split(group: bytes, old: bool, only: Container[int] | None = None) -> list[Sprm]:
    """The modifiers in their order: all, or `only` those with these codes."""
    if old:
        return [sprm for sprm in _split_old(group) if only is None or sprm[0] in only]
    found, at, last = [], 0, len(group) - 2
    while at < last:
        code = group[at] | group[at + 1] << 8
        at += 2
        size = _SIZES[code >> 13]
        if not size:
            at, size = _variable(group, at, code)
        if only is None or code in only:
            found.append((code, group[at : at + size]))
        at += size
    return found


def expanded(modifier: int, old: bool) -> bytes:
    """The group that a piece's own modifier stands for."""
    short, operand = modifier >> 1 & 0x7F, modifier >> 8
    if short not in _SHORT_CODES:
        return b""
    return bytes([short, operand]) if old else _SHORT_CODES[short].to_bytes(2, "little") + bytes([operand])


def _split_old(group: bytes) -> list[Sprm]:
    found, at = [], 0
    while at < len(group) - 1:
        code, size = _OLD_CODES.get(group[at], 0), _OLD_SIZES.get(group[at])
        at += 1
        if size is None:
            at, size = _variable(group, at, code)
        found.append((code, group[at : at + size]))
        at += size
    return found


def _variable(group: bytes, at: int, code: int) -> tuple[int, int]:
    """Where an operand starts after its size, and that size."""
    if code == DEFINE_CELLS:  # 2.9.321
        return at + 2, max(number(group, at) - 1, 0)
    if code == _CHANGE_TABS and group[at] == _LONG_TABS:  # 2.9.182
        removed = 1 + 4 * number(group, at + 1, 1)
        return at + 1, removed + 1 + 3 * number(group, at + 1 + removed, 1)
    return at + 1, group[at]
