"""What floats over a sheet (20.5): text boxes, pictures, charts and embedded objects."""

from collections.abc import Callable, Iterable, Iterator

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import Block, Box
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package, Relationship
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.drawingml import embedded_object, figure, graphic, text_blocks
from unabridged.readers.families.drawing.files import blip_figure
from unabridged.readers.families.drawing.markup import Origin, branch, description
from unabridged.readers.families.sheets.markup import LAST_COLUMN, Position, index
from unabridged.readers.families.sheets.vml import legacy_shapes


def drawn(package: Package, sheet: str, links: Iterable[Relationship]) -> Iterator[Block]:
    for link in sorted(links, key=lambda link: list(_LINKS).index(link.type)):
        try:
            yield from _LINKS[link.type](package, sheet, link)
        except DamagedError as error:
            yield damaged("drawing", error)


def _drawing(package: Package, sheet: str, link: Relationship) -> Iterator[Block]:
    """The shapes from top to bottom, by the cells that they are anchored to."""
    origin = Origin(package, link.target)
    for anchor in sorted(package.xml(link.target), key=_corner):
        row, column = _corner(anchor)
        for block in _shapes(origin, [anchor]):
            block.locator = block.locator or f"{column_letters(column)}{row}"
            yield block


def _corner(anchor: Element) -> Position:
    row, column = (index(anchor.findtext(f".//{{*}}from/{{*}}{name}")) or 0 for name in ("row", "col"))
    return row + 1, min(column + 1, LAST_COLUMN)


def _shapes(origin: Origin, elements: Iterable[Element]) -> Iterator[Block]:
    """Anchors, groups and unknown markup are read through."""
    for element in elements:
        yield from _SHAPES.get(local_name(element), _shapes)(origin, element)


def _alt(shape: Element) -> str:
    return description(shape.find("*/{*}cNvPr"))


def _shape(origin: Origin, shape: Element) -> Iterator[Block]:
    if shape.find(".//{*}compatExt") is not None:
        return  # a copy of a form control, which is read from the VML drawing
    yield from _picture(origin, shape)
    blocks = [block for body in shape.iterfind("{*}txBody") for block in text_blocks(origin.package, origin.part, body)]
    if blocks:
        yield Box(blocks, label="Text box")


def _picture(origin: Origin, shape: Element) -> Iterator[Block]:
    if (blip := shape.find(".//{*}blipFill/{*}blip")) is not None:
        yield blip_figure(origin, blip, _alt(shape))


def _frame(origin: Origin, frame: Element) -> Iterator[Block]:
    alt = _alt(frame)
    for data in frame.iterfind("{*}graphic/{*}graphicData"):
        yield from graphic(origin.package, origin.part, data, alt)


_SHAPES: dict[str, Callable[[Origin, Element], Iterable[Block]]] = {
    "sp": _shape,
    "cxnSp": _shape,
    "pic": _picture,
    "graphicFrame": _frame,
    "AlternateContent": lambda origin, element: _shapes(origin, branch(element)),
}
_LINKS: dict[str, Callable[[Package, str, Relationship], Iterable[Block]]] = {
    "drawing": _drawing,
    "vmlDrawing": lambda package, sheet, link: legacy_shapes(package, link.target),
    "image": lambda package, sheet, link: [figure(package, sheet, link.id, "")],
    "oleObject": lambda package, sheet, link: embedded_object(package, sheet, link.id),
    "package": lambda package, sheet, link: embedded_object(package, sheet, link.id),
}
