"""The header's tables of colours, fonts, styles and authors, and what they make of a run of text."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from unabridged.model import Appearance, Mark, spans
from unabridged.parsers.rtf import TOKEN, Decoder, Group, words
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.readers.families.drawing.colors import BLACK, CLEAR, WHITE, blends, topmost
from unabridged.readers.families.word.lists import language_tag
from unabridged.readers.families.word.styles import (
    Purpose,
    heading_level,
    is_prose_font,
    list_depth,
    outline_level,
    plain_name,
    purpose_of,
)
from unabridged.readers.rtf.controls import CHARACTERS, EFFECTS, START, State, steps

#: The properties that `is_invisible` depends on.
_PAINTS = ("cf", "cb", "highlight", "chcbpat", "chshdng", "cbpat", "shading", *EFFECTS)
#: Of a shape behind the text, LibreOffice writes only that the text does not wrap around it.
_BEHIND_TEXT = r"\\shp(?:fblwtxt1|fhdr1|wr3)"

_LONGEST_CHAIN = 32
_MARKS = {
    "b": spans.BOLD, "i": spans.ITALIC, "strike": spans.STRIKE, "striked": spans.STRIKE, "v": spans.HIDDEN,
    "super": spans.SUPERSCRIPT, "sub": spans.SUBSCRIPT,
}  # fmt: skip
_TEXT_STYLE = itemgetter(*_MARKS, *_PAINTS, "up", "dn", "f", "s", "cs", "revised", "revauth", "mvt", "mvauth", "link")
_CONTROLS = {
    **dict.fromkeys({*range(32)} - {ord("\t")}),
    **dict.fromkeys(map(ord, "\n\v\f\r\u2028\u2029"), "\n"),
    ord("\xad"): None,
}


class Colors:
    """The colour table, which tells whether text has the colour of its background."""

    def __init__(self, root: Group) -> None:
        self._root = root
        self._table: dict[int | None, int] = {0: CLEAR}
        #: The numbers of those that look white.
        self.whites: set[int | None] = set()

    def define(self, table: Group) -> None:
        """Reads the colour table. An entry that names no colour is the automatic one."""
        self._table = {0: CLEAR}
        for number, entry in enumerate(table.markup.split(";")[1:], 1):
            levels = dict(words(entry))
            channels = bytes((levels.get(name) or 0) & 0xFF for name in ("red", "green", "blue"))
            self._table[number] = int.from_bytes(channels) if "red" in levels else CLEAR
        self.whites = {number for number, color in self._table.items() if blends(color, WHITE)}

    def name(self, state: State) -> str:
        """A name for the colour of text, which is empty for black."""
        color = self._table.get(state["cf"])
        return "" if color in (None, CLEAR, BLACK) else str(color)

    def is_invisible(self, state: State) -> bool:
        """Whether text has the colour of its own shading, or that of its paragraph."""
        color = self._color(state)
        if color == CLEAR:  # the automatic colour turns white on dark shading, but not on a highlight
            return self._table.get(state["highlight"]) == BLACK
        return blends(color, self._backdrop(state))

    def is_white_on_white(self, state: State, cell_shadings: Iterable[int | None]) -> bool:
        """Whether it is white with nothing behind it, given the shadings that its cell may have."""
        if state["boxed"] or not blends(self._color(state), WHITE) or self._backdrop(state) != CLEAR:
            return False
        return all(self._table.get(number) in (CLEAR, WHITE) for number in cell_shadings) and self._is_page_white

    def _color(self, state: State) -> int | None:
        return None if any(state[word] for word in EFFECTS) else self._table.get(state["cf"])

    def _backdrop(self, state: State) -> int | None:
        color = self._table.get
        return topmost(
            color(state["highlight"]),
            None if state["chshdng"] else color(state["chcbpat"]),
            CLEAR if color(state["cb"]) in (CLEAR, WHITE) else None,  # some programs show it, and Word does not
            None if state["shading"] else color(state["cbpat"]),
        )

    @cached_property
    def _is_page_white(self) -> bool:
        """Whether the page is plain white. A mail that was made from HTML may have backgrounds that its RTF lacks."""
        root = self._root
        if "\\fromhtml" in root.markup or any(root.find("do")):
            return False
        if any(
            _property(page, "fillColor") not in ("", str(WHITE)) or _property(page, "fillType") not in ("", "0")
            for page in root.find("background")
        ):
            return False
        shapes = root.find("shp", outside="background"), root.find("shpgrp")
        return not any(_is_behind_text(shape) for found in shapes for shape in found)


def _property(shape: Group, name: str) -> str:
    found = (entry.child("sv") for entry in shape.find("sp") if entry.child("sn").markup.split()[-1:] == [name])
    return next(found, Group()).markup.replace("\\sv", "").strip()


def _is_behind_text(shape: Group) -> bool:
    markup = shape.markup + shape.child("shpinst").markup
    return bool(re.search(_BEHIND_TEXT, markup)) or _property(shape, "fBehindDocument") == "1"


class Style(NamedTuple):
    """A paragraph or character style, with all that it inherits."""

    purpose: Purpose = Purpose.TEXT
    level: int = 0
    list_depth: int = 0
    #: The properties that it sets. The text repeats them.
    settings: State = START


def settings_of(group: Group) -> dict[str, int | None]:
    return dict(words(group.markup))


class Definitions:
    """The tables of a file's header, with which it decodes text and works out its marks."""

    def __init__(self, root: Group) -> None:
        self.decoder = Decoder(root)
        self.colors = Colors(root)
        self._entries: dict[int, Group] = {}
        self._styles: dict[int | None, Style] = {}
        self._authors: dict[int, str] = {}
        self._mark_cache: dict[object, tuple[spans.Style, ...]] = {}

    def define_fonts(self, table: Group) -> None:
        self.decoder.define_fonts(table)
        self._mark_cache.clear()

    def define_colors(self, table: Group) -> None:
        self.colors.define(table)
        self._mark_cache.clear()

    def language(self, state: State) -> str:
        return language_tag(state["lang"] or self.decoder.header.get("deflang") or 0)

    def define_styles(self, sheet: Group) -> None:
        for entry in sheet.groups():
            if entry.name not in ("ts", "ds"):
                markup = entry.markup
                number = next((number for word, number in words(markup) if word in ("s", "cs")), 0)
                self._entries[number or 0] = entry
        self._styles.clear()
        self._mark_cache.clear()

    def define_authors(self, table: Group) -> None:
        names = (self.plain_text(entry).strip().removesuffix(";") for entry in table.groups())
        self._authors = dict(enumerate(names))

    def author(self, number: int) -> str:
        return self._authors.get(number, "")

    def style(self, number: int | None, chain: int = 0) -> Style:
        if number not in self._styles:
            entry = None if number is None or chain > _LONGEST_CHAIN else self._entries.get(number)
            self._styles[number] = Style() if entry is None else self._derived(entry, chain)
        return self._styles[number]

    def _derived(self, entry: Group, chain: int) -> Style:
        base = self.style(settings_of(entry).get("sbasedon"), chain + 1)
        settings = dict(START)
        own = Group(item for item in entry if isinstance(item, str))
        name = plain_name("".join(text for text, _ in self.runs(own, settings)).partition(";")[0])
        outline = settings["outlinelevel"]
        level = heading_level(name) or (base.level if outline is None else outline_level(outline))
        return Style(purpose_of(name, base.purpose), level, list_depth(name), settings)

    def marks(self, state: State) -> tuple[spans.Style, ...]:
        key = _TEXT_STYLE(state)
        marks = self._mark_cache.get(key)
        if marks is None:
            marks = self._mark_cache[key] = tuple(dict.fromkeys(self._marks(state)))
        return marks

    def appearance(self, state: State) -> Appearance:
        """The appearance of a paragraph whose main run has this state."""
        capitals = bool(state["caps"] or state["scaps"])
        face, color = self.decoder.font(state["f"]).name, self.colors.name(state)
        return Appearance(state["fs"] / 2, face, color, bool(state["ul"]), capitals, bool(state["qc"]))

    def _marks(self, state: State) -> Iterator[spans.Style]:
        style = self.style(state["s"])
        # A bold heading or an italic quotation stresses none of its words.
        stands_out = style.level or style.purpose is not Purpose.TEXT
        for word, mark in _MARKS.items():
            if state[word] and not (stands_out and word in ("b", "i") and style.settings[word]):
                yield mark
        if not (state["super"] or state["sub"]):
            yield from spans.shifted(state["up"] - state["dn"])
        if self.colors.is_invisible(state):
            yield spans.HIDDEN
        code = next((s for s in (self.style(state["cs"]), style) if s.purpose is Purpose.CODE), None)
        if code and (state["f"] == code.settings["f"] or not is_prose_font(self.decoder.font(state["f"]).name)):
            yield spans.CODE
        if state["link"]:
            yield spans.link(state["link"])
        if state["revised"] or state["mvt"]:
            yield (Mark.INSERTED, "", self.author(state["revauth"] or state["mvauth"]))

    def text(self, raw: str, state: State) -> str:
        """The characters of a token's text, as a person sees them."""
        text = self.decoder.decode(raw, state["f"], state["uc"])
        if not text.isprintable() or "\xad" in text:
            text = text.translate(_CONTROLS)
        font = self.decoder.font(state["f"])
        return symbol_text(text, font.name) if font.symbolic else text

    def plain_text(self, group: Group, state: State = START) -> str:
        return "".join([text for text, _ in self.runs(group, dict(state))])

    def runs(self, group: Group, state: State) -> Iterator[tuple[str, State]]:
        """The text of a group that holds no blocks, such as a name or an instruction. It changes `state`."""
        stack = [(iter(group), state)]
        while stack:
            items, state = stack[-1]
            item = next(items, None)
            if item is None:
                stack.pop()
            elif isinstance(item, str):
                for controls, raw in TOKEN.findall(item):
                    for step in steps(controls):
                        if isinstance(step, dict):
                            state.update(step)
                        else:
                            yield CHARACTERS.get(step[0], " "), state
                    yield self.text(raw, state), state
            elif isinstance(item, Group) and not item.optional and item.name not in ("pict", "fldinst"):
                stack.append((iter(item.child("ud") if item.name == "upr" else item), dict(state)))
