"""Reads the inside of a paragraph: runs, links, fields, tracked changes and equations.

`HANDLERS` has a function for each element. A field (ECMA-376 Part 1, 17.16.2) gives its result, not its instruction.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from unabridged.model import Formula, Mark, spans
from unabridged.parsers.symbol_fonts import symbol_glyph, symbol_text
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import (
    ALTERNATE_CONTENT,
    NO_CONTENT,
    VAL,
    M,
    R,
    W,
    child,
    chosen_branch,
    integer,
    is_on,
    value,
)
from unabridged.readers.docx.story import (
    CHANGE_TAGS,
    COMMENT,
    ENDNOTE,
    FOOTNOTE,
    Change,
    Field,
    NoteKind,
    Story,
    change_within,
    is_deletion,
)
from unabridged.readers.docx.styles import Style
from unabridged.readers.families.word.fields import external_target, link_of, parse_instruction, shown_text

_SYMEX = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_TEXT, _PROPERTIES = W + "t", W + "rPr"
_BOOKMARKS = {W + "bookmarkStart", W + "bookmarkEnd"}
# Soft hyphens, phonetic hints and field codes are not content, and a note's own number is given by its reference.
_UNSEEN = (NO_CONTENT - _BOOKMARKS) | {
    W + name for name in ("softHyphen", "rt", "delInstrText", "footnoteRef", "endnoteRef", "annotationRef")
}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A table has no place in a paragraph, but template engines put it there.
_ANCHORED = ("drawing", "pict", "contentPart", "subDoc", "altChunk", "tbl")


class InlineContext(NamedTuple):
    """The style, tracked change and marks that content inherits from the elements around it."""

    style: Style  # the paragraph's
    change: Change | None = None
    marks: tuple[spans.Style, ...] = ()
    symbol_font: str = ""


class ParagraphBuilder(spans.TextBuilder):
    """Collects one paragraph's text and spans, and the drawings that are anchored in it."""

    __slots__ = ("anchored", "main_run", "story")

    def __init__(self, story: Story) -> None:
        super().__init__()
        self.story = story
        #: The properties of the run that gives the paragraph its appearance.
        self.main_run: Element | None = None
        #: Drawings and the like, which follow the paragraph as blocks.
        self.anchored: list[tuple[Element, InlineContext]] = []

    def write(self, text: str, context: InlineContext, *extra: spans.Style) -> None:
        marks = context.marks + extra
        if fields := self.story.fields:
            fields[-1].has_result = True
            if link := fields[-1].link:
                marks = (*(mark for mark in marks if mark[0] is not Mark.LINK), link)
        change = context.change
        if change is None:
            self.add(text, marks)
        elif change.mark is Mark.INSERTED:
            self.add(text, (*marks, (Mark.INSERTED, "", change.author)))
        elif text and spans.GENERATED not in extra:
            self.point(Mark.DELETED, text, change.author)


