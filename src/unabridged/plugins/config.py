"""The config file. It names readers, and has no way to name code."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unabridged.errors import UsageError
from unabridged.readers.registry import config_file

#: In the list of readers, all of our own that it does not name.
BUILT_IN = "built-in"
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9.!+_-]{0,63}")

_EXAMPLE = f'readers = ["plain", "{BUILT_IN}"]'
_KEYS = ("readers", "ingest")
_MAX_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Config:
    """The contents of a config file."""

    #: The approved readers as NAME or NAME@VERSION, the preferred first. None when the file has no such list.
    readers: tuple[str, ...] | None = None
    #: The `[ingest]` table as it was written. Whoever uses it checks it.
    ingest: Mapping[str, Any] = field(default_factory=dict)
    #: For messages. None when there is no file.
    path: Path | None = None


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """Read the config at `path`, or else the user's own, if there is one."""
    file = Path(config_file() if path is None else path)
    if path is None and not os.path.lexists(file):
        return Config()
    try:
        table = _parsed(file)
        return Config(_readers(table.get("readers")), _ingest(table.get("ingest", {})), file)
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from error


def split_choice(choice: str) -> tuple[str, str]:
    """Split NAME[@VERSION] into the name and the version, which may be empty."""
    name, at, version = choice.partition("@")
    if not NAME.fullmatch(name) or (at and not VERSION.fullmatch(version)):
        raise UsageError(
            f"{choice!r} is no name of a reader. Write NAME or NAME@VERSION as `unabridged readers` lists them; "
            "a path, a module or a command is never taken."
        )
    return name, version


def _parsed(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise UsageError("this is too large for a config. Check the path.")
        table = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"can't read the config: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise UsageError("the config is not UTF-8, which TOML requires. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"the config is not valid TOML: {error}. Correct it.") from error
    if unknown := [key for key in table if key not in _KEYS]:
        raise UsageError(f"{unknown[0]!r} is no setting. {_fix_for(unknown[0])}")
    return table


def _fix_for(key: str) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(key.lower(), _KEYS, 1):
        return f"Write {close[0]!r}."
    return f"Remove it, or move it under [ingest]: the config holds only that table and a list such as {_EXAMPLE}."


def _readers(listed: object) -> tuple[str, ...] | None:
    if listed is None:
        return None
    if not (isinstance(listed, list) and listed and all(isinstance(choice, str) for choice in listed)):
        raise UsageError(f"`readers` must be a list of one or more names, and nothing else. Write {_EXAMPLE}.")
    seen = set()
    for name, _ in map(split_choice, listed):
        if name in seen:
            raise UsageError(f"`readers` lists {name!r} twice. Keep one.")
        seen.add(name)
    return tuple(listed)


def _ingest(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError("`ingest` must be a table. Write [ingest] on a line, and its settings below.")
    if "readers" in table:
        raise UsageError("`readers` stands inside [ingest]. Move it to the top of the file, above that line.")
    return table
