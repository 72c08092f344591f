"""Finds the host's readers on a worker's machine, so that one that is missing there is never blamed on a file."""

from dataclasses import replace

from unabridged.errors import UnabridgedError
from unabridged.ingest.cluster.errors import ClusterError
from unabridged.plugins import Roster, releases
from unabridged.plugins.entry import Entry, installed


def as_found_here(readers: Roster, pinned: str | None) -> Roster:
    """The readers that a job may use, with this machine's folders."""
    wanted = readers.order if pinned is None else (readers.find(pinned),)
    found = {entry: _here(entry) for entry in wanted}
    order, spares = (tuple(found.get(entry, entry) for entry in some) for some in (readers.order, readers.spares))
    return replace(readers, order=order, spares=spares)


def _here(entry: Entry) -> Entry:
    if entry.origin == "built-in":
        return entry
    known = installed() if entry.origin == "installed" else releases.sealed()
    same = next((other for other in known if replace(other, folder=entry.folder) == entry), None)
    if entry.origin == "installed":
        if same is None:
            raise ClusterError(f"it lacks the reader {entry}. Install that version there.")
        return same
    try:
        releases.verify(same or entry)
    except (UnabridgedError, OSError) as error:
        raise ClusterError(
            f"it has no unaltered copy of the release {entry}. Copy it to {entry.folder} there, or seal a copy there."
        ) from error
    return same or entry
