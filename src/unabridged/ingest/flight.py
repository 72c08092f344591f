"""Keeps two threads of a run from reading the same bytes."""

import threading
from collections.abc import Callable

from unabridged.workers.errors import CancelledError

#: What is left to do for a task in the writing thread.
Ending = Callable[[], None]
Task = Callable[[], Ending]

_TICK_SECONDS = 0.1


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
