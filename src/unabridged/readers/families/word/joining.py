"""Joins neighbouring paragraphs that a person sees as one block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from unabridged.model import Block, Code, Mark, Paragraph, Quotation, Span

_Joiner = Callable[[Iterable[Any]], Iterable[Block]]


def joined(blocks: Iterable[Block]) -> Iterator[Block]:
    for join, group in groupby(blocks, _joiner):
        yield from join(group)


def joined_list(blocks: list[Block]) -> list[Block]:
    """The same, for blocks that are all at hand. Most cells and notes hold one paragraph."""
    return blocks if not blocks or (len(blocks) == 1 and type(blocks[0]) is Paragraph) else list(joined(blocks))


def _joiner(block: Block) -> _Joiner:
    """Word has no block of many paragraphs, so neighbours of these kinds are joined into one."""
    if type(block) is Paragraph:
        deleted = not block.text and all(span.mark is Mark.DELETED for span in block.spans)
        return _join_lines if deleted else iter
    return _JOINERS.get(type(block), iter)


def _join_code(group: Iterable[Code]) -> Sequence[Block]:
    lines = list(group)
    filled = [index for index, line in enumerate(lines) if line.text.strip()]
    if not filled:
        return ()
    return _join_lines(lines[filled[0] : filled[-1] + 1])


def _join_lines(group: Iterable[Code | Paragraph]) -> Sequence[Block]:
    lines = list(group)
    spans: list[Span] = []
    offset = 0
    for line in lines:
        spans += [span._replace(start=span.start + offset, end=span.end + offset) for span in line.spans]
        offset += len(line.text) + 1
    lines[0].text, lines[0].spans = "\n".join(line.text for line in lines), spans
    return lines[:1]


def _join_quotations(group: Iterable[Quotation]) -> Sequence[Block]:
    quotations = list(group)
    quotations[0].blocks = [block for quotation in quotations for block in quotation.blocks]
    return quotations[:1]


_JOINERS: dict[type, _Joiner] = {Code: _join_code, Quotation: _join_quotations}
