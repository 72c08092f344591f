"""The crop of a picture, as each Office format writes it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from unabridged.model import Block, Crop, Figure

if TYPE_CHECKING:
    from unabridged.parsers.officeart import Shape
    from unabridged.parsers.xml import Element

#: [MS-ODRAW] 2.3.23: cropFromLeft, cropFromTop, cropFromRight and cropFromBottom.
_PROPERTIES = (0x102, 0x100, 0x103, 0x101)
#: One, as a fixed-point number of OfficeArt and VML.
_FIXED_ONE = 0x1_0000
#: What a number in VML is divided by, for each suffix.
_VML_SCALES = {"f": _FIXED_ONE, "%": 100}
#: DrawingML counts in thousandths of a percent, unless it writes the sign, as Strict files do.
_DRAWING_ONE = 100_000


def of_element(picture: "Element") -> Crop | None:
    """The crop of an `a:blip` (ECMA-376 Part 1, 20.1.8.55), or of VML's `imagedata`."""
    if (rect := next(picture.itersiblings("{*}srcRect"), None)) is not None:
        return _crop(*(_share(rect.get(side), _DRAWING_ONE) for side in "ltrb"))
    return _crop(*(_share(picture.get(f"crop{side}"), 1) for side in ("left", "top", "right", "bottom")))


def of_rtf(controls: Mapping[str, int | None]) -> Crop | None:
    """The crop of a \\pict, which is in twips of its size before it is scaled."""
    sizes = [controls.get("picwgoal"), controls.get("pichgoal")] * 2
    cuts = (controls.get(f"piccrop{side}") or 0 for side in "ltrb")
    return _crop(*(cut / size if size else 0 for cut, size in zip(cuts, sizes, strict=True)))


def as_shown_by(shape: "Shape", block: Block) -> Block:
    """The figure of an OfficeArt shape, with the shape's crop."""
    if isinstance(block, Figure):
        signed = ((shape.number(id) ^ 1 << 31) - (1 << 31) for id in _PROPERTIES)
        block.crop = _crop(*(cut / _FIXED_ONE for cut in signed))
    return block


def _share(value: str | None, one: int) -> float:
    if not value:
        return 0
    try:
        return float(value.rstrip("f%")) / _VML_SCALES.get(value[-1], one)
    except ValueError:
        return 0


def _crop(*cuts: float) -> Crop | None:
    """A negative cut adds a margin, which hides nothing."""
    left, top, right, bottom = (cut if cut > 0 else 0 for cut in cuts)
    return Crop(left, top, right, bottom) if left or top or right or bottom else None
