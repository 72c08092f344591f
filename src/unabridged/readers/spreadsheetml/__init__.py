"""Excel 2003 XML workbooks (Microsoft's XML Spreadsheet Reference), a part for each sheet."""

from functools import partial

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.families.sheets.formula_cells import with_blank_formulas
from unabridged.readers.families.sheets.uncalculated import WorkbookZeros
from unabridged.readers.spreadsheetml.sheet import sheet_blocks, stored_rows
from unabridged.readers.spreadsheetml.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    book = Workbook(source)
    sheets = {tab.name: partial(stored_rows, book, tab) for tab in book.tabs}
    zeros = WorkbookZeros(sheets) if book.is_from_library else None
    parts = [
        PartPlan(tab.name, PartKind.SHEET, partial(sheet_blocks, book, tab, zeros), (f"sheet {tab.number}",))
        for tab in book.tabs
    ]
    return Contents(with_blank_formulas(parts, sheets), book.metadata, names=book.names)
