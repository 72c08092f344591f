"""Estimates which paragraphs may lie over a floating shape, without laying out pages."""

from collections.abc import Iterable
from typing import NamedTuple

#: In EMU: the least that a paragraph takes of a page, 10 points; and the largest logo, 2.5 by 1.25 inches.
_LINE, _LOGO_WIDTH, _LOGO_HEIGHT = 127_000, 2_286_000, 1_143_000
_PARAGRAPHS_ON_A_PAGE = 80


class FloatingShape(NamedTuple):
    """A floating shape. Lengths are in EMU, and None where they are not known."""

    width: int | None
    height: int | None
    #: How far below its paragraph it starts. None if it is placed on the page.
    top: int | None = None
    is_behind: bool = True


def is_logo(shape: FloatingShape) -> bool:
    """Whether a shape in a header or footer is too small to be the background of any text in the body."""
    return 0 < (shape.width or 0) <= _LOGO_WIDTH and 0 < (shape.height or 0) <= _LOGO_HEIGHT


def paragraphs_near(events: Iterable[tuple[int, FloatingShape | None]]) -> set[int]:
    """The numbers of the paragraphs that shapes may reach.

    `events` are the shapes behind the text, and None for each page break, in order and with their paragraph's number.
    """
    breaks: list[int] = []
    shapes: list[tuple[int, int, FloatingShape]] = []
    for place, shape in events:
        if shape:
            shapes.append((place, len(breaks), shape))
        else:
            breaks.append(place)
    near: set[int] = set()
    for place, page, shape in shapes:
        above = below = _PARAGRAPHS_ON_A_PAGE
        if shape.top is not None and shape.height:
            above, below = (
                min(max(length, 0) // _LINE + 1, above) for length in (-shape.top, shape.top + shape.height)
            )
        first = max(place - above, breaks[page - 1] if page else 0)
        last = min(place + below, breaks[page]) if page < len(breaks) else place + below
        near.update(range(first, last + 1))
    return near
