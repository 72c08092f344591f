"""Finds the block that each passage of someone else's text came from. It settles only where a passage is shown."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block, Grid, Lines, Text, descend

#: So many words in a row tell a place.
_RUN = 3
# Chinese, Japanese and Thai have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
#: A long line may hold many blocks, so it is cut at a space.
_PASSAGE = re.compile(r".{1,600}(?:\s|$)|.{1,600}")


class AlignedPassage(NamedTuple):
    """A piece of the given text, and the block that it is shown beside."""

    line: int  # counted from 1
    text: str
    block: int  # an index


def aligned(blocks: Sequence[Block], text: str) -> Iterator[AlignedPassage]:
    """The text's passages, each with its block.

    A passage goes where its rarest run of words comes next. One that the source lacks stays with the last.
    """
    places, starts = _index(blocks)
    position = 0
    for number, line in enumerate(text.split("\n"), 1):
        for passage in _PASSAGE.findall(line.rstrip()):
            if found := [places[run] for run in _runs(_words(passage)) if run in places]:
                rarest = min(found, key=len)
                position = rarest[bisect_left(rarest, position) % len(rarest)] + 1
            yield AlignedPassage(number, passage, max(bisect_right(starts, position - 1) - 1, 0))


def _index(blocks: Sequence[Block]) -> tuple[dict[str, list[int]], list[int]]:
    """The positions of each run of words, and the position at which each block starts."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    starts, position = [], 0
    for block in blocks:
        starts.append(position)
        lines = [_words(line) for line in _lines(block)]
        words = [word for line in lines for word in line]
        for offset, run in enumerate(_runs(words) if len(words) >= _RUN else ()):
            places[run].append(position + offset)
        for line in lines:
            if 0 < len(line) < _RUN:
                places[" ".join(line)].append(position)
            position += len(line)
    return places, starts


def _lines(outer: Block) -> Iterator[str]:
    for block in descend([outer]):
        if isinstance(block, Text | Lines):
            yield from block.text.split("\n")
        elif isinstance(block, Grid):
            yield from map(" ".join, block.rows)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str]) -> Iterable[str]:
    return (" ".join(words[start : start + _RUN]) for start in range(max(len(words) - _RUN, 0) + 1))
