"""Drafts a sheet's tables: cuts its regions where tables meet, and takes off their titles, headers and notes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise, repeat
from operator import is_not
from typing import NamedTuple

from unabridged.addresses import column_letters
from unabridged.model import Doubt, Grid
from unabridged.query.blocks import fills_down
from unabridged.query.catalogue import first_of
from unabridged.query.draft import LEFT_OUT, Draft, guess_header_rows, is_figure, is_note, one_line, path
from unabridged.query.literals import is_blank, parse_date, parse_number
from unabridged.query.regions import NOT_CALCULATED, SHOWN_ROWS, Region
from unabridged.query.table import Value
from unabridged.query.values import as_text
from unabridged.render.precedents import bounds_of
from unabridged.render.workbook import References
from unabridged.tables.amounts import is_currency, is_period, is_units, is_year
from unabridged.tables.sheet_headers import SAMPLE_ROWS

#: In rows: how far from a table a lone cell is still its title or its note.
_NEAR = 4
_MOST_TITLE_ROWS = 12
_MOST_LISTED = 8
#: A grid joins a wider table only if it fills half of its columns, so that empty slots cost no more than cells.
_MOST_PADDED_COLUMNS = 64
#: Two sides of a blank column are compared by so many columns of each.
_COMPARED_COLUMNS = 8


class DefinedTable(NamedTuple):
    """A range of a sheet that its workbook defines as a table."""

    name: str
    top: int
    left: int
    bottom: int
    right: int
    has_header: bool
    has_totals: bool


def defined_tables(references: References, sheet: str) -> Iterator[DefinedTable]:
    for name in references.table_names:
        home, _, area = references.definition(name, "").rpartition("!")
        if home[1:-1].replace("''", "'") == sheet:
            has_header, has_totals = (bool(references.definition(f"{name}[#{s}]", "")) for s in ("Headers", "Totals"))
            yield DefinedTable(name, *bounds_of(area), has_header, has_totals)


class _Area(NamedTuple):
    """Some rows of a region, by index, and some of its columns."""

    region: Region
    rows: Sequence[int]
    columns: Sequence[int]
    defined: DefinedTable | None = None

    def texts(self, at: int) -> list[str]:
        return self.region.texts(self.rows[at], self.columns)

    def number(self, at: int) -> int:
        return self.region.numbers[self.rows[at]]

    def follows_blank(self, at: int) -> bool:
        return at > 0 and self.number(at) - self.number(at - 1) > 1

    def lone_text(self, at: int) -> str:
        """The row's text, if it has one cell only and that is no figure."""
        filled = list(filter(None, self.texts(at)))
        return filled[0] if len(filled) == 1 and len(self.columns) > 1 and not is_figure(filled[0]) else ""

    def column(self, column: int) -> list[Value]:
        cells, rows = self.region.cells[column], self.rows
        if rows and rows[-1] - rows[0] + 1 == len(rows):
            return cells[rows[0] : rows[-1] + 1]
        return list(map(cells.__getitem__, rows))

    def trimmed(self) -> "_Area":
        """The area without its empty rows and columns."""
        filled: set[int] = set()
        columns = []
        for column in self.columns:
            if (cells := self.column(column)).count(None) < len(cells):
                columns.append(column)
                if len(filled) < len(cells):
                    filled.update(compress(self.rows, map(is_not, cells, repeat(None))))
        return self._replace(rows=self.rows if len(filled) == len(self.rows) else sorted(filled), columns=columns)


