"""Decodes a file's bytes as text, around any runs of binary data. This is the one place that chooses an encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from unabridged.errors import Option, Remedy, UsageError
from unabridged.source import Source

_SAMPLE_BYTES = 1 << 14  # the guess runs at 3 MB/s
_SAMPLE_BLOCK_BYTES = 128
_SHIFT = re.compile(rb"\x1b(?:\$|\(I)")  # by which ISO-2022-JP leaves ASCII
_WEB_LABELS = {"cp874": "windows-874"}
#: They deny the very bytes that are in question.
_ASCII_LABELS = ("us-ascii", "ascii", "ansi_x3.4-1968")
#: A word or two in these may be valid UTF-8 by chance, so it takes this much UTF-8 to outrank them.
_DOUBLE_BYTE, _BEYOND_CHANCE = ("gbk", "gb18030", "big5", "euc-jp", "euc-kr", "shift_jis"), 8
# XML 1.0, 4.3.3, and HTML, 13.2.3.2.
_DECLARED = re.compile(
    rb"""\s*+(?:<\?xml[^>]*?encoding|(?=<).*?<meta[^>]*?charset)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE | re.DOTALL
)

# The mark of UTF-32 starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be",
}  # fmt: skip
_UNIT_BYTES = {"utf-16": 2, "utf-32": 4}

# Stands for undecodable bytes until they are counted: how far before the chunk's end they start, and how many they are.
# No decoder gives a lone surrogate for good input.
_BAD = re.compile("\udfff([0-9]+),([0-9]+)\udfff")
_MARK_BAD = "unabridged.mark"
_FIELD_ENDS = ',;|"\t'

_CHUNK_BYTES = 1 << 16
#: How far past a chunk's ends a run is followed, to judge it.
_MARGIN_BYTES = 1 << 10

#: The control codes that text has no use for. The others lay it out, shift it, part its fields or drive a terminal.
_CONTROLS = bytes([*range(0x02, 0x07), *range(0x10, 0x1A), 0x7F])
_OTHER_BYTES = bytes(byte for byte in range(1, 256) if byte not in _CONTROLS)
#: Blocks that were never written read as NULs from a disk, and as FF from flash memory.
_NULS, _ERASED = bytes(8), b"\xff" * 32
_FILL = rb"\0\0\0\0\0\0\0\0++|\xff{32,}+"
#: A fill pattern, such as DEADBEEF with NULs, and the most bytes that it has.
_UNPRINTABLE, _PATTERN_BYTES = rb"[^\t\n\r -~]{32,}+", 8
_SHORT_LINE_BYTES = 256

# The patterns below match a map of the bytes: "c" for a control code, "?" for what is not UTF-8, "0" for NUL, "n" for a
# line feed, and "t" for other text. Random bytes hardly ever hold 16 bytes of text in a row.
_CLASSES = {0: "0", ord("?"): "?", ord("\n"): "n", **dict.fromkeys(_CONTROLS, "c")}
_MAP = "".join(_CLASSES.get(byte, "t") for byte in range(256)).encode()
_CORE = rb"c(?:(?:[tn]{0,15}+(?:0++|\?{1,4}+)){0,48}+[tn]{0,15}+c)++"
_EDGE = rb"(?:t{0,15}+(?:0++|\?{1,4}+)){0,48}+"
#: A run takes in a scrap this short between it and the start of its line, or the end of the file.
_SCRAP_BYTES = 5
#: Kinds of control code, NUL among them, that mark a run as binary: if little of it is text, and in any case.
_SOME_KINDS, _MANY_KINDS = 3, 6


def _mark_bad(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return f"\udfff{len(error.object) - error.start},{error.end - error.start}\udfff", error.end


codecs.register_error(_MARK_BAD, _mark_bad)


class Encoding(NamedTuple):
    """A file's codec, and whether it was guessed."""

    codec: codecs.CodecInfo
    guessed: bool = False


class DecodedPiece(NamedTuple):
    """A piece of decoded text. One that has bad bytes lies within one line."""

    text: str
    bad_bytes: int = 0  # each stands in the text as U+FFFD, and a run of binary data as one at most
    offset: int = 0  # of the first of them


def encoding_of(source: Source) -> Encoding:
    """Chooses the encoding: the caller's, else the byte order mark's, UTF-8, a declared one or a guess.

    Editors that save a page as UTF-8 leave its old declaration in place, so UTF-8 outranks a declaration. Use it
    through `source.shared`.
    """
    if name := source.options.encoding:
        return Encoding(_named(name, source.head))
    if name := _marked(source.head):
        return Encoding(codecs.lookup(name))
    if _is_utf8(source, sample := _sample(source)):
        return Encoding(codecs.lookup("utf-8"))

    import webencodings

    declared = webencodings.lookup(_declared(source))
    if declared and (declared.name == "iso-2022-jp" or not sample.isascii()):
        return Encoding(_codec(declared.codec_info))
    guess = webencodings.lookup(_guess(sample)) or webencodings.UTF8
    return Encoding(_codec(guess.codec_info), guessed=True)


def _marked(head: bytes) -> str:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), "")


