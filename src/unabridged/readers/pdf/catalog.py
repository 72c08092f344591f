"""Reads what a PDF says about itself: its page labels, its bookmarks and its metadata."""

import re
from typing import NamedTuple

from unabridged.model import Bookmark
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import Handle, address_of, raw, wide_string


class _OutlineEntry(NamedTuple):
    level: int
    title: str
    page: int  # counted from 0


def page_labels(pdf: Pdf) -> dict[int, str]:
    """The printed numbers of the pages (12.4.2), such as "iv", by their indexes. Most files have none."""
    with pdf.document() as document:
        labelled = [index for index in range(pdf.page_count) if raw.FPDF_GetPageLabel(document, index, None, 0)]
        return {index: " ".join(wide_string(raw.FPDF_GetPageLabel, document, index).split()) for index in labelled}


def bookmarks(pdf: Pdf) -> list[Bookmark]:
    """The bookmarks in order. One that leads to no page of this file takes the address of the next that does."""
    with pdf.document() as document:
        entries = _entries(document)
    found = []
    address = f"p{pdf.page_count}"
    for level, title, index in reversed(entries):
        address = f"p{index + 1}" if 0 <= index < pdf.page_count else address
        if title:
            found.append(Bookmark(level, title, address))
    return found[::-1]


def _entries(document: Handle) -> list[_OutlineEntry]:
    """The outline's entries, depth first. One that a damaged outline leads back to is skipped."""
    entries = []
    seen = set()
    pending = [(1, raw.FPDFBookmark_GetFirstChild(document, None))]
    while pending:
        level, entry = pending.pop()
        if not entry or (identity := address_of(entry)) in seen:
            continue
        seen.add(identity)
        title = " ".join(wide_string(raw.FPDFBookmark_GetTitle, entry).split())
        entries.append(_OutlineEntry(level, title, _page_of(document, entry)))
        pending.append((level, raw.FPDFBookmark_GetNextSibling(document, entry)))
        pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, entry)))
    return entries


def _page_of(document: Handle, entry: Handle) -> int:
    """The index of the page that an entry leads to; -1 if it leads out of the file."""
    action = raw.FPDFBookmark_GetAction(entry)
    if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
        return -1
    return int(raw.FPDFDest_GetDestPageIndex(document, raw.FPDFBookmark_GetDest(document, entry)))


_TEXTS = {name.lower(): name.encode() for name in ("Title", "Author", "Subject", "Keywords", "Creator", "Producer")}
_DATES = {"created": b"CreationDate", "modified": b"ModDate"}
# ISO 32000-1, 7.9.4: all after the year may be left out. Many programs drop the "D:" or the apostrophes.
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)[0']*|([-+]\d\d)'?(\d\d)?'?)?", re.ASCII)


def metadata(pdf: Pdf) -> dict[str, str]:
    """The file's title, author, dates and language (ISO 32000-1, 14.3.3), where it has them."""
    with pdf.document() as document:
        found = {
            key: wide_string(raw.FPDF_GetMetaText, document, tag).strip() for key, tag in (_TEXTS | _DATES).items()
        }
        found["language"] = wide_string(raw.FPDFCatalog_GetLanguage, document)
    found |= {key: _iso_date(found[key]) for key in _DATES}
    return {key: value for key, value in found.items() if value}


def _iso_date(text: str) -> str:
    """A PDF date in ISO 8601; empty for what is no date."""
    if match := _DATE.fullmatch(text):
        year, month, day, hour, minute, second, utc, zone_hours, zone_minutes = match.groups()
        if not hour:
            return "-".join(filter(None, [year, month, day])) if _is_date(f"{year}{month or '01'}{day or '01'}") else ""
        zone = f"{zone_hours}:{zone_minutes or '00'}" if zone_hours else utc or ""
        text = f"{year}-{month}-{day}T{hour}:{minute or '00'}:{second or '00'}{zone}"
    return text if _is_date(text) else ""


def _is_date(text: str) -> bool:
    from datetime import datetime

    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
