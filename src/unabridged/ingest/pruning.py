"""Retires the files that were deleted, and tells a deleted file from one whose disk is not mounted."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from unabridged.errors import UsageError
from unabridged.ingest.rules import Rules
from unabridged.ingest.walk import File, lies_under, walk
from unabridged.store import Entry, Status, Store


def gone_under(store: Store, folder: str) -> Iterator[Entry]:
    """Only what the file system says is gone, so neither a rule nor another run's new file is mistaken for it."""
    is_real = lru_cache(maxsize=64)(lambda parent: os.path.realpath(parent) == parent)
    for entry in store.entries(under=folder):
        if _is_gone(entry) or not is_real(os.path.dirname(entry.path)):
            yield entry


def unmounted(store: Store, roots: Sequence[str]) -> list[str]:
    """The folders under the roots that an earlier run met as mount points, and that are none now."""
    under = (mount for mount in store.mounts() if any(lies_under(mount, root) for root in roots))
    return [mount for mount in under if not os.path.ismount(mount)]


def check_mounted(store: Store, roots: Sequence[str], rules: Rules, store_file: str) -> None:
    """Refuses to prune a root with nothing left to read, or a folder that is no longer a mount point."""
    causes = dict.fromkeys(unmounted(store, roots), "it is no longer a mount point")
    causes |= {root: "it has no files to read" for root in roots if not _has_files(root, rules, store_file)}
    for folder, cause in causes.items():
        if count := sum(entry.status is not Status.EXCLUDED for entry in gone_under(store, folder)):
            raise UsageError(
                f"{folder}: {cause}, and --prune would retire {count:,} of the store's files. "
                "If its disk is not mounted, mount it. If the files were deleted, add --force."
            )


def _has_files(root: str, rules: Rules, store_file: str) -> bool:
    for met in walk([root], rules, store_file):
        if isinstance(met, File):
            with suppress(OSError), open(met.path, "rb") as file:
                if not rules.by_content(met.path, met.status.st_size, file):
                    return True
    return False


def _is_gone(entry: Entry) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(entry.path).st_mode) and entry.key is not None
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
