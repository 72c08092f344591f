"""Objects that OLE embeds in a document ([MS-OLEDS])."""

from typing import NamedTuple

from unabridged.containers.ole import Compound
from unabridged.model import Attachment, Block
from unabridged.readers.shared import gaps
from unabridged.source import Source


class Embedded(NamedTuple):
    blocks: list[Block]  # what stands at the object's anchor
    attachment: Attachment | None = None


def stored_object(compound: Compound, storage: str, stem: str) -> Embedded:
    """An object in a storage of its own. `stem` names it, unless it has a file name."""
    return Embedded([gaps.attached(stem)], Attachment(stem, lambda: [compound.export(storage)]))


def packed_object(source: Source, data: bytes, stem: str, program: str = "") -> Embedded:
    """An object's bytes: a compound file, or the native data of an OLE 1 object of the class `program`."""
    return Embedded([gaps.attached(stem)], Attachment(stem, lambda: [data]))
