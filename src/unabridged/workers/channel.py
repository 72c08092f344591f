"""The messages between the host and a worker: how they are framed, and the replies to a function call.

A message is its length in four bytes, and then its bytes. A reply is data whose types the host checks, and never a
pickle. It is JSON from the standard library, which unlike MessagePack can hold a file name that is not UTF-8.
"""

import json
import os
import socket
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from unabridged import errors
from unabridged.errors import Remedy, UnabridgedError
from unabridged.model import OmissionCode
from unabridged.model.gaps import system_fault
from unabridged.workers.errors import InvalidReplyError

_LENGTH_BYTES = 4
_READ_BYTES = 1 << 16
#: The only exceptions that a reply can name.
_ERRORS: dict[str, type[UnabridgedError]] = {name: kind for name, kind in vars(errors).items() if "Error" in name}


class Channel:
    """One end of the socket between the host and a worker.

    `check` is called before each wait, and raises to give up. So a peer that stalls blocks nobody.
    """

    def __init__(self, connection: socket.socket, *, takes_handles: bool = False) -> None:
        self.connection = connection
        self.check: Callable[[], None] = lambda: None
        self.handles: list[int] = []
        self._takes_handles = takes_handles
        self._buffer = bytearray()
        # `recv` would allocate this much for each message and then shrink it, which fragments the heap without end.
        self._incoming = memoryview(bytearray(_READ_BYTES))

    @property
    def has_unread(self) -> bool:
        return bool(self._buffer)

    def send(self, *messages: bytes) -> None:
        rest = memoryview(b"".join(len(message).to_bytes(_LENGTH_BYTES) + message for message in messages))
        while rest:
            self.check()
            try:
                rest = rest[self.connection.send(rest) :]
            except TimeoutError:
                continue

    def receive(self, most: int) -> bytes:
        """The next message, of at most `most` bytes. Raises `EOFError` when the peer is gone."""
        self._fill(_LENGTH_BYTES)
        size = int.from_bytes(self._buffer[:_LENGTH_BYTES])
        if size > most:
            raise InvalidReplyError(f"the worker handed back a message of {size:,} bytes, where {most:,} are allowed")
        end = _LENGTH_BYTES + size
        self._fill(end)
        message = bytes(self._buffer[_LENGTH_BYTES:end])
        del self._buffer[:end]
        return message

    def send_handle(self, handle: int) -> None:
        """Pass an open file. It travels with an empty message, after which it is in the peer's `handles`."""
        socket.send_fds(self.connection, [bytes(_LENGTH_BYTES)], [handle])

    def _read(self) -> bytes | memoryview:
        if not self._takes_handles:
            return self._incoming[: self.connection.recv_into(self._incoming)]
        data, handles, *_ = socket.recv_fds(self.connection, _READ_BYTES, 1)
        self.handles += handles
        return data

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            self.check()
            try:
                data = self._read()
            except TimeoutError:
                continue
            if not data:
                raise EOFError
            self._buffer += data


class Value(Struct, tag=True):
    """What the function returned, or one thing that it yielded."""

    value: Any


class End(Struct, tag=True):
    """The last reply to a call. If the function raised, it has the name of the error's class."""

    error: str = ""
    message: str = ""
    remedy: Remedy | None = None
    traceback: str = ""

    @classmethod
    def of(cls, error: Exception) -> "End":
        if system_fault(error) is OmissionCode.OUT_OF_MEMORY:
            return cls(MemoryError.__name__)
        if isinstance(error, UnabridgedError):
            name = next(kind.__name__ for kind in type(error).__mro__ if kind in _ERRORS.values())
            return cls(name, str(error), error.remedy)
        return cls(type(error).__name__, str(error), traceback=traceback.format_exc())

    def exception(self) -> Exception:
        """The error to raise in the host: one of ours, or else a `RuntimeError`."""
        if kind := _ERRORS.get(self.error):
            return kind(self.message, remedy=self.remedy)
        error = RuntimeError(f"{self.error}: {self.message}")
        error.add_note(self.traceback)
        return error


def encoded(reply: Value | End) -> bytes:
    text = json.dumps(msgspec.to_builtins(reply, enc_hook=os.fspath), ensure_ascii=False)
    return text.encode(errors="surrogatepass")


def decoded(message: bytes, returns: type) -> Value | End:
    """In the host: the reply in `message`. A `Value` is checked to hold a `returns`, in which a path is a string."""
    try:
        reply: Value | End = msgspec.convert(json.loads(message.decode(errors="surrogatepass")), Value | End)
        if isinstance(reply, Value):
            reply.value = msgspec.convert(reply.value, returns, dec_hook=lambda _, text: Path(text))
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidReplyError(f"the worker handed back a malformed message ({error})") from error
    return reply
