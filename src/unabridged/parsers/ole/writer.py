"""Writes a compound file ([MS-CFB], version 4) in memory, to hand over an embedded object or message as a file."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field

_SECTOR, _MINI_SECTOR, _MINI_CUTOFF = 4096, 64, 4096
_FAT_SECTOR, _END, _FREE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
_STORAGE, _STREAM, _ROOT = 1, 2, 5
_HEADER_FAT_SECTORS = 109  # which map 436 MiB


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.chain: list[int] = []

    def add(self, data: bytes | bytearray) -> int:
        """Append a stream, and return its first sector."""
        start, count = len(self.chain), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.chain += [*range(start + 1, start + count), _END][:count]
        return start if count else _END

    def table(self) -> bytes:
        entries = self.chain + [_FREE] * (-len(self.chain) % (_SECTOR // 4))
        return struct.pack(f"<{len(entries)}I", *entries)


@dataclass
class _DirectoryEntry:
    id: int
    name: str
    type: int = _STORAGE
    start: int = 0
    size: int = 0
    children: list["_DirectoryEntry"] = field(default_factory=list)
    left: int = _FREE
    right: int = _FREE
    child: int = _FREE

    def packed(self) -> bytes:
        name = self.name.encode("utf-16-le", "replace") + b"\0\0"
        links = (self.left, self.right, self.child)
        return struct.pack("<64sHBB3I36xIQ", name, len(name), self.type, 1, *links, self.start, self.size)


def compound_file(streams: Mapping[str, bytes]) -> bytes:
    """A compound file with these streams. Their paths have "/" between storages."""
    main, mini = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR)
    entries = {"": _DirectoryEntry(0, "Root Entry", _ROOT)}
    for path, data in streams.items():
        entry = _entry(entries, path)
        entry.type, entry.size = _STREAM, len(data)
        entry.start = (mini if len(data) < _MINI_CUTOFF else main).add(data)
    for entry in entries.values():
        entry.child = _tree(sorted(entry.children, key=lambda child: (len(child.name), child.name.upper())))
    entries[""].start, entries[""].size = main.add(mini.data), len(mini.data)
    mini_table = main.add(mini.table())
    directory = main.add(b"".join(entry.packed() for entry in entries.values()))

    first, count = len(main.chain), len(main.chain) // (_SECTOR // 4 - 1) + 1
    main.chain += [_FAT_SECTOR] * count
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += struct.pack("<5I", first - directory, count, directory, 0, _MINI_CUTOFF)
    header += struct.pack("<4I", mini_table, len(mini.table()) // _SECTOR, _END, 0)
    header += struct.pack("<109I", *range(first, first + count), *[_FREE] * (_HEADER_FAT_SECTORS - count))
    return header.ljust(_SECTOR, b"\0") + main.data + main.table()


def _entry(entries: dict[str, _DirectoryEntry], path: str) -> _DirectoryEntry:
    if path not in entries:
        storage, _, name = path.rpartition("/")
        parent = _entry(entries, storage)
        entries[path] = _DirectoryEntry(len(entries), name)
        parent.children.append(entries[path])
    return entries[path]


def _tree(siblings: list[_DirectoryEntry]) -> int:
    """Links the siblings as a balanced tree (2.6.4), and returns its root."""
    if not siblings:
        return _FREE
    root = siblings[middle := len(siblings) // 2]
    root.left, root.right = _tree(siblings[:middle]), _tree(siblings[middle + 1 :])
    return root.id
