"""Finds tables of amounts, such as financial statements, by starting from their rows of amounts.

Rules and shading in such a table mark sums and guide the eye, and say little about where it starts or ends. So:

1. Lines with amounts make a body, across the labels of sections, until prose or another header comes between.
2. The body alone gives the columns.
3. The lines above it that stand over those columns are its header.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf

from unabridged.layout.geometry import Rule, median
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate, compacted
from unabridged.layout.tables.grid import (
    INTERLEAVED,
    LEADING,
    TIGHTER,
    Columns,
    cells_of,
    find_columns,
    is_bold,
    is_full,
    runs_on,
)
from unabridged.layout.tables.header import HOLE, header_slots, headings_start, rule_under, underlines
from unabridged.layout.tables.phrases import Phrase, PhraseRow, distance, is_amount
from unabridged.layout.tables.rules import between
from unabridged.tables import amounts

# Distances between the middles of two lines, in ems.
BREAK = 4.2  # ends a body
HEADER_GAP = 3.6  # the most between a header and its body
HEADER_STEP = 2.7  # the most within a header
TITLE_STEP = 2.0  # a lone line that is further above a header, and has no rule, is a title
#: The most lines without amounts between two rows of a body, and the most lines of a header.
MOST_LABEL_LINES, MOST_HEADER_LINES = 8, 14
#: A line of this many words that runs from the labels into the amounts may be prose.
PROSE_WORDS = 8
#: The least share of a body's cells, beside its labels, that are figures.
NUMERIC = 0.5
#: Type that is larger by this factor is another size.
LARGER = 1.12


class Strokes:
    """A page's horizontal rules: `edges` are all, joined and sorted, and `pieces` the strokes as they were drawn."""

    def __init__(self, edges: Sequence[Rule], pieces: Sequence[Rule]) -> None:
        self.edges = edges
        self._pieces = sorted([piece for piece in pieces if not piece.shading])

    def pieces(self, top: float, bottom: float) -> Sequence[Rule]:
        return between(self._pieces, top, bottom)

    def part(self, above: Phrase, below: Phrase) -> bool:
        """Whether a rule or the edge of a shaded band runs between two phrases, and does more than underline one."""
        return any(
            rule.start < above.centre and rule.end > above.right + above.size
            for rule in between(self.edges, above.middle, below.middle)
        )


def has_amounts(row: PhraseRow) -> bool:
    """Whether a line has amounts after its first phrase, in a third of its places or more."""
    if len(row) < 2:
        return False
    count = len([phrase for phrase in row[1:] if is_amount(phrase)])
    if 3 * count < len(row) - 1:
        return False
    return len([phrase for phrase in row[1:] if phrase.is_figure and amounts.is_year(phrase.text)]) <= 2 * count


def statements(rows: Sequence[PhraseRow], strokes: Strokes) -> Iterator[TableCandidate]:
    """The tables of amounts among a page's lines, from the top."""
    floor = 0
    for above, row in pairwise(rows):
        _mark_days(above, row)
    for first, stop in _bodies(rows, strokes):
        if found := _statement(
            rows[max(floor, first - MOST_HEADER_LINES - MOST_LABEL_LINES) : first],
            rows[first:stop],
            rows[stop : stop + MOST_LABEL_LINES],
            strokes,
        ):
            candidate, lines_below = found
            floor = stop + lines_below
            yield candidate
        else:
            floor = stop


def _mark_days(above: PhraseRow, row: PhraseRow) -> None:
    """Notes that the day of a date is no figure, where it wraps onto a line of its own."""
    for phrase in row:
        if phrase.is_figure and len(phrase.text) <= len("31,") and phrase.text[0].isdigit():
            over = [upper for upper in above if upper.left < phrase.centre < upper.right]
            if over and over[0].words[-1].isalpha() and amounts.is_period(f"{over[0].words[-1]} {phrase.text}"):
                phrase.is_figure = len(over[0].words) == 1


