"""Finds a table's total and subtotal rows, from their formulas, their arithmetic and their labels."""

import math
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from operator import add
from typing import NamedTuple, cast

from unabridged.query.table import ColumnType, Value
from unabridged.query.values import Column, as_text

_WORDS = (
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:l|ls|le|les|li|al|ux|lt|is)(?: g[eé]n[eé]ral| geral)?|sum|summa|suma|soma"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt(?:ergebnis|betrag)?|razem|ogółem|celkem|yhteensä|összesen|toplam"
    r"|i alt|итого|всего|σύνολο|المجموع|합계|소계|총계|[合总總小総][计計]"
)
#: A quick test, of many texts at once in lower case, for whether any has such a word.
_STEMS = "tota sum soma gesamt razem ogółem celkem yhteensä összesen toplam alt итого всего σύνολο المجموع 계 计 計"
_is_bare = re.compile(rf"\W*(?:{_WORDS})\W*(?:\(.*\)\W*)?").fullmatch
_is_qualified = re.compile(rf"\W*(?:{_WORDS})\b.*|.*(?:\b|(?=[合总總小総]))(?:{_WORDS})\W*(?:\(.*\))?").fullmatch
_names_result = re.compile(
    r"(?i)\b(?:net\w*|gross|profit|income|earnings|loss|margin|result\w*|balance|ebi?t\w*|marge|résultat|beneficio)\b"
    r"|ergebnis|gewinn|überschuss|利益|利润"
).search
_is_average = re.compile(r"(?i)(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|平均)\W*").fullmatch
_FOOT_ROWS = 3
_MOST_LEVELS = 8
_LONGEST_LABEL_CHARS = 120
#: In a longer table, only a row with a label or a formula, and the last row, can be a total.
_MOST_ROWS_TRIED = 300
#: A total is compared with each run of up to so many rows above it, and with its whole section and table.
_MOST_ADDENDS = 30
#: In significant digits, over all columns: a sum that is no chance for any row, and for one that is labelled.
_SURE_DIGITS, _LIKELY_DIGITS = 6, 3
#: In columns: a row without a label is given up when so many more fail to add up than do.
_MOST_MISSED = 2
#: A smaller total, in units of its last digit, must be met exactly.
_LEAST_ROUNDED = 200


class _Label(IntEnum):
    """How much a row's label says that it is a total."""

    OTHER = 0
    NAME = 1  # "Total Energies", "Total Revenue"
    MISSING = 2
    GROUP = 3  # "East Total", but also "Colgate Total"
    PHRASE = 4  # "Total current assets"
    BARE = 5  # "Total"


class Totals(NamedTuple):
    marked: set[int]
    #: The rows that are labelled like totals, with nothing else to show that they are.
    unproved: list[int]
    #: The marked rows whose figures don't add up.
    by_label: list[int]
    #: The first and last of some rows in which the first is the sum of the others. It may be a whole with its parts,
    #: or a revenue over a cost and a result, so neither row is marked.
    parts: list[tuple[int, int]]


def find_totals(columns: Sequence[Column], known: set[int]) -> Totals:
    """The total rows, by index. `known` are those that a formula or the file's own definition gives."""
    figures = [
        cast(Sequence[float | None], column.numbers or column.values)
        for column in columns
        if column.type in (ColumnType.INTEGER, ColumnType.NUMBER, ColumnType.MIXED)
    ]
    found = Totals(set(known), [], [], [])
    if not figures:
        return found
    height = len(figures[0])
    texts = [c.values for at, c in enumerate(columns) if c.type is ColumnType.TEXT or (c.numbers and not at)]
    names = [c.values for at, c in enumerate(columns) if c.type in (ColumnType.TEXT, ColumnType.DATE) or not at]
    labels = _labels(cast(list[Sequence[str | None]], texts))
    is_short = height <= _MOST_ROWS_TRIED
    for row in range(1, height) if is_short else [height - 1]:
        if all(column[row] is None for column in names):
            labels[row] = _Label.MISSING
    found.marked.update(_averages(texts[0], figures) if texts else ())
    if not (labels or is_short):
        return found
    if labels == {height - 1: _Label.BARE} and not known - {height - 1} and (groups := _groups_over_members(figures)):
        found.marked.update([*groups, height - 1])
        return found
    sums = _RunningSums(len(figures))
    for row, values in enumerate(zip(*figures, strict=True)):
        if values.count(None) == len(values):
            sums.start_section()
            continue
        label, count = labels.get(row, _Label.OTHER), 0
        if label or is_short:
            # A record fills several columns with names, where a total has only its label.
            is_record = len(names) > 1 and all(column[row] is not None for column in names)
            is_last = row == height - 1
            if row in known or not is_record or label >= _Label.BARE or (label and is_short):
                count = sums.addends(values, _Label.BARE if row in known else label, is_last)
            is_result = is_short and not is_record and any(_names_result(str(text[row])) for text in texts)
            count = count or (sums.difference(values) if is_result else 0)
            if count < 0 and not (label or row in known or is_result):
                if sums.row_above(-count) == row + count:
                    found.parts.append((row + count, row))
                count = 0
            is_told = not is_record and (label is _Label.BARE or (label is _Label.PHRASE and sums.may_end_in(values)))
            if count or is_told:
                found.marked.add(row)
                found.by_label.extend([] if count or row in known else [row])
            elif label and label is not _Label.MISSING and row not in found.marked:
                is_heading = is_short and not is_record and _sums_rows_below(figures, row)
                found.marked.add(row) if is_heading else found.unproved.append(row)
        sums.push(row, values, abs(count), is_total=row in found.marked)
    return found


