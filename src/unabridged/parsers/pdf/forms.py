"""A page in pdfium's form environment, which alone draws fields and finds those that the form does not list.

It rewrites appearances as a viewer would, so it works on a scratch page. It is given no JavaScript platform, and no
action is ever started, so no script of the file runs.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from unabridged.parsers.pdf import Pdf, optional_content
from unabridged.parsers.pdf.library import Handle, raw, wide_string
from unabridged.parsers.pdf.page import Page

#: Starts what is added to the name of an unlisted field. pdfium gives all fields of one name the first one's value.
_SUFFIX = "\u2063"


@contextmanager
def opened(pdf: Pdf, index: int) -> Iterator[tuple[Page, Handle]]:
    """A scratch copy of the page, and a form that knows each of its widgets."""
    with pdf.scratch_page(index) as (page, form):
        for number, handle in each_annotation(page):
            if optional_content.is_off(pdf, handle, page.index, number):
                raw.FPDFAnnot_SetFlags(handle, raw.FPDF_ANNOT_FLAG_HIDDEN)
        for number, widget in enumerate(_unlisted(page, form)):
            _set(widget, b"T", f"{string(widget, b'T').partition(_SUFFIX)[0]}{_SUFFIX}{index}-{number}")
        raw.FORM_OnAfterLoadPage(page.handle, form)
        raw.FORM_OnBeforeClosePage(page.handle, form)
        # A field inherits its type from any depth (ISO 32000-1, 12.7.3.1), but pdfium looks no higher than the parent.
        for widget in _unlisted(page, form):
            _set(widget, b"FT", "Btn" if raw.FPDFAnnot_HasKey(widget, b"AS") else "Tx")
        raw.FORM_OnAfterLoadPage(page.handle, form)
        try:
            yield page, form
        finally:
            raw.FORM_OnBeforeClosePage(page.handle, form)


@contextmanager
def annotation_at(page: Page, index: int) -> Iterator[Handle]:
    handle = raw.FPDFPage_GetAnnot(page.handle, index)
    try:
        yield handle
    finally:
        raw.FPDFPage_CloseAnnot(handle)


def each_annotation(page: Page) -> Iterator[tuple[int, Handle]]:
    """The page's annotations with their indexes. A handle is good until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page.handle)):
        with annotation_at(page, index) as handle:
            yield index, handle


def field_name(widget: Handle, form: Handle) -> str:
    """The name that is meant for people, or else the field's full name."""
    name = wide_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget).strip()
    return name or wide_string(raw.FPDFAnnot_GetFormFieldName, form, widget).partition(_SUFFIX)[0].removesuffix(".")


def string(handle: Handle, key: bytes) -> str:
    return wide_string(raw.FPDFAnnot_GetStringValue, handle, key).strip()


def _unlisted(page: Page, form: Handle) -> Iterator[Handle]:
    """The widgets that the form does not list. Programs that merge pages keep the widgets and drop the form."""
    widgets = (each for _, each in each_annotation(page) if raw.FPDFAnnot_GetSubtype(each) == raw.FPDF_ANNOT_WIDGET)
    return (widget for widget in widgets if raw.FPDFAnnot_GetFormFieldType(form, widget) < 0)


def _set(handle: Handle, key: bytes, value: str) -> None:
    encoded = ctypes.create_string_buffer(f"{value}\0".encode("utf-16-le"))
    raw.FPDFAnnot_SetStringValue(handle, key, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
