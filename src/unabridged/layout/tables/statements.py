"""Finds tables of amounts, such as financial statements, by starting from their rows of amounts.

Rules and shading in such a table mark sums and guide the eye, and say little about where it starts or ends. So the
body comes first and alone gives the columns, and the lines above it that stand over those columns are its header.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from unabridged.layout.geometry import Rule
from unabridged.layout.tables import patterns
from unabridged.layout.tables.bodies import (
    BREAK,
    LARGER,
    MOST_LABEL_LINES,
    PROSE_WORDS,
    SET_APART,
    bodies,
    has_amounts,
    names_periods,
)
from unabridged.layout.tables.candidate import Slot, TableCandidate, compacted
from unabridged.layout.tables.grid import INTERLEAVED, LEADING, Columns, cells_of, find_columns, runs_on
from unabridged.layout.tables.header import (
    HOLE,
    LONE_COLUMN,
    header_slots,
    headings_start,
    is_aligned,
    rule_under,
    underlines,
)
from unabridged.layout.tables.phrases import Phrase, PhraseRow, distance, is_amount, is_aside, is_caption
from unabridged.layout.tables.records import RowFinder, are_ruled_apart
from unabridged.layout.tables.rules import between
from unabridged.tables import amounts

# Distances between the middles of two lines, in ems.
HEADER_GAP = 3.6  # the most between a header and its body
HEADER_STEP = 2.7  # the most within a header
MOST_HEADER_LINES = 14
#: In ems: how far a heading or a row of words may stick out of the columns of amounts.
MARGIN = 3.0
#: The least share of a body's cells, beside its labels, that are figures.
NUMERIC = 0.5
#: Where more than this share of the rows have running text beside their labels, it is a table of text.
WORDY = 0.15
#: So many numbers that count up by one are the headings of columns.
COUNTING = 3
#: A period that heads a column has no more words than this on one line.
PERIOD_WORDS = 3


class PageRules(NamedTuple):
    """A page's horizontal rules, sorted."""

    edges: Sequence[Rule]  # strokes and the edges of shading, joined
    strokes: Sequence[Rule]  # in the pieces in which they are drawn


def statements(rows: Sequence[PhraseRow], rules: PageRules, last: Phrase) -> Iterator[TableCandidate]:
    """The tables of amounts among some of a page's lines, from the top. `last` is the page's lowest phrase."""
    floor = 0
    before: TableCandidate | None = None
    for first, stop in bodies(rows):
        above = rows[max(floor, first - MOST_HEADER_LINES - MOST_LABEL_LINES) : first]
        candidate = _statement(above, rows[first:stop], rows[stop : stop + MOST_LABEL_LINES], rules)
        if candidate:
            if before and above and above[0][0].numbers[0] in candidate.numbers:
                candidate.borrow_groups(before)
            while stop < len(rows) and rows[stop][0].numbers[0] in candidate.numbers:
                stop += 1
            yield candidate
        floor, before = stop, candidate
    rest = rows[max(floor, len(rows) - MOST_HEADER_LINES) :]
    if rest and last.middle - rest[-1][0].middle < last.size and (stranded := _stranded_header(rest, rules)):
        yield stranded


def _stranded_header(lines: Sequence[PhraseRow], rules: PageRules) -> TableCandidate | None:
    """The header that a page ends with, where its body is on the next: ruled headings of periods."""
    at = next((at for at in reversed(range(len(lines))[-2:]) if names_periods(lines[at])), None)
    if at is None or (at + 1 < len(lines) and len(lines[-1]) > 1):
        return None
    line = lines[at]
    size, first = line[0].size, int(not patterns.has_year(line[0].text) or len(line[0].words) > PERIOD_WORDS)
    if not rule_under(line[-1], rules.edges):
        return None
    labels_end = line[0].right if first else line[0].left - LONE_COLUMN * size
    columns = Columns([(labels_end, line[first].left), *((a.right, b.left) for a, b in pairwise(line[first:]))])
    frame = _Frame(columns, [line], rules, lines[0][0].middle)
    header, _ = frame.above(lines[: at + 1], line)
    if not header:
        return None
    strokes = between(rules.strokes, header[0][0].middle, line[0].middle + LEADING * size)
    slots = header_slots(header, columns, line[-1].right, strokes)
    return TableCandidate(slots, slots[-1].row + 1)


