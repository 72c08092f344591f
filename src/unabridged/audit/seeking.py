"""The ways of finding a passage that is no whole line or cell of the text, the surest first."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from unabridged.audit.dialect import key_of, plain, words_of
from unabridged.audit.passages import Passage
from unabridged.audit.spellings import IsNear
from unabridged.audit.stream import CLAIMED, FREE, ON_TRIAL, SEED, Stream

#: With a smaller share of a passage found, only long pieces count: the others are chance.
_MOSTLY = 0.6
#: The same for a passage of which only single words are found.
_NEARLY_ALL = 0.8
#: A piece of so many letters is no chance.
_LONG_PIECE = 40


@dataclass(slots=True)
class Sought:
    """A passage that is no line of the text. `holes` are the ranges of its key that are not found."""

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


def seek(sought: list[Sought], stream: Stream, *, is_raw: bool) -> None:
    """Closes what holes it can. Each way is tried for all passages before the next is."""
    steps = (_whole, _respelled_formula, _in_pieces, _strays, _respelled, _word_by_word)
    for step in (_whole, _glued_runs, _glued_words) if is_raw else steps:
        stream.cursor = 0
        # A short stray could be taken out of the middle of a longer one.
        for one in sorted(sought, key=lambda one: -len(one.key)) if step is _strays else sought:
            if one.holes and stream.free:
                step(one, stream)


def _word_starts(one: Sought) -> list[int]:
    """With the end of the last word."""
    return list(accumulate(map(len, words_of(one.text)), initial=0))


def _whole(one: Sought, stream: Stream) -> None:
    one.after = stream.cursor
    if stream.take_next(one.key) or (stream.is_digit_next() and any(map(stream.take_next, _other_keys(one)))):
        one.holes = []
    elif len(one.key) >= SEED:
        starts = _word_starts(one)
        last = bisect_right(starts, len(one.key) - SEED) - 1
        if stream.take(one.key, sorted({0, starts[last // 2], starts[last]})):
            one.holes = []


def _respelled_formula(one: Sought, stream: Stream) -> None:
    if one.passage.is_formula:
        _respelled(one, stream)


def _respelled(one: Sought, stream: Stream) -> None:
    if one.is_untouched and any(map(stream.take, _other_keys(one))):
        one.holes = []


def _other_keys(one: Sought) -> Iterator[str]:
    ways = one.spellings()
    return filter(None, map(key_of, (plain(way).text for way in ways) if one.passage.is_formula else ways))


def _strays(one: Sought, stream: Stream) -> None:
    """A short passage, or a short rest of one, may be anywhere, but must be there whole."""
    one.holes = [(start, end) for start, end in one.holes if not stream.take(one.key[start:end])]


def _in_pieces(one: Sought, stream: Stream) -> None:
    if len(one.key) > SEED:
        starts = _word_starts(one)
        if pieces := list(_long_pieces(one.key, starts, stream)):
            _settle(one, pieces + list(_near_words(one, starts, pieces, stream)), stream)


def _word_by_word(one: Sought, stream: Stream) -> None:
    """A passage that is cut very small, such as a narrow cell or a formula, is sought where it would be next."""
    if not one.is_untouched or (one.key.isdigit() and one.passage.spellings):  # a value is there whole or not at all
        return
    if pieces := list(_near_words(one, _word_starts(one), [], stream)):
        _settle(one, pieces, stream, _NEARLY_ALL)


def _glued_runs(one: Sought, stream: Stream) -> None:
    def size_at(at: int, end: int) -> int:
        start, size = stream.longest(one.key, at)
        size = stream.whole_words(start, size)
        if size < SEED:
            return 0
        stream.mark(start, size, CLAIMED)
        return size

    one.holes = list(_swept(one.holes, size_at))


def _glued_words(one: Sought, stream: Stream) -> None:
    def size_at(at: int, end: int) -> int:
        return next((size for size in range(min(SEED - 1, end - at), 0, -1) if stream.take(one.key[at : at + size])), 0)

    one.holes = list(_swept(one.holes, size_at))


def _swept(holes: list[tuple[int, int]], claim: Callable[[int, int], int]) -> Iterator[tuple[int, int]]:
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


def _long_pieces(key: str, starts: list[int], stream: Stream) -> Iterator[_Piece]:
    """Runs of whole words, from the left."""
    index = 0
    while (at := starts[index]) <= len(key) - SEED:
        start, size = stream.longest(key, at)
        last = bisect_right(starts, at + size) - 1
        if starts[last] - at >= SEED:
            stream.mark(start, starts[last] - at, ON_TRIAL)
            yield _Piece(at, starts[last] - at, start)
        index = last if starts[last] - at >= SEED else index + 1


def _near_words(one: Sought, starts: list[int], pieces: list[_Piece], stream: Stream) -> Iterator[_Piece]:
    """The words between the pieces, each close to the one before it."""
    ends = {piece.at + piece.size: piece.start + piece.size for piece in pieces}
    for first, end in _holes(pieces, len(one.key)):
        around = ends.get(first, max(pieces[0].start - end, 0) if pieces else one.after)
        for index in range(bisect_left(starts, first), bisect_left(starts, end)):
            word = one.key[starts[index] : starts[index + 1]]
            if (start := stream.near(word, around, is_alone=len(starts) == 2)) >= 0:
                stream.mark(start, len(word), ON_TRIAL)
                around = start + len(word)
                yield _Piece(starts[index], len(word), start)


def _settle(one: Sought, pieces: list[_Piece], stream: Stream, enough: float = _MOSTLY) -> None:
    is_held = sum(piece.size for piece in pieces) >= enough * len(one.key)
    for piece in pieces:
        stream.mark(piece.start, piece.size, CLAIMED if is_held or piece.size >= _LONG_PIECE else FREE)
    one.holes = list(_holes(sorted(piece for piece in pieces if is_held or piece.size >= _LONG_PIECE), len(one.key)))


def _holes(pieces: list[_Piece], size: int) -> Iterator[tuple[int, int]]:
    at = 0
    for piece in [*pieces, _Piece(size, 0, 0)]:
        if piece.at > at:
            yield at, piece.at
        at = piece.at + piece.size
