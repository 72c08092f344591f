"""What a run and a retry share: the store, the workers, the threads, the summary, and the way they stop."""

import os
import queue
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace

from msgspec.structs import replace as changed

from unabridged.ingest.capture import NoRoomError
from unabridged.ingest.jobs import Capture, Job, Runner
from unabridged.model import OmissionCode
from unabridged.plugins import Roster
from unabridged.store import Scope, Store
from unabridged.store.records import BACKLOG, TRUSTED, Fault, FileReading, Status
from unabridged.store.staging import Staging
from unabridged.workers.errors import CancelledError


@dataclass(slots=True)
class Summary:
    """The counts that `ingest` and `retry` return."""

    #: How many of the files that were met have each status now. An excluded folder counts as one.
    statuses: dict[Status, int] = field(default_factory=lambda: dict.fromkeys(Status, 0))
    #: How many files each rule excluded.
    rules: Counter[str] = field(default_factory=Counter)
    #: Files that a worker read; that took over the reading of equal bytes; and that were as the store had them.
    read: int = 0
    reused: int = 0
    unchanged: int = 0
    #: Files that `prune` retired.
    retired: int = 0
    #: Versions of files whose stored text was erased, for holding credentials.
    erased: int = 0
    #: Attachments and members that were left out of the files that were read, for holding credentials.
    attached_credentials: int = 0
    #: Trusted files with text that is in doubt.
    doubtful: int = 0
    #: Files of the whole scope that still have an older version's reading.
    outdated: int = 0
    #: In a retry: files with a better result, and files that no longer have the bytes that were ingested.
    improved: int = 0
    stale: int = 0
    #: Why each of these URLs could not be listed or downloaded. What the store had of them is left as it was.
    unreached: dict[str, str] = field(default_factory=dict)
    #: Whether Ctrl+C ended it early.
    interrupted: bool = False
    seconds: float = 0.0
    #: Why Landlock did not keep the workers from other files; empty if it did, or none ran.
    unconfined: str = ""

    @property
    def files(self) -> int:
        return sum(self.statuses.values())

    @property
    def trusted(self) -> int:
        return sum(self.statuses[status] for status in TRUSTED)

    @property
    def backlog(self) -> int:
        return sum(self.statuses[status] for status in BACKLOG)

    def to_dict(self) -> dict[str, object]:
        counts = ("trusted", "backlog", "read", "reused", "unchanged", "retired", "improved", "stale")
        remarks = ("erased", "attached_credentials", "doubtful", "outdated")
        return {
            "files": self.files,
            "statuses": {status.value: count for status, count in self.statuses.items()},
            "rules": dict(sorted(self.rules.items())),
            **{name: getattr(self, name) for name in counts + remarks},
            "unreached": dict(sorted(self.unreached.items())),
            "interrupted": self.interrupted,
            "unconfined": self.unconfined,
            "seconds": round(self.seconds, 3),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl+C ended a run. `summary` has what it had committed."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary


#: Told how many files are done, and how many there are once that is known.
Progress = Callable[[int, int | None], None]

#: What is left to do for a task in the writing thread.
Completion = Callable[[], None]
Task = Callable[[], Completion]

_TICK_SECONDS = 0.1
#: A run that has not stopped by then is inside a long commit, or waits for another run's. That is rolled back.
_GRACE_SECONDS = 1.0


class RunSession:
    """One run or retry: its store, its summary, and the runner and threads that extract its files.

    A task runs in one of those threads, and returns what is left for the thread that writes to the store.
    """

    def __init__(self, store: Store, start: Callable[[], Runner], summary: Summary, progress: Progress | None) -> None:
        self.store = store
        self.writer = store.writer
        self.summary = summary
        self.expected: int | None = None
        #: Threads beyond the runner's slots, so that the next files are captured while the workers are busy.
        self.spare_threads = 1
        self.cancelled = threading.Event()
        self._start = start
        self._progress = progress
        self._runner: Runner | None = None
        self._slots = threading.Semaphore(0)
        self._threads: ThreadPoolExecutor | None = None
        self._done: queue.SimpleQueue[Future[Completion]] = queue.SimpleQueue()
        self._pending = 0

    def submit(self, task: Task) -> None:
        """Start a task. It first waits while twice as many are pending as there are threads."""
        if not (self._runner and self._threads):
            self._runner = self._start()
            self._slots.release(self._runner.slots)
            self._threads = ThreadPoolExecutor(self._runner.slots + self.spare_threads, "ingest")
        while self._pending >= 2 * (self._runner.slots + self.spare_threads):
            self._complete_one(_TICK_SECONDS)
        self._pending += 1
        self._threads.submit(task).add_done_callback(self._done.put)

    def poll(self) -> None:
        """Complete the tasks that have returned, without waiting."""
        while not self._done.empty():
            self._complete_one(0)
        self._check()

    def finish(self, more: Callable[[], None] = lambda: None) -> None:
        """Complete all tasks. `more` is called after each, and may submit further ones."""
        more()
        while self._pending:
            self._complete_one(_TICK_SECONDS)
            more()

    def close(self) -> None:
        """Cancel what is still running, and drop what was not yet written."""
        self.cancelled.set()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)

    def extract(self, path: str, capture: Capture, job: Job) -> tuple[FileReading, Staging]:
        """In a task's thread: extract one file, and give its reading with the fragments that were staged."""
        assert self._runner is not None
        if capture.encoding and not job.recipe.encoding:
            job = replace(job, recipe=changed(job.recipe, encoding=capture.encoding))
        with ExitStack() as exits:
            staged = exits.enter_context(self.writer.stage())
            with self._slots:
                if self.cancelled.is_set():
                    raise CancelledError("the run was stopped.")
                capture.file.seek(0)
                reading = self._runner.extract(capture, job, staged, self.cancelled)
            if _met_full_disk(reading):
                raise NoRoomError(path, "no space left on device, or in its quota")
            exits.pop_all()
        if failure := reading.failure:  # the name is only a stand-in for those of all files with these bytes
            reading = changed(reading, failure=changed(failure, cause=failure.cause.removeprefix(f"{capture.name}: ")))
        if reading.status in BACKLOG:
            reading = changed(reading, seconds=job.seconds, memory_bytes=job.memory_bytes)
        return reading, staged

    def _complete_one(self, timeout: float) -> None:
        future = None
        with suppress(queue.Empty):
            future = self._done.get(timeout=timeout)
        # A signal to the whole process group may reach a worker too, and that is no fault of its file.
        self._check()
        if future:
            self._pending -= 1
            future.result()()
            self._tick()

    def _check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError("the run was stopped.")
        self._tick()

    def _tick(self) -> None:
        self.writer.commit_if_due()
        if self._progress:
            self._progress(self.summary.files, self.expected)


