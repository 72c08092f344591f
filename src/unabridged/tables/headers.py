"""Finds a table's header, its title and its notes, and where a second table starts under a header of its own."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from unabridged.tables import amounts
from unabridged.tables.rows import Entry, Row, repeated

_MOST_HEADER_ROWS = 8
_MOST_TITLE_ROWS = 4
#: A first row with a cell of more characters than this is no header, unless it is marked or bold.
_LONGEST_HEADING = 120
#: The figures of this many rows say which columns hold figures.
_SAMPLE_ROWS = 60


@dataclass(slots=True)
class Section:
    """One table as a person sees it."""

    titles: list[Entry] = field(default_factory=list)
    header: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)
    #: Whether its first row is surely data. With no header and without this, nothing tells.
    is_headless: bool = False


class _Figures:
    """Where a table's figures stand: the stored columns that they cover, to the right of the labels."""

    def __init__(self, rows: Sequence[Row]) -> None:
        sample = [row for row in rows[:_SAMPLE_ROWS] if any(entry.is_figure for entry in row.entries[1:])]
        figures = {(entry.start, entry.end) for row in sample for entry in row.entries[1:] if entry.is_figure}
        self.columns = sorted({column for start, end in figures for column in range(start, end)})
        #: A cell that starts left of this is its row's label.
        self.label_end = min((row.entries[1].start for row in sample), default=0)
        if not sample:
            self.label_end = min(row.entries[0].start for row in rows) + 1
        elif (labels := [row.entries[0].end for row in sample if row.entries[0].start < self.label_end]) and (
            max(labels) < self.label_end
        ):
            self.label_end = max(labels)

    def label(self, row: Row) -> Entry | None:
        return row.entries[0] if row.entries[0].start < self.label_end else None

    def values(self, row: Row) -> list[Entry]:
        return row.entries[1:] if self.label(row) else row.entries

    def is_data(self, row: Row) -> bool:
        return any(entry.is_figure for entry in self.values(row))

    def headings(self, row: Row) -> list[Entry]:
        """The row's cells that stand over figures."""
        columns = self.columns
        return [e for e in self.values(row) if bisect_left(columns, e.start) < bisect_left(columns, e.end)]


def sections(rows: list[Row]) -> list[Section]:
    """The tables that these rows make. There are several where a new header stands among the figures."""
    figures = _Figures(rows)
    section, at = _opening(rows, 0, figures)
    found = [section]
    has_data = False
    while at < len(rows):
        row = rows[at]
        if figures.is_data(row):
            has_data = True
        elif has_data and _starts_header(rows, at, section, figures):
            start = at
            while at - start < _MOST_TITLE_ROWS and not figures.values(section.body[-1]):
                section.body.pop()
                start -= 1
            before, (section, at) = section, _opening(rows, start, figures, at)
            _inherit(section, before, figures)
            found.append(section)
            has_data = False
            continue
        section.body.append(row)
        at += 1
    if figures.columns:
        _take_notes(section, figures)
    return found


def _opening(rows: list[Row], start: int, figures: _Figures, known: int | None = None) -> tuple[Section, int]:
    """The titles and header that start at a row, and where the body starts. `known` is the header's first row."""
    top = _after_titles(rows, start, figures) if known is None else known
    end = _header_end(rows, top, figures, is_known=known is not None)
    if end == top:  # without a header, a label over the first rows is one of the body's
        top = end = start + _leading_units(rows[start:top])
        if _heads_all_labels(rows[top : top + _SAMPLE_ROWS], figures):
            end += 1
    section = Section([row.entries[0] for row in rows[start:top]])
    for row in rows[top:end]:
        if row is not rows[top] and _gives_all_units(row, figures):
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


def _heads_all_labels(rows: Sequence[Row], figures: _Figures) -> bool:
    """Whether the first row is the only one that is a label alone, over figures that have no heading."""
    return bool(figures.columns) and [row for row in rows if not figures.values(row)] == rows[:1] != rows


def _gives_all_units(row: Row, figures: _Figures) -> bool:
    """Whether it is a line of units for the whole table, and not for the columns that it stands over."""
    entry, *others = row.entries
    if others or entry.bottom > row.number + 1 or not figures.columns or not _is_only_units(entry.text):
        return False
    return entry.end <= figures.columns[0] or (entry.start <= figures.columns[0] and entry.end > figures.columns[-1])


