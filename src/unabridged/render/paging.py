"""The pieces of a document from some place on, each with the position that leads back to it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from unabridged.coverage.doubts import DoubtScope
from unabridged.coverage.output import OutputCounter
from unabridged.errors import AddressError
from unabridged.model import Block, Doubt, DoubtMark, Gap, Lines, Note, Omission
from unabridged.render.cursor import Position
from unabridged.render.markdown import Piece, Place, Renderer, part_opening, placed
from unabridged.render.selection import PartLike, Range, Seekable, Target
from unabridged.render.view import View


class Slice(NamedTuple):
    position: Position  # its `character` says how much of the piece has been shown already
    piece: Piece  # without text when a block has only omissions to report
    address: str
    omissions: Sequence[Omission] = ()
    #: Whether its address lies further up, as that of a sheet's note does, which follows all the cells.
    looks_back: bool = False
    doubts: Sequence[Doubt] = ()


class Walk:
    """`closing` gives the blocks that follow the last part. `path` leads to the attachment whose parts these are."""

    def __init__(
        self,
        parts: Sequence[PartLike],
        closing: Callable[[], list[Block]],
        view: View,
        range: Range | None,
        path: tuple[int, ...] = (),
    ) -> None:
        self._parts = parts
        self._closing = closing
        self._renderer = Renderer(view, fine=True)
        self._path = path
        self._whole_range = range
        self._range = range if range and range.depth == len(path) else None
        self._leads_to_range = range is not None and range.depth > len(path)
        self._doubts = DoubtScope()

    def from_position(self, start: Position) -> Iterator[Slice]:
        begin = start.path[len(self._path)]
        last = begin if self._leads_to_range else self._range.last_part if self._range else len(self._parts)
        for index in range(begin, last + 1):
            yield from self._part(index, start if index == begin else self._position(index))

    def from_target(self, target: Target, at: str) -> Iterator[Slice]:
        if len(target.within) > len(self._path):
            index = target.within[len(self._path)]
            yield from inner.from_target(target, at) if (inner := self._inner(index)) else ()
            yield from () if self._leads_to_range else self.from_position(self._position(index + 1))
        elif target.address or target.row:
            yield from self._from_block(target, at)
        else:
            yield from self.from_position(self._position(target.part))

    def _part(self, index: int, start: Position) -> Iterator[Slice]:
        is_inside = len(start.path) > len(self._path) + 1
        if index < len(self._parts) and not (start.block or is_inside or (self._range and self._range.top)):
            part = self._parts[index]
            yield from _slices(part_opening(part.address, part.name, part.kind, part.label), start, part.address)
        if inner := self._inner(index):
            yield from inner.from_position(start if is_inside else inner._position(0))
            return
        for number, (block, place) in self._numbered(index, start.block):
            if number >= start.block:
                yield from self._block(block, place, start if number == start.block else self._position(index, number))

    def _from_block(self, target: Target, at: str) -> Iterator[Slice]:
        index = target.part
        blocks = iter(()) if self._inner(index) else self._numbered(index, target)
        before: Block | None = None
        for number, (block, place) in blocks:
            wanted = target.piece_in(block)
            if wanted is not None and not (wanted and isinstance(block, DoubtMark)):  # it shares its table's address
                found = list(self._block(block, place, self._position(index, number)))
                addresses = [slice.address for slice in found]
                if wanted and wanted not in addresses:
                    break
                if isinstance(before, Gap) and isinstance(block, Lines) and not wanted:  # the gap of its first line
                    yield from self._block(before, place, self._position(index, number - 1))
                yield from found[addresses.index(wanted) if wanted else 0 :]
                for later, (block, place) in blocks:
                    yield from self._block(block, place, self._position(index, later))
                yield from self.from_position(self._position(index + 1))
                return
            before = block
        if target.column <= 1:
            raise nothing_at(at)
        yield from self._from_block(target._replace(column=1), at)  # the rows exist, but end left of that column

    def _position(self, index: int, block: int = 0) -> Position:
        return Position((*self._path, index), block)

    def _inner(self, index: int) -> "Walk | None":
        if index >= len(self._parts) or (child := self._parts[index].document) is None:
            return None
        return Walk(child.parts, child.session.closing, self._renderer.view, self._whole_range, (*self._path, index))

    def _numbered(self, index: int, wanted: int | Target) -> Iterator[tuple[int, tuple[Block, Place]]]:
        first, blocks = self._blocks(index, wanted)
        self._doubts = DoubtScope(cast(Seekable, self._parts[index]).doubts_before(first) if first > 1 else ())
        blocks = self._doubts.follow(blocks)
        return enumerate(placed(self._range.crop(blocks) if self._range else blocks, self._renderer.view), first)

    def _blocks(self, index: int, wanted: int | Target) -> tuple[int, Iterable[Block]]:
        """The number of a block that is no later than the one wanted, and the blocks from there on."""
        if index >= len(self._parts):
            return 1, self._closing()
        if not hasattr(self._parts[index], "blocks_near"):
            return 1, self._parts[index].blocks()
        part = cast(Seekable, self._parts[index])
        if self._range and self._range.top:  # its blocks are numbered after cropping
            return 1, part.blocks_for_rows(self._range.top)
        return part.blocks_near(wanted)

    def _block(self, block: Block, place: Place, start: Position) -> Iterator[Slice]:
        account = OutputCounter()
        account.add(block)
        omissions = list(filter(self._renderer.view.omits, account.omissions.records()))
        pieces = self._renderer.pieces(block, place) or ([Piece("", apart=False)] if omissions else [])
        slices = _slices(pieces, start, block.address, omissions)
        if doubts := (*self._doubts.current, *account.doubts):
            slices = (found._replace(doubts=doubts) for found in slices)
        if isinstance(block, Note) and "!" in block.address:
            return (found._replace(looks_back=True) for found in slices)
        return slices


def nothing_at(at: str) -> AddressError:
    return AddressError(f"there is nothing at {at!r}. The outline lists the addresses and sizes.")


def _slices(
    pieces: Sequence[Piece], start: Position, address: str, omissions: Sequence[Omission] = ()
) -> Iterator[Slice]:
    """A block's omissions go with its first piece."""
    path, block, first, character = start
    for number in range(first, len(pieces)):
        piece = pieces[number]
        found = Slice(Position(path, block, number), piece, piece.address or address, () if number else omissions)
        yield rest_of(found, character) if character and number == first else found


def rest_of(whole: Slice, characters: int) -> Slice:
    """What is left of a slice after so many of its characters."""
    position = whole.position._replace(character=whole.position.character + characters)
    return whole._replace(position=position, piece=whole.piece._replace(apart=False, leads=False), omissions=())
