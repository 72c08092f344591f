"""The workbook part (18.2): the sheets in order, and what they share."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unabridged.addresses import UniqueNames
from unabridged.containers.opc import Package
from unabridged.containers.xml import local_name
from unabridged.errors import DamagedError
from unabridged.model import Notice
from unabridged.readers.xlsx.markup import RELATIONSHIP_ID, decoded, is_set
from unabridged.readers.xlsx.rich_values import RichValues
from unabridged.readers.xlsx.values import Values

# Stores of data that no sheet shows, by the type of their link. They are not content, but their presence is told.
_STORES = {
    "externalLink": "cached cells of other workbooks",
    "pivotCacheDefinition": "the source data of pivot tables",
    "powerPivotData": "a data model",
    "revisionHeaders": "a log of earlier revisions",
}


class Tab(NamedTuple):
    number: int  # counted from 1
    name: str
    part: str
    hidden: bool
    #: Excel 5's code modules are listed as sheets, with no part.
    is_module: bool


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        root = package.xml(package.main)
        if local_name(root) != "workbook":
            raise DamagedError(f"{package.main} is not a workbook")
        links = package.relationships(package.main)
        names = UniqueNames()
        self.tabs: list[Tab] = []
        for number, sheet in enumerate(root.iterfind("{*}sheets/{*}sheet"), 1):
            id = sheet.get(RELATIONSHIP_ID, "")
            name = decoded(sheet.get("name", ""))
            name = names.claim(name if name.strip() else f"Sheet{number}")
            hidden = sheet.get("state", "visible") != "visible"
            self.tabs.append(Tab(number, name, links[id].target if id in links else "", hidden, hidden and not id))
        self.values = Values(package, any(is_set(found, "date1904") for found in root.iterfind("{*}workbookPr")))
        self.rich_values = RichValues(package)

    @cached_property
    def people(self) -> dict[str | None, str]:
        """The names of the authors of threaded comments, by id."""
        parts = self.package.related(self.package.main, "person")
        return {person.get("id"): person.get("displayName", "") for part in parts for person in self.package.xml(part)}

    def notices(self) -> Iterator[Notice]:
        for type, what in _STORES.items():
            if self.package.related(self.package.main, type):
                yield Notice(f"the workbook also keeps {what}, which no sheet shows and the count leaves out")
