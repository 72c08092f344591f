"""Every block of a document in one file, in batches that a window can seek among.

Each record comes before the one that points at it: a part's batches, the part's index, the list of a document's
parts, and last the root. The file ends with the root's offset.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cached_property
from typing import IO, Any, NamedTuple, cast

from unabridged.addresses import last_line
from unabridged.cache import codec
from unabridged.cache.codec import Unusable, read_record, record
from unabridged.coverage.doubts import located
from unabridged.model import Block, Doubt, DoubtMark, Gap, Grid, Lines, ListItem, Note, PartKind, Text, children
from unabridged.render.selection import PartLike, Target
from unabridged.render.titles import TitleScope
from unabridged.render.view import View

#: About so many characters are decoded to reach one block.
_BATCH_WEIGHT = 48_000
#: What a block and a sheet's cell cost, in characters.
_BLOCK_WEIGHT = 40
_CELL_WEIGHT = 8
_OFFSET_BYTES = 8

Closing = Callable[[], list[Block]]
#: Yields the bytes of records, and returns the offset of the last.
_Records = Generator[bytes, None, int]


def weight_of(block: Block) -> int:
    """Roughly what a block costs to decode, in characters."""
    if isinstance(block, Text | Lines):
        return _BLOCK_WEIGHT + len(block.text)
    if isinstance(block, Grid):
        return _BLOCK_WEIGHT + _CELL_WEIGHT * len(block.numbers) * len(block.columns)
    return _BLOCK_WEIGHT + sum(map(weight_of, children(block)))


class _Batch(NamedTuple):
    """A part's index entry for one batch of blocks."""

    offset: int
    first: int  # the number of its first block
    tied: bool  # whether that block can only be shown by one who has seen the block before
    last_row: int  # or line
    has_asides: bool  # notes, gaps and doubts, which a range of any rows may show
    addresses: str  # each between line ends
    doubts: list[Doubt]  # those about the whole part

    def may_hold(self, target: Target) -> bool:
        if target.address:
            return any(f"\n{at}\n" in self.addresses for at in (target.address, target.address.rpartition(":")[0]))
        return self.last_row >= target.row or self.has_asides


class PackWriter:
    """Turns a document into the bytes of a pack."""

    def __init__(self) -> None:
        self._offset = 0

    def chunks(self, parts: Sequence[PartLike], closing: Closing, facts: Callable[[], list[Any]]) -> Iterator[bytes]:
        """The pack's bytes. `facts` gives what to store beside the blocks, and is called once all is read."""
        root = [(yield from self._document(parts, closing))]
        for fact in facts():
            root.append((yield from self._record(fact)))
        offset = yield from self._record(root)
        yield offset.to_bytes(_OFFSET_BYTES)

    def _document(self, parts: Sequence[PartLike], closing: Closing) -> _Records:
        listed = []
        for part in parts:
            child = part.document
            offset = yield from self._document(child.parts, child.closing) if child else self._part(part.blocks())
            listed.append([part.name, part.address, part.kind.value, part.label, child and child.kind, offset])
        return (yield from self._record([listed, closing()]))

    def _part(self, blocks: Iterable[Block]) -> _Records:
        index, first, after_gap, above = [], 1, False, TitleScope(View())
        for batch in _batches(blocks):
            offset = yield from self._record(batch)
            tied = first > 1 and (after_gap or isinstance(batch[0], ListItem) or above.reaches_into(batch))
            asides = any(isinstance(block, Note | Gap | DoubtMark) for block in batch)
            addresses = "\n".join(["", *(block.address for block in above.along(batch)), ""])
            doubts = [located(block) for block in batch if isinstance(block, DoubtMark) and block.doubt.whole_part]
            index.append(list(_Batch(offset, first, tied, max(map(_last_row, batch)), asides, addresses, doubts)))
            first, after_gap = first + len(batch), isinstance(batch[-1], Gap | DoubtMark)
        return (yield from self._record(index))

    def _record(self, value: object) -> _Records:
        data = record(codec.dumps(value))
        offset, self._offset = self._offset, self._offset + len(data)
        yield data
        return offset


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    batch: list[Block] = []
    weight = 0
    for block in blocks:
        batch.append(block)
        weight += weight_of(block)
        if weight >= _BATCH_WEIGHT:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _last_row(block: Block) -> int:
    return block.numbers[-1] if isinstance(block, Grid) else last_line(block) if isinstance(block, Lines) else 0


class Pack:
    """An open pack. Any use of it, or of its parts, raises `Unusable` where it meets damage."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    @cached_property
    def document(self) -> "CachedDocument":
        return CachedDocument(self, self._root[0])

    def fact(self, index: int) -> Any:
        return self.load(self._root[1 + index])

    def load(self, offset: int) -> Any:
        return codec.loads(read_record(self._file, offset))

    def close(self) -> None:
        self._file.close()

    @cached_property
    def _root(self) -> list[int]:
        try:
            self._file.seek(-_OFFSET_BYTES, os.SEEK_END)
            root = self.load(int.from_bytes(self._file.read(_OFFSET_BYTES)))
        except OSError as error:
            raise Unusable from error
        if not (isinstance(root, list) and root and all(isinstance(offset, int) for offset in root)):
            raise Unusable
        return root


class CachedDocument:
    """A document in a pack, with as much of a session as windows and searches ask for."""

    def __init__(self, pack: Pack, offset: int, kind: str = "") -> None:
        #: That of an attachment. The session knows the outer file's.
        self.kind = kind
        listed, self._closing_blocks = pack.load(offset)
        self.parts = cast(Sequence[PartLike], [CachedPart(pack, *facts) for facts in listed])

    def closing(self) -> list[Block]:
        return list(self._closing_blocks)


class CachedPart:
    """A part in a pack. It is `Seekable`, so a window decodes only the batches that it shows."""

    def __init__(
        self, pack: Pack, name: str, address: str, kind: str, label: str, child: str | None, offset: int
    ) -> None:
        self.name = name
        self.address = address
        self.kind = PartKind(kind)
        self.label = label
        self._pack = pack
        self._child_kind = child
        self._offset = offset

    @property
    def document(self) -> CachedDocument | None:
        return CachedDocument(self._pack, self._offset, self._child_kind) if self._child_kind else None

    def blocks(self) -> Iterator[Block]:
        if document := self.document:
            return (block for part in document.parts for block in part.blocks())
        return self._blocks(self._index())

    def blocks_near(self, place: int | Target) -> tuple[int, Iterator[Block]]:
        index = self._index()
        if isinstance(place, Target):
            start = next((at for at, batch in enumerate(index) if batch.may_hold(place)), len(index) - 1)
        else:
            start = sum(batch.first <= place for batch in index[1:])
        while start > 0 and index[start].tied:
            start -= 1
        return (index[start].first if index else 1), self._blocks(index[start:])

    def blocks_for_rows(self, top: int) -> Iterator[Block]:
        index = self._index()
        start = next((at for at, batch in enumerate(index) if batch.last_row >= top), len(index))
        return self._blocks([batch for batch in index[:start] if batch.has_asides] + index[start:])

    def doubts_before(self, number: int) -> Iterator[Doubt]:
        return (doubt for batch in self._index() if batch.first < number for doubt in batch.doubts)

    def _index(self) -> list[_Batch]:
        return [_Batch(*fields) for fields in self._pack.load(self._offset)]

    def _blocks(self, batches: Iterable[_Batch]) -> Iterator[Block]:
        for batch in batches:
            yield from self._pack.load(batch.offset)
