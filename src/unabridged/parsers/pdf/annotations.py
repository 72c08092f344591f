"""What lies on top of a page (ISO 32000-1, 12.5), form fields included, as plain values."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from unabridged.model import Rectangle
from unabridged.parsers.pdf import Pdf, forms, optional_content
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.files import name_of
from unabridged.parsers.pdf.forms import annotation_at, each_annotation, string
from unabridged.parsers.pdf.library import Handle, raw, wide_string, without_surrogates
from unabridged.parsers.pdf.markup import bounds_of, is_hidden, quadrilaterals
from unabridged.parsers.pdf.page import Page, by_type

# A link's text describes it for screen readers, and a pop-up is the visible area of another annotation.
_NO_CONTENT = frozenset({raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_PRINTERMARK, raw.FPDF_ANNOT_TRAPNET})
SWITCHES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
# 12.7.4: the flags of fields.
_PASSWORD, _PUSH_BUTTON, _COMB = 1 << 13, 1 << 16, 1 << 24

#: Gives the page in the form environment, and its form. Few pages need them.
_Viewer = Callable[[], tuple[Page, Handle]]


class Annotation(NamedTuple):
    """An annotation that is no form field: a comment, a marking, a stamp or a pinned file."""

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
    """A form field's widget, and its value."""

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
    """The page's annotations and form fields, but for links and others without content."""
    found: list[Annotation | Field] = []
    with ExitStack() as stack:
        viewer = cache(lambda: stack.enter_context(forms.opened(pdf, page.index)))
        for index, handle in each_annotation(page):
            subtype = raw.FPDFAnnot_GetSubtype(handle)
            if not handle or subtype in _NO_CONTENT:
                continue
            box = page.shown(*bounds_of(handle))
            hidden = is_hidden(handle) or optional_content.is_off(pdf, handle, page.index, index)
            if subtype == raw.FPDF_ANNOT_WIDGET:
                found += _fields(handle, index, pdf.form(), viewer, box, hidden or not page.share(box))
            else:
                found.append(_annotation(handle, subtype, box, hidden))
    return found


def places(page: Page, subtypes: Collection[int]) -> list[Bounds]:
    """The bounds of the annotations of some subtypes that are not hidden."""
    chosen = (handle for _, handle in each_annotation(page) if raw.FPDFAnnot_GetSubtype(handle) in subtypes)
    return [bounds_of(handle) for handle in chosen if not is_hidden(handle)]


def _annotation(handle: Handle, subtype: int, box: Rectangle, hidden: bool) -> Annotation:
    text = string(handle, b"Contents") or _plain(string(handle, b"RC"))
    file = raw.FPDFAnnot_GetFileAttachment(handle)
    kinds, shown, _ = _appearance(handle)
    # What a note or an attached file draws is an icon.
    if shown and not file and subtype != raw.FPDF_ANNOT_TEXT and not _spells(shown, text):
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
    _, shown, illegible = _appearance(widget)
    shown, value = shown.replace(" ", "") if flags & _COMB else shown, field.text
    if flags & _PASSWORD:
        return [field._replace(text=shown or "•" * len(value))]
    if not value.strip():
        return [field._replace(text=shown, illegible=illegible and not field.signed)]
    if illegible or (shown and _spells(shown, value)) or _is_redrawn(widget, index, viewer):
        return [field]
    if not shown:
        return [field._replace(disputed=not hidden)]
    if has_format or _formats(shown, value):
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
    """The plain text of rich text, which is a small subset of XHTML (12.7.3.4)."""
    if not rich_text:
        return ""

    import html

    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"</p>|<br\s*/>", "\n", rich_text))).strip()


# The words in an appearance, and how they compare with the stored text.

#: An appearance may hold only the lines of a long value that fit. A shorter part of a value is another value.
_LEAST_EXCERPT = 20
#: pdfium's code for a hyphen at the end of a line.
_HYPHEN = "\x02"
_NO_LETTER = re.compile(r"[\W_]+")
_NO_ASCII_LETTER = re.compile("[^0-9A-Za-z]+")
_ZERO_DECIMALS = re.compile(r"[.,](\d{0,9}?)0{1,9}\b(?![.,]\d)")


class _Appearance(NamedTuple):
    """What an annotation's appearance stream draws (ISO 32000-1, 12.5.5)."""

    #: The FPDF_PAGEOBJ types that it draws.
    kinds: frozenset[int]
    text: str
    #: Whether it draws glyphs of no known meaning. It then has no `text`.
    illegible: bool


def _appearance(annotation: Handle) -> _Appearance:
    objects = [raw.FPDFAnnot_GetObject(annotation, at) for at in range(raw.FPDFAnnot_GetObjectCount(annotation))]
    kinds = frozenset(by_type(objects))
    text = _text_of(objects) if raw.FPDF_PAGEOBJ_TEXT in kinds else ""
    return _Appearance(kinds, text or "", text is None)


def _text_of(objects: Sequence[Handle]) -> str | None:
    """The text that some objects draw; None if a glyph has no known meaning.

    pdfium reads text only from a page, so an empty one borrows the objects. Removing one gives up its ownership.
    """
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


def _spells(shown: str, stored: str) -> bool:
    """Whether `shown` is `stored`, but for its spacing, the lines that do not fit, and letters that its font lacks."""
    shown, stored = ("".join(unicodedata.normalize("NFKC", text).split()) for text in (shown, stored))
    if shown == stored or (len(shown) >= _LEAST_EXCERPT and shown in stored):
        return True
    strays = [letter for letter in set(shown) - set(stored) if letter > "\xff" and letter.isalnum()]
    same_ascii = _NO_ASCII_LETTER.sub("", shown) == _NO_ASCII_LETTER.sub("", stored)
    return same_ascii and not strays and any(letter.isalpha() and not letter.isascii() for letter in stored)


def _formats(shown: str, stored: str) -> bool:
    """Whether `shown` is `stored` in a format, as "$1,200.50" is "1200.5"."""
    return not _letters(shown).isdisjoint(_letters(stored))


def _letters(text: str) -> set[str]:
    return {_NO_LETTER.sub("", form).casefold() for form in (text, _ZERO_DECIMALS.sub(r"\1", text))}
