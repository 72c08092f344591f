"""Excel workbooks (ECMA-376 Part 1, 18), a part for each sheet."""

from collections.abc import Mapping
from functools import partial

from unabridged.containers.opc import Package
from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.shared.package_objects import PackageObjects
from unabridged.readers.xlsx.sheet import Sheet
from unabridged.readers.xlsx.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.container(Package)
    book = Workbook(package)
    parts = []
    for tab in book.tabs:
        # What hangs from the workbook itself, such as pictures in cells, is counted with the first sheet.
        sources = (tab.part, package.main) if tab.number == 1 else (tab.part,)
        parts.append(PartPlan(tab.name, PartKind.SHEET, Sheet(book, tab).blocks, sources))
    return Contents(
        parts, package.metadata, attachments=source.container(PackageObjects).attachments, names=partial(_names, book)
    )


def _names(book: Workbook) -> Mapping[str, str]:
    from unabridged.readers.xlsx.names import names

    return names(book)
