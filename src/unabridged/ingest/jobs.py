"""What a run asks of whatever extracts for it, on this machine or a cluster."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import IO, Protocol

from unabridged.errors import UnabridgedError
from unabridged.limits import GIB, MIB
from unabridged.store.records import FileReading, Fragment, Recipe

SECONDS = 60.0
#: A CSV file of short cells, which is among the slowest for its size, takes about one.
_SECONDS_PER_MIB = 5.0
MEMORY_BYTES = 4 * GIB


def default_seconds(size: int) -> float:
    """The time for a file of so many bytes, unless the user gives one."""
    return SECONDS + _SECONDS_PER_MIB * (size // MIB)


@dataclass(frozen=True, slots=True)
class Capture:
    """A private copy of a file's bytes, which nothing can change."""

    file: IO[bytes]
    name: str  # without its folders
    size: int
    sha256: str
    #: That of a text which is not UTF-8, as its server declares it.
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """How to read a file: its recipe, and the password, deadline and memory cap, which are no part of that."""

    recipe: Recipe
    password: str | None = field(default=None, repr=False)
    seconds: float = SECONDS
    memory_bytes: int = MEMORY_BYTES
    #: Whether the deadline grows as the text outgrows the file, which a compressed file's does. The user's does not.
    grows: bool = False


#: Takes one validated page of fragments. An exception from it, such as a full disk, ends the job and is passed on.
Stage = Callable[[Sequence[Fragment]], None]


class Runner(Protocol):
    """Extracts files in confined workers."""

    #: How many calls of `extract` are worth making at once, each from its own thread.
    slots: int

    def extract(self, capture: Capture, job: Job, stage: Stage, cancelled: threading.Event) -> FileReading:
        """Read one file, and stage its fragments.

        Whatever goes wrong with the file is a failed reading, and what was staged is then void. It raises
        `CancelledError` once `cancelled` is set.
        """

    def close(self) -> None: ...


class ClusterError(UnabridgedError):
    """The cluster can't do the work. It ends the run, and says nothing about any file."""
