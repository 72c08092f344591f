"""A flow as blocks: headings, paragraphs, list items, code and tables."""

from collections.abc import Iterable, Iterator, Sequence

from unabridged.layout import code
from unabridged.layout.footnotes import remove
from unabridged.layout.geometry import Line, union
from unabridged.layout.markers import LEADER, has_leader
from unabridged.layout.passages import Passage
from unabridged.layout.rows import Row
from unabridged.layout.tables import Draft, table_of
from unabridged.layout.text import Speller, written
from unabridged.model import Block, Code, Heading, ListItem, Paragraph, Rectangle

#: An item that starts this many ems further in than another is nested in it.
_NESTING_INDENT = 0.9


def blocks(flow: Iterable[Passage | Draft], levels: Iterable[int], speller: Speller) -> Iterator[Block]:
    indents: list[float] = []  # of the items that are open
    for each, level in zip(flow, levels, strict=True):
        block = table_of(each, speller) if isinstance(each, Draft) else _block(each, level, indents, speller)
        if not isinstance(block, ListItem):
            indents.clear()
        yield block


def paragraph(lines: Sequence[Line], speller: Speller, *, flows: bool = True) -> Paragraph:
    text, spans = written(lines, flows=flows, speller=speller)
    return Paragraph(text, spans, locator=_box(lines))


def _box(lines: Sequence[Line]) -> Rectangle:
    return lines[0].box if len(lines) == 1 else union([line.box for line in lines])


def _block(passage: Passage, level: int, indents: list[float], speller: Speller) -> Block:
    first, lines = passage.rows[0], [row.line for row in passage.rows]
    if passage.code:
        return Code(code.text(passage.rows), locator=_box(lines))
    plain = paragraph(lines, speller, flows=passage.flows or level > 0)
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
