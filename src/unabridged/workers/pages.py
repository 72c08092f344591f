"""Reads and counts a PDF's pages in several processes, a little ahead of the one that is asked for."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from operator import attrgetter
from typing import NamedTuple

from unabridged.coverage.census import Census, survey
from unabridged.coverage.tally import Tally
from unabridged.document.collector import relax_collector
from unabridged.document.document import Document
from unabridged.errors import UsageError
from unabridged.kinds import KINDS
from unabridged.model import Block, Contents, Figure, PartKind, PartPlan, descend
from unabridged.options import Options
from unabridged.readers.registry import open_contents
from unabridged.source import Source
from unabridged.workers.child import when_parent_ends

#: Pages to a task. A file with no more than the fewest is read before a process would have started.
_FEWEST_PAGES, _MOST_PAGES = 8, 64
_BATCHES_AHEAD_PER_JOB = 2

#: In a worker: whether the document has been left, so that the rest of a batch is not wanted.
_is_stopped: Callable[[], bool] = bool


class _File(NamedTuple):
    path: str
    version: tuple[int, ...]
    options: Options


@contextmanager
def reading_ahead(document: Document, path: str, jobs: int) -> Iterator[None]:
    """Whatever a process fails to deliver, the document reads by itself. So the result is that of one process.

    Only a corrupt stream that is shared in a file that is slow to open may be named on more of its pages.
    """
    pages = [part for part in document.parts if part.kind is PartKind.PAGE]
    if document.kind != "pdf" or len(pages) <= _FEWEST_PAGES or not os.path.isfile(path):
        yield
        return
    # A fork has its imports at once, but is safe only on Linux and with no other thread.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    jobs = min(jobs, -(-len(pages) // _FEWEST_PAGES))
    stopped, stop = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _prepare, (stopped,))
    source = document.session.opened.stored
    ahead = _Ahead(document, pool, _File(path, _version_of(source), source.options), len(pages), jobs)
    for part in pages:
        part._divert(partial(ahead.blocks, part.index))
    try:
        yield
    finally:
        with stopped, stop:
            stop.send(None)
            pool.shutdown(cancel_futures=True)


class _Ahead:
    def __init__(self, document: Document, pool: ProcessPoolExecutor, file: _File, pages: int, jobs: int) -> None:
        self._counts = document.session.ledger.counts
        self._pool = pool
        self._file = file
        self._batches = list(_batches(pages, jobs))
        self._reach = _BATCHES_AHEAD_PER_JOB * jobs
        self._tasks: dict[range, Future[dict[int, bytes]]] = {}

    def blocks(self, index: int, plan: PartPlan) -> Iterable[Block]:
        at = bisect_right(self._batches, index, key=attrgetter("stop"))
        wanted = self._batches[at : at + self._reach]
        try:
            self._tasks = {
                batch: self._tasks.get(batch) or self._pool.submit(_read, self._file, batch) for batch in wanted
            }
            page = self._tasks[wanted[0]].result().get(index)
        except (BrokenExecutor, OSError):
            page = None
        if page is None:
            return plan.read()
        delivered: tuple[list[Block], list[Tally]] = pickle.loads(page)
        blocks, tallies = delivered
        for key, tally in zip(plan.sources, tallies, strict=True):
            self._counts.enter(key, tally)
        return blocks


def _batches(pages: int, jobs: int) -> Iterator[range]:
    """Long ones, as the layout looks at the pages before each. Short ones first and last, so that nobody waits."""
    start = 0
    while start < pages:
        size = min(max(min(start, (pages - start) // (jobs + 1)), _FEWEST_PAGES), _MOST_PAGES)
        yield range(start, min(start + size, pages))
        start += size


def _prepare(stopped: Connection) -> None:
    global _is_stopped
    _is_stopped = stopped.poll
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    relax_collector()
    when_parent_ends(partial(os._exit, 1))


def _read(file: _File, indexes: range) -> dict[int, bytes]:
    """A page that raises is left out. The document then meets the same fault, and reports it in its place."""
    pages = {}
    for index in indexes:
        if _is_stopped():
            break
        with suppress(Exception):
            contents, census = _opened(file)
            plan = contents.parts[index]
            blocks = list(plan.read())
            for block in descend(blocks):
                if isinstance(block, Figure) and block.read:
                    block.read = _elsewhere
            pages[index] = pickle.dumps((blocks, [census.counters[key]() for key in plan.sources]))
    return pages


@cache
def _opened(file: _File) -> tuple[Contents, Census]:
    source = Source.open(file.path, file.options)
    if _version_of(source) != file.version:
        source.close()
        raise UsageError("the file has been replaced since it was opened.")
    return open_contents(source, KINDS["pdf"]), survey(source, KINDS["pdf"])


def _version_of(source: Source) -> tuple[int, ...]:
    status = os.fstat(source.file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


def _elsewhere() -> bytes:
    raise UsageError("the picture's bytes stayed in the process that read its page. Read the file without jobs.")
