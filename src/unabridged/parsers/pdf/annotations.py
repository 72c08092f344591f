"""What lies on top of a page (ISO 32000-1, 12.5), form fields included, as plain values."""

import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from unabridged.model import Rectangle
from unabridged.parsers.pdf import Pdf, appearances, forms, optional
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.files import name_of
from unabridged.parsers.pdf.forms import annotation_at, string
from unabridged.parsers.pdf.library import Handle, raw, wide_string
from unabridged.parsers.pdf.markup import bounds_of, is_hidden, quadrilaterals
from unabridged.parsers.pdf.page import Page

# A link's text describes it for screen readers, and a pop-up is the window of another annotation.
_NO_CONTENT = frozenset({raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_PRINTERMARK, raw.FPDF_ANNOT_TRAPNET})
SWITCHES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
# 12.7.4: the flags of fields.
_PASSWORD, _PUSH_BUTTON, _COMB = 1 << 13, 1 << 16, 1 << 24

#: Gives the page in the form environment, and its form. Few pages need them.
_Viewer = Callable[[], tuple[Page, Handle]]


class Annotation(NamedTuple):
    subtype: int  # an FPDF_ANNOT constant
    box: Rectangle
    hidden: bool
    text: str
    author: str
    is_reply: bool
    #: The FPDF_PAGEOBJ types in its appearance. Empty when it has `text`.
    drawn: frozenset[int]
    #: The name of the file that it pins to the page, if any.
    attachment: str
    #: Where the text lies that it highlights, underlines or strikes out.
    covered: list[Bounds]


class Field(NamedTuple):
    kind: int  # an FPDF_FORMFIELD constant
    box: Rectangle
    hidden: bool
    name: str
    #: What was typed or chosen, as it is shown. Empty for a button and a check box.
    text: str = ""
    #: What a check box or radio button stands for, when it is on.
    state: str = ""
    signed: bool = False
    #: Whether this is a stored value that the field's appearance does not show.
    disputed: bool = False
    #: Whether its value is only drawn, in glyphs of no known meaning.
    illegible: bool = False


def annotations(pdf: Pdf, page: Page) -> list[Annotation | Field]:
    found: list[Annotation | Field] = []
    with ExitStack() as stack:
        viewer = cache(lambda: stack.enter_context(forms.opened(pdf, page.index)))
        for index in range(raw.FPDFPage_GetAnnotCount(page.handle)):
            with annotation_at(page, index) as handle:
                subtype = raw.FPDFAnnot_GetSubtype(handle)
                if not handle or subtype in _NO_CONTENT:
                    continue
                box = page.shown(*bounds_of(handle))
                hidden = is_hidden(handle) or optional.is_off(pdf, handle, page.index, index)
                if subtype == raw.FPDF_ANNOT_WIDGET:
                    found += _fields(handle, index, pdf.form(), viewer, box, hidden or not page.share(box))
                else:
                    found.append(_annotation(handle, subtype, box, hidden))
    return found


def places(page: Page, subtypes: Collection[int]) -> list[Bounds]:
    """Of the annotations of some kinds that are not hidden."""
    found = []
    for index in range(raw.FPDFPage_GetAnnotCount(page.handle)):
        with annotation_at(page, index) as handle:
            if raw.FPDFAnnot_GetSubtype(handle) in subtypes and not is_hidden(handle):
                found.append(bounds_of(handle))
    return found


def _annotation(handle: Handle, subtype: int, box: Rectangle, hidden: bool) -> Annotation:
    text = string(handle, b"Contents") or _plain(string(handle, b"RC"))
    file = raw.FPDFAnnot_GetFileAttachment(handle)
    kinds, shown, _ = appearances.read(handle)
    # What a note or an attached file draws is an icon.
    if shown and not file and subtype != raw.FPDF_ANNOT_TEXT and not appearances.spells(shown, text):
        text = text if shown in text else f"{shown}\n{text}".strip()
    return Annotation(
        subtype,
        box,
        hidden,
        text,
        string(handle, b"T"),
        bool(raw.FPDFAnnot_HasKey(handle, b"IRT")),
        frozenset() if text else kinds,
        name_of(file) if file else "",
        list(quadrilaterals(handle)),
    )


