"""Tells whether one box of a slide labels another, as a subheading does its points or an icon its caption."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from unabridged.model import Block, Figure, Heading, Label, ListItem, Mark, Text

# In characters. A text is longer than its label by this factor at least.
_LONGEST_LABEL, _LONGER = 80, 2
_MOST_LABEL_LINES = 2
# A frame for text is this many times as high as the one for its subheading.
_HIGHER = 2
_AMOUNT = re.compile(r"\W*\d[\d\W]*[^\W\d]{0,2}\W*")


class Kind(Enum):
    """What a box holds."""

    PICTURE = auto()
    BOLD_LINE = auto()
    LINE = auto()
    AMOUNT = auto()
    BODY = auto()  # a list, a longer text, a table or a chart


class Content(NamedTuple):
    """The kind of a box's content, the length of its text in characters, and how many paragraphs that has."""

    kind: Kind
    length: int
    paragraphs: int = 1


def content_of(blocks: Sequence[Block]) -> Content:
    texts = [block for block in blocks if isinstance(block, Text)]
    length = sum(len(block.text) for block in texts)
    if not all(isinstance(block, Text | Figure | Label) for block in blocks):
        return Content(Kind.BODY, length)
    if not texts:
        return Content(Kind.PICTURE, 0)
    if length > _LONGEST_LABEL or len(texts) > _MOST_LABEL_LINES:
        return Content(Kind.BODY, length)
    if all(map(_is_bold, texts)):
        return Content(Kind.BOLD_LINE, length, len(texts))
    if len(texts) > 1 or (isinstance(texts[0], ListItem) and not texts[0].label):
        return Content(Kind.BODY, length)
    return Content(Kind.AMOUNT if _AMOUNT.fullmatch(texts[0].text) else Kind.LINE, length)


def _is_bold(block: Text) -> bool:
    bold = sum(span.end - span.start for span in block.spans if span.mark is Mark.BOLD)
    return isinstance(block, Heading) or bold * 2 > len(block.text)


def heads(above: Content, height: int, below: Content, height_below: int) -> bool:
    """Whether a box looks like the label of the one under it, by what they hold or by the heights of their frames."""
    is_strip = 0 < above.length <= _LONGEST_LABEL and height_below > _HIGHER * height
    return is_strip or labels(above, below)


def labels(first: Content, second: Content) -> bool:
    """Whether the first box, above the second or before it, looks like its label."""
    if first.kind is Kind.BODY:
        return False
    if first.kind is second.kind:
        is_longer = second.length >= _LONGER * first.length or second.paragraphs > first.paragraphs
        return first.kind in (Kind.LINE, Kind.BOLD_LINE) and is_longer
    return second.kind is not Kind.BOLD_LINE or first.kind is not Kind.LINE
