"""Extracts on this machine, in confined workers that each take one file at a time."""

import io
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from unabridged.ingest import protocol
from unabridged.ingest.extraction import BLOCK_BYTES, Request, serve
from unabridged.ingest.jobs import Capture, Job, Stage
from unabridged.ingest.protocol import Failed, Receiver
from unabridged.limits import MIB, Limits
from unabridged.store.records import Fault, Reading
from unabridged.workers import CancelledError, OverdueError, WorkerError, confinement, needs, scratch
from unabridged.workers.channel import Channel
from unabridged.workers.errors import OversizeError
from unabridged.workers.isolated import TICK_SECONDS, Isolated

if TYPE_CHECKING:
    from unabridged.plugins import Roster

#: What each run of OCR adds to the deadline. A page takes one to three runs.
OCR_SECONDS = 30.0
#: A page takes more of a file than this, so a worker can't put its deadline off for ever.
_BYTES_PER_OCR_RUN = 16
_START_SECONDS = 60
#: A worker that has grown by more than this is replaced.
_LEFTOVER_BYTES = 256 * MIB
#: These leave a worker as it was. After any other, it is replaced.
_REFUSALS = frozenset({Fault.UNSUPPORTED, Fault.ENCRYPTED, Fault.DAMAGED, Fault.UNSAFE})


class _Clock:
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


class _Lost(Exception):
    """The worker is of no more use. Its arguments are the fault and the cause."""


class LocalRunner:
    """A `Runner`. Workers start when they are first needed."""

    def __init__(self, jobs: int, readers: "Roster") -> None:
        self.slots = jobs
        #: Why Landlock does not keep the workers from other files, as a clause; empty when it does.
        self.unconfined = confinement.why_unavailable()
        self._readers = readers
        self._places = threading.Semaphore(jobs)
        self._idle: list[Isolated] = []
        self._closed = False
        scratch.sweep()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel what is running, and return when every worker is gone."""
        self._closed = True
        for _ in range(self.slots):
            self._places.acquire()
        while self._idle:
            self._idle.pop().end()
        self._places.release(self.slots)

    def extract(self, capture: Capture, job: Job, stage: Stage, cancelled: threading.Event) -> Reading:
        return self._run(capture, job, Receiver(job.recipe, stage), lambda _: None, cancelled)

    def relay(self, capture: Capture, job: Job, forward: Callable[[bytes], None], cancelled: threading.Event) -> None:
        """Pass the messages on, for a `Receiver` elsewhere. The last of them always gives it a reading."""
        reading = self._run(capture, job, Receiver(job.recipe, lambda _: None), forward, cancelled)
        if reading.failure:
            forward(protocol.encode(Failed(reading.failure.fault, reading.failure.cause)))

    def _run(
        self, capture: Capture, job: Job, receiver: Receiver, forward: Callable[[bytes], None], stop: threading.Event
    ) -> Reading:
        def check_wanted() -> None:
            if self._closed or stop.is_set():
                raise CancelledError("the run was cancelled")

        while not self._places.acquire(timeout=TICK_SECONDS):
            check_wanted()
        worker, is_sound = None, False
        try:
            check_wanted()
            worker, leftovers = self._worker(job, check_wanted)
            request = Request(capture.name, capture.size, job, leftovers)
            reading = _converse(worker, request, capture, receiver, forward, _Clock(job.seconds, check_wanted))
            is_sound = not (worker.channel.has_unread or (reading.failure and reading.failure.fault not in _REFUSALS))
            return reading
        except _Lost as lost:
            return receiver.fail(*lost.args)
        finally:
            try:
                if worker and is_sound:
                    self._idle.append(worker)
                elif worker:
                    worker.end()
            finally:
                self._places.release()

    def _worker(self, job: Job, check_wanted: Callable[[], None]) -> tuple[Isolated, int]:
        """One that is ready, and how many bytes earlier files have left in it."""
        with suppress(IndexError):
            worker = self._idle.pop()
            if worker.is_alive() and (leftovers := worker.growth()) <= min(_LEFTOVER_BYTES, job.memory_bytes // 2):
                return worker, leftovers
            worker.end()
        worker = Isolated(partial(serve, self._readers), self._readable)
        try:
            worker.channel.check = _Clock(_START_SECONDS, check_wanted).check
            worker.prepare()
        except BaseException as error:
            worker.end()
            if isinstance(error, OverdueError):
                raise WorkerError(f"a worker could not start: {error}") from error
            raise
        return worker, 0

    @cached_property
    def _readable(self) -> list[str] | None:
        return None if self.unconfined else [*needs.readable(), *map(os.path.abspath, self._readers.folders)]


def _converse(
    worker: Isolated,
    request: Request,
    capture: Capture,
    receiver: Receiver,
    forward: Callable[[bytes], None],
    clock: _Clock,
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
        raise _Lost(Fault.OVERDUE, str(error)) from error
    except OversizeError as error:
        raise _Lost(Fault.INVALID, f"the worker handed back {error}") from error
    except (EOFError, ConnectionError) as error:
        if worker.was_near(request.job.memory_bytes + request.leftover_bytes):
            raise _Lost(Fault.MEMORY, f"{request.memory_cause}, and {worker.cause_of_death()}") from error
        raise _Lost(Fault.CRASHED, worker.cause_of_death()) from error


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