def _has_section_label(header: Sequence[Row], figures: _Figures) -> bool:
    """Whether the header's last row gives only units, beside a label that belongs to the rows below."""
    label = figures.label(header[-1])
    if not label or amounts.is_units(label.text) or not any(map(figures.label, header[:-1])):
        return False
    return len(header[-1].entries) > 1 and all(amounts.is_units(entry.text) for entry in header[-1].entries[1:])


def _leading_units(rows: Sequence[Row]) -> int:
    """How many of the rows there are up to the last that is only a line of units."""
    found = (at for at, row in enumerate(rows, 1) if len(row.entries) == 1 and _is_only_units(row.entries[0].text))
    return max(found, default=0)


def _is_only_units(text: str) -> bool:
    """Whether it is a line of units, and not the label of some rows that names theirs: "Shares (in millions):"."""
    return amounts.is_units(text) and (text[0] == "(" or not ("(" in text or text.endswith(":")))


def _after_titles(rows: list[Row], start: int, figures: _Figures) -> int:
    """Where the rows at the top end that have one cell each, which starts over the labels."""
    at = start
    while at < min(start + _MOST_TITLE_ROWS, len(rows) - 2) and len(rows[at].entries) == 1:
        title, below = rows[at].entries[0], rows[at + 1]
        last = max(row.entries[-1].start for row in rows[at + 1 : at + _MOST_HEADER_ROWS])
        is_label = not figures.values(rows[at])
        over_labels = is_label or (figures.label(below) is not None and title.start < below.entries[0].end)
        is_over_header = figures.columns or (len(below.entries) > 1 and below.is_bold and not rows[at + 2].is_bold)
        if title.bottom > below.number or not (
            (over_labels and title.end > last > 0) or (is_label and title.line and is_over_header)
        ):
            break
        at += 1
    return at


def _header_end(rows: list[Row], top: int, figures: _Figures, *, is_known: bool) -> int:
    last = min(top + _MOST_HEADER_ROWS, len(rows) - 1)
    marked = next((at for at in range(top, len(rows)) if not rows[at].is_marked), top)  # all rows say nothing
    end = top
    for at in range(top, max(last, min(marked, len(rows) - 1))):
        row = rows[at]
        if at < marked and not (at > top and _is_surely_data(row, figures)):
            end = at + 1 if figures.values(row) or at == top else end
        elif at == top:
            if not (is_known or _may_head(row, rows[top + 1 : top + _SAMPLE_ROWS], figures)):
                break
            end = at + 1
        elif figures.is_data(row) and not _has_numbers_as_headings(row, rows[top:end], rows[at + 1], figures):
            break
        elif figures.values(row):
            if not _continues_header(row, rows[top:end], figures):
                break
            end = at + 1
    return end


def _may_head(row: Row, below: Sequence[Row], figures: _Figures) -> bool:
    """Whether a first row that the source does not mark can be the header, or the top of it."""
    if not figures.values(row):
        return row.entries[0].bottom > below[0].number and bool(figures.columns)
    if row.is_bold and not all(other.is_bold for other in below):
        return not _is_surely_data(row, figures)
    if figures.is_data(row):
        return not figures.label(row) and all(figures.label(other) for other in below)
    return bool(figures.columns) and all(len(entry.text) <= _LONGEST_HEADING for entry in row.entries)


def _has_numbers_as_headings(row: Row, header: Sequence[Row], below: Row, figures: _Figures) -> bool:
    """Whether a row of numbers, such as of models or sizes, names the columns that one heading spans."""
    values = figures.values(row)
    if len(figures.values(header[-1])) * 2 > len(values) or _is_surely_data(row, figures):
        return False
    return all(entry.is_bold for entry in values) and not any(entry.is_bold for entry in figures.values(below))


def _is_surely_data(row: Row, figures: _Figures) -> bool:
    """Whether a label has figures beside it that are written as amounts, and not as the numbers of columns."""
    values = figures.values(row)
    written = [e for e in values if e.is_figure and (e.text[0] in "$€£¥" or any(c in e.text[1:-1] for c in ",."))]
    return bool(figures.label(row)) and 2 * len(written) >= len(values) > 0


