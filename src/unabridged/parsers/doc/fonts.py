"""The font table ([MS-DOC] 2.9.286), and the code pages of Word 6 and 95."""

from typing import NamedTuple

from unabridged.parsers.code_pages import CHARSET_PAGES, codec_of
from unabridged.parsers.doc.records import number, wide_text

# By a language's whole identifier, or else by its low ten bits ([MS-LCID] 2.2).
_LANGUAGES = {
    874: (0x1E,), 932: (0x11,), 936: (0x0804, 0x1004), 949: (0x12,), 950: (0x04,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24), 1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x0C1A),
    1253: (0x08,), 1254: (0x1F,), 1255: (0x0D,), 1256: (0x01, 0x20, 0x29), 1257: (0x25, 0x26, 0x27), 1258: (0x2A,),
}  # fmt: skip
_PAGES = {language: page for page, languages in _LANGUAGES.items() for language in languages}


class Font(NamedTuple):
    """One entry of the font table."""

    name: str = ""
    #: Empty for the Western character set, which Word 6 also records for the national versions of a font.
    codec: str = ""


def read_fonts(data: bytes, old: bool) -> list[Font]:
    fonts, at = [], 2 if old else 4
    while at < len(data):
        start, at = at, at + 1 + data[at]
        fonts.append(_old_font(data[start:at]) if old else Font(wide_text(data[start + 40 : at]).partition("\0")[0]))
    return fonts


def _old_font(entry: bytes) -> Font:
    charset = number(entry, 4, 1)
    codec = codec_of(CHARSET_PAGES[charset]) if charset and charset in CHARSET_PAGES else ""
    return Font(entry[6:].decode("latin-1").partition("\0")[0], codec or "")


def language_codec(language: int) -> str:
    return f"cp{_PAGES.get(language) or _PAGES.get(language & 0x3FF, 1252)}"
