"""Checks a store in one snapshot, and writes nothing to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from unabridged.store.database import FILE_NAME, for_reading
from unabridged.store.failures import StoreError, explained
from unabridged.store.records import State
from unabridged.store.verify.index import index_faults
from unabridged.store.verify.readings import reading_faults
from unabridged.store.verify.verdict import Finding, Verdict, verdict
from unabridged.store.writing import unpack

#: How many rows belong to nothing.
_ORPHANS = {
    "fragments": "SELECT count(*) FROM fragments g LEFT JOIN readings r ON r.id = g.reading"
    " WHERE r.id IS NULL OR g.id < r.first_fragment OR g.id >= r.first_fragment + r.fragments",
    "tries": "SELECT count(*) FROM tries WHERE reading NOT IN (SELECT id FROM readings)",
    "files": "SELECT count(*) FROM files WHERE scope NOT IN (SELECT id FROM scopes)",
    "readings": "SELECT count(*) FROM readings WHERE scope NOT IN (SELECT id FROM scopes)",
}
_PATH = "CAST(f.path AS BLOB)"
#: The files of a scope that have each fault.
_BAD_FILES = {
    "its reading is missing, or is of other bytes": f"SELECT {_PATH} FROM files f LEFT JOIN readings r"
    " ON r.id = f.reading WHERE f.scope = ? AND f.reading IS NOT NULL"
    " AND (r.scope IS NOT f.scope OR r.sha256 IS NOT f.sha256)",
    "it has a status that needs a reading, and none": f"SELECT {_PATH} FROM files f"
    " WHERE scope = ? AND status NOT IN ('failed', 'excluded')",
    "its path is damaged": f"SELECT {_PATH} FROM files f WHERE scope = ? AND typeof(path) <> 'blob'",
    "its versions are out of sequence": f"SELECT {_PATH} FROM files f WHERE scope = ? GROUP BY path"
    " HAVING count(*) <> max(version)"
    f" OR min(version) FILTER (WHERE state <> '{State.SUPERSEDED}') IS NOT max(version)",
}


def verify_store(folder: Path, tenant: str | None, profile: str | None) -> Verdict:
    own = str(folder / FILE_NAME)
    faults: list[Finding] = []
    checked = 0
    try:
        with explained(folder), closing(for_reading(folder)) as connection:
            connection.execute("PRAGMA query_only = OFF")  # the check of an index makes temporary tables
            connection.execute("BEGIN")
            faults += (Finding(own, fault) for fault in _structure_faults(connection))
            query = "SELECT id FROM scopes WHERE tenant = coalesce(?, tenant) AND profile = coalesce(?, profile)"
            for (scope,) in connection.execute(f"{query} ORDER BY tenant, profile", (tenant, profile)).fetchall():
                checked += connection.execute("SELECT count(*) FROM files WHERE scope = ?", (scope,)).fetchone()[0]
                faults += _file_faults(connection, scope)
                faults += (Finding(own, fault) for fault in index_faults(connection, scope))
    except StoreError as error:
        faults.append(Finding(own, str(error).removesuffix(".")))
    if not (checked or faults):
        faults.append(Finding(own, "it has no files" + ("" if tenant is profile is None else " in that scope")))
    return verdict("store", checked, faults)


def _structure_faults(connection: sqlite3.Connection) -> Iterator[str]:
    for (line,) in connection.execute("PRAGMA integrity_check").fetchall():
        if line != "ok":
            yield f"the database is damaged ({' '.join(line.split())})"
    for table, query in _ORPHANS.items():
        if count := connection.execute(query).fetchone()[0]:
            yield f"{count:,} of its {table} belong to nothing"


def _file_faults(connection: sqlite3.Connection, scope: int) -> Iterator[Finding]:
    for fault, query in _BAD_FILES.items():
        yield from (Finding(unpack(path), fault) for (path,) in connection.execute(query, (scope,)))
    users = f"SELECT {_PATH}, version, state FROM files f WHERE scope = ? AND reading = ? ORDER BY path, version"
    for number, sha256, fault in reading_faults(connection, scope):
        for path, version, state in connection.execute(users, (scope, number)).fetchall() or [(None, 0, "")]:
            if path is None:
                yield Finding(str(sha256), fault)
            else:
                yield Finding(unpack(path), fault if state == State.CURRENT else f"version {version}: {fault}")
