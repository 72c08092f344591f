"""Makes ids and labels from the words around a value, which a refresh leaves alone."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from unabridged.template import literals

_NEAR_WORDS = 3
_WORD_LETTERS = 16
#: How far from a value, in characters, a word is still near it.
_REACH = 80
_LABEL_BEFORE, _LABEL_AFTER = 7, 4
_HEADER_LETTERS = 50

_TOKEN = re.compile(r"n/a\b|\w+(?:['’]\w+)?")
# A full stop after a short word, as in "No." or "e.g.", is more often an abbreviation's.
_SENTENCE_BREAK = re.compile(r"(?<!\b\w)(?<!\b[A-Z]\w)[.!?]\s+(?![a-z])|[。！？\n]")
_NEXT_WORD = re.compile(r"\s(\w+)")
_LINKING_WORDS = frozenset(
    {"to", "from", "by", "of", "in", "on", "at", "for", "and", "than", "since", "until", "against"}
)
_STOP_WORDS = _LINKING_WORDS | frozenset(
    re.findall(
        r"\S+",
        """an the is are was were be been has have had will would shall with as or it its this that these those we our
        which n/a january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec""",
    )
)


class Ids:
    """Hands out each id once. A repeat is numbered."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        given = wanted
        while given in self._uses:
            self._uses[wanted] += 1
            given = f"{wanted}-{self._uses[wanted]}"
        self._uses[given] = 1
        return given


@lru_cache(maxsize=4096)
def keywords(text: str) -> tuple[str, ...]:
    """The words of a text that may go into an id, in lower case."""
    words = _composed(text).replace(" a ", " ").lower().split()
    return tuple(chain.from_iterable(map(_keywords_in_word, words)))


@lru_cache(maxsize=16384)
def _keywords_in_word(word: str) -> tuple[str, ...]:
    """`keywords` for one word, cached because a report uses the same words again and again."""
    return tuple(token[:_WORD_LETTERS] for token in _TOKEN.findall(word) if _is_keyword(token))


def _composed(text: str) -> str:
    """The text in NFC, so that an id is the same however an accent is stored."""
    return unicodedata.normalize("NFC", text)


def _is_keyword(token: str) -> bool:
    """Whether a word may go into an id. "Rose" may not, since the author changes it when the figure falls."""
    return token.isalpha() and token not in _STOP_WORDS and not literals.direction_words(token)


@lru_cache(maxsize=1)  # the values of a passage ask in turn
def digest(text: str) -> str:
    """Four characters that tell apart texts whose first words are alike."""
    return f"{zlib.crc32(' '.join(keywords(text)).encode()) & 0xFFFF:04x}"


def near_keys(frozen: Sequence[str]) -> Iterator[str]:
    """A key for each value between these texts: the words before it in its sentence, or else those after it."""
    frozen = [_composed(stretch) for stretch in frozen]
    before: tuple[str, ...] = ()
    used = set()
    for index in range(len(frozen) - 1):
        is_new, words, link = _ending(frozen[index][-_REACH:])
        before = words if is_new else (before + words)[-_NEAR_WORDS:]
        if before:
            noun = _NEXT_WORD.match(frozen[index + 1])
            key = "-".join((before + keywords(noun[1]))[-_NEAR_WORDS:] if noun else before)
        else:
            key = "-".join(keywords(" ".join(frozen[index + 1 : index + 4])[:_REACH])[:_NEAR_WORDS])
        if link and key in used:
            key = f"{key}-{link}".lstrip("-")
        used.add(key)
        yield key


@lru_cache(maxsize=4096)
def _ending(stretch: str) -> tuple[bool, tuple[str, ...], str]:
    """Whether a sentence starts in this text, its last keywords, and the word that links it to the value."""
    *earlier, sentence = _SENTENCE_BREAK.split(stretch)
    last = "".join(sentence.split()[-1:]).lower()
    return bool(earlier), keywords(sentence)[-_NEAR_WORDS:], last if last in _LINKING_WORDS else ""


def excerpt(text: str, start: int, end: int) -> str:
    """The words of the sentence around a value, with a blank in its place. Empty if it stands alone."""
    before = _SENTENCE_BREAK.split(text[max(0, start - _REACH) : start])[-1]
    after = _SENTENCE_BREAK.split(text[end : end + _REACH])[0].rstrip(". ")
    if not any(map(str.isalnum, before + after)):
        return ""
    if before.rstrip().endswith(":") and not after:
        return " ".join(before.split()[-_LABEL_BEFORE:]).rstrip(": ")
    left = f"{before}___".split()[-_LABEL_BEFORE - 1 :]
    right = (
        f"_{after}".split(", ")[0].split()[: _LABEL_AFTER + 1]
        if before.strip()
        else f"_{after}".split()[:_LABEL_BEFORE]
    )
    while right[-1] in _STOP_WORDS:
        right.pop()
    return (" ".join(left) + " ".join(right)[1:]).rstrip(",;:")


def brief(text: str) -> str:
    """A header or a heading, on one line and of a label's length."""
    line = " ".join(text.split()).rstrip(": ")
    return line if len(line) <= _HEADER_LETTERS else line[:_HEADER_LETTERS].rsplit(" ", 1)[0] + "…"
