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
from unabridged.mcp.reading import Reading, document_of
from unabridged.mcp.roots import Entry, Roots
from unabridged.mcp.survey import CHANGES, COMMENTS, HIDDEN, Survey
from unabridged.render.outline import bookmarks_by_part, headings_of
from unabridged.render.phrases import coverage_line, labelled
from unabridged.render.view import View
from unabridged.render.window import MAX_CHARS, MAX_LINES

_MOST_FACTS = 4
_FACT_CHARS = 200
_UNKNOWN = "headings, omissions, comments, pending changes and hidden items"
_GO_ON = "`read` and `view` need not wait for that."

#: The lines of an open document's outline, for its later pages.
_outlines: WeakKeyDictionary[Document, list[str]] = WeakKeyDictionary()


def of_folder(folder: Entry, roots: Roots, cursor: str | None) -> str:
    files, unlisted = roots.files_under(folder)
    head = [f"{folder.shown}: a folder of {counted(len(files), 'files')}. `find` searches them all.", ""]
    lines = [f"not listed: {fault}" for fault in unlisted] + [f"{file.shown}  ({_size(file)})" for file in files]
    return replies.page(head, lines, cursor, "files")


def of_file(file: Entry, reading: Reading, cursor: str | None, seconds: float) -> Iterator[str]:
    """Ever better answers, so that there is one whenever the deadline comes. OCR stops after `seconds`."""
    until = time.monotonic() + seconds
    replies.numbers_in(cursor, 1)
    document = document_of(file, reading)
    title = f"{file.shown}: {document.description}, {counted(document.size, 'bytes')}"
    if cursor and document in _outlines:
        yield _listing([title], _outlines[document], cursor)
        return
    unknown = f"Not yet known, since it is slow to read: its size in tokens, {_UNKNOWN}. {_GO_ON}"
    yield from _draft([title, unknown], [], cursor)
    is_cached = bool(document._serving and document._serving.is_known())
    facts = [title]
    if not is_cached:
        outline = _plain_outline(document, Survey())
        yield from _draft([title, unknown], outline, cursor)
        facts.append(f"counted in the file: {document.coverage.estimate}")
        yield from _draft([*facts, unknown], outline, cursor)

    survey = _survey(document, until if not is_cached and document.coverage.estimate.ink_pages else None)
    coverage = [replies.for_tools(coverage_line(document.coverage, View())), *_notes(document)]
    if not survey.is_whole:
        yield _listing([*facts, *_so_far(document, survey), *coverage], _plain_outline(document, survey), cursor)
        return
    head = [f"size: about {counted(survey.tokens, 'tokens')}", _counts(survey), *coverage]
    if not cursor and survey.characters <= MAX_CHARS and (whole := _whole([title, *head], document)):
        yield whole
        return
    unknown = "Not yet known: the sizes of the parts, and the tables in sheets. Call again for those."
    yield from _draft([title, *head, unknown], [] if is_cached else _plain_outline(document, survey), cursor)
    full = document.outline()
    _outlines[document] = str(full).partition("\n\n")[2].splitlines()
    yield _listing([title, *_metadata(full.metadata), *head], _outlines[document], cursor)


def _survey(document: Document, until: float | None) -> Survey:
    """Without a time to stop at, the cache is filled on the way. With one, only the OCR of each page is kept."""
    if until is None:
        return document._from_all_blocks(lambda parts, _: Survey(parts))
    work = partial(Survey, document.parts, until)
    return document._serving._with_kept_ocr(work) if document._serving else work()


def _size(file: Entry) -> str:
    try:
        return counted(os.path.getsize(file.real), "bytes")
    except OSError as error:
        return str(error.strerror)


def _metadata(metadata: Mapping[str, str]) -> list[str]:
    return [replies.line(f"{key}: {value}", _FACT_CHARS) for key, value in islice(metadata.items(), _MOST_FACTS)]


def _notes(document: Document) -> list[str]:
    notices = document.coverage.notices
    rest = [f"and {counted(len(notices) - _MOST_FACTS, 'more notes')}"] if len(notices) > _MOST_FACTS else []
    return [f"note: {notice}" for notice in [*notices[:_MOST_FACTS], *rest]]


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
    return None if window.next else opening + replies.window_text(window)


def _draft(head: list[str], outline: list[str], cursor: str | None) -> Iterator[str]:
    with suppress(CursorError):  # the full outline is longer
        yield _listing(head, outline, cursor)


def _listing(head: list[str], outline: list[str], cursor: str | None) -> str:
    label = "Outline. Give `read` a part's name, or the address in a heading's brackets, as `at`:"
    head = [*(head[:1] if cursor else head), *(["", label] if outline else [])]
    return replies.page(head, outline, cursor, "lines of the outline")


def _plain_outline(document: Document, survey: Survey) -> list[str]:
    """What is known without reading further: the parts, and the file's bookmarks or else the headings so far."""
    bookmarks = bookmarks_by_part(document._contents.bookmarks(), document.parts)
    lines = []
    for part in document.parts:
        headings = bookmarks.get(part.name, []) if bookmarks else headings_of(survey.headings.get(part.index, ()))
        lines.append(labelled(part.address, part.label))
        lines += [f"{'  ' * heading.level}{heading.title}  ({heading.address})" for heading in headings]
    return lines
