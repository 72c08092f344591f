"""Reads any zip that has a directory, with the standard library's `zipfile`. It takes what `zip_plain` declines."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from copy import copy
from itertools import islice
from operator import attrgetter

from unabridged.errors import DamagedError, locked
from unabridged.parsers.zip_plain import Member
from unabridged.source import Source

# What `zipfile` raises on bytes that break the format.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, OSError, ValueError)
_LZMA_STEP_BYTES = 4096
_MEMBER_FIELDS = attrgetter(
    "filename", "file_size", "compress_size", "flag_bits", "compress_type", "header_offset", "CRC", "external_attr"
)


def directory(source: Source) -> list[Member] | None:
    try:
        infos = source.shared(_opened).infolist()
    except _ZIP_FAULTS:
        return None
    return [Member._make((*_MEMBER_FIELDS(info), number)) for number, info in enumerate(infos)]


def chunks(source: Source, member: Member, size: int) -> Iterator[bytes]:
    password = source.options.password
    try:
        zip = source.shared(_opened)
        unpack = _UNPACKERS.get(member.method, _unpacked)
        yield from unpack(zip, zip.infolist()[member.number], password.encode() if password else None, size)
    except _ZIP_FAULTS as error:
        raise DamagedError(f"{member.name} can't be unpacked ({error})") from error
    except RuntimeError as error:
        raise locked("the zip", password) from error


def _opened(source: Source) -> zipfile.ZipFile:
    return zipfile.ZipFile(source.file)


def _unpacked(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    with zip.open(info, pwd=password) as member:
        while chunk := member.read(size):
            yield chunk


def _from_lzma(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    """Unpack LZMA in small steps, since `zipfile` unpacks all that it reads, and LZMA expands 7,000 times."""
    steps = _unpacked(zip, info, password, _LZMA_STEP_BYTES)
    while chunk := b"".join(islice(steps, max(size // _LZMA_STEP_BYTES, 1))):
        yield chunk


def _from_bzip2(zip: zipfile.ZipFile, info: zipfile.ZipInfo, password: bytes | None, size: int) -> Iterator[bytes]:
    """Unpack bzip2 with `bz2` itself, since even the smallest read by `zipfile` can expand to gigabytes."""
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
