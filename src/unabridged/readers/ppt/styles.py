"""The bullets that text takes from its master, by the text's type and level ([MS-PPT] 2.9.35)."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TypeVar

from unabridged.containers.officeart import Record
from unabridged.readers.ppt.formats import master_bullets, master_numberings
from unabridged.readers.ppt.tags import extensions
from unabridged.readers.shared.slides.lists import Bullet

# Types of text (2.13.33).
TITLES = (0, 6)
OTHER = 4

_BASES = {5: 1, 6: 0, 7: 1, 8: 1}
_STYLE, _STYLE_9 = 4003, 4013

T = TypeVar("T")


class MasterStyles:
    def __init__(self, master: Record | None, defaults: Record | None) -> None:
        """`defaults` is the document's own text information, which has the style of text boxes."""
        records = [record for holder in (defaults, master) if holder for record in holder.children()]
        self._bullets = _by_type(records, _STYLE, master_bullets)
        self._numberings = _by_type(extensions(master, 9), _STYLE_9, master_numberings)

    def has_bullet(self, type: int, level: int) -> bool:
        """A level that says nothing is like the one above it."""
        for levels in map(self._bullets, (type, _BASES.get(type, type))):
            for at in range(level, -1, -1):
                if at in levels:
                    return levels[at]
        return False

    def bullet(self, type: int, level: int) -> Bullet:
        """For a paragraph that has one."""
        own, base = (self._numberings(at).get(level) for at in (type, _BASES.get(type, type)))
        return own or base or Bullet(True)


def _by_type(
    records: Iterable[Record], type: int, parse: Callable[[Record], dict[int, T]]
) -> Callable[[int], Mapping[int, T]]:
    """Gives the levels of a type of text. Few of a master's styles are used, so each is parsed on demand."""
    styles = {record.instance: record for record in records if record.type == type}
    return cache(lambda text_type: parse(styles[text_type]) if text_type in styles else {})
