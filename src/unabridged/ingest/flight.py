"""A run's threads. They capture and extract files, and the one thread that writes to the store completes their work."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from unabridged.workers.errors import CancelledError

#: What is left to do for a task in the writing thread.
Ending = Callable[[], None]
Task = Callable[[], Ending]

_TICK_SECONDS = 0.1


class BoundedExecutor:
    """A thread pool that takes a bounded number of tasks, and calls what they return in the thread that submits.

    `tick` is called after each of those, and a few times a second while there is none.
    """

    def __init__(self, cancelled: threading.Event, tick: Callable[[], None]) -> None:
        self._cancelled = cancelled
        self._tick = tick
        self._threads: ThreadPoolExecutor | None = None
        self._done: queue.SimpleQueue[Future[Ending]] = queue.SimpleQueue()
        self._pending = 0

    def submit(self, task: Task, threads: int) -> None:
        """Run `task` in one of `threads`. It first waits while twice as many tasks are pending."""
        while self._pending >= 2 * threads:
            self._complete_one(_TICK_SECONDS)
        self._pending += 1
        self._threads = self._threads or ThreadPoolExecutor(threads, "ingest")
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
        self._cancelled.set()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)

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
        if self._cancelled.is_set():
            raise CancelledError("the run was stopped.")
        self._tick()


class Turns:
    """A lock for each key that is in use. One thread acquires it, and another may release it."""

    def __init__(self, cancelled: threading.Event) -> None:
        self._cancelled = cancelled
        self._taken: set[object] = set()
        self._freed = threading.Condition()

    def take(self, key: object) -> None:
        with self._freed:
            while key in self._taken:
                if self._cancelled.is_set():
                    raise CancelledError("the run was stopped.")
                self._freed.wait(_TICK_SECONDS)
            self._taken.add(key)

    def give_back(self, key: object) -> None:
        with self._freed:
            self._taken.remove(key)
            self._freed.notify_all()
