"""Indexes a workbook's cells by their values and by their labels."""

import datetime
import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from unabridged.addresses import cell_address, column_number
from unabridged.errors import UsageError
from unabridged.template.linking.figures import Figure
from unabridged.template.linking.wording import LabelReader, Period, plain_words
from unabridged.template.literals import durations
from unabridged.template.values.model import Scalar
from unabridged.template.values.workbooks import Workbook

#: The labels of this many cells tell how common each word is.
_SAMPLE_CELLS = 1000
#: They are counted as if this many more had other words, so that a word counts even in the smallest workbook.
_UNSEEN_CELLS = 5
#: A word in more labels than this, or a row or column of more cells, is no help in finding a cell.
_MOST_LABELS, _LONGEST_LINE_CELLS = 48, 200
#: A sheet's unit note is sought among its first cells.
_NOTE_CELLS = 4
#: So much of the end of a row's labels is compared with the report word for word.
_PHRASE_CHARS = 200

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
#: A formula that only repeats one cell, perhaps rounded, negated or scaled by a power of ten.
_COPY = re.compile(
    r"""=?[-+(]*(?:(?:ROUND|ABS)\()?-? (?:(?:'(?P<quoted>(?:[^']|'')+)'|(?P<bare>[^\s!'()*/+-]+))!)?
    \$?(?P<column>[A-Z]{1,3})\$?(?P<row>\d{1,7}) \)? (?:[*/](?:10*|10\^\d|1E\+?\d\d?))? (?:[,;]-?\d)? \)*""",
    re.VERBOSE | re.IGNORECASE,
)


class Spot(NamedTuple):
    """A cell's place in its workbook. Sheets count from 0."""

    sheet: int
    row: int
    column: int


class Naming(NamedTuple):
    """What a cell's labels say."""

    row: frozenset[str]
    column: frozenset[str]
    #: The stems of its section's heading and its sheet's name.
    wider: frozenset[str]
    period: Period
    unit: float
    #: The words of its row's labels in order.
    phrase: tuple[str, ...]


