"""Finds text that a page shows but does not store: a scan, or letters drawn as outlines.

The page's objects settle most cases, and only the rest are rendered.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.layout.geometry import TextLayer
from unabridged.model import Rectangle
from unabridged.parsers.pdf.boxes import draw_mode
from unabridged.parsers.pdf.feed import inflates, is_worth_checking
from unabridged.parsers.pdf.library import raw, read_bytes
from unabridged.parsers.pdf.page import Page

if TYPE_CHECKING:
    from unabridged.ocr.text_detection import TextEstimate


#: The subject and the cause of a loss.
_SCAN = "scanned page", "the page is a picture, and its words are not stored as text"
_OUTLINES = "page of outlines", "its words are drawn as shapes, not stored as text"

#: A page with this many characters has been read, whatever lies behind them: no stamp or header is as long.
FULL_PAGE_CHARACTERS = 600
#: Pictures that cover this share of a page may be a scan of it.
_SCAN_SHARE = 0.5
#: The share of the page, along each edge, where headers, footers and stamps stand, and the largest type of those.
_MARGIN_SHARE = 0.12
_STAMP_POINTS = 16
#: The outline of a letter has at least this many segments.
_SEGMENTS_PER_LETTER = 8
#: Text counts when it has this many letters, and this many times the characters that were read.
_LEAST_LETTERS_ALONE, _LEAST_LETTERS_BESIDE_TEXT = 8, 64
TIMES_THE_TEXT = 2
#: What has such a caption is an illustration, though it may have words in it.
_CAPTION = r"(?i)(?:(?:fig|abb|chart|gra[fp]|diagram|map|plate|photo|рис)\w*|[图図圖])\.? ?\d"
#: A larger page is looked at as if it were A4.
_PAGE_POINTS = 842


def unread_text(page: Page, layers: Sequence[TextLayer], *, checks_streams: bool = False) -> tuple[str, str] | None:
    """The subject and cause of the loss, if the page as a whole is text that is not stored as text.

    A corrupt scan shows no text. With `checks_streams`, it raises DamagedError.
    """
    read = 0
    lines = [(layer, line) for layer in layers for line in layer.lines]
    for _, line in lines:
        if (read := read + len(line.text)) >= FULL_PAGE_CHARACTERS:
            return None
    has_body = not all(_is_stamp(page, layer.shown(line.box), line.size) for layer, line in lines)
    covered = _covered(page)
    if covered >= _SCAN_SHARE and not has_body:
        return _SCAN
    if any(re.match(_CAPTION, " ".join(line.words[:2])) for _, line in lines):
        return None
    enough = max(_LEAST_LETTERS_BESIDE_TEXT if has_body else _LEAST_LETTERS_ALONE, TIMES_THE_TEXT * read)
    may_be_scan = covered >= _SCAN_SHARE or (covered > 0 and not has_body)
    may_be_outlines = _filled_segments(page) >= _SEGMENTS_PER_LETTER * enough
    if not (may_be_scan or may_be_outlines) or _estimate(page, (0, 0, page.width, page.height)).letters < enough:
        if checks_streams and may_be_scan and _has_corrupt_picture(page):
            raise DamagedError("a picture that may be a scan can't be unpacked")
        return None
    return _OUTLINES if may_be_outlines and covered < _SCAN_SHARE else _SCAN


def is_artwork(page: Page) -> bool:
    """Whether a page without text or images draws more than a rule."""
    draws = page.objects[raw.FPDF_PAGEOBJ_PATH] or page.objects[raw.FPDF_PAGEOBJ_SHADING]
    return bool(draws) and not _estimate(page, (0, 0, page.width, page.height)).blank


def _estimate(page: Page, box: Rectangle) -> "TextEstimate":
    from unabridged.ocr import text_detection
    from unabridged.parsers.pdf import pixels

    scale = text_detection.PIXELS_PER_POINT * _PAGE_POINTS / max(page.width, page.height)
    return text_detection.estimate(pixels.grey(page, box, scale, with_text=False))


def _has_corrupt_picture(page: Page) -> bool:
    streams = (read_bytes(raw.FPDFImageObj_GetImageDataRaw, image) for image, _ in page.objects[raw.FPDF_PAGEOBJ_IMAGE])
    return any(inflates(data) is False for data in filter(is_worth_checking, streams))


def _covered(page: Page) -> float:
    return sum(page.share(page.box_of(*picture)) for picture in page.objects[raw.FPDF_PAGEOBJ_IMAGE])


def _is_stamp(page: Page, box: Rectangle, size: float) -> bool:
    left, top, right, bottom = box
    side, head = _MARGIN_SHARE * page.width, _MARGIN_SHARE * page.height
    in_margin = bottom < head or top > page.height - head or right < side or left > page.width - side
    return in_margin and size <= _STAMP_POINTS


def _filled_segments(page: Page) -> int:
    counts = ((raw.FPDFPath_CountSegments(path), path) for path, _ in page.objects[raw.FPDF_PAGEOBJ_PATH])
    return sum(count for count, path in counts if count >= _SEGMENTS_PER_LETTER and draw_mode(path)[0])
