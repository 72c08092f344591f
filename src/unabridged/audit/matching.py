"""Finds passages in a text, the surest matches first. A letter of the text stands for one of the source at most."""

import re
from collections import Counter
from collections.abc import Iterable

from unabridged.audit.dialect import Plain, composed, key_of, plain, words_of
from unabridged.audit.numbers import Values
from unabridged.audit.passages import Passage
from unabridged.audit.seeking import Sought, seek
from unabridged.audit.stream import Stream

_CELL_BREAK = re.compile(r"[|\t]")


class _Bag:
    """Strings that are claimed by their keys."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._keys = list(map(key_of, texts))
        self._free = Counter(self._keys)

    def take(self, key: str) -> bool:
        if not self._free.get(key):
            return False
        self._free[key] -= 1
        return True

    def take_pieces(self, text: str) -> bool:
        """Claim all the pieces of a cell that has pipes in it, or none."""
        pieces = Counter(filter(None, map(key_of, text.split("|")))) if "|" in text else None
        if not pieces or any(self._free[key] < count for key, count in pieces.items()):
            return False
        self._free.subtract(pieces)
        return True

    def rest(self) -> list[str]:
        """Of equal strings, the first ones count as claimed."""
        pairs = zip(reversed(self._texts), reversed(self._keys), strict=True)
        return [text for text, key in pairs if key and self.take(key)][::-1]


class Matcher:
    """`offer` each part's passages, and then `finish`.

    Raw passages are a census's: they have no markup, and their words may run together and come in any order.
    """

    def __init__(self, text: Plain, *, is_raw: bool = False) -> None:
        self._is_raw = is_raw
        self._lines = _Bag(text.text.replace("\r", "\n").split("\n"))
        self._markup = _Bag(text.markup)
        self._sought: list[Sought] = []
        self._offset = 0
        #: The letters and digits of each part.
        self.sizes: list[int] = []
        #: All that was offered.
        self.texts: list[str] = []

    def offer(self, passages: Iterable[Passage]) -> None:
        start = self._offset
        for passage in passages:
            self.texts.append(passage.text)
            self._offer(passage)
        self.sizes.append(self._offset - start)

    def _offer(self, passage: Passage) -> None:
        text, markup = Plain(composed(passage.text), []) if self._is_raw else plain(passage.text)
        key = key_of(text)
        if key and self._lines.take(key):
            self._offset += len(key)
        elif passage.cells:
            for cell in passage.cells():
                self._offer(cell)
            return
        elif key:
            self._seek(passage, text, key)
        for piece in markup:
            if self._markup.take(key := key_of(piece)):
                self._offset += len(key)
            elif key:
                self._seek(Passage(passage.address, passage.role, piece), piece, key)

    def _seek(self, passage: Passage, text: str, key: str) -> None:
        self._sought.append(Sought(passage, len(self.sizes), self._offset, text, key, [(0, len(key))]))
        self._offset += len(key)

    def finish(self) -> list[Sought]:
        """The passages that were not found as a line or a cell, with whatever holes are left in them."""
        cells = _Bag([cell for line in self._lines.rest() for cell in _CELL_BREAK.split(line)] if self._sought else [])
        sought = [one for one in self._sought if not cells.take_pieces(one.text)]
        sought = [one for one in sought if not cells.take(one.key)]
        rest = "\n".join(cells.rest()) if sought else ""
        stream = Stream(words_of(rest))
        if valued := [one for one in sought if one.passage.spellings]:
            is_near = Values(rest).is_near
            for one in valued:
                one.is_near = is_near
        seek(sought, stream, is_raw=self._is_raw)
        return sought
