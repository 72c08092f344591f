"""The document record ([MS-PPT] 2.4.1): the slides, and the objects (2.10) and all else that they share."""

import zlib
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Figure, gaps
from unabridged.parsers.officeart import DRAWING_GROUP, BlipStore, Record, walk
from unabridged.parsers.ppt import (
    MAIN_MASTER,
    MARGINS,
    NOTES_ATOM,
    SLIDE_ATOM,
    SLIDE_MARGINS,
    STRING,
    Page,
    Presentation,
    text_of,
)
from unabridged.readers.families.drawing.programs import holds_no_text
from unabridged.readers.families.slides.blocks import control
from unabridged.readers.families.slides.text import SYMBOL_FONTS
from unabridged.readers.ppt.formats import MasterStyles, extensions
from unabridged.source import Source

_EMBEDDED, _LINKED, _CONTROL, _OLE_ATOM, _STORAGE = 4044, 4046, 4078, 4035, 4113
_MEDIA = {4102: "video", 4103: "video", 4109: "audio", 4110: "audio", 4111: "audio", 4112: "audio"}
_MEDIA_ATOM, _SOUND_REF, _SOUNDS, _SOUND_DATA = 4100, 4115, 2020, 2023
_MENU_NAME, _PROGRAM = 1, 2
_TEXT_CONTROLS = ("Forms.TextBox", "Forms.Label", "Forms.CheckBox", "Forms.OptionButton")

#: A master unit is 1/576 of an inch.
EMU_PER_UNIT = 1587.5

_DOCUMENT_ATOM, _TEXT_INFO, _OBJECTS, _DRAWING_GROUP, _FONTS, _FONT = 1001, 1010, 1033, 1035, 2005, 4023
_LINK, _LINK_ATOM, _ACTION_ATOM = 4055, 4051, 4083
_OUTLINE_9, _OUTLINE_9_HEADER = 4014, 4015
_LINKING_ACTIONS = (2, 4)  # 2.13.9: to run a program, and to follow a hyperlink
_FONT_NAME_BYTES = 64
_USUAL_SIZE = (5760, 4320)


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


class Slide(NamedTuple):
    """One slide, with its master and its notes page."""

    position: int  # counted from 0
    page: Page
    master_id: int
    notes_id: int
    has_own_background: bool
    shows_master: bool = True

    @property
    def address(self) -> str:
        return f"slide{self.position + 1}"


class Deck:
    """A presentation's slides in their order, and the masters, pictures and links that they share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.file = file = source.shared(Presentation)
        self.slides = [_slide(position, page) for position, page in enumerate(file.slides)]
        self.masters = {page.id: page for page in file.masters}
        self._records = {record.type: record for record in file.records}
        #: The document's choices of header and footer, by instance.
        self.margins = {record.instance: record for record in file.records if record.type == MARGINS}
        self.objects = Objects(source, self._records.get(_OBJECTS))
        self._styles: dict[int, MasterStyles] = {}
        atom = self._records.get(_DOCUMENT_ATOM)
        width, height = (atom.integer(), atom.integer(4)) if atom else _USUAL_SIZE
        self.size = int(width * EMU_PER_UNIT), int(height * EMU_PER_UNIT)
        self.first_number = atom.integer(32, 2) if atom else 1
        self.right_to_left = bool(atom and atom.integer(38, 1))

    @cached_property
    def pictures(self) -> BlipStore:
        holder, file = self._records.get(_DRAWING_GROUP), self.file
        return BlipStore(holder and holder.child(DRAWING_GROUP), self.source.options.limits, lambda: file.pictures)

    @cached_property
    def symbol_fonts(self) -> dict[int, str]:
        info = self._records.get(_TEXT_INFO)
        fonts = info and info.child(_FONTS)
        names = {
            font.instance: font.body[:_FONT_NAME_BYTES].decode("utf-16-le", "replace").partition("\0")[0]
            for font in (fonts.children() if fonts else ())
            if font.type == _FONT  # the others hold the data of embedded fonts
        }
        return {place: name for place, name in names.items() if name.lower().startswith(SYMBOL_FONTS)}

    @cached_property
    def outline_numberings(self) -> dict[tuple[int, int], Record]:
        """The automatic numbers of text that lies in the list of slides, by slide id and place (2.9.60)."""
        found = {}
        for holder in extensions(self.file.document, 9):
            atoms = list(holder.children()) if holder.type == _OUTLINE_9 else []
            for header, atom in zip(atoms[::2], atoms[1::2], strict=False):
                if header.type == _OUTLINE_9_HEADER:
                    found[header.integer(), header.instance] = atom
        return found

    def notes_of(self, slide: Slide) -> Page | None:
        by_id, by_slide = self._notes
        return by_id.get(slide.notes_id) or by_slide.get(slide.page.id)

    def margins_of(self, page: Page, instance: int = SLIDE_MARGINS) -> Record | None:
        """A page's own choice of header and footer, or else the document's."""
        return (page.record and page.record.child(MARGINS)) or self.margins.get(instance)

    def styles(self, master_id: int) -> MasterStyles:
        if master_id not in self._styles:
            master = self.masters.get(master_id)
            if master and master.record and master.record.type != MAIN_MASTER:  # a title master
                master = self.masters.get(_slide(0, master).master_id)
            master = master or next(iter(self.masters.values()), None)
            self._styles[master_id] = MasterStyles(master.record if master else None, self._records.get(_TEXT_INFO))
        return self._styles[master_id]

    def link_target(self, action: Record) -> str:
        """Where an InteractiveInfo (2.6.9) leads, or "" for an action such as playing a film."""
        atom = action.child(_ACTION_ATOM)
        link = self._links.get(atom.integer(4)) if atom and atom.integer(8, 1) in _LINKING_ACTIONS else None
        if link is None:
            return ""
        target, place = (text_of(link.child(STRING, instance)).strip("\0") for instance in (1, 3))
        if target:
            return f"{target}#{place}" if place and "#" not in target else target
        return self._addresses.get(place.partition(",")[0], "")  # a slide's id, number and title

    @cached_property
    def _addresses(self) -> dict[str, str]:
        return {str(slide.page.id): "#" + slide.address for slide in self.slides}

    @cached_property
    def _links(self) -> dict[int, Record]:
        listed = self._records.get(_OBJECTS)
        links = (record for record in (listed.children() if listed else ()) if record.type == _LINK)
        return {atom.integer(): link for link in links if (atom := link.child(_LINK_ATOM))}

    @cached_property
    def _notes(self) -> tuple[dict[int, Page], dict[int, Page]]:
        """Notes pages by their own id, and those that no slide names by the slide that they name."""
        named = {slide.notes_id for slide in self.slides}
        atoms = ((page.record.child(NOTES_ATOM), page) for page in self.file.notes if page.record)
        by_slide = {atom.integer(): page for atom, page in atoms if atom and page.id not in named}
        return {page.id: page for page in self.file.notes if page.id}, by_slide


def _slide(position: int, page: Page) -> Slide:
    atom = page.record and page.record.child(SLIDE_ATOM)  # 2.5.2
    if atom is None:
        return Slide(position, page, 0, 0, False)
    follows = atom.integer(20, 2)  # 2.5.11
    return Slide(position, page, atom.integer(12), atom.integer(16), not follows & 0x4, bool(follows & 0x1))
