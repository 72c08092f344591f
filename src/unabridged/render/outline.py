"""A document's outline: what it is, and its parts and headings with their sizes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from unabridged.coverage.output import OutputCounter
from unabridged.coverage.tally import Tally, counted
from unabridged.model import Block, Bookmark, Heading, Lines, PartKind
from unabridged.render import escape, inline
from unabridged.render.phrases import first_few, labelled
from unabridged.render.selection import PartLike
from unabridged.render.view import View

if TYPE_CHECKING:
    from unabridged.render.workbook import Structure

_MOST_NAMED = 12


@dataclass(slots=True)
class OutlineHeading:
    """A heading or a bookmark."""

    level: int
    title: str
    address: str
    #: Letters and digits up to the next heading of its level or above. Unknown for a bookmark.
    characters: int | None = None


@dataclass(frozen=True, slots=True)
class OutlinePart:
    """A part, with its census and its headings."""

    name: str
    kind: PartKind
    address: str
    estimate: Tally
    headings: Sequence[OutlineHeading]
    #: For an attachment, what it is, or why it was not read.
    description: str = ""
    #: For a sheet, what it is for, its tables, and the sheets that it draws on.
    structure: "Structure | None" = None
    #: For a page, its printed number, where that differs from its place.
    label: str = ""


@dataclass(frozen=True, slots=True)
class Outline:
    """What a document is, and how it is divided."""

    name: str
    kind: str
    description: str
    size: int
    sha256: str
    metadata: Mapping[str, str]
    estimate: Tally
    notices: Sequence[str]
    parts: Sequence[OutlinePart]

    @property
    def headings(self) -> list[OutlineHeading]:
        return [heading for part in self.parts for heading in part.headings]

    def __str__(self) -> str:
        lines = [f"{self.name or 'document'}: {self.description}, {counted(self.size, 'bytes')}"]
        lines += [f"{key}: {value}" for key, value in self.metadata.items()]
        lines += [f"estimate: {self.estimate}", *(f"note: {notice}" for notice in self.notices)]
        lines = [*map(escape.one_line, lines), ""]
        for part in self.parts:
            size = Tally(**part.estimate.to_dict() | {"pages": 0, "slides": 0, "sheets": 0})
            what = part.structure.purpose if part.structure else part.description
            facts = what if what and not size.weight else f"{what}, {size}"
            lines.append(
                escape.one_line(labelled(part.address, part.label)) + f"  ({escape.one_line(facts.removeprefix(', '))})"
            )
            lines += (
                [f"  {escape.one_line(line)}" for line in _structure_lines(part.structure)] if part.structure else ()
            )
            top = min((heading.level for heading in part.headings), default=1)
            lines += [_heading_line(heading, heading.level - top + 1) for heading in part.headings]
        return "\n".join(lines) + "\n"

    def to_dict(self) -> dict[str, Any]:
        from unabridged.render import json, schema

        return json.published(schema.Outline, self)


def _heading_line(heading: OutlineHeading, depth: int) -> str:
    size = "" if heading.characters is None else f", {counted(heading.characters, 'characters')}"
    return f"{'  ' * depth}{escape.one_line(heading.title)}  ({escape.one_line(heading.address)}{size})"


def _structure_lines(structure: "Structure") -> Iterator[str]:
    for table in structure.tables:
        header = "no header"
        if numbers := table.header_rows:
            rows = f"row {numbers[0]}" if len(numbers) == 1 else f"rows {numbers[0]} to {numbers[-1]}"
            header = f"header in {rows}: {first_few([name for name in table.header if name], ' | ', _MOST_NAMED)}"
        yield f"table {table.address} ({counted(table.rows, 'rows')}, {header})"
    if structure.formulas:
        sheets = first_few([dependency.sheet for dependency in structure.draws_on], ", ", _MOST_NAMED)
        yield counted(structure.formulas, "formulas") + (f", drawing on {sheets}" if sheets else "")


def bookmarks_by_part(bookmarks: Iterable[Bookmark], parts: Sequence[PartLike]) -> dict[str, list[OutlineHeading]]:
    """The bookmarks, by the name of the part that each lies in. An address that names no part is in the first."""
    by_name = {part.name: part for part in parts}
    found: dict[str, list[OutlineHeading]] = {}
    for level, title, address in bookmarks:
        part = by_name.get(address) or by_name.get(address.rpartition("+")[0]) or parts[0]
        prefix = part.address.removesuffix(part.name)
        found.setdefault(part.name, []).append(OutlineHeading(level, title, prefix + address))
    return found


def remark_on(blocks: Iterable[Block]) -> str:
    """The description of an attachment that is no document, from the blocks that stand for it."""
    return "; ".join(inline.remark(block)[1:-1] for block in blocks)


def headings_of(blocks: Iterable[Block]) -> list[OutlineHeading]:
    """The headings among the blocks, each with the size of its section."""
    counter = OutputCounter()
    found: list[OutlineHeading] = []
    unfinished: list[tuple[OutlineHeading, int]] = []  # each with the count of characters before it

    def finish(level: int) -> None:
        while unfinished and unfinished[-1][0].level >= level:
            heading, before = unfinished.pop()
            heading.characters = counter.extracted.characters - before

    for block in blocks:
        if isinstance(block, Heading | Lines) and block.level and View().shows(block):
            title = block.title if isinstance(block, Lines) else " ".join(f"{block.label} {block.text}".split())
            if title:
                finish(block.level)
                found.append(OutlineHeading(block.level, title, block.address))
                unfinished.append((found[-1], counter.extracted.characters))
        counter.add(block)
    finish(0)
    return found
