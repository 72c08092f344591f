"""Defined names (18.2.5) and the names of tables (18.5.1.2), which formulas use in place of addresses."""

from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.readers.xlsx.workbook import Workbook


def names(book: Workbook) -> dict[str, str]:
    package = book.package
    sheets = {str(index): tab.name for index, tab in enumerate(book.tabs)}
    found = {}
    for entry in package.xml(package.main).iterfind("{*}definedNames/{*}definedName"):
        name, sheet = entry.get("name", ""), sheets.get(entry.get("localSheetId", ""))
        if not name.startswith("_xlnm."):  # print areas and filters
            found[f"{sheet}!{name}" if sheet else name] = entry.text or ""
    for tab in book.tabs:
        quoted = tab.name.replace("'", "''")
        with suppress(DamagedError):  # a table's definition is not content
            for table in map(package.xml, package.related(tab.part, "table") if tab.part else ()):
                found[table.get("displayName") or table.get("name", "")] = f"'{quoted}'!{table.get('ref', '')}"
    return found
