"""Finds what a text has changed although it holds every digit: a sign, a decimal point, or the order of cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from unabridged.audit.alignment import Alignment, Fault, LinesToCompare, SourceCell, SourceRow
from unabridged.audit.passages import Passage
from unabridged.audit.report import Changed
from unabridged.audit.tokens import Number, Tokens

#: How many tokens on each side of a number are its surroundings.
_AROUND = 4
#: How many tokens from a number its row's label is looked for.
_LABEL_REACH = 24
_CELL_BREAK = re.compile(r"[\t\n|]")
_DASH = re.compile("[-‐‒–—−]")

#: How many times in a row's text the cells are searched for the next one. It keeps the time linear in a wide row.
_SEARCHES = 12
#: How many of a table's rows are looked at to see where the text has its columns.
_SAMPLE_ROWS = 20
_QUOTED = 60


class _Suspect(NamedTuple):
    """A number of the source that is paired with one of the same digits and another value."""

    token: int
    cell: SourceCell
    fault: Fault
    ours: Number
    theirs: Number


def find(passages: Sequence[tuple[str, Passage]], text: str) -> list[Changed]:
    """The text's changes, in the source's order. Each passage comes with the address of its part."""
    lines = LinesToCompare(passages, text)
    if not any(row.cells for row in lines.rows):
        return []
    alignment = Alignment(lines)
    swaps = _Swaps(alignment)
    found = [(row.cells[0].first, entry) for row, entry in swaps.found.items()]
    found += [(index, entry) for index, cell, entry in _numbers(alignment) if cell.row not in swaps.reordered]
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def _numbers(alignment: Alignment) -> Iterator[tuple[int, SourceCell, Changed]]:
    lines = alignment.lines
    suspects = [
        _Suspect(index, cell, match.fault, *match.numbers)
        for index, match in alignment.faults.items()
        if match.fault and match.numbers and (cell := lines.cell(index)) and not cell.passage.is_formula
    ]
    symbols = {lines.source.symbols[suspect.token] for suspect in suspects}
    in_source, in_text = (_counts(tokens, symbols) for tokens in (lines.source, lines.text))
    # Two lines that differ only in this number, and that the text has in another order, look like two faults.
    keys = [(_context(lines, suspect), _value(suspect.ours), _value(suspect.theirs)) for suspect in suspects]
    seen = set(keys)
    for (index, cell, fault, ours, theirs), (context, right, wrong) in zip(suspects, keys, strict=True):
        if (context, wrong, right) in seen or not _is_same_place(alignment, index, cell):
            continue
        # Figures that a document has twice, once as costs, may be paired crosswise.
        is_balanced = in_text[right] >= in_source[right] and in_text[wrong] <= in_source[wrong]
        if not is_balanced or _has_its_label(alignment, index, cell):
            source, text = lines.source.written[slice(*ours.span)], lines.text.written[slice(*theirs.span)]
            address, line = cell.passage.address, lines.line_number(alignment.partners[index])
            yield index, cell, Changed(address, fault, source, text, line, address, cell.row.part)


def _value(number: Number) -> tuple[str, bool]:
    return f"{number.size:.12g}", number.sign < 0


def _counts(tokens: Tokens, symbols: set[str]) -> Counter[tuple[str, bool]]:
    """How often each value stands, of those with these significant digits."""
    places = (index for index, symbol in enumerate(tokens.symbols) if symbol in symbols) if symbols else ()
    return Counter(_value(number) for index in places for number in tokens.readings(index))


def _around(index: int, cell: SourceCell, reach: int) -> range:
    """The tokens of its own row that are this near."""
    return range(max(cell.row.cells[0].first, index - reach), min(cell.row.cells[-1].last, index + reach + 1))


def _context(lines: LinesToCompare, suspect: _Suspect) -> tuple[str, ...]:
    return tuple(lines.source.symbols[index] for index in _around(suspect.token, suspect.cell, _AROUND))


def _has_its_label(alignment: Alignment, index: int, cell: SourceCell) -> bool:
    """Whether the text has a word of the number's row close to it, if the row has words."""
    source, partners = alignment.lines.source, alignment.partners
    words = [other for other in _around(index, cell, _LABEL_REACH) if not source.is_numeral[other]]
    is_near = (partners[word] >= 0 and abs(partners[word] - partners[index]) <= 2 * abs(word - index) for word in words)
    return not words or any(is_near)


