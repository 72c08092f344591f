"""Finds a slide's title. Many authors, and most programs, use a plain text box for it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from unabridged.model import Block, Heading, Paragraph, Text, descend
from unabridged.readers.families.slides.order import PlacedShape
from unabridged.readers.families.slides.text import join_text

_TITLE_LEVEL = 2
# Sizes of type are in hundredths of a point.
_SMALLEST_TITLE = 2000
#: A title starts within this share of the slide's height from the top.
_TOP_SHARE = 0.25
#: In type as large as this, it may stand anywhere, as on a cover or a divider.
_COVER_TITLE = 3600
_MOST_PARAGRAPHS = 2
_MOST_CHARACTERS = 160


S = TypeVar("S", bound=PlacedShape)


def as_title(blocks: Sequence[Block]) -> list[Block]:
    heading = Heading(*join_text(blocks), level=_TITLE_LEVEL, locator=blocks[0].locator)
    return [heading, *(block for block in blocks if not isinstance(block, Text))]


def title_among(
    shapes: Sequence[S], slide_height: int, size_of: Callable[[S], int], is_text_box: Callable[[S], bool]
) -> int | None:
    """The index of the shape that serves as a title: the highest text, if it is short and in the largest type."""
    texts = {at: shape for at, shape in enumerate(shapes) if any(isinstance(b, Text) for b in descend(shape.blocks))}
    tops = [(shape.rect.top, at) for at, shape in texts.items() if shape.rect]
    if not tops:
        return None
    top, place = min(tops)
    highest = texts.pop(place)
    if not (is_text_box(highest) and _is_short_text(highest.blocks)):
        return None
    size = size_of(highest)
    smallest = _SMALLEST_TITLE if top < slide_height * _TOP_SHARE else _COVER_TITLE
    return None if size < smallest or any(size_of(other) >= size for other in texts.values()) else place


def _is_short_text(blocks: Sequence[Block]) -> bool:
    lines = [block.text for block in blocks if isinstance(block, Paragraph)]
    text = "".join(lines)
    return (
        len(blocks) == len(lines) <= _MOST_PARAGRAPHS and len(text) <= _MOST_CHARACTERS and any(map(str.isalpha, text))
    )