def _read_field_character(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    step = element.get(W + "fldCharType")
    if step == "begin":
        _begin_field(line, child(element, "ffData"))
    elif step == "separate":
        _begin_result(line)
    elif step == "end":
        _end_field(line, context)


def _read_instruction(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    if not _extend_instruction(line, element.text or ""):  # 17.16.23: outside an instruction it is ordinary text
        line.write(element.text or "", context, spans.GENERATED)


def _extend_instruction(line: ParagraphBuilder, text: str) -> bool:
    """Adds `text` to the open field instruction, if there is one. A nested field's result is part of it."""
    for field in reversed(line.story.fields[-2:]):
        if not field.in_result:
            field.code.append(text)
            return True
    return False


def _begin_field(line: ParagraphBuilder, form: Element | None = None, code: str = "") -> None:
    fields = line.story.fields
    fields.append(Field(form, code, fields[-1].link if fields else None))


def _begin_result(line: ParagraphBuilder) -> None:
    if fields := line.story.fields:
        field = fields[-1]
        if not field.in_result and (target := link_of("".join(field.code))):
            field.link = spans.link(target)
        field.in_result = True


def _end_field(line: ParagraphBuilder, context: InlineContext) -> None:
    fields = line.story.fields
    if not fields:
        return
    field = fields.pop()
    if fields and not fields[-1].in_result:
        return
    numbers, code, is_deleted = line.story.numbers, "".join(field.code), is_deletion(context.change)
    if field.has_result:
        if fields:
            fields[-1].has_result = True
        if not is_deleted:
            numbers.stored(line, code)
    elif not is_deleted:
        instruction = parse_instruction(code)
        if text := numbers.placeholder(line, instruction) or _form_state(field.form) or shown_text(instruction):
            line.write(text, context, spans.GENERATED)


def _read_bookmark(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    story = line.story
    if story.numbers.finds_bookmarks:
        if name := element.get(W + "name"):
            story.bookmark_names[element.get(W + "id")] = name
            story.numbers.start_bookmark(line, name)
        else:
            story.numbers.end_bookmark(line, story.bookmark_names.get(element.get(W + "id"), ""))


def _form_state(form: Element | None) -> str:
    if (box := child(form, "checkBox")) is not None:
        checked = child(box, "checked")
        return "☒" if is_on(child(box, "default") if checked is None else checked) else "☐"
    if (menu := child(form, "ddList")) is not None:
        entries = dict(enumerate(entry.get(VAL, "") for entry in menu.iterchildren(W + "listEntry")))
        return entries.get(integer(value(menu, "result") or value(menu, "default"), 0), "")
    return ""


Handler = Callable[[Element, ParagraphBuilder, InlineContext], None]


def read_inline(elements: Iterable[Element], line: ParagraphBuilder, context: InlineContext) -> None:
    for element in elements:
        tag = element.tag
        if tag not in _UNSEEN:
            HANDLERS.get(tag, _read_through)(element, line, context)


def _read_through(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    """Reads the content of a wrapper: a content control, smart tag, custom XML, ruby or unknown element."""
    if element.text and element.text.strip():
        _read_text(element, line, context)
    read_inline(element, line, context)


def _read_run(run: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    content = run[:]
    properties = content.pop(0) if content and content[0].tag == _PROPERTIES else None
    if content and (properties is not None or context.style.affects_runs):
        context = _in_run(line, context, properties)
    start = line.length
    if len(content) == 1 and content[0].tag == _TEXT:
        _read_text(content[0], line, context)
    else:
        read_inline(content, line, context)
    if line.is_main_run(line.length - start):
        line.main_run = properties


def _in_run(line: ParagraphBuilder, context: InlineContext, properties: Element | None) -> InlineContext:
    marks, font = line.story.text_style(context.style, properties)
    if not (marks or font):
        return context
    inherited = tuple(mark for mark in context.marks if mark not in marks) if context.marks else ()
    return InlineContext(context.style, context.change, inherited + marks, font)


def _read_text(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    if text := element.text:
        if "\n" in text or "\r" in text:  # only w:br breaks a line
            text = " ".join(text.replace("\r", "\n").split("\n"))
        line.write(symbol_text(text, context.symbol_font) if context.symbol_font else text, context)


def _read_character(sign: str, element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    if sign == "\n" and element.get(W + "type") == "page":
        line.story.has_page_break = True
    if sign.isspace() or not _extend_instruction(line, sign):
        line.write(sign, context)


def _read_symbol(namespace: str, element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    try:
        code = int(element.get(namespace + "char", ""), 16)
    except ValueError:
        code = 0
    glyph = symbol_glyph(code, element.get(namespace + "font") or context.symbol_font)
    if not _extend_instruction(line, glyph):
        line.write(glyph, context, spans.GENERATED)


def _read_change(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    read_inline(element, line, context._replace(change=change_within(context.change, element)))


def _read_hyperlink(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    relationship = element.get(R + "id")
    address = line.story.link_target(relationship) if relationship else ""
    if target := external_target(address, element.get(W + "anchor", "")):
        context = context._replace(marks=(*context.marks, spans.link(target)))
    read_inline(element, line, context)


def _read_simple_field(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    _begin_field(line, child(element, "ffData"), element.get(W + "instr", ""))
    _begin_result(line)
    read_inline(element, line, context)
    _end_field(line, _in_run(line, context, child(child(element, "r"), "rPr")))


def _read_reference(kind: NoteKind, element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    # A comment on deleted text still stands.
    if kind is COMMENT or not is_deletion(context.change):
        reference = line.story.note_reference(kind, element.get(W + "id"))
        if reference:
            line.point(Mark.NOTE, reference)


def _read_equation(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    from unabridged.readers.families.equations.omml import equation

    for deletion in element.iter(W + "del", W + "moveFrom"):
        if removed := "".join(text.text or "" for text in deletion.iter(M + "t", W + "delText", _TEXT)):
            line.write(removed, context._replace(change=change_within(context.change, deletion)))
    if (insertion := next(element.iter(W + "ins", W + "moveTo"), None)) is not None:
        context = context._replace(change=change_within(context.change, insertion))
    text, latex = equation(element)
    if text:
        line.write(text, context, (Mark.MATH, latex, ""))
    elif latex and not is_deletion(context.change):
        line.point(Mark.MATH, latex)
    for reference in element.iter(*_REFERENCES):
        _REFERENCES[str(reference.tag)](reference, line, context)


def _read_object(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    """Reads a w:object. An equation or ActiveX check box goes inline without its picture, and others are anchored."""
    from unabridged.readers.families.drawing.files import embedded_object

    if (control := child(element, "control")) is not None:
        from unabridged.readers.families.drawing.controls import switch_text

        if text := switch_text(line.story.package, line.story.part, control.get(R + "id", "")):
            return line.write(f"{text} ", context, spans.GENERATED)
    context = _picture_context(element, line, context)
    stored = next(element.iterchildren("{*}OLEObject", W + "objectEmbed"), None)
    relationship = None if stored is None else stored.get(R + "id")
    if relationship and not is_deletion(context.change) and spans.HIDDEN not in context.marks:
        match embedded_object(line.story.package, line.story.part, relationship):
            case [Formula(latex=latex)]:
                return line.point(Mark.MATH, latex)
    return _anchor(element, line, context)


def _read_lines(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    for equation in element:
        if equation.tag == M + "oMath" and line.length:
            line.write("\n", context)
        read_inline([equation], line, context)
    line.write("\n", context)


def _read_nested_paragraph(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    line.write("\n", context)
    read_inline(element, line, context)
    line.write("\n", context)


def _read_alternatives(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    read_inline(chosen_branch(element), line, context)


def _anchor(element: Element, line: ParagraphBuilder, context: InlineContext) -> None:
    line.anchored.append((element, _picture_context(element, line, context)))


def _picture_context(element: Element, line: ParagraphBuilder, context: InlineContext) -> InlineContext:
    """The context for a picture. Hidden text hides it, but text that only has its background's colour does not."""
    if spans.HIDDEN in context.marks:
        run = next(element.iterancestors(W + "r"), None)
        if not line.story.styles.is_hidden_text(context.style, child(run, "rPr")):
            return context._replace(marks=tuple(mark for mark in context.marks if mark != spans.HIDDEN))
    return context


_REFERENCES = {f"{W}{kind.name}Reference": partial(_read_reference, kind) for kind in (FOOTNOTE, ENDNOTE, COMMENT)}
HANDLERS: dict[object, Handler] = {
    W + "r": _read_run,
    _TEXT: _read_text,
    W + "delText": _read_text,
    W + "sym": partial(_read_symbol, W),
    _SYMEX + "symEx": partial(_read_symbol, _SYMEX),
    W + "hyperlink": _read_hyperlink,
    W + "fldSimple": _read_simple_field,
    W + "fldChar": _read_field_character,
    W + "instrText": _read_instruction,
    W + "object": _read_object,
    W + "p": _read_nested_paragraph,
    M + "oMath": _read_equation,
    M + "oMathPara": _read_lines,
    ALTERNATE_CONTENT: _read_alternatives,
}
HANDLERS.update(_REFERENCES.items())
HANDLERS.update((tag, _read_bookmark) for tag in _BOOKMARKS)
HANDLERS.update((W + name, partial(_read_character, sign)) for name, sign in _CHARACTERS.items())
HANDLERS.update((W + name, _anchor) for name in _ANCHORED)
HANDLERS.update((tag, _read_change) for tag in CHANGE_TAGS)
