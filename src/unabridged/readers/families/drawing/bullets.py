"""What a list style gives each level (ECMA-376 Part 1, 21.1.2.4): its bullet or number, and the look of its runs."""

from typing import NamedTuple

from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.markup import A, child, integer
from unabridged.readers.families.slides.lists import NO_BULLET, Bullet, sign_bullet

LEVELS = 9

_LAST_START = 32767  # ST_TextBulletStartAtNum
_AUTOMATIC = A + "buAutoNum"
_PLAIN_BULLETS = {A + "buNone": NO_BULLET, A + "buBlip": Bullet(True)}
FILLS = frozenset(A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"))
_SIGN, _FONT, _OUTLINE, _EFFECTS, _HIGHLIGHT = (
    A + name for name in ("buChar", "buFont", "ln", "effectLst", "highlight")
)


class RunLook(NamedTuple):
    """What decides whether a run is struck, and whether it can be seen."""

    is_struck: bool = False
    fill: Element | None = None
    highlight: Element | None = None
    #: Whether it has an outline or a shadow, which show whatever its fill.
    has_effects: bool = False

    def under(self, properties: Element) -> "RunLook":
        """With these run properties over it."""
        is_struck, fill, highlight, has_effects = self
        for element in properties:
            tag = element.tag
            if tag in FILLS:
                fill = element
            elif tag == _HIGHLIGHT:
                highlight = element
            elif tag in (_OUTLINE, _EFFECTS) and len(element) and element[0].tag != A + "noFill":
                has_effects = True
        strike = properties.get("strike")
        return RunLook(is_struck if strike is None else strike != "noStrike", fill, highlight, has_effects)


PLAIN = RunLook()


class ListStyle:
    """An `a:lstStyle`, or one of a master's text styles, over the style behind it."""

    __slots__ = ("_behind", "_bullets", "_color", "_element", "_looks")

    def __init__(
        self, element: Element | None, behind: "ListStyle | None" = None, color: Element | None = None
    ) -> None:
        """`color` holds the one that a shape's style gives its text."""
        self._color = color
        self._looks: dict[int, RunLook] = {}
        self._element = element if element is not None and len(element) else None
        self._behind = behind
        self._bullets: dict[int, Bullet] = {}

    def bullet(self, level: int) -> Bullet:
        """Levels count from 0."""
        if level not in self._bullets:
            self._bullets[level] = self._own(level) or (self._behind.bullet(level) if self._behind else NO_BULLET)
        return self._bullets[level]

    def look(self, level: int) -> RunLook:
        if level not in self._looks:
            look = self._behind.look(level) if self._behind else PLAIN
            look = look if self._color is None else look._replace(fill=self._color)
            for tag in (A + "defPPr", f"{A}lvl{level + 1}pPr"):
                properties = None if self._element is None else child(self._element, tag)
                if properties is not None and (run := child(properties, A + "defRPr")) is not None:
                    look = look.under(run)
            self._looks[level] = look
        return self._looks[level]

    def _own(self, level: int) -> Bullet | None:
        if self._element is not None:
            for tag in (f"{A}lvl{level + 1}pPr", A + "defPPr"):
                if (properties := child(self._element, tag)) is not None and (bullet := bullet_of(properties)):
                    return bullet
        return None


def bullet_of(properties: Element) -> Bullet | None:
    """What paragraph properties say of the bullet; None when they leave it to be inherited."""
    for element in properties:
        tag = tag_of(element)
        if tag in _PLAIN_BULLETS:
            return _PLAIN_BULLETS[tag]
        if tag == _SIGN:
            font = child(properties, _FONT)
            return sign_bullet(element.get("char", ""), "" if font is None else font.get("typeface", ""))
        if tag == _AUTOMATIC:
            start = min(max(integer(element.get("startAt"), 1), 1), _LAST_START)
            return Bullet(True, element.get("type") or "arabicPeriod", start)
    return None
