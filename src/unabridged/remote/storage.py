"""What every kind of storage offers, and the making of its fsspec file system."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from unabridged.errors import RemoteError
from unabridged.kinds import by_suffix
from unabridged.remote.urls import Url

#: A server has `network_seconds` to send so much, so one that trickles times out like one that stalls.
PIECE_BYTES = 64 * 1024

_EXTRAS = {"http": "http", "https": "http", "s3": "s3"}
#: The kinds of text that their bytes alone may not tell.
_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
    "text/html": ".html",
    "application/json": ".json",
    "message/rfc822": ".eml",
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One remote file."""

    #: Its identity, which is safe to show and to store.
    uri: str
    #: What to download. It may hold credentials.
    url: str = field(repr=False)
    size: int | None
    #: The ETag or the like, or else the time of modification and the size. None if the server tells neither.
    version: str | None
    #: The file's name, whose suffix chooses among kinds of plain text.
    name: str
    #: The encoding that the server declares for a text, if any.
    charset: str = ""

    @classmethod
    def at(cls, url: Url, size: int | None, version: str | None, name: str = "", charset: str = "") -> "Entry":
        return cls(url.identity, url.whole, size, version, name or url.name, charset)


#: An open file: what the server says of it, and a function that gives its next piece, or b"" at the end.
Reading = tuple[Entry, Callable[[], bytes]]


class Storage(Protocol):
    """The files of one protocol. No call waits longer for the server than the limits allow."""

    def stat(self, url: Url) -> Entry: ...

    def listing(self, url: Url) -> Iterator[Entry]: ...

    def reading(self, url: Url) -> AbstractContextManager[Reading]: ...


def file_system_class(protocol: str) -> Any:
    """fsspec's class for a protocol, or an error that says what to install."""
    import fsspec
    from fsspec.registry import known_implementations

    try:
        return fsspec.get_filesystem_class(protocol)
    except ImportError:
        if extra := _EXTRAS.get(protocol):
            message = f'{protocol}:// needs the extra "{extra}". In the clone, run: pip install ".[{extra}]"'
        else:
            known = known_implementations[protocol]
            advice = known.get("err") or f"Install what {known['class']} needs"
            message = f"{protocol}:// needs a package that is not installed. {advice.rstrip('.')}."
    except ValueError:
        message = f"fsspec knows no protocol {protocol}://. Check the URL, or install the package that adds it."
    raise RemoteError(message)


def wait(fs: Any, seconds: int, call: Callable[..., Any], *args: Any) -> Any:
    """The result of a coroutine function, run on a file system's event loop."""
    from fsspec.asyn import sync

    return sync(fs.loop, call, *args, timeout=seconds)


async def next_piece(stream: Any) -> bytes:
    """A whole piece of an asynchronous stream, or what is left of it."""
    piece = bytearray()
    while len(piece) < PIECE_BYTES and (more := await stream.read(16 * PIECE_BYTES)):
        piece += more
    return bytes(piece)


def charset_of(content_type: str) -> str:
    """The charset that a server declares. Many claim UTF-8 for every file, and true UTF-8 needs no label."""
    from email.message import Message

    header = Message()
    header["Content-Type"] = content_type
    charset = header.get_content_charset("")
    return "" if charset in ("utf-8", "utf8") else charset


def file_name(url: Url, headers: Any) -> str:
    """The name in the path, unless the server's headers say more, as they do for "/export.php?id=7"."""
    from email.message import Message

    message = Message()
    for header in ("Content-Type", "Content-Disposition"):
        message[header] = headers.get(header, "").encode(errors="replace").decode()
    offered = re.split(r"[/\\]", message.get_filename(""))[-1]
    name = "".join(filter(str.isprintable, offered)) or url.name
    kind, suffix = by_suffix(os.path.splitext(name)[1][1:].lower()), _SUFFIXES.get(message.get_content_type(), "")
    return name + suffix if kind is None or name.endswith((".php", ".asp", ".aspx", ".jsp", ".cgi")) else name
