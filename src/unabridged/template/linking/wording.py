"""Reads what a label says: its words' stems, the period that it names, and its unit note."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from unabridged.retrieval.languages import STOP_WORDS, language_of, stemmer_of
from unabridged.template.values import label_text

#: Words that stand for all their synonyms.
CHANGE, TOTAL, YEAR_BEFORE, EARLIER = "change", "total", "prioryear", "prior"
#: A label is read up to this many characters.
_LONGEST_CHARS = 300

_SYNONYMS = {
    CHANGE: r"change[sd]?|growth|variance|movement|delta|yoy|qoq|y/y|[Δ∆]",
    TOTAL: r"totals?|overall|consolidated|gesamt|summe|totaal",
    YEAR_BEFORE: r"(?:a )?year (?:earlier|ago|before)|(?:last|prior|previous)[- ]year|py|ly|vorjahr\w*",
    EARLIER: r"(?:a )?(?:quarter|month) (?:earlier|ago|before)|(?:last|prior|previous)[- ](?:quarter|month|period)",
    "revenue": r"revenues?|turnover",
    "employee": r"employ(?:s|ed|ees?)|headcount|staff|people|ftes?",
}
_SYNONYM = re.compile(
    "|".join(rf"(?<!\w)(?P<{word}>{forms})(?!\w)" for word, forms in _SYNONYMS.items()), re.IGNORECASE
)
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_PLAIN_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|\b(?:19|20)\d\d\b")
_TOKEN = re.compile(r"[^\s\u3040-\u9fff]+|\S")
_UNIT = re.compile(
    r"(?P<e9>\bbillions?\b|\bbn\b|\bmrd\b)|(?P<e6>\bmillions?\b|\bmio\b|\bm[mn]\b|(?:[$£€(]|usd|eur|gbp) ?m\b)"
    r"|(?P<e3>\bthousands?\b|(?<![\d,.])000s?\b|\bteur\b|\btsd\b|(?:[$£€(]|usd|eur|gbp) ?k\b)",
    re.IGNORECASE,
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
        text = " ".join(text[:_LONGEST_CHARS].split())
        unit = found.lastgroup if (found := _UNIT.search(text)) else None
        rest = label_text.read_label(_UNIT.sub(" ", _SYNONYM.sub(lambda found: f" {found.lastgroup} ", text)))
        words = (word for word in _WORD.findall(rest.words) if word not in self._stop_words)
        stems = frozenset(word if word in _SYNONYMS else self._stem(word) for word in words)
        return Label(stems, _period(rest.period), float(f"1{unit}") if unit else 0)


def plain_words(text: str) -> tuple[str, ...]:
    """A text's words and years in order, without its other figures or any letters that are joined to those."""
    tokens = (
        token for token in _TOKEN.findall(text.casefold()) if not any(map(str.isdecimal, _PLAIN_WORD.sub("", token)))
    )
    return tuple(_PLAIN_WORD.findall(" ".join(tokens)))


def quoted_words(label: tuple[str, ...], before: tuple[str, ...], after: tuple[str, ...]) -> int:
    """How many of a label's last words stand, in the same order, directly around a value."""
    most = 0
    for cut in range(len(label) + 1):
        if label[cut:] == after[: len(label) - cut]:
            pairs = zip(reversed(label[:cut]), reversed(before), strict=False)
            most = max(most, len(label) - cut + len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))))
    return most


def _period(named: label_text.Period | None) -> Period:
    if named is None:
        return Period()
    unit, nth = ("month", named.nth // 31) if named.unit == "day" else (named.unit, named.nth)
    return Period(named.year or 0, "" if unit == "year" else f"{unit[0]}{nth + 1}")
