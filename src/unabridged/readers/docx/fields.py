"""Fields: the result is content, and the instruction is not (ECMA-376 Part 1, 17.16.2)."""

from unabridged.model import spans
from unabridged.parsers.xml import Element
from unabridged.readers.docx.line import Line, Scope
from unabridged.readers.docx.markup import VAL, W, child, integer, is_on, value
from unabridged.readers.docx.story import Field, is_deletion
from unabridged.readers.families.word.fields import link_of, parse_instruction, shown_text


def read_field_character(element: Element, line: Line, scope: Scope) -> None:
    step = element.get(W + "fldCharType")
    if step == "begin":
        begin_field(line, child(element, "ffData"))
    elif step == "separate":
        begin_result(line)
    elif step == "end":
        end_field(line, scope)


def read_instruction(element: Element, line: Line, scope: Scope) -> None:
    if not extend_instruction(line, element.text or ""):  # 17.16.23: outside an instruction it is ordinary text
        line.write(element.text or "", scope, spans.GENERATED)


def extend_instruction(line: Line, text: str) -> bool:
    """Whether `text` belongs to an instruction, as the result of a field that is nested in one does too."""
    for field in reversed(line.story.fields[-2:]):
        if not field.in_result:
            field.code.append(text)
            return True
    return False


def begin_field(line: Line, form: Element | None = None, code: str = "") -> None:
    fields = line.story.fields
    fields.append(Field(form, code, fields[-1].link if fields else None))


def begin_result(line: Line) -> None:
    if fields := line.story.fields:
        field = fields[-1]
        if not field.in_result and (target := link_of("".join(field.code))):
            field.link = spans.link(target)
        field.in_result = True


def end_field(line: Line, scope: Scope) -> None:
    fields = line.story.fields
    if not fields:
        return
    field = fields.pop()
    if fields and not fields[-1].in_result:
        return
    numbers, code, is_deleted = line.story.numbers, "".join(field.code), is_deletion(scope.change)
    if field.has_result:
        if fields:
            fields[-1].has_result = True
        if not is_deleted:
            numbers.stored(line, code)
    elif not is_deleted:
        instruction = parse_instruction(code)
        if text := numbers.placeholder(line, instruction) or _form_state(field.form) or shown_text(instruction):
            line.write(text, scope, spans.GENERATED)


def read_bookmark(element: Element, line: Line, scope: Scope) -> None:
    """The start or end of one (17.13.6)."""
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
