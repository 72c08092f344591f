"""The kind of block that a paragraph's style, number and spans make of it."""

from collections.abc import Sequence
from typing import NamedTuple

from unabridged.model import Block, Code, Formula, Heading, ListItem, Mark, Paragraph, Quotation, Role, Span
from unabridged.model.spans import SHIFTED
from unabridged.readers.families.word.lists import Item, Nesting
from unabridged.readers.families.word.styles import Purpose

#: A fenced block can show none of these.
_NEED_MARKUP = frozenset({Mark.NOTE, Mark.DELETED, Mark.INSERTED, Mark.HIDDEN, Mark.STRIKE, Mark.MATH, Mark.LINK})
#: So many characters may be a script even where they are most of a paragraph, as in a cell that holds 2 to the -128.
_LONGEST_EXPONENT = 4
# Each paragraph is tested for these, and looking up an enum's attribute is slow.
_CODE, _TITLE, _QUOTATION, _MATH = Purpose.CODE, Purpose.TITLE, Purpose.QUOTATION, Mark.MATH


class Setting(NamedTuple):
    """What a paragraph's properties come to."""

    purpose: Purpose = Purpose.TEXT
    level: int = 0  # in the outline, counted from 1
    item: Item | None = None
    list_depth: int = 0  # that its style's name gives


def blocks_of(
    text: str, spans: Sequence[Span], setting: Setting, nesting: Nesting, role: Role, locator: str
) -> Sequence[Block]:
    """Nothing for an empty paragraph, unless it shows a number or is a line of code."""
    purpose, level, item, list_depth = setting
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
        return [Heading(text, spans, level=level or 1, label=label, role=role, locator=locator)]
    if item:
        depth = nesting.depth_of(item) or list_depth
        return [ListItem(text, spans, depth=depth, label=label, role=role, locator=locator)]
    if spans and spans[0].mark is _MATH and _is_math(text, spans):
        return [Formula(text[span.start : span.end], latex=span.value, role=role, locator=locator) for span in spans]
    paragraph = Paragraph(text, spans, role=role, locator=locator)
    return [Quotation([paragraph], role=role, locator=locator) if purpose is _QUOTATION else paragraph]


def _with_scripts(text: str, spans: Sequence[Span]) -> Sequence[Span]:
    """Text that is moved up or down is a script, unless it is most of its paragraph, or a lowered initial."""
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