class SheetTables:
    """Takes the grids of one sheet in order. `is_typed` is False for a CSV file, whose cells are only text."""

    def __init__(self, defined: Sequence[DefinedTable], *, is_typed: bool) -> None:
        self._defined = defined
        self._is_typed = is_typed
        self._sheet = ""
        self._regions: list[Region] = []

    def add(self, grid: Grid) -> None:
        self._sheet = grid.sheet
        if not (self._regions and (grid.header or self._carries_on(self._regions[-1], grid))):
            self._regions.append(Region(grid.titles, is_typed=self._is_typed))
        self._regions[-1].add(grid)

    def _carries_on(self, region: Region, grid: Grid) -> bool:
        """Whether the grid has more rows of the region's table, after blank rows or with a further column."""
        gap, columns = grid.numbers[0] - region.numbers[-1], sorted(region.cells)
        if gap < 1 or grid.titles or len(region.numbers) < 2 or set(columns).isdisjoint(grid.columns):
            return False
        if len({*columns, *grid.columns}) > max(2 * len(grid.columns), _MOST_PADDED_COLUMNS):
            return False
        if any(table.top <= region.numbers[-1] < grid.numbers[0] <= table.bottom for table in self._defined):
            return True
        if gap <= _NEAR and len(region.numbers) > SAMPLE_ROWS and len(grid.columns) > 1:
            return gap == 1 or not guess_header_rows(grid.rows)
        if columns != list(grid.columns):
            return False
        has_figures = any(map(is_figure, grid.rows[0]))
        return list(grid.rows[0]) == region.texts(0, columns) or (has_figures and not guess_header_rows(grid.rows))

    def drafts(self) -> list[Draft]:
        drafts: list[Draft] = []
        lone: list[tuple[int, str]] = []  # the texts since the last table, with their rows
        bottom = 0
        for area in (area for region in self._regions for area in self._areas(region)):
            texts = [area.texts(at) for at in range(min(len(area.rows), _MOST_TITLE_ROWS))]
            is_text = len(area.rows) == 1 or (len(area.columns) > 1 and len(area.rows) == len(texts))
            if not area.defined and is_text and all(sum(map(bool, row)) == 1 for row in texts):
                lone += [(area.number(at), one_line("".join(row))) for at, row in enumerate(texts)]
                continue
            top = area.number(0)
            titles = [text for row, text in lone if (top - _MOST_TITLE_ROWS <= row or not drafts) and row < top]
            if drafts:
                below = [text for row, text in lone if 0 < row - bottom <= _NEAR and is_note(text)]
                drafts[-1].notes += below
                titles = [text for text in titles if text not in below]
            drafts.append(_draft(self._sheet, area, titles))
            lone, bottom = [], area.number(-1)
        if drafts:
            drafts[-1].notes += [text for _, text in lone[:_MOST_LISTED]]
            units = [note for note in drafts[0].notes if is_units(note)]
            for draft in drafts[1:]:
                if not any(map(is_units, draft.notes)):
                    draft.notes += [f"the sheet's first table says: {note}" for note in units]
        self._regions = []
        return drafts

    def _areas(self, region: Region) -> Iterator[_Area]:
        rest = [_Area(region, range(len(region.numbers)), sorted(region.cells))]
        for table in self._defined:
            rest = [piece for area in rest for piece in _around(area, table)]
        for area in map(_Area.trimmed, rest):
            if area.defined and area.rows:
                yield area
            elif area.rows:
                for strip in _side_by_side(area):
                    yield from (half for piece in _stacked(strip) for half in _side_by_side(piece))


def _around(area: _Area, table: DefinedTable) -> list[_Area]:
    """The area, cut into a defined table and what lies above, beside and below that."""
    rows, columns, number = area.rows, area.columns, area.region.numbers.__getitem__
    top, bottom = bisect_left(rows, table.top, key=number), bisect_right(rows, table.bottom, key=number)
    left, right = bisect_left(columns, table.left), bisect_right(columns, table.right)
    if area.defined or top == bottom or left == right:
        return [area]
    # Rows that were typed right under the table, and columns right beside it, belong to it for a person.
    while bottom < len(rows) and not (table.has_totals or area.follows_blank(bottom) or area.lone_text(bottom)):
        if not any(map(is_figure, area.texts(bottom)[left:right])):
            break
        bottom += 1
    beside = [area._replace(rows=rows[top:], columns=side) for side in (columns[:left], columns[right:]) if side]
    inside = _Area(area.region, rows[top:bottom], columns[left:right], table)
    return [area._replace(rows=rows[:top]), inside, inside._replace(rows=rows[bottom:], defined=None), *beside]


def _side_by_side(area: _Area) -> Iterator[_Area]:
    """The area, cut at each blank column that has another table to its right."""
    columns, start, head = area.columns, 0, area._replace(rows=area.rows[:SHOWN_ROWS])
    for slot in range(2, len(columns) - 1):
        if columns[slot] - columns[slot - 1] > 1 and slot - start > 1:
            sides = columns[start : min(slot, start + _COMPARED_COLUMNS)], columns[slot : slot + _COMPARED_COLUMNS]
            if _are_two_tables(*(head._replace(columns=side).trimmed() for side in sides)):
                yield area._replace(columns=columns[start:slot]).trimmed()
                start = slot
    yield area._replace(columns=columns[start:]).trimmed() if start else area


