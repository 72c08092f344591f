"""A part that is a list of definitions, parsed only as far as the one that is asked for."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from unabridged.containers import xml
from unabridged.containers.opc import Package
from unabridged.containers.xml import Element
from unabridged.errors import UnabridgedError

#: The definitions in use mostly stand near the start, so the parser is given this much at a time.
_FEED_BYTES = 1 << 12
_CHUNK_BYTES = 1 << 16
#: ECMA-376 Part 1, 17.7.4.5: how Word's menus treat the styles that the file lacks. It is often most of the part.
_LATENT_START, _LATENT_END = b"<w:latentStyles ", b"</w:latentStyles>"


class Entry(NamedTuple):
    element: Element
    number: int  # counted from 1 among the entries that have a key


class Index:
    """The children of the part's `root`, each under its `keys`. Without a part, it is empty."""

    def __init__(self, package: Package, part: str, root: str, keys: Callable[[Element], Iterable[Hashable]]) -> None:
        self._keys = keys
        self._elements = _elements(package, part, root)
        self._entries: dict[Hashable, Entry] = {}
        self._count = 0
        self._fault: UnabridgedError | None = None

    def find(self, key: Hashable) -> Entry | None:
        """Raises the part's fault, each time, if that comes before the entry."""
        while key not in self._entries:
            if self._fault:
                raise self._fault.with_traceback(None)
            try:
                element = next(self._elements, None)
            except UnabridgedError as error:
                self._fault = error
                raise
            if element is None:
                return None
            self._add(element)
        return self._entries[key]

    def _add(self, element: Element) -> None:
        keys = list(self._keys(element))
        self._count += bool(keys)
        for key in keys:
            self._entries.setdefault(key, Entry(element, self._count))


def _elements(package: Package, part: str, root: str) -> Iterator[Element]:
    if part:
        package.limits.check("xml_bytes", package.archive.size(part), f"the size of {part} in bytes")
        yield from xml.stream(_pieces(package.chunks(part, _CHUNK_BYTES)), part, root)


def _pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in map(_without_latent_styles, chunks):
        for at in range(0, len(chunk), _FEED_BYTES):
            yield chunk[at : at + _FEED_BYTES]


def _without_latent_styles(chunk: bytes) -> bytes:
    start = chunk.find(_LATENT_START)
    end = chunk.find(_LATENT_END, start) if start >= 0 else -1
    return chunk if end < 0 else chunk[:start] + chunk[end + len(_LATENT_END) :]
