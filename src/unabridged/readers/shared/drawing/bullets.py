"""Bullets and automatic numbers (ECMA-376 Part 1, 21.1.2.4)."""

from collections.abc import Mapping

from unabridged.containers.xml import Element
from unabridged.readers.shared.drawing.markup import A, integer
from unabridged.readers.shared.slides.lists import Bullet

LEVELS = 9

_LAST_START = 32767  # ST_TextBulletStartAtNum
_LEVEL_TAGS = {f"{A}lvl{level + 1}pPr": level for level in range(LEVELS)}
_BULLET_TAGS = (A + "buNone", A + "buAutoNum", A + "buChar", A + "buBlip")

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
