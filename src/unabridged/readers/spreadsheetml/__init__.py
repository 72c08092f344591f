"""Excel 2003 XML workbooks (Microsoft's XML Spreadsheet Reference), a part for each sheet."""

from functools import partial

from unabridged.model import Contents, PartKind, PartPlan
from unabridged.readers.spreadsheetml.sheet import sheet_blocks
from unabridged.readers.spreadsheetml.workbook import Workbook
from unabridged.source import Source


def read(source: Source) -> Contents:
    book = Workbook(source)
    parts = [
        PartPlan(tab.name, PartKind.SHEET, partial(sheet_blocks, book, tab), (f"sheet {tab.number}",))
        for tab in book.tabs
    ]
    return Contents(parts, book.metadata, names=book.names)
