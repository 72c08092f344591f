"""What spreadsheets share beside their cells: notes, links, print headers and footers, and drawings."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from unabridged.errors import DamagedError
from unabridged.model import Block, Label, Notice, Role

T = TypeVar("T")

# Stores of data that no sheet shows, by the type of their link. They are not content, but their presence is told.
STORES = {
    "externalLink": "cached cells of other workbooks",
    "pivotCacheDefinition": "the source data of pivot tables",
    "powerPivotData": "a data model",
    "revisionHeaders": "a log of earlier revisions",
}


def unshown(store: str) -> Notice:
    return Notice(f"the workbook also keeps {STORES[store]}, which no sheet shows and the count leaves out")


def labelled(blocks: Iterable[Block], hidden: bool) -> Iterator[Block]:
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
    """A fault goes into `faults`, so that the rows before it are still laid out."""
    try:
        yield from items
    except DamagedError as error:
        faults.append(error)
