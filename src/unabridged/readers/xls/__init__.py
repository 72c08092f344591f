"""Excel 2 to 2003 workbooks ([MS-XLS]), a part for each sheet."""

from functools import partial

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.families.sheets.formula_cells import with_blank_formulas
from unabridged.readers.families.sheets.uncalculated import WorkbookZeros
from unabridged.readers.xls.sheet import sheet_blocks, stored_rows
from unabridged.readers.xls.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    book = Workbook(source)
    sheets = {tab.name: partial(stored_rows, book, tab) for tab in book.tabs}
    zeros = WorkbookZeros(sheets) if book.is_from_library else None
    parts = [
        PartPlan(tab.name, PartKind.SHEET, partial(sheet_blocks, book, tab, zeros), (f"the sheet at byte {tab.start}",))
        for tab in book.tabs
    ]
    compound = book.stream.compound
    return Contents(
        with_blank_formulas(parts, sheets),
        compound.metadata if compound else dict,
        attachments=book.attachments,
        names=book.names,
    )
