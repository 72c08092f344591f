"""The JSON Lines exports: chunks, and NDJSON. A field is never renamed or taken away."""

import uuid
from collections.abc import Iterator
from typing import Literal

import msgspec

from unabridged.chunks import Chunk, Metadata
from unabridged.model import Doubt, Omission
from unabridged.render.json import dumps
from unabridged.store.export.selection import ExportedFile
from unabridged.store.records import Fragment

VERSION = 1


def chunk_lines(file: ExportedFile) -> Iterator[str]:
    """A file's chunks, one JSON object to a line.

    Each gets a UUID, since a chunk's own id is unique only in its document, and some vector indexes take nothing else.
    """
    for fragment in file.fragments():
        id = uuid.uuid5(uuid.NAMESPACE_URL, f"{file.identity}#{fragment.chunk_id}")
        record = Chunk(str(id), fragment.text, _metadata(file, fragment)).to_dict()
        record["metadata"] |= {"path": file.path, "chunk_id": fragment.chunk_id, "outdated": file.entry.outdated}
        yield _line(record)


def ndjson_lines(file: ExportedFile) -> Iterator[str]:
    """A file as a `document` record, its `fragment` records, and a `complete` record with the ledger."""
    yield _line(_document(file))
    fragments = characters = 0
    for fragment in file.fragments():
        fragments += 1
        characters += len(fragment.text)
        yield _line(_fragment(fragment))
    yield _line({"type": "complete", "fragments": fragments, "characters": characters, "coverage": file.coverage})


def _metadata(file: ExportedFile, fragment: Fragment) -> Metadata:
    return Metadata(
        source=file.name,
        sha256=file.sha256,
        kind=file.reading.kind,
        headings=fragment.headings,
        address=fragment.anchor,
        end_address=fragment.end_anchor,
        page=fragment.page,
        end_page=fragment.end_page,
        roles=fragment.roles,
        origin=_origin(fragment),
        confidence=fragment.confidence,
        tokens=fragment.tokens,
        coverage=file.reading.status.value,
        omissions=tuple(msgspec.convert(found, Omission, from_attributes=True) for found in fragment.omissions),
        doubts=tuple(msgspec.convert(found, Doubt, from_attributes=True) for found in fragment.doubts),
    )


def _document(file: ExportedFile) -> dict[str, object]:
    return {
        "type": "document",
        "version": VERSION,
        "name": file.name,
        "path": file.path,
        "media_type": file.reading.media_type,
        "kind": file.reading.kind,
        "length": file.entry.size,
        "digest": file.sha256,
        "reader": file.reader.name,
        "reader_version": file.reader.version,
        "tenant": file.store.scope.tenant,
        "profile": file.store.scope.profile,
        "status": file.reading.status,
        "outdated": file.entry.outdated,
        "metadata": file.reading.metadata,
    }


def _fragment(fragment: Fragment) -> dict[str, object]:
    return {
        "type": "fragment",
        "sequence": fragment.sequence,
        "section": fragment.section,
        "part": fragment.part,
        "heading": fragment.headings[-1] if fragment.headings else "",
        "level": fragment.level,
        "anchor": fragment.anchor,
        "end_anchor": fragment.end_anchor,
        "origin": _origin(fragment),
        "doubts": fragment.doubts,
        "text": fragment.text,
    }


def _origin(fragment: Fragment) -> Literal["native", "ocr"]:
    return "native" if fragment.confidence is None else "ocr"


def _line(record: object) -> str:
    # RFC 8259, 7 leaves these two as they are, and Python's `splitlines` and Java's `Scanner` end a line at them.
    return dumps(record).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"
