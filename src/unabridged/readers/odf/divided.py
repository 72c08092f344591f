"""What the readers of sheets and of pages have in common."""

from functools import cached_property

from unabridged.errors import DamagedError
from unabridged.parsers.odf import OFFICE, STYLE
from unabridged.parsers.odf_divisions import Divisions
from unabridged.parsers.xml import Element
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.styles import Styles


class DividedDocument:
    """The base of a spreadsheet or a presentation, whose sheets or pages are parsed one at a time."""

    def __init__(self, content: Divisions, objects: Objects) -> None:
        self.content = content
        self._objects = objects

    @property
    def _fault(self) -> DamagedError | None:
        """The damage that lies in no one sheet or page."""
        return self.content.fault or self.content.rest.fault

    @cached_property
    def _styles(self) -> Styles:
        return Styles(self.content.styles.root, self.content.rest.root)

    @cached_property
    def _masters(self) -> dict[str | None, Element]:
        """The master pages, by name."""
        found = self.content.styles.root.iterfind(f"{OFFICE}master-styles/{STYLE}master-page")
        return {master.get(STYLE + "name"): master for master in found}
