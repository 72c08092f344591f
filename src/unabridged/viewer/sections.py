"""A document as the page lists it: a section for each part and an entry for each block, within bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from unabridged.addresses import grid_address
from unabridged.coverage.tally import counted
from unabridged.document.document import Document, Part
from unabridged.model import Block, Gap, Grid, Lines, Notice, PartKind, Reason, Table
from unabridged.render.markdown import Renderer, joined, with_indents
from unabridged.render.view import View
from unabridged.viewer import markup
from unabridged.viewer.images import ImageEncoder, PageImage

#: A cell, a line and a block each cost the browser about one element. Past these, the page shows only losses.
MOST_IN_SHEET = 10_000
MOST_IN_PAGE = 150_000
#: A sheet is cut into bands of so many rows, which keeps its two sides level.
_BAND_ROWS = 25


@dataclass
class BlockEntry:
    """One block as the page shows it: the source, the text and the losses."""

    address: str
    block: Block
    source: str  # HTML
    text: str  # HTML
    tags: list[str]
    losses: list[str] = field(default_factory=list)  # HTML
    #: Whether a loss that is listed at an earlier entry runs on through this one.
    continues_loss: bool = False

    @property
    def is_lost(self) -> bool:
        return self.continues_loss or bool(self.losses)


@dataclass
class Section:
    """One part as the page shows it."""

    address: str
    kind: str = ""
    label: str = ""
    entries: list[BlockEntry] = field(default_factory=list)
    image: PageImage | None = None
    ratio: float | None = None
    losses: list[str] = field(default_factory=list)  # HTML, for what belongs to no one block
    notes: list[str] = field(default_factory=list)


def sections_of(document: Document) -> list[Section]:
    return list(_SectionBuilder().sections(document)) or [Section("file")]


class _SectionBuilder:
    def __init__(self) -> None:
        self._images = ImageEncoder()
        self._renderer = Renderer(View())
        self._room = MOST_IN_PAGE

    def sections(self, document: Document) -> Iterator[Section]:
        for part in document.parts:
            if child := part.document:
                yield from self.sections(child)
                continue
            section = Section(part.address, part.kind, part.label)
            self._fill(section, part)
            if part.kind is PartKind.PAGE:
                section.image = self._images.page(document, part.index)
                if section.image is None:
                    cause = "there is no room for more pictures" if self._images.is_full else "it can't be drawn"
                    section.notes.append(f"The page is shown as text: {cause}.")
            yield section

    def _fill(self, section: Section, part: Part) -> None:
        room = start = min(self._room, MOST_IN_SHEET) if part.kind is PartKind.SHEET else self._room
        first_cut, cut = "", 0
        for whole, place in with_indents(part.blocks(), self._renderer.view):
            if isinstance(whole, Notice):
                continue
            is_loss = isinstance(whole, Gap) and whole.omission.reason is not Reason.POLICY
            shown = whole if is_loss else _shortened(whole, room)
            if rest := _rows(whole) - (_rows(shown) if shown else 0):
                first_cut, cut = first_cut or _address_after(whole, shown), cut + rest
            for block in _bands(shown) if shown else ():
                room -= _rows(block) * _width(block)
                markdown = "".join(joined(self._renderer.pieces(block, place))).rstrip("\n")
                address = grid_address(block) if isinstance(block, Grid) else block.address
                source = markup.block(block, None if part.kind is PartKind.PAGE else self._images)
                section.entries.append(BlockEntry(address, block, source, markup.text(markdown), markup.tags(block)))
        self._room -= start - room
        if cut:
            amount = counted(cut, "rows") if part.kind is PartKind.SHEET else f"{cut:,} blocks, rows or lines"
            section.notes.append(
                f"Not shown, to keep this page small: {amount}, from {first_cut} on. They were read, and the "
                "coverage counts them. `unabridged read --at` shows them."
            )


def _rows(block: Block) -> int:
    if isinstance(block, Grid | Table):
        return max(len(block.rows), 1)
    return block.text.count("\n", 0, -1) + 1 if isinstance(block, Lines) else 1


def _width(block: Block) -> int:
    return max([1, *map(len, block.rows)]) if isinstance(block, Grid | Table) else 1


def _shortened(block: Block, room: int) -> Block | None:
    if room <= 0:
        return None
    rows = -(-room // _width(block))
    if rows >= _rows(block):
        return block
    if isinstance(block, Grid):
        return replace(block, numbers=block.numbers[:rows], rows=block.rows[:rows])
    if isinstance(block, Table):
        return replace(block, rows=block.rows[:rows])
    if isinstance(block, Lines):
        return replace(block, text="\n".join(block.text.split("\n", rows)[:rows]))
    return block


def _address_after(whole: Block, shown: Block | None) -> str:
    rows = _rows(shown) if shown else 0
    if isinstance(whole, Grid):
        return grid_address(replace(whole, numbers=[whole.numbers[rows]], columns=whole.columns[:1]))
    if isinstance(whole, Lines):
        return f"{whole.within}L{whole.first + rows}"
    return f"{whole.address}:{rows + 1}" if rows else whole.address


def _bands(block: Block) -> Iterator[Block]:
    if not isinstance(block, Grid):
        yield block
        return
    for start in range(0, len(block.rows), _BAND_ROWS):
        band = slice(start, start + _BAND_ROWS)
        header = block.header or ((block.numbers[0], block.rows[0]) if start else None)
        yield replace(block, numbers=block.numbers[band], rows=block.rows[band], header=header)
