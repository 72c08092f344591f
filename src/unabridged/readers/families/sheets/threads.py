"""Threaded comments ([MS-XLSX] 2.3.7), which are XML in binary workbooks too."""

from collections.abc import Callable
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.model import Block, Note, Role
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.markup import decoded, is_set
from unabridged.readers.families.sheets.notes import CellNotes, paragraphs

#: How Excel signs the note that it writes, for older versions, as a copy of a thread.
_COPY_AUTHOR = "tc="

#: The names of the authors of threaded comments, by id.
People = dict[str | None, str]


def read_people(package: Package) -> People:
    parts = package.related(package.main, "person")
    return {person.get("id"): person.get("displayName", "") for part in parts for person in package.xml(part)}


class ThreadedNotes(CellNotes):
    """Starts with the threads of the sheet in `part`."""

    def __init__(self, package: Package, part: str, sheet: str, number: int, people: Callable[[], People]) -> None:
        super().__init__(sheet, number)
        self._package = package
        self._part = part
        self._people = people
        self._threaded: set[str] = set()
        self.load("threadedComment", self._read_threads)

    def load(self, type: str, read: Callable[[str], None]) -> None:
        """Call `read` with each part that the sheet links with this type."""
        parts = []
        with suppress(DamagedError):  # the sheet names it
            parts = self._package.related(self._part, type)
        for part in parts:
            try:
                read(part)
            except DamagedError as error:
                self.gaps.append(damaged("comments", error))

    def add_note(self, reference: str, author: str, blocks: list[Block]) -> None:
        is_copy = author.startswith(_COPY_AUTHOR)
        if not (is_copy and reference in self._threaded):
            super().add_note(reference, "" if is_copy else author, blocks)

    def _read_threads(self, part: str) -> None:
        root = self._package.xml(part)
        people = {}
        try:
            people = self._people()
        except DamagedError as error:
            self.gaps.append(damaged("the authors of comments", error))
        threads: dict[str | None, list[Block]] = {}
        for comment in root.iterfind("{*}threadedComment"):
            blocks = paragraphs(decoded(comment.findtext("{*}text", "")))
            author, parent = people.get(comment.get("personId"), ""), comment.get("parentId")
            if parent and parent in threads:
                threads[parent].append(Note(blocks, label="Reply", author=author, role=Role.COMMENT))
            else:
                threads[comment.get("id")] = blocks
                self._threaded.add(reference := comment.get("ref", ""))
                self.add(reference, "Resolved comment" if is_set(comment, "done") else "Comment", author, blocks)
