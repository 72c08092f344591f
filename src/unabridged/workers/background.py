"""Lets the reading of a file go on into the cache when its call's deadline has passed."""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from unabridged.workers.errors import CancelledError, OverdueError, UnfinishedError
from unabridged.workers.pool import Deadline, Pool, Worker
from unabridged.workers.slots import TICK_SECONDS

T = TypeVar("T")

#: How long a call tries by itself before it waits for other work on its file: a share of its time, or at least seconds.
_TRIAL_SHARE, _TRIAL_SECONDS = 0.3, 3
_MOST_OUTCOMES = 256


@dataclass(frozen=True)
class Work(Generic[T]):
    """What a worker does for one call on one file."""

    #: Names the file in its present version.
    subject: Hashable
    #: Calls of one kind on one subject need the same reading.
    kind: Hashable
    answer: Callable[[], T | Iterator[T]]
    returns: type[T]
    #: Reads the file into the cache.
    fill: Callable[[], None]
    #: If so, `answer` follows `fill` and never outlasts the deadline: it may run a caller's pattern or SQL.
    #: If not, `answer` comes first and may outlast it, and only then does `fill` follow.
    fills_first: bool = True


@dataclass(eq=False)
class _Job(Generic[T]):
    """Some work in a thread of its own, which its caller can leave."""

    work: Work[T]
    deadline: Deadline
    progress: Callable[[T], None]
    outcome: Future[T] = field(default_factory=Future)
    cancelled: threading.Event = field(default_factory=threading.Event)
    may_go_on: bool = True
    is_left: bool = False
    is_answered: bool = False
    #: The last thing that the answer has yielded, if any.
    latest: tuple[T, ...] = ()

    def report(self, value: T) -> None:
        self.latest = (value,)
        self.progress(value)


class Background:
    """Runs work in a pool. Up to `most` files go on after their deadlines, for `seconds` more, or until it closes."""

    def __init__(self, pool: Pool, most: int, seconds: float, memory_bytes: int) -> None:
        self._most = most
        self._pool = pool
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        self._lock = threading.Lock()
        self._running: dict[Hashable, _Job[Any]] = {}
        #: How work in the background ended, by subject and kind, until the next such call.
        self._outcomes: dict[Hashable, Future[Any]] = {}

    def call(
        self, work: Work[T], seconds: float, cancelled: threading.Event, progress: Callable[[T], None] = lambda _: None
    ) -> T:
        """The work's answer, as `Pool.call` gives it. Raises `UnfinishedError` if the file is still being read.

        A file that is in the background is waited for. But a call of another kind may not need all that, and so
        gets a short try first.
        """
        deadline = Deadline(seconds)
        if running := self._running.get(work.subject):
            if running.work.kind != work.kind:
                with suppress(OverdueError):
                    trial = Deadline(min(seconds, max(seconds * _TRIAL_SHARE, _TRIAL_SECONDS)))
                    return self._attend(_Job(work, trial, progress, may_go_on=False), cancelled)
            if not _has_ended(running, deadline, cancelled):
                for value in running.latest if running.work.kind == work.kind else ():
                    progress(value)
                raise UnfinishedError(deadline.cause)
        with self._lock:
            earlier = self._outcomes.pop((work.subject, work.kind), None)
        if earlier and (error := earlier.exception()):
            raise error
        # If a finished reading does not make this call quick, the cache does not hold it, and another won't help.
        is_futile = earlier is not None and running is None
        return self._attend(_Job(work, deadline, progress, may_go_on=not is_futile), cancelled)

    def _attend(self, job: _Job[T], cancelled: threading.Event) -> T:
        """Start the job, and wait for it until its deadline."""
        threading.Thread(target=self._run, args=(job,), daemon=True).start()
        try:
            if not _has_ended(job, job.deadline, cancelled):
                self._leave(job)
            return job.outcome.result()
        finally:
            if not job.is_left:
                job.cancelled.set()

    def _leave(self, job: _Job[Any]) -> None:
        """Put an overdue job in the background if it may go there, and raise the error that says whether it did."""
        with self._lock:
            if job.outcome.done():
                return
            if job.may_go_on and job.work.subject not in self._running and len(self._running) < self._most:
                self._running[job.work.subject], job.is_left = job, True
            if job.may_go_on and job.work.subject in self._running:
                raise UnfinishedError(job.deadline.cause)
        crowded = ", and no more files can be read in the background until one is done" if self._most else ""
        raise OverdueError(job.deadline.cause + crowded * job.may_go_on)

    def _run(self, job: _Job[Any]) -> None:
        work, result, failure = job.work, None, None
        try:
            seconds = job.deadline.seconds + self._seconds
            result = self._pool.run(lambda worker: self._steps(job, worker), seconds, job.cancelled, work.subject)
        except Exception as error:
            failure = None if job.is_answered else error  # the rest of the file is not that call's concern
        with self._lock:
            if job.is_left:
                del self._running[work.subject]
                self._outcomes[work.subject, work.kind] = job.outcome
                if len(self._outcomes) > _MOST_OUTCOMES:
                    del self._outcomes[next(iter(self._outcomes))]
            if failure:
                job.outcome.set_exception(failure)
            else:
                job.outcome.set_result(result)

    def _steps(self, job: _Job[Any], worker: Worker) -> Any:
        work = job.work
        if work.fills_first:
            worker.call(work.fill, type(None), self._memory_bytes)
            with self._lock:
                if job.is_left:
                    return None
                job.may_go_on, worker.deadline = False, job.deadline
        result = worker.call(work.answer, work.returns, self._memory_bytes, job.report)
        if not job.is_left:
            return result
        job.is_answered = True
        return worker.call(work.fill, type(None), self._memory_bytes)


def _has_ended(job: _Job[Any], deadline: Deadline, cancelled: threading.Event) -> bool:
    """Wait for the job until the deadline, and say whether it has ended."""
    while not wait([job.outcome], TICK_SECONDS).done:
        if cancelled.is_set():
            raise CancelledError("the call was cancelled")
        if deadline.seconds_left <= 0:
            return False
    return True