def _is_utf8(source: Source, sample: bytes) -> bool:
    """Whether valid characters outnumber invalid bytes, in all or in half the lines. Those bytes are then damage."""
    if sample.isascii():
        return not _SHIFT.search(sample)
    text = codecs.utf_8_decode(sample, "surrogateescape", len(sample) < _SAMPLE_BYTES)[0]
    good, bad = _good_and_bad(text)
    if good < bad:
        lines = [_good_and_bad(line) for line in text.split("\n") if not (line.isascii() or "\0" in line)]
        if 2 * sum(valid > 2 * invalid for valid, invalid in lines) < max(len(lines), 1):
            return False
    return good > _BEYOND_CHANCE + 2 * bad or not _fits_double_byte(sample, _declared(source))


def _good_and_bad(text: str) -> tuple[int, int]:
    """The characters outside ASCII, and the bytes that were escaped as invalid."""
    valid = len(text.encode(errors="ignore").decode())
    return valid - len(text.encode("ascii", "ignore")), len(text) - valid


def _fits_double_byte(sample: bytes, label: str) -> bool:
    if label.lower() in ("", "utf-8"):
        return False
    import webencodings

    declared = webencodings.lookup(label)
    if not (declared and declared.name in _DOUBLE_BYTE):
        return False
    return "\ufffd" not in declared.codec_info.decode(sample, "replace")[0]


def _guess(sample: bytes) -> str:
    import chardetng_py

    detector = chardetng_py.EncodingDetector()
    detector.feed(sample, last=False)
    guess: str = detector.guess(tld=None, allow_utf8=sample.isascii())
    return _WEB_LABELS.get(guess, guess)


def _codec(found: codecs.CodecInfo) -> codecs.CodecInfo:
    """The codec, or a wider one where the web's decoder takes more than Python's (WHATWG Encoding, 10.1 and 12.2)."""
    wider = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}.get(found.name)
    return codecs.lookup(wider) if wider else found


def _declared(source: Source) -> str:
    found = _DECLARED.match(source.head)
    # Markup that could be read as ASCII is not UTF-16, whatever it says.
    labels = (source.declared_encoding, found[1].decode() if found and b"16" not in found[1][:6] else "")
    return next((label for label in labels if label and label.lower() not in _ASCII_LABELS), "")


def decode(source: Source) -> Iterator[DecodedPiece]:
    """The text in pieces, without its byte order mark or runs of binary data, and with every line end as "\\n"."""
    codec = source.shared(encoding_of).codec
    decoder = codec.incrementaldecoder()
    decoder.errors = _MARK_BAD
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    end, last = 0, "\n"
    for start, chunk in chain(_text_chunks(source, _UNIT_BYTES.get(codec.name[:6], 1)), [(source.size, b"")]):
        if start > end or not chunk:
            yield from _pieces(line_ends.decode(decoder.decode(b"", True), True), end)
        text = decoder.decode(chunk)
        if start > end:
            # No sign is needed where the text on the two sides can't be taken for one word or number.
            is_apart = text[:1] in _FIELD_ENDS or (last in "\r\n" and source.read(start - 1, 1) == b"\0")
            yield DecodedPiece("" if is_apart else "\ufffd", start - end, end)
        end, last = start + len(chunk), text[-1:]
        yield from _pieces(line_ends.decode(text if start else text.removeprefix("\ufeff")), end)


class WholeText(NamedTuple):
    """A whole decoded file, with its count of bytes that could not be decoded."""

    text: str
    bad_bytes: int
    offset: int  # of the first bad byte


def decode_whole(source: Source) -> WholeText:
    """Decodes the whole file in memory. Use it through `source.shared`, so that the census shares the work."""
    source.options.limits.check("parsed_bytes", source.size, "the file's size in bytes")
    if source.shared(encoding_of).codec.name == "utf-8" and not _may_hold_binary(data := source.read(0, source.size)):
        with suppress(UnicodeDecodeError):
            text = data.decode().removeprefix("\ufeff")
            return WholeText(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, 0, 0)
    pieces = list(decode(source))
    offset = next((piece.offset for piece in pieces if piece.bad_bytes), 0)
    return WholeText("".join([piece.text for piece in pieces]), sum(piece.bad_bytes for piece in pieces), offset)


def _pieces(text: str, end: int) -> Iterator[DecodedPiece]:
    """Sets apart each line that has bad bytes. `end` is the offset at which the chunk ends."""
    at = 0
    while first := _BAD.search(text, at):
        start = max(text.rfind("\n", at, first.start()) + 1, at)
        if start > at:
            yield DecodedPiece(text[at:start])
        at = text.find("\n", first.end()) + 1 or len(text)
        line = text[start:at]
        count = sum(int(size) for _, size in _BAD.findall(line))
        yield DecodedPiece(_BAD.sub(lambda bad: "\ufffd" * int(bad[2]), line), count, end - int(first[1]))
    if at < len(text):
        yield DecodedPiece(text[at:])


