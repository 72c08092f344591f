"""A question as the words and phrases to look for."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.find.folding import letters
from unabridged.retrieval import tokenizer

MAX_CHARACTERS = 2000
_QUOTED = re.compile(r'["“„]([^"“”„]+)["“”]')
#: What FTS5 takes for a token, in text that `tokenizer.tokens` has spaced.
_TOKEN = re.compile(r"[a-zA-Z0-9\x80-\U0010ffff]+")
_WORD = re.compile(r"[^\s'’.,;:!?()]+")


class Question(NamedTuple):
    """The stemmed terms of a question."""

    #: Without the stop words, unless there are no others.
    words: list[str]
    #: Each two of those that follow one another, with the stop word that may stand between them.
    pairs: list[str]
    quoted: list[str]


def check(question: str) -> None:
    if not question.strip() or len(question) > MAX_CHARACTERS:
        raise UsageError(f"the question is empty or over {MAX_CHARACTERS:,} characters. Ask it in a sentence or two.")


def parse(question: str, stemmed: Callable[[str], str], stop_words: Collection[str]) -> Question:
    def tokens(text: str) -> list[str]:
        return _TOKEN.findall(tokenizer.tokens(stemmed(text)))

    stops = set(map(letters, stop_words))
    every: list[str] = []
    kept: list[int] = []
    for word in _WORD.findall(question):
        start = len(every)
        every += tokens(word)
        # IT and US are names, unless the whole question is in capitals.
        if letters(word) not in stops or (len(word) > 1 and word.isupper() and not question.isupper()):
            kept += range(start, len(every))
    kept = kept or list(range(len(every)))
    return Question(
        _distinct(every[at] for at in kept),
        _distinct(" ".join(every[first : last + 1]) for first, last in pairwise(kept) if last - first <= 2),
        _distinct(" ".join(tokens(phrase)) for phrase in _QUOTED.findall(question)),
    )


def _distinct(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, terms)))