# Bodies.


class _Body:
    """Lines of amounts that belong together, as they are gathered."""

    def __init__(self, first: int, row: PhraseRow) -> None:
        self.first = self.stop = first
        self.left, self.right, self.amounts_start = inf, -inf, inf
        self.recent: list[PhraseRow] = []
        self.add(first, row)

    def add(self, index: int, row: PhraseRow) -> None:
        self.stop = index + 1
        self.left, self.right = min(self.left, row[0].left), max(self.right, row[-1].right)
        self.amounts_start = min(self.amounts_start, next(p.left for p in row[1:] if is_amount(p)))
        self.recent = [*self.recent[-MOST_LABEL_LINES:], row]

    def is_among_words(self, phrase: Phrase) -> bool:
        """Whether a phrase lies in a column that holds words."""
        under = [p for row in self.recent for p in row[1:] if p.overlaps(phrase)]
        return bool(under) and not any(map(is_amount, under))


def _bodies(rows: Sequence[PhraseRow], strokes: Strokes) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of lines that begins and ends with amounts."""
    body: _Body | None = None
    for index, row in enumerate(rows):
        if not has_amounts(row):
            continue
        if body and _goes_on(body, rows[body.stop : index], row, strokes):
            body.add(index, row)
        else:
            if body:
                yield body.first, body.stop
            body = _Body(index, row)
    if body:
        yield body.first, body.stop


def _goes_on(body: _Body, lines: Sequence[PhraseRow], row: PhraseRow, strokes: Strokes) -> bool:
    """Whether a line of amounts belongs to the body above, with `lines` between them."""
    last = body.recent[-1]
    steps = [distance(above, below) for above, below in pairwise([last, *lines, row])]
    if len(lines) > MOST_LABEL_LINES or max(steps) > BREAK:
        return False
    if not lines and steps[0] < TITLE_STEP:
        return True
    if _is_prose(lines, body) or any(patterns.opens_label(line[0].text) for line in lines):
        return False
    if any(_is_header(line, step, body, strokes) for line, step in zip(lines, steps, strict=False)):
        return False
    earlier = [phrase for line in body.recent for phrase in line[1:]]
    shared = [any(p.overlaps(phrase) for p in earlier) for phrase in row[1:]]
    return 2 * sum(shared) >= len(shared) or max(steps) < TITLE_STEP


def _is_prose(lines: Sequence[PhraseRow], body: _Body) -> bool:
    across = [
        phrase
        for line in lines
        for phrase in line
        if phrase.left < body.amounts_start < phrase.right
        and len(phrase.words) >= PROSE_WORDS
        and not body.is_among_words(phrase)
    ]
    return len(across) > 1 or any(p.text.endswith(".") or p.right > body.right - LEADING * p.size for p in across)


def _is_header(line: PhraseRow, step: float, body: _Body, strokes: Strokes) -> bool:
    """Whether a line without amounts heads the columns anew, and is no row that has words in their place."""
    labels = [phrase for phrase in line if phrase.left < (body.left + body.amounts_start) / 2]
    over = [phrase for phrase in line[len(labels) :] if not body.is_among_words(phrase) and not is_amount(phrase)]
    if not over or amounts.is_units(over[0].text):
        return False
    model = body.recent[-1][-1]
    is_dated = all(amounts.is_period(phrase.text) for phrase in over)
    if len(over) == 1 and max(map(len, body.recent)) > 2:
        return False
    is_set_apart = (
        step > TITLE_STEP or over[-1].size * LARGER < model.size or (is_bold(over[-1]) and not is_bold(model))
    )
    if not labels:
        return is_dated or is_set_apart or not strokes.edges or step > LEADING or all(p.text[0].isupper() for p in over)
    return is_set_apart or (
        is_dated and (is_bold(over[-1]) or amounts.is_units(labels[0].text) or amounts.is_period(labels[0].text))
    )


# The table around a body.


def _statement(
    above: Sequence[PhraseRow], body: Sequence[PhraseRow], below: Sequence[PhraseRow], strokes: Strokes
) -> tuple[TableCandidate, int] | None:
    """The table of a body, and how many of the lines below it are its own. None if it is no table of amounts."""
    heading_lines = _headings_of_figures(body, strokes)
    above, body = [*above, *body[:heading_lines]], body[heading_lines:]
    data = list(filter(has_amounts, body))
    cells = [phrase for row in body for phrase in row[1:]]
    if not data or len([phrase for phrase in cells if phrase.is_figure]) < NUMERIC * len(cells):
        return None
    columns = find_columns(data, above[-MOST_HEADER_LINES:])
    if columns.count < 2:
        return None
    frame = _Frame(columns, data, strokes, (above or body)[0][0].middle)
    header, labels = frame.above(above, body[0])
    if not header and (len(data) < 2 or (above and len(above[-1]) > 1 and distance(above[-1], body[0]) < BREAK)):
        return None
    if not header and all(is_amount(row[0]) for row in data):
        return None
    if any(len(line) > 1 and not patterns.is_marker(line[0].text) for line in labels):
        return None
    if header and (finer := _with_empty_columns(columns, data, max(reversed(header), key=len))):
        columns, frame = finer, _Frame(finer, data, strokes, header[0][0].middle)
    if len(data) < 2 and not frame.pieces and not any(amounts.is_period(p.text) for line in header for p in line):
        return None
    if len(header) > 1 and frame.is_centred_label(header[-1]) and any(map(frame.is_centred_label, body)):
        labels.insert(0, header.pop())
    tail = frame.below(below, body[-1])
    slots = header_slots(header, columns, frame.right, frame.pieces) if header else []
    header_rows = slots[-1].row + 1 if slots else 0
    lines = list(map(columns.parted, [*labels, *body, *tail]))
    records = frame.records(lines)
    while tail and not any(len(line) > 1 or line[0].is_figure for line in records[-1]):
        tail = tail[: -len(records.pop())]
    while not header and all(map(frame.is_label, records[0])) and not frame.is_section(records[0][0], records[1][0]):
        del records[0]
    for number, record in enumerate(records, header_rows):
        slots += frame.cells(record, number)
    return TableCandidate(compacted(slots), header_rows), len(tail)


def _with_empty_columns(columns: Columns, data: Sequence[PhraseRow], headings: PhraseRow) -> Columns | None:
    """The columns with those that have a heading and no amounts; None if there are none."""
    if len(headings) < columns.count:
        return None
    finer = find_columns([*data, headings])
    return finer if finer.count > columns.count and len(set(map(finer.of, headings))) == len(headings) else None


def _headings_of_figures(body: Sequence[PhraseRow], strokes: Strokes) -> int:
    """How many of a body's first lines are headings, though they have figures."""
    first = body[0]
    second = next(filter(has_amounts, body[1:]), None)
    if second is None or any(phrase.text[0] in patterns.CURRENCIES for phrase in first):
        return 0
    numbers = [int(phrase.text) for phrase in first if phrase.text.isdecimal()]
    if len(numbers) > 2 and all(a + 1 == b for a, b in pairwise(numbers)):
        return 1
    words = [p for p in first[1:] if not p.is_figure and any(is_amount(q) and q.overlaps(p) for q in second)]
    is_set_apart = strokes.part(first[0], second[0]) or (is_bold(first[-1]) and not is_bold(second[-1]))
    if is_set_apart and len(words) > 1:
        return 1
    if len(body[1]) == 1 and distance(first, body[1]) < INTERLEAVED:  # amounts centred beside a label
        return 0
    labelled = (has_amounts(row) and not is_amount(row[0]) and row[0].right < first[0].left for row in body)
    stop = next((index for index, is_labelled in enumerate(labelled) if is_labelled), 0)
    return 1 + max(index for index in range(stop) if len(body[index]) > 1) if 0 < stop <= MOST_LABEL_LINES else 0


