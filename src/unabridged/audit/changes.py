"""What a text has changed although it holds every digit: a sign, a decimal point, or the places of a row's cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.audit.alignment import Alignment, Fault
from unabridged.audit.lines import LinesToCompare, SourceCell
from unabridged.audit.passages import Passage
from unabridged.audit.report import Changed
from unabridged.audit.swaps import Swaps
from unabridged.audit.tokens import Number, Tokens

#: How many tokens on each side of a number are its surroundings.
_AROUND = 4
#: How many tokens from a number its row's label is looked for.
_LABEL_REACH = 24
_CELL_BREAK = re.compile(r"[\t\n|]")
_DASH = re.compile("[-‐‒–—−]")


class _Suspect(NamedTuple):
    """A number of the source that is paired with one of the same digits and another value."""

    token: int
    cell: SourceCell
    fault: Fault
    ours: Number
    theirs: Number


def find(passages: Sequence[tuple[str, Passage]], text: str) -> list[Changed]:
    """The changes in the source's order. Each passage comes with the address of its part."""
    lines = LinesToCompare(passages, text)
    if not any(row.cells for row in lines.rows):
        return []
    alignment = Alignment(lines)
    swaps = Swaps(alignment)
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
    """The start and the end of the two sides count as pairs."""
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
