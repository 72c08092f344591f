"""Where a table ends: at a caption, a note, a column of prose or another table."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from unabridged.layout.tables import signs
from unabridged.layout.tables.columns import find_columns
from unabridged.layout.tables.phrases import Phrase, Row

# Distances between the middles of two lines, in ems.
BREAK = 3.4  # ends a table without rules
CLOSE = 1.7  # a heading or a last line of a cell lies this near
#: Two tables are further apart than their rows by this factor.
APART = 1.5
#: A line of prose has this many words; a column of prose has this share of such lines, and at least this many.
PROSE_WORDS, PROSE_SHARE, PROSE_LINES = 5, 0.45, 3
#: In ems: a phrase this wide is prose in a script without spaces.
PROSE_WIDTH = 14.0
#: A column of a page is at least this share of the writing's width.
PAGE_COLUMN = 0.27
#: More lines of one phrase than this, one after another, end a table.
MOST_LONE_LINES = 3
#: In points: how far the type of a cell's last line may differ from that of its row.
SAME_SIZE = 0.5


def ends_a_cell(row: Row, above: Row, model: Row) -> bool:
    if len(row) > 1 or distance(above, row) > CLOSE or abs(row[0].size - model[0].size) > SAME_SIZE or is_label(row):
        return False
    phrase = row[0]
    return phrase.left > model[0].right or (phrase.right < model[1].left and not phrase.text[0].isupper())


def page_gutter(rows: Sequence[Row]) -> float | None:
    """A gutter with a column of running text on one side, and as wide a part of the page on the other."""
    if len([phrase for row in rows for phrase in row if not phrase.is_figure and is_prose(phrase)]) < PROSE_LINES:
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
    flowing = sum(phrase.text[0].islower() or not phrase.text[0].isascii() for phrase in lines)
    return 3 * flowing > len(lines) and sum(map(is_prose, lines)) >= max(PROSE_LINES, PROSE_SHARE * len(lines))


def is_prose(phrase: Phrase) -> bool:
    words = phrase.words
    return len(words) >= PROSE_WORDS or (
        phrase.right - phrase.left > PROSE_WIDTH * phrase.size and not words[0].isascii()
    )


def is_item(row: Row) -> bool:
    return len(row) == 2 and bool(signs.is_marker(row[0].text)) and is_prose(row[1])


def is_label(row: Row) -> bool:
    return len(row) <= 2 and signs.opens_label(row[0].text) is not None


def distance(above: Row, below: Row) -> float:
    upper, lower = above[0], below[0]
    return (lower.middle - upper.middle) / (upper.size if upper.size > lower.size else lower.size)


def twin_gutter(rows: Sequence[Row]) -> float | None:
    """Between tables side by side, which show themselves by a header that starts again."""
    header = next(row for row in rows if len(row) > 1)
    for before, again in pairwise(header[1:-1]):
        if again.text == header[0].text != before.text and not again.is_figure:
            columns = find_columns(rows)
            if column := columns.of(again):
                return sum(columns.gutters[column - 1]) / 2
    return None


def stacked(rows: list[Row]) -> Iterator[list[Row]]:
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


def _has_figures(row: Row) -> bool:
    return any(phrase.is_figure and not signs.is_year(phrase.text) for phrase in row[1:])
