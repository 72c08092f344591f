"""The files of a folder that are worth searching."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from unabridged.detect import credentials

#: Folders that tools keep for themselves.
SKIPPED = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".venv", ".tox", "node_modules", "__pycache__", "__MACOSX"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


def files_under(
    folder: str | os.PathLike[str], on_error: Callable[[OSError], None], on_credentials: Callable[[Path], None] | None
) -> Iterator[Path]:
    """The regular files at any depth, in the order of their names.

    As in `grep -r`, no link is followed, so none can loop or lead out of the folder. `on_error` hears of each folder
    that can't be listed. A file of credentials goes to `on_credentials` instead, unless that is None.
    """
    waiting = _entries(folder, on_error)
    while waiting:
        entry = waiting.pop()
        if entry.is_file(follow_symlinks=False):
            if on_credentials and credentials.in_file(entry.path):
                on_credentials(Path(entry.path))
            else:
                yield Path(entry.path)
        elif entry.is_dir(follow_symlinks=False) and entry.name not in SKIPPED:
            waiting += _entries(entry.path, on_error)


def _entries(folder: str | os.PathLike[str], on_error: Callable[[OSError], None]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name, reverse=True)
    except OSError as error:
        on_error(error)
        return []
