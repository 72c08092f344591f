"""Makes addresses, such as `p12+3`, `#terms`, `Orders!B4` and `L10-20`, and gives each block its own."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

from unabridged.model import Block, DoubtMark, Grid, Heading, Lines, Notice, Paragraph, PartKind, PartPlan

_ANCHOR_LENGTH = 60


@cache
def column_letters(column: int) -> str:
    """A column's letters: 1 is A, 27 is AA."""
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def cell_address(sheet: str, row: int, column: int) -> str:
    return f"{sheet}!{column_letters(column)}{row}"


def grid_address(grid: Grid) -> str:
    first = cell_address(grid.sheet, grid.numbers[0], grid.columns[0])
    if len(grid.numbers) == len(grid.columns) == 1:
        return first
    return f"{first}:{column_letters(grid.columns[-1])}{grid.numbers[-1]}"


def last_line(lines: Lines) -> int:
    return lines.first + lines.text.count("\n", 0, -1)


def lines_address(lines: Lines) -> str:
    last = last_line(lines)
    return lines.within + (f"L{last}" if last == lines.first else f"L{lines.first}-{last}")


def slug(title: str) -> str:
    """The anchor that GitHub would give a heading, cut to a length that people can type."""
    title = "-".join(unicodedata.normalize("NFC", title).lower().split())[: _ANCHOR_LENGTH * 2]
    if title.isascii():
        kept = re.sub(r"[^\w-]", "", title)
    else:
        kept = "".join(c for c in title if c in "-_" or unicodedata.category(c)[0] in "LMN")
    return kept[:_ANCHOR_LENGTH].strip("-") or "section"


class UniqueNames:
    """Hands out names, and numbers one that is taken: terms, terms-1, terms-2."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._repeats:
            self._repeats[wanted] += 1
            name = f"{wanted}-{self._repeats[wanted]}"
        self._repeats[name] = 0
        return name


def assign(blocks: Iterable[Block], part: PartPlan) -> Iterator[Block]:
    """Give each block that lacks one its address.

    That is the last landmark (the part, or in a body a heading) plus the count of blocks since: `p12+3`.
    """
    anchors = UniqueNames()
    landmark, distance = part.name, 0
    for block in blocks:
        if type(block) is Paragraph and distance and not block.address:  # most blocks are
            block.address = f"{landmark}+{distance}"
        elif not block.address:
            if isinstance(block, Grid):
                block.address = grid_address(block)
            elif isinstance(block, Lines):
                block.address = lines_address(block)
            else:
                if isinstance(block, Heading) and part.kind is PartKind.BODY:
                    landmark, distance = "#" + anchors.claim(block.anchor or slug(block.text)), 0
                block.address = f"{landmark}+{distance}" if distance else landmark
        if not isinstance(block, Notice | DoubtMark):
            distance += 1
        yield block
