"""The store's tables, and the migrations that create them. A released migration is never edited."""

import hashlib
import sqlite3
from collections.abc import Callable

from unabridged.store.index import Index

#: In the header of the file, it tells a store from any other SQLite database.
APPLICATION_ID = int.from_bytes(b"UNAB")

_TABLES = """
CREATE TABLE scopes (
    id INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL,
    profile TEXT NOT NULL,
    UNIQUE (tenant, profile)
);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    scope INTEGER NOT NULL REFERENCES scopes,
    sha256 TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    cause TEXT NOT NULL,
    kind TEXT NOT NULL,
    reader TEXT,
    reader_version TEXT,
    ratio REAL,
    first_fragment INTEGER NOT NULL,  -- its fragments have consecutive ids
    fragments INTEGER NOT NULL,
    checksum INTEGER NOT NULL,        -- CRC-32 of its fragments and its record
    record TEXT NOT NULL,             -- JSON, with the ledger
    UNIQUE (scope, sha256, key)
);
CREATE TABLE fragments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, since it is also the rowid in the scope's index
    reading INTEGER NOT NULL,
    words_checksum INTEGER NOT NULL,       -- CRC-32 of what the index was given
    record TEXT NOT NULL,                  -- JSON, without the text
    text TEXT NOT NULL
);
CREATE TABLE files (
    scope INTEGER NOT NULL REFERENCES scopes,
    path BLOB NOT NULL,
    version INTEGER NOT NULL,
    state TEXT NOT NULL,
    size INTEGER NOT NULL,
    signature TEXT NOT NULL,
    sha256 TEXT,
    reading INTEGER REFERENCES readings,
    status TEXT,  -- with the reason, for a file that has no reading
    reason TEXT,
    PRIMARY KEY (scope, path, version),
    CHECK ((reading IS NULL) <> (status IS NULL))
) WITHOUT ROWID;
CREATE INDEX files_by_reading ON files (reading);
CREATE TABLE tries (
    reading INTEGER NOT NULL REFERENCES readings,
    name TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (reading, name)
) WITHOUT ROWID
"""
_VERSION_2 = """
CREATE TABLE outdated (
    reading INTEGER PRIMARY KEY REFERENCES readings,
    screened INTEGER NOT NULL  -- whether a run has looked for credentials in it
);
INSERT INTO outdated SELECT id, 0 FROM readings;
CREATE TABLE mounts (
    scope INTEGER NOT NULL REFERENCES scopes,
    path BLOB NOT NULL,
    PRIMARY KEY (scope, path)
) WITHOUT ROWID;
CREATE TABLE languages (  -- in which a run of fragments is stemmed. An attachment may have its own
    reading INTEGER NOT NULL,
    first_fragment INTEGER NOT NULL,
    fragments INTEGER NOT NULL,
    language TEXT NOT NULL,
    PRIMARY KEY (reading, first_fragment)
) WITHOUT ROWID;
-- A search reads these two from end to end, in place of the tables.
CREATE INDEX readings_to_search ON readings (scope, id, status, kind);
DROP INDEX files_by_reading;
CREATE INDEX files_by_reading ON files (reading, state, status);
CREATE TABLE erasures (  -- deletions whose traces are yet to be removed, or to be reported as removed
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope INTEGER NOT NULL,
    tag INTEGER,  -- CRC-32 of a path that a purge named
    step INTEGER NOT NULL
);
CREATE TABLE feed_files (
    scope INTEGER NOT NULL,
    path BLOB NOT NULL,
    last INTEGER NOT NULL,  -- the position of its last chunk
    first_fragment INTEGER NOT NULL,
    fragments INTEGER NOT NULL,
    PRIMARY KEY (scope, path),
    UNIQUE (scope, last)
) WITHOUT ROWID;
CREATE TABLE feed_deletes (
    scope INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id BLOB NOT NULL UNIQUE,
    PRIMARY KEY (scope, position)
) WITHOUT ROWID;
CREATE TABLE feed_writers (  -- who gave out the positions up to `last`
    scope INTEGER NOT NULL,
    last INTEGER NOT NULL,
    token TEXT NOT NULL,  -- part of their cursors, so that one from another history is known
    horizon INTEGER NOT NULL,  -- the latest position so far whose change took an earlier one out of the feed
    PRIMARY KEY (scope, last)
) WITHOUT ROWID
"""
TOKEN_BYTES = 6
#: The files `f` that have chunks in an export, with their readings `r`.
EXPORTED = (
    "files f CROSS JOIN readings r ON r.id = f.reading"
    " WHERE f.state = 'current' AND r.status IN ('complete', 'provisional', 'partial') AND r.fragments > 0"
)
#: Whether an older version made the reading of the file `f`.
IS_OUTDATED = "EXISTS (SELECT 1 FROM outdated o WHERE o.reading = f.reading)"


def _create_tables(connection: sqlite3.Connection) -> None:
    _run_all(connection, _TABLES)


def _to_version_2(connection: sqlite3.Connection) -> None:
    """Marks all readings as outdated, starts the feed, and indexes the text again, since words are now stemmed."""
    _run_all(connection, _VERSION_2)
    for (scope,) in connection.execute("SELECT id FROM scopes").fetchall():
        index = Index(connection, scope)
        index.create()
        index.rebuild()
        _start_feed(connection, scope)


def _start_feed(connection: sqlite3.Connection, scope: int) -> None:
    """Lists the exported files. The token is their digest, since a read-only store is upgraded anew by each command."""
    query = (
        "SELECT f.scope, f.path, sum(r.fragments) OVER (ORDER BY f.path), r.first_fragment, r.fragments, r.checksum"
        f" FROM {EXPORTED} AND f.scope = ? ORDER BY f.path"
    )
    digest, last = hashlib.blake2b(digest_size=TOKEN_BYTES), 0
    for row in connection.execute(query, (scope,)):
        connection.execute("INSERT INTO feed_files VALUES (?, ?, ?, ?, ?)", row[:-1])
        digest.update(repr(row).encode())
        last = row[2]
    connection.execute("INSERT INTO feed_writers VALUES (?, ?, ?, 0)", (scope, last, digest.hexdigest()))


def _run_all(connection: sqlite3.Connection, statements: str) -> None:
    for statement in statements.split(";"):  # `executescript` would commit the transaction
        connection.execute(statement)


#: Step N takes a store from version N to N + 1. All that are due run in one transaction.
MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create_tables, _to_version_2]


def find_scope(connection: sqlite3.Connection, tenant: str, profile: str) -> int | None:
    row = connection.execute("SELECT id FROM scopes WHERE tenant = ? AND profile = ?", (tenant, profile)).fetchone()
    return int(row[0]) if row else None


def add_scope(connection: sqlite3.Connection, tenant: str, profile: str) -> int:
    scope = connection.execute("INSERT INTO scopes (tenant, profile) VALUES (?, ?)", (tenant, profile)).lastrowid or 0
    Index(connection, scope).create()
    return scope
