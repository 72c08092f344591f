"""Tunes Python's cycle collector in our own processes. The library itself never touches it."""

import gc

#: At Python's default of 700, it goes over the same modules and blocks dozens of times.
_OBJECTS_BETWEEN_COLLECTIONS = 30_000


def relax_collector() -> None:
    """Make collections rare, and exempt what exists so far. Only the command line and its workers may call this."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
