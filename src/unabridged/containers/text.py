"""Bytes to text. This is the one place that chooses an encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.source import Source

_CHUNK_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 16  # the guess runs at 3 MB/s
_NOT_ASCII = re.compile(rb"[\x80-\xff]|\x1b\$")  # ISO-2022-JP shifts out of ASCII with an escape
_WEB_LABELS = {"cp874": "windows-874"}

# Stands for one undecodable byte until it is counted. No decoder gives a lone surrogate for good input.
_BAD = "\udfff"
_MARK_BAD = "unabridged.mark"


def _mark_bad(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return _BAD * (error.end - error.start), error.end


codecs.register_error(_MARK_BAD, _mark_bad)


class Encoding(NamedTuple):
    codec: codecs.CodecInfo
    guessed: bool = False


class Decoded(NamedTuple):
    text: str
    bad_bytes: int = 0  # each stands in the text as U+FFFD
    offset: int = 0  # of the first of them


def encoding_of(source: Source) -> Encoding:
    """The caller's choice, else the byte order mark's, else a guess. Use it through `source.container`."""
    if name := source.options.encoding:
        return Encoding(_named(name))

    import chardetng_py
    import webencodings

    sample = _sample(source)
    detector = chardetng_py.EncodingDetector()
    detector.feed(sample, last=len(sample) < _SAMPLE_BYTES)
    guess = detector.guess(tld=None, allow_utf8=True)
    _, chosen = webencodings.decode(source.head[:4], _WEB_LABELS.get(guess, guess))
    return Encoding(chosen.codec_info, guessed=not chosen.name.lower().startswith("utf"))


def decode(source: Source) -> Iterator[Decoded]:
    """The text in pieces, without its byte order mark, and with every line end as "\\n"."""
    codec = source.container(encoding_of).codec
    decoder = codec.incrementaldecoder()
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    end = 0
    for chunk in source.chunks(_CHUNK_BYTES):
        start, end = end, end + len(chunk)
        final, state, offset = end >= source.size, decoder.getstate(), None
        try:
            text = decoder.decode(chunk, final)
        except UnicodeDecodeError as error:
            offset = end - len(error.object) + error.start
            decoder.setstate(state)
            decoder.errors = _MARK_BAD
            text = decoder.decode(chunk, final)
            decoder.errors = "strict"
        text = line_ends.decode(text if start else text.removeprefix("\ufeff"), final)
        yield Decoded(text) if offset is None else Decoded(text.replace(_BAD, "\ufffd"), text.count(_BAD), offset)


def _named(name: str) -> codecs.CodecInfo:
    try:
        "a".encode(name)  # also refuses codecs that are not for text, such as "zip"
    except (LookupError, ValueError):
        raise UsageError(f"{name!r} is not a known encoding. Try utf-8, utf-16, cp1252 or shift_jis.") from None
    return codecs.lookup(name)


def _sample(source: Source) -> bytes:
    """The bytes from just before the file stops being ASCII, since ASCII tells no encoding from another."""
    at = 0
    for chunk in source.chunks():
        if (not chunk.isascii() or b"\x1b$" in chunk) and (high := _NOT_ASCII.search(chunk)):
            return source.read(max(at + high.start() - 64, 0), _SAMPLE_BYTES)
        at += len(chunk)
    return b""
