"""In a worker: the answer of `open`, and the survey of a document that it rests on."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from unabridged.chunks.tokens import estimate_tokens
from unabridged.coverage.tally import Tally, counted
from unabridged.document.document import Document
from unabridged.errors import CursorError
from unabridged.mcp import replies
from unabridged.mcp.reading import ReadOptions, document_of
from unabridged.mcp.roots import Cursors, Roots, ServedPath
from unabridged.model import Block, Grid, Heading, Label, Lines, Mark, Note, Role, Span, Text, children
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render.markdown import Renderer
from unabridged.render.outline import headings_of
from unabridged.render.phrases import coverage_sentences, labelled
from unabridged.render.selection import PartLike
from unabridged.render.view import View

_MOST_FACTS = 4
_FACT_CHARS = 200
_UNKNOWN = "headings, omissions, comments, pending changes and hidden items"
_GO_ON = "`read` and `view` need not wait for that."
_UNREAD = f"Not yet known, since it is slow to read: its size in tokens, {_UNKNOWN}. {_GO_ON}"
_UNSIZED = "Not yet known, since it is slow to read: the sizes of the parts, and the tables in sheets."
_OUTLINE = "Outline. Give `read` a part's name, or the address in a heading's brackets, as `at`:"
_LINES = "lines of the outline"
_MOST_CLAUSES = 8
_CLAUSE_CHARS = 350
#: Starts a cursor into the bare list of parts and bookmarks, whose later pages need no reading.
_BARE = "parts-"
_COMMENTS, _CHANGES, _HIDDEN = "comments", "pending changes", "hidden items"
#: Tokens are estimated on so much of the start, and then on this share of the text, spread evenly.
_FIRST_SAMPLE_CHARS = 100_000
_SAMPLED_SHARE = 0.02
_HIDDEN_PARTS = ("hidden sheet", "hidden slide")
_COUNTED_AS = {Mark.INSERTED: _CHANGES, Mark.DELETED: _CHANGES, Mark.HIDDEN: _HIDDEN}


#: The lines of an open document's outline, for its later pages.
_outlines: WeakKeyDictionary[Document, list[str]] = WeakKeyDictionary()


class Survey:
    """One pass over a document: its size as Markdown, and what a reader might overlook in it.

    It stops when the monotonic clock shows `until`.
    """

    def __init__(self, parts: Sequence[PartLike] = (), until: float = math.inf) -> None:
        self.characters = 0
        self.counts: Counter[str] = Counter()
        self.parts_read = 0
        #: By the index of their part.
        self.headings: dict[int, list[Block]] = {}
        self._sampled_characters = self._sampled_tokens = 0
        self._hidden_lines: set[tuple[str, str, int]] = set()
        self._in_hidden_part = False
        self.is_whole = self._run(parts, until)

    @property
    def tokens(self) -> int:
        return round(self._sampled_tokens * self.characters / (self._sampled_characters or 1))

    def _run(self, parts: Sequence[PartLike], until: float) -> bool:
        renderer = Renderer(View())
        for part in parts:
            self._in_hidden_part = False
            for piece in renderer.all_pieces(self._counted(part.blocks())):
                self._measure(piece.text + "\n" * piece.apart)
                if time.monotonic() > until:
                    return False
            self.parts_read += 1
        return True

    def _measure(self, text: str) -> None:
        self.characters += len(text)
        if self._sampled_characters < _FIRST_SAMPLE_CHARS + self.characters * _SAMPLED_SHARE:
            self._sampled_characters += len(text)
            self._sampled_tokens += estimate_tokens(text)

    def _counted(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Heading | Lines) and block.level:
                self.headings.setdefault(self.parts_read, []).append(block)
            if isinstance(block, Label) and block.text in _HIDDEN_PARTS:
                self.counts[_HIDDEN] += 1
                self._in_hidden_part = True
            self._count(block, frozenset([_HIDDEN] if self._in_hidden_part and block.role is Role.HIDDEN else []))
            yield block

    def _count(self, block: Block, covered: frozenset[str]) -> None:
        """Count a block's comments, changes and hidden items. What is hidden or deleted as a whole counts once."""
        whole = {Role.HIDDEN: _HIDDEN, Role.DELETED: _CHANGES}.get(block.role)
        if whole and whole not in covered and not (isinstance(block, Label) and block.text in _HIDDEN_PARTS):
            self.counts[whole] += 1
            covered |= {whole}
        if isinstance(block, Note) and block.role is Role.COMMENT:
            self.counts[_COMMENTS] += 1
        elif isinstance(block, Text) and block.spans:
            self._count_spans(block.spans, covered)
        elif isinstance(block, Grid):
            lines = {(block.sheet, "row", row) for row in block.hidden_rows.intersection(block.numbers)}
            lines |= {(block.sheet, "column", column) for column in block.hidden_columns.intersection(block.columns)}
            self.counts[_HIDDEN] += len(lines - self._hidden_lines)
            self._hidden_lines |= lines
        for child in children(block):
            self._count(child, covered)

    def _count_spans(self, spans: Sequence[Span], covered: frozenset[str]) -> None:
        """Count marked spans. Those of one mark that touch are one item, which a change of font has split."""
        ends: dict[Mark, int] = {}
        for span in sorted(spans):
            if (name := _COUNTED_AS.get(span.mark)) and name not in covered:
                self.counts[name] += span.start > ends.get(span.mark, -1)
                ends[span.mark] = max(span.end, ends.get(span.mark, 0))


