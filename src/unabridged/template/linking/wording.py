"""Reads what a label says: its words' stems, the period that it names, and its unit note."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from unabridged.retrieval.languages import STOP_WORDS, language_of, stemmer_of
from unabridged.template.literals.vocabulary import MONTH_NUMBERS

#: Words that stand for all their synonyms.
CHANGE, TOTAL, EARLIER = "change", "total", "prior"
#: A label is read up to this many characters.
_LONGEST_CHARS = 300

_SYNONYMS = {
    CHANGE: r"change[sd]?|growth|variance|movement|delta|yoy|qoq|y/y|[Δ∆]",
    TOTAL: r"totals?|overall|consolidated|gesamt|summe|totaal",
    EARLIER: r"(?:year|quarter|month) (?:earlier|ago|before)|(?:last|prior|previous)[- ](?:year|quarter|month|period)"
    r"|py|ly|vorjahr\w*",
    "revenue": r"revenues?|turnover",
    "employee": r"employ(?:s|ed|ees?)|headcount|staff|people|ftes?",
}
_SYNONYM = re.compile("|".join(rf"(?<!\w)(?P<{word}>{forms})(?!\w)" for word, forms in _SYNONYMS.items()))
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_UNIT = re.compile(
    r"(?P<e9>\bbillions?\b|\bbn\b|\bmrd\b)|(?P<e6>\bmillions?\b|\bmio\b|\bm[mn]\b|(?:[$£€(]|usd|eur|gbp) ?m\b)"
    r"|(?P<e3>\bthousands?\b|(?<![\d,.])000s?\b|\bteur\b|\btsd\b|(?:[$£€(]|usd|eur|gbp) ?k\b)"
)
_YEAR = re.compile(r"(?<![\d,.])((?:19|20)\d\d)(?!\d|[,.]\d)|(?:\b[fc]y ?|\b[1-4]q|\b[qh][1-4][-/]|['’])(\d\d)(?!\d)")
_NTHS = ("first", "second", "third", "fourth")
_PART = re.compile(
    rf"\b(?P<code>[qh][1-4])(?!\d)|\b(?P<reversed>[1-4][qh])(?![a-z])"
    rf"|\b(?P<nth>{'|'.join(_NTHS)})[- ](?P<of>[qh])(?:uarter|alf)"
    r"|\b\d{4}-(?P<month>\d\d)\b(?:-\d\d)?"
)


class Period(NamedTuple):
    """A year, a part of one ("q2", "h1", or "m6" for June), or both. What is not named is 0 or empty."""

    year: int = 0
    part: str = ""

    def agreement(self, other: "Period") -> float:
        """-1 if the two differ, 1 if they are the same, and between 0 and 1 where only one of them says."""
        years = self.year and other.year and (1 if self.year == other.year else -1)
        parts = self.part and self.part[0] == other.part[:1] and (1 if self.part == other.part else -1)
        if -1 in (years, parts):
            return -1
        return 1 if self == other and any(self) else 0.4 * (bool(years) + bool(parts))

    def within(self, wider: "Period") -> "Period":
        """With what it leaves unsaid taken from another."""
        return Period(self.year or wider.year, self.part or wider.part)


class Label(NamedTuple):
    """What a text says of the value that it names."""

    stems: frozenset[str]
    period: Period
    #: 1000 for "in thousands", and 0 if it has no such note.
    unit: float


class LabelReader:
    """Reads labels in the language of a report's texts. Each distinct text is read once."""

    def __init__(self, texts: Iterable[str]) -> None:
        language = language_of(texts)
        self._stop_words = STOP_WORDS[language]
        self._stem = cache(stemmer_of(language))
        self.read = cache(self._read)

    def _read(self, text: str) -> Label:
        text = " ".join(text[:_LONGEST_CHARS].casefold().split())
        unit = found.lastgroup if (found := _UNIT.search(text)) else None
        rest = _SYNONYM.sub(lambda found: f" {found.lastgroup} ", _UNIT.sub(" ", _YEAR.sub(" ", _PART.sub(" ", text))))
        words = [word for word in _WORD.findall(rest) if word not in self._stop_words]
        months = [MONTH_NUMBERS[word] for word in words if word in MONTH_NUMBERS]
        stems = frozenset(word if word in _SYNONYMS else self._stem(word) for word in words)
        years = {int(full or f"20{short}") for full, short in _YEAR.findall(text)}
        part = _part(text) or (f"m{months[0]}" if len(months) == 1 else "")
        return Label(stems, Period(max(years, default=0), part), float(f"1{unit}") if unit else 0)


def _part(text: str) -> str:
    if not (found := _PART.search(text)):
        return ""
    if found["nth"]:
        return f"{found['of']}{_NTHS.index(found['nth']) + 1}"
    return f"m{int(found['month'])}" if found["month"] else found["code"] or found["reversed"][::-1]
