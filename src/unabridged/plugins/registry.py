"""The roster of approved readers, built in or not, and how it chooses one for a file.

It is made from the config, the sealed releases and the installed plug-ins. None of them is imported until a file is
offered to it.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from unabridged.document.document import Document, open_document
from unabridged.document.opening import Opened, ReaderChoice, check_readable
from unabridged.errors import UnsupportedError, UsageError
from unabridged.options import Options
from unabridged.plugins import releases
from unabridged.plugins.config import BUILT_IN, Config, load_config, split_choice
from unabridged.plugins.entry import ReaderEntry, installed
from unabridged.plugins.interface import Decline, ReaderError
from unabridged.readers.registry import BUILT_IN_KINDS, as_read_by, config_file, usual_reader
from unabridged.source import Input
from unabridged.version import __version__


@dataclass(frozen=True, slots=True)
class Roster:
    """The approved readers. It holds names, versions and hashes, and no code, so it can be sent to any process."""

    #: The approved readers, the preferred first.
    order: tuple[ReaderEntry, ...]
    #: Their other versions, which read only when they are named.
    spares: tuple[ReaderEntry, ...] = ()

    @property
    def fingerprint(self) -> str:
        """A hash that changes when a reader, a version or the order does."""
        return hashlib.sha256(" ".join(f"{entry}:{entry.digest}" for entry in self.order).encode()).hexdigest()

    @property
    def folders(self) -> tuple[str, ...]:
        """What a confined worker must be able to read, beside Python's own path."""
        places = (place for entry in (*self.order, *self.spares) for place in (entry.folder, entry.editable))
        return tuple(dict.fromkeys(filter(None, places)))

    def alternatives(self, kind: str) -> tuple[str, ...]:
        """The readers that may take a kind, in order. Only its code tells what a plug-in takes, so all are named."""
        return tuple(
            entry.name for entry in self.order if entry.origin != "built-in" or kind in BUILT_IN_KINDS[entry.name]
        )

    def find(self, choice: str) -> ReaderEntry:
        """The reader that NAME or NAME@VERSION stands for."""
        name, version = split_choice(choice)
        for entry in (*self.order, *self.spares):
            if entry.name == name and version in ("", entry.version):
                return entry
        there = ", ".join(map(str, (*self.order, *self.spares)))
        raise UsageError(f"there is no approved reader {choice}. Choose one of: {there}.")

    def candidates(self, pinned: str | None) -> Sequence[ReaderEntry]:
        """The readers that a file is offered to, in order."""
        return self.order if pinned is None else [self.find(pinned)]

    def open(self, file: Input, name: str, options: Options, pinned: str | None = None) -> tuple[str, str, Document]:
        """The reader's name and version, and the lazy document, which uses no cache. A plug-in runs in this process."""
        document = open_document(file, options._replace(cache=False), name=name, readers=self.choice(pinned))
        return *document.session.reader, document

    def choice(self, pinned: str | None = None) -> ReaderChoice:
        """How `open_document` is to choose among these readers. With `pinned`, the file goes to that one alone."""
        built_in = [entry.name for entry in self.order if entry.origin == "built-in"]
        is_default = pinned is None and built_in == list(BUILT_IN_KINDS)
        key = "" if is_default else f" {pinned} {','.join(built_in)} "
        return ReaderChoice(partial(_for_file, self.candidates(pinned), pinned is not None), self._for_attachment, key)

    def _for_attachment(self, opened: Opened) -> Opened:
        """Assign an attachment its reader. It is always built in, since a file's record names one reader."""
        for entry in self.order:
            if entry.origin == "built-in" and (taken := _offer(entry, opened)):
                return taken
        raise _refusal(opened, (), None)


def _for_file(entries: Sequence[ReaderEntry], is_pinned: bool, opened: Opened) -> Opened:
    """The file as the first reader that takes it reads it."""
    declines = []
    for entry in entries:
        try:
            if taken := _offer(entry, opened):
                return taken._replace(reader=(entry.name, entry.version))
        except Decline as decline:
            declines.append(f"the reader {entry} declined it ({str(decline) or 'with no reason'})")
    raise _refusal(opened, declines, entries[0] if is_pinned else None)


def _offer(entry: ReaderEntry, opened: Opened) -> Opened | None:
    """The file as this reader reads it, or None if it does not take such files."""
    if entry.origin != "built-in":
        from unabridged.plugins.loading import offer

        return offer(entry, opened)
    _check_version(entry)
    if opened.kind.name not in BUILT_IN_KINDS[entry.name]:
        return None
    return check_readable(opened._replace(kind=as_read_by(entry.name, opened.kind)))


def _check_version(entry: ReaderEntry) -> None:
    if entry.version != __version__:
        raise ReaderError(
            f"the run asks for the reader {entry}, and this worker has unabridged {__version__}. "
            "Install the same version on every machine."
        )


