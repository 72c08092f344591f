"""Matches a phrase or a regular expression against folded text."""

import heapq
import io
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache

from unabridged.errors import UsageError
from unabridged.find import escapes
from unabridged.find.folding import CELL, ROW, clean, fold, letters

# Where a line may break without a space (UAX #14): after a hyphen, and in Thai, Chinese and Japanese.
_UNSPACED = "[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff]"
_MAY_BREAK = re.compile(rf"(?<=[^\W\d]-)(?=\w)|(?<={_UNSPACED})(?={_UNSPACED})")
# In a regular expression: an escape, a set, or text that needs folding.
_TOKEN = re.compile(r"\\[\x00-\x7f]|\[\^?\]?(?:\\.|[^\]\\])*\]|\\?([^\x00-\x7f]+)|( )", re.DOTALL)
_SPACES = re.compile(r"\s+")
_LEADING_FLAGS = re.compile(r"(?:\(\?[aiLmsux]+\))*")


class Query:
    """What to look for, and how."""

    def __init__(self, text: str, regex: bool, keep_case: bool, whole_words: bool) -> None:
        if not isinstance(text, str) or not (phrase := " ".join(fold(clean(text), keep_case).split())):
            raise UsageError("there is nothing to look for. Give a word or a phrase.")
        self.keep_case = keep_case
        self._regex = regex
        self._phrase = phrase
        self._pattern: re.Pattern[str] | None = None
        if regex:
            self._pattern = _expression(text, keep_case, whole_words)
        elif whole_words or _MAY_BREAK.search(phrase):
            self._pattern = _literal(phrase, whole_words)

    def prepared(self, folded: str) -> str:
        """The text that `spans` and `count` take. It has the same offsets."""
        if self._regex:
            return folded.replace(ROW, "\n").replace(CELL, "\n")
        return folded.replace("\n", " ") if " " in self._phrase and not self._pattern else folded

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of each match, in order. The text matches as written, or with its escapes decoded."""
        if not any(escapes.found_in(text)):
            return self._spans(text)
        return _without_overlaps(heapq.merge(self._spans(text), self._decoded_spans(text)))

    def count(self, text: str) -> int:
        is_plain = not self._pattern and not any(escapes.found_in(text))
        return text.count(self._phrase) if is_plain else sum(1 for _ in self.spans(text))

    def is_in(self, written: str) -> bool:
        return any(self.spans(self.prepared(fold(written, self.keep_case))))

    def _decoded_spans(self, text: str) -> Iterator[tuple[int, int]]:
        folded = cache(lambda meaning: _SPACES.sub(" ", letters(clean(meaning), self.keep_case)))
        decoded, at, length = io.StringIO(), 0, 0
        # Where each piece starts, as decoded and as written. Every other piece is one escape.
        starts, origins = array("q", [0]), array("q", [0])
        for start, end, meaning in escapes.found_in(text):
            length += decoded.write(text[at:start])
            starts.append(length)
            length += decoded.write(folded(meaning))
            starts.append(length)
            origins.extend((start, end))
            at = end
        decoded.write(text[at:])
        for start, end in self._spans(decoded.getvalue()):
            first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
            yield (
                origins[first] + (0 if first % 2 else start - starts[first]),
                origins[last + 1] if last % 2 else origins[last] + end - starts[last],
            )

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        if self._pattern:
            yield from (found.span() for found in self._pattern.finditer(text) if found[0].strip("\n"))
            return
        end = 0
        while (start := text.find(self._phrase, end)) >= 0:
            end = start + len(self._phrase)
            yield start, end


def _without_overlaps(spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    reached = 0
    for start, end in spans:
        if start >= reached:
            reached = end
            yield start, end


def _literal(phrase: str, whole_words: bool) -> re.Pattern[str]:
    pieces = _MAY_BREAK.split(phrase)
    source = "\n?".join(map(re.escape, pieces)).replace(r"\ ", "[ \n]")
    if not whole_words:
        return re.compile(source)
    # `re` scans many times faster for a pattern that starts with plain text, so the look back comes after the word.
    word = re.escape(pieces[0].partition(" ")[0])
    return re.compile(rf"{word}(?<!\w{word}){source.removeprefix(word)}(?!\w)")


def _expression(source: str, keep_case: bool, whole_words: bool) -> re.Pattern[str]:
    def folded(token: re.Match[str]) -> str:
        if token[1]:
            return re.escape(letters(token[1], keep_case))
        return r"[ \n]" if token[2] and not verbose else _folded_set(token[0], keep_case)

    try:
        verbose = re.compile(source).flags & re.VERBOSE
        rest = _LEADING_FLAGS.sub("", source, count=1)
        body = _TOKEN.sub(folded, rest)
        flags = re.MULTILINE | (0 if keep_case else re.IGNORECASE)
        return re.compile(source.removesuffix(rest) + (rf"(?<!\w)(?:{body})(?!\w)" if whole_words else body), flags)
    except (re.error, RecursionError, OverflowError) as error:
        advice = "Correct it, or look for it as plain text"
        raise UsageError(f"the regular expression is not valid: {error}. {advice}.") from error


def _folded_set(token: str, keep_case: bool) -> str:
    """A character set of a regular expression, with its members' folded forms added.

    The members themselves stay, since they may be the ends of a range.
    """
    if token.isascii() or not token.startswith("["):
        return token
    added = re.escape(letters("".join(member for member in token if not member.isascii()), keep_case))
    members = token[:-2] + r"\-" if token.endswith("-]") and not token.endswith(r"\-]") else token[:-1]
    return f"{members}{added}]"
