"""Where a table without upright rules may be: runs of lines that wide gaps part."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from unabridged.readers.shared.pages.geometry import Rule
from unabridged.readers.shared.pages.tables import signs
from unabridged.readers.shared.pages.tables.columns import find_columns
from unabridged.readers.shared.pages.tables.phrases import Phrase, Row, by_middle, rows_of, welded, within
from unabridged.readers.shared.pages.tables.rules import SNAP

# Distances between the middles of two lines, in ems.
BREAK = 3.4  # ends a table without rules
RULED_BREAK = 6.0  # ends one between rules
CLOSE = 1.7  # a heading or a last line of a cell lies this near
#: A line of prose has this many words; a column of prose has this share of such lines, and at least this many.
PROSE_WORDS, PROSE_SHARE, PROSE_LINES = 5, 0.55, 3
#: A column of a page is at least this share of the writing's width.
PAGE_COLUMN = 0.27
#: More lines of one phrase than this, one after another, end a table.
MOST_LONE_LINES = 3
#: How often a page is parted into columns.
DEPTH = 3


def between_rules(stack: Sequence[Rule], phrases: Sequence[Phrase]) -> Iterator[list[Row]]:
    """The runs of a stack's bands that hold no caption and no prose."""
    left, right = stack[0].start - SNAP, stack[0].end + SNAP
    heights = [rule.at for rule in stack]
    rows = [welded(row) for row in rows_of(within(phrases, (left, heights[0], right, heights[-1])))]
    run: list[Row] = []
    for _, group in groupby(rows, lambda row: bisect_left(heights, row[0].middle)):
        band = list(group)
        apart = run and _step(run[-1], band[0]) > RULED_BREAK
        foreign = _is_foreign(band, left, right)
        if apart or foreign:
            yield _without_lone_ends(run)
            run = []
        if not foreign:
            run += band
    yield _without_lone_ends(run)


def _is_foreign(band: Sequence[Row], left: float, right: float) -> bool:
    if any(row[0].left < left - row[0].size or row[-1].right > right + row[-1].size for row in band):
        return True
    if any(map(_is_label, band)):
        return True
    wide = sum(
        len(row) == 1 and _is_prose(row[0]) and row[0].right - row[0].left > 0.7 * (right - left) for row in band
    )
    return wide > 1 or _page_gutter(band) is not None and len(band) > 8


def _without_lone_ends(run: list[Row]) -> list[Row]:
    several = [index for index, row in enumerate(run) if len(row) > 1]
    if not several:
        return []
    first, stop = several[0], several[-1] + 1
    while first and run[first - 1][0].left > run[several[-1]][0].right:
        first -= 1
    while stop < len(run) and _ends_a_cell(run[stop], run[stop - 1], run[several[-1]]):
        stop += 1
    return run[first:stop]


def in_the_open(phrases: Sequence[Phrase], depth: int = DEPTH) -> Iterator[list[Row]]:
    for run in _runs([welded(row) for row in rows_of(phrases)]):
        gutter = _page_gutter(run)
        if gutter is None:
            yield _trimmed(run)
        elif depth:
            whole = sorted((phrase for row in run for phrase in row), key=by_middle)
            yield from in_the_open([phrase for phrase in whole if phrase.left < gutter], depth - 1)
            yield from in_the_open([phrase for phrase in whole if phrase.left >= gutter], depth - 1)


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Lines of several phrases, with the lone lines around them that leave the gaps open."""
    run: list[Row] = []
    model: Row | None = None
    lone = 0
    for row in rows:
        lone = lone + 1 if len(row) == 1 and (model is None or row[0].left < model[0].right) else 0
        blocks = len(row) == 1 and (_is_label(row) or (model is not None and _closes_gaps(row[0], model)))
        far = run and _step(run[-1], row) > BREAK
        if far or blocks or (model and lone > MOST_LONE_LINES and len(model) > 2 and not _is_prose(row[0])):
            if model:
                yield run
            run, model = [], None
        if not blocks:
            run.append(row)
            model = row if len(row) > 1 else model
    if model:
        yield run


def _closes_gaps(phrase: Phrase, model: Row) -> bool:
    return phrase.left < model[0].right and phrase.right > model[1].left and _is_prose(phrase)


def _trimmed(run: list[Row]) -> list[Row]:
    """Without a caption, whose number may be set apart, and the notes, whose marks may be."""
    labels = [index for index, row in enumerate(run) if _is_label(row)]
    start = max((index + 1 for index in labels if 2 * index < len(run)), default=0)
    stop = min((index for index in labels if 2 * index >= len(run)), default=len(run))
    while stop > start and (len(run[stop - 1]) == 1 or _is_item(run[stop - 1])):
        stop -= 1
    while start < stop and (len(run[start]) == 1 or _is_item(run[start])):
        start += 1
    if start == stop:
        return []
    model, stub = run[stop - 1], min(row[0].right for row in run[start:stop])
    while start and len(run[start - 1]) == 1 and run[start - 1][0].left > stub:
        if _step(run[start - 1], run[start]) > CLOSE or _is_label(run[start - 1]) or _is_prose(run[start - 1][0]):
            break
        start -= 1
    while stop < len(run) and _ends_a_cell(run[stop], run[stop - 1], model):
        stop += 1
    return run[start:stop]


def _ends_a_cell(row: Row, above: Row, model: Row) -> bool:
    if len(row) > 1 or _step(above, row) > CLOSE or abs(row[0].size - model[0].size) > 0.5 or _is_label(row):
        return False
    phrase = row[0]
    return phrase.left > model[0].right or (phrase.right < model[1].left and not phrase.text[0].isupper())


def _page_gutter(rows: Sequence[Row]) -> float | None:
    """A gutter with a column of running text on one side, and as wide a part of the page on the other."""
    if sum(_is_prose(phrase) for row in rows for phrase in row) < PROSE_LINES:
        return None
    columns = find_columns(rows)
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    for column, gutters in ((0, columns.gutters[:1]), (columns.count - 1, columns.gutters[-1:])):
        for start, end in gutters:
            lines = [phrase for row in rows for phrase in row if columns.of(phrase) == column]
            flowing = sum(phrase.text[0].islower() or not phrase.text[0].isascii() for phrase in lines)
            is_prose = sum(map(_is_prose, lines)) >= max(PROSE_LINES, PROSE_SHARE * len(lines))
            if is_prose and 3 * flowing > len(lines) and min(start - left, right - end) > PAGE_COLUMN * (right - left):
                return (start + end) / 2
    return None


def _is_prose(phrase: Phrase) -> bool:
    return len(phrase.line.words) >= PROSE_WORDS


def _is_item(row: Row) -> bool:
    return len(row) == 2 and bool(signs.is_marker(row[0].text)) and _is_prose(row[1])


def _is_label(row: Row) -> bool:
    return len(row) <= 2 and bool(signs.opens_caption(text := row[0].text) or signs.opens_note(text))


def _step(above: Row, below: Row) -> float:
    return (below[0].middle - above[0].middle) / max(above[0].size, below[0].size)
