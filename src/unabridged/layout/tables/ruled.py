"""Finds the cells of a fully ruled table. Its lattice gives rows and columns, and the text adds those not drawn."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate
from unabridged.layout.tables.finishing import finished
from unabridged.layout.tables.grid import LEADING, Columns, find_columns, holds_records, is_full, records
from unabridged.layout.tables.phrases import Phrase, PhraseRow, by_middle, joined_close, rows_of
from unabridged.layout.tables.rules import SHORTEST, SNAP, Lattice
from unabridged.tables import amounts

#: A ruled column holds several when this many of its lines, and this share of them, end in a figure set apart.
SUBCOLUMN_LINES, SUBCOLUMN_SHARE = 3, 0.5
#: Or when this share of them have words set apart.
SUBCOLUMN_WORDS = 0.7
#: With no more bands than this, one that has this many labelled lines is a body without rules.
FEW_BANDS, BODY_LINES = 3, 4
#: Headings of groups of columns are looked for in this many bands, and in a band of at most this many lines.
HEADER_BANDS, HEADER_LINES = 2, 4
#: In a body without figures, the least share of rows whose cells start on one baseline, within this many points.
LEVEL_ROWS, LEVEL = 0.75, 1.5
#: A frame without inner columns is a table when it has this many rows, of at most this many lines each.
LISTED_ROWS, LISTED_LINES = 4, 2
#: In points: how far a phrase may stick out of its cell, and how far from its sides text usually wraps.
OVERHANG, PADDING = 2.0, 6.0


class InnerRules:
    """The rules of one direction that lie inside a lattice, by position."""

    def __init__(self, rules: Iterable[Rule], low: float, high: float) -> None:
        self._rules: dict[float, list[Rule]] = defaultdict(list)
        for rule in rules:
            if low + SHORTEST < rule.at < high - SHORTEST:
                self._rules[rule.at].append(rule)
        self.places = sorted(self._rules)
        self.edges = [low, *self.places, high]

    def is_drawn(self, place: float, point: float) -> bool:
        """Whether the rule at `place` is drawn at `point`. One that only the text implies always is."""
        if place not in self._rules:
            return True
        for rule in self._rules[place]:  # noqa: SIM110 (asked for each cell, and `any` takes three times as long)
            if rule.start <= point <= rule.end:
                return True
        return False

    def broken(self, low: float, high: float) -> set[float]:
        return {at for at, rules in self._rules.items() if rules[0].start > low + SNAP or rules[0].end < high - SNAP}


class _Frame:
    """The rules of a lattice, with the columns that only its text shows."""

    def __init__(self, vertical: InnerRules, horizontal: InnerRules, unruled: Sequence[float]) -> None:
        self._vertical, self._horizontal, self._unruled = vertical, horizontal, unruled
        self._places = sorted([*vertical.places, *unruled])
        self.sides = [vertical.edges[0], *self._places, vertical.edges[-1]]
        self._broken_vertical = vertical.broken(horizontal.edges[0], horizontal.edges[-1])
        self._broken_horizontal = horizontal.broken(vertical.edges[0], vertical.edges[-1])
        self.columns = Columns([(place - OVERHANG, place + OVERHANG) for place in self._places])

    def gaps(self, height: float, *, heading: bool = False) -> set[int]:
        """The gutters that a cell may span at this height."""
        if not self._broken_vertical and not heading:
            return set()
        open_here = {at for at in self._broken_vertical if not self._vertical.is_drawn(at, height)}
        return {bisect_left(self._places, at) for at in (open_here.union(self._unruled) if heading else open_here)}

    def open_above(self, band: int) -> set[int]:
        """The columns that have no rule over this band."""
        top_edge = self._horizontal.edges[band]
        if top_edge not in self._broken_horizontal:
            return set()
        sides = pairwise(self.sides)
        return {column for column, (a, b) in enumerate(sides) if not self._horizontal.is_drawn(top_edge, (a + b) / 2)}


def ruled_candidate(lattice: Lattice, phrases: Sequence[Phrase]) -> TableCandidate | None:
    """The table that a lattice makes of the phrases in it, if any."""
    left, top, right, bottom = lattice.box
    vertical, horizontal = InnerRules(lattice.vertical, left, right), InnerRules(lattice.horizontal, top, bottom)
    if not vertical.places:
        return (
            _one_column(lattice, _bands(phrases, horizontal.places))
            if len(horizontal.places) >= LISTED_ROWS - 1
            else None
        )
    phrases = cut_at(phrases, vertical)
    bands = _bands(phrases, horizontal.places)
    frame = _Frame(vertical, horizontal, _subcolumns([row for rows in bands.values() for row in rows], vertical.places))
    slots: list[Slot] = []
    above: list[Slot] = []
    row = 0
    for band, (top_edge, bottom_edge) in enumerate(pairwise(horizontal.edges)):
        rows = bands.get(band, [])
        grouped = band < HEADER_BANDS and _heads_groups(rows, frame)
        found = [rows[:1], rows[1:]] if grouped else _records(rows, frame.columns, len(bands), band == 0)
        found = _with_wrapped_labels(found, frame.sides[1]) if len(found) > 1 and not grouped else found
        for number, record in enumerate(found):
            height = record[-1][0].middle if len(found) > 1 else (top_edge + bottom_edge) / 2
            cells = _cells(record, row, frame.columns, frame.gaps(height, heading=grouped and not number), above)
            if not number and (open_above := frame.open_above(band)):
                above = _merged_upwards(cells, above, open_above)
                slots += [cell for cell in above if cell.row == row]
            else:
                slots += (above := cells)
            row += 1
    slots = [slot for slot in slots if slot.phrases]
    for slot in slots:
        if len(slot.phrases) > 1:
            slot.room = frame.sides[slot.column + slot.column_span] - frame.sides[slot.column] - 2 * PADDING
    return finished(slots) if slots else None


def _one_column(lattice: Lattice, bands: Mapping[int, list[PhraseRow]]) -> TableCandidate | None:
    """The table that a frame of short rows under a bold heading makes. Framed paragraphs make none."""
    if len(bands) < LISTED_ROWS or len({rule.at for rule in lattice.vertical}) < 2:
        return None
    if any(len(rows) > LISTED_LINES or any(len(joined_close(row)) > 1 for row in rows) for rows in bands.values()):
        return None
    slots = [Slot(at, 0, [phrase for row in rows for phrase in row]) for at, rows in enumerate(bands.values())]
    if any(slot.text[0].islower() for slot in slots):  # the lines of one text
        return None
    bold = [all(style.bold for phrase in slot.phrases for style in phrase.line.styles) for slot in slots]
    return TableCandidate(slots, 1) if bold[0] and not any(bold[1:]) else None


def cut_at(phrases: Sequence[Phrase], vertical: InnerRules) -> list[Phrase]:
    """Cuts each phrase at the rules that run through it."""
    found, places = [], vertical.places
    for phrase in phrases:
        first, stop = bisect_right(places, phrase.left), bisect_left(places, phrase.right)
        if first >= stop:
            found.append(phrase)
            continue
        starts, ends = phrase.source.starts, phrase.source.ends
        centres = [(starts[word] + ends[word]) / 2 for word in range(phrase.first, phrase.stop)]
        cuts = {bisect_left(centres, at) for at in places[first:stop] if vertical.is_drawn(at, phrase.middle)}
        found += phrase.parted(sorted(cuts - {0, len(centres)}))
    return found


def _bands(phrases: Sequence[Phrase], places: Sequence[float]) -> dict[int, list[PhraseRow]]:
    """The rows of each band between horizontal rules that holds any."""
    middles = [phrase.middle for phrase in phrases]
    cuts = [0, *[bisect_right(middles, place) for place in places], len(phrases)]
    return {band: rows_of(phrases[start:stop]) for band, (start, stop) in enumerate(pairwise(cuts)) if start < stop}


def _subcolumns(rows: Sequence[PhraseRow], places: Sequence[float]) -> list[float]:
    lines: dict[int, list[PhraseRow]] = defaultdict(list)
    for row in rows:
        last = -1
        for phrase in row:
            if (column := bisect_left(places, (phrase.left + phrase.right) / 2)) == last:
                lines[column][-1].append(phrase)
            else:
                lines[last := column].append([phrase])
    found = []
    for pieces in lines.values():
        several = [line for piece in pieces if len(piece) > 1 and len(line := joined_close(piece)) > 1]
        if len(several) < SUBCOLUMN_LINES:
            continue
        figures = sum(line[-1].is_figure for line in several)
        words = sum(not patterns.is_marker(line[0].text) and line[-1].text[0].isupper() for line in several)
        if figures >= max(SUBCOLUMN_LINES, SUBCOLUMN_SHARE * len(pieces)) or words > max(
            SUBCOLUMN_LINES, SUBCOLUMN_WORDS * len(pieces)
        ):
            found += [(start + end) / 2 for start, end in find_columns(several).gutters]
    return found


def _records(rows: list[PhraseRow], columns: Columns, bands: int, first: bool) -> list[list[PhraseRow]]:
    """The lines of a band, as one row of the table or as several."""
    several = [row for row in rows if len(row) > 1]
    if len(several) < (3 if first else 2):
        return [rows]
    # Two lines of numbers that are no amounts, such as dates or telephone numbers, are of one record.
    has_figures = len(several) > 2 or all(any(amounts.is_amount(p.text) for p in row[1:]) for row in several)
    if has_figures and holds_records(rows, columns):
        return records(rows, columns)
    if bands > FEW_BANDS or (first and bands > 1):
        return [rows]
    labelled = sum(columns.of(row[0]) == 0 for row in several)
    is_filled = all(len(row) == columns.count and not any(p.text[0].islower() for p in row) for row in rows)
    if labelled < BODY_LINES - is_filled:
        return [rows]
    found = records(rows, columns)
    return found if _are_level(found) or any(row[-1].is_figure for row in several) else [rows]


def _with_wrapped_labels(found: list[list[PhraseRow]], side: float) -> list[list[PhraseRow]]:
    """The records, with each that is only the rest of a label joined to the one before. Labels end at `side`."""
    kept = found[:1]
    for record in found[1:]:
        above, below = kept[-1][-1][0], record[0][0]
        is_label = all(len(line) == 1 and line[0].right < side for line in record) and above.right < side
        is_alike = above.is_bold == below.is_bold and below.middle - above.middle < LEADING * below.size
        heads_section = below.left < above.left - OVERHANG or record[-1][0].text.endswith(":")
        if is_label and is_alike and not heads_section and is_full(above, below, side - PADDING - above.left):
            kept[-1] = kept[-1] + record
        else:
            kept.append(record)
    return kept


def _are_level(found: Sequence[Sequence[PhraseRow]]) -> bool:
    """Whether the records run across the columns. If not, each column is one cell with a list of its own."""
    lines = [next((line for line in record if len(line) > 1), None) for record in found]
    level = [line for line in lines if line and abs(line[0].middle - line[-1].middle) <= LEVEL]
    is_listed = all(line[0].words[0] in patterns.BULLETS for line in level)
    return len(level) >= LEVEL_ROWS * len(found) and not is_listed


def _heads_groups(rows: Sequence[PhraseRow], frame: _Frame) -> bool:
    """Whether a heading in the first line stands over columns that have headings of their own in the last."""
    if not 1 < len(rows) <= HEADER_LINES:
        return False
    gaps = frame.gaps(rows[0][0].middle, heading=True)
    upper, lower = ([frame.columns.of(phrase) for phrase in row] for row in (rows[0], rows[-1]))
    if sum(map(bool, upper)) >= sum(map(bool, lower)):  # a label in the first column may stand on either line
        return False
    parting = gaps.intersection(lower).intersection(column - 1 for column in lower)
    return any((gap in upper) != (gap + 1 in upper) for gap in parting if gap)


def _cells(
    record: Sequence[PhraseRow], row: int, columns: Columns, gaps: set[int], above: Sequence[Slot]
) -> list[Slot]:
    """A slot for every column, but for those under a span. `gaps` are the gutters that have no rule here.

    A lone figure keeps to its own column, as a total does, unless the cell above it spans the same columns.
    """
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
    spans = {(cell.column, cell.column + cell.column_span - 1) for cell in above if cell.phrases and cell.column}
    for slot in slots[1:]:
        cell, gutter = cells[-1], slot.column - 1
        lone_figure = len(slot.phrases) == 1 and row > 1 and slot.phrases[0].is_figure
        lone_figure = lone_figure and (cell.column, slot.column) not in spans
        if gutter in crossed or (gutter in gaps and not (cell.phrases and slot.phrases) and not lone_figure):
            cell.phrases += slot.phrases
            cell.column_span += 1
        else:
            cells.append(slot)
    return cells


def _merged_upwards(cells: Sequence[Slot], above: Sequence[Slot], open_above: set[int]) -> list[Slot]:
    """The cells, with each that has no rule over it merged into the one above, unless the two are plainly separate."""
    uppers = {(cell.column, cell.column_span): cell for cell in above if cell.column in open_above}
    own_row = any(cell.phrases and cell.column not in open_above for cell in cells)
    merged = []
    for cell in cells:
        upper = uppers.get((cell.column, cell.column_span))
        if upper is None or (upper.phrases and cell.phrases and _are_two(upper, cell, own_row)):
            merged.append(cell)
        else:
            upper.phrases += cell.phrases
            upper.row_span += 1
            merged.append(upper)
    return merged


def _are_two(upper: Slot, lower: Slot, own_row: bool) -> bool:
    last, first = max(upper.phrases, key=by_middle), lower.phrases[0]
    if last.is_figure and first.is_figure:
        return True
    return own_row and upper.row > 0 and upper.row_span == 1 and first.text[0].isupper() and last.text[0].isupper()
