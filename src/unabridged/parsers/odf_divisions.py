"""The sheets or pages of an OpenDocument file, which all lie in one XML document.

They are found in its bytes, so that each can be parsed alone, in any order, and be damaged alone.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from lxml import etree

from unabridged.errors import DamagedError
from unabridged.limits import MIB
from unabridged.parsers.odf import CONTENT, STYLES, TABLE, OpenDocument, Tree
from unabridged.parsers.xml import Element
from unabridged.parsers.zip_archive import CHUNK_BYTES
from unabridged.source import Source

_SPOOL_BYTES = 64 * MIB
_LONGEST_PREFIX_BYTES = 64
_HEAD_BYTES = 1 << 16
_NAMES = {name: re.compile(name + rb"(?=[\s/>])") for name in (b"table", b"page", b"document")}
_TAG_START = re.compile(rb"<(/?)([\w.-]+:|)")
_TAG_REST = re.compile(rb"""(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>""")
_DECLARATION = re.compile(rb"""\sxmlns(?::[\w.-]+)?(?=\s*=)""")
_VALUE = re.compile(rb"""\s*=\s*(?:"[^"<]*"|'[^'<]*')""")
#: LibreOffice keeps the values that formulas took from another file in a hidden sheet, named 'file:///a.ods'#Sheet1.
_CACHE = re.compile(r"'.*'#.+")
ROW = TABLE + "table-row"
_CELLS = (TABLE + "table-cell", TABLE + "covered-table-cell", TABLE + "shapes")


class Division(NamedTuple):
    """One sheet or page, and where it lies in the content's bytes."""

    number: int
    start: int
    end: int
    #: Its element, without content.
    tag: Element


