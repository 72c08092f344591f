"""Parses the formatting of paragraphs, characters and masters' styles ([MS-PPT] 2.9).

Each is packed: a mask says which fields follow it. What versions after PowerPoint 97 added, such as automatic numbers,
lies in `extensions` that older ones pass over.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import STRING, text_of
from unabridged.readers.families.slides.text import Bullet

_TAGS, _BLOB = 5000, 5003

LEVELS = 5

_WORD, _SHORT, _LONG = struct.Struct("<H"), struct.Struct("<h"), struct.Struct("<I")
_HAS_BULLET, _BULLET_FLAGS, _SIGN_FONT, _SIGN, _TABS = 0x1, 0xF, 0x10, 0x80, 0x10_0000
# 2.9.18, as the bits of each field and its size: the fields before the tab stops, and those after them.
_BEFORE_TABS = ((0xF, 2), (0x20, 4), *((1 << bit, 2) for bit in (4, 6, 7, 8, 10, 11, 12, 13, 14, 15)))
_AFTER_TABS = ((0x1_0000, 2), (0xE_0000, 2), (0x20_0000, 2))
# 2.9.14, in order. A field that is not wanted has no name.
_CHARACTER_FIELDS = (
    (0xFFFF, 2, "style"),
    (0x1_0000, 2, "font"),
    (0x20_0000, 2, ""),
    (0x40_0000, 2, ""),
    (0x80_0000, 2, "symbol_font"),
    (0x2_0000, 2, "size"),
    (0x4_0000, 4, "color"),
    (0x8_0000, 2, "rise"),
)
_PICTURE_BULLET, _SCHEME, _HAS_SCHEME, _RUN_ID = 0x80_0000, 0x100_0000, 0x200_0000, 0x10_0000
_SPELLING_FIELDS = ((0x1, 2), (0x2, 2), (0x4, 2), (0x40, 2), (0x20, 4))  # 2.9.32
_SMART_TAGS = 0x200
_FIRST_DERIVED_TYPE = 5

# 2.13.28, by their names in DrawingML.
_SCHEMES = """
    alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod romanUcPeriod
    alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth
    romanUcParenR ea1ChsPlain ea1ChsPeriod circleNumDbPlain circleNumWdWhitePlain circleNumWdBlackPlain ea1ChtPlain
    ea1ChtPeriod arabic1Minus arabic2Minus hebrew2Minus ea1JpnKorPlain ea1JpnKorPeriod arabicDbPlain arabicDbPeriod
    thaiAlphaPeriod thaiAlphaParenR thaiAlphaParenBoth thaiNumPeriod thaiNumParenR thaiNumParenBoth hindiAlphaPeriod
    hindiNumPeriod ea1JpnChsDbPeriod hindiNumParenR hindiAlpha1Period
    """.split()  # noqa: SIM905
_USUAL_SCHEME = "arabicPeriod"

# Types of text (2.13.33).
TITLES = (0, 6)
OTHER = 4
_TYPES = range(9)

_BASES = {5: 1, 6: 0, 7: 1, 8: 1}
_STYLE, _STYLE_9 = 4003, 4013
_PLAIN_BULLET = Bullet(True)


def extensions(holder: Record | None, version: int) -> Iterator[Record]:
    """The records in the binary tag of a version: 9 is PowerPoint 2000, and 10 is 2002 ([MS-PPT] 2.4.23)."""
    tags = holder and holder.child(_TAGS)
    for tag in tags.children() if tags else ():
        if text_of(tag.child(STRING)) == f"___PPT{version}" and (blob := tag.child(_BLOB)):
            yield from blob.children()


def extension(holder: Record | None, version: int, type: int, instance: int | None = None) -> Record | None:
    for record in extensions(holder, version):
        if record.type == type and instance in (None, record.instance):
            return record
    return None


class ParagraphRun(NamedTuple):
    """The formatting of the paragraphs up to `end`."""

    end: int
    level: int = 0
    has_bullet: bool | None = None  # None leaves it to the master
    #: The character of its own bullet, and the number of that one's font.
    sign: tuple[str, int] | None = None


class CharacterRun(NamedTuple):
    """The formatting of the characters up to `end`."""

    end: int
    style: int = 0  # 2.9.16
    font: int = -1
    symbol_font: int = -1
    size: int = 0  # in points
    rise: int = 0
    color: int | None = None  # 2.12.2

    @property
    def numbering(self) -> int:
        """`pp9rt`: the place of its entry among the `numberings`, modulo 16."""
        return self.style >> 10 & 0xF


_UNSET = CharacterRun(0)


class _Cursor:
    def __init__(self, atom: Record) -> None:
        self.data = atom.body
        self.at = 0

    def take(self, field: struct.Struct) -> int:
        value: int = field.unpack_from(self.data, self.at)[0]
        self.at += field.size
        return value

    def skip(self, size: int) -> None:
        self.at += size


def runs(atom: Record | None, length: int) -> tuple[list[ParagraphRun], list[CharacterRun]]:
    """Parses a StyleTextPropAtom (2.9.44) for text of this length. Text past the last run that parses is plain."""
    paragraphs: list[ParagraphRun] = []
    characters: list[CharacterRun] = []
    if atom is not None:
        cursor = _Cursor(atom)
        with suppress(struct.error):
            end = 0
            while end <= length:  # the runs also cover a last paragraph mark, which is not stored
                end += cursor.take(_LONG)
                level, sign = min(cursor.take(_WORD), LEVELS - 1), _sign(cursor)
                paragraphs.append(ParagraphRun(end, level, _has_bullet(cursor), sign))
            end = 0
            while end <= length:
                end += cursor.take(_LONG)
                characters.append(_character_run(cursor, end))
    if not paragraphs or paragraphs[-1].end <= length:
        paragraphs.append(ParagraphRun(length + 1))
    if not characters or characters[-1].end <= length:
        characters.append(CharacterRun(length + 1))
    return paragraphs, characters


def _master_bullets(atom: Record) -> dict[int, bool]:
    """Whether each level has a bullet, where a TextMasterStyleAtom (2.9.35) says."""
    cursor = _Cursor(atom)
    found = {}
    with suppress(struct.error):
        for place in range(min(cursor.take(_WORD), LEVELS)):
            level = cursor.take(_WORD) if atom.instance >= _FIRST_DERIVED_TYPE else place
            if (has_bullet := _has_bullet(cursor)) is not None:
                found[level] = has_bullet
            _character_run(cursor, 0)
    return found


def numberings(atom: Record | None) -> list[Bullet | None]:
    """The entries of a StyleTextProp9Atom (2.9.67)."""
    return _entries(_Cursor(atom), _skip_spelling) if atom else []


def _master_numberings(atom: Record) -> dict[int, Bullet]:
    """The automatic number of each level, from a TextMasterStyle9Atom (2.9.37)."""
    cursor = _Cursor(atom)
    cursor.skip(_WORD.size)
    return {level: bullet for level, bullet in enumerate(_entries(cursor, lambda cursor: None)) if bullet}


@lru_cache(maxsize=1024)
def _paragraph_sizes(mask: int) -> tuple[int, int]:
    return _size(mask, _BEFORE_TABS), _size(mask, _AFTER_TABS)


def _size(mask: int, fields: tuple[tuple[int, int], ...]) -> int:
    return sum(size for bits, size in fields if mask & bits)


def _sign(cursor: _Cursor) -> tuple[str, int] | None:
    """Peeks at a paragraph's bullet character and its font. The cursor stays at the paragraph's mask."""
    mask = _LONG.unpack_from(cursor.data, cursor.at)[0]
    if not mask & _SIGN:
        return None
    at = cursor.at + _LONG.size + _WORD.size * bool(mask & _BULLET_FLAGS)
    font = _WORD.unpack_from(cursor.data, at + _WORD.size)[0] if mask & _SIGN_FONT else -1
    return chr(_WORD.unpack_from(cursor.data, at)[0]), font


def _has_bullet(cursor: _Cursor) -> bool | None:
    mask = cursor.take(_LONG)
    has_bullet = bool(_WORD.unpack_from(cursor.data, cursor.at)[0] & _HAS_BULLET) if mask & _HAS_BULLET else None
    before, after = _paragraph_sizes(mask)
    cursor.at += before
    if mask & _TABS:
        cursor.skip(4 * cursor.take(_WORD))
    cursor.at += after
    return has_bullet


@lru_cache(maxsize=1024)
def _character_layout(mask: int) -> tuple[struct.Struct, "itemgetter[tuple[Any, ...]]", int]:
    """The wanted fields; what picks a run's values from `_UNSET` followed by those fields; and the size of all."""
    present = [(size, name) for bits, size, name in _CHARACTER_FIELDS if mask & bits]
    layout = "".join(("h" if size == 2 else "I") if name else "x" * size for size, name in present)
    names = [*_UNSET._fields, *(name for _, name in present if name)]
    places = {name: place for place, name in enumerate(names)}
    pick = itemgetter(*(places[name] for name in _UNSET._fields[1:]))
    return struct.Struct("<" + layout.rstrip("x")), pick, sum(size for size, _ in present)


