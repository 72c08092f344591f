"""Binary Excel workbooks ([MS-XLSB]), a part for each sheet."""

from unabridged.model import Contents
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.sheets.formula_cells import with_blank_formulas
from unabridged.readers.families.sheets.package import sheet_plans
from unabridged.readers.families.sheets.uncalculated import WorkbookZeros
from unabridged.readers.xlsb.sheet import SheetReader
from unabridged.readers.xlsb.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    package = source.shared(Package)
    book = Workbook(package)
    sheets = {tab.name: SheetReader(book, tab, None).stored_rows for tab in {t.part: t for t in book.tabs}.values()}
    zeros = WorkbookZeros(sheets, asks_for_calculation=True) if book.asks_for_calculation else None
    parts = list(sheet_plans(package, book.tabs, lambda tab: SheetReader(book, tab, zeros).blocks(), book.fault))
    attachments = source.shared(PackageObjects).attachments
    return Contents(with_blank_formulas(parts, sheets), package.metadata, attachments=attachments, names=book.names)