def _labels(columns: Sequence[Sequence[str | None]]) -> dict[int, _Label]:
    labels: dict[int, _Label] = {}
    for column in reversed(columns):
        texts = set(filter(None, column))
        everything = "\n".join(texts).lower()
        if not (stems := [stem for stem in _STEMS.split() if stem in everything]):
            continue
        has_stem = re.compile("|".join(stems)).search
        if kinds := {text: kind for text in texts if has_stem(text.lower()) and (kind := _label(text))}:
            for row, text in enumerate(column):
                if text in kinds:
                    labels[row] = max(kinds[text], labels.get(row, _Label.OTHER))
    return labels


def _label(text: str) -> _Label:
    lower = text.lower()
    if len(text) > _LONGEST_LABEL_CHARS or not _is_qualified(lower):
        return _Label.OTHER
    if _is_bare(lower):
        return _Label.BARE
    if re.match(r"(?i:sub-? ?total)|(?i:total) [a-z]|.*[计計]$", text):
        return _Label.PHRASE
    return _Label.NAME if re.match(rf"\W*(?:{_WORDS})\b", lower) else _Label.GROUP


def _averages(labels: Sequence[Value], figures: Sequence[Sequence[float | None]]) -> Iterator[int]:
    """The rows at the foot that are labelled as averages, and are the mean of the rows above the foot."""
    for row in range(max(len(labels) - _FOOT_ROWS, 2), len(labels)):
        if _is_average(str(labels[row])):
            end = row - _is_bare_total(labels[row - 1])
            means = (
                (sum(above) / len(above), c[row]) for c in figures if (above := [v for v in c[:end] if v is not None])
            )
            if any(value and abs(mean - value) <= _step(value) / 2 for mean, value in means):
                yield row


def _is_bare_total(label: Value) -> bool:
    return _label(str(label)) is _Label.BARE


def _groups_over_members(figures: Sequence[Sequence[float | None]]) -> list[int]:
    """The rows of a compact pivot table that each stand over the rows which they sum. The last row is its total.

    Each level of groups adds the total once more to the column's sum, which gives their depth.
    """
    *values, total = (value or 0 for value in max(figures, key=lambda column: abs(column[-1] or 0)))
    depth = sum(values) / total if total else 0
    if not (1.5 < depth < _MOST_LEVELS and math.isclose(depth, round(depth))):
        return []
    groups: list[int] = []
    lacking: list[float] = []  # for each open group, from the outermost, what its members so far lack of it
    for row, value in enumerate(values):
        if lacking:
            lacking[-1] -= value
        if len(lacking) < round(depth) - 1:
            groups.append(row)
            lacking.append(value)
        else:
            while lacking and abs(lacking[-1]) <= abs(total) * 1e-11:
                lacking.pop()
    return [] if lacking else groups


def _sums_rows_below(figures: Sequence[Sequence[float | None]], row: int) -> bool:
    """Whether the row is a total that stands over its parts, as in statistics."""
    sums = _RunningSums(len(figures))
    for below in reversed(range(row + 1, len(figures[0]))):
        sums.push(below, [column[below] for column in figures], 0, is_total=False)
    return sums.addends([column[row] for column in figures], _Label.NAME, is_last=False) > 1


