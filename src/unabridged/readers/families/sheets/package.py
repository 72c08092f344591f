"""What a workbook's package holds in the same way, whether its sheets are XML or binary."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.model import Block, Notice
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.workbook import STORES, unshown

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.switches import Layout, Switches

_DRAWN = frozenset({"drawing", "vmlDrawing", "image", "oleObject", "package"})


def store_notices(package: Package) -> Iterator[Notice]:
    return (unshown(type) for type in STORES if package.related(package.main, type))


def related(package: Package, sheet: str, type: str) -> list[str]:
    with suppress(DamagedError):  # the drawings name it
        return package.related(sheet, type) if sheet else []
    return []


def switches_of(package: Package, sheet: str, layout: Callable[[], "Layout"]) -> "Switches | None":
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
        from unabridged.readers.families.sheets.drawings import drawn

        yield from drawn(package, sheet, links)
