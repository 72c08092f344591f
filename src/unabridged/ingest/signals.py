"""Ctrl+C stops a run between two changes to the store, so that all it has finished is committed and counted."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

#: A run that has not stopped by then is inside a long commit, or waits for another run's. That is rolled back.
_GRACE_SECONDS = 1.0


@contextmanager
def stopping_gently(cancelled: threading.Event) -> Iterator[None]:
    """A signal that would raise KeyboardInterrupt sets `cancelled`. Only a second one raises it."""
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
