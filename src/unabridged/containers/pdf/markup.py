"""What a page's annotations do to its text (ISO 32000-1, 12.5.6): where they may paint over it, and strike it out."""

from collections.abc import Iterator
from typing import NamedTuple

from unabridged.containers.pdf import boxes, shapes
from unabridged.containers.pdf.boxes import Bounds
from unabridged.containers.pdf.library import Handle, raw, unchecked

#: A note's icon is not among them, as it only stands in front of the page.
_PAINTING = frozenset({
    raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_WIDGET,
    raw.FPDF_ANNOT_WATERMARK, raw.FPDF_ANNOT_REDACT,
})  # fmt: skip
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW

_annotation = unchecked(raw.FPDFPage_GetAnnot)
_subtype = unchecked(raw.FPDFAnnot_GetSubtype)
_close = unchecked(raw.FPDFPage_CloseAnnot)


class Markup(NamedTuple):
    areas: list[Bounds]  # that may be painted over
    struck: list[Bounds]  # the text that is marked as struck out
    lines: list[Bounds]  # straight or freehand


def read(page: Handle) -> Markup:
    found = Markup([], [], [])
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = _annotation(page, index)
        subtype = _subtype(handle)
        is_wanted = subtype in _PAINTING or subtype == raw.FPDF_ANNOT_STRIKEOUT
        if is_wanted and not raw.FPDFAnnot_GetFlags(handle) & _NOT_SHOWN:
            if subtype in _PAINTING:
                found.areas.append(_box(handle))
                found.lines.extend(_lines(handle))
            else:
                found.struck.extend(list(_quadrilaterals(handle)) or [_box(handle)])
        _close(handle)
    return found


def _box(handle: Handle) -> Bounds:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(handle, box)
    return shapes.enclosing([(box.left, box.bottom) * 2, (box.right, box.top) * 2])


def _quadrilaterals(handle: Handle) -> Iterator[Bounds]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        if raw.FPDFAnnot_GetAttachmentPoints(handle, index, quad):
            yield boxes.around(quad)


def _lines(handle: Handle) -> Iterator[Bounds]:
    start, end = raw.FS_POINTF(), raw.FS_POINTF()
    if raw.FPDFAnnot_GetLine(handle, start, end):
        yield shapes.enclosing([(start.x, start.y) * 2, (end.x, end.y) * 2])
    for index in range(raw.FPDFAnnot_GetInkListCount(handle)):
        if count := raw.FPDFAnnot_GetInkListPath(handle, index, None, 0):
            points = (raw.FS_POINTF * count)()
            raw.FPDFAnnot_GetInkListPath(handle, index, points, count)
            yield shapes.enclosing([(point.x, point.y) * 2 for point in points])
