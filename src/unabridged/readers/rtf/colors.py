"""The colour table, and whether text has the colour of what lies behind it."""

import re
from collections.abc import Iterable
from functools import cached_property

from unabridged.parsers.rtf import Group
from unabridged.parsers.rtf.text import words
from unabridged.readers.families.drawing.backdrops import BLACK, CLEAR, WHITE, blends, topmost
from unabridged.readers.rtf.controls import EFFECTS, State

#: The properties that `is_invisible` depends on.
PAINTS = ("cf", "cb", "highlight", "chcbpat", "chshdng", "cbpat", "shading", *EFFECTS)
#: Of a shape behind the text, LibreOffice writes only that the text does not wrap around it.
_BEHIND_TEXT = r"\\shp(?:fblwtxt1|fhdr1|wr3)"


class Colors:
    def __init__(self, root: Group) -> None:
        self._root = root
        self._table: dict[int | None, int] = {0: CLEAR}
        #: The numbers of those that look white.
        self.whites: set[int | None] = set()

    def define(self, table: Group) -> None:
        """An entry that names no colour is the automatic one."""
        self._table = {0: CLEAR}
        for number, entry in enumerate(table.markup.split(";")[1:], 1):
            levels = dict(words(entry))
            channels = bytes((levels.get(name) or 0) & 0xFF for name in ("red", "green", "blue"))
            self._table[number] = int.from_bytes(channels) if "red" in levels else CLEAR
        self.whites = {number for number, color in self._table.items() if blends(color, WHITE)}

    def is_invisible(self, state: State) -> bool:
        """On its own shading, or that of its paragraph."""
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
        """A mail that was made from HTML is shown from that, with backgrounds that the RTF lacks."""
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


def _is_behind_text(shape: Group) -> bool:
    markup = shape.markup + shape.child("shpinst").markup
    return bool(re.search(_BEHIND_TEXT, markup)) or _property(shape, "fBehindDocument") == "1"


def _property(shape: Group, name: str) -> str:
    found = (entry.child("sv") for entry in shape.find("sp") if entry.child("sn").markup.split()[-1:] == [name])
    return next(found, Group()).markup.replace("\\sv", "").strip()
