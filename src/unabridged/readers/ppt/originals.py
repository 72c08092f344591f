"""Reads the DrawingML that PowerPoint 2007 and later keep behind a picture of a diagram, equation or WordArt."""

from unabridged.errors import DamagedError, EncryptedError
from unabridged.model import Block, Figure, gaps
from unabridged.parsers.opc import Package
from unabridged.readers.families.drawing.graphics import read_graphic
from unabridged.readers.families.drawing.markup import Origin
from unabridged.source import Source


def original_blocks(source: Source, zipped: bytes) -> list[Block]:
    try:
        package = Package(source.inner(zipped))
        links = package.relationships("").values()
        parts = [link.target for link in links if link.type != "downRev" and not link.external]
        blocks = [block for part in parts for block in read_graphic(Origin(package, part), package.xml(part))]
    except (DamagedError, EncryptedError):
        return [gaps.damaged("text behind a picture", "the original that PowerPoint keeps of it is damaged")]
    return [block for block in blocks if not isinstance(block, Figure)]
