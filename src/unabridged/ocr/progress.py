"""Lets a front end watch the waits for OCR, so that it can show how far a long read is."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, Protocol

_TICK_SECONDS = 0.1


class Progress(NamedTuple):
    """How many of a document's pages come before the one in work. Pictures are counted with no `total`."""

    done: int
    total: int | None = None


class Watcher(Protocol):
    """Is told of each wait, in the thread that waits."""

    def tick(self, progress: Progress) -> None: ...
    def rest(self) -> None:
        """The wait is over."""


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def wait(is_done: Callable[[float], object], progress: Progress) -> None:
    """Waits for some work. `is_done` waits for it too, but no longer than the seconds that it is given."""
    watching = watcher.get()
    try:
        while not is_done(_TICK_SECONDS):
            if watching:
                watching.tick(progress)
    finally:
        if watching:
            watching.rest()
