"""The answer of `find`: each file is searched in a worker, and the server lays the matches out."""

from dataclasses import replace
from typing import NamedTuple

from unabridged.coverage.tally import counted
from unabridged.errors import CursorError
from unabridged.mcp import replies
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.roots import Cursors, Listing, ServedPath
from unabridged.render.view import View

#: Matches in one reply. More are seldom read, and a narrower query serves better.
_MOST_MATCHES = 25
_MOST_REMARKS = 8
_REMARK_CHARS = 300
_NO_MATCH = "`find` wants the very words. Call `search` with a question: it ranks passages by any of its words."
#: For each key of `Matches.set_aside`, the arguments of the tool.
_ARGUMENTS = {"--all": "`all`", "--changes": "`changes`", "--all --changes": "`all` `changes`"}


class Query(NamedTuple):
    """What to search for, and in which of a document's text."""

    text: str
    regex: bool
    view: View


class FileMatches(NamedTuple):
    """What a worker found in one file: the total, and the matches that follow the first `skipped`."""

    total: int
    skipped: int
    entries: list[str]
    remarks: list[str]


def search(file: ServedPath, options: ReadOptions, query: Query, skip: int) -> FileMatches:
    """In a worker: search one file."""
    text, regex, view = query
    document = document_of(file, options)
    limit = skip + _MOST_MATCHES + 1  # the last is where the next reply starts
    matches = document.find(text, regex=regex, limit=limit, all=view.all, changes=view.changes)
    if skip and skip >= matches.total:
        raise CursorError("the cursor is past the last match. Call again without it.")
    set_aside = {_ARGUMENTS[flags]: count for flags, count in matches.set_aside.items()}
    remarks = replace(matches, set_aside=set_aside).remarks()
    return FileMatches(matches.total, skip, [str(match) for match in matches.matches[skip:]], remarks)


class FindReply:
    """In the server: gathers the matches in a folder or in one file, from a cursor on, and lays them out."""

    def __init__(self, place: ServedPath, listing: Listing, cursor: str) -> None:
        self._place = place
        self._files = None if listing.files == [place] else len(listing.files)
        self._cursors = Cursors(place, listing)
        self.start = self._cursors.start(cursor)
        #: The index of the file before which time ran out.
        self.stopped_at: int | None = None
        self._searched = self._total = self._skipped = 0
        self._entries: list[tuple[int, int, str]] = []  # each after its file's index and its own in that file
        self._remarks = [*self.start.remarks, *(f"not searched: {what}" for what in listing.remarks)]

    def add(self, index: int, file: ServedPath, found: FileMatches) -> None:
        name = "" if self._files is None else f"{file.shown}, "
        self._searched += 1
        self._total += found.total
        self._skipped += found.skipped
        self._remarks += [name + remark for remark in found.remarks]
        for number, entry in enumerate(found.entries[: _MOST_MATCHES + 1 - len(self._entries)], found.skipped):
            self._entries.append((index, number, "\n".join(map(replies.line, (name + entry).split("\n")))))

    def add_unsearched(self, what: str) -> None:
        self._remarks.append(f"not searched: {what}")

    def text(self) -> str:
        remarks = [replies.line(remark, _REMARK_CHARS) for remark in self._remarks[:_MOST_REMARKS]]
        if (untold := len(self._remarks) - len(remarks)) > 0:
            remarks.append(f"and {counted(untold, 'more remarks')}: `open` a file for what it omits")
        remarks += [] if self._total else [_NO_MATCH]
        title = replies.line(self._title())
        entries = [entry for _, _, entry in self._entries[:_MOST_MATCHES]]
        cursors = [self._cursors.at(index, number) for index, number, _ in self._entries]
        if self.stopped_at is not None:
            cursors.append(self._cursors.at(self.stopped_at))
        count = replies.fitting([title, *remarks, max(cursors, key=len, default="")], entries)
        last = []
        if count < len(self._entries):
            left = self._total - self._skipped - count
            last = [replies.more(f"{left:,} more", "find", cursors[count])]
        elif self.stopped_at is not None:
            last = [replies.more("for the other files", "find", cursors[-1])]
        return "\n".join([title, *entries[:count], *remarks, *last]) + "\n"

    def _title(self) -> str:
        title = f"{self._total:,} {'match' if self._total == 1 else 'matches'} in {self._place.shown}"
        if self._files is None:
            return title
        title += f", from {self._searched:,} of its {counted(self._files, 'files')}"
        if self.start.file:
            title += f"; the first {self.start.file:,} lie before the cursor"
        if self.stopped_at is not None:
            title += f"; time ran out before the last {self._files - self.stopped_at:,}"
        return title
