"""An OpenDocument file: a zip package (ODF 1.3 Part 2), or one flat XML document."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from unabridged.errors import DamagedError, EncryptedError, LimitError
from unabridged.limits import XML_DEPTH
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.parsers.zip_archive import CHUNK_BYTES, Archive
from unabridged.source import Source

_OASIS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, TABLE, STYLE, CHART, FORM, META = (
    _OASIS % name for name in ("office", "text", "table", "style", "chart", "form", "meta")
)
DRAW, NUMBER, SHOW, MANIFEST = (_OASIS % name for name in ("drawing", "datastyle", "presentation", "manifest"))
FO, SVG = _OASIS % "xsl-fo-compatible", _OASIS % "svg-compatible"
DC = "{http://purl.org/dc/elements/1.1/}"
LOEXT = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}"
HREF = "{http://www.w3.org/1999/xlink}href"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

#: The namespaces of flat and of solid shapes.
SHAPES = (DRAW, _OASIS % "dr3d")
OBJECTS = (DRAW + "object", DRAW + "object-ole")

CONTENT, STYLES = "content.xml", "styles.xml"
_MANIFEST = "META-INF/manifest.xml"
#: libxml2 refuses a longer text, and a picture may be held as one. Lifting that also lifts its bound on depth.
_LONGEST_TEXT_BYTES = 10_000_000
_MEDIA_TYPE = re.compile(rb"opendocument\.(text|spreadsheet|presentation|graphics)")
_BODY = rb"<(?:[\w.-]+:)?body[\s>][^<]*<(?:[\w.-]+:)?(\w+)"
_OVERLAP_BYTES = 1 << 16


class Tree(NamedTuple):
    """A parsed XML document, as far as its first fault."""

    root: Element
    fault: DamagedError | None = None


class OpenDocument:
    """The XML documents and members of one OpenDocument file. Get it with `source.shared(OpenDocument)`."""

    def __init__(self, source: Source) -> None:
        self.limits = source.options.limits
        self.archive = source.shared(Archive) if source.head.startswith(b"PK") else None
        self._source = source
        self._trees: dict[str, Tree] = {}
        self._has_long_texts = self.archive is None and source.size > _LONGEST_TEXT_BYTES
        if self.archive:
            self.archive.check_limits()
            self._refuse_if_encrypted(self.archive)

    def __contains__(self, name: str) -> bool:
        return self.archive is not None and name in self.archive

    def chunks(self, name: str) -> Iterator[bytes]:
        """Streams a member as checked XML. A flat file is its own content.xml."""
        if self.archive:
            return xml.checked(self.archive.chunks(name), name, open_document=True)
        if name != CONTENT:
            raise DamagedError(f"the file lacks its part {name}")
        return xml.checked(self._source.chunks(CHUNK_BYTES), "the file", open_document=True)

    def size(self, name: str) -> int:
        return self.archive.size(name) if self.archive else self._source.size

    def read(self, name: str) -> bytes:
        """A member as checked XML, whole, within the `xml_bytes` limit."""
        return b"".join(self._sized(name))

    def tree(self, name: str) -> Tree:
        """A member's tree, which is parsed once and shared. Don't modify it."""
        if name not in self._trees:
            self._trees[name] = self.parse(self._sized(name), name)
        return self._trees[name]

    def parse(self, chunks: Iterable[bytes], name: str) -> Tree:
        root, fault = None, None
        held: list[bytes] = []
        try:
            held += chunks
            if not self._has_long_texts:
                try:
                    return Tree(xml.parse(held, name, self.limits))
                except LimitError:  # if it is that of the depth, it is met again below
                    self._has_long_texts = True
        except DamagedError as error:
            fault = error
        try:
            for _, element in self.events(held, name, "start"):
                root = element if root is None else root
        except DamagedError as error:
            fault = fault or error
        return Tree(etree.Element("missing") if root is None else root, fault)

    def events(self, chunks: Iterable[bytes], name: str, event: str, *tags: str) -> Iterator[tuple[str, Element]]:
        """Streams a parser's events. Those that precede a fault are given before it is raised."""
        is_huge = self._has_long_texts or self.limits.nesting > XML_DEPTH
        parser = etree.XMLPullParser(
            [event],  # type: ignore[list-item]
            tag=tags or None,
            resolve_entities=False,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
            huge_tree=is_huge,
        )
        try:
            for chunk in xml.in_feeds(chunks):
                parser.feed(chunk)
                found = list(parser.read_events())
                if found and event == "end" and (is_huge or self.limits.nesting < XML_DEPTH):
                    xml.check_depth(found[0][1], name, self.limits)
                yield from found
            xml.check_depth(parser.close(), name, self.limits)
        except etree.XMLSyntaxError as error:
            if not isinstance(fault := xml.fault_of(error, name, self.limits), DamagedError):
                raise fault from error
            # libxml2 may end the element that it failed in, so only one that has a successor is surely whole.
            yield from (found for found in parser.read_events() if event == "start" or found[1].getnext() is not None)
            raise fault from error
        yield from parser.read_events()

    def member(self, reference: str) -> str | None:
        """The path in the package that a reference means, or None if it leads outside (Part 2, 3.7)."""
        path = posixpath.normpath(reference.removeprefix("#"))
        if not self.archive or not reference or path.startswith(("/", "..")) or ":" in path:
            return None
        if "%" not in path or path in self or f"{path}/{CONTENT}" in self:
            return path
        from urllib.parse import unquote

        return unquote(path)

    @cached_property
    def media_types(self) -> dict[str, str]:
        """The manifest's media types, by path. A folder's path has no slash at its end."""
        entries = self.tree(_MANIFEST).root
        return {e.get(MANIFEST + "full-path", "").rstrip("/"): e.get(MANIFEST + "media-type", "") for e in entries}

    def _sized(self, name: str) -> Iterator[bytes]:
        self.limits.check("xml_bytes", self.size(name), f"the size of {name} in bytes")
        yield from self.chunks(name)

    def _refuse_if_encrypted(self, archive: Archive) -> None:
        if "encrypted-package" in archive or self._lists_encryption():
            raise EncryptedError(
                "this OpenDocument file is encrypted, which --password can't undo. "
                "Open it in LibreOffice, save a copy without a password, and read that copy."
            )

    def _lists_encryption(self) -> bool:
        with suppress(DamagedError):
            if b"encryption-data" not in self.read(_MANIFEST):
                return False
        return self.tree(_MANIFEST).root.find(f"*/{MANIFEST}encryption-data") is not None


def genre(source: Source) -> str:
    """The name of the element in office:body: text, spreadsheet, presentation or drawing."""
    file = source.shared(OpenDocument)
    declared = next(file.archive.chunks("mimetype", 100), b"") if file.archive and "mimetype" in file else source.head
    if named := _MEDIA_TYPE.search(declared):
        return named[1].decode().replace("graphics", "drawing")
    tail = b""
    for chunk in file.chunks(CONTENT):
        if (found := re.search(_BODY, tail + chunk)) and found.end() < len(tail) + len(chunk):
            return found[1].decode()
        tail = chunk[-_OVERLAP_BYTES:]
    raise DamagedError("its content has no body")


def integer(text: str | None, default: int = 1) -> int:
    """An attribute that is a whole number, and not negative."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else default


class TextTrees(NamedTuple):
    """The parsed content and styles of a text document."""

    content: Tree
    #: With the common styles and the master pages. A flat file has them in its content.
    styles: Tree


def text_trees(source: Source) -> TextTrees:
    """Parses a text document. Get the result with `source.shared(text_trees)`, and don't modify it."""
    file = source.shared(OpenDocument)
    content = file.tree(CONTENT)
    return TextTrees(content, file.tree(STYLES) if STYLES in file else Tree(content.root))
