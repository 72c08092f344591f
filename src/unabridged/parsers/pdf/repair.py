"""An ending for a file that was cut short, so that pdfium can rebuild its index and open the pages that are whole.

pdfium finds plain objects by itself. It needs a trailer and a page tree, and does not look into object streams.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from unabridged.limits import MIB

#: The file is searched in memory, so a larger one is not repaired; nor is more than this unpacked.
MOST_BYTES = 128 * MIB

_START = re.compile(rb"(?<![0-9])(\d{1,7}) \d{1,5} obj\b")
_REFERENCE = re.compile(rb"(?<![0-9])(\d{1,7})\s+\d{1,5}\s+R\b")
_STREAM = re.compile(rb">>\s*stream\r?\n")
_FIRST = re.compile(rb"/First\s+(\d{1,9})")
_ROOT = re.compile(rb"/Pages\s+(\d{1,7})\s")
_TYPE = re.compile(rb"/Type\s*/(Page|Catalog|ObjStm)\b")
_ENCRYPTED = re.compile(rb"/Encrypt\b|/Filter\s*/Standard")
#: What a page's text can be read without.
_NEEDLESS = re.compile(rb"/(?:Parent|Annots|B|Thumb|Metadata|PieceInfo|Group)\s*(?:\[[^\[\]]*\]|\d+\s+\d+\s+R)")
_PARENT = re.compile(rb"/Parent\s+(\d{1,7})\s")


def ending(file: bytes) -> bytes:
    """The objects and trailer to append to a cut file; empty if no page is whole.

    A page that lacks a font would give wrong letters, and so is made a missing page.
    """
    if _ENCRYPTED.search(file):
        return b""
    objects, unpacked = objects_of(file)
    kinds = {number: kind[1] for number, body in objects.items() if (kind := _TYPE.search(body))}
    pages = [number for number, kind in kinds.items() if kind == b"Page"]
    broken = _broken(objects, pages)
    if broken.issuperset(pages):
        return b""
    added = {number: objects[number] for number in unpacked} | {page: b"null" for page in pages if page in broken}
    # Past every number that is referred to, so that nothing is taken for a lost object.
    free = max(*objects, *(int(number) for body in objects.values() for number in _REFERENCE.findall(body))) + 1
    roots = [number for number, kind in kinds.items() if kind == b"Catalog" and _has_tree(objects[number], objects)]
    if not roots:
        kids = b" ".join(b"%d 0 R" % page for page in pages)
        added[free] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
        added[free + 1] = b"<</Type/Catalog/Pages %d 0 R>>" % free
    bodies = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in added.items())
    return b"\n%strailer\n<</Root %d 0 R>>\n" % (bodies, roots[-1] if roots else free + 1)


def whole_length(file: bytes) -> int:
    """The length of the file up to the end of its last whole object."""
    return file.rfind(b"endobj") + len(b"endobj")


def objects_of(file: bytes) -> tuple[dict[int, bytes], set[int]]:
    """Each whole object without its stream, and the numbers of those that lay in object streams."""
    objects, unpacked, room = {}, set(), MOST_BYTES
    starts = list(_START.finditer(file))
    for start, limit in zip(starts, [*(start.start() for start in starts[1:]), len(file)], strict=False):
        if (end := file.rfind(b"endobj", start.end(), limit)) < 0:
            continue
        stream = _STREAM.search(file, start.end(), end)
        objects[int(start[1])] = body = file[start.end() : stream.start() if stream else end]
        unpacked.discard(int(start[1]))
        if stream and b"/ObjStm" in body and (first := _FIRST.search(body)) and room > 0:
            data = _inflated(file[stream.end() : end], room) if b"/Filter" in body else file[stream.end() : end]
            room -= len(data)
            members = dict(_members(data, int(first[1])))
            objects |= members
            unpacked |= members.keys()
    return objects, unpacked


def _inflated(data: bytes, room: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, room)
    except zlib.error:
        return b""  # the pages that need its objects are named as missing


def _members(data: bytes, first: int) -> Iterator[tuple[int, bytes]]:
    """The objects of an object stream, each with its number (ISO 32000-1, 7.5.7)."""
    header = [int(number) for number in re.findall(rb"\d{1,9}", data[:first])]
    spans = pairwise([*sorted(header[1::2]), len(data)])
    for number, (start, end) in zip(header[::2], spans, strict=False):
        yield number, data[first + start : first + end]


def _broken(objects: Mapping[int, bytes], pages: list[int]) -> set[int]:
    """The objects that are lost, and all that need one of those."""
    users = defaultdict(list)
    for number, body in objects.items():
        for needed in _REFERENCE.findall(_NEEDLESS.sub(b"", body)):
            users[int(needed)].append(number)
    pending = [number for number in users if number not in objects]
    for page in pages:  # 7.7.3.4: a page without resources has its parent's
        if b"/Resources" not in objects[page] and (parent := _PARENT.search(objects[page])):
            inherited = objects.get(int(parent[1]), b"").partition(b"/Resources")[2].partition(b"/Kids")[0]
            pending += [] if inherited else [page]
            for needed in _REFERENCE.findall(inherited):
                users[int(needed)].append(page)
    broken = set(pending)
    while pending:
        fresh = set(users[pending.pop()]) - broken
        broken |= fresh
        pending += fresh
    return broken


def _has_tree(catalog: bytes, objects: Mapping[int, bytes]) -> bool:
    root = _ROOT.search(catalog)
    return root is not None and int(root[1]) in objects
