"""The server's side of each tool: checks the call's path, and hands the work to a worker, which opens the file."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, Self, TypeVar

from unabridged.cache.folder import BOUND_VARIABLE, CacheFolder
from unabridged.document.pictures import Rendering
from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.mcp import finding, overview, reading, replies
from unabridged.mcp.finding import FileMatches, FindReply, Query
from unabridged.mcp.reading import ReadOptions, version_of
from unabridged.mcp.roots import Listing, Roots, ServedPath
from unabridged.model import Rectangle
from unabridged.render.view import View
from unabridged.workers.background import Background, Work
from unabridged.workers.errors import (
    CancelledError,
    CrashedError,
    InvalidReplyError,
    OutOfMemoryError,
    OverdueError,
    UnfinishedError,
    WorkerError,
)
from unabridged.workers.pool import Deadline, Pool
from unabridged.workers.sandbox import Access

T = TypeVar("T")

_WORKERS, _SPARE_WORKERS = 4, 2
#: How many files may be read on after their calls' deadlines, and for how long.
_BACKGROUND_FILES, _BACKGROUND_SECONDS = 3, 1800
#: The share of the deadline after which `open` stops reading scans, and says what it has.
_SURVEY_SHARE = 0.4
#: The share of the deadline that one file may take in the search of a folder.
_FILE_SHARE = 0.5
_TRY_AGAIN = "Call again. If that fails too, the file is the cause: ask for another copy."
_ADVICE: dict[type[WorkerError], str] = {
    UnfinishedError: "It is still being read, in the background. Call again: that call waits for the same reading.",
    OverdueError: "It was stopped. Try `read` at one address, or ask the user for a longer --timeout.",
    OutOfMemoryError: "Try `read` at one address, or ask the user for a larger --memory.",
    CrashedError: _TRY_AGAIN,
    InvalidReplyError: _TRY_AGAIN,
}
_GOING_ON = "It is still being read, in the background: a later call gives the rest."
_SLOW_PATTERN = "If it is the regular expression that is slow, simplify it: avoid repeats inside repeats."


def _is_caching(options: ReadOptions) -> bool:
    cache = CacheFolder()
    return bool(options.cache and not options.password and cache.bound and os.path.isabs(cache.path))


def worker_pool(roots: Roots, options: ReadOptions) -> Pool:
    """A pool whose workers may read the roots and the approved plug-ins, and write the cache if it is in use."""
    cache, is_caching = CacheFolder(), _is_caching(options)
    variables = {"XDG_CACHE_HOME": os.path.dirname(cache.path), BOUND_VARIABLE: str(cache.bound if is_caching else 0)}
    readable = [*map(str, roots.folders), *map(os.path.abspath, options.config.folders if options.config else ())]
    access = Access(readable, [cache.path] if is_caching else [], variables)
    return Pool(_WORKERS, access, [finding.__name__, overview.__name__, "unabridged.find"], _SPARE_WORKERS)


class Service(NamedTuple):
    """What all calls share: the workers, the roots, how files are read, and each call's deadline and memory cap."""

    pool: Pool
    roots: Roots
    options: ReadOptions
    seconds: float
    memory_bytes: int
    background: Background

    @classmethod
    def of(cls, pool: Pool, roots: Roots, options: ReadOptions, seconds: float, memory_bytes: int) -> Self:
        files = _BACKGROUND_FILES if _is_caching(options) else 0
        return cls(
            pool, roots, options, seconds, memory_bytes, Background(pool, files, _BACKGROUND_SECONDS, memory_bytes)
        )