def _is_headless(rows: Sequence[Row], figures: _Figures) -> bool:
    first = next((row for row in rows if len(row.entries) > 1), None)
    if not first or len(rows) < 2 or first.is_marked:
        return False
    if _is_surely_data(first, figures):
        return True
    return not first.is_bold and any(len(entry.text) > _LONGEST_HEADING for entry in rows[0].entries[1:])


def _continues_header(row: Row, header: Sequence[Row], figures: _Figures) -> bool:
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
    return (
        divides
        or is_spanned
        or not label
        or amounts.is_units(label.text)
        or all(amounts.is_period(entry.text) or amounts.is_units(entry.text) for entry in headings)
        or (row.is_bold and header[-1].is_bold)
        or (not any(map(figures.label, header)) and all(len(headings) > len(figures.headings(h)) for h in header))
    )


def _count_under(group: Entry, row: Row) -> int:
    first, last = (bisect_left(row.entries, edge, key=lambda entry: entry.start) for edge in (group.start, group.end))
    return last - first


def _starts_header(rows: list[Row], at: int, section: Section, figures: _Figures) -> bool:
    """Whether a row without figures, after some that have them, is the top of another header."""
    row = rows[at]
    headings = figures.headings(row)
    if not headings or any(len(entry.text) > _LONGEST_HEADING for entry in headings):
        return False
    if not any(map(figures.is_data, rows[at + 1 : at + _MOST_HEADER_ROWS])):
        return False
    if any(entry.bottom > row.number for entry in rows[at - 1].entries):
        return False
    earlier = {entry.text for above in section.header for entry in above.entries}
    label = figures.label(row)
    is_unlabelled = not label or label.text in earlier or amounts.is_units(label.text)
    is_set_off = all(entry.is_bold for entry in headings) and not rows[at + 1].is_bold
    if all(entry.text in earlier for entry in headings):
        return True
    if all(amounts.is_period(entry.text) for entry in headings):
        had_periods = any(amounts.is_period(e.text) for above in section.header for e in figures.values(above))
        are_other_years = had_periods and len(headings) > 1 and _are_successive(headings)
        return is_unlabelled or are_other_years or (had_periods and (is_set_off or row.follows_blank))
    return row.follows_blank and (is_unlabelled or all(entry.is_bold for entry in headings))


def _are_successive(headings: Sequence[Entry]) -> bool:
    """Whether they are years that follow each other."""
    years = {int(entry.text) for entry in headings if entry.text.isdecimal()}
    return len(years) == len(headings) == max(years, default=0) - min(years, default=0) + 1


def _inherit(section: Section, before: Section, figures: _Figures) -> None:
    """Repeats what still holds of the table above: its units, and its columns' names under a header that has none."""
    levels = [_headings(row, figures) for row in section.header]
    earlier = [_headings(row, figures) for row in before.header]
    if max(map(len, levels), default=0) <= 1:
        section.header += [_repeated(row) for row, level in zip(before.header, earlier, strict=True) if len(level) > 1]
    elif len(levels) < len(earlier) and _repeats(levels[0]) and levels[0].keys() == earlier[-len(levels)].keys():
        groups = before.header[: -len(levels)]
        section.header[:0] = [_repeated(Row(row.number, figures.values(row))) for row in groups]
    own = [*section.titles, *(entry for row in section.header for entry in row.entries)]
    if not any(amounts.is_units(entry.text) for entry in own):
        section.titles += [repeated(entry) for entry in before.titles if _is_only_units(entry.text)]


def _headings(row: Row, figures: _Figures) -> dict[int, str]:
    return {entry.start: entry.text for entry in figures.values(row)}


def _repeats(headings: dict[int, str]) -> bool:
    """Whether they need the headings of their groups to tell their columns apart."""
    return 2 * len(set(headings.values())) <= len(headings)


def _repeated(row: Row) -> Row:
    return Row(row.number, [replace(repeated(entry), bottom=row.number + 1) for entry in row.entries], row.is_marked)


def _take_notes(section: Section, figures: _Figures) -> None:
    """Moves the rows at the foot that are one cell across the whole table to its notes."""
    body = section.body
    while len(body) > 1 and not figures.values(body[-1]) and body[-1].entries[0].end > figures.columns[-1]:
        section.notes.append(body.pop().entries[0])
    section.notes.reverse()
