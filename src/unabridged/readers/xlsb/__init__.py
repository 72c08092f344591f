"""Binary Excel workbooks ([MS-XLSB]), a part for each sheet."""

from unabridged.containers.opc import Package
from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.shared.package_objects import PackageObjects
from unabridged.readers.xlsb.sheet import Sheet
from unabridged.readers.xlsb.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.container(Package)
    book = Workbook(package)
    parts = []
    for tab in book.tabs:
        sources = (tab.part, package.main) if tab.number == 1 else (tab.part,)
        parts.append(PartPlan(tab.name, PartKind.SHEET, Sheet(book, tab).blocks, sources))
    return Contents(parts, package.metadata, attachments=source.container(PackageObjects).attachments)
