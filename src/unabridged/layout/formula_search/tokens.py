"""Joins glyphs into tokens: words, numbers and single signs. Distances are in ems."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from unabridged.layout.formulas.glyph import FontKind, Glyph
from unabridged.runs import runs_of

#: The part of a line that its scripts reach into and the next line does not, above and below the baseline.
ASCENT, DESCENT = 0.7, 0.1
#: Letters that lie further apart are not one word, and baselines that do are not one.
_LETTER_GAP, _SAME_BASELINE = 0.12, 0.05
#: A glyph with taller ink than this is a large operator or bracket. One that reaches that far down hangs, as √ does.
_TALL, _DEEP = 1.25, 0.5
#: Up to this many italic letters may be a product of variables.
_MOST_FACTORS = 3

_FUNCTION = re.compile(
    r"(?:arc?)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|lim(?:inf|sup)?|(?:arg)?(?:min|max)|sup|inf|arg|det|dim"
    r"|ker|deg|gcd|lcm|mod|Pr|[Tt]r|sgn|diag|Re|Im"
)
#: Fonts of signs that ordinary text borrows from too, for a bullet, a unit or a Greek letter.
_SIGN_FONT = re.compile(r"^(?!.*math).*symbol", re.IGNORECASE)
_SHORT_WORD = re.compile(r"[Ii][fnst]|[Oo][fnr]|[Tt]o|[Ww]e|[Tt]he|and|[Ff]or|[Ll]et|all|are|has|not")
#: TeX takes its Greek capitals from the font of the text.
_TEX_TEXT_FONT, _UPRIGHT_GREEK = re.compile(r"cm(?:r|bx)\d|lmroman|r?[tp]x[rb]", re.IGNORECASE), "ΓΔ∆ΘΛΞΠΣΥΦΨΩΩ"
_CURRENCY_CODES = frozenset({"USD", "EUR", "GBP", "JPY", "CHF", "CNY", "CAD", "AUD", "INR"})
_OPERATORS = "+=<>/·\u0338"  # the last is the stroke through a sign
#: Signs of prose that TeX takes from a mathematical font.
_PROSE_SIGNS = "†‡§¶©®™♣♠♥♦✓"


class Kind(Enum):
    """What a token may be."""

    WORD = auto()  # of prose, or a name in a formula
    FUNCTION = auto()  # such as "log"
    VARIABLE = auto()  # letters of a mathematical font
    LETTER = auto()  # one letter of a text font, or a few italic ones
    NUMBER = auto()
    MONEY = auto()  # the sign of a currency, or a number next to one
    OPERATOR = auto()
    OPENING = auto()
    CLOSING = auto()
    SIGN = auto()  # any other, such as a comma or an accent
    BAR = auto()  # of a fraction. It has no glyphs


#: By Unicode's general category.
_KINDS = {"Nd": Kind.NUMBER, "Sc": Kind.MONEY, "Ps": Kind.OPENING, "Pe": Kind.CLOSING}


class Token:
    """A word, a number, a sign or a fraction's bar. `top` and `bottom` are those of its line, unless it `is_tall`."""

    __slots__ = (
        "baseline", "bottom", "glyphs", "in_fraction", "is_math", "is_sure", "is_tall", "kind", "left", "order",
        "right", "size", "text", "top",
    )  # fmt: skip

    def __init__(
        self, kind: Kind, left: float, right: float, baseline: float, size: float, order: int, glyphs: Sequence[Glyph]
    ) -> None:
        self.kind, self.glyphs = kind, glyphs
        self.text = "".join([glyph.text for glyph in glyphs])
        self.left, self.right, self.baseline, self.size = left, right, baseline, size
        self.top, self.bottom = baseline - ASCENT * size, baseline + DESCENT * size
        self.order = order  # of drawing
        self.is_tall = self.in_fraction = False
        #: Whether its font is mathematical, and whether that is one which only formulas use.
        self.is_math = self.is_sure = False

    @property
    def is_italic(self) -> bool:
        return bool(self.glyphs) and self.glyphs[0].font.italic

    @property
    def is_slanted_letter(self) -> bool:
        return self.kind is Kind.LETTER and self.is_italic


def tokens_of(glyphs: Sequence[Glyph]) -> list[Token]:
    """The tokens of a page, in the order of drawing."""
    tokens = [_token(run, order) for order, run in enumerate(runs_of(glyphs, _goes_on))]
    for amount in [a for pair in pairwise(tokens) for a, b in (pair, pair[::-1]) if _is_amount(a, b)]:
        amount.kind = Kind.MONEY
    has_own_letters = any(map(_is_math_italic, tokens))
    _find_italic_words(tokens, has_own_letters=has_own_letters)
    if not has_own_letters and _takes_variables_from_text(tokens):
        for token, after in pairwise([*tokens, tokens[0]]):
            # A formula's stops and brackets are upright, and those of the label "A." are not.
            is_label = after.is_italic and not after.is_math and after.text in ".)"
            token.is_sure |= token.is_slanted_letter and len(token.text) == 1 and not is_label
    return tokens


