"""The ways into a document."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, get_args

from unabridged.detect import detect
from unabridged.document.collector import collector_paused
from unabridged.document.document import Document
from unabridged.document.guard import as_refusal
from unabridged.document.opening import check_readable, identify
from unabridged.errors import DamagedError, UsageError
from unabridged.kinds import KINDS, Kind, by_suffix
from unabridged.limits import DEFAULTS, Limits
from unabridged.options import NumberMode, OcrMode, Options
from unabridged.source import Input, Source, label_of

if TYPE_CHECKING:
    from unabridged.detect.description import Detection


def open(
    file: Input,
    *,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    password: str | None = None,
    encoding: str | None = None,
    type: str | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = False,
    numbers: NumberMode = "exact",
    credentials: bool = True,
    cache: bool = True,
) -> Document:
    """Open a path, bytes or a binary file lazily. Use the result in a `with` block.

    `type` overrides detection, and `encoding` the guess at a text file's encoding. `name` is the file name of
    bytes that have none: its suffix chooses among kinds of plain text. `docs_only` sets source code aside, but for
    its docstrings and comments. `ocr_lang` names the languages of scans, as in "deu+eng". `numbers="shown"`
    rounds and groups a sheet's numbers as the sheet does. `credentials=False` leaves out attachments and members of
    archives such as `.env`. With `cache`, windows, outlines and searches keep what they read on disk, and use it again.
    """
    options = Options(ocr, password, encoding, limits or DEFAULTS, docs_only, ocr_lang, cache, numbers, credentials)
    return _open(file, options, type, name, snapshot=False)


def extract(
    file: Input,
    *,
    ocr: OcrMode = "auto",
    ocr_lang: str | None = None,
    password: str | None = None,
    encoding: str | None = None,
    type: str | None = None,
    name: str | None = None,
    limits: Limits | None = None,
    docs_only: bool = False,
    numbers: NumberMode = "exact",
    credentials: bool = True,
) -> Document:
    """Read the whole of a document into memory and finish its ledger. Like `open`, but with no cache."""
    options = Options(ocr, password, encoding, limits or DEFAULTS, docs_only, ocr_lang, False, numbers, credentials)
    document = _open(file, options, type, name, snapshot=True)
    with collector_paused():
        document.session.keep()
    return document


def sniff(file: Input, *, name: str | None = None) -> "Detection":
    """What a file is, by its bytes, whether or not it can be read."""
    from unabridged.detect.description import describe

    with open_source(file, Options(), name) as source:
        found = describe(source)
        source.close()
        return found


def _open(file: Input, options: Options, type: str | None, name: str | None, snapshot: bool) -> Document:
    _check_types(options, type=type, name=name)
    check_ocr(options.ocr, options.ocr_lang)
    forced = None if type is None else _readable_kind(type)
    with open_source(file, options, name, snapshot) as source:
        try:
            opened = identify(source, forced)
            check_readable(opened)
            return Document(opened, name or label_of(file))
        except DamagedError as error:
            if forced and (found := detect(source)) != forced:
                raise UsageError(f"this is {found.description}, not {forced.description}. Leave out --type.") from error
            raise


@contextmanager
def open_source(file: Input, options: Options, name: str | None, snapshot: bool = False) -> Iterator[Source]:
    """A source that is closed if the block fails, and left open if not."""
    with as_refusal(name or label_of(file)):
        source = Source.open(file, options, name, snapshot=snapshot)
        try:
            yield source
        except BaseException:
            source.close()
            raise


def _check_types(options: Options, **others: str | None) -> None:
    """A reader would fail on these, and the file would get the blame."""
    if not isinstance(options.limits, Limits):
        raise UsageError("`limits` is a Limits, as in unabridged.Limits(file_bytes=10**10).")
    if options.numbers not in get_args(NumberMode):
        raise UsageError(f"{options.numbers!r} is no way to show numbers. Choose exact or shown.")
    texts = {"password": options.password, "encoding": options.encoding, "ocr_lang": options.ocr_lang, **others}
    for name, value in texts.items():
        if value is not None and not isinstance(value, str):
            raise UsageError(f"`{name}` is a string or None, not {value.__class__.__name__}.")


def _readable_kind(name: str) -> Kind:
    name = name.lower().removeprefix(".")
    kind = KINDS.get(name) or by_suffix(name)
    if kind is None or not kind.reader:
        readable = ", ".join(kind.name for kind in KINDS.values() if kind.reader)
        raise UsageError(f"{name!r} is no type that can be read. Choose one of: {readable}.")
    return kind


def check_ocr(mode: str, languages: str | None) -> None:
    if mode not in get_args(OcrMode):
        raise UsageError(f"{mode!r} is no OCR mode. Choose one of: {', '.join(get_args(OcrMode))}.")
    if mode == "force" or (mode == "auto" and languages is not None):
        from unabridged.ocr import tesseract

        tesseract.check_languages("eng" if languages is None else languages)