def _is_same_place(alignment: Alignment, index: int, cell: SourceCell) -> bool:
    """Whether the surroundings show that the text's number stands for the source's."""
    source, text, partners = alignment.lines.source, alignment.lines.text, alignment.partners
    at, match = partners[index], alignment.faults[index]
    before, after = (index - 1, at - 1), (index + match.source_length, at + match.text_length)
    are_paired = [_are_paired(alignment, *neighbours) for neighbours in (before, after)]
    gaps = [(source.gap(index), text.gap(at)), (source.gap(after[0]), text.gap(after[1]))]
    is_value = cell.stored is not None  # its cell holds nothing else but a unit
    are_edges = [bool((is_value or _CELL_BREAK.search(ours)) and _CELL_BREAK.search(theirs)) for ours, theirs in gaps]
    if _is_run_together(alignment, index, at, gaps) or (not all(are_paired) and _has_twin(alignment, index, at)):
        return False
    around = [other for other in range(index - _AROUND, index + _AROUND + 1) if 0 <= other < len(source)]
    around.remove(index)
    support = sum(partners[other] >= 0 and 0 < (partners[other] - at) / (other - index) <= 3 for other in around)
    is_enclosed = all(map(max, are_paired, are_edges))
    if match.fault == "sign" or source.digits(index).lstrip("0") == text.digits(at).lstrip("0"):
        return is_enclosed or support >= min(2, len(around))
    # Such pairs as 1 and 10 also meet by chance.
    if all(are_paired):
        return support >= min(2, len(around))
    (ours, theirs), side = (before, -1) if are_paired[0] else (after, 1)
    return is_enclosed and all(_are_paired(alignment, ours + side * n, theirs + side * n) for n in range(3))


def _are_paired(alignment: Alignment, index: int, at: int) -> bool:
    """Whether these two tokens are paired. The starts of the two sides count as a pair, and so do their ends."""
    if 0 <= at < len(alignment.owners):
        return alignment.owners[at] == index >= 0
    return not 0 <= index < len(alignment.partners)


def _is_run_together(alignment: Alignment, index: int, at: int, gaps: list[tuple[str, str]]) -> bool:
    """Whether one side has only joined what the other has apart: "3 | 0" as "30", or "46.8 | -" as "46.8-"."""
    source, text = alignment.lines.source, alignment.lines.text
    match = alignment.faults[index]
    if match.fault == "sign":
        ours, theirs = (len(_DASH.findall("".join(side))) for side in zip(*gaps, strict=True))
        return bool(match.numbers and match.numbers[1].sign < 0 and ours >= theirs > 0)
    if gaps[0][0] and not gaps[0][1]:
        return True  # the end of a name
    words = source.word(index), text.word(at)
    if words[0] == gaps[0][1][-1:] + words[1] or words[1] == gaps[0][0][-1:] + words[0]:
        return True  # ".5" against the end of a word
    if all(map(str.isdecimal, words)) and any(word.startswith("0") for word in words):
        return True  # a code, such as 01
    return any(
        whole.digits(one)
        in (parts.digits(other - 1) + parts.digits(other), parts.digits(other) + parts.digits(other + 1))
        and whole.digits(one) != parts.digits(other)
        and (parts is text or "." not in text.word(at))
        for whole, one, parts, other in ((text, at, source, index), (source, index, text, at))
    )


def _has_twin(alignment: Alignment, index: int, at: int) -> bool:
    """Whether the right number stands unpaired next to the wrong one, as where a cell is repeated or dropped."""
    lines = alignment.lines
    for side in (-1, 1):
        for pair, tokens, paired, place in (
            ((index, at + side), lines.text, alignment.owners, at + side),
            ((index + side, at), lines.source, alignment.partners, index + side),
        ):
            is_in_line = 0 <= place < len(paired) and "\n" not in tokens.gap(place + (side < 0))
            is_free = is_in_line and not _are_paired(alignment, index + side, at + side)
            if is_free and (found := alignment.match(*pair)) and not found.fault:
                return True
    return False


class _Piece(NamedTuple):
    """A run of tokens that may change places: a cell, or a number in a paragraph."""

    cell: SourceCell
    first: int
    last: int

    @property
    def column(self) -> int:
        return self.cell.passage.columns.start


class _Swap(NamedTuple):
    """A row that the text has with its pieces in another order."""

    row: SourceRow
    moved: Sequence[_Piece]  # in the text's order
    at: int  # the text's token at which the row starts
    columns: tuple[int, int]  # two that are concerned
    into_empty_cell: bool = False


