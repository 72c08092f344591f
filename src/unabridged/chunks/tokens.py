"""Counts tokens: with the caller's tokenizer, or by an estimate that needs none."""

import re
import string
from collections.abc import Callable, Sized
from typing import SupportsIndex

from unabridged.errors import UsageError

#: Gives a text's tokens, or their number.
Tokenizer = Callable[[str], int | Sized]
TokenCounter = Callable[[str], int]

#: Each class of characters is one bit. A character of no class is a token by itself.
_LOWER, _UPPER, _DIGIT, _CYRILLIC, _DASH, _NEWLINE, _SPACE = (bytes([1 << bit]) for bit in range(7))
_ALONE = b"\0"
#: By the first byte of a character in UTF-8.
_MEMBERS = {
    _LOWER: string.ascii_lowercase.encode(),
    _UPPER: string.ascii_uppercase.encode(),
    _DIGIT: string.digits.encode(),
    _CYRILLIC: bytes(range(0xD0, 0xD4)),
    _DASH: b"-",
    _NEWLINE: b"\n",
    _SPACE: b" ",
}
_CLASSES = b"".join(next((name for name in _MEMBERS if byte in _MEMBERS[name]), _ALONE) for byte in range(256))
_LATER_BYTES = bytes(range(0x80, 0xC0))
#: The longest run of each class that is one token.
_FULL_RUNS = (_LOWER * 6, _DIGIT * 3, _CYRILLIC * 2, _DASH * 4, _NEWLINE * 4)
_CAPITALS = re.compile(_UPPER * 3 + b"?")
_SPACES = re.compile(_SPACE * 3 + b"{0,14}")
_CAPITALISED, _SPACE_AND_DIGIT = _UPPER + _LOWER, _SPACE + _DIGIT
_NOT_WIDE, _NOT_ASTRAL = bytes(range(0xE0)), bytes(range(0xF0))


def estimate_tokens(text: str) -> int:
    """About as many tokens as a language model would count, and more often too many than too few.

    A token is a short run of one class. A lone capital joins the letters after it, and a lone space the word after
    it, but not a number. Runs are counted in bulk, which is several times faster than matching each.
    """
    data = text.encode(errors="surrogatepass")
    classes = _SPACES.sub(_ALONE, _CAPITALS.sub(_ALONE, data.translate(_CLASSES, _LATER_BYTES)))
    bits = int.from_bytes(classes)
    repeats = bits & (bits >> 8)  # the characters that carry on a run
    runs = len(classes) - repeats.bit_count()
    overflows = sum(map(repeats.to_bytes(len(classes)).count, _FULL_RUNS))
    joined = classes.count(_CAPITALISED) + classes.count(_SPACE) - classes.count(_SPACE_AND_DIGIT)
    return runs + overflows - joined + (0 if text.isascii() else _surcharge(data))


def _surcharge(data: bytes) -> int:
    """The extra tokens for long characters: a third for three bytes of UTF-8, as in Chinese, and two for four."""
    long = data.translate(None, _NOT_WIDE)
    astral = len(long.translate(None, _NOT_ASTRAL))
    return (len(long) - astral + 2) // 3 + 2 * astral


def counter_of(tokenizer: Tokenizer | None) -> TokenCounter:
    """A function that counts tokens with the tokenizer, and checks what it gives."""
    if tokenizer is None:
        return estimate_tokens

    def count(text: str) -> int:
        try:
            tokens = tokenizer(text)
        except Exception as error:
            raise UsageError(f"the tokenizer failed: {error!r}. Give a function that takes any string.") from error
        if isinstance(tokens, Sized) and not (isinstance(tokens, str) or hasattr(tokens, "keys")):
            return len(tokens)
        if isinstance(tokens, SupportsIndex):
            return int(tokens)
        raise UsageError(
            f"the tokenizer gave a {type(tokens).__name__}, not a count or a sequence of tokens. "
            "Give a function such as `tokenizer.encode`."
        )

    return count
