"""The server's side of each tool: checks the call's path, and hands the work to a worker, which opens the file."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from unabridged.cache.folder import BOUND_VARIABLE, CacheFolder
from unabridged.document.pictures import Rendering
from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.mcp import finding, overview, reading
from unabridged.mcp.finding import FileMatches, FindReply, Query
from unabridged.mcp.reading import ReadOptions
from unabridged.mcp.roots import Listing, Roots, ServedPath
from unabridged.model import Rectangle
from unabridged.render.view import View
from unabridged.workers.errors import (
    CancelledError,
    CrashedError,
    InvalidReplyError,
    OutOfMemoryError,
    OverdueError,
    WorkerError,
)
from unabridged.workers.pool import Pool
from unabridged.workers.sandbox import Access

T = TypeVar("T")

_WORKERS = 4
#: The share of the deadline after which `open` stops reading scans, and says what it has.
_SURVEY_SHARE = 0.4
#: The share of the deadline that one file may take in the search of a folder.
_FILE_SHARE = 0.5
_TRY_AGAIN = "Call again. If that fails too, the file is the cause: ask for another copy."
_ADVICE: dict[type[WorkerError], str] = {
    OverdueError: "Call again, since what is cached is not read twice; or `read` at one address; "
    "or ask the user for a longer --timeout.",
    OutOfMemoryError: "Try `read` at one address, or ask the user for a larger --memory.",
    CrashedError: _TRY_AGAIN,
    InvalidReplyError: _TRY_AGAIN,
}
_SLOW_PATTERN = "If it is the regular expression that is slow, simplify it: avoid repeats inside repeats."


def worker_pool(roots: Roots, options: ReadOptions) -> Pool:
    """A pool whose workers may read the roots and the approved plug-ins, and write the cache if it is in use."""
    cache = CacheFolder()
    is_caching = options.cache and not options.password and cache.bound and os.path.isabs(cache.path)
    variables = {"XDG_CACHE_HOME": os.path.dirname(cache.path), BOUND_VARIABLE: str(cache.bound if is_caching else 0)}
    readable = [*map(str, roots.folders), *map(os.path.abspath, options.config.folders if options.config else ())]
    access = Access(readable, [cache.path] if is_caching else [], variables)
    return Pool(_WORKERS, access, [finding.__name__, overview.__name__, "unabridged.find"])


class Service(NamedTuple):
    """What all calls share: the workers, the roots, how files are read, and each call's deadline and memory cap."""

    pool: Pool
    roots: Roots
    options: ReadOptions
    seconds: float
    memory_bytes: int


class ToolCall:
    """One call of a tool. All its steps share one deadline."""

    def __init__(self, service: Service) -> None:
        self.cancelled = threading.Event()
        self._service = service
        self._roots, self._options = service.roots, service.options
        self._deadline = time.monotonic() + service.seconds

    def open(self, path: str, cursor: str) -> str:
        place = self._roots.resolve(path)
        if place.real.is_dir():
            return self._run(place, partial(overview.of_folder, place, self._roots, cursor), str)
        drafts: list[str] = []
        work = partial(overview.of_file, place, self._options, cursor, self._service.seconds * _SURVEY_SHARE)
        try:
            return self._run(place, work, str, drafts.append)
        except (OverdueError, OutOfMemoryError):
            if not drafts:
                raise
            return drafts[-1]

    def read(self, path: str, at: str, cursor: str, max_chars: int, view: View) -> str:
        file = self._file(path)
        work = partial(reading.read, file, self._options, at or None, cursor or None, max_chars, view)
        return self._run(file, work, str)

    def view(self, path: str, at: str, picture: int, region: Rectangle) -> Rendering:
        file = self._file(path)
        work = partial(reading.view, file, self._options, at or None, picture or None, region)
        return self._run(file, work, Rendering)

    def find(self, path: str, text: str, regex: bool, cursor: str, view: View) -> str:
        place, query = self._roots.resolve(path), Query(text, regex, view)
        if place.real.is_dir():
            return self._find_in_folder(place, query, cursor)
        reply = FindReply(place, self._roots.listing(place), cursor)
        work = partial(finding.search, place, self._options, query, reply.start.skip)
        try:
            reply.add(0, place, self._run(place, work, FileMatches))
        except OverdueError as error:
            raise OverdueError(f"{error} {_SLOW_PATTERN}" if regex else str(error)) from error
        return reply.text()

    def _find_in_folder(self, folder: ServedPath, query: Query, cursor: str) -> str:
        listing = self._run(folder, partial(self._roots.listing, folder), Listing)
        reply = FindReply(folder, listing, cursor)
        first, skip, _ = reply.start
        share = self._service.seconds * _FILE_SHARE
        for index, file in enumerate(listing.files[first:], first):
            seconds = min(share, self._seconds_left())
            work = partial(finding.search, file, self._options, query, skip if index == first else 0)
            try:
                reply.add(index, file, self._run(None, work, FileMatches, seconds=seconds))
            except (UsageError, CancelledError):
                raise
            except UnabridgedError as error:
                if isinstance(error, OverdueError) and seconds < share:
                    reply.stopped_at = index
                    break
                reply.add_unsearched(f"{file.shown}: {str(error).removeprefix(f'{file.real}: ')}")
        return reply.text()

    def _file(self, path: str) -> ServedPath:
        file = self._roots.resolve(path)
        if file.real.is_dir():
            raise InputError(f"{path} is a folder. Call `open` on it for its files, and name one of them.")
        return file

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _run(
        self,
        place: ServedPath | None,
        work: Callable[[], T | Iterator[T]],
        returns: type[T],
        progress: Callable[[T], None] = lambda _: None,
        seconds: float = math.inf,
    ) -> T:
        """Do `work` in a worker, in the time that is left. With a `place`, a failure names it and the next step."""
        seconds, memory = min(seconds, self._seconds_left()), self._service.memory_bytes
        try:
            return self._service.pool.call(
                work, returns, seconds=seconds, memory_bytes=memory, cancelled=self.cancelled, progress=progress
            )
        except WorkerError as error:
            if place is None:
                raise
            raise type(error)(f"{place.shown}: {error}. {_ADVICE.get(type(error), '')}") from error