def _statement(
    above: Sequence[PhraseRow], body: Sequence[PhraseRow], below: Sequence[PhraseRow], rules: PageRules
) -> TableCandidate | None:
    """The table of a body, with what it takes of the lines around it. None if it is no table of amounts."""
    heading_lines = _headings_of_figures(body, rules.edges)
    heading_lines += len(list(takewhile(lambda line: not has_amounts(line), body[heading_lines:])))
    above, body = [*above, *body[:heading_lines]], body[heading_lines:]
    if not _is_numeric(body):
        return None
    data = _without_long_labels(_with_labels(above[-1:], body))
    columns = find_columns(data, above[-MOST_HEADER_LINES:])
    if columns.count < 2 or _has_margin_text(columns, body, data, rules.edges):
        return None
    frame = _Frame(columns, body, rules, (above or body)[0][0].middle)
    header, labels = frame.above(above, body[0])
    if frame.is_in_text_table(header, labels) or not frame.is_enough(header, above, data):
        return None
    if header and (
        better := _with_empty_columns(columns, data, max(reversed(header), key=len))
        or _without_note_columns(columns, data, header)
    ):
        frame = _Frame(better, body, rules, header[0][0].middle, max(line[-1].right for line in header))
    header, sections = frame.without_first_section(header, body)
    return frame.candidate(header, [*sections, *labels, *body], frame.below(below, body[-1]))


def _is_numeric(body: Sequence[PhraseRow]) -> bool:
    """Whether a body is mostly figures beside its labels, with little running text."""
    data = list(filter(has_amounts, body))
    cells = [phrase for row in body for phrase in row[1:]]
    wordy = {at for at, row in enumerate(data) for phrase in row[1:] if len(phrase.words) >= PROSE_WORDS}
    is_figures = len([phrase for phrase in cells if phrase.is_figure]) >= NUMERIC * len(cells)
    return bool(data) and is_figures and len(wordy) <= WORDY * len(data)


def _has_margin_text(
    columns: Columns, body: Sequence[PhraseRow], data: Sequence[PhraseRow], edges: Sequence[Rule]
) -> bool:
    """Whether the first column is text beside the table: all rules start after it, or some and it is a caption."""
    is_second_numeric = all(phrase.is_figure for row in data for phrase in row[1:2])
    if is_second_numeric or all(row[0].left < columns.starts[0] for row in data):
        return False
    reach = HEADER_GAP * data[0][0].size
    starts = [rule.start for rule in between(edges, data[0][0].middle - reach, data[-1][0].middle + reach)]
    clear = sum(columns.starts[0] < start < columns.ends[0] + reach / 2 for start in starts)
    return clear > 1 and (clear == len(starts) or any(patterns.opens_label(row[0].text) for row in body))


def _with_labels(before: Sequence[PhraseRow], body: Sequence[PhraseRow]) -> list[PhraseRow]:
    """The lines of amounts, each with its label if that is set on the line above."""
    found = []
    for above, line in pairwise([*(before or body[:1]), *body]):
        if has_amounts(line):
            is_label = len(above) == 1 and above[0].right < line[0].left and distance(above, line) < LEADING
            found.append([*above, *line] if is_label and line[0].is_amount and not above[0].is_amount else line)
    return found


def _without_long_labels(data: Sequence[PhraseRow]) -> list[PhraseRow]:
    """The lines, without the labels that run on under the first amounts of others, and would hide their columns."""
    start = min(row[1].left for row in data)
    if not any(row[0].right < start for row in data):
        return list(data)
    return [row[1:] if row[0].left < start < row[0].right and not row[0].is_figure else row for row in data]


