"""Resolves the properties of paragraphs and runs, colours among them, against the style sheet ([MS-DOC] 2.9.271)."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from unabridged.model import Appearance, Mark, spans
from unabridged.parsers.doc import Font, Formatting, Structure, WordBinary, sprms
from unabridged.parsers.doc.records import counted_text, number, signed, string_table
from unabridged.parsers.symbol_fonts import is_symbol_font, symbol_glyph
from unabridged.readers.families.drawing.colors import BLACK, CLEAR, WHITE, blends, topmost
from unabridged.readers.families.word.paragraphs import ParagraphKind
from unabridged.readers.families.word.styles import (
    Purpose,
    heading_level,
    is_prose_font,
    list_depth,
    outline_level,
    plain_name,
    purpose_of,
)

#: Operands by their modifier's code.
Properties = Mapping[int, bytes]

ON = b"\x01"
_OFF, _AS_STYLE, _AGAINST_STYLE = b"\x00", b"\x80", b"\x81"
_TOGGLES = frozenset({
    sprms.CAPITALS, sprms.SMALL_CAPITALS,
    sprms.BOLD, sprms.ITALIC, sprms.STRIKE, sprms.HIDDEN, sprms.DELETED, sprms.INSERTED, sprms.IS_SPECIAL,
    sprms.DOUBLE_STRIKE, *sprms.EFFECTS,
})  # fmt: skip
_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2
#: A built-in style is stored under its name in the writer's language, and is known by its number (2.9.260).
_BUILT_IN = {
    **{level: f"heading{level}" for level in range(1, 10)},
    **{52 + level: f"listbullet{level}" for level in range(2, 6)},
    **{56 + level: f"listnumber{level}" for level in range(2, 6)},
    **dict.fromkeys((98, 100, 101, 102, 103), "code"),
    **dict.fromkeys((84, 180, 181), "quote"),
    62: "title",
}

#: Of the numbered colours, only these are told apart.
_NUMBERED = {0: CLEAR, 1: BLACK, 8: WHITE}
_AUTOMATIC, _NO_PATTERN, _SOLID, _NIL = 0xFF, 0, 1, 0xFFFF
_SHADING_BYTES, _SHADING_97_BYTES = 10, 2
#: 2.6.3: the modifiers that shade the cells of a row, with where their shadings start and the size of each.
_CELL_SHADINGS = {
    **dict.fromkeys((0xD612, 0xD616, 0xD60C, 0xD660, 0xD670, 0xD671, 0xD672), (0, _SHADING_BYTES)),
    **dict.fromkeys((0xD62D, 0xD62E), (2, _SHADING_BYTES)),
    **dict.fromkeys((0x7627, 0x7628), (2, _SHADING_97_BYTES)),
    0xD609: (0, _SHADING_97_BYTES),
}

#: Tables that are nested deeper than this give their text to the cell around them.
DEEPEST_TABLE = 40

_MARKS = {
    sprms.BOLD: spans.BOLD,
    sprms.ITALIC: spans.ITALIC,
    sprms.STRIKE: spans.STRIKE,
    sprms.DOUBLE_STRIKE: spans.STRIKE,
    sprms.HIDDEN: spans.HIDDEN,
}
_USUAL_SIZE = b"\x14\x00"  # in half points
_CENTRED = b"\x01"
_LISTED = (sprms.LIST, sprms.OLD_LIST_LEVEL)
_SCRIPTS: dict[bytes | None, spans.Style] = {b"\x01": spans.SUPERSCRIPT, b"\x02": spans.SUBSCRIPT}


class Style:
    """A paragraph or character style, with all that it inherits."""

    __slots__ = ("level", "list_depth", "paragraph", "purpose", "run")

    def __init__(self, purpose: Purpose, level: int, list_depth: int, paragraph: Properties, run: Properties) -> None:
        self.purpose = purpose
        self.level = level  # in the outline, counted from 1
        self.list_depth = list_depth
        self.paragraph = paragraph
        self.run = run


def _level_of(own: Properties, inherited: int) -> int:
    return outline_level(number(own[sprms.OUTLINE_LEVEL], 0, 1)) if sprms.OUTLINE_LEVEL in own else inherited


def _applied(base: Properties, changes: Iterable[sprms.Sprm]) -> dict[int, bytes]:
    """`base` with `changes` applied. A toggle may be set to the style's value, or to its opposite (2.9.327)."""
    result = dict(base)
    for code, operand in changes:
        if code in _TOGGLES and operand in (_AS_STYLE, _AGAINST_STYLE):
            operand = ON if (base.get(code) == ON) == (operand == _AS_STYLE) else _OFF
        result[code] = operand
    return result


