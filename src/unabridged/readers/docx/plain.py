"""A short way through the paragraphs that most of a long document consists of: body text in formatted runs.

It gives what the general way gives, or declines as soon as it meets anything else.
"""

from unabridged.containers.xml import Element
from unabridged.model import Mark, Paragraph, Span
from unabridged.readers.docx.markup import NO_CONTENT, W
from unabridged.readers.docx.paragraphs import read_format
from unabridged.readers.docx.story import Story
from unabridged.readers.docx.styles import Style
from unabridged.readers.shared.spans import HIDDEN
from unabridged.readers.shared.symbols import unmapped

_RUN, _TEXT, _RUN_PROPERTIES, _PROPERTIES = W + "r", W + "t", W + "rPr", W + "pPr"
_IGNORED = NO_CONTENT - {_PROPERTIES}


def plain_paragraph(content: list[Element], story: Story, locator: str) -> Paragraph | None:
    """`content` is the children of a w:p that lies in no field and no tracked change."""
    style: Style | None = story.styles.default
    text = ""
    spans: list[Span] = []
    latest: dict[Mark, int] = {}
    for element in content:
        if element.tag != _RUN:
            if element.tag == _PROPERTIES and not text:
                style = _plain_style(element, story)
            elif element.tag not in _IGNORED:
                return None
            continue
        inside = element[:]
        if not (style and style.is_plain and inside and inside[-1].tag == _TEXT and (piece := inside[-1].text)):
            return None
        if len(inside) > 1:
            if len(inside) > 2 or inside[0].tag != _RUN_PROPERTIES:
                return None
            marks, symbol_font = story.styles.look(style, inside[0])
            if symbol_font or HIDDEN in marks:
                return None
            for mark, _, _ in marks:
                _extend(spans, latest, mark, len(text), len(text) + len(piece))
        text += piece
    if not text or text.isspace() or "\n" in text or "\r" in text or (not text.isascii() and unmapped(text)):
        return None
    return Paragraph(text, spans, role=story.role, locator=locator)


def _plain_style(properties: Element, story: Story) -> Style | None:
    format = read_format(properties, story, None)
    special = format.level or format.change or format.drop_cap or format.numbering is not None
    return None if special else format.style


def _extend(spans: list[Span], latest: dict[Mark, int], mark: Mark, start: int, end: int) -> None:
    at = latest.get(mark)
    if at is not None and spans[at].end == start:
        spans[at] = Span(spans[at].start, end, mark)
    else:
        latest[mark] = len(spans)
        spans.append(Span(start, end, mark))
