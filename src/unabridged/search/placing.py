"""From an offset in a folded text to a match: its address, its snippet and its surroundings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unabridged.addresses import cell_address
from unabridged.search.excerpts import row_line, signed, snippet
from unabridged.search.folding import CELL, ROW, unfold
from unabridged.search.lane import Lane
from unabridged.search.passages import Prose, Rows, Scope, Stretch
from unabridged.search.query import Query
from unabridged.search.results import Match

#: A window that starts at a row may end before a cell that lies further into it than this.
_REACH_CHARS = 3000
_CHARS_BETWEEN_CELLS = len(" | ")


class _Spot(NamedTuple):
    address: str
    text: str
    start: int
    end: int
    stretches: Iterable[Stretch]
    header: str = ""
    row: str = ""


def is_news(lane: Lane, start: int, end: int, query: Query) -> bool:
    """Whether a match in a second reading is one that the first reading lacks."""
    number = lane.number_at(start)
    passage = lane.passage(number)
    if not isinstance(passage, Prose) or not passage.stretches:
        return isinstance(passage, Rows) or not query.is_in(passage.first_reading)
    start, end = unfold(lane.text(number), start - lane.start(number), end - lane.start(number), query.keep_case)
    return bool(_role_at(passage.stretches, start, end))


def match_at(lane: Lane, start: int, end: int, query: Query, scopes: Sequence[Scope]) -> Match:
    while start < end - 1 and lane.folded[start] in (ROW, CELL, "\n"):  # an expression may start on a boundary
        start += 1
    number = lane.number_at(start)
    passage = lane.passage(number)
    if isinstance(passage, Rows):
        spot = _in_rows(lane, number, passage, start, end, query.keep_case)
    else:
        spot = _in_prose(lane, number, passage, start, end, query.keep_case)
    role, scope = _role_at(spot.stretches, spot.start, spot.end) or passage.role, scopes[passage.scope]
    shown = snippet(*signed(spot.text, spot.stretches, spot.start, spot.end))
    place = scope.headings, scope.page_label
    return Match(spot.address, *shown, *place, role, passage.ocr, spot.header, spot.row, scope.doubt)


def _role_at(stretches: Iterable[Stretch], start: int, end: int) -> str:
    return next((role for first, last, role in stretches if first < end and last > start), "")


def _in_prose(lane: Lane, number: int, prose: Prose, start: int, end: int, keep_case: bool) -> _Spot:
    last = lane.number_at(end - 1)
    text = "".join(map(lane.text, range(number, min(last, number + 2) + 1)))
    start, end = unfold(text, start - lane.start(number), end - lane.start(number), keep_case)
    if not prose.line:
        return _Spot(prose.address, text, start, end, prose.stretches)
    line = prose.line + text.count("\n", 0, start)
    left, right = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    return _Spot(f"{prose.address}L{line}", text[left : None if right < 0 else right], start - left, end - left, ())


def _in_rows(lane: Lane, number: int, rows: Rows, start: int, end: int, keep_case: bool) -> _Spot:
    folded, first = lane.folded, lane.start(number)
    index = folded.count(ROW, first, start + 1) - 1
    row_start = folded.rfind(ROW, first, start + 1)
    column = folded.count(CELL, row_start, start)
    cell_start = max(row_start, folded.rfind(CELL, row_start, start)) + 1
    cell_start += cell_start < start and folded[cell_start] in " \n"
    cells = lane.text(number).split(ROW)[index + 1].split(CELL)
    in_row: defaultdict[int, list[Stretch]] = defaultdict(list)
    for row, cell, stretch in rows.stretches:
        if row == index:
            in_row[cell].append(stretch)
    line = row_line([signed(text, in_row[at])[0] for at, text in enumerate(cells)] if in_row else cells, column)
    stretches = in_row[column]
    row = rows.numbers[index]
    if rows.columns:
        address = cell_address(rows.address, row, rows.columns[column])
        if row <= rows.shared_rows or start - row_start + column * _CHARS_BETWEEN_CELLS > _REACH_CHARS:
            address += ":" + address.rpartition("!")[2]
        if row in rows.hidden_rows or rows.columns[column] in rows.hidden_columns:
            stretches.append((0, len(cells[column]), "hidden"))
    else:
        address = f"{rows.address}:{row}" if row else rows.address
    start, end = unfold(cells[column], max(start - cell_start, 0), end - cell_start, keep_case)
    header = row_line(rows.header, column)
    if len(cells) == 1 and header == line:  # a title, or a remark
        header = line = ""
    return _Spot(address, cells[column], start, end, stretches, header, line)
