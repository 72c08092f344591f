"""Finds damage that pdfium does not report: it repairs a broken file, and shows an undecodable page as blank."""

import ctypes
import re
from collections.abc import Iterator

from unabridged.limits import MIB
from unabridged.model import Block, Gap, Notice, Omission, Reason, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.feed import inflates
from unabridged.parsers.pdf.files import saved
from unabridged.parsers.pdf.library import Handle, raw
from unabridged.source import Source

#: How far from the end the end-of-file marker is sought. Servers and mailers pad files.
_TAIL_BYTES = MIB // 4
_USUAL_ENDS = (b"%%EOF", b"%%EOF\n", b"%%EOF\r", b"%%EOF\r\n")
# What a later revision of the file (ISO 32000-1, 7.5.6) starts with.
_MORE_FILE = re.compile(rb"\d \d+ obj|xref")
_CONTENTS = re.compile(rb"/Contents\s*(\[[^\]]*\]|\d+ 0 R)")
_REFERENCE = re.compile(rb"(\d+) 0 R")
_STREAM = re.compile(rb"[\r\n](\d+) 0 obj\s*<<([^\r\n]{0,2000})>>\s*stream\r\n")
_LENGTH = re.compile(rb"/Length (\d+)")
_DEFLATED = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")

_XFA_ADVICE = "print it to PDF from Adobe Reader, and read that file"
_XFA = {
    raw.FORMTYPE_XFA_FULL: Omission(
        "XFA form", Reason.UNSUPPORTED, 1, Unit.PARTS, "the pages only stand in for a form in XML", _XFA_ADVICE
    ),
    raw.FORMTYPE_XFA_FOREGROUND: Omission(
        "XFA form", Reason.UNSUPPORTED, 1, Unit.ITEMS, "its XML may hold values that the pages lack", _XFA_ADVICE
    ),
}


def warnings(source: Source, pdf: Pdf) -> list[Block]:
    """The gaps and notices for the file as a whole."""
    with pdf.document() as document:
        form_type = raw.FPDF_GetFormType(document)
        found: list[Block] = [Gap(_XFA[form_type])] if form_type in _XFA else []
        if source.shared(_is_cut_short):
            found.append(damaged("the end of the file", "the file was cut short, so pages or changes may be missing"))
        elif pdf.is_repaired:
            found.append(damaged("list of pages", "it is broken, so pages may be missing or out of order"))
        elif not raw.FPDF_DocumentHasValidCrossReferenceTable(document):
            found.append(Notice("the file's index of objects is broken, and was rebuilt"))
    return found


def lost_content(source: Source, pdf: Pdf, index: int) -> Gap | None:
    """The gap for a page that shows nothing; None if it is truly blank."""
    with pdf.document() as document:
        if source.shared(_is_cut_short) or not raw.FPDF_DocumentHasValidCrossReferenceTable(document):
            return damaged("page", "it shows nothing, and the file is damaged", Unit.PAGES)
        if not all(inflates(data) for data in _deflated_contents(_alone(document, index)) if data):
            return damaged("page", "its content can't be unpacked", Unit.PAGES)
    return None


def broken_streams(pdf: Pdf, index: int) -> list[Block]:
    """The gap for a page that shows something but uses a corrupt stream, if it does."""
    cause = "some of its content, fonts or pictures can't be unpacked"
    return [damaged("part of the page", cause)] if pdf.is_corrupt(index) else []


def _is_cut_short(source: Source) -> bool:
    if source.read(max(source.size - len(_USUAL_ENDS[-1]), 0)).endswith(_USUAL_ENDS):
        return False
    _, marker, rest = source.read(max(source.size - _TAIL_BYTES, 0)).rpartition(b"%%EOF")
    return not marker or bool(_MORE_FILE.search(rest))


def _alone(document: Handle, index: int) -> bytes:
    """The page as a file of its own, plain and not encrypted: pdfium shows a content stream in no other way."""
    copy = raw.FPDF_CreateNewDocument()
    try:
        raw.FPDF_ImportPagesByIndex(copy, document, ctypes.c_int(index), 1, 0)
        return saved(copy)
    finally:
        raw.FPDF_CloseDocument(copy)


def _deflated_contents(file: bytes) -> Iterator[bytes]:
    numbers = {number for references in _CONTENTS.findall(file) for number in _REFERENCE.findall(references)}
    for stream in _STREAM.finditer(file):
        if stream[1] in numbers and _DEFLATED.search(stream[2]) and (length := _LENGTH.search(stream[2])):
            yield file[stream.end() : stream.end() + int(length[1])]
