"""A word's glyphs as the characters that a person would type."""

import re
import unicodedata

from unabridged.containers.pdf.library import without_surrogates
from unabridged.readers.pdf.glyphs import UNKNOWN

#: TeX draws an accent as a glyph of its own, before its letter.
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_SIGNS = "".join(_ACCENTS).replace("`", "")
# A grave accent is also a quotation mark, and an acute one an apostrophe. Those don't stand before a vowel in a word.
_ACCENTED = re.compile(f"((?<=[^\\W\\d])`(?=[aeiouı])|´(?!s\\b)|[{_SIGNS[1:]}])([^\\W\\d_{_SIGNS}])")
_HOOKED = re.compile("([cCsStT])(¸)|([aAeE])(˛)")
_DOTTED = str.maketrans("ıȷ", "ij")
_UNKNOWN_RUN = re.compile(f"{UNKNOWN}{UNKNOWN}+")
_ODD = re.compile(f"[{_SIGNS}\xad\u0300-\u036f\ud800-\udfff{UNKNOWN}]|[a-z]`[aeiou]")


def needs_mending(text: str) -> bool:
    return (not text.isascii() or "`" in text) and bool(_ODD.search(text))


def mended(word: str) -> str:
    if not needs_mending(word):
        return word
    # A soft hyphen that is drawn is a hyphen.
    word = _UNKNOWN_RUN.sub(UNKNOWN, without_surrogates(word).replace("\xad", "-"))
    word = _HOOKED.sub(lambda match: _composed(*match[0]) or match[0], word)
    word = _ACCENTED.sub(lambda match: _composed(match[2], match[1]) or match[0], word)
    return re.sub(".[\u0300-\u036f]+", lambda match: unicodedata.normalize("NFC", match[0]), word)


def _composed(letter: str, accent: str) -> str:
    """Nothing, if there is no such letter."""
    composed = unicodedata.normalize("NFC", letter.translate(_DOTTED) + _ACCENTS[accent])
    return composed if len(composed) == 1 else ""
