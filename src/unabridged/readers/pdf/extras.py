"""Form values and comments."""

import re
from collections.abc import Iterator

from unabridged.containers.pdf import Pdf
from unabridged.containers.pdf.annotations import Annotation, Field, annotations
from unabridged.containers.pdf.library import raw
from unabridged.containers.pdf.page import Page
from unabridged.model import Block, Figure, Gap, Mark, Note, Omission, Paragraph, Reason, Role, Span, Unit
from unabridged.readers.shared import gaps
from unabridged.readers.shared.pages.geometry import Line

_LABELS = {
    raw.FPDF_ANNOT_FREETEXT: "Text box",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_WATERMARK: "Watermark",
    raw.FPDF_ANNOT_CARET: "Insertion",
}
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_DRAWN_TEXT = Omission(
    "annotation",
    Reason.UNSUPPORTED,
    cause="its words are drawn, and not stored with it as text",
    advice="flatten the annotations, as by printing to PDF, and read that file",
)
_UNMARKED_FILE = Omission(
    "attached file",
    Reason.UNSUPPORTED,
    unit=Unit.ATTACHMENTS,
    cause="its stream is not marked as a file",
    advice="save it from a PDF viewer, and read that file",
)


def added(pdf: Pdf, page: Page, lines: list[Line], turn: int) -> tuple[list[Line], list[Block]]:
    return lines, annotation_blocks(pdf, page)


def annotation_blocks(pdf: Pdf, page: Page) -> list[Block]:
    blocks: list[Block] = []
    for item in annotations(pdf, page):
        for block in _field(item) if isinstance(item, Field) else _annotation(item, pdf):
            block.locator = item.box
            blocks.append(block)
    return blocks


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
    yield Paragraph(text, spans, role=Role.HIDDEN if field.hidden else Role.BODY)


def _state(field: Field) -> str:
    if field.kind == raw.FPDF_FORMFIELD_CHECKBOX:
        # The export value matters where several boxes share a name.
        return "☐" if not field.state else "☑" if field.state in ("Yes", "On", "1") else f"☑ {field.state}"
    return "signed" if field.signed else field.state


def _annotation(annotation: Annotation, pdf: Pdf) -> Iterator[Block]:
    if annotation.text:
        yield _note(annotation)
    if annotation.attachment:
        yield gaps.attached(annotation.attachment.name) if pdf.has_file_streams else Gap(_UNMARKED_FILE)
    elif raw.FPDF_PAGEOBJ_TEXT in annotation.drawn and annotation.subtype != raw.FPDF_ANNOT_TEXT:
        yield Gap(_DRAWN_TEXT)
    elif raw.FPDF_PAGEOBJ_IMAGE in annotation.drawn or annotation.subtype == raw.FPDF_ANNOT_INK:
        yield Figure("drawn on the page")


def _note(annotation: Annotation) -> Note:
    label = "Reply" if annotation.is_reply else _LABELS.get(annotation.subtype, "Comment")
    text = _LINE_END.sub("\n", annotation.text)
    spans = [Span(0, len(text), Mark.HIDDEN)] if annotation.hidden else []
    paragraph = Paragraph(text, spans, role=Role.COMMENT)
    return Note([paragraph], label=label, author=annotation.author, role=Role.COMMENT)
