"""The `Store` class, which answers queries about the files of one tenant and profile."""

import os
import sqlite3
import threading
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from unabridged.errors import UsageError
from unabridged.retrieval import question
from unabridged.retrieval.filters import Filter, OneOrMore
from unabridged.store import database, schema
from unabridged.store.changes import START, Change, FeedReader
from unabridged.store.database import decode_path, encode_path, explained
from unabridged.store.local import check_local
from unabridged.store.paths import spans
from unabridged.store.records import TRUSTED, FileReading, Fragment, ReaderId, Scope, Status, StoreEntry, VersionState
from unabridged.store.writer import Writer

if TYPE_CHECKING:
    from unabridged.store.purge import PurgeReport
    from unabridged.store.search import Results

_PAGE_ROWS = 256
_DEFAULT_SCOPE = Scope()
_READING = msgspec.json.Decoder(FileReading)
_FRAGMENT = msgspec.json.Decoder(Fragment)

_STATUS = "coalesce(r.status, f.status)"
_FILES = "FROM files f LEFT JOIN readings r ON r.id = f.reading WHERE f.scope = ?"
_ENTRIES = (
    f"SELECT f.path, f.version, f.state, f.size, f.signature, f.sha256, {_STATUS}, coalesce(r.cause, f.reason),"
    f" r.key, r.kind, r.reader, r.reader_version, r.ratio, r.fragments, {schema.IS_OUTDATED} {_FILES}"
)
#: Filters name what they leave out, so that a damaged value is met and reported.
_CURRENT = f"AND f.state NOT IN ('{VersionState.SUPERSEDED}', '{VersionState.RETIRED}')"
_NAMED = "r.scope = ? AND r.sha256 = ? AND r.key = ?"
_Text = str | None
_Path = str | os.PathLike[str]
_EntryRow = tuple[
    bytes, int, VersionState, int, str, _Text, Status, str, _Text, _Text, _Text, _Text, float | None, int | None, int
]


