"""An OLE compound file ([MS-CFB]): streams in a tree of storages."""

from collections.abc import Iterator
from functools import cached_property

from unabridged.errors import DamagedError
from unabridged.parsers.ole.directory import Entry, root_entry
from unabridged.parsers.ole.sectors import SIGNATURE, Layout, Sectors
from unabridged.source import Source

OLE_SIGNATURE = SIGNATURE

_SUMMARY = "\x05SummaryInformation"
_MINI_STREAM_CUTOFF = 4096
_SMALL_SECTOR = 512


class Compound:
    """Get one with `source.shared(Compound)`. Paths are joined by "/", and match without regard to case."""

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._size = source.size
        try:
            self._layout = Layout(source)
            self._root = root_entry(self._layout.directory, self._layout.width > _SMALL_SECTOR)
        except DamagedError as error:
            raise DamagedError(f"its OLE directory can't be read ({error})") from error

    def __contains__(self, path: str) -> bool:
        return self._find(path) is not None

    def names(self, storage: str = "") -> list[str]:
        """What lies directly in a storage, streams and storages alike, sorted. Nothing if there is no such storage."""
        entry = self._find(storage)
        return sorted([kid.name for kid in entry.kids.values()]) if entry and entry.kids else []

    def is_storage(self, path: str) -> bool:
        entry = self._find(path)
        return entry is not None and entry.kids is not None

    def size(self, path: str) -> int:
        """The size that the directory declares. `read` gives less of a stream that was cut short."""
        return self._stream(path).size

    def read(self, path: str, most: int | None = None) -> bytes:
        entry = self._stream(path)
        size = min(entry.size, self._size)
        self._limits.check("parsed_bytes", size, f"the size of the stream {path!r} in bytes")
        sectors = self._layout.sectors if entry.size >= _MINI_STREAM_CUTOFF else self._mini_sectors
        return sectors.read(entry.start, min(size, most or size))

    def export(self, storage: str) -> bytes:
        """A storage as a compound file of its own, which is how an embedded object would be saved."""
        from unabridged.parsers.ole.writer import compound_file

        return compound_file({path: self.read(f"{storage}/{path}") for path in self._walk(storage)})

    def metadata(self) -> dict[str, str]:
        from unabridged.parsers.ole.properties import summary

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

    @cached_property
    def _mini_sectors(self) -> Sectors:
        return self._layout.mini_sectors(self._root.start, self._root.size)

    def _find(self, path: str) -> Entry | None:
        entry: Entry | None = self._root
        for step in path.lower().split("/"):
            if step:
                entry = entry.kids.get(step) if entry and entry.kids else None
        return entry

    def _stream(self, path: str) -> Entry:
        entry = self._find(path)
        if entry is None or entry.kids is not None:
            raise DamagedError(f"the file lacks its stream {path!r}")
        return entry
