"""Cuts a stored table that stacks several into those, so that no figure stands under another table's header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from unabridged.tables import amounts
from unabridged.tables.headers import (
    LONGEST_HEADING,
    MOST_HEADER_ROWS,
    MOST_TITLE_ROWS,
    Figures,
    Section,
    is_only_units,
    opening,
)
from unabridged.tables.rows import Entry, Row, repeated

#: The years of a second header lie within so many of the first's.
_NEAR_YEARS = 10
#: Each may repeat the header, so this bounds how far the output can outgrow the source.
_MOST_SECTIONS = 500


def sections(rows: list[Row]) -> list[Section]:
    """The tables that these rows make. There are several where a new header stands among the figures."""
    figures = Figures(rows)
    section, at = opening(rows, 0, figures)
    found = [section]
    has_data = False
    is_dated = bool(section.header) and amounts.is_only_period(section.header[-1].entries[0].text)
    while at < len(rows):
        if figures.is_data(rows[at]) and not (is_dated and _is_header_again(rows[at], section.header)):
            has_data = True
        elif has_data and len(found) < _MOST_SECTIONS and (following := _next_section(rows, at, section, figures)):
            _repeat_units(following[0], section, figures)
            section, at = following
            found.append(section)
            has_data = False
            continue
        section.body.append(rows[at])
        at += 1
    for section in found if figures.columns else ():
        _take_notes(section, figures)
    return found


def _is_header_again(row: Row, header: Sequence[Row]) -> bool:
    """Whether it has the header's own numbers, such as those of models, beside another date."""
    is_same = bool(header) and [e.text for e in row.entries[1:]] == [e.text for e in header[-1].entries[1:]]
    return is_same and amounts.is_only_period(row.entries[0].text)


def _next_section(rows: list[Row], at: int, before: Section, figures: Figures) -> tuple[Section, int] | None:
    """The table that a row without figures starts, if it does, and where that table's body starts."""
    row = rows[at]
    if any(entry.bottom > row.number for entry in rows[at - 1].entries):
        return None
    if not (data := next(filter(figures.is_data, rows[at + 1 : at + MOST_HEADER_ROWS]), None)):
        return None
    is_alone = len(row.entries) == 1 and not any(map(figures.values, rows[at + 1 : rows.index(data, at)]))
    if is_alone and (section := _with_other_heading(before, row.entries[0], figures)):
        return section, at + 1
    if _starts_header(rows, at, before, figures):
        start = at
        while at - start < MOST_TITLE_ROWS and _is_title(before.body[-1], figures):
            before.body.pop()
            start -= 1
        section, end = opening(rows, start, figures, at)
        _inherit(section, before, figures)
        return section, end
    if figures.columns and before.header and data is rows[at + 1] and _has_own_columns(row, data, figures):
        return Section(header=[row]), at + 1
    return None


def _has_own_columns(title: Row, data: Row, figures: Figures) -> bool:
    """Whether a title stands over labels that reach under the header's columns, which then are not their own."""
    label, first = figures.label(data), figures.columns[0]
    is_title = title.follows_blank and not figures.values(title) and title.entries[0].line is not None
    return is_title and label is not None and label.end > first


def _is_title(row: Row, figures: Figures) -> bool:
    """Whether a row over a header is its title, and not a note to the table before."""
    return not figures.values(row) and not row.entries[0].text.endswith(".")


def _with_other_heading(before: Section, entry: Entry, figures: Figures) -> Section | None:
    """The opening of the table before, with a new period or kind in the place of the one that headed all columns."""
    lone = [row.entries[0] for row in before.header if len(row.entries) == 1 and figures.headings(row)]
    if amounts.is_only_period(entry.text):
        periods = (other for other in (*before.titles, *lone) if amounts.is_only_period(other.text))
        rivals = [other for other in periods if amounts.has_year(other.text) == amounts.has_year(entry.text)]
    else:
        kinds = (other for other in lone if not (amounts.is_period(other.text) or amounts.is_units(entry.text)))
        rivals = [other for other in kinds if (other.start, other.end) == (entry.start, entry.end)]
    if not rivals:
        return None
    old = rivals[-1]
    new = replace(old, blocks=entry.blocks, text=entry.text)
    titles = [new if title is old else repeated(title) for title in before.titles]
    header = [replace(row, entries=[new if e is old else repeated(e) for e in row.entries]) for row in before.header]
    return Section(titles, header, is_headless=before.is_headless)


