"""A text as one run of letters and digits, each of which can be claimed once."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

#: So many letters in a row are enough to look a place up by.
SEED = 12
#: How many places are tried for one seed or word. It keeps the time linear on repetitive text.
_TRIES = 24
#: How many letters from its neighbour a stray word may lie, as when a table's cells are wrapped side by side.
_NEAR = 300
#: A shorter word is not found in the middle of another.
_TELLING_WORD = 4
FREE, CLAIMED, ON_TRIAL = range(3)


class _Places:
    """Where each key starts, as linked lists from which claimed places drop out."""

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
            if self._state.find(CLAIMED, start, start + len(key)) < 0:
                yield start
                before, tries = index, tries - 1
            elif before < 0:
                self._heads[key] = after
            else:
                self._next[before] = after
            index = after


class Stream:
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
        self.free -= size * (state == CLAIMED)

    def take_next(self, key: str) -> bool:
        """Claim `key` if it is what comes next."""
        start = self.state.find(FREE, self.cursor, self.cursor + _NEAR)
        return start >= 0 and self._take(key, start)

    def is_digit_next(self) -> bool:
        start = self.state.find(FREE, self.cursor, self.cursor + _NEAR)
        return start >= 0 and self.letters[start].isdigit()

    def take(self, key: str, word_starts: Sequence[int] = (0,)) -> bool:
        """Claim `key` whole, wherever it is. It is looked up by the words that start at these offsets."""
        if len(key) < SEED:
            return any(self._take(key, start) for start in self._short.of(key))
        return any(self._take(key, start - at) for at in word_starts for start in self._seeds.of(key[at : at + SEED]))

    def longest(self, key: str, at: int) -> tuple[int, int]:
        """The start and size of the longest free match for the beginning of `key[at:]`."""
        best = (0, 0)
        for start in self._seeds.of(key[at : at + SEED]):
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
        needed = 2 if is_alone or not word.isalpha() else int(len(word) < _TELLING_WORD)
        for start, end in ((around, around + _NEAR + len(word)), (max(around - _NEAR - len(word), 0), around)):
            for _ in range(_TRIES):
                if (start := self.state.find(FREE, start, end)) < 0 or (
                    start := self.letters.find(word, start, end)
                ) < 0:
                    break
                if self._matches(word, start) and self._edges(start, len(word)) >= needed:
                    return start
                start += 1
        return -1

    def _take(self, key: str, start: int) -> bool:
        if start < 0 or not self._matches(key, start) or (len(key) < SEED and self._edges(start, len(key)) < 2):
            return False
        self.mark(start, len(key), CLAIMED)
        return True

    def _matches(self, key: str, start: int) -> bool:
        return self.letters.startswith(key, start) and self.state.count(FREE, start, start + len(key)) == len(key)

    def _edges(self, start: int, size: int) -> int:
        """How many of its two ends are at a word's edge, or at a claim's: some tools run cells together."""
        end = start + size
        before = self._is_boundary[start] or self.state[start - 1]
        return bool(before) + bool(self._is_boundary[end] or self.state[end])

    def _extent(self, key: str, at: int, start: int) -> int:
        """Gallops, so that the time goes with the match and not with the key."""
        size, step = 0, SEED
        while step:
            piece = key[at + size : at + size + step]
            if piece and self._matches(piece, start + size):
                size, step = size + len(piece), step * 2
            else:
                step = len(piece) // 2
        return size

    def _free_words(self) -> Iterator[int]:
        return (index for index in reversed(range(len(self._starts) - 1)) if self.state[self._starts[index]] != CLAIMED)

    @cached_property
    def _seeds(self) -> _Places:
        starts = (self._starts[index] for index in self._free_words())
        return _Places(((self.letters[start : start + SEED], start) for start in starts), self.state)

    @cached_property
    def _short(self) -> _Places:
        def runs() -> Iterator[tuple[str, int]]:
            for index in self._free_words():
                start = self._starts[index]
                for end in self._starts[index + 1 : index + SEED]:
                    if end - start >= SEED:
                        break
                    yield self.letters[start:end], start

        return _Places(runs(), self.state)
