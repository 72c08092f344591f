"""What a page's annotations do to its text (ISO 32000-1, 12.5.6): where they may paint over it, and strike it out."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from unabridged.model.rectangles import union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import Handle, raw, unchecked, wide_string

#: A note's icon is not among them, as it only stands in front of the page.
_PAINTING = frozenset({
    raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_WATERMARK, raw.FPDF_ANNOT_REDACT,
})  # fmt: skip
# 12.5.3: the second is printed, but not shown on a screen.
_HIDING_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
#: In points: a freehand line that strays no further is straight.
_WOBBLE = 5
#: A pen of less opacity is a highlighter.
_LEAST_OPACITY = 0.7
#: A field's background fills at least this share of it.
_FILLING = 0.9

_annotation = unchecked(raw.FPDFPage_GetAnnot)
_subtype = unchecked(raw.FPDFAnnot_GetSubtype)
_close = unchecked(raw.FPDFPage_CloseAnnot)


class Markup(NamedTuple):
    """The places where a page's annotations affect its text."""

    areas: list[Bounds]  # that may be painted over
    fields: list[Bounds]  # those of them that are opaque fields, which pdfium does not draw with the page
    struck: list[Bounds]  # the text that is marked as struck out
    lines: list[Bounds]  # straight or freehand, but no rings


def read(page: Handle) -> Markup:
    found = Markup([], [], [], [])
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = _annotation(page, index)
        subtype = _subtype(handle)
        is_wanted = subtype in _PAINTING or subtype in (raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_WIDGET)
        if is_wanted and not is_hidden(handle):
            if subtype in _PAINTING:
                found.areas.append(bounds_of(handle))
                found.lines.extend(() if _is_highlighter(handle) else _lines(handle))
            elif subtype == raw.FPDF_ANNOT_STRIKEOUT:
                found.struck.extend(list(quadrilaterals(handle)) or [bounds_of(handle)])
            elif _has_background(handle):
                found.areas.append(bounds_of(handle))
                found.fields.append(bounds_of(handle))
        _close(handle)
    return found


def is_hidden(handle: Handle) -> bool:
    return bool(raw.FPDFAnnot_GetFlags(handle) & _HIDING_FLAGS)


def bounds_of(handle: Handle) -> Bounds:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(handle, box)
    return union([(box.left, box.bottom) * 2, (box.right, box.top) * 2])


def _has_background(widget: Handle) -> bool:
    """Whether its appearance starts by filling its box. One that is on a layer may be switched off."""
    first = raw.FPDFAnnot_GetObject(widget, 0)
    if not boxes.draw_mode(first)[0] or raw.FPDFPageObj_HasTransparency(first):
        return False
    outline = shapes.outline_of(first, ())
    if not outline or not outline.is_rectangle or raw.FPDFAnnot_HasKey(widget, b"OC"):
        return False
    return shapes.area(outline.box) >= _FILLING * shapes.area(bounds_of(widget))


def _is_highlighter(handle: Handle) -> bool:
    opacity = ctypes.c_float(1)
    raw.FPDFAnnot_GetNumberValue(handle, b"CA", opacity)
    # Firefox marks its freehand highlights with an intent, and leaves them opaque.
    return opacity.value < _LEAST_OPACITY or wide_string(raw.FPDFAnnot_GetStringValue, handle, b"IT") == "InkHighlight"


def quadrilaterals(handle: Handle) -> Iterator[Bounds]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        if raw.FPDFAnnot_GetAttachmentPoints(handle, index, quad):
            yield boxes.around(quad)


def _lines(handle: Handle) -> Iterator[Bounds]:
    start, end = raw.FS_POINTF(), raw.FS_POINTF()
    if raw.FPDFAnnot_GetLine(handle, start, end):
        yield union([(start.x, start.y) * 2, (end.x, end.y) * 2])
    for index in range(raw.FPDFAnnot_GetInkListCount(handle)):
        if count := raw.FPDFAnnot_GetInkListPath(handle, index, None, 0):
            points = (raw.FS_POINTF * count)()
            raw.FPDFAnnot_GetInkListPath(handle, index, points, count)
            box = union([(point.x, point.y) * 2 for point in points])
            edges = ((one.x, one.y, other.x, other.y) for one, other in pairwise(points))
            if min(box[2] - box[0], box[3] - box[1]) <= _WOBBLE or shapes.runs_through(box, edges):
                yield box
