"""The answer of `search`: each file gives its candidates in a worker, and the server ranks them and lays them out."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from unabridged import api
from unabridged.coverage.ledger import Status
from unabridged.coverage.tally import counted
from unabridged.errors import UnabridgedError
from unabridged.mcp import replies
from unabridged.mcp.excerpts import RULE, excerpt, quoted, word_counter
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.replies import size
from unabridged.mcp.roots import ServedPath
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render.view import View
from unabridged.retrieval.filters import Filter
from unabridged.retrieval.hits import Hit
from unabridged.retrieval.merge import Candidates
from unabridged.retrieval.text import hit_text

MOST_HITS = 10
_MOST_REMARKS = 5
_REMARK_CHARS = 250
_MOST_HEAD_LINES = 5
#: What a hit keeps, at least, when those before it are long.
_LEAST_CHARS, _LEAST_LINES = 800, 12
_LEAST_LINE_CHARS = 40
_CUT = "An excerpt: `read` at its address has the rest."
_PROVISIONAL = "provisional: the file has text from OCR, or a doubt. A hit that has any itself says OCR or doubt."
_PAGE = re.compile(r"((?:.*/)?p)([0-9]{1,9})(?![^+:])", re.DOTALL)
_MOST_TURNS, _TURN_CHARS = 3, 60
#: Enough of a page to get past the header of a table at its top.
_PAGE_TOP_CHARS = 2000
_TABLES_CHARS = 400
_NO_HIT = "No passage has a word of the question. Ask in the words that the document would use."


class Passage(NamedTuple):
    """A hit, from a file or from the store."""

    path: str
    sha256: str
    address: str
    end_address: str
    #: Lines that say where it lies, and how far to trust it.
    head: list[str]
    text: str
    is_provisional: bool = False
    #: For each table in it: its name and size, and then its columns, as SQL writes them.
    tables: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, hit: Hit) -> "Passage":
        head = hit_text(replace(hit, text=""), replies.FOR_TOOLS).splitlines()
        about, is_provisional = hit.metadata, hit.metadata.coverage == Status.PROVISIONAL
        return cls(about.source, about.sha256, about.address, about.end_address, head, hit.text, is_provisional)

    def noting(self, *lines: str) -> "Passage":
        """With more lines after the first of its head."""
        return self._replace(head=[self.head[0], *lines, *self.head[1:]])

    @property
    def later_pages(self) -> list[str]:
        """The addresses of the pages that start inside it."""
        first, last = _PAGE.match(self.address), _PAGE.match(self.end_address)
        numbers = range(int(first[2]) + 1, int(last[2]) + 1) if first and last else range(0)
        return [f"{first[1]}{number}" for number in numbers[:_MOST_TURNS] if first]

    @property
    def has_table(self) -> bool:
        return " | " in self.text

    @property
    def lacks_header(self) -> bool:
        """Whether it may be a piece of rows that are too wide for one passage."""
        return self.has_table and not RULE.search(self.text)


class Question(NamedTuple):
    """What to search for, in which files, and in which of their text."""

    text: str
    limit: int
    wanted: Filter
    view: View


def fill(file: ServedPath, options: ReadOptions, asked: Question) -> None:
    """In a worker: read the file into the cache, with the index that `search` needs."""
    candidates(file, options, asked._replace(limit=0))


def candidates(file: ServedPath, options: ReadOptions, asked: Question) -> list[Candidates]:
    """In a worker: those of the file, or none if it is of another kind."""
    try:
        document = document_of(file, options)
    except UnabridgedError:
        if not asked.wanted.may_take_refused(file.shown, lambda: api.sniff(file.real).kind):
            return []
        raise
    if not asked.wanted.takes_kind(document.kind):
        return []
    return [document.session.candidates(asked.text, asked.limit, asked.view)]


def digests(files: Sequence[ServedPath]) -> list[str]:
    """In a worker: the SHA-256 of each file, or nothing for one that can't be read."""
    found = [""] * len(files)
    for at, file in enumerate(files):
        with suppress(OSError), open(file.real, "rb") as opened:
            found[at] = hashlib.file_digest(opened, "sha256").hexdigest()
    return found


