"""One part of a document, entered in the ledger as it is read."""

from collections.abc import Iterator

from unabridged import addresses
from unabridged.coverage.account import Account
from unabridged.coverage.ledger import UNIT_OF_PART, Ledger
from unabridged.document.guard import Guard, unforeseen
from unabridged.errors import DamagedError, UnabridgedError
from unabridged.model import Block, PartKind, PartPlan, Unit
from unabridged.readers.shared.gaps import damaged
from unabridged.render.markdown import Piece, Renderer, joined, part_opening
from unabridged.render.view import View


class Part:
    """What a person would turn to: a page, a slide, a sheet, the body, the notes."""

    def __init__(self, index: int, plan: PartPlan, ledger: Ledger, guard: Guard) -> None:
        self.name = plan.name
        self.address = plan.name
        self.kind = plan.kind
        self.index = index
        self._ledger = ledger
        self._guard = guard
        self._plan = plan
        self._kept: list[Block] | None = None

    def __repr__(self) -> str:
        return f"<Part {self.address}>"

    def blocks(self) -> Iterator[Block]:
        """The blocks in reading order, streamed unless the document was extracted."""
        return self._read() if self._kept is None else iter(self._kept)

    def markdown(self, *, all: bool = False, changes: bool = False) -> str:
        return "".join(joined(self._pieces(Renderer(View(all, changes)))))

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        yield from part_opening(self.address, self.name, self.kind)
        yield from renderer.all_pieces(self.blocks())

    def _read(self) -> Iterator[Block]:
        ledger = self._ledger
        with self._guard.reading():
            blocks = addresses.assign(self._salvaged(), self._plan)
            if ledger.is_settled(self._plan):
                yield from blocks
                return
            account = Account()
            for block in blocks:
                account.add(block)
                yield block
            ledger.settle(self._plan, account)

    def _salvaged(self) -> Iterator[Block]:
        """The reader's blocks. A fault costs the rest of this part alone, and leaves a gap that names it."""
        unit = UNIT_OF_PART.get(self.kind, Unit.PARTS if self.kind is PartKind.BODY else Unit.ITEMS)
        started = False
        try:
            for block in self._plan.read():
                started = True
                yield block
        except Exception as error:
            if isinstance(error, UnabridgedError) and not isinstance(error, DamagedError):
                raise
            self._guard.check_open()
            cause = error if isinstance(error, DamagedError) else unforeseen(error)
            yield damaged(f"the rest of the {self.kind}" if started else str(self.kind), cause, unit)
