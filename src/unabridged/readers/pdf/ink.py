"""The last step: whether what a page draws besides its text is writing that was not read."""

import ctypes
import re
from collections.abc import Sequence
from enum import Enum, auto

from unabridged.containers.pdf.library import raw
from unabridged.containers.pdf.page import Page
from unabridged.model import Block, Gap, Omission, Reason, Unit
from unabridged.readers.pdf.glyphs import OCR_ADVICE
from unabridged.readers.pdf.lines import Line

#: A page with this many characters has been read, whatever lies behind them: no stamp or header is as long.
_FULL_PAGE_CHARACTERS = 600
#: Pictures that cover this share of a page may be a scan of it.
_SCAN_SHARE = 0.5
#: The share of the page, along each edge, where headers, footers and stamps stand, and the largest type of those.
_MARGIN_SHARE = 0.12
_STAMP_POINTS = 16
#: The outline of a letter has at least this many segments.
_SEGMENTS_PER_LETTER = 8
#: Writing counts when it has this many letters, and this many times the characters that were read.
_LEAST_LETTERS_ALONE, _LEAST_LETTERS_BESIDE_TEXT = 8, 64
_TIMES_THE_TEXT = 2
#: What has such a caption is an illustration, though it may have words in it.
_CAPTION = re.compile(r"(?:(?:fig|abb|chart|gra[fp]|diagram|map|plate|photo|рис)\w*|[图図圖])\.? ?\d", re.IGNORECASE)


class Verdict(Enum):
    NOTHING = auto()  # nothing that the text and the pictures don't account for
    ARTWORK = auto()  # a drawing, on a page without text
    SCAN = auto()
    OUTLINES = auto()


_LOSSES = {
    Verdict.SCAN: ("scanned page", "the page is a picture, and its words are not stored as text"),
    Verdict.OUTLINES: ("page of outlines", "its words are drawn as shapes, not stored as text"),
}


def gaps(verdict: Verdict) -> list[Block]:
    if verdict not in _LOSSES:
        return []
    subject, cause = _LOSSES[verdict]
    return [Gap(Omission(subject, Reason.UNSUPPORTED, 1, Unit.PAGES, cause, OCR_ADVICE))]


def judge(page: Page, lines: Sequence[Line]) -> Verdict:
    """The page's objects settle most cases. Only the doubtful ones are rendered."""
    read = sum(len(line.text) for line in lines)
    if read >= _FULL_PAGE_CHARACTERS:
        return Verdict.NOTHING
    has_body = not all(_is_stamp(page, line) for line in lines)
    covered = sum(page.share(page.box_of(*picture)) for picture in page.objects[raw.FPDF_PAGEOBJ_IMAGE])
    if covered >= _SCAN_SHARE and not has_body:
        return Verdict.SCAN
    if any(_CAPTION.match(line.text) for line in lines):
        return Verdict.NOTHING
    enough = max(_LEAST_LETTERS_BESIDE_TEXT if has_body else _LEAST_LETTERS_ALONE, _TIMES_THE_TEXT * read)
    may_be_scan = covered >= _SCAN_SHARE or (covered > 0 and not has_body)
    may_be_outlines = _filled_segments(page) >= _SEGMENTS_PER_LETTER * enough
    may_be_artwork = not lines and bool(page.objects[raw.FPDF_PAGEOBJ_PATH] or page.objects[raw.FPDF_PAGEOBJ_SHADING])
    if not (may_be_scan or may_be_outlines or may_be_artwork):
        return Verdict.NOTHING

    from unabridged.readers.pdf import writing

    seen = writing.look(page)
    if seen.letters >= enough and (may_be_scan or may_be_outlines):
        return Verdict.OUTLINES if may_be_outlines and covered < _SCAN_SHARE else Verdict.SCAN
    return Verdict.ARTWORK if may_be_artwork and not seen.blank else Verdict.NOTHING


def _is_stamp(page: Page, line: Line) -> bool:
    left, top, right, bottom = line.box
    side, head = _MARGIN_SHARE * page.width, _MARGIN_SHARE * page.height
    in_margin = bottom < head or top > page.height - head or right < side or left > page.width - side
    return in_margin and line.size <= _STAMP_POINTS


def _filled_segments(page: Page) -> int:
    """In filled paths that are more than a rectangle."""
    total = 0
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path, _ in page.objects[raw.FPDF_PAGEOBJ_PATH]:
        segments = raw.FPDFPath_CountSegments(path)
        if segments >= _SEGMENTS_PER_LETTER and raw.FPDFPath_GetDrawMode(path, fill, stroke) and fill.value:
            total += segments
    return total
