"""The documents and objects that an Office package embeds (ECMA-376 Part 1, 15.2.10 and 15.2.11)."""

import posixpath
import re
from copy import copy
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Unit, gaps
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.previews import object_label
from unabridged.source import Source

_EMBEDDINGS = ("oleObject", "package")
_CHARTS = ("chart", "chartEx")
#: A package of nothing but folders, markup, pictures, media, fonts and these binary parts embeds nothing.
_ORDINARY_ENDINGS = (
    *("/", ".xml", ".rels", ".vml", ".png", ".jpg", ".jpeg", ".gif", ".emf", ".wmf", ".svg", ".tif", ".tiff"),
    *(".bmp", ".wdp", ".wav", ".mp3", ".mp4", ".odttf", ".fntdata"),
)
_ORDINARY_BINARIES = ("printerSettings", "vbaProject", "sheet", "binaryIndex")
_CACHED_POINT = rb"<(?:\w+:)?pt[\s>]"


class PackageObjects:
    """The objects that one package embeds. Get it with `source.shared(PackageObjects)`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._package = source.shared(Package)
        self._found: dict[str, tuple[list[Block], Attachment | None]] = {}

    def anchor(self, part: str) -> list[Block]:
        """What stands where the embedded `part` is placed."""
        blocks, attachment = self._object(part)
        if attachment and part not in self._listed:
            return [gaps.damaged_file(f"{part} is not stored as one", Unit.ATTACHMENTS)]
        return list(map(copy, blocks))

    def attachments(self) -> list[Attachment]:
        return [attachment for part in self._listed if (attachment := self._object(part)[1])]

    @cached_property
    def _listed(self) -> dict[str, None]:
        package = self._package
        embedded: dict[str, None] = {}
        if all(name.endswith(_ORDINARY_ENDINGS) or _is_ordinary_binary(name) for name in package.archive.names()):
            return embedded
        seen, queue = {package.main}, [(package.main, "")]
        for part, type in queue:
            try:
                links = [link for link in package.relationships(part).values() if not link.external]
                # The workbook behind a chart repeats the values that the chart has cached.
                if type in _CHARTS and links and _caches_values(package, part):
                    continue
            except DamagedError:
                continue  # whoever reads that part names the damage
            for link in links:
                if link.type in _EMBEDDINGS or (link.type == "aFChunk" and self._is_document(link.target)):
                    embedded[link.target] = None
                elif link.type != "image" and link.target not in seen:
                    seen.add(link.target)
                    queue.append((link.target, link.type))
        return embedded

    def _is_document(self, chunk: str) -> bool:
        from unabridged.detect.alt_chunk import chunk_source

        try:
            return chunk_source(self._package, chunk) is None
        except DamagedError:
            return False

    def _object(self, part: str) -> tuple[list[Block], Attachment | None]:
        if part not in self._found:
            try:
                self._found[part] = self._examined(part)
            except DamagedError as error:
                self._found[part] = [gaps.damaged_file(error)], None
        return self._found[part]

    def _examined(self, part: str) -> tuple[list[Block], Attachment | None]:
        archive, name = self._package.archive, posixpath.basename(part)
        size = archive.size(part)
        if not name.endswith(".bin"):
            chunks = partial(archive.chunks, part)
            return [object_label(name)], Attachment(name, chunks, self._package.content_type(part))
        from unabridged.readers.families.drawing.objects import packed_object

        self._package.limits.check("parsed_bytes", size, f"the size of {part} in bytes")
        return packed_object(self._source, archive.read(part), name.removesuffix(".bin"))


def _caches_values(package: Package, chart: str) -> bool:
    return any(re.search(_CACHED_POINT, xml) for xml in package.archive.chunks(chart))


def _is_ordinary_binary(part: str) -> bool:
    stem, _, suffix = part.rpartition("/")[2].rpartition(".")
    return suffix == "bin" and stem.rstrip("0123456789") in _ORDINARY_BINARIES
