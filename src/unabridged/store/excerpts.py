"""The line of a passage that shows why it matched."""

import re
from collections.abc import Callable

from unabridged.find.escapes import unescaped
from unabridged.find.folding import fold, unfold
from unabridged.retrieval import tokenizer
from unabridged.retrieval.question import Question

_EXCERPT_CHARACTERS = 200
_LEAD_CHARACTERS = 60
#: A table's delimiter row, the signs of a heading, and a doubt, which a hit has apart.
_LINE_MARKUP = re.compile(r"^\|[|: -]*+$(?<=[-:] \|)|^#{1,6} |^\[doubt: .*\]$", re.MULTILINE)
#: A word or a number. A longer run is a sentence of a script without spaces, which has no stems.
_WORD = re.compile(r"(?:[^\W_]|\xad|(?<=\d),(?=\d))+")
_LONGEST_WORD = 30


def of_words(markdown: str, terms: list[str]) -> str:
    return _excerpt(markdown, [re.compile(_pattern(term)) for term in terms])


def of_question(markdown: str, question: Question, stemmed: Callable[[str], str]) -> str:
    """An excerpt around the question's words, in whatever forms the passage has them."""
    forms = {term: {written} for term, written in question.keys.items()}
    for word in set(_WORD.findall(unescaped(markdown))):
        stems = tokenizer.TOKEN.findall(tokenizer.tokens(stemmed(word)))
        if len(word) <= _LONGEST_WORD and len(stems) < len(word):
            for stem in forms.keys() & stems:
                forms[stem].add(word)
    return _excerpt(markdown, [re.compile("|".join(map(_pattern, sorted(each)))) for each in forms.values()])


def _excerpt(markdown: str, patterns: list[re.Pattern[str]]) -> str:
    """One line of plain text, around the place where most of the terms lie together."""
    markdown = max(markdown, unescaped(markdown), key=lambda text: len(_met(text, patterns)))
    text, asides = tokenizer.plain(_LINE_MARKUP.sub("", markdown), to_show=True)
    if _met(asides, patterns) - _met(text, patterns):
        text += f" ({asides})"
    text = " ".join(text.split())
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    place = _best_place(fold(text), _met(text, patterns))
    found, _ = unfold(text, place, place + 1)
    start = max(0, min(found - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    end = start + _EXCERPT_CHARACTERS
    if start:
        start = text.find(" ", start - 1, found) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - _LEAD_CHARACTERS // 2, end + 1)) > found:
        end = space
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _met(text: str, patterns: list[re.Pattern[str]]) -> set[re.Pattern[str]]:
    folded = fold(text)
    return {pattern for pattern in patterns if pattern.search(folded)}


def _best_place(folded: str, patterns: set[re.Pattern[str]]) -> int:
    """The offset at which an excerpt would show the most terms."""
    reach = _EXCERPT_CHARACTERS - _LEAD_CHARACTERS
    places = sorted(match.start() for pattern in patterns for match in pattern.finditer(folded))
    return max(places, key=lambda at: sum(bool(each.search(folded, at, at + reach)) for each in patterns), default=0)


def _pattern(term: str) -> str:
    pieces = re.findall(r"[^\W_]+", tokenizer.tokens(term))
    start = "(?<![a-z0-9])" * "".join(pieces)[:1].isascii()
    end = "(?![a-z0-9])" * "".join(pieces)[-1:].isascii()
    return start + r"[\W_]*".join(pieces) + end
