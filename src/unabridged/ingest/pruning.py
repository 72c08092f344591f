"""Finds the files that were deleted, and tells them from files whose disk is not mounted."""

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
    """The stored files under a folder that no longer exist.

    Only the file system is asked, so neither an excluded file nor another run's new file is taken for deleted.
    """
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
    for found in walk([root], rules, store_file):
        if isinstance(found, File):
            with suppress(OSError), open(found.path, "rb") as file:
                if not rules.by_content(found.path, found.status.st_size, file):
                    return True
    return False


def _is_gone(entry: Entry) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(entry.path).st_mode) and entry.key is not None
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
