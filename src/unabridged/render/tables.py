"""Renders tables and sheets as pipe tables (GFM 4.10)."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from unabridged.model import (
    BODY,
    Block,
    Box,
    Cell,
    Container,
    Figure,
    Formula,
    Grid,
    Heading,
    ListItem,
    Mark,
    Note,
    NumberedRow,
    Paragraph,
    Role,
    SheetCell,
    Span,
    Table,
    Text,
)
from unabridged.model.headers import PATH_SEPARATOR, column_paths, header_height, is_repeatable, shown_columns
from unabridged.render import escape, inline
from unabridged.render import inline as leaves
from unabridged.render.view import View

_LINE_BREAK = r"(?<!\\)<br>"


def row_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def rule(width: int) -> str:
    return "|" + " --- |" * width + "\n"


def table_rows(table: Table, view: View, nested: bool = False) -> list[list[str]]:
    """The Markdown of each cell, by row. The first row stands for the whole header, and has each column's path."""
    columns = shown_columns(table)
    slot = {column: index for index, column in enumerate(columns)}
    height = header_height(table)
    rows = [_header_row(column_paths(table, columns), height, view, nested)]
    for row in table.rows[height:]:
        slots = [""] * len(columns)
        for cell in row:
            alone = len(cell.blocks) == 1 and not nested
            if alone and type(block := cell.blocks[0]) is Paragraph and block.role is BODY:  # most cells are
                slots[slot[cell.column]] = _cell_text(block.text, block.spans, view)
            else:
                slots[slot[cell.column]] = "<br>".join(_flat(cell.blocks, view, alone))
        rows.append(slots)
    return rows


def _header_row(paths: Sequence[Sequence[Cell]], height: int, view: View, nested: bool) -> list[str]:
    row = []
    for path in paths:
        alone = len(path) == 1 and len(path[0].blocks) == 1 and not nested
        contents = (list(map(_without_bold, cell.blocks)) if height > 1 else cell.blocks for cell in path)
        levels = ("<br>".join(_flat(blocks, view, alone)) for blocks in contents)
        text = PATH_SEPARATOR.join(filter(None, levels))
        row.append(re.sub(_LINE_BREAK, " ", text) if height > 1 else text)
    return row


def _without_bold(block: Block) -> Block:
    """A level of a path. A header row shows in bold anyway, and marks around each level would bury the words."""
    if not (isinstance(block, Text) and block.spans):
        return block
    return replace(block, spans=[span for span in block.spans if span.mark is not Mark.BOLD])


def grid_lines(grid: Grid, view: View) -> str:
    """A grid's rows as the lines of a pipe table.

    Most grids need no escape, which shows in their lines: nothing there is special but our pipes and line ends.
    """
    if not _is_marked(grid):
        lines = _lines(grid.rows)
        if escape.extraordinary(lines) == sum(map(len, grid.rows)) + 2 * len(grid.rows):
            return lines
    return _lines(grid_rows(grid, view))


def _lines(rows: Iterable[Iterable[str]]) -> str:
    return "| " + " |\n| ".join(map(" | ".join, rows)) + " |\n"


def _is_marked(grid: Grid) -> bool:
    return bool(grid.spans or grid.hidden_rows or grid.hidden_columns)


def grid_rows(grid: Grid, view: View) -> Sequence[Sequence[str]]:
    """The Markdown of each cell, by row, with hidden rows and columns labelled."""
    if not (_is_marked(grid) or view.formulas):
        return _plain_rows(grid.rows)
    rows = dict(zip(grid.numbers, _plain_rows(grid.rows), strict=True))
    source = dict(zip(grid.numbers, grid.rows, strict=True))
    slot = {column: index for index, column in enumerate(grid.columns)}
    for (number, column), spans in grid.spans.items():
        if number in rows and column in slot:
            rows[number][slot[column]] = _cell_text(source[number][slot[column]], spans, view)
    for cell in grid.cells() if view.formulas else ():
        if cell.formula and cell.row in rows and cell.column in slot:  # a cropped grid has all its cells still
            rows[cell.row][slot[cell.column]] = _with_formula(cell, grid.spans.get(cell[:2], ()), view)
    for number in grid.hidden_rows.intersection(rows):
        rows[number][0] = f"[hidden row] {rows[number][0]}".rstrip()
    if grid.header is None:
        first = rows[grid.numbers[0]]
        for column in grid.hidden_columns.intersection(slot):
            first[slot[column]] = f"[hidden column] {first[slot[column]]}".rstrip()
    return list(rows.values())


def cell_value(cell: SheetCell, spans: Sequence[Span], view: View) -> str:
    """The Markdown of what a sheet's cell shows, for a place where its formula is shown too."""
    from unabridged.render.formulas import is_uncalculated

    return "[not calculated]" if is_uncalculated(cell) else _cell_text(cell.shown, spans, view, alone=False)


def _with_formula(cell: SheetCell, spans: Sequence[Span], view: View) -> str:
    from unabridged.render.formulas import formula_code

    return f"{cell_value(cell, spans, view)} {in_cell(formula_code(cell.formula))}"


