"""One sheet: its cells, then its links, notes, and print header and footer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Omission, Reason, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.links import CellLinks
from unabridged.readers.families.sheets.margins import margin_boxes
from unabridged.readers.families.sheets.marks import WHOLE_SHEET, Recoloured, rich_spans
from unabridged.readers.families.sheets.notes import CellNotes
from unabridged.readers.families.sheets.regions import Row, grids
from unabridged.readers.families.sheets.workbook import labelled, until_fault
from unabridged.readers.families.sheets.zeros import SheetZeros, Zeros
from unabridged.readers.spreadsheetml.markup import attributes
from unabridged.readers.spreadsheetml.rows import RowReader
from unabridged.readers.spreadsheetml.workbook import Tab, Workbook

_HIDDEN = ("SheetHidden", "SheetVeryHidden")


def sheet_blocks(book: Workbook, tab: Tab, zeros: Zeros | None) -> Iterator[Block]:
    try:
        options = book.options(tab)
    except DamagedError:
        options = None  # it is met again, and named, after the cells
    hidden = options is not None and (options.findtext(".//{*}Visible") or "").strip() in _HIDDEN
    return labelled(_content(book, tab, options, zeros), hidden)


def stored_rows(book: Workbook, tab: Tab) -> Iterator[Row]:
    """With each formula's stored result, whatever it is."""
    return RowReader(book.values, CellNotes(tab.name, tab.number), CellLinks(), SheetZeros()).rows(book.table(tab))


def _content(book: Workbook, tab: Tab, options: Element | None, zeros: Zeros | None) -> Iterator[Block]:
    notes, links = CellNotes(tab.name, tab.number), CellLinks()
    reader = RowReader(book.values, notes, links, SheetZeros(zeros, tab.name))
    recoloured = Recoloured(lambda: [WHOLE_SHEET] * bool(tab.place.conditions))
    faults: list[DamagedError] = []
    if book.values.fault and tab.number == 1:
        cause = f"{book.values.fault}, so percentages and currencies show as plain numbers"
        yield Gap(Omission("number formats", Reason.DEGRADED, cause=cause, advice="get an intact copy"))
    rows: Iterable[Row] = reader.rows(until_fault(book.table(tab), faults))
    if tab.place.conditions:
        from unabridged.readers.families.sheets.conditions import Strikes
        from unabridged.readers.spreadsheetml.conditions import striking_rules

        with suppress(DamagedError):  # it is met again, and named, after the cells
            strikes = Strikes(tab.name, striking_rules(book.conditions(tab)))
            yield from strikes.doubts()
            rows = strikes.over(rows)
    for grid in grids(tab.name, rows, reader.merges):
        grid.hidden_columns = frozenset(reader.hidden_columns.intersection(grid.columns))
        grid.spans = rich_spans(grid, recoloured)
        links.mark(grid)
        notes.mark(grid)
        yield grid
    if faults:
        yield damaged("the rest of the sheet" if reader.number else "sheet", faults[0], Unit.SHEETS)
    elif not book.is_closed and tab is book.tabs[-1]:
        yield damaged("the rest of the workbook", "the file is cut short", Unit.SHEETS)
    yield from links.blocks()
    yield from notes.blocks()
    if options is not None:
        yield from margin_boxes(_margins(options), tab.name)


def _margins(options: Element) -> Iterator[tuple[str, str]]:
    for name in ("Header", "Footer"):
        for margin in options.iterfind(".//{*}PageSetup/{*}" + name):
            yield "odd" + name, attributes(margin).get("Data", "")