def _starts_header(rows: list[Row], at: int, before: Section, figures: Figures) -> bool:
    """Whether a row without figures, after some that have them, is the top of another header."""
    row = rows[at]
    headings = figures.headings(row)
    if not headings or any(len(entry.text) > LONGEST_HEADING for entry in headings):
        return False
    earlier = {entry.text for above in before.header for entry in above.entries}
    are_bold = all(entry.is_bold for entry in headings)
    is_set_off = are_bold and not rows[at + 1].is_bold and not rows[at - 1].is_bold
    if row.is_marked or all(entry.text in earlier for entry in headings) or (is_set_off and len(headings) > 1):
        return True
    label = figures.label(row)
    is_unlabelled = not label or label.text in earlier or amounts.is_units(label.text)
    if not all(amounts.is_period(entry.text) for entry in headings):
        return (row.follows_blank and (is_unlabelled or are_bold)) or (not label and _is_units_row(row))
    periods = [e.text for above in before.header for e in figures.values(above) if amounts.is_period(e.text)]
    if is_unlabelled or (periods and (is_set_off or row.follows_blank)):
        return True
    near = [*figures.values(rows[at - 1]), *figures.values(rows[at + 1])]
    are_ungrouped = any(entry.text.isdecimal() and len(entry.text) > 3 for entry in near)  # 2001 may then be an amount
    return not are_ungrouped and _are_other_years([entry.text for entry in headings], periods)


def _is_units_row(row: Row) -> bool:
    return len(row.entries) == 1 and is_only_units(row.entries[0].text)


def _are_other_years(periods: Sequence[str], earlier: Sequence[str]) -> bool:
    """Whether they are the earlier header's last periods, each moved by the same few years."""
    shifts = set()
    for old, new in zip(earlier[-len(periods) :], periods, strict=False):
        was, now = (re.split(r"(\d{4})", text, maxsplit=1) for text in (old, new))
        if len(was) == 1 or was[::2] != now[::2]:
            return False
        shifts.add(int(now[1]) - int(was[1]))
    return len(earlier) >= len(periods) > 1 and len(shifts) == 1 and abs(shifts.pop()) <= _NEAR_YEARS


def _inherit(section: Section, before: Section, figures: Figures) -> None:
    """Repeats those headings of the table above that the new header lacks."""
    levels = [_headings(row, figures) for row in section.header]
    earlier = [_headings(row, figures) for row in before.header]
    if max(map(len, levels), default=0) <= 1 < max(map(len, earlier), default=0):
        kept = [row for row, level in zip(before.header, earlier, strict=True) if len(level) > 1 or not levels]
        has_label = any(map(figures.label, section.header))
        section.header += [_repeated(row, figures.values(row) if has_label else row.entries) for row in kept]
    elif 0 < len(levels) < len(earlier) and _repeats(levels[0]) and levels[0].keys() == earlier[-len(levels)].keys():
        section.header[:0] = [_repeated(row, figures.values(row)) for row in before.header[: -len(levels)]]
    section.header = [row for row in section.header if row.entries]
    section.is_headless = not section.header


def _repeat_units(section: Section, before: Section, figures: Figures) -> None:
    own = [*section.titles, *(entry for row in section.header for entry in row.entries)]
    if not any(amounts.is_units(entry.text) for entry in own):
        earlier = [*before.titles, *filter(None, map(figures.label, before.header))]
        section.titles += [repeated(entry) for entry in earlier if is_only_units(entry.text)]


def _headings(row: Row, figures: Figures) -> dict[int, str]:
    return {entry.start: entry.text for entry in figures.values(row)}


def _repeats(headings: dict[int, str]) -> bool:
    """Whether they need the headings of their groups to tell their columns apart."""
    return 2 * len(set(headings.values())) <= len(headings)


def _repeated(row: Row, entries: Sequence[Entry]) -> Row:
    return Row(row.number, [replace(repeated(entry), bottom=row.number + 1) for entry in entries], row.is_marked)


def _take_notes(section: Section, figures: Figures) -> None:
    """Moves the rows at the foot that are one cell across the whole table to its notes."""
    body = section.body
    while len(body) > 1 and not figures.values(body[-1]) and body[-1].entries[0].end > figures.columns[-1]:
        section.notes.append(body.pop().entries[0])
    section.notes.reverse()
