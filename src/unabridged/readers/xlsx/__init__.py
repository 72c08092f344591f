"""Excel workbooks (ECMA-376 Part 1, 18), a part for each sheet."""

from collections.abc import Mapping
from functools import partial

from unabridged.model import Contents
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.sheets.tabs import plans
from unabridged.readers.xlsx.sheet import Sheet, stored_rows
from unabridged.readers.xlsx.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.shared(Package)
    book = Workbook(package)
    zeros = book.zeros({tab.name: partial(stored_rows, book, tab) for tab in {t.part: t for t in book.tabs}.values()})
    parts = list(plans(book.tabs, lambda tab: Sheet(book, tab, zeros).blocks, package.main))
    return Contents(
        parts, package.metadata, attachments=source.shared(PackageObjects).attachments, names=partial(_names, book)
    )


def _names(book: Workbook) -> Mapping[str, str]:
    from unabridged.readers.xlsx.names import names

    return names(book)
