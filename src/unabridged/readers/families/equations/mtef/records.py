"""MTEF's records as a tree. Sizes, colours, nudges and tab stops are passed over."""

from collections.abc import Callable
from typing import NamedTuple

from unabridged.errors import DamagedError

_END, _LINE, _CHAR, _TEMPLATE, _PILE, _MATRIX, _EMBELLISHMENT, _RULER, _FONT, _SIZE = range(10)
_TYPE_SIZES = range(10, 15)
_COLOUR, _COLOUR_DEFINITION, _FONT_DEFINITION, _PREFERENCES, _ENCODING_DEFINITION = range(15, 20)
_FIRST_FUTURE = 100  # from here on, a record gives its length

_NUDGED = 0x08
_NULL_LINE, _HAS_RULER, _HAS_SPACING = 0x01, 0x02, 0x04
_STARTS_FUNCTION, _BYTE_POSITION, _WORD_POSITION, _NO_CODE = 0x02, 0x04, 0x10, 0x20
_CMYK, _NAMED_COLOUR = 0x01, 0x04
_BIAS = 128
_BYTES_AFTER_SIZE = {100: 3, 101: 2}  # a large change, and a size in points
#: By version.
_EMBELLISHED = {3: 0x02, 5: 0x01}
_BOLD = {3: 0x02, 5: 0x01}

#: Equation Editor fills the data up to a multiple of four bytes, with whatever was in memory.
_MOST_PADDING = 3
#: LibreOffice alone sets the full size twice at the start. It ends each list of embellishments twice as well.
_LIBREOFFICE = bytes([3, 1, 1, 3, 0, _TYPE_SIZES[0], _LINE, _TYPE_SIZES[0]])

#: A template and its slot are a level each, so this is forty fractions, one inside another.
_DEEPEST = 80
#: A page full of mathematics takes some twenty kilobytes.
_MOST_BYTES = 1 << 20


class NotUnderstoodError(Exception):
    """Raised for an equation that may be intact, but uses something whose meaning we don't know."""


class Font(NamedTuple):
    name: str = ""
    bold: bool = False


class Character(NamedTuple):
    """A CHAR record: one character, with its style and embellishments."""

    code: int  # MTCode, which is Unicode with private additions; or else a position in the font
    style: int  # negative where the author chose a font
    font: Font
    is_position: bool
    starts_function: bool
    embellishments: list[int]


class Line(NamedTuple):
    """A LINE record: a row of nodes."""

    items: list["Node"]


class Template(NamedTuple):
    """A TMPL record: a construct with slots, such as a fraction."""

    version: int
    selector: int
    variation: int
    items: list["Node"]  # its slots, then the characters that draw it


class Matrix(NamedTuple):
    """A MATRIX record, or a PILE, which is a matrix of one column."""

    columns: int
    cells: list["Node"]


Node = Character | Line | Template | Matrix


def parse(data: bytes) -> Line:
    if len(data) > _MOST_BYTES:
        raise NotUnderstoodError(f"it takes more than {_MOST_BYTES:,} bytes")
    return _Parser(data).equation()


