"""The picture that shows an embedded object in its document. Where we read the object, we don't read that too."""

from collections.abc import Sequence

from unabridged.kinds import by_suffix
from unabridged.model import Block, Figure, Formula, Label, gaps


def object_label(name: str, *, is_icon: bool = False) -> Label:
    """The label for an object that is an attachment. The picture of one that has no reader is all that we can read."""
    kind = by_suffix(name.rpartition(".")[2].lower())
    label = gaps.attached(name)
    label.replaces_preview = is_icon or kind is None or bool(kind.reader)
    return label


def is_read(blocks: Sequence[Block]) -> bool:
    """Whether an object's blocks give all that its picture shows."""
    return any(isinstance(block, Formula) or (isinstance(block, Label) and block.replaces_preview) for block in blocks)


def with_previews(blocks: list[Block]) -> list[Block]:
    """The blocks of one object and of its picture, which is marked as a preview if the object is read."""
    for block in blocks if is_read(blocks) else ():
        if isinstance(block, Figure):
            block.is_preview = True
    return blocks
