"""Runs OCR on one page image in a thread, under a deadline, and turns an engine's failure into an omission."""

import atexit
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from unabridged.errors import Option, Remedy, UnsupportedError, UsageError, cause_of
from unabridged.model import Omission, OmissionCode, Reason, Rectangle
from unabridged.model.gaps import system_fault
from unabridged.ocr import WORKERS, EngineError, OcrResult, Outcome, Row
from unabridged.ocr.engines import install_commands, new_engine
from unabridged.ocr.progress import Progress, wait
from unabridged.options import Options

if TYPE_CHECKING:
    from PIL.Image import Image

#: Gives a grey image at the `scale_for` its size, and its box on the page in points.
Draw = Callable[[], tuple["Image", Rectangle]]

_slots = threading.Semaphore(WORKERS)
_jobs: "weakref.WeakSet[Job]" = weakref.WeakSet()


class Job:
    """The OCR of one page image. It starts when it is made, and runs once one of the `WORKERS` slots is free."""

    def __init__(self, draw: Draw, options: Options) -> None:
        self.reading: OcrResult | None = None
        self.has_run = self.is_spoiled = False
        self._options = options
        self._done = threading.Event()
        self._cancelled = False
        try:
            self._engine = new_engine(options.ocr_engine, options.ocr_lang)
        except UnsupportedError as error:
            loss = Omission(
                "",
                Reason.UNSUPPORTED,
                cause=cause_of(error),
                advice=f"install it: {install_commands(options.ocr_engine)}",
                code=OmissionCode.NEEDS_OCR,
                remedy=error.remedy,
            )
            self.reading = OcrResult(Outcome.UNREAD, loss)
            self._done.set()
        else:
            self.has_run = True
            _jobs.add(self)
            threading.Thread(target=self._work, args=draw(), name="unabridged-ocr", daemon=True).start()

    def result(self, progress: Progress) -> OcrResult:
        wait(self._done.wait, progress)
        if self.reading is None:
            raise UsageError("the document was closed while a page was being read.")
        return self.reading

    def cancel(self) -> None:
        self._cancelled = True
        if self.has_run:
            self._engine.stop()

    def _work(self, image: "Image", box: Rectangle) -> None:
        try:
            with _slots:
                reading = None if self._cancelled else self._read(image)._replace(box=box)
            self.reading = None if self._cancelled else reading
        finally:
            self._done.set()

    def _read(self, image: "Image") -> OcrResult:
        from unabridged.ocr import page

        seconds = self._options.limits.ocr_seconds
        deadline = time.monotonic() + seconds

        def recognize(image: "Image", one_block: bool) -> list[Row]:
            return self._engine.recognize(image, one_block=one_block, timeout=max(deadline - time.monotonic(), 0))

        try:
            return page.read(image, recognize)
        except TimeoutError:
            cause = f"OCR took longer than the limit of {seconds} s"
            advice, remedy = "raise it: --limit ocr_seconds=N", Remedy(Option.LIMIT, "ocr_seconds")
            loss = Omission("", Reason.LIMIT, cause=cause, advice=advice, remedy=remedy)
        except EngineError as error:
            loss = _failure(str(error))
        except Exception as error:
            loss = _failure(cause_of(error), system_fault(error))
        self.is_spoiled = True
        return OcrResult(Outcome.UNREAD, loss)


def _failure(cause: str, code: OmissionCode | None = None) -> Omission:
    advice = "install the OCR engine afresh, or name the other with --ocr-engine"
    return Omission("", Reason.FAILED, cause=cause, advice=advice, code=code or OmissionCode.FAILED)


@atexit.register
def _cancel_all() -> None:
    for job in list(_jobs):
        job.cancel()
