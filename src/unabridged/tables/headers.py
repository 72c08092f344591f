"""Finds a table's header, and the titles and units that stand over all of it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from unabridged.tables import amounts
from unabridged.tables.rows import Entry, Row

MOST_HEADER_ROWS = 8
MOST_TITLE_ROWS = 4
#: A first row with a cell of more characters than this is no header, unless it is marked or bold.
LONGEST_HEADING = 120
#: A first row is no header either if it ends in so many characters, as the next row does.
_SHORTEST_PROSE = 60
#: The figures of this many rows say which columns hold figures.
_SAMPLE_ROWS = 60
#: A description has more letters than this, and a code or a unit has not.
_FEWEST_LETTERS = 8


@dataclass(slots=True)
class Section:
    """One table as a person sees it."""

    titles: list[Entry] = field(default_factory=list)
    header: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)
    #: Whether its first row is surely data. With no header and without this, nothing tells.
    is_headless: bool = False


class Figures:
    """Where a table's figures stand: the stored columns that they cover, to the right of the labels."""

    def __init__(self, rows: Sequence[Row]) -> None:
        sample = [row for row in rows[:_SAMPLE_ROWS] if any(entry.is_figure for entry in row.entries[1:])]
        figures = {(entry.start, entry.end) for row in sample for entry in row.entries[1:] if entry.is_figure}
        self.columns = sorted({column for start, end in figures for column in range(start, end)})
        #: Where the columns start that describe each row in words, between the labels and the figures.
        self._words = {
            entry.start
            for row in sample
            for entry in row.entries
            if entry.end <= self.columns[0] and sum(map(str.isalpha, entry.text)) > _FEWEST_LETTERS
        }
        #: A cell that starts left of this is its row's label.
        self.label_end = min((row.entries[1].start for row in sample), default=0)
        if not sample:
            self.label_end = min(row.entries[0].start for row in rows) + 1
        else:
            labels = [row.entries[0].end for row in sample if row.entries[0].start < self.label_end]
            self.label_end = min(self.label_end, max(labels, default=self.label_end))

    def label(self, row: Row) -> Entry | None:
        first = row.entries[0]
        return first if first.start < self.label_end or (len(row.entries) == 1 and first.start in self._words) else None

    def values(self, row: Row) -> list[Entry]:
        return row.entries[1:] if self.label(row) else row.entries

    def is_data(self, row: Row) -> bool:
        return any(entry.is_figure for entry in self.values(row))

    def headings(self, row: Row) -> list[Entry]:
        """The row's cells that stand over figures."""
        columns = self.columns
        return [e for e in self.values(row) if bisect_left(columns, e.start) < bisect_left(columns, e.end)]


def opening(rows: list[Row], start: int, figures: Figures, known: int | None = None) -> tuple[Section, int]:
    """The titles and header that start at a row, and where the body starts. `known` is the header's first row."""
    top = _after_titles(rows, start, figures) if known is None else known
    end = _header_end(rows, top, figures, is_known=known is not None)
    if end == top and known is None:  # without a header, a label over the first rows is one of the body's
        top = end = start + _leading_units(rows[start:top])
        if _heads_all_labels(rows[top : top + _SAMPLE_ROWS], figures):
            end += 1
    section = Section([row.entries[0] for row in rows[start:top]])
    for row in rows[top:end]:
        if _gives_all_units(row, figures):
            section.titles += row.entries
        else:
            section.header.append(row)
    while end < len(rows) - 1 and section.header and _gives_all_units(rows[end], figures):
        section.titles += rows[end].entries
        end += 1
    if len(section.header) > 1 and _has_section_label(section.header, figures):
        last = section.header[-1]
        section.body.append(Row(last.number, [last.entries.pop(0)]))
    section.is_headless = not section.header and _is_headless(rows[end : end + _SAMPLE_ROWS], figures)
    return section, end


def _heads_all_labels(rows: Sequence[Row], figures: Figures) -> bool:
    """Whether the first row is the only one that is a label alone, over figures that have no heading."""
    return bool(figures.columns) and [row for row in rows if not figures.values(row)] == rows[:1] != rows


def _gives_all_units(row: Row, figures: Figures) -> bool:
    """Whether it is a line of units for the whole table, and not for the columns that it stands over."""
    entry, *others = row.entries
    if others or entry.bottom > row.number + 1 or not figures.columns or not is_only_units(entry.text):
        return False
    return entry.end <= figures.columns[0] or (entry.start <= figures.columns[0] and entry.end > figures.columns[-1])


