"""Tunes Python's cycle collector in our own processes. The library itself never touches it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

#: At Python's default of 700, it goes over the same modules and blocks dozens of times.
_OBJECTS_BETWEEN_COLLECTIONS = 30_000


def relax_collector() -> None:
    """Make collections rare, and exempt what exists so far. Only the command line and its workers may call this."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many objects that all stay, such as blocks. It would go over them again and again."""
    collecting = gc.isenabled()
    if collecting:  # else another thread has paused it, and may resume it at any moment
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
