"""What a caller may choose about reading."""

from dataclasses import dataclass, field
from typing import Literal

from unabridged.limits import Limits

OcrMode = Literal["auto", "off", "force"]


@dataclass(frozen=True, slots=True)
class Options:
    ocr: OcrMode = "auto"
    password: str | None = field(default=None, repr=False)
    encoding: str | None = None
    limits: Limits = field(default_factory=Limits)
    #: Of source code, only the docstrings and comments.
    docs_only: bool = False
    #: Tesseract's names of languages, joined by "+". None is English.
    ocr_lang: str | None = None
    #: Whether windows, outlines and searches may use the cache on disk.
    cache: bool = False
