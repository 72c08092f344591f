"""A PDF file, opened with pdfium. Get it with `source.container(Pdf)`."""

import ctypes
import io
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO

from unabridged.containers.pdf.library import LOCK, Handle, raw
from unabridged.containers.pdf.page import Page
from unabridged.errors import DamagedError, EncryptedError, InputError, UnabridgedError, UsageError
from unabridged.limits import MIB
from unabridged.source import Source

#: pdfium keeps every object that it has parsed until the document closes, so it is opened afresh after this much.
_REOPEN_AFTER_BYTES = 32 * MIB
_REOPEN_AFTER_PAGES = 400
#: The reader looks at a page's neighbours before the census comes to it.
_KEPT_PAGES = 6
#: A larger stream is a picture or a font, and not worth unpacking twice.
_CHECKED_BYTES = MIB // 2
_ZLIB_HEADERS = (b"x\x9c", b"x\xda", b"x^", b"x\x01", b"H\x89", b"h\xde", b"X\x85")
_STREAM_KEYWORDS = (b"stream\r\n", b"stream\n")

_ABANDONED: "list[_Session]" = []


class Pdf:
    """A handle is good only inside the `with` block that gave it, which holds the lock."""

    def __init__(self, source: Source) -> None:
        self._chunks = source.chunks
        self._session = session = _Session(_Feed(source.file, source.size), source.options.password)
        weakref.finalize(self, _abandon, session).atexit = False
        with LOCK:
            while _ABANDONED:
                _ABANDONED.pop().close()
            try:
                session.open()
            except DamagedError:
                if not session.mend():
                    raise
        self.is_mended = bool(session.feed.ending)
        with self.document() as document:
            self.page_count: int = raw.FPDF_GetPageCount(document)
            self.is_tagged = bool(raw.FPDFCatalog_IsTagged(document))
        if self.page_count < 1:
            raise DamagedError("the PDF has no pages")

    def close(self) -> None:
        self._session.close()

    @contextmanager
    def document(self) -> Iterator[Handle]:
        with LOCK:
            if not self._session.document:
                raise UsageError("the document is closed. Use it inside its `with` block, or use extract().")
            try:
                yield self._session.document
            finally:
                self._session.feed.raise_failure()

    @contextmanager
    def page(self, index: int) -> Iterator[Page]:
        """The page stays loaded until a few others are asked for, so the census finds it as the reader left it."""
        with self.document():
            page = self._session.turn_to(index)
            self._session.in_use.append(index)
            try:
                yield page
            finally:
                self._session.in_use.pop()

    @cached_property
    def has_file_streams(self) -> bool:
        """An embedded file is a stream, and a stream's dictionary is never compressed or encrypted."""
        return any(b"/EmbeddedFile" in chunk or b"/FileAttachment" in chunk for chunk in self._chunks())

    def is_corrupt(self, index: int) -> bool:
        """Whether the first loading of the page met a broken stream, of which pdfium keeps the start in silence."""
        return self._session.corrupt.get(index, False)

    def form(self) -> Handle:
        """The interactive form. Call it inside a `with` block."""
        return self._session.form()


class _Feed:
    """Hands pdfium the bytes that it asks for, so that a file is never in memory whole."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.served = 0
        self.corrupt_streams = 0
        #: Served after the file's own bytes, in place of an end that it lacks.
        self.ending = b""
        self._file = file
        self._size = size
        self._failure: BaseException | None = None

    def access(self) -> Handle:
        callback = dict(raw.FPDF_FILEACCESS._fields_)["m_GetBlock"]
        return raw.FPDF_FILEACCESS(self._size + len(self.ending), callback(self._serve), None)

    def mend(self) -> bool:
        from unabridged.containers.pdf import mending

        if self._size <= mending.MOST_BYTES:
            self._file.seek(0)
            data = self._file.read(self._size)
            self._size, self.ending = mending.whole_length(data), mending.ending(data)
        return bool(self.ending)

    def raise_failure(self) -> None:
        """An exception can't pass through pdfium, which would take it for damage and go on."""
        failure, self._failure = self._failure, None
        if isinstance(failure, OSError):
            raise InputError(f"{failure.strerror or failure}. Check the disk, and read the file again.") from failure
        if failure is not None:
            raise failure

    def _serve(self, _: object, position: int, buffer: Handle, size: int) -> bool:
        try:
            self._file.seek(position, io.SEEK_SET)
            data = self._file.read(max(min(size, self._size - position), 0))
            if position + size > self._size:
                data += self.ending[max(position - self._size, 0) : position + size - self._size]
            if len(data) != size:
                raise OSError("the file shrank while it was being read")
            ctypes.memmove(buffer, data, size)
            if size <= _CHECKED_BYTES and data.startswith(_ZLIB_HEADERS) and self._starts_stream(position):
                self.corrupt_streams += inflates(data) is False
        except BaseException as error:
            self._failure = error
            return False
        self.served += size
        return True

    def _starts_stream(self, position: int) -> bool:
        """pdfium asks for the whole of a stream at once."""
        start = max(position - len(_STREAM_KEYWORDS[0]), 0)
        self._file.seek(start)
        return self._file.read(position - start).endswith(_STREAM_KEYWORDS)


