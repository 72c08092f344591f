"""Binary Excel workbooks ([MS-XLSB]), a part for each sheet."""

from unabridged.containers.opc import Package
from unabridged.model import Contents
from unabridged.readers.shared.package_objects import PackageObjects
from unabridged.readers.xlsb.sheet import Sheet
from unabridged.readers.xlsb.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.container(Package)
    book = Workbook(package)
    parts = [tab.plan(Sheet(book, tab).blocks, package.main) for tab in book.tabs]
    return Contents(parts, package.metadata, attachments=source.container(PackageObjects).attachments)
