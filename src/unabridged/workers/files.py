"""Passes a file's bytes to a worker, which may open no path of the host's."""

import io
import os
import sys
import tempfile
from typing import IO

from unabridged.limits import MIB
from unabridged.workers.channel import Channel

BLOCK_BYTES = MIB


def send_file(channel: Channel, file: IO[bytes], size: int) -> None:
    """Send the bytes in blocks, or a large file as a read-only handle."""
    if size > BLOCK_BYTES and (handle := _read_only(file)) is not None:
        try:
            channel.send_handle(handle)
        finally:
            os.close(handle)
        return
    file.seek(0)
    channel.send(file.read(BLOCK_BYTES))
    while block := file.read(BLOCK_BYTES):
        channel.send(block)


def _read_only(file: IO[bytes]) -> int | None:
    """A read-only handle to a file whose own could write. Linux reopens even a nameless file (proc(5))."""
    if sys.platform != "linux":
        return None
    file.flush()
    try:
        return os.open(f"/proc/self/fd/{file.fileno()}", os.O_RDONLY)
    except (OSError, io.UnsupportedOperation):
        return None


def received_file(channel: Channel, size: int) -> IO[bytes]:
    """In the worker: what `send_file` sent."""
    block = channel.receive(BLOCK_BYTES)
    if channel.handles:
        return open(channel.handles.pop(), "rb")
    if len(block) == size:
        return io.BytesIO(block)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(block)
    while file.tell() < size:
        file.write(channel.receive(BLOCK_BYTES))
    file.seek(0)
    return file