class _Session:
    """What pdfium holds for one file. It is apart from `Pdf`, so that it can be closed once that is collected."""

    def __init__(self, feed: _Feed, password: str | None) -> None:
        self.feed = feed
        self.document: Handle = None
        self.corrupt: dict[int, bool] = {}
        self.in_use: list[int] = []
        self._access = feed.access()
        self._password = password
        self._pages: dict[int, Page] = {}  # the one used last comes last
        self._loads = 0
        self._form: Handle = None
        self._form_callbacks = raw.FPDF_FORMFILLINFO(version=2)

    def open(self) -> None:
        # A password that is not needed must not shut out a file whose user password is empty.
        for password in dict.fromkeys([self._password or "", ""]):
            self.document = raw.FPDF_LoadCustomDocument(self._access, password.encode(errors="surrogateescape"))
            self.feed.raise_failure()
            if self.document:
                self.feed.served = self._loads = 0
                return
        raise _refusal(raw.FPDF_GetLastError(), self._password)

    def mend(self) -> bool:
        if not self.feed.mend():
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
        if not self.in_use and (self.feed.served > _REOPEN_AFTER_BYTES or self._loads > _REOPEN_AFTER_PAGES):
            self.close()
            self.open()
        before = self.feed.corrupt_streams
        page = Page(self.document, index)
        self._loads += 1
        self.corrupt.setdefault(index, self.feed.corrupt_streams > before)
        return page

    def form(self) -> Handle:
        if not self._form:
            self._form = raw.FPDFDOC_InitFormFillEnvironment(self.document, self._form_callbacks)
        return self._form

    def close(self) -> None:
        with LOCK:
            while self._pages:
                self._pages.popitem()[1].close()
            form, document, self._form, self.document = self._form, self.document, None, None
            if form:
                raw.FPDFDOC_ExitFormFillEnvironment(form)
            if document:
                raw.FPDF_CloseDocument(document)


def _abandon(session: _Session) -> None:
    """The collector runs in any thread and under any lock, so to wait for pdfium's could be to wait for ever."""
    if not LOCK.acquire(blocking=False):
        _ABANDONED.append(session)
        return
    try:
        session.close()
    finally:
        LOCK.release()


def inflates(data: bytes) -> bool | None:
    """Whether a zlib stream is sound; None if it only lacks its end, as some programs write it."""
    inflater = zlib.decompressobj()
    try:
        while data and not inflater.eof:
            inflater.decompress(data, MIB)
            data = inflater.unconsumed_tail
    except zlib.error:
        return False
    return inflater.eof or None


def _refusal(code: int, password: str | None) -> UnabridgedError:
    if code == raw.FPDF_ERR_PASSWORD and password:
        return EncryptedError("the password does not open this PDF. Check it, and pass it again with --password.")
    if code == raw.FPDF_ERR_PASSWORD:
        return EncryptedError("this PDF needs a password. Pass it with --password.")
    if code == raw.FPDF_ERR_SECURITY:
        return EncryptedError("this PDF is locked by a certificate or a rights scheme. Ask for an unprotected copy.")
    return DamagedError("the PDF is cut short, or its structure is broken past repair")
