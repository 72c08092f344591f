"""Pictures, and the objects in frames (10.4.6): equations, charts, other documents and OLE objects."""

import binascii
import io
import posixpath
from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property, partial
from itertools import chain, pairwise

from lxml import etree

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Crop, Figure, Formula, Label, gaps
from unabridged.parsers.odf import CONTENT, DRAW, HREF, LOEXT, OBJECTS, OFFICE, OpenDocument
from unabridged.parsers.xml import Element, local_name
from unabridged.parsers.zip_archive import Archive
from unabridged.source import Source

_DOCUMENT_TYPE = "application/vnd.oasis.opendocument."
_SUFFIXES = {"text": "odt", "spreadsheet": "ods", "presentation": "odp", "graphics": "odg"}
_OLE_TYPE = "application/vnd.sun.star.oleobject"
_OBJECT_TAG = b":object"
_BINARY = OFFICE + "binary-data"
#: What a package holds for the document itself (Part 2, 3; and LibreOffice's own).
_OWN_MEMBERS = frozenset({
    "mimetype", "META-INF", "Thumbnails", "Pictures", "Configurations2", "layout-cache", "manifest.rdf",
    "content.xml", "styles.xml", "meta.xml", "settings.xml",
})  # fmt: skip

#: What stands at an object's anchor, and the file that it is.
_Found = tuple[list[Block], Attachment | None]


