"""Words that say which way a number moved."""

import re
from functools import lru_cache
from typing import NamedTuple

from unabridged.template.literals.vocabulary import words

_RISES = """rise rises rose risen rising up higher increase increases increased increasing grow grows grew grown growing
    growth gain gains gained climb climbs climbed climbing jump jumped surge surged soared
    expanded above ahead exceeded ▲ ↑ stieg stiegen gestiegen anstieg wachstum höher hausse augmenté croissance
    aumento aumentó subió crecimiento crescita steeg stijging"""
_FALLS = """fall falls fell fallen falling down lower decrease decreases decreased decreasing decline declines declined
    declining drop drops dropped dropping shrank shrunk slipped dipped slid slumped plunged reduced reduction
    contracted below behind ▼ ↓ sank sanken gesunken fiel rückgang niedriger baisse diminué recul
    caída cayó bajó descenso calo daalde daling"""
_SIGNS = dict.fromkeys(words(_RISES), 1) | dict.fromkeys(words(_FALLS), -1)
#: Phrases in which such a word says nothing of a movement are matched first, and so passed over.
_WORD = re.compile(
    r"\b(?:up to|(?:set|sets|make|makes|made|sign|signed|follow|break|breaks|broken|write|written)[ -](?:up|down)"
    r"|(?:see|shown|listed|described|table|chart|figure) (?:above|below))\b|\w+(?:-\w+)*|[▲▼↑↓]",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\w+|[▲▼↑↓]")


class Direction(NamedTuple):
    start: int
    end: int
    sign: int  # 1 for a rise, -1 for a fall


def direction_words(text: str) -> list[Direction]:
    if not any(map(_may_point, text.split())):
        return []
    return [Direction(*word.span(), sign) for word in _WORD.finditer(text) if (sign := _SIGNS.get(word[0].lower()))]


@lru_cache(maxsize=16384)
def _may_point(word: str) -> bool:
    """Whether a stretch without white space holds such a word, whatever stands around it."""
    return any(token.lower() in _SIGNS for token in _TOKEN.findall(word))
