"""A zip file, checked against the limits before any member is unpacked."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import islice

from unabridged.errors import DamagedError, EncryptedError, LimitError, UnsupportedError
from unabridged.source import Source

CHUNK_BYTES = 1 << 18

# What `zipfile` raises on bytes that break the format.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, OSError, ValueError)
_ENCRYPTED_FLAG = 1
_LZMA_STEP_BYTES = 4096
_END_RECORD_BYTES = 22
_METHOD_NAMES = {9: "Deflate64", 93: "Zstandard", 98: "PPMd", 99: "AES encryption"}
_NO_DIRECTORY = "it is cut short or damaged, so that the zip's directory can't be read"


def member_key(name: str) -> str:
    # ECMA-376 Part 2, 6.2.2.3: part names match without regard to case. Some writers use backslashes.
    return name.replace("\\", "/").lstrip("/").lower()


def _unpacked(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    with zip.open(info, pwd=password) as member:
        while chunk := member.read(size):
            yield chunk


def _from_lzma(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    """`zipfile` unpacks all of the `size` packed bytes that it takes, and LZMA expands 7,000 times."""
    steps = _unpacked(zip, info, password, _LZMA_STEP_BYTES)
    while chunk := b"".join(islice(steps, max(size // _LZMA_STEP_BYTES, 1))):
        yield chunk


def _from_bzip2(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    """Even the smallest read of `zipfile` can expand to gigabytes, so it only hands over the packed bytes."""
    import bz2

    stored = copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    left, checksum = info.file_size, 0
    with zip.open(stored, pwd=password) as packed, bz2.open(packed) as member:
        packed._expected_crc = None  # type: ignore[attr-defined]
        while chunk := member.read(min(size, left)):
            left, checksum = left - len(chunk), zlib.crc32(chunk, checksum)
            yield chunk
    if checksum != info.CRC:
        raise zipfile.BadZipFile("its checksum is wrong")


_UNPACKERS = {zipfile.ZIP_BZIP2: _from_bzip2, zipfile.ZIP_LZMA: _from_lzma}


class Archive:
    """A zip without a directory gives the members that are intact, and sets the source's `cut_short`."""

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._source = source
        self._zip: zipfile.ZipFile | None = None
        self._stand_ins: dict[str, bytes] = {}
        #: Every file in the zip's order, also those whose names differ only in case, or not at all.
        self.entries = [info for info in self._directory() if not info.filename.endswith("/")]
        self._members = {member_key(info.filename): info for info in self.entries}

    def check_limits(self) -> None:
        """No more of a member is given than its declared size, so the directory can be trusted for this."""
        self._limits.check("members", len(self.entries), "the number of members in the zip")
        self._source.unpacked_bytes = unpacked = sum(info.file_size for info in self.entries)
        self._limits.check_unpacking(unpacked, self._source.size, "the zip")

    def check_password(self) -> None:
        """Raise EncryptedError unless the password fits the first member that needs one. Other faults come later."""
        if info := next((info for info in self.entries if info.flag_bits & _ENCRYPTED_FLAG and self._zip), None):
            with suppress(DamagedError, LimitError, UnsupportedError):
                next(self.unpack(info, 1), None)

    def replace(self, name: str, data: bytes) -> None:
        """Let `data` stand for a member that is lost."""
        self._members[member_key(name)] = info = zipfile.ZipInfo(name)
        self._stand_ins[member_key(name)] = data
        info.file_size = len(data)

    def __contains__(self, name: str) -> bool:
        return member_key(name) in self._members

    def names(self) -> list[str]:
        return [info.filename for info in self._members.values()]

    def size(self, name: str) -> int:
        return self._info(name).file_size

    def chunks(self, name: str, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        if member_key(name) in self._stand_ins:
            yield self._stand_ins[member_key(name)]
        else:
            yield from self.unpack(self._info(name), size)

    def unpack(self, info: zipfile.ZipInfo, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        name, password = info.filename, self._source.options.password
        self._limits.check_unpacking(info.file_size, info.compress_size, name)
        if method := _METHOD_NAMES.get(info.compress_type):
            raise UnsupportedError(f"the zip packs it with {method}. Unpack it with 7-Zip, and read those files.")
        if info.flag_bits & _ENCRYPTED_FLAG and not (password and self._zip):
            raise EncryptedError("the zip's members need a password. Give it with --password or UNABRIDGED_PASSWORD.")
        if self._zip is None:
            from unabridged.containers import salvage

            yield from salvage.chunks(self._source, info, size)
            return
        try:
            unpack = _UNPACKERS.get(info.compress_type, _unpacked)
            yield from unpack(self._zip, info, password.encode() if password else None, size)
        except _ZIP_FAULTS as error:
            raise DamagedError(f"{name} can't be unpacked ({error})") from error
        except RuntimeError as error:
            raise EncryptedError("the password is wrong. Check it, and its case.") from error

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    def close(self) -> None:
        if self._zip:
            self._zip.close()

    def _directory(self) -> list[zipfile.ZipInfo]:
        try:
            self._zip = zipfile.ZipFile(self._source.file)
            # The directory of a zip that is stored inside a cut one would pass for its own.
            if self._starts_where_it_should(self._zip.infolist()):
                return self._zip.infolist()
        except _ZIP_FAULTS:
            pass
        from unabridged.containers import salvage

        self._zip = None
        if not (found := list(salvage.scan(self._source))):
            raise DamagedError(f"{_NO_DIRECTORY}, and no member is left. Download or copy it again.")
        self._source.cut_short = _NO_DIRECTORY
        return found

    def _starts_where_it_should(self, infos: list[zipfile.ZipInfo]) -> bool:
        """Its first member starts the file, unless an update left dead space there and the directory ends the file."""
        source = self._source
        if not source.head.startswith(b"PK\x03\x04") or any(info.header_offset <= 0 for info in infos):
            return True
        return source.read(max(source.size - _END_RECORD_BYTES, 0)).startswith(b"PK\x05\x06")

    def _info(self, name: str) -> zipfile.ZipInfo:
        try:
            return self._members[member_key(name)]
        except KeyError:
            lost = "the file is cut short before" if self._source.cut_short else "the file lacks"
            raise DamagedError(f"{lost} its part {name}") from None
