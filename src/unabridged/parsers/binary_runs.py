"""Finds runs of NULs or binary data inside a text file, as a crash leaves them."""

import re
from collections.abc import Iterator

from unabridged.source import Source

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


def text_chunks(source: Source, unit: int = 1) -> Iterator[tuple[int, bytes]]:
    """The bytes outside such runs, in chunks, each with its offset. `unit` is 2 for UTF-16, and 4 for UTF-32."""
    for at in range(0, source.size, _CHUNK_BYTES):
        first, end = max(at - _MARGIN_BYTES, 0), min(at + _CHUNK_BYTES, source.size)
        window = source.read(first, min(end + _MARGIN_BYTES, source.size) - first)
        kept, last = at - first, end - first
        for start, stop in [*binary_runs(window, unit), (last, last)]:
            if chunk := window[kept : min(start, last)]:
                yield first + kept, chunk
            kept = max(kept, stop)


def may_hold_binary(data: bytes) -> bool:
    """A quick test for whether the data may hold such a run. Nearly all text fails it."""
    return bool(_controls(data)) or (b"\xff" in data and _ERASED in data)


def binary_runs(data: bytes, unit: int = 1) -> list[tuple[int, int]]:
    """The start and end of each run, in order. They may overlap."""
    if not may_hold_binary(data):
        return []
    fills = re.finditer(_FILL, data) if _NULS in data or _ERASED in data else ()
    runs = [(run.start() + -run.start() % unit, run.end() - run.end() % unit) for run in fills]
    return sorted([*runs, *_noise(data), *_patterns(data)]) if unit == 1 else runs


def without_scraps(data: bytes) -> bytes:
    """The data without its short lines that have a control code and are not UTF-8, which are probably binary."""
    if not may_hold_binary(data):
        return data
    return b"\n".join([line for line in data.split(b"\n") if not _is_scrap(line)])


def _is_scrap(line: bytes) -> bool:
    return len(line) < _SHORT_LINE_BYTES and bool(_controls(line).strip(b"\0")) and not _is_utf8(line)


def _controls(data: bytes) -> bytes:
    """The control codes and NULs."""
    return data.translate(None, _OTHER_BYTES)


def _is_utf8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def _patterns(data: bytes) -> Iterator[tuple[int, int]]:
    """A few bytes over and over, none of them printable ASCII."""
    for run in re.finditer(_UNPRINTABLE, data):
        controls = _controls(run[0])
        is_repeated = len(set(run[0])) <= _PATTERN_BYTES and len(controls) * _PATTERN_BYTES >= len(run[0])
        if is_repeated and (controls.strip(b"\0") or not _is_utf8(run[0])):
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
