"""Where a document stands among those that hold it, and the one budget that they all share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from unabridged.document.figures import FigureStep
from unabridged.document.opening import ReaderChoice
from unabridged.errors import LimitError
from unabridged.limits import Limits
from unabridged.model import (
    Block,
    Container,
    DoubtMark,
    Figure,
    Gap,
    Grid,
    Lines,
    Mark,
    Note,
    Paragraph,
    Span,
    Table,
    Text,
)

#: Opening a file takes time however small it is. Past so many, each counts as so many bytes against `expansion`.
_FREE_ATTACHMENTS = 10_000
_ATTACHMENT_BYTES = 2048


class Budget:
    """The limits on all of a file's attachments together. Each is charged once, however often it is read."""

    def __init__(self, limits: Limits, packed_bytes: int) -> None:
        self._limits = limits
        self._packed = packed_bytes
        self._spent: dict[str, int] = {}
        self._refused: set[str] = set()
        self._total = 0

    def admit(self, address: str, depth: int) -> None:
        self._limits.check("depth", depth, "the number of documents around it")
        if address in self._refused:
            self._check()
        elif address not in self._spent:
            self._limits.check("attachments", len(self._spent) + 1, "the number of attachments")
            if (count := len(self._spent)) >= _FREE_ATTACHMENTS:
                what = "the size of all attachments, at 2 KiB each, over the file's size"
                self._limits.check("expansion", count * _ATTACHMENT_BYTES // self._packed, what)
            self._check()
            self._spent[address] = 0

    def spend(self, address: str, size: int) -> None:
        """Charge an attachment for `size`, which is all that it has unpacked to so far."""
        if size > self._spent[address]:
            self._total += size - self._spent[address]
            self._spent[address] = size
            try:
                self._check()
            except LimitError:
                self._refused.add(address)
                raise

    def _check(self) -> None:
        self._limits.check_unpacking(self._total, self._packed, "all attachments")


class ParentContext(NamedTuple):
    """What a document inherits from those that hold it. The outermost has a depth of 0 and no prefixes."""

    budget: Budget
    readers: ReaderChoice
    figure_steps: list[FigureStep]
    depth: int = 0
    prefix: str = ""  # of addresses: "mail.eml/invoice.pdf/"
    note_prefix: str = ""  # of the refs of notes, which must stay unique in the whole output

    def inside(self, address: str, number: int) -> "ParentContext":
        """The context of the attachment at `address`."""
        return self._replace(depth=self.depth + 1, prefix=address + "/", note_prefix=f"{self.note_prefix}a{number}-")

    def moved(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Copies of a child's blocks, with their addresses and notes under its own."""
        return map(self._moved, blocks)

    def _moved(self, original: Block) -> Block:
        address = original.address and self.prefix + original.address
        if type(original) is Paragraph:  # most blocks are, and `replace` is slow
            spans = original.spans and self._spans(original.spans)
            return Paragraph(
                original.text, spans, role=original.role, ocr=original.ocr, address=address, locator=original.locator
            )
        block = replace(original, address=address)
        if isinstance(block, Text):
            block.spans = self._spans(block.spans)
        elif isinstance(block, Container | Figure):
            block.blocks = list(self.moved(block.blocks))
            if isinstance(block, Note) and block.ref:
                block.ref = self.note_prefix + block.ref
        elif isinstance(block, Table):
            block.rows = [[replace(cell, blocks=list(self.moved(cell.blocks))) for cell in row] for row in block.rows]
        elif isinstance(block, Grid):
            block.sheet = self.prefix + block.sheet
            block.spans = {cell: self._spans(spans) for cell, spans in block.spans.items()}
        elif isinstance(block, Lines):
            block.within = self.prefix + block.within
        elif isinstance(block, Gap) and block.omission.address:
            block.omission = replace(block.omission, address=self.prefix + block.omission.address)
        elif isinstance(block, DoubtMark) and block.doubt.address:
            block.doubt = replace(block.doubt, address=self.prefix + block.doubt.address)
        return block

    def _spans(self, spans: Sequence[Span]) -> Sequence[Span]:
        return [s._replace(value=self.note_prefix + s.value) if s.mark is Mark.NOTE else s for s in spans]