class Styles:
    """A file's style sheet. Styles are resolved on demand, and cached."""

    def __init__(self, binary: WordBinary) -> None:
        self._binary = binary
        data = binary.structure(Structure.STYLES)
        self._fixed_bytes = number(data, 4)
        self._root = Style(Purpose.TEXT, 0, 0, {}, {} if binary.old else {sprms.FONT: data[14:16]})
        self._styles: dict[int, Style] = {}
        self._records: dict[int, bytes] = {}
        at = 2 + number(data, 0)
        for index in range(number(data, 2)):
            start = at = at + 2
            if start > len(data):
                break
            if size := data[at - 2] | data[at - 1] << 8:
                at += size
                self._records[index] = data[start:at]
        self.damaged = at > len(data)

    def get(self, index: int) -> Style:
        if index in self._styles:
            return self._styles[index]
        chain: dict[int, bytes] = {}
        while self._records.get(index) and index not in self._styles and index not in chain:
            chain[index] = self._records[index]
            index = number(chain[index], 2) >> 4
        style = self._styles.get(index, self._root)
        for index, record in reversed(chain.items()):
            style = self._styles[index] = self._derived(style, record)
        return style

    def _derived(self, base: Style, record: bytes) -> Style:
        old = self._binary.old
        name, at = counted_text(record, self._fixed_bytes, self._binary.codec if old else "")
        name = _BUILT_IN.get(number(record, 0) & 0xFFF) or plain_name(name)
        first, second = _groups(record, at + (1 if old else 2))
        kind, purpose = number(record, 2) & 0xF, purpose_of(name, base.purpose)
        if kind == _CHARACTER_STYLE:  # its toggles wait for the style of the paragraph
            inherited = {} if base is self._root else base.run
            return Style(purpose, 0, 0, {}, {**inherited, **dict(sprms.split(first, old, sprms.OF_RUNS))})
        if kind != _PARAGRAPH_STYLE:
            return base
        own = dict(sprms.split(first[2:], old))
        level = heading_level(name) or _level_of(own, base.level)
        depth = list_depth(name) if sprms.LIST in own else base.list_depth
        run = _applied(base.run, sprms.split(second, old, sprms.OF_RUNS))
        return Style(purpose, level, depth, {**base.paragraph, **own}, run)


def _groups(record: bytes, at: int) -> list[bytes]:
    """The first two groups of properties. Each follows its size, at an even offset."""
    groups = []
    for _ in range(2):
        start = at + at % 2 + 2
        at = start + number(record, start - 2)
        groups.append(record[start:at])
    return groups


def _text_color(run: Properties) -> int | None:
    """A run's text colour (2.9.43 and 2.9.119). None if an effect may show it whatever its colour."""
    if any(run.get(code) == ON for code in sprms.EFFECTS):
        return None
    return _color(run[sprms.COLOR]) if sprms.COLOR in run else _NUMBERED.get(number(run.get(sprms.COLOR_97, b""), 0, 1))


def _highlight(run: Properties) -> int | None:
    return _NUMBERED.get(number(run.get(sprms.HIGHLIGHT, b""), 0, 1))


def _run_backdrop(run: Properties) -> int | None:
    return topmost(_highlight(run), shading(run.get(sprms.RUN_SHADING) or run.get(sprms.RUN_SHADING_97, b"")))


def shading(operand: bytes) -> int | None:
    """The colour that a shading of either size paints (2.9.247 and 2.9.248)."""
    front: int | None
    back: int | None
    if len(operand) > _SHADING_97_BYTES:
        front, back, pattern = _color(operand), _color(operand[4:]), number(operand, 8)
    else:
        bits = number(operand, 0)
        front, back, pattern = _NUMBERED.get(bits & 0x1F), _NUMBERED.get(bits >> 5 & 0x1F), bits >> 10
        pattern = _NIL if bits == _NIL else pattern
    if pattern == _SOLID:
        return BLACK if front == CLEAR else front
    return CLEAR if pattern == _NIL else back if pattern == _NO_PATTERN else None


