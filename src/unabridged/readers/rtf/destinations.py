"""RTF's destinations: the groups that have a meaning of their own, such as fields, notes and pictures.

`DESTINATIONS` has a function for each. Any other group is ordinary text, unless it is marked with \\*.
"""

from unabridged.model import spans
from unabridged.model.gaps import unknown_state
from unabridged.parsers.rtf import Group
from unabridged.readers.families.word.fields import link_of, parse_instruction, shown_text
from unabridged.readers.rtf import drawings, notes
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.definitions import settings_of
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Destination, Story

_CHECK_BOX, _MENU = 1, 2
#: As a form field's result, this says that its default holds.
_UNSET = 25

# Tables and properties, index entries, the lines around notes, and copies for readers that know less.
_NO_CONTENT = """
    filetbl info template generator fldinst xe tc tcn txe rxe pnseclvl pntxta pntxtb
    ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn nonesttables nonshppict shprslt mmathPict sp objclass objname
    """.split()  # noqa: SIM905
_WRAPPERS = ("shppict", "shp", "shpgrp", "do", "ud", "mmath")


def _read_field(story: Story, field: Group, state: State) -> None:
    """Reads a field. Its result is content, and its instruction is not."""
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


def _read_bookmark(story: Story, group: Group, state: State) -> None:
    """Records the start or end of a bookmark."""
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


def _read_unicode_pair(story: Story, group: Group, state: State) -> None:
    story.walk(group.child("ud") or group, state)


def _read_label(story: Story, group: Group, state: State) -> None:
    story.flow.label = story.definitions.plain_text(group, state).strip()


def _read_old_numbering(story: Story, group: Group, state: State) -> None:
    state["pn"] = group


def _read_nested_row(story: Story, group: Group, state: State) -> None:
    outer = story.flow.row
    story.walk(group, state)
    story.flow.row = outer


def _read_equation(story: Story, group: Group, state: State) -> None:
    from unabridged.readers.rtf import equations

    (equations.read_equation if group.name == "moMath" else equations.read_equation_lines)(story, group, state)


DESTINATIONS: dict[str, Destination] = {
    **dict.fromkeys(_NO_CONTENT, lambda story, group, state: None),
    **dict.fromkeys(_WRAPPERS, Story.walk),
    **dict.fromkeys(notes.MARGINS, notes.read_margin),
    "fonttbl": lambda story, group, state: story.definitions.define_fonts(group),
    "colortbl": lambda story, group, state: story.definitions.define_colors(group),
    "stylesheet": lambda story, group, state: story.definitions.define_styles(group),
    "revtbl": lambda story, group, state: story.definitions.define_authors(group),
    "listtable": lambda story, group, state: story.file_pass.lists.define_lists(group),
    "listoverridetable": lambda story, group, state: story.file_pass.lists.define_overrides(group),
    "upr": _read_unicode_pair,
    "listtext": _read_label,
    "pntext": _read_label,
    "pn": _read_old_numbering,
    "nesttableprops": _read_nested_row,
    "field": _read_field,
    "bkmkstart": _read_bookmark,
    "bkmkend": _read_bookmark,
    "footnote": notes.read_note,
    "atnid": notes.read_author,
    "atnauthor": notes.read_author,
    "annotation": notes.read_comment,
    "pict": drawings.read_picture,
    "NeXTGraphic": drawings.read_attached_picture,
    "shpinst": drawings.read_shape,
    "shptxt": drawings.read_text_box,
    "dptxbxtext": drawings.read_text_box,
    "object": drawings.read_object,
    "objdata": drawings.read_object_data,
    "moMath": _read_equation,
    "moMathPara": _read_equation,
}
