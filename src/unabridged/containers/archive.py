"""A zip file, checked against the limits before any member is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator

from unabridged.errors import DamagedError, EncryptedError
from unabridged.source import Source

CHUNK_BYTES = 1 << 18

# What `zipfile` raises on bytes that break the format.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
_ENCRYPTED_FLAG = 1


def _key(name: str) -> str:
    # ECMA-376 Part 2, 6.2.2.3: part names match without regard to case. Some writers use backslashes.
    return name.replace("\\", "/").lstrip("/").lower()


class Archive:
    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._packed = source.size
        try:
            self._zip = zipfile.ZipFile(source.file)
        except _ZIP_FAULTS as error:
            raise DamagedError(
                "this zip file, or Office document, is cut short or damaged: its directory can't be read. "
                "Download or copy it again."
            ) from error
        self._members = {_key(info.filename): info for info in self._zip.infolist() if not info.is_dir()}

    def check_limits(self) -> None:
        """`zipfile` never gives more of a member than its declared size, so the directory can be trusted for this."""
        self._limits.check("members", len(self._members), "the number of members in the zip")
        unpacked = sum(info.file_size for info in self._members.values())
        self._limits.check("unpacked_bytes", unpacked, "the unpacked size in bytes")
        if unpacked > self._limits.expansion_floor_bytes:
            self._limits.check("expansion", unpacked // self._packed, "the unpacked size over the packed size")

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def names(self) -> list[str]:
        return [info.filename for info in self._members.values()]

    def size(self, name: str) -> int:
        return self._info(name).file_size

    def chunks(self, name: str, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        info = self._info(name)
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise EncryptedError("the zip's members are encrypted. Unpack it with its password, and read those files.")
        if info.file_size > self._limits.expansion_floor_bytes:
            ratio = info.file_size // max(info.compress_size, 1)
            self._limits.check("expansion", ratio, f"the unpacked size of {name} over its packed size")
        try:
            with self._zip.open(info) as member:
                while chunk := member.read(size):
                    yield chunk
        except _ZIP_FAULTS as error:
            raise DamagedError(f"{name} can't be unpacked ({error})") from error

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    def close(self) -> None:
        self._zip.close()

    def _info(self, name: str) -> zipfile.ZipInfo:
        try:
            return self._members[_key(name)]
        except KeyError:
            raise DamagedError(f"the file lacks its part {name}") from None
