"""What xlsx and xlsb packages hold in the same way: the list of sheets, and each sheet's drawings and controls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Label, Notice, PartKind, PartPlan
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.workbook import STORES, unshown

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.switches import ControlLayout, Switches

_DRAWN = frozenset({"drawing", "vmlDrawing", "image", "oleObject", "package"})


def store_notices(package: Package) -> Iterator[Notice]:
    """A notice for each kind of stored data that no sheet shows, such as a pivot table's cache."""
    return (unshown(type) for type in STORES if package.related(package.main, type))


def related(package: Package, sheet: str, type: str) -> list[str]:
    """The parts that a sheet links to with this type. Empty if its relationships are damaged."""
    with suppress(DamagedError):  # the drawings name it
        return package.related(sheet, type) if sheet else []
    return []


def switches_of(package: Package, sheet: str, layout: Callable[[], "ControlLayout"]) -> "Switches | None":
    if not related(package, sheet, "vmlDrawing"):
        return None
    from unabridged.readers.families.sheets.controls import read_switches
    from unabridged.readers.families.sheets.switches import Switches

    return Switches(read_switches(package, sheet, cache(layout)))


def drawings_of(package: Package, sheet: str) -> Iterator[Block]:
    try:
        links = [link for link in package.relationships(sheet).values() if link.type in _DRAWN]
    except DamagedError as error:
        yield damaged("the sheet's drawings, notes and links", error)
        return
    if links and sheet:
        from unabridged.readers.families.sheets.drawings import drawing_blocks

        yield from drawing_blocks(package, sheet, links)


class Tab(NamedTuple):
    """A sheet as the workbook lists it."""

    number: int  # counted from 1
    name: str
    part: str
    hidden: bool
    #: Excel 5's code modules are listed as sheets, with no part.
    is_module: bool


def sheet_plans(
    tabs: Iterable[Tab], reader: Callable[[Tab], Callable[[], Iterable[Block]]], book: str
) -> Iterator[PartPlan]:
    """A plan for each sheet. What the workbook's own part links to, such as pictures in cells, counts with the first.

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
