"""The host's side of one file's exchange with a worker on this machine, under its deadline."""

import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from unabridged.ingest import protocol
from unabridged.ingest.extraction import BLOCK_BYTES, Request
from unabridged.ingest.jobs import Capture
from unabridged.ingest.protocol import Receiver
from unabridged.limits import Limits
from unabridged.store.records import Fault, Reading
from unabridged.workers.channel import Channel
from unabridged.workers.errors import OverdueError, OversizeError
from unabridged.workers.isolated import Isolated

#: What each run of OCR adds to the deadline. A page takes one to three runs.
OCR_SECONDS = 30.0
#: A page takes more of a file than this, so a worker can't put its deadline off for ever.
_BYTES_PER_OCR_RUN = 16


class Clock:
    """A deadline that also minds cancellation."""

    def __init__(self, seconds: float, check_wanted: Callable[[], None]) -> None:
        self._seconds = self._allowed = seconds
        self._end = time.monotonic() + seconds
        self._check_wanted = check_wanted

    def check(self) -> None:
        self._check_wanted()
        if time.monotonic() >= self._end:
            raise OverdueError(f"it was not done within {round(self._allowed, 1):g} seconds")

    def allow_ocr(self, longest: float) -> None:
        """Time that quick pages leave over is not saved up, beyond the `longest` that one page may take."""
        end = min(self._end + OCR_SECONDS, time.monotonic() + self._seconds + longest)
        self._allowed += end - self._end
        self._end = end

    @contextmanager
    def stopped(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._end += time.monotonic() - start


class LostError(Exception):
    """The worker is of no more use. Its arguments are the fault and the cause."""


def converse(
    worker: Isolated,
    request: Request,
    capture: Capture,
    receiver: Receiver,
    forward: Callable[[bytes], None],
    clock: Clock,
) -> Reading:
    def check() -> None:
        clock.check()
        worker.look()

    worker.channel.check = check
    # A worker that fails while it is handed the bytes may still have said why.
    with _blaming(worker, request), suppress(ConnectionError):
        _hand_over(worker.channel, request, capture)
    while True:
        with _blaming(worker, request):
            message = worker.channel.receive(protocol.MESSAGE_BYTES)
        ocr_runs = receiver.ocr_runs
        with clock.stopped():
            receiver.take(message)
            if not (receiver.reading and receiver.reading.failure):
                forward(message)
        if receiver.reading:
            return receiver.reading
        if ocr_runs < receiver.ocr_runs <= capture.size // _BYTES_PER_OCR_RUN:
            clock.allow_ocr(Limits(**dict(request.job.recipe.limits)).ocr_seconds)


@contextmanager
def _blaming(worker: Isolated, request: Request) -> Iterator[None]:
    """Never around staging, whose faults are the host's own."""
    try:
        yield
    except OverdueError as error:
        raise LostError(Fault.OVERDUE, str(error)) from error
    except OversizeError as error:
        raise LostError(Fault.INVALID, f"the worker handed back {error}") from error
    except (EOFError, ConnectionError) as error:
        if worker.was_near(request.job.memory_bytes + request.leftover_bytes):
            raise LostError(Fault.MEMORY, f"{request.memory_cause}, and {worker.cause_of_death()}") from error
        raise LostError(Fault.CRASHED, worker.cause_of_death()) from error


def _hand_over(channel: Channel, request: Request, capture: Capture) -> None:
    if capture.size > BLOCK_BYTES and (handle := _read_only(capture)) is not None:
        try:
            channel.send(pickle.dumps(request))
            channel.send_handle(handle)
        finally:
            os.close(handle)
        return
    capture.file.seek(0)
    channel.send(pickle.dumps(request), capture.file.read(BLOCK_BYTES))
    while block := capture.file.read(BLOCK_BYTES):
        channel.send(block)


def _read_only(capture: Capture) -> int | None:
    """A copy of the capture's own handle could write. Linux opens even a file without a name anew (proc(5))."""
    if sys.platform != "linux":
        return None
    capture.file.flush()
    try:
        return os.open(f"/proc/self/fd/{capture.file.fileno()}", os.O_RDONLY)
    except (OSError, io.UnsupportedOperation):
        return None
