"""Writes to a store. Changes wait in memory and are committed in batches, so the store is locked only briefly."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

import msgspec

from unabridged.errors import UsageError
from unabridged.render.phrases import first_few
from unabridged.store import database, erasure, schema
from unabridged.store.database import StoreError, encode_path, explained
from unabridged.store.feed import Feed
from unabridged.store.index import Index, Terms
from unabridged.store.records import TRUSTED, FileReading, FileRecord, Scope, Status, StoreEntry, VersionState
from unabridged.store.staging import Staging

# A batch is committed when it reaches any of these. They bound memory, open files, and the work that a kill undoes.
_BATCH_SECONDS = 0.5
_BATCH_CHANGES = 1000
_BATCH_BYTES = 4 << 20

_READER_WAIT_SECONDS = 2.0
_PURGED = "the stored text of its bytes was purged during the run. Ingest it again."

_RANK = {status: rank for rank, status in enumerate(Status)}


class Writer:
    """Queues one thread's changes to a scope, and commits them in batches. Others may call `stage` and `waiting`."""

    def __init__(self, folder: Path, scope: Scope, connection: sqlite3.Connection) -> None:
        self._folder = folder
        self._connection = connection
        names = scope.tenant, scope.profile
        if (number := schema.find_scope(connection, *names)) is None:
            with database.transaction(connection):
                number = schema.find_scope(connection, *names) or schema.add_scope(connection, *names)
        self._scope = number
        self._tables = _Tables(connection, number)
        self._has_erased = False
        self._changes: list[Callable[[], None]] = []
        self._staged: list[Staging] = []
        self._statuses: dict[tuple[str, str], Status] = {}
        self._bytes = 0
        self._since = 0.0
        self._announcement = database.announce_run(folder)

    def stage(self) -> Staging:
        return Staging(self._folder)

    def put(
        self, file: FileRecord, key: str, reading: FileReading | None = None, staged: Staging | None = None
    ) -> None:
        """Record a file and the reading of its bytes; without one, the reading that the scope has under `key`.

        The writer closes `staged`. What was staged for a failed reading is dropped.
        """
        if file.sha256 is None:
            raise UsageError(f"{file.path} has no SHA-256 to find its reading by. Capture it first.")
        if reading is not None:
            self._queue_reading(file.sha256, key, reading, staged, wins_ties=False)
        self._apply(lambda: self._tables.link(file, key))

    def exclude(self, file: FileRecord, reason: str) -> None:
        self._apply(lambda: self._tables.set_aside(file, Status.EXCLUDED, reason))

    def fail(self, file: FileRecord, cause: str) -> None:
        """Record a file whose bytes could not be captured."""
        self._apply(lambda: self._tables.set_aside(file, Status.FAILED, cause))

    def replace(self, entry: StoreEntry, reading: FileReading, staged: Staging | None) -> None:
        """Put another reading in the place of the entry's, for all its paths, unless its status is worse."""
        self._queue_reading(*_name_of(entry), reading, staged, wins_ties=True)
        self.commit_if_due()

    def note_try(self, entry: StoreEntry, name: str, outcome: str = "") -> None:
        """Remember that a recipe was tried on the entry's bytes."""
        sha256, key = _name_of(entry)
        self._apply(lambda: self._tables.note_try(sha256, key, name, outcome))

    def retire(self, entry: StoreEntry) -> None:
        """Record that the file was deleted. Its text stays, as an earlier version."""
        self._apply(lambda: self._tables.retire(entry.path, entry.version))

    def erase(self, entry: StoreEntry, reason: str) -> None:
        """Exclude one version of a file, and destroy its text. `close` removes the traces."""
        self._has_erased = True
        self._apply(lambda: self._tables.erase(entry, reason))

    def note_screened(self) -> None:
        """Record that all outdated readings have been searched for credentials."""
        self._queue(self._tables.note_screened)

    def note_mount(self, folder: str, is_mount: bool) -> None:
        self._queue(lambda: self._tables.note_mount(folder, is_mount))

    def waiting(self, sha256: str, key: str) -> Status | None:
        """The status of a reading that is queued and not yet committed, if there is one."""
        return self._statuses.get((sha256, key))

    def commit_if_due(self) -> None:
        """Commit if the batch is full or old enough. An idle caller should call this a few times a second."""
        full = len(self._changes) >= _BATCH_CHANGES or self._bytes >= _BATCH_BYTES
        if full or time.monotonic() - self._since >= _BATCH_SECONDS:
            self.commit()

    def commit(self) -> None:
        """Write all queued changes in one transaction. The queue is emptied even if that fails."""
        if not self._changes:
            return
        try:
            with explained(self._folder), database.transaction(self._connection):
                for change in self._changes:
                    change()
        finally:
            staged = self._staged
            self._changes, self._staged, self._statuses, self._bytes = [], [], {}, 0
            for each in staged:
                each.close()

    def close(self) -> None:
        """Commit, and remove the traces of erased text. Another's erasure that can't be finished stays pending."""
        with closing(self._connection):
            with self._announcement:
                self.commit()
            with suppress(*[] if self._has_erased else [StoreError]), explained(self._folder):
                if erasure.is_pending(self._connection):
                    erasure.scrub(self._connection, _READER_WAIT_SECONDS)

    def _apply(self, change: Callable[[], None]) -> None:
        self._queue(change)
        self.commit_if_due()

    def _queue(self, change: Callable[[], None]) -> None:
        if not self._changes:
            self._since = time.monotonic()
        self._changes.append(change)

    def _queue_reading(
        self, sha256: str, key: str, reading: FileReading, staged: Staging | None, wins_ties: bool
    ) -> None:
        if staged is not None:
            self._staged.append(staged)
            self._bytes += staged.size
        kept = None if reading.status is Status.FAILED else staged
        if (count := kept.fragments if kept else 0) != reading.fragments:
            raise UsageError(
                f"the reading counts {reading.fragments} fragments, but {count} are staged. Stage them all."
            )
        self._queue(lambda: self._tables.put_reading(sha256, key, reading, kept, wins_ties))
        self._statuses[sha256, key] = reading.status


