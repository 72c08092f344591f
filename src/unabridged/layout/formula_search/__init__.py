"""Finds the formulas among a page's glyphs. `layout.formulas` then turns each into LaTeX.

tokens     joins glyphs into words, numbers and signs, and says what each may be
strips     joins tokens into lines, each with its scripts, fractions, limits and all that its tall brackets hold
inline     finds the runs of mathematics in a strip
displayed  finds the strips that stand apart from the prose, stacks them, and gives them their numbers
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.layout.formula_search import displayed, inline
from unabridged.layout.formula_search.strips import SCRIPT_SIZE, Strip, strips_of
from unabridged.layout.formula_search.tokens import tokens_of
from unabridged.layout.formulas.glyph import Glyph
from unabridged.layout.geometry import Rule


class Found(NamedTuple):
    """The glyphs of one formula, and the baseline and size of the line that it stands on."""

    glyphs: list[Glyph]
    baseline: float
    size: float
    is_displayed: bool = False
    number: Sequence[Glyph] = ()  # with its brackets


def search(glyphs: Sequence[Glyph], rules: Sequence[Rule]) -> Iterator[Found]:
    """The formulas among upright glyphs, which are in the order of drawing. The rules are the horizontal ones."""
    strips = strips_of(tokens_of(glyphs), rules)
    runs = {strip: inline.runs(strip) for strip in strips}
    taken: set[Strip] = set()
    for display in displayed.find(runs, rules):
        taken.update(display.strips)
        first, number = display.strips[0], [glyph for token in display.number for glyph in token.glyphs]
        own = [glyph for token in display.tokens for glyph in token.glyphs]
        yield Found(own, first.baseline, first.size, True, number)
    for strip in strips:
        for run in () if strip in taken else filter(inline.is_worth_latex, runs[strip]):
            own_line = Strip(run)  # in a table's row, cells differ in baseline
            line = own_line if own_line.has_baseline and own_line.size > SCRIPT_SIZE * strip.size else strip
            yield Found([glyph for token in run for glyph in token.glyphs], line.baseline, line.size)
