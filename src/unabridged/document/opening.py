"""From bytes to what a reader can take: their kind, decrypted if need be, or a refusal by their true name."""

from collections.abc import Callable
from typing import NamedTuple

from unabridged.coverage.census import Census
from unabridged.detect import detect, suffix_lies
from unabridged.errors import InputError, UnsupportedError
from unabridged.kinds import TEXT_KINDS, Kind
from unabridged.model import Contents
from unabridged.source import Source

_MAY_BE_ENCRYPTED = ("encrypted", "doc", "xls", "ppt")


class Plugged(NamedTuple):
    """What stands in for a kind's own reader and census when a plug-in reads the file."""

    contents: Contents
    survey: Callable[[], Census]
    media_type: str


class Opened(NamedTuple):
    stored: Source  # the file as it is
    plain: Source  # what the reader reads: the same, unless the file is encrypted
    kind: Kind
    notices: list[str]
    plugged: Plugged | None = None


def identify(source: Source, forced: Kind | None = None) -> Opened:
    kind = forced if forced and source.size else detect(source)
    plain = source
    if kind in TEXT_KINDS:
        source.allow_growth()
    else:
        source.note_checksum()
    if kind.name in _MAY_BE_ENCRYPTED:
        from unabridged.parsers.encryption import decrypted

        plain = decrypted(source, kind.name) or source
        kind = detect(plain) if kind.name == "encrypted" else kind
    lie = f", though its name ends in .{source.suffix}" if not forced and suffix_lies(source, kind) else ""
    return Opened(source, plain, kind, [f"this is {kind.description}{lie}"] if lie else [])


def check_readable(opened: Opened) -> None:
    kind = opened.kind
    if not kind.reader:
        what = opened.notices[0] if opened.notices else f"this is {kind.description}"
        raise (InputError if kind.name == "empty" else UnsupportedError)(f"{what}, and can't be read. {kind.advice}")


def readable(opened: Opened) -> Opened:
    check_readable(opened)
    return opened
