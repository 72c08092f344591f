"""A document as callers see it: its parts, read on demand, with the ledger kept as they are."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Self

from unabridged import addresses
from unabridged.coverage.account import Account
from unabridged.coverage.census import survey
from unabridged.coverage.ledger import UNIT_OF_PART, Coverage, Ledger
from unabridged.errors import AddressError, DamagedError, UnabridgedError, UsageError
from unabridged.kinds import Kind
from unabridged.model import Block, Figure, Gap, Label, PartKind, PartPlan, Unit, descend
from unabridged.readers.registry import open_contents
from unabridged.readers.shared.gaps import damaged
from unabridged.render.markdown import Piece, Renderer, joined, part_opening
from unabridged.render.view import View
from unabridged.source import Source


@contextmanager
def as_refusal(label: str) -> Iterator[None]:
    """Put the file's name before a refusal, and let no other kind of exception out."""
    try:
        yield
    except UnabridgedError as error:
        message = str(error)
        if isinstance(error, DamagedError) and not message.endswith("."):
            message = f"the file is damaged: {message}. Get an intact copy, or repair it in its own program."
        if label and not message.startswith(f"{label}: "):
            message = f"{label}: {message}"
        error.args = (message,)
        raise
    except Exception as error:
        prefix = f"{label}: " if label else ""
        raise DamagedError(f"{prefix}{_unforeseen(error)}. Save it again from its own program.") from error


def _unforeseen(error: Exception) -> str:
    return f"the reader met something that it can't handle ({type(error).__name__}: {error})"


class Part:
    """What a person would turn to: a page, a slide, a sheet, the body, the notes."""

    def __init__(self, document: "Document", index: int, plan: PartPlan) -> None:
        self.name = plan.name
        self.address = plan.name
        self.kind = plan.kind
        self.index = index
        self._document = document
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
        ledger = self._document._ledger
        with self._document._reading():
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
            self._document._check_open()
            cause = error if isinstance(error, DamagedError) else _unforeseen(error)
            yield damaged(f"the rest of the {self.kind}" if started else str(self.kind), cause, unit)


class Document:
    """Made by `unabridged.open` or `unabridged.extract`."""

    def __init__(self, source: Source, kind: Kind, label: str, notices: Sequence[str] = ()) -> None:
        self.name = source.name
        self.kind = kind.name
        self.description = kind.description
        self.size = source.size
        self._source = source
        self._label = label
        self._contents = open_contents(source, kind)
        self._ledger = Ledger(self._contents.parts, lambda: survey(source, kind), notices)
        self.parts: Sequence[Part] = [Part(self, index, plan) for index, plan in enumerate(self._contents.parts)]

    def __repr__(self) -> str:
        return f"<Document {self.name or self.sha256[:12]}: {self.kind}, {len(self.parts)} parts>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._source.close()

    @cached_property
    def sha256(self) -> str:
        with self._reading():
            return self._source.sha256

    @cached_property
    def metadata(self) -> Mapping[str, str]:
        with self._reading():
            return self._contents.metadata()

    @property
    def coverage(self) -> Coverage:
        return self._ledger.coverage()

    def part(self, key: str | int) -> Part:
        """The part with this name, or else at this index, counted from 0."""
        for part in self.parts:
            if part.name == str(key):
                return part
        if (isinstance(key, int) or key.isdecimal()) and -len(self.parts) <= int(key) < len(self.parts):
            return self.parts[int(key)]
        raise AddressError(f"there is no part {key!r}.")

    def markdown(self, *, all: bool = False, changes: bool = False) -> str:
        """The whole document. `all` adds the boilerplate, and `changes` shows both sides of tracked changes."""
        return "".join(self.iter_markdown(all=all, changes=changes))

    def iter_markdown(self, *, all: bool = False, changes: bool = False) -> Iterator[str]:
        """`markdown()` in pieces, without holding the document in memory."""
        return joined(self._pieces(Renderer(View(all, changes))))

    def figures(self) -> Iterator[Figure]:
        """The pictures and media in reading order. `figure.read()` gives the bytes."""
        for part in self.parts:
            yield from (block for block in descend(part.blocks()) if isinstance(block, Figure))

    def _pieces(self, renderer: Renderer) -> Iterator[Piece]:
        for part in self.parts:
            yield from part._pieces(renderer)
        yield from renderer.all_pieces(self._closing())

    def _closing(self) -> list[Block]:
        """What is said after the last part: gaps that belong to no part, or that there is nothing."""
        with self._reading():
            blocks: list[Block] = [Gap(o) for line in self._ledger.unclaimed() for o in line.omissions]
            return [Label("the document is empty")] if self.coverage.empty else blocks

    def _keep(self) -> None:
        for part in self.parts:
            part._kept = list(part.blocks())

    def _check_open(self) -> None:
        if self._source.closed:
            raise UsageError("the document is closed. Use it inside its `with` block, or use extract().")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with as_refusal(self._label):
            self._check_open()
            yield
