"""Notes (18.7), beside the threaded comments."""

from unabridged.readers.families.sheets.markup import decoded, index
from unabridged.readers.families.sheets.notes import paragraphs
from unabridged.readers.families.sheets.tabs import Tab
from unabridged.readers.families.sheets.threads import ThreadedNotes
from unabridged.readers.xlsx.strings import text_of
from unabridged.readers.xlsx.workbook import Workbook


class Notes(ThreadedNotes):
    def __init__(self, book: Workbook, tab: Tab) -> None:
        super().__init__(book.package, tab.part, tab.name, tab.number, lambda: book.people)
        self._font = book.values.styles.font
        self.load("comments", self._read_notes)

    def _read_notes(self, part: str) -> None:
        root = self._package.xml(part)
        authors = {at: decoded(a.text or "") for at, a in enumerate(root.iterfind("{*}authors/{*}author"))}
        for comment in root.iterfind("{*}commentList/{*}comment"):
            blocks = [block for text in comment.iterfind("{*}text") for block in paragraphs(text_of(text, self._font))]
            self.add_note(comment.get("ref", ""), authors.get(index(comment.get("authorId")) or 0, ""), blocks)
