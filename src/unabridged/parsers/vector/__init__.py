"""Vector pictures: EMF, WMF and SVG. This module tells them by their bytes, and imports none of the others.

drawing   what a picture draws: runs of text, shapes and bitmaps, each at its place
gdi       the state of Windows' drawing interface, whose calls `wmf` and `emf` play back
emf_plus  the GDI+ calls in an EMF's comments
metafile  chooses which of these to play
svg       the tree of an SVG file
"""

import re
import zlib

from unabridged.errors import DamagedError
from unabridged.limits import Limits

_SIGNATURES = {
    "emf": rb"(?s)\x01\x00\x00\x00.{36} EMF",
    # [MS-WMF] 2.3.2: the placeable header, or the bare one.
    "wmf": rb"\xd7\xcd\xc6\x9a|[\x01\x02]\x00\x09\x00\x00[\x01\x03]",
    "svg": rb"(?s)(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
    rb"<(?:\w+:)?svg[\s>/]",
}
_GZIP = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
#: An SVG's root comes within so many bytes, after any licence and DOCTYPE.
HEAD_BYTES = 16_384


def format_of(data: bytes) -> str | None:
    """Which of "emf", "wmf" and "svg" a file is, by its first bytes. It may be packed with gzip."""
    head = data[:HEAD_BYTES]
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(_GZIP_WINDOW).decompress(head, HEAD_BYTES)
        except zlib.error:
            return None
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.replace(b"\0", b"")
    return next((name for name, pattern in _SIGNATURES.items() if re.match(pattern, head)), None)


def unpacked(data: bytes, limits: Limits) -> bytes:
    """The picture in an .emz, .wmz or .svgz file. Any other is given as it is."""
    if not data.startswith(_GZIP):
        return data
    most = min(limits.parsed_bytes, max(limits.expansion_floor_bytes, (limits.expansion + 1) * len(data)))
    try:
        whole = zlib.decompressobj(_GZIP_WINDOW).decompress(data, most + 1)
    except zlib.error as error:
        raise DamagedError(f"the picture can't be unpacked ({error})") from error
    limits.check("parsed_bytes", len(whole), "the size of a picture in bytes")
    limits.check_unpacking(len(whole), len(data), "a picture")
    return whole
