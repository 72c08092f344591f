"""Which files a search takes."""

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from unabridged.errors import UsageError
from unabridged.kinds import KINDS, by_suffix

OneOrMore = str | Iterable[str] | None


class Filter:
    """Globs of paths, and kinds of file. A file must match one of each, where any are given."""

    def __init__(self, path: OneOrMore = None, kind: OneOrMore = None) -> None:
        self.globs = _listed(path, "path")
        self.kinds = frozenset(map(_kind_named, _listed(kind, "kind")))

    def takes_path(self, path: str) -> bool:
        """Whether a glob matches the whole path, or its end after any slash. `*` matches slashes too."""
        path = "/" + path.replace(os.sep, "/")
        return not self.globs or any(fnmatchcase(path, "*/" + glob.removeprefix("./")) for glob in self.globs)

    def takes_kind(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds

    def may_take_refused(self, path: str, sniff: Callable[[], str]) -> bool:
        """Whether a file that can't be opened may be of a wanted kind. Damage can hide that in its bytes."""
        named = by_suffix(os.path.splitext(path)[1][1:].lower())
        return not self.kinds or (named is not None and named.name in self.kinds) or sniff() in self.kinds


def _listed(given: OneOrMore, name: str) -> tuple[str, ...]:
    values = () if given is None else tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(value, str) for value in values):
        raise UsageError(f"`{name}` is a string, or a list of strings.")
    return (given,) if isinstance(given, str) else values


def _kind_named(name: str) -> str:
    name = name.lower().removeprefix(".")
    if kind := KINDS.get(name) or by_suffix(name):
        return kind.name
    readable = ", ".join(kind.name for kind in KINDS.values() if kind.reader)
    raise UsageError(f"{name!r} is no kind of file. Choose one of: {readable}.")
