"""Turns the glyphs and rules of one formula into LaTeX."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from unabridged.latex import joined, plain_letter, symbol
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
    main = max(glyphs, key=lambda glyph: glyph.size)

    def level(glyph: Glyph) -> str:
        return "" if glyph.size > 0.9 * main.size else "^" if glyph.baseline < main.baseline else "_"

    pieces = []
    for sign, run in groupby(sorted(glyphs, key=lambda glyph: glyph.x), level):
        latex = joined(symbol(plain_letter(letter, "")[1]) for glyph in run for letter in glyph.text)
        pieces.append(f"{sign}{{{latex}}}" if sign else latex)
    return Formula(joined(pieces), not rules and all(glyph.text != "\ufffd" for glyph in glyphs))
