"""Makes a parsed code into a function from a stored number to the text that is shown."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial

from unabridged.model.spans import HIDDEN
from unabridged.readers.families.sheets.marks import marked
from unabridged.readers.families.sheets.number_formats.digits import Digits, scaled
from unabridged.readers.families.sheets.number_formats.moments import Moment
from unabridged.readers.families.sheets.number_formats.plain import general, general_column, parse_number
from unabridged.readers.families.sheets.number_formats.sections import GENERAL, Code, Section, literal, trimmed

#: A section shows digits, a date, or the same text for every number.
_Layout = Digits | Moment | str
_Affixes = tuple[str, str]
_MOST_SHIFT = 15


def number_formatter(code: Code, date1904: bool, rounds: bool) -> Callable[[str], str]:
    layouts = [_layout(section, date1904, rounds) for section in code.numbers]
    zero = code.numbers[at := code.choice(0)]
    # The `"-"??` of accounting formats is for zero alone, and its placeholders only align the dash.
    if "0" not in zero.symbols and (zero.condition == ("=", 0) or (code.by_sign and at == 2)):
        layouts[at] = _layout(zero, date1904, rounds=True)
    show = partial(_show, code, layouts, [code.writes_minus(at) for at in range(len(layouts))])
    positive, negative = layouts[code.choice(1)], layouts[code.choice(-1)]
    if not (code.by_sign and (shift := _plain_shift(positive)) is not None and shift == _plain_shift(negative)):
        return show
    plain = _Affixed(_affixes(show(f"1e{-shift}")), _affixes(show(f"-1e{-shift}")), show("0"), shift)
    return general if plain.adds_nothing else plain


def _layout(section: Section, date1904: bool, rounds: bool) -> _Layout:
    symbols = section.symbols
    letters = set(symbols)
    # Digits, but for a second's decimals, make it a number whose unit was left unquoted.
    if letters & {"#", "?", GENERAL} or "0" in re.sub(r"s[.,]0+", "", symbols):
        return Digits(section, rounds)
    if letters.isdisjoint("ymdhse"):
        return trimmed(literal(section.tokens))
    time = not letters.isdisjoint("hs[")
    date = not letters.isdisjoint("yde") or "mmm" in symbols or not time
    return Moment(date1904, date, time, "[" in symbols, "s" in symbols, "0" in symbols)


def _show(code: Code, layouts: Sequence[_Layout], minuses: Sequence[bool], stored: str) -> str:
    if (number := parse_number(stored)) is None:
        return stored
    layout = layouts[at := code.choice(number) if len(layouts) > 1 else 0]
    if isinstance(layout, Moment):
        return layout.show(number, stored)
    text = general(stored)
    shown = layout if isinstance(layout, str) else layout.show(text.lstrip("-"), number < 0 and minuses[at])
    return shown or marked(text, HIDDEN)


def _plain_shift(layout: _Layout) -> int | None:
    """The scale of a section that the fast path can take."""
    if isinstance(layout, Digits) and layout.is_plain and "1" not in layout.prefix and abs(layout.shift) <= _MOST_SHIFT:
        return layout.shift
    return None


def _affixes(one: str) -> _Affixes:
    """What stands around the digit, given how the number that it scales to 1 or -1 is shown."""
    prefix, _, suffix = one.partition("1")
    return prefix, suffix


class _Affixed:
    """The fast path for most formats of money and units, which only scale the digits and put text around them."""

    def __init__(self, positive: _Affixes, negative: _Affixes, zero: str, shift: int) -> None:
        self.adds_nothing = (positive, negative, zero, type(zero), shift) == (("", ""), ("-", ""), "0", str, 0)
        self._shift = shift
        self._affixes = (*positive, *negative)
        self._zero = zero

    def __call__(self, stored: str) -> str:
        return stored if parse_number(stored) is None else self._around([general(stored)])[0]

    def column(self, stored: Sequence[str]) -> Sequence[str] | None:
        """Many at once, or None unless each is a number or empty."""
        try:
            texts = general_column(stored) if math.isfinite(sum(map(float, filter(None, stored)))) else None
        except ValueError:
            return None
        return texts and self._around(texts)

    def _around(self, texts: Sequence[str]) -> list[str]:
        (prefix, suffix, opening, closing), zero = self._affixes, self._zero
        if shift := self._shift:
            texts = [text and scaled(text, shift) for text in texts]
        return [
            t and (f"{opening}{t[1:]}{closing}" if t[0] == "-" else zero if t == "0" else f"{prefix}{t}{suffix}")
            for t in texts
        ]
