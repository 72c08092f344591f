"""The bytes of one document, and the parsers that have been opened on them."""

import io
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial, reduce
from typing import IO, Any, NamedTuple, Self, TypeVar

from unabridged.errors import InputError, UsageError
from unabridged.limits import MIB
from unabridged.options import Options
from unabridged.remote.urls import StorageOptions, identity, is_url


class RemoteFile(NamedTuple):
    """A URL that the caller named. Only this is downloaded, so a string from anywhere else never is."""

    url: str
    storage_options: StorageOptions | None = None
    #: Whether the copy needs a path, at which workers can open it.
    needs_path: bool = False

    def __repr__(self) -> str:
        return f"RemoteFile({identity(self.url)!r})"


LocalInput = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
Input = LocalInput | RemoteFile
T = TypeVar("T")

_HEAD_BYTES = 8192
_SPOOL_BYTES = 64 * MIB
#: The checksum of so many bytes takes about 10 ms.
_CHECKSUM_BYTES = 16 * MIB


class Stamp(NamedTuple):
    """What the file system says of an open file, to tell whether it has been written to."""

    size: int
    modified: int
    changed: int  # this one no program can set back
    links: int

    def is_same_version(self, later: "Stamp") -> bool:
        """Whether the file has not been written to in between.

        A save that puts a new file in its place unlinks this one, which moves `changed` and harms no byte.
        """
        return self[:2] == later[:2] and (self.changed == later.changed or self.links != later.links)


class Source:
    """One document's bytes, and the parsers opened on them. They share `file`, so each seeks before it reads."""

    def __init__(self, file: IO[bytes], name: str, options: Options, declared_encoding: str = "") -> None:
        self.file = file
        self.name = name
        self.suffix = os.path.splitext(name)[1][1:].lower()
        self.options = options
        #: The label of an encoding, when a container gave one for these bytes.
        self.declared_encoding = declared_encoding
        self._stamp = stamp_of(file)
        #: The checksum of each range that was read, of a file that may grow.
        self._checksums: dict[tuple[int, int], int] | None = None
        #: That of the whole of a file that may not.
        self._checksum: int | None = None
        self.size = file.seek(0, os.SEEK_END)
        self.head = self.read(0, _HEAD_BYTES)
        self.closed = False
        #: What containers learn of the file as a whole: the size that it unpacks to, and why its end is lost.
        self.unpacked_bytes = 0
        self.cut_short = ""
        self._containers: dict[Callable[[Source], Any], Any] = {}
        self._exits = ExitStack()

    @classmethod
    def open(cls, given: Input, options: Options, name: str | None = None, *, snapshot: bool = False) -> Self:
        """Open a path, bytes, a binary file or a copy of a remote one.

        With `snapshot`, the bytes are copied to memory, and nothing is left that needs closing. A file that is too
        large to be parsed whole stays where it is, since it may be about to be refused.
        """
        with ExitStack() as exits:
            try:
                if isinstance(given, RemoteFile):
                    file, own_name, charset = _downloaded(given, options, exits)
                else:
                    file, own_name, charset = _seekable(given, options, exits), _name_of(given), ""
                name = own_name if name is None else name
                size = file.seek(0, os.SEEK_END)
                options.limits.check("file_bytes", size, "the file's size in bytes")
                source = cls(file, name, options, charset)
                if snapshot and size <= max(options.limits.parsed_bytes, _SPOOL_BYTES):
                    source.allow_growth()
                    copy = io.BytesIO(source.read(0, source.size))
                    source.check_unchanged()
                    return cls(copy, name, options, charset)
            except OSError as error:
                raise InputError(f"{error.strerror or error}. Check the path and its permissions.") from error
            source._exits.push(exits.pop_all())
            return source

    def inner(self, data: bytes, name: str = "", declared_encoding: str = "") -> "Source":
        """A source for bytes inside this one that are read in place, such as a mail's body."""
        options = self.options._replace(encoding=None) if self.options.encoding else self.options
        return Source(io.BytesIO(data), name, options, declared_encoding)

    def temporary_file(self, start: bytes) -> IO[bytes]:
        """A file without a name that holds `start`, and is closed with this source."""
        import tempfile

        file = self._exits.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(start)
        return file

    def whole(self) -> bytes:
        """All the bytes, for a format that is parsed in memory."""
        self.options.limits.check("parsed_bytes", self.size, "the file's size in bytes")
        return self.read(0, self.size)

    def read(self, start: int = 0, size: int = -1) -> bytes:
        self.file.seek(start)
        data = self.file.read(size)
        if self._checksums is not None:
            self._checksums.setdefault((start, len(data)), zlib.crc32(data))
        return data

    def allow_growth(self) -> None:
        """Let the file be appended to, as a log or a mailbox is. From now on, only `read` may take its bytes."""
        if self._stamp:
            self._checksums = {(0, len(self.head)): zlib.crc32(self.head)}

    def record_checksum(self) -> None:
        """Take a checksum, so that a rename, a touch or new permissions are not mistaken for a write."""
        if self._stamp and self.size <= _CHECKSUM_BYTES:
            self._checksum = self._whole_checksum()

    def _whole_checksum(self) -> int:
        return reduce(lambda so_far, chunk: zlib.crc32(chunk, so_far), self.chunks(), 0)

    def check_unchanged(self) -> None:
        """Fail if the file was cut or rewritten since it was opened, as what was read may be of two versions."""
        now = stamp_of(self.file)
        if self._stamp and now and not self._stamp.is_same_version(now):
            self.file.seek(0, os.SEEK_END)  # this empties the buffer, which may hold the old bytes
            if now.size < self.size or not self._holds_what_was_read(now.size):
                raise _changed()
            self._stamp = now

    def _holds_what_was_read(self, size: int) -> bool:
        if self._checksum is not None:
            return size == self.size and self._whole_checksum() == self._checksum
        checksums = self._checksums
        return checksums is not None and all(zlib.crc32(self.read(*at)) == crc for at, crc in list(checksums.items()))

    def chunks(self, size: int = MIB, start: int = 0) -> Iterator[bytes]:
        """The bytes up to the size at opening, so that a growing log reads the same each time."""
        for at in range(start, self.size, size):
            wanted = min(size, self.size - at)
            if len(chunk := self.read(at, wanted)) < wanted:
                raise _changed()
            yield chunk

    @cached_property
    def sha256(self) -> str:
        import hashlib

        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.hexdigest()

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self.file, io.BytesIO)

    def shared(self, opener: Callable[["Source"], T]) -> T:
        """`opener(self)`, made once for the detector, the census and the reader, and closed with the source."""
        if opener not in self._containers:
            self._containers[opener] = made = opener(self)
            if hasattr(made, "close"):
                self._exits.callback(made.close)
        container: T = self._containers[opener]
        return container

    def release_containers(self) -> None:
        """Forget the containers of a source that will never be closed.

        Each points back here. Without that cycle they are freed with their last user, not by some later run of the
        collector.
        """
        self._containers.clear()
        self._exits.pop_all()

    def close(self) -> None:
        self.closed = True
        self._containers.clear()
        self._exits.close()


