"""The bullets that text takes from its master, by the text's type and level ([MS-PPT] 2.9.35)."""

from unabridged.parsers.officeart import Record
from unabridged.readers.families.slides.lists import Bullet
from unabridged.readers.ppt.formats import master_bullets, master_numberings
from unabridged.readers.ppt.tags import extension

# Types of text (2.13.33).
TITLES = (0, 6)
OTHER = 4
_TYPES = range(9)

_BASES = {5: 1, 6: 0, 7: 1, 8: 1}
_STYLE, _STYLE_9 = 4003, 4013
_SIGN = Bullet(True)


class MasterStyles:
    """Few of a master's styles are used, so each is parsed on demand."""

    def __init__(self, master: Record | None, defaults: Record | None) -> None:
        """`defaults` is the document's own text information, which has the style of text boxes."""
        self._master = master
        self._defaults = defaults
        self._bullets: dict[int, dict[int, bool]] = {}
        self._numberings: dict[int, dict[int, Bullet]] = {}

    def has_bullet(self, type: int, level: int) -> bool:
        """A level that says nothing is like the one above it."""
        for levels in map(self._bullets_of, (type, _BASES.get(type, type))):
            for at in range(level, -1, -1):
                if at in levels:
                    return levels[at]
        return False

    def bullet(self, type: int, level: int) -> Bullet:
        """For a paragraph that has one."""
        own = self._numberings_of(type).get(level)
        return own or self._numberings_of(_BASES.get(type, type)).get(level) or _SIGN

    def _bullets_of(self, type: int) -> dict[int, bool]:
        if type not in _TYPES:
            return {}
        if type not in self._bullets:
            own = self._master and self._master.child(_STYLE, type)
            style = own or (self._defaults and self._defaults.child(_STYLE, type))
            self._bullets[type] = master_bullets(style) if style else {}
        return self._bullets[type]

    def _numberings_of(self, type: int) -> dict[int, Bullet]:
        if type not in _TYPES:
            return {}
        if type not in self._numberings:
            style = extension(self._master, 9, _STYLE_9, type)
            self._numberings[type] = master_numberings(style) if style else {}
        return self._numberings[type]
