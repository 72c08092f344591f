"""Hands pdfium the bytes that it asks for, and checks the compressed streams among them on their way."""

import ctypes
import re

from isal import isal_zlib

from unabridged.errors import InputError
from unabridged.limits import MIB
from unabridged.parsers.pdf.library import Handle, raw
from unabridged.source import Source

#: A larger stream is a picture or a font, and not worth unpacking twice.
_CHECKED_BYTES = MIB // 2
_ZLIB_HEADERS = (b"x\x9c", b"x\xda", b"x^", b"x\x01", b"H\x89", b"h\xde", b"X\x85")
_STREAM_KEYWORDS = (b"stream\r\n", b"stream\n")
#: How far before a stream its dictionary is sought.
_DICTIONARY_BYTES = 512
_PICTURE = re.compile(rb"/Subtype\s*/Image\b")
#: A piece this small is searched while it is in the processor's cache.
_SEARCHED_BYTES = MIB // 16


class Feed:
    """Serves one file to pdfium piece by piece, so that it is never in memory whole."""

    def __init__(self, source: Source) -> None:
        self.served = 0
        #: pdfium keeps the start of such a stream, and says nothing.
        self.corrupt_streams = 0
        #: Served after the file's own bytes, in place of an end that it lacks.
        self.ending = b""
        self._file = source.file
        self._size = source.size
        self._reads_pictures = source.options.ocr != "off"
        self._failure: BaseException | None = None

    def access(self) -> Handle:
        callback = dict(raw.FPDF_FILEACCESS._fields_)["m_GetBlock"]
        return raw.FPDF_FILEACCESS(self._size + len(self.ending), callback(self._serve), None)

    def repair(self) -> bool:
        """Serves a rebuilt ending from now on, and tells whether one could be made."""
        from unabridged.parsers.pdf import repair

        if self._size <= repair.MOST_BYTES:
            data = self._read(0, self._size)
            self._size, self.ending = repair.whole_length(data), repair.ending(data)
        return bool(self.ending)

    def holds(self, *names: bytes) -> bool:
        """Whether any of them stands in the file as it is stored."""
        overlap = max(map(len, names))
        chunks = (self._read(start, _SEARCHED_BYTES + overlap) for start in range(0, self._size, _SEARCHED_BYTES))
        return any(name in chunk for chunk in chunks for name in names)

    def raise_failure(self) -> None:
        """Raises the exception of a failed read, which can't pass through pdfium: that takes it for damage."""
        failure, self._failure = self._failure, None
        if isinstance(failure, OSError):
            raise InputError(f"{failure.strerror or failure}. Check the disk, and read the file again.") from failure
        if failure is not None:
            raise failure

    def _serve(self, _: object, position: int, buffer: Handle, size: int) -> bool:
        try:
            data = self._read(position, max(min(size, self._size - position), 0))
            if position + size > self._size:
                data += self.ending[max(position - self._size, 0) : position + size - self._size]
            if len(data) != size:
                raise OSError("the file shrank while it was being read")
            ctypes.memmove(buffer, data, size)
            if is_worth_checking(data) and self._starts_needed_stream(position):
                self.corrupt_streams += inflates(data) is False
        except BaseException as error:
            self._failure = error
            return False
        self.served += size
        return True

    def _starts_needed_stream(self, position: int) -> bool:
        """Whether a stream with text, or a picture for OCR, starts here. pdfium asks for all of one at once."""
        start = max(position - _DICTIONARY_BYTES, 0)
        dictionary = self._read(start, position - start).rpartition(b"endobj")[2]
        return dictionary.endswith(_STREAM_KEYWORDS) and (self._reads_pictures or not _PICTURE.search(dictionary))

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


def is_worth_checking(data: bytes) -> bool:
    return len(data) <= _CHECKED_BYTES and data.startswith(_ZLIB_HEADERS)


def inflates(data: bytes) -> bool | None:
    """Whether a zlib stream is sound; None if it only lacks its end, as some programs write it."""
    inflater = isal_zlib.decompressobj()
    try:
        while data and not inflater.eof:
            inflater.decompress(data, MIB)
            data = inflater.unconsumed_tail
    except isal_zlib.error:  # type: ignore[misc]
        return False
    return inflater.eof or None
