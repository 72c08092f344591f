"""A passage's characters, each with its bytes and its run."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from unabridged.template.model import Element, Passage, Piece

#: The steps from a paragraph down to a run, which are the same in both files.
Path = tuple[tuple[str, int], ...]

_UNIT = re.compile(r"&#?\w+;?|\r\n|<!\[CDATA\[|\]\]>|.", re.DOTALL)


class Spelling:
    """Its `text` lacks the marks that a reader sets between words, which have no bytes and come and go."""

    def __init__(self, passage: Passage, data: bytes) -> None:
        self.passage, self._data = passage, data
        self._pieces: list[Piece] = []
        self._marks: list[int] = []
        position = 0
        for piece in passage.pieces:
            if piece.text and piece.start == piece.end:
                self._marks += range(position, position + len(piece.text))
            else:
                self._pieces.append(piece)
            position += len(piece.text)
        self.text = "".join(piece.text for piece in self._pieces)
        self._ends = list(accumulate(len(piece.text) for piece in self._pieces))
        self._offsets: dict[int, Sequence[int] | None] = {}
        self.paths = {piece.run: self._path(piece.run) for piece in self._pieces}
        self.run_ends = {self.paths[piece.run]: end for piece, end in zip(self._pieces, self._ends, strict=True)}

    def at(self, index: int) -> int:
        """Where a character of the passage's own text lies in this one."""
        return index - bisect_left(self._marks, index)

    def spans(self, start: int, end: int) -> Iterator[tuple[Element, int, int]]:
        """The runs and bytes of `text[start:end]`. If that is empty, those of the empty pieces that stand there."""
        for index in range(bisect_left(self._ends, start), min(bisect_right(self._ends, end) + 1, len(self._ends))):
            piece = self._pieces[index]
            base = self._ends[index] - len(piece.text)
            first, last = max(start - base, 0), min(end - base, len(piece.text))
            if first < last or (start == end and not piece.text):
                if index not in self._offsets:
                    self._offsets[index] = _offsets(piece, self._data[piece.start : piece.end])
                offsets = self._offsets[index]
                yield (piece.run, offsets[first], offsets[last]) if offsets else (piece.run, piece.start, piece.end)

    def _path(self, run: Element) -> Path:
        steps = []
        while run is not self.passage.element and run.parent:
            steps.append((run.tag, run.ordinal))
            run = run.parent
        return tuple(steps)


def _offsets(piece: Piece, spelled: bytes) -> Sequence[int] | None:
    """Where each character starts, and the last one ends. In a multibyte encoding other than UTF-8, it can't tell."""
    text = piece.text
    if len(spelled) == len(text):
        return range(piece.start, piece.end + 1)
    if len(text) <= 1:
        return piece.start, piece.end
    offsets: list[int] = []
    position = piece.start
    for unit in _UNIT.findall(spelled.decode(errors="surrogateescape")):
        index = len(offsets)
        meant = next((form for form in (html.unescape(unit), unit) if text.startswith(form, index)), "")
        offsets += [position] * (len(meant) or (unit.isspace() and text[index : index + 1].isspace()))
        position += len(unit.encode(errors="surrogateescape"))
    return [*offsets, piece.end] if len(offsets) == len(text) else None
