"""The files of one document in the cache, and the key that names them."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import IO

from unabridged.cache import codec
from unabridged.cache.folder import Folder, TooLarge
from unabridged.cache.records import Unusable, read_record, record
from unabridged.kinds import Kind
from unabridged.ocr import Reading
from unabridged.source import Source, stamp_of
from unabridged.version import __version__

#: These put the file's name into what they read: that of a picture, or of the one member of a .gz file.
_NAMING_READERS = ("image", "archive")
#: A change in these leaves every entry valid. What a plug-in reads is never cached.
_NO_PART_IN_READING = frozenset(
    {"__pycache__", "audit", "chunks", "cli", "ingest", "integrations", "mcp"}
    | {"plugins", "store", "template", "viewer", "workers"}
)
_KEY_DIGITS = 40


class Entry:
    """One document's files in the cache. `readers` is the key of the choice of built-in readers."""

    def __init__(self, folder: Folder, source: Source, kind: Kind, readers: str) -> None:
        self._folder = folder
        self._source = source
        self._kind = kind
        self._readers = readers
        self._opened_as = stamp_of(source.file)

    def exists(self, *things: str) -> bool:
        return self._may_be_kept() and any(self._folder.has(self._name(thing)) for thing in things)

    def open(self, thing: str) -> IO[bytes] | None:
        return self._folder.open(self._name(thing)) if self._may_be_kept() else None

    def write(self, thing: str, chunks: Iterable[bytes]) -> bool:
        """Whether it was kept. What has outgrown the cache once is not made again."""
        too_large = self._name(f"{thing}.over{self._folder.bound}")
        if self._folder.has(too_large):
            return False
        try:
            kept = self._folder.write(self._name(thing), self._if_unchanged(chunks))
            return kept and self._folder.write(f"{self._likeness}.seen", [b"\n"])
        except TooLarge:
            self._folder.write(too_large, [b"\n"])
        except Unusable:
            pass
        return False

    def remove(self, thing: str) -> None:
        self._folder.remove(self._name(thing))

    def get(self, thing: str) -> bytes | None:
        """A file of one record."""
        if file := self.open(thing):
            with file, suppress(Unusable):
                return read_record(file)
        return None

    def recall(self, sheet: Hashable) -> Reading | None:
        with suppress(Unusable):
            if data := self.get(f"{_digest(sheet)}.ocr"):
                reading: Reading = codec.loads(data)
                return reading
        return None

    def remember(self, sheet: Hashable, reading: Reading) -> None:
        self.write(f"{_digest(sheet)}.ocr", map(record, map(codec.dumps, [reading])))

    def _may_be_kept(self) -> bool:
        """The key is costly, so it is made only if a file of this size and these first bytes has been kept."""
        return self._folder.has(f"{self._likeness}.seen")

    def _name(self, thing: str) -> str:
        return f"{self._key}.{thing}"

    def _if_unchanged(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """What was read from a file while it was being written belongs to no hash."""
        yield from chunks
        if stamp_of(self._source.file) != self._opened_as:
            raise Unusable

    @cached_property
    def _likeness(self) -> str:
        return _digest((self._source.size, self._source.head))

    @cached_property
    def _key(self) -> str:
        source, options = self._source, self._source.options
        name = source.name if self._kind.reader in _NAMING_READERS else source.suffix
        program = None if options.ocr == "off" else _tesseract()
        return _digest((source.sha256, self._kind.name, self._readers, name, options, program, __version__, _code()))


def _digest(value: object) -> str:
    import hashlib

    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_KEY_DIGITS]


def _tesseract() -> tuple[object, ...] | None:
    from unabridged.ocr import tesseract

    program = tesseract.find()
    return (
        (os.path.realpath(program), os.path.getmtime(program), os.environ.get("TESSDATA_PREFIX")) if program else None
    )


@cache
def _code() -> str:
    """The readers of a checkout change while its version stays the same."""
    stamps = []
    for folder, inner, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        inner[:] = set(inner) - _NO_PART_IN_READING
        for name in names:
            with suppress(OSError):
                stamps.append((name, os.stat(os.path.join(folder, name)).st_mtime_ns))
    return _digest(sorted(stamps))