def _fields(widget: Handle, index: int, form: Handle, viewer: _Viewer, box: Rectangle, hidden: bool) -> list[Field]:
    """The field as it is shown, and after it a stored value that says otherwise."""
    if raw.FPDFAnnot_GetFormFieldType(form, widget) >= 0:
        field, flags, has_format = _stored(widget, form, box, hidden)
    else:
        page, form = viewer()
        with annotation_at(page, index) as listed:
            field, flags, has_format = _stored(listed, form, box, hidden)
    # The appearance of a list holds all of its options.
    if field.kind in (*SWITCHES, raw.FPDF_FORMFIELD_LISTBOX) or flags & _PUSH_BUTTON:
        return [field]
    _, shown, illegible = appearances.read(widget)
    shown, value = shown.replace(" ", "") if flags & _COMB else shown, field.text
    if flags & _PASSWORD:
        return [field._replace(text=shown or "•" * len(value))]
    if not value.strip():
        return [field._replace(text=shown, illegible=illegible and not field.signed)]
    if illegible or (shown and appearances.spells(shown, value)) or _is_redrawn(widget, index, viewer):
        return [field]
    if not shown:
        return [field._replace(disputed=not hidden)]
    if has_format or appearances.formats(shown, value):
        return [field._replace(text=shown)]
    return [field._replace(text=shown), field._replace(hidden=True, disputed=not hidden)]


def _stored(widget: Handle, form: Handle, box: Rectangle, hidden: bool) -> tuple[Field, int, bool]:
    """The field by its dictionaries alone, its flags, and whether a script formats its value."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    field = Field(kind, box, hidden, forms.field_name(widget, form))
    value = wide_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in SWITCHES:
        # The widgets of a group share its value, and each one's appearance state says whether it is on (12.7.4.2).
        if (shown := string(widget, b"AS")) != "Off":
            state = (shown or string(widget, b"V")) if value in ("", "Off") else value
            field = field._replace(state="" if state == "Off" else state)
    elif kind == raw.FPDF_FORMFIELD_SIGNATURE:
        field = field._replace(signed=bool(raw.FPDFAnnot_HasKey(widget, b"V")))
    elif kind != raw.FPDF_FORMFIELD_PUSHBUTTON:
        # pdfium gives all fields of one name the first one's value.
        field = field._replace(text=_chosen(widget, form) or string(widget, b"V") or value)
    script = wide_string(raw.FPDFAnnot_GetFormAdditionalActionJavaScript, form, widget, raw.FPDF_ANNOT_AACTION_FORMAT)
    return field, raw.FPDFAnnot_GetFormFieldFlags(form, widget), bool(script)


def _is_redrawn(widget: Handle, index: int, viewer: _Viewer) -> bool:
    """Whether a viewer makes its appearance from its value: it has none, or the form says NeedAppearances (12.7.2)."""
    if not raw.FPDFAnnot_HasKey(widget, b"AP"):
        return True
    with annotation_at(viewer()[0], index) as viewed:
        return _appearance_stream(viewed) != _appearance_stream(widget)


def _appearance_stream(handle: Handle) -> str:
    return wide_string(raw.FPDFAnnot_GetAP, handle, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)


def _chosen(handle: Handle, form: Handle) -> str:
    """The options of a list that are selected, as they are shown. The field's value holds one code only."""
    options = range(raw.FPDFAnnot_GetOptionCount(form, handle))
    selected = (option for option in options if raw.FPDFAnnot_IsOptionSelected(form, handle, option))
    return ", ".join(wide_string(raw.FPDFAnnot_GetOptionLabel, form, handle, option) for option in selected)


def _plain(rich_text: str) -> str:
    """12.7.3.4: rich text is a small subset of XHTML."""
    if not rich_text:
        return ""

    import html

    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"</p>|<br\s*/>", "\n", rich_text))).strip()
