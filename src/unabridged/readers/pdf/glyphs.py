"""The first step: what a page's glyphs mean.

Where a font does not say (ISO 32000-1, 9.10.2), pdfium hands back the raw code as if it were a character.
"""

import re
from collections import defaultdict
from itertools import compress, repeat
from typing import NamedTuple

from unabridged.containers.pdf.library import raw, unchecked
from unabridged.containers.pdf.page import Page
from unabridged.model import Block, Gap, Notice, Omission, Reason, Unit

#: Stands for a glyph with no known meaning.
UNKNOWN = "\ufffd"
#: Stands for a hyphen that ends a line. pdfium puts no line break after it.
HYPHEN = "\ufffe"

OCR_ADVICE = "run the file through an OCR program, such as OCRmyPDF with --force-ocr"

#: With a larger share of its glyphs unknown, a page counts as unread.
_UNREAD_ABOVE = 0.3

# Control codes, surrogates, private use and non-characters.
_SUSPECT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
# A character past U+FFFF, outside the private planes.
_PAIR = re.compile("[\ud800-\udb7f][\udc00-\udfff]")
_CAUSE = "the font does not say which characters its glyphs stand for"
_TAKEN_AS_ASCII = "a font does not name its characters; its codes were read as ASCII, which the glyphs' shapes bear out"

_is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)


class Decoded(NamedTuple):
    #: One character for each of pdfium's indexes.
    text: str
    remarks: list[Block]


def decode(page: Page) -> Decoded:
    text = page.characters
    indexes = range(len(text))
    unmapped = list(compress(indexes, map(_is_unmapped, repeat(page.text), indexes)))
    suspects = {match.start() for match in _SUSPECT.finditer(text)}.difference(unmapped)
    if not unmapped and not suspects:
        return Decoded(text, [])
    characters = list(text)
    for index in suspects:
        characters[index] = _suspect(page, index)
    notices = _resolve(page, unmapped, characters) if unmapped else []
    text = "".join(characters)
    return Decoded(text, [*notices, *_gaps(text)])


def _suspect(page: Page, index: int) -> str:
    if raw.FPDFText_IsHyphen(page.text, index):
        return HYPHEN
    if _PAIR.search(page.characters, max(index - 1, 0), index + 2) and "\ud800" <= page.characters[index] <= "\udfff":
        return page.characters[index]
    if "\uf020" <= page.characters[index] <= "\uf0ff":
        from unabridged.readers.pdf import fonts

        return fonts.symbol(page, index) or UNKNOWN
    return UNKNOWN


def _resolve(page: Page, unmapped: list[int], characters: list[str]) -> list[Block]:
    """Put in `characters` what is known of the unmapped glyphs, font by font."""
    from unabridged.readers.pdf import fonts

    by_font = defaultdict(list)
    for index in unmapped:
        by_font[fonts.identity(page, index)].append(index)
    notices: list[Block] = []
    for indexes in by_font.values():
        if fonts.are_bullets(page, indexes):
            meanings = {characters[indexes[0]]: "•"}
        elif fonts.is_ascii(page, indexes):
            meanings, notices = fonts.PORTABLE, [Notice(_TAKEN_AS_ASCII)]
        else:
            meanings = {" ": " "}
        for index in indexes:
            characters[index] = meanings.get(characters[index], UNKNOWN)
    return notices


def _gaps(text: str) -> list[Block]:
    unknown = text.count(UNKNOWN)
    if not unknown:
        return []
    glyphs = Omission("unmapped text", Reason.DEGRADED, unknown, Unit.GLYPHS, _CAUSE, OCR_ADVICE)
    if unknown <= _UNREAD_ABOVE * len("".join(text.split())):
        return [Gap(glyphs)]
    page = Omission("page of unmapped glyphs", Reason.UNSUPPORTED, 1, Unit.PAGES, _CAUSE, OCR_ADVICE)
    return [Gap(page), Gap(glyphs, visible=False)]