def is_row_shaded(modifiers: Iterable[sprms.Sprm]) -> bool:
    for code, operand in modifiers:
        if code in _CELL_SHADINGS:
            start, size = _CELL_SHADINGS[code]
            if any(shading(operand[at : at + size]) not in (CLEAR, WHITE) for at in range(start, len(operand), size)):
                return True
    return False


def _color(operand: bytes) -> int:
    return CLEAR if number(operand, 3, 1) == _AUTOMATIC else int.from_bytes(operand[:3], "big")


class ParagraphFormat(NamedTuple):
    """A paragraph's properties, resolved against its style."""

    style: Style
    #: As it is without a number.
    setting: ParagraphKind
    own: Properties
    #: In their order, which matters for those that lay out a table's row.
    modifiers: Sequence[sprms.Sprm]
    depth: int  # of the tables around it
    ends_inner_cell: bool
    ends_row: bool
    drop_cap: bool
    listed: bool
    is_centred: bool

    def get(self, code: int) -> bytes:
        return self.own.get(code) or self.style.paragraph.get(code, b"")


class TextStyle(NamedTuple):
    """A run's properties, resolved against its styles."""

    marks: tuple[spans.Style, ...]
    #: Who deleted it; None when nobody has.
    deleted_by: str | None
    symbol_font: str
    #: The sign that its characters stand for.
    symbol: str
    codec: str  # in Word 6 and 95
    properties: Properties
    #: Whether its text is put out as it is stored.
    is_literal: bool
    appearance: Appearance
    #: Whether it is white, with no shading of its own.
    is_white: bool = False

    @property
    def is_hidden_text(self) -> bool:
        """Whether it is formatted as hidden, which hides a picture or a label too, as a colour does not."""
        return self.properties.get(sprms.HIDDEN) == ON


