"""Decides whether other shapes hide a slide's text by covering it, or show it by lying behind it."""

from collections.abc import Callable, Iterable, Sequence

from unabridged.errors import DamagedError
from unabridged.model import Block, Figure, Text, descend
from unabridged.readers.families.drawing.colors import CLEAR, blends
from unabridged.readers.families.slides.blocks import is_out_of_view, out_of_view
from unabridged.readers.families.slides.order import Rect

#: The usual margins between a frame and its text (ECMA-376 Part 1, 21.1.2.1.1), in EMU.
_INSET_ACROSS, _INSET_DOWN = 91_440, 45_720
#: The area of a character of 12 points, in square EMU. Text that needs more than its cover has runs out from under it.
_CHARACTER_AREA = 76_200 * 152_400
#: No more shapes than this are tried as the cover of one text.
_MOST_ABOVE = 200
#: A picture with this share of the slide stands for the whole of it.
_WHOLE_SLIDE = 0.9
_PNG, _JPEG = b"\x89PNG", b"\xff\xd8\xff"
_PNG_COLOR_TYPE, _PNG_ALPHA = 25, 4  # PNG 11.2.2

#: Where a shape lies, if that is known, and its blocks.
PlacedBlocks = tuple[Rect | None, list[Block]]

#: Text may overflow its frame, so what is painted this near may lie behind it: 9 points, in EMU.
_NEAR = 114_300
#: With more shapes than this beneath it, we stop looking and are not sure.
_MOST_BENEATH = 200

#: Where a shape lies, if that is known, and what it paints there.
Layer = tuple[Rect | None, int | None]


def _lies_under(rect: Rect, blocks: list[Block], cover: Rect) -> bool:
    """Whether these blocks have text, and all of it is within a place."""
    is_across = cover.left <= rect.left + _INSET_ACROSS and rect.right - _INSET_ACROSS <= cover.right
    if not (is_across and cover.top <= rect.top + _INSET_DOWN and rect.bottom - _INSET_DOWN <= cover.bottom):
        return False
    length = sum(len(block.text) for block in descend(blocks) if isinstance(block, Text))
    return 0 < length * _CHARACTER_AREA <= cover.area


def is_opaque_picture(blocks: list[Block], place: Rect, slide: Rect | None) -> bool:
    """Whether a shape is a picture that has no transparency. Text under one of the whole slide is its text layer."""
    picture = blocks[0] if blocks else None
    if not (isinstance(picture, Figure) and picture.is_picture and picture.read and slide):
        return False
    if place.area > _WHOLE_SLIDE * slide.area:
        return False
    try:
        data = picture.read()
    except DamagedError:
        return False
    if data.startswith(_PNG) and len(data) > _PNG_COLOR_TYPE:
        return not data[_PNG_COLOR_TYPE] & _PNG_ALPHA and b"tRNS" not in data.partition(b"IDAT")[0]
    return data.startswith(_JPEG)


def set_aside_covered(shapes: Sequence[PlacedBlocks], hides: Callable[[int, int], bool]) -> list[list[Block]]:
    """The blocks of each of some shapes, given from the bottom up, with covered text set aside.

    `hides` is asked whether the shape with the first index paints all of its place, for as long as the second is shown.
    """

    def is_covered(at: int, rect: Rect, blocks: list[Block]) -> bool:
        for above in range(at + 1, min(len(shapes), at + 1 + _MOST_ABOVE)):
            if (cover := shapes[above][0]) and _lies_under(rect, blocks, cover) and hides(above, at):
                return not is_out_of_view(blocks)
        return False

    return [
        out_of_view(blocks, "Covered text") if rect and blocks and is_covered(at, rect, blocks) else blocks
        for at, (rect, blocks) in enumerate(shapes)
    ]


def shows_only(color: int | None, rect: Rect | None, beneath: Iterable[Layer]) -> bool:
    """Whether the shapes beneath a frame paint nothing near it but this colour."""
    near = rect and rect.grown(_NEAR)
    for count, (place, paint) in enumerate(beneath):
        is_apart = near and place and place.misses(near)
        if count >= _MOST_BENEATH or not (is_apart or paint == CLEAR or blends(color, paint)):
            return False
    return True
