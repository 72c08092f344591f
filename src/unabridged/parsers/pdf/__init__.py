"""A PDF file, opened with pdfium, which the reader and the census share.

`library` is pdfium's interface, and `feed` gives it the bytes. A `page` is loaded with its characters. `suspects` and
`visibility` then find those that can't be seen.
"""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property

from unabridged.errors import DamagedError, EncryptedError, UnabridgedError, UsageError, locked
from unabridged.limits import MIB
from unabridged.options import Options
from unabridged.parsers.pdf import suspects
from unabridged.parsers.pdf.feed import Feed
from unabridged.parsers.pdf.library import LOCK, Handle, raw
from unabridged.parsers.pdf.page import Page
from unabridged.source import Source

#: pdfium keeps every object that it has parsed until the document closes, so it is opened afresh after this much.
_REOPEN_AFTER_BYTES = 32 * MIB
_REOPEN_AFTER_PAGES = 400
#: The reader looks at a page's neighbours before the census comes to it.
_KEPT_PAGES = 6
#: It is also opened afresh after a corrupt stream, so that each page that shares one meets it. Opening a damaged
#: file may take all of it, so this stops once the openings have taken this much.
_MOST_OPENING_BYTES = 32 * MIB
#: pdfium takes the page tree's word for up to a million pages, and each costs time even if it is not there.
_LEAST_PAGE_BYTES = 4096

_ABANDONED: "list[_OpenFile]" = []


class Pdf:
    """An open PDF. Get it with `source.shared(Pdf)`.

    A handle is good only inside the `with` block that gave it, which holds pdfium's lock.
    """

    def __init__(self, source: Source) -> None:
        self._file = file = _OpenFile(Feed(source), source.options)
        weakref.finalize(self, _abandon, file).atexit = False
        with LOCK:
            while _ABANDONED:
                _ABANDONED.pop().close()
            try:
                file.open()
            except DamagedError:
                if not file.repair():
                    raise
        self.is_repaired = bool(file.feed.ending)
        with self.document() as document:
            self.page_count: int = raw.FPDF_GetPageCount(document)
            self.is_tagged = bool(raw.FPDFCatalog_IsTagged(document))
        if self.page_count < 1:
            raise DamagedError("the PDF has no pages")
        pages = f"its {self.page_count:,} pages, at {_LEAST_PAGE_BYTES:,} bytes each,"
        source.options.limits.check_unpacking(self.page_count * _LEAST_PAGE_BYTES, source.size, pages)

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def document(self) -> Iterator[Handle]:
        with LOCK:
            if not self._file.document:
                raise UsageError("the document is closed. Use it inside its `with` block, or use extract().")
            try:
                yield self._file.document
            finally:
                self._file.feed.raise_failure()

    @contextmanager
    def page(self, index: int) -> Iterator[Page]:
        """A loaded page.

        It stays loaded until a few others are asked for, so the census finds it as the reader left it.
        """
        with self.document():
            page = self._file.turn_to(index)
            self._file.in_use.append(index)
            try:
                yield page
            finally:
                self._file.in_use.pop()

    @contextmanager
    def scratch_page(self, index: int) -> Iterator[tuple[Page, Handle]]:
        """The page and the form in a second opening of the file, for work that changes what pdfium holds."""
        with self.document():
            scratch = self._file.scratch()
            try:
                yield scratch.turn_to(index), scratch.form()
            finally:
                scratch.feed.raise_failure()

    @cached_property
    def has_file_streams(self) -> bool:
        """Whether the file may embed others. Each is a stream, whose dictionary is never compressed or encrypted."""
        with LOCK:
            return self._file.feed.holds(b"/EmbeddedFile", b"/FileAttachment")

    def is_corrupt(self, index: int) -> bool:
        """Whether a page that has been loaded uses a broken stream, of which pdfium keeps the start in silence."""
        return index in self._file.corrupt

    def form(self) -> Handle:
        """The interactive form. Call it inside a `with` block."""
        return self._file.form()


