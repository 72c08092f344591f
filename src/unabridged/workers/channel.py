"""Messages of bounded size over a socket. Each is its length in four bytes, and then its bytes."""

import socket
from collections.abc import Callable

from unabridged.workers.errors import InvalidReplyError

_LENGTH_BYTES = 4
_READ_BYTES = 1 << 16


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