def _name_of(entry: StoreEntry) -> tuple[str, str]:
    if entry.sha256 is None or entry.key is None:
        raise UsageError(f"{entry.path} has no reading. Ingest it first.")
    return entry.sha256, entry.key


def _storable(text: str) -> str:
    """The text without lone surrogates, which a message has when it quotes a name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def _serialise(reading: FileReading) -> str:
    return _storable(json.dumps(msgspec.to_builtins(reading), ensure_ascii=False, separators=(",", ":")))


def _unsettled(reading: FileReading) -> str:
    """What keeps a trusted file in the backlog, if anything does."""
    waiting = ["a picture of text waits for an OCR engine"] * (reading.status in TRUSTED and reading.lacks_engine)
    return first_few([*waiting, *dict.fromkeys(doubt.cause for doubt in reading.doubts)], "; ")


class _Tables:
    """The SQL that changes one scope's rows. Each method runs inside a transaction that the caller holds."""

    def __init__(self, connection: sqlite3.Connection, scope: int) -> None:
        self._connection = connection
        self._run = connection.execute
        self._scope = scope
        self._index = Index(connection, scope)
        self._feed = Feed(connection, scope)

    def put_reading(self, sha256: str, key: str, reading: FileReading, staged: Staging | None, wins_ties: bool) -> None:
        """Store a reading and its fragments. If another run has stored these bytes, the better status stays."""
        query = "SELECT id, status FROM readings WHERE scope = ? AND sha256 = ? AND key = ?"
        if old := self._run(query, (self._scope, sha256, key)).fetchone():
            number, status = old
            if _RANK[reading.status] - wins_ties >= _RANK[status]:
                return
            for path in self._feed.paths_of(number):
                self._feed.withdraw(path)
            self._drop_fragments(number)
            self._run("DELETE FROM outdated WHERE reading = ?", (number,))
        elif wins_ties:  # the reading that it was to replace has been purged
            return
        else:
            (number,) = self._run("SELECT coalesce(max(id), 0) + 1 FROM readings").fetchone()
        first, count, crc = self._add_fragments(number, staged) if staged else (0, 0, 0)
        record = _serialise(reading)
        values = {
            "status": reading.status,
            "cause": _storable(reading.failure.cause if reading.failure else _unsettled(reading)),
            "kind": reading.kind,
            "reader": reading.reader and reading.reader.name,
            "reader_version": reading.reader and reading.reader.version,
            "ratio": reading.coverage and reading.coverage.ratio,
            "first_fragment": first,
            "fragments": count,
            "checksum": crc32(record.encode(), crc),
            "record": record,
        }
        columns, slots = ", ".join(values), ", ".join("?" * len(values))
        if old:
            self._run(f"UPDATE readings SET ({columns}) = ({slots}) WHERE id = ?", (*values.values(), number))
            for path in self._feed.paths_of(number):
                self._feed.update(path)
        else:
            statement = f"INSERT INTO readings (id, scope, sha256, key, {columns}) VALUES (?, ?, ?, ?, {slots})"
            self._run(statement, (number, self._scope, sha256, key, *values.values()))

    def _add_fragments(self, reading: int, staged: Staging) -> tuple[int, int, int]:
        (first,) = self._run(
            "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'fragments'"
        ).fetchone()
        count = crc = 0
        self._index.note_languages(reading, first, ((row.address, row.text) for row in staged.rows()))
        for (record, _, headings, text), stemmed in zip(staged.rows(), self._index.stemmers(reading), strict=True):
            number, terms = first + count, Terms.of(text, headings, stemmed)
            self._run("INSERT INTO fragments VALUES (?, ?, ?, ?, ?)", (number, reading, terms.checksum, record, text))
            self._index.add(number, terms)
            count, crc = count + 1, crc32(text.encode(), crc32(record.encode(), crc))
        return first, count, crc

    def _drop_fragments(self, reading: int) -> None:
        query = "SELECT first_fragment, fragments FROM readings WHERE id = ?"
        first, count = self._run(query, (reading,)).fetchone()
        self._index.remove(reading)
        self._run("DELETE FROM fragments WHERE id >= ? AND id < ?", (first, first + count))

    def link(self, file: FileRecord, key: str) -> None:
        """Record a file whose reading is already stored under `key`."""
        if (reading := self._reading(file.sha256, key)) is None:
            self.set_aside(FileRecord(file.path, file.size), Status.FAILED, _PURGED)
        else:
            self._put_file(file, reading, None, None)

    def set_aside(self, file: FileRecord, status: Status, reason: str) -> None:
        """Record a file that has no reading, because it is excluded or could not be captured."""
        self._put_file(file, None, status, _storable(reason))

    def _put_file(self, file: FileRecord, reading: int | None, status: Status | None, reason: str | None) -> None:
        """Write a file's row, as a new version if its bytes changed. A version that was never read is overwritten."""
        where = self._scope, encode_path(file.path)
        query = "SELECT version, sha256, reading FROM files WHERE scope = ? AND path = ? ORDER BY version DESC LIMIT 1"
        version, sha256, was_read = self._run(query, where).fetchone() or (1, None, None)
        if was_read and (sha256 != file.sha256 or reading is None):
            supersede = "UPDATE files SET state = ? WHERE scope = ? AND path = ? AND version = ?"
            self._run(supersede, (VersionState.SUPERSEDED, *where, version))
            version += 1
        values = VersionState.CURRENT, file.size, file.signature, file.sha256, reading, status, reason, *where, version
        columns = "(state, size, signature, sha256, reading, status, reason, scope, path, version)"
        # An update or an upsert would open a statement journal, at which FTS5 writes out a segment for each document.
        self._run("DELETE FROM files WHERE scope = ? AND path = ? AND version = ?", (*where, version))
        self._run(f"INSERT INTO files {columns} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        self._feed.update(file.path)

    def retire(self, path: str, version: int) -> None:
        statement = "UPDATE files SET state = ? WHERE scope = ? AND path = ? AND version = ? AND state = ?"
        self._run(statement, (VersionState.RETIRED, self._scope, encode_path(path), version, VersionState.CURRENT))
        self._feed.update(path)

    def erase(self, entry: StoreEntry, reason: str) -> None:
        """Mark one version as excluded, and delete the readings of its bytes unless another file uses them."""
        self._run(
            "UPDATE files SET (signature, sha256, reading, status, reason) = ('', NULL, NULL, ?, ?)"
            " WHERE scope = ? AND path = ? AND version = ? AND sha256 = ?",
            (Status.EXCLUDED, reason, self._scope, encode_path(entry.path), entry.version, entry.sha256),
        )
        self._feed.update(entry.path)
        unused = (
            "SELECT id FROM readings r WHERE scope = ? AND sha256 = ?"
            " AND NOT EXISTS (SELECT 1 FROM files WHERE reading = r.id)"
        )
        readings = [number for (number,) in self._run(unused, (self._scope, entry.sha256))]
        erasure.erase(self._connection, self._scope, readings)

    def note_screened(self) -> None:
        readings = "SELECT id FROM readings WHERE scope = ?"
        self._run(f"UPDATE outdated SET screened = 1 WHERE reading IN ({readings})", (self._scope,))

    def note_mount(self, folder: str, is_mount: bool) -> None:
        statement = (
            "REPLACE INTO mounts VALUES (?, ?)" if is_mount else "DELETE FROM mounts WHERE (scope, path) = (?, ?)"
        )
        self._run(statement, (self._scope, encode_path(folder)))

    def note_try(self, sha256: str, key: str, name: str, outcome: str) -> None:
        if (reading := self._reading(sha256, key)) is not None:
            self._run("REPLACE INTO tries VALUES (?, ?, ?)", (reading, name, _storable(outcome)))

    def _reading(self, sha256: str | None, key: str) -> int | None:
        """The id of a reading, or None if a purge has taken it since the run saw it."""
        query = "SELECT id FROM readings WHERE scope = ? AND sha256 = ? AND key = ?"
        row = self._run(query, (self._scope, sha256, key)).fetchone()
        return int(row[0]) if row else None
