"""A sheet as the workbook of an xlsx or xlsb package lists it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from unabridged.model import Block, Label, PartKind, PartPlan


class Tab(NamedTuple):
    number: int  # counted from 1
    name: str
    part: str
    hidden: bool
    #: Excel 5's code modules are listed as sheets, with no part.
    is_module: bool


def plans(tabs: Iterable[Tab], reader: Callable[[Tab], Callable[[], Iterable[Block]]], book: str) -> Iterator[PartPlan]:
    """What hangs from the workbook's own part, such as pictures in cells, is counted with the first sheet.

    A part is read once however many tabs list it, or a small file could expand past every limit.
    """
    owners: dict[str, Tab] = {}
    for tab in tabs:
        if tab.part and (owner := owners.setdefault(tab.part, tab)) is not tab:
            yield PartPlan(tab.name, PartKind.SHEET, partial(_same_as, owner))
        else:
            yield PartPlan(tab.name, PartKind.SHEET, reader(tab), (tab.part, book) if tab.number == 1 else (tab.part,))


def _same_as(owner: Tab) -> list[Block]:
    return [Label(f"the same sheet as {owner.name}")]
