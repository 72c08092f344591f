"""Makes a block of each region of a page, and ties together those that belong so: notes, captions, headers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from unabridged.layout import footnotes, passages
from unabridged.layout.context import DocumentContext
from unabridged.layout.footnotes import Footnote, remove
from unabridged.layout.geometry import Line, TextLayer
from unabridged.layout.markers import LEADER, has_leader
from unabridged.layout.passages import Passage
from unabridged.layout.regions import Origin, Region, RegionLabel, RunningLines, page_regions, starts_caption
from unabridged.layout.rows import Row
from unabridged.layout.tables import TableCandidate, carry_on, table_of
from unabridged.layout.text import Dehyphenator, written
from unabridged.model import (
    Block,
    Code,
    Continuation,
    DoubtMark,
    Figure,
    Formula,
    Heading,
    ListItem,
    Mark,
    Paragraph,
    Rectangle,
    Role,
    Table,
    descend,
)
from unabridged.model.rectangles import union
from unabridged.titles import TABLE_CAPTION

#: A table that carries on from the page before has at most this many regions above it, such as "continued".
_MOST_ABOVE = 1
_BESIDE_BODY = frozenset({RegionLabel.HEADER, RegionLabel.FIGURE})
#: An item that starts this many ems further in than another is nested in it.
_NESTING_INDENT = 0.9
#: A caption lies within this many points of its table, and has no more characters than that.
_CAPTION_REACH, _LONGEST_CAPTION = 30, 400
#: A table's caption is plain text, so one with any other mark stays a paragraph beside it.
_EMPHASIS = (Mark.BOLD, Mark.ITALIC)
_LABELS: Mapping[type[Block] | Role, RegionLabel] = {
    Heading: RegionLabel.HEADING,
    ListItem: RegionLabel.LIST_ITEM,
    Code: RegionLabel.CODE,
    Formula: RegionLabel.FORMULA,
    Table: RegionLabel.TABLE,
    Figure: RegionLabel.FIGURE,
    Role.HEADER: RegionLabel.HEADER,
    Role.FOOTER: RegionLabel.FOOTER,
    Role.NOTE: RegionLabel.FOOTNOTE,
}


def page_blocks(
    layers: Sequence[TextLayer],
    figures: Sequence[Figure],
    remarks: Sequence[Block],
    context: DocumentContext,
    index: int,
) -> list[Block]:
    """A page's blocks in reading order. The main layer comes first, and figures are located on the page as shown.

    The reader's `remarks` come last, or before a paragraph that may go on over the page. A doubt about a formula
    stands before the block that it lies in.
    """
    regions = page_regions(layers, figures, context, index)
    blocks: dict[int, Block] = {}  # by the order of their regions
    by_origin: dict[Origin, list[Region]] = defaultdict(list)
    for region in regions:
        if region.origin:
            by_origin[region.origin].append(region)
        elif isinstance(region.content, Figure):
            blocks[region.order] = region.content
    for origin, own in by_origin.items():
        blocks |= _layer_blocks(own, origin)
    opening = [blocks[each.order] for each in regions if each.order in blocks and each.label not in _BESIDE_BODY]
    table = next((block for block in opening[: _MOST_ABOVE + 1] if isinstance(block, Table)), None)
    if table and not table.caption and (before := context.table_before(index)):
        carry_on(before, table)
    found = [blocks[order] for order in sorted(blocks)]
    end = len(found) - bool(regions and regions[-1].breaks_off and not regions[-1].continues)
    found[end:end] = remarks
    for doubt in [each for each in remarks if isinstance(each, DoubtMark) and each.doubt.code == "formula"]:
        if doubted := _region_at(doubt, [region for region in regions if region.order in blocks]):
            found.remove(doubt)
            at = found.index(blocks[doubted.order])
            if not (at and isinstance(last := found[at - 1], DoubtMark) and last.doubt == doubt.doubt):
                found.insert(at, doubt)
    return found


def _region_at(remark: Block, regions: Sequence[Region]) -> Region | None:
    """The smallest region that a remark is located in. A paragraph that goes on in the next column has a large box."""
    box = remark.locator
    around = [region for region in regions if isinstance(box, tuple) and _distance(box, region.box) < 0]
    return min(around, key=lambda each: (each.box[2] - each.box[0]) * (each.box[3] - each.box[1]), default=None)


def label_of(block: Block) -> RegionLabel | None:
    """The label of the region that a page's block was made of; None for a remark, which had no region."""
    if isinstance(block, Paragraph) and block.role is Role.BODY:
        return RegionLabel.CAPTION if starts_caption(block.text) else RegionLabel.PARAGRAPH
    return _LABELS.get(type(block) if block.role is Role.BODY else block.role)


