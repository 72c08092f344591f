"""Imports a plug-in, runs it on a file, checks what it yields, and picks the census that judges it."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain, islice
from pathlib import Path

from unabridged.coverage.census import Census, survey
from unabridged.coverage.tally import of_stream
from unabridged.document.opening import Opened, PluginContents
from unabridged.errors import UnabridgedError
from unabridged.kinds import KINDS, TEXT_KINDS, Kind, by_suffix, media_type_of
from unabridged.model import Block, Contents, Gap, PartKind, PartPlan, Reason, descend
from unabridged.plugins.entry import ReaderEntry, installed
from unabridged.plugins.interface import GROUP, INTERFACE, Decline, File, Format, Reader, ReaderError
from unabridged.plugins.releases import digest_of, hashes_of
from unabridged.source import Source

#: By name, since two versions of a package can't be imported at once.
_loaded: dict[str, tuple[ReaderEntry, Reader]] = {}
_LOADING = threading.RLock()


def locate(entry: ReaderEntry) -> ReaderEntry:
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
        digest = digest_of(hashes_of(entry.folder))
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


def load(entry: ReaderEntry) -> Reader:
    """Import a plug-in, once, and check what it declares."""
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
def blamed_on(entry: ReaderEntry, *passing: type[Exception]) -> Iterator[None]:
    """Goes around a plug-in's code, and reports what that does not foresee as its own fault, not the file's."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (UnabridgedError, MemoryError, *passing)):
            raise
        raise broken(entry, f"crashed ({type(error).__name__}: {error})") from error


def broken(entry: ReaderEntry, deed: str) -> ReaderError:
    """The error for a plug-in that misbehaves."""
    return ReaderError(f"the reader {entry} {deed}. Tell its author, or name another with --reader.")


def _import_sealed(entry: ReaderEntry) -> None:
    """Import the package from its release, whatever is installed. For all else, its folder comes last."""
    sys.dont_write_bytecode = True  # for good, since the plug-in may import more as it reads
    if entry.folder not in sys.path:
        sys.path.append(entry.folder)
    _import(entry, PathFinder.find_spec(entry.package, [entry.folder]))


def _import_editable(entry: ReaderEntry) -> None:
    """Import the package from its file, since a confined worker may not list the project's folder."""
    file = os.path.join(entry.editable, "__init__.py") if os.path.isdir(entry.editable) else entry.editable
    _import(entry, spec_from_file_location(entry.package, file))


def _import(entry: ReaderEntry, spec: ModuleSpec | None) -> None:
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


def _checked(reader: object, entry: ReaderEntry) -> Reader:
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


#: What a format that we don't know is taken for.
_CARRIERS = frozenset({*(kind.name for kind in TEXT_KINDS), "zip", "tar", "gzip", "ole", "sqlite", "binary"})


def offer(entry: ReaderEntry, opened: Opened) -> Opened | None:
    """The file as the plug-in reads it, or None if it does not take such files. It may raise `Decline`."""
    with _LOADING:
        reader = load(entry)
    if new := _format_of(reader, opened):
        kind, media_type = Kind(new.name, new.description, " ".join(new.suffixes)), new.media_type
    elif opened.kind.name in reader.kinds:
        kind, media_type = opened.kind, media_type_of(opened.kind.name)
    else:
        return None
    file = File(opened.plain, kind.name)
    census = partial(_our_census, opened.plain, kind) if kind.census else partial(_its_census, entry, reader, file)
    plugin = PluginContents(_contents(entry, reader, file), census, media_type)
    return opened._replace(kind=kind, notices=[] if new else opened.notices, plugin=plugin)


def _format_of(reader: Reader, opened: Opened) -> Format | None:
    """The plug-in's own format that the file has.

    A kind that we know stays that kind, so that no plug-in puts its own count in the place of ours.
    """
    suffix = opened.stored.suffix
    if opened.is_forced or opened.kind.name not in _CARRIERS or by_suffix(suffix) not in (None, KINDS["text"]):
        return None
    return next((each for each in reader.formats if suffix in (s.lower().lstrip(".") for s in each.suffixes)), None)


def _our_census(source: Source, kind: Kind) -> Census:
    census = survey(source, kind)
    said = "A plug-in read the file, and all its parts are set against our census as one. Beside our own reader:"
    return census._replace(independence=f"{said} {census.independence}")


def _its_census(entry: ReaderEntry, reader: Reader, file: File) -> Census:
    if not (count := reader.count):
        return Census({}, f"There is no census of this format, and the reader {entry} has no count: nothing is proved.")

    def texts() -> Iterator[str]:
        with blamed_on(entry):
            yield from count.texts(file)

    said = f"The reader {entry} made its own count, which unabridged can't check. It says: {count.independence}"
    return Census({"text": lambda: of_stream(texts(), texts)}, said)


def _contents(entry: ReaderEntry, reader: Reader, file: File) -> Contents:
    with blamed_on(entry, Decline):
        made = reader.read(file)
        contents = made if isinstance(made, Contents) else _one_body(made, partial(reader.read, file))
        plans = list(contents.parts) or [PartPlan("body", PartKind.BODY, tuple)]
        if len({plan.name for plan in plans if plan.name and plan.kind is not PartKind.ATTACHMENT}) < len(plans):
            raise broken(entry, "planned a part that is an attachment, or has no name of its own")

    def read(plan: PartPlan) -> Iterator[Block]:
        with blamed_on(entry):
            for block in plan.read():
                _check(entry, block)
                yield block
        if plan is plans[-1]:
            yield from map(replace, file._remarks)

    return contents._replace(parts=[plan._replace(read=partial(read, plan), sources=()) for plan in plans])


def _one_body(blocks: Iterable[Block], again: Callable[[], Iterable[Block] | Contents]) -> Contents:
    """Contents with the blocks as their one part.

    A generator can decline only once it runs, so its first block is taken now, and kept for the first reading.
    """
    rest = iter(blocks)
    started = [chain(list(islice(rest, 1)), rest)]

    def read() -> Iterable[Block]:
        made = started.pop() if started else again()
        if isinstance(made, Contents):
            raise TypeError("it gave blocks at first, and then parts")
        return made

    return Contents([PartPlan("body", PartKind.BODY, read)])


def _check(entry: ReaderEntry, outermost: Block) -> None:
    for block in descend([outermost]):
        if not isinstance(block, Block) or type(block).__module__ != Block.__module__:
            raise broken(entry, f"yielded a {type(block).__name__}, which is no block of unabridged.model")
        if isinstance(block, Gap) and (block.omission.reason == Reason.POLICY or block.omission.count < 0):
            raise broken(entry, "yielded a gap that excuses its loss as policy, or has a negative count")
