"""Reads folders into a store."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unabridged.ingest.api import backlog, ingest, retry
    from unabridged.ingest.retrying import Item
    from unabridged.ingest.session import Interrupted, Summary

#: Imported when first asked for: a worker imports this package too, and needs none of them.
_LATE = {
    "Interrupted": "session",
    "Item": "retrying",
    "Summary": "session",
    "backlog": "api",
    "ingest": "api",
    "retry": "api",
}

__all__ = ["Interrupted", "Item", "Summary", "backlog", "ingest", "retry"]


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)
