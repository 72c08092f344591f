"""What a workbook's package holds in the same way, whether its sheets are XML or binary."""

from collections.abc import Iterator

from unabridged.containers.opc import Package
from unabridged.errors import DamagedError
from unabridged.model import Block, Notice
from unabridged.readers.shared.gaps import damaged
from unabridged.readers.shared.sheets import STORES, unshown

_DRAWN = frozenset({"drawing", "vmlDrawing", "image", "oleObject", "package"})


def store_notices(package: Package) -> Iterator[Notice]:
    return (unshown(type) for type in STORES if package.related(package.main, type))


def drawings_of(package: Package, sheet: str) -> Iterator[Block]:
    try:
        links = [link for link in package.relationships(sheet).values() if link.type in _DRAWN]
    except DamagedError as error:
        yield damaged("the sheet's drawings, notes and links", error)
        return
    if links and sheet:
        from unabridged.readers.shared.sheets.drawings import drawn

        yield from drawn(package, sheet, links)
