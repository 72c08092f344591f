"""The `FileSource` of URLs. Only the host lists and downloads, so credentials go no further than this module."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO
from urllib.parse import unquote

from unabridged.errors import InputError, LimitError, RemoteError, RemoteFailure, UsageError
from unabridged.ingest.capture import UncapturedError, UnfetchedError, reading_name, temporary_copy, writing
from unabridged.ingest.jobs import Capture
from unabridged.ingest.rules import STORE, Rules
from unabridged.ingest.sources import Excluded, File, Folder, Path, Unreached, WalkEntry
from unabridged.limits import Limits
from unabridged.options import Options
from unabridged.parsers.text import encoding_of
from unabridged.remote import transfer
from unabridged.remote.storage import Entry
from unabridged.remote.urls import WEB, StorageOptions, Url
from unabridged.source import Source
from unabridged.store import Store
from unabridged.store.paths import folders_above, lies_under
from unabridged.store.records import Status, StoreEntry
from unabridged.workers.errors import CancelledError

_TEXT_SUFFIXES = ("", ".txt", ".log", ".csv", ".tsv", ".md", ".html", ".htm", ".json")


class Urls:
    """Objects, prefixes and web addresses, as the user wrote them. A web address is always one file."""

    #: A request mostly waits, so this many run beside the reading.
    copies_ahead = 8

    def __init__(
        self, urls: Iterable[str], rules: Rules, limits: Limits, options: StorageOptions | None, store_folder: Path
    ) -> None:
        self._store_folder = os.path.realpath(store_folder)
        self._urls: dict[str, Url] = {}
        for url in map(Url.parse, urls):
            if self._urls.setdefault(url.identity, url) != url:
                raise UsageError(f"{url.identity}: two URLs differ only in their credentials. Name one of them.")
        self._rules, self._limits, self._options = rules, limits, options
        self.roots: Sequence[str] = sorted(self._urls)

    def check(self, store: Store) -> None:
        """Refuse a prefix that has nothing, and that the store has never met: it is misspelt."""
        for root in self.roots:
            if not (_is_web(root) or any(store.entries(versions=True, under=root))):
                try:
                    next(self._listing(root), None)
                except RemoteError as error:
                    if error.failure in (RemoteFailure.GONE, RemoteFailure.OTHER):
                        raise InputError(f"{root}: {error}") from None

    def walk(self) -> Iterator[WalkEntry]:
        for root in self.roots:
            try:
                yield from self._walk(root)
            except RemoteError as error:
                is_gone = error.failure is RemoteFailure.GONE
                yield Folder(root) if is_gone and not _is_web(root) else Unreached(root, str(error), is_gone)

    def has_files(self, root: str, store: Store) -> bool:
        """What its content excludes is known from the store, so that nothing is downloaded."""
        try:
            for found in self._walk(root, whole=True):
                if isinstance(found, File):
                    entry = store.entry(found.path)
                    if not (entry and entry.status is Status.EXCLUDED and found.is_at(entry)):
                        return True
        except RemoteError as error:
            return error.failure is not RemoteFailure.GONE
        return False

    def gone_under(self, folder: str, store: Store) -> Iterator[StoreEntry]:
        """The files that were stored before a listing began, and that it lacks. One that breaks off raises."""
        if _is_web(folder):
            stored = [entry for entry in [store.entry(folder)] if entry and entry.key]
        else:
            stored = list(store.entries(under=folder))
        lacking, has_listed = {entry.path: entry for entry in stored}, False
        try:
            for listed in self._listing(folder) if lacking else ():
                has_listed = True
                lacking.pop(listed.uri, None)
                for above in folders_above(listed.uri):
                    if above in lacking and lacking[above].key is None:  # an excluded folder
                        del lacking[above]
        except RemoteError as error:
            if has_listed or error.failure is not RemoteFailure.GONE:
                raise
        return iter(lacking.values())

    @contextmanager
    def captured(self, path: str, limits: Limits, cancelled: threading.Event) -> Iterator[tuple[Capture, str]]:
        """Download a stored file, with the credentials of the URL that names it or a prefix of it."""
        url = self._urls.get(path) or Url.parse(path)
        if not _is_web(path) and (root := next((root for root in self.roots if lies_under(path, root)), None)):
            url = replace(url, login=self._urls[root].login)
        with self._downloaded(Entry.at(url, None, None), "", limits, cancelled) as copy:
            yield copy

    def _listing(self, root: str) -> Iterator[Entry]:
        return transfer.listing(self._urls[root].whole, limits=self._limits, storage_options=self._options)

    def _walk(self, root: str, whole: bool = False) -> Iterator[WalkEntry]:
        """A root's files, and the folders that their keys imply. Unless `whole`, the roots inside it are left out."""
        #: Whether each folder that was met is excluded.
        is_excluded: dict[str, bool] = {}
        #: The files whose key is the start of the present one. Keys come in order, and "a" may stand beside "a/b".
        namesakes: list[str] = []
        for entry in self._listing(root):
            inside = [] if _is_web(root) else [above for above in folders_above(entry.uri) if lies_under(above, root)]
            if not whole and any(name != root and name in self._urls for name in (*inside, entry.uri)):
                continue
            namesakes = [*filter(entry.uri.startswith, namesakes), entry.uri]
            for folder in dict.fromkeys(above.removesuffix("/") for above in inside):
                if folder not in is_excluded:
                    rule = STORE if self._is_store(folder) else self._rules.by_name(folder, folder=True)
                    is_excluded[folder] = rule is not None
                    yield from _folder(folder, rule, is_taken=folder in namesakes or not lies_under(folder, root))
                if is_excluded[folder]:
                    break
            else:
                yield self._file(entry)

    def _is_store(self, folder: str) -> bool:
        protocol, _, path = folder.partition("://")
        return protocol in ("file", "local") and os.path.realpath(unquote(path)) == self._store_folder

    def _file(self, entry: Entry) -> File | Excluded:
        names = [entry.uri]
        if _is_web(entry.uri):  # the rules judge the name in its path, and the one that the server gives it
            folder = entry.uri.partition("?")[0].rpartition("/")[0]
            names = [f"{folder}/{name}" for name in (Url.parse(entry.uri).name, entry.name)]
        for name in names:
            if rule := self._rules.by_name(name, folder=False):
                return Excluded(entry.uri, rule, size=entry.size or 0)
        name = entry.name if _is_web(entry.uri) else ""  # a listing lacks the headers that may name an object
        return File(entry.uri, names[-1], entry.size or 0, entry.version or "", partial(self._downloaded, entry, name))

    @contextmanager
    def _downloaded(
        self, listed: Entry, name: str, limits: Limits, cancelled: threading.Event
    ) -> Iterator[tuple[Capture, str]]:
        """Yield a copy of a file, and its version. Without a `name`, it is read under the one that comes with it."""
        # Some web servers tell one version to HEAD and another to GET.
        version = None if _is_web(listed.uri) else listed.version
        with temporary_copy() as copy:
            try:
                limits.check("file_bytes", listed.size or 0, "the file's size in bytes")
                with writing(listed.uri):
                    got = transfer.download(
                        listed.url,
                        copy,
                        limits=limits,
                        storage_options=self._options,
                        version=version,
                        cancelled=cancelled,
                    )
                    copy.flush()
            except LimitError as error:
                raise UncapturedError(str(error)) from None
            except RemoteError as error:
                if cancelled.is_set():
                    raise CancelledError("the run was stopped.") from None
                has_changed = error.failure in (RemoteFailure.GONE, RemoteFailure.CHANGED)
                raise (UncapturedError if has_changed else UnfetchedError)(str(error)) from None
            copy.seek(0)
            sha256 = hashlib.file_digest(copy, "sha256").hexdigest()  # type: ignore[call-overload]
            size, name = copy.tell(), reading_name(name or got.name)
            yield Capture(copy, name, size, sha256, _declared_encoding(copy, name, got.charset)), got.version or ""


def _declared_encoding(copy: IO[bytes], name: str, charset: str) -> str | None:
    """The encoding that `read` would take from the server. A mail's or an archive's parts have their own."""
    if not charset or os.path.splitext(name)[1] not in _TEXT_SUFFIXES:
        return None
    source = Source(copy, name, Options(), charset)
    found = None if b"\0" in source.head else encoding_of(source)
    copy.seek(0)
    return None if not found or found.guessed or found.codec.name.startswith("utf") else found.codec.name


def _is_web(uri: str) -> bool:
    return uri.partition("://")[0] in WEB


def _folder(path: str, rule: str | None, is_taken: bool) -> Iterator[Folder | Excluded]:
    """A folder's entries in the walk. It is known with a slash at its end where the bare name is not its to take."""
    names = [f"{path}/"] if is_taken else [path, f"{path}/"]
    if rule:
        yield Excluded(names.pop(0), rule, folder=True)
    yield from map(Folder, names)
