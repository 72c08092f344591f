"""Fields: the result is content, and the instruction is not."""

from unabridged.model import spans
from unabridged.model.gaps import unknown_state
from unabridged.parsers.rtf import Group
from unabridged.readers.families.word.fields import link_of, parse_instruction, shown_text
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.definitions import settings_of
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Story

_CHECK_BOX, _MENU = 1, 2
#: As a form field's result, this says that its default holds.
_UNSET = 25


def read_field(story: Story, field: Group, state: State) -> None:
    code = next(field.find("fldinst", outside="field"), Group())
    written = story.definitions.plain_text(code, state)
    flow = story.flow
    writes, length = flow.writes, flow.line.length
    story.walk(field, {**state, "link": link_of(written) or state["link"]})
    if is_deleted(state):
        return
    instruction = parse_instruction(written)
    if flow.writes > writes and (instruction.name != "FORMCHECKBOX" or flow.line.text[length:].strip()):
        flow.numbers.stored(flow.line, written)
        return
    form = next(field.find("formfield"), Group())
    if (
        text := flow.numbers.placeholder(flow.line, instruction)
        or _form_state(story, form, state)
        or shown_text(instruction)
    ):
        flow.write(text, state, spans.GENERATED)
    elif instruction.name == "FORMCHECKBOX":
        flow.anchor([unknown_state()], state)


def read_bookmark(story: Story, group: Group, state: State) -> None:
    """The start or end of one."""
    numbers = story.flow.numbers
    if numbers.finds_bookmarks:
        mark = numbers.start_bookmark if group.name == "bkmkstart" else numbers.end_bookmark
        mark(story.flow.line, story.definitions.plain_text(group, state).strip())


def _form_state(story: Story, form: Group, state: State) -> str:
    settings = settings_of(form)
    for group in form.groups():
        settings |= settings_of(group)
    chosen = settings.get("ffres", _UNSET)
    chosen = (settings.get("ffdefres") if chosen == _UNSET else chosen) or 0
    if settings.get("fftype") == _CHECK_BOX:
        return "☒" if chosen else "☐"
    entry = dict(enumerate(form.find("ffl"))).get(chosen) if settings.get("fftype") == _MENU else None
    return story.definitions.plain_text(entry, state).strip() if entry else ""
