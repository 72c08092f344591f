"""Finds the bodies of tables of amounts: runs of lines with amounts, across the labels of their sections.

A body ends where prose, a caption, a wide space or another header comes between.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from unabridged.layout.tables import patterns
from unabridged.layout.tables.phrases import Phrase, PhraseRow, distance, is_amount, is_aside, is_caption
from unabridged.tables import amounts

# Distances between the middles of two lines, in ems.
BREAK = 4.2  # ends a body
SET_APART = 2.0  # wider than between any two rows of one section
#: The most lines without amounts between two rows of a body.
MOST_LABEL_LINES = 8
#: A line of this many words that runs from the labels into the amounts may be prose.
PROSE_WORDS = 8
#: Type that is larger by this factor is another size.
LARGER = 1.12
#: Type that is larger by this factor is a heading between tables, and no label of a section.
HEADING = 1.35
#: A header that ends a page has years among so many of its last phrases.
LAST_PHRASES = 5


def has_amounts(row: PhraseRow) -> bool:
    """Whether a line has amounts after its first phrase, in a third of its places or more."""
    return len(row) > 1 and 3 * sum(map(is_amount, row[1:])) >= len(row) - 1


def names_periods(row: PhraseRow) -> bool:
    """Whether a line heads several columns with years or dates, and has no amounts."""
    years = [phrase for phrase in row if patterns.has_year(phrase.text) and amounts.is_period(phrase.text)]
    return len(years) > 1 and not any(phrase.is_amount or ":" in phrase.text for phrase in row)


def may_hold_amounts(phrases: Sequence[Phrase]) -> bool:
    """Whether the sorted phrases have amounts, one level with a phrase on its left, or end with years."""
    short = [phrase for phrase in phrases[-LAST_PHRASES:] if len(phrase.words) < PROSE_WORDS]
    if sum(bool(patterns.has_year(phrase.text)) for phrase in short) > 1:
        return True
    found = [index for index, phrase in enumerate(phrases) if phrase.is_amount]
    return len(found) > 1 and any(
        other.right < phrases[index].left and abs(other.middle - phrases[index].middle) < other.size
        for index in found
        for other in phrases[max(index - 1, 0) : index + 2]
    )


def bodies(rows: Sequence[PhraseRow]) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of lines that begins and ends with amounts."""
    body: _Body | None = None
    for index, row in enumerate(rows):
        if not has_amounts(row) or (index and not (body and body.stop == index) and _ends_dates(rows[index - 1], row)):
            continue
        if body is None or not body.goes_on(rows[body.stop : index], row):
            if body:
                yield body.first, body.stop
            body = _Body(index, rows[max(body.stop if body else 0, index - MOST_LABEL_LINES) : index])
        body.add(index, row)
    if body:
        yield body.first, body.stop


def _ends_dates(above: PhraseRow, row: PhraseRow) -> bool:
    """Whether a line's only amounts are the days of dates that wrap, as "30" under "Six months ended June"."""
    return all(
        len(phrase.text) <= 2
        and any(len(upper.words) > 1 and upper.overlaps(phrase) and _is_month(upper.words[-1]) for upper in above)
        for phrase in row[1:]
        if phrase.is_amount
    )


def _is_month(word: str) -> bool:
    return word.isalpha() and amounts.is_period(f"{word} 1")


class _Body:
    """Lines of amounts that belong together, as they are gathered."""

    def __init__(self, first: int, above: Sequence[PhraseRow]) -> None:
        self.first = self.stop = first
        self._headings = {phrase.text for line in above for phrase in line}
        self._left, self._right, self._amounts_start = inf, -inf, inf
        self._recent: list[PhraseRow] = []

    def add(self, index: int, row: PhraseRow) -> None:
        self.stop = index + 1
        self._left, self._right = min(self._left, row[0].left), max(self._right, row[-1].right)
        self._amounts_start = min(self._amounts_start, next(filter(is_amount, row[1:])).left)
        self._recent = [*self._recent[-MOST_LABEL_LINES:], row]

    def goes_on(self, lines: Sequence[PhraseRow], row: PhraseRow) -> bool:
        """Whether a line of amounts belongs to the body, with `lines` between them."""
        if not lines and distance(self._recent[-1], row) < SET_APART:
            return True
        steps = [distance(above, below) for above, below in pairwise([self._recent[-1], *lines, row])]
        if len(lines) > MOST_LABEL_LINES or max(steps) > BREAK:
            return False
        if any(line[0].size > HEADING * row[0].size for line in lines):
            return False
        if lines and (self._has_prose(lines) or any(map(self._is_header, lines, steps))):
            return False
        if max(steps) < SET_APART:
            return True
        return 2 * len([phrase for phrase in row[1:] if self._cells_over(phrase)]) >= len(row) - 1

    def _cells_over(self, phrase: Phrase) -> list[Phrase]:
        return [cell for row in self._recent for cell in row[1:] if cell.overlaps(phrase)]

    def _is_among_words(self, phrase: Phrase) -> bool:
        cells = self._cells_over(phrase)
        return bool(cells) and not any(map(is_amount, cells))

    def _has_prose(self, lines: Sequence[PhraseRow]) -> bool:
        """Whether some lines hold a caption or running text. A long label may run a little way into the amounts."""
        across = [
            phrase
            for line in lines
            for phrase in line
            if phrase.left < self._amounts_start < phrase.right
            and len(phrase.words) >= PROSE_WORDS
            and not self._is_among_words(phrase)
        ]
        return (
            len(across) > 1
            or any(phrase.text.endswith(".") or phrase.right > self._right - phrase.size for phrase in across)
            or any(map(is_caption, lines))
        )

    def _is_header(self, line: PhraseRow, step: float) -> bool:
        """Whether a line without amounts heads the columns anew, and is no row that has words in their place."""
        labels = [phrase for phrase in line if phrase.left < (self._left + self._amounts_start) / 2]
        over = [phrase for phrase in line[len(labels) :] if not phrase.is_amount and not self._is_among_words(phrase)]
        if not over or amounts.is_units(over[0].text):
            return False
        if labels and amounts.is_units(labels[0].text) and labels[0].text in self._headings:
            return True
        if len(over) == 1 and max(map(len, self._recent)) > 2:
            return False
        model, last = self._recent[-1][-1], over[-1]
        if step > SET_APART or last.size * LARGER < model.size or all(p.text in self._headings for p in over):
            return True
        if not labels:
            return not all(map(is_aside, over))
        if not all(amounts.is_period(phrase.text) for phrase in over):
            return last.is_bold and not model.is_bold
        return last.is_bold or amounts.is_units(labels[0].text) or amounts.is_period(labels[0].text)
