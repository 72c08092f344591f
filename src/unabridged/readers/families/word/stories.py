"""Helpers for what lies outside the main text: anchored objects, headers and footers, and pending gaps."""

from collections.abc import Hashable, Sequence

from unabridged.model import Block, Box, Figure, Gap, Label, Omission, Paragraph, Reason, Role, Text, descend

_WATERMARK = "PowerPlusWaterMarkObject"


def as_anchored(blocks: Sequence[Block], locator: str, *, deleted: bool, hidden: bool) -> Sequence[Block]:
    """Marks anchored blocks as deleted or hidden, when the text that anchors them is."""
    if deleted:
        for block in blocks:
            block.role = Role.DELETED
    elif blocks and hidden:
        return [Box(blocks, label="Hidden", role=Role.HIDDEN, locator=locator)]
    return blocks


def word_art(text: str, shape_name: str) -> list[Block]:
    """The block for a WordArt shape, which is labelled as a watermark if its name is the one that Word gives those."""
    label = "Watermark" if shape_name.startswith(_WATERMARK) else "WordArt"
    return [Box([Paragraph(text)], label=label)] if text.strip() else []


def margin_fingerprint(blocks: Sequence[Block]) -> tuple[Hashable, ...]:
    """A key for a header or footer that is equal for repeats. It is empty when there is nothing to see."""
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


class PendingGaps(list[Gap]):
    """The gaps that a reader has met, held until the block that they concern has been emitted."""

    __slots__ = ("_reported",)

    def __init__(self) -> None:
        self._reported: set[Omission] = set()

    def take(self) -> list[Gap]:
        gaps = self[:]
        self.clear()
        return gaps

    def add_once(self, gap: Gap) -> None:
        if gap.omission not in self._reported:
            self._reported.add(gap.omission)
            self.append(gap)

    def degraded(self, subject: str, cause: str) -> None:
        """Reports, once, that some definitions are damaged and the text is read without them."""
        self.add_once(Gap(Omission(subject, Reason.DEGRADED, cause=cause, advice="get an intact copy")))
