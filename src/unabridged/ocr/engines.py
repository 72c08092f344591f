"""What an OCR engine is, and which one is used.

To add one, write a class with the members of `Engine` in a module beside `tesseract`, and list it in `all_engines`
and `options.OcrEngine`.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from unabridged.errors import Option, Remedy, UnsupportedError
from unabridged.ocr import Row
from unabridged.options import OcrEngine, Options

if TYPE_CHECKING:
    from PIL.Image import Image


class Engine(Protocol):
    """Recognises the words in an image. Each job has an instance of its own, so making one must cost little."""

    name: OcrEngine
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

    def install_command(self) -> str: ...

    def check_languages(self) -> None:
        """Raises UsageError if it lacks one of its languages."""

    def paths(self) -> Iterator[str]:
        """The files and folders that it reads, which a confined worker is allowed."""


def all_engines(languages: str | None = None) -> list[Engine]:
    """One of each, installed or not, the preferred one first."""
    from unabridged.ocr.rapidocr import RapidOcr
    from unabridged.ocr.tesseract import Tesseract

    return [Tesseract(languages), RapidOcr(languages)]


def new_engine(name: OcrEngine | None = None, languages: str | None = None) -> Engine:
    """The engine of this name, or without one the first that is installed. Raises UnsupportedError if there is none."""
    engines = _candidates(name, languages)
    if engine := next((engine for engine in engines if engine.version()), None):
        return engine
    lack = f"OCR needs {' or '.join(engine.name for engine in engines)}, which is not installed"
    raise UnsupportedError(f"{lack}. Run: {install_commands(name)}.", remedy=Remedy(Option.OCR_ENGINE, engines[0].name))


def install_commands(name: OcrEngine | None) -> str:
    """The way to install the engine of this name, or the ways to install any."""
    return ", or ".join(engine.install_command() for engine in _candidates(name))


def engine_version(options: Options) -> str | None:
    """The `version` of the engine that a read uses, or None if it has none."""
    engines = [] if options.ocr == "off" else _candidates(options.ocr_engine)
    return next(filter(None, (engine.version() for engine in engines)), None)


def _candidates(name: OcrEngine | None, languages: str | None = None) -> list[Engine]:
    return [engine for engine in all_engines(languages) if name in (None, engine.name)]
