"""The inside of a paragraph: runs, and all that may wrap them or stand in them."""

from collections.abc import Callable, Iterable
from functools import partial

from unabridged.model import Formula, Mark, spans
from unabridged.parsers.symbol_fonts import symbol_glyph, symbol_text
from unabridged.parsers.xml import Element
from unabridged.readers.docx import fields
from unabridged.readers.docx.line import Line, Scope
from unabridged.readers.docx.markup import ALTERNATE_CONTENT, NO_CONTENT, M, R, W, child, chosen
from unabridged.readers.docx.story import CHANGE_TAGS, COMMENT, ENDNOTE, FOOTNOTE, NoteKind, is_deletion, within
from unabridged.readers.families.word.fields import external_target

Handler = Callable[[Element, Line, Scope], None]

_SYMEX = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_TEXT, _PROPERTIES = W + "t", W + "rPr"
_BOOKMARKS = {W + "bookmarkStart", W + "bookmarkEnd"}
# Soft hyphens, phonetic hints and field codes are not content, and a note's own number is given by its reference.
_UNSEEN = (NO_CONTENT - _BOOKMARKS) | {
    W + name for name in ("softHyphen", "rt", "delInstrText", "footnoteRef", "endnoteRef", "annotationRef")
}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A table has no place in a paragraph, but template engines put it there.
_ANCHORED = ("drawing", "pict", "contentPart", "subDoc", "altChunk", "tbl")


def read_inline(elements: Iterable[Element], line: Line, scope: Scope) -> None:
    for element in elements:
        tag = element.tag
        if tag not in _UNSEEN:
            HANDLERS.get(tag, _read_through)(element, line, scope)


def _read_through(element: Element, line: Line, scope: Scope) -> None:
    """Content controls, smart tags, custom XML, ruby, and whatever is unknown."""
    if element.text and element.text.strip():
        _read_text(element, line, scope)
    read_inline(element, line, scope)


def _read_run(run: Element, line: Line, scope: Scope) -> None:
    content = run[:]
    properties = content.pop(0) if content and content[0].tag == _PROPERTIES else None
    if content and (properties is not None or scope.style.affects_runs):
        scope = _in_run(line, scope, properties)
    if len(content) == 1 and content[0].tag == _TEXT:
        _read_text(content[0], line, scope)
    else:
        read_inline(content, line, scope)


def _in_run(line: Line, scope: Scope, properties: Element | None) -> Scope:
    marks, font = line.story.look(scope.style, properties)
    if not (marks or font):
        return scope
    inherited = tuple(mark for mark in scope.marks if mark not in marks) if scope.marks else ()
    return Scope(scope.style, scope.change, inherited + marks, font)


def _read_text(element: Element, line: Line, scope: Scope) -> None:
    if text := element.text:
        if "\n" in text or "\r" in text:  # only w:br breaks a line
            text = " ".join(text.replace("\r", "\n").split("\n"))
        line.write(symbol_text(text, scope.symbol_font) if scope.symbol_font else text, scope)


def _read_sign(sign: str, element: Element, line: Line, scope: Scope) -> None:
    if sign.isspace() or not fields.extend_instruction(line, sign):
        line.write(sign, scope)


def _read_symbol(namespace: str, element: Element, line: Line, scope: Scope) -> None:
    try:
        code = int(element.get(namespace + "char", ""), 16)
    except ValueError:
        code = 0
    glyph = symbol_glyph(code, element.get(namespace + "font") or scope.symbol_font)
    if not fields.extend_instruction(line, glyph):
        line.write(glyph, scope, spans.GENERATED)


def _read_change(element: Element, line: Line, scope: Scope) -> None:
    read_inline(element, line, scope._replace(change=within(scope.change, element)))


def _read_hyperlink(element: Element, line: Line, scope: Scope) -> None:
    relationship = element.get(R + "id")
    address = line.story.link_target(relationship) if relationship else ""
    if target := external_target(address, element.get(W + "anchor", "")):
        scope = scope._replace(marks=(*scope.marks, spans.link(target)))
    read_inline(element, line, scope)


def _read_simple_field(element: Element, line: Line, scope: Scope) -> None:
    fields.begin_field(line, child(element, "ffData"), element.get(W + "instr", ""))
    fields.begin_result(line)
    read_inline(element, line, scope)
    fields.end_field(line, _in_run(line, scope, child(child(element, "r"), "rPr")))


