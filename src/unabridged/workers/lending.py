"""What all keepers of workers share: a bounded number of places, the idle workers, and the way they close."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, Self, TypeVar

#: How often a wait looks whether it is still wanted.
TICK_SECONDS = 0.05


class Worker(Protocol):
    def end(self) -> None: ...


W = TypeVar("W", bound=Worker)


class Lender(Generic[W]):
    """Only a thread that holds a place takes a worker from `_idle`, or puts one back."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._places = threading.Semaphore(size)
        self._idle: list[W] = []
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel what is running, and return when every worker is gone."""
        self._closed = True
        for _ in range(self._size):
            self._places.acquire()
        while self._idle:
            self._idle.pop().end()
        self._places.release(self._size)

    @contextmanager
    def _place(self, check_wanted: Callable[[], None]) -> Iterator[None]:
        """`check_wanted` raises to give up, as it must once `_closed` is set."""
        while not self._places.acquire(timeout=TICK_SECONDS):
            check_wanted()
        try:
            check_wanted()
            yield
        finally:
            self._places.release()
