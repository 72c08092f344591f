"""Turns the glyphs and rules of one formula into LaTeX."""

from collections.abc import Sequence
from typing import NamedTuple

from unabridged.layout.formulas.glyph import Font, FontKind, Glyph
from unabridged.layout.geometry import Rule

__all__ = ["Font", "FontKind", "Formula", "Glyph", "parse"]


class Formula(NamedTuple):
    """A formula's LaTeX, on one line and without dollar signs, and whether every glyph and rule found its place."""

    latex: str
    is_sound: bool


def parse(glyphs: Sequence[Glyph], rules: Sequence[Rule] = ()) -> Formula:
    """The formula of some glyphs, in any order, and the horizontal rules among them."""
    if not glyphs:
        return Formula("", is_sound=False)

    from unabridged.layout.formulas import structures, symbols

    em = symbols.type_size(glyphs)
    box = structures.formula(symbols.symbols(glyphs, rules, em))
    return Formula(box.latex, box.is_sound)