class Store:
    """The files of one tenant and profile in a store. Any thread may query it."""

    def __init__(self, folder: Path, scope: Scope, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.scope = scope
        self._connection = connection
        self._lock = threading.RLock()
        self._snapshots = 0
        self._number: int | None = None
        self._writer: Writer | None = None

    @classmethod
    def open(
        cls, folder: str | os.PathLike[str], scope: Scope = _DEFAULT_SCOPE, create: bool = False, upgrade: bool = True
    ) -> Self:
        """Open a store. Without `upgrade`, one of an older format is left as it is, and a temporary copy is read."""
        for name in (scope.tenant, scope.profile):
            if not name or not name.isprintable():
                raise UsageError(f"{name!r} can't name a tenant or a profile. Use one or more printable characters.")
        if not os.fspath(folder):
            raise UsageError("the name of the store's folder is empty. Name a folder.")
        check_local(folder, "a store")
        path = Path(folder)
        with explained(path), ExitStack() as exits:
            if create:
                exits.callback(database.for_writing(path, create=True).close)
            return cls(path, scope, database.for_reading(path, upgrade))

    @property
    def writer(self) -> Writer:
        """The scope's writer. Its changes show once they are committed, at the latest when the store is closed."""
        with self._lock:
            if self._writer is None:
                with explained(self.folder), ExitStack() as exits:
                    connection = exits.enter_context(closing(database.for_writing(self.folder)))
                    self._writer = Writer(self.folder, self.scope, connection)
                    exits.pop_all()
            return self._writer

    def entry(self, path: str) -> StoreEntry | None:
        """The current version of a file."""
        rows = self._rows(_EntryRow, f"{_ENTRIES} AND f.path = ? {_CURRENT}", encode_path(path))
        return _entry(*rows[0]) if rows else None

    def entries(
        self, statuses: Collection[Status] | None = None, *, versions: bool = False, under: str | None = None
    ) -> Iterator[StoreEntry]:
        """The files in path order. `versions` adds superseded and retired ones, and `under` keeps to one path."""
        unwanted = [] if statuses is None else [status for status in Status if status not in statuses]
        wanted = f"AND {_STATUS} NOT IN ({', '.join('?' * len(unwanted))})"
        query = (
            f"{_ENTRIES} AND (f.path, f.version) > (?, ?) AND f.path < ? {wanted} {'' if versions else _CURRENT}"
            f" ORDER BY f.path, f.version LIMIT {_PAGE_ROWS}"
        )
        for start, end in spans(under):
            after = start, 0
            while rows := self._rows(_EntryRow, query, *after, end, *unwanted):
                yield from (_entry(*row) for row in rows)
                after = rows[-1][:2]

    def counts(self) -> dict[Status, int]:
        """How many current files have each status."""
        found = dict(self._rows(tuple[Status, int], f"SELECT {_STATUS}, count(*) {_FILES} {_CURRENT} GROUP BY 1"))
        return {status: found.get(status, 0) for status in Status}

    def count_outdated(self) -> int:
        """How many current files an older version read."""
        files = "outdated o CROSS JOIN files f INDEXED BY files_by_reading ON f.reading = o.reading"
        [(count,)] = self._rows(tuple[int], f"SELECT count(*) FROM {files} WHERE f.scope = ? {_CURRENT}")
        return int(count)

    def is_screened(self) -> bool:
        """Whether a run has looked for credentials in all that older versions read."""
        readings = "outdated o CROSS JOIN readings r ON r.id = o.reading"
        return not self._rows(tuple[int], f"SELECT 1 FROM {readings} WHERE r.scope = ? AND NOT screened LIMIT 1")

    def mounts(self) -> list[str]:
        """The folders that were mount points when a run met them."""
        return [decode_path(path) for (path,) in self._rows(tuple[bytes], "SELECT path FROM mounts WHERE scope = ?")]

    def status_of(self, sha256: str, key: str) -> Status | None:
        """The status of a reading that is stored or waiting for its commit; None if the bytes are yet to be read."""
        if self._writer and (waiting := self._writer.waiting(sha256, key)):
            return waiting
        rows = self._rows(tuple[Status], f"SELECT status FROM readings r WHERE {_NAMED}", sha256, key)
        return rows[0][0] if rows else None

    def reading(self, entry: StoreEntry) -> FileReading | None:
        """The result of reading the file, with its recipe and ledger. None if it was never read."""
        rows = self._rows(tuple[str], f"SELECT record FROM readings r WHERE {_NAMED}", entry.sha256, entry.key)
        with explained(self.folder):
            return _READING.decode(rows[0][0]) if rows else None

    def fragments(self, entry: StoreEntry, start: int = 0) -> Iterator[Fragment]:
        query = (
            f"SELECT g.record, g.text FROM readings r, fragments g WHERE {_NAMED} AND g.id >= r.first_fragment + ?"
            f" AND g.id < r.first_fragment + r.fragments ORDER BY g.id LIMIT {_PAGE_ROWS}"
        )
        done = start
        with self.snapshot(), explained(self.folder):
            while rows := self._rows(tuple[str, str], query, entry.sha256, entry.key, done):
                yield from (msgspec.structs.replace(_FRAGMENT.decode(record), text=text) for record, text in rows)
                done += _PAGE_ROWS

    def changes(self, since: str = START) -> Generator[Change, None, None]:
        """The chunks to upsert and to delete since a cursor, in the order of commits, from one snapshot."""
        with self.snapshot():
            yield from FeedReader(self.scope, self._rows, self.entry, self.fragments).since(str(since))

    def tries(self, entry: StoreEntry) -> dict[str, str]:
        """The outcome of each recipe that was tried on the entry's bytes, by its name."""
        query = f"SELECT name, outcome FROM readings r JOIN tries ON reading = r.id WHERE {_NAMED} ORDER BY name"
        return dict(self._rows(tuple[str, str], query, entry.sha256, entry.key))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        statuses: Collection[Status] = TRUSTED,
        versions: bool = False,
        every_word: bool = False,
        path: OneOrMore = None,
        kind: OneOrMore = None,
    ) -> "Results":
        """The fragments that best answer a question, or with `every_word` those that hold all its words, unstemmed.

        `path` and `kind` keep to the files that match one of these globs, and are of one of these kinds.
        """
        from unabridged.store.search import Results, Search

        question.check(query, limit)
        only = Filter(path, kind)
        with self._lock, self.snapshot(), explained(self.folder):
            if (scope := self._scope_number()) is None:
                return Results([], 0, 0)
            search = Search(self._connection, scope, statuses, versions, only)
            return search.every_word(query, limit) if every_word else search.ask(query, limit)

    def purge(
        self, paths: _Path | Iterable[_Path] = (), *, history: bool = False, dry_run: bool = False
    ) -> "PurgeReport":
        """Erase all versions of files, or of those in folders. `history` takes only superseded and retired ones.

        Traces may remain while the report's `unfinished` is set. The store's own writer is closed first.
        """
        from unabridged.store import purge

        names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        with self._lock, explained(self.folder):
            if dry_run:
                with self.snapshot():
                    return purge.preview(self.folder, self._connection, self._scope_number(), names, history)
            writer, self._writer = self._writer, None
            if writer:
                writer.close()
            scope = self._scope_number()
        return purge.purge(self.folder, scope, names, history)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """A context in which all queries see the store at one moment, whatever a run commits meanwhile."""
        with self._lock:
            if not self._snapshots:
                self._connection.execute("BEGIN")
            self._snapshots += 1
        try:
            yield
        finally:
            with self._lock, suppress(sqlite3.ProgrammingError):  # an iterator may be dropped after the store is closed
                self._snapshots -= 1
                if not self._snapshots:
                    self._connection.rollback()

    def close(self) -> None:
        writer, self._writer = self._writer, None
        with self._lock, closing(self._connection):
            if writer:
                writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _scope_number(self) -> int | None:
        if self._number is None:
            self._number = schema.find_scope(self._connection, self.scope.tenant, self.scope.profile)
        return self._number

    def _rows(self, shape: Any, query: str, *values: object) -> list[Any]:
        """Run a query whose first parameter is the scope's id. A scope with no rows yet is NULL, and matches none."""
        with self._lock, explained(self.folder):
            return database.checked(self._connection.execute(query, (self._scope_number(), *values)), shape)


def _entry(
    path: bytes, version: int, state: VersionState, size: int, signature: str, sha256: str | None, *summary: Any
) -> StoreEntry:
    status, reason, key, kind, name, release, ratio, fragments, outdated = summary
    reader = ReaderId(name, release) if name else None
    file = decode_path(path), version, state, size, signature, sha256
    return StoreEntry(*file, status, reason, key, kind or "", reader, ratio, fragments or 0, bool(outdated))
