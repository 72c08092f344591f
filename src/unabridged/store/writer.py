"""Group commit. Changes wait in memory, so the store is locked only while a batch is written."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from unabridged.errors import UsageError
from unabridged.store import database, schema
from unabridged.store.failures import explained
from unabridged.store.records import Entry, Reading, Scope, Sighting, Status
from unabridged.store.staging import Staging
from unabridged.store.writing import Tables

# A batch is committed when it reaches any of these. They bound memory, open files, and the work that a kill undoes.
_BATCH_SECONDS = 0.5
_BATCH_CHANGES = 1000
_BATCH_BYTES = 4 << 20


class Writer:
    """Changes one scope, from one thread. Others may call `stage` and `waiting`."""

    def __init__(self, folder: Path, scope: Scope, connection: sqlite3.Connection) -> None:
        self._folder = folder
        self._connection = connection
        names = scope.tenant, scope.profile
        if (number := schema.find_scope(connection, *names)) is None:
            with database.transaction(connection):
                number = schema.find_scope(connection, *names) or schema.add_scope(connection, *names)
        self._scope = number
        self._tables = Tables(connection, number)
        self._has_erased = False
        self._changes: list[Callable[[], None]] = []
        self._staged: list[Staging] = []
        self._statuses: dict[tuple[str, str], Status] = {}
        self._bytes = 0
        self._since = 0.0

    def stage(self) -> Staging:
        return Staging(self._folder)

    def put(self, file: Sighting, key: str, reading: Reading | None = None, staged: Staging | None = None) -> None:
        """Record a file and the reading of its bytes; without one, the reading that the scope has under `key`.

        The writer closes `staged`. What was staged for a failed reading is dropped.
        """
        if file.sha256 is None:
            raise UsageError(f"{file.path} has no SHA-256 to find its reading by. Capture it first.")
        if reading is not None:
            self._add_reading(file.sha256, key, reading, staged, wins_ties=False)
        self._add(lambda: self._tables.link(file, key))
        self.commit_if_due()

    def exclude(self, file: Sighting, reason: str) -> None:
        self._add(lambda: self._tables.set_aside(file, Status.EXCLUDED, reason))
        self.commit_if_due()

    def fail(self, file: Sighting, cause: str) -> None:
        """Record a file whose bytes could not be captured."""
        self._add(lambda: self._tables.set_aside(file, Status.FAILED, cause))
        self.commit_if_due()

    def replace(self, entry: Entry, reading: Reading, staged: Staging | None) -> None:
        """Put another reading in the place of the entry's, for all its paths, unless its status is worse."""
        self._add_reading(*_name_of(entry), reading, staged, wins_ties=True)
        self.commit_if_due()

    def note_try(self, entry: Entry, name: str, outcome: str = "") -> None:
        """Remember that a recipe was tried on the entry's bytes."""
        sha256, key = _name_of(entry)
        self._add(lambda: self._tables.note_try(sha256, key, name, outcome))
        self.commit_if_due()

    def retire(self, entry: Entry) -> None:
        self._add(lambda: self._tables.retire(entry.path, entry.version))
        self.commit_if_due()

    def erase(self, entry: Entry, reason: str) -> None:
        """Exclude one version of a file, and destroy its text. No trace is left once the store is closed."""
        self._has_erased = True
        self._add(lambda: self._tables.erase(entry, reason))
        self.commit_if_due()

    def note_screened(self) -> None:
        self._add(self._tables.note_screened)

    def note_mount(self, folder: str, is_mount: bool) -> None:
        self._add(lambda: self._tables.note_mount(folder, is_mount))

    def waiting(self, sha256: str, key: str) -> Status | None:
        return self._statuses.get((sha256, key))

    def commit_if_due(self) -> None:
        """Every change calls this. So should a caller that is idle, a few times a second."""
        full = len(self._changes) >= _BATCH_CHANGES or self._bytes >= _BATCH_BYTES
        if full or time.monotonic() - self._since >= _BATCH_SECONDS:
            self.commit()

    def commit(self) -> None:
        """All that is waiting reaches the disk, or none of it does. Either way it waits no longer."""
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
        with closing(self._connection):
            self.commit()
            if self._has_erased:
                with explained(self._folder):
                    database.compact(self._connection, self._scope)

    def _add(self, change: Callable[[], None]) -> None:
        if not self._changes:
            self._since = time.monotonic()
        self._changes.append(change)

    def _add_reading(self, sha256: str, key: str, reading: Reading, staged: Staging | None, wins_ties: bool) -> None:
        if staged is not None:
            self._staged.append(staged)
            self._bytes += staged.size
        kept = None if reading.status is Status.FAILED else staged
        if (count := kept.fragments if kept else 0) != reading.fragments:
            raise UsageError(
                f"the reading counts {reading.fragments} fragments, but {count} are staged. Stage them all."
            )
        self._add(lambda: self._tables.put_reading(sha256, key, reading, kept, wins_ties))
        self._statuses[sha256, key] = reading.status


def _name_of(entry: Entry) -> tuple[str, str]:
    if entry.sha256 is None or entry.key is None:
        raise UsageError(f"{entry.path} has no reading. Ingest it first.")
    return entry.sha256, entry.key
