"""Counting tokens: with the caller's tokenizer, or by an estimate that needs none."""

import re
from collections.abc import Callable, Sized
from typing import SupportsIndex

from unabridged.errors import UsageError

#: Gives a text's tokens, or their number.
Tokenizer = Callable[[str], int | Sized]
Counter = Callable[[str], int]

#: Each match stands for one token of a byte-pair vocabulary. A lone space joins the word after it, but not a number.
_TOKEN = re.compile(
    r"[A-Z]?[a-z]{1,6}|[A-Z]{1,3}| (?=[0-9])|[0-9]{1,3}|[\u0400-\u04ff]{1,2}|-{1,4}|\n{1,4}| {2,16}|[^ ]"
)
#: A character of three bytes in UTF-8, as in Chinese or Thai, takes a third of a token more; one of four, two more.
_WIDE = re.compile(r"[\u0800-\uffff]")
_ASTRAL = re.compile(r"[\U00010000-\U0010ffff]")


def estimate_tokens(text: str) -> int:
    """About as many tokens as a language model would count, and more often too many than too few."""
    tokens = _TOKEN.subn("", text)[1]
    if text.isascii():
        return tokens
    return tokens + (_WIDE.subn("", text)[1] + 2) // 3 + 2 * _ASTRAL.subn("", text)[1]


def counter_of(tokenizer: Tokenizer | None) -> Counter:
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
