"""The workbook part (18.2): the sheets in order, and what they share."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.sheets.formula_cells import table_names
from unabridged.readers.families.sheets.markup import RELATIONSHIP_ID, area, decoded, index, is_set
from unabridged.readers.families.sheets.package import Tab
from unabridged.readers.families.sheets.regions import Row
from unabridged.readers.families.sheets.uncalculated import WorkbookZeros
from unabridged.readers.xlsx.values import CellValues

#: Those that calculate only when they are told to, and do not ask the next program to.
_LIBRARIES = ("Apache POI", "NPOI", "SheetJS")


class Workbook:
    """An open xlsx workbook."""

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
        #: Excel and LibreOffice name themselves, and so do some libraries that write each cell's style as they do.
        self.is_from_library = root.find("{*}fileVersion") is None
        self._asks_for_calculation = any(
            is_set(found, "fullCalcOnLoad") or found.get("calcId") == "0" for found in root.iterchildren("{*}calcPr")
        )
        self._date1904 = any(is_set(found, "date1904") for found in root.iterchildren("{*}workbookPr"))

    @cached_property
    def values(self) -> CellValues:
        return CellValues(self.package, self._date1904)

    def zeros(self, sheets: Mapping[str, Callable[[], Iterable[Row]]]) -> WorkbookZeros | None:
        """The judge of the workbook's zeros, or None if all are true. Excel keeps a chain of what it has calculated."""
        package = self.package
        if package.related(package.main, "calcChain"):
            return None
        if self._asks_for_calculation:
            return WorkbookZeros(sheets, asks_for_calculation=True)
        with suppress(DamagedError):  # properties are no content
            for part in package.related("", "extended-properties") if self.is_from_library else ():
                if package.xml(part).findtext("{*}Application", "").startswith(_LIBRARIES):
                    return WorkbookZeros(sheets)
        return None

    def names(self) -> dict[str, str]:
        """The defined names (18.2.5) and the names of tables (18.5.1.2), each with what it refers to."""
        package = self.package
        sheets = {str(index): tab.name for index, tab in enumerate(self.tabs)}
        found = {}
        for entry in package.xml(package.main).iterfind("{*}definedNames/{*}definedName"):
            name, sheet = entry.get("name", ""), sheets.get(entry.get("localSheetId", ""))
            if not name.startswith("_xlnm."):  # print areas and filters
                found[f"{sheet}!{name}" if sheet else name] = entry.text or ""
        for tab in self.tabs:
            with suppress(DamagedError):  # a table's definition is not content
                for table in map(package.xml, package.related(tab.part, "table") if tab.part else ()):
                    found |= _table_names(tab.name, table)
        return found


def _table_names(sheet: str, table: Element) -> dict[str, str]:
    if (cells := area(table.get("ref", ""))) is None:
        return {}
    header_rows, total_rows = index(table.get("headerRowCount", "1")) or 0, index(table.get("totalsRowCount")) or 0
    columns = [decoded(column.get("name", "")) for column in table.iterfind("{*}tableColumns/{*}tableColumn")]
    return table_names(
        sheet, table.get("displayName") or table.get("name", ""), cells, header_rows, total_rows, columns
    )
