"""Keeps the cycle collector off a growing heap."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Blocks and passages form no cycles, and the collector would go over all of them again and again."""
    collecting = gc.isenabled()
    if collecting:  # else another thread has paused it, and may resume it at any moment
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
