"""Reads the feed of changes: the chunks to upsert and to delete since a cursor."""

import heapq
import re
import uuid
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

import msgspec

from unabridged.errors import CursorError
from unabridged.store.chunks import chunk_records
from unabridged.store.database import StoreError, decode_path
from unabridged.store.records import Fragment, Scope, StoreEntry
from unabridged.store.schema import TOKEN_BYTES

START = "0"

#: A cursor has a position, the distance from there to its witness, and the token of the writer that gave out the
#: witness. The witness is the position itself, or the feed's horizon if that is later: a consumer that has skipped a
#: change relies on the one that replaced it, and a restored backup may lack that. Cursors sort as text.
_DIGITS = 13
_CURSOR = re.compile(rf"([0-9]{{{_DIGITS}}})-([0-9]{{1,{_DIGITS}}})-([0-9a-f]{{{2 * TOKEN_BYTES}}})")
_PAGE_ROWS = 256
_Uuid = Annotated[bytes, msgspec.Meta(min_length=16, max_length=16)]


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """One chunk to upsert or to delete. An upsert has the `text` and `metadata` that an export gives it."""

    op: Literal["upsert", "delete"]
    id: str
    #: Where to go on from, once this change and those before it are applied.
    cursor: str
    text: str | None = None
    metadata: dict[str, Any] | None = None


class FeedReader:
    """Reads one scope's changes through the queries of a `Store`, which holds the snapshot."""

    def __init__(
        self,
        scope: Scope,
        rows: Callable[..., list[Any]],
        entry: Callable[[str], StoreEntry | None],
        fragments: Callable[[StoreEntry, int], Iterator[Fragment]],
    ) -> None:
        self._scope, self._rows, self._entry, self._fragments = scope, rows, entry, fragments

    def since(self, cursor: str) -> Iterator[Change]:
        after = self._position(cursor)
        latest = self._rows(tuple[int], "SELECT horizon FROM feed_writers WHERE scope = ? ORDER BY last DESC LIMIT 1")
        horizon, last, token = latest[0][0] if latest else 0, 0, ""
        for position, fields in heapq.merge(self._upserts(after), self._deletes(after), key=lambda pair: pair[0]):
            if (witness := max(position, horizon)) > last:
                last, token = self._writer_of(witness)
            if not token:
                raise StoreError("the store has lost part of its feed of changes. `store verify` names the damage.")
            yield Change(cursor=f"{position:0{_DIGITS}}-{witness - position}-{token}", **fields)

    def _position(self, cursor: str) -> int:
        if cursor == START:
            return 0
        if not (match := _CURSOR.fullmatch(cursor)):
            raise CursorError(f"{cursor!r} is no cursor. Give the `cursor` of the last change you applied, or 0.")
        position = int(match[1])
        if self._writer_of(position + int(match[2]))[1] != match[3]:
            raise CursorError(
                f"the cursor {cursor} is of another store, tenant or profile, or the store was since restored or"
                " rebuilt. Check those. Or start again from 0, and then drop the chunks that it did not upsert."
            )
        return position

    def _writer_of(self, position: int) -> tuple[int, str]:
        """The last position and the token of the writer that gave out this one. The token is empty if none did."""
        query = "SELECT last, token FROM feed_writers WHERE scope = ? AND last >= ? ORDER BY last LIMIT 1"
        return next(iter(self._rows(tuple[int, str], query, position)), (0, ""))

    def _upserts(self, after: int) -> Iterator[tuple[int, dict[str, Any]]]:
        query = "SELECT last, path, fragments FROM feed_files WHERE scope = ? AND last > ? ORDER BY last"
        for last, stored, count in self._pages(tuple[int, bytes, int], query, after):
            path, position = decode_path(stored), max(after, last - count)
            if entry := self._entry(path):
                for record in chunk_records(self._scope, entry, self._fragments(entry, position - (last - count))):
                    position += 1
                    yield position, {"op": "upsert", **record}
            if position != last:
                raise StoreError(f"the store has lost part of {path}. `store verify` names the damage.")

    def _deletes(self, after: int) -> Iterator[tuple[int, dict[str, Any]]]:
        query = "SELECT position, id FROM feed_deletes WHERE scope = ? AND position > ? ORDER BY position"
        for position, id in self._pages(tuple[int, _Uuid], query, after):
            yield position, {"op": "delete", "id": str(uuid.UUID(bytes=id))}

    def _pages(self, shape: Any, query: str, after: int) -> Iterator[Any]:
        while rows := self._rows(shape, f"{query} LIMIT {_PAGE_ROWS}", after):
            yield from rows
            after = rows[-1][0]