def _are_two_tables(left: _Area, right: _Area) -> bool:
    """Whether the right side starts with labels of its own, and has the same header or other rows."""
    if not (left.rows and right.rows):
        return False
    labels = [as_text(cell) for cell in right.column(right.columns[0]) if cell is not None][:SAMPLE_ROWS]
    if len(labels) < 2 or 2 * sum(parse_number(label) is not None for label in labels) >= len(labels):
        return False
    tops = range(min(len(left.rows), 2))
    headers = ((left.texts(at), left._replace(columns=right.columns).texts(at)) for at in tops)
    if any(all(own) and own == other[: len(own)] for own, other in headers) or not set(right.rows) <= set(left.rows):
        return True
    beside = [row for row in left.rows if right.rows[0] <= row <= right.rows[-1]]
    if right.rows[0] > left.rows[0] and 2 * len(beside) < len(left.rows):
        return True
    return len(left.rows) > len(right.rows) and len(beside) - len(right.rows) <= len(beside) // _NEAR


def _stacked(area: _Area) -> Iterator[_Area]:
    """The area, cut above each later header, and above that header's titles."""
    rows = [area.texts(at) for at in range(min(len(area.rows), SHOWN_ROWS))]
    starts, has_body, header = [0], False, None
    for at, row in enumerate(rows):
        if sum(map(bool, row)) < 2:
            continue
        top = at
        while top > starts[-1] and at - top < _NEAR and area.lone_text(top - 1):
            top -= 1
            if area.follows_blank(top):
                break
        is_apart = area.follows_blank(top) or area.follows_blank(at)
        if not has_body:
            header = header or row
            has_body = not _is_periods(row) and (any(map(is_figure, row)) or (at - starts[-1] > _NEAR and all(row)))
        elif (top < at and is_apart) if row == header else _is_later_header(rows, at, is_apart=is_apart or top < at):
            starts.append(top if area.follows_blank(top) or not area.follows_blank(at) else at)
            has_body, header = False, row
        elif top < at and area.follows_blank(top) and _is_list_of_pairs(rows[at : at + _NEAR], header or ()):
            starts.append(top)
            header = row
    for start, end in pairwise([*starts, len(area.rows)]):
        yield area._replace(rows=area.rows[start:end]).trimmed() if len(starts) > 1 else area


def _is_list_of_pairs(rows: Sequence[Sequence[str]], header: Sequence[str]) -> bool:
    """Whether each row is a label and one value, under a much wider header which then is not theirs."""
    is_wide = sum(map(bool, header)) >= _NEAR
    return is_wide and len(rows) == _NEAR and all(all(row[:2]) and not any(row[2:]) for row in rows)


def _is_periods(row: Sequence[str]) -> bool:
    """Whether the row has a run of years or dates, and no other figure."""
    if any(is_figure(text) and not _is_dated(text) for text in row):
        return False
    figures = list(filter(_is_dated, row))
    if len(figures) > 1 and all(map(is_year, figures)):
        return any(abs(int(a[:4]) - int(b[:4])) == 1 for a, b in pairwise(figures))
    return len(figures) > 2 and all(map(parse_date, figures))


def _is_dated(text: str) -> bool:
    return is_year(text) or bool(parse_date(text))


def _is_later_header(rows: Sequence[Sequence[str]], at: int, *, is_apart: bool) -> bool:
    """Whether a row among figures heads those below it. `is_apart`: a blank row or a title stands above it."""
    row, below = rows[at], rows[at + 1 : at + 1 + _NEAR]
    if _is_periods(row):
        slots = [slot for slot, text in enumerate(row) if _is_dated(text)]
        above, *lower = (all(_is_dated(other[slot]) for slot in slots) for other in (rows[at - 1], *below))
        is_record = above or (len(lower) > 1 and all(lower[1:]))
        return (is_apart or sum(map(is_year, row)) > 2) and bool(below) and not is_record
    if not is_apart or any(map(is_figure, row)):
        return False
    over = [text for text, *cells in zip(row, *below, strict=True) if any(map(is_figure, cells))]
    named = [text for text in over if text and not is_blank(text) and not re.match(r"(?i)#|tb[acd]$|\?", text)]
    is_lower_case = row[0][:1].isupper() and all(map(str.islower, named))  # as remarks are: "unknown"
    return 2 * len(named) > len(over) and not is_lower_case


