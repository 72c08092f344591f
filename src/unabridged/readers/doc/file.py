"""What all parts of a document share. Each table is read when it is first wanted."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from unabridged.model import Attachment, Gap, Omission, Reason, Unit
from unabridged.parsers.doc import Entry, WordBinary
from unabridged.readers.doc.colors import backing, is_page_white
from unabridged.readers.doc.formats import Formats
from unabridged.readers.doc.lists import Lists

if TYPE_CHECKING:
    from unabridged.readers.doc.shapes import Shapes
    from unabridged.readers.families.drawing.objects import Embedded

_POOL = "ObjectPool"
_CONTENT = re.compile("[^\r\x03\x04]")  # anything but paragraph marks and the rules above notes


class NoteKind(NamedTuple):
    story: str
    prefix: str  # of its references
    label: str
    marks: Entry
    texts: Entry


FOOTNOTE = NoteKind("footnotes", "", "", Entry.FOOTNOTE_MARKS, Entry.FOOTNOTES)
ENDNOTE = NoteKind("endnotes", "e", "Endnote", Entry.ENDNOTE_MARKS, Entry.ENDNOTES)
COMMENT = NoteKind("comments", "c", "Comment", Entry.COMMENT_MARKS, Entry.COMMENTS)


class WordFile:
    def __init__(self, binary: WordBinary) -> None:
        self.binary = binary

    @cached_property
    def formats(self) -> Formats:
        return Formats(self.binary)

    @cached_property
    def lists(self) -> Lists:
        return Lists(self.binary)

    @cached_property
    def section_ends(self) -> frozenset[int]:
        return frozenset(self.binary.plc(Entry.SECTIONS, 12).positions)

    @cached_property
    def is_page_white(self) -> bool:
        return is_page_white(self.binary)

    @cached_property
    def is_over_shape(self) -> Callable[[int], bool]:
        return backing(self.binary, self.section_ends)

    @cached_property
    def shapes(self) -> "Shapes":
        from unabridged.readers.doc.shapes import Shapes

        return Shapes(self.binary)

    def note_marks(self, kind: NoteKind) -> list[tuple[int, bytes]]:
        """The position and record of each note's reference ([MS-DOC] 2.8.7, 2.8.16 and 2.8.19)."""
        size = 2 if kind is not COMMENT else 20 if self.binary.old else 30
        return list(zip(*self.binary.plc(kind.marks, size), strict=False)) if self.binary.stories[kind.story] else []

    @cached_property
    def references(self) -> list[tuple[int, str]]:
        """Of all notes, by rising position."""
        return sorted(
            (position, f"{kind.prefix}{number}")
            for kind in (FOOTNOTE, ENDNOTE, COMMENT)
            for number, (position, _) in enumerate(self.note_marks(kind), 1)
        )

    @cached_property
    def objects(self) -> Mapping[str, "Embedded"]:
        """By the name of their storage (2.1.4)."""
        compound = self.binary.compound
        names = [name for name in compound.names(_POOL) if compound.is_storage(f"{_POOL}/{name}")]
        if not names:
            return {}
        from unabridged.readers.families.drawing.objects import stored_object

        return {name: stored_object(compound, f"{_POOL}/{name}", f"object{at}") for at, name in enumerate(names, 1)}

    def attachments(self) -> list[Attachment]:
        return [found.attachment for found in self.objects.values() if found.attachment]

    def is_filled(self, story: str) -> bool:
        return self.has_text(self.binary.stories[story])

    def has_text(self, place: range) -> bool:
        """An empty paragraph may still show the label of a list."""
        text = self.binary.text
        if place and (place.stop > len(text) or _CONTENT.search(text, place.start, place.stop)):
            return True
        return any(self.formats.paragraph(self.binary.paragraph_runs.at(at)).listed for at in place)

    def missing(self, *stories: str) -> Iterator[Gap]:
        if count := sum(map(self.binary.lacking, stories)):
            cause = "the file is cut short, or its list of where the text lies is damaged"
            yield Gap(Omission("text", Reason.FAILED, count, Unit.CHARACTERS, cause, "get an intact copy of the file"))
