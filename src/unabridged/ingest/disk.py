"""The `FileSource` of the local disk."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from unabridged.detect import credentials
from unabridged.errors import InputError
from unabridged.ingest.capture import captured, cause_of, signature_of
from unabridged.ingest.rules import CREDENTIALS, LINK, SPECIAL, STORE, Rules
from unabridged.ingest.sources import Excluded, File, Folder, Path, Unreadable, WalkEntry
from unabridged.store import Store
from unabridged.store.database import FILE_NAME
from unabridged.store.records import StoreEntry

#: A folder is taken in sorted batches of this many names, so that a huge one costs no more memory than that.
_BATCH = 4096


class Disk:
    """Local files and folders. A missing one is refused at once, and the store's own files are left out."""

    copies_ahead = 1

    def __init__(self, paths: Iterable[Path], rules: Rules, store_folder: Path, prune: bool) -> None:
        self.roots: Sequence[str] = _roots_of(paths, prune)
        self._rules = rules
        self._store_file = os.path.join(os.path.realpath(store_folder), FILE_NAME)

    def walk(self) -> Iterator[WalkEntry]:
        return _walk(self.roots, self._rules, self._store_file)

    def has_files(self, root: str, store: Store) -> bool:
        for found in _walk([root], self._rules, self._store_file):
            if isinstance(found, File):
                with suppress(OSError), open(found.path, "rb") as file:
                    if not self._rules.by_content(found.path, found.size, file):
                        return True
        return False

    def gone_under(self, folder: str, store: Store) -> Iterator[StoreEntry]:
        """Only the file system is asked, so neither an excluded file nor another run's new one is taken for deleted."""
        is_real = lru_cache(maxsize=64)(lambda parent: os.path.realpath(parent) == parent)
        for entry in store.entries(under=folder):
            if _is_gone(entry) or not is_real(os.path.dirname(entry.path)):
                yield entry


def _is_gone(entry: StoreEntry) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(entry.path).st_mode) and entry.key is not None
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _roots_of(paths: Iterable[Path], prune: bool) -> list[str]:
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
    return sorted(set(roots))


def _walk(roots: Sequence[str], rules: Rules, store_file: str) -> Iterator[WalkEntry]:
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
                yield Folder(folder, os.path.ismount(folder))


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
    if not stat.S_ISREG(status.st_mode):
        return Excluded(path, SPECIAL)
    return File(path, path, status.st_size, signature_of(status), partial(captured, path))
