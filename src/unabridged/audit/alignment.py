"""Pairs the tokens of a source with those of a text, in the lines where the two differ.

As in a patience diff, runs of tokens that each side has once are the anchors, and each anchor grows in both directions.
Unlike in a diff, the anchors may come in any order.
"""

import csv
import math
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from unabridged.audit.normalize import key_of, plain
from unabridged.audit.passages import Passage
from unabridged.audit.tokens import PLACEHOLDER, Number, Tokens, decimal_mark

#: A shorter line, unless it has cells, may be one cell of a row, and is always compared in its place.
_DISTINCT_LINE = 24
_EMPHASIS = re.compile(r"[*`]|~~")
_CSV_COMMA = re.compile(r"[^\d\s],\S|,[^\d\s]|\d,(?:\d\d?|\d{4,}+),")
_CSV_SHARE = 0.8
_CELL_BREAK = re.compile(r"[|\t]")

#: The length of the anchors in each pass, and whether they must be unique.
_PASSES = ((6, True), (3, True), (3, False), (2, True), (1, True))
#: The tokens that may be passed over on each side, so that an anchor grows past a label or a unit.
_SKIPS = ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 2))
#: The most tokens in which a date and its time are written.
_LONGEST_SPELLING = 6
_NOISE = 1e-12

Fault = Literal["sign", "point"]


@dataclass
class SourceCell:
    """A cell, or a passage outside a table, with the range of its tokens."""

    passage: Passage
    text: str
    row: "SourceRow"
    first: int = 0
    last: int = 0

    @cached_property
    def stored(self) -> float | None:
        """The number behind the one that a sheet or chart shows."""
        value = self.passage.value() if self.passage.value else None
        try:
            return None if value is None or isinstance(value, bool) else float(value)
        except (ValueError, OverflowError):
            return None

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The keys of the other ways to write it."""
        return frozenset(map(key_of, self.passage.spellings(lambda _: True) if self.passage.spellings else ()))


@dataclass(slots=True, eq=False)
class SourceRow:
    """A table's row, or a passage outside a table. One that the text has alike has no `cells`."""

    part: str
    passage: Passage
    cells: list[SourceCell]


class LinesToCompare:
    """The lines in which a source and a text differ, as tokens.

    A line that both have becomes one placeholder. `source` and `text` are the tokens of each side, and `rows` say where
    the source's come from.
    """

    def __init__(self, passages: Sequence[tuple[str, Passage]], text: str) -> None:
        self.rows = [SourceRow(part, row, []) for part, passage in passages for row in _rows(passage)]
        source = [row.passage.text for row in self.rows]
        mark = decimal_mark("\n".join(source))
        if any(row.passage.cells or "|" in row.passage.text for row in self.rows):
            text = _csv_as_pipes(text)
        pieces = re.split(r"([\r\n])", _EMPHASIS.sub("", text))
        lines = [_piped(line) for line in pieces[::2]]
        keys = list(map(_key, lines))
        source_keys = [_key(row.passage.text if row.passage.cells else _piped(row.passage.text)) for row in self.rows]
        of_rows = {key for key, line in zip(source_keys, source, strict=True) if "|" in line}
        alike = _placeholders(source_keys, keys, of_rows)
        self.source = self._laid_out(map(alike.get, source_keys), mark)
        lines = [alike.get(key, line) for key, line in zip(keys, lines, strict=True)]
        self.text = Tokens("\n".join(["", *lines, ""]), decimal_mark(text, mark))
        self._line_starts = list(accumulate((len(line) + 1 for line in lines), initial=1))
        self._line_numbers = list(accumulate((end == "\n" for end in pieces[1::2]), initial=1))

    def _laid_out(self, placeholders: Iterable[str | None], mark: str) -> Tokens:
        pieces, size = ["\n"], 1
        self._cells: list[SourceCell] = []
        offsets: list[tuple[int, int]] = []
        for row, placeholder in zip(self.rows, placeholders, strict=True):
            row.cells = [] if placeholder else list(_cells(row))
            for cell in row.cells:
                offsets.append((size, size + len(cell.text)))
                size += len(cell.text) + 1
            self._cells += row.cells
            pieces.append((placeholder or "\t".join(cell.text for cell in row.cells)) + "\n")
            size += 0 if row.cells else len(pieces[-1])
        tokens = Tokens("".join(pieces), mark)
        for cell, (start, end) in zip(self._cells, offsets, strict=True):
            cell.first, cell.last = tokens.at(start), tokens.at(end)
        self._firsts = [cell.first for cell in self._cells]
        return tokens

    def cell(self, index: int) -> SourceCell | None:
        """The cell that holds this token of the source. A placeholder has none."""
        at = bisect_right(self._firsts, index) - 1
        return self._cells[at] if at >= 0 and index < self._cells[at].last else None

    def line_number(self, index: int) -> int:
        """The line that holds this token of the text, counted from 1."""
        return self._line_numbers[bisect_right(self._line_starts, self.text.starts[index]) - 1]


