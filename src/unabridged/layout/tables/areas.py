"""Finds the runs of lines that may be a table without vertical rules.

A run lies between the rules of a stack, or in the open. It ends at a caption, a note, a column of prose or another
table.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from math import inf

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.bodies import has_amounts, names_periods
from unabridged.layout.tables.grid import find_columns
from unabridged.layout.tables.phrases import (
    Phrase,
    PhraseRow,
    by_middle,
    distance,
    is_amount,
    is_caption,
    joined_close,
    rows_of,
    with_marks,
    within,
)
from unabridged.layout.tables.rules import SNAP
from unabridged.tables import amounts

# Distances between the middles of two lines, in ems.
BREAK = 3.4  # ends a table without rules
CLOSE = 1.7  # a heading or a last line of a cell lies this near
#: Two tables are further apart than their rows by this factor.
APART = 1.5
#: A line of prose has this many words; a column of prose has this share of such lines, and at least this many.
PROSE_WORDS, PROSE_SHARE, PROSE_LINES = 5, 0.45, 3
#: In ems: a phrase this wide is prose in a script without spaces.
PROSE_WIDTH = 14.0
#: A column of a page is at least this share of the text's width.
PAGE_COLUMN = 0.27
#: In ems: the most that a label is indented.
MOST_INDENT = 4.0
#: More lines of one phrase than this, one after another, end a table.
MOST_LONE_LINES = 3
#: In points: how far the type of a cell's last line may differ from that of its row.
SAME_SIZE = 0.5


def _ends_a_cell(row: PhraseRow, above: PhraseRow, model: PhraseRow) -> bool:
    if len(row) > 1 or distance(above, row) > CLOSE or abs(row[0].size - model[0].size) > SAME_SIZE or is_caption(row):
        return False
    phrase = row[0]
    return phrase.left > model[0].right or (phrase.right < model[1].left and not phrase.text[0].isupper())


def _page_gutter(rows: Sequence[PhraseRow]) -> float | None:
    """The place of a gutter between the page's own columns: both sides are wide, and one has running text."""
    texts = [phrase for row in rows for phrase in row if not phrase.is_figure]
    if sum(map(_is_prose, texts)) < PROSE_LINES or sum(map(_is_mid_sentence, texts)) < 2:
        return None
    columns = find_columns(rows)
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    for column, gutters in ((0, columns.gutters[:1]), (columns.count - 1, columns.gutters[-1:])):
        for start, end in gutters:
            is_wide = min(start - left, right - end) > PAGE_COLUMN * (right - left)
            if is_wide and _is_running_text(
                [p for row in rows for p in row if columns.reach(p.left, p.right) == (column, column)]
            ):
                return (start + end) / 2
    return None


def _is_running_text(lines: Sequence[Phrase]) -> bool:
    flowing = sum(map(_is_mid_sentence, lines))
    return 3 * flowing > len(lines) and sum(map(_is_prose, lines)) >= max(PROSE_LINES, PROSE_SHARE * len(lines))


def _is_mid_sentence(phrase: Phrase) -> bool:
    return phrase.text[0].islower() or not phrase.text[0].isascii()


def _is_prose(phrase: Phrase) -> bool:
    words = phrase.words
    return len(words) >= PROSE_WORDS or (
        phrase.right - phrase.left > PROSE_WIDTH * phrase.size and not words[0].isascii()
    )


def _is_item(row: PhraseRow) -> bool:
    return len(row) == 2 and bool(patterns.is_marker(row[0].text)) and _is_prose(row[1])


def _twin_gutter(rows: Sequence[PhraseRow]) -> float | None:
    """The place of a gutter between two tables side by side, which shows as a header that starts again."""
    header = next(row for row in rows if len(row) > 1)
    for before, again in pairwise(header[1:-1]):
        if again.text == header[0].text != before.text and not again.is_figure:
            columns = find_columns(rows)
            column = columns.of(again)
            cells = [phrase for row in rows for phrase in row if columns.of(phrase) == column]
            if column and 2 * sum(map(is_amount, cells)) < len(cells):
                return sum(columns.gutters[column - 1]) / 2
    return None


def _second_labels_gutter(rows: Sequence[PhraseRow]) -> float | None:
    """Likewise, where the tables head their labels differently: the same headings follow a second column of words."""
    header = [[], *(row for row in takewhile(lambda row: not has_amounts(row), rows) if len(row) > 1)][-1]
    texts = [phrase.text for phrase in header]
    if not texts or texts[-1] not in texts[:-1]:
        return None
    low, high = header[texts.index(texts[-1])].left, header[-1].left
    pairs = (pair for row in rows for pair in pairwise(row) if pair[0].is_amount and not pair[1].is_figure)
    labels = [label for amount, label in pairs if low < amount.right and label.right < high]
    if len(labels) < 2 or 2 * len(labels) < sum(map(has_amounts, rows)):
        return None
    gutter = min(label.left - label.size / 2 for label in labels)
    left, right = [p.text for p in header if p.left < gutter], [p.text for p in header if p.left >= gutter]
    count = min(len(left), len(right)) - 1 or 1
    is_dated = all(map(amounts.is_period, right[-count:]))
    is_level = all(label.left - gutter < MOST_INDENT * label.size for label in labels)
    return gutter if right and is_dated and is_level and left[-count:] == right[-count:] else None