class Formats:
    """Resolves and caches the properties of one file's paragraphs and runs."""

    def __init__(self, binary: WordBinary) -> None:
        self._binary = binary
        self.styles = Styles(binary)
        self._formats: dict[Formatting, ParagraphFormat] = {}
        self._text_styles: dict[tuple[Style, Formatting], TextStyle] = {}
        self._distinct_styles: dict[tuple[Style, tuple[sprms.Sprm, ...]], TextStyle] = {}

    def paragraph(self, formatting: Formatting) -> ParagraphFormat:
        found = self._formats.get(formatting)
        if found is None:
            found = self._formats[formatting] = self._format(*formatting)
        return found

    def text_style(self, paragraph: Style, formatting: Formatting) -> TextStyle:
        found = self._text_styles.get((paragraph, formatting))
        if found is None:
            # Most runs differ only in what is not read, such as their spacing or editing session.
            key = paragraph, tuple(self._of_run(formatting))
            found = self._distinct_styles.get(key) or self._text_style(paragraph, dict(key[1]))
            self._text_styles[paragraph, formatting] = self._distinct_styles[key] = found
        return found

    def _of_run(self, formatting: Formatting) -> list[sprms.Sprm]:
        (group, changes), old = formatting, self._binary.old
        own = sprms.split(group, old, sprms.OF_RUNS)
        return own + sprms.split(changes, old, sprms.OF_RUNS) if changes else own

    def _format(self, group: bytes, changes: bytes) -> ParagraphFormat:
        modifiers = self._modifiers(group[2:])
        if changes:
            modifiers += self._modifiers(changes)
        own = dict(modifiers)
        style = self.styles.get(number(own.get(sprms.STYLE, group), 0))
        depth = int(own.get(sprms.IN_TABLE) == ON)
        if sprms.DEPTH in own:
            depth = max(signed(own[sprms.DEPTH], size=4), depth)
        ends_row = own.get(sprms.ENDS_INNER_ROW if depth > 1 else sprms.ENDS_ROW) == ON
        ends_cell = depth > 1 and own.get(sprms.ENDS_INNER_CELL) == ON
        if depth > DEEPEST_TABLE:
            depth, ends_cell, ends_row = DEEPEST_TABLE, False, False
        drop_cap = sprms.DROP_CAP in own and bool(number(own[sprms.DROP_CAP], 0) & 7)
        listed = not (own.keys().isdisjoint(_LISTED) and style.paragraph.keys().isdisjoint(_LISTED))
        setting = ParagraphKind(style.purpose, _level_of(own, style.level), None, style.list_depth)
        alignments = (each.get(sprms.ALIGNMENT) or each.get(sprms.ALIGNMENT_97) for each in (own, style.paragraph))
        is_centred = next(filter(None, alignments), None) == _CENTRED
        return ParagraphFormat(style, setting, own, modifiers, depth, ends_cell, ends_row, drop_cap, listed, is_centred)

    def _modifiers(self, group: bytes) -> list[sprms.Sprm]:
        """Splits a group into modifiers, with those that it keeps in the data stream for their size (2.6.2)."""
        modifiers = sprms.split(group, self._binary.old)
        found = dict(modifiers)
        for pointer in (sprms.OVERSIZED, sprms.ROW_PROPERTIES):
            if pointer in found and sprms.DEFINE_CELLS not in found:
                data, at = self._binary.data, number(found[pointer], 0, 4)
                modifiers += sprms.split(data[at + 2 : at + 2 + number(data, at)], old=False)
                found = dict(modifiers)
        return modifiers

    def _text_style(self, paragraph: Style, own: Properties) -> TextStyle:
        styled, purpose = paragraph.run, Purpose.TEXT
        if sprms.CHARACTER_STYLE in own:
            character = self.styles.get(number(own[sprms.CHARACTER_STYLE], 0))
            styled, purpose = _applied(styled, character.run.items()), character.purpose
        properties = _applied(styled, own.items())
        font = self._font(properties.get(sprms.FONT, b""))
        marks = _emphasis(properties, paragraph)
        if Purpose.CODE in (paragraph.purpose, purpose) and not (sprms.FONT in own and is_prose_font(font.name)):
            marks.append(spans.CODE)
        color, backdrop = _text_color(properties), _run_backdrop(properties)
        # The automatic colour turns white on dark shading, but not on a highlight.
        if blends(color, backdrop) or (color == CLEAR and _highlight(properties) == BLACK):
            marks.append(spans.HIDDEN)
        deleted_by = None
        if properties.get(sprms.DELETED) == ON:
            deleted_by = self._author(own.get(sprms.DELETED_BY) or own.get(sprms.INSERTED_BY, b""))
        elif properties.get(sprms.INSERTED) == ON:
            marks.append((Mark.INSERTED, "", self._author(own.get(sprms.INSERTED_BY, b""))))
        symbol_font = font.name if is_symbol_font(font.name) else ""
        codec = ("latin-1" if symbol_font else font.codec or self._binary.codec) if self._binary.undecoded else ""
        symbol = own.get(sprms.SYMBOL)
        sign = symbol_glyph(number(symbol, 2), self._font(symbol).name) if symbol else ""
        is_literal = deleted_by is None and not (symbol_font or sign or codec)
        is_white = backdrop == CLEAR and blends(color, WHITE) and spans.HIDDEN not in marks
        appearance = Appearance(
            number(properties.get(sprms.SIZE, _USUAL_SIZE), 0) / 2,
            font.name,
            "" if color in (CLEAR, BLACK) else str(color),
            properties.get(sprms.UNDERLINE, _OFF) != _OFF,
            ON in (properties.get(sprms.CAPITALS), properties.get(sprms.SMALL_CAPITALS)),
        )
        distinct = tuple(dict.fromkeys(marks))
        return TextStyle(distinct, deleted_by, symbol_font, sign, codec, properties, is_literal, appearance, is_white)

    def _font(self, operand: bytes) -> Font:
        fonts, index = self._binary.fonts, number(operand, 0)
        return fonts[index] if index < len(fonts) else Font()

    @cached_property
    def _authors(self) -> dict[int, str]:
        return dict(enumerate(string_table(self._binary.structure(Structure.CHANGE_AUTHORS), self._binary.codec)))

    def _author(self, operand: bytes) -> str:
        return self._authors.get(number(operand, 0), "")


def _emphasis(properties: Properties, paragraph: Style) -> list[spans.Style]:
    codes = [code for code in _MARKS if properties.get(code) == ON]
    if codes and (paragraph.level or paragraph.purpose is not Purpose.TEXT):
        # A bold heading or an italic quotation stresses none of its words.
        codes = [code for code in codes if code not in (sprms.BOLD, sprms.ITALIC) or paragraph.run.get(code) != ON]
    marks = [_MARKS[code] for code in codes]
    if script := _SCRIPTS.get(properties.get(sprms.SCRIPT)):
        return [*marks, script]
    return [*marks, *spans.shifted(signed(properties.get(sprms.POSITION, b"")))]
