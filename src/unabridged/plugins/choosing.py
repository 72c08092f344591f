"""The roster: made by the host, and used by a worker to find the reader for a file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from unabridged.document.document import Document, open_document
from unabridged.document.opening import Opened, ReaderChoice, check_readable
from unabridged.errors import UnsupportedError, UsageError
from unabridged.options import Options
from unabridged.plugins.config import split_choice
from unabridged.plugins.entry import Entry
from unabridged.plugins.interface import Decline, ReaderError
from unabridged.readers.registry import BUILT_IN_KINDS, as_read_by, usual_reader
from unabridged.source import Input
from unabridged.version import __version__


@dataclass(frozen=True, slots=True)
class Roster:
    """It holds names, versions and hashes, and no code, so it can be sent to any process."""

    #: The approved readers, the preferred first.
    order: tuple[Entry, ...]
    #: Their other versions, which read only when they are named.
    spares: tuple[Entry, ...] = ()

    @property
    def fingerprint(self) -> str:
        """It changes when a reader, a version or the order does."""
        return hashlib.sha256(" ".join(f"{entry}:{entry.digest}" for entry in self.order).encode()).hexdigest()

    @property
    def folders(self) -> tuple[str, ...]:
        """What a worker must be able to read, beside Python's own path."""
        places = (place for entry in (*self.order, *self.spares) for place in (entry.folder, entry.editable))
        return tuple(dict.fromkeys(filter(None, places)))

    def alternatives(self, kind: str) -> tuple[str, ...]:
        """The readers that may take a kind, in order. Only its code tells what a plug-in takes, so all are named."""
        return tuple(
            entry.name for entry in self.order if entry.origin != "built-in" or kind in BUILT_IN_KINDS[entry.name]
        )

    def find(self, choice: str) -> Entry:
        """The reader that NAME or NAME@VERSION stands for."""
        name, version = split_choice(choice)
        for entry in (*self.order, *self.spares):
            if entry.name == name and version in ("", entry.version):
                return entry
        there = ", ".join(map(str, (*self.order, *self.spares)))
        raise UsageError(f"there is no approved reader {choice}. Choose one of: {there}.")

    def open(self, file: Input, name: str, options: Options, pinned: str | None = None) -> tuple[str, str, Document]:
        """The reader's name and version, and the lazy document, which uses no cache. A plug-in runs in this process."""
        document = open_document(file, options._replace(cache=False), name=name, readers=self.choice(pinned))
        return *document.session.reader, document

    def choice(self, pinned: str | None = None) -> ReaderChoice:
        """How `open_document` is to choose among these readers. With `pinned`, the file goes to that one alone."""
        built_in = [entry.name for entry in self.order if entry.origin == "built-in"]
        is_default = pinned is None and built_in == list(BUILT_IN_KINDS)
        key = "" if is_default else f" {pinned} {','.join(built_in)} "
        return ReaderChoice(partial(_for_file, candidates(self, pinned), pinned is not None), self._for_attachment, key)

    def _for_attachment(self, opened: Opened) -> Opened:
        """Only our own readers read attachments, since a file's record names one reader and version."""
        for entry in self.order:
            if entry.origin == "built-in" and (taken := _offer(entry, opened)):
                return taken
        raise _refusal(opened, (), None)


def candidates(roster: Roster, pinned: str | None) -> Sequence[Entry]:
    """The readers that a file is offered to, in order."""
    return roster.order if pinned is None else [roster.find(pinned)]


def _for_file(entries: Sequence[Entry], is_pinned: bool, opened: Opened) -> Opened:
    """The file as the first reader that takes it reads it."""
    declines = []
    for entry in entries:
        try:
            if taken := _offer(entry, opened):
                return taken._replace(reader=(entry.name, entry.version))
        except Decline as decline:
            declines.append(f"the reader {entry} declined it ({str(decline) or 'with no reason'})")
    raise _refusal(opened, declines, entries[0] if is_pinned else None)


def _offer(entry: Entry, opened: Opened) -> Opened | None:
    """The file as this reader reads it, or None if it does not take such files."""
    if entry.origin != "built-in":
        from unabridged.plugins.adapter import offer

        return offer(entry, opened)
    _check_version(entry)
    if opened.kind.name not in BUILT_IN_KINDS[entry.name]:
        return None
    return check_readable(opened._replace(kind=as_read_by(entry.name, opened.kind)))


def _check_version(entry: Entry) -> None:
    if entry.version != __version__:
        raise ReaderError(
            f"the run asks for the reader {entry}, and this worker has unabridged {__version__}. "
            "Install the same version on every machine."
        )


def _refusal(opened: Opened, declines: Sequence[str], pinned: Entry | None) -> UnsupportedError:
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
