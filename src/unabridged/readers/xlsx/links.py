"""Hyperlinks (18.3.1.47)."""

from collections.abc import Mapping
from contextlib import suppress

from unabridged.containers.opc import Package, Relationship
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.readers.shared.sheets.links import CellLinks
from unabridged.readers.shared.sheets.markup import RELATIONSHIP_ID, decoded
from unabridged.readers.shared.sheets.tabs import Tab


class Links(CellLinks):
    def __init__(self, package: Package, tab: Tab) -> None:
        super().__init__(tab.part)
        self._package = package
        self._tab = tab
        self._loaded = False

    def load(self, sheet: Element) -> None:
        if self._loaded:
            return
        self._loaded = True
        related: Mapping[str, Relationship] = {}
        with suppress(DamagedError):  # the sheet names it
            related = self._package.relationships(self._tab.part)
        for element in sheet.iterfind("{*}hyperlinks/{*}hyperlink"):
            outside = related.get(element.get(RELATIONSHIP_ID, ""))
            self.add(element.get("ref", ""), outside.target if outside else "", decoded(element.get("location", "")))
