"""What lies on top of a page: links, form values and comments."""

import re
from collections.abc import Iterator, Sequence

from unabridged.layout.geometry import Line
from unabridged.layout.text import written
from unabridged.model import (
    Block,
    Doubt,
    DoubtMark,
    Figure,
    Gap,
    Mark,
    Note,
    Omission,
    Paragraph,
    Reason,
    Role,
    Span,
    Unit,
    gaps,
)
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.annotations import Annotation, Field, annotations
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page, turned
from unabridged.readers.pdf import fields, links
from unabridged.readers.pdf.places import Places

_LABELS = {
    raw.FPDF_ANNOT_FREETEXT: "Text box",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_WATERMARK: "Watermark",
    raw.FPDF_ANNOT_CARET: "Insertion",
}
_MARKINGS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlight",
    raw.FPDF_ANNOT_UNDERLINE: "Underline",
    raw.FPDF_ANNOT_SQUIGGLY: "Underline",
    raw.FPDF_ANNOT_STRIKEOUT: "Strike-out",
}
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_DRAWN_TEXT = Omission(
    "annotation",
    Reason.UNSUPPORTED,
    cause="its words are drawn in a font that does not say which characters they are",
    advice="look at the page",
)
_UNMARKED_FILE = Omission(
    "attached file",
    Reason.UNSUPPORTED,
    unit=Unit.ATTACHMENTS,
    cause="its stream is not marked as a file",
    advice="save it from a PDF viewer, and read that file",
)


def added(
    pdf: Pdf, page: Page, lines: list[Line], turn: int, covered_lines: Sequence[Line]
) -> tuple[list[Line], list[Block]]:
    """The lines of the main pane with their links and values, and the blocks that follow the page's text."""
    lines = links.linked(pdf, page, lines, turn)
    items = annotations(pdf, page)
    if not items:
        return lines, []
    if covered_lines:
        from unabridged.readers.pdf import retyped

        corrections, items = retyped.placed(page, items, covered_lines, turn)
        lines = [*lines, *corrections]
    places, turns = Places(lines), (turn - page.turns) % 4
    filled = [item for item in items if isinstance(item, Field)]
    # A value that is in doubt stands after the page's text, with the doubt before it.
    shown = [field for field in filled if not (field.hidden or field.disputed)]
    lines, apart = fields.placed(lines, [(field, turned(field.box, page.width, page.height, turns)) for field in shown])
    apart += [field for field in filled if field.hidden or field.disputed]
    blocks = [_at(block, field) for field in apart for block in _field(field)]
    blocks += [Gap(_DRAWN_TEXT) for field in shown if field.illegible]
    for item in items:
        if isinstance(item, Annotation):
            covered = [found for bounds in item.covered for found in places.within(page.upright(bounds, turn))]
            quoted = written([places.lines[at].cut(*run) for at, *run in dict.fromkeys(covered)])[0] if covered else ""
            blocks += [_at(block, item) for block in _annotation(item, pdf, quoted)]
    return lines, blocks


def _at(block: Block, item: Annotation | Field) -> Block:
    block.locator = item.box
    return block


def _field(field: Field) -> Iterator[Block]:
    """The name is a label, and counts for nothing; so does the state of a button."""
    typed = _LINE_END.sub("\n", field.text).strip()
    if not (value := typed or _state(field)):
        return
    name = field.name.rstrip(": ")
    text = f"{name}: {value}" if name else value
    spans = [Span(0, len(text) - len(typed), Mark.GENERATED)]
    if field.hidden:
        spans.append(Span(0, len(text), Mark.HIDDEN))
    if field.disputed:
        shows = "other text" if field.hidden else "nothing"
        cause = f"a form field stores the value that follows but shows {shows}, and viewers differ in which they draw"
        yield DoubtMark(Doubt("field-value", cause, "ask the form's sender which is meant"))
    yield Paragraph(text, spans, role=Role.HIDDEN if field.hidden else Role.BODY)


def _state(field: Field) -> str:
    if field.kind == raw.FPDF_FORMFIELD_CHECKBOX:
        # The export value matters where several boxes share a name.
        return "☐" if not field.state else "☑" if field.state in ("Yes", "On", "1") else f"☑ {field.state}"
    return "signed" if field.signed else field.state


def _annotation(annotation: Annotation, pdf: Pdf, quoted: str) -> Iterator[Block]:
    if annotation.text or (quoted and annotation.subtype in _MARKINGS):
        yield _note(annotation, quoted)
    if annotation.attachment:
        yield gaps.attached(annotation.attachment) if pdf.has_file_streams else Gap(_UNMARKED_FILE)
    elif annotation.hidden:
        return
    elif raw.FPDF_PAGEOBJ_TEXT in annotation.drawn and annotation.subtype != raw.FPDF_ANNOT_TEXT:
        yield Gap(_DRAWN_TEXT)
    elif raw.FPDF_PAGEOBJ_IMAGE in annotation.drawn or annotation.subtype == raw.FPDF_ANNOT_INK:
        yield Figure("drawn on the page")


def _note(annotation: Annotation, quoted: str) -> Note:
    """The words that it covers are counted where they stand, so here they count for nothing."""
    label = "Reply" if annotation.is_reply else (_LABELS | _MARKINGS).get(annotation.subtype, "Comment")
    quotation = f"“{quoted}”" if quoted else ""
    text = " ".join(filter(None, [quotation, _LINE_END.sub("\n", annotation.text)]))
    spans = [Span(0, len(quotation), Mark.GENERATED)] if quoted else []
    if annotation.hidden:
        spans.append(Span(0, len(text), Mark.HIDDEN))
    paragraph = Paragraph(text, spans, role=Role.COMMENT)
    return Note([paragraph], label=label, author=annotation.author, role=Role.COMMENT)
