"""Extracts on this machine, in confined workers that each take one file at a time."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from unabridged.ingest import protocol
from unabridged.ingest.conversation import Clock, LostError, converse
from unabridged.ingest.extraction import Request, serve
from unabridged.ingest.jobs import Capture, Job, Stage
from unabridged.ingest.protocol import Failed, Receiver
from unabridged.limits import MIB
from unabridged.store.records import Fault, Reading
from unabridged.workers import CancelledError, OverdueError, WorkerError, confinement, needs, scratch
from unabridged.workers.isolated import Isolated
from unabridged.workers.lending import Lender

if TYPE_CHECKING:
    from unabridged.plugins import Roster

_START_SECONDS = 60
#: A worker that has grown by more than this is replaced.
_LEFTOVER_BYTES = 256 * MIB
#: These leave a worker as it was. After any other, it is replaced.
_REFUSALS = frozenset({Fault.UNSUPPORTED, Fault.ENCRYPTED, Fault.DAMAGED, Fault.UNSAFE})


class LocalRunner(Lender[Isolated]):
    """A `Runner`. Workers start when they are first needed."""

    def __init__(self, jobs: int, readers: "Roster") -> None:
        super().__init__(jobs)
        self.slots = jobs
        #: Why Landlock does not keep the workers from other files, as a clause; empty when it does.
        self.unconfined = confinement.why_unavailable()
        self._readers = readers
        scratch.sweep()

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

        with self._place(check_wanted):
            worker, leftovers = self._worker(job, check_wanted)
            is_sound = False
            try:
                request = Request(capture.name, capture.size, job, leftovers)
                reading = converse(worker, request, capture, receiver, forward, Clock(job.seconds, check_wanted))
                is_harmless = not reading.failure or reading.failure.fault in _REFUSALS
                is_sound = is_harmless and not worker.channel.has_unread
                return reading
            except LostError as lost:
                return receiver.fail(*lost.args)
            finally:
                if is_sound:
                    self._idle.append(worker)
                else:
                    worker.end()

    def _worker(self, job: Job, check_wanted: Callable[[], None]) -> tuple[Isolated, int]:
        """One that is ready, and how many bytes earlier files have left in it."""
        with suppress(IndexError):
            worker = self._idle.pop()
            if worker.is_alive() and (leftovers := worker.growth()) <= min(_LEFTOVER_BYTES, job.memory_bytes // 2):
                return worker, leftovers
            worker.end()
        worker = Isolated(partial(serve, self._readers), self._readable)
        try:
            worker.channel.check = Clock(_START_SECONDS, check_wanted).check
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
