"""Keeps the feed of changes: a log that has only the latest change of each chunk, and no text.

Each change takes the scope's next position. The chunks of an exported file take consecutive ones, so a single row of
`feed_files` stands for all their upserts. A deleted chunk is a row of `feed_deletes`, with nothing but its id.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from unabridged.store.chunks import chunk_uuid, file_identity
from unabridged.store.database import decode_path, encode_path
from unabridged.store.records import Scope
from unabridged.store.schema import EXPORTED, TOKEN_BYTES


class _Named(msgspec.Struct):
    chunk_id: str


_NAMED = msgspec.json.Decoder(_Named)


class Feed:
    """The SQL that changes one scope's feed. Each method runs inside the transaction that changes the files."""

    def __init__(self, connection: sqlite3.Connection, scope: int) -> None:
        self._run = connection.execute
        self._scope = scope
        self._names = Scope(*self._run("SELECT tenant, profile FROM scopes WHERE id = ?", (scope,)).fetchone())
        self._token = secrets.token_hex(TOKEN_BYTES)

    def update(self, path: str) -> None:
        """Record any change in what a path exports. Call it after its rows change, and before its fragments go."""
        where = self._scope, encode_path(path)
        # A fragment's id is never used twice, and a reading gets new fragments whenever anything in it changes.
        query = f"SELECT r.first_fragment, r.fragments FROM {EXPORTED} AND f.scope = ? AND f.path = ?"
        exported = self._run(query, where).fetchone()
        if exported == self._listed(path):
            return
        self.withdraw(path)
        if exported:
            revived = 0
            if self._run("SELECT 1 FROM feed_deletes WHERE scope = ? LIMIT 1", (self._scope,)).fetchone():
                for id in self._ids(path, *exported):
                    revived += self._run("DELETE FROM feed_deletes WHERE id = ?", (id,)).rowcount
            last = self._last() + exported[1]
            self._run("INSERT INTO feed_files VALUES (?, ?, ?, ?, ?)", (*where, last, *exported))
            self._advance(last, supersedes=revived > 0)

    def withdraw(self, path: str) -> None:
        """Record that all of a path's chunks are deleted. An `update` takes that back for those that it still has."""
        if not (listed := self._listed(path)):
            return
        position = start = self._last()
        for position, id in enumerate(self._ids(path, *listed), start + 1):
            self._run("INSERT OR IGNORE INTO feed_deletes VALUES (?, ?, ?)", (self._scope, position, id))
        self._run("DELETE FROM feed_files WHERE scope = ? AND path = ?", (self._scope, encode_path(path)))
        if position - start != listed[1]:  # damage has taken some ids, so every consumer must start again
            self._run("DELETE FROM feed_writers WHERE scope = ?", (self._scope,))
            self._token = secrets.token_hex(TOKEN_BYTES)
        self._advance(position, supersedes=True)

    def paths_of(self, reading: int) -> list[str]:
        """The paths whose current version has this reading."""
        query = "SELECT path FROM files WHERE reading = ? AND state = 'current' ORDER BY path"
        return [decode_path(path) for (path,) in self._run(query, (reading,))]

    def faults(self) -> Iterator[tuple[str | None, str]]:
        """Where the feed disagrees with the files or with itself, each with the path concerned if there is one."""
        exported = f"SELECT f.path, r.first_fragment, r.fragments FROM {EXPORTED} AND f.scope = ?1"
        listed = "SELECT path, first_fragment, fragments FROM feed_files WHERE scope = ?1"
        for one, other, fault in ((exported, listed, "lacks its chunks"), (listed, exported, "has stale chunks")):
            for (path,) in self._run(f"SELECT CAST(path AS BLOB) FROM ({one} EXCEPT {other})", (self._scope,)):
                yield decode_path(path), f"the feed of changes {fault}"
        spans = (
            "SELECT last - fragments AS before, last FROM feed_files WHERE scope = ?1"
            " UNION ALL SELECT position - 1, position FROM feed_deletes WHERE scope = ?1"
        )
        misplaced = (
            f"SELECT count(*) FROM (SELECT *, lag(last, 1, 0) OVER (ORDER BY last) AS previous FROM ({spans}))"
            " WHERE before < previous OR last > ?2"
        )
        if self._run(misplaced, (self._scope, self._last())).fetchone()[0]:
            yield None, "its feed of changes is out of sequence"

    def _listed(self, path: str) -> tuple[int, int] | None:
        """The first of the fragments that the feed has for a path, and their number."""
        query = "SELECT first_fragment, fragments FROM feed_files WHERE scope = ? AND path = ?"
        found: tuple[int, int] | None = self._run(query, (self._scope, encode_path(path))).fetchone()
        return found

    def _ids(self, path: str, first: int, count: int) -> Iterator[bytes]:
        identity = file_identity(self._names, path)
        query = "SELECT CAST(record AS BLOB) FROM fragments WHERE id >= ?1 AND id < ?1 + ?2 ORDER BY id"
        for (record,) in self._run(query, (first, count)):
            with suppress(msgspec.DecodeError, UnicodeError):
                yield chunk_uuid(identity, _NAMED.decode(record).chunk_id).bytes

    def _last(self) -> int:
        return int(self._run("SELECT max(last) FROM feed_writers WHERE scope = ?", (self._scope,)).fetchone()[0] or 0)

    def _advance(self, last: int, supersedes: bool) -> None:
        """Record that this writer gave out the positions up to `last`, and whether they replace earlier changes."""
        query = "SELECT last, horizon FROM feed_writers WHERE scope = ? ORDER BY last DESC LIMIT 1"
        before, horizon = self._run(query, (self._scope,)).fetchone() or (0, 0)
        own, row = (self._scope, before, self._token), (self._scope, last, self._token, last if supersedes else horizon)
        self._run("DELETE FROM feed_writers WHERE scope = ? AND last = ? AND token = ?", own)
        self._run("INSERT INTO feed_writers VALUES (?, ?, ?, ?)", row)
