"""A question as the words and phrases to look for."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.find.folding import letters
from unabridged.retrieval import languages, tokenizer

MAX_CHARACTERS = 2000
_QUOTED = re.compile(r'["“„]([^"“”„]+)["“”]')
_WORD = re.compile(r"(?:[^\s'’.,;:!?()/-]|(?<=\d)[.,](?=\d))+")
#: A token that says little apart from the rest of its word, as FY does in FY2024, or 5 in 3.5.
_FRAGMENT = re.compile("[a-z0-9]{1,2}")


class _Token(NamedTuple):
    stem: str
    written: str


class Question(NamedTuple):
    """The stemmed terms of a question."""

    #: Without the stop words, unless there are no others.
    words: list[str]
    #: Each two of those that follow one another, with the stop word that may stand between them.
    pairs: list[str]
    quoted: list[str]
    #: Each of those terms as it is written, which is the same in whatever language it was stemmed.
    keys: dict[str, str]


def check(question: str, limit: int) -> None:
    """Refuse a question or a limit that no search takes. Call it before reading anything."""
    if not isinstance(question, str) or not question.strip() or len(question) > MAX_CHARACTERS:
        raise UsageError(f"the question is empty or over {MAX_CHARACTERS:,} characters. Ask it in a sentence or two.")
    if not isinstance(limit, int) or limit < 0:
        raise UsageError(f"a search can't be limited to {limit!r} hits. Give a whole number, 0 or more.")


def parse(question: str, stemmed: Callable[[str], str], stop_words: Collection[str]) -> Question:
    """The terms for a text with these stems and stop words. Those of the question's own language are dropped too."""
    stops = set(map(letters, [*stop_words, *languages.stop_words_of(question)]))
    written = [word for word in _WORD.findall(question) if _tokens(word)]
    # IT and US are names, unless the whole question is in capitals.
    names = {word for word in written if len(word) > 1 and word.isupper() and not question.isupper()}
    telling = {word for word in written if letters(word) not in stops} | names or set(written)
    every: list[_Token] = []
    kept: list[int] = []
    words: list[list[_Token]] = []
    for word in written:
        tokens = _stems(word, stemmed)
        if word in telling:
            kept += range(len(every), len(every) + len(tokens))
            words += [[token] for token in tokens if not _FRAGMENT.fullmatch(token.written)] or [tokens]
        every += tokens
    pairs = [every[first : last + 1] for first, last in pairwise(kept) if last - first <= 2]
    quoted = [_stems(phrase, stemmed) for phrase in _QUOTED.findall(question)]
    terms = [_terms(phrases) for phrases in (words, pairs, quoted)]
    return Question(list(terms[0]), list(terms[1]), list(terms[2]), terms[2] | terms[1] | terms[0])


def _stems(text: str, stemmed: Callable[[str], str]) -> list[_Token]:
    stems, written = _tokens(stemmed(text)), _tokens(languages.normalized(text))
    return list(map(_Token, stems, written if len(written) == len(stems) else stems))


def _terms(phrases: Iterable[list[_Token]]) -> dict[str, str]:
    """Each distinct phrase of stems, with the way that it is written."""
    return {" ".join(t.stem for t in phrase): " ".join(t.written for t in phrase) for phrase in phrases if phrase}


def _tokens(text: str) -> list[str]:
    return tokenizer.TOKEN.findall(tokenizer.tokens(text))
