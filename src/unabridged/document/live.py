"""An opened reader, with its parts joined to the ledger."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from unabridged.coverage.census import Census
from unabridged.coverage.counts import Counts
from unabridged.coverage.ledger import Ledger
from unabridged.document.guard import Guard
from unabridged.document.nesting import Nest
from unabridged.document.opening import Opened
from unabridged.document.part import Part
from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Contents, Gap, Label

if TYPE_CHECKING:
    from unabridged.document.document import Document

#: Makes an attachment's document. The callback is told when its ledger is finished.
Adopt: TypeAlias = "Callable[[Opened, Nest, Callable[[Ledger], None]], Document]"


class LiveReader(NamedTuple):
    contents: Contents
    ledger: Ledger
    parts: Sequence[Part]

    def finish(self) -> None:
        for part in self.parts:
            if not self.ledger.is_settled(part._plan):
                deque(part.blocks(), maxlen=0)

    def closing(self) -> list[Block]:
        if self._may_be_empty():  # so that a window which skipped some parts ends as the whole does
            self.finish()
        blocks: list[Block] = [Gap(o) for line in self.ledger.unclaimed() for o in line.omissions]
        return [Label("the document is empty")] if self.ledger.coverage().empty else blocks

    def _may_be_empty(self) -> bool:
        ledger = self.ledger
        if all(ledger.is_settled(part._plan) for part in self.parts) or ledger.coverage().extracted.weight:
            return False
        tallies = (ledger.estimate(part._plan) for part in self.parts)
        return not any(tally.weight or tally.images or tally.ink_pages for tally in tallies)


def join_reader(
    opened: Opened,
    contents: Contents,
    census: Callable[[], Census],
    guard: Guard,
    nest: Nest,
    finished: Callable[[Ledger], None] | None,
    adopt: Adopt,
) -> LiveReader:
    _, source, kind, notices, plugged = opened
    counts = Counts(census, guard.reading, attached=nest.depth > 0)
    keeper = Ledger
    if plugged:
        from unabridged.document.pooled import PooledLedger

        keeper = PooledLedger
    ledger = keeper(counts, notices, nest.prefix, lambda: source.cut_short, finished)
    parts = [Part(index, plan, ledger, guard, nest) for index, plan in enumerate(contents.parts)]
    if attachments := _listed(contents):
        from unabridged.document.attachment import Family, attached_parts

        family = Family(source, guard, ledger, nest, adopt, kind.reader in ("archive", "mbox"), [])
        parts += attached_parts(attachments, parts, family)
    ledger.expect([part._plan for part in parts], lambda index: _ledger_of(parts[index]))
    return LiveReader(contents, ledger, parts)


def _ledger_of(attachment: Part) -> Ledger | None:
    return child.session.ledger if (child := attachment.document) else None


def _listed(contents: Contents) -> Sequence[Attachment]:
    """A list that can't be made is one attachment that can't be read, and costs the rest of the file nothing."""
    try:
        return contents.attachments()
    except DamagedError as error:
        fault = error

    def fail() -> Iterator[bytes]:
        raise fault

    return [Attachment("attachments", fail)]
