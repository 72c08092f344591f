"""A reader as the host knows it: from metadata, with none of its code."""

from dataclasses import dataclass
from typing import Literal

from unabridged.plugins.interface import GROUP


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    version: str
    origin: Literal["built-in", "installed", "sealed"] = "built-in"
    #: The entry point's "module:object".
    target: str = ""
    folder: str = ""
    #: Of a sealed release, the hash of all its files' names and hashes.
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def installed() -> list[Entry]:
    """The plug-ins on Python's path."""
    from importlib.metadata import entry_points

    return [
        Entry(point.name, point.dist.version, "installed", point.value, str(point.dist.locate_file("")))
        for point in entry_points(group=GROUP)
        if point.dist
    ]


def sealed_in(folder: str) -> list[Entry]:
    """The plug-ins that a release's folder declares."""
    from importlib.metadata import distributions

    return [
        Entry(point.name, found.version, "sealed", point.value, folder)
        for found in distributions(path=[folder])
        for point in found.entry_points.select(group=GROUP)
    ]