class ToolCall:
    """One call of a tool. All its steps share one deadline."""

    def __init__(self, service: Service) -> None:
        self.cancelled = threading.Event()
        self._service = service
        self._roots, self._options = service.roots, service.options
        self._deadline = Deadline(service.seconds)

    def open(self, path: str, cursor: str) -> str:
        place = self._roots.resolve(path)
        if place.real.is_dir():
            return self._call(place.shown, partial(overview.of_folder, place, self._roots, cursor), str)
        drafts: list[str] = []
        answer = partial(overview.of_file, place, self._options, cursor, self._service.seconds * _SURVEY_SHARE)
        try:
            return self._run(place, self._looking(place, ("open", cursor), answer, str), drafts.append)
        except (OverdueError, OutOfMemoryError) as error:
            if not drafts:
                raise
            return replies.with_remark(drafts[-1], _GOING_ON) if isinstance(error, UnfinishedError) else drafts[-1]

    def read(self, path: str, at: str, cursor: str, max_chars: int, view: View) -> str:
        file = self._file(path)
        answer = partial(reading.read, file, self._options, at or None, cursor or None, max_chars, view)
        return self._run(file, self._looking(file, ("read", at, cursor), answer, str))

    def view(self, path: str, at: str, picture: int, region: Rectangle) -> Rendering:
        file = self._file(path)
        answer = partial(reading.view, file, self._options, at or None, picture or None, region)
        return self._call(file.shown, answer, Rendering)

    def find(self, path: str, text: str, regex: bool, cursor: str, view: View) -> str:
        place, query = self._roots.resolve(path), Query(text, regex, view)
        listing = self._listing(place)
        reply = FindReply(place, listing, cursor)
        first, skip, _ = reply.start

        def work(index: int, file: ServedPath) -> Work[FileMatches]:
            answer = partial(finding.search, file, self._options, query, skip if index == first else 0)
            return Work(version_of(file), "find", answer, FileMatches, partial(reading.fill, file, self._options))

        if place.real.is_dir():
            reply.stopped_at = self._run_each(listing.files, first, work, reply.add, reply.add_unsearched)
        else:
            reply.add(0, place, self._run(place, work(first, place), if_slow=_SLOW_PATTERN if regex else ""))
        return reply.text()

    def _file(self, path: str) -> ServedPath:
        file = self._roots.resolve(path)
        if file.real.is_dir():
            raise InputError(f"{path} is a folder. Call `open` on it for its files, and name one of them.")
        return file

    def _listing(self, place: ServedPath) -> Listing:
        listing = partial(self._roots.listing, place)
        return self._call(place.shown, listing, Listing) if place.real.is_dir() else listing()

    def _looking(
        self, file: ServedPath, kind: tuple[str, ...], answer: Callable[[], T | Iterator[T]], returns: type[T]
    ) -> Work[T]:
        """Work that may need only a part of the file, and runs nothing of the caller's."""
        fill = partial(reading.fill_for_windows, file, self._options)
        return Work(version_of(file), kind, answer, returns, fill, fills_first=False)

    def _call(self, name: str, function: Callable[[], T], returns: type[T]) -> T:
        """Call `function` in a worker, which is ended at the deadline."""
        seconds, memory = self._deadline.seconds_left, self._service.memory_bytes
        with _advised(name):
            return self._service.pool.call(
                function, returns, seconds=seconds, memory_bytes=memory, cancelled=self.cancelled
            )

    def _run(
        self, file: ServedPath, work: Work[T], progress: Callable[[T], None] = lambda _: None, if_slow: str = ""
    ) -> T:
        """Do the work in the time that is left. If the file takes longer to read, that may go on afterwards."""
        with _advised(file.shown, if_slow):
            return self._service.background.call(work, self._deadline.seconds_left, self.cancelled, progress)

    def _run_each(
        self,
        files: Sequence[ServedPath],
        first: int,
        work: Callable[[int, ServedPath], Work[T]],
        on_answer: Callable[[int, ServedPath, T], None],
        on_failure: Callable[[str], None],
    ) -> int | None:
        """Do the work of each file from `first` on. Gives the index of the one before which time ran out, if any."""
        share = self._service.seconds * _FILE_SHARE
        for index, file in enumerate(files[first:], first):
            if (seconds := min(share, self._deadline.seconds_left)) <= 0:
                return index
            try:
                on_answer(index, file, self._service.background.call(work(index, file), seconds, self.cancelled))
            except (UsageError, CancelledError):
                raise
            except UnabridgedError as error:
                if isinstance(error, OverdueError) and seconds < share:
                    return index
                advice = f". {_ADVICE[UnfinishedError]}" if isinstance(error, UnfinishedError) else ""
                on_failure(f"{file.shown}: {str(error).removeprefix(f'{file.real}: ')}{advice}")
        return None


@contextmanager
def _advised(name: str, if_slow: str = "") -> Iterator[None]:
    """Adds to a worker's failure what it was about, and the next step."""
    try:
        yield
    except WorkerError as error:
        advice = [_ADVICE.get(type(error), ""), if_slow if type(error) is OverdueError else ""]
        raise type(error)(" ".join([f"{name}: {error}.", *filter(None, advice)])) from error
