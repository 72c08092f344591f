"""Gathers what a report says of each value: the words and the period around it, and its place in a table."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.tables import filled_lines, text_of
from unabridged.template.linking.wording import (
    CHANGE,
    EARLIER,
    TOTAL,
    YEAR_BEFORE,
    Label,
    LabelReader,
    Period,
    plain_words,
)
from unabridged.template.model import AMOUNTS, DATE_SHAPES, Cell, Passage, Report, Table

#: How much a word counts: in the value's clause or headers, in its sentence or section, or further off.
NEAR, _BESIDE, _FAR = 1.0, 0.6, 0.3
#: How far from a value its sentence is read, in characters.
_REACH_CHARS = 250
_HEADER_ROWS, _ROW_LABELS, _WIDEST_SPAN = 3, 3, 64
#: The report's own period is sought among its first values.
_OPENING_SLOTS = 40

_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\b[A-Z]\w)[.!?]\s+(?![a-z])|[。！？\n]")
_CLAUSE_END = re.compile(r"[,;](?:\s|$)|[(，；—]|\b(?:and|but|while|whereas|against|versus|vs|compared|from|up|down)\b")
#: Figures with only spaces between them, as in a table that was flattened into a paragraph.
_FIGURE_RUN = re.compile(r"\d\s+[-−]?\d")
_LEVEL = re.compile(r"\b(?:to|from|at)\s+\W*$")
_COMPARED = re.compile(r"\b(?:from|against|versus|vs\.?|compared (?:with|to))\s+\W*$")


class Place(NamedTuple):
    """Where in a table a value lies. Each line of a cell with several is a row."""

    table: Table
    row: tuple[int, int]
    column: int


class Context(NamedTuple):
    """What a report says of one value."""

    #: Each stem near it, with how much it counts.
    words: Mapping[str, float]
    period: Period
    #: How sure the period is, from 0 to 1. It is negative for the period that the value is compared with.
    period_weight: float
    unit: float
    place: Place | None
    #: The words of its paragraph before it and after it, in order, up to any run of figures.
    before: tuple[str, ...]
    after: tuple[str, ...]


class Contexts:
    """The contexts of a report's slots."""

    def __init__(self, report: Report, inventory: Inventory, labels: LabelReader) -> None:
        self._read = labels.read
        self._slots: dict[Passage, list[Slot]] = defaultdict(list)
        for slot in inventory.slots:
            self._slots[slot.passage].append(slot)
        self.period = self._own_period(inventory.slots[:_OPENING_SLOTS])
        self._cells = dict(found for table in report.tables for found in self._of_table(table))
        self._above: dict[Passage, tuple[str, str]] = {}
        heading = before = story = ""
        for passage in report.passages:
            if passage.story != story:
                heading, before, story = "", "", passage.story
            self._above[passage] = heading, before
            if passage.text.strip() and passage not in self._cells:
                heading = passage.text if passage.element.role == "heading" else heading
                before = passage.text

    def of(self, slot: Slot) -> Context:
        heading, before = self._above[slot.passage]
        clause, opening, sentence = self._around(slot)
        near = [self._read(clause), self._read(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", slot.bound))]
        beside, far = [self._read(sentence)], [self._read(heading)]
        place = None
        if cell := self._cells.get(slot.passage):
            place, headers, sections = cell
            near += map(self._read, headers)
            beside += map(self._read, sections)
            far.append(self._read(before))
        else:
            (far if beside[0].stems else near).append(self._read(before))  # a figure may stand alone under its caption
        words = (
            {TOTAL: (NEAR + _BESIDE) / 2} if place is None else {}
        )  # a sentence that names no part speaks of the whole
        for weight, labels in ((_FAR, far), (_BESIDE, beside), (NEAR, near)):
            words.update((stem, max(weight, words.get(stem, 0))) for label in labels for stem in label.stems)
        if near[0].stems <= {YEAR_BEFORE, EARLIER}:  # in "Revenue rose 9% to $4.2m", both have one subject
            words.update(dict.fromkeys(self._read(opening).stems - {CHANGE}, NEAR))
        lead = slot.passage.text[max(0, slot.start - 24) : slot.start]
        if literals.direction_words(lead) and not _LEVEL.search(lead):
            words[CHANGE] = NEAR
        units = (label.unit for label in (*near[2:], *beside[1:], *far) if label.unit and place)
        wider = [self._read(opening), *beside[1:]]
        period = self._period_of(near, wider, is_compared=bool(_COMPARED.search(lead)), is_change=CHANGE in words)
        text, unit = slot.passage.text, next(units, 0)
        left = plain_words(_FIGURE_RUN.split(text[max(0, slot.start - _REACH_CHARS) : slot.start] + "0")[-1][:-1])
        right = plain_words(_FIGURE_RUN.split("0" + text[slot.end : slot.end + _REACH_CHARS])[0][1:])
        return Context(words, *period, unit, place, left, right)

    def _period_of(
        self, near: Sequence[Label], beside: Sequence[Label], *, is_compared: bool, is_change: bool
    ) -> tuple[Period, float]:
        named, wider = _joined(near), _joined(beside)
        usual = wider if wider.year else wider.within(self.period)
        if any(named):
            return named if named.year else Period(usual.year, named.part), 1
        looks_back = frozenset() if is_change and not is_compared else near[0].stems & {YEAR_BEFORE, EARLIER}
        if usual.year and YEAR_BEFORE in looks_back:
            return Period(usual.year - 1, usual.part), 1
        return usual, -1 if is_compared or looks_back else 0.8

    def _own_period(self, slots: Iterable[Slot]) -> Period:
        """The period that the report is about: the one that its opening names most, and of those the first."""
        named = Counter(self._read(slot.value).period for slot in slots if slot.shape in DATE_SHAPES)
        dated = (period for period in named if period.year)
        return max(dated, key=lambda period: (period.part[:1] in ("q", "h"), named[period]), default=Period())

    def _around(self, slot: Slot) -> tuple[str, str, str]:
        """A value's clause, its sentence up to the first amount, and all of that sentence, each without amounts."""
        text, slots = slot.passage.text, self._slots[slot.passage]
        start, end = max(0, slot.start - _REACH_CHARS), slot.end + _REACH_CHARS
        letters = list(text[start:end])
        for at in range(bisect_left(slots, start, key=lambda other: other.start), len(slots)):
            if (other := slots[at]).end > end:
                break
            if other.shape in AMOUNTS:
                letters[other.start - start : other.end - start] = "\0".ljust(other.end - other.start)
        before = _SENTENCE_END.split("".join(letters[: slot.start - start]))[-1]
        after = _SENTENCE_END.split("".join(letters[slot.end - start :]))[0]
        *earlier, left = before.split("\0")
        if earlier:  # what follows an amount, up to the end of its clause, is that amount's
            left = " ".join(_CLAUSE_END.split(left)[1:]) or left
        right = _CLAUSE_END.split(after.split("\0")[0])[0]
        if right.rstrip().endswith(":"):  # the label of the next amount
            right = ""
        clause, sentence = f"{left[-_REACH_CHARS // 2 :]} {right}", f"{before} {after}"
        if "respectively" in after:
            periods = [sentence[one.start : one.end] for one in literals.find(sentence) if one.shape in DATE_SHAPES]
            if len(periods) > 1:
                clause = f"{periods[len(earlier) % len(periods)]} {clause}"
        return clause, before.split("\0")[0], " ".join(sentence.replace("\0", " ").split())

    def _of_table(self, table: Table) -> Iterator[tuple[Passage, tuple[Place, list[str], list[str]]]]:
        """For each passage of a table, its place, the headers of its row and column, and the titles over it."""
        if all(len(row) < 2 for row in table.rows):
            return
        above: dict[int, list[str]] = defaultdict(list)
        section = title = ""
        follows_figures = False
        for number, row in enumerate(table.rows):
            filled = [cell for cell in row if any(map(str.isalnum, text_of(cell)))]
            names = [cell for cell in filled if not self._is_amount(cell)]
            for cell in row:
                left = [name for name in names[:_ROW_LABELS] if name.column < cell.column]
                lines = filled_lines(cell)
                for line, passage in enumerate(lines):
                    headers = [_level_with(name, line, len(lines)) for name in left] + above[cell.column][
                        -_HEADER_ROWS:
                    ]
                    yield passage, (Place(table, (number, line), cell.column), headers, [section, title, table.name])
            if len(names) < len(filled):
                follows_figures = True
            elif len(names) == 1 and names[0] is row[0]:
                section = text_of(names[0])
                title = title or section
            elif names and (not follows_figures or names[0] is not row[0] or self._names_periods(names[1:])):
                if follows_figures:
                    above.clear()
                follows_figures = False
                for cell in names:
                    if cell is row[0]:
                        title = f"{title} {text_of(cell)}"
                    for column in range(cell.column, cell.column + min(cell.span, _WIDEST_SPAN)):
                        above[column].append(text_of(cell))

    def _is_amount(self, cell: Cell) -> bool:
        """Whether a cell holds an amount, and hardly anything else."""
        slots = [slot for passage in cell.passages for slot in self._slots.get(passage, ()) if slot.shape in AMOUNTS]
        return 2 * sum(len(slot.value) + 1 for slot in slots) > len("".join(text_of(cell).split()))

    def _names_periods(self, cells: Sequence[Cell]) -> bool:
        return len(cells) > 1 and all(any(self._read(text_of(cell)).period) for cell in cells)


def _joined(labels: Iterable[Label]) -> Period:
    period = Period()
    for label in labels:
        period = label.period.within(period)
    return period


def _level_with(cell: Cell, line: int, count: int) -> str:
    """A cell's text, or the one line of it where it has as many as the cell beside it."""
    return cell.passages[line].text if len(cell.passages) == count else text_of(cell)