class KeyedLock:
    """A lock for each key that is in use. One thread acquires it, and another may release it."""

    def __init__(self, cancelled: threading.Event) -> None:
        self._cancelled = cancelled
        self._taken: set[object] = set()
        self._freed = threading.Condition()

    def acquire(self, key: object) -> None:
        with self._freed:
            while key in self._taken:
                if self._cancelled.is_set():
                    raise CancelledError("the run was stopped.")
                self._freed.wait(_TICK_SECONDS)
            self._taken.add(key)

    def release(self, key: object) -> None:
        with self._freed:
            self._taken.remove(key)
            self._freed.notify_all()


def _met_full_disk(reading: FileReading) -> bool:
    """Whether the worker had no room for a temporary file, such as a large attachment."""
    if reading.failure:
        return reading.failure.fault is Fault.DISK_FULL
    omissions = reading.coverage.omissions if reading.coverage else ()
    return any(omission.code is OmissionCode.DISK_FULL for omission in omissions)


@contextmanager
def session(
    folder: str | os.PathLike[str],
    scope: Scope,
    readers: Roster,
    *,
    create: bool,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Iterator[RunSession]:
    """Open the store for a run, and commit when the block ends or is interrupted.

    A cluster is reached before the store is touched. Local workers start only when a file needs one.
    """
    summary, started = Summary(), time.monotonic()
    try:
        with ExitStack() as exits:
            cluster = exits.enter_context(closing(_cluster(scheduler, readers, summary))) if scheduler else None

            def start() -> Runner:
                return cluster or runners.enter_context(closing(_local(jobs, readers, summary)))

            runners = exits.enter_context(ExitStack())
            running = RunSession(exits.enter_context(Store.open(folder, scope, create)), start, summary, progress)
            exits.callback(running.close)
            with _graceful_interrupt(running.cancelled):
                try:
                    yield running
                    running.finish()
                except CancelledError:
                    if not running.cancelled.is_set():
                        raise
                running.writer.commit()
                summary.outdated = running.store.count_outdated()
    except KeyboardInterrupt:
        summary.interrupted = True
        raise Interrupted(summary) from None
    finally:
        summary.seconds = time.monotonic() - started


def _local(jobs: int | None, readers: Roster, summary: Summary) -> Runner:
    from unabridged.ingest.local import LocalRunner

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    runner = LocalRunner(jobs or cores or 1, readers)
    summary.unconfined = runner.unconfined
    return runner


def _cluster(address: str, readers: Roster, summary: Summary) -> Runner:
    from unabridged.ingest.cluster.runner import ClusterRunner

    runner = ClusterRunner(address, readers)
    summary.unconfined = runner.unconfined
    return runner


@contextmanager
def _graceful_interrupt(cancelled: threading.Event) -> Iterator[None]:
    """Have Ctrl+C set `cancelled`, so that a run stops between two changes to the store and commits what it finished.

    Only a second signal raises KeyboardInterrupt at once.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) is signal.default_int_handler]
    timers: list[threading.Timer] = []

    def stop(number: int, frame: object) -> None:
        if timers:
            raise KeyboardInterrupt
        timers.append(threading.Timer(_GRACE_SECONDS, signal.raise_signal, [number]))
        cancelled.set()
        timers[0].start()

    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
    if timers:
        raise KeyboardInterrupt