class CellIndex:
    """The numbers, dates and texts of a workbook. Labels are read only for the cells that are asked about."""

    def __init__(self, book: Workbook, labels: LabelReader) -> None:
        self.book, self._read, self._words = book, labels.read, cache(plain_words)
        self.numbers: dict[Spot, float] = {}
        #: The cells of each date, each text, and each time in seconds.
        self.others: dict[Scalar, list[Spot]] = defaultdict(list)
        for number, sheet in enumerate(book.sheets):
            for (row, column), cell in sheet.cells.items() if sheet.is_whole else ():
                spot, value = Spot(number, row, column), cell.value
                if _DAY.match(cell.shown) or (isinstance(value, str) and not value[-1:].isalpha()):
                    self._add(spot, self.value(spot))
                elif not (cell.fault or value is None or isinstance(value, bool)):
                    self._add(spot, value)
        self._by_size = sorted(self.numbers, key=lambda spot: abs(self.numbers[spot]))
        self._sizes = [abs(self.numbers[spot]) for spot in self._by_size]
        self.sheet_sizes = Counter(spot.sheet for spot in self.numbers)
        self._sheet_numbers = {sheet.name.casefold(): number for number, sheet in enumerate(book.sheets)}
        self.naming, self.origin, self._unit = cache(self._naming), cache(self._origin), cache(self._unit_note)

    def _add(self, spot: Spot, value: Scalar | float | None) -> None:
        if isinstance(value, str) and (seconds := durations.of_clock(value)) is not None:
            self.others[seconds].append(spot)
        elif isinstance(value, str | datetime.date):
            self.others[value.strip() if isinstance(value, str) else value].append(spot)
        elif value is not None and math.isfinite(value):
            self.numbers[spot] = float(value)

    def value(self, spot: Spot) -> Scalar | None:
        """What a refresh reads from a cell. None if it is empty, or can't be used."""
        with suppress(UsageError):
            return self.book.sheets[spot.sheet].value(spot.row, spot.column)
        return None

    def address(self, spot: Spot) -> str:
        return cell_address(self.book.sheets[spot.sheet].name, spot.row, spot.column)

    def rounding_to(self, figure: Figure, most: int) -> tuple[list[Spot], int]:
        """Up to `most` cells that round to a figure, at the likeliest scales first, and how many more there are."""
        spans = [(0, bisect_left(self._sizes, math.ulp(0)))] if not figure.size else []
        for scale in sorted(figure.scales, key=figure.scales.__getitem__, reverse=True):
            low, high = figure.bounds(scale)
            spans.append((bisect_left(self._sizes, low), bisect_left(self._sizes, high)))
        found: list[Spot] = []
        for start, end in spans:
            if len(found) + end - start <= most:
                found += self._by_size[start:end]
        return found, sum(end - start for start, end in spans) - len(found)

    def labelled(self, stems: Iterable[str]) -> Iterator[Spot]:
        """The numbers in each row and column that has a label with one of these stems, unless it is a common one."""
        for stem in stems:
            if len(labels := self._labels_with.get(stem, ())) <= _MOST_LABELS:
                for sheet, row, column in labels:
                    for line in (self._lines.get((sheet, row, 0), ()), self._lines.get((sheet, 0, column), ())):
                        yield from line if len(line) <= _LONGEST_LINE_CELLS else ()

    def rarity(self, stem: str) -> float:
        """The inverse document frequency of a stem among the numbers' labels."""
        return self._rarities.get(stem) or math.log(len(self.numbers) + _UNSEEN_CELLS)

    @cached_property
    def _rarities(self) -> dict[str, float]:
        sample = self._by_size[:: len(self._by_size) // _SAMPLE_CELLS + 1]
        counts = Counter(stem for name in map(self.naming, sample) for stem in name.row | name.column | name.wider)
        return {stem: math.log((len(sample) + _UNSEEN_CELLS) / count) for stem, count in counts.items()}

    @cached_property
    def _labels_with(self) -> dict[str, list[Spot]]:
        labels: dict[str, list[Spot]] = defaultdict(list)
        for text, spots in self.others.items():
            for stem in self._read(text).stems if isinstance(text, str) else ():
                labels[stem] += spots
        return labels

    @cached_property
    def _lines(self) -> dict[tuple[int, int, int], list[Spot]]:
        lines = defaultdict(list)
        for spot in self.numbers:
            lines[spot.sheet, spot.row, 0].append(spot)
            lines[spot.sheet, 0, spot.column].append(spot)
        return lines

    def _naming(self, spot: Spot) -> Naming:
        sheet = self.book.sheets[spot.sheet]
        labels = sheet.labels.of(spot.row, spot.column)
        row, column = ([self._read(cell.shown) for cell in cells] for cells in (labels.row, labels.column))
        wider = [self._read(text) for text in (*labels.texts, sheet.name)]
        period = Period()
        for label in (*column[::-1], *row[::-1], *wider):
            period = period.within(label.period)
        in_row, in_column, in_all = (
            frozenset(stem for one in part for stem in one.stems) for part in (row, column, wider)
        )
        unit = next((label.unit for label in (*row, *column, *wider) if label.unit), self._unit(spot.sheet))
        phrase = self._words(" ".join(cell.shown for cell in labels.row)[-_PHRASE_CHARS:])
        return Naming(in_row, in_column, in_all - in_row - in_column, period, unit, phrase)

    def _unit_note(self, sheet: int) -> float:
        cells = zip(self.book.sheets[sheet].cells.values(), range(_NOTE_CELLS), strict=False)
        notes = (self._read(cell.value).unit for cell, _ in cells if isinstance(cell.value, str))
        return next(filter(None, notes), 0)

    def _origin(self, spot: Spot) -> Spot:
        """The cell that this one repeats by a formula, or else itself."""
        seen: set[Spot] = set()
        while spot not in seen and len(seen) < _MOST_LABELS:
            seen.add(spot)
            on = self.book.sheets[spot.sheet]
            cell = on.labels.cells.at(spot.row, spot.column) if on.is_whole else None
            if not (cell and (copy := _COPY.fullmatch(cell.formula))):
                break
            name = (copy["quoted"] or copy["bare"] or "").replace("''", "'").casefold()
            if (sheet := self._sheet_numbers.get(name) if name else spot.sheet) is not None:
                spot = Spot(sheet, int(copy["row"]), column_number(copy["column"].upper()))
        return spot
