"""Resolves the stored properties of paragraphs and runs against their styles."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from unabridged.model import Mark, spans
from unabridged.parsers.doc import Entry, WordBinary, sprms
from unabridged.parsers.doc.fonts import Font
from unabridged.parsers.doc.records import number, signed, string_table
from unabridged.parsers.doc.runs import Formatting
from unabridged.parsers.symbol_fonts import is_symbol_font, symbol_glyph
from unabridged.readers.doc import colors
from unabridged.readers.doc.styles import ON, Properties, Style, Styles, applied, level_of
from unabridged.readers.families.drawing.backdrops import BLACK, CLEAR, WHITE, blends
from unabridged.readers.families.word.paragraphs import ParagraphKind
from unabridged.readers.families.word.styles import Purpose, is_prose_font

#: Tables that are nested deeper than this give their text to the cell around them.
DEEPEST_TABLE = 40

_MARKS = {
    sprms.BOLD: spans.BOLD,
    sprms.ITALIC: spans.ITALIC,
    sprms.STRIKE: spans.STRIKE,
    sprms.DOUBLE_STRIKE: spans.STRIKE,
    sprms.HIDDEN: spans.HIDDEN,
}
_LISTED = (sprms.LIST, sprms.OLD_LIST_LEVEL)
_SCRIPTS: dict[bytes | None, spans.Style] = {b"\x01": spans.SUPERSCRIPT, b"\x02": spans.SUBSCRIPT}


class ParagraphProperties(NamedTuple):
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
        self._formats: dict[Formatting, ParagraphProperties] = {}
        self._text_styles: dict[tuple[Style, Formatting], TextStyle] = {}
        self._distinct_styles: dict[tuple[Style, tuple[sprms.Sprm, ...]], TextStyle] = {}

    def paragraph(self, formatting: Formatting) -> ParagraphProperties:
        found = self._formats.get(formatting)
        if found is None:
            found = self._formats[formatting] = self._format(*formatting)
        return found

    def text_style(self, paragraph: Style, formatting: Formatting) -> TextStyle:
        found = self._text_styles.get((paragraph, formatting))
        if found is None:
            # Most runs differ only in what is not read, such as their size or editing session.
            key = paragraph, tuple(self._of_run(formatting))
            found = self._distinct_styles.get(key) or self._text_style(paragraph, dict(key[1]))
            self._text_styles[paragraph, formatting] = self._distinct_styles[key] = found
        return found

    def _of_run(self, formatting: Formatting) -> list[sprms.Sprm]:
        (group, changes), old = formatting, self._binary.old
        own = sprms.split(group, old, sprms.OF_RUNS)
        return own + sprms.split(changes, old, sprms.OF_RUNS) if changes else own

    def _format(self, group: bytes, changes: bytes) -> ParagraphProperties:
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
        setting = ParagraphKind(style.purpose, level_of(own, style.level), None, style.list_depth)
        return ParagraphProperties(style, setting, own, modifiers, depth, ends_cell, ends_row, drop_cap, listed)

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
            styled, purpose = applied(styled, character.run.items()), character.purpose
        properties = applied(styled, own.items())
        font = self._font(properties.get(sprms.FONT, b""))
        marks = _emphasis(properties, paragraph)
        if Purpose.CODE in (paragraph.purpose, purpose) and not (sprms.FONT in own and is_prose_font(font.name)):
            marks.append(spans.CODE)
        color, backdrop = colors.text_color(properties), colors.run_backdrop(properties)
        # The automatic colour turns white on dark shading, but not on a highlight.
        if blends(color, backdrop) or (color == CLEAR and colors.highlight(properties) == BLACK):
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
        return TextStyle(
            tuple(dict.fromkeys(marks)), deleted_by, symbol_font, sign, codec, properties, is_literal, is_white
        )

    def _font(self, operand: bytes) -> Font:
        fonts, index = self._binary.fonts, number(operand, 0)
        return fonts[index] if index < len(fonts) else Font()

    @cached_property
    def _authors(self) -> dict[int, str]:
        return dict(enumerate(string_table(self._binary.structure(Entry.CHANGE_AUTHORS), self._binary.codec)))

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
