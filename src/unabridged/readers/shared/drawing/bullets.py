"""Bullets and automatic numbers (ECMA-376 Part 1, 21.1.2.4)."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from unabridged.containers.xml import Element
from unabridged.readers.shared.drawing.markup import A, integer

LEVELS = 9

_LAST_START = 32767  # ST_TextBulletStartAtNum
_LEVEL_TAGS = {f"{A}lvl{level + 1}pPr": level for level in range(LEVELS)}
_BULLET_TAGS = (A + "buNone", A + "buAutoNum", A + "buChar", A + "buBlip")

# The name of an ST_TextAutonumberScheme is a kind of numeral and then its punctuation.
_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}", "Minus": "{}-"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabicDb": "decimalFullWidth",
    "circleNumDb": "decimalEnclosedCircle",
    "circleNumWdBlack": "decimalEnclosedCircle",
    "circleNumWdWhite": "decimalEnclosedCircle",
    "ea1Chs": "chineseCounting",
    "ea1Cht": "taiwaneseCounting",
    "ea1JpnChsDb": "japaneseCounting",
    "ea1JpnKor": "japaneseCounting",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiAlpha": "hindiVowels",
    "hindiAlpha1": "hindiConsonants",
    "hindiNum": "hindiNumbers",
}


class Bullet(NamedTuple):
    shown: bool
    scheme: str = ""  # empty for a sign or a picture
    start: int = 1


NO_BULLET = Bullet(False)

#: The bullet of each level that a style speaks of, counted from 0.
ListStyle = Mapping[int, Bullet]


def bullet_of(properties: Element) -> Bullet | None:
    """What paragraph properties say of the bullet; None when they leave it to be inherited."""
    for element in properties.iterchildren(*_BULLET_TAGS):
        if element.tag != A + "buAutoNum":
            return Bullet(element.tag != A + "buNone")
        start = min(max(integer(element.get("startAt"), 1), 1), _LAST_START)
        return Bullet(True, element.get("type") or "arabicPeriod", start)
    return None


def list_style(element: Element | None) -> ListStyle:
    """From an `a:lstStyle`, or one of a master's text styles."""
    found: dict[int, Bullet] = {}
    for properties in () if element is None else element:
        if bullet := bullet_of(properties):
            if properties.tag == A + "defPPr":
                found = dict.fromkeys(range(LEVELS), bullet) | found
            elif properties.tag in _LEVEL_TAGS:
                found[_LEVEL_TAGS[properties.tag]] = bullet
    return found


class Numbering:
    """The counters of one text body. A level starts again after a shallower paragraph, or one with another bullet."""

    def __init__(self) -> None:
        self._counters: dict[int, tuple[Bullet, int]] = {}

    def label(self, level: int, bullet: Bullet, empty: bool) -> str:
        """Call it for every paragraph in turn. An empty one shows no number, and takes none."""
        if not (self._counters or bullet.scheme):
            return ""
        self._counters = {
            at: counter
            for at, counter in self._counters.items()
            if at < level or (at == level and counter[0] == bullet)
        }
        if empty or not bullet.scheme:
            return ""
        number = self._counters[level][1] + 1 if level in self._counters else bullet.start
        self._counters[level] = (bullet, number)
        return _label(number, bullet.scheme)


def _label(number: int, scheme: str) -> str:
    from unabridged.readers.shared.numbering import format_number

    name = _SCHEME.fullmatch(scheme)
    numeral, punctuation = name.groups() if name else ("", "")
    return _PUNCTUATION.get(punctuation, "{}.").format(format_number(number, _NUMERALS.get(numeral, "decimal")))
