"""RTF's destinations: the groups that have a meaning of their own, such as fields, notes and pictures.

`DESTINATIONS` has a function for each. Any other group is ordinary text, unless it is marked with \\*.
"""

import re
import struct
import zlib
from functools import partial

from unabridged.model import Block, Box, Figure, Formula, Mark, Note, Role, spans
from unabridged.model.gaps import damaged_object, unknown_state
from unabridged.parsers.rtf import TOKEN, Group, words
from unabridged.readers.families.drawing import crops
from unabridged.readers.families.drawing.previews import is_read
from unabridged.readers.families.slides.blocks import hidden_shape
from unabridged.readers.families.word.fields import link_of, parse_instruction, shown_text
from unabridged.readers.families.word.stories import note_label, word_art
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.definitions import settings_of
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Destination, Story

_PAGES = {"": "", "r": "", "l": "even-page ", "f": "first-page "}
#: The role and label of each destination.
MARGINS = {
    role + suffix: (role, f"{pages}{role}".capitalize())
    for role in (Role.HEADER, Role.FOOTER)
    for suffix, pages in _PAGES.items()
}

_PICTURE_TYPES = {
    "pngblip": ("image/png", "png"),
    "jpegblip": ("image/jpeg", "jpeg"),
    "emfblip": ("image/x-emf", "emf"),
    "wmetafile": ("image/x-wmf", "wmf"),
    "macpict": ("image/x-pict", "pict"),
    "dibitmap": ("image/bmp", "dib"),
}
_NOT_HEX = bytes(byte for byte in range(256) if byte not in b"0123456789abcdefABCDEF")
_EMBEDDED = 2  # [MS-OLEDS] 2.2.4, FormatID

_CHECK_BOX, _MENU = 1, 2
#: As a form field's result, this says that its default holds.
_UNSET = 25

# Tables and properties, index entries, the lines around notes, and copies for readers that know less.
_NO_CONTENT = """
    filetbl info template generator fldinst xe tc tcn txe rxe pnseclvl pntxta pntxtb
    ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn nonesttables nonshppict shprslt mmathPict sp objclass objname
    """.split()  # noqa: SIM905
_WRAPPERS = ("shppict", "shp", "shpgrp", "do", "ud", "mmath")


def _read_note(story: Story, group: Group, state: State) -> None:
    is_endnote = "\\ftnalt" in group.markup
    note = _note(story, group, state, "e" if is_endnote else "", Role.NOTE)
    # A note whose mark is typed takes no number, and nor does a deleted one.
    is_numbered = not is_deleted(state) and any("\\chftn" in found.markup for found in (group, *group.groups()))
    mark = story.file_pass.note_marks.next_mark(is_endnote) if is_numbered else ""
    note.label = note_label(int(note.ref.removeprefix("e")), mark, is_endnote)
    if not is_deleted(state):
        story.flow.line.point(Mark.NOTE, note.ref)


def _read_author(story: Story, group: Group, state: State) -> None:
    """Records the next comment's author: the initials in \\atnid, and then the name if there is one."""
    story.file_pass.author = story.definitions.plain_text(group, state).strip() or story.file_pass.author


def _read_comment(story: Story, group: Group, state: State) -> None:
    author, story.file_pass.author = story.file_pass.author, ""
    number = len(story.file_pass.notes["c"]) + 1
    note = _note(story, group, state, "c", Role.COMMENT)
    key, above = (story.definitions.plain_text(group.child(name)).strip() for name in ("atnref", "atnparent"))
    # A reply gives its parent's \atnref, or how many comments back that is.
    parent = (
        number + int(above) if re.fullmatch("-[0-9]{1,6}", above) else story.file_pass.comment_numbers.get(above, 0)
    )
    if key:
        story.file_pass.comment_numbers[key] = number
    note.author, note.label = author, f"Reply to c{parent}" if 0 < parent < number else "Comment"
    story.flow.line.point(Mark.NOTE, note.ref)


def _note(story: Story, group: Group, state: State, prefix: str, role: Role) -> Note:
    notes = story.file_pass.notes[prefix]
    ref = f"{prefix}{len(notes) + 1}"
    notes.append(note := Note((), ref=ref, role=role, locator=f"{group.name}[{ref}]"))
    note.blocks = story.inner_blocks(group, state, role, str(note.locator))
    return note


def _read_margin(story: Story, group: Group, state: State) -> None:
    role, label = MARGINS[group.name]
    path = f"{group.name}[{len(story.file_pass.margins) + 1}]"
    blocks = story.inner_blocks(group, state, role, path)
    story.file_pass.margins.append(Box(blocks, label=label, role=role, locator=path))


