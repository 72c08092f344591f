"""Extracts files on this machine: hands each to a worker of the pool, and receives its messages under a deadline."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from unabridged.ingest.extraction import Request, extract
from unabridged.ingest.jobs import Capture, Job, Stage, default_seconds
from unabridged.ingest.protocol import MESSAGE_BYTES, Failed, Receiver, encode
from unabridged.limits import MIB, Limits
from unabridged.store.records import Fault, FileReading
from unabridged.workers.errors import CrashedError, InvalidReplyError, OutOfMemoryError, OverdueError
from unabridged.workers.files import send_file
from unabridged.workers.pool import Deadline, Pool, Worker
from unabridged.workers.sandbox import Access

if TYPE_CHECKING:
    from unabridged.plugins import Roster

#: What each run of OCR adds to the deadline. A page takes one to three runs.
_OCR_SECONDS = 30.0
#: A page takes more of a file than this, so a worker can't put its deadline off for ever.
_BYTES_PER_OCR_RUN = 16
#: A worker that has grown by more than this is replaced.
_LEFTOVER_BYTES = 256 * MIB
_FAULTS: dict[type[Exception], Fault] = {
    OverdueError: Fault.OVERDUE,
    InvalidReplyError: Fault.INVALID,
    OutOfMemoryError: Fault.MEMORY,
    CrashedError: Fault.CRASHED,
}
#: These leave a worker as it was. After any other, it is replaced.
_REFUSALS = frozenset({Fault.UNSUPPORTED, Fault.ENCRYPTED, Fault.DAMAGED, Fault.UNSAFE})


class LocalRunner:
    """A `Runner` with a pool of `jobs` workers, which may read the approved readers' folders."""

    def __init__(self, jobs: int, readers: "Roster") -> None:
        self._pool = Pool(jobs, Access(readable=list(map(os.path.abspath, readers.folders))), [extract.__module__])
        self._readers = readers
        self.slots = jobs
        self.unconfined = self._pool.unconfined

    def extract(self, capture: Capture, job: Job, stage: Stage, cancelled: threading.Event) -> FileReading:
        return self._run(capture, job, Receiver(job.recipe, stage), lambda _: None, cancelled)

    def relay(self, capture: Capture, job: Job, forward: Callable[[bytes], None], cancelled: threading.Event) -> None:
        """Pass the messages on, for a `Receiver` elsewhere. The last of them always gives it a reading."""
        reading = self._run(capture, job, Receiver(job.recipe, lambda _: None), forward, cancelled)
        if failure := reading.failure:
            forward(encode(Failed(failure.fault, failure.cause, failure.remedy)))

    def close(self) -> None:
        self._pool.close()

    def _run(
        self, capture: Capture, job: Job, receiver: Receiver, forward: Callable[[bytes], None], stop: threading.Event
    ) -> FileReading:
        with self._pool.lease(stop, max_growth=min(_LEFTOVER_BYTES, job.memory_bytes // 2)) as worker:
            request = Request(capture.name, capture.size, job, worker.growth())
            worker.deadline = deadline = _FileDeadline(job, capture.size)
            try:
                worker.start(partial(extract, self._readers, request), job.memory_bytes, request.leftover_bytes)
                with suppress(ConnectionError):  # a worker that fails while it is sent the bytes may have said why
                    send_file(worker.channel, capture.file, capture.size)
                reading = _receive(worker, receiver, forward, deadline, capture.size // _BYTES_PER_OCR_RUN)
            except tuple(_FAULTS) as error:
                reading = receiver.fail(_FAULTS[type(error)], str(error))
            if reading.failure and reading.failure.fault not in _REFUSALS:
                worker.end()
            return reading


class _FileDeadline(Deadline):
    """The time for one file. OCR and much text extend it, and the host's own work does not count."""

    def __init__(self, job: Job, size: int) -> None:
        super().__init__(job.seconds)
        self._job, self._size = job, size
        self._limits = Limits(**dict(job.recipe.limits))
        #: The time that the job and the text so far are worth, without OCR.
        self._for_text = job.seconds

    def extend_for_text(self, characters: int) -> None:
        """Allow as much as for a file the size of the text so far. A reader that repeats itself is still stopped."""
        size = min(characters, self._size * self._limits.expansion)
        more = self._job.seconds * default_seconds(size) / default_seconds(self._size) - self._for_text
        if self._job.grows and more > 0:
            self._for_text += more
            self.seconds += more
            self.end += more

    def extend_for_ocr(self) -> None:
        """Allow for one more run. Time that quick pages leave over is saved only up to what one page may take."""
        end = min(self.end + _OCR_SECONDS, time.monotonic() + self._for_text + self._limits.ocr_seconds)
        self.seconds += end - self.end
        self.end = end

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.end += time.monotonic() - start


def _receive(
    worker: Worker, receiver: Receiver, forward: Callable[[bytes], None], deadline: _FileDeadline, most_ocr_runs: int
) -> FileReading:
    while True:
        message = worker.receive(MESSAGE_BYTES)
        ocr_runs = receiver.ocr_runs
        with deadline.paused():
            receiver.take(message)
            if not (receiver.reading and receiver.reading.failure):
                forward(message)
        if receiver.reading:
            return receiver.reading
        deadline.extend_for_text(receiver.characters)
        if ocr_runs < receiver.ocr_runs <= most_ocr_runs:
            deadline.extend_for_ocr()
