"""Runs the sheets of one document side by side, once each. Get it with `source.container(Engine)`."""

import atexit
import os
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from unabridged.errors import UnsupportedError, UsageError, cause_of
from unabridged.model import Omission, Reason, Rectangle
from unabridged.ocr import Outcome, Reading, Row
from unabridged.options import Options
from unabridged.source import Source

if TYPE_CHECKING:
    from subprocess import Popen

    from PIL.Image import Image

#: Gives a sheet's box on its page, in points, after a grey image of it at `scale_for` that size.
Draw = Callable[[], tuple["Image", Rectangle]]

#: A sheet in work takes about 200 MB, with its process.
_MOST_WORKERS = 8
WORKERS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_WORKERS)

_slots = threading.Semaphore(WORKERS)
_jobs: "weakref.WeakSet[_Job]" = weakref.WeakSet()


class Store(Protocol):
    """Keeps the readings of one document from one process to the next."""

    def recall(self, sheet: Hashable) -> Reading | None: ...
    def remember(self, sheet: Hashable, reading: Reading) -> None: ...


@dataclass
class _Keeping:
    store: Store | None = None
    #: Apart from the jobs, since they count only while the store is in use.
    kept: dict[Hashable, Reading] = field(default_factory=dict)


class Engine:
    def __init__(self, source: Source) -> None:
        self._options = source.options
        self._address = ""
        self._jobs: dict[tuple[str, Hashable], _Job] = {}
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

    def start(self, key: Hashable, draw: Draw) -> None:
        """Unless it has been started. `draw` runs in this thread, as pdfium is not thread-safe."""
        sheet = (self._address, key)
        if sheet not in self._jobs and not self._recall(sheet):
            self._jobs[sheet] = _Job(draw, self._options)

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


class _Unread(Exception):
    """Its argument is the omission."""


class _Job:
    def __init__(self, draw: Draw, options: Options) -> None:
        from unabridged.ocr import tesseract

        self.reading: Reading | None = None
        self.has_run = self.is_spoiled = False
        self._options = options
        self._done = threading.Event()
        self._lock = threading.Lock()
        self._cancelled = False
        self._process: Popen[bytes] | None = None
        try:
            tesseract.program()
        except UnsupportedError as error:
            loss = Omission(
                "", Reason.UNSUPPORTED, cause=cause_of(error), advice=f"install it: {tesseract.install_command()}"
            )
            self.reading = Reading(Outcome.UNREAD, loss)
            self._done.set()
        else:
            self.has_run = True
            _jobs.add(self)
            threading.Thread(target=self._work, args=draw(), name="unabridged-ocr", daemon=True).start()

    def result(self) -> Reading:
        self._done.wait()
        if self.reading is None:
            raise UsageError("the document was closed while a page was being read.")
        return self.reading

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            if process := self._process:
                process.kill()
                process.wait()

    def _work(self, image: "Image", box: Rectangle) -> None:
        try:
            with _slots:
                reading = None if self._cancelled else self._read(image)._replace(box=box)
            self.reading = None if self._cancelled else reading
        finally:
            self._done.set()

    def _read(self, image: "Image") -> Reading:
        from unabridged.ocr import sheet

        self._deadline = time.monotonic() + self._options.limits.ocr_seconds
        try:
            return sheet.read(image, self._recognise)
        except _Unread as error:
            self.is_spoiled = True
            return Reading(Outcome.UNREAD, error.args[0])
        except Exception as error:
            self.is_spoiled = True
            return Reading(Outcome.UNREAD, _failure(cause_of(error)))

    def _recognise(self, image: "Image", one_block: bool) -> list[tuple[Row, bool]]:
        from subprocess import TimeoutExpired

        from unabridged.ocr import tesseract

        with self._lock:
            if self._cancelled:
                raise _Unread(None)
            self._process = process = tesseract.start(self._options.ocr_lang, one_block=one_block)
        pgm = b"P5 %d %d 255\n" % image.size + image.tobytes()
        try:
            hocr, errors = process.communicate(pgm, max(self._deadline - time.monotonic(), 0))
        except TimeoutExpired:
            process.kill()
            process.communicate()
            cause = f"OCR took longer than the limit of {self._options.limits.ocr_seconds} s"
            raise _Unread(Omission("", Reason.LIMIT, cause=cause, advice="raise it: --limit ocr_seconds=N")) from None
        finally:
            self._process = None  # it holds on to its input
        if process.returncode:
            said = errors.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
            raise _Unread(_failure(f"tesseract ended with status {process.returncode}" + f" ({said})" * bool(said)))
        return list(tesseract.rows(hocr))


def _failure(cause: str) -> Omission:
    return Omission("", Reason.FAILED, cause=cause, advice="check that `tesseract --list-langs` names the language")


@atexit.register
def _cancel_all() -> None:
    for job in list(_jobs):
        job.cancel()
