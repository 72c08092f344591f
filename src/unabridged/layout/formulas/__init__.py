"""Turns the glyphs and rules of one formula into LaTeX, in steps that each make fewer and larger boxes.

symbols     a box for each symbol, which may be drawn with several glyphs
structures  what stands over, under or inside something else, which `neighbours` finds
rows        what stands side by side, with its scripts
spacing     its words and spaces
arrays      what stands on several lines
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.layout.formulas.glyph import Font, FontKind, Glyph
from unabridged.layout.geometry import Rule, side_of
from unabridged.model.rectangles import union

__all__ = ["Font", "FontKind", "Formula", "Glyph", "parse"]

#: What has more glyphs and rules, more glyphs in a square em, or is more ems long, is not parsed.
_MOST_PARTS, _MOST_IN_SQUARE, _LONGEST = 2000, 30, 1000


class Formula(NamedTuple):
    """A formula's LaTeX, on one line and without dollar signs, and whether every glyph and rule found its place."""

    latex: str
    is_sound: bool


def parse(glyphs: Sequence[Glyph], rules: Sequence[Rule] = ()) -> Formula:
    """The formula of some glyphs, in any order, and the horizontal rules among them.

    One that is unsound still has every glyph.
    """
    from unabridged.layout.formulas import structures, symbols

    em = symbols.type_size(glyphs) if glyphs else 0
    if em <= 0 or len(glyphs) + len(rules) > _MOST_PARTS or not _is_spread_like_type(glyphs, em):
        return Formula(symbols.as_stored(glyphs), is_sound=False)
    box = structures.formula(symbols.symbols(glyphs, rules, em))
    return Formula(box.latex, box.is_sound)


def _is_spread_like_type(glyphs: Sequence[Glyph], em: float) -> bool:
    crowds = Counter((glyph.left // em, glyph.top // em) for glyph in glyphs)
    return max(crowds.values()) <= _MOST_IN_SQUARE and side_of(union([glyph.box for glyph in glyphs])) < _LONGEST * em