def _plain_rows(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """The cells of rows that have no spans, escaped. Values repeat, so each is escaped once."""
    doubtful = {text for row in rows if not escape.is_ordinary("".join(row)) for text in row}
    escaped = {text: _plain_cell(text) for text in doubtful if not escape.is_ordinary(text)}
    return [list(map(escaped.get, row, row)) for row in rows]


def _plain_cell(text: str) -> str:
    """A cell's text, escaped. One dollar sign can't make mathematics, so a price takes the fast path."""
    return text.strip() if escape.is_ordinary(text.replace("$", "", 1)) else _cell_text(text, (), View())


def header_lines(grid: Grid, header: Sequence[NumberedRow], view: View) -> str:
    """The region's header rows, each after its number, as they are repeated over a later batch."""
    numbers, rows = zip(*header, strict=True)
    cells = grid_rows(replace(grid, numbers=numbers, rows=rows, header=None), view)
    return "".join(row_line([str(number), *row]) for number, row in zip(numbers, cells, strict=True))


def section_labels(rows: Sequence[Sequence[str]]) -> set[int]:
    """Which of `table_rows` only label the rows below: "Current assets:". Two may stand one under the other."""
    alone = {index for index, row in enumerate(rows) if index and row[0] and not any(row[1:])}
    return {index for index in alone if any(at < len(rows) and at not in alone for at in (index + 1, index + 2))}


def period_lines(rows: Sequence[Sequence[str]], labels: set[int]) -> dict[int, str]:
    """For each row under a label that names a period, that label's line. It holds until the next such label."""
    dated = [index for index in sorted(labels) if any(map(str.isdigit, rows[index][0]))]
    if len(dated) < 2:
        return {}
    from unabridged.tables.amounts import is_period  # slow to load

    starts = [index for index in dated if is_period(rows[index][0].strip("*"))]
    lines: dict[int, str] = {}
    for start, end in pairwise([*starts, len(rows)]) if len(starts) > 1 else ():
        lines.update(dict.fromkeys(range(start + 1, end), row_line(rows[start])))
    return lines


def spanning_lines(table: Table, rows: Sequence[Sequence[str]]) -> dict[int, str]:
    """For each of `table_rows` that lies under cells from rows above, a line that holds only those cells."""
    height = header_height(table)
    body = enumerate(table.rows[height:], 1)
    tall = [(index, cell) for index, row in body for cell in row if cell.row_span > 1 and is_repeatable(cell)]
    columns = shown_columns(table) if tall else []
    slots: dict[int, list[str]] = defaultdict(lambda: [""] * len(columns))
    for index, cell in tall:
        slot = bisect_left(columns, cell.column)
        if text := rows[index][slot]:
            for below in range(index + 1, min(index + cell.row_span, len(rows))):
                slots[below][slot] = text
    line = cache(row_line)  # the rows under one long cell share its line
    return {index: line(tuple(cells)) for index, cells in slots.items()}


def _cell_text(text: str, spans: Sequence[Span], view: View, alone: bool = True) -> str:
    if not spans and escape.is_ordinary(text):
        return text.strip()
    return in_cell(inline.render(text.replace("\r", " "), spans, view, alone=alone))


def in_cell(markdown: str) -> str:
    # A cell holds inline content only, and a bare pipe ends it, even inside a code span.
    if "\n" not in markdown:
        return markdown.replace("\t", " ").strip().replace("|", r"\|")
    lines = filter(None, map(str.strip, markdown.replace("\t", " ").split("\n")))
    return "<br>".join(lines).replace("|", r"\|")


def _flat(blocks: Sequence[Block], view: View, alone: bool = False) -> Iterator[str]:
    """The lines of a cell, since a pipe table holds no blocks."""
    for block in blocks:
        if not view.shows(block):
            if block.role is Role.DELETED:
                yield inline.PENDING
        elif isinstance(block, Text):
            if line := _flat_text(block, view, alone):
                yield line
        elif isinstance(block, Table):
            if block.caption:
                yield _cell_text(block.caption, (), view, alone=False)
            yield from (r" \| ".join(row) for row in table_rows(block, view, nested=True) if any(row))
        elif isinstance(block, Container):
            label = leaves.note_label(block) if isinstance(block, Note) else ""
            label = leaves.bracketed(block.label) if isinstance(block, Box) else label
            content = "<br>".join(_flat(block.blocks, view))
            yield f"**{in_cell(label)}:** {content}" if label else content
        elif remark := leaves.remark(block):
            yield in_cell(remark)
            if isinstance(block, Figure):
                yield from _flat(block.blocks, view)
                yield from map(in_cell, leaves.description(block))


def _flat_text(block: Text, view: View, alone: bool) -> str:
    if isinstance(block, Formula):
        return in_cell(f"${inline.latex(block.latex)}$")
    text = _cell_text(block.text, block.spans, view, alone)
    if isinstance(block, ListItem):
        return f"{in_cell(leaves.bracketed(block.label)) or '•'} {text}".rstrip()
    if isinstance(block, Heading) and block.label:
        return f"{in_cell(leaves.bracketed(block.label))} {text}".rstrip()
    return text
