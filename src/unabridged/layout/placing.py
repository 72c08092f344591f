"""The places of figures among the text, and the captions of tables."""

from collections import defaultdict
from collections.abc import Sequence

from unabridged.layout.geometry import union
from unabridged.layout.markers import TABLE_CAPTION
from unabridged.model import Block, Mark, Paragraph, Rectangle, Table

#: A caption lies within this many points of its table, and has no more characters than that.
_CAPTION_REACH, _LONGEST_CAPTION = 30, 400
#: A table's caption is plain text, so one with any other mark stays a paragraph beside it.
_EMPHASIS = (Mark.BOLD, Mark.ITALIC)


def with_figures(blocks: Sequence[Block], figures: Sequence[Sequence[Block]]) -> list[Block]:
    """Each figure is a picture, or the text that was read in one."""
    before: dict[int, list[Block]] = defaultdict(list)
    boxes = list(enumerate(map(_box, blocks)))
    for figure in figures:
        before[_place(union(list(map(_box, figure))), boxes)] += figure
    return [*(item for at, block in enumerate(blocks) for item in (*before[at], block)), *before[len(blocks)]]


def with_captions(blocks: Sequence[Block]) -> list[Block]:
    """A paragraph such as "Table 2: Dues" becomes the caption of the nearer of the tables above and below it."""
    kept = []
    for at, block in enumerate(blocks):
        if isinstance(block, Paragraph) and _is_caption(block):
            tables = [b for b in blocks[max(at - 1, 0) : at + 2] if isinstance(b, Table) and not b.caption]
            distances = [_distance(_box(table), _box(block)) for table in tables]
            if tables and min(distances) < _CAPTION_REACH:
                tables[distances.index(min(distances))].caption = " ".join(block.text.split())
                continue
        kept.append(block)
    return kept


def _is_caption(block: Paragraph) -> bool:
    label = TABLE_CAPTION.match(block.text)
    if not label or len(block.text) > _LONGEST_CAPTION or any(span.mark not in _EMPHASIS for span in block.spans):
        return False
    return not block.text[label.end() :].lstrip("0123456789 ")[:1].islower()  # "Table 2 shows" starts a sentence


def _place(figure: Rectangle, boxes: Sequence[tuple[int, Rectangle]]) -> int:
    """Before the first block below its top in its column; or else after the last above it."""
    left, top, right, _ = figure
    in_column = [(at, box) for at, box in boxes if box[0] < right and left < box[2]]
    below = next((at for at, box in in_column if box[1] >= top), None)
    if below is not None:
        return below
    after = in_column[-1][0] + 1 if in_column else 0
    return next((at for at, box in boxes[after:] if in_column or box[1] >= top), len(boxes))


def _distance(one: Rectangle, other: Rectangle) -> float:
    return max(one[1] - other[3], other[1] - one[3], one[0] - other[2], other[0] - one[2])


def _box(block: Block) -> Rectangle:
    return block.locator if isinstance(block.locator, tuple) else (0, 0, 0, 0)