def _character_run(cursor: _Cursor, end: int) -> CharacterRun:
    mask = cursor.take(_LONG)
    layout, pick, size = _character_layout(mask)
    style, font, symbol_font, points, rise, color = pick(_UNSET + layout.unpack_from(cursor.data, cursor.at))
    cursor.at += size
    # A flag counts only where the mask has it.
    return CharacterRun(end, style & (mask | ~0x3FF), font, symbol_font, points, rise, color)


def _entries(cursor: _Cursor, skip_rest: Callable[[_Cursor], None]) -> list[Bullet | None]:
    found: list[Bullet | None] = []
    with suppress(struct.error):
        while True:
            found.append(_numbering(cursor))
            cursor.skip(4 * bool(cursor.take(_LONG) & _RUN_ID))
            skip_rest(cursor)
    return found


def _numbering(cursor: _Cursor) -> Bullet | None:
    """Parses a paragraph's automatic number (2.9.26). PowerPoint 2003 leaves the usual scheme out."""
    mask = cursor.take(_LONG)
    cursor.skip(2 * bool(mask & _PICTURE_BULLET))
    numbered = cursor.take(_WORD) if mask & _HAS_SCHEME else None
    scheme, start = (cursor.take(_WORD), cursor.take(_SHORT)) if mask & _SCHEME else (len(_SCHEMES), 1)
    if not numbered:
        return None if numbered is None else Bullet(True)
    return Bullet(True, _SCHEMES[scheme] if scheme < len(_SCHEMES) else _USUAL_SCHEME, max(start, 1))


