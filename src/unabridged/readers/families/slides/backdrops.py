"""Whether a shape's text has only the slide's background behind it."""

from collections.abc import Iterable

from unabridged.readers.families.drawing.backdrops import CLEAR, blends
from unabridged.readers.families.slides.order import Rect

#: Text may overflow its frame, so what is painted this near may lie behind it: 9 points, in EMU.
_NEAR = 114_300
#: With more shapes than this beneath it, we stop looking and are not sure.
_MOST_BENEATH = 200

#: Where a shape lies, if that is known, and what it paints there.
Layer = tuple[Rect | None, int | None]


def shows_only(color: int | None, rect: Rect | None, beneath: Iterable[Layer]) -> bool:
    """Whether the shapes beneath a frame paint nothing near it but this colour."""
    near = rect and rect.grown(_NEAR)
    for count, (place, paint) in enumerate(beneath):
        is_apart = near and place and place.misses(near)
        if count >= _MOST_BENEATH or not (is_apart or paint == CLEAR or blends(color, paint)):
            return False
    return True
