"""Cursors into a folder. They name a file, not its index, so they hold when other files come and go."""

import base64
import os
import re
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from unabridged.errors import CursorError
from unabridged.mcp import replies
from unabridged.mcp.roots import Listing, ServedPath
from unabridged.render import phrases

_CURSOR = re.compile(r"([0-9]{1,12})-([0-9a-f]{8})-([0-9a-f]{1,16})-((?:[\w-]{4})*(?:[\w-]{2,3})?)", re.ASCII)


class Start(NamedTuple):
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

    def start(self, cursor: str) -> Start:
        if not cursor:
            return Start()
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
        return Start(index, skip, remarks)

    def _digest(self, index: int) -> str:
        return f"{zlib.crc32(repr(tuple(self._stats[index])).encode()):08x}"
