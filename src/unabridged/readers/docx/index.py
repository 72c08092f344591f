"""Looks up styles, lists and notes in their parts, which are parsed only as far as the one that is asked for."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress

from unabridged.errors import DamagedError, UnabridgedError
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import W

#: The definitions in use mostly stand near the start, so the parser is given this much at a time.
_FEED_BYTES = 1 << 12
_CHUNK_BYTES = 1 << 16
#: ECMA-376 Part 1, 17.7.4.5: how Word's menus treat the styles that the file lacks. It is often most of the part.
_LATENT_START, _LATENT_END = b"<w:latentStyles ", b"</w:latentStyles>"

#: The keys under which a child of the root is found.
Keys = Callable[[Element], Iterable[Hashable]]
#: Looks up a definition by its key. It reports a damaged part itself, and then gives None.
Finder = Callable[[Hashable], Element | None]


class PartIndex:
    """The children of a part's root, by key. `root` is that element's local name. It is empty without a part."""

    def __init__(self, package: Package, part: str, root: str, keys: Keys) -> None:
        self._package = package
        self._part = part
        self._keys = keys
        self._elements = _elements(package, part, W + root)
        self._entries: dict[Hashable, tuple[Element, int]] = {}
        self._count = 0
        self._fault: UnabridgedError | None = None
        self._mentions: dict[bytes, bool] = {}

    def find(self, key: Hashable) -> tuple[Element | None, int]:
        """The child with this key, and its position from 1. A fault that comes before it is raised each time."""
        while key not in self._entries:
            if self._fault:
                raise self._fault.with_traceback(None)
            try:
                element = next(self._elements, None)
            except UnabridgedError as error:
                self._fault = error
                raise
            if element is None:
                return None, 0
            self._add(element)
        return self._entries[key]

    def mentions(self, word: bytes) -> bool:
        """Whether the part's bytes contain this word, which is far cheaper to learn than parsing it."""
        if word not in self._mentions:
            self._mentions[word] = False
            with suppress(DamagedError):  # the parser meets the same fault
                self._mentions[word] = bool(self._part) and word in self._package.read(self._part)
        return self._mentions[word]

    def _add(self, element: Element) -> None:
        keys = list(self._keys(element))
        self._count += bool(keys)
        for key in keys:
            self._entries.setdefault(key, (element, self._count))


def _elements(package: Package, part: str, root: str) -> Iterator[Element]:
    if part:
        package.limits.check("xml_bytes", package.archive.size(part), f"the size of {part} in bytes")
        chunks = map(_without_latent_styles, package.chunks(part, _CHUNK_BYTES))
        pieces = (chunk[at : at + _FEED_BYTES] for chunk in chunks for at in range(0, len(chunk), _FEED_BYTES))
        yield from xml.stream(pieces, part, root, package.limits)


def _without_latent_styles(chunk: bytes) -> bytes:
    start = chunk.find(_LATENT_START)
    end = chunk.find(_LATENT_END, start) if start >= 0 else -1
    return chunk if end < 0 else chunk[:start] + chunk[end + len(_LATENT_END) :]
