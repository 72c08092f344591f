"""Works out which doubts concern which blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from unabridged.model import Block, Doubt, DoubtMark, Gap, Notice


class DoubtScope:
    """Follows one part's blocks in order, and holds the doubts that concern the latest."""

    def __init__(self, earlier: Iterable[Doubt] = ()) -> None:
        """`earlier` are the doubts about the whole part that stand before the first block shown."""
        self._lasting = self.current = tuple(earlier)
        self._waiting: tuple[Doubt, ...] = ()

    def follow(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The same blocks. While each is in hand, `current` holds its doubts."""
        for block in blocks:
            if type(block) is DoubtMark:
                if block.doubt.whole_part:
                    self._lasting += (located(block),)
                else:
                    self._waiting += (located(block),)
            self.current = self._lasting + self._waiting
            if self._waiting and not isinstance(block, DoubtMark | Gap | Notice):
                self._waiting = ()
            yield block


def located(mark: DoubtMark, address: str = "") -> Doubt:
    """The mark's doubt with an address. `address` is that of the block around a nested mark."""
    return replace(mark.doubt, address=mark.doubt.address or mark.address or address)
