"""Counts the embedded OLE objects ([MS-OLEDS]) that are surely files, for the censuses of Office formats."""

import re
from collections.abc import Iterable

from unabridged.parsers.ole import CompoundFile

_DOCUMENT_STREAMS = ("WordDocument", "Workbook", "Book", "PowerPoint Document")
_FILE = rb"PK|%PDF"
#: The streams that hold a file, and how they then start. The Packager's flag 3 is an embedded file, and 1 a link.
_FILE_STREAMS = {
    "Package": _FILE,
    "package_stream": _FILE,
    "CONTENTS": _FILE,
    "\x01Ole10Native": rb"(?s).{4}\x02\0[^\0]*\0[^\0]*\0\0\0\x03\0",
}
_START_BYTES = 1024


def count_files(compound: CompoundFile, storages: Iterable[str]) -> int:
    return sum(_is_file(compound, storage) for storage in storages)


def _is_file(compound: CompoundFile, storage: str) -> bool:
    def has(stream: str) -> bool:
        return f"{storage}/{stream}" in compound and not compound.is_storage(f"{storage}/{stream}")

    return any(map(has, _DOCUMENT_STREAMS)) or any(
        has(stream) and re.match(start, compound.read(f"{storage}/{stream}", _START_BYTES))
        for stream, start in _FILE_STREAMS.items()
    )
