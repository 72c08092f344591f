"""Blocks as passages: the paragraphs, lines and rows that a fault drops or doubles, and by which a loss is measured.

Nothing here comes from `unabridged.coverage`, which is what is being tested.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from unabridged.model import Block, Cell, Container, Grid, Lines, ListItem, Mark, Role, Table, Text

_SET_ASIDE = (Role.DELETED, Role.BOILERPLATE)
_NO_LETTERS = re.compile(r"[\W_]+")


class Passage(NamedTuple):
    """A paragraph or a line has `text`, and a row of data has `cells`. Both hold only letters and digits."""

    text: str = ""
    cells: tuple[str, ...] = ()

    def weight(self, cell: int | None) -> int:
        """A filled cell weighs as `cell` letters, or else as those that it shows."""
        return len(self.text) + (sum(map(len, self.cells)) if cell is None else cell * len(self.cells))


#: Is told each passage in reading order, and says how many times it comes out.
Copies = Callable[[Passage], int]


def passages(blocks: Iterable[Block]) -> list[Passage]:
    found: list[Passage] = []

    def note(passage: Passage) -> int:
        found.append(passage)
        return 1

    rewritten(blocks, note)
    return found


def weight(found: Counter[Passage], cell: int | None) -> int:
    return sum(passage.weight(cell) * count for passage, count in found.items())


def rewritten(blocks: Iterable[Block], copies: Copies) -> list[Block]:
    """Copies of the blocks, with each passage as often as `copies` says. What policy sets aside is left alone."""
    return [new for block in blocks for new in _rewritten(block, copies)]


def without(blocks: Iterable[Block], is_lost: Callable[[Block], bool]) -> list[Block]:
    """The blocks but for those that are lost, at any depth."""
    return [_with_children(block, lambda inner: without(inner, is_lost)) for block in blocks if not is_lost(block)]


def _with_children(block: Block, change: Callable[[Sequence[Block]], list[Block]]) -> Block:
    if isinstance(block, Container):
        return replace(block, blocks=change(block.blocks))
    if isinstance(block, Table):
        return replace(block, rows=[[replace(cell, blocks=change(cell.blocks)) for cell in row] for row in block.rows])
    return block


def _rewritten(block: Block, copies: Copies) -> list[Block]:
    if block.role in _SET_ASIDE:
        return [block]
    if isinstance(block, Text):
        return [block] * _times(Passage(_own_letters(block)), copies)
    if isinstance(block, Lines):
        lines = re.findall(r"[^\n]*\n|[^\n]+", block.text)
        return [replace(block, text="".join(line * _times(Passage(_letters(line)), copies) for line in lines))]
    if isinstance(block, Grid):
        return _grid(block, copies)
    if isinstance(block, Table):
        caption = " ".join([block.caption] * _times(Passage(_letters(block.caption)), copies))
        return [replace(block, caption=caption, rows=[new for row in block.rows for new in _row(row, copies)])]
    return [_with_children(block, lambda inner: rewritten(inner, copies))]


def _row(row: Sequence[Cell], copies: Copies) -> Iterator[Sequence[Cell]]:
    """A row of a chart's data is one passage, and any other holds those of its cells."""
    if any(cell.value is not None for cell in row):
        shown = [("".join(passage.text for passage in passages(cell.blocks)), cell) for cell in row if cell.blocks]
        text = "".join(text for text, cell in shown if cell.value is None)
        yield from [row] * _times(Passage(text, tuple(text for text, cell in shown if cell.value is not None)), copies)
    else:
        yield [replace(cell, blocks=rewritten(cell.blocks, copies)) for cell in row]


def _grid(grid: Grid, copies: Copies) -> list[Block]:
    times = [_times(Passage(cells=tuple(map(_letters, filter(None, row)))), copies) for row in grid.rows]
    kept = [at for at, count in enumerate(times) for _ in range(count)]
    by_number = dict(zip(grid.numbers, times, strict=True))
    changed = replace(
        grid,
        numbers=[grid.numbers[at] for at in kept],
        rows=[grid.rows[at] for at in kept],
        cells=lambda: (cell for cell in grid.cells() for _ in range(by_number.get(cell.row, 1))),
    )
    return [changed] if kept else []


def _times(passage: Passage, copies: Copies) -> int:
    return copies(passage) if passage.text or passage.cells else 1


def _own_letters(block: Text) -> str:
    text = block.text
    for span in block.spans:
        if span.mark is Mark.GENERATED:
            text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    return _letters(block.label + text if isinstance(block, ListItem) and block.typed else text)


def _letters(text: str) -> str:
    return text if text.isalnum() else _NO_LETTERS.sub("", text)
