"""OLE compound files ([MS-CFB] version 3), in memory."""

import struct

SECTOR, MINI_SECTOR, MINI_CUTOFF = 512, 64, 4096
FAT_SECTOR, END, FREE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
STORAGE, STREAM, ROOT = 1, 2, 5


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.chain = size, b"", []

    def add(self, data):
        """Returns the first sector."""
        start, count = len(self.chain), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.chain += [*range(start + 1, start + count), END][:count]
        return start if count else END

    def table(self):
        entries = self.chain + [FREE] * (-len(self.chain) % (SECTOR // 4))
        return struct.pack(f"<{len(entries)}I", *entries)


def compound_file(streams):
    """`streams` maps paths, with "/" between storages, to bytes."""
    main, mini = _Sectors(SECTOR), _Sectors(MINI_SECTOR)
    entries = {"": {"name": "Root Entry", "type": ROOT}}
    for path, data in streams.items():
        steps = path.split("/")
        for depth, step in enumerate(steps):
            key, parent = "/".join(steps[: depth + 1]), entries["/".join(steps[:depth])]
            if key not in entries:
                entries[key] = {"name": step, "type": STORAGE, "right": parent.get("child", FREE)}
                parent["child"] = len(entries) - 1
        entries[path] |= {"type": STREAM, "size": len(data)}
        entries[path]["start"] = (mini if len(data) < MINI_CUTOFF else main).add(data)
    entries[""] |= {"start": main.add(mini.data), "size": len(mini.data)}
    mini_table = main.add(mini.table())
    directory = main.add(b"".join(_entry(**entry) for entry in entries.values()))

    first, count = len(main.chain), len(main.chain) // (SECTOR // 4 - 1) + 1
    main.chain += [FAT_SECTOR] * count
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 0, count, directory, 0, MINI_CUTOFF, mini_table, len(mini.table()) // SECTOR, END, 0)
    header += struct.pack("<109I", *range(first, first + count), *[FREE] * (109 - count))
    return header + main.data + main.table()


def _entry(name, type, right=FREE, child=FREE, start=0, size=0):
    encoded = name.encode("utf-16-le") + b"\0\0"
    return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), type, 1, FREE, right, child, start, size)
