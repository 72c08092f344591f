"""Where a table without rules may be: runs of lines that wide gaps part."""

from collections.abc import Iterator, Sequence

from unabridged.layout.tables.borders import (
    BREAK,
    CLOSE,
    MOST_LONE_LINES,
    distance,
    ends_a_cell,
    is_item,
    is_label,
    is_prose,
    page_gutter,
    stacked,
    twin_gutter,
)
from unabridged.layout.tables.phrases import Phrase, Row, by_middle, rows_of, welded

#: How often a page is parted into columns.
DEPTH = 3


def in_the_open(phrases: Sequence[Phrase], depth: int = DEPTH) -> Iterator[list[Row]]:
    rows = list(map(welded, rows_of(phrases)))
    if not _may_hold_table(rows):
        return
    for run in filter(_may_hold_table, _runs(rows)):
        gutter = page_gutter(run) or twin_gutter(run)
        if gutter is None:
            yield from map(_trimmed, stacked(run))
        elif depth:
            whole = sorted((phrase for row in run for phrase in row), key=by_middle)
            yield from in_the_open([phrase for phrase in whole if phrase.left < gutter], depth - 1)
            yield from in_the_open([phrase for phrase in whole if phrase.left >= gutter], depth - 1)


def _may_hold_table(rows: Sequence[Row]) -> bool:
    return len([row for row in rows if len(row) > 1]) > 1


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Lines of several phrases, with the lone lines around them that leave the gaps open."""
    run: list[Row] = []
    model: Row | None = None
    lone = 0
    for row in rows:
        lone = lone + 1 if len(row) == 1 and (model is None or row[0].left < model[0].right) else 0
        blocks = len(row) == 1 and (is_label(row) or (model is not None and _closes_gaps(row[0], model)))
        far = run and distance(run[-1], row) > BREAK
        if far or blocks or (model and lone > MOST_LONE_LINES and len(model) > 2 and not is_prose(row[0])):
            if model:
                yield run
            run, model = [], None
        if not blocks:
            run.append(row)
            model = row if len(row) > 1 else model
    if model:
        yield run


def _closes_gaps(phrase: Phrase, model: Row) -> bool:
    return phrase.left < model[0].right and phrase.right > model[1].left and is_prose(phrase)


def _trimmed(run: list[Row]) -> list[Row]:
    """Without a caption, whose number may be set apart, and the notes, whose marks may be."""
    labels = [index for index, row in enumerate(run) if is_label(row)]
    start = max((index + 1 for index in labels if 2 * index < len(run)), default=0)
    stop = min((index for index in labels if 2 * index >= len(run)), default=len(run))
    while stop > start and (len(run[stop - 1]) == 1 or is_item(run[stop - 1])):
        stop -= 1
    while start < stop and (len(run[start]) == 1 or is_item(run[start])):
        start += 1
    if start == stop:
        return []
    model, stub = run[stop - 1], min(row[0].right for row in run[start:stop])
    while start and len(run[start - 1]) == 1 and run[start - 1][0].left > stub:
        if distance(run[start - 1], run[start]) > CLOSE or is_label(run[start - 1]) or is_prose(run[start - 1][0]):
            break
        start -= 1
    while stop < len(run) and ends_a_cell(run[stop], run[stop - 1], model):
        stop += 1
    return run[start:stop]
