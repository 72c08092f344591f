"""Tells a repeated header or footer from a new one."""

from collections.abc import Hashable, Sequence

from unabridged.model import Block, Figure, Gap, Label, Text, descend


def content_of(blocks: Sequence[Block]) -> tuple[Hashable, ...]:
    """What two headers must share for one to be a repeat. Empty when there is nothing to see."""
    content: list[Hashable] = []
    for block in descend(blocks):
        if isinstance(block, Text):
            content.append((block.text, getattr(block, "label", ""), *(span for span in block.spans if span.value)))
        elif isinstance(block, Figure):
            content.append((block.name, block.alt))
        elif isinstance(block, Gap):
            content.append(block.omission)
        elif isinstance(block, Label):
            content.append(block.text)
    return tuple(content)
