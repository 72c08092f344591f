"""Gathers a document's outline from its parts and their children."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from unabridged.model import PartKind
from unabridged.render.outline import OutlinePart, bookmarks_by_part, headings_of, remark_on

if TYPE_CHECKING:
    from unabridged.document.document import Document


def outline_fields(document: "Document") -> list[Any]:
    """The fields of an outline that take reading."""
    parts, ledger = list(_outline_parts(document)), document.session.ledger
    return [document.metadata, ledger.estimate(), ledger.coverage().notices, parts]


def _outline_parts(document: "Document") -> Iterator[OutlinePart]:
    bookmarks = bookmarks_by_part(document.session.contents.bookmarks(), document.parts)
    for part in document.parts:
        child, headings, remark, structure = part.document, bookmarks.get(part.name, []), "", None
        if part.kind is PartKind.ATTACHMENT:
            remark = child.description if child else remark_on(part.blocks())
        elif part.kind is PartKind.SHEET:
            from unabridged.render.workbook.structure import structure_of

            structure = structure_of(part.name, part.blocks(), document.session.references)
        elif not bookmarks:
            headings = headings_of(part.blocks())
        estimate = document.session.ledger.estimate(part._plan)
        yield OutlinePart(part.name, part.kind, part.address, estimate, headings, remark, structure, part.label)
        yield from _outline_parts(child) if child else ()
