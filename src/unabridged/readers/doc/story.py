"""The state of a .doc reader: what all parts share (`WordFile`), and one pass through one part (`Story`)."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from unabridged.model import Attachment, Gap, Omission, Reason, Role, Unit
from unabridged.parsers.doc import Structure, WordBinary
from unabridged.readers.doc.formats import Formats
from unabridged.readers.doc.lists import Lists, Numbering
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.stories import PendingGaps

if TYPE_CHECKING:
    from unabridged.readers.doc.shapes import Shapes
    from unabridged.readers.families.drawing.objects import Embedded

_POOL = "ObjectPool"
_CONTENT = re.compile("[^\r\x03\x04]")  # anything but paragraph marks and the rules above notes


class NoteKind(NamedTuple):
    """Footnotes, endnotes or comments, and where the file keeps them."""

    story: str
    prefix: str  # of its references
    label: str
    marks: Structure
    texts: Structure


FOOTNOTE = NoteKind("footnotes", "", "", Structure.FOOTNOTE_MARKS, Structure.FOOTNOTES)
ENDNOTE = NoteKind("endnotes", "e", "Endnote", Structure.ENDNOTE_MARKS, Structure.ENDNOTES)
COMMENT = NoteKind("comments", "c", "Comment", Structure.COMMENT_MARKS, Structure.COMMENTS)


class WordFile:
    """The file, with the tables that any part may refer to. Each is read when it is first wanted."""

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
        return frozenset(self.binary.plc(Structure.SECTIONS, 12).positions)

    @cached_property
    def is_page_white(self) -> bool:
        from unabridged.readers.doc.shapes import is_page_white

        return is_page_white(self.binary)

    @cached_property
    def is_over_shape(self) -> Callable[[int], bool]:
        from unabridged.readers.doc.shapes import over_shape_test

        return over_shape_test(self.binary, self.section_ends)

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
        """The position and reference of every note and comment, in order of position."""
        return sorted(
            (position, f"{kind.prefix}{number}")
            for kind in (FOOTNOTE, ENDNOTE, COMMENT)
            for number, (position, _) in enumerate(self.note_marks(kind), 1)
        )

    @cached_property
    def objects(self) -> Mapping[str, "Embedded"]:
        """The embedded objects, by the name of their storage (2.1.4)."""
        compound = self.binary.compound
        names = [name for name in compound.names(_POOL) if compound.is_storage(f"{_POOL}/{name}")]
        if not names:
            return {}
        from unabridged.readers.families.drawing.objects import stored_object

        return {name: stored_object(compound, f"{_POOL}/{name}", f"object{at}") for at, name in enumerate(names, 1)}

    def attachments(self) -> list[Attachment]:
        return [found.attachment for found in self.objects.values() if found.attachment]

    def has_text(self, place: range) -> bool:
        """Whether a range shows anything. An empty paragraph may still show the label of a list."""
        text = self.binary.text
        if place and (place.stop > len(text) or _CONTENT.search(text, place.start, place.stop)):
            return True
        return any(self.formats.paragraph(self.binary.paragraph_runs.at(at)).listed for at in place)

    def missing(self, *stories: str) -> Iterator[Gap]:
        if count := sum(map(self.binary.lacking, stories)):
            cause = "the file is cut short, or its list of where the text lies is damaged"
            yield Gap(Omission("text", Reason.FAILED, count, Unit.CHARACTERS, cause, "get an intact copy of the file"))


class Story:
    """The state of one pass through one part: the body, the headers, or the notes. Word calls each a story."""

    def __init__(self, file: WordFile, role: Role) -> None:
        self.file = file
        self.role = role
        self.gaps = PendingGaps()
        #: The shapes, by id, and the text boxes, by position, that are out. Nothing is read twice.
        self.shapes_read: set[int] = set()
        self.boxes_read: set[range] = set()
        #: How many text boxes lie around what is being read.
        self.box_depth = 0
        self.numbers = FieldNumbers(dict, role is Role.BODY)
        self._numbering: Numbering | None = None

    def restart(self, role: Role) -> None:
        """Resets the counters for the next header or footer, whose lists count from their start."""
        self.role, self._numbering, self.numbers = role, None, FieldNumbers(dict, in_body=False)

    @property
    def numbering(self) -> Numbering:
        if self._numbering is None:
            binary = self.file.binary
            self._numbering = Numbering(self.file.lists, binary.codec if binary.old else "", self.numbers.counters)
        return self._numbering

    @property
    def box_story(self) -> str:
        return "header boxes" if self.role in (Role.HEADER, Role.FOOTER) else "boxes"

    def degraded(self, subject: str, effect: str) -> None:
        self.gaps.degraded(subject, f"the file's record of it is damaged, so {effect}")
