"""What is known of a reader from its package's metadata, without importing it."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from unabridged.plugins.interface import GROUP


@dataclass(frozen=True, slots=True)
class ReaderEntry:
    """A reader's name and version, and where its code is."""

    name: str
    version: str
    origin: Literal["built-in", "installed", "sealed"] = "built-in"
    #: The entry point's "module:object".
    target: str = ""
    folder: str = ""
    #: Of a sealed release, the hash of all its files' names and hashes.
    digest: str = ""
    #: After `pip install -e`, the module's file or the package's folder, which lies outside `folder`.
    editable: str = ""

    @property
    def package(self) -> str:
        return re.split(r"[.:\s]", self.target)[0]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def installed() -> list[ReaderEntry]:
    """The plug-ins on Python's path."""
    from importlib.metadata import entry_points

    entries = []
    for point in entry_points(group=GROUP):
        if point.dist:
            folder = os.path.abspath(str(point.dist.locate_file("")))
            entry = ReaderEntry(point.name, point.dist.version, "installed", point.value, folder)
            entries.append(replace(entry, editable=_code_outside(folder, entry.package)))
    return entries


def sealed_in(folder: str) -> list[ReaderEntry]:
    """The plug-ins that a release's folder declares."""
    from importlib.metadata import distributions

    return [
        ReaderEntry(point.name, found.version, "sealed", point.value, folder)
        for found in distributions(path=[folder])
        for point in found.entry_points.select(group=GROUP)
    ]


def _code_outside(folder: str, package: str) -> str:
    from importlib.util import find_spec

    spec = find_spec(package) if package.isidentifier() else None  # for a name without dots, this imports nothing
    if not (spec and spec.origin and spec.has_location) or Path(spec.origin).is_relative_to(folder):
        return ""
    return os.path.dirname(spec.origin) if spec.submodule_search_locations else spec.origin
