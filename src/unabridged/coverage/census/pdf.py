"""The census of a PDF: every letter that pdfium finds on a page, in whatever order and of whatever font."""

import ctypes
from functools import partial

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw, spelled_out
from unabridged.parsers.pdf.page import Page
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares pdfium with the reader, so it sees what the layout drops, "
    "but not text that pdfium itself misses or maps to the wrong letters."
)

#: Unicode calls these letters, but they are drawn over one.
_ACCENTS = "ˆˇ"
#: A page with fewer letters than this has a stamp or a header at most,
_STAMP_LETTERS = 200
#: and its ink is not text when pictures cover this share of it, or its paths have this many segments for each letter.
_PICTURE_SHARE = 0.5
_SEGMENTS_PER_LETTER = 100


def survey(source: Source) -> Census:
    pdf = source.shared(Pdf)
    counters = {f"p{index + 1}": partial(_count_page, pdf, index) for index in range(pdf.page_count)}
    return Census(counters, _INDEPENDENCE, partial(_count_attachments, pdf), partial(_sizes, pdf))


def _count_attachments(pdf: Pdf) -> int:
    with pdf.document() as document:
        return int(raw.FPDFDoc_GetAttachmentCount(document))


def _sizes(pdf: Pdf) -> list[int]:
    size = ctypes.c_ulong()
    with pdf.document() as document:
        files = (raw.FPDFDoc_GetAttachment(document, at) for at in range(raw.FPDFDoc_GetAttachmentCount(document)))
        return [size.value for file in files if file and raw.FPDFAttachment_GetFile(file, None, 0, size) and size.value]


def _count_page(pdf: Pdf, index: int) -> Tally:
    try:
        with pdf.page(index) as page:
            text = spelled_out(page.corrected.text)
            for accent in _ACCENTS:
                text = text.replace(accent, "")
            tally = of_text(text, pages=1, images=len(page.objects[raw.FPDF_PAGEOBJ_IMAGE]))
            tally.ink_pages = int(_is_ink(page, tally.characters))
            return tally + _count_annotations(pdf, page) if raw.FPDFPage_GetAnnotCount(page.handle) else tally
    except DamagedError:
        return Tally(pages=1)


def _is_ink(page: Page, count: int) -> bool:
    if count >= _STAMP_LETTERS:
        return False
    covered = sum(page.share(page.box_of(*picture)) for picture in page.objects[raw.FPDF_PAGEOBJ_IMAGE])
    segments = sum(raw.FPDFPath_CountSegments(path) for path, _ in page.objects[raw.FPDF_PAGEOBJ_PATH])
    return covered >= _PICTURE_SHARE or segments > _SEGMENTS_PER_LETTER * (count + 1)


def _count_annotations(pdf: Pdf, page: Page) -> Tally:
    from unabridged.parsers.pdf.annotations import Annotation, annotations

    found = list(annotations(pdf, page))
    files = sum(isinstance(item, Annotation) and bool(item.attachment) for item in found)
    return of_text(*[item.text for item in found], attachments=files)
