"""Every reader that there is, and how it stands."""

from dataclasses import dataclass

from unabridged.plugins import releases
from unabridged.plugins.config import Config
from unabridged.plugins.discovery import available, unverified_roster
from unabridged.plugins.entry import Entry
from unabridged.plugins.interface import ReaderError
from unabridged.readers.registry import BUILT_IN_KINDS


@dataclass(frozen=True, slots=True)
class Listed:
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


def listing(config: Config) -> list[Listed]:
    roster = unverified_roster(config)
    places = {entry: place for place, entry in enumerate(roster.order, 1)}
    return [
        Listed(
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


def _fault(entry: Entry) -> str | None:
    try:
        if entry.origin == "sealed":
            releases.verify(entry)
    except ReaderError as error:
        return str(error)
    return None
