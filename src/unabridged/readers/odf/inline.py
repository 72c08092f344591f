"""The content of a paragraph (6 and 7): white space, spans, links, fields, notes and tracked changes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from unabridged.model import Block, Formula, Mark, Role, Span, Text, spans
from unabridged.parsers.odf import DRAW, HREF, OFFICE, SHAPES, STYLE, SVG, TABLE, TEXT, integer
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.word.fields import Instruction
from unabridged.readers.odf.controls import control_text, field_text
from unabridged.readers.odf.story import Story
from unabridged.readers.odf.styles import PLAIN, Style

_WHITE_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
#: More spaces in a row than any line has room for.
_MOST_SPACES = 256
_FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"
#: Numbers that are worked out afresh, phonetic hints, and code.
_NO_CONTENT = frozenset(
    {TEXT + "number", TEXT + "ruby-text", TEXT + "script", OFFICE + "event-listeners", SVG + "title", SVG + "desc"}
)
_BLOCKS = (TEXT + "p", TEXT + "h", TEXT + "list", TABLE + "table")
_NUMBER_FORMATS = {"I": "ROMAN", "i": "roman", "A": "ALPHABETIC", "a": "alphabetic"}
#: 19.860: the formats of a reference that give its paragraph's number.
_REFERENCE_SWITCHES = {"number": "r", "number-no-superior": "n", "number-all-superior": "w"}


class InlineContext(NamedTuple):
    """The style and marks that text inherits from the elements around it."""

    style: Style
    marks: tuple[spans.Style, ...] = ()


class Anchor(NamedTuple):
    """A shape in a paragraph, and what the text around it is."""

    element: Element
    is_deleted: bool
    is_hidden: bool


class ParagraphBuilder(spans.TextBuilder):
    """Collects one paragraph's text and spans, and what is anchored in it."""

    __slots__ = ("after_space", "anchored", "hidden", "main_run", "paragraph", "story")

    def __init__(self, story: Story, paragraph: Element) -> None:
        super().__init__()
        self.paragraph = paragraph
        self.story = story
        #: What follows the paragraph as blocks: shapes, and what a deletion holds beside text.
        self.anchored: list[Anchor | Block] = []
        #: The style of the run that gives the paragraph its appearance.
        self.main_run: Style | None = None
        self.hidden = False
        self.after_space = True

    def read(self, parent: Element, context: InlineContext) -> None:
        if parent.text:
            self._characters(parent.text, context)
        for element in parent:
            tag = tag_of(element)
            if handler := _HANDLERS.get(tag):
                handler(self, element, context)
            elif tag.startswith(SHAPES) or tag in _BLOCKS:
                self.anchor(element, context)
            elif tag not in _NO_CONTENT:
                self.read(element, context)  # a field holds its last result
            if element.tail:
                self._characters(element.tail, context)

    def anchor(self, element: Element, context: InlineContext) -> None:
        changes = self.story.open_changes
        is_deleted = bool(changes) and next(reversed(changes.values())).deletes
        self.anchored.append(Anchor(element, is_deleted, spans.HIDDEN in context.style.marks + context.marks))

    def finish(self) -> tuple[str, list[Span]]:
        text, marks = self.text, self.spans
        if self.after_space and text.endswith(" "):
            text, end = text[:-1], len(text) - 1
            marks = [s._replace(start=min(s.start, end), end=min(s.end, end)) for s in marks if s[:2] != (end, end + 1)]
        if self.hidden and text:
            marks = [*(span for span in marks if span.mark is not Mark.HIDDEN), Span(0, len(text), Mark.HIDDEN)]
        return text, marks

    def write(self, text: str, context: InlineContext, *extra: spans.Style) -> None:
        marks = context.style.marks + context.marks + extra
        is_invisible = context.style.is_invisible
        if is_invisible is not False and spans.HIDDEN not in marks:
            marks += (spans.HIDDEN,) if is_invisible or self.story.is_on_white(self.paragraph) else ()
        if changes := self.story.open_changes:
            change = next(reversed(changes.values()))
            if change.deletes:
                self.point(Mark.DELETED, text, change.author)
                return
            marks += ((Mark.INSERTED, "", change.author),)
        self.after_space = False
        self.add(text, marks)
        if self.is_main_run(len(text)):
            self.main_run = context.style

    def _characters(self, text: str, context: InlineContext) -> None:
        """Adds text. White space collapses, even across elements, and is dropped at a paragraph's ends (6.1.2)."""
        if "  " in text or not text.isprintable():
            text = _WHITE_SPACE.sub(" ", text).replace("\xad", "")
        if self.after_space:
            text = text.removeprefix(" ")
        if text:
            self.write(symbol_text(text, font) if (font := context.style.symbol_font) else text, context)
            self.after_space = text[-1] == " "


