"""Resolves an address to a place in a document, and crops blocks to a range of cells or lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from unabridged.addresses import cell_address, column_number, grid_address, last_line, lines_address, slug
from unabridged.errors import AddressError
from unabridged.model import Block, Doubt, DoubtMark, Gap, Grid, Lines, Mark, Note, PartKind, Table
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.render.workbook import References
from unabridged.model.headers import header_height
from unabridged.tables.sheet_headers import header_above, header_of

_END = 10**12
_MOST_CHOICES = 8
_CELLS = r"(?i)(?:\$?([A-Z]{1,3}))?\$?(\d{1,9})?(:(?:\$?([A-Z]{1,3}))?\$?(\d{1,9})?)?"
_LINES = r"L(\d{1,12})(?:-L?(\d{1,12}))?"
_PART_RANGE = r"([a-z]+)(\d+)-(?:\1)?(\d+)"
_BLOCK = r"(?s)(.*?)(\+\d+)?(:\d+)?"


class PartLike(Protocol):
    """What the renderers need of a part, whether it is read from the file or from the cache."""

    name: str
    address: str
    kind: PartKind
    label: str

    @property
    def document(self) -> "DocumentLike | None": ...
    def blocks(self) -> Iterator[Block]: ...


class Seekable(Protocol):
    """A part whose blocks need not be read from the start."""

    def blocks_near(self, place: "int | Target") -> tuple[int, Iterator[Block]]:
        """The blocks from some way before a block's number or a target, after the number of the first of them."""

    def blocks_for_rows(self, top: int) -> Iterator[Block]:
        """The blocks, less some that a range from this row or line would crop away."""

    def doubts_before(self, number: int) -> Iterator[Doubt]:
        """The doubts about the whole part that stand before the block at which `blocks_near` started."""


