"""In a worker: the answer of `open`."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from unabridged.coverage.tally import counted
from unabridged.document.document import Document
from unabridged.errors import CursorError
from unabridged.mcp import replies
from unabridged.mcp.cursors import Cursors
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.roots import Roots, ServedPath
from unabridged.mcp.survey import CHANGES, COMMENTS, HIDDEN, Survey
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render.outline import bookmarks_by_part, headings_of
from unabridged.render.phrases import coverage_sentences, labelled
from unabridged.render.view import View

_MOST_FACTS = 4
_FACT_CHARS = 200
_UNKNOWN = "headings, omissions, comments, pending changes and hidden items"
_GO_ON = "`read` and `view` need not wait for that."
_UNREAD = f"Not yet known, since it is slow to read: its size in tokens, {_UNKNOWN}. {_GO_ON}"
_UNSIZED = "Not yet known, since it is slow to read: the sizes of the parts, and the tables in sheets."
_MOST_CLAUSES = 8
_CLAUSE_CHARS = 350
#: Starts a cursor into the bare list of parts and bookmarks, whose later pages need no reading.
_BARE = "parts-"

#: The lines of an open document's outline, for its later pages.
_outlines: WeakKeyDictionary[Document, list[str]] = WeakKeyDictionary()


def of_folder(folder: ServedPath, roots: Roots, cursor: str | None) -> str:
    files, stats, unlisted = listing = roots.listing(folder)
    cursors = Cursors(folder, listing)
    first, _, changes = cursors.start(cursor or "")
    head = [f"{folder.shown}: a folder of {counted(len(files), 'files')}. `find` searches them all.", *changes]
    head += [f"not listed: {what}" for what in unlisted[:_MOST_CLAUSES]]
    if (untold := len(unlisted) - _MOST_CLAUSES) > 0:
        head.append(f"and {counted(untold, 'more places')}")
    head = [replies.line(text, _CLAUSE_CHARS) for text in [*head, ""]]
    page = range(first, min(first + MAX_LINES, len(files)))
    lines = [replies.line(f"{files[at].shown}  ({counted(stats[at].size, 'bytes')})") for at in page]
    longest = [cursors.at(max(page, key=lambda at: len(os.fsencode(files[at].real))))] if page else []
    end = first + replies.fitting([*head, *longest], lines)
    last = [replies.more(f"{len(files) - end:,} more files", "open", cursors.at(end))] if end < len(files) else []
    return "\n".join([*head, *lines[: end - first], *last]) + "\n"


def of_file(file: ServedPath, options: ReadOptions, cursor: str, seconds: float) -> Iterator[str]:
    """Ever better answers, so that there is one whenever the deadline comes. OCR stops after `seconds`."""
    until = time.monotonic() + seconds
    replies.numbers_in(cursor.removeprefix(_BARE), 1)
    document = document_of(file, options)
    facts = [f"{file.shown}: {document.description}, {counted(document.size, 'bytes')}"]
    if cursor.startswith(_BARE):
        yield _listing(facts, _plain_outline(document, Survey()), cursor.removeprefix(_BARE), _BARE)
        return
    if cursor and document in _outlines:
        yield _listing(facts, _outlines[document], cursor)
        return
    serving = document.session.serving
    is_cached = bool(serving and serving.is_known())
    if not cursor:
        yield _listing([*facts, _UNREAD], [], cursor)
    if not (cursor or is_cached):
        outline = _plain_outline(document, Survey())
        yield _listing([*facts, _UNREAD], outline, cursor, _BARE)
        facts.append(f"counted in the file: {document.coverage.estimate}")
        yield _listing([*facts, _UNREAD], outline, cursor, _BARE)

    survey = _survey(document, until if not is_cached and document.coverage.estimate.ink_pages else None)
    if survey.is_whole:
        yield from _surveyed(facts[0], document, survey, cursor, is_cached)
    else:
        _outlines[document] = _plain_outline(document, survey)
        yield _listing([*facts, *_so_far(document, survey), *_coverage(document)], _outlines[document], cursor)


def _surveyed(title: str, document: Document, survey: Survey, cursor: str, is_cached: bool) -> Iterator[str]:
    head = [f"size: about {counted(survey.tokens, 'tokens')}", _counts(survey), *_coverage(document)]
    if not cursor and survey.characters <= MAX_CHARS and (whole := _whole([title, *head], document)):
        yield whole
        return
    with suppress(CursorError):  # the full outline is longer
        yield _listing([title, *head, _UNSIZED], [] if is_cached else _plain_outline(document, survey), cursor)
    full = document.outline()
    _outlines[document] = str(full).partition("\n\n")[2].splitlines()
    yield _listing([title, *_metadata(full.metadata), *head], _outlines[document], cursor)


def _survey(document: Document, until: float | None) -> Survey:
    """Without a time to stop at, the cache is filled on the way. With one, only the OCR of each page is kept."""
    if until is None:
        return document.session.from_all_blocks(lambda parts, _: Survey(parts))
    work = partial(Survey, document.parts, until)
    return serving.with_kept_ocr(work) if (serving := document.session.serving) else work()


def _metadata(metadata: Mapping[str, str]) -> list[str]:
    return [replies.line(f"{key}: {value}", _FACT_CHARS) for key, value in islice(metadata.items(), _MOST_FACTS)]


def _coverage(document: Document) -> list[str]:
    """The verdict, then a line for each loss and each notice, so that a long one crowds out no other."""
    coverage = document.coverage
    lines = [clause for sentence in coverage_sentences(coverage, View(), replies.FOR_TOOLS) for clause in sentence]
    if rest := lines[_MOST_CLAUSES:]:
        lines[_MOST_CLAUSES:] = [" / ".join(rest)]
    lines += [f"note: {notice}" for notice in coverage.notices[:_MOST_FACTS]]
    if (untold := len(coverage.notices) - _MOST_FACTS) > 0:
        lines.append(f"and {counted(untold, 'more notes')}")
    return [replies.line(text, _CLAUSE_CHARS) for text in lines]


def _counts(survey: Survey) -> str:
    text = ", ".join(counted(survey.counts[name], name) for name in (COMMENTS, CHANGES, HIDDEN))
    return f"{text}; `read` with `changes` shows both sides of a change" if survey.counts[CHANGES] else text


def _so_far(document: Document, survey: Survey) -> list[str]:
    done = f"{survey.parts_read:,} of {counted(len(document.parts), 'parts')}"
    return [
        f"Its scans are slow to read. So far: {done}, about {counted(survey.tokens, 'tokens')}, {_counts(survey)}.",
        f"Not yet known of the rest: its size, {_UNKNOWN}. {_GO_ON}",
    ]


def _whole(head: list[str], document: Document) -> str | None:
    opening = "".join(f"{replies.line(text)}\n" for text in [*head, "", "The whole document:"])
    window = document.window(max_chars=MAX_CHARS - len(opening), max_lines=MAX_LINES - opening.count("\n"))
    return None if window.next else opening + window.worded(replies.FOR_TOOLS)


def _listing(head: list[str], outline: list[str], cursor: str, mark: str = "") -> str:
    label = "Outline. Give `read` a part's name, or the address in a heading's brackets, as `at`:"
    head = [*(head[:1] if cursor else head), *(["", label] if outline else [])]
    return replies.page(head, outline, cursor, "lines of the outline", mark)


def _plain_outline(document: Document, survey: Survey) -> list[str]:
    """What is known without reading further: the parts, and the file's bookmarks or else the headings so far."""
    bookmarks = bookmarks_by_part(document.session.contents.bookmarks(), document.parts)
    lines = []
    for part in document.parts:
        headings = bookmarks.get(part.name, []) if bookmarks else headings_of(survey.headings.get(part.index, ()))
        lines.append(labelled(part.address, part.label))
        lines += [f"{'  ' * heading.level}{heading.title}  ({heading.address})" for heading in headings]
    return lines
