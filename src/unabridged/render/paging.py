"""The pieces of a document from some place on, each with the position that leads back to it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from unabridged.coverage.account import Account
from unabridged.errors import AddressError
from unabridged.model import Block, Gap, Lines, Omission
from unabridged.render.cursor import Position
from unabridged.render.markdown import Piece, Place, Renderer, part_opening, placed
from unabridged.render.selection import PartLike, Range, Target
from unabridged.render.view import View


class Slice(NamedTuple):
    position: Position  # its `character` says how much of the piece has been shown already
    piece: Piece  # without text when a block has only omissions to report
    address: str
    omissions: Sequence[Omission] = ()


class Walk:
    """`closing` gives the blocks that follow the last part."""

    def __init__(
        self, parts: Sequence[PartLike], closing: Callable[[], list[Block]], view: View, range: Range | None
    ) -> None:
        self._parts = parts
        self._closing = closing
        self._renderer = Renderer(view, fine=True)
        self._range = range

    def from_position(self, start: Position) -> Iterator[Slice]:
        last = self._range.last_part if self._range else len(self._parts)
        for index in range(start.part, last + 1):
            first = start if index == start.part else Position(index)
            if index < len(self._parts) and not first.block and not (self._range and self._range.top):
                part = self._parts[index]
                opening = part_opening(part.address, part.name, part.kind)
                yield from _slices(opening, first, part.address)
            for number, (block, place) in self._numbered(index):
                if number >= first.block:
                    yield from self._block(block, place, first if number == first.block else Position(index, number))

    def from_target(self, target: Target, at: str) -> Iterator[Slice]:
        if not (target.address or target.row):
            yield from self.from_position(Position(target.part))
            return
        blocks = self._numbered(target.part)
        before: Block | None = None
        for number, (block, place) in blocks:
            if (wanted := target.piece_in(block)) is not None:
                found = list(self._block(block, place, Position(target.part, number)))
                addresses = [slice.address for slice in found]
                if wanted and wanted not in addresses:
                    break
                if isinstance(before, Gap) and isinstance(block, Lines) and not wanted:  # the gap of its first line
                    yield from self._block(before, place, Position(target.part, number - 1))
                yield from found[addresses.index(wanted) if wanted else 0 :]
                for later, (block, place) in blocks:
                    yield from self._block(block, place, Position(target.part, later))
                yield from self.from_position(Position(target.part + 1))
                return
            before = block
        if target.column <= 1:
            raise nothing_at(at)
        yield from self.from_target(target._replace(column=1), at)  # the rows exist, but end left of that column

    def _numbered(self, index: int) -> Iterator[tuple[int, tuple[Block, Place]]]:
        blocks = self._parts[index].blocks() if index < len(self._parts) else self._closing()
        return enumerate(placed(self._range.crop(blocks) if self._range else blocks, self._renderer.view), 1)

    def _block(self, block: Block, place: Place, start: Position) -> Iterator[Slice]:
        account = Account()
        account.add(block)
        omissions = list(filter(self._renderer.view.omits, account.omissions.records()))
        pieces = self._renderer.pieces(block, place) or ([Piece("", apart=False)] if omissions else [])
        return _slices(pieces, start, block.address, omissions)


def nothing_at(at: str) -> AddressError:
    return AddressError(f"there is nothing at {at!r}. The outline lists the addresses and sizes.")


def _slices(
    pieces: Sequence[Piece], start: Position, address: str, omissions: Sequence[Omission] = ()
) -> Iterator[Slice]:
    """A block's omissions go with its first piece."""
    part, block, first, character = start
    for number in range(first, len(pieces)):
        piece = pieces[number]
        found = Slice(Position(part, block, number), piece, piece.address or address, () if number else omissions)
        yield rest_of(found, character) if character and number == first else found


def rest_of(whole: Slice, characters: int) -> Slice:
    """What is left of a slice after so many of its characters."""
    position = whole.position._replace(character=whole.position.character + characters)
    return Slice(position, whole.piece._replace(apart=False, leads=False), whole.address)
