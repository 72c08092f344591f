"""Lists and unpacks the files in a zip, tar, gzip, bzip2 or xz archive. Nothing is written to disk."""

import posixpath
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.model import Attachment
from unabridged.parsers.zip_archive import CHUNK_BYTES, Archive
from unabridged.parsers.zip_plain import UTF8_NAME
from unabridged.source import Source

if TYPE_CHECKING:
    import tarfile

#: What macOS and Windows leave in a folder for their own use.
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:__MACOSX/|\._[^/]*$|\.DS_Store$|Thumbs\.db$)")
# Before POSIX, a tar had no magic number: only a name, and then six fields of octal numbers.
_TAR = re.compile(rb".{257}ustar|[^\0].{98}\0[ 0-7\0]{48}[ 0-7]{6}\0 ", re.DOTALL)
#: A stream may start with a long run of zeros, so its start is judged by itself only past this many floors.
_FLOORS_OF_GRACE = 3
_SHORT_SUFFIXES = {".tgz": ".tar", ".tbz2": ".tar", ".txz": ".tar", ".svgz": ".svg", ".emz": ".emf", ".wmz": ".wmf"}
_GZIP, _BZIP2, _XZ = b"\x1f\x8b", b"BZh", b"\xfd7zXZ"
_EXTRA, _NAME = 4, 8


def members(source: Source) -> list[Attachment]:
    """The archive's files, without folders, links and system files. Call it through `source.shared`."""
    return [member for member, _ in source.shared(_listed)]


def stored_sizes(source: Source) -> Iterator[int]:
    """The members' sizes by the archive's own list. A compressed stream has no list, so it is unpacked to count."""
    for member, size in source.shared(_listed):
        yield (source.shared(_StreamSize).size or sum(map(len, member.chunks()))) if size is None else size


class _StreamSize:
    """Remembers the unpacked size of a gzip, bzip2 or xz stream."""

    def __init__(self, source: Source) -> None:
        self.size = 0  # until it has been unpacked to its end


def _listed(source: Source) -> list[tuple[Attachment, int | None]]:
    found: list[tuple[Attachment, int | None]]
    if _TAR.match(source.head):
        found = list(_tar(source))
    elif source.head.startswith((_GZIP, _BZIP2, _XZ)):
        found = [(Attachment(_inner_name(source), partial(_decompressed, source)), None)]
    else:
        found = list(_zip(source))
    return [(member, size) for member, size in found if not _SYSTEM_FILE.search(member.name)]


def _zip(source: Source) -> Iterator[tuple[Attachment, int]]:
    archive = source.shared(Archive)
    source.options.limits.check("members", len(archive.entries), "the number of members in the zip")
    for member in archive.entries:
        if not stat.S_ISLNK(member.attributes >> 16):
            yield Attachment(_name_in_zip(member.name, member.flags), partial(archive.unpack, member)), member.size


def _name_in_zip(name: str, flags: int) -> str:
    """A member's name, mended where macOS wrote UTF-8 without the flag that says so (APPNOTE 4.4.4)."""
    if flags & UTF8_NAME or name.isascii():
        return name
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def _tar(source: Source) -> Iterator[tuple[Attachment, int]]:
    import tarfile

    source.file.seek(0)
    try:
        tar = tarfile.TarFile(fileobj=source.file, encoding="utf-8", errors="replace")
        for count, info in enumerate(tar, 1):
            source.options.limits.check("members", count, "the number of members in the tar")
            if info.isfile():
                yield Attachment(info.name.removeprefix("./"), partial(_from_tar, source, tar, info)), info.size
    except (tarfile.TarError, ValueError) as error:
        source.cut_short = f"the tar is cut short or damaged ({error})"
        return
    # `tarfile` takes a broken header for the end, which is really marked by zeros.
    if not (end := source.read(tar.offset, tarfile.BLOCKSIZE)) or end.strip(b"\0"):
        source.cut_short = "the tar is cut short, or has a damaged header"


def _from_tar(source: Source, tar: "tarfile.TarFile", info: "tarfile.TarInfo") -> Iterator[bytes]:
    if info.issparse():
        yield from _pieces(tar.extractfile(info), info.name)
        return
    end = info.offset_data + info.size
    for at in range(info.offset_data, min(end, source.size), CHUNK_BYTES):
        yield source.read(at, min(CHUNK_BYTES, end - at))
    if end > source.size:
        raise DamagedError(f"the tar ends inside {info.name}")


def _decompressed(source: Source) -> Iterator[bytes]:
    import bz2
    import gzip
    import lzma

    openers: dict[bytes, Callable[..., object]] = {_GZIP: gzip.open, _BZIP2: bz2.open, _XZ: lzma.open}
    opener = next(opener for magic, opener in openers.items() if source.head.startswith(magic))
    source.file.seek(0)
    limits, size = source.options.limits, 0
    for piece in _pieces(opener(source.file), "the archive"):  # type: ignore[arg-type]
        size += len(piece)
        if size > _FLOORS_OF_GRACE * limits.expansion_floor_bytes:
            limits.check_unpacking(size, source.file.tell(), "the archive's start")
        yield piece
    source.shared(_StreamSize).size = size


def _pieces(file: "IO[bytes] | None", name: str) -> Iterator[bytes]:
    import lzma
    import tarfile

    try:
        while file and (chunk := file.read1(CHUNK_BYTES)):  # type: ignore[attr-defined]
            yield chunk
    except (EOFError, OSError, zlib.error, lzma.LZMAError, tarfile.TarError) as error:
        raise DamagedError(f"{name} is cut short or damaged ({error})") from error


def _inner_name(source: Source) -> str:
    """The name of a compressed stream's file: the archive's without its suffix, or gzip's (RFC 1952, 2.3.1)."""
    stem, suffix = posixpath.splitext(source.name)
    head = source.head
    short = _SHORT_SUFFIXES.get(suffix.lower(), "")
    if not short and "." not in stem and head.startswith(_GZIP) and head[3:4] and head[3] & (_EXTRA | _NAME) == _NAME:
        return head[10:].partition(b"\0")[0].decode(errors="replace") or stem
    return (stem or "content") + short
