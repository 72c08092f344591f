"""What spreadsheet readers report beside the cells: hidden and empty sheets, data that no sheet shows, and damage."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from unabridged.addresses import cell_address
from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Label, Notice, Omission, OmissionCode, Reason, Role, Unit
from unabridged.model.gaps import damaged
from unabridged.readers.families.sheets.markup import Position

T = TypeVar("T")

# Stores of data that no sheet shows, by the type of their link. They are not content, but their presence is told.
STORES = {
    "externalLink": "cached cells of other workbooks",
    "pivotCacheDefinition": "the source data of pivot tables",
    "powerPivotData": "a data model",
    "revisionHeaders": "a log of earlier revisions",
}

SAVE_AGAIN = "open the file in a spreadsheet program, and save it again"


def store_notice(store: str) -> Notice:
    return Notice(f"the workbook also keeps {STORES[store]}, which no sheet shows and the count leaves out")


def with_sheet_labels(blocks: Iterable[Block], hidden: bool) -> Iterator[Block]:
    """A sheet's blocks, with a label if it is hidden or empty."""
    if hidden:
        yield Label("hidden sheet", blank=True)
    empty = True
    for block in blocks:
        if hidden and block.role is Role.BODY:
            block.role = Role.HIDDEN
        empty = False
        yield block
    if empty:
        yield Label("empty sheet", blank=True)


def until_fault(items: Iterable[T], faults: list[DamagedError]) -> Iterator[T]:
    """The items up to the first damage, which goes into `faults`, so that the rows before it are still laid out."""
    try:
        yield from items
    except DamagedError as error:
        faults.append(error)


def damaged_sheet(fault: DamagedError | str, has_rows: bool) -> Gap:
    return damaged("the rest of the sheet" if has_rows else "sheet", fault, Unit.SHEETS)


def lost_formats(cause: str) -> Gap:
    code = OmissionCode.NUMBER_FORMATS
    return Gap(Omission("number formats", Reason.DEGRADED, cause=cause, advice="get an intact copy", code=code))


class CellFaults:
    """Counts the damaged cells of one pass over one sheet. Their gaps follow the tables, so as not to break them."""

    def __init__(self, sheet: str) -> None:
        self._sheet = sheet
        self._found: dict[Omission, tuple[Position, int]] = {}  # the first place, and how often

    def lost(self, cause: str, at: Position) -> None:
        self._add(damaged("cell value", cause, Unit.CELLS).omission, at)

    def degraded(self, subject: str, cause: str, at: Position) -> None:
        self._add(Omission(subject, Reason.DEGRADED, cause=cause, advice=SAVE_AGAIN), at)

    def lacks_style(self, at: Position) -> None:
        self.degraded("number format", "the workbook lacks the cell's style, so a date would show as a number", at)

    def gaps(self) -> Iterator[Gap]:
        for fault, (first, count) in self._found.items():
            yield Gap(replace(fault, count=count), address=cell_address(self._sheet, *first))

    def _add(self, fault: Omission, at: Position) -> None:
        first, count = self._found.get(fault, (at, 0))
        self._found[fault] = first, count + 1
