"""The objects that shapes stand for ([MS-PPT] 2.10): embedded and linked files, controls, films and sounds."""

import zlib
from dataclasses import replace
from functools import cached_property

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Figure, gaps
from unabridged.parsers.officeart import Record, walk
from unabridged.parsers.ppt import STRING, Presentation, text_of
from unabridged.readers.families.drawing.programs import holds_no_text
from unabridged.readers.families.slides.blocks import control
from unabridged.source import Source

_EMBEDDED, _LINKED, _CONTROL, _OLE_ATOM, _STORAGE = 4044, 4046, 4078, 4035, 4113
_MEDIA = {4102: "video", 4103: "video", 4109: "audio", 4110: "audio", 4111: "audio", 4112: "audio"}
_MEDIA_ATOM, _SOUND_REF, _SOUNDS, _SOUND_DATA = 4100, 4115, 2020, 2023
_MENU_NAME, _PROGRAM = 1, 2
_TEXT_CONTROLS = ("Forms.TextBox", "Forms.Label", "Forms.CheckBox", "Forms.OptionButton")


class Objects:
    """A presentation's embedded and linked objects, by their ids."""

    def __init__(self, source: Source, listed: Record | None) -> None:
        self._source = source
        self._file = source.shared(Presentation)
        self._by_id: dict[int, Record] = {}
        for record in listed.children() if listed else ():
            if record.type in _MEDIA and (atom := _inside(record, _MEDIA_ATOM)):
                self._by_id[atom.integer()] = record
            elif record.type in (_EMBEDDED, _LINKED, _CONTROL) and (atom := record.child(_OLE_ATOM)):
                self._by_id[atom.integer(8)] = record
        self._unpacked_bytes = 0

    def attachments(self) -> list[Attachment]:
        return [attachment for _, attachment in self._embedded.values() if attachment]

    def media(self, id: int, alt: str) -> Figure | None:
        """A film or sound. Only short sounds are kept in the file."""
        record = self._by_id.get(id)
        if record is None or record.type not in _MEDIA:
            return None
        reference = record.child(_SOUND_REF)
        sound = self._sounds.get(str(reference.integer())) if reference else None
        if sound and (data := sound.child(_SOUND_DATA)):
            return Figure(alt, "audio/wav", data.end - data.start, text_of(sound.child(STRING, 0)), lambda: data.body)
        return Figure(alt, _MEDIA[record.type] + "/*", name=text_of(_inside(record, STRING)))

    def blocks(self, id: int) -> list[Block]:
        """What follows the picture of an OLE object."""
        record = self._by_id.get(id)
        if record is None:
            return []
        if record.type == _EMBEDDED:
            return [replace(block) for block in self._embedded[id][0]]
        name = text_of(record.child(STRING, _MENU_NAME))
        if record.type == _LINKED:
            return [gaps.linked(name or "an object")]
        return [control(name, text_of(record.child(STRING, _PROGRAM)).startswith(_TEXT_CONTROLS))]

    @cached_property
    def _sounds(self) -> dict[str, Record]:
        sounds = self._file.document.child(_SOUNDS)
        return {text_of(sound.child(STRING, 2)): sound for sound in (sounds.children() if sounds else ())}

    @cached_property
    def _embedded(self) -> dict[int, tuple[list[Block], Attachment | None]]:
        embedded = [(id, record) for id, record in self._by_id.items() if record.type == _EMBEDDED]
        return {id: self._open(record, f"object{number}") for number, (id, record) in enumerate(embedded, 1)}

    def _open(self, record: Record, stem: str) -> tuple[list[Block], Attachment | None]:
        from unabridged.readers.families.drawing.objects import packed_object

        atom, program = record.child(_OLE_ATOM), text_of(record.child(STRING, _PROGRAM))
        if holds_no_text(program):
            return [], None
        try:
            data = self._unpacked(self._file.persistent(atom.integer(16), _STORAGE) if atom else None)
            return packed_object(self._source, data, stem, program)
        except DamagedError as error:
            return [gaps.damaged_object(error)], None

    def _unpacked(self, storage: Record | None) -> bytes:
        """An object's bytes. Instance 1 is deflated, after its size (2.10.34)."""
        if storage is None:
            raise DamagedError("the file lacks the object's data")
        size = storage.integer() if storage.instance else storage.end - storage.start
        limits = self._source.options.limits
        try:
            room = max(min(size, limits.parsed_bytes - self._unpacked_bytes), 0) + 1
            data = zlib.decompressobj().decompress(storage.body[4:], room) if storage.instance else storage.body
        except zlib.error as error:
            raise DamagedError(f"the object can't be unpacked ({error})") from error
        self._unpacked_bytes += len(data)
        limits.check("parsed_bytes", self._unpacked_bytes, "the size of the embedded objects in bytes")
        return data


def _inside(container: Record, type: int) -> Record | None:
    return next(
        (record for record in walk(container.data, container.start, container.end) if record.type == type), None
    )
