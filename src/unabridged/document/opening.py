"""From a path to what a reader can take: the bytes, decrypted if need be, their kind, and the choice of reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, get_args

from unabridged.coverage.census import Census
from unabridged.detect import detect, suffix_lies
from unabridged.document.guard import as_refusal
from unabridged.errors import InputError, UnsupportedError, UsageError
from unabridged.kinds import TEXT_KINDS, Kind
from unabridged.model import Contents
from unabridged.options import NumberMode, OcrEngine, OcrMode, Options
from unabridged.source import Input, Source, label_of

_MAY_BE_ENCRYPTED = ("encrypted", "doc", "xls", "ppt")


class PluginContents(NamedTuple):
    """What a plug-in made of a file. It stands in for the kind's own reader and census."""

    contents: Contents
    survey: Callable[[], Census]
    media_type: str


class Opened(NamedTuple):
    """A file whose kind is known."""

    stored: Source  # the file as it is
    plain: Source  # what the reader reads: the same, unless the file is encrypted
    kind: Kind
    notices: list[str]
    #: Whether the kind was named by the caller or a container, and not detected.
    is_forced: bool = False
    #: The reader's name and version, where a roster chose it.
    reader: tuple[str, str] = ("", "")
    plugin: PluginContents | None = None


def check_readable(opened: Opened) -> Opened:
    """The file itself, if a built-in reader takes its kind."""
    kind = opened.kind
    if not kind.reader:
        what = opened.notices[0] if opened.notices else f"this is {kind.description}"
        refusal = InputError if kind.name == "empty" else UnsupportedError
        raise refusal(f"{what}, and can't be read. {kind.advice}", remedy=kind.remedy)
    return opened


class ReaderChoice(NamedTuple):
    """How files get their readers. Each function assigns one or refuses the file. By default, it is the kind's own."""

    for_file: Callable[[Opened], Opened] = check_readable
    for_attachment: Callable[[Opened], Opened] = check_readable
    #: Tells this choice of built-in readers from others, in cursors and the cache. It is empty for the default.
    key: str = ""


BUILT_IN_READERS = ReaderChoice()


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


def identify(source: Source, forced: Kind | None = None) -> Opened:
    """Detect the kind, unless it is `forced`, and decrypt the file if it is encrypted."""
    kind = forced if forced and source.size else detect(source)
    plain = source
    if kind in TEXT_KINDS:
        source.allow_growth()
    else:
        source.record_checksum()
    if kind.name in _MAY_BE_ENCRYPTED:
        from unabridged.parsers.encryption import decrypted

        plain = decrypted(source, kind.name) or source
        kind = detect(plain) if kind.name == "encrypted" else kind
    lie = f", though its name ends in .{source.suffix}" if not forced and suffix_lies(source, kind) else ""
    return Opened(source, plain, kind, [f"this is {kind.description}{lie}"] if lie else [], forced is not None)


def check_numbers(mode: str) -> None:
    if mode not in get_args(NumberMode):
        raise UsageError(f"{mode!r} is no way to show numbers. Choose exact or shown.")


def check_ocr(mode: str, languages: str | None, engine: OcrEngine | None) -> None:
    """Refuse an unknown mode, an engine that is named and missing, or a language that the engine lacks."""
    if mode not in get_args(OcrMode):
        raise UsageError(f"{mode!r} is no OCR mode. Choose one of: {', '.join(get_args(OcrMode))}.")
    if engine not in (None, *get_args(OcrEngine)):
        raise UsageError(f"{engine!r} is no OCR engine. Choose {' or '.join(get_args(OcrEngine))}.")
    if mode == "force" or (mode == "auto" and (languages, engine) != (None, None)):
        from unabridged.ocr.engines import new_engine

        new_engine(engine, languages).check_languages()
