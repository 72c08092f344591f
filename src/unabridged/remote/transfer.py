"""Listing and downloading, for every protocol alike."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import IO

from unabridged.errors import RemoteError
from unabridged.limits import DEFAULTS, Limits
from unabridged.remote import failures
from unabridged.remote.generic import Generic
from unabridged.remote.s3 import S3
from unabridged.remote.storage import Entry, Storage
from unabridged.remote.urls import StorageOptions, Url
from unabridged.remote.web import Web

_STORAGES: dict[str, type[Web | S3]] = {"http": Web, "https": Web, "s3": S3}
#: The file systems that read from another, which fsspec names after a "::".
_WRAPPERS = ("zip", "tar", "libarchive", "reference", "dir", "simplecache", "filecache", "blockcache", "cached")


def stat(url: str, *, limits: Limits = DEFAULTS, storage_options: StorageOptions | None = None) -> Entry:
    """One file's size and version, without its bytes."""
    with failures.translated(limits.network_seconds):
        parsed = Url.parse(url)
        return _storage(parsed, storage_options, limits).stat(parsed)


def listing(url: str, *, limits: Limits = DEFAULTS, storage_options: StorageOptions | None = None) -> Iterator[Entry]:
    """The file at a URL, or all those under it at any depth, a page at a time. Where there is none, it is gone."""
    with failures.translated(limits.network_seconds):
        parsed = Url.parse(url)
        yield from _storage(parsed, storage_options, limits).listing(parsed)


def download(
    url: str,
    into: IO[bytes],
    *,
    limits: Limits = DEFAULTS,
    storage_options: StorageOptions | None = None,
    version: str | None = None,
    cancelled: threading.Event | None = None,
) -> Entry:
    """Write a whole file to `into`, and describe what was written. It fails unless the file is at `version`, if given.

    It raises `RemoteError` or `LimitError`, whose messages do not name the file, or whatever `into.write` raises.
    """
    with closing(_pieces(url, storage_options, limits, version)) as pieces:
        while not isinstance(piece := next(pieces), Entry):
            if cancelled and cancelled.is_set():
                raise RemoteError("the download was cancelled.")
            into.write(piece)
        return piece


def _pieces(
    url: str, options: StorageOptions | None, limits: Limits, version: str | None
) -> Generator[bytes | Entry, None, None]:
    """A file's bytes, and then its entry. Whoever takes them does so outside the translation of errors."""
    with failures.translated(limits.network_seconds):
        parsed, size = Url.parse(url), 0
        with _storage(parsed, options, limits).reading(parsed) as (entry, read):
            if version and entry.version and entry.version != version:
                raise failures.changed()
            limits.check("file_bytes", entry.size or 0, "the file's size in bytes")
            while piece := read():
                size += len(piece)
                limits.check("file_bytes", size, "the download's size in bytes")
                yield piece
        if entry.size and size != entry.size:
            raise (
                failures.cut_short(f", at {size:,} of {entry.size:,} bytes")
                if size < entry.size
                else failures.changed()
            )
    yield replace(entry, size=size)


def _storage(url: Url, options: StorageOptions | None, limits: Limits) -> Storage:
    if "::" in url.protocol or (url.protocol in _WRAPPERS and "::" in url.place):
        message = "URLs that are chained with :: are not read. Name the file or the archive itself."
        raise RemoteError(message)
    return _STORAGES.get(url.protocol, Generic)(url, options or {}, limits)