class _Frame:
    """The columns of a body, which tell what the lines around it and in it are."""

    def __init__(self, columns: Columns, data: Sequence[PhraseRow], strokes: Strokes, top: float) -> None:
        self._columns, self._strokes = columns, strokes
        self.left, self.right = min(row[0].left for row in data), max(row[-1].right for row in data)
        self._size = size = data[0][-1].size
        self._start = headings_start(columns, self.right, size)
        self.pieces = strokes.pieces(top, data[0][0].middle)
        self._underlines = underlines(self.pieces, HOLE)
        steps = [step for above, below in pairwise(data) if (step := distance(above, below)) > INTERLEAVED]
        self._tight = TIGHTER * min(median(steps), sorted(steps)[len(steps) // 4]) if steps else 0
        parted = [strokes.part(above[0], below[0]) for above, below in pairwise(data)]
        self._is_banded = bool(parted) and sum(parted) > BANDED * len(parted)

    def is_label(self, line: PhraseRow) -> bool:
        """Whether a line has only a label, or a part of one."""
        return line[-1].centre < self._start or (len(line) == 1 and line[0].left < (self.left + self._start) / 2)

    def is_centred_label(self, line: PhraseRow) -> bool:
        """Whether a line is one phrase of words across several columns."""
        first, last = self._columns.reach(line[0].left, line[0].right)
        return len(line) == 1 and not line[0].is_figure and first < last and not self.is_label(line)

    def is_section(self, line: PhraseRow, below: PhraseRow) -> bool:
        """Whether a label at the top of a table without a header is in the table."""
        phrase = line[0]
        is_short = phrase.right < self._start and len(phrase.words) < PROSE_WORDS
        is_shaded = self._is_banded and self._strokes.part(phrase, below[0])
        return is_short and (phrase.text.endswith(":") or (is_shaded and distance(line, below) < LEADING))

    def above(self, lines: Sequence[PhraseRow], first: PhraseRow) -> tuple[list[PhraseRow], list[PhraseRow]]:
        """The lines of the header, and the labels between it and the first amounts."""
        stop = len(lines)
        while stop and self._may_be_label(lines[stop - 1], lines[stop] if stop < len(lines) else first):
            stop -= 1
        labels = list(lines[stop:])
        start = at = stop
        while at and stop - at < MOST_HEADER_LINES:
            line, lower = lines[at - 1], lines[at] if at < len(lines) else first
            if distance(line, lower) > (HEADER_GAP if at == stop else HEADER_STEP) or self._is_foreign(line):
                break
            if not self.is_label(line):
                if not self._is_heading(line, lines[start:stop], lower):
                    break
                start = at - 1
            elif at == stop or start - at > 1 or line[-1].right > self._columns.ends[0]:
                break
            at -= 1
        while at < start < stop and self._wraps_in_stub(lines[start - 1], lines[start:stop]):
            start -= 1
        header = list(lines[start:stop])
        while header and labels and self._ends_header(header[-1], labels[0], [*labels, first][1]):
            header.append(labels.pop(0))
        if not header:
            labels = list(takewhile(lambda line: line[0].right < self._columns.ends[0], reversed(labels)))[::-1]
        return header, labels

    def _may_be_label(self, line: PhraseRow, lower: PhraseRow) -> bool:
        phrase = line[0]
        if not self.is_label(line) or distance(line, lower) > HEADER_GAP or self._is_foreign(line):
            return False
        return phrase.right < self._columns.ends[0] or not (
            phrase.text.endswith(".") or phrase.right > self.right - phrase.size
        )

    def _is_foreign(self, line: PhraseRow) -> bool:
        return patterns.opens_label(line[0].text) is not None or line[0].left > self.right + MARGIN * self._size

    def _is_heading(self, line: PhraseRow, header: Sequence[PhraseRow], lower: PhraseRow) -> bool:
        """Whether a line over the amounts is a part of the header, and no title or prose."""
        over = [phrase for phrase in line if phrase.centre >= self._start]
        phrase = over[0]
        rule = rule_under(phrase, self._underlines, lower[0].middle)
        if rule and rule.start > self.left + MARGIN * self._size:
            return True
        if phrase.left < self._start - MARGIN * self._size and len(over) == 1:
            return False
        if len(line) == 2 and patterns.is_marker(line[0].text) and len(line[1].words) > 1:
            return False
        is_complete = any(len(row) > 1 for row in header) or (bool(header) and self._columns.count == 2)
        if rule and all(p.text[0] in "([" or p.text[0].islower() for p in over) and len(header) > 1:
            return False
        if len(over) > 1 or not is_complete:
            return True
        if rule and (phrase.text[0] in "([" or phrase.text[0].islower()):  # the end of a title, over the top rule
            return False
        if phrase.size > LARGER * max(self._size, header[-1][-1].size) or (
            rule and len(line) > 1 and not amounts.is_period(phrase.text)
        ):
            return False
        if any(
            abs(phrase.centre - p.centre) < phrase.size and p.middle - phrase.middle < LEADING * phrase.size
            for row in header
            for p in row
        ):
            return True
        is_title = abs(phrase.centre - (self.left + self.right) / 2) < phrase.size
        return not is_title and (
            rule is not None or distance(line, lower) < TITLE_STEP or amounts.is_period(phrase.text)
        )

    def _wraps_in_stub(self, line: PhraseRow, header: Sequence[PhraseRow]) -> bool:
        """Whether a label above the header is an upper line of the heading of the labels."""
        lower = next((row[0] for row in header if row[0].centre < self._start), None)
        phrase = line[0]
        if lower is None or self._strokes.part(phrase, lower) or phrase.text.endswith((":", ".")):
            return False
        step = (lower.middle - phrase.middle) / phrase.size
        is_alike = abs(phrase.size - lower.size) < 0.5 and is_bold(phrase) == is_bold(lower)
        return distance(line, header[0]) < INTERLEAVED or (
            is_alike and step < LEADING and runs_on(phrase, lower) and not amounts.is_units(lower.text)
        )

    def _ends_header(self, last: PhraseRow, label: PhraseRow, lower: PhraseRow) -> bool:
        """Whether a label under the headings is still the heading of the labels."""
        phrase = label[0]
        if distance(last, label) < INTERLEAVED or (phrase.text[0] == "(" and amounts.is_units(phrase.text)):
            return True
        is_ruled_off = between(self._strokes.edges, last[-1].middle, phrase.middle)
        return (
            not is_ruled_off
            and not self._is_banded
            and self._strokes.part(phrase, lower[0])
            and distance(last, label) < LEADING
        )

    def below(self, lines: Sequence[PhraseRow], last: PhraseRow) -> list[PhraseRow]:
        """The lines under the last amounts that may be the table's: the rest of a label, a lone sum, rows of words."""
        found = []
        for line in lines:
            step = distance(last, line)
            if (
                step > TITLE_STEP
                or has_amounts(line)
                or self._is_foreign(line)
                or line[-1].right > self.right + MARGIN * self._size
            ):
                break
            reaches = [self._columns.reach(phrase.left, phrase.right) for phrase in line]
            if self.is_label(line):
                if len(line) > 1 or not self._wraps(last, line):
                    break
            elif (
                any(first < stop for first, stop in reaches)
                or line[-1].size * LARGER < self._size
                or (len(line) > 1 and patterns.is_marker(line[0].text) and not line[-1].is_figure)
            ) or (
                not all(phrase.is_figure and not amounts.is_year(phrase.text) for phrase in line)
                and (
                    step > LEADING
                    or is_bold(line[-1])
                    or (reaches[0][0] > 0 and self._strokes.part(last[-1], line[-1]))
                )
            ):
                break
            found.append(last := line)
        return found

    def records(self, lines: Sequence[PhraseRow]) -> list[list[PhraseRow]]:
        """Groups lines into rows. A row has the amounts of one line, and all lines of its label and other words."""
        found: list[list[PhraseRow]] = []
        for index, line in enumerate(lines):
            following = lines[index + 1] if index + 1 < len(lines) else None
            if found and self._joins(found[-1], line, following):
                found[-1].append(line)
            else:
                found.append([line])
        return found

    def _joins(self, record: Sequence[PhraseRow], line: PhraseRow, following: PhraseRow | None) -> bool:
        last, of = record[-1], self._columns.of
        filled = {of(phrase) for row in record for phrase in row if phrase.is_figure} - {0}
        figures = {of(phrase) for phrase in line if phrase.is_figure} - {0}
        step = distance(last, line)
        if step > LEADING:
            return False
        if filled & figures:  # only an aside, such as a standard error, shares a cell with an amount
            return False
        if step < INTERLEAVED:
            return True
        if any(of(phrase) in filled and phrase.text[0] != "(" for phrase in line if not self.is_label([phrase])):
            return False
        if of(line[0]) > 0 and not self.is_label(line):
            return not self._strokes.part(last[0], line[0]) and (
                not filled if figures else len(line) < len(record[0]) or not filled
            )
        labelled = next((row for row in reversed(record) if of(row[0]) == 0), None)
        if labelled is None or (filled and figures):
            return False
        if not filled:
            return self._wraps(labelled, line)
        # The rest of a label whose amounts stand beside its first line, or the start of the next label.
        if not self._wraps(labelled, line):
            return False
        if line[0].text[0].islower() or self._is_banded or following is None or runs_on(labelled[0], line[0]):
            return True
        return step < self._tight and step < distance(line, following)

    def _wraps(self, above: PhraseRow, below: PhraseRow) -> bool:
        """Whether a label goes on in the line below."""
        upper, lower = above[0], below[0]
        step = distance(above, below)
        if step < INTERLEAVED:
            return True
        if step > LEADING or upper.has_leader or upper.text.endswith("..") or self._strokes.part(upper, lower):
            return self._is_broken_sentence(above, below)
        if is_bold(upper) != is_bold(lower) and upper.source.styles[upper.stop - 1].bold != lower.style.bold:
            return False
        if (
            upper.text.endswith(":")
            or max(upper.size, lower.size) > LARGER * min(upper.size, lower.size)
            or lower.style.raised
        ):
            return False
        if runs_on(upper, lower) and (len(upper.words) > 1 or not upper.text[0].islower()):
            return len(above) == 1 or not upper.text[0].islower() or len(upper.words) > 2
        if self._is_banded and step < self._tight:
            return True
        width = (self._columns.starts[0] if self._is_banded or step < self._tight else self._start) - upper.left
        return len(upper.words) > 2 and is_full(upper, lower, width)

    def _is_broken_sentence(self, above: PhraseRow, below: PhraseRow) -> bool:
        """Whether a label without amounts runs on across a rule: some authors give each of its lines a row."""
        upper, lower = above[0], below[0]
        return (
            len(above) == 1
            and len(upper.words) > 3
            and lower.text[0].islower()
            and lower.text[1:2].islower()
            and not upper.text.endswith(":")
            and distance(above, below) < TITLE_STEP
        )

    def cells(self, record: Sequence[PhraseRow], number: int) -> list[Slot]:
        slots = cells_of(record, number, self._columns)
        if (
            len(slots) == 1
            and not slots[0].phrases[0].is_figure
            and (slots[0].column_span > 1 or self.is_label(record[0]))
        ):
            slots[0].column, slots[0].column_span = 0, 1
        return slots


#: In ems: how far a heading or a row of words may stick out of the columns of amounts.
MARGIN = 3.0
#: With a rule or a band's edge between more than this share of its rows, a table has one between all.
BANDED = 0.8
