"""Files of any other protocol that fsspec has installed, through the methods that all its file systems have."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from unabridged.errors import RemoteError
from unabridged.limits import Limits
from unabridged.remote import failures
from unabridged.remote.storage import PIECE_BYTES, Entry, Reading, file_system_class
from unabridged.remote.urls import StorageOptions, Url

#: What file systems call a file's version and its time of modification, in lower case.
_VERSIONS = ("etag", "generation", "md5hash", "sha", "blob_id")
_TIMES = ("mtime", "last_modified", "lastmodified", "modified", "modify", "updated", "modificationtime", "created")


class Generic:
    """The `Storage` of file://, memory://, gs://, sftp:// and the rest."""

    def __init__(self, url: Url, options: StorageOptions, limits: Limits) -> None:
        self._seconds = limits.network_seconds
        kind = file_system_class(url.protocol)
        self._fs = self._wait(lambda: kind(**{**kind._get_kwargs_from_urls(url.whole), **options}))

    def stat(self, url: Url) -> Entry:
        info = self._info(url)
        if info["type"] == "directory":
            raise failures.not_a_file()
        return _entry(url, info)

    def listing(self, url: Url) -> Iterator[Entry]:
        info = self._info(url)
        if info["type"] == "directory":
            yield from self._under(url, self._path(url))
        else:
            yield _entry(url, info)

    def _under(self, url: Url, path: str) -> Iterator[Entry]:
        """The files at any depth, one folder's listing at a time. No link is followed."""
        infos = self._wait(lambda: self._fs.ls(path, detail=True))
        self._fs.invalidate_cache(path)
        escaped = _is_escaped(url)
        for info in sorted(infos, key=lambda info: info["name"]):
            name = info["name"].rstrip("/")
            if name.strip("/") == path.strip("/") or info.get("islink"):
                continue
            step = name.rpartition("/")[2]
            child = replace(url, place=f"{url.place.removesuffix('/')}/{quote(os.fsencode(step)) if escaped else step}")
            if info["type"] == "directory":
                yield from self._under(child, name)
            elif info["type"] == "file" and name == info["name"]:
                yield _entry(child, info)

    @contextmanager
    def reading(self, url: Url) -> Iterator[Reading]:
        entry = self.stat(url)
        file = self._wait(lambda: self._fs.open(self._path(url), "rb"))
        try:
            yield entry, lambda: self._wait(lambda: file.read(4 * PIECE_BYTES))
        finally:
            with suppress(Exception):
                self._wait(file.close)
        if self.stat(url) != entry:
            raise failures.changed()

    def _path(self, url: Url) -> str:
        text = re.sub("^file://localhost/", "file:///", url.whole)
        return str(self._fs._strip_protocol(unquote(text, errors="surrogateescape") if _is_escaped(url) else text))

    def _info(self, url: Url) -> Any:
        path = self._path(url)
        self._fs.invalidate_cache(path)
        try:
            return self._wait(lambda: self._fs.info(path))
        except FileNotFoundError as error:
            behind = error.__cause__ or error.__context__
            if behind is None or isinstance(behind, LookupError | FileNotFoundError) or _status(behind) in (404, 410):
                raise failures.gone() from None
            message = f"the file was not found ({type(behind).__name__}). Check the URL and the credentials."
            raise RemoteError(message) from None

    def _wait(self, call: Callable[[], Any]) -> Any:
        """The result of a call that has no timeout of its own. One that hangs is left behind in its thread."""
        result: Future[Any] = Future()

        def run() -> None:
            try:
                result.set_result(call())
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return result.result(self._seconds or None)


def _is_escaped(url: Url) -> bool:
    """Whether a file:// URL is escaped as in RFC 8089. fsspec takes a path literally, so that is tried first."""
    return url.protocol == "file" and "%" in url.place and not os.path.lexists(url.place.removeprefix("localhost"))


def _status(error: BaseException) -> object:
    return getattr(error, "status", None) or getattr(error, "status_code", None) or getattr(error, "code", None)


def _entry(url: Url, info: dict[str, Any]) -> Entry:
    facts = {name.lower(): value for name, value in info.items() if value}
    size = None if info.get("size") is None else int(info["size"])
    tags = (str(facts[name]).strip('"') for name in _VERSIONS if name in facts)
    times = (facts[name] for name in _TIMES if name in facts)
    stamps = (f"{time.timestamp() if hasattr(time, 'timestamp') else time} {size}" for time in times)
    name = unquote(url.name) if _is_escaped(url) else url.name
    return Entry.at(url, size, next(tags, None) or next(stamps, None), name)