def _without_note_columns(columns: Columns, data: Sequence[PhraseRow], header: Sequence[PhraseRow]) -> Columns | None:
    """The columns, less those with no heading and only marks of notes, such as "(1)"; None if there are none."""
    cells = [phrase for row in data for phrase in row]
    marked = {columns.of(phrase) for phrase in cells if phrase.text[0] in "(*" and amounts.is_note_mark(phrase.text)}
    if marked:
        marked -= {columns.of(phrase) for phrase in cells if not amounts.is_note_mark(phrase.text)}
        marked -= {columns.of(phrase) for line in header for phrase in line}
    size = cells[-1].size
    kept = [
        (a, b) for column, (a, b) in enumerate(columns.gutters, 1) if column not in marked or b - a > SET_APART * size
    ]
    return Columns(kept) if 0 < len(kept) < len(columns.gutters) else None


def _with_empty_columns(columns: Columns, data: Sequence[PhraseRow], headings: PhraseRow) -> Columns | None:
    """The columns with those that have a heading and no amounts; None if there are none."""
    if len(headings) < columns.count:
        return None
    steps = [after.right - before.right for before, after in pairwise(headings[:3])]
    is_in_step = len(steps) > 1 and abs(steps[0] - steps[1]) < headings[0].size
    stub = data[0][:1] if is_in_step and headings[0].left > columns.starts[0] + headings[0].size else []
    finer = find_columns([*data, [*stub, *headings]])
    return finer if finer.count > columns.count and len(set(map(finer.of, headings))) == len(headings) else None


def _headings_of_figures(body: Sequence[PhraseRow], edges: Sequence[Rule]) -> int:
    """How many of a body's first lines are headings, though they have figures."""
    first = body[0]
    second = next(filter(has_amounts, body[1:]), None)
    if second is None or any(phrase.text[0] in patterns.CURRENCIES and phrase.is_figure for phrase in first):
        return 0
    numbers = [int(phrase.text) for phrase in first if phrase.text.isdecimal()]
    if len(numbers) >= COUNTING and all(a + 1 == b for a, b in pairwise(numbers)):
        return 1
    if (
        len(first) > COUNTING
        and all(amounts.is_note_mark(phrase.text) for phrase in first[1:])
        and first[1].text == "(1)"
    ):
        return 1
    words = [p for p in first if not p.is_amount and any(q.is_amount and q.overlaps(p) for q in second[1:])]
    if len(words) > 1 and (are_ruled_apart(first[0], second[0], edges) or first[-1].is_bold > second[-1].is_bold):
        return 1
    if len(body[1]) == 1 and distance(first, body[1]) < INTERLEAVED:  # amounts centred beside a label
        return 0
    labelled = (has_amounts(row) and not row[0].is_amount and row[0].right < first[0].left for row in body)
    stop = next((index for index, is_labelled in enumerate(labelled) if is_labelled), 0)
    if not 0 < stop <= MOST_LABEL_LINES or not first[0].is_amount:
        return 0
    return 1 + max(index for index in range(stop) if len(body[index]) > 1)


