"""Which files are served, the listing of a folder, and cursors into it."""

import base64
import os
import re
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from unabridged.coverage.tally import counted
from unabridged.errors import CursorError, InputError, UsageError
from unabridged.mcp import replies
from unabridged.render import phrases

_CURSOR = re.compile(r"([0-9]{1,12})-([0-9a-f]{8})-([0-9a-f]{1,16})-((?:[\w-]{4})*(?:[\w-]{2,3})?)", re.ASCII)


class ServedPath(NamedTuple):
    """A file or folder under a root."""

    real: Path  # with every link resolved
    shown: str  # a `path` that leads to it


class FileStat(NamedTuple):
    """A file's size, and its times in nanoseconds."""

    size: int
    modified: int
    changed: int


class Listing(NamedTuple):
    """The regular files of a folder, in the order of their names."""

    files: list[ServedPath]
    stats: list[FileStat]
    #: A line for what is left out, and for each folder that can't be listed.
    remarks: list[str]

    def only(self, is_wanted: Callable[[ServedPath, int], bool]) -> "Listing":
        """With the files that are wanted, by their path and size."""
        kept = [at for at, file in enumerate(self.files) if is_wanted(file, self.stats[at].size)]
        return Listing([self.files[at] for at in kept], [self.stats[at] for at in kept], self.remarks)


class Roots:
    """The folders that are served, but for the files whose real paths start with one of `withheld`."""

    def __init__(self, folders: Iterable[str], credentials: bool = False, withheld: tuple[str, ...] = ()) -> None:
        self._withheld = withheld
        self._credentials = credentials
        self.folders = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in folders]
        for folder in self.folders:
            if not os.path.isdir(folder):
                raise UsageError(f"{folder} is no folder. Name one with --root.")

    def __str__(self) -> str:
        return ", ".join(map(str, self.folders)) or "none"

    def resolve(self, path: str) -> ServedPath:
        """The served file or folder that `path` names. A relative one is tried under each root.

        The error for a path outside the roots does not tell whether it exists.
        """
        if not self.folders:
            raise InputError("no folder is served, only a store. Call `search`, or ask the user to add a --root.")
        try:
            places = [Path(os.path.realpath(folder / os.path.expanduser(path))) for folder in self.folders]
        except (ValueError, OSError) as error:
            raise InputError(f"{path!r} is no path. Give one under {self}.") from error
        if not (inside := list(filter(self._holds, places))):
            raise InputError(
                f"{path} is outside the folders that are served, or is a link that leads out of them. "
                f"Give a path under {self}, or ask the user to add a --root."
            )
        real = next(filter(os.path.exists, inside), None)
        if real is None:
            folder = next(filter(os.path.isdir, inside[0].parents), self.folders[0])
            folder = folder if self._holds(folder) else self.folders[0]
            raise InputError(f"{path}: there is no such file. Call `open` on {self._shown(folder)!r} for its files.")
        if not (os.path.isfile(real) or os.path.isdir(real)):
            raise InputError(f"{path} is a pipe, a socket or a device. Name a regular file or a folder.")
        return ServedPath(real, self._shown(real))

    def listing(self, place: ServedPath) -> Listing:
        """The files of a folder, or the one file. No link is followed.

        Files of credentials are counted but not named, since a name would invite a call.
        """
        from unabridged.find.files import files_under

        faults: list[OSError] = []
        left_out: list[Path] = []
        links: list[Path] = []
        listing = Listing([], [], [])
        walk = files_under(place.real, faults.append, None if self._credentials else left_out.append, links.append)
        for file in filter(self._holds, walk) if place.real.is_dir() else [place.real]:
            try:
                status = os.stat(file)
                listing.stats.append(FileStat(status.st_size, status.st_mtime_ns, status.st_ctime_ns))
                listing.files.append(ServedPath(file, self._shown(file)))
            except OSError as error:
                faults.append(error)
        if left_out:
            count = counted(len(left_out), "files")
            listing.remarks.append(f"{count} of credentials; the user can serve them with --credentials")
        if links:
            listing.remarks.append(f"{counted(len(links), 'links')} out of the folder, not followed")
        listing.remarks.extend(f"{self._shown(Path(fault.filename))}: {fault.strerror}" for fault in faults)
        return listing

    def _holds(self, real: Path) -> bool:
        return not str(real).startswith(self._withheld) and any(map(real.is_relative_to, self.folders))

    def _shown(self, path: Path) -> str:
        first = self.folders[0]
        return path.relative_to(first).as_posix() if path.is_relative_to(first) else str(path)


class Position(NamedTuple):
    """Where a reply starts: a file's index, and how many of its matches were given before."""

    file: int = 0
    skip: int = 0
    #: What has changed since the cursor was given.
    remarks: Sequence[str] = ()


class Cursors:
    """Makes and reads the cursors into one listing. They name a file, so they hold when other files come and go.

    A cursor has a match's number, a digest of its file's stat, the last time that any file before it changed, and
    the file's path. It is made of the stats from before the search, so a change during the search shows too.
    """

    def __init__(self, place: ServedPath, listing: Listing) -> None:
        self._folder = place.real
        self._files, self._stats = listing.files, listing.stats
        self._latest = list(accumulate((status.changed for status in self._stats), max, initial=0))

    def at(self, index: int, match: int = 0) -> str:
        path = base64.urlsafe_b64encode(os.fsencode(self._files[index].real.relative_to(self._folder)))
        return f"{match}-{self._digest(index)}-{self._latest[index]:x}-{path.decode().rstrip('=')}"

    def start(self, cursor: str) -> Position:
        if not cursor:
            return Position()
        if not (fields := _CURSOR.fullmatch(cursor)):
            raise CursorError(f"{cursor!r} is no cursor of this tool. Copy it from the last line of this tool's reply.")
        path = self._folder / os.fsdecode(base64.urlsafe_b64decode(fields[4] + "=="))
        index = bisect_left(self._files, path.parts, key=lambda file: file.real.parts)
        skip, remarks = int(fields[1]), []
        if index == len(self._files) or self._files[index].real != path:
            skip = 0
        elif skip and fields[2] != self._digest(index):
            skip, remarks = 0, [f"{self._files[index].shown} has changed, so its matches start again"]
        before = zip(self._files[:index], self._stats, strict=False)
        if behind := [file.shown for file, status in before if status.changed > int(fields[3], 16)]:
            names = replies.line(phrases.first_few(behind, ", "), 200)
            remarks.append(f"added or changed before the cursor, so call again without it for: {names}")
        return Position(index, skip, remarks)

    def _digest(self, index: int) -> str:
        return f"{zlib.crc32(repr(tuple(self._stats[index])).encode()):08x}"
