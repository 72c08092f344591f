"""What is seen on a page, as blocks in reading order. Each step takes plain values and returns plain values.

margins     running headers, footers and page numbers
tables      (a package beside this one)
columns     the order of what is left
footnotes   the notes at the foot of each column
passages    the rows that belong together
prose       headings, paragraphs, list items and code
placing     captions and figures
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from unabridged.layout import footnotes, headings, placing, prose, rows
from unabridged.layout.context import Context, Division, Volume, divided
from unabridged.layout.geometry import Line, Pane
from unabridged.layout.tables import carry_on
from unabridged.layout.text import Speller
from unabridged.model import Block, Container, Figure, Role, Table, descend

__all__ = ["Context", "Volume", "page_blocks"]

#: A table that carries on from the page before has at most this many blocks above it, such as "continued".
_MOST_ABOVE = 1
#: So little writing that runs another way is a stamp, a watermark or the label of an axis.
_MOST_STAMP_LINES = 12


def page_blocks(panes: Sequence[Pane], figures: Sequence[Figure], context: Context) -> list[Block]:
    """The main pane comes first. The figures' locators are boxes on the page as it is shown."""
    if not panes:
        return list(figures)
    main = panes[0]
    volume, index = context
    division = volume.divide(index, main)
    body, notes = _pane_blocks(main, division, context, f"p{index + 1}")
    inset: list[Sequence[Block]] = [[figure] for figure in figures]
    for number, pane in enumerate(panes[1:], 2):
        more, more_notes = _pane_blocks(
            pane, divided(pane), context, f"p{index + 1}-{number}", has_headings=len(pane.lines) > _MOST_STAMP_LINES
        )
        if more and pane.ocr is not None and main.ocr is None:
            inset.append(more)
        else:
            body += more
        notes += more_notes
    table = next((block for block in body[: _MOST_ABOVE + 1] if isinstance(block, Table)), None)
    if table and not table.caption and (before := volume.table_before(index)):
        carry_on(before, table)
    lines, feet_from, _ = division.margins
    head, foot = (
        _located(list(_running(each, division.speller)), main) for each in (lines[:feet_from], lines[feet_from:])
    )
    return [*head, *(placing.with_figures(body, inset) if inset else body), *notes, *foot]


def _pane_blocks(
    pane: Pane, division: Division, context: Context, name: str, *, has_headings: bool = True
) -> tuple[list[Block], list[Block]]:
    """The body, and the footnotes."""
    volume, index = context
    titles, speller = volume.titles(index), division.speller
    shared = volume.body if pane.ocr is None else None
    body = (
        headings.on_page(shared, division.lines)
        if shared
        else headings.body_of(pane.lines, recognised=pane.ocr is not None)
    )
    content, found = flowed = volume.flow(index, division, body)
    own = None if shared else headings.scale_of([(flowed.passages, titles)], body)
    levels = headings.levels(content, titles, body, lambda: own or volume.scale) if has_headings else [0] * len(content)
    blocks = list(prose.blocks(content, levels, speller))
    texts = [(mark, prose.paragraph([row.line for row in note], speller)) for mark, note in found]
    notes: list[Block] = [*footnotes.link(blocks, texts, name)] if texts else []
    return _located(placing.with_captions(blocks) if division.tables else blocks, pane), _located(notes, pane)


def _running(lines: Sequence[tuple[Line, Role]], speller: Speller) -> Iterator[Block]:
    for role, group in groupby(lines, lambda pair: pair[1]):
        block = prose.paragraph(rows.joined(line for line, _ in group), speller, flows=False)
        block.role = role
        yield block


def _located(blocks: list[Block], pane: Pane) -> list[Block]:
    if pane.ocr is not None:
        for block in descend(blocks):
            block.ocr = pane.ocr
    for block in blocks:
        for each in descend([block]) if isinstance(block, Container) else (block,):
            if isinstance(each.locator, tuple):
                each.locator = pane.shown(each.locator)
    return blocks
