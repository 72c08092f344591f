"""Decides which part of a new value goes into each of the old one's runs."""

import re
from itertools import islice

_SIGN = re.compile(r"[^\w\s]+")
_WORD = re.compile(r"(\d+(?:[.,]\d+)*)|([^\W\d]+)|(\s+)|(.)")


def dealt(olds: list[str], text: str) -> list[str]:
    """Share new text among runs of different looks. A sign or unit keeps its run, and the figure takes the figure's."""
    if (words := _word_for_word(olds, text)) is not None:
        return words
    news = [""] * len(olds)
    first, last = 0, len(olds) - 1
    while first < last and (kept := _lead(olds[first], text)):
        news[first], text = kept, text[len(kept) :]
        first += 1
    while first < last and (kept := _lead(olds[last][::-1], text[::-1])[::-1]):
        news[last], text = kept, text[: -len(kept)]
        last -= 1
    main = max(
        range(first, last + 1), key=lambda at: (any(map(str.isdigit, olds[at])), any(map(str.isalnum, olds[at])))
    )
    news[main] = text
    return news


def _word_for_word(olds: list[str], text: str) -> list[str] | None:
    """Where the runs part between words, and the new text has the old one's pattern: `1`, `st`, ` May`."""
    words = [_WORD.findall(old) for old in olds]
    pattern = [found.lastindex for old in olds for found in _WORD.finditer(old)]
    news = list(_WORD.finditer(text))
    if pattern != [found.lastindex for found in news]:
        return None
    left = (found[0] for found in news)
    return ["".join(islice(left, len(own))) for own in words]


def _lead(old: str, text: str) -> str:
    """The start of `text` that belongs in the run of `old`: the same again, or one sign for another."""
    if text.startswith(old):
        splits_number = old[-1:].isdigit() and text[len(old) : len(old) + 1].isdigit()
        return "" if splits_number or old == text else old
    sign = _SIGN.match(text) if _SIGN.fullmatch(old) else None
    return sign[0] if sign and sign[0] != text else ""
