"""Reads a w:altChunk: content in another format that Word merges in on opening (ECMA-376 Part 1, 17.17.2.1)."""

from collections.abc import Iterator

from unabridged.detect.chunks import chunk_source
from unabridged.errors import DamagedError
from unabridged.model import Block, Lines, Paragraph, Role, descend, gaps
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.files import relationship
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.registry import blocks_in_place


def read_chunk(package: Package, part: str, relationship_id: str) -> list[Block]:
    """The blocks of one w:altChunk. A web page, RTF or text is read in place, and a whole document is attached."""
    try:
        target = relationship(package, part, relationship_id).target
        if found := chunk_source(package, target):
            return [block for read in blocks_in_place(*found) for block in _in_flow(read)]
    except DamagedError as error:
        return [gaps.damaged("inserted document", error)]
    return package.source.shared(PackageObjects).anchor(target)


def _in_flow(block: Block) -> Iterator[Block]:
    if isinstance(block, Lines):
        yield from (Paragraph(line) for line in block.text.split("\n") if line.strip())
        return
    for inner in descend([block]):
        inner.address = ""
        if inner.role is Role.BOILERPLATE:  # Word shows all of a page
            inner.role = Role.BODY
    yield block