def _layer_blocks(regions: Sequence[Region], origin: Origin) -> dict[int, Block]:
    """The blocks of one text layer, by the order of their regions. A table's caption goes into the table."""
    blocks = dict(_unlinked(regions, origin))
    if notes := [(region, region.content) for region in regions if isinstance(region.content, Footnote)]:
        texts = [(note.mark, _note_text(note, region.box, origin.dehyphenator)) for region, note in notes]
        body = [blocks[each.order] for each in regions if isinstance(each.content, Passage | TableCandidate)]
        linked = footnotes.link(body, texts, origin.name)
        blocks |= {region.order: note for (region, _), note in zip(notes, linked, strict=True)}
    for at, region in enumerate(regions):
        if region.label is RegionLabel.CAPTION:
            _give_to_table(region, regions[max(at - 1, 0) : at + 2], blocks)
    if origin.ocr is not None:
        for block in descend(blocks.values()):
            block.ocr = origin.ocr
    return blocks


def _unlinked(regions: Sequence[Region], origin: Origin) -> Iterator[tuple[int, Block]]:
    """The block of each region but the footnotes, after the region's order."""
    dehyphenator = origin.dehyphenator
    indents: list[float] = []  # of the list items that are open
    for region in regions:
        content = region.content
        if isinstance(content, Passage):
            block = _text_block(content, region, indents, dehyphenator)
        elif isinstance(content, TableCandidate):
            block = table = table_of(content, dehyphenator)
            table.row_boxes = list(map(origin.shown, content.row_boxes())) if table.rows[-1] else ()
        elif isinstance(content, RunningLines):
            block = Paragraph(*written(content.lines, flows=False, dehyphenator=dehyphenator), role=content.role)
        else:
            continue
        if not isinstance(block, ListItem):
            indents.clear()
        block.locator = region.box
        yield region.order, block


def paragraph_of(lines: Sequence[Line], dehyphenator: Dehyphenator, *, flows: bool = True) -> Paragraph:
    text, spans = written(lines, flows=flows, dehyphenator=dehyphenator)
    return Paragraph(text, spans, locator=union([line.box for line in lines]))


def _note_text(note: Footnote, box: Rectangle, dehyphenator: Dehyphenator) -> Paragraph:
    return Paragraph(*written([row.line for row in note.rows], dehyphenator=dehyphenator), locator=box)


def _text_block(passage: Passage, region: Region, indents: list[float], dehyphenator: Dehyphenator) -> Block:
    if region.label is RegionLabel.CODE:
        return Code(passages.code_text(passage.rows))
    lines, first = [row.line for row in passage.rows], passage.rows[0]
    if region.label is RegionLabel.FORMULA and first.display:
        return Formula(first.text, latex=first.display.latex)
    text, spans = written(lines, flows=passage.flows or region.level > 0, dehyphenator=dehyphenator)
    if region.label is RegionLabel.HEADING:
        return Heading(text, spans, level=region.level)
    if region.continues:
        return Continuation(text, spans)
    plain, marker = Paragraph(text, spans), first.marker
    if not passage.flows and has_leader(text):
        _shorten_leaders(plain)
    if not (region.label is RegionLabel.LIST_ITEM and marker and marker.lastgroup and text.startswith(marker[0])):
        return plain
    # The ledger counts a letter that serves as a bullet, so that stays as the label.
    label = marker[marker.lastgroup] if marker.lastgroup == "label" or marker[0][0].isalpha() else ""
    remove(plain, 0, marker.end())
    return ListItem(plain.text, plain.spans, depth=_depth(indents, first, passage.margin), label=label, typed=True)


def _shorten_leaders(block: Paragraph) -> None:
    for dots in reversed(list(LEADER.finditer(block.text))):
        remove(block, dots.start() + len(" … "), dots.end())
        block.text = f"{block.text[: dots.start()]} … {block.text[dots.start() + len(' … ') :]}"


def _depth(indents: list[float], row: Row, margin: float) -> int:
    indent = row.starts[0] - margin
    while indents and indent < indents[-1] + _NESTING_INDENT * row.size:
        indents.pop()
    indents.append(indent)
    # Some programs tag each level as a list of its own, so indents count too.
    return max(len(indents) - 1, row.item.depth if row.item else 0)


def _give_to_table(caption: Region, neighbours: Sequence[Region], blocks: dict[int, Block]) -> None:
    """Makes a caption such as "Table 2: Dues" that of the nearer table beside it, and drops its own block."""
    block = blocks[caption.order]
    if not (isinstance(block, Paragraph) and TABLE_CAPTION.match(block.text)) or len(block.text) > _LONGEST_CAPTION:
        return
    tables = [
        (_distance(each.box, caption.box), table)
        for each in neighbours
        if isinstance(table := blocks.get(each.order), Table) and not table.caption
    ]
    if tables and all(span.mark in _EMPHASIS for span in block.spans):
        distance, nearest = min(tables, key=lambda pair: pair[0])
        if distance < _CAPTION_REACH:
            nearest.caption = " ".join(block.text.split())
            del blocks[caption.order]


def _distance(one: Rectangle, other: Rectangle) -> float:
    return max(one[1] - other[3], other[1] - one[3], one[0] - other[2], other[0] - one[2])
