"""Holds a document's fragments from their arrival until their commit."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from unabridged.store.database import STAGING_PREFIX, explained
from unabridged.store.records import Fragment

_MEMORY_BYTES = 256 << 10
_LENGTH_BYTES = 8


class Row(NamedTuple):
    """A fragment as its record without the text, and what the index needs of it."""

    record: str
    address: str
    headings: tuple[str, ...]
    text: str


_PAGE = msgspec.msgpack.Decoder(list[Row])


class Staging:
    """A buffer for one document's fragments, which is called with each batch of them.

    Past a small size it spills to a file without a name, which the system frees when the process ends.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = tempfile.SpooledTemporaryFile(_MEMORY_BYTES, dir=str(folder), prefix=STAGING_PREFIX)  # noqa: SIM115
        self.fragments = 0
        self.size = 0

    def __call__(self, page: Sequence[Fragment]) -> None:
        packed = msgspec.msgpack.encode([_row(fragment) for fragment in page])
        with explained(self._folder):
            self._file.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
            self._file.flush()
        self.fragments += len(page)
        self.size += len(packed)

    def rows(self) -> Iterator[Row]:
        self._file.seek(0)
        while length := self._file.read(_LENGTH_BYTES):
            yield from _PAGE.decode(self._file.read(int.from_bytes(length)))

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, closing tries the failed write again
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _row(fragment: Fragment) -> Row:
    record = msgspec.json.encode(msgspec.structs.replace(fragment, text="")).decode()
    return Row(record, fragment.anchor, fragment.headings, fragment.text)
