"""What a shape's properties and place make of its blocks: a title, a role, a link, a description."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from unabridged.model import (
    Block,
    Box,
    Gap,
    Heading,
    Label,
    Mark,
    Omission,
    Paragraph,
    Reason,
    Role,
    Span,
    Text,
    descend,
)
from unabridged.readers.families.slides.order import PlacedShape
from unabridged.readers.families.slides.text import join_text

#: Office describes an inserted picture by the path of its file, of which only the name says anything.
_FOLDERS = r"\A(?:[A-Za-z]:|\\)\\.*\\(?=[^\\]+\.\w{3,4}\Z)"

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


def alt_text(stored: str) -> str:
    """A shape's stored description, with a picture's file path cut to the file's name."""
    return re.sub(_FOLDERS, "", stored.strip()) if "\\" in stored else stored.strip()


def description_label(alt: str) -> list[Block]:
    """A label with the alternative text of a shape that is not a picture, if it has any."""
    return [Label(f"description: {alt}")] if alt.strip() else []


def control(name: str, has_text: bool) -> Block:
    """A label for an ActiveX control, or a gap if it holds text in a form that has no reader."""
    if not has_text:
        return Label(f"control: {name}" if name else "control")
    cause, advice = "it is an ActiveX control", "open the file in PowerPoint to see it"
    return Gap(Omission("text of a control", Reason.UNSUPPORTED, cause=cause, advice=advice))


def with_role(blocks: list[Block], role: Role) -> list[Block]:
    """Gives `role` to all body blocks among these, at any depth, and returns them."""
    for block in descend(blocks):
        if block.role is Role.BODY:
            block.role = role
    return blocks


def linked(blocks: list[Block], target: str, linkable: bool) -> list[Block]:
    """Adds a shape's link to its text, or else as a line of its own if it leads out of the deck."""
    texts = [block for block in blocks if isinstance(block, Text)] if linkable else []
    if len(texts) == 1 and not any(span.mark is Mark.LINK for span in texts[0].spans):
        texts[0].spans = [*texts[0].spans, Span(0, len(texts[0].text), Mark.LINK, target)]
    elif not target.startswith("#"):
        blocks.append(
            Paragraph(target, [Span(0, len(target), Mark.LINK, target), Span(0, len(target), Mark.GENERATED)])
        )
    return blocks


def hidden_shape(blocks: list[Block]) -> list[Block]:
    for block in descend(blocks):
        if isinstance(block, Text) and block.text:
            shown = [span for span in block.spans if span.mark is not Mark.HIDDEN]
            block.spans = [*shown, Span(0, len(block.text), Mark.HIDDEN)]
    return with_role([Box(blocks, label="Hidden shape", locator=blocks[0].locator)], Role.HIDDEN) if blocks else []


def is_out_of_view(blocks: list[Block]) -> bool:
    return all(block.role is Role.OUT_OF_VIEW for block in blocks)


def out_of_view(blocks: list[Block], label: str) -> list[Block]:
    """Wraps the blocks of a shape that is off its slide or covered, and gives them that role."""
    return with_role([Box(blocks, label=label, locator=blocks[0].locator)], Role.OUT_OF_VIEW)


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