def _skip_spelling(cursor: _Cursor) -> None:
    mask = cursor.take(_LONG)
    cursor.skip(_size(mask, _SPELLING_FIELDS))
    if mask & _SMART_TAGS:
        cursor.skip(4 * cursor.take(_LONG))


class MasterStyles:
    """The bullets that text inherits from a master, by its type and level (2.9.35). They are parsed on demand."""

    def __init__(self, master: Record | None, defaults: Record | None) -> None:
        """`defaults` is the document's own text information, which has the style of text boxes."""
        self._master = master
        self._defaults = defaults
        self._bullets: dict[int, dict[int, bool]] = {}
        self._numberings: dict[int, dict[int, Bullet]] = {}

    def has_bullet(self, type: int, level: int) -> bool:
        """Whether a level has a bullet. One that says nothing is like the one above it."""
        for levels in map(self._bullets_of, (type, _BASES.get(type, type))):
            for at in range(level, -1, -1):
                if at in levels:
                    return levels[at]
        return False

    def bullet(self, type: int, level: int) -> Bullet:
        own = self._numberings_of(type).get(level)
        return own or self._numberings_of(_BASES.get(type, type)).get(level) or _PLAIN_BULLET

    def _bullets_of(self, type: int) -> dict[int, bool]:
        if type not in _TYPES:
            return {}
        if type not in self._bullets:
            own = self._master and self._master.child(_STYLE, type)
            style = own or (self._defaults and self._defaults.child(_STYLE, type))
            self._bullets[type] = _master_bullets(style) if style else {}
        return self._bullets[type]

    def _numberings_of(self, type: int) -> dict[int, Bullet]:
        if type not in _TYPES:
            return {}
        if type not in self._numberings:
            style = extension(self._master, 9, _STYLE_9, type)
            self._numberings[type] = _master_numberings(style) if style else {}
        return self._numberings[type]