def stamp_of(file: IO[bytes]) -> Stamp | None:
    """An ordinary open file's stamp, or None: a spooled one would go to disk if asked for its descriptor."""
    try:
        status = os.fstat(file.fileno()) if hasattr(file, "raw") else None
    except (OSError, ValueError, AttributeError):
        return None
    return status and Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_nlink)


def _changed() -> InputError:
    return InputError("the file changed while it was being read. Read it again once it is saved.")


def label_of(given: Input) -> str:
    """What an error message calls the input."""
    if isinstance(given, RemoteFile):
        return identity(given.url)
    if isinstance(given, str | os.PathLike):
        return identity(os.fsdecode(given))
    return _name_of(given)


def _name_of(given: Input) -> str:
    path = given if isinstance(given, str | os.PathLike) else getattr(given, "name", "")
    if not isinstance(path, str | os.PathLike) or path == "<stdin>":
        return ""
    return os.fsencode(os.path.basename(path)).decode(errors="replace")


def _downloaded(given: RemoteFile, options: Options, exits: ExitStack) -> tuple[IO[bytes], str, str]:
    """A temporary copy of a remote file, with its name and the charset that the server declares."""
    import tempfile

    from unabridged.remote.transfer import download

    temporary = (
        tempfile.NamedTemporaryFile if given.needs_path else partial(tempfile.SpooledTemporaryFile, _SPOOL_BYTES)
    )
    try:
        file: IO[bytes] = exits.enter_context(temporary())
        entry = download(given.url, file, limits=options.limits, storage_options=given.storage_options)
        file.flush()
    except OSError as error:
        raise InputError(f"the download can't be saved: {error.strerror}. Make room, or set TMPDIR.") from None
    return file, entry.name, entry.charset


def _seekable(given: LocalInput, options: Options, exits: ExitStack) -> IO[bytes]:
    if isinstance(given, bytes | bytearray | memoryview):
        return io.BytesIO(given)
    if isinstance(given, str | os.PathLike):
        file = exits.enter_context(_opened(given))
        status = os.fstat(file.fileno())
        return file if stat.S_ISREG(status.st_mode) and status.st_size else _spooled(file, options, exits)
    if not hasattr(given, "read") or getattr(given, "closed", False) or not isinstance(given.read(0), bytes):
        raise UsageError("give a path, bytes, or a file that is open in binary mode ('rb').")
    if isinstance(given, io.IOBase) and given.seekable() and given.tell() == 0:
        return given
    return _spooled(given, options, exits)


def _opened(path: str | os.PathLike[str]) -> IO[bytes]:
    try:
        return open(path, "rb", io.DEFAULT_BUFFER_SIZE)  # with a size, it does not ask whether this is a terminal
    except (OSError, ValueError):
        if os.path.isdir(path):
            raise InputError("this is a folder. Name a file in it.") from None
        if is_url(path):
            raise InputError("this is a URL, and only a local file will do here. Download it first.") from None
        if not os.path.exists(path):
            raise InputError("there is no such file. Check the path.") from None
        raise


def _spooled(stream: IO[bytes], options: Options, exits: ExitStack) -> IO[bytes]:
    import tempfile

    spool = exits.enter_context(tempfile.SpooledTemporaryFile(_SPOOL_BYTES))  # noqa: SIM115
    while chunk := stream.read(MIB):
        spool.write(chunk)
        options.limits.check("file_bytes", spool.tell(), "the input's size in bytes")
    return spool
