"""What an OCR engine is, and which one is used.

To add one, write a class with the members of `Engine` in a module beside `tesseract`, and choose it in `new_engine`.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from unabridged.errors import UnsupportedError
from unabridged.ocr import Row
from unabridged.options import OcrEngine, Options

if TYPE_CHECKING:
    from PIL.Image import Image


class Engine(Protocol):
    """Recognises the words in an image. Each job has an instance of its own, so making one must cost little."""

    name: str
    #: The environment variables that it needs in a confined worker.
    variables: Sequence[str]

    def version(self) -> str | None:
        """What changes whenever its results may; None if it is not installed. Cached results are keyed by it."""

    def recognize(self, image: "Image", *, one_block: bool, timeout: float) -> list[Row]:
        """The lines of a grey image at `DPI`, read as a page with columns or as `one_block` of text.

        It raises TimeoutError after `timeout` seconds, and EngineError if it fails or is stopped.
        """

    def stop(self) -> None:
        """Ends a run from another thread, and refuses any later one."""

    def require(self) -> None:
        """Raises UnsupportedError if it is not installed."""

    def install_command(self) -> str: ...

    def check_languages(self) -> None:
        """Raises UsageError if it lacks one of its languages."""

    def paths(self) -> Iterator[str]:
        """The files and folders that it reads, which a confined worker is allowed."""


def new_engine(name: OcrEngine | None = None, languages: str | None = None) -> Engine:
    from unabridged.ocr.tesseract import Tesseract

    if name == "rapidocr":
        raise UnsupportedError("rapidocr can't be used yet.")
    return Tesseract(languages)


def engine_version(options: Options) -> str | None:
    """The `version` of the engine that a read uses, or None if it has none."""
    return None if options.ocr == "off" else new_engine(options.ocr_engine).version()