def _refusal(opened: Opened, declines: Sequence[str], pinned: ReaderEntry | None) -> UnsupportedError:
    """The error for a file that no reader took."""
    if pinned:
        cause = declines[0] if declines else f"the reader {pinned} declined it (it is {opened.kind.description})"
        return UnsupportedError(f"{cause}, and a named reader is never replaced. Name another, or leave out --reader.")
    if declines:
        return UnsupportedError(f"{', '.join(declines)}, and no other takes it. Approve another in the config.")
    check_readable(opened)
    return UnsupportedError(
        f"this is {opened.kind.description}, which no approved reader takes. "
        f'Add "{usual_reader(opened.kind)}" to `readers` in the config.'
    )


_BUILT_IN_ENTRIES = [ReaderEntry(name, __version__) for name in BUILT_IN_KINDS]


#: A config or its path, or a roster that was made from one.
ConfigLike = Config | Roster | str | os.PathLike[str]


def roster(config: ConfigLike | None = None, pinned: str | None = None) -> Roster:
    """The approved readers. It refuses one that is missing or altered, and a `pinned` one that is not among them."""
    if isinstance(config, Roster):
        return config
    if not isinstance(config, Config | str | os.PathLike | None):
        raise UsageError(f"`config` is a path, a Config or None, not {type(config).__name__}.")
    config = config if isinstance(config, Config) else load_config(config)
    made = unverified_roster(config)
    if pinned is not None:
        _check_approved(split_choice(pinned)[0], made, config)
    for entry in made.candidates(pinned):
        if entry.origin == "sealed":
            releases.verify(entry)
    return made


def unverified_roster(config: Config) -> Roster:
    """The roster, without checking the releases' seals."""
    active = releases.active()
    choices = _spelt_out(config.readers or (*active, BUILT_IN))
    known = (
        available() if any(split_choice(choice)[0] not in BUILT_IN_KINDS for choice in choices) else _BUILT_IN_ENTRIES
    )
    order = [_resolved(choice, known, active, config) for choice in choices]
    # A version in the config approves that version alone.
    spares = [entry for entry in known if entry.name in choices and entry not in order]
    return Roster(tuple(order), tuple(spares))


def available() -> list[ReaderEntry]:
    """All readers, approved or not. No plug-in passes for one of ours, nor an installed one for a sealed one."""
    sealed = releases.sealed()
    taken = set(map(str, sealed))
    return [
        *_BUILT_IN_ENTRIES,
        *sealed,
        *(entry for entry in installed() if entry.name not in BUILT_IN_KINDS and str(entry) not in taken),
    ]


def _spelt_out(choices: Sequence[str]) -> list[str]:
    """The choices, with "built-in" replaced by the readers that it stands for."""
    named = {split_choice(choice)[0] for choice in choices}
    rest = [name for name in BUILT_IN_KINDS if name not in named]
    return [each for choice in choices for each in (rest if choice == BUILT_IN else [choice])]


def _resolved(choice: str, known: Sequence[ReaderEntry], active: dict[str, str], config: Config) -> ReaderEntry:
    name, version = split_choice(choice)
    if not version and name not in BUILT_IN_KINDS:
        version = active.get(name, "")
    named = [entry for entry in known if entry.name == name]
    found = [entry for entry in named if (entry.version == version if version else entry.origin != "sealed")]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{len(found)} installed packages have a reader named {name}. Uninstall all but one.")
    if named and not version:
        raise UsageError(
            f"no release of the reader {name} is active. Run `unabridged readers activate {name} {named[-1].version}`."
        )
    where = f"{config.path}: " if config.readers and config.path else ""
    there = ", ".join(map(str, available()))
    wanted = f"{name}@{version}" if version else name
    raise UsageError(f"{where}there is no reader {wanted}. Install or seal it, or choose among: {there}.")


def _check_approved(name: str, made: Roster, config: Config) -> None:
    if all(entry.name != name for entry in made.order) and any(entry.name == name for entry in available()):
        raise UsageError(
            f'the reader {name} is not approved. Add "{name}" to `readers` in {config.path or config_file()}, '
            f"or choose one of: {', '.join(map(str, made.order))}."
        )


@dataclass(frozen=True, slots=True)
class ListedReader:
    """A line of `unabridged readers`."""

    name: str
    version: str
    origin: str
    #: Its place in the order of preference, counted from 1.
    order: int | None
    approved: bool
    #: None for a plug-in, whose code alone can tell.
    kinds: list[str] | None
    folder: str | None
    #: Why a sealed release would be refused.
    fault: str | None


def listing(config: Config) -> list[ListedReader]:
    """Every reader that there is, the approved ones first."""
    roster = unverified_roster(config)
    places = {entry: place for place, entry in enumerate(roster.order, 1)}
    return [
        ListedReader(
            entry.name,
            entry.version,
            entry.origin,
            places.get(entry),
            entry in places or entry in roster.spares,
            BUILT_IN_KINDS.get(entry.name),
            entry.folder or None,
            _fault(entry),
        )
        for entry in dict.fromkeys([*roster.order, *available()])
    ]


def _fault(entry: ReaderEntry) -> str | None:
    try:
        if entry.origin == "sealed":
            releases.verify(entry)
    except ReaderError as error:
        return str(error)
    return None
