"""An OLE compound file ([MS-CFB]): streams in a tree of storages."""

from collections.abc import Iterator
from typing import Any

import olefile

from unabridged.errors import DamagedError
from unabridged.source import Source

OLE_SIGNATURE = olefile.MAGIC

_SUMMARY = "\x05SummaryInformation"
_MINI_STREAM_CUTOFF = 4096


class Compound:
    """Get one with `source.container(Compound)`. Paths are joined by "/", and match without regard to case."""

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._size = source.size
        try:
            self._ole = olefile.OleFileIO(source.file)
        except Exception as error:  # olefile fails on broken sector chains in many ways
            raise DamagedError(f"its OLE directory can't be read ({error})") from error

    def __contains__(self, path: str) -> bool:
        return self._find(path) is not None

    def names(self, storage: str = "") -> list[str]:
        """What lies directly in a storage, streams and storages alike, sorted. Nothing if there is no such storage."""
        entry = self._find(storage)
        return [kid.name for kid in entry.kids] if entry else []

    def is_storage(self, path: str) -> bool:
        entry = self._find(path)
        return entry is not None and entry.entry_type != olefile.STGTY_STREAM

    def size(self, path: str) -> int:
        """The size that the directory declares. `read` gives less of a stream that was cut short."""
        return int(self._stream(path).size)

    def read(self, path: str, most: int | None = None) -> bytes:
        entry = self._stream(path)
        size = min(entry.size, self._size)  # a chain of sectors that loops would run for the declared size
        self._limits.check("parsed_bytes", size, f"the size of the stream {path!r} in bytes")
        try:
            # `openstream` searches each storage from its start, which is quadratic in a message of many parts.
            large = entry.size >= _MINI_STREAM_CUTOFF
            return bytes(self._ole._open(entry.isectStart, min(size, most or size), large).read())
        except Exception as error:
            raise DamagedError(f"its stream {path!r} can't be read ({error})") from error

    def export(self, storage: str) -> bytes:
        """A storage as a compound file of its own, which is how an embedded object would be saved."""
        from unabridged.containers.ole.writer import compound_file

        return compound_file({path: self.read(f"{storage}/{path}") for path in self._walk(storage)})

    def metadata(self) -> dict[str, str]:
        from unabridged.containers.ole.properties import summary

        try:
            return summary(self.read(_SUMMARY))
        except DamagedError:
            return {}  # properties are not content

    def _walk(self, storage: str) -> Iterator[str]:
        for name in self.names(storage):
            if self.is_storage(inner := f"{storage}/{name}"):
                yield from (f"{name}/{path}" for path in self._walk(inner))
            else:
                yield name

    def _find(self, path: str) -> Any:
        entry: Any = self._ole.root
        for step in filter(None, path.lower().split("/")):
            entry = entry and entry.kids_dict.get(step)
        return entry

    def _stream(self, path: str) -> Any:
        if path not in self or self.is_storage(path):
            raise DamagedError(f"the file lacks its stream {path!r}")
        return self._find(path)
