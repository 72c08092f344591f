"""Files on the web. Requests go through fsspec's session, since its file system calls any failure "not found"."""

import base64
import gzip
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from typing import Any
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

from unabridged.errors import RemoteError
from unabridged.limits import Limits
from unabridged.remote import failures
from unabridged.remote.storage import (
    PIECE_BYTES,
    Entry,
    Reading,
    charset_of,
    file_name,
    file_system_class,
    next_piece,
    wait,
)
from unabridged.remote.urls import WEB, StorageOptions, Url

_MAX_REDIRECTS = 10
_RACY_SECONDS = 2
_REDIRECTS = (301, 302, 303, 307, 308)
#: The options that say how to reach a server. Any other may be a credential, and goes only to the named server.
_ROUTE_OPTIONS = ("ssl", "proxy", "proxy_auth", "proxy_headers", "trust_env")


class Web:
    """The `Storage` of http:// and https://. A URL is always one file: no page's links are followed."""

    def __init__(self, url: Url, options: StorageOptions, limits: Limits) -> None:
        self._fs = file_system_class(url.protocol)(**options)
        self._limits = limits

    def stat(self, url: Url) -> Entry:
        if entry := self._head(url):
            return entry
        with self._answer("GET", url) as answer:  # a signed URL allows no HEAD
            return _entry(url, answer.headers)

    def listing(self, url: Url) -> Iterator[Entry]:
        yield self.stat(url)

    @contextmanager
    def reading(self, url: Url) -> Iterator[Reading]:
        with self._answer("GET", url) as answer:
            entry = _entry(url, answer.headers)
            read = partial(wait, self._fs, self._limits.network_seconds, next_piece, answer.content)
            if (coding := _coding(answer.headers)) not in ("", "gzip", "x-gzip"):
                message = "the server compressed the file in a way that we did not ask for. Download it first."
                raise RemoteError(message)
            yield entry, _Gunzip(read, self._limits).next_piece if coding else read
        # A server may send a file that is being rewritten. A page that is made anew for each request is no such file.
        later = entry.version and not coding and self._later_version(url)
        if later and later != entry.version and later == self._later_version(url):
            raise failures.changed()

    def _later_version(self, url: Url) -> str | None:
        try:
            entry = self._head(url)
        except TimeoutError:
            return None
        return entry.version if entry else None

    def _head(self, url: Url) -> Entry | None:
        from aiohttp import ClientError

        try:
            with self._answer("HEAD", url) as answer:
                return _entry(url, answer.headers)
        except (RemoteError, ClientError):
            return None

    @contextmanager
    def _answer(self, method: str, named: Url) -> Iterator[Any]:
        """The answer that has the file, after any redirects."""
        url = named
        for _ in range(_MAX_REDIRECTS + 1):
            answer = wait(self._fs, self._limits.network_seconds, self._request, method, url, named)
            try:
                if answer.status in (200, 203):
                    yield answer
                    return
            finally:
                self._fs.loop.call_soon_threadsafe(answer.release)
            if answer.status in (404, 410) and url.place == named.place:
                raise failures.gone(str(answer.status))
            if answer.status not in _REDIRECTS or "Location" not in answer.headers:
                raise failures.refusal(answer.status)
            url = redirected(url, answer.headers["Location"])
        message = f"the server redirects more than {_MAX_REDIRECTS} times. Check the URL."
        raise RemoteError(message)

    async def _request(self, method: str, url: Url, named: Url) -> Any:
        from aiohttp import ClientTimeout
        from yarl import URL

        fs, options, login = self._fs, self._fs.kwargs, named.login
        if not _is_same_server(url, named):
            fs, options, login = type(fs)(client_kwargs=_route(fs.client_kwargs)), _route(options), ""
        headers = {"Accept-Encoding": "identity", **options.get("headers", {})}
        if login:  # RFC 7617
            user, _, password = login.partition(":")
            headers["Authorization"] = "Basic " + base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        ours = {"allow_redirects": False, "auto_decompress": False, "raise_for_status": False, "headers": headers}
        host, _, path = url.place.partition("/")
        target = URL(f"{URL(f'{url.protocol}://{host}')}".rstrip("/") + f"/{path}", encoded=True)
        session = await fs.set_session()
        return await session.request(method, target, **{"timeout": ClientTimeout(), **options, **ours})


def redirected(url: Url, location: str) -> Url:
    """Where a redirect leads, if it may be followed.

    Another host must prove a name with a certificate, which keeps a server from sending us to a bare address, such as a
    cloud's metadata service, or to a plain service on this machine.
    """
    target = Url.parse(urljoin(f"{url.protocol}://{url.place}", location))
    if target.protocol in WEB:
        host = urlsplit(f"//{target.place}").hostname or ""
        if host == urlsplit(f"//{url.place}").hostname and target.protocol in (url.protocol, "https"):
            return target
        if target.protocol == "https" and re.fullmatch(r".+\.(?!localhost\b)[^\W\d][\w-]*\.?", host):
            return target
    where = (
        Url(target.protocol, "", target.place.partition("/")[0]).identity if target.protocol in WEB else "no web page"
    )
    message = f"the server redirects to {where}, which is not followed. If you trust that, name it yourself."
    raise RemoteError(message)


def _is_same_server(url: Url, named: Url) -> bool:
    return url.place.partition("/")[0] == named.place.partition("/")[0] and url.protocol in (named.protocol, "https")


def _route(options: StorageOptions) -> dict[str, Any]:
    return {name: options[name] for name in _ROUTE_OPTIONS if name in options}


def _coding(headers: Any) -> str:
    return str(headers.get("Content-Encoding", "")).strip().lower().removeprefix("identity")


def _entry(url: Url, headers: Any) -> Entry:
    length = headers.get("Content-Length", "")
    size = int(length) if length.isdecimal() and not _coding(headers) else None
    version = headers.get("ETag", "").removeprefix("W/").strip('"')
    if not version and "Last-Modified" in headers and not _is_racy(headers):
        version = f"{headers['Last-Modified']} {size}"
    version = version.encode(errors="replace").decode()
    return Entry.at(url, size, version or None, file_name(url, headers), charset_of(headers.get("Content-Type", "")))


def _is_racy(headers: Any) -> bool:
    """Whether the file is so new that another write might not change its Last-Modified (RFC 9110, 8.8.2.2)."""
    modified, now = (parsedate_tz(headers.get(name, "")) for name in ("Last-Modified", "Date"))
    try:
        return bool(modified and now and abs(mktime_tz(now) - mktime_tz(modified)) <= _RACY_SECONDS)
    except (ValueError, OverflowError):
        return False


class _Gunzip(io.RawIOBase):
    """Undoes `Content-Encoding: gzip`, a piece at a time and within the limits. To `gzip` it is the packed stream."""

    def __init__(self, read: Callable[[], bytes], limits: Limits) -> None:
        self._read, self._limits = read, limits
        self._piece = io.BytesIO()
        self._packed = 0
        self._unpacked = gzip.GzipFile(fileobj=self)

    def readinto(self, buffer: Any) -> int:
        if count := self._piece.readinto(buffer):
            return count
        self._piece = io.BytesIO(piece := self._read())
        self._packed += len(piece)
        self._limits.check("file_bytes", self._packed, "the download's size in bytes")
        return self._piece.readinto(buffer)

    def next_piece(self) -> bytes:
        piece = self._unpacked.read(PIECE_BYTES)
        self._limits.check_unpacking(self._unpacked.tell(), self._packed, "the download")
        return piece
