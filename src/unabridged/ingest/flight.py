"""Bounded work in flight. Threads capture and extract; what they hand back is done by the one thread that writes."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress

from unabridged.workers.errors import CancelledError

Ending = Callable[[], None]
Task = Callable[[], Ending]

_TICK_SECONDS = 0.1


class Flight:
    """`tick` is called after each ending, and a few times a second while there is none."""

    def __init__(self, cancelled: threading.Event, tick: Callable[[], None]) -> None:
        self._cancelled = cancelled
        self._tick = tick
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._endings: queue.SimpleQueue[Ending | BaseException] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._aloft = 0

    def submit(self, task: Task, threads: int) -> None:
        """Waits while twice as many tasks as `threads` are unfinished."""
        while self._aloft >= 2 * threads:
            self._land(_TICK_SECONDS)
        self._aloft += 1
        self._tasks.put(task)
        if len(self._threads) < min(threads, self._aloft):
            thread = threading.Thread(target=self._serve, name="ingest", daemon=True)
            thread.start()
            self._threads.append(thread)

    def poll(self) -> None:
        while not self._endings.empty():
            self._land(0)
        self._check()

    def finish(self, more: Callable[[], None] = lambda: None) -> None:
        """`more` may submit what an ending has made due."""
        more()
        while self._aloft:
            self._land(_TICK_SECONDS)
            more()

    def close(self) -> None:
        """Cancels what is still running, and drops what was not yet written."""
        self._cancelled.set()
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _land(self, patience: float) -> None:
        ending = None
        with suppress(queue.Empty):
            ending = self._endings.get(timeout=patience)
        # A signal to the whole process group may reach a worker too, and that is no fault of its file.
        self._check()
        if isinstance(ending, BaseException):
            raise ending
        if ending:
            self._aloft -= 1
            ending()
            self._tick()

    def _check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("the run was stopped.")
        self._tick()

    def _serve(self) -> None:
        while (task := self._tasks.get()) and not self._cancelled.is_set():
            try:
                self._endings.put(task())
            except BaseException as error:
                self._endings.put(error)


class Turns:
    """A lock for each name that is in use. One thread takes it, and another may give it back."""

    def __init__(self, cancelled: threading.Event) -> None:
        self._cancelled = cancelled
        self._taken: set[object] = set()
        self._freed = threading.Condition()

    def take(self, name: object) -> None:
        with self._freed:
            while name in self._taken:
                if self._cancelled.is_set():
                    raise CancelledError("the run was stopped.")
                self._freed.wait(_TICK_SECONDS)
            self._taken.add(name)

    def give_back(self, name: object) -> None:
        with self._freed:
            self._taken.remove(name)
            self._freed.notify_all()