def _gives_own_units(row: Row, above: Row, figures: Figures) -> bool:
    """Whether it gives the units of one heading, which starts over the labels and reaches over some figures."""
    entry, heading = row.entries[0], above.entries[0]
    is_under = len(row.entries) == 1 and (entry.start, entry.end) == (heading.start, heading.end)
    return is_under and bool(figures.columns) and entry.end > figures.columns[0] and is_only_units(entry.text)


def _has_section_label(header: Sequence[Row], figures: Figures) -> bool:
    """Whether the header's last row gives only units, beside a label that belongs to the rows below."""
    label = figures.label(header[-1])
    if not label or amounts.is_units(label.text) or not any(map(figures.label, header[:-1])):
        return False
    return len(header[-1].entries) > 1 and all(amounts.is_units(entry.text) for entry in header[-1].entries[1:])


def _leading_units(rows: Sequence[Row]) -> int:
    """How many of the rows there are up to the last that is only a line of units."""
    found = (at for at, row in enumerate(rows, 1) if len(row.entries) == 1 and is_only_units(row.entries[0].text))
    return max(found, default=0)


def is_only_units(text: str) -> bool:
    """Whether it is a line of units, and not the label of some rows that names theirs: "Shares (in millions):"."""
    return amounts.is_units(text) and (text[0] == "(" or not ("(" in text or text.endswith(":")))


def _after_titles(rows: list[Row], start: int, figures: Figures) -> int:
    """Where the rows at the top end that have one cell each, which starts over the labels."""
    at = start
    while at < min(start + MOST_TITLE_ROWS, len(rows) - 2) and len(rows[at].entries) == 1:
        title, below = rows[at].entries[0], rows[at + 1]
        last = max(row.entries[-1].start for row in rows[at + 1 : at + MOST_HEADER_ROWS])
        is_label = not figures.values(rows[at])
        over_labels = is_label or (figures.label(below) is not None and title.start < below.entries[0].end)
        is_set_off = below.is_bold != rows[at + 2].is_bold and (below.is_bold or title.text.endswith(":"))
        is_over_header = figures.columns or (len(below.entries) > 1 and is_set_off)
        if (
            title.bottom > below.number
            or _heads_fields(rows[at], below)
            or not ((over_labels and title.end > last > 0) or (is_label and title.line and is_over_header))
        ):
            break
        at += 1
    return at


def _heads_fields(row: Row, below: Row) -> bool:
    """Whether a lone cell is all the header that a list of names and values has: "Born | 1815" heads nothing."""
    if len(below.entries) != 2 or below.is_marked or below.is_bold:
        return False
    return row.is_marked or (row.is_bold and below.entries[0].is_bold and not is_only_units(row.entries[0].text))


def _header_end(rows: list[Row], top: int, figures: Figures, *, is_known: bool) -> int:
    last = min(top + MOST_HEADER_ROWS, len(rows) - 1)
    marked = next((at for at in range(top, last) if not rows[at].is_marked), last)
    end = top
    for at in range(top, last):
        row = rows[at]
        are_headings = at > top and _has_numbers_as_headings(row, rows[top:end], rows[at + 1], figures)
        if at < marked and (at == top or are_headings or not _is_surely_data(row, figures)):
            end = at + 1 if figures.values(row) or at == top else end
        elif at == top:
            if not (is_known or _may_head(row, rows[top + 1 : top + _SAMPLE_ROWS], figures)):
                break
            end = at + 1
        elif are_headings or (end == at and _gives_own_units(row, rows[at - 1], figures)):
            end = at + 1
        elif figures.is_data(row):
            break
        elif figures.values(row):
            if not _continues_header(row, rows[top:end], rows[at + 1], figures):
                break
            end = at + 1
    return end


def _may_head(row: Row, below: Sequence[Row], figures: Figures) -> bool:
    """Whether a first row that the source does not mark can be the header, or the top of it."""
    if not figures.values(row):
        return row.entries[0].bottom > below[0].number and bool(figures.columns)
    if row.is_bold and not all(other.is_bold for other in below):
        return not _is_surely_data(row, figures)
    if figures.is_data(row):
        return not figures.label(row) and all(figures.label(other) for other in below)
    if not figures.columns:
        return below[0].is_bold and not row.is_bold
    return not any(e.is_figure or len(e.text) > LONGEST_HEADING for e in row.entries)


