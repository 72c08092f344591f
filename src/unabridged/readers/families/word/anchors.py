"""The blocks of what is anchored in a paragraph."""

from collections.abc import Sequence

from unabridged.model import Block, Box, Paragraph, Role

_WATERMARK = "PowerPlusWaterMarkObject"


def as_anchored(blocks: Sequence[Block], locator: str, *, deleted: bool, hidden: bool) -> Sequence[Block]:
    """What is anchored in deleted or hidden text is deleted or hidden too."""
    if deleted:
        for block in blocks:
            block.role = Role.DELETED
    elif blocks and hidden:
        return [Box(blocks, label="Hidden", role=Role.HIDDEN, locator=locator)]
    return blocks


def word_art(text: str, shape_name: str) -> list[Block]:
    """Word makes a watermark of WordArt, and knows it by its shape's name."""
    label = "Watermark" if shape_name.startswith(_WATERMARK) else "WordArt"
    return [Box([Paragraph(text)], label=label)] if text.strip() else []
