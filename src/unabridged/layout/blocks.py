"""Makes the blocks of a page. `page_blocks` runs all of the layout's steps, and then places figures and captions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from unabridged.layout import footnotes, headings, passages, rows
from unabridged.layout.context import DocumentContext, Segments, segmented
from unabridged.layout.footnotes import remove
from unabridged.layout.geometry import Line, TextLayer, union
from unabridged.layout.markers import LEADER, TABLE_CAPTION, has_leader
from unabridged.layout.passages import Passage
from unabridged.layout.rows import Row
from unabridged.layout.tables import TableCandidate, carry_on, table_of
from unabridged.layout.text import Dehyphenator, written
from unabridged.model import (
    Block,
    Code,
    Container,
    Figure,
    Heading,
    ListItem,
    Mark,
    Paragraph,
    Rectangle,
    Role,
    Table,
    descend,
)

#: A table that carries on from the page before has at most this many blocks above it, such as "continued".
_MOST_ABOVE = 1
#: So little text that runs another way is a stamp, a watermark or the label of an axis.
_MOST_STAMP_LINES = 12


def page_blocks(
    layers: Sequence[TextLayer], figures: Sequence[Figure], context: DocumentContext, index: int
) -> list[Block]:
    """A page's blocks in reading order. The main layer comes first, and figures are located on the page as shown."""
    if not layers:
        return list(figures)
    main = layers[0]
    segments = context.segment(index, main)
    body, notes = _layer_blocks(main, segments, context, index, f"p{index + 1}")
    inset: list[Sequence[Block]] = [[figure] for figure in figures]
    for number, layer in enumerate(layers[1:], 2):
        name, has_headings = f"p{index + 1}-{number}", len(layer.lines) > _MOST_STAMP_LINES
        more, more_notes = _layer_blocks(layer, segmented(layer), context, index, name, has_headings=has_headings)
        if more and layer.ocr is not None and main.ocr is None:
            inset.append(more)
        else:
            body += more
        notes += more_notes
    table = next((block for block in body[: _MOST_ABOVE + 1] if isinstance(block, Table)), None)
    if table and not table.caption and (before := context.table_before(index)):
        carry_on(before, table)
    lines, feet_from, _ = segments.margins
    head, foot = (
        _located(list(_running(each, segments.dehyphenator)), main) for each in (lines[:feet_from], lines[feet_from:])
    )
    return [*head, *(_with_figures(body, inset) if inset else body), *notes, *foot]


def _layer_blocks(
    layer: TextLayer, segments: Segments, context: DocumentContext, index: int, name: str, *, has_headings: bool = True
) -> tuple[list[Block], list[Block]]:
    """The blocks of a layer's body, and those of its footnotes."""
    titles, dehyphenator = context.titles(index), segments.dehyphenator
    shared = context.body if layer.ocr is None else None
    body = (
        headings.on_page(shared, segments.lines)
        if shared
        else headings.body_of(layer.lines, recognised=layer.ocr is not None)
    )
    content, found = flowed = context.flow(index, segments, body)
    own = None if shared else headings.scale_of([(flowed.passages, titles)], body)
    levels = (
        headings.levels(content, titles, body, lambda: own or context.scale) if has_headings else [0] * len(content)
    )
    blocks = list(_flow_blocks(content, levels, dehyphenator))
    texts = [(mark, paragraph_of([row.line for row in note], dehyphenator)) for mark, note in found]
    notes: list[Block] = [*footnotes.link(blocks, texts, name)] if texts else []
    return _located(_with_captions(blocks) if segments.tables else blocks, layer), _located(notes, layer)


def _running(lines: Sequence[tuple[Line, Role]], dehyphenator: Dehyphenator) -> Iterator[Block]:
    for role, group in groupby(lines, lambda pair: pair[1]):
        block = paragraph_of(rows.joined(line for line, _ in group), dehyphenator, flows=False)
        block.role = role
        yield block


