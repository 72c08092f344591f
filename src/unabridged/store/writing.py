"""The changes that a store undergoes. Each runs inside a transaction that the caller holds."""

import json
import sqlite3
from zlib import crc32

import msgspec

from unabridged.render.phrases import first_few
from unabridged.store import schema
from unabridged.store.failures import StoreError
from unabridged.store.records import Entry, Reading, Sighting, State, Status
from unabridged.store.staging import Staging
from unabridged.store.words import indexed

_RANK = {status: rank for rank, status in enumerate(Status)}


def pack(path: str) -> bytes:
    """The bytes of a name that is not UTF-8 come back as they were."""
    return path.encode(errors="surrogateescape")


def unpack(path: bytes) -> str:
    return path.decode(errors="surrogateescape")


def storable(text: str) -> str:
    """A message may quote a name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def serialise(reading: Reading) -> str:
    return storable(json.dumps(msgspec.to_builtins(reading), ensure_ascii=False, separators=(",", ":")))


def checksum(so_far: int, record: str, text: str = "") -> int:
    return crc32(text.encode(), crc32(record.encode(), so_far))


def _in_doubt(reading: Reading) -> str:
    return first_few(list(dict.fromkeys(doubt.cause for doubt in reading.doubts)), "; ")


class Tables:
    """One scope's rows."""

    def __init__(self, connection: sqlite3.Connection, scope: int) -> None:
        self._connection = connection
        self._run = connection.execute
        self._scope = scope
        self._index = schema.index_of(scope)

    def put_reading(self, sha256: str, key: str, reading: Reading, staged: Staging | None, wins_ties: bool) -> None:
        """Another run may have stored these bytes meanwhile. The better status stays."""
        query = "SELECT id, status, first_fragment, fragments FROM readings WHERE scope = ? AND sha256 = ? AND key = ?"
        if old := self._run(query, (self._scope, sha256, key)).fetchone():
            number, status, first, count = old
            if _RANK[reading.status] - wins_ties >= _RANK[status]:
                return
            self._drop_fragments(first, count)
            self._run("DELETE FROM outdated WHERE reading = ?", (number,))
        else:
            (number,) = self._run("SELECT coalesce(max(id), 0) + 1 FROM readings").fetchone()
        first, count, crc = self._add_fragments(number, staged) if staged else (0, 0, 0)
        record = serialise(reading)
        values = {
            "status": reading.status,
            "cause": storable(reading.failure.cause if reading.failure else _in_doubt(reading)),
            "kind": reading.kind,
            "reader": reading.reader and reading.reader.name,
            "reader_version": reading.reader and reading.reader.version,
            "ratio": reading.coverage and reading.coverage.ratio,
            "first_fragment": first,
            "fragments": count,
            "checksum": checksum(crc, record),
            "record": record,
        }
        columns, slots = ", ".join(values), ", ".join("?" * len(values))
        if old:
            self._run(f"UPDATE readings SET ({columns}) = ({slots}) WHERE id = ?", (*values.values(), number))
        else:
            statement = f"INSERT INTO readings (id, scope, sha256, key, {columns}) VALUES (?, ?, ?, ?, {slots})"
            self._run(statement, (number, self._scope, sha256, key, *values.values()))

    def _add_fragments(self, reading: int, staged: Staging) -> tuple[int, int, int]:
        (first,) = self._run(
            "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'fragments'"
        ).fetchone()
        count = crc = 0
        for page in staged.pages():
            numbered = list(enumerate(page, first + count))
            self._connection.executemany(
                "INSERT INTO fragments VALUES (?, ?, ?, ?, ?)",
                [(number, reading, crc32(words.encode()), record, text) for number, (record, text, words) in numbered],
            )
            self._connection.executemany(
                f"INSERT INTO {self._index} (rowid, words) VALUES (?, ?)",
                [(number, words) for number, (_, _, words) in numbered],
            )
            count += len(page)
            for record, text, _ in page:
                crc = checksum(crc, record, text)
        return first, count, crc

    def _drop_fragments(self, first: int, count: int) -> None:
        # FTS5, 6.3: a contentless index forgets a row only when given the very words that it was given before.
        # Another version of Unicode may fold them otherwise. Such a row stays, and leads to no fragment.
        forget = f"INSERT INTO {self._index} ({self._index}, rowid, words) VALUES ('delete', ?, ?)"
        span = first, first + count
        for number, crc, text in self._run(
            "SELECT id, words_checksum, text FROM fragments WHERE id >= ? AND id < ?", span
        ):
            if crc32((words := indexed(text)).encode()) == crc:
                self._run(forget, (number, words))
        self._run("DELETE FROM fragments WHERE id >= ? AND id < ?", span)

    def link(self, file: Sighting, key: str) -> None:
        self._put_file(file, self._reading(file.sha256, key), None, None)

    def set_aside(self, file: Sighting, status: Status, reason: str) -> None:
        self._put_file(file, None, status, storable(reason))

    def _put_file(self, file: Sighting, reading: int | None, status: Status | None, reason: str | None) -> None:
        """Other bytes make a new version. A version that was never read has nothing to keep, and is written over."""
        where = self._scope, pack(file.path)
        query = "SELECT version, sha256, reading FROM files WHERE scope = ? AND path = ? ORDER BY version DESC LIMIT 1"
        version, sha256, was_read = self._run(query, where).fetchone() or (1, None, None)
        if was_read and (sha256 != file.sha256 or reading is None):
            supersede = "UPDATE files SET state = ? WHERE scope = ? AND path = ? AND version = ?"
            self._run(supersede, (State.SUPERSEDED, *where, version))
            version += 1
        values = State.CURRENT, file.size, file.signature, file.sha256, reading, status, reason, *where, version
        columns = "(state, size, signature, sha256, reading, status, reason, scope, path, version)"
        # An update or an upsert would open a statement journal, at which FTS5 writes out a segment for each document.
        self._run("DELETE FROM files WHERE scope = ? AND path = ? AND version = ?", (*where, version))
        self._run(f"INSERT INTO files {columns} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def retire(self, path: str, version: int) -> None:
        statement = "UPDATE files SET state = ? WHERE scope = ? AND path = ? AND version = ? AND state = ?"
        self._run(statement, (State.RETIRED, self._scope, pack(path), version, State.CURRENT))

    def erase(self, entry: Entry, reason: str) -> None:
        """One version becomes an excluded one, and the readings of its bytes go unless another file has them."""
        self._run(
            "UPDATE files SET (signature, sha256, reading, status, reason) = ('', NULL, NULL, ?, ?)"
            " WHERE scope = ? AND path = ? AND version = ? AND sha256 = ?",
            (Status.EXCLUDED, reason, self._scope, pack(entry.path), entry.version, entry.sha256),
        )
        unused = (
            "SELECT id, first_fragment, fragments FROM readings r WHERE scope = ? AND sha256 = ?"
            " AND NOT EXISTS (SELECT 1 FROM files WHERE reading = r.id)"
        )
        for number, first, count in self._run(unused, (self._scope, entry.sha256)).fetchall():
            self._drop_fragments(first, count)
            for table, column in (("tries", "reading"), ("outdated", "reading"), ("readings", "id")):
                self._run(f"DELETE FROM {table} WHERE {column} = ?", (number,))

    def note_screened(self) -> None:
        readings = "SELECT id FROM readings WHERE scope = ?"
        self._run(f"UPDATE outdated SET screened = 1 WHERE reading IN ({readings})", (self._scope,))

    def note_mount(self, folder: str, is_mount: bool) -> None:
        statement = (
            "REPLACE INTO mounts VALUES (?, ?)" if is_mount else "DELETE FROM mounts WHERE (scope, path) = (?, ?)"
        )
        self._run(statement, (self._scope, pack(folder)))

    def note_try(self, sha256: str, key: str, name: str, outcome: str) -> None:
        self._run("REPLACE INTO tries VALUES (?, ?, ?)", (self._reading(sha256, key), name, storable(outcome)))

    def _reading(self, sha256: str | None, key: str) -> int:
        query = "SELECT id FROM readings WHERE scope = ? AND sha256 = ? AND key = ?"
        if not (row := self._run(query, (self._scope, sha256, key)).fetchone()):
            raise StoreError(f"the store has no reading of the bytes {sha256}. Ingest the file again.")
        return int(row[0])