def _draft(sheet: str, area: _Area, titles: list[str]) -> Draft:
    notes: list[str] = []
    if not area.defined:
        area = _without_margins(area, titles, notes)
    region, columns = area.region, area.columns
    sample = [area.texts(at) for at in range(min(len(area.rows), SAMPLE_ROWS))]
    if area.defined:
        height = int(area.defined.has_header and area.number(0) == area.defined.top)
    else:
        height = _header_rows(area, sample)
    first, last = column_letters(columns[0]), column_letters(columns[-1])
    address = f"{sheet}!{first}{area.number(0)}:{last}{area.number(-1)}"
    has_units = 0 < height < len(sample) - 1 and _is_units_row(sample[height], sample[height + 1])
    headings = _headings(area, sample[:height])
    if has_units:
        notes += [
            f'"{name}" is in {unit}'
            for name, unit in zip(headings, sample[height], strict=True)
            if unit and not is_blank(unit)
        ]
    body = _body(area, height + has_units)
    numbers = list(map(region.numbers.__getitem__, body.rows))
    addresses = [f"{sheet}!{first}{number}:{last}{number}" for number in numbers]
    draft = Draft(address, headings, list(map(body.column, columns)), addresses, notes=notes)
    _apply_merges(draft, body, numbers)
    draft.totals = _summing_rows(draft, body, numbers)
    draft.caption = next((text for text in reversed(titles) if not _is_subtitle(text)), titles[0] if titles else "")
    draft.notes[:0] = [text for text in titles if text != draft.caption or is_units(text)][-_MOST_LISTED:]
    draft.name = area.defined.name if area.defined else ""
    if region.lacks_results and any(str(cell).startswith(NOT_CALCULATED) for cells in draft.cells for cell in cells):
        cause = "some formulas were never calculated, so their values are missing from any sum"
        draft.doubts.append(Doubt("uncalculated", cause, "open and save the file in a spreadsheet program", address))
    if region.is_hidden:
        draft.notes.append("the table is hidden")
    if hidden := sorted(region.hidden_rows.intersection(numbers)):
        draft.notes.append(f"hidden rows are included: {_listed(list(map(str, hidden)))}")
    if hidden := sorted(region.hidden_columns.intersection(columns)):
        draft.notes.append(f"hidden columns are included: {_listed(list(map(column_letters, hidden)))}")
    top, bottom = area.number(0), area.number(-1)
    if unseen := sorted(
        (row, column) for row, column in region.unseen if top <= row <= bottom + 1 and column in columns
    ):
        draft.notes.append(f"{LEFT_OUT}: {_listed([f'{column_letters(column)}{row}' for row, column in unseen])}")
    return draft


def _is_subtitle(text: str) -> bool:
    return is_units(text) or is_note(text) or is_figure(text) or text.startswith("(")


def _listed(names: Sequence[str]) -> str:
    return first_of(names, _MOST_LISTED)


def _without_margins(area: _Area, titles: list[str], notes: list[str]) -> _Area:
    """The area without the titles at its top and the notes at its foot, which are added to those lists."""
    start, end = 0, len(area.rows)
    while start < min(end - 1, _MOST_TITLE_ROWS) and (text := area.lone_text(start)):
        if not area.texts(start)[0] and (len(area.columns) == 2 or _is_merged(area, start)):
            break  # it heads a column, or several
        titles.append(one_line(text))
        start += 1
    foot = end
    while foot - 1 > start and end - foot < _MOST_TITLE_ROWS and area.lone_text(foot - 1):
        foot -= 1
    keys = [area.texts(at)[0] for at in range(max(start + 1, foot - _NEAR), foot)]
    is_unlike = bool(keys) and all(map(is_figure, keys))
    for at in range(foot, end):
        if area.follows_blank(at) or is_note(area.lone_text(at)) or (is_unlike and area.texts(at)[0]):
            notes += [one_line(area.lone_text(below)) for below in range(at, end)]
            end = at
            break
    return area._replace(rows=area.rows[start:end]).trimmed() if end - start < len(area.rows) else area


def _is_merged(area: _Area, at: int) -> bool:
    return any((area.number(at), column) in area.region.merges for column in area.columns)


