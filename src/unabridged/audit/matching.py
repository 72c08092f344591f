"""Finds a source's passages in a text: first as whole lines, then as cells, and then by fuzzy matching.

Each letter of the text can be claimed once, so it stands for at most one letter of the source.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from unabridged.audit.normalize import PlainText, composed, key_of, plain, words_of
from unabridged.audit.numbers import NumberIndex
from unabridged.audit.passages import Passage
from unabridged.audit.spellings import IsNear

#: So many letters in a row are enough to look a place up by.
_SEED = 12
#: How many places are tried for one seed or word. It keeps the time linear on repetitive text.
_TRIES = 24
#: How many letters from its neighbour a stray word may lie, as when a table's cells are wrapped side by side.
_NEAR = 300
#: A shorter word is not found in the middle of another.
_DISTINCT_WORD = 4
_FREE, _CLAIMED, _TENTATIVE = range(3)

#: What parts cells, and the levels of a header's path.
_CELL_BREAK = re.compile(r"[|\t›]")

#: With a smaller share of a passage found, only long pieces count: the others are chance.
_MOSTLY = 0.6
#: The same for a passage of which only single words are found.
_NEARLY_ALL = 0.8
#: A piece of so many letters is no chance.
_LONG_PIECE = 40


class _OffsetIndex:
    """An index from a key to the offsets where it starts, as linked lists from which claimed offsets drop out."""

    def __init__(self, last_first: Iterator[tuple[str, int]], state: bytearray) -> None:
        self._state = state
        self._heads: dict[str, int] = {}
        self._starts, self._next = array("q"), array("q")
        for index, (key, start) in enumerate(last_first):
            self._starts.append(start)
            self._next.append(self._heads.get(key, -1))
            self._heads[key] = index

    def of(self, key: str) -> Iterator[int]:
        index, before, tries = self._heads.get(key, -1), -1, _TRIES
        while index >= 0 and tries:
            start, after = self._starts[index], self._next[index]
            if self._state.find(_CLAIMED, start, start + len(key)) < 0:
                yield start
                before, tries = index, tries - 1
            elif before < 0:
                self._heads[key] = after
            else:
                self._next[before] = after
            index = after


class _LetterStream:
    """A text as one run of letters and digits, each of which a passage can claim once."""

    def __init__(self, words: Sequence[str]) -> None:
        self.letters = "".join(words)
        self.state = bytearray(len(self.letters))
        #: Where the last claim ended. Most texts go on from there.
        self.cursor = 0
        self.free = len(self.letters)
        self._starts = array("q", accumulate(map(len, words), initial=0))
        self._is_boundary = bytearray(len(self.letters) + 1)
        for start in self._starts:
            self._is_boundary[start] = True

    def mark(self, start: int, size: int, state: int) -> None:
        self.state[start : start + size] = bytes([state]) * size
        self.cursor = start + size
        self.free -= size * (state == _CLAIMED)

    def take_next(self, key: str) -> bool:
        """Claim `key` if it is what comes next."""
        start = self.state.find(_FREE, self.cursor, self.cursor + _NEAR)
        return start >= 0 and self._take(key, start)

    def is_digit_next(self) -> bool:
        start = self.state.find(_FREE, self.cursor, self.cursor + _NEAR)
        return start >= 0 and self.letters[start].isdigit()

    def take(self, key: str, word_starts: Sequence[int] = (0,)) -> bool:
        """Claim `key` whole, wherever it is. It is looked up by the words that start at these offsets."""
        if len(key) < _SEED:
            return any(self._take(key, start) for start in self._short.of(key))
        return any(self._take(key, start - at) for at in word_starts for start in self._seeds.of(key[at : at + _SEED]))

    def longest(self, key: str, at: int) -> tuple[int, int]:
        """The start and size of the longest free match for the beginning of `key[at:]`."""
        best = (0, 0)
        for start in self._seeds.of(key[at : at + _SEED]):
            if self._matches(key[at : at + best[1] + 1], start) and (size := self._extent(key, at, start)) > best[1]:
                best = start, size
                if at + size == len(key):
                    break
        return best

    def whole_words(self, start: int, size: int) -> int:
        """`size`, less any part of a word at its end."""
        return self._is_boundary.rfind(True, start, start + size + 1) - start

    def near(self, word: str, around: int, *, is_alone: bool) -> int:
        """The start of a free `word` close to a place, by choice after it; or -1."""
        needed = 2 if is_alone or not word.isalpha() else int(len(word) < _DISTINCT_WORD)
        for start, end in ((around, around + _NEAR + len(word)), (max(around - _NEAR - len(word), 0), around)):
            for _ in range(_TRIES):
                if (start := self.state.find(_FREE, start, end)) < 0 or (
                    start := self.letters.find(word, start, end)
                ) < 0:
                    break
                if self._matches(word, start) and self._edges(start, len(word)) >= needed:
                    return start
                start += 1
        return -1

    def _take(self, key: str, start: int) -> bool:
        if start < 0 or not self._matches(key, start) or (len(key) < _SEED and self._edges(start, len(key)) < 2):
            return False
        self.mark(start, len(key), _CLAIMED)
        return True

    def _matches(self, key: str, start: int) -> bool:
        return self.letters.startswith(key, start) and self.state.count(_FREE, start, start + len(key)) == len(key)

    def _edges(self, start: int, size: int) -> int:
        """How many of its two ends are at a word's edge, or at a claim's: some tools run cells together."""
        end = start + size
        before = self._is_boundary[start] or self.state[start - 1]
        return bool(before) + bool(self._is_boundary[end] or self.state[end])

    def _extent(self, key: str, at: int, start: int) -> int:
        """The length of the match at `start`. It doubles its step, so the time depends on the match, not the key."""
        size, step = 0, _SEED
        while step:
            piece = key[at + size : at + size + step]
            if piece and self._matches(piece, start + size):
                size, step = size + len(piece), step * 2
            else:
                step = len(piece) // 2
        return size

    def _free_words(self) -> Iterator[int]:
        return (
            index for index in reversed(range(len(self._starts) - 1)) if self.state[self._starts[index]] != _CLAIMED
        )

    @cached_property
    def _seeds(self) -> _OffsetIndex:
        starts = (self._starts[index] for index in self._free_words())
        return _OffsetIndex(((self.letters[start : start + _SEED], start) for start in starts), self.state)

    @cached_property
    def _short(self) -> _OffsetIndex:
        def runs() -> Iterator[tuple[str, int]]:
            for index in self._free_words():
                start = self._starts[index]
                for end in self._starts[index + 1 : index + _SEED]:
                    if end - start >= _SEED:
                        break
                    yield self.letters[start:end], start

        return _OffsetIndex(runs(), self.state)


@dataclass(slots=True)
class PendingPassage:
    """A passage that is no whole line of the text. `holes` are the ranges of its key that are not found yet."""

    passage: Passage
    part: int
    offset: int  # the letters of the source before it
    text: str
    key: str
    holes: list[tuple[int, int]]
    #: The place in the stream after the passage before it.
    after: int = 0
    is_near: IsNear = bool

    def spellings(self) -> Iterable[str]:
        return self.passage.spellings(self.is_near) if self.passage.spellings else ()

    @property
    def is_untouched(self) -> bool:
        return self.holes == [(0, len(self.key))]


class _Piece(NamedTuple):
    at: int  # in the passage
    size: int
    start: int  # in the stream


def _fuzzy_match(pending: list[PendingPassage], stream: _LetterStream, *, is_raw: bool) -> None:
    """Look for the passages by ever looser methods, and shrink their holes. Each is tried on all before the next."""
    steps = (_whole, _respelled_formula, _in_pieces, _holes_anywhere, _respelled, _word_by_word)
    for step in (_whole, _unspaced_runs, _unspaced_words) if is_raw else steps:
        stream.cursor = 0
        # A short stray could be taken out of the middle of a longer one.
        for one in sorted(pending, key=lambda one: -len(one.key)) if step is _holes_anywhere else pending:
            if one.holes and stream.free:
                step(one, stream)


def _word_starts(one: PendingPassage) -> list[int]:
    """The offset of each word in the passage's key, and then the key's length."""
    return list(accumulate(map(len, words_of(one.text)), initial=0))


def _whole(one: PendingPassage, stream: _LetterStream) -> None:
    one.after = stream.cursor
    if stream.take_next(one.key) or (stream.is_digit_next() and any(map(stream.take_next, _other_keys(one)))):
        one.holes = []
    elif len(one.key) >= _SEED:
        starts = _word_starts(one)
        last = bisect_right(starts, len(one.key) - _SEED) - 1
        if stream.take(one.key, sorted({0, starts[last // 2], starts[last]})):
            one.holes = []


def _respelled_formula(one: PendingPassage, stream: _LetterStream) -> None:
    if one.passage.is_formula:
        _respelled(one, stream)


def _respelled(one: PendingPassage, stream: _LetterStream) -> None:
    if one.is_untouched and any(map(stream.take, _other_keys(one))):
        one.holes = []


def _other_keys(one: PendingPassage) -> Iterator[str]:
    ways = one.spellings()
    return filter(None, map(key_of, (plain(way).text for way in ways) if one.passage.is_formula else ways))


def _holes_anywhere(one: PendingPassage, stream: _LetterStream) -> None:
    """Claim each hole that stands whole anywhere in the text, as a short passage or the rest of one may."""
    one.holes = [(start, end) for start, end in one.holes if not stream.take(one.key[start:end])]


def _in_pieces(one: PendingPassage, stream: _LetterStream) -> None:
    if len(one.key) > _SEED:
        starts = _word_starts(one)
        if pieces := list(_long_pieces(one.key, starts, stream)):
            _claim_pieces(one, pieces + list(_near_words(one, starts, pieces, stream)), stream)


def _word_by_word(one: PendingPassage, stream: _LetterStream) -> None:
    """Look for each word near where the passage should be, as for a narrow cell or a formula."""
    if not one.is_untouched or (one.key.isdigit() and one.passage.spellings):  # a value is there whole or not at all
        return
    if pieces := list(_near_words(one, _word_starts(one), [], stream)):
        _claim_pieces(one, pieces, stream, _NEARLY_ALL)


def _unspaced_runs(one: PendingPassage, stream: _LetterStream) -> None:
    def size_at(at: int, end: int) -> int:
        start, size = stream.longest(one.key, at)
        size = stream.whole_words(start, size)
        if size < _SEED:
            return 0
        stream.mark(start, size, _CLAIMED)
        return size

    one.holes = list(_remaining_holes(one.holes, size_at))


def _unspaced_words(one: PendingPassage, stream: _LetterStream) -> None:
    def size_at(at: int, end: int) -> int:
        return next(
            (size for size in range(min(_SEED - 1, end - at), 0, -1) if stream.take(one.key[at : at + size])), 0
        )

    one.holes = list(_remaining_holes(one.holes, size_at))


def _remaining_holes(holes: list[tuple[int, int]], claim: Callable[[int, int], int]) -> Iterator[tuple[int, int]]:
    """What is left of the holes when each letter is offered to `claim`, which says how many it takes from there."""
    for first, end in holes:
        at = first
        while at < end:
            if size := claim(at, end):
                if at > first:
                    yield first, at
                first = at + size
            at += size or 1
        if first < end:
            yield first, end


def _long_pieces(key: str, starts: list[int], stream: _LetterStream) -> Iterator[_Piece]:
    """The long runs of whole words that the text has, from the left."""
    index = 0
    while (at := starts[index]) <= len(key) - _SEED:
        start, size = stream.longest(key, at)
        last = bisect_right(starts, at + size) - 1
        if starts[last] - at >= _SEED:
            stream.mark(start, starts[last] - at, _TENTATIVE)
            yield _Piece(at, starts[last] - at, start)
        index = last if starts[last] - at >= _SEED else index + 1


def _near_words(
    one: PendingPassage, starts: list[int], pieces: list[_Piece], stream: _LetterStream
) -> Iterator[_Piece]:
    """The words between the pieces, each close to the one before it."""
    ends = {piece.at + piece.size: piece.start + piece.size for piece in pieces}
    for first, end in _holes(pieces, len(one.key)):
        around = ends.get(first, max(pieces[0].start - end, 0) if pieces else one.after)
        for index in range(bisect_left(starts, first), bisect_left(starts, end)):
            word = one.key[starts[index] : starts[index + 1]]
            if (start := stream.near(word, around, is_alone=len(starts) == 2)) >= 0:
                stream.mark(start, len(word), _TENTATIVE)
                around = start + len(word)
                yield _Piece(starts[index], len(word), start)


def _claim_pieces(one: PendingPassage, pieces: list[_Piece], stream: _LetterStream, enough: float = _MOSTLY) -> None:
    """Claim the pieces if they make up enough of the passage, and else only the long ones."""
    is_held = sum(piece.size for piece in pieces) >= enough * len(one.key)
    for piece in pieces:
        stream.mark(piece.start, piece.size, _CLAIMED if is_held or piece.size >= _LONG_PIECE else _FREE)
    one.holes = list(_holes(sorted(piece for piece in pieces if is_held or piece.size >= _LONG_PIECE), len(one.key)))


def _holes(pieces: list[_Piece], size: int) -> Iterator[tuple[int, int]]:
    at = 0
    for piece in [*pieces, _Piece(size, 0, 0)]:
        if piece.at > at:
            yield at, piece.at
        at = piece.at + piece.size


class _Bag:
    """A multiset of lines or cells, each of which can be claimed once by its key."""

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
        """Claim all the pieces of a cell that has such breaks in it, or none."""
        pieces = Counter(filter(None, map(key_of, _CELL_BREAK.split(text)))) if "|" in text or "›" in text else None
        if not pieces or any(self._free[key] < count for key, count in pieces.items()):
            return False
        self._free.subtract(pieces)
        return True

    def rest(self) -> list[str]:
        """The strings that are not claimed. Of equal strings, the first ones count as claimed."""
        pairs = zip(reversed(self._texts), reversed(self._keys), strict=True)
        return [text for text, key in pairs if key and self.take(key)][::-1]


class Matcher:
    """Finds a source's passages in a text. Call `offer` with each part's passages, and then `finish`.

    Raw passages are a census's: they have no markup, and their words may run together and come in any order.
    """

    def __init__(self, text: PlainText, *, is_raw: bool = False) -> None:
        self._is_raw = is_raw
        self._lines = _Bag(text.text.replace("\r", "\n").split("\n"))
        self._markup = _Bag(text.markup)
        self._pending: list[PendingPassage] = []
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
        text, markup = PlainText(composed(passage.text), []) if self._is_raw else plain(passage.text)
        key = key_of(text)
        if key and self._lines.take(key):
            self._offset += len(key)
        elif passage.cells:
            for cell in passage.cells():
                self._offer(cell)
            return
        elif key:
            self._defer(passage, text, key)
        for piece in markup:
            if self._markup.take(key := key_of(piece)):
                self._offset += len(key)
            elif key:
                self._defer(Passage(passage.address, passage.role, piece), piece, key)

    def _defer(self, passage: Passage, text: str, key: str) -> None:
        self._pending.append(PendingPassage(passage, len(self.sizes), self._offset, text, key, [(0, len(key))]))
        self._offset += len(key)

    def finish(self) -> list[PendingPassage]:
        """The passages that were not found as a line or a cell, with whatever holes are left in them."""
        cells = _Bag([cell for line in self._lines.rest() for cell in _CELL_BREAK.split(line)] if self._pending else [])
        pending = [one for one in self._pending if not cells.take_pieces(one.text)]
        pending = [one for one in pending if not cells.take(one.key)]
        rest = "\n".join(cells.rest()) if pending else ""
        stream = _LetterStream(words_of(rest))
        if valued := [one for one in pending if one.passage.spellings]:
            is_near = NumberIndex(rest).is_near
            for one in valued:
                one.is_near = is_near
        _fuzzy_match(pending, stream, is_raw=self._is_raw)
        return pending
