"""The cells of a lattice. Its rules give rows and columns, and the text adds those that were not drawn."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from unabridged.readers.shared.pages.geometry import Rule
from unabridged.readers.shared.pages.tables import signs
from unabridged.readers.shared.pages.tables.columns import Columns, find_columns
from unabridged.readers.shared.pages.tables.draft import Draft, Slot, compacted
from unabridged.readers.shared.pages.tables.phrases import Phrase, Row, by_middle, rows_of, welded
from unabridged.readers.shared.pages.tables.records import holds_records, records
from unabridged.readers.shared.pages.tables.rules import SHORTEST, SNAP, Lattice

#: A ruled column holds several when this many of its lines, and this share of them, end in a figure set apart.
SUBCOLUMN_LINES, SUBCOLUMN_SHARE = 3, 0.5
#: With no more bands than this, one that has this many labelled lines is a body without rules.
FEW_BANDS, BODY_LINES = 3, 4
#: A first or last row that is one cell of this many words is a title or a note inside the frame.
TITLE_WORDS = 12
#: In points: how far a phrase may stick out of its cell.
OVERHANG = 2.0


class Walls:
    """The rules of one direction that lie inside a lattice, by position."""

    def __init__(self, rules: Iterable[Rule], low: float, high: float) -> None:
        self._rules: dict[float, list[Rule]] = defaultdict(list)
        for rule in rules:
            if low + SHORTEST < rule.at < high - SHORTEST:
                self._rules[rule.at].append(rule)
        self.places = sorted(self._rules)
        self.edges = [low, *self.places, high]

    def stands(self, place: float, across: float) -> bool:
        """A place that only the text gave counts as a wall."""
        rules = self._rules.get(place)
        return rules is None or any(rule.start <= across <= rule.end for rule in rules)

    def broken(self, low: float, high: float) -> set[float]:
        return {at for at, rules in self._rules.items() if rules[0].start > low + SNAP or rules[0].end < high - SNAP}


def ruled_draft(lattice: Lattice, phrases: Sequence[Phrase]) -> Draft | None:
    left, top, right, bottom = lattice.box
    down, across = Walls(lattice.upright, left, right), Walls(lattice.level, top, bottom)
    if not down.places:
        return None
    phrases = _parted(phrases, down)
    bands = {band: rows_of(group) for band, group in groupby(phrases, lambda p: bisect_left(across.places, p.middle))}
    places = sorted(down.places + _subcolumns([row for rows in bands.values() for row in rows], down.places))
    columns = Columns([(place - OVERHANG, place + OVERHANG) for place in places])
    edges = [left, *places, right]
    open_down, open_across = down.broken(top, bottom), across.broken(left, right)
    slots: list[Slot] = []
    above: dict[int, Slot] = {}
    row = 0
    for band in range(len(across.places) + 1):
        middle = (across.edges[band] + across.edges[band + 1]) / 2
        gaps = (
            {i for i, at in enumerate(places) if at in open_down and not down.stands(at, middle)}
            if open_down
            else set()
        )
        roof = across.edges[band]
        for number, record in enumerate(_records(bands.get(band, []), columns, len(bands), band == 0)):
            cells = _cells(record, row, columns, gaps)
            if roof in open_across and not number:
                roofless = {c for c in range(columns.count) if not across.stands(roof, (edges[c] + edges[c + 1]) / 2)}
                cells = _merged_upwards(cells, above, roofless, slots)
            else:
                slots += cells
            above = {cell.column: cell for cell in cells}
            row += 1
    slots = _without_titles([slot for slot in slots if slot.phrases], columns.count)
    if not slots:
        return None
    slots = compacted(slots)
    return Draft(slots, _header_rows(slots))


def _parted(phrases: Sequence[Phrase], down: Walls) -> list[Phrase]:
    """Cuts each phrase at the rules that run through it."""
    found, places = [], down.places
    for phrase in phrases:
        first, stop = bisect_right(places, phrase.left), bisect_left(places, phrase.right)
        if first >= stop:
            found.append(phrase)
            continue
        centres = [(start + end) / 2 for start, end in zip(phrase.line.starts, phrase.line.ends, strict=True)]
        cuts = {bisect_left(centres, at) for at in places[first:stop] if down.stands(at, phrase.middle)}
        found += phrase.parted(sorted(cuts - {0, len(centres)}))
    return found


def _subcolumns(rows: Sequence[Row], places: Sequence[float]) -> list[float]:
    lines: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        last = -1
        for phrase in row:
            if (column := bisect_left(places, (phrase.left + phrase.right) / 2)) == last:
                lines[column][-1].append(phrase)
            else:
                lines[last := column].append([phrase])
    found = []
    for pieces in lines.values():
        several = [line for piece in pieces if len(piece) > 1 and len(line := welded(piece)) > 1]
        if sum(line[-1].is_figure for line in several) >= max(SUBCOLUMN_LINES, SUBCOLUMN_SHARE * len(pieces)):
            found += [(start + end) / 2 for start, end in find_columns(several).gutters]
    return found


def _records(rows: list[Row], columns: Columns, bands: int, first: bool) -> list[list[Row]]:
    if len(rows) < 2:
        return [rows]
    labelled = sum(len(row) > 1 and columns.of(row[0]) == 0 for row in rows)
    body = bands <= FEW_BANDS and labelled >= BODY_LINES and (bands == 1 or not first)
    if body or (labelled > 1 and holds_records(rows, columns) and (labelled > 2 or not first)):
        return records(rows, columns)
    if first and len(rows[0]) < len(rows[-1]) and _heads_groups(rows[0], rows[-1], columns):
        return [rows[:1], rows[1:]]
    return [rows]


def _heads_groups(upper: Row, lower: Row, columns: Columns) -> bool:
    """Whether some heading stands over two columns that have headings of their own."""
    starts = {columns.of(phrase) for phrase in lower}
    return any(a < b and a in starts and b in starts for a, b in (columns.reach(p.left, p.right) for p in upper))


def _cells(record: Sequence[Row], row: int, columns: Columns, gaps: set[int]) -> list[Slot]:
    """A slot for every column, but for those under a span. `gaps` are the gutters that have no rule here."""
    slots = [Slot(row, column, []) for column in range(columns.count)]
    crossed: set[int] = set()
    for line in record:
        for phrase in line:
            first, last = columns.reach(phrase.left, phrase.right)
            slots[first].phrases.append(phrase)
            if first < last and gaps:
                crossed.update(gaps.intersection(range(first, last)))
    if not gaps:
        return slots
    cells = slots[:1]
    for slot in slots[1:]:
        cell, gutter = cells[-1], slot.column - 1
        lone_figure = len(slot.phrases) == 1 and row > 1 and slot.phrases[0].is_figure
        if gutter in crossed or (gutter in gaps and not (cell.phrases and slot.phrases) and not lone_figure):
            cell.phrases += slot.phrases
            cell.column_span += 1
        else:
            cells.append(slot)
    return cells


def _merged_upwards(cells: list[Slot], above: dict[int, Slot], roofless: set[int], slots: list[Slot]) -> list[Slot]:
    """A cell with no rule over it is part of the one above, unless each is plainly a row's own."""
    merged = []
    own_row = any(cell.phrases and cell.column not in roofless for cell in cells)
    for cell in cells:
        upper = above.get(cell.column)
        if upper and cell.column in roofless and upper.column_span == cell.column_span:
            if not (upper.phrases and cell.phrases and _are_two(upper, cell, own_row)):
                upper.phrases += cell.phrases
                upper.row_span += 1
                merged.append(upper)
                continue
        slots.append(cell)
        merged.append(cell)
    return merged


