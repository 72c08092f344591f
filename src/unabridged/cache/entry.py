"""The files of one document in the cache, and the key that names them."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import IO

from unabridged.cache import codec
from unabridged.cache.codec import Unusable, read_record, record
from unabridged.cache.folder import CacheFolder, TooLarge
from unabridged.kinds import Kind
from unabridged.ocr import OcrResult
from unabridged.ocr.engines import engine_version
from unabridged.source import Source, stamp_of
from unabridged.version import __version__

#: These put the file's name into what they read: that of a picture, or of the one member of a .gz file.
_NAMING_READERS = ("image", "vector", "archive")
#: A change in these leaves every entry valid. What a plug-in reads is never cached.
_NO_PART_IN_READING = frozenset(
    {"__pycache__", "audit", "cli", "ingest", "integrations", "mcp"}
    | {"plugins", "store", "template", "viewer", "workers"}
)
_KEY_DIGITS = 40


class CacheEntry:
    """One document's files in the cache. `readers` is the key of the choice of built-in readers."""

    def __init__(self, folder: CacheFolder, source: Source, kind: Kind, readers: str) -> None:
        self._folder = folder
        self._source = source
        self._kind = kind
        self._readers = readers
        self._opened_as = stamp_of(source.file)

    def exists(self, *items: str) -> bool:
        return self._may_exist() and any(self._folder.has(self._name(item)) for item in items)

    def open(self, item: str) -> IO[bytes] | None:
        return self._folder.open(self._name(item)) if self._may_exist() else None

    def write(self, item: str, chunks: Iterable[bytes]) -> bool:
        """Store an item, and say whether it was stored. What has outgrown the cache once is not made again."""
        too_large = self._name(f"{item}.over{self._folder.bound}")
        if self._folder.has(too_large):
            return False
        try:
            kept = self._folder.write(self._name(item), self._if_unchanged(chunks))
            return kept and self._folder.write(f"{self._fingerprint}.seen", [b"\n"])
        except TooLarge:
            self._folder.write(too_large, [b"\n"])
        except Unusable:
            pass
        return False

    def remove(self, item: str) -> None:
        self._folder.remove(self._name(item))

    def get(self, item: str) -> bytes | None:
        """The data of an item that is a single record."""
        if file := self.open(item):
            with file, suppress(Unusable):
                return read_record(file)
        return None

    def recall(self, key: Hashable) -> OcrResult | None:
        """The cached OCR of a page image."""
        with suppress(Unusable):
            if data := self.get(f"{_digest(key)}.ocr"):
                reading: OcrResult = codec.loads(data)
                return reading
        return None

    def remember(self, key: Hashable, reading: OcrResult) -> None:
        self.write(f"{_digest(key)}.ocr", map(record, map(codec.dumps, [reading])))

    def _may_exist(self) -> bool:
        """Whether a file of this size and these first bytes was cached. It spares most files the costly key."""
        return self._folder.has(f"{self._fingerprint}.seen")

    def _name(self, item: str) -> str:
        return f"{self._key}.{item}"

    def _if_unchanged(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The chunks, but `Unusable` if the source was written to meanwhile, since they then match no hash."""
        yield from chunks
        if stamp_of(self._source.file) != self._opened_as:
            raise Unusable

    @cached_property
    def _fingerprint(self) -> str:
        return _digest((self._source.size, self._source.head))

    @cached_property
    def _key(self) -> str:
        source, options = self._source, self._source.options
        name = source.name if self._kind.reader in _NAMING_READERS else source.suffix
        name += source.declared_encoding and f"/{source.declared_encoding}"
        program = engine_version(options)
        return _digest((source.sha256, self._kind.name, self._readers, name, options, program, __version__, _code()))


def _digest(value: object) -> str:
    import hashlib

    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_KEY_DIGITS]


@cache
def _code() -> str:
    """A digest of the package's files, since the readers of a checkout change while its version stays the same."""
    stamps = []
    for folder, inner, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        inner[:] = set(inner) - _NO_PART_IN_READING
        for name in names:
            with suppress(OSError):
                stamps.append((name, os.stat(os.path.join(folder, name)).st_mtime_ns))
    return _digest(sorted(stamps))
