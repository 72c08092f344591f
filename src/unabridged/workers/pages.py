"""`read --jobs`: reads and counts a PDF's pages in a pool, a little ahead of the one that is asked for."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

from unabridged.cache import codec
from unabridged.cache.codec import Unusable
from unabridged.coverage.census import Census, survey
from unabridged.coverage.tally import Fingerprint, Tally
from unabridged.document.document import Document
from unabridged.document.session import SuppliedPage
from unabridged.errors import UsageError
from unabridged.kinds import KINDS
from unabridged.model import Block, Contents, Figure, PartKind, PartPlan, descend
from unabridged.ocr import progress
from unabridged.options import Options
from unabridged.readers.registry import open_contents
from unabridged.source import Source
from unabridged.workers.errors import WorkerError
from unabridged.workers.pool import Pool
from unabridged.workers.sandbox import Access

#: Pages to a batch. A file with no more than the fewest is read before a worker would have started.
_FEWEST_PAGES, _MOST_PAGES = 8, 64
_BATCHES_AHEAD_PER_JOB = 2


class _File(NamedTuple):
    path: str
    version: tuple[int, ...]
    options: Options
    needs_pictures: bool


class _Page(NamedTuple):
    """One page as a worker hands it back."""

    number: int  # its index among the parts
    blocks: bytes  # in the cache's codec
    #: Each `Tally` of its census: the figures, and the letters and sums of the fingerprint.
    counts: list[tuple[dict[str, int], int, tuple[int, ...]]]


@contextmanager
def reading_ahead(document: Document, path: str, jobs: int, *, needs_pictures: bool = False) -> Iterator[None]:
    """Inside the block, `jobs` workers read the document's pages. They may open no file but the one at `path`.

    Whatever a worker fails to deliver, the document reads by itself, so the result is that of one process. Only a
    corrupt stream that is shared in a file that is slow to open may be named on more of its pages. A worker hands
    back no picture's bytes, so with `needs_pictures` the document reads the pages that have figures.
    """
    pages = [part.plan for part in document.session.parts if part.kind is PartKind.PAGE]
    if document.kind != "pdf" or len(pages) <= _FEWEST_PAGES or not os.path.isfile(path):
        yield
        return
    jobs = min(jobs, -(-len(pages) // _FEWEST_PAGES))
    source = document.session.source
    file = _File(os.path.realpath(path), _version_of(source), source.options, needs_pictures)
    # The pool closes first, which frees the threads that wait for it.
    with ThreadPoolExecutor(jobs) as threads, Pool(jobs, Access(readable=[file.path]), [__name__]) as pool:
        document.session.take_pages_from(_ReadAhead(threads, pool, file, pages, jobs).page)
        yield


class _ReadAhead:
    """Keeps the pool busy with the batch that is asked for, and the next few."""

    def __init__(self, threads: ThreadPoolExecutor, pool: Pool, file: _File, pages: list[PartPlan], jobs: int) -> None:
        self._threads = threads
        self._pool = pool
        self._file = file
        self._pages = pages
        self._batches = list(_batches(len(pages), jobs))
        self._reach = _BATCHES_AHEAD_PER_JOB * jobs
        self._futures: dict[range, Future[dict[int, _Page]]] = {}

    def page(self, index: int) -> SuppliedPage | None:
        """The page, or None if its worker failed."""
        at = bisect_right(self._batches, index, key=attrgetter("stop"))
        wanted = self._batches[at : at + self._reach]
        self._futures = {
            batch: self._futures.get(batch) or self._threads.submit(self._fetch, batch) for batch in wanted
        }
        future = self._futures[wanted[0]]
        progress.wait(lambda seconds: wait([future], seconds).done, progress.Progress(index, len(self._pages)))
        page = future.result().get(index)
        return _decoded(page) if page and len(page.counts) == len(self._pages[index].sources) else None

    def _fetch(self, batch: range) -> dict[int, _Page]:
        with suppress(WorkerError, OSError):
            return {page.number: page for page in self._pool.call(partial(_read, self._file, batch), list[_Page])}
        return {}


def _batches(pages: int, jobs: int) -> Iterator[range]:
    """Ranges of pages: long, as the layout looks at the pages before each, but short at the ends, so nobody waits."""
    start = 0
    while start < pages:
        size = min(max(min(start, (pages - start) // (jobs + 1)), _FEWEST_PAGES), _MOST_PAGES)
        yield range(start, min(start + size, pages))
        start += size


def _decoded(page: _Page) -> SuppliedPage | None:
    with suppress(Unusable, TypeError, ValueError):
        blocks = codec.loads(page.blocks)
        if isinstance(blocks, list) and all(isinstance(block, Block) for block in blocks):
            return SuppliedPage(blocks, [_tally(*count) for count in page.counts])
    return None


def _tally(figures: dict[str, int], letters: int, sums: tuple[int, ...]) -> Tally:
    first, second = sums
    tally = Tally(**figures)
    tally.fingerprint = Fingerprint(letters, (first, second))
    return tally


def _read(file: _File, indexes: range) -> list[_Page]:
    """In a worker: these pages, but for any that raises. The host then meets the same fault, and reports it."""
    pages = []
    for index in indexes:
        with suppress(Exception):
            contents, census = _opened(file)
            plan = contents.parts[index]
            read = list(plan.read())
            if file.needs_pictures and any(isinstance(block, Figure) for block in descend(read)):
                continue
            blocks = codec.dumps(read)
            tallies = [census.counters[key]() for key in plan.sources]
            pages.append(
                _Page(index, blocks, [(t.to_dict(), t.fingerprint.letters, t.fingerprint.sums) for t in tallies])
            )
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
