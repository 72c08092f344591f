"""The words in an annotation's appearance (ISO 32000-1, 12.5.5), and how they compare with the text that it stores."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.parsers.pdf.library import Handle, raw, without_surrogates
from unabridged.parsers.pdf.page import by_type

#: An appearance may hold only the lines of a long value that fit. A shorter part of a value is another value.
_LEAST_EXCERPT = 20
#: pdfium's code for a hyphen at the end of a line.
_HYPHEN = "\x02"
_NO_LETTER = re.compile(r"[\W_]+")
_NO_ASCII_LETTER = re.compile("[^0-9A-Za-z]+")
_ZERO_DECIMALS = re.compile(r"[.,](\d{0,9}?)0{1,9}\b(?![.,]\d)")


class Appearance(NamedTuple):
    #: The FPDF_PAGEOBJ types that it draws.
    kinds: frozenset[int]
    text: str
    #: Whether it draws glyphs of no known meaning. It then has no `text`.
    illegible: bool


def read(annotation: Handle) -> Appearance:
    objects = [raw.FPDFAnnot_GetObject(annotation, at) for at in range(raw.FPDFAnnot_GetObjectCount(annotation))]
    kinds = frozenset(by_type(objects))
    text = _text_of(objects) if raw.FPDF_PAGEOBJ_TEXT in kinds else ""
    return Appearance(kinds, text or "", text is None)


def _text_of(objects: Sequence[Handle]) -> str | None:
    """pdfium reads text only from a page, so an empty one borrows the objects. Removing one gives up its ownership."""
    document = raw.FPDF_CreateNewDocument()
    page = raw.FPDFPage_New(document, 0, 1, 1)
    text = None
    try:
        for handle in objects:
            raw.FPDFPage_InsertObject(page, handle)
        text = raw.FPDFText_LoadPage(page)
        indexes = range(raw.FPDFText_CountChars(text))
        if any(raw.FPDFText_HasUnicodeMapError(text, index) for index in indexes):
            return None
        codes = (min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF) for index in indexes)
        return without_surrogates("".join(map(chr, codes))).replace(_HYPHEN, "-\n").replace("\0", "").strip()
    finally:
        raw.FPDFText_ClosePage(text)
        for handle in objects:
            raw.FPDFPage_RemoveObject(page, handle)
        raw.FPDF_ClosePage(page)
        raw.FPDF_CloseDocument(document)


def spells(shown: str, stored: str) -> bool:
    """Whether `shown` is `stored`, but for its spacing, the lines that do not fit, and letters that its font lacks."""
    shown, stored = ("".join(unicodedata.normalize("NFKC", text).split()) for text in (shown, stored))
    if shown == stored or (len(shown) >= _LEAST_EXCERPT and shown in stored):
        return True
    strays = [letter for letter in set(shown) - set(stored) if letter > "\xff" and letter.isalnum()]
    same_ascii = _NO_ASCII_LETTER.sub("", shown) == _NO_ASCII_LETTER.sub("", stored)
    return same_ascii and not strays and any(letter.isalpha() and not letter.isascii() for letter in stored)


def formats(shown: str, stored: str) -> bool:
    """Whether `shown` is `stored` in a format, as "$1,200.50" is "1200.5"."""
    return not _letters(shown).isdisjoint(_letters(stored))


def _letters(text: str) -> set[str]:
    return {_NO_LETTER.sub("", form).casefold() for form in (text, _ZERO_DECIMALS.sub(r"\1", text))}
