"""A word's glyphs as the characters that a person would type."""

import re
import unicodedata

from unabridged.parsers.pdf.library import without_surrogates
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.words import Words

#: TeX draws an accent as a glyph of its own, over or under its letter.
_SPACING = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"
_ACCENTS = dict(
    zip(_SPACING, "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{_SPACING}]")
#: pdfium may give an accent after the whole run of text that holds its letter, so this many characters later.
_ACCENT_REACH = 120
_DOTTED = str.maketrans("ıȷ", "ij")
_COMBINED = re.compile(".[\u0300-\u036f]+")
_UNKNOWN_RUN = re.compile(f"{UNKNOWN}{UNKNOWN}+")
_ODD = re.compile(f"[{_SPACING}\xad\u0300-\u036f\ud800-\udfff{UNKNOWN}]")


def needs_mending(text: str) -> bool:
    return (not text.isascii() or "`" in text) and bool(_ODD.search(text))


def mended(word: str) -> str:
    if not needs_mending(word):
        return word
    # A soft hyphen that is drawn is a hyphen.
    word = _UNKNOWN_RUN.sub(UNKNOWN, without_surrogates(word).replace("\xad", "-"))
    return _COMBINED.sub(lambda match: unicodedata.normalize("NFC", match[0]), word)


def accented(words: Words, run: range, turn: int) -> dict[int, str]:
    """What stands at some indexes once each accent is composed with the letter that it overlaps."""
    text, first, stop = words.text, words.firsts[run.start], words.lasts[run[-1]] + 1
    accents = [match.start() for match in _ACCENT.finditer(text, first, stop)]
    if not accents:
        return {}
    starts, _, ends, _ = words.letters(range(first, stop), turn)
    changes: dict[int, str] = {}
    for accent in accents:
        middle = (starts[accent - first] + ends[accent - first]) / 2
        for at in reversed(range(max(accent - _ACCENT_REACH, first), min(accent + 3, stop))):
            if starts[at - first] < middle < ends[at - first] and text[at] not in _ACCENTS:
                letter = changes.get(at, text[at]).translate(_DOTTED)
                if len(composed := unicodedata.normalize("NFC", letter + _ACCENTS[text[accent]])) == 1:
                    changes |= {at: composed, accent: ""}
                    break
    return changes
