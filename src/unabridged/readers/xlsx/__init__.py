"""Reads Excel workbooks (ECMA-376 Part 1, 18), a part for each sheet.

`sheet` streams a sheet's XML through `splitter`. Each piece goes to `fast_rows`, or to `rows` if it is unusual, and
both turn stored values into text with `values`.
"""

from functools import partial

from unabridged.model import Contents
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.sheets.formula_cells import with_blank_formulas
from unabridged.readers.families.sheets.package import sheet_plans
from unabridged.readers.xlsx.sheet import SheetReader, stored_rows
from unabridged.readers.xlsx.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.shared(Package)
    book = Workbook(package)
    sheets = {tab.name: partial(stored_rows, book, tab) for tab in {t.part: t for t in book.tabs}.values()}
    zeros = book.zeros(sheets)
    parts = list(sheet_plans(package, book.tabs, lambda tab: SheetReader(book, tab, zeros).blocks()))
    attachments = source.shared(PackageObjects).attachments
    return Contents(with_blank_formulas(parts, sheets), package.metadata, attachments=attachments, names=book.names)
