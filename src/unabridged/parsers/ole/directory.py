"""The tree of storages and streams in a compound file ([MS-CFB] 2.6)."""

import struct
from codecs import utf_16_le_decode

from unabridged.errors import DamagedError

_ENTRY = struct.Struct("<64sHBx3I36xIII")
_STREAM = 2
_DEEPEST_STORAGE = 256


class Entry:
    """`kids` goes by names in lower case, and is None for a stream."""

    __slots__ = ("kids", "name", "size", "start")

    def __init__(self, name: str, start: int, size: int, kids: dict[str, "Entry"] | None) -> None:
        self.name = name
        self.start = start
        self.size = size
        self.kids = kids


def root_entry(directory: bytes, long_sizes: bool) -> Entry:
    """A link that leads nowhere, or to an entry that is already placed, is ignored.

    With sectors of 512 bytes, the high half of a size may be rubbish (2.6.3), and `long_sizes` is false.
    """
    count = len(directory) // _ENTRY.size
    if not count:
        raise DamagedError("it has no root entry")
    *_, child, start, size, _ = _ENTRY.unpack_from(directory)
    top: dict[str, Entry] = {}
    root = Entry("", start, size, top)
    placed = {0}
    storages = [(top, [child], 0)]
    for siblings, waiting, depth in storages:
        if depth > _DEEPEST_STORAGE:
            raise DamagedError(f"its storages are nested more than {_DEEPEST_STORAGE} deep")
        for id in waiting:
            if id >= count or id in placed:
                continue
            placed.add(id)
            raw, length, type, left, right, child, start, size, high = _ENTRY.unpack_from(directory, id * _ENTRY.size)
            name = utf_16_le_decode(raw[: length - 2], "replace", True)[0].partition("\0")[0]
            waiting += (left, right)
            if not name:  # no path leads to it
                continue
            kids: dict[str, Entry] | None = None if type == _STREAM else {}
            siblings.setdefault(name.lower(), Entry(name, start, size | high << 32 if long_sizes else size, kids))
            if kids is not None:
                storages.append((kids, [child], depth + 1))
    return root