def _rows(passage: Passage) -> Iterator[Passage]:
    """The passage, or for a row that holds a table, the rows inside it."""
    if passage.is_layout and passage.cells:
        for inner in passage.cells():
            yield from _rows(inner)
    elif passage.text.strip(" |"):
        yield passage


def _cells(row: SourceRow) -> Iterator[SourceCell]:
    passage = row.passage
    if passage.cells:
        for _, group in groupby(passage.cells(), lambda cell: cell.columns):
            first, *rest = group
            yield SourceCell(first, _cleaned(" ".join(cell.text for cell in (first, *rest))), row)
    else:  # a line of a text file may be a row too
        for column, field in enumerate(_piped(passage.text).split("|")):
            yield SourceCell(passage._replace(columns=range(column, column + 1)), _cleaned(field), row)


def _cleaned(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", plain(text).text).split())


def _key(line: str) -> str:
    """A line in the form in which it is compared. A space stands for a pipe, unless pipes show an empty cell."""
    cells = list(map(str.strip, line.split("|")))
    return " ".join(("|" if "" in cells else " ").join(cells).split())


def _piped(line: str) -> str:
    """A line with one pipe between its cells, and none around them."""
    if line[:1] == line[-1:] == "\t":  # each tag of an HTML cell has become a tab
        return line[1:-1].replace("\t\t", "|").replace("\t", "|")
    bare = line.strip()
    return bare[1:].removesuffix("|") if bare.startswith("|") else line.replace("\t", "|")


def _placeholders(source: list[str], text: list[str], of_rows: set[str]) -> dict[str, str]:
    """A word for each line that the text has as often as the source."""
    in_text = Counter(text)
    alike = (key for key, count in Counter(source).items() if in_text[key] == count)
    distinct = (key for key in alike if len(key) >= _DISTINCT_LINE or key in of_rows)
    return {key: f"{PLACEHOLDER}{number}" for number, key in enumerate(distinct)}


def _csv_as_pipes(text: str) -> str:
    """The text with pipes for its commas if it is CSV, where "120,150" is two numbers."""
    lines = text.split("\n")
    with_commas = [line for line in lines if "," in line and not _CELL_BREAK.search(line)]
    is_most = with_commas and len(with_commas) >= _CSV_SHARE * sum(map(bool, lines))
    if not (is_most and _CSV_COMMA.search(with_commas[0])):
        return text
    try:
        return "\n".join("|" + "|".join(next(csv.reader([line]), [])) + "|" for line in lines)
    except csv.Error:
        return text


class Match(NamedTuple):
    """A pairing of source tokens with text tokens. With a `fault`, they are two `numbers` that differ."""

    source_length: int = 1
    text_length: int = 1
    fault: Fault | None = None
    numbers: tuple[Number, Number] | None = None


_EQUAL = Match()


class Alignment:
    """Pairs tokens. `partners` has the text's token for each of the source's, or -1, and `owners` is the reverse."""

    def __init__(self, lines: LinesToCompare) -> None:
        self.lines, self._source, self._text = lines, lines.source, lines.text
        self.partners = array("q", [-1]) * len(self._source)
        self.owners = array("q", [-1]) * len(self._text)
        #: By the source's token, the pairs of numbers that differ.
        self.faults: dict[int, Match] = {}
        self._grow(0, 0, 1)  # most texts keep the order, which spares them the search for anchors
        for length, must_be_unique in _PASSES:
            self._anchor(length, must_be_unique)

    def match(self, index: int, at: int) -> Match | None:
        """How the text's tokens from `at` on stand for the source's from `index` on, rightly or wrongly, or None."""
        source, text = self._source, self._text
        if not (0 <= index < len(source) and 0 <= at < len(text)):
            return None
        is_alike = source.symbols[index] == text.symbols[at]
        if is_alike and not (source.is_numeral[index] and text.is_numeral[at]):
            return _EQUAL
        is_same_numeral = is_alike and source.word(index) == text.word(at)
        if is_same_numeral and source.signs_around(index) == text.signs_around(at):
            return _EQUAL
        if not (source.is_numeral[index] or text.is_numeral[at] or source.symbols[index][0].isdecimal()):
            return None
        if (cell := self.lines.cell(index)) is None:
            return None
        found = self._of_numbers(index, at, cell, is_same_numeral) if text.is_numeral[at] else None
        if found is None or found.fault:
            found = self._respelled(index, at, cell) or found
        return found or (_EQUAL if is_alike else None)

    def _of_numbers(self, index: int, at: int, cell: SourceCell, is_same_numeral: bool) -> Match | None:
        found = None
        for ours in self._source.readings(index):
            for theirs in self._text.readings(at):
                if is_same_numeral and ours.length == theirs.length == 1:  # whichever mark each takes for decimals
                    theirs = theirs._replace(size=ours.size, step=ours.step)
                relation = _relation(ours, cell.stored, theirs)
                if relation == "same":
                    if found is None or found.source_length + found.text_length <= 2 or not is_same_numeral:
                        return Match(ours.length, theirs.length)
                elif relation and not found:
                    found = Match(ours.length, theirs.length, relation, (ours, theirs))
        return found

    def _respelled(self, index: int, at: int, cell: SourceCell) -> Match | None:
        """Match a date or a fraction in another spelling, but no plain number: spellings have no sign or point."""
        if index != cell.first or not cell.passage.spellings or self._is_one_number(cell):
            return None
        found, key = None, ""
        for length in range(1, min(_LONGEST_SPELLING, len(self._text) - at) + 1):
            key += key_of(self._text.word(at + length - 1))
            if key in cell.spellings:
                found = Match(cell.last - cell.first, length)
        return found

    def _is_one_number(self, cell: SourceCell) -> bool:
        is_text = cell.stored is None and self._source.is_numeral[cell.first]
        return bool(is_text) or self._source.is_numeral.count(True, cell.first, cell.last) == 1

    def _anchor(self, length: int, must_be_unique: bool) -> None:
        ours = _places(self._source.symbols, self.partners, length)
        theirs = _places(self._text.symbols, self.owners, length) if ours else {}
        for run, indexes in ours.items():
            places = theirs.get(run, ())
            if not must_be_unique or len(indexes) == len(places) == 1:
                free = (at for at in places if self.owners[at] < 0)
                for index in indexes:
                    if self.partners[index] < 0 and (at := next(free, -1)) >= 0:
                        self._grow(index, at, 1)
                        self._grow(index - 1, at - 1, -1)

    def _grow(self, index: int, at: int, direction: int) -> None:
        while True:
            if direction > 0:
                index, at = self._pair_equal(index, at)
            if found := self._free_match(index, at, direction):
                self._pair(index, at, found)
                index, at = index + direction * found.source_length, at + direction * found.text_length
                continue
            for ours, theirs in _SKIPS:
                if self._resumes(index + direction * ours, at + direction * theirs, direction):
                    index, at = index + direction * ours, at + direction * theirs
                    break
            else:
                return

    def _pair_equal(self, index: int, at: int) -> tuple[int, int]:
        """Pairs the words that are equal from here on, and returns the places after them. This is only for speed."""
        ours, theirs, partners, owners = self._source.symbols, self._text.symbols, self.partners, self.owners
        is_numeral, end = self._source.is_numeral, min(len(ours), index + len(theirs) - at)
        while index < end and ours[index] == theirs[at] and not is_numeral[index] and partners[index] == owners[at] < 0:
            partners[index], owners[at] = at, index
            index, at = index + 1, at + 1
        return index, at

    def _resumes(self, index: int, at: int, direction: int) -> bool:
        found = self._free_match(index, at, direction)
        if not found:
            return False
        is_distinct = self._source.is_numeral[index] and len(self._text.symbols[at]) > 2
        after = index + direction * found.source_length, at + direction * found.text_length
        return bool(is_distinct or self.match(*after))

    def _free_match(self, index: int, at: int, direction: int) -> Match | None:
        if not (0 <= index < len(self.partners) and 0 <= at < len(self.owners)):
            return None
        if self.partners[index] >= 0 or self.owners[at] >= 0 or not (found := self.match(index, at)):
            return None
        if found.source_length == found.text_length == 1:
            return found
        taken = [*self.partners[index : index + found.source_length], *self.owners[at : at + found.text_length]]
        return found if direction > 0 and max(taken) < 0 else found._replace(source_length=1, text_length=1)

    def _pair(self, index: int, at: int, found: Match) -> None:
        for offset in range(found.source_length):
            self.partners[index + offset] = at + min(offset, found.text_length - 1)
        for offset in range(found.text_length):
            self.owners[at + offset] = index + min(offset, found.source_length - 1)
        if found.fault:
            self.faults[index] = found


def _places(symbols: list[str], paired: "array[int]", length: int) -> dict[int, list[int]]:
    """Where each run of this many unpaired tokens starts, by the run's hash."""
    places: dict[int, list[int]] = {}
    free = 0
    for end, partner in enumerate(paired, 1):
        free = free + 1 if partner < 0 else 0
        if free >= length:
            places.setdefault(hash(tuple(symbols[end - length : end])), []).append(end - length)
    return places


def _relation(ours: Number, stored: float | None, theirs: Number) -> Literal["same"] | Fault | None:
    """Whether two numbers are the same, differ only in sign or point, or are unrelated (None).

    The text may give the number as it is shown or the quantity behind it, and may round either.
    """
    found: Fault | None = None
    for size, sign, scale in _values(ours, stored, theirs):
        if _rounds_to(size / scale, theirs):
            if sign * theirs.sign >= 0 or not theirs.size:
                return "same"
            found = "sign"
    if found or not (ours.size and theirs.size):
        return found
    shifted = ours.size * 10.0 ** round(math.log10(theirs.size / ours.size))
    may_be_rounded = stored is not None and theirs.size >= 10 * theirs.step
    is_shifted = _rounds_to(shifted, theirs) if may_be_rounded else math.isclose(shifted, theirs.size)
    return "point" if is_shifted else None


def _values(ours: Number, stored: float | None, theirs: Number) -> Iterator[tuple[float, int, float]]:
    """Each size and sign that the source's number has, with the scale that the text's is then taken at."""
    if stored is None:
        yield ours.size, ours.sign, 1
        yield ours.size * ours.scale, ours.sign, theirs.scale
    else:
        sign = -1 if stored < 0 else 1
        yield ours.size, ours.sign or sign, 1
        yield abs(stored), sign, theirs.scale


def _rounds_to(size: float, number: Number) -> bool:
    return abs(size - number.size) <= number.step / 2 + size * _NOISE
