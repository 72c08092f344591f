"""Finds text that repeats from slide to slide. It is shown on the first, and is boilerplate on the rest."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Role
from unabridged.readers.families.slides.blocks import with_role

_LABELS = {"hdr": "Header", "ftr": "Footer", "dt": "Date", "sldNum": "Slide number"}

S = TypeVar("S")


class FirstOccurrences(Generic[S]):
    """Tells whether a slide is the first to have something. Earlier slides are searched once, and lazily."""

    def __init__(self, slides: Sequence[S]) -> None:
        self._slides = slides
        self._first: dict[Hashable, int] = {}
        self._looked_at = 0

    def is_first(self, key: Hashable, position: int, keys_of: Callable[[S], Iterable[Hashable]]) -> bool:
        """Whether no slide before `position` has `key`.

        `keys_of` must be the same in each call. Keeping it would tie its owner, and so the whole file, into a cycle.
        """
        while key not in self._first and self._looked_at < position:
            with suppress(DamagedError):  # that slide names its own fault
                for found in keys_of(self._slides[self._looked_at]):
                    self._first.setdefault(found, self._looked_at)
            self._looked_at += 1
        return self._first.get(key, position) >= position


def margin_box(blocks: Sequence[Block], kind: str, typed: str, is_first: Callable[[], bool], prefix: str = "") -> Block:
    """The box for a header, footer, date or slide number, which is boilerplate if it repeats.

    `kind` is "hdr", "ftr", "dt" or "sldNum", and `typed` is the text without its fields.
    """
    # Some programs type the number, where PowerPoint has a field.
    says_something = any(map(str.isalpha if kind == "sldNum" else str.isalnum, typed))
    role = Role.HEADER if kind == "hdr" else Role.FOOTER
    box = Box(blocks, label=(prefix + _LABELS[kind]).capitalize(), locator=blocks[0].locator)
    return with_role([box], role if says_something and is_first() else Role.BOILERPLATE)[0]
