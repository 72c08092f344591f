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

#: A cursor is a position and the token of the writer that gave it out. With a fixed width, cursors sort as text.
_POSITION_DIGITS = 13
_CURSOR = re.compile(rf"[0-9]{{{_POSITION_DIGITS}}}-[0-9a-f]{{{2 * TOKEN_BYTES}}}")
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
        #: The writer of the position that was last asked for: the end of its positions, and its token.
        self._writer = (0, "")

    def since(self, cursor: str) -> Iterator[Change]:
        after = self._position(cursor)
        for position, fields in heapq.merge(self._upserts(after), self._deletes(after), key=lambda pair: pair[0]):
            if not (cursor := self._cursor(position)):
                raise StoreError("the store has lost part of its feed of changes. `store verify` names the damage.")
            yield Change(cursor=cursor, **fields)

    def _position(self, cursor: str) -> int:
        if cursor == START:
            return 0
        if not _CURSOR.fullmatch(cursor):
            raise CursorError(f"{cursor!r} is no cursor. Give the `cursor` of the last change you applied, or 0.")
        position = int(cursor[:_POSITION_DIGITS])
        if cursor != self._cursor(position):
            raise CursorError(
                f"the cursor {cursor} is of another store, tenant or profile, or the store was since restored or"
                " rebuilt. Check those. Or start again from 0, and then drop the chunks that it did not upsert."
            )
        return position

    def _cursor(self, position: int) -> str:
        """The cursor of a position, or "" if it was never given out. Ask in rising order."""
        if position > self._writer[0]:
            query = "SELECT last, token FROM feed_writers WHERE scope = ? AND last >= ? ORDER BY last LIMIT 1"
            if not (rows := self._rows(tuple[int, str], query, position)):
                return ""
            self._writer = rows[0]
        return f"{position:0{_POSITION_DIGITS}}-{self._writer[1]}"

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
