"""The files of a folder that are worth searching."""

import os
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, TypeVar

from unabridged.detect import credentials
from unabridged.errors import UnabridgedError, UnsupportedError
from unabridged.remote.urls import identity, is_url
from unabridged.render import escape

T = TypeVar("T")

#: Folders that tools keep for themselves.
SKIPPED = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".venv", ".tox", "node_modules", "__pycache__", "__MACOSX"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


class File(NamedTuple):
    """A file to search: one that was named, or one in a folder that was."""

    path: str
    in_folder: bool = False
    #: For a remote file, the URL with its credentials. `path` has none.
    url: str = ""

    @property
    def given(self) -> str:
        """What to open."""
        return self.url or self.path

    @property
    def name(self) -> str:
        return "(standard input)" if self.path == "-" else escape.visible(self.path).replace("\n", "␊")

    @property
    def is_empty(self) -> bool:
        return self.path != "-" and os.path.isfile(self.path) and not os.path.getsize(self.path)


class Skipped(NamedTuple):
    """A file or a folder that was not searched."""

    path: str
    #: The cause, after the path.
    message: str
    #: False for credentials, for links, and for a folder's files that are no documents, as most folders have some.
    failed: bool


def files_to_search(
    paths: Iterable[str],
    takes: Callable[[Path], bool],
    with_credentials: Iterable[str],
    skip: Callable[[Skipped], None],
) -> Iterator[File]:
    """The named files, and those in the named folders that `takes` accepts.

    A folder's credentials are skipped, unless their names match one of the globs `with_credentials`.
    """

    def unlisted(error: OSError) -> None:
        skip(Skipped(str(error.filename), f"{error.filename}: can't be listed: {error.strerror}.", failed=True))

    def linked(link: Path) -> None:
        if takes(link) or link.is_dir():
            skip(
                Skipped(
                    str(link),
                    f"{File(str(link)).name}: it links out of the folder. Name it to have it followed.",
                    failed=False,
                )
            )

    for path in paths:
        if path == "-" or not os.path.isdir(path):
            yield File(identity(path), url=path if is_url(path) else "")
            continue
        for file in filter(takes, files_under(path, unlisted, None, linked)):  # first, so that no other is opened
            found = File("./-" if str(file) == "-" else str(file), in_folder=True)
            if matches(file.name, with_credentials) or not credentials.in_file(file):
                yield found
            else:
                message = f"{found.name}: it holds credentials. Name it, or pass --credentials."
                skip(Skipped(found.path, message, failed=False))


def credentials_asked(every: bool, globs: Iterable[str]) -> list[str]:
    """The names of the credentials to search: all, or those that the globs of a search plainly ask for."""
    return ["*"] if every else list(filter(credentials.are_meant_by, globs))


def matches(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def attempt(search: Callable[[File], T], file: File, skip: Callable[[Skipped], None]) -> T | None:
    """`search(file)`, or None where the file is refused."""
    try:
        return search(file)
    except UnabridgedError as error:
        skip(Skipped(file.path, str(error), failed=not (file.in_folder and isinstance(error, UnsupportedError))))
        return None


def files_under(
    folder: str | os.PathLike[str],
    on_error: Callable[[OSError], None],
    on_credentials: Callable[[Path], None] | None,
    on_link: Callable[[Path], None] = lambda _: None,
) -> Iterator[Path]:
    """The regular files at any depth, in the order of their names.

    As in `grep -r`, no link is followed, so none can loop or lead out of the folder. `on_error` hears of each folder
    that can't be listed. A file of credentials goes to `on_credentials` instead, unless that is None. `on_link` hears
    of each link that leads out of the folder.
    """
    waiting = _entries(folder, on_error)
    while waiting:
        entry = waiting.pop()
        if entry.is_file(follow_symlinks=False):
            if on_credentials and credentials.in_file(entry.path):
                on_credentials(Path(entry.path))
            else:
                yield Path(entry.path)
        elif entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(os.path.realpath(folder)):
            on_link(Path(entry.path))
        elif entry.is_dir(follow_symlinks=False) and entry.name not in SKIPPED:
            waiting += _entries(entry.path, on_error)


def _entries(folder: str | os.PathLike[str], on_error: Callable[[OSError], None]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name, reverse=True)
    except OSError as error:
        on_error(error)
        return []