def _read_reference(kind: NoteKind, element: Element, line: Line, scope: Scope) -> None:
    # A comment on deleted text still stands.
    if kind is COMMENT or not is_deletion(scope.change):
        reference = line.story.note_reference(kind, element.get(W + "id"))
        if reference:
            line.point(Mark.NOTE, reference)


def _read_equation(element: Element, line: Line, scope: Scope) -> None:
    from unabridged.readers.families.equations.omml import equation

    for deletion in element.iter(W + "del", W + "moveFrom"):
        if removed := "".join(text.text or "" for text in deletion.iter(M + "t", W + "delText", _TEXT)):
            line.write(removed, scope._replace(change=within(scope.change, deletion)))
    if (insertion := next(element.iter(W + "ins", W + "moveTo"), None)) is not None:
        scope = scope._replace(change=within(scope.change, insertion))
    text, latex = equation(element)
    if text:
        line.write(text, scope, (Mark.MATH, latex, ""))
    elif latex and not is_deletion(scope.change):
        line.point(Mark.MATH, latex)
    for reference in element.iter(*_REFERENCES):
        _REFERENCES[str(reference.tag)](reference, line, scope)


def _read_object(element: Element, line: Line, scope: Scope) -> None:
    """An equation, or an ActiveX check box, stands in its line, and the picture of it is left out."""
    from unabridged.readers.families.drawing.drawingml import embedded_object

    if (control := child(element, "control")) is not None:
        from unabridged.readers.families.drawing.controls import switch_text

        if text := switch_text(line.story.package, line.story.part, control.get(R + "id", "")):
            return line.write(f"{text} ", scope, spans.GENERATED)
    scope = _of_a_picture(element, line, scope)
    stored = next(element.iterchildren("{*}OLEObject", W + "objectEmbed"), None)
    relationship = None if stored is None else stored.get(R + "id")
    if relationship and not is_deletion(scope.change) and spans.HIDDEN not in scope.marks:
        match embedded_object(line.story.package, line.story.part, relationship):
            case [Formula(latex=latex)]:
                return line.point(Mark.MATH, latex)
    return _anchor(element, line, scope)


def _read_lines(element: Element, line: Line, scope: Scope) -> None:
    """Displayed equations, each of which has a line to itself."""
    for equation in element:
        if equation.tag == M + "oMath" and line.length:
            line.write("\n", scope)
        read_inline([equation], line, scope)
    line.write("\n", scope)


def _read_nested_paragraph(element: Element, line: Line, scope: Scope) -> None:
    line.write("\n", scope)
    read_inline(element, line, scope)
    line.write("\n", scope)


def _read_alternatives(element: Element, line: Line, scope: Scope) -> None:
    read_inline(chosen(element), line, scope)


def _anchor(element: Element, line: Line, scope: Scope) -> None:
    line.anchored.append((element, _of_a_picture(element, line, scope)))


def _of_a_picture(element: Element, line: Line, scope: Scope) -> Scope:
    """A run that is formatted as hidden hides its picture, but the colour of its text does not."""
    if spans.HIDDEN in scope.marks:
        run = next(element.iterancestors(W + "r"), None)
        if not line.story.styles.vanishes(scope.style, child(run, "rPr")):
            return scope._replace(marks=tuple(mark for mark in scope.marks if mark != spans.HIDDEN))
    return scope


_REFERENCES = {f"{W}{kind.name}Reference": partial(_read_reference, kind) for kind in (FOOTNOTE, ENDNOTE, COMMENT)}
HANDLERS: dict[object, Handler] = {
    W + "r": _read_run,
    _TEXT: _read_text,
    W + "delText": _read_text,
    W + "sym": partial(_read_symbol, W),
    _SYMEX + "symEx": partial(_read_symbol, _SYMEX),
    W + "hyperlink": _read_hyperlink,
    W + "fldSimple": _read_simple_field,
    W + "fldChar": fields.read_field_character,
    W + "instrText": fields.read_instruction,
    W + "object": _read_object,
    W + "p": _read_nested_paragraph,
    M + "oMath": _read_equation,
    M + "oMathPara": _read_lines,
    ALTERNATE_CONTENT: _read_alternatives,
}
HANDLERS.update(_REFERENCES.items())
HANDLERS.update((tag, fields.read_bookmark) for tag in _BOOKMARKS)
HANDLERS.update((W + name, partial(_read_sign, sign)) for name, sign in _SIGNS.items())
HANDLERS.update((W + name, _anchor) for name in _ANCHORED)
HANDLERS.update((tag, _read_change) for tag in CHANGE_TAGS)
