"""The built-in readers, and where the user approves others. A format's code loads only when such a file is met.

`plugins/` adds the approved plug-ins to these, and is imported only where `is_configured` or a caller asks for it.
"""

import os
import sys
from collections.abc import Iterator
from importlib import import_module

from unabridged.kinds import KINDS, Kind
from unabridged.model import Block, Contents
from unabridged.source import Source

_PLAIN = "plain"


def usual_reader(kind: Kind) -> str:
    return _PLAIN if kind.reader == "text" else kind.reader


def _kinds_by_reader() -> dict[str, list[str]]:
    taken: dict[str, list[str]] = {}
    for kind in KINDS.values():
        if kind.reader and usual_reader(kind) != _PLAIN:
            taken.setdefault(usual_reader(kind), []).append(kind.name)
    # Last, since it takes what others read better. It takes no markup or mail, whose lines are not their text.
    return taken | {_PLAIN: [kind.name for kind in KINDS.values() if kind.census in ("text", "csv")]}


#: The kinds that each built-in reader takes, in the default order of preference.
BUILT_IN_KINDS = _kinds_by_reader()


def as_read_by(name: str, kind: Kind) -> Kind:
    """The kind with the reader and census that the built-in reader `name` uses for it."""
    return kind._replace(reader="text", census="text") if name == _PLAIN and kind.reader else kind


def open_contents(source: Source, kind: Kind) -> Contents:
    """Have the kind's built-in reader plan the file's parts."""
    contents: Contents = import_module(f"unabridged.readers.{kind.reader}").read(source)
    return contents


def blocks_in_place(source: Source, kind: str) -> Iterator[Block]:
    """The blocks of all parts, for a document that is part of another's flow, such as a mail's RTF body."""
    for part in open_contents(source, KINDS[kind]).parts:
        yield from part.read()


def is_configured() -> bool:
    """Whether the user has a config or has activated a release. Without either, only built-in readers are approved."""
    return os.path.lexists(config_file()) or os.path.lexists(os.path.join(releases_folder(), "active"))


def config_file() -> str:
    return os.path.join(_home("XDG_CONFIG_HOME", "~/.config"), "config.toml")


def releases_folder() -> str:
    return os.path.join(_home("XDG_DATA_HOME", "~/.local/share"), "readers")


def _home(variable: str, usual: str) -> str:
    # The XDG Base Directory Specification has a relative path ignored.
    if not os.path.isabs(chosen := os.environ.get(variable, "")):
        chosen = os.path.expanduser("~/AppData/Roaming" if sys.platform == "win32" else usual)
    return os.path.join(chosen, "unabridged")