def _stacked(rows: list[PhraseRow]) -> Iterator[list[PhraseRow]]:
    """Parts tables above one another: figures, then a wide space, then a header and figures again."""
    steps = [distance(above, below) for above, below in pairwise(rows)]
    wide = max(CLOSE, APART * sorted(steps)[len(steps) // 2]) if steps else 0
    first = 0
    for index, step in enumerate(steps, 1):
        if step > wide and any(map(_has_figures, rows[max(first, index - 2) : index])):
            ahead = [row for row in rows[index : index + MOST_LONE_LINES + 2] if len(row) > 1]
            if len(ahead) > 1 and not _has_figures(ahead[0]) and any(map(_has_figures, ahead)):
                yield rows[first:index]
                first = index
    yield rows[first:]


def _has_figures(row: PhraseRow) -> bool:
    return any(phrase.is_figure and not patterns.is_year(phrase.text) for phrase in row[1:])


# Runs between the rules of a stack.


# Distances between the middles of two lines, in ems.
RULED_BREAK = 6.0  # ends a table between rules
FOLLOWING = 2.6  # a row outside the rules lies this near
#: In points: how far above the first rule a header is looked for.
HEADER_HEIGHT = 60.0
#: A band of more lines than this may be columns of prose between the rules of a page.
TALL_BAND = 8
#: Among more rules than a page has of its own, it takes this many lines.
FEW_RULES, PAGE_BAND = 3, 24
#: Prose that fills this share of the rules' width is no cell.
ACROSS = 0.7


def between_rules(stack: Sequence[Rule], phrases: Sequence[Phrase]) -> Iterator[list[PhraseRow]]:
    """The runs of a stack's bands that hold no caption and no prose, with like lines just outside the rules."""
    left, right = stack[0].start - SNAP, stack[0].end + SNAP
    heights = [rule.at for rule in stack]

    def rows_from(top: float, bottom: float) -> list[PhraseRow]:
        return rows_of(within(phrases, (left, top, right, bottom)))

    rows = map(joined_close, rows_from(heights[0], heights[-1]))
    bands = groupby(rows, lambda row: bisect_left(heights, row[0].middle))
    for run in _joined_bands((list(band) for _, band in bands), left, right, len(stack)):
        if (count := max(map(len, run), default=0)) > 1:
            top, bottom = (heights[bisect_left(heights, run[end][0].middle) + step] for end, step in ((0, -1), (-1, 0)))
            over = _like(reversed(rows_from(top - HEADER_HEIGHT, top)), run[0], count, 0) if top == heights[0] else []
            lone = MOST_LONE_LINES if len(stack) == 2 and len(run) <= MOST_LONE_LINES else 0
            under = _like(rows_from(bottom, inf), run[-1], count, lone) if bottom == heights[-1] else []
            yield from map(_without_lone_ends, _stacked([*reversed(over), *run, *under]))


def _joined_bands(bands: Iterable[list[PhraseRow]], left: float, right: float, rules: int) -> Iterator[list[PhraseRow]]:
    run: list[PhraseRow] = []
    for band in bands:
        step = distance(run[-1], band[0]) if run else 0
        in_columns = len(band) > (TALL_BAND if rules <= FEW_RULES else PAGE_BAND) and _page_gutter(band) is not None
        foreign = in_columns or _is_foreign(band, left, right) or (step > BREAK and max(map(len, band)) == 1)
        if step > RULED_BREAK or foreign:
            yield run
            run = []
        if not foreign:
            run += band
    yield run


def _like(rows: Iterable[PhraseRow], last: PhraseRow, count: int, most_lone: int) -> list[PhraseRow]:
    """The rows that adjoin a table outside its rules, and have about as many phrases as its own."""
    found: list[PhraseRow] = []
    lone: list[PhraseRow] = []
    for row in map(joined_close, rows):
        if abs(distance(last, row)) > FOLLOWING or is_caption(row) or _is_item(row):
            break
        over_figures = found and row[0].middle < last[0].middle and row[0].left > last[0].right
        if (len(row) > 1 and 2 * len(row) > count) or (over_figures and not _is_prose(row[0])):
            found += [*lone, row]
            lone = []
        elif len(lone) < most_lone and not _is_prose(row[0]):
            lone.append(row)
        else:
            break
        last = row
    return found


def _is_foreign(band: Sequence[PhraseRow], left: float, right: float) -> bool:
    if any(row[0].left < left - row[0].size or row[-1].right > right + row[-1].size for row in band):
        return True
    if any(map(is_caption, band)):
        return True
    lone = [row[0] for row in band if len(row) == 1]
    return sum(_is_prose(phrase) and phrase.right - phrase.left > ACROSS * (right - left) for phrase in lone) > 1


def _without_lone_ends(run: list[PhraseRow]) -> list[PhraseRow]:
    several = [index for index, row in enumerate(run) if len(row) > 1]
    if not several:
        return []
    first, stop = several[0], several[-1] + 1
    while first and run[first - 1][0].left > run[several[-1]][0].right:
        first -= 1
    while stop < len(run) and _ends_a_cell(run[stop], run[stop - 1], run[several[-1]]):
        stop += 1
    return run[first:stop]


# Runs in the open.

#: How often a page is parted into columns.
DEPTH = 3


def in_the_open(phrases: Sequence[Phrase], depth: int = DEPTH) -> Iterator[list[PhraseRow]]:
    """The runs of lines that wide gaps part, where a table without rules may be."""
    rows = list(map(joined_close, rows_of(phrases)))
    if not _may_hold_table(rows):
        return
    for run in filter(_may_hold_table, _runs(rows)):
        gutter = _parting_gutter(run)
        if gutter is None:
            yield from map(_trimmed, _stacked(run))
        elif depth:
            whole = sorted((phrase for row in run for phrase in row), key=by_middle)
            yield from in_the_open([phrase for phrase in whole if phrase.left < gutter], depth - 1)
            yield from in_the_open([phrase for phrase in whole if phrase.left >= gutter], depth - 1)


def panes(phrases: Sequence[Phrase], depth: int = DEPTH) -> Iterator[list[PhraseRow]]:
    """The lines of a page, with those of each column apart where it has columns of prose or tables side by side."""
    rows = list(map(joined_close, rows_of(with_marks(phrases))))
    if not any(map(has_amounts, rows)) and not any(map(names_periods, rows[-2:])):
        return
    parted: set[Phrase] = set()
    for run in filter(_may_hold_table, _runs(rows)) if depth else ():
        if any(map(has_amounts, run)) and (gutter := _parting_gutter(run)) is not None:
            whole = sorted((phrase for row in run for phrase in row), key=by_middle)
            parted.update(whole)
            yield from panes([phrase for phrase in whole if phrase.left < gutter], depth - 1)
            yield from panes([phrase for phrase in whole if phrase.left >= gutter], depth - 1)
    yield [row for row in rows if row[0] not in parted]


def _parting_gutter(rows: Sequence[PhraseRow]) -> float | None:
    """The place of a gutter that no table crosses. One between labels and their figures is no such gutter."""
    if (gutter := _twin_gutter(rows) or _second_labels_gutter(rows)) is not None or (
        gutter := _page_gutter(rows)
    ) is None:
        return gutter
    firsts = [first for row in rows if (first := next((p for p in row if p.left >= gutter), None))]
    return None if 2 * sum(phrase.is_figure for phrase in firsts) > len(firsts) else gutter


def _may_hold_table(rows: Sequence[PhraseRow]) -> bool:
    return len([row for row in rows if len(row) > 1]) > 1


def _runs(rows: Sequence[PhraseRow]) -> Iterator[list[PhraseRow]]:
    """Lines of several phrases, with the lone lines around them that leave the gaps open."""
    run: list[PhraseRow] = []
    model: PhraseRow | None = None
    lone = 0
    for row in rows:
        lone = lone + 1 if len(row) == 1 and (model is None or row[0].left < model[0].right) else 0
        blocks = len(row) == 1 and (is_caption(row) or (model is not None and _closes_gaps(row[0], model)))
        far = run and distance(run[-1], row) > BREAK
        if far or blocks or (model and lone > MOST_LONE_LINES and len(model) > 2 and not _is_prose(row[0])):
            if model:
                yield run
            run, model = [], None
        if not blocks:
            run.append(row)
            model = row if len(row) > 1 else model
    if model:
        yield run


def _closes_gaps(phrase: Phrase, model: PhraseRow) -> bool:
    return phrase.left < model[0].right and phrase.right > model[1].left and _is_prose(phrase)


def _trimmed(run: list[PhraseRow]) -> list[PhraseRow]:
    """The run without its caption and notes, whose numbers and marks may be set apart like cells."""
    labels = [index for index, row in enumerate(run) if is_caption(row)]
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
        if distance(run[start - 1], run[start]) > CLOSE or is_caption(run[start - 1]) or _is_prose(run[start - 1][0]):
            break
        start -= 1
    while stop < len(run) and _ends_a_cell(run[stop], run[stop - 1], model):
        stop += 1
    return run[start:stop]