def with_page_turns(file: ServedPath, options: ReadOptions, passages: Sequence[Passage]) -> list[Passage]:
    """In a worker: the passages of one file, each with the words at which a new page starts in it."""
    document = document_of(file, options)

    def turn(page: str, text: str) -> str:
        lines = document.window(at=page, max_chars=_PAGE_TOP_CHARS).content.splitlines()
        lines = [line for line in lines if line and not line.startswith("<!--")]
        if lines[1:] and RULE.match(lines[1]):  # the page before may have the same header
            lines = lines[2:]
        words = lines[0][:_TURN_CHARS] if lines else ""
        return f"{page} starts at “{words}”" if words and words in text else ""

    turns = ("; ".join(filter(None, (turn(page, each.text) for page in each.later_pages))) for each in passages)
    return [each.noting(line) if line else each for each, line in zip(passages, turns, strict=True)]


def reply(asked: str, place: str, total: int, passages: Sequence[Passage], remarks: Sequence[str], last: str) -> str:
    """The hits, the best first. Each is whole if there is room, and is otherwise cut around the question's words."""
    closing = [replies.line(remark, _REMARK_CHARS) for remark in remarks[:_MOST_REMARKS]]
    if (untold := len(remarks) - len(closing)) > 0:
        closing.append(f"and {counted(untold, 'more remarks')}: `open` a file for what it omits")
    closing += filter(None, ["" if total else _NO_HIT, _PROVISIONAL * any(p.is_provisional for p in passages), last])
    title = replies.line(f"{len(passages)} of {counted(total, 'passages')} in {place}, the best first", _REMARK_CHARS)
    chars, lines = MAX_CHARS - size([title, "", *closing]), MAX_LINES - len(closing) - 2
    body: list[str] = []
    for number, passage in enumerate(passages, 1):
        later = len(passages) - number
        room = max(chars - later * _LEAST_CHARS, chars // (later + 1)), lines - later * _LEAST_LINES
        entry = _entry(number, passage, asked, *room)
        body += entry
        chars, lines = chars - size(entry), lines - len(entry)
    return "\n".join([title, *body, *[""] * bool(closing), *closing]) + "\n"


def _entry(number: int, passage: Passage, asked: str, chars: int, lines: int) -> list[str]:
    """A hit in so many characters and lines."""
    head = [f"{number}. {passage.head[0]}", *passage.head[1:]]
    head[_MOST_HEAD_LINES - 1 :] = filter(None, [" / ".join(head[_MOST_HEAD_LINES - 1 :])])
    shown = [""]
    for later, line in zip(range(len(head), 0, -1), head, strict=True):  # the head has at most half of the room
        room = chars // 2 - size(shown)
        shown.append(
            replies.line(line, max(min(room - (later - 1) * _LEAST_LINE_CHARS, replies.LINE_CHARS), _LEAST_LINE_CHARS))
        )
    shown += _tables_line(passage.tables, min(chars * 2 // 3 - size(shown), _TABLES_CHARS))
    chars, lines = chars - size(shown), lines - len(shown)
    text = quoted(passage.text)
    if size(text) > chars or len(text) > lines:
        text = [*excerpt(passage.text, word_counter(asked, passage.text), chars - len(_CUT) - 1, lines - 1), _CUT]
    return shown + text


def _tables_line(tables: Sequence[Sequence[str]], chars: int) -> list[str]:
    """A line that names the tables, if one fits. Names are left out and never cut, so that SQL can have any."""
    line = "for `query`:"
    for later, (title, *columns) in zip(range(len(tables), 0, -1), tables, strict=False):
        room = (chars - len(line)) // later - len(f" {title}: , …;")
        count = sum(end <= room for end in accumulate(len(name) + 2 for name in columns))
        if room >= 0:
            line += f" {title}: {', '.join([*columns[:count], *['…'] * (count < len(columns))])};"
    return [replies.line(line[:-1])] if line.endswith(";") else []
