"""The files in a PDF: those of the whole document (ISO 32000-1, 7.11.4), and those pinned to a page (12.5.6.15)."""

import ctypes
from collections.abc import Iterator
from functools import partial
from math import inf

from unabridged.errors import DamagedError
from unabridged.model import Attachment
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import Handle, raw, wide_string


def attachments(pdf: Pdf) -> list[Attachment]:
    with pdf.document() as document:
        handles = [raw.FPDFDoc_GetAttachment(document, i) for i in range(raw.FPDFDoc_GetAttachmentCount(document))]
        found = [_attachment(handle, partial(_of_document, pdf, index)) for index, handle in enumerate(handles)]
    if pdf.has_file_streams:  # those on pages are found only by loading every page
        found += [attachment for index in range(pdf.page_count) for attachment in _on_page(pdf, index)]
    return found


def saved(document: Handle, most_bytes: float = inf) -> bytes:
    """The document as pdfium writes it: not encrypted, and with no object in a stream. Nothing, if it is too large."""
    file = bytearray()

    def write(_: object, data: int, size: int) -> bool:
        file.extend(ctypes.string_at(data, size))
        return len(file) <= most_bytes

    writer = raw.FPDF_FILEWRITE(1, dict(raw.FPDF_FILEWRITE._fields_)["WriteBlock"](write))
    return bytes(file) if raw.FPDF_SaveAsCopy(document, writer, raw.FPDF_REMOVE_SECURITY) else b""


def name_of(file: Handle) -> str:
    return wide_string(raw.FPDFAttachment_GetName, file) or "attachment"


def _attachment(file: Handle, chunks: "partial[list[bytes]]") -> Attachment:
    return Attachment(name_of(file), chunks, wide_string(raw.FPDFAttachment_GetSubtype, file))


def _on_page(pdf: Pdf, index: int) -> list[Attachment]:
    try:
        with pdf.page(index) as page:
            return [_attachment(file, partial(_of_page, pdf, index, n)) for n, file in enumerate(_pinned(page.handle))]
    except DamagedError:
        return []  # the page's own part names the damage


def _pinned(page: Handle) -> Iterator[Handle]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        file = raw.FPDFAnnot_GetFileAttachment(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if file:
            yield file


def _of_document(pdf: Pdf, index: int) -> list[bytes]:
    with pdf.document() as document:
        return [_content(raw.FPDFDoc_GetAttachment(document, index))]


def _of_page(pdf: Pdf, index: int, number: int) -> list[bytes]:
    with pdf.page(index) as page:
        return [_content(list(_pinned(page.handle))[number])]


def _content(handle: Handle) -> bytes:
    size = ctypes.c_ulong()
    if not raw.FPDFAttachment_GetFile(handle, None, 0, size):
        raise DamagedError("the PDF names the file, but does not hold it")
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(handle, buffer, size.value, size)
    return buffer.raw
