"""A part that is a list of definitions, parsed only as far as the one that is asked for."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress

from unabridged.errors import DamagedError, UnabridgedError
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import W, has_other_markup

#: The definitions in use mostly stand near the start, so the parser is given this much at a time.
_FEED_BYTES = 1 << 12
_CHUNK_BYTES = 1 << 16
#: Past so many, one pass of the parser is cheaper than a search for each.
_SEARCHED_NAMES = 16
#: ECMA-376 Part 1, 17.7.4.5: how Word's menus treat the styles that the file lacks. It is often most of the part.
_LATENT_START, _LATENT_END = b"<w:latentStyles ", b"</w:latentStyles>"

#: The keys under which a child of the root is found.
Keys = Callable[[Element], Iterable[Hashable]]
#: Gives the definition that has a key, as `Index.find` does, and deals with a fault itself.
Finder = Callable[[Hashable, str], Element | None]


class Index:
    """The children of the part's root, whose local name is `root`. Without a part, it is empty."""

    def __init__(self, package: Package, part: str, root: str, keys: Keys) -> None:
        self._package = package
        self._part = part
        self._root = root
        self._keys = keys
        self._elements = _elements(package, part, W + root)
        self._entries: dict[Hashable, tuple[Element, int]] = {}
        self._count = 0
        self._fault: UnabridgedError | None = None
        self._mentions: dict[bytes, bool] = {}
        self._head: bytes | None = None
        self._found: dict[Hashable, Element | None] = {}

    def find(self, key: Hashable, attribute: str) -> Element | None:
        """`attribute` is how Word writes the key in the entry's start tag. Raises as `numbered` does."""
        if key not in self._found:
            element = self._cut_out(attribute.encode())
            if element is None or key not in self._keys(element):
                element = None if self._is_never_spelt(key) else self.numbered(key)[0]
            self._found[key] = element
        return self._found[key]

    def numbered(self, key: Hashable) -> tuple[Element | None, int]:
        """An entry and its place, from 1, among those with a key. A fault that comes before it is raised each time."""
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
        """Whether the part's bytes hold this word, which is far cheaper to learn than any entry."""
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

    def _cut_out(self, attribute: bytes) -> Element | None:
        """The first element with this attribute, parsed alone. None leaves the search to the parser."""
        if self._head is None:
            self._head = self._searchable_head()
        head = self._head
        if (at := head.find(attribute)) < 0:
            return None
        start = head.rfind(b"<", 0, at)
        closing = b"</%b>" % head[start + 1 : head.find(b" ", start)]
        if (end := head.find(closing, at)) < 0:
            return None
        try:
            pieces = [head[: head.find(b">") + 1], head[start:end], closing, f"</w:{self._root}>".encode()]
            return next(iter(xml.parse(pieces, self._part, self._package.limits)), None)
        except DamagedError:
            return None

    def _is_never_spelt(self, key: Hashable) -> bool:
        """Scripts often name a style that their template lacks, and the parser would go through all of it."""
        is_name = isinstance(key, str) and key.isascii() and key.isalnum()
        if is_name and self._part and len(self._found) < _SEARCHED_NAMES:
            with suppress(DamagedError):  # the parser meets the same fault
                data = self._package.read(self._part)
                is_whole = data.rstrip().endswith(f"{self._root}>".encode())
                return is_whole and str(key).encode() not in data and b"&#" not in data
        return False

    def _searchable_head(self) -> bytes:
        """The part's first chunk, if all its angle brackets are those of tags."""
        with suppress(DamagedError):  # the parser meets the same fault
            head = next(_chunks(self._package, self._part), b"").lstrip()
            return b"" if has_other_markup(head) else head
        return b""


def _elements(package: Package, part: str, root: str) -> Iterator[Element]:
    if part:
        chunks = _chunks(package, part)
        pieces = (chunk[at : at + _FEED_BYTES] for chunk in chunks for at in range(0, len(chunk), _FEED_BYTES))
        yield from xml.stream(pieces, part, root, package.limits)


def _chunks(package: Package, part: str) -> Iterator[bytes]:
    if not part:
        return iter(())
    package.limits.check("xml_bytes", package.archive.size(part), f"the size of {part} in bytes")
    return map(_without_latent_styles, package.chunks(part, _CHUNK_BYTES))


def _without_latent_styles(chunk: bytes) -> bytes:
    start = chunk.find(_LATENT_START)
    end = chunk.find(_LATENT_END, start) if start >= 0 else -1
    return chunk if end < 0 else chunk[:start] + chunk[end + len(_LATENT_END) :]
