"""The presentation part: which slides there are, in what order, and what holds for all of them."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from unabridged.errors import DamagedError
from unabridged.model import Block, Label, gaps
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.markup import TRUE, Origin, R, child, integer
from unabridged.readers.families.drawing.text import ListStyle

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"


_SECTIONS = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"
_USUAL_SIZE = (12_192_000, 6_858_000)  # in EMU


class Slide(NamedTuple):
    """One slide's place in the deck and in the package."""

    position: int  # counted from 0
    part: str  # empty when the deck names a slide that it has no link to
    id: str | None  # None when the file holds the slide, but the deck does not list it

    @property
    def address(self) -> str:
        return f"slide{self.position + 1}"


class Deck:
    """A presentation's slides in their order, and the settings that hold for all."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._fault = ""
        try:
            self._root = package.tree(package.main)
        except DamagedError as error:
            if not package.related(package.main, "slide"):
                raise
            self._fault, self._root = str(error), etree.Element(P + "presentation")
        self.slides = self._slides()
        self.right_to_left = self._root.get("rtl") in TRUE
        self._addresses = {slide.part: slide.address for slide in self.slides}

    def origin(self, part: str) -> Origin:
        return Origin(self.package, part, lambda target: self._addresses.get(target, ""))

    def remarks(self, slide: Slide) -> list[Block]:
        """Labels for a slide's section, or its absence from the deck, and a gap if the order of slides is lost."""
        if self._fault:
            return [] if slide.position else [gaps.damaged("order of the slides", self._fault)]
        if slide.id is None:
            return [Label("slide that is in the file, but not in the deck")]
        return [Label(f"section: {self._sections[slide.id]}")] if slide.id in self._sections else []

    @cached_property
    def text_style(self) -> ListStyle:
        return ListStyle(child(self._root, P + "defaultTextStyle"))

    @cached_property
    def size(self) -> tuple[int, int]:
        size = child(self._root, P + "sldSz")
        width, height = _USUAL_SIZE
        return _USUAL_SIZE if size is None else (integer(size.get("cx"), width), integer(size.get("cy"), height))

    def shown_earlier(self, slide: Slide, picture: str) -> bool:
        """Whether a slide before this one links the picture's part."""
        return self._first_use.get(picture, slide.position) < slide.position

    @cached_property
    def _first_use(self) -> dict[str, int]:
        first: dict[str, int] = {}
        for slide in reversed(self.slides):
            with suppress(DamagedError):  # the slide names the fault
                first |= dict.fromkeys(self.package.related(slide.part, "image"), slide.position)
        return first

    def _slides(self) -> list[Slide]:
        """The slides of `p:sldIdLst`, and then any that a program took off the list and left in the file."""
        links = self.package.relationships(self.package.main)
        found: list[tuple[str, str | None]] = []
        listed = set()
        for entry in self._root.iter(P + "sldId"):
            link = links.get(entry.get(R + "id", ""))
            if link is None or link.target not in listed:
                found.append((link.target if link else "", entry.get("id", "")))
                listed.add(found[-1][0])
        others = set(self.package.related(self.package.main, "slide")) - listed
        found += [(part, None) for part in sorted(others, key=_by_number) if part in self.package.archive]
        return [Slide(position, part, id) for position, (part, id) in enumerate(found)]

    @cached_property
    def _sections(self) -> dict[str | None, str]:
        """The name of each section, by its first slide. A single one divides nothing."""
        sections: list[Element] = list(self._root.iter(_SECTIONS + "section"))
        firsts = ((next(section.iter(_SECTIONS + "sldId"), None), section.get("name")) for section in sections)
        return {first.get("id"): name for first, name in firsts if first is not None and name and len(sections) > 1}


def _by_number(part: str) -> tuple[str, int, str]:
    return re.sub(r"\d", "", part), len(part), part
