"""What a run asks of a place that holds files: to list them, tell their versions and copy them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from unabridged.ingest.jobs import Capture
from unabridged.limits import Limits
from unabridged.store import Store
from unabridged.store.records import StoreEntry

Path = str | os.PathLike[str]

#: Copies one file. The context gives the copy and its signature, or raises `UncapturedError`.
Copier = Callable[[Limits, threading.Event], AbstractContextManager[tuple[Capture, str]]]


class File(NamedTuple):
    """A file that no rule excludes by its name."""

    path: str
    #: The path that the rules and the readers go by. Only on the web does it differ from `path`.
    name: str
    size: int
    #: It changes whenever the bytes do. It is empty if the source can't tell.
    signature: str
    captured: Copier

    def is_at(self, entry: StoreEntry) -> bool:
        """Whether it is known to be as it was when this entry was stored."""
        return bool(self.signature) and entry.signature.startswith(f"{self.signature}:")


class Excluded(NamedTuple):
    """A file or folder that a rule leaves out."""

    path: str
    rule: str
    folder: bool = False
    size: int = 0


class Unreadable(NamedTuple):
    """A file or folder that the system would not show."""

    path: str
    cause: str


class Unreached(NamedTuple):
    """A URL whose listing failed or broke off, which says nothing about its files."""

    path: str
    cause: str
    #: Whether the server said that there is no such file.
    is_gone: bool = False


class Folder(NamedTuple):
    """A folder that is entered."""

    path: str
    is_mount: bool = False


WalkEntry = File | Excluded | Unreadable | Unreached | Folder


class FileSource(Protocol):
    """Some files and folders to ingest: on the local disk, or behind URLs."""

    #: As the store names them, in order.
    roots: Sequence[str]
    #: How many files are worth copying while the workers are busy.
    copies_ahead: int

    def walk(self) -> Iterator[WalkEntry]:
        """Yield all that lies under the roots, each once. No file is opened."""

    def has_files(self, root: str, store: Store) -> bool:
        """Whether a root has a file that no rule excludes."""

    def gone_under(self, folder: str, store: Store) -> Iterator[StoreEntry]:
        """The stored files under a folder that are known to exist no longer."""
