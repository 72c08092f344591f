"""Keeps the cycle collector off a growing heap."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

#: At Python's default of 700, it goes over the same modules and blocks dozens of times.
_OBJECTS_BETWEEN_COLLECTIONS = 30_000


def relax_collector() -> None:
    """For a process that is ours alone. What it holds so far is never looked at again."""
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