def _span(line: ParagraphBuilder, span: Element, context: InlineContext) -> None:
    styles, style = line.story.styles, context.style
    for name in (*span.get(TEXT + "class-names", "").split(), span.get(TEXT + "style-name")):
        style = styles.within(style, styles.get("text", name))
    line.read(span, InlineContext(style, context.marks))


def _link(line: ParagraphBuilder, link: Element, context: InlineContext) -> None:
    target = link_target(link, line.story)
    line.read(link, InlineContext(context.style, (spans.link(target),)) if target else context)


def link_target(link: Element, story: Story) -> str:
    """Where a link leads. Empty for a place in the document that has no address."""
    target = link.get(HREF, "")
    if not target.startswith("#"):
        # Part 2, 3.7: a package counts as a folder, so a file beside it is written with one more step up.
        return target.removeprefix("../") if story.objects.file.archive else target
    if target[1:] in story.link_targets:
        return "#" + story.link_targets[target[1:]]
    sheet, _, cell = target[1:].lstrip("$").rpartition(".")
    sheet = sheet.strip("'")
    return f"#{sheet}!{cell.replace('$', '')}" if sheet in story.link_targets else ""


def _note(line: ParagraphBuilder, note: Element, context: InlineContext) -> None:
    if ref := line.story.refs.get(note):
        line.point(Mark.NOTE, ref)
    elif ref is None and len(note):
        line.anchor(note, context)


def _deletion(line: ParagraphBuilder, mark: Element, context: InlineContext) -> None:
    story, id = line.story, mark.get(TEXT + "change-id", "")
    change = story.changes.get(id)
    if change is None or id in story.emitted_deletions:
        return
    story.emitted_deletions.add(id)
    blocks = story.detached_blocks(change.element, "text/tracked-changes")
    texts = [block for block in blocks if isinstance(block, Text)]
    deleted = [block.text + "".join(s.value for s in block.spans if s.mark is Mark.DELETED) for block in texts]
    if text := "¶".join(deleted) or "¶" * (len(change.element.findall(TEXT + "p")) > 1):
        line.point(Mark.DELETED, text, change.author)
    for block in blocks:
        if not isinstance(block, Text):
            block.role = Role.DELETED
            line.anchored.append(block)


def _frame(line: ParagraphBuilder, frame: Element, context: InlineContext) -> None:
    """Reads a frame. An equation goes inline, and anything else is anchored."""
    formula: Formula | None = None
    if len(frame) and frame[0].tag == DRAW + "object":
        formula = line.story.objects.formula(frame[0])
    if formula is None:
        line.anchor(frame, context)
    else:
        line.write(formula.text, InlineContext(PLAIN), (Mark.MATH, formula.latex, ""))


def _hidden_text(line: ParagraphBuilder, field: Element, context: InlineContext) -> None:
    if field.text:
        is_hidden = field.get(TEXT + "is-hidden") == "true"
        line.read(field, InlineContext(context.style, (*context.marks, spans.HIDDEN)) if is_hidden else context)
    else:
        line.write(field.get(TEXT + "string-value", ""), context, spans.HIDDEN)


def _hidden_paragraph(line: ParagraphBuilder, field: Element, context: InlineContext) -> None:
    line.hidden = line.hidden or field.get(TEXT + "is-hidden") == "true"
    line.read(field, context)


