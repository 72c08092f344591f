"""One part of a document, entered in the ledger as it is read."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from unabridged import addresses
from unabridged.coverage.ledger import UNIT_OF_PART, Ledger
from unabridged.coverage.output import OutputCounter
from unabridged.document.collector import gathered
from unabridged.document.guard import Guard, refusal_gap
from unabridged.document.nesting import Nest
from unabridged.errors import costs_only_its_part
from unabridged.model import Block, PartKind, PartPlan, Unit
from unabridged.render.markdown import Piece, Renderer, joined, part_opening
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.document.document import Document

_WHOLE_PARTS = (PartKind.BODY, PartKind.CHAPTER)


class Part:
    """What a person would turn to: a page, a slide, a sheet, the body, the notes, an attachment."""

    def __init__(self, index: int, plan: PartPlan, ledger: Ledger, guard: Guard, nest: Nest) -> None:
        self.name = plan.name
        self.address = nest.prefix + plan.name
        self.kind = plan.kind
        self.label = plan.label
        self.index = index
        self._ledger = ledger
        self._guard = guard
        self._nest = nest
        self._plan = plan
        self._kept: list[Block] | None = None

    def __repr__(self) -> str:
        return f"<Part {self.address}>"

    @property
    def document(self) -> "Document | None":
        """For an attachment, the child document."""
        return None

    def blocks(self) -> Iterator[Block]:
        """The blocks in reading order, streamed unless the document was extracted."""
        return self._read() if self._kept is None else iter(self._kept)

    def markdown(self, *, all: bool = False, changes: bool = False) -> str:
        return "".join(joined(self._pieces(Renderer(View(all, changes)))))

    def source_text(self) -> Iterable[str] | None:
        """The text that the census sees here, by its own walk. Words may run together, and come in another order.

        It is None where the census has only counts: for a sheet, a picture, or an attachment, whose own parts have
        the text. A chart's data is left out. The document must be open, so `extract` won't do.
        """
        with self._guard.reading():
            counts, keys = self._ledger.counts, self._plan.sources
            seen, count = counts.seen(keys), counts.of(keys)
            if not seen.letters or (count.sheets and count.cells):
                return None
        return self._guarded(seen.text())

    def _guarded(self, texts: Iterable[str]) -> Iterator[str]:
        with self._guard.reading():
            yield from texts

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        yield from part_opening(self.address, self.name, self.kind, self.label)
        yield from renderer.long_pieces(self.blocks())

    def _divert(self, read: Callable[[PartPlan], Iterable[Block]]) -> None:
        """Take the blocks from `read`, which is given the reader's own plan to fall back on."""
        self._plan = self._plan._replace(read=partial(read, self._plan))

    def _keep(self) -> None:
        self._kept = gathered(self._read())

    def _read(self) -> Iterator[Block]:
        ledger = self._ledger
        with self._guard.reading():
            blocks = addresses.assign(self._salvaged(), self._plan)
            if self._nest.depth:
                blocks = self._nest.moved(blocks)
            if ledger.is_settled(self._plan):
                yield from blocks
                return
            account = OutputCounter()
            for block in blocks:
                account.add(block)
                yield block
            ledger.settle(self._plan, account)

    def _salvaged(self) -> Iterator[Block]:
        """The reader's blocks. A fault costs the rest of this part alone, and leaves a gap that names it."""
        unit = UNIT_OF_PART.get(self.kind, Unit.PARTS if self.kind in _WHOLE_PARTS else Unit.ITEMS)
        started = False
        try:
            for block in self._plan.read():
                started = True
                yield block
            self._guard.check_intact()
        except Exception as error:
            self._guard.check_intact()
            if not costs_only_its_part(error, attached=self._nest.depth > 0):
                raise
            yield refusal_gap(f"the rest of the {self.kind}" if started else str(self.kind), error, unit)
