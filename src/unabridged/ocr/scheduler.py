"""Runs OCR on the page images of one document in parallel, once each, and ends it with the document."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from unabridged.ocr import OcrResult
from unabridged.ocr.progress import Progress
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.ocr.job import Draw, Job


class Store(Protocol):
    """Keeps the OCR results of one document from one process to the next."""

    def recall(self, full_key: Hashable) -> OcrResult | None: ...
    def remember(self, full_key: Hashable, reading: OcrResult) -> None: ...


class _Saved:
    def __init__(self) -> None:
        self.store: Store | None = None
        #: Apart from the jobs, since they count only while the store is in use.
        self.kept: dict[Hashable, OcrResult] = {}


class Scheduler:
    """The OCR jobs of one document and its attachments. Get it with `source.shared(Scheduler)`."""

    def __init__(self, source: Source) -> None:
        self._options = source.options
        self._address = ""
        self._jobs: dict[tuple[str, Hashable], Job] = {}
        self._given: set[tuple[str, Hashable]] = set()
        self._saved = _Saved()

    @property
    def is_spoiled(self) -> bool:
        """Whether a page image ran out of time, or the program failed on it, so that another run might read more."""
        return any(job.is_spoiled for job in self._jobs.values())

    @contextmanager
    def using(self, store: Store) -> Iterator[None]:
        """Meanwhile, takes results from `store`, and leaves there all that are finished, even those read ahead."""
        self._saved.store = store
        try:
            yield
            for full_key in list(self._jobs):
                self._remember(full_key)
        finally:
            self._saved.store = None

    def join(self, parent: "Scheduler", address: str) -> None:
        """Shares the parent's jobs, since an attachment may be opened many times and is never closed."""
        self._jobs, self._saved, self._address = parent._jobs, parent._saved, f"{address}/"

    def start(self, key: Hashable, draw: "Draw") -> None:
        """Starts OCR on a page image, unless that is done. `draw` runs in this thread, as pdfium is not thread-safe."""
        full_key = (self._address, key)
        if full_key not in self._jobs and not self._recall(full_key):
            from unabridged.ocr.job import Job

            self._jobs[full_key] = Job(draw, self._options)

    def result(self, key: Hashable, page: Progress | None = None) -> OcrResult:
        """Waits for the result of a page image that was started. `page` tells where it is, unless it is a picture."""
        full_key = (self._address, key)
        if full_key not in self._jobs and (reading := self._recall(full_key)):
            return reading
        try:
            reading = self._jobs[full_key].result(page or Progress(len(self._given)))
        except BaseException:
            self._stop("")
            raise
        self._given.add(full_key)
        self._remember(full_key)
        return reading

    def close(self) -> None:
        self._stop(self._address)

    def _recall(self, full_key: tuple[str, Hashable]) -> OcrResult | None:
        store, kept = self._saved.store, self._saved.kept
        if store and full_key not in kept and (reading := store.recall(full_key)):
            kept[full_key] = reading
        return kept.get(full_key) if store else None

    def _remember(self, full_key: tuple[str, Hashable]) -> None:
        store, kept, job = self._saved.store, self._saved.kept, self._jobs[full_key]
        if store and full_key not in kept and job.reading and job.has_run and not job.is_spoiled:
            kept[full_key] = job.reading
            store.remember(full_key, job.reading)

    def _stop(self, within: str) -> None:
        for key, job in list(self._jobs.items()):
            if key[0].startswith(within) and job.reading is None:
                del self._jobs[key]
                job.cancel()
