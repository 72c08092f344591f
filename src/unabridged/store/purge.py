"""`store purge`: chooses the versions and readings to erase, erases them, and reports what stays."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct, structs

from unabridged.errors import InputError, UsageError
from unabridged.remote.urls import WEB, Url, is_url
from unabridged.store import database, erasure
from unabridged.store.database import StoreError, checked, decode_path, encode_path, explained
from unabridged.store.feed import Feed
from unabridged.store.paths import spans, stored_path
from unabridged.store.records import VersionState

VERSION = 1
_READER_WAIT_SECONDS = 10.0
#: Ends a name that stands for one file, and for nothing under it. No stored name sorts between the two.
_ALONE = "\0"


class PurgedFile(Struct, frozen=True):
    """A path, and those of its versions that go."""

    path: str
    versions: list[int]
    #: Whether the next run would read it again. None for a URL, which is not asked.
    source_exists: bool | None


class Holder(Struct, frozen=True):
    """A version of a file that stays."""

    path: str
    version: int
    state: VersionState


class SharedBytes(Struct, frozen=True):
    """Bytes of purged files whose text stays, because other files have them too."""

    paths: list[str]
    holders: list[Holder]
    #: Whether another tenant or profile has them. Its files are not named.
    other_scopes: bool
    #: For each of `paths`, the purged versions that had these bytes.
    versions: list[list[int]]


class Obstacle(StrEnum):
    """Why a purge is not finished."""

    READER = "reader"
    RUN = "run"
    ERROR = "error"


class Unfinished(Struct, frozen=True):
    """Why the store's folder may still hold the text."""

    obstacle: Obstacle
    cause: str


class PurgeReport(Struct, frozen=True, tag_field="type", tag="purge"):
    """What a purge erased, or in a dry run would erase, as `--json` prints it."""

    version: int
    dry_run: bool
    files: list[PurgedFile]
    readings: int
    fragments: int
    shared: list[SharedBytes]
    #: The size of the store's file and its log.
    bytes_before: int
    bytes_after: int
    #: None once no trace is left, and in a dry run. Otherwise the same purge must be run again.
    unfinished: Unfinished | None = None


_READER = Unfinished(Obstacle.READER, "another program, such as an export, is reading the store. Let it finish.")
_RUN = Unfinished(Obstacle.RUN, "an ingest or a retry is running, and may store it again. Let it finish.")


class _Version(NamedTuple):
    path: bytes
    version: int
    state: VersionState
    sha256: str | None
    reading: int | None


_VERSIONS = "SELECT path, version, state, sha256, reading FROM files"


class _Plan:
    """What a purge takes from one scope. It is made and carried out in one transaction."""

    def __init__(self, connection: sqlite3.Connection, scope: int | None, paths: Sequence[str], history: bool) -> None:
        self._connection, self._run, self._scope, self._history = connection, connection.execute, scope, history
        self.names = [self._name_of(path) for path in paths]
        self._spans = [span for name in self.names for span in _spans(name)] or spans(None)
        named = set(self._versions_in(self._spans))
        self._versions = {each for each in named if not (history and each.state is VersionState.CURRENT)}
        #: The versions that each path loses, by their bytes.
        self._losers: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
        for each in sorted(self._versions):
            if each.sha256:
                self._losers[each.sha256].setdefault(decode_path(each.path), []).append(each.version)
        #: The number of fragments of each reading that goes.
        self._readings: dict[int, int] = {}
        self._holders: defaultdict[str, list[_Version]] = defaultdict(list)
        self._choose_readings({each.sha256 for each in named} if paths else None)

    def _name_of(self, path: str) -> str:
        """The store's name for a path that it has, or that an unfinished purge has taken."""
        for name in _spellings(path):
            if any(self._versions_in(_spans(name))):
                return name
            if self._run("SELECT 1 FROM erasures WHERE scope = ? AND tag = ?", (self._scope, _tag(name))).fetchall():
                return name
        raise InputError(
            f"{stored_path(path)}: the store has no such file or folder, so nothing was purged. "
            "Check the path, the tenant and the profile against `unabridged store list --versions`."
        )

    def _versions_in(self, ranges: Iterable[tuple[bytes, bytes]]) -> Iterator[_Version]:
        for span in ranges:
            rows = self._run(f"{_VERSIONS} WHERE scope = ? AND path >= ? AND path < ?", (self._scope, *span))
            yield from checked(rows, _Version)

    def _choose_readings(self, digests: set[str | None] | None) -> None:
        """Choose the readings of these bytes, or of any, that no file will use. Each recipe has its own."""
        rows = self._run("SELECT id, sha256, fragments FROM readings WHERE scope = ? ORDER BY id", (self._scope,))
        for reading, sha256, fragments in checked(rows, tuple[int, str, int]):
            if digests is None or sha256 in digests:
                users = checked(self._run(f"{_VERSIONS} WHERE reading = ?", (reading,)), _Version)
                if not (staying := [each for each in users if each not in self._versions]):
                    self._readings[reading] = fragments
                elif sha256 in self._losers:
                    self._holders[sha256] += staying

    def report(self, dry_run: bool, size: int) -> PurgeReport:
        versions = defaultdict(list)
        for each in sorted(self._versions):
            versions[decode_path(each.path)].append(each.version)
        files = [PurgedFile(path, numbers, _exists(path)) for path, numbers in versions.items()]
        shared = sorted(self._shared(), key=lambda each: each.paths)
        counts = len(self._readings), sum(self._readings.values())
        return PurgeReport(VERSION, dry_run, files, *counts, shared, size, size)

    def _shared(self) -> Iterator[SharedBytes]:
        query = "SELECT 1 FROM scopes s CROSS JOIN readings r ON r.scope = s.id WHERE s.id <> ? AND sha256 = ? LIMIT 1"
        for sha256, paths in sorted(self._losers.items()):
            holders = [Holder(decode_path(h.path), h.version, h.state) for h in sorted(self._holders[sha256])]
            if (elsewhere := bool(self._run(query, (self._scope, sha256)).fetchall())) or holders:
                yield SharedBytes(list(paths), holders, elsewhere, list(paths.values()))

    def carry_out(self) -> None:
        if self._scope is None or not (self._versions or self._readings):
            return
        feed = Feed(self._connection, self._scope)
        for each in sorted(self._versions):
            self._run("DELETE FROM files WHERE scope = ? AND path = ? AND version = ?", (self._scope, *each[:2]))
            feed.update(decode_path(each.path))
        if not self._history:
            for span in self._spans:
                self._run("DELETE FROM mounts WHERE scope = ? AND path >= ? AND path < ?", (self._scope, *span))
        erasure.erase(self._connection, self._scope, self._readings, [_tag(name) for name in self.names])


