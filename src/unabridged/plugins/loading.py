"""Finds a reader on this machine, and in a worker imports it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from unabridged.errors import UnabridgedError
from unabridged.kinds import KINDS
from unabridged.plugins import tree
from unabridged.plugins.entry import Entry, installed
from unabridged.plugins.interface import GROUP, INTERFACE, Format, Reader, ReaderError

#: By name, since two versions of a package can't be imported at once.
_loaded: dict[str, tuple[Entry, Reader]] = {}


def locate(entry: Entry) -> Entry:
    """The same reader and version on this machine. Nothing is imported."""
    if entry.origin == "installed":
        found = [local for local in installed() if local.name == entry.name]
        if [local.version for local in found] == [entry.version]:
            return found[0]
        raise ReaderError(
            f"the run asks for the reader {entry}, and this worker has {', '.join(map(str, found)) or 'none'}. "
            "Install the same version on every machine."
        )
    try:
        digest = tree.digest_of(tree.hashes_of(entry.folder))
    except OSError as error:
        raise ReaderError(
            f"this worker can't read the release {entry} at {error.filename}: {error.strerror}. "
            "Put the same folder at the same path on every machine."
        ) from error
    if digest != entry.digest:
        raise ReaderError(
            f"the release {entry} in {entry.folder} was altered after it was sealed. "
            "Restore it, or activate another version."
        )
    return entry


def load(entry: Entry) -> Reader:
    if (known := _loaded.get(entry.name)) and known[0] == entry:
        return known[1]
    local = locate(entry)
    point = EntryPoint(local.name, local.target, GROUP)
    _loaded.pop(entry.name, None)
    if known and known[0].origin == "sealed":
        _forget(known[0].folder)
    with blamed_on(entry):
        if entry.origin == "sealed":
            _import_sealed(entry)
        elif os.path.exists(entry.editable) and entry.package not in sys.modules:
            _import_editable(entry)
        reader = _checked(point.load(), entry)
    _loaded[entry.name] = entry, reader
    return reader


@contextmanager
def blamed_on(entry: Entry, *passing: type[Exception]) -> Iterator[None]:
    """Around a plug-in's code. What it does not foresee is its own fault, and never the file's."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (UnabridgedError, MemoryError, *passing)):
            raise
        raise broken(entry, f"crashed ({type(error).__name__}: {error})") from error


def broken(entry: Entry, deed: str) -> ReaderError:
    return ReaderError(f"the reader {entry} {deed}. Tell its author, or name another with --reader.")


def _import_sealed(entry: Entry) -> None:
    """The package comes from the release, whatever is installed. Its folder comes last for all else."""
    sys.dont_write_bytecode = True  # for good, since the plug-in may import more as it reads
    if entry.folder not in sys.path:
        sys.path.append(entry.folder)
    _import(entry, PathFinder.find_spec(entry.package, [entry.folder]))


def _import_editable(entry: Entry) -> None:
    """A confined worker may not list the project's folder, as the usual search would."""
    file = os.path.join(entry.editable, "__init__.py") if os.path.isdir(entry.editable) else entry.editable
    _import(entry, spec_from_file_location(entry.package, file))


def _import(entry: Entry, spec: ModuleSpec | None) -> None:
    if spec is None or spec.loader is None or entry.package == __name__.partition(".")[0]:
        raise broken(entry, f"has no module or regular package {entry.package} of its own")
    for name in [name for name in sys.modules if name.partition(".")[0] == entry.package]:
        del sys.modules[name]
    sys.modules[entry.package] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[entry.package]
        raise


def _forget(folder: str) -> None:
    sys.path[:] = [place for place in sys.path if place != folder]
    for name, module in list(sys.modules.items()):
        if (file := getattr(module, "__dict__", {}).get("__file__")) and Path(file).is_relative_to(folder):
            del sys.modules[name]


def _checked(reader: object, entry: Entry) -> Reader:
    if not isinstance(reader, Reader):
        raise broken(entry, "has an entry point that names no unabridged.plugins.Reader")
    if reader.interface != INTERFACE:
        raise broken(entry, f"is written for interface {reader.interface}, and this version has {INTERFACE}")
    if (reader.name, reader.version) != (entry.name, entry.version):
        raise broken(entry, f"calls itself {reader.name}@{reader.version}, unlike its package's metadata")
    if isinstance(reader.kinds, str) or not KINDS.keys() >= set(reader.kinds):
        raise broken(entry, f"takes {reader.kinds!r}, which is no list of known kinds")
    if not all(isinstance(each, Format) and not isinstance(each.suffixes, str) for each in reader.formats):
        raise broken(entry, "has a format that is no Format with a list of suffixes")
    if ours := KINDS.keys() & {each.name for each in reader.formats}:
        raise broken(entry, f"declares the known kind {min(ours)} as a format, and not among its kinds")
    return reader