class Objects:
    """A file's pictures and embedded objects."""

    def __init__(self, source: Source) -> None:
        self.file = source.shared(OpenDocument)
        self._source = source

    def attachments(self) -> list[Attachment]:
        return [attachment for _, attachment in self._files.values() if attachment]

    def figure(self, image: Element, alt: str, crop: Crop | None = None) -> Block:
        """A picture, sound or film, stored or only linked. It is a Gap when the file should hold it and does not."""
        declared = image.get(DRAW + "mime-type") or image.get(LOEXT + "mime-type", "")
        if image.tag == DRAW + "plugin" and not declared.startswith(("audio/", "video/")):
            declared = "video/*"
        reference = image.get(HREF, "")
        try:
            if image.find(_BINARY) is not None:
                data = _decoded(image)
                return Figure(alt, declared, len(data), read=lambda: data, crop=crop)
            if not (member := self.file.member(reference)) or not (archive := self.file.archive):
                return Figure(alt, declared * (image.tag == DRAW + "plugin"), name=reference)
            size = archive.size(member)
        except DamagedError as error:
            return gaps.damaged("picture", error)
        type = declared or self.file.media_types.get(member, "")
        read = partial(archive.read, member)
        return Figure(alt, type, size, posixpath.basename(member), read, crop=crop, stored_at=member)

    def formula(self, element: Element) -> Formula | None:
        try:
            math = self._root(element)
        except DamagedError:
            return None  # `read` names the fault
        if math is None or local_name(math) != "math":
            return None
        from unabridged.readers.families.equations.mathml import latex

        shown = math.xpath(".//text()[not(ancestor::*[starts-with(local-name(), 'annotation')])]")
        return Formula("".join(text.strip() for text in shown) or " ", latex=latex(math))

    def read(self, element: Element) -> list[Block]:
        if (key := self._key(element)) in self._files:
            return list(map(copy, self._files[key][0]))
        if formula := self.formula(element):
            return [formula] if formula.latex else []
        try:
            root = self._root(element)
        except DamagedError as error:
            return [gaps.damaged_object(error)]
        if root is None:
            return [Label(f"linked file: {element.get(HREF)}")] if element.get(HREF) else []
        if (chart := root.find(f"{OFFICE}body/{OFFICE}chart")) is not None:
            from unabridged.readers.odf.charts import read_chart

            return [read_chart(chart, self.file.limits, self._source.options.numbers == "shown")]
        math = root.find(".//{*}math")
        formula = None if math is None else self.formula(next(math.iterancestors()))
        return [formula or gaps.damaged_object("it is of no kind that OpenDocument has")]

    def _root(self, element: Element) -> Element | None:
        """The XML of an object, or None if it is only linked."""
        if (inline := next(element.iterchildren(OFFICE + "document", "{*}math"), None)) is not None:
            return inline
        if not (member := self.file.member(element.get(HREF, ""))):
            return None
        if member in self._files:
            return None
        root, fault = self.file.tree(member if member in self.file else f"{member}/{CONTENT}")
        if fault:
            raise fault
        return root

    def _key(self, element: Element) -> str:
        """An object's path in the package, or in a flat file a hash of its content."""
        if self.file.archive:
            return self.file.member(element.get(HREF, "")) or ""
        import hashlib

        return hashlib.sha256(repr([(e.tag, e.items(), e.text) for e in element.iter()]).encode()).hexdigest()

    @cached_property
    def _files(self) -> dict[str, _Found]:
        """The objects that are documents of their own, by their keys."""
        return dict(self._packed(self.file.archive) if self.file.archive else self._inline())

    def _packed(self, archive: Archive) -> Iterator[tuple[str, _Found]]:
        folders: dict[str, list[str]] = {}
        for name in archive.names():
            if (folder := name.partition("/")[0]) not in _OWN_MEMBERS:
                folders.setdefault(folder, []).append(name)
        for folder, names in folders.items():
            type = self.file.media_types.get(folder, "")
            if f"{folder}/{CONTENT}" in archive and (suffix := _SUFFIXES.get(type.removeprefix(_DOCUMENT_TYPE))):
                name = f"{folder}.{suffix}"
                yield folder, ([gaps.attached(name)], Attachment(name, partial(_zipped, archive, names, type), type))
            elif folder in archive and (type == _OLE_TYPE or folder.startswith("Object ")):
                yield folder, self._ole(partial(archive.read, folder), folder)

    def _inline(self) -> Iterator[tuple[str, _Found]]:
        neighbours = pairwise(chain([b""], self._source.chunks()))
        if not any(_OBJECT_TAG in before[-len(_OBJECT_TAG) :] + chunk for before, chunk in neighbours):
            return
        found = (
            e for e in self.file.tree(CONTENT).root.iter(*OBJECTS) if not any(True for _ in e.iterancestors(*OBJECTS))
        )
        for number, element in enumerate(found, 1):
            stem, document = f"Object {number}", element.find(OFFICE + "document")
            type = "" if document is None else document.get(OFFICE + "mimetype", "")
            if document is not None and (suffix := _SUFFIXES.get(type.removeprefix(_DOCUMENT_TYPE))):
                file = Attachment(f"{stem}.f{suffix}", partial(_serialised, document), type, suffix)
                yield self._key(element), ([gaps.attached(file.name)], file)
            elif element.find(_BINARY) is not None:
                yield self._key(element), self._ole(partial(_decoded, element), stem)

    def _ole(self, read: Callable[[], bytes], stem: str) -> _Found:
        from unabridged.readers.families.drawing.objects import packed_object

        try:
            embedded = packed_object(self._source, read(), stem)
        except DamagedError as error:
            return [gaps.damaged_file(error)], None
        return embedded.blocks, embedded.attachment


def _decoded(holder: Element) -> bytes:
    try:
        return binascii.a2b_base64(holder.findtext(_BINARY, ""))
    except ValueError as error:
        raise DamagedError(f"its data is not base64 ({error})") from error


def _serialised(document: Element) -> list[bytes]:
    return [etree.tostring(document, encoding="utf-8", with_tail=False)]


def _zipped(archive: Archive, names: list[str], media_type: str) -> list[bytes]:
    """A document in a folder of the package, as a package of its own."""
    import zipfile

    folder = names[0].partition("/")[0] + "/"
    manifest = archive.read("META-INF/manifest.xml").replace(b'full-path="' + folder.encode(), b'full-path="')
    members = {"mimetype": media_type.encode(), "META-INF/manifest.xml": manifest}
    members |= {name.removeprefix(folder): archive.read(name) for name in names}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as package:
        for name, data in members.items():
            package.writestr(zipfile.ZipInfo(name), data)
    return [buffer.getvalue()]
