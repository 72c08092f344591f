"""Finds the strips that are displayed formulas, stacks their lines, and gives them their numbers.

Distances are in ems.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from unabridged.layout.formula_search.inline import Run, has_money, is_worth_latex, spaced
from unabridged.layout.formula_search.strips import Strip
from unabridged.layout.formula_search.tokens import ASCENT, DESCENT, Kind, Token
from unabridged.layout.geometry import Rule, median
from unabridged.layout.markers import MARKER
from unabridged.titles import CAPTION

#: A line of prose has this many words. So many such lines show where a column's edges are.
_PROSE_WORDS, _NEAR_LINES = 3, 5
#: Edges that differ by less are flush. A display is set in by that much, and a centred one is off by the third at most.
_FLUSH, _INDENT, _OFF_CENTRE = 0.25, 1.4, 0.8
#: A wider gap parts a formula from its number, and a wider one than that parts the cells of a table.
_NUMBER_GAP, _CELL_GAP = 0.45, 1.1
#: The usual distance of baselines, where a page does not show it, and the most that it is.
_PITCH, _MOST_PITCH = 1.2, 2.2
#: Beyond the usual space between lines: what sets a display apart, and the most between the lines of one.
_APART, _STACKED = 0.25, 0.5
#: The most between two lines of a display that are too tall for that.
_CLEARANCE = 0.75
#: Of a display's glyphs, this share is mathematics if it is centred or numbered, and that share if it is only set in.
_SOME, _MOST = 0.3, 0.65
#: A centred formula with a relation has this many words at most.
_MOST_WORDS = 10
#: A formula of fewer glyphs that stands alone is a label.
_FEWEST_GLYPHS = 3
#: The rules of a table lie this near to its rows.
_TABLE_REACH = 12

_NUMBER = re.compile(r"\((?:[A-Z]{1,4}[.-]?)?\d{1,3}(?:[.\-–]\d{1,3}){0,2}\.?[a-z]?[′'’]*\)|\([∗*†⋆]{1,3}\)")
_NAME = re.compile(r"\([A-Z][A-Za-z]{0,9}\d?\)")
_RELATION = re.compile("[=<>≤≥≈≡≠∼≃≅∝∈∉⊂⊆⊃⊇→←↦⇒⇔⟶⟹⟺≪≫≜≔⩽⩾]")


class Display(NamedTuple):
    """A displayed formula: its strips, its own tokens, and those of its number."""

    strips: list[Strip]
    tokens: list[Token]
    number: Run


class _Row(NamedTuple):
    """A strip, parted into its formula and any number beside it."""

    strip: Strip
    body: Strip
    number: Run


def find(runs: Mapping[Strip, Sequence[Run]], rules: Sequence[Rule]) -> Iterator[Display]:
    """The displays among a page's strips, which are in the order of drawing, each with its runs of mathematics."""
    page = _Page(runs, rules)
    stacks: list[list[_Row]] = []
    rows = [_row(strip) for strip in runs]
    sure = [page.is_displayed(row) for row in rows]
    for at, row in enumerate(rows):
        last = stacks[-1][-1] if stacks else None
        is_under = bool(last and at and last is rows[at - 1] and page.are_stacked(last.body, row.body))
        is_over = at + 1 < len(rows) and sure[at + 1] and page.are_stacked(row.body, rows[at + 1].body)
        if sure[at] or ((is_under or is_over) and page.may_be_a_line(row)):
            if not is_under:
                stacks.append([])
            stacks[-1].append(row)
    numbers = [
        each for each, taken in zip(runs, sure, strict=True) if not taken and _NUMBER.fullmatch(_text(each.tokens))
    ]
    lone = {at: strip for strip in numbers for at in (strip.first, strip.last)}
    for stack in stacks:
        yield from _numbered(stack, lone)


def _text(tokens: Sequence[Token]) -> str:
    return "".join([token.text for token in tokens])


def _is_equation(strip: Strip) -> bool:
    """Whether a strip has a relation, and a variable or a fraction that is surely a formula's."""
    has_algebra = any(token.is_sure and token.kind in (Kind.VARIABLE, Kind.LETTER, Kind.BAR) for token in strip.tokens)
    return has_algebra and bool(_RELATION.search(_text(strip.tokens)))


def _row(strip: Strip) -> _Row:
    first, *rest = pieces = spaced(strip.tokens, _NUMBER_GAP * strip.size)
    is_far = rest and rest[-1][0].left - pieces[-2][-1].right > _INDENT * strip.size
    if rest and (_NUMBER.fullmatch(_text(rest[-1])) or (is_far and _NAME.fullmatch(_text(rest[-1])))):
        return _Row(strip, Strip(token for piece in pieces[:-1] for token in piece), rest[-1])
    if rest and _NUMBER.fullmatch(_text(first)) and rest[0][0].left - first[-1].right > _CELL_GAP * strip.size:
        return _Row(strip, Strip(token for piece in rest for token in piece), first)
    return _Row(strip, strip, [])