def _are_two(upper: Slot, lower: Slot, own_row: bool) -> bool:
    last, first = max(upper.phrases, key=by_middle), lower.phrases[0]
    if last.is_figure and first.is_figure:
        return True
    return own_row and upper.row > 0 and upper.row_span == 1 and first.text[0].isupper() and last.text[0].isupper()


def _without_titles(slots: list[Slot], width: int) -> list[Slot]:
    """A frame may hold the caption and the notes as well."""

    def is_outside(slot: Slot, neighbour: Slot) -> bool:
        if slot.row == neighbour.row or slot.column_span < width - 1 or slot.column_span == 1:
            return False
        text = " ".join(phrase.text for phrase in slot.phrases)
        return bool(signs.opens_caption(text) or signs.opens_note(text)) or text.count(" ") >= TITLE_WORDS

    first, last = 0, len(slots) - 1
    while first < last and is_outside(slots[first], slots[first + 1]):
        first += 1
    while first < last and is_outside(slots[last], slots[last - 1]):
        last -= 1
    return slots[first : last + 1]


def _header_rows(slots: Sequence[Slot]) -> int:
    """The first row, the rows that its cells reach into, and the row under headings of groups of columns."""
    count = 1
    for slot in slots:
        if slot.row >= count:
            break
        count = max(count, slot.row + slot.row_span, slot.row + 1 + (slot.column_span > 1 and slot.row == 0))
    return count if count <= slots[-1].row else 1