class Divisions:
    """A file's sheets or pages. Get them with `source.shared(sheets)` or `source.shared(pages)`."""

    def __init__(self, file: OpenDocument, name: bytes) -> None:
        from tempfile import SpooledTemporaryFile

        self.file = file
        self.fault: DamagedError | None = None
        self._spool = SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        self._trees: dict[int, Tree] = {}
        try:
            self._spans = list(_spans(_tags(self._spooled(), name)))
        except BaseException:
            self.close()
            raise
        self._size = self._spool.tell()
        found = [Division(0, start, end or self._size, self._tag(start, opened)) for start, opened, end in self._spans]
        own = [division for division in found if not _CACHE.fullmatch(division.tag.get(TABLE + "name", ""))]
        self.has_caches = len(own) < len(found)
        self.all = [division._replace(number=number) for number, division in enumerate(own, 1)]

    @cached_property
    def rest(self) -> Tree:
        """The content without its divisions: its styles and declarations."""
        edges = [0, *(at for start, _, end in self._spans for at in (start, end or self._size)), self._size]
        stretches = list(zip(edges[::2], edges[1::2], strict=True))
        self._check_size(sum(end - start for start, end in stretches))
        return self.file.parse(chain.from_iterable(self._read(*stretch) for stretch in stretches), CONTENT)

    @property
    def styles(self) -> Tree:
        return self.file.tree(STYLES) if STYLES in self.file else Tree(self.rest.root)

    def tree(self, division: Division) -> Tree:
        """The tree of one sheet or page, which is parsed once and shared. Don't modify it."""
        if division.number not in self._trees:
            self._check_size(division.end - division.start)
            root, fault = self.file.parse(self._wrapped(self._read(division.start, division.end)), CONTENT)
            self._trees[division.number] = Tree(next(iter(root), division.tag), fault)
        return self._trees[division.number]

    def rows(self, division: Division) -> Iterator[Element]:
        """A sheet's rows, which are dropped after use, and then its table with what is left in it."""
        chunks = self._wrapped(self._read(division.start, division.end))
        used: Element | None = None
        for _, element in self.file.events(chunks, CONTENT, "end", ROW, TABLE + "table"):
            if next(element.iterancestors(*_CELLS), None) is None:
                if used is not None and (parent := used.getparent()) is not None:
                    used.clear()
                    parent.remove(used)
                yield (used := element)

    def mentions(self, division: Division, word: bytes) -> bool:
        pairs = pairwise(chain([b""], self._read(division.start, division.end)))
        return any(word in before[-len(word) :] + chunk for before, chunk in pairs)

    def close(self) -> None:
        self._spool.close()

    def _check_size(self, size: int) -> None:
        self.file.limits.check("xml_bytes", size, f"the size of a piece of {CONTENT} in bytes")

    def _spooled(self) -> Iterator[bytes]:
        """The content, cut only where a tag starts."""
        held: list[bytes] = []
        try:
            for chunk in self.file.chunks(CONTENT):
                self._spool.write(chunk)
                if (cut := chunk.rfind(b"<")) >= 0:
                    yield b"".join([*held, chunk[:cut]])
                    held = []
                held.append(chunk[max(cut, 0) :])
        except DamagedError as error:
            self.fault = error
        yield b"".join(held)

    def _read(self, start: int, end: int) -> Iterator[bytes]:
        for at in range(start, end, CHUNK_BYTES):
            self._spool.seek(at)
            yield self._spool.read(min(CHUNK_BYTES, end - at))

    @cached_property
    def _namespaces(self) -> bytes:
        head = next(self._read(0, min(self._spans[0][0], _HEAD_BYTES)), b"")
        declared: dict[bytes, bytes] = {}
        for name in _DECLARATION.finditer(head):
            if value := _VALUE.match(head, name.end()):
                declared.setdefault(name[0][1:], name[0] + value[0])
        return b"".join(declared.values())

    def _wrapped(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return chain([b"<content%b>" % self._namespaces], chunks, [b"</content>"])

    def _tag(self, start: int, end: int) -> Element:
        empty = b"".join(self._read(start, end)).rstrip(b"/>") + b"/>"
        return next(iter(self.file.parse(self._wrapped([empty]), CONTENT).root), etree.Element("missing"))


def sheets(source: Source) -> Divisions:
    return Divisions(source.shared(OpenDocument), b"table")


def pages(source: Source) -> Divisions:
    return Divisions(source.shared(OpenDocument), b"page")


class _Tag(NamedTuple):
    start: int
    end: int
    name: bytes
    step: int  # 1 opens, -1 closes, and 0 is empty


def _tags(stretches: Iterable[bytes], name: bytes) -> Iterator[_Tag]:
    """The tags of this local name, but for those of documents that a flat file embeds."""
    offset = documents = 0
    for data in stretches:
        for tag in sorted([*_named(data, name, offset), *_named(data, b"document", offset)]):
            if tag.name.endswith(b"document"):
                documents += tag.step
            elif documents <= 1:
                yield tag
        offset += len(data)


def _named(data: bytes, name: bytes, offset: int) -> Iterator[_Tag]:
    # The search is for the name, and the prefix is checked afterwards: a pattern that starts with a literal is fast.
    for found in _NAMES[name].finditer(data):
        start = data.rfind(b"<", max(found.start() - _LONGEST_PREFIX_BYTES, 0), found.start())
        opening = _TAG_START.fullmatch(data, start, found.start()) if start >= 0 else None
        if opening and (rest := _TAG_REST.match(data, found.end())):
            step = -1 if opening[1] else 0 if rest[0].endswith(b"/>") else 1
            yield _Tag(offset + start, offset + rest.end(), opening[2] + name, step)


def _spans(tags: Iterable[_Tag]) -> Iterator[tuple[int, int, int | None]]:
    """Where each outermost element starts, where its start tag ends, and where it ends if it does."""
    outer: _Tag | None = None
    depth = 0
    for tag in tags:
        if outer is None and tag.step >= 0:
            outer = tag
        if outer and tag.name == outer.name:
            depth += tag.step
            if not depth:
                yield outer.start, outer.end, tag.end
                outer = None
    if outer:
        yield outer.start, outer.end, None
