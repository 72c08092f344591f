"""The state of one pass through one part."""

from unabridged.model import Role
from unabridged.readers.doc.file import WordFile
from unabridged.readers.doc.lists import Numbering
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.losses import Losses


class Story:
    def __init__(self, file: WordFile, role: Role) -> None:
        self.file = file
        self.role = role
        self.gaps = Losses()
        #: The shapes, by id, and the text boxes, by position, that are out. Nothing is read twice.
        self.shapes_read: set[int] = set()
        self.boxes_read: set[range] = set()
        #: How many text boxes lie around what is being read.
        self.box_depth = 0
        self.numbers = FieldNumbers(dict, role is Role.BODY)
        self._numbering: Numbering | None = None

    def restart(self, role: Role) -> None:
        """For the next header or footer, whose lists count from their start."""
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
