"""The lines of a source and of a text that differ, laid out as tokens. Lines that both have alike are left out."""

import csv
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

from unabridged.audit.dialect import key_of, plain
from unabridged.audit.passages import Passage
from unabridged.audit.tokens import PLACEHOLDER, Tokens, decimal_mark

#: A shorter line, unless it has cells, may be one cell of a row, and is always compared in its place.
_TELLING_LINE = 24
_EMPHASIS = re.compile(r"[*`]|~~")
_CSV_COMMA = re.compile(r"[^\d\s],\S|,[^\d\s]|\d,(?:\d\d?|\d{4,}+),")
_CSV_SHARE = 0.8
_CELL_BREAK = re.compile(r"[|\t]")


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
    """`source` and `text` are the tokens of each side, and `rows` say where the source's come from."""

    def __init__(self, passages: Sequence[tuple[str, Passage]], text: str) -> None:
        self.rows = [SourceRow(part, row, []) for part, passage in passages for row in _rows(passage)]
        source = [row.passage.text for row in self.rows]
        mark = decimal_mark("\n".join(source))
        if any(row.passage.cells or "|" in row.passage.text for row in self.rows):
            text = _tabbed(text)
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
    """A row that holds a table gives way to what it holds."""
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
    """What lines that are alike share. A space may stand for a pipe, unless the pipes show where a cell is empty."""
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
    telling = (key for key in alike if len(key) >= _TELLING_LINE or key in of_rows)
    return {key: f"{PLACEHOLDER}{number}" for number, key in enumerate(telling)}


def _tabbed(text: str) -> str:
    """A text that is CSV with tabs for its commas, since "120,150" is there two numbers."""
    lines = text.split("\n")
    with_commas = [line for line in lines if "," in line and not _CELL_BREAK.search(line)]
    is_most = with_commas and len(with_commas) >= _CSV_SHARE * sum(map(bool, lines))
    if not (is_most and _CSV_COMMA.search(with_commas[0])):
        return text
    try:
        return "\n".join("|" + "|".join(next(csv.reader([line]), [])) + "|" for line in lines)
    except csv.Error:
        return text