def _read_picture(story: Story, picture: Group, state: State, alt: str = "") -> None:
    data = _data(picture)
    controls = dict(words("".join(item[:512] for item in picture if isinstance(item, str))))
    media_type, suffix = next((_PICTURE_TYPES[w] for w in controls if w in _PICTURE_TYPES), ("", "bin"))
    alt = _text_of(story, _properties(picture.child("picprop")), "wzDescription", state) or alt
    name = f"image-{zlib.crc32(data):08x}.{suffix}"  # by its content, so that a header's repeat is known
    figure = Figure(alt, media_type, len(data), name, partial(bytes, data), crop=crops.of_rtf(controls))
    figure.is_preview = bool(state.get("preview"))
    story.flow.anchor([figure], state)


def _read_attached_picture(story: Story, group: Group, state: State) -> None:
    """Reads TextEdit's reference to a file that lies beside the document, in its RTFD folder."""
    name = story.definitions.plain_text(group, state).strip()
    story.flow.anchor([Figure(name=name)], state)


def _read_shape(story: Story, shape: Group, state: State) -> None:
    """What a \\shpinst holds: properties, text, and the shapes of a group."""
    properties, anchored = _properties(shape), story.flow.anchored
    before = len(anchored)
    for picture in properties.get("pib", Group()).find("pict"):
        _read_picture(story, picture, state, _text_of(story, properties, "wzDescription", state))
    if text := _text_of(story, properties, "gtextUNICODE", state):
        story.flow.anchor(word_art(text, _text_of(story, properties, "wzName", state)), state)
    story.walk(Group(shape.groups()), state)
    if _text_of(story, properties, "fHidden", state) == "1":
        anchored[before:] = hidden_shape(anchored[before:])


def _read_text_box(story: Story, group: Group, state: State) -> None:
    if blocks := story.inner_blocks(group, {**state, "boxed": True}, story.flow.role, story.flow.locator):
        story.flow.anchor([Box(blocks, label="Text box")], state)


def _read_object(story: Story, group: Group, state: State) -> None:
    """Reads an embedded object. An equation goes inline, in place of the picture that is its \\result."""
    data = group.child("objdata")
    blocks = _object_blocks(story, data)
    match blocks:
        case [Formula(latex=latex)] if not (is_deleted(state) or state["v"]):
            story.flow.line.point(Mark.MATH, latex)
            story.flow.writes += 1
        case _:
            story.flow.anchor(blocks, state)
            result = Group(item for item in group if item is not data)
            story.walk(result, {**state, "preview": is_read(blocks)})


def _read_object_data(story: Story, group: Group, state: State) -> None:
    story.flow.anchor(_object_blocks(story, group), state)


def _object_blocks(story: Story, data: Group) -> list[Block]:
    from unabridged.readers.families.drawing.objects import packed_object

    try:
        program, native = _native_data(_data(data))
    except struct.error:
        return [damaged_object("its data is cut short")]
    if not native:
        return []
    file_pass = story.file_pass
    file_pass.objects += 1
    blocks, attachment = packed_object(file_pass.source, native, f"object{file_pass.objects}", program)
    file_pass.attachments += [attachment] if attachment else []
    return blocks


def _native_data(data: bytes) -> tuple[str, bytes]:
    """An OLE 1 object's class and data ([MS-OLEDS] 2.2.5). A link has no data."""
    if not data or struct.unpack_from("<I", data, 4)[0] != _EMBEDDED:
        return "", b""
    at, fields = 8, []
    for _ in ("class", "topic", "item", "data"):
        (size,) = struct.unpack_from("<I", data, at)
        fields.append(struct.unpack_from(f"{size}s", data, at + 4)[0])
        at += 4 + size
    return fields[0].rstrip(b"\0").decode("latin-1"), fields[-1]


def _data(group: Group) -> bytes:
    if binary := [item for item in group if isinstance(item, bytes)]:
        return b"".join(binary)
    raw = "".join([raw for item in group if isinstance(item, str) for _, raw in TOKEN.findall(item)])
    digits = raw.encode("latin-1").translate(None, _NOT_HEX)
    return bytes.fromhex(digits[: len(digits) & ~1].decode())


def _properties(shape: Group) -> dict[str, Group]:
    return {entry.child("sn").markup.replace("\\sn", "").strip(): entry.child("sv") for entry in shape.groups("sp")}


def _text_of(story: Story, properties: dict[str, Group], name: str, state: State) -> str:
    return story.definitions.plain_text(properties.get(name, Group()), state).strip()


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
    **dict.fromkeys(MARGINS, _read_margin),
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
    "footnote": _read_note,
    "atnid": _read_author,
    "atnauthor": _read_author,
    "annotation": _read_comment,
    "pict": _read_picture,
    "NeXTGraphic": _read_attached_picture,
    "shpinst": _read_shape,
    "shptxt": _read_text_box,
    "dptxbxtext": _read_text_box,
    "object": _read_object,
    "objdata": _read_object_data,
    "moMath": _read_equation,
    "moMathPara": _read_equation,
}
