"""Links (ISO 32000-1, 12.5.6.5), as a look of the words under them."""

import ctypes
from collections.abc import Iterator

from unabridged.layout.geometry import Line
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.boxes import Bounds, around
from unabridged.parsers.pdf.library import Handle, raw, read_bytes
from unabridged.parsers.pdf.markup import HIDING_FLAGS
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf.places import Places


def linked(pdf: Pdf, page: Page, lines: list[Line], turn: int) -> list[Line]:
    with pdf.document() as document:
        found = list(_links(document, page))
    if not found:
        return lines
    places, lines = Places(lines), list(lines)
    for bounds, target in found:
        for at, first, stop in places.within(page.upright(bounds, turn)):
            looks = list(lines[at].looks)
            looks[first:stop] = [look._replace(link=target) for look in looks[first:stop]]
            lines[at] = lines[at].changed(looks=looks)
    return lines


def _links(document: Handle, page: Page) -> Iterator[tuple[Bounds, str]]:
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page.handle, position, link):
        if (target := _target(document, link, page.index)) and not _is_hidden(page, link):
            yield from ((bounds, target) for bounds in _areas(link))


def _is_hidden(page: Page, link: Handle) -> bool:
    annotation = raw.FPDFLink_GetAnnot(page.handle, link)
    flags = raw.FPDFAnnot_GetFlags(annotation)
    raw.FPDFPage_CloseAnnot(annotation)
    return bool(flags & HIDING_FLAGS)


def _target(document: Handle, link: Handle, here: int) -> str:
    """A link to the page that it is on, as from a footnote's mark, leads nowhere new."""
    action = raw.FPDFLink_GetAction(link)
    kind = raw.FPDFAction_GetType(action) if action else raw.PDFACTION_GOTO
    if kind == raw.PDFACTION_URI:
        return read_bytes(raw.FPDFAction_GetURIPath, document, action).decode(errors="replace").strip("\0 \r\n")
    if kind != raw.PDFACTION_GOTO:
        return ""
    index = raw.FPDFDest_GetDestPageIndex(document, raw.FPDFLink_GetDest(document, link))
    return f"#p{index + 1}" if 0 <= index < raw.FPDF_GetPageCount(document) and index != here else ""


def _areas(link: Handle) -> Iterator[Bounds]:
    """A link that wraps has a quadrilateral on each line."""
    quad, box = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(link)
    for at in range(count):
        raw.FPDFLink_GetQuadPoints(link, at, quad)
        yield around(quad)
    if not count and raw.FPDFLink_GetAnnotRect(link, box):
        yield min(box.left, box.right), min(box.bottom, box.top), max(box.left, box.right), max(box.bottom, box.top)
