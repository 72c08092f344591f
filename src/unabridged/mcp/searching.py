"""The answer of `search`: each file gives its candidates in a worker, and the server ranks them and lays them out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from unabridged import api
from unabridged.coverage.tally import counted
from unabridged.errors import UnabridgedError
from unabridged.mcp import replies
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.roots import ServedPath
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render.view import View
from unabridged.retrieval import languages, question, tokenizer
from unabridged.retrieval.filters import Filter
from unabridged.retrieval.hits import Hit
from unabridged.retrieval.merge import Candidates
from unabridged.retrieval.text import hit_text

MOST_HITS = 10
_MOST_REMARKS = 5
_REMARK_CHARS = 250
_MOST_HEAD_LINES = 5
#: What a hit keeps, at least, when those before it are long.
_LEAST_CHARS, _LEAST_LINES = 550, 10
_CUT = "… `read` at its address has the rest."
_NO_HIT = "No passage has a word of the question. Ask in the words that the document would use."
#: A long line is cut between sentences, or else between words.
_PIECE = re.compile(r".{1,300}(?:\Z|(?<=[.;。！？])\s*)|.{1,300}\s|.{1,300}")
_RULE = re.compile(r"(?m)^\|[|: -]*-[|: -]*$")


class Passage(NamedTuple):
    """A hit, from a file or from the store."""

    path: str
    sha256: str
    address: str
    end_address: str
    #: Lines that say where it lies, and how far to trust it.
    head: list[str]
    text: str

    @classmethod
    def of(cls, hit: Hit) -> "Passage":
        head = hit_text(replace(hit, text=""), replies.FOR_TOOLS).splitlines()
        about = hit.metadata
        return cls(about.source, about.sha256, about.address, about.end_address, head, hit.text)

    @property
    def has_table(self) -> bool:
        return " | " in self.text

    @property
    def lacks_header(self) -> bool:
        """Whether it may be a piece of rows that are too wide for one passage."""
        return self.has_table and not _RULE.search(self.text)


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
        if asked.wanted.kinds and not asked.wanted.takes_kind(api.sniff(file.real).kind):
            return []
        raise
    if not asked.wanted.takes_kind(document.kind):
        return []
    return [document.session.candidates(asked.text, asked.limit, asked.view)]


def word_counter(asked: str, sample: str) -> Callable[[str], int]:
    """A function that counts the question's words in a text, which is in the language of `sample`."""
    language = languages.language_of([sample])
    stemmed = languages.stemmer_of(language)
    words = question.parse(asked, stemmed, languages.STOP_WORDS[language]).words

    def count(text: str) -> int:
        tokens = f" {' '.join(tokenizer.TOKEN.findall(tokenizer.indexed(text, stemmed)))} "
        return sum(f" {word} " in tokens for word in words)

    return count


def reply(asked: str, place: str, total: int, passages: Sequence[Passage], remarks: Sequence[str], last: str) -> str:
    """The hits, the best first. Each is whole if there is room, and is otherwise cut around the question's words."""
    closing = [replies.line(remark, _REMARK_CHARS) for remark in remarks[:_MOST_REMARKS]]
    if (untold := len(remarks) - len(closing)) > 0:
        closing.append(f"and {counted(untold, 'more remarks')}: `open` a file for what it omits")
    closing += filter(None, ["" if total else _NO_HIT, last])
    title = replies.line(f"{len(passages)} of {counted(total, 'passages')} in {place}, the best first", _REMARK_CHARS)
    chars, lines = MAX_CHARS - _size([title, "", *closing]), MAX_LINES - len(closing) - 2
    body: list[str] = []
    for number, passage in enumerate(passages, 1):
        later = len(passages) - number
        room = max(chars - later * _LEAST_CHARS, chars // (later + 1)), lines - later * _LEAST_LINES
        entry = _entry(number, passage, asked, *room)
        body += entry
        chars, lines = chars - _size(entry), lines - len(entry)
    return "\n".join([title, *body, *[""] * bool(closing), *closing]) + "\n"


def _entry(number: int, passage: Passage, asked: str, chars: int, lines: int) -> list[str]:
    """A hit in so many characters and lines. Its text is quoted, so that it can't pass for ours."""
    head = [f"{number}. {passage.head[0]}", *passage.head[1:]]
    head[_MOST_HEAD_LINES - 1 :] = filter(None, [" / ".join(head[_MOST_HEAD_LINES - 1 :])])
    most = replies.LINE_CHARS
    while _size(shown := ["", *(replies.line(text, most) for text in head)]) > chars * 2 // 3:
        most -= most // 4 + 1
    chars, lines = chars - _size(shown), lines - len(shown)
    text = quoted(passage.text)
    if _size(text) > chars or len(text) > lines:
        text = [*_excerpt(passage.text, word_counter(asked, passage.text), chars - len(_CUT) - 1, lines - 1), _CUT]
    return shown + text


def quoted(text: str) -> list[str]:
    return [f"> {line}".rstrip() for line in text.splitlines()]


def _excerpt(text: str, count: Callable[[str], int], chars: int, lines: int) -> list[str]:
    """The piece with most of the question's words, after its table's header, and as many around it as fit."""
    pieces = [
        piece for line in text.splitlines() for piece in ([line] if line.startswith("|") else _PIECE.findall(line))
    ]
    if not pieces:
        return []
    best = max(range(len(pieces)), key=lambda at: count(pieces[at]))
    rule = max((at for at in range(1, best + 2) if at < len(pieces) and _RULE.match(pieces[at])), default=0)
    header = []
    if rule and pieces[best].startswith("|"):  # in a sheet, the column letters stand above the header
        header = [rule - 1, *[rule + 1] * (pieces[rule - 1].startswith("|  | A") and rule + 1 < len(pieces))]
    around = sorted(set(range(len(pieces))) - {rule or -1}, key=lambda at: best - at + 0.5 if at < best else at - best)
    chosen: list[int] = []
    for at in dict.fromkeys([best, *header, *around]):
        if _size(shown := _shown(pieces, [*chosen, at])) > chars or len(shown) > lines:
            break
        chosen.append(at)
    # Figures without their header would mislead.
    return (
        _shown(pieces, chosen) if {best, *header} <= set(chosen) else quoted(pieces[best][: min(chars - 4, 60)] + "…")
    )


def _shown(pieces: Sequence[str], chosen: Sequence[int]) -> list[str]:
    lines, before = [], -1
    for at in sorted(chosen):
        lines += ["> …"] * any(not _RULE.match(piece) for piece in pieces[before + 1 : at]) + quoted(pieces[at])
        before = at
    return lines


def _size(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)
