"""Pictures, shapes with their text boxes, and embedded objects."""

import struct
import zlib
from functools import partial

from unabridged.model import Block, Box, Figure, Formula, Mark
from unabridged.model.gaps import damaged_object
from unabridged.parsers.rtf import Group
from unabridged.parsers.rtf.text import TOKEN, words
from unabridged.readers.families.slides.blocks import hidden_shape
from unabridged.readers.families.word.stories import word_art
from unabridged.readers.rtf.controls import State
from unabridged.readers.rtf.flow import is_deleted
from unabridged.readers.rtf.story import Story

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


def read_picture(story: Story, picture: Group, state: State, alt: str = "") -> None:
    data = _data(picture)
    controls = "".join(item[:512] for item in picture if isinstance(item, str))
    media_type, suffix = next((_PICTURE_TYPES[w] for w, _ in words(controls) if w in _PICTURE_TYPES), ("", "bin"))
    alt = _description(story, _properties(picture.child("picprop")), state) or alt
    name = f"image-{zlib.crc32(data):08x}.{suffix}"  # by its content, so that a header's repeat is known
    story.flow.anchor([Figure(alt, media_type, len(data), name, partial(bytes, data))], state)


def read_attached_picture(story: Story, group: Group, state: State) -> None:
    """Reads TextEdit's reference to a file that lies beside the document, in its RTFD folder."""
    name = story.definitions.plain_text(group, state).strip()
    story.flow.anchor([Figure(name=name)], state)


def read_shape(story: Story, shape: Group, state: State) -> None:
    """What a \\shpinst holds: properties, text, and the shapes of a group."""
    properties, anchored = _properties(shape), story.flow.anchored
    before = len(anchored)
    for picture in properties.get("pib", Group()).find("pict"):
        read_picture(story, picture, state, _description(story, properties, state))
    if text := story.definitions.plain_text(properties.get("gtextUNICODE", Group()), state).strip():
        name = story.definitions.plain_text(properties.get("wzName", Group()), state).strip()
        story.flow.anchor(word_art(text, name), state)
    story.walk(Group(shape.groups()), state)
    if story.definitions.plain_text(properties.get("fHidden", Group()), state).strip() == "1":
        anchored[before:] = hidden_shape(anchored[before:])


def read_text_box(story: Story, group: Group, state: State) -> None:
    if blocks := story.inner_blocks(group, {**state, "boxed": True}, story.flow.role, story.flow.locator):
        story.flow.anchor([Box(blocks, label="Text box")], state)


def read_object(story: Story, group: Group, state: State) -> None:
    """Reads an embedded object. An equation goes inline, in place of the picture that is its \\result."""
    data = group.child("objdata")
    blocks = _object_blocks(story, data)
    match blocks:
        case [Formula(latex=latex)] if not (is_deleted(state) or state["v"]):
            story.flow.line.point(Mark.MATH, latex)
            story.flow.writes += 1
        case _:
            story.flow.anchor(blocks, state)
            story.walk(Group(item for item in group if item is not data), state)


def read_object_data(story: Story, group: Group, state: State) -> None:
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


def _description(story: Story, properties: dict[str, Group], state: State) -> str:
    return story.definitions.plain_text(properties.get("wzDescription", Group()), state).strip()
