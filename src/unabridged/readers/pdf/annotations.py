"""Adds what lies on top of a page to its text: links, form values, corrections and comments."""

import ctypes
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from unabridged.layout.geometry import PLAIN, Line, TextStyle, WordIndex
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
    Rectangle,
    Role,
    Span,
    Unit,
    gaps,
)
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.annotations import SWITCHES, Annotation, Field, annotations
from unabridged.parsers.pdf.boxes import Bounds, around
from unabridged.parsers.pdf.library import Handle, raw, read_bytes
from unabridged.parsers.pdf.markup import is_hidden
from unabridged.parsers.pdf.page import Page, turned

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
_LINE_END = re.compile("\r\n?|[\n\u2028\u2029]")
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
    """The lines of the main layer with their links and values, and the blocks that follow the page's text."""
    lines = _with_links(pdf, page, lines, turn)
    items = annotations(pdf, page)
    if not items:
        return lines, []
    if covered_lines:
        corrections, items = _corrections(page, items, covered_lines, turn)
        lines = [*lines, *corrections]
    places, turns = WordIndex(lines), (turn - page.turns) % 4
    filled = [item for item in items if isinstance(item, Field)]
    # A value that is in doubt stands after the page's text, with the doubt before it.
    shown = [field for field in filled if not (field.hidden or field.disputed)]
    lines, apart = _with_values(lines, [(field, turned(field.box, page.width, page.height, turns)) for field in shown])
    apart += [field for field in filled if field.hidden or field.disputed]
    blocks = [_at(block, field) for field in apart for block in _field(field)]
    blocks += [Gap(_DRAWN_TEXT) for field in shown if field.illegible]
    for item in items:
        if isinstance(item, Annotation):
            covered = [found for bounds in item.covered for found in places.within(page.rotated(bounds, turn))]
            quoted = written([places.lines[at].cut(*run) for at, *run in dict.fromkeys(covered)])[0] if covered else ""
            blocks += [_at(block, item) for block in _annotation(item, pdf, quoted)]
    return lines, blocks


def _at(block: Block, item: Annotation | Field) -> Block:
    block.locator = item.box
    return block


def _field(field: Field) -> Iterator[Block]:
    """A form field as "name: value". The name, and the state of a button, are generated text that is not counted."""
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
    """An annotation as a note. The words that it quotes are counted where they stand, so here they are generated."""
    label = "Reply" if annotation.is_reply else (_LABELS | _MARKINGS).get(annotation.subtype, "Comment")
    quotation = f"“{quoted}”" if quoted else ""
    text = " ".join(filter(None, [quotation, _LINE_END.sub("\n", annotation.text)]))
    spans = [Span(0, len(quotation), Mark.GENERATED)] if quoted else []
    if annotation.hidden:
        spans.append(Span(0, len(text), Mark.HIDDEN))
    paragraph = Paragraph(text, spans, role=Role.COMMENT)
    return Note([paragraph], label=label, author=annotation.author, role=Role.COMMENT)


def _with_links(pdf: Pdf, page: Page, lines: list[Line], turn: int) -> list[Line]:
    """The lines, with the target of each link (ISO 32000-1, 12.5.6.5) in the style of the words under it."""
    with pdf.document() as document:
        found = list(_links(document, page))
    if not found:
        return lines
    places, lines = WordIndex(lines), list(lines)
    for bounds, target in found:
        for at, first, stop in places.within(page.rotated(bounds, turn)):
            styles = list(lines[at].styles)
            styles[first:stop] = [style._replace(link=target) for style in styles[first:stop]]
            lines[at] = lines[at].changed(styles=styles)
    return lines


def _links(document: Handle, page: Page) -> Iterator[tuple[Bounds, str]]:
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page.handle, position, link):
        if (target := _target(document, link, page.index)) and not _is_hidden(page, link):
            yield from ((bounds, target) for bounds in _areas(link))


def _is_hidden(page: Page, link: Handle) -> bool:
    annotation = raw.FPDFLink_GetAnnot(page.handle, link)
    hidden = is_hidden(annotation)
    raw.FPDFPage_CloseAnnot(annotation)
    return hidden


def _target(document: Handle, link: Handle, here: int) -> str:
    """A link's URI, or the address of its page. It is empty for a link to its own page, as from a footnote's mark."""
    action = raw.FPDFLink_GetAction(link)
    kind = raw.FPDFAction_GetType(action) if action else raw.PDFACTION_GOTO
    if kind == raw.PDFACTION_URI:
        return read_bytes(raw.FPDFAction_GetURIPath, document, action).decode(errors="replace").strip("\0 \r\n")
    if kind != raw.PDFACTION_GOTO:
        return ""
    index = raw.FPDFDest_GetDestPageIndex(document, raw.FPDFLink_GetDest(document, link))
    return f"#p{index + 1}" if 0 <= index < raw.FPDF_GetPageCount(document) and index != here else ""


def _areas(link: Handle) -> Iterator[Bounds]:
    """The boxes that a link covers: one on each line, if it wraps."""
    quad, box = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(link)
    for at in range(count):
        raw.FPDFLink_GetQuadPoints(link, at, quad)
        yield around(quad)
    if not count and raw.FPDFLink_GetAnnotRect(link, box):
        yield min(box.left, box.right), min(box.bottom, box.top), max(box.left, box.right), max(box.bottom, box.top)


