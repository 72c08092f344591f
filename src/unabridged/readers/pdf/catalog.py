"""What a PDF calls its pages: their labels, and its bookmarks."""

from typing import NamedTuple

from unabridged.model import Bookmark
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import Handle, address_of, raw, wide_string


class _Entry(NamedTuple):
    level: int
    title: str
    page: int  # counted from 0


def page_labels(pdf: Pdf) -> dict[int, str]:
    """What the file calls its pages (12.4.2), such as "iv", by their indexes. Most files have no labels."""
    with pdf.document() as document:
        labelled = [index for index in range(pdf.page_count) if raw.FPDF_GetPageLabel(document, index, None, 0)]
        return {index: " ".join(wide_string(raw.FPDF_GetPageLabel, document, index).split()) for index in labelled}


def bookmarks(pdf: Pdf) -> list[Bookmark]:
    """In order. One that leads to no page of this file takes the address of the next that does."""
    with pdf.document() as document:
        entries = _entries(document)
    found = []
    address = f"p{pdf.page_count}"
    for level, title, index in reversed(entries):
        address = f"p{index + 1}" if 0 <= index < pdf.page_count else address
        if title:
            found.append(Bookmark(level, title, address))
    return found[::-1]


def _entries(document: Handle) -> list[_Entry]:
    """A damaged outline may lead back to an entry, which is then skipped."""
    entries = []
    seen = set()
    pending = [(1, raw.FPDFBookmark_GetFirstChild(document, None))]
    while pending:
        level, entry = pending.pop()
        if not entry or (identity := address_of(entry)) in seen:
            continue
        seen.add(identity)
        title = " ".join(wide_string(raw.FPDFBookmark_GetTitle, entry).split())
        entries.append(_Entry(level, title, _page_of(document, entry)))
        pending.append((level, raw.FPDFBookmark_GetNextSibling(document, entry)))
        pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, entry)))
    return entries


def _page_of(document: Handle, entry: Handle) -> int:
    """-1 for one that leads out of the file."""
    action = raw.FPDFBookmark_GetAction(entry)
    if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
        return -1
    return int(raw.FPDFDest_GetDestPageIndex(document, raw.FPDFBookmark_GetDest(document, entry)))
