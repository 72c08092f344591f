"""A stored fragment as a chunk, which is the same in an export and in the feed of changes."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from unabridged.chunks import Metadata
from unabridged.chunks.chunk import PageBox
from unabridged.model import Doubt, Omission
from unabridged.store.database import encode_path
from unabridged.store.paths import name_of
from unabridged.store.records import Fragment, Scope, StoreEntry


def file_identity(scope: Scope, path: str) -> str:
    """A digest that no other file has, in any scope, and that outlasts changes to its bytes."""
    return hashlib.sha256(encode_path("\0".join([scope.tenant, scope.profile, path]))).hexdigest()


def chunk_uuid(identity: str, chunk_id: str) -> uuid.UUID:
    """A chunk's id outside the store. Its own is unique only in its document, and some indexes take only a UUID."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{identity}#{chunk_id}")


def chunk_records(scope: Scope, entry: StoreEntry, fragments: Iterable[Fragment]) -> Iterator[dict[str, Any]]:
    """The `id`, `text` and `metadata` of each of these fragments of a file."""
    identity, path, name = file_identity(scope, entry.path), escape_bytes(entry.path), file_name(entry.path)
    for fragment in fragments:
        added = {"path": path, "chunk_id": fragment.chunk_id, "outdated": entry.outdated}
        metadata = _metadata(entry, name, fragment).to_dict() | added
        yield {"id": str(chunk_uuid(identity, fragment.chunk_id)), "text": fragment.text, "metadata": metadata}


def file_name(path: str) -> str:
    return escape_bytes(name_of(path))


def escape_bytes(text: str) -> str:
    """The text with each byte that is not UTF-8 as a hex escape, since strict parsers refuse a lone surrogate."""
    return encode_path(text).decode(errors="backslashreplace")


def origin(fragment: Fragment) -> Literal["native", "ocr"]:
    return "native" if fragment.confidence is None else "ocr"


def _metadata(entry: StoreEntry, name: str, fragment: Fragment) -> Metadata:
    return Metadata(
        source=name,
        sha256=entry.sha256 or "",
        kind=entry.kind,
        headings=fragment.headings,
        address=fragment.anchor,
        end_address=fragment.end_anchor,
        page=fragment.page,
        end_page=fragment.end_page,
        roles=fragment.roles,
        origin=origin(fragment),
        confidence=fragment.confidence,
        tokens=fragment.tokens,
        coverage=entry.status.value,
        omissions=tuple(msgspec.convert(found, Omission, from_attributes=True) for found in fragment.omissions),
        doubts=tuple(msgspec.convert(found, Doubt, from_attributes=True) for found in fragment.doubts),
        title=fragment.title,
        boxes=tuple(PageBox(*box) for box in fragment.boxes),
    )
