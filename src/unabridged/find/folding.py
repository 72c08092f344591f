"""Folds text for searching: removes case, accents and the like, and maps offsets back to the text as written."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

#: No phrase runs over these. Folding keeps them, so counting them gives a match's row and column.
ROW, CELL = "\x1e", "\x1f"
_BETWEEN_TEXTS = "\0"
_RESERVED = re.compile(f"[{ROW}{CELL}{_BETWEEN_TEXTS}]")

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_SPACES = re.compile(r"[ \n][ \n]+")
_SOFT_BREAK = re.compile("\xad\n *")
# Diacritics, Hebrew points, Arabic vowel signs and tatweel, and variation selectors. Other scripts' marks are letters.
_ACCENT = re.compile("[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05c7\u064b-\u065f\u0670\u0640\ufe00-\ufe0f]")
# What Unicode does not decompose, or decomposes to something that nobody would type.
_ALIKE = {
    **dict.fromkeys("‘’‚‛′ʼ´‹›", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("\x85\u2028\u2029", "\n"),
    **dict(zip("øØłŁđĐħĦı−⁄", "oOlLdDhHi-/", strict=True)),
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
}


class _Plain(dict[int, str]):
    """A table for `str.translate` that learns each character when it is first met."""

    def __missing__(self, code: int) -> str:
        written = chr(code)
        self[code] = plain = _ALIKE.get(written) or "".join(map(_plain, unicodedata.normalize("NFKD", written)))
        return plain


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Pd":
        return "-"
    if category == "Cf" or _ACCENT.match(character):
        return ""
    return "?" if category == "Cs" else _ALIKE.get(character, character)


_PLAIN = _Plain()


def clean(text: str) -> str:
    """The text with a space in place of each separator that the index reserves."""
    return _RESERVED.sub(" ", text) if ROW in text or CELL in text or _BETWEEN_TEXTS in text else text


def letters(text: str, keep_case: bool = False) -> str:
    """The text without accents, ligatures, invisible characters and kinds of quotes and dashes."""
    if not text.isascii():
        # Composing again keeps a Hangul syllable or a voiced kana from matching its own first half.
        text = _BEYOND_ASCII.sub(lambda run: unicodedata.normalize("NFC", run[0].translate(_PLAIN)), text)
    return text if keep_case else text.casefold()


def fold(text: str, keep_case: bool = False) -> str:
    """`letters`, with each run of white space as one space or one line feed, and none at the start."""
    text = letters(_SOFT_BREAK.sub("", text), keep_case)
    for space in "\t\r\f\v":
        text = text.replace(space, " ")
    return _SPACES.sub(lambda run: "\n" if "\n" in run[0] else " ", text).lstrip(" \n")


def fold_all(texts: Sequence[str], keep_case: bool = False) -> list[str]:
    """`fold` for many texts at once, which is much faster than a call for each."""
    folded = fold(_BETWEEN_TEXTS.join(texts), keep_case).split(_BETWEEN_TEXTS)
    return [text.lstrip(" \n") for text in folded] if texts else []


def unfold(text: str, start: int, end: int, keep_case: bool = False) -> tuple[int, int]:
    """The span of `text` that became `fold(text)[start:end]`."""

    def folded_length(length: int) -> int:
        return len(fold(text[:length], keep_case))

    if text.isascii() and folded_length(len(text)) == len(text):
        return min(start, len(text)), min(end, len(text))
    lengths = range(len(text) + 1)
    first = bisect_right(lengths, start, key=folded_length) - 1
    last = min(bisect_left(lengths, end, first, key=folded_length), len(text))
    while last < len(text) and unicodedata.combining(text[last]):
        last += 1
    return first, last