def _numbered(stack: Sequence[_Row], lone: dict[int, Strip]) -> Iterator[Display]:
    """A stack as one formula, or as one for each number if it has several.

    `lone` has the numbers on lines of their own that are still free, by their first and last place in the drawing.
    """
    ends = [at for at, row in enumerate(stack, 1) if row.number or row.strip.last + 1 in lone]
    # Lines that start with a relation carry on the one above, unless they lead to a number of their own.
    cuts = [
        next((at for at in range(end, following) if not _RELATION.match(stack[at].body.tokens[0].text)), end)
        for end, following in pairwise(ends)
    ]
    for start, stop in pairwise([0, *cuts, len(stack)]):
        rows = stack[start:stop]
        strips, number = [row.strip for row in rows], next((row.number for row in rows if row.number), [])
        top, bottom = strips[0].top - _PITCH * strips[0].size, strips[-1].bottom + _PITCH * strips[-1].size
        for at in () if number else (strips[-1].last + 1, strips[0].first - 1):
            if (beside := lone.get(at)) and top < beside.bottom and beside.top < bottom:
                del lone[beside.first], lone[beside.last]
                strips, number = [*strips, beside], beside.tokens
                break
        yield Display(strips, [token for row in rows for token in row.body.tokens], number)


class _Page:
    """Judges strips by the prose and the rules around them."""

    def __init__(self, runs: Mapping[Strip, Sequence[Run]], rules: Sequence[Rule]) -> None:
        self._runs, self._rules = runs, rules
        self._prose = list(filter(self._is_prose, runs))
        pitches = [(below.baseline - above.baseline) / above.size for above, below in pairwise(self._prose)]
        usual = sorted(pitch for pitch in pitches if 1 <= pitch < _MOST_PITCH)
        strips = list(runs)
        #: The strips that are drawn before and after each.
        self._beside = {strip: strips[max(at - 1, 0) : at] + strips[at + 1 : at + 2] for at, strip in enumerate(strips)}
        #: The strips that follow one which breaks off in the middle of a formula.
        self._carried_over = {below for above, below in pairwise(runs) if _breaks_off(above, runs[above])}
        #: The usual space between two lines.
        self._leading = (median(usual[: len(usual) // 2 + 1]) if usual else _PITCH) - ASCENT - DESCENT

    def is_displayed(self, row: _Row) -> bool:
        body, runs = row.body, self._runs[row.strip]
        has_relation = bool(_RELATION.search(_text(body.tokens)))
        if not (runs or has_relation) or not self._may_be(row):
            return False
        words, share = self._words(row.strip), self._share(row.strip)
        is_sure, is_formula = any(token.is_sure for token in body.tokens), any(map(is_worth_latex, runs))
        if row.number:
            is_math = is_formula or (has_relation and bool(runs))
            return is_math and (not words or share > _MOST or (has_relation and not self._is_flush(body)))
        count = sum([len(token.glyphs) for token in body.tokens])
        if self._is_centred(body) and (self._is_apart(body, above=True) or self._is_apart(body, above=False)):
            if words:
                return (is_formula and share > _SOME) or (has_relation and is_sure and len(words) <= _MOST_WORDS)
            return is_formula or (is_sure and count > _FEWEST_GLYPHS)
        if count < _FEWEST_GLYPHS or not (is_formula or (is_sure and has_relation)):
            return False
        if not words:
            return not (self._is_flush(body) or row.strip in self._carried_over) or self._is_apart(body, above=True)
        is_set_in = self._indents(body)[0] > _INDENT and not self._is_flush(body)
        has_fraction = any(token.kind is Kind.BAR for token in body.tokens)
        return share > _MOST and is_set_in and (has_fraction or self._is_apart(body, above=True))

    def may_be_a_line(self, row: _Row) -> bool:
        """Whether a strip that is stacked on a display may be another line of it."""
        is_math = self._share(row.strip) > _SOME or (self._runs[row.strip] and _RELATION.search(_text(row.body.tokens)))
        is_number = _NUMBER.fullmatch(_text(row.body.tokens)) or _text(row.body.tokens).isdecimal()
        return bool(is_math) and not is_number and self._may_be(row) and not self._is_flush(row.body)

    def are_stacked(self, above: Strip, below: Strip) -> bool:
        """Whether two strips are near enough to be lines of one formula, with no rule between them."""
        em = max(above.size, below.size)
        overlaps = below.left < above.right + _INDENT * em and above.left < below.right
        left, right = min(above.left, below.left), max(above.right, below.right)
        is_ruled = any(
            above.bottom < r.at < below.top and r.start < left - 1 and right + 1 < r.end for r in self._rules
        )
        return self._are_near(above, below) and (overlaps or below.tokens[0].kind is Kind.OPERATOR) and not is_ruled

    def _are_near(self, above: Strip, below: Strip) -> bool:
        em = max(above.size, below.size)
        gap, pitch = (below.top - above.bottom) / em, (below.baseline - above.baseline) / em
        return -1 < gap < _CLEARANCE or 0 < pitch < self._leading + ASCENT + DESCENT + _STACKED

    def _may_be(self, row: _Row) -> bool:
        """Whether a strip is none of these: a caption, a list's item, a table's row, a sum of money."""
        body = row.body
        text = " ".join(map(_text, spaced(body.tokens, _FLUSH * body.size)))
        if CAPTION.match(text) or (has_money(body.tokens) and not _is_equation(body)):
            return False
        first = body.tokens[0]
        has_marker = MARKER.match(text) and text[0] not in "-–−∗*·" and first.kind is not Kind.VARIABLE
        has_bullet = first.kind is Kind.SIGN and not first.is_math and text.startswith(f"{first.text} ")
        if (has_marker or has_bullet) and not self._is_centred(body):
            return False
        if row.number:
            return True
        around = [each for each in self._beside[row.strip] if each.left < body.right and body.left < each.right]
        near = [each for each in around if self._are_near(*sorted((each, body), key=attrgetter("baseline")))]
        return not any(map(self._is_table_row, (body, *[_row(each).body for each in near])))

    def _is_table_row(self, strip: Strip) -> bool:
        cells = _cells(strip)
        related = sum(bool(_RELATION.search(_text(cell))) or cell[-1].text == "," for cell in cells)
        if len(cells) == 1 or (self._is_flush(strip) and self._is_wordy(strip) and not self._is_between_rules(strip)):
            return False  # a justified line may have wide gaps too
        return 2 * related < len(cells) or self._is_between_rules(strip)

    def _is_between_rules(self, strip: Strip) -> bool:
        reach = _TABLE_REACH * strip.size
        over = [rule.at for rule in self._rules if rule.start < strip.left + 1 and strip.right - 1 < rule.end]
        return any(0 < strip.top - at < reach for at in over) and any(0 < at - strip.bottom < reach for at in over)

    def _is_prose(self, strip: Strip) -> bool:
        """Whether a strip is a line of a paragraph, and no equation with a remark beside it."""
        first, *others = spaced(strip.tokens, _CELL_GAP * strip.size)
        has_remark = others and _RELATION.search(_text(first)) and not any(each.kind is Kind.WORD for each in first)
        is_tall = strip.bottom - strip.top > _MOST_PITCH * strip.size
        return self._is_wordy(strip) and self._share(strip) < _MOST and not (has_remark or is_tall)

    def _is_wordy(self, strip: Strip) -> bool:
        return sum(token.kind is Kind.WORD for token in strip.tokens) >= _PROSE_WORDS

    def _words(self, strip: Strip) -> list[Token]:
        inside = {token for run in self._runs[strip] for token in run}
        return [token for token in strip.tokens if token.kind is Kind.WORD and token not in inside]

    def _share(self, strip: Strip) -> float:
        """How much of a strip is not prose."""
        prose = sum([len(token.glyphs) for token in self._words(strip)])
        return 1 - prose / max(sum([len(token.glyphs) for token in strip.tokens]), 1)

    def _column(self, strip: Strip) -> list[Strip]:
        """The nearest lines of prose above and below."""
        middle = (strip.left + strip.right) / 2
        others = [
            each for each in self._prose if each.left < middle and strip.left < each.right and each.first != strip.first
        ]
        return nsmallest(_NEAR_LINES, others, key=lambda each: abs(each.baseline - strip.baseline))

    def _indents(self, strip: Strip) -> tuple[float, float]:
        if not (column := self._column(strip)):
            return 0, 0
        left, right = min([each.left for each in column]), max([each.right for each in column])
        return (strip.left - left) / strip.size, (right - strip.right) / strip.size

    def _is_centred(self, strip: Strip) -> bool:
        left, right = self._indents(strip)
        is_even = abs(left - right) < (_OFF_CENTRE if left > _INDENT else _FLUSH) and left > _FLUSH
        return is_even and not self._is_flush(strip)

    def _is_flush(self, strip: Strip) -> bool:
        return any(abs(each.left - strip.left) < _FLUSH * strip.size for each in self._column(strip))

    def _is_apart(self, strip: Strip, *, above: bool) -> bool:
        """Whether there is more space on one side of a strip than between two lines."""
        gaps = [
            strip.top - each.bottom if above else each.top - strip.bottom
            for each in self._runs
            if each.left < strip.right and strip.left < each.right and each.first != strip.first
            if (each.baseline < strip.baseline) == above
        ]
        return min(gaps, default=float("inf")) > (self._leading + _APART) * strip.size


def _breaks_off(strip: Strip, runs: Sequence[Run]) -> bool:
    last = strip.tokens[-1]
    return bool(runs) and (last.kind is Kind.OPERATOR or (last.text == "," and last.is_math))


def _cells(strip: Strip) -> list[Run]:
    """The pieces of a strip that wide gaps part, outside its brackets and after no tall brace."""
    cells: list[Run] = []
    depth = 0
    for piece in spaced(strip.tokens, _CELL_GAP * strip.size):
        if depth > 0 or (cells and any(t.is_tall and t.bottom - t.top > 2 * strip.size for t in cells[-1])):
            cells[-1] += piece
        else:
            cells.append(piece)
        depth += sum((token.kind is Kind.OPENING) - (token.kind is Kind.CLOSING) for token in piece)
    return cells