def preview(
    folder: Path, connection: sqlite3.Connection, scope: int | None, paths: Sequence[str], history: bool
) -> PurgeReport:
    """What `purge` would do. The caller holds a snapshot."""
    _check_request(paths, history)
    return _Plan(connection, scope, paths, history).report(dry_run=True, size=database.size_of(folder))


def purge(folder: Path, scope: int | None, paths: Sequence[str], history: bool) -> PurgeReport:
    _check_request(paths, history)
    # Asked first, since a run that has read a file may commit it after the rows are gone, and then end.
    is_running = database.has_runs(folder)
    size = database.size_of(folder)
    with explained(folder), closing(database.for_writing(folder)) as connection:
        with database.transaction(connection):
            plan = _Plan(connection, scope, paths, history)
            report = plan.report(dry_run=False, size=size)
            plan.carry_out()
        if not is_running:
            database.clear_staging(folder, 0)
        try:
            with explained(folder):
                unfinished = _finish(connection, scope, plan.names, is_running and not history)
        except StoreError as error:
            unfinished = Unfinished(Obstacle.ERROR, str(error))
    return structs.replace(report, bytes_after=database.size_of(folder), unfinished=unfinished)


def _finish(
    connection: sqlite3.Connection, scope: int | None, names: Sequence[str], may_return: bool
) -> Unfinished | None:
    """Remove the traces, and forget the names unless the purge has to be run again."""
    if erasure.is_pending(connection) and not erasure.scrub(connection, _READER_WAIT_SECONDS):
        return _READER
    if may_return:
        return _RUN
    with database.transaction(connection):
        rows = [(scope, _tag(name), erasure.Step.DONE) for name in names]
        connection.executemany("DELETE FROM erasures WHERE scope = ? AND tag = ? AND step = ?", rows)
    database.empty_log(connection, 0)
    return None


def _check_request(paths: Sequence[str], history: bool) -> None:
    if not (paths or history):
        raise UsageError("there is nothing to purge. Name a file or a folder, or add --history.")
    # As from a variable that is not set. They would stand for the working folder, and for every bucket.
    if any(not path or ("://" in path and not path.partition("://")[2].strip("/")) for path in paths):
        raise UsageError("a path or a URL is empty, so nothing was purged. Name a file or a folder.")


def _spellings(path: str) -> Iterator[str]:
    """The names that the store may have for a path. A link has its own, and a folder may since have become one."""
    if not is_url(path) and os.pardir not in Path(path).parts:
        parent, name = os.path.split(absolute := os.path.abspath(path))
        yield absolute
        with suppress(ValueError):
            yield os.path.join(os.path.realpath(parent), name)
    if is_url(path) and Url.parse(path).protocol in WEB:  # a page is no folder, though other addresses start with it
        yield stored_path(path) + _ALONE
        if path.endswith("/*"):
            yield stored_path(path[:-1])
        return
    yield stored_path(path)


def _spans(name: str) -> list[tuple[bytes, bytes]]:
    return [(encode_path(name.removesuffix(_ALONE)), encode_path(name))] if name.endswith(_ALONE) else spans(name)


def _tag(name: str) -> int:
    """A number by which a second run knows a purged name. It is too short to give the name away."""
    return crc32(encode_path(name))


def _exists(path: str) -> bool | None:
    return None if is_url(path) else os.path.exists(path)
