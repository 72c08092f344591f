"""Whether the database still holds what was committed to it."""

import sqlite3
from collections.abc import Iterator

from unabridged.store import schema
from unabridged.store.writing import checksum, unpack


def faults(connection: sqlite3.Connection, scope: int | None) -> Iterator[str]:
    broken = [line for (line,) in connection.execute("PRAGMA integrity_check") if line != "ok"]
    yield from (f"the database is damaged: {' '.join(line.split())}" for line in broken)
    if broken or scope is None:
        return
    unmatched = (
        "SELECT f.path FROM files f LEFT JOIN readings r ON r.id = f.reading"
        " WHERE f.scope = ? AND f.reading IS NOT NULL AND (r.scope IS NOT f.scope OR r.sha256 IS NOT f.sha256)"
    )
    for (path,) in connection.execute(unmatched, (scope,)):
        yield f"{unpack(path)}: its reading is missing, or is of other bytes"
    readings = (
        "SELECT id, first_fragment, fragments, checksum, record, sha256,"
        " (SELECT min(path) FROM files WHERE reading = r.id) FROM readings r WHERE scope = ? ORDER BY sha256, key"
    )
    for *row, sha256, path in connection.execute(readings, (scope,)):
        if fault := _fault(connection, scope, *row):
            yield f"{unpack(path) if path else sha256}: {fault}"


def _fault(
    connection: sqlite3.Connection, scope: int, reading: int, first: int, count: int, expected: int, record: str
) -> str | None:
    span = first, first + count
    found = crc = 0
    query = "SELECT record, text FROM fragments WHERE id >= ? AND id < ? AND reading = ? ORDER BY id"
    for row in connection.execute(query, (*span, reading)):
        found, crc = found + 1, checksum(crc, *row)
    if found != count:
        return f"it has {found:,} of its {count:,} fragments"
    if checksum(crc, record) != expected:
        return "its text or its ledger has changed since it was committed"
    query = f"SELECT count(*) FROM {schema.index_of(scope)} WHERE rowid >= ? AND rowid < ?"
    if (indexed := connection.execute(query, span).fetchone()[0]) != count:
        return f"the search index has {indexed:,} of its {count:,} fragments"
    return None
