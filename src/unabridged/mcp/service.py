"""The server's side of each tool: checks the call's path, and hands the work to a worker, which opens the file."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Self, TypeVar

from unabridged.cache.folder import BOUND_VARIABLE, CacheFolder
from unabridged.coverage.tally import counted
from unabridged.document.pictures import Rendering
from unabridged.errors import InputError, UnabridgedError, UsageError
from unabridged.mcp import finding, overview, querying, reading, replies, searching
from unabridged.mcp.finding import FileMatches, FindReply, Query
from unabridged.mcp.reading import ReadOptions, version_of
from unabridged.mcp.roots import Cursors, Listing, Roots, ServedPath
from unabridged.mcp.searching import Passage, Question
from unabridged.mcp.stored import ServedStore
from unabridged.model import Rectangle
from unabridged.options import MAX_CHARS
from unabridged.remote.urls import is_url
from unabridged.render.phrases import first_few
from unabridged.render.view import View
from unabridged.retrieval import question
from unabridged.retrieval.merge import Candidates, Merge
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
#: The share of the deadline that a search may spend on the tables and page turns in its hits.
_TABLES_SHARE = 0.2
#: The same for the store, whose search is otherwise quick since it opens no file.
_STORE_TABLES_SHARE = 0.02
_FILES_AT_ONCE = min(os.cpu_count() or 1, _WORKERS - 1)
_TRY_AGAIN = "Call again. If that fails too, the file is the cause: ask for another copy."
_ADVICE: dict[type[WorkerError], str] = {
    UnfinishedError: "It is still being read, in the background. Call again: that call waits for the same reading.",
    OverdueError: "It was stopped. Try `read` at one address, or ask the user for a longer --timeout.",
    OutOfMemoryError: "Try `read` at one address, or ask the user for a larger --memory.",
    CrashedError: _TRY_AGAIN,
    InvalidReplyError: _TRY_AGAIN,
}
_GOING_ON = "It is still being read, in the background: a later call gives the rest."
_STALE = "outdated: the file has changed since it was stored. `search` with its path for what it says now."
_SLOW_SQL = "If it is the SQL that is slow, simplify it."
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
    store: ServedStore | None

    @classmethod
    def of(
        cls,
        pool: Pool,
        roots: Roots,
        options: ReadOptions,
        seconds: float,
        memory_bytes: int,
        store: ServedStore | None = None,
    ) -> Self:
        files = _BACKGROUND_FILES if _is_caching(options) else 0
        background = Background(pool, files, _BACKGROUND_SECONDS, memory_bytes)
        return cls(pool, roots, options, seconds, memory_bytes, background, store)


class ToolCall:
    """One call of a tool. All its steps share one deadline."""

    def __init__(self, service: Service) -> None:
        self.cancelled = threading.Event()
        self._service = service
        self._roots, self._options = service.roots, service.options
        self._deadline = Deadline(service.seconds)

    def open(self, path: str, cursor: str) -> str:
        if self._store_with(path):
            return self.read(path, "", cursor, MAX_CHARS, View())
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
        if store := self._store_with(path):
            _check_stored_view(view)
            return store.read(path, at, cursor, *reading.bounds(max_chars))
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

    def query(self, path: str, sql: str) -> str:
        file = self._file(path)
        answer = partial(querying.answer, file, self._options, sql)
        return self._run(file, self._on_tables(file, answer, str), if_slow=_SLOW_SQL if sql else "")

    def search(self, path: str, asked: Question, cursor: str) -> str:
        question.check(asked.text, asked.limit)
        if (store := self._service.store) and not (path and self._served(path)):
            _check_stored_view(asked.view)
            passages, total, remarks = store.search(asked, path)
            files = self._served_files(passages)
            digests = self._call("the hits", partial(searching.digests, [*files.values()]), list[str]) if files else []
            now = dict(zip(files, digests, strict=False))
            stale = {each.path for each in passages if now.get(each.path, each.sha256) != each.sha256}
            passages = [each.noting(_STALE) if each.path in stale else each for each in passages]
            files = {path: file for path, file in files.items() if path not in stale}
            passages = self._detailed(asked, passages, files, _STORE_TABLES_SHARE)
            return searching.reply(asked.text, "the store", total, passages, remarks, "")
        if not path and len(self._roots.folders) > 1:
            raise UsageError(f"several folders are served. Give one as `path`: {self._roots}.")
        return self._search_files(self._roots.resolve(path or "."), asked, cursor)

    def _search_files(self, place: ServedPath, asked: Question, cursor: str) -> str:
        listing = self._listing(place).only(lambda file, size: size > 0 and asked.wanted.takes_path(file.shown))
        cursors, merge, stopped_at = Cursors(place, listing), Merge(asked.limit), None
        first, _, changes = cursors.start(cursor)
        unsearched = list(listing.remarks)

        def work(_: int, file: ServedPath) -> Work[list[Candidates]]:
            answer = partial(searching.candidates, file, self._options, asked)
            fill = partial(searching.fill, file, self._options, asked)
            return Work(version_of(file), ("search", asked.view), answer, list[Candidates], fill)

        def add(_: int, file: ServedPath, found: list[Candidates]) -> None:
            for candidates in found:
                merge.add(candidates, file.shown)

        if place.real.is_dir():
            stopped_at = self._run_each(listing.files, first, work, add, unsearched.append)
        elif listing.files:
            add(0, place, self._run(place, work(0, place)))
        hits, name, last = merge.hits(), place.shown, ""
        unsearched += (f"{each.source}: {each.why(replies.FOR_TOOLS)}" for each in hits.unsearched)
        if place.real.is_dir() or not hits.files:
            name = f"{counted(hits.files, 'files')} of {name}"
        if stopped_at is not None:
            left = counted(len(listing.files) - stopped_at, "files")
            last = replies.more(f"time ran out before the last {left}", "search", cursors.at(stopped_at))
        passages = list(map(Passage.of, hits))
        passages = self._detailed(asked, passages, self._served_files(passages), _TABLES_SHARE)
        remarks = [*changes, *(f"not searched: {what}" for what in unsearched)]
        return searching.reply(asked.text, name, hits.total, passages, remarks, last)

    def _served_files(self, passages: Sequence[Passage]) -> dict[str, ServedPath]:
        return {each.path: file for each in passages if (file := self._served(each.path))}

    def _detailed(
        self, asked: Question, passages: list[Passage], files: dict[str, ServedPath], share: float
    ) -> list[Passage]:
        """The passages, with what `files` tell of their pages and tables within a share of the deadline."""
        deadline = Deadline(min(self._service.seconds * share, self._deadline.seconds_left))

        def turns(file: ServedPath, own: list[Passage]) -> Work[list[Passage]]:
            answer = partial(searching.with_page_turns, file, self._options, own)
            return self._looking(file, ("page turns",), answer, list[Passage])

        def tables(file: ServedPath, own: list[Passage]) -> Work[list[Passage]]:
            answer = partial(querying.with_tables, file, self._options, asked.text, own)
            return self._on_tables(file, answer, list[Passage])

        for needs, work in ((attrgetter("later_pages"), turns), (attrgetter("has_table"), tables)):
            for path, file in files.items():
                own = {at: each for at, each in enumerate(passages) if each.path == path and needs(each)}
                if own and (seconds := deadline.seconds_left) > 0:
                    with suppress(UnabridgedError):
                        told = self._service.background.call(work(file, [*own.values()]), seconds, self.cancelled)
                        for at, passage in zip(own, told, strict=False):
                            passages[at] = passage
        return passages

    def _on_tables(self, file: ServedPath, answer: Callable[[], T], returns: type[T]) -> Work[T]:
        return Work(version_of(file), "query", answer, returns, partial(querying.fill, file, self._options))

    def _served(self, path: str) -> ServedPath | None:
        with suppress(InputError):
            return None if is_url(path) else self._roots.resolve(path)  # a key's ".." could lead to a served file
        return None

    def _store_with(self, path: str) -> ServedStore | None:
        """The store, if only that has the file."""
        store = self._service.store
        return store if store and not self._served(path) and store.holds(path) else None

    def _file(self, path: str) -> ServedPath:
        if self._store_with(path):
            raise InputError(
                f"of {path}, only the stored text is served. Call `read`, or ask the user to add a --root."
            )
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

        def attempt(index: int) -> tuple[T] | str | None:
            """The answer; or why there is none; or None if time ran out."""
            file, seconds = files[index], min(share, self._deadline.seconds_left)
            if seconds <= 0:
                return None
            try:
                return (self._service.background.call(work(index, file), seconds, self.cancelled),)
            except (UsageError, CancelledError):
                raise
            except UnabridgedError as error:
                if isinstance(error, OverdueError) and seconds < share:
                    return None
                advice = f". {_ADVICE[UnfinishedError]}" if isinstance(error, UnfinishedError) else ""
                return str(error).removeprefix(f"{file.real}: ") + advice

        failed: dict[str, list[str]] = {}
        stopped_at = None
        with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
            for index, outcome in enumerate(threads.map(attempt, range(first, len(files))), first):
                if outcome is None:
                    stopped_at = index
                    break
                if isinstance(outcome, str):
                    failed.setdefault(outcome, []).append(files[index].shown)
                else:
                    on_answer(index, files[index], *outcome)
        for cause, names in failed.items():
            on_failure(f"{first_few(names, ', ')}: {cause}")
        return stopped_at


def _check_stored_view(view: View) -> None:
    if any(view):
        raise UsageError("the store has only the text as it was ingested. Leave out `all`, `changes` and `formulas`.")


@contextmanager
def _advised(name: str, if_slow: str = "") -> Iterator[None]:
    """Adds to a worker's failure what it was about, and the next step."""
    try:
        yield
    except WorkerError as error:
        advice = [_ADVICE.get(type(error), ""), if_slow if type(error) is OverdueError else ""]
        raise type(error)(" ".join([f"{name}: {error}.", *filter(None, advice)])) from error