def _named(name: str, head: bytes) -> codecs.CodecInfo:
    try:
        "a".encode(name)  # also refuses codecs that are not for text, such as "zip"
    except (LookupError, ValueError):
        raise UsageError(f"{name!r} is not a known encoding. Try utf-8, utf-16, cp1252 or shift_jis.") from None
    codec = codecs.lookup(name)
    if codec.name in _UNIT_BYTES and not _marked(head).startswith(codec.name):
        raise UsageError(
            f"the file has no byte order mark, which {codec.name} needs. "
            f"Name the order: --encoding {codec.name}-le or {codec.name}-be.",
            remedy=Remedy(Option.ENCODING),
        )
    return codec


def _sample(source: Source) -> bytes:
    """The first blocks that are not ASCII, wherever they lie, since ASCII tells no encoding from another."""
    sample = bytearray()
    is_shifted = False
    for _, chunk in _text_chunks(source):
        shifts = is_shifted or (b"\x1b" in chunk and _SHIFT.search(chunk))
        if chunk.isascii() and sample[-1:].isascii() and not shifts:
            continue
        chunk = _without_scraps(chunk)
        for at in range(0, len(chunk), _SAMPLE_BLOCK_BYTES):
            block = chunk[at : at + _SAMPLE_BLOCK_BYTES]
            is_shifted = is_shifted or bool(shifts and _SHIFT.search(chunk, at, at + _SAMPLE_BLOCK_BYTES + 2))
            if is_shifted or not (block.isascii() and sample[-1:].isascii()):  # a character may end in an ASCII byte
                sample += block
                if len(sample) >= _SAMPLE_BYTES:
                    return bytes(sample)
    return bytes(sample)


def _text_chunks(source: Source, unit: int = 1) -> Iterator[tuple[int, bytes]]:
    """The bytes outside such runs, in chunks, each with its offset. `unit` is 2 for UTF-16, and 4 for UTF-32."""
    for at in range(0, source.size, _CHUNK_BYTES):
        first, end = max(at - _MARGIN_BYTES, 0), min(at + _CHUNK_BYTES, source.size)
        window = source.read(first, min(end + _MARGIN_BYTES, source.size) - first)
        kept, last = at - first, end - first
        for start, stop in [*_binary_runs(window, unit), (last, last)]:
            if chunk := window[kept : min(start, last)]:
                yield first + kept, chunk
            kept = max(kept, stop)


def _may_hold_binary(data: bytes) -> bool:
    """A quick test for whether the data may hold such a run. Nearly all text fails it."""
    return bool(_controls(data)) or (b"\xff" in data and _ERASED in data)


def _binary_runs(data: bytes, unit: int = 1) -> list[tuple[int, int]]:
    """The start and end of each run of NULs or binary data, as a crash leaves them, in order. They may overlap."""
    if not _may_hold_binary(data):
        return []
    fills = re.finditer(_FILL, data) if _NULS in data or _ERASED in data else ()
    runs = [(run.start() + -run.start() % unit, run.end() - run.end() % unit) for run in fills]
    return sorted([*runs, *_noise(data), *_patterns(data)]) if unit == 1 else runs


def _without_scraps(data: bytes) -> bytes:
    """The data without its short lines that have a control code and are not UTF-8, which are probably binary."""
    if not _may_hold_binary(data):
        return data
    return b"\n".join([line for line in data.split(b"\n") if not _is_scrap(line)])


def _is_scrap(line: bytes) -> bool:
    return len(line) < _SHORT_LINE_BYTES and bool(_controls(line).strip(b"\0")) and not _is_valid_utf8(line)


def _controls(data: bytes) -> bytes:
    return data.translate(None, _OTHER_BYTES)


def _is_valid_utf8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def _patterns(data: bytes) -> Iterator[tuple[int, int]]:
    """A few bytes over and over, none of them printable ASCII."""
    for run in re.finditer(_UNPRINTABLE, data):
        controls = _controls(run[0])
        is_repeated = len(set(run[0])) <= _PATTERN_BYTES and len(controls) * _PATTERN_BYTES >= len(run[0])
        if is_repeated and (controls.strip(b"\0") or not _is_valid_utf8(run[0])):
            yield run.span()


def _noise(data: bytes) -> Iterator[tuple[int, int]]:
    """Control codes of several kinds close together, with the bytes around them that are not UTF-8."""
    kinds = data.replace(b"?", b"t").decode(errors="surrogateescape").encode(errors="replace").translate(_MAP)
    edge, backwards = re.compile(_EDGE), kinds[::-1]
    for core in re.finditer(_CORE, kinds):
        before, after = edge.match(backwards, len(data) - core.start()), edge.match(kinds, core.end())
        start, end = len(data) - before.end() if before else 0, after.end() if after else 0
        variety = len(set(_controls(data[start:end])))
        text, invalid, controls = (kinds.count(kind, start, end) for kind in b"t?c")
        if (variety >= _SOME_KINDS and invalid + controls > text) or (variety >= _MANY_KINDS and invalid):
            line_start = kinds.rfind(b"n", max(start - _SCRAP_BYTES - 1, 0), start) + 1
            yield line_start or start, len(data) if len(data) - end <= _SCRAP_BYTES else end