class _Parser:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = self._depth = 0
        self._font_names: list[str] = []
        self._fonts: dict[int, Font] = {}
        self._version = self._byte()

    def equation(self) -> Line:
        if self._version not in _EMBELLISHED:
            raise NotUnderstoodError(f"it is stored in version {self._version} of MathType's format")
        self._take(4)  # the platform, the product and its version
        if self._version == 5:
            self._string()  # the application's key
            self._byte()
        items: list[Node] = []
        # Some writers leave out the last END.
        while not (items and self._at == len(self._data)) and (tag := self._tag())[0] != _END:
            if node := self._record(*tag):
                items.append(node)
        if any(self._data[self._at : -_MOST_PADDING]):
            raise DamagedError("it ends before its data does")
        return Line(items)

    def _take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._data):
            raise DamagedError("its data is cut short")
        return self._data[self._at - count : self._at]

    def _byte(self) -> int:
        return self._take(1)[0]

    def _word(self) -> int:
        return int.from_bytes(self._take(2), "little")

    def _unsigned(self) -> int:
        first = self._byte()
        return first if first < 0xFF else self._word()

    def _string(self) -> str:
        return bytes(iter(self._byte, 0)).decode("latin-1")

    def _tag(self) -> tuple[int, int]:
        """A record's type and options, which share a byte in version 3."""
        type = self._byte()
        if self._version == 3:
            options, type = divmod(type, 16)
        else:
            options = self._byte() if _LINE <= type <= _EMBELLISHMENT else 0
        if _LINE <= type <= _EMBELLISHMENT and options & _NUDGED and self._take(2) == bytes([_BIAS, _BIAS]):
            self._take(4)
        return type, options

    def _record(self, type: int, options: int) -> Node | None:
        if type in _NODES:
            return _NODES[type](self, options)
        if type >= _FIRST_FUTURE:
            self._take(self._unsigned())
        elif type in _SETTINGS and (self._version == 5 or type < _COLOUR):
            _SETTINGS[type](self)
        elif type not in _TYPE_SIZES:
            raise DamagedError(f"it has a record of type {type} where none can stand")
        return None

    def _list(self) -> list[Node]:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise NotUnderstoodError(f"it is nested more than {_DEEPEST} levels deep")
        items = []
        while (tag := self._tag())[0] != _END:
            if node := self._record(*tag):
                items.append(node)
        self._depth -= 1
        return items

    def _line(self, options: int) -> Node:
        if options & _HAS_SPACING:
            self._word()
        self._own_ruler(options)
        return Line([] if options & _NULL_LINE else self._list())

    def _character(self, options: int) -> Node:
        style = self._byte() - _BIAS
        flags = options if self._version == 5 else 0
        code = 0 if flags & _NO_CODE else self._word()
        position = self._byte() if flags & _BYTE_POSITION else self._word() if flags & _WORD_POSITION else 0
        embellishments = self._embellishments() if options & _EMBELLISHED[self._version] else []
        font = self._fonts.get(-style, Font()) if style < 0 else Font()
        return Character(code or position, style, font, not code, bool(flags & _STARTS_FUNCTION), embellishments)

    def _embellishments(self) -> list[int]:
        found = []
        while (tag := self._tag())[0] != _END:
            if tag[0] in _NODES:
                raise DamagedError("a character's list of accents does not end")
            if tag[0] == _EMBELLISHMENT:
                found.append(self._byte())
            else:
                self._record(*tag)
            if len(found) > _DEEPEST:
                raise NotUnderstoodError(f"a character has more than {_DEEPEST} accents")
        if self._data.startswith(_LIBREOFFICE) and self._byte() != _END:
            raise DamagedError("a character's list of accents does not end")
        return found

    def _template(self, options: int) -> Node:
        selector, variation = self._take(2)
        if self._version == 5 and variation & 0x80:
            variation = variation & 0x7F | self._byte() << 8
        self._byte()  # how fences and integrals are aligned
        return Template(self._version, selector, variation, self._list())

    def _pile(self, options: int) -> Node:
        self._take(2)  # alignments
        self._own_ruler(options)
        return Matrix(1, self._list())

    def _matrix(self, options: int) -> Node:
        rows, columns = self._take(5)[3:]
        self._take(rows // 4 + 1 + columns // 4 + 1)  # two bits for each rule that could be drawn
        cells = self._list()
        if not cells or len(cells) != rows * columns:
            raise DamagedError(f"a matrix of {rows} by {columns} has {len(cells)} cells")
        return Matrix(columns, cells)

    def _own_ruler(self, options: int) -> None:
        """Skips a line's ruler. The specification gives it a record's tag, which not every writer does."""
        if options & _HAS_RULER:
            self._at += self._data.startswith(bytes([_RULER]), self._at)
            self._ruler()

    def _ruler(self) -> None:
        self._take(3 * self._byte())

    def _size(self) -> None:
        self._take(_BYTES_AFTER_SIZE.get(self._byte(), 1))

    def _font(self) -> None:
        if self._version == 3:
            number, style = self._take(2)
            name = self._string()
        else:
            number, index, style = len(self._fonts) + 1, self._unsigned(), self._byte()
            name = "".join(self._font_names[index - 1 : index])
        self._fonts[number] = Font(name, bool(style & _BOLD[self._version]))

    def _font_definition(self) -> None:
        self._unsigned()  # its encoding
        self._font_names.append(self._string())

    def _colour_definition(self) -> None:
        options = self._byte()
        self._take(8 if options & _CMYK else 6)
        if options & _NAMED_COLOUR:
            self._string()

    def _preferences(self) -> None:
        self._byte()
        for _ in ("sizes", "spaces"):
            left = self._byte()
            while left > 0:  # each dimension is a run of nibbles that ends in 0xF
                left -= divmod(self._byte(), 16).count(0xF)
        for _style in range(self._byte()):
            if self._unsigned():
                self._byte()


_NODES: dict[int, Callable[[_Parser, int], Node]] = {
    _LINE: _Parser._line,
    _CHAR: _Parser._character,
    _TEMPLATE: _Parser._template,
    _PILE: _Parser._pile,
    _MATRIX: _Parser._matrix,
}
_SETTINGS: dict[int, Callable[[_Parser], object]] = {
    _RULER: _Parser._ruler,
    _FONT: _Parser._font,
    _SIZE: _Parser._size,
    _COLOUR: _Parser._unsigned,
    _COLOUR_DEFINITION: _Parser._colour_definition,
    _FONT_DEFINITION: _Parser._font_definition,
    _PREFERENCES: _Parser._preferences,
    _ENCODING_DEFINITION: _Parser._string,
}