class _Frame:
    """The columns of a body, which tell what the lines around it are."""

    def __init__(
        self, columns: Columns, body: Sequence[PhraseRow], rules: PageRules, top: float, right: float = 0
    ) -> None:
        data = list(filter(has_amounts, body)) or body
        self._columns, self._edges, self._first = columns, rules.edges, data[0]
        self._left, self._right = (
            min(columns.starts[0], *[row[0].left for row in body]),
            max(right, *[row[-1].right for row in data]),
        )
        self._size = data[0][-1].size
        self._start = headings_start(columns, self._right, self._size)
        self._strokes = between(rules.strokes, top, data[0][0].middle)
        self._underlines = underlines(self._strokes, HOLE)
        self._rows = RowFinder(body, columns, self._start, rules.edges)

    def candidate(
        self, header: Sequence[PhraseRow], body: Sequence[PhraseRow], tail: Sequence[PhraseRow]
    ) -> TableCandidate:
        """The table, without the labels at its ends that turn out to be no part of a row."""
        slots = header_slots(header, self._columns, self._right, self._strokes) if header else []
        header_rows = slots[-1].row + 1 if slots else 0
        records = self._rows.records([self._in_columns(line) for line in (*body, *tail)])
        while all(map(self.is_label, records[-1])) and len(records) > 1:
            del records[-1]
        if not header:
            labels = len(list(takewhile(lambda record: all(map(self.is_label, record)), records[:-1])))
            texts = [at for at in range(labels) if self._is_text_above(records[at], records[at + 1][0])]
            del records[: max(texts, default=-1) + 1]
        for number, record in enumerate(records, header_rows):
            cells = cells_of(record, number, self._columns)
            if len(cells) == 1 and (self.is_label(record[0]) or self._is_centred_label(record[0])):
                cells = [Slot(number, 0, cells[0].phrases)]
            slots += cells
        return TableCandidate(compacted(slots), header_rows)

    def _in_columns(self, line: PhraseRow) -> PhraseRow:
        return line if len(line) == 1 and self.is_label(line) else self._columns.parted(line)

    def is_label(self, line: PhraseRow) -> bool:
        """Whether a line has only a label, or a part of one."""
        return line[-1].centre < self._start or (len(line) == 1 and line[0].left < (self._left + self._start) / 2)

    def _is_centred_label(self, line: PhraseRow) -> bool:
        first, last = self._columns.reach(line[0].left, line[0].right)
        return len(line) == 1 and not line[0].is_amount and first < last and not self.is_label(line)

    def is_in_text_table(self, header: Sequence[PhraseRow], labels: Sequence[PhraseRow]) -> bool:
        """Whether the lines above are rows of a table of words: they are numbered, or have several labels."""
        firsts = [line[0] for line in header if self.is_label(line[:1])]
        return any(first.is_amount and not first.text.isdecimal() for first in firsts) or any(
            len(line) > 1 and self.is_label(line) and not patterns.is_marker(line[0].text) for line in labels
        )

    def is_enough(self, header: Sequence[PhraseRow], above: Sequence[PhraseRow], data: Sequence[PhraseRow]) -> bool:
        """Whether a body without a header, or of one row, has enough else to be a table by itself."""
        if header:
            return len(data) > 1 or bool(self._strokes) or any(amounts.is_period(p.text) for h in header for p in h)
        is_cut_off = bool(above) and len(above[-1]) > 1 and distance(above[-1], self._first) < BREAK
        if is_cut_off or all(row[0].is_amount for row in data):
            return False
        return len(data) > 1 or self._is_page_rest(above)

    def _is_page_rest(self, above: Sequence[PhraseRow]) -> bool:
        """Whether a lone row is the end of a table from the page before: it opens the page, and is ruled or shaded."""
        label, last = self._first[0], self._first[-1]
        is_ruled = bool(between(self._edges, last.middle - last.size, last.middle + last.size))
        is_first = len(above) <= 2 and all(map(self.is_label, above))
        return is_first and is_ruled and len(self._first) > 2 and label.text[0].isupper()

    def _is_text_above(self, record: Sequence[PhraseRow], below: PhraseRow) -> bool:
        """Whether the first lines of a table without a header are only the text over it, and name no section."""
        phrase = record[0][0]
        if amounts.is_units(phrase.text):
            return True
        if (
            len(record) > 1
            or phrase.right > self._start
            or len(phrase.words) >= PROSE_WORDS
            or phrase.text[0].islower()
        ):
            return True
        is_shaded = self._rows.is_banded and are_ruled_apart(phrase, below[0], self._edges)
        return not phrase.text.endswith(":") and not (is_shaded and distance(record[0], below) < LEADING)

    # The header.

    def above(self, lines: Sequence[PhraseRow], first: PhraseRow) -> tuple[list[PhraseRow], list[PhraseRow]]:
        """The lines of the header, and those between it and the first amounts."""
        lines = [*lines, first]
        stop = len(lines) - 1
        while stop and self._may_be_label(lines[stop - 1], lines[stop]):
            stop -= 1
        header, labels = list(lines[self._header_start(lines, stop) : stop]), list(lines[stop:-1])
        if not header:
            return [], [*takewhile(lambda line: line[0].right < self._columns.ends[0], reversed(labels))][::-1]
        if body_start := self._first_row_of_words(header):
            return header[:body_start], header[body_start:] + labels
        while labels and self._ends_stub(header[-1], labels[0], [*labels, first][1]):
            header.append(labels.pop(0))
        return header, labels

    def _header_start(self, lines: Sequence[PhraseRow], stop: int) -> int:
        start = stop
        for at in reversed(range(max(stop - MOST_HEADER_LINES, 0), stop)):
            line, lower = lines[at], lines[at + 1]
            if distance(line, lower) > (HEADER_GAP if at + 1 == stop else HEADER_STEP) or self._is_foreign(
                line, lines[start:stop]
            ):
                break
            if not self.is_label(line):
                if not self._is_heading(line, lines[start:stop], lower):
                    break
                start = at
            elif start == stop or start - at > 2 or line[-1].right > self._columns.ends[0]:
                break
        while 0 < start < stop and self._starts_stub(lines[start - 1], lines[start:stop]):
            start -= 1
        return start

    def _may_be_label(self, line: PhraseRow, lower: PhraseRow) -> bool:
        phrase = line[0]
        if not self.is_label(line) or distance(line, lower) > HEADER_GAP or self._is_foreign(line):
            return False
        is_prose = phrase.text.endswith(".") or phrase.right > self._right - phrase.size
        return phrase.right < self._columns.ends[0] or not is_prose

    def _is_foreign(self, line: PhraseRow, header: Sequence[PhraseRow] = ()) -> bool:
        """Whether a line is a caption, or lies beside the table."""
        right = max([self._right, *[row[-1].right for row in header]])
        return is_caption(line) or line[0].left > right + MARGIN * self._size

    def _is_heading(self, line: PhraseRow, header: Sequence[PhraseRow], lower: PhraseRow) -> bool:
        """Whether a line over the amounts is a part of the header, and no title or prose."""
        over = [phrase for phrase in line if phrase.centre >= self._start]
        phrase = over[0]
        rule = rule_under(phrase, self._underlines, lower[0].middle)
        is_larger = bool(header) and phrase.size > LARGER * header[0][-1].size
        if rule and rule.start > self._left + MARGIN * self._size and not (is_larger and is_aside(phrase)):
            return True
        is_item = len(line) > len(over) == 1 and patterns.is_marker(line[0].text) and len(phrase.words) > 1
        if is_item or (len(over) == 1 and phrase.left < self._start - MARGIN * self._size):
            return False
        if len(over) > 1 or not header:
            return not (rule and len(header) > 1 and all(map(is_aside, over)))
        if rule and (is_aside(phrase) or (len(line) > 1 and not amounts.is_period(phrase.text))):
            return False  # a title over the table's top rule
        if phrase.size > LARGER * max(self._size, header[-1][-1].size):
            return False
        near = [p for row in header for p in row if p.middle - phrase.middle < LEADING * phrase.size]
        if not rule and any(is_aligned(phrase, other) for other in near):
            return True
        is_title = abs(phrase.centre - (self._left + self._right) / 2) < phrase.size
        if is_title and amounts.is_period(phrase.text) and phrase.size == header[0][-1].size:
            return bool(rule)
        return not is_title and bool(rule or distance(line, lower) < SET_APART or amounts.is_period(phrase.text))

    def _starts_stub(self, line: PhraseRow, header: Sequence[PhraseRow]) -> bool:
        """Whether a label above the header is an upper line of the heading of the labels."""
        phrase, lower = line[0], next((row[0] for row in header if row[0].centre < self._start), None)
        if lower is None or line[-1].right > self._columns.ends[0] or not self.is_label(line):
            return False
        if phrase.text.endswith((":", ".")) or are_ruled_apart(phrase, lower, self._edges):
            return False
        is_alike = phrase.size == lower.size and phrase.is_bold == lower.is_bold
        is_wrapped = lower.middle - phrase.middle < LEADING * phrase.size and runs_on(phrase, lower)
        is_wrapped |= _is_day(lower) and phrase.words[-1].isalpha()
        return distance(line, header[0]) < INTERLEAVED or (is_alike and is_wrapped and not amounts.is_units(lower.text))

    def _ends_stub(self, last: PhraseRow, label: PhraseRow, lower: PhraseRow) -> bool:
        """Whether a label under the headings is still the heading of the labels."""
        phrase, step = label[0], distance(last, label)
        if step < INTERLEAVED or (phrase.text[0] == "(" and amounts.is_units(phrase.text)):
            return True
        is_open = not self._rows.is_banded and not between(self._edges, last[-1].middle, phrase.middle)
        return is_open and step < LEADING and are_ruled_apart(phrase, lower[0], self._edges)

    def _first_row_of_words(self, header: Sequence[PhraseRow]) -> int:
        """The index of the first line that is a row with words for amounts, such as "4.5 years"; 0 if none is.

        Such a row has a label and numbers, under a line of periods or of underlined headings.
        """
        for index, (upper, line) in enumerate(pairwise(header), 1):
            if self.is_label(upper) or line[0].centre > self._start:
                continue
            cells = [phrase for row in header[index:] for phrase in row if phrase.centre > self._start]
            is_closed = amounts.is_period(upper[-1].text) or rule_under(upper[-1], self._underlines, line[0].middle)
            is_complete = len(upper) >= self._columns.count - 1
            if cells and is_closed and is_complete and all(map(_is_measure, cells)):
                return index
        return 0

    def without_first_section(
        self, header: Sequence[PhraseRow], body: Sequence[PhraseRow]
    ) -> tuple[list[PhraseRow], list[PhraseRow]]:
        """The header, and apart from it any phrase that heads only the first section, as later ones have their own."""
        later = [line for line in body if len(line) == 1 and not line[0].is_amount]
        centred = [line[0] for line in later if self._is_centred_label(line)]
        first = [header[-1][0]] if centred and len(header) > 1 and self._is_centred_label(header[-1]) else []
        if not first and len(header) > 1 and any(amounts.is_period(phrase.text) for phrase in centred):
            first = [line[0] for line in header if len(line) == 1 and not self.is_label(line)]
            first = first if any(patterns.has_year(phrase.text) for phrase in first) else []
        forms = {patterns.without_digits(line[0].text) for line in later if patterns.has_year(line[0].text)}
        stub = [line[0] for line in header if line[0].centre < self._start and patterns.has_year(line[0].text)]
        first = first or [phrase for phrase in stub if patterns.without_digits(phrase.text) in forms]
        kept = [rest for line in header if (rest := [phrase for phrase in line if phrase not in first])]
        return kept, [[phrase] for phrase in first]

    # The lines below.

    def below(self, lines: Sequence[PhraseRow], last: PhraseRow) -> list[PhraseRow]:
        """The lines under the last amounts that may be the table's: the rest of a label, a lone sum, rows of words."""
        found = []
        is_last = not any(map(has_amounts, lines[:2]))
        for line in lines:
            if names_periods(line) and not (is_last and self.is_label(line[:1])):
                break
            is_outside = self._is_foreign(line) or line[-1].right > self._right + MARGIN * self._size
            if is_outside or distance(last, line) > SET_APART or has_amounts(line) or not self._follows(last, line):
                break
            found.append(last := line)
        return found

    def _follows(self, last: PhraseRow, line: PhraseRow) -> bool:
        if self.is_label(line):
            return len(line) == 1 and line[0].right < self._columns.ends[0] and self._rows.wraps(last, line)
        reaches = [self._columns.reach(phrase.left, phrase.right) for phrase in line]
        if any(first < stop for first, stop in reaches) or line[-1].size * LARGER < self._size:
            return False
        if all(map(is_amount, line)):
            return True
        is_note = len(line) == 2 and patterns.is_marker(line[0].text) and not line[1].is_figure
        is_ruled = are_ruled_apart(last[0], line[0], self._edges)
        if reaches[0][0]:  # the rest of some cells
            return not is_ruled and not line[-1].is_bold and distance(last, line) <= LEADING
        is_close = distance(last, line) <= LEADING or (is_ruled and self._rows.is_banded)
        is_dated = amounts.is_period(line[-1].text) and (
            amounts.is_period(line[0].text) or amounts.is_units(line[0].text)
        )
        return is_close and not is_note and not is_dated and line[-1].is_bold <= last[-1].is_bold


def _is_day(phrase: Phrase) -> bool:
    return phrase.words[0].rstrip(",").isdecimal()


def _is_measure(phrase: Phrase) -> bool:
    """Whether it starts with a number that has decimals or a per cent sign, as no heading does."""
    return patterns.opens_measure(phrase.text) is not None
