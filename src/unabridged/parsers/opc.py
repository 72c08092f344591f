"""An Office Open XML package (ECMA-376 Part 2): parts, and the relationships between them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.parsers.zip_archive import CHUNK_BYTES, Archive
from unabridged.source import Source

_CACHED_TREES = 8
_STRICT = b"http://purl.oclc.org/ooxml/"
_TAG_WITH_STRICT = rb"<[^<>]*?http://purl\.oclc\.org/ooxml/[^<>]*>"
_STRICT_NAMESPACE = rb"http://purl\.oclc\.org/ooxml/(\w+)/"
_PROPERTIES = {
    "title": "title",
    "creator": "author",
    "subject": "subject",
    "description": "description",
    "keywords": "keywords",
    "language": "language",
    "created": "created",
    "modified": "modified",
}


class Relationship(NamedTuple):
    """A link from one part to another, or to a URI."""

    id: str
    type: str  # the last step of its URI, which Strict and Transitional share: "image", "slide"
    target: str  # a part's name, or when external the URI as written
    external: bool


class Package:
    """The parts of an Office file, with Strict namespaces made Transitional. Get one with `source.shared(Package)`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.archive = source.shared(Archive)
        self.limits = source.options.limits
        self.archive.check_limits()
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._trees: dict[str, Element] = {}
        if source.cut_short:
            from unabridged.parsers.default_parts import default_parts

            for name, data in default_parts(set(self.archive.names()), self._intact).items():
                self.archive.replace(name, data)

    @cached_property
    def main(self) -> str:
        """The name of the main part: the document, workbook or presentation."""
        found = self.related("", "officeDocument")
        if not found:
            raise DamagedError("the package names no main part")
        return found[0]

    def relationships(self, part: str) -> Mapping[str, Relationship]:
        """A part's links by id, in the file's order. The part "" is the package itself."""
        if part not in self._relationships:
            folder, _, base = part.rpartition("/")
            name = f"{folder}/_rels/{base}.rels".lstrip("/")
            links = xml.parse([self._checked(name)], name, self.limits) if name in self.archive else ()
            found = [self._relationship(link, folder) for link in links]
            self._relationships[part] = {link.id: link for link in found}
        return self._relationships[part]

    def related(self, part: str, type: str) -> list[str]:
        """The names of the parts that `part` links with this type, whether or not the file holds them."""
        return [link.target for link in self.relationships(part).values() if link.type == type and not link.external]

    def content_type(self, part: str) -> str:
        types = self._content_types
        return types.get("/" + part.lower()) or types.get(part.rpartition(".")[2].lower(), "")

    def read(self, part: str) -> bytes:
        """An XML part as UTF-8, for a caller that scans it without a tree."""
        return _transitional_whole(self._checked(part))

    def chunks(self, part: str, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        """`read` in pieces, for a part of any size."""
        if (data := self._small(part, size)) is not None:
            yield data
            return
        chunks = xml.checked(self.archive.chunks(part, size), part)
        head = next(chunks)
        if _STRICT in head:
            yield from _transitional(head, chunks)
        else:
            yield head
            yield from chunks

    def xml(self, part: str) -> Element:
        return xml.parse([self.read(part)], part, self.limits)

    def tree(self, part: str) -> Element:
        """A part's XML tree, which is cached if it is small. Callers must not change it; `xml` gives a fresh one."""
        if (root := self._trees.get(part)) is None:
            root = self.xml(part)
            if self.archive.size(part) <= CHUNK_BYTES:
                if len(self._trees) == _CACHED_TREES:
                    del self._trees[next(iter(self._trees))]
                self._trees[part] = root
        return root

    def stream(self, part: str, parent: str) -> Iterator[Element]:
        """The children of the element with the tag `parent`, without holding the whole of a large part."""
        if (data := self._small(part, CHUNK_BYTES)) is not None:
            yield from xml.children(data, part, parent, self.limits)
        else:
            yield from xml.stream(self.chunks(part), part, parent, self.limits)

    def metadata(self) -> dict[str, str]:
        try:
            found = [item for part in self.related("", "core-properties") for item in self.xml(part)]
        except DamagedError:
            return {}  # properties are not content
        values = ((_PROPERTIES.get(xml.local_name(item)), (item.text or "").strip()) for item in found)
        return {key: value for key, value in values if key and value}

    def _intact(self, part: str) -> bytes | None:
        try:
            self._check_size(part)
            return self.archive.read(part)
        except DamagedError:
            return None

    def _small(self, part: str, most: int) -> bytes | None:
        data = self.archive.at_once(part, most)
        return None if data is None or len(data) > most else _transitional_whole(xml.checked_whole(data, part))

    def _check_size(self, part: str) -> None:
        self.limits.check("xml_bytes", self.archive.size(part), f"the size of {part} in bytes")

    def _checked(self, part: str) -> bytes:
        self._check_size(part)
        return xml.checked_whole(self.archive.read(part), part)

    def _relationship(self, link: Element, folder: str) -> Relationship:
        target = link.get("Target", "")
        external = link.get("TargetMode") == "External" or target.startswith("#")
        if not external:
            target = target.replace("\\", "/")
            target = posixpath.normpath(target if target.startswith("/") else f"/{folder}/{target}").lstrip("/")
            if "%" in target and target not in self.archive:
                from urllib.parse import unquote

                target = unquote(target)
        return Relationship(link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target, external)

    @cached_property
    def _content_types(self) -> dict[str, str]:
        name = "[Content_Types].xml"
        try:
            entries = xml.parse([self._checked(name)], name, self.limits)
        except DamagedError:
            return {}  # relationships say what each part is for, so reading can go on
        return {(e.get("PartName") or e.get("Extension", "")).lower(): e.get("ContentType", "") for e in entries}


def _transitional_whole(data: bytes) -> bytes:
    return b"".join(_transitional(data, ())) if data.find(_STRICT, 0, CHUNK_BYTES) >= 0 else data


def _transitional(head: bytes, rest: Iterable[bytes]) -> Iterator[bytes]:
    """Rename Strict namespaces, inside tags only: text that quotes one is left as it is."""

    def renamed(data: bytes) -> bytes:
        transitional = rb"http://schemas.openxmlformats.org/\1/2006/"
        return re.sub(_TAG_WITH_STRICT, lambda tag: re.sub(_STRICT_NAMESPACE, transitional, tag[0]), data)

    held = [head]
    for chunk in rest:
        whole, bracket, tail = chunk.rpartition(b"<")
        if bracket:
            yield renamed(b"".join([*held, whole]))
            held = []
        held.append(bracket + tail)
    yield renamed(b"".join(held))
