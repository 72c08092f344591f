"""What a PDF says of its title, its author and its dates (ISO 32000-1, 14.3.3)."""

import re
from datetime import datetime

from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw, wide_string

_TEXTS = {name.lower(): name.encode() for name in ("Title", "Author", "Subject", "Keywords", "Creator", "Producer")}
_DATES = {"created": b"CreationDate", "modified": b"ModDate"}
# ISO 32000-1, 7.9.4: all after the year may be left out. Many programs drop the "D:" or the apostrophes.
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:(Z)[0']*|([-+]\d\d)'?(\d\d)?'?)?", re.ASCII)


def read(pdf: Pdf) -> dict[str, str]:
    with pdf.document() as document:
        found = {
            key: wide_string(raw.FPDF_GetMetaText, document, tag).strip() for key, tag in (_TEXTS | _DATES).items()
        }
        found["language"] = wide_string(raw.FPDFCatalog_GetLanguage, document)
    found |= {key: _iso_date(found[key]) for key in _DATES}
    return {key: value for key, value in found.items() if value}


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
