"""Copies a file's bytes to memory or to a file without a name, and takes their SHA-256 in the same pass."""

import hashlib
import io
import os
import stat
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from unabridged.errors import LimitError, UnabridgedError
from unabridged.ingest.jobs import Capture
from unabridged.limits import MIB, Limits
from unabridged.workers.errors import CancelledError

_TRIES = 3
_IN_MEMORY_BYTES = MIB
#: A small file past the limit is left for the worker to refuse, so that it has a hash and can be retried.
_ALWAYS_CAPTURED_BYTES = 64 * MIB
_SECOND_NS = 10**9
#: The longest tick of a file system's clock: FAT's where times are whole seconds, and else well above a kernel's.
_COARSE_TICK_NS, _FINE_TICK_NS = 2 * _SECOND_NS, _SECOND_NS // 25
#: The one member of such a file is named after the file.
_PACKED_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".tgz", ".tbz2", ".txz", ".svgz", ".emz", ".wmz"})


class NoRoomError(UnabridgedError):
    """The disk for temporary files is full. This ends the run, since no one file is at fault."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(
            f"can't write a temporary file for {path}: {cause}. What was committed is kept. "
            "Free some space, or point TMPDIR at another folder, and run the same command again."
        )


class UncapturedError(Exception):
    """A file could not be copied. That file fails, and the run goes on."""


class UnfetchedError(UncapturedError):
    """A download failed for a cause that may pass, and that says nothing about the file."""


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def signature_of(status: os.stat_result) -> str:
    """A file's size, times and inode as one string, by which a later run sees that it is unchanged."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def reading_name(path: str) -> str:
    """The name that a worker is given: only as much as affects reading, so equal bytes can share a result."""
    name = os.fsencode(os.path.basename(path)).decode(errors="replace")
    suffix = os.path.splitext(name)[1].lower()
    return name if suffix in _PACKED_SUFFIXES else f"file{suffix}"


@contextmanager
def captured(path: str, limits: Limits, cancelled: threading.Event) -> Iterator[tuple[Capture, str]]:
    """Yield a copy of a file, and its signature, which is empty if a later change might not alter it."""
    with temporary_copy() as copy:
        for _ in range(_TRIES):
            if steady := _copy(path, copy, limits, cancelled):
                break
        else:
            raise UncapturedError("it kept changing while it was copied. Ingest it again once it is written.")
        sha256, signature = steady
        size = copy.tell()
        copy.seek(0)
        yield Capture(copy, reading_name(path), size, sha256), signature


@contextmanager
def temporary_copy() -> Iterator[IO[bytes]]:
    copy = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        yield copy
    finally:
        with suppress(OSError):  # closing flushes, which fails again on a full disk
            copy.close()


def _copy(path: str, copy: IO[bytes], limits: Limits, cancelled: threading.Event) -> tuple[str, str] | None:
    """Copy a file once, and return its SHA-256 and signature, or None if it changed meanwhile."""
    started = time.time_ns()
    try:
        with open(path, "rb", buffering=0, opener=_without_blocking) as source:
            before = os.fstat(source.fileno())
            if not stat.S_ISREG(before.st_mode):
                raise UncapturedError("it is no longer a regular file. Ingest it again.")
            _check_size(before.st_size, limits)
            digest = hashlib.sha256()
            copy.seek(0)
            for chunk in _chunks(source, limits, cancelled):
                digest.update(chunk)
                with writing(path):
                    copy.write(chunk)
            with writing(path):
                copy.truncate()
                copy.flush()
            racy = _is_racy(before, started)
            if racy and _digest_of(source, limits, cancelled) != digest.digest():
                return None
            if signature_of(os.fstat(source.fileno())) != signature_of(before):
                return None
    except LimitError as error:
        raise UncapturedError(str(error)) from error
    except OSError as error:
        raise UncapturedError(f"it can't be read: {cause_of(error)}. Check the file and its permissions.") from error
    return digest.hexdigest(), "" if racy else signature_of(before)


def _is_racy(status: os.stat_result, started_ns: int) -> bool:
    """Whether the file is what Git calls "racily clean": so new that another write might not change its times."""
    tick = _FINE_TICK_NS if status.st_ctime_ns % _SECOND_NS else _COARSE_TICK_NS
    written_tick = _FINE_TICK_NS if status.st_mtime_ns % _SECOND_NS else _COARSE_TICK_NS
    return (
        status.st_ctime_ns > started_ns - tick
        or started_ns - written_tick < status.st_mtime_ns < time.time_ns() + written_tick
    )


def _chunks(source: IO[bytes], limits: Limits, cancelled: threading.Event) -> Iterator[bytes]:
    # `read` allocates all that it is asked for and then shrinks it, which over many small files fragments the heap.
    size, step = 0, min(os.fstat(source.fileno()).st_size + io.DEFAULT_BUFFER_SIZE, MIB)
    while chunk := source.read(step):
        if cancelled.is_set():
            raise CancelledError("the run was stopped.")
        size += len(chunk)
        _check_size(size, limits)
        yield chunk


def _check_size(size: int, limits: Limits) -> None:
    if size > _ALWAYS_CAPTURED_BYTES:
        limits.check("file_bytes", size, "the file's size in bytes")


def _digest_of(source: IO[bytes], limits: Limits, cancelled: threading.Event) -> bytes:
    source.seek(0)
    digest = hashlib.sha256()
    for chunk in _chunks(source, limits, cancelled):
        digest.update(chunk)
    return digest.digest()


def _without_blocking(path: str, flags: int) -> int:
    """Open a file without waiting, in case a FIFO has taken its place since the walk saw it."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0))


@contextmanager
def writing(path: str) -> Iterator[None]:
    """A context in which a failure to write a file's copy ends the run."""
    try:
        yield
    except OSError as error:
        raise NoRoomError(path, cause_of(error)) from error
