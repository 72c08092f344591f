"""Sealed releases of plug-ins, and which one of each reader is active.

Each fact is a small JSON file that appears whole or not at all, so writers need no lock.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from unabridged.errors import UsageError
from unabridged.plugins.config import BUILT_IN, NAME, VERSION
from unabridged.plugins.entry import ReaderEntry, sealed_in
from unabridged.plugins.interface import GROUP, ReaderError
from unabridged.readers.registry import BUILT_IN_KINDS, releases_folder
from unabridged.version import __version__

_WAY_OUT = "Restore it, activate another version, or list `readers` without it in the config."
_SEAL = {"name": str, "version": str, "target": str, "folder": str, "files": dict}
_ACTIVE = {"name": str, "version": str, "turn": int}


def sealed() -> list[ReaderEntry]:
    return [_entry(_load_record(path, _SEAL)) for path in sorted(Path(releases_folder()).glob("sealed/*.json"))]


def active() -> dict[str, str]:
    """The active version of each reader that has one, the latest to be activated first."""
    return {record["name"]: record["version"] for record in _activations()}


def seal(given: str) -> list[ReaderEntry]:
    """Record a release's folder. The same bytes may be sealed again, in the same place or a new one."""
    folder = os.path.realpath(given)
    if Path(releases_folder()).resolve().is_relative_to(folder):
        raise UsageError(f"{given} holds the place where seals are kept. Give the release a folder of its own.")
    entries = _declared(given, folder)
    files = _hashes(folder)
    if links := [path for path, digest in files.items() if digest == _NO_FILE]:
        raise UsageError(f"{given}: {links[0]} is a link or a special file, which can't be sealed. Put a copy there.")
    records = [{"name": e.name, "version": e.version, "target": e.target, "folder": folder} for e in entries]
    for entry in entries:
        _check_unsealed(entry, files)
    for entry, record in zip(entries, records, strict=True):
        if not _save_record(_seal_file(entry), record | {"files": files}, replace=False):
            _check_unsealed(entry, files)
            _save_record(_seal_file(entry), record | {"files": files}, replace=True)
    return [_entry(record | {"files": files}) for record in records]


def activate(name: str, version: str) -> ReaderEntry:
    """Make this version the one that later runs use."""
    known = [ReaderEntry(name, __version__)] if name in BUILT_IN_KINDS else sealed()
    entry = next((entry for entry in known if (entry.name, entry.version) == (name, version)), None)
    if entry is None:
        advice = f"Choose among: {', '.join(map(str, known))}; or seal" if known else "Seal"
        raise UsageError(f"there is no release {name}@{version}. {advice} it with `unabridged readers seal DIR`.")
    if entry.origin == "sealed":
        verify(entry)
    turn = max((record["turn"] for record in _activations()), default=0) + 1
    record = {"name": name, "version": version, "turn": turn}
    _save_record(Path(releases_folder()) / "active" / f"{name}.json", record, replace=True)
    return entry


def verify(entry: ReaderEntry) -> None:
    """Refuse a release whose files have changed since it was sealed."""
    files = _hashes(entry.folder)
    if digest_of(files) != entry.digest:
        changes = _differences(_load_record(_seal_file(entry), _SEAL)["files"], files)
        raise ReaderError(
            f"the release {entry} in {entry.folder} was altered after it was sealed: {changes}. {_WAY_OUT}"
        )


def _activations() -> list[dict[str, Any]]:
    records = [_load_record(path, _ACTIVE) for path in sorted(Path(releases_folder()).glob("active/*.json"))]
    return sorted(records, key=lambda record: -record["turn"])


def _declared(given: str, folder: str) -> list[ReaderEntry]:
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


def _check_unsealed(entry: ReaderEntry, files: dict[str, str]) -> None:
    if _seal_file(entry).exists() and (before := _load_record(_seal_file(entry), _SEAL)["files"]) != files:
        raise UsageError(
            f"{entry} is sealed already, with other bytes: {_differences(before, files)}. "
            "Give this release a new version."
        )


def _hashes(folder: str) -> dict[str, str]:
    try:
        return hashes_of(folder)
    except OSError as error:
        raise ReaderError(f"can't read {error.filename} of a release: {error.strerror}. {_WAY_OUT}") from error


def _seal_file(entry: ReaderEntry) -> Path:
    return Path(releases_folder()) / "sealed" / f"{entry}.json"


def _entry(record: dict[str, Any]) -> ReaderEntry:
    digest = digest_of(record["files"])
    return ReaderEntry(record["name"], record["version"], "sealed", record["target"], record["folder"], digest)


#: Stands in place of the hash of a link, a pipe or a device.
_NO_FILE = ""
#: Stands for a folder, since Python imports even an empty one as a package.
_FOLDER = "folder"
_NAMED = 3


def hashes_of(folder: str) -> dict[str, str]:
    """The hash of everything in a folder, by its path."""
    return dict(sorted(_walk(folder)))


def digest_of(hashes: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def _differences(sealed: Mapping[str, str], found: Mapping[str, str]) -> str:
    changed = sorted(path for path in {*sealed, *found} if sealed.get(path) != found.get(path))
    named = ", ".join(f"{path} {_fate(sealed.get(path), found.get(path))}" for path in changed[:_NAMED])
    return named + (f", and {len(changed) - _NAMED} more" if len(changed) > _NAMED else "")


def _fate(sealed: str | None, found: str | None) -> str:
    if found == _NO_FILE:
        return "is a link or a special file"
    return "was added" if sealed is None else "was removed" if found is None else "was changed"


def _walk(folder: str) -> Iterator[tuple[str, str]]:
    pending = [(folder, "")]
    while pending:
        inside, prefix = pending.pop()
        with os.scandir(inside) as items:
            for item in items:
                path = prefix + item.name
                if item.is_dir(follow_symlinks=False):
                    pending.append((item.path, path + "/"))
                    yield path, _FOLDER
                elif item.is_file(follow_symlinks=False):
                    with open(item.path, "rb") as file:
                        yield path, hashlib.file_digest(file, "sha256").hexdigest()
                else:
                    yield path, _NO_FILE


_FORMAT = 1


def _load_record(path: Path, fields: Mapping[str, type]) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}. Check its permissions.") from error
    except ValueError:
        record = None
    if isinstance(record, dict) and isinstance(record.get("format"), int):
        if record["format"] > _FORMAT:
            raise UsageError(f"{path} was written by a later version of unabridged. Upgrade this one.")
        if all(isinstance(record.get(name), kind) for name, kind in fields.items()):
            return record
    raise UsageError(f"{path} is damaged. Delete it, then seal or activate that release again.")


def _save_record(path: Path, record: Mapping[str, object], *, replace: bool) -> bool:
    """Write a record, and say whether it was written. Without `replace`, the first of several writers wins."""
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("w", encoding="utf-8") as file:
            json.dump({"format": _FORMAT, **record}, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        (os.replace if replace else os.link)(temporary, path)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            return False
        raise UsageError(f"can't write {path}: {error.strerror}. Make room, or set XDG_DATA_HOME.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    return True
