"""Walks the folders to ingest. It yields each file and folder once, and opens none of the files."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from unabridged.detect import credentials
from unabridged.errors import InputError, UsageError
from unabridged.ingest.rules import CREDENTIALS, LINK, SPECIAL, STORE, Rules

#: A folder is taken in sorted batches of this many names, so that a huge one costs no more memory than that.
_BATCH = 4096


class File(NamedTuple):
    """A regular file that no rule excludes by its name."""

    path: str
    status: os.stat_result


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


class Folder(NamedTuple):
    """A folder that was listed to its end."""

    path: str


WalkEntry = File | Excluded | Unreadable | Folder


def roots_of(paths: Iterable[str | os.PathLike[str]], prune: bool = False) -> list[str]:
    """The paths made absolute with all links resolved, which is how the store names files. A missing one is refused."""
    roots = []
    for path in (os.fspath(path) for path in paths):
        try:
            os.stat(path)
        except (OSError, ValueError) as error:
            cause = "there is no such file or folder" if isinstance(error, FileNotFoundError) else cause_of(error)
            advice = ", or prune the folder above it" * (prune and isinstance(error, FileNotFoundError))
            raise InputError(f"{path}: {cause}. Check the path{advice}.") from error
        roots.append(os.path.realpath(path))
    if not roots:
        raise UsageError("there is nothing to ingest. Name a file or a folder.")
    return sorted(set(roots))


def lies_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def outermost(paths: Sequence[str]) -> list[str]:
    """Those of the resolved paths that lie inside no other."""
    named = frozenset(paths)
    return [path for path in paths if named.isdisjoint(map(str, PurePath(path).parents))]


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def walk(roots: Sequence[str], rules: Rules, store_file: str) -> Iterator[WalkEntry]:
    """Yield all that lies under the roots, except the folder of `store_file` or, if that is a root, its own files."""
    named = frozenset(roots)
    store_folder = os.path.dirname(store_file)
    own = {store_file + suffix for suffix in ("", "-wal", "-shm", "-journal")}
    folders: list[str] = []

    def visit(path: str) -> Iterator[WalkEntry]:
        if path in own:
            return
        if path == store_folder and path not in named:
            yield Excluded(path, STORE, folder=True)
        elif isinstance(found := _classified(path, rules), Folder):
            folders.append(path)
        elif found:
            yield found

    for root in roots:
        yield from visit(root)
        while folders:
            folder = folders.pop()
            try:
                for path in _listed(folder):
                    if path not in named:
                        yield from visit(path)
            except OSError as error:
                yield Unreadable(folder, f"the folder can't be listed: {cause_of(error)}")
            else:
                yield Folder(folder)


def _listed(folder: str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        while batch := sorted(entry.path for entry in islice(entries, _BATCH)):
            yield from batch


def _classified(path: str, rules: Rules) -> WalkEntry | None:
    """The walk entry for a path, or None if it has gone since its folder was listed."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            if rules.holds(LINK, path) or not os.path.isfile(path):
                return Excluded(path, LINK)
            if credentials.by_name(os.path.realpath(path)) and rules.holds(CREDENTIALS, path):
                return Excluded(path, CREDENTIALS)
            status = os.stat(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        return Unreadable(path, f"it can't be looked at: {cause_of(error)}")
    folder = stat.S_ISDIR(status.st_mode)
    if rule := rules.by_name(path, folder=folder):
        return Excluded(path, rule, folder, 0 if folder else status.st_size)
    if folder:
        return Folder(path)
    return File(path, status) if stat.S_ISREG(status.st_mode) else Excluded(path, SPECIAL)
