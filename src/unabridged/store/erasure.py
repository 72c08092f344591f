"""Erases text from a store, for `store purge` and for the credentials that `ingest` finds.

Deleting rows leaves their words in the indexes, the log and the free pages. So the transaction that deletes them also
adds a row to `erasures`, and `scrub` later rewrites those three and records each step there. Whoever comes after a kill
takes up the work.
"""

import sqlite3
from collections.abc import Collection
from enum import IntEnum

from unabridged.store import database
from unabridged.store.index import Index


class Step(IntEnum):
    """The next step of an erasure. The numbers are stored."""

    INDEX = 0
    FILE = 1
    LOG = 2
    DONE = 3


def erase(connection: sqlite3.Connection, scope: int, readings: Collection[int], tags: Collection[int] = ()) -> None:
    """Delete readings that no file uses, and note that traces remain. The caller holds the transaction.

    A note with one of `tags` stays when it is done, for the purge that reports it.
    """
    run, index = connection.execute, Index(connection, scope)
    for reading in readings:
        index.remove(reading)
    for reading in readings:  # apart from the above, since FTS5 writes out a segment at each of these statements
        first, count = run("SELECT first_fragment, fragments FROM readings WHERE id = ?", (reading,)).fetchone()
        run("DELETE FROM fragments WHERE id >= ? AND id < ?", (first, first + count))
        for table, column in (("tries", "reading"), ("outdated", "reading"), ("readings", "id")):
            run(f"DELETE FROM {table} WHERE {column} = ?", (reading,))
    for tag in tags or (None,):
        run("INSERT INTO erasures VALUES (NULL, ?, ?, ?)", (scope, tag, Step.INDEX if readings else Step.FILE))


def is_pending(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM erasures WHERE step < ?", (Step.DONE,)).fetchone())


def scrub(connection: sqlite3.Connection, wait_seconds: float) -> bool:
    """Remove the traces of all erasures so far, in any scope. False if a reader's snapshot keeps them."""
    run = connection.execute
    with database.transaction(connection):
        (last,) = run("SELECT max(id) FROM erasures").fetchone()

        def advance(step: Step) -> None:
            run("UPDATE erasures SET step = step + 1 WHERE step = ? AND id <= ?", (step, last))

        for (scope,) in run("SELECT DISTINCT scope FROM erasures WHERE step = ?", (Step.INDEX,)).fetchall():
            Index(connection, scope).scrub()
        advance(Step.INDEX)
    if run("SELECT 1 FROM erasures WHERE step = ? AND id <= ?", (Step.FILE, last)).fetchall():
        database.vacuum(connection)
        with database.transaction(connection):
            advance(Step.FILE)
    if not database.empty_log(connection, wait_seconds):
        return False
    with database.transaction(connection):
        advance(Step.LOG)
        run("DELETE FROM erasures WHERE step = ? AND tag IS NULL", (Step.DONE,))
    return True
