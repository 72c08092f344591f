"""The state of one pass through one part."""

from unabridged.model import Gap, Omission, Reason, Role
from unabridged.readers.doc.file import WordFile
from unabridged.readers.doc.lists import Numbering


class Story:
    """Losses wait in `gaps` until the block that they concern is out."""

    def __init__(self, file: WordFile, role: Role) -> None:
        self.file = file
        self.role = role
        self.gaps: list[Gap] = []
        #: The shapes, by id, and the text boxes, by position, that are out. Nothing is read twice.
        self.shapes_read: set[int] = set()
        self.boxes_read: set[range] = set()
        #: How many text boxes lie around what is being read.
        self.box_depth = 0
        self._reported: set[str] = set()
        self._numbering: Numbering | None = None

    def restart(self, role: Role) -> None:
        """For the next header or footer, whose lists count from their start."""
        self.role, self._numbering = role, None

    @property
    def numbering(self) -> Numbering:
        if self._numbering is None:
            binary = self.file.binary
            self._numbering = Numbering(self.file.lists, binary.codec if binary.old else "")
        return self._numbering

    @property
    def box_story(self) -> str:
        return "header boxes" if self.role in (Role.HEADER, Role.FOOTER) else "boxes"

    def take_gaps(self) -> list[Gap]:
        gaps, self.gaps = self.gaps, []
        return gaps

    def degraded(self, subject: str, effect: str) -> None:
        if subject not in self._reported:
            self._reported.add(subject)
            cause = f"the file's record of it is damaged, so {effect}"
            self.gaps.append(Gap(Omission(subject, Reason.DEGRADED, cause=cause, advice="get an intact copy")))