def _located(blocks: list[Block], layer: TextLayer) -> list[Block]:
    if layer.ocr is not None:
        for block in descend(blocks):
            block.ocr = layer.ocr
    for block in blocks:
        for each in descend([block]) if isinstance(block, Container) else (block,):
            if isinstance(each.locator, tuple):
                each.locator = layer.shown(each.locator)
    return blocks


# Passages as blocks.

#: An item that starts this many ems further in than another is nested in it.
_NESTING_INDENT = 0.9


def _flow_blocks(
    flow: Iterable[Passage | TableCandidate], levels: Iterable[int], dehyphenator: Dehyphenator
) -> Iterator[Block]:
    indents: list[float] = []  # of the items that are open
    for each, level in zip(flow, levels, strict=True):
        if isinstance(each, TableCandidate):
            block: Block = table_of(each, dehyphenator)
        else:
            block = _block(each, level, indents, dehyphenator)
        if not isinstance(block, ListItem):
            indents.clear()
        yield block


def paragraph_of(lines: Sequence[Line], dehyphenator: Dehyphenator, *, flows: bool = True) -> Paragraph:
    text, spans = written(lines, flows=flows, dehyphenator=dehyphenator)
    return Paragraph(text, spans, locator=_box_around(lines))


def _box_around(lines: Sequence[Line]) -> Rectangle:
    return lines[0].box if len(lines) == 1 else union([line.box for line in lines])


def _block(passage: Passage, level: int, indents: list[float], dehyphenator: Dehyphenator) -> Block:
    first, lines = passage.rows[0], [row.line for row in passage.rows]
    if passage.code:
        return Code(passages.code_text(passage.rows), locator=_box_around(lines))
    plain = paragraph_of(lines, dehyphenator, flows=passage.flows or level > 0)
    if level:
        return Heading(plain.text, plain.spans, level=level, locator=plain.locator)
    if not passage.flows and has_leader(plain.text):
        _shorten_leaders(plain)
    marker = first.marker if passage.flows else None
    if not (marker and marker.lastgroup and plain.text.startswith(marker[0])):
        return plain
    # The ledger counts a letter that serves as a bullet, so that stays as the label.
    label = marker[marker.lastgroup] if marker.lastgroup == "label" or marker[0][0].isalpha() else ""
    remove(plain, 0, marker.end())
    depth = _depth(indents, first, passage.margin)
    return ListItem(plain.text, plain.spans, depth=depth, label=label, typed=True, locator=plain.locator)


def _shorten_leaders(block: Paragraph) -> None:
    for dots in reversed(list(LEADER.finditer(block.text))):
        remove(block, dots.start() + len(" … "), dots.end())
        block.text = f"{block.text[: dots.start()]} … {block.text[dots.start() + len(' … ') :]}"


def _depth(indents: list[float], row: Row, margin: float) -> int:
    indent = row.starts[0] - margin
    while indents and indent < indents[-1] + _NESTING_INDENT * row.size:
        indents.pop()
    indents.append(indent)
    return len(indents) - 1


# Figures and captions.

#: A caption lies within this many points of its table, and has no more characters than that.
_CAPTION_REACH, _LONGEST_CAPTION = 30, 400
#: A table's caption is plain text, so one with any other mark stays a paragraph beside it.
_EMPHASIS = (Mark.BOLD, Mark.ITALIC)


def _with_figures(blocks: Sequence[Block], figures: Sequence[Sequence[Block]]) -> list[Block]:
    """The blocks, with each figure inserted at its place. A figure is a picture, or the text that was read in one."""
    before: dict[int, list[Block]] = defaultdict(list)
    boxes = list(enumerate(map(_box, blocks)))
    for figure in figures:
        before[_place(union(list(map(_box, figure))), boxes)] += figure
    return [*(item for at, block in enumerate(blocks) for item in (*before[at], block)), *before[len(blocks)]]


def _with_captions(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with each paragraph such as "Table 2: Dues" made the caption of the nearer table beside it."""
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
    """The index for a figure: before the first block below its top in its column, or else after the last above it."""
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
