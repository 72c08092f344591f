"""Bidirectional text: from the order in which it is seen to the order in which it is read (UAX #9, run backwards)."""

import re
from collections.abc import Sequence

_RIGHT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LEFT = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0370-\u058f\u0900-\u1fff\u3040-\ud7a3"
#: A letter of Hebrew, Arabic or their like. Their figures run from left to right.
RIGHT_TO_LEFT = re.compile(f"[{_RIGHT}]")
# These are slow to compile, so that is left to the first page that has such letters.
_LEFT_TO_RIGHT = f"[{_LEFT}]"
# W4, W5 and W7: a number keeps its separators and signs, and joins the Latin words before it.
_NUMBER = r"[$€£#]?\d+(?:[-+.,:/٫٬]\d+)*[%°]?"
_LATIN_PHRASE = rf"(?:{_NUMBER})?[{_LEFT}](?:[^{_RIGHT}]*[{_LEFT}\d])?|{_NUMBER}"
_RIGHT_PHRASE = f"[{_RIGHT}](?:[^{_LEFT}]*[{_RIGHT}])?"
_OPENING, _CLOSING = "([{«", ")]}»"
_OPENED, _CLOSED = str.maketrans(_CLOSING, _OPENING), str.maketrans(_OPENING, _CLOSING)
_EDGES = re.compile(r"(\W*)(\w(?:.*\w)?)(\W*)")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and RIGHT_TO_LEFT.search(text) is not None


def runs_right_to_left(text: str) -> bool:
    """Whether right-to-left writing leads. It often holds Latin names, so two fifths are enough."""
    return 3 * len(RIGHT_TO_LEFT.findall(text)) > 2 * len(re.findall(_LEFT_TO_RIGHT, text))


def reading_order(words: Sequence[str], is_rtl: bool) -> list[int]:
    """The indexes of a line's words in the order of reading. The words are given from left to right."""
    kinds = "".join(map(_kind, words))
    order = list(range(len(words)))
    for phrase in re.finditer("L(?:[LN0]*[L0])?" if is_rtl else "R(?:[RN0]*R)?", kinds):
        order[phrase.start() : phrase.end()] = reversed(order[phrase.start() : phrase.end()])
    return order[::-1] if is_rtl else order


def logical_words(words: Sequence[Sequence[str]], is_rtl: bool) -> list[str]:
    """Each word of a line in logical order. Words and their glyphs are given from left to right."""
    seen = " ".join("".join(glyph[0] for glyph in word) for word in words)
    turned = [is_rtl] * len(seen)
    for phrase in () if is_rtl else re.finditer(_RIGHT_PHRASE, seen):
        turned[phrase.start() : phrase.end()] = [True] * len(phrase[0])
    for phrase in re.finditer(_LATIN_PHRASE, seen):
        turned[phrase.start() : phrase.end()] = [False] * len(phrase[0])
    found, start = [], 0
    for word in words:
        found.append(_word(word, turned[start : start + len(word)], is_rtl))
        start += len(word) + 1
    return found


def _kind(word: str) -> str:
    if RIGHT_TO_LEFT.search(word):
        return "R"
    return "L" if re.search(_LEFT_TO_RIGHT, word) else "0" if any(map(str.isdigit, word)) else "N"


def _word(glyphs: Sequence[str], turned: Sequence[bool], is_rtl: bool) -> str:
    if not any(turned):
        return _bracketed("".join(glyphs))
    pieces: list[str] = []
    for at, glyph in enumerate(glyphs):
        if at and turned[at] == turned[at - 1] != is_rtl:
            pieces[-1] = pieces[-1] + glyph if is_rtl else glyph + pieces[-1]
        else:
            pieces.append(glyph)
    return _bracketed("".join(reversed(pieces) if is_rtl else pieces))


def _bracketed(word: str) -> str:
    """Makes brackets before a word open and those after it close. L4 mirrors them, and files give shape or meaning."""
    edges = _EDGES.fullmatch(word)
    return edges[1].translate(_OPENED) + edges[2] + edges[3].translate(_CLOSED) if edges else word