class _OpenFile:
    """What pdfium holds for one file. It is apart from `Pdf`, so that it can be closed once that is collected."""

    def __init__(self, feed: Feed, options: Options) -> None:
        self.feed = feed
        self.document: Handle = None
        self.corrupt: set[int] = set()
        self.in_use: list[int] = []
        self._access = feed.access()
        self._options, self._password, self._limits = options, options.password, options.limits
        self._scratch: _OpenFile | None = None
        self._pages: dict[int, Page] = {}  # the one used last comes last
        self._loads = self._opening_bytes = 0
        self._form: Handle = None
        self._form_callbacks = raw.FPDF_FORMFILLINFO(version=2)

    def open(self) -> None:
        self.feed.served = 0
        # A password that is not needed must not shut out a file whose user password is empty.
        for password in dict.fromkeys([self._password or "", ""]):
            self.document = raw.FPDF_LoadCustomDocument(self._access, password.encode(errors="surrogateescape"))
            self.feed.raise_failure()
            if self.document:
                self._opening_bytes += self.feed.served
                self.feed.served = self.feed.corrupt_streams = self._loads = 0
                return
        raise _refusal(raw.FPDF_GetLastError(), self._password)

    def repair(self) -> bool:
        if not self.feed.repair():
            return False
        self._access = self.feed.access()
        self.open()
        return True

    def turn_to(self, index: int) -> Page:
        page = self._pages.pop(index, None) or self._load(index)
        self._pages[index] = page
        # pdfium frees a font with the last page that uses it, so old pages stay until the new one is loaded.
        for old in list(self._pages)[:-_KEPT_PAGES]:
            if old not in self.in_use:
                self._pages.pop(old).close()
        return page

    def _load(self, index: int) -> Page:
        if not self.in_use and self._is_stale():
            self.close()
            self.open()
        before = self.feed.corrupt_streams
        page = Page(self.document, index, self._limits)
        _read_characters(page)
        self._loads += 1
        if self.feed.corrupt_streams > before:
            self.corrupt.add(index)
        return page

    def _is_stale(self) -> bool:
        if self.feed.corrupt_streams and self._opening_bytes < _MOST_OPENING_BYTES:
            return True
        return self.feed.served > _REOPEN_AFTER_BYTES or self._loads > _REOPEN_AFTER_PAGES

    def form(self) -> Handle:
        if not self._form:
            self._form = raw.FPDFDOC_InitFormFillEnvironment(self.document, self._form_callbacks)
        return self._form

    def scratch(self) -> "_OpenFile":
        if not self._scratch:
            self._scratch = _OpenFile(copy(self.feed), self._options)
        if not self._scratch.document:
            self._scratch.open()
        return self._scratch

    def close(self) -> None:
        with LOCK:
            if self._scratch:
                self._scratch.close()
            while self._pages:
                self._pages.popitem()[1].close()
            form, document, self._form, self.document = self._form, self.document, None, None
            if form:
                raw.FPDFDOC_ExitFormFillEnvironment(form)
            if document:
                raw.FPDF_CloseDocument(document)


def _read_characters(page: Page) -> None:
    """Loads a page's characters, and finds those that can't be seen."""
    found = suspects.find(page)
    page.read_text(found.unpainted)
    if not any(found):
        return
    from unabridged.parsers.pdf import moves, visibility

    if found.visible_areas and page.move(moves.into_cells(page, found)):
        page.shrunk = set(page.moved)
    page.unseen = visibility.unseen(page, found)
    if page.unseen and page.move(moves.off_unseen_text(page) | page.moved):
        page.unseen = visibility.unseen(page, found)


def _abandon(file: _OpenFile) -> None:
    """Closes the file of a collected `Pdf`, or leaves that to the next opening if the lock is taken.

    The collector runs in any thread and under any lock, so to wait for pdfium's could be to wait for ever.
    """
    if not LOCK.acquire(blocking=False):
        _ABANDONED.append(file)
        return
    try:
        file.close()
    finally:
        LOCK.release()


def _refusal(code: int, password: str | None) -> UnabridgedError:
    if code == raw.FPDF_ERR_PASSWORD:
        return locked("the PDF", password)
    if code == raw.FPDF_ERR_SECURITY:
        return EncryptedError("this PDF is locked by a certificate or a rights scheme. Ask for an unprotected copy.")
    return DamagedError("the PDF is cut short, or its structure is broken past repair")
