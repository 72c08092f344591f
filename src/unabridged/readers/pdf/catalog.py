"""What a PDF says of itself: its metadata and its bookmarks."""

import ctypes
import re
from datetime import datetime
from typing import NamedTuple

from unabridged.containers.pdf import Pdf
from unabridged.containers.pdf.library import Handle, raw, wide_string
from unabridged.model import Bookmark

_TEXTS = {name.lower(): name.encode() for name in ("Title", "Author", "Subject", "Keywords", "Creator", "Producer")}
_DATES = {"created": b"CreationDate", "modified": b"ModDate"}
# ISO 32000-1, 7.9.4: all after the year may be left out. Many programs drop the "D:" or the apostrophes.
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)[0']*|([-+]\d\d)'?(\d\d)?'?)?", re.ASCII)


class Target(NamedTuple):
    level: int
    title: str
    page: int  # counted from 0
    #: In the file's coordinates, which `Page.shown` takes. None if the bookmark leads to the page as a whole.
    height: float | None


def metadata(pdf: Pdf) -> dict[str, str]:
    with pdf.document() as document:
        found = {
            key: wide_string(raw.FPDF_GetMetaText, document, tag).strip() for key, tag in (_TEXTS | _DATES).items()
        }
        found["language"] = wide_string(raw.FPDFCatalog_GetLanguage, document)
    found |= {key: _iso_date(found[key]) for key in _DATES}
    return {key: value for key, value in found.items() if value}


def page_labels(pdf: Pdf) -> dict[int, str]:
    """What the file calls its pages (12.4.2), such as "iv", by their indexes. Most files have no labels."""
    with pdf.document() as document:
        labelled = [index for index in range(pdf.page_count) if raw.FPDF_GetPageLabel(document, index, None, 0)]
        return {index: " ".join(wide_string(raw.FPDF_GetPageLabel, document, index).split()) for index in labelled}


def targets(pdf: Pdf) -> list[Target]:
    """The bookmarks that lead to a page of this file, in order."""
    with pdf.document() as document:
        return [entry for entry in _entries(document) if entry.title and 0 <= entry.page < pdf.page_count]


def bookmarks(pdf: Pdf) -> list[Bookmark]:
    """In order. One that leads to no page of this file takes the address of the next that does."""
    with pdf.document() as document:
        entries = _entries(document)
    found = []
    address = f"p{pdf.page_count}"
    for level, title, index, _ in reversed(entries):
        address = f"p{index + 1}" if 0 <= index < pdf.page_count else address
        if title:
            found.append(Bookmark(level, title, address))
    return found[::-1]


def _entries(document: Handle) -> list[Target]:
    """A damaged outline may lead back to an entry, which is then skipped."""
    entries = []
    seen = set()
    pending = [(1, raw.FPDFBookmark_GetFirstChild(document, None))]
    while pending:
        level, entry = pending.pop()
        if not entry or (identity := ctypes.addressof(entry.contents)) in seen:
            continue
        seen.add(identity)
        title = " ".join(wide_string(raw.FPDFBookmark_GetTitle, entry).split())
        entries.append(Target(level, title, *_place(document, entry)))
        pending.append((level, raw.FPDFBookmark_GetNextSibling(document, entry)))
        pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, entry)))
    return entries


def _place(document: Handle, entry: Handle) -> tuple[int, float | None]:
    action = raw.FPDFBookmark_GetAction(entry)
    if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
        return -1, None
    destination = raw.FPDFBookmark_GetDest(document, entry)
    return raw.FPDFDest_GetDestPageIndex(document, destination), _height(destination)


def _height(destination: Handle) -> float | None:
    """12.3.2.2: where the top is among the numbers of each kind of view."""
    count, numbers = ctypes.c_ulong(), (ctypes.c_float * 4)()
    view = raw.FPDFDest_GetView(destination, count, numbers)
    at = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0, raw.PDFDEST_VIEW_FITR: 3}.get(
        view
    )
    return None if at is None or at >= count.value else numbers[at] or None


def _iso_date(text: str) -> str:
    """Nothing, for what is no date."""
    if match := _DATE.fullmatch(text):
        year, month, day, hour, minute, second, utc, zone_hours, zone_minutes = match.groups()
        if not hour:
            return "-".join(filter(None, [year, month, day])) if _parsed(f"{year}{month or '01'}{day or '01'}") else ""
        zone = f"{zone_hours}:{zone_minutes or '00'}" if zone_hours else utc or ""
        text = f"{year}-{month}-{day}T{hour}:{minute or '00'}:{second or '00'}{zone}"
    return text if _parsed(text) else ""


def _parsed(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None