def of_folder(folder: ServedPath, roots: Roots, cursor: str) -> str:
    """One page of a folder's files."""
    files, stats, unlisted = listing = roots.listing(folder)
    cursors = Cursors(folder, listing)
    first, _, changes = cursors.start(cursor)
    head = [f"{folder.shown}: a folder of {counted(len(files), 'files')}. `search` and `find` take them all.", *changes]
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
    """Ever better overviews of a file, so that there is one whenever the deadline comes. OCR stops after `seconds`."""
    until = time.monotonic() + seconds
    replies.number_in(cursor.removeprefix(_BARE))  # refuses a bad one before the file is read
    document = document_of(file, options)
    facts = [f"{file.shown}: {document.description}, {counted(document.size, 'bytes')}"]
    if cursor.startswith(_BARE):
        yield _outline_page(facts, _plain_outline(document, Survey()), cursor.removeprefix(_BARE), _BARE)
        return
    if cursor and document in _outlines:
        yield _outline_page(facts, _outlines[document], cursor)
        return
    is_cached = document.session.is_cached
    if not cursor:
        yield _outline_page([*facts, _UNREAD], [], cursor)
    if not (cursor or is_cached):
        outline = _plain_outline(document, Survey())
        yield _outline_page([*facts, _UNREAD], outline, cursor, _BARE)
        facts.append(f"counted in the file: {document.coverage.estimate}")
        yield _outline_page([*facts, _UNREAD], outline, cursor, _BARE)

    if not is_cached and document.coverage.estimate.ink_pages:  # it may stop early, so only each page's OCR is kept
        survey = document.session.with_cached_ocr(partial(Survey, document.session.parts, until))
    else:
        survey = document.session.from_all_blocks(lambda parts, _: Survey(parts))
    if survey.is_whole:
        yield from _surveyed(facts[0], document, survey, cursor, is_cached)
    else:
        _outlines[document] = _plain_outline(document, survey)
        yield _outline_page([*facts, *_so_far(document, survey), *_coverage(document)], _outlines[document], cursor)


def _surveyed(title: str, document: Document, survey: Survey, cursor: str, is_cached: bool) -> Iterator[str]:
    head = [f"size: about {counted(survey.tokens, 'tokens')}", _counts(survey), *_coverage(document)]
    head += _next_steps(document.coverage.estimate)
    if not cursor and survey.characters <= MAX_CHARS and (whole := _whole([title, *head], document)):
        yield whole
        return
    with suppress(CursorError):  # the full outline is longer
        yield _outline_page([title, *head, _UNSIZED], [] if is_cached else _plain_outline(document, survey), cursor)
    full = document.outline()
    _outlines[document] = str(full).partition("\n\n")[2].splitlines()
    facts = [replies.line(f"{key}: {value}", _FACT_CHARS) for key, value in islice(full.metadata.items(), _MOST_FACTS)]
    yield _outline_page([title, *facts, *head], _outlines[document], cursor)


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


def _next_steps(estimate: Tally) -> list[str]:
    if estimate.sheets:
        return ["`query` lists its tables, and sums or filters them in SQL. `read` with `formulas` shows any formulas."]
    return ["`query` lists its tables, and sums or filters them in SQL."] if estimate.tables else []


def _counts(survey: Survey) -> str:
    text = ", ".join(counted(survey.counts[name], name) for name in (_COMMENTS, _CHANGES, _HIDDEN))
    return f"{text}; `read` with `changes` shows both sides of a change" if survey.counts[_CHANGES] else text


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


def _outline_page(head: list[str], outline: list[str], cursor: str, mark: str = "") -> str:
    """`head`, and as much of the outline as fits from the cursor on. The next cursor starts with `mark`."""
    if (start := replies.number_in(cursor)) and start >= len(outline):
        raise CursorError(f"the cursor is past the last of the {len(outline):,} {_LINES}. Call again without it.")
    head = [replies.line(text) for text in [*(head[:1] if cursor else head), *(["", _OUTLINE] if outline else [])]]
    shown = [replies.line(text) for text in outline[start : start + MAX_LINES]]
    end = start + replies.fitting(head, shown)
    last = [replies.more(f"{len(outline) - end:,} more {_LINES}", "open", f"{mark}{end}")] if end < len(outline) else []
    return "\n".join([*head, *shown[: end - start], *last]) + "\n"


def _plain_outline(document: Document, survey: Survey) -> list[str]:
    """What is known without reading further: the parts, and the file's bookmarks or else the headings so far."""
    bookmarks = document.session.bookmarks()
    lines = []
    for part in document.parts:
        headings = bookmarks.get(part.name, []) if bookmarks else headings_of(survey.headings.get(part.index, ()))
        lines.append(labelled(part.address, part.label))
        lines += [f"{'  ' * heading.level}{heading.title}  ({heading.address})" for heading in headings]
    return lines