class WithFigureSteps(Protocol):
    """A part whose figures are described or written as they are read, which is a waste for those that are not shown."""

    def bare_blocks(self) -> Iterator[Block]:
        """The blocks, with nothing done to their figures."""

    def with_figure_steps(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Some of those blocks, with all done."""


def bare_blocks(part: PartLike) -> Iterator[Block]:
    """A part's blocks, for one who may not show them."""
    return cast(WithFigureSteps, part).bare_blocks() if hasattr(part, "bare_blocks") else part.blocks()


class WithBlankFormulas(Protocol):
    """A part that is read from the file, and so can tell the formulas that show nothing."""

    def with_blank_formulas(self, blocks: Iterable[Block]) -> Iterator[Block]: ...


def blocks_in_view(part: PartLike, view: View) -> Iterator[Block]:
    """`bare_blocks`, and in a view of formulas those that show nothing."""
    blocks = bare_blocks(part)
    return cast(WithBlankFormulas, part).with_blank_formulas(blocks) if view.formulas else blocks


class DocumentLike(Protocol):
    """What the renderers need of a document or an attachment, whether it is read from the file or from the cache."""

    name: str
    kind: str
    description: str
    size: int

    @property
    def sha256(self) -> str: ...
    @property
    def metadata(self) -> Mapping[str, str]: ...
    @property
    def parts(self) -> Sequence[PartLike]: ...
    @property
    def references(self) -> "References": ...
    def closing(self) -> list[Block]:
        """The blocks that follow the last part."""


class Range(NamedTuple):
    """The end of a selection, and within a sheet or a text file its rows or lines and its columns."""

    last_part: int
    depth: int = 0  # how many attachments hold those parts
    top: int = 0
    bottom: int = 0
    left: int = 1
    right: int = _END

    @property
    def is_one_cell(self) -> bool:
        return self.top == self.bottom > 0 and self.left == self.right

    def crop(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return _cropped(blocks, self) if self.top else blocks


class Target(NamedTuple):
    """The place that an address names. With only a part, it is that part's start."""

    part: int
    range: Range | None = None
    address: str = ""  # of a block, or of a row in it
    row: int = 0  # or line
    column: int = 0
    within: tuple[int, ...] = ()  # the indexes of the attachments that hold the part

    def piece_in(self, block: Block) -> str | None:
        """The address of the block's piece that holds the target: "" for the first, None if it is not in the block."""
        if self.address:
            if self.address == block.address:
                return ""
            whole, _, row = self.address.rpartition(":")
            if whole != block.address:
                return None
            is_in_header = isinstance(block, Table) and row in map(str, range(2, header_height(block) + 1))
            return "" if is_in_header else self.address
        if isinstance(block, Lines) and last_line(block) >= self.row:
            return f"{block.within}L{self.row}" if self.row > block.first else ""
        if isinstance(block, Grid) and block.numbers[-1] >= self.row:
            index = bisect_left(block.numbers, self.row)
            if block.columns[-1] >= self.column or block.numbers[0] > self.row:
                return cell_address(block.sheet, block.numbers[index], block.columns[0]) if index else ""
        return "" if isinstance(block, Note) and _cell_of(block)[0] >= self.row else None


def resolve(at: str, parts: Sequence[PartLike]) -> Target:
    """The place that an address names. A part's name wins over any other meaning."""
    names = {part.name.casefold(): index for index, part in enumerate(parts)}
    exact = {part.name: index for index, part in enumerate(parts)}

    def index_of(name: str) -> int | None:
        unquoted = name[1:-1].replace("''", "'") if name.startswith("'") else name
        import html

        spellings = (name, unquoted, html.unescape(name))
        found = (exact.get(spelling, names.get(spelling.casefold())) for spelling in spellings)
        return next((index for index in found if index is not None), None)

    if (index := index_of(at)) is not None:
        return Target(index)
    for slash in reversed([found.start() for found in re.finditer("/", at)]):
        if (index := index_of(at[:slash])) is not None and parts[index].kind is PartKind.ATTACHMENT:
            return _inside(index, parts[index], at[slash + 1 :])
    sheet, _, reference = at.rpartition("!")
    if (index := index_of(sheet)) is not None and parts[index].kind is PartKind.SHEET:
        return _cells(index, reference, at)
    body = next((index for index, part in enumerate(parts) if part.kind is PartKind.BODY), None)
    cell, _, reference = at.rpartition("/")
    index = index_of(cell) if cell else body
    if (lines := re.fullmatch(_LINES, reference)) and index is not None and int(lines[1]):
        first, last = int(lines[1]), int(lines[2] or 0)
        return Target(index, Range(index, 0, *sorted((first, last)))) if last else Target(index, row=first)
    if span := re.fullmatch(_PART_RANGE, at):
        start, end = index_of(span[1] + span[2]), index_of(span[1] + span[3])
        if start is not None and end is None and int(span[3]) > int(span[2]):  # it reaches past the last
            end = max(index for index, part in enumerate(parts) if part.kind is parts[start].kind)
        if start is not None and end is not None and start <= end:
            return Target(start, Range(end))
    if (block := re.fullmatch(_BLOCK, at)) and (index := index_of(block[1])) is not None:
        return Target(index, address=parts[index].address + at[block.end(1) :])
    if at.startswith("#") and body is not None:
        return Target(body, address=parts[body].address.removesuffix(parts[body].name) + at)
    for index, part in enumerate(parts):
        if getattr(part, "has_own_addresses", False):  # a plug-in may give its blocks addresses of any form
            target = Target(index, address=part.address.removesuffix(part.name) + at)
            if any(target.piece_in(block) is not None for block in bare_blocks(part)):
                return target
    raise AddressError(f"there is no part or address {at!r}. {_guess(at, parts)}{choices(parts)}")


def as_one_cell(target: Target, at: str) -> Target:
    """The target as a range of one cell, if the address names a row and a column."""
    if not (target.column and re.search(r"(?i)!\$?[A-Z]{1,3}\$?\d+$", at)):
        return target
    cell = Range(target.part, len(target.within), target.row, target.row, target.column, target.column)
    return Target(target.part, cell, within=target.within)


def _guess(at: str, parts: Sequence[PartLike]) -> str:
    """A hint for a cell without its sheet, or for a heading's own words."""
    first = {part.kind: part for part in reversed(parts)}
    if PartKind.SHEET in first and re.fullmatch(r"(?i)[A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?", at):
        return f"A cell follows its sheet, as in {first[PartKind.SHEET].address + '!' + at!r}. "
    if PartKind.BODY in first and re.fullmatch(r"[^\W\d_]{3}[^/!#+]*", at):
        return f"A heading is written as {'#' + slug(at)!r}. "
    return ""


def _inside(index: int, attachment: PartLike, at: str) -> Target:
    if not at:
        return Target(index)
    if (document := attachment.document) is None:
        raise AddressError(f"{attachment.address!r} has no parts, since it was not read. Read at that address for why.")
    target = resolve(at, document.parts)
    range = target.range and target.range._replace(depth=target.range.depth + 1)
    return target._replace(range=range, within=(index, *target.within))


def choices(parts: Sequence[PartLike]) -> str:
    """A sentence that lists the parts, for an error's message."""
    names = [repr(part.address) for part in parts]
    if len(names) > _MOST_CHOICES:
        names[_MOST_CHOICES - 1 : -1] = ["..."]
    return f"The parts are {', '.join(names)}; the outline lists the addresses." if names else "It has no parts."


def _cells(part: int, reference: str, at: str) -> Target:
    found = re.fullmatch(_CELLS, reference)
    if not found or not (found[1] or found[2]):
        raise AddressError(f"{at!r} is no cell or range. Write it as Sheet!A40 or Sheet!A40:J60.")
    column, row = column_number(found[1] or "A"), max(int(found[2] or 1), 1)
    if not found[3]:
        return Target(part, row=row, column=column)
    left, right = sorted((column, column_number(found[4]) if found[4] else _END))
    top, bottom = sorted((row, max(int(found[5] or _END), 1)))
    return Target(part, Range(part, 0, top, bottom, left, right))


def _cropped(blocks: Iterable[Block], bounds: Range) -> Iterator[Block]:
    """The blocks in range. The rest of a long sheet is read only if the range has notes, which follow the cells."""
    goes_on = noted = False
    for block in blocks:
        if isinstance(block, Lines):
            if block.first > bounds.bottom:
                return
            if last_line(block) >= bounds.top:
                yield _cropped_lines(block, bounds)
        elif isinstance(block, Grid):
            cropped = _cropped_grid(block, bounds, goes_on)
            goes_on = cropped is not None
            if cropped:
                noted = noted or any(span.mark is Mark.NOTE for spans in block.spans.values() for span in spans)
                yield cropped
            elif block.open_ended and not noted and _lies_below(block, bounds):
                return
        elif isinstance(block, Note):
            row, column = _cell_of(block)
            if bounds.top <= row <= bounds.bottom and bounds.left <= column <= bounds.right:
                yield block
        elif _is_remark_on(block, bounds):
            yield block


def _lies_below(grid: Grid, bounds: Range) -> bool:
    """Whether no later grid can be in range. One that ends left of the range may have another beside it."""
    return grid.numbers[0] > bounds.bottom and (grid.columns[-1] >= bounds.right or bounds.right == _END)


def _is_remark_on(block: Block, bounds: Range) -> bool:
    """Whether it is a gap or a doubt that the range shows. The window's first line names a doubt about a whole part."""
    if isinstance(block, DoubtMark):
        return not block.doubt.whole_part
    return isinstance(block, Gap) and (block.visible or _names_line_in(block, bounds))


def _names_line_in(gap: Gap, bounds: Range) -> bool:
    found = re.fullmatch(_LINES, gap.address.rpartition("/")[2])
    return not found or (int(found[1]) <= bounds.bottom and int(found[2] or found[1]) >= bounds.top)


def _cell_of(note: Note) -> tuple[int, int]:
    """The row and column that a note in a sheet is on, or zeros."""
    _, mark, reference = note.address.rpartition("!")
    found = re.fullmatch(_CELLS, reference) if mark else None
    return (int(found[2]), column_number(found[1])) if found and found[1] and found[2] else (0, 0)


def _cropped_lines(block: Lines, bounds: Range) -> Lines:
    first = max(block.first, bounds.top)
    lines = re.findall(r"[^\n]*\n|[^\n]+", block.text)[first - block.first : bounds.bottom - block.first + 1]
    cropped = Lines("".join(lines), first, within=block.within, role=block.role)
    cropped.address = lines_address(cropped)
    return cropped


def _cropped_grid(grid: Grid, bounds: Range, goes_on: bool) -> Grid | None:
    """The rows and columns in range. Unless it carries on the grid before, the region's header rows lead."""
    down = slice(bisect_left(grid.numbers, bounds.top), bisect_right(grid.numbers, bounds.bottom))
    across = slice(bisect_left(grid.columns, bounds.left), bisect_right(grid.columns, bounds.right))
    if not grid.numbers[down] or not grid.columns[across]:
        return None
    numbers, rows = list(grid.numbers[down]), [row[across] for row in grid.rows[down]]
    cropped = replace(grid, numbers=numbers, columns=grid.columns[across], rows=rows, header=None, open_ended=False)
    cropped.address = grid_address(cropped)
    if grid.header and goes_on:
        cropped.header, *cropped.lower_header = [(number, row[across]) for number, row in header_of(grid)]
    else:
        above = [(number, row) for number, row in header_above(grid, down.start) if number < numbers[0]]
        numbers[:0] = [number for number, _ in above]
        rows[:0] = [row[across] for _, row in above]
    return cropped
