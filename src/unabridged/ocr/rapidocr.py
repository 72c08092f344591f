"""The OCR engine that runs rapidocr's models in this process."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from unabridged.errors import UsageError
from unabridged.ocr import EngineError, Row
from unabridged.options import OcrEngine

if TYPE_CHECKING:
    from PIL.Image import Image

#: The audit event (`sys.audit`) at the start of each run.
RUN_EVENT = "unabridged.ocr.rapidocr"

#: The models in rapidocr's wheel: the one that finds lines, and the one that reads them.
_MODELS = ("PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx")
#: What they read, by tesseract's names. rapidocr lists Vietnamese too, but most of its accented letters are missing.
_LANGUAGES = (
    "afr aze bos cat ces chi_sim chi_tra cym dan deu eng est eus fil fin fra gle glg hrv hun ind isl ita jpn kmr lat "
    "lav lit ltz mlt mri msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb"
)
#: How onnxruntime, OpenCV and the loader of libraries say it. None has a type for it.
_OUT_OF_MEMORY = ("bad_alloc", "bad allocation", "Insufficient memory", "failed to map segment")


class RapidOcr:
    """An `engines.Engine` that runs in its caller's thread, in steps of a fraction of a second."""

    name: OcrEngine = "rapidocr"
    variables: Sequence[str] = ()

    def __init__(self, languages: str | None) -> None:
        self._languages = languages
        self._running = threading.Lock()
        self._stopped = False

    def version(self) -> str | None:
        """The models' paths and dates. Importing the package would cost a second at each read."""
        return " ".join(f"{path} {os.path.getmtime(path)}" for path in find()) or None

    def recognize(self, image: "Image", *, one_block: bool, timeout: float) -> list[Row]:
        """It seeks lines and not columns. Those of `one_block` are all horizontal."""
        deadline = time.monotonic() + timeout

        def check() -> None:
            if self._stopped:
                raise EngineError("OCR was stopped")
            if time.monotonic() >= deadline:
                raise TimeoutError

        with self._running:
            check()
            sys.audit(RUN_EVENT)
            # onnxruntime reports to its makers unless this is set when it loads. See its Privacy.md.
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"
            try:
                from unabridged.ocr.rapidocr_models import Models

                detection, recognition = find()
                rows = Models(detection, recognition, check).read(image)
            except Exception as error:
                if any(words in str(error) for words in _OUT_OF_MEMORY):
                    raise MemoryError from error
                if isinstance(error, ImportError):
                    raise EngineError(f"rapidocr does not load ({error})") from error
                raise
        return [row for row in rows if row.horizontal or not one_block]

    def stop(self) -> None:
        """It waits for the step in work, since a thread inside onnxruntime would abort the process at its exit."""
        self._stopped = True
        with self._running:
            pass

    def install_command(self) -> str:
        return 'pip install ".[ocr]" in your clone of unabridged'

    def check_languages(self) -> None:
        known = _LANGUAGES.split()
        for name in ("eng" if self._languages is None else self._languages).split("+"):
            if name not in known:
                raise UsageError(
                    f"rapidocr has no language {name!r}. Choose among {', '.join(known)}, joined by +, "
                    "or use --ocr-engine tesseract."
                )

    def paths(self) -> Iterator[str]:
        return iter(find())


def find() -> list[str]:
    """The paths of the models, or none unless they and their runtime are installed."""
    package = find_spec("rapidocr")
    if not (package and package.origin and find_spec("onnxruntime")):
        return []
    paths = [os.path.join(os.path.dirname(package.origin), "models", name) for name in _MODELS]
    return paths if all(map(os.path.isfile, paths)) else []