def _goes_on(last: Glyph, glyph: Glyph) -> bool:
    return (
        ((last.text.isalpha() and glyph.text.isalpha()) or (last.text.isdecimal() and glyph.text.isdecimal()))
        and last.font == glyph.font
        and last.x <= glyph.x < last.end + _LETTER_GAP * glyph.size
        and abs(last.baseline - glyph.baseline) < _SAME_BASELINE * glyph.size
        and glyph.at - last.at <= 1 + (last.text > "\uffff")
    )


def _token(glyphs: Sequence[Glyph], order: int) -> Token:
    first, font = glyphs[0], glyphs[0].font
    token = Token(Kind.SIGN, first.x, max(glyphs[-1].end, first.x), first.baseline, first.size, order, glyphs)
    # Unicode's mathematical alphabets. People write whole words in them too, for want of bold or italic type.
    is_styled = "\U0001d400" <= first.text <= "\U0001d7ff" and len(glyphs) <= _MOST_FACTORS
    is_styled |= first.text in _UPRIGHT_GREEK and bool(_TEX_TEXT_FONT.match(font.name))
    token.is_math = is_styled or (font.kind is not FontKind.TEXT and first.text not in _PROSE_SIGNS)
    token.is_sure = is_styled or (token.is_math and not _SIGN_FONT.match(font.name))
    is_large = first.bottom - first.top > _TALL * first.size or first.bottom - first.baseline > _DEEP * first.size
    if len(glyphs) == 1 and (font.kind is FontKind.EXTENSION or (is_large and not first.text.isalnum())):
        token.is_tall, token.top, token.bottom = True, first.top, first.bottom
    token.kind = _kind(token)
    return token


def _kind(token: Token) -> Kind:
    text = token.text
    category = unicodedata.category(text[0])
    if (category[0] == "L" and category != "Lm") or text == "∆":
        if _FUNCTION.fullmatch(text) and not token.is_italic:
            return Kind.FUNCTION
        # An OpenType math font has the upright letters of names and units too.
        is_name = text.isascii() and not token.is_italic and token.glyphs[0].font.kind is FontKind.MATH
        if token.is_math and not is_name:
            return Kind.VARIABLE
        is_short = len(text) <= (_MOST_FACTORS if token.is_italic else 1)
        return Kind.LETTER if is_short and category != "Lo" else Kind.WORD
    if category in _KINDS:
        return _KINDS[category]
    is_operator = text in _OPERATORS or (category == "Sm" and text not in "|∞~") or (text == "•" and token.is_sure)
    return Kind.OPERATOR if is_operator else Kind.SIGN


def _is_amount(token: Token, beside: Token) -> bool:
    is_currency = beside.kind is Kind.MONEY or beside.text in _CURRENCY_CODES
    return token.kind is Kind.NUMBER and is_currency and token.baseline == beside.baseline


def _find_italic_words(tokens: Sequence[Token], *, has_own_letters: bool) -> None:
    """Makes words of the few italic letters that are no variables: "if it is", "et al".

    Where formulas have a font of their own for letters, two letters of the text's italic are always a word.
    """
    for at, token in enumerate(tokens):
        if token.is_slanted_letter and (len(token.text) > 1 or token.text in "aAI"):
            beside = [*tokens[max(at - 1, 0) : at], *tokens[at + 1 : at + 2]]
            is_word = len(token.text) > 1 and (has_own_letters or _SHORT_WORD.fullmatch(token.text))
            if is_word or any(_is_next_word(token, other) for other in beside):
                token.kind = Kind.WORD


def _is_next_word(token: Token, other: Token) -> bool:
    is_spaced = max(other.left - token.right, token.left - other.right) > _LETTER_GAP * token.size
    is_text = other.kind is Kind.WORD or (other.kind is Kind.LETTER and len(other.text) > 1 < len(token.text))
    return is_spaced and is_text and other.is_italic and other.size == token.size


def _is_math_italic(token: Token) -> bool:
    """Whether a token is Latin letters in the italic of a font for formulas."""
    is_italic = (token.is_italic and token.text.isascii()) or token.text > "\uffff"
    return token.is_sure and token.kind is Kind.VARIABLE and is_italic


def _takes_variables_from_text(tokens: Sequence[Token]) -> bool:
    """Whether letters of the text's italic stand next to mathematical signs, as they do with txfonts and mathptmx."""
    pairs = pairwise(tokens)
    return any((a.is_sure and b.is_slanted_letter) or (b.is_sure and a.is_slanted_letter) for a, b in pairs)
