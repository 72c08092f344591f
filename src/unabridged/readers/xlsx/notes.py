"""Notes (18.7) and threaded comments (MS-XLSX 2.3.7)."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from unabridged.addresses import cell_address
from unabridged.containers.xml import Element
from unabridged.errors import DamagedError
from unabridged.model import Block, Gap, Grid, Mark, Note, Paragraph, Role, Span
from unabridged.readers.shared.gaps import damaged
from unabridged.readers.xlsx.marks import ByCell, add_spans
from unabridged.readers.xlsx.markup import Position, decoded, index, is_set, position
from unabridged.readers.xlsx.strings import RichText, text_of
from unabridged.readers.xlsx.workbook import Tab, Workbook

#: How Excel signs the note that it writes, for older versions, as a copy of a thread.
_COPY_AUTHOR = "tc="
_NOWHERE: Position = (0, 0)


class Notes:
    def __init__(self, book: Workbook, tab: Tab) -> None:
        self._book = book
        self._tab = tab
        self._notes: list[tuple[Position, Note]] = []
        self._by_cell: ByCell[Note] = ByCell()
        self._threaded: set[str] = set()
        self._gaps: list[Gap] = []
        self._referenced = 0
        self._load("threadedComment", self._read_threads)
        self._load("comments", self._read_notes)

    def mark(self, grid: Grid) -> None:
        """Point at the notes from their cells. A note on an empty cell gets no `ref`; its label has the address."""
        spans = []
        for at, text, note in self._by_cell.within(grid):
            if not note.ref:
                self._referenced += 1
                note.ref = f"{self._tab.number}-{self._referenced}"
                spans.append((at, Span(len(text), len(text), Mark.NOTE, note.ref)))
        add_spans(grid, spans)

    def blocks(self) -> Iterator[Block]:
        yield from (note for _, note in sorted(self._notes, key=lambda entry: entry[0]))
        yield from self._gaps

    def _load(self, type: str, read: Callable[[Element], None]) -> None:
        parts = []
        with suppress(DamagedError):  # the sheet names it
            parts = self._book.package.related(self._tab.part, type)
        for part in parts:
            try:
                read(self._book.package.xml(part))
            except DamagedError as error:
                self._gaps.append(damaged("comments", error))

    def _read_threads(self, root: Element) -> None:
        people = {}
        try:
            people = self._book.people
        except DamagedError as error:
            self._gaps.append(damaged("the authors of comments", error))
        threads: dict[str | None, list[Block]] = {}
        for comment in root.iterfind("{*}threadedComment"):
            blocks = _paragraphs(decoded(comment.findtext("{*}text", "")))
            author, parent = people.get(comment.get("personId"), ""), comment.get("parentId")
            if parent and parent in threads:
                threads[parent].append(Note(blocks, label="Reply", author=author, role=Role.COMMENT))
            else:
                threads[comment.get("id")] = blocks
                self._threaded.add(reference := comment.get("ref", ""))
                self._add(reference, "Resolved comment" if is_set(comment, "done") else "Comment", author, blocks)

    def _read_notes(self, root: Element) -> None:
        authors = {at: decoded(a.text or "") for at, a in enumerate(root.iterfind("{*}authors/{*}author"))}
        for comment in root.iterfind("{*}commentList/{*}comment"):
            author, reference = authors.get(index(comment.get("authorId")) or 0, ""), comment.get("ref", "")
            blocks = [block for text in comment.iterfind("{*}text") for block in _paragraphs(text_of(text))]
            is_copy = author.startswith(_COPY_AUTHOR)
            if blocks and not (is_copy and reference in self._threaded):
                # Excel starts a new note with its author's name.
                signed = isinstance(first := blocks[0], Paragraph) and first.text.startswith(f"{author}:")
                self._add(reference, "Note", "" if is_copy or signed else author, blocks)

    def _add(self, reference: str, kind: str, author: str, blocks: list[Block]) -> None:
        label = f"{kind} on {reference}" if reference else kind
        note = Note(blocks, label=label, author=author, role=Role.COMMENT, locator=reference)
        if at := position(reference.partition(":")[0]):
            note.address = cell_address(self._tab.name, *at)
            self._by_cell.add(at, note)
        self._notes.append((at or _NOWHERE, note))


def _paragraphs(text: str) -> list[Block]:
    spans = text.spans if isinstance(text, RichText) else ()
    return [Paragraph(str(text), spans, role=Role.COMMENT)] if text.strip() else []
