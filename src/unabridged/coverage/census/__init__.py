"""The census counts what a source holds, more simply than its reader does, so that the ledger can see losses.

Each format has a module with `survey(source) -> Census`.
"""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import NamedTuple

from unabridged.coverage.tally import Tally, total
from unabridged.kinds import KINDS, Kind
from unabridged.source import Source


class Census(NamedTuple):
    """The counters for one source, which run only when their figures are wanted."""

    #: A counter for each piece of the source, run when its figure is wanted. A part claims keys in its `sources`;
    #: a key that no part claims is content that no reader knows.
    counters: Mapping[str, Callable[[], Tally]]
    #: What this census shares with the reader, and so which losses it can't see.
    independence: str
    #: How many attachments the reader must hand over, where the census can tell.
    attachments: Callable[[], int] = int
    #: The sizes in bytes that are stored for them, where it can tell. Each must be that of a file handed over.
    sizes: Callable[[], Iterable[int]] = tuple


def survey(source: Source, kind: Kind) -> Census:
    census: Census = import_module(f"unabridged.coverage.census.{kind.census}").survey(source)
    return census


def count_in_place(source: Source, kind: str) -> Tally:
    """The total count of a document that is shown inside another, such as a mail's RTF body."""
    return total(count() for count in survey(source, KINDS[kind]).counters.values())