class _Swaps:
    """Finds the rows whose cells the text has in other places. `found` has an entry for each."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._source, self._text = alignment, alignment.lines.source, alignment.lines.text
        swaps: list[_Swap] = []
        self._searches = 0
        self._in_order: dict[int, list[SourceRow]] = defaultdict(list)
        self._in_place: dict[int, list[SourceRow]] = defaultdict(list)
        for row in alignment.lines.rows:
            swaps += self._of_row(row)
        counts = Counter(swap.row.passage.table for swap in swaps)
        #: The rows that are all there in another order, rightly or not.
        self.reordered = {swap.row for swap in swaps}
        self.found = {s.row: self._entry(s) for s in swaps if self._is_wrong(s, counts[s.row.passage.table])}

    def _of_row(self, row: SourceRow) -> Iterator[_Swap]:
        table = row.passage.table
        pieces = [_Piece(cell, cell.first, cell.last) for cell in row.cells if cell.last > cell.first]
        if not row.cells:
            self._in_order[table].append(row)
            self._in_place[table].append(row)
        elif pieces and self._is_paired_in_order(pieces):
            self._in_order[table].append(row)
            yield from self._into_empty_cell(row, pieces) if table else ()
        elif pieces and not row.passage.is_formula:
            yield from self._reordered(row, pieces if len(pieces) > 1 else self._numbers_apart(pieces[0]))

    def _is_paired_in_order(self, pieces: list[_Piece]) -> bool:
        span = range(pieces[0].first, pieces[-1].last)
        partners = [self._alignment.partners[index] for index in span]
        is_run = partners[0] >= 0 and all(0 <= after - before <= 1 for before, after in pairwise(partners))
        return is_run and self._alignment.faults.keys().isdisjoint(span)

    def _numbers_apart(self, whole: _Piece) -> list[_Piece]:
        pieces = []
        for is_numeral, group in groupby(range(whole.first, whole.last), self._source.is_numeral.__getitem__):
            run = list(group)
            edges = [*run, run[-1] + 1] if is_numeral else [run[0], run[-1] + 1]
            pieces += [_Piece(whole.cell, first, last) for first, last in pairwise(edges)]
        return pieces

    def _reordered(self, row: SourceRow, pieces: list[_Piece]) -> Iterator[_Swap]:
        readings = []
        for at in self._starts(pieces) if len(pieces) > 1 else ():
            if (order := self._order(pieces, at)) is not None:
                moved = [pieces[number] for place, number in enumerate(order) if number != place]
                readings.append((self._foreign_tokens(pieces, at), len(moved), at, moved))
        if not readings:
            return
        foreign, _, at, moved = min(readings)
        is_own = not foreign or (foreign < 0.5 and any(mark in self._text.gap(at) for mark in "\n|"))
        if not moved:
            self._in_order[row.passage.table].append(row)
        elif is_own and self._is_swap(row, pieces, moved, at):
            yield _Swap(row, moved, at, (moved[0].column, min(piece.column for piece in moved)))

    def _is_swap(self, row: SourceRow, pieces: list[_Piece], moved: list[_Piece], at: int) -> bool:
        """Whether the new order is a real swap, and not a row that is wrapped over lines and read another way."""
        numbers = sum(self._source.is_numeral[piece.first] and piece.last - piece.first == 1 for piece in moved)
        last = min(at + pieces[-1].last - pieces[0].first, len(self._text)) - 1
        is_one_line = self._text.line_start(at) == self._text.line_start(last)
        if pieces[0].cell is pieces[-1].cell:
            return numbers == len(moved) and (is_one_line or len(moved) < len(pieces))
        if row.passage.is_inferred and not is_one_line:
            return len(moved) == 2 and numbers >= (1 if len(pieces) > 2 else 2)
        return True

    def _foreign_tokens(self, pieces: list[_Piece], at: int) -> float:
        """The share of the text here that is paired with other rows. The next row may start as this one does."""
        first, last = pieces[0].first, pieces[-1].last
        owners = self._alignment.owners[at : at + last - first]
        return sum(owner >= 0 and not first <= owner < last for owner in owners) / len(owners)

    def _starts(self, pieces: list[_Piece]) -> list[int]:
        """The tokens at which the text may have the row: by its neighbours, and by what is paired of it."""
        partners, text = self._alignment.partners, self._text
        first, last = pieces[0].first, pieces[-1].last
        starts = [0] if not first else [partners[first - 1] + 1] if partners[first - 1] >= 0 else []
        starts.append((partners[last] if last < len(partners) else len(text)) - (last - first))
        paired = [index for index in range(first, last) if partners[index] >= 0]
        for index in paired[:1] + paired[-1:]:
            line = text.at(text.line_start(partners[index]))
            starts += [partners[index] - (index - first), line, line + 1]  # the line may start with a row's number
        return [at for at in dict.fromkeys(starts) if 0 <= at < len(text)]

    def _order(self, pieces: list[_Piece], at: int) -> list[int] | None:
        """The order in which the text has all the pieces from `at` on, if it does. It backtracks."""
        order: list[int] = []
        placed: set[int] = set()
        choices = [self._choices(pieces, placed, at)]
        self._searches = _SEARCHES
        while choices:
            if (choice := next(choices[-1], None)) is None:
                choices.pop()
                if order:
                    placed.remove(order.pop())
                continue
            order.append(choice[0])
            placed.add(choice[0])
            if len(order) == len(pieces):
                return order
            choices.append(self._choices(pieces, placed, choice[1]))
        return None

    def _choices(self, pieces: list[_Piece], placed: set[int], at: int) -> Iterator[tuple[int, int]]:
        """Each piece that the text may have at `at`, with where it ends. The one that belongs there comes first."""
        expected = len(placed)
        if expected not in placed and (end := self._end(pieces[expected], at)) is not None:
            yield expected, end
        self._searches -= 1
        for number, piece in enumerate(pieces) if self._searches >= 0 else ():
            if number != expected and number not in placed and (end := self._end(piece, at)) is not None:
                yield number, end

    def _end(self, piece: _Piece, at: int) -> int | None:
        index = piece.first
        while index < piece.last:
            found = self._alignment.match(index, at)
            if found and not found.fault and index + found.source_length <= piece.last:
                index, at = index + found.source_length, at + found.text_length
            elif self._source.symbols[index].isalpha() and piece.cell.stored is not None:
                index += 1  # the unit of a number's format
            else:
                return None
        return at

    def _into_empty_cell(self, row: SourceRow, pieces: list[_Piece]) -> Iterator[_Swap]:
        """Find a swap in which one cell has moved to a column that the source leaves empty."""
        text, partners = self._text, self._alignment.partners
        at = partners[pieces[0].first]
        _, starts_line, before = text.gap(at).rpartition("\n")
        after = text.gap(partners[pieces[0].last - 1] + 1).partition("\n")[0]
        if not starts_line or "|" not in before + after:
            return
        column, offset = 0, text.line_start(at)
        moved = []
        for piece in pieces:
            start = text.starts[partners[piece.first]]
            column, offset = column + text.text.count("|", offset, start), start
            if column not in piece.cell.passage.columns:
                moved.append((piece, column))
        if text.line_start(partners[pieces[-1].first]) != text.line_start(at):
            return
        if not moved:
            self._in_place[row.passage.table].append(row)
        elif len(moved) == 1 and all(moved[0][1] not in piece.cell.passage.columns for piece in pieces):
            piece, column = moved[0]
            yield _Swap(row, [piece], at, (piece.column, column), into_empty_cell=True)

    def _is_wrong(self, swap: _Swap, swapped_rows: int) -> bool:
        """Whether a swap is a fault. A text may order a table's columns its own way, if it does so in every row."""
        table = swap.row.passage.table
        if swap.into_empty_cell:
            if swap.row.passage.is_inferred and swapped_rows > 1:
                return False
            return any(_fills(row, swap.columns) for row in islice(self._in_place[table], _SAMPLE_ROWS))
        if not table or swapped_rows == 1:
            return True
        return any(_fills(row, swap.columns) for row in islice(self._in_order[table], _SAMPLE_ROWS))

    def _entry(self, swap: _Swap) -> Changed:
        in_source = sorted(swap.moved, key=lambda piece: piece.first)
        source, text = (" | ".join(map(self._quoted, pieces)) for pieces in (in_source, swap.moved))
        if swap.into_empty_cell:
            is_rightward = swap.columns[0] < swap.columns[1]
            source, text = [f"{source} | (empty)", f"(empty) | {source}"][:: 1 if is_rightward else -1]
        address, end = (piece.cell.passage.address for piece in (in_source[0], in_source[-1]))
        return Changed(address, "swap", source, text, self._alignment.lines.line_number(swap.at), end, swap.row.part)

    def _quoted(self, piece: _Piece) -> str:
        is_whole = (piece.first, piece.last) == (piece.cell.first, piece.cell.last)
        text = piece.cell.text if is_whole else self._source.word(piece.first)
        return text if len(text) <= _QUOTED else text[:_QUOTED] + "…"


def _fills(row: SourceRow, columns: tuple[int, int]) -> bool:
    """Whether the row has different texts in these two columns."""
    cells = row.passage.cells() if row.passage.cells else ()
    texts = {cell.columns.start: cell.text for cell in cells if cell.columns.start in columns and cell.text.strip()}
    return len(set(texts.values())) == len(columns)
