"""Runs the sheets of one document side by side, once each. Get it with `source.shared(Engine)`."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from unabridged.ocr import Reading
from unabridged.source import Source

if TYPE_CHECKING:
    from unabridged.ocr.job import Draw, Job


class Store(Protocol):
    """Keeps the readings of one document from one process to the next."""

    def recall(self, sheet: Hashable) -> Reading | None: ...
    def remember(self, sheet: Hashable, reading: Reading) -> None: ...


class _Keeping:
    def __init__(self) -> None:
        self.store: Store | None = None
        #: Apart from the jobs, since they count only while the store is in use.
        self.kept: dict[Hashable, Reading] = {}


class Engine:
    def __init__(self, source: Source) -> None:
        self._options = source.options
        self._address = ""
        self._jobs: dict[tuple[str, Hashable], Job] = {}
        self._keeping = _Keeping()

    @property
    def is_spoiled(self) -> bool:
        """Whether a sheet ran out of time, or the program failed on it, so that another run might read more."""
        return any(job.is_spoiled for job in self._jobs.values())

    @contextmanager
    def using(self, store: Store) -> Iterator[None]:
        """Take readings from `store`, and leave there all that are finished, even those read ahead."""
        self._keeping.store = store
        try:
            yield
            for sheet in list(self._jobs):
                self._remember(sheet)
        finally:
            self._keeping.store = None

    def join(self, parent: "Engine", address: str) -> None:
        """An attachment may be opened many times and is never closed, so its parent keeps its jobs."""
        self._jobs, self._keeping, self._address = parent._jobs, parent._keeping, f"{address}/"

    def start(self, key: Hashable, draw: "Draw") -> None:
        """Unless it has been started. `draw` runs in this thread, as pdfium is not thread-safe."""
        sheet = (self._address, key)
        if sheet not in self._jobs and not self._recall(sheet):
            from unabridged.ocr.job import Job

            self._jobs[sheet] = Job(draw, self._options)

    def result(self, key: Hashable) -> Reading:
        sheet = (self._address, key)
        if sheet not in self._jobs and (reading := self._recall(sheet)):
            return reading
        try:
            reading = self._jobs[sheet].result()
        except BaseException:
            self._stop("")
            raise
        self._remember(sheet)
        return reading

    def close(self) -> None:
        self._stop(self._address)

    def _recall(self, sheet: tuple[str, Hashable]) -> Reading | None:
        store, kept = self._keeping.store, self._keeping.kept
        if store and sheet not in kept and (reading := store.recall(sheet)):
            kept[sheet] = reading
        return kept.get(sheet) if store else None

    def _remember(self, sheet: tuple[str, Hashable]) -> None:
        store, kept, job = self._keeping.store, self._keeping.kept, self._jobs[sheet]
        if store and sheet not in kept and job.reading and job.has_run and not job.is_spoiled:
            kept[sheet] = job.reading
            store.remember(sheet, job.reading)

    def _stop(self, within: str) -> None:
        for key, job in list(self._jobs.items()):
            if key[0].startswith(within) and job.reading is None:
                del self._jobs[key]
                job.cancel()
