"""Decodes the text in mail: character sets, base64, and the encoded words of headers."""

import binascii
import codecs
import io
import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from unabridged.parsers.text import decode_whole, encoding_of
from unabridged.source import Source

# RFC 2047, 2, with the language of RFC 2231, 5. Mailers also leave spaces in the encoded text.
_WORD = re.compile(r"=\?([^?*\s]+)(?:\*[^?\s]*)?\?([bq])\?([^?]*)\?=", re.IGNORECASE)
_PADDING = re.compile(rb"=+")
_NOT_BASE64 = bytes(byte for byte in range(256) if not (bytes([byte]).isalnum() or byte in b"+/="))
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE = ("utf-16", "utf-32")
# The decoder takes their bytes for ASCII, or lacks their labels.
_NAMED_OUTRIGHT = (*_WIDE, "utf-7", "hz", "iso2022_kr", "iso2022_jp_")


def without_utf16(source: Source) -> Source:
    """The source itself, or as UTF-8 if an editor saved the whole file as UTF-16."""
    if not (source.options.encoding or source.head.startswith(_MARKS)):
        return source
    if not source.shared(encoding_of).codec.name.startswith(_WIDE):
        return source
    if b"\0" not in source.head:  # a message from such a file, which is UTF-8 by now
        return source.inner(source.whole(), source.name)
    return source.inner(decode_whole(source).text.encode(), source.name)


def text_source(parent: Source, data: bytes, charset: str) -> Source:
    """A part's bytes with their declared character set, which `--encoding` overrides."""
    encoding = parent.options.encoding or _non_web_codec(charset, data)
    return Source(io.BytesIO(data), "", parent.options._replace(encoding=encoding), charset)


def known_text(parent: Source, text: str) -> Source:
    return Source(io.BytesIO(text.encode(errors="replace")), "", parent.options._replace(encoding="utf-8"))


def guesses(source: Source) -> set[str]:
    """The encodings that `decoded` had to guess for a message's headers and names. Use `source.shared`."""
    return set()


def decoded(parent: Source, data: bytes, charset: str) -> str:
    source = text_source(parent, data, charset)
    if (encoding := source.shared(encoding_of)).guessed:
        parent.shared(guesses).add(encoding.codec.name)
    return decode_whole(source).text


def header_text(parent: Source, raw: bytes, charset: str) -> str:
    """A header's value on one line. `charset` is for raw 8-bit bytes, which RFC 6532 wants as UTF-8."""
    text = raw.decode() if raw.isascii() and b"\x1b" not in raw else decoded(parent, raw, charset)
    return " ".join((_without_words(parent, text) if "=?" in text else text).split())


def from_base64(data: bytes) -> bytes:
    """Decodes base64, even without padding or in pieces that were each padded, where `binascii` would stop."""
    letters = data.translate(None, _NOT_BASE64).rstrip(b"=")
    pieces = _PADDING.split(letters) if b"=" in letters else [letters]
    return b"".join([binascii.a2b_base64((piece[:-1] if len(piece) % 4 == 1 else piece) + b"==") for piece in pieces])


def _without_words(parent: Source, text: str) -> str:
    """Decodes the encoded words. Neighbours are decoded as one, since mailers cut them within a character."""
    runs: list[tuple[str, str, list[tuple[str, bytes]]]] = []  # the text before, the character set, and the words
    at = 0
    for word in _WORD.finditer(text):
        before, charset = text[at : word.start()], word[1].lower()
        before = "" if runs and before.isspace() else before  # RFC 2047, 6.2
        if before or not runs or runs[-1][1] != charset or charset == "utf-7":  # whose shift ends with its word
            runs.append((before, charset, []))
        runs[-1][2].append((word[2].lower(), word[3].encode()))
        at = word.end()
    texts = (before + decoded(parent, b"".join(_payloads(words)), charset) for before, charset, words in runs)
    return "".join(texts).replace("\ufeff", "") + text[at:]  # each word in UTF-16 may have its own mark


def _payloads(words: list[tuple[str, bytes]]) -> Iterator[bytes]:
    """The bytes of encoded words. Some mailers encode the whole text and cut it anywhere, and others each word."""
    for method, group in groupby(words, itemgetter(0)):
        payloads = [payload for _, payload in group]
        if method == "q":
            yield binascii.a2b_qp(b"".join(payloads), header=True)
        elif payloads[-1].endswith(b"=") or any(len(payload) % 4 == 1 for payload in payloads):
            yield from_base64(b"".join(payloads))
        else:
            yield from map(from_base64, payloads)


def _non_web_codec(charset: str, data: bytes) -> str | None:
    """Python's codec, for a character set that the web does not have."""
    if charset in ("", "utf-8", "us-ascii"):
        return None
    import webencodings

    try:
        "a".encode(charset)
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(charset).name
    if name in _WIDE and not data.startswith(_MARKS):
        return f"{name}-be"  # RFC 2781, 4.3
    is_legacy = name.startswith(("cp", "mac", "euc")) and not webencodings.lookup(charset)
    return name if is_legacy or name.startswith(_NAMED_OUTRIGHT) else None
