"""Questions about a whole document that are answered from its bytes, with no parser."""

import re
from collections.abc import Iterator

from unabridged.parsers.opc import Package

_OVERLAP_BYTES, _TAGS_BYTES = 4096, 512


def following(package: Package, part: str, *words: bytes) -> Iterator[bytes]:
    """The bytes from each place at which one of these words stands, as far as a few tags reach."""
    for data in _stretches(package, part):
        for word in words:
            at = -1
            while (at := data.find(word, at + 1)) >= 0:
                yield data[at : at + _TAGS_BYTES]


def holds(package: Package, part: str, pattern: bytes) -> bool:
    return any(re.search(pattern, data) for data in _stretches(package, part))


def _stretches(package: Package, part: str) -> Iterator[bytes]:
    """Each chunk after the end of the one before."""
    tail = b""
    for chunk in package.chunks(part):
        yield tail + chunk
        tail = chunk[-_OVERLAP_BYTES:]