def _sequence(line: ParagraphBuilder, field: Element, context: InlineContext) -> None:
    """Reads a sequence number (7.4.13). One that stores no text is computed as Word's SEQ field is."""
    story, name, start = line.story, field.get(TEXT + "name", ""), line.length
    level, separator = story.sequences.get(name, (0, "."))
    formula = field.get(TEXT + "formula", "").rpartition(":")[2].replace(" ", "")
    switches = {"s": str(level)} | ({"r": formula} if formula.isdecimal() else {"c": ""} if formula == name else {})
    is_known = formula.isdecimal() or re.fullmatch(r"[^-+*/]*(?:\+1)?", formula)
    sequence = Instruction("SEQ", [name] if is_known else [], switches, "")
    if field.text or len(field):
        story.numbers.count(line, sequence)
        line.read(field, context)
    else:
        if level:
            _write_field(line, Instruction("STYLEREF", [str(level)], {"s": ""}, ""), context)
            line.write(separator, context, spans.GENERATED)
        _write_field(
            line, sequence._replace(rest="\\* " + _NUMBER_FORMATS.get(field.get(STYLE + "num-format", ""), "")), context
        )
    if target := field.get(TEXT + "ref-name"):
        for format, at in (("value", start), ("category-and-value", 0), ("text", 0)):
            story.numbers.start_bookmark(line, f"{target}/{format}", at)
            story.numbers.end_bookmark(line, f"{target}/{format}", to_the_end=format == "text")


def _reference(line: ParagraphBuilder, field: Element, context: InlineContext) -> None:
    """Reads a cross-reference (7.7). One that stores no text is computed as Word's REF field is."""
    if field.text or len(field):
        line.read(field, context)
        return
    name, format = field.get(TEXT + "ref-name", ""), field.get(TEXT + "reference-format", "text")
    if field.tag == TEXT + "sequence-ref" and format != "page":
        _write_field(line, Instruction("REF", [f"{name}/{format}"], {}, ""), context)
    elif format != "page":
        _write_field(
            line,
            Instruction("REF", [name], {} if format == "text" else {_REFERENCE_SWITCHES.get(format, "p"): ""}, ""),
            context,
        )


def _write_field(line: ParagraphBuilder, field: Instruction, context: InlineContext) -> None:
    changes = line.story.open_changes
    if not (changes and next(reversed(changes.values())).deletes):
        line.write(line.story.numbers.placeholder(line, field), context, spans.GENERATED)


def _bookmark(line: ParagraphBuilder, mark: Element, context: InlineContext) -> None:
    numbers, name, tag = line.story.numbers, mark.get(TEXT + "name", ""), tag_of(mark)
    if not tag.endswith("-end"):
        numbers.start_bookmark(line, name)
    if not tag.endswith("-start"):
        numbers.end_bookmark(line, name)
    line.read(mark, context)


def _control(line: ParagraphBuilder, shape: Element, context: InlineContext) -> None:
    sign, text = control_text(line.story.controls, shape)
    if (sign or text) and line.length and not line.after_space:
        line.write(" ", context)
    line.write(sign, context, spans.GENERATED)
    line.write(text, context)


def spaces(element: Element) -> str:
    """What a text:s stands for (6.1.3)."""
    return " " * min(integer(element.get(TEXT + "c")), _MOST_SPACES)


def _spaces(line: ParagraphBuilder, element: Element, context: InlineContext) -> None:
    line.write(spaces(element), context)
    line.read(element, context)


_HANDLERS: dict[str, Callable[[ParagraphBuilder, Element, InlineContext], None]] = {
    TEXT + "span": _span,
    TEXT + "a": _link,
    TEXT + "s": _spaces,
    TEXT + "tab": lambda line, element, context: line.write("\t", context),
    TEXT + "line-break": lambda line, element, context: line.write("\n", context),
    TEXT + "note": _note,
    OFFICE + "annotation": _note,
    OFFICE + "annotation-end": _note,
    TEXT + "change": _deletion,
    TEXT + "change-start": lambda line, mark, context: line.story.mark_change(mark),
    TEXT + "change-end": lambda line, mark, context: line.story.mark_change(mark),
    TEXT + "hidden-text": _hidden_text,
    TEXT + "hidden-paragraph": _hidden_paragraph,
    TEXT + "sequence": _sequence,
    **{TEXT + name: _reference for name in ("sequence-ref", "bookmark-ref", "reference-ref")},
    **{TEXT + name + end: _bookmark for name in ("bookmark", "reference-mark") for end in ("", "-start", "-end")},
    DRAW + "frame": _frame,
    DRAW + "control": _control,
    _FIELD + "fieldmark": lambda line, mark, context: line.write(field_text(mark), context, spans.GENERATED),
}
