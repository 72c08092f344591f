"""The input of a formula's parser: glyphs with their ink and their fonts, measured as in `layout.geometry`."""

from enum import Enum
from typing import NamedTuple

from unabridged.model import Rectangle


class FontKind(Enum):
    """What a font is for, as far as its name tells."""

    TEXT = "text"  # prose, and a formula's digits and upright words
    MATH = "math"  # variables and signs, or both and all else, as in an OpenType math font
    EXTENSION = "extension"  # large operators, brackets and roots
    CALLIGRAPHIC = "calligraphic"  # signs, and capitals for \mathcal
    BLACKBOARD = "blackboard"
    FRAKTUR = "fraktur"


class Font(NamedTuple):
    """A font's name, without the tag of its subset, and how its letters look."""

    name: str
    kind: FontKind = FontKind.TEXT
    bold: bool = False
    italic: bool = False
    family: str = ""  # "sans-serif" or "monospace", for the fonts that TeX has for such letters


class Glyph(NamedTuple):
    """One glyph of a page."""

    text: str  # one character, or a ligature's letters
    at: int  # pdfium's index of it
    left: float  # the four sides of its ink
    top: float
    right: float
    bottom: float
    x: float  # its origin
    baseline: float
    end: float  # where its advance ends
    size: float
    font: Font

    @property
    def box(self) -> Rectangle:
        return self.left, self.top, self.right, self.bottom
