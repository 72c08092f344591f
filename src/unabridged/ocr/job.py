"""One sheet in work: a thread, and the tesseract processes that it waits for."""

import atexit
import threading
import time
import weakref
from collections.abc import Callable
from subprocess import Popen, TimeoutExpired
from typing import TYPE_CHECKING

from unabridged.errors import Option, Remedy, UnsupportedError, UsageError, cause_of
from unabridged.model import Omission, OmissionCode, Reason, Rectangle
from unabridged.model.gaps import system_fault
from unabridged.ocr import WORKERS, Outcome, Reading, Row, tesseract
from unabridged.options import Options

if TYPE_CHECKING:
    from PIL.Image import Image

#: Gives a sheet's box on its page, in points, after a grey image of it at `scale_for` that size.
Draw = Callable[[], tuple["Image", Rectangle]]

_slots = threading.Semaphore(WORKERS)
_jobs: "weakref.WeakSet[Job]" = weakref.WeakSet()


class _Unread(Exception):
    """Its argument is the omission."""


class Job:
    def __init__(self, draw: Draw, options: Options) -> None:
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
                "",
                Reason.UNSUPPORTED,
                cause=cause_of(error),
                advice=f"install it: {tesseract.install_command()}",
                code=OmissionCode.NEEDS_OCR,
                remedy=Remedy(Option.OCR_ENGINE, "tesseract"),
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
            return Reading(Outcome.UNREAD, _failure(cause_of(error), system_fault(error)))

    def _recognise(self, image: "Image", one_block: bool) -> list[tuple[Row, bool]]:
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
            advice, remedy = "raise it: --limit ocr_seconds=N", Remedy(Option.LIMIT, "ocr_seconds")
            raise _Unread(Omission("", Reason.LIMIT, cause=cause, advice=advice, remedy=remedy)) from None
        finally:
            self._process = None  # it holds on to its input
        if process.returncode:
            said = errors.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
            raise _Unread(_failure(f"tesseract ended with status {process.returncode}" + f" ({said})" * bool(said)))
        return list(tesseract.rows(hocr))


def _failure(cause: str, code: OmissionCode | None = None) -> Omission:
    advice = "check that `tesseract --list-langs` names the language"
    return Omission("", Reason.FAILED, cause=cause, advice=advice, code=code or OmissionCode.FAILED)


@atexit.register
def _cancel_all() -> None:
    for job in list(_jobs):
        job.cancel()
