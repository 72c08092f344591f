"""The names under which a store keeps files: absolute paths with links resolved, and URLs without credentials."""

import os
from collections.abc import Iterator, Sequence

from unabridged.remote.urls import Url, is_url
from unabridged.store.database import encode_path


def stored_path(path: str) -> str:
    """The store's name for a path or a URL as a user wrote it."""
    return Url.parse(path).identity if is_url(path) else os.path.realpath(path)


def name_of(path: str) -> str:
    """The last step of a stored name."""
    return Url.parse(path).name if "://" in path else os.path.basename(path)


def lies_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(_inside(folder))


def folders_above(path: str) -> Iterator[str]:
    """All the names that a stored name lies under, from the outermost: each without and with its last separator."""
    separator, end = _separator(path), path.find("://") + 1 if "://" in path else -1
    while (end := path.find(separator, end + 1)) >= 0:
        yield from (name for name in (path[:end], path[: end + 1]) if name != path and not name.endswith(":/"))


def outermost(paths: Sequence[str]) -> list[str]:
    """Those of the stored names that lie inside no other."""
    named = frozenset(paths)
    return [path for path in paths if named.isdisjoint(folders_above(path))]


def spans(under: str | None) -> list[tuple[bytes, bytes]]:
    """The ranges of stored paths that are `under` itself, or lie inside it."""
    if under is None:
        return [(b"", b"\xff" * 4096)]
    itself, inside = encode_path(under), encode_path(_inside(under))
    within = inside, inside[:-1] + bytes([inside[-1] + 1])
    return [within] if itself == inside else [(itself, itself + b"\0"), within]


def _separator(path: str) -> str:
    return "/" if "://" in path else os.sep


def _inside(folder: str) -> str:
    """What the names inside a folder start with."""
    return folder.removesuffix(_separator(folder)) + _separator(folder)