def _header_rows(area: _Area, sample: Sequence[Sequence[str]]) -> int:
    height = guess_header_rows(sample)
    first = next((at for at, row in enumerate(sample[:_NEAR]) if any(map(is_figure, row))), None)
    if (
        first is not None
        and _is_periods(sample[first])
        and _is_later_header([[""] * len(sample[0]), *sample[first:]], 1, is_apart=True)
    ):
        height = max(height, first + 1) if not first or not all(sample[0][1:]) else height
    if len(sample) == 1:
        return int(not any(map(is_figure, sample[0])) and len(sample[0]) > 2)
    # Under a heading that is merged over columns, or beside one that is merged over rows, the header goes on.
    while 0 < height < min(len(sample) - 1, _NEAR) and _is_merged(area, height - 1):
        if any(is_figure(text) and not is_period(text) for text in sample[height]) or area.lone_text(height):
            break
        height += 1
    return height


def _is_units_row(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the row under a header only gives the units of the figures below: "EUR", "(kg)", "%"."""
    units = [(text, under) for text, under in zip(row, below, strict=True) if text and not is_blank(text)]
    return bool(units) and all(
        is_figure(under) and (is_currency(text) or is_units(text) or re.fullmatch(r"[(\[]\D+[)\]]|%|[a-z/]{1,4}", text))
        for text, under in units
    )


def _headings(area: _Area, header: Sequence[Sequence[str]]) -> list[str]:
    """Each column's path. A heading stands over the columns that it is merged over, or else up to the next one."""
    levels = [list(row) for row in header]
    for at, row in enumerate(levels):
        is_merged = _is_merged(area, at)
        for slot in compress(count(), header[at]):
            reach = area.columns[slot] + area.region.merges.get((area.number(at), area.columns[slot]), (1, 1))[1]
            for right in range(slot + 1, len(row)):
                is_group = (
                    not is_merged and slot > 0 and any(lower[right] and lower[slot] for lower in header[at + 1 :])
                )
                is_parted = any(upper[right] for upper in header[:at])
                if row[right] or not (area.columns[right] < reach or (is_group and not is_parted)):
                    break
                row[right] = row[slot]
    return [path(row[slot] for row in levels) for slot in range(len(area.columns))]


def _body(area: _Area, height: int) -> _Area:
    """The rows under the header, without those that say it again."""
    body, repeats = area._replace(rows=area.rows[height:]), set[int]()
    for at in range(height):
        texts = area.texts(at)
        column = next(compress(area.columns, texts), area.columns[0])
        heading, cells = area.region.cells[column][area.rows[at]], body.column(column)
        if heading in cells:
            repeats.update(body.rows[i] for i, cell in enumerate(cells) if cell == heading and body.texts(i) == texts)
    return body._replace(rows=[row for row in body.rows if row not in repeats]) if repeats else body


def _apply_merges(draft: Draft, body: _Area, numbers: Sequence[int]) -> None:
    """Fills a label down the rows that it spans, and empties any other slot under a merged cell."""
    for (row, column), (down, across) in body.region.merges.items():
        top, left = bisect_left(numbers, row), bisect_left(body.columns, column)
        if row not in numbers[top : top + 1] or column not in body.columns[left : left + 1]:
            continue
        value, bottom = draft.cells[left][top], bisect_left(numbers, row + down)
        for slot in range(left, bisect_left(body.columns, column + across)):
            if set(draft.cells[slot][top:bottom]) - {None, value}:
                draft.notes.append("values that lie unseen under merged cells are left out")
            draft.cells[slot][top:bottom] = [None] * (bottom - top)
        filled = bottom - top if fills_down(as_text(value), left) else 1
        draft.cells[left][top : top + filled] = [value] * filled


def _summing_rows(draft: Draft, body: _Area, numbers: Sequence[int]) -> set[int]:
    """The rows in which formulas add up the rows above, and a defined table's totals row."""
    rows = set()
    if (table := body.defined) and table.has_totals and numbers and numbers[-1] == table.bottom:
        rows.add(len(numbers) - 1)
    sums = body.region.sums
    for row in {row for row, column in sums if column in body.columns} if numbers else ():
        if (at := bisect_left(numbers, row)) and row in numbers[at : at + 1]:
            figures = sum(type(column[at]) in (int, float) for column in draft.cells)
            if 3 * sum((row, column) in sums for column in body.columns) >= figures:
                rows.add(at)
    return rows