#: In points: how far a label lies to the left of its field, to the right of a button, and above or below.
_LEFT_REACH, _RIGHT_REACH, _VERTICAL_REACH = 220, 24, 18
#: A widget may be thinner than its text, or lie a little off its line.
_SLACK = 3
_USUAL_SIZE = 10
#: In ems: the width of a character, the height of the type above and below its baseline, and the pitch of lines.
_ADVANCE, _ASCENT, _DESCENT, _PITCH = 0.5, 0.8, 0.2, 1.2


def _with_values(lines: list[Line], fields: Sequence[tuple[Field, Rectangle]]) -> tuple[list[Line], list[Field]]:
    """The lines with each field's value at its widget, in its label's type; and the fields with no label near."""
    places = WordIndex(lines)
    following: dict[int, list[Line]] = defaultdict(list)
    beside: dict[int, list[Line]] = defaultdict(list)
    unlabelled = []
    for field, box in fields:
        aligned = _beside(places, box, field.kind in SWITCHES)
        label = _above_or_below(places, box) if aligned is None else aligned
        if label is None:
            unlabelled.append(field)
            continue
        rows = list(_rows(field, box, lines[label], aligned is not None))
        if aligned is not None and len(rows) == 1:
            beside[label] += rows
        else:
            following[label] += rows
    return [row for at, line in enumerate(lines) for row in (_filled(line, beside[at]), *following[at])], unlabelled


def _beside(places: WordIndex, box: Rectangle, is_button: bool) -> int | None:
    left, top, right, bottom = box
    near = []
    for at in places.between(top - _SLACK, min(bottom + _SLACK, top + 2 * _VERTICAL_REACH)):
        line = places.lines[at]
        before = bisect_left(line.starts, left)
        if before and (gap := left - line.ends[before - 1]) < _LEFT_REACH:
            near.append((max(gap, 0), at))
        if is_button and before < len(line.starts) and (gap := line.starts[before] - right) < _RIGHT_REACH:
            near.append((gap - _RIGHT_REACH, at))
    return min(near)[1] if near else None


def _above_or_below(places: WordIndex, box: Rectangle) -> int | None:
    left, top, right, bottom = box
    above, below = places.between(top - _VERTICAL_REACH, bottom), places.between(bottom, bottom + _VERTICAL_REACH)
    nearby = [*reversed(above), *below]
    return next((at for at in nearby if places.lines[at].starts[0] < right and left < places.lines[at].ends[-1]), None)


def _rows(field: Field, box: Rectangle, label: Line, aligned: bool) -> Iterator[Line]:
    left, top, right, bottom = box
    rows = [words for row in _LINE_END.split(field.text) if (words := row.split())]
    typed = len(rows)
    rows += [[sign] for sign in [_sign(field)] if sign]
    size = min(label.size, _USUAL_SIZE) if not aligned else label.size
    baseline = label.baseline if aligned else top + size
    pitch = min(_PITCH * size, max(bottom - top, size) / max(len(rows), 1))
    for number, words in enumerate(rows):
        style = TextStyle(fixed_width=label.styles[0].fixed_width, generated=number >= typed)
        places = list(accumulate((len(word) + 1 for word in words), initial=0))
        step = min(_ADVANCE * size, max(right - left, 1) / places[-1])
        starts, ends = [left + step * at for at in places[:-1]], [left + step * (at - 0.6) for at in places[1:]]
        edges = baseline - _ASCENT * size, baseline + _DESCENT * size
        yield Line(words, starts, ends, [style] * len(words), *edges, baseline, size)
        baseline += pitch


def _sign(field: Field) -> str:
    if field.kind in SWITCHES:
        return "☑" if field.state else "☐"
    return "(signed)" if field.signed else ""


def _filled(line: Line, values: Sequence[Line]) -> Line:
    """The line with the values in it. Words are kept from overlapping, since a value is often typed over dots."""
    if not values:
        return line
    line = line.with_words(word for part in (line, *values) for word in part.placed_words())
    return line.changed(ends=[*map(min, line.ends, line.starts[1:]), line.right])


#: The share of a letter's width that is left between words.
_SPACE = 0.5
#: A page's further text boxes stay notes.
_MOST_CORRECTIONS = 200


def _corrections(
    page: Page, items: Sequence[Annotation | Field], covered: Sequence[Line], turn: int
) -> tuple[list[Line], list[Annotation | Field]]:
    """Lines for the text boxes (12.5.6.6) that lie over covered text and so replace it, and the other items."""
    places, turns = WordIndex(covered), (turn - page.turns) % 4
    lines: list[Line] = []
    others, left = [], _MOST_CORRECTIONS
    for item in items:
        is_typed = isinstance(item, Annotation) and item.subtype == raw.FPDF_ANNOT_FREETEXT and not item.hidden
        words = item.text.split() if is_typed and left else []
        left -= bool(words)
        runs = list(places.within(turned(item.box, page.width, page.height, turns))) if words else []
        if runs:
            lines += _spread(words, [covered[at].cut(first, stop) for at, first, stop in runs])
        else:
            others.append(item)
    return lines, others


def _spread(words: Sequence[str], old: Sequence[Line]) -> Iterator[Line]:
    """Lays an equal number of the words on each old line, from its one end to the other."""
    each = -(-len(words) // len(old))
    for line, first in zip(old, range(0, len(words), each), strict=False):
        row = words[first : first + each]
        places = list(accumulate((len(word) + _SPACE for word in row), initial=0.0))
        step = (line.right - line.left) / (places[-1] - _SPACE)
        starts = [line.left + step * at for at in places[:-1]]
        ends = [line.left + step * (at - _SPACE) for at in places[1:]]
        yield line.changed(words=row, starts=starts, ends=ends, styles=[PLAIN] * len(row))
