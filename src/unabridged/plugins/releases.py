"""Sealed releases, and which one of each reader is active. Each fact has a file, so writers need no lock."""

import os
from pathlib import Path
from typing import Any

from unabridged.errors import UsageError
from unabridged.plugins import state, tree
from unabridged.plugins.config import BUILT_IN, NAME, VERSION
from unabridged.plugins.entry import Entry, sealed_in
from unabridged.plugins.interface import GROUP, ReaderError
from unabridged.readers.registry import BUILT_IN_KINDS, releases_folder
from unabridged.version import __version__

_WAY_OUT = "Restore it, activate another version, or list `readers` without it in the config."
_SEAL = {"name": str, "version": str, "target": str, "folder": str, "files": dict}
_ACTIVE = {"name": str, "version": str, "turn": int}


def sealed() -> list[Entry]:
    return [_entry(state.load(path, _SEAL)) for path in sorted(Path(releases_folder()).glob("sealed/*.json"))]


def active() -> dict[str, str]:
    """The active version of each reader that has one, the latest to be activated first."""
    return {record["name"]: record["version"] for record in _activations()}


def seal(given: str) -> list[Entry]:
    """Record a release's folder. The same bytes may be sealed again, in the same place or a new one."""
    folder = os.path.realpath(given)
    if Path(releases_folder()).resolve().is_relative_to(folder):
        raise UsageError(f"{given} holds the place where seals are kept. Give the release a folder of its own.")
    entries = _declared(given, folder)
    files = _hashes(folder)
    if links := [path for path, digest in files.items() if digest == tree.NO_FILE]:
        raise UsageError(f"{given}: {links[0]} is a link or a special file, which can't be sealed. Put a copy there.")
    records = [{"name": e.name, "version": e.version, "target": e.target, "folder": folder} for e in entries]
    for entry in entries:
        _check_unsealed(entry, files)
    for entry, record in zip(entries, records, strict=True):
        if not state.save(_seal_file(entry), record | {"files": files}, replace=False):
            _check_unsealed(entry, files)
            state.save(_seal_file(entry), record | {"files": files}, replace=True)
    return [_entry(record | {"files": files}) for record in records]


def activate(name: str, version: str) -> Entry:
    known = [Entry(name, __version__)] if name in BUILT_IN_KINDS else sealed()
    entry = next((entry for entry in known if (entry.name, entry.version) == (name, version)), None)
    if entry is None:
        advice = f"Choose among: {', '.join(map(str, known))}; or seal" if known else "Seal"
        raise UsageError(f"there is no release {name}@{version}. {advice} it with `unabridged readers seal DIR`.")
    if entry.origin == "sealed":
        verify(entry)
    turn = max((record["turn"] for record in _activations()), default=0) + 1
    record = {"name": name, "version": version, "turn": turn}
    state.save(Path(releases_folder()) / "active" / f"{name}.json", record, replace=True)
    return entry


def verify(entry: Entry) -> None:
    files = _hashes(entry.folder)
    if tree.digest_of(files) != entry.digest:
        changes = tree.differences(state.load(_seal_file(entry), _SEAL)["files"], files)
        raise ReaderError(
            f"the release {entry} in {entry.folder} was altered after it was sealed: {changes}. {_WAY_OUT}"
        )


def _activations() -> list[dict[str, Any]]:
    records = [state.load(path, _ACTIVE) for path in sorted(Path(releases_folder()).glob("active/*.json"))]
    return sorted(records, key=lambda record: -record["turn"])


def _declared(given: str, folder: str) -> list[Entry]:
    if not os.path.isdir(folder):
        raise UsageError(f"{given} is no folder. Name one that `pip install --target DIR` made.")
    try:
        entries = sealed_in(folder)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise UsageError(f"{given}: a package's metadata can't be read ({error}). Install it again.") from error
    if not entries:
        raise UsageError(
            f"{given} holds no package with an entry point in {GROUP}. Make it with `pip install --target DIR PACKAGE`."
        )
    for entry in entries:
        if entry.name in (*BUILT_IN_KINDS, BUILT_IN):
            raise UsageError(f"{given}: {entry.name} is the name of a built-in reader. Give the plug-in another.")
        if not (NAME.fullmatch(entry.name) and VERSION.fullmatch(entry.version or "")):
            raise UsageError(f"{given}: {entry} won't do. Give it a version, and a name of a-z, 0-9, - and _.")
        if sum(other.name == entry.name for other in entries) > 1:
            raise UsageError(f"{given} holds the reader {entry.name} twice. Give each version a folder of its own.")
    return entries


def _check_unsealed(entry: Entry, files: dict[str, str]) -> None:
    if _seal_file(entry).exists() and (before := state.load(_seal_file(entry), _SEAL)["files"]) != files:
        raise UsageError(
            f"{entry} is sealed already, with other bytes: {tree.differences(before, files)}. "
            "Give this release a new version."
        )


def _hashes(folder: str) -> dict[str, str]:
    try:
        return tree.hashes_of(folder)
    except OSError as error:
        raise ReaderError(f"can't read {error.filename} of a release: {error.strerror}. {_WAY_OUT}") from error


def _seal_file(entry: Entry) -> Path:
    return Path(releases_folder()) / "sealed" / f"{entry}.json"


def _entry(record: dict[str, Any]) -> Entry:
    digest = tree.digest_of(record["files"])
    return Entry(record["name"], record["version"], "sealed", record["target"], record["folder"], digest)
