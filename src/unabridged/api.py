"""The ways into a document."""

from unabridged.detect import detect
from unabridged.document import Document, as_refusal
from unabridged.limits import Limits
from unabridged.options import OcrMode, Options
from unabridged.source import Input, Source, label_of


def open(file: Input, *, ocr: OcrMode = "auto", name: str | None = None, limits: Limits | None = None) -> Document:
    with as_refusal(label_of(file)):
        source = Source.open(file, Options(ocr, limits=limits or Limits()), name)
        return Document(source, detect(source), label_of(file))


def extract(file: Input, *, ocr: OcrMode = "auto", name: str | None = None, limits: Limits | None = None) -> Document:
    document = open(file, ocr=ocr, name=name, limits=limits)
    document._keep()
    return document
