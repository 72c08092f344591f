"""What a caller may choose about reading."""

from typing import Literal, NamedTuple

from unabridged.limits import DEFAULTS, Limits

OcrMode = Literal["auto", "off", "force"]
OcrEngine = Literal["tesseract", "rapidocr"]
NumberMode = Literal["exact", "shown"]

#: The size of a window, unless the caller chooses another.
MAX_CHARS = 8000
MAX_LINES = 200


class Options(NamedTuple):
    """The choices that one read runs under."""

    ocr: OcrMode = "auto"
    password: str | None = None
    encoding: str | None = None
    limits: Limits = DEFAULTS
    #: Of source code, only the docstrings and comments.
    docs_only: bool = False
    #: Tesseract's names of languages, joined by "+". None is English.
    ocr_lang: str | None = None
    #: Whether windows, outlines and searches may use the cache on disk.
    cache: bool = False
    #: How a number format applies: "exact" keeps every digit, and "shown" rounds and groups as the sheet does.
    numbers: NumberMode = "exact"
    #: Whether attachments and members of archives are read though they are files of credentials.
    credentials: bool = True
    #: None is tesseract, or rapidocr if only that is installed.
    ocr_engine: OcrEngine | None = None

    def __repr__(self) -> str:
        """Without the password, which must reach no log."""
        return f"Options{tuple(self._replace(password=None))}"