def _has_numbers_as_headings(row: Row, header: Sequence[Row], below: Row, figures: Figures) -> bool:
    """Whether a row of numbers names the columns: models, sizes or rates under one heading, or "(1)", "(2)"."""
    if not figures.is_data(row):
        return False
    if len(row.entries) > 2 and all(entry.text == f"({at})" for at, entry in enumerate(row.entries, 1)):
        return True
    values = figures.values(row)
    if len(figures.values(header[-1])) * 2 > len(values) or not figures.is_data(below):
        return False
    is_set_off = all(entry.is_bold for entry in values) and not any(entry.is_bold for entry in figures.values(below))
    is_scale = _is_scale(values) and figures.values(below)[-1].text[-1] != "%"
    are_bare = all(entry.text.isdecimal() for entry in values if entry.is_figure)
    are_names = are_bare and not figures.label(header[-1]) and _lacks_label(row, below, figures)
    return row.is_marked or is_scale or are_names or (is_set_off and not _is_surely_data(row, figures))


def _lacks_label(row: Row, below: Row, figures: Figures) -> bool:
    """Whether it has no label such as the row below has: none at all, or only the date of the figures."""
    own, other = figures.label(row), figures.label(below)
    return other is not None and (not own or (amounts.is_only_period(own.text) and not amounts.is_period(other.text)))


def _is_scale(values: Sequence[Entry]) -> bool:
    """Whether they are rates that rise or fall in even steps, as the headings of a table of cases are."""
    rates = (amounts.value_of(entry.text) for entry in values if entry.text[-1] == "%")
    numbers = [rate for rate in rates if rate is not None]
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    return len(numbers) == len(values) > 2 and len(steps) == 1 and 0 not in steps


def _is_surely_data(row: Row, figures: Figures) -> bool:
    """Whether a label has figures beside it that are written as amounts, and not as the numbers of columns."""
    values = figures.values(row)
    written = [e for e in values if e.is_figure and (e.text[0] in "$€£¥" or any(c in e.text[1:-1] for c in ",."))]
    return bool(figures.label(row)) and 2 * len(written) >= len(values) > 0 and not _is_scale(values)


def _is_headless(rows: Sequence[Row], figures: Figures) -> bool:
    first = next((row for row in rows if len(row.entries) > 1), None)
    if not first or len(rows) < 2 or first.is_marked:
        return False
    if _is_surely_data(first, figures):
        return True
    if first.is_bold or first is not rows[0]:
        return False
    is_prose = all(len(row.entries[-1].text) > _SHORTEST_PROSE for row in rows[:2])
    return is_prose or any(len(entry.text) > LONGEST_HEADING for entry in first.entries[1:])


def _continues_header(row: Row, header: Sequence[Row], below: Row, figures: Figures) -> bool:
    """Whether a row without figures is one more of the header, and not a row of words in the body."""
    above = [entry for earlier in header for entry in earlier.entries]
    groups = [entry for entry in figures.values(header[-1]) if entry.end - entry.start > 1]
    divides = any(_count_under(group, row) > 1 for group in groups)
    is_spanned = any(entry.bottom > row.number for entry in above)
    if not (headings := figures.headings(row)):
        is_within = len(row.entries) == 1 and any(_count_under(group, row) for group in groups)
        return (is_within and bool(figures.columns)) or (
            divides and (is_spanned or row.is_bold or not figures.label(row))
        )
    label = figures.label(row)
    if is_spanned or (label and amounts.is_units(label.text)) or (row.is_bold and header[-1].is_bold):
        return True
    if all(amounts.is_units(entry.text) for entry in headings):
        return True
    are_periods = all(amounts.is_period(entry.text) or amounts.is_units(entry.text) for entry in headings)
    if not label:  # a header that has its label, and a name for each column that it needs, is whole
        is_whole = figures.label(header[-1]) and len(figures.headings(header[-1])) > len(headings)
        return divides or are_periods or not is_whole or all(entry.text[0] in "([" for entry in headings)
    if are_periods and (divides or amounts.is_period(label.text) or _wait_for_years(figures.headings(header[-1]))):
        return True
    if any(map(figures.label, header)):  # a second label is a row's own, unless it carries the first on
        return divides and (row.is_bold or label.text[0].islower())
    if _has_quantities(row, figures) and _has_quantities(below, figures):
        return False
    return divides or all(len(headings) > len(figures.headings(earlier)) for earlier in header)


def _has_quantities(row: Row, figures: Figures) -> bool:
    """Whether its values are numbers with a unit in words: "450 kJ"."""
    return {entry.text[0].isdigit() and not entry.is_figure for entry in figures.values(row)} == {True}


def _wait_for_years(headings: Sequence[Entry]) -> bool:
    """Whether they need a year below them, being all alike or the first half of a date: "June 30,"."""
    texts = [entry.text for entry in headings]
    are_alike = len(set(texts)) < len(texts)
    return are_alike or any(amounts.is_period(text) and not amounts.has_year(text) for text in texts)


def _count_under(group: Entry, row: Row) -> int:
    first, last = (bisect_left(row.entries, edge, key=lambda entry: entry.start) for edge in (group.start, group.end))
    return last - first
