"""Turns a paragraph into a block (heading, list item, code and so on), and joins those that form one block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from unabridged.model import Appearance, Block, Code, Formula, Heading, ListItem, Mark, Paragraph, Quotation, Role, Span
from unabridged.model.spans import SHIFTED
from unabridged.readers.families.word.lists import ListMarker, ListNesting
from unabridged.readers.families.word.styles import Purpose

#: A fenced block can show none of these.
_NEED_MARKUP = frozenset({Mark.NOTE, Mark.DELETED, Mark.INSERTED, Mark.HIDDEN, Mark.STRIKE, Mark.MATH, Mark.LINK})
#: So many characters may be a script even where they are most of a paragraph, as in a cell that holds 2 to the -128.
_LONGEST_EXPONENT = 4
# Each paragraph is tested for these, and looking up an enum's attribute is slow.
_CODE, _TITLE, _QUOTATION, _MATH = Purpose.CODE, Purpose.TITLE, Purpose.QUOTATION, Mark.MATH

_Joiner = Callable[[Iterable[Any]], Iterable[Block]]


class ParagraphKind(NamedTuple):
    """The properties of a paragraph that decide what block it becomes."""

    purpose: Purpose = Purpose.TEXT
    level: int = 0  # in the outline, counted from 1
    item: ListMarker | None = None
    list_depth: int = 0  # that its style's name gives
    appearance: Appearance | None = None


def paragraph_blocks(
    text: str, spans: Sequence[Span], kind: ParagraphKind, nesting: ListNesting, role: Role, locator: str
) -> Sequence[Block]:
    """The blocks for one paragraph. An empty one gives none, unless it shows a number or is a line of code."""
    purpose, level, item, list_depth, appearance = kind
    blank = not text or text.isspace()
    label = item.label if item else ""
    for span in spans:
        if span.value is SHIFTED:
            spans = _with_scripts(text, spans)
            break
    if (not item or level) and not blank:
        nesting.clear()
    if purpose is _CODE and not item and _is_code(spans, blank):
        return [Code(text, [span for span in spans if span.mark is Mark.GENERATED], role=role, locator=locator)]
    if blank and not label:
        return _points(spans, role, locator) if spans else ()
    if level or purpose is _TITLE:
        return [Heading(text, spans, appearance, level=level or 1, label=label, role=role, locator=locator)]
    if item:
        depth = nesting.depth_of(item) or list_depth
        return [ListItem(text, spans, appearance, depth=depth, label=label, role=role, locator=locator)]
    if spans and spans[0].mark is _MATH and _is_math(text, spans):
        return [Formula(text[span.start : span.end], latex=span.value, role=role, locator=locator) for span in spans]
    paragraph = Paragraph(text, spans, appearance, role=role, locator=locator)
    return [Quotation([paragraph], role=role, locator=locator) if purpose is _QUOTATION else paragraph]


def _with_scripts(text: str, spans: Sequence[Span]) -> Sequence[Span]:
    """Turns raised and lowered text into scripts, unless it is most of its paragraph, or a drop cap."""
    moved = [span for span in spans if span.value is SHIFTED]
    size, whole = sum(len(text[span.start : span.end].strip()) for span in moved), len(text.strip())
    is_aligned = size >= whole or size > max(whole // 2, _LONGEST_EXPONENT)
    scripts = [span._replace(value="") for span in moved if span.start or span.mark is Mark.SUPERSCRIPT]
    return [span for span in spans if span.value is not SHIFTED] + ([] if is_aligned else scripts)


def _points(spans: Sequence[Span], role: Role, locator: str) -> Sequence[Block]:
    """What a paragraph without text may still hold: equations, references to notes, and deletions."""
    points = [span._replace(start=0, end=0) for span in spans if span.start == span.end]
    if all(point.mark is _MATH for point in points):
        return [Formula("", latex=point.value, role=role, locator=locator) for point in points]
    return [Paragraph("", points, role=role, locator=locator)]


def _is_math(text: str, spans: Sequence[Span]) -> bool:
    return all(span.mark is _MATH for span in spans) and is_covered(text, spans, _MATH)


def _is_code(spans: Sequence[Span], blank: bool) -> bool:
    marks = {span.mark for span in spans}
    return (blank or Mark.CODE in marks) and _NEED_MARKUP.isdisjoint(marks)


def is_covered(text: str, spans: Sequence[Span], mark: Mark) -> bool:
    """Whether all of `text`, but for white space, lies under spans of this mark."""
    at = 0
    for span in spans:
        if span.mark is mark:
            if text[at : span.start].strip():
                return False
            at = span.end
    return at > 0 and not text[at:].strip()


def join_paragraphs(blocks: Iterable[Block]) -> Iterator[Block]:
    """Joins neighbouring lines of code, quoted paragraphs and deleted paragraphs, each into one block."""
    for join, group in groupby(blocks, _joiner):
        yield from join(group)


def join_paragraph_list(blocks: list[Block]) -> list[Block]:
    """`join_paragraphs` for a list, with a shortcut for the single paragraph of most cells and notes."""
    return (
        blocks if not blocks or (len(blocks) == 1 and type(blocks[0]) is Paragraph) else list(join_paragraphs(blocks))
    )


def _joiner(block: Block) -> _Joiner:
    """The function that joins a run of blocks like this one. Word itself has no block of many paragraphs."""
    if type(block) is Paragraph:
        deleted = not block.text and all(span.mark is Mark.DELETED for span in block.spans)
        return _join_lines if deleted else iter
    return _JOINERS.get(type(block), iter)


def _join_code(group: Iterable[Code]) -> Sequence[Block]:
    lines = list(group)
    filled = [index for index, line in enumerate(lines) if line.text.strip()]
    if not filled:
        return ()
    return _join_lines(lines[filled[0] : filled[-1] + 1])


def _join_lines(group: Iterable[Code | Paragraph]) -> Sequence[Block]:
    lines = list(group)
    spans: list[Span] = []
    offset = 0
    for line in lines:
        spans += [span._replace(start=span.start + offset, end=span.end + offset) for span in line.spans]
        offset += len(line.text) + 1
    lines[0].text, lines[0].spans = "\n".join(line.text for line in lines), spans
    return lines[:1]


def _join_quotations(group: Iterable[Quotation]) -> Sequence[Block]:
    quotations = list(group)
    quotations[0].blocks = [block for quotation in quotations for block in quotation.blocks]
    return quotations[:1]


_JOINERS: dict[type, _Joiner] = {Code: _join_code, Quotation: _join_quotations}