class _RunningSums:
    """The sums of the rows so far, in which a total has taken the place of the rows that it adds up."""

    def __init__(self, width: int) -> None:
        self._sums: list[Sequence[float]] = [[0.0] * width]
        self._rows: list[int] = []
        self._totals: set[int] = set()
        #: How many rows stood before the last total or section label.
        self._section = 0

    def may_end_in(self, values: Sequence[float | None]) -> bool:
        """Whether the values could be a total that has the last row in it, since not all of them are smaller."""
        pairs = zip(values, *self._sums[-2:], strict=True) if self._rows else ()
        return any(value and abs(value) >= abs(end - start) for value, start, end in pairs)

    def row_above(self, count: int) -> int:
        return self._rows[-count]

    def start_section(self) -> None:
        self._section = len(self._sums) - 1

    def push(self, row: int, values: Sequence[float | None], addends: int, *, is_total: bool) -> None:
        if is_total:
            del self._sums[len(self._sums) - addends if addends else self._section + 1 :]
            del self._rows[len(self._sums) - 1 :]
        self._rows.append(row)
        self._sums.append(list(map(add, self._sums[-1], [value or 0 for value in values])))
        if is_total:
            self._totals.add(row)
            self.start_section()

    def addends(self, values: Sequence[float | None], label: _Label, is_last: bool) -> int:
        """How many of the last rows add up to these values, or 0. It is negative for the first less the others."""
        height = len(self._rows)
        tested = [(at, value, _step(value)) for at, value in enumerate(values) if value]
        whole = (height - self._section, height)
        fewest = 1 if label >= _Label.GROUP else 2
        for count in dict.fromkeys([*whole, *range(2, min(height, _MOST_ADDENDS) + 1), -2, -3, 1]):
            if fewest <= abs(count) <= height:
                met, missed = self._compared(tested, count, label)
                is_of_totals = bool(met) and count > 1 and not missed and self._totals.issuperset(self._rows[-count:])
                if met and (is_of_totals or _is_proof(met, missed, label, is_whole=count in whole, is_last=is_last)):
                    return count
        return 0

    def difference(self, values: Sequence[float | None]) -> int:
        """As `addends`, for a row that is named as a result, and in all columns is one row less the next ones."""
        tested = [(at, value, _step(value)) for at, value in enumerate(values) if value]
        for count in (-2, -3)[: max(len(self._rows) - 1, 0)]:
            met, missed = self._compared(tested, count, _Label.GROUP)
            if met and not missed:
                return count
        return 0

    def _compared(
        self, tested: Sequence[tuple[int, float, float]], count: int, label: _Label
    ) -> tuple[set[float], int]:
        """The values that the last rows give, and how many they don't."""
        end, start, second = self._sums[-1], self._sums[-1 - abs(count)], self._sums[-abs(count)]
        met: set[float] = set()
        missed = 0
        for at, value, step in tested:
            first, rest = second[at] - start[at], end[at] - second[at]
            is_rounded = label and abs(value) >= _LEAST_ROUNDED * step
            slack = step * (min(abs(count) / 2, 2) if is_rounded else 0.001) + abs(value) * 1e-11
            if abs((first + rest if count > 0 else first - rest) - value) <= slack:
                # A repeated value proves nothing, nor does a series such as 125, 250, 375.
                is_labelled = label >= _Label.MISSING or (label and count > 2)
                if is_labelled or min(abs(first), abs(rest), abs(rest - 2 * first)) > slack:
                    met.add(value)
            elif label or abs(value) >= 1:  # ratios don't add up
                missed += 1
                if not label and missed > len(met) + _MOST_MISSED:
                    break
        return met, missed


def _is_proof(met: set[float], missed: int, label: _Label, *, is_whole: bool, is_last: bool) -> bool:
    """Whether the values that their columns add up to, beside those that they don't, are more than chance."""
    digits = sum(len(re.sub(r"e.*|\D", "", as_text(value)).strip("0")) for value in met)
    if not label:
        return digits >= _SURE_DIGITS * (1 + missed) and len(met) > missed
    if digits >= _SURE_DIGITS or label is _Label.BARE:
        return True
    if label is _Label.MISSING and not is_last:  # a record may lack its name
        return len(met) >= missed and is_whole and digits > _LIKELY_DIGITS
    return len(met) >= missed and (digits >= _LIKELY_DIGITS or (is_whole and (is_last or label > _Label.NAME)))


def _step(value: float) -> float:
    """The worth of a value's last digit."""
    return 10.0 ** -len(as_text(value).partition(".")[2])
