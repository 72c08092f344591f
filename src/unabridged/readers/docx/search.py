"""Questions about a whole document that are answered from its bytes, with no parser."""

import re
from collections.abc import Iterator, Sequence

from unabridged.containers.opc import Package
from unabridged.errors import DamagedError

_OVERLAP_BYTES, _TAGS_BYTES = 4096, 512
_PAGE_COLOR = rb"""<(?:\w+:)?background\b(?![^<>]*color=["'](?i:ffffff|auto)["'][^<>]*/>)(?=[\s>])"""
_BEHIND_TEXT = rb"""behindDoc=["'](?:1|true|on)|z-index: ?-"""
#: What floats in a header or footer lies behind the body, whatever it says.
_FLOATING = rb"behindDoc=|position: ?absolute"
_WATERMARK = b"PowerPlusWaterMarkObject"


def following(package: Package, part: str, *words: bytes) -> Iterator[bytes]:
    """The bytes from each place at which one of these words stands, as far as a few tags reach."""
    for _, data in _stretches(package, part):
        for word in words:
            at = -1
            while (at := data.find(word, at + 1)) >= 0:
                yield data[at : at + _TAGS_BYTES]


def is_page_white(package: Package, margins: Sequence[str]) -> bool:
    """Whether the pages have no colour, and no shape or picture lies behind the text of any."""
    patterns = {package.main: _PAGE_COLOR + b"|" + _BEHIND_TEXT} | dict.fromkeys(margins, _FLOATING)
    try:
        return not any(_paints(package, part, pattern) for part, pattern in patterns.items())
    except DamagedError:
        return False  # the part names the fault


def _paints(package: Package, part: str, pattern: bytes) -> bool:
    for overlap, data in _stretches(package, part):
        for found in re.finditer(pattern, data):
            tag = data[max(found.start() - _OVERLAP_BYTES, 0) : found.end()].rpartition(b"<")[2]
            if found.end() > overlap and _WATERMARK not in tag:
                return True
    return False


def _stretches(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    """Each chunk after the end of the one before, with the size of that overlap."""
    tail = b""
    for chunk in package.chunks(part):
        yield len(tail), tail + chunk
        tail = chunk[-_OVERLAP_BYTES:]
