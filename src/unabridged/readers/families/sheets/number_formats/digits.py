"""Lays a number out in the placeholders of one section: decimals, masks, exponents and fractions.

The arithmetic is on decimal digits, so that scaling adds no noise, and a half rounds away from zero as in a sheet.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.readers.families.sheets.number_formats.sections import (
    EXPONENT,
    GENERAL,
    PLACEHOLDERS,
    Section,
    Token,
    literal,
    trimmed,
)

#: What a placeholder shows when no digit is left for it.
_UNFILLED = {"0": "0", "#": "", "?": " "}
#: Thousands that are grouped by literals, as in `# ##0` and India's `##\,##\,##0`.
_TYPED_GROUPS = r"#+([ ,'’\xa0\u202f])(?:#+\1)*##0"
_FRACTION = r"(?:(?P<whole>[0#?,]+)[^0#?/]+)?(?P<above>[0#?]+) */ *(?P<below>[1-9][0-9]{0,8}|[0#?]{1,9})"


class Decimal(NamedTuple):
    """`digits` times ten to the `power`. It is never negative."""

    digits: int
    power: int

    @classmethod
    def of(cls, text: str) -> "Decimal":
        mantissa, _, exponent = text.partition("e")
        whole, _, fraction = mantissa.partition(".")
        return cls(int(whole + fraction), int(exponent or 0) - len(fraction))

    @property
    def magnitude(self) -> int:
        """The power of ten of its first digit."""
        return len(str(self.digits)) + self.power - 1 if self.digits else 0

    def shifted(self, places: int) -> "Decimal":
        return Decimal(self.digits, self.power + places)

    def rounded(self, places: int) -> "Decimal":
        if self.power >= -places:
            return self
        unit = 10 ** (-places - self.power)
        return Decimal((self.digits + unit // 2) // unit, -places)

    def parts(self) -> tuple[str, str]:
        """The digits before and after the point, without outer zeros."""
        if self.power >= 0:
            return (str(self.digits) + "0" * self.power).lstrip("0"), ""
        text = str(self.digits).zfill(-self.power)
        return text[: self.power].lstrip("0"), text[self.power :].rstrip("0")


class Digits:
    """A section that shows a number. Unless it `rounds`, every digit stays, and none is added or grouped."""

    def __init__(self, section: Section, rounds: bool) -> None:
        self._rounds = rounds
        #: `shift` is the power of ten that it scales by.
        tokens, self.shift, grouped = _without_commas(section.tokens)
        self._grouped = grouped and rounds
        self.shift += 2 * section.symbols.count("%")
        symbols = [token.symbol for token in tokens]
        self._is_general = GENERAL in symbols
        wanted = (GENERAL,) if self._is_general else PLACEHOLDERS
        places = [at for at, symbol in enumerate(symbols) if symbol in wanted]
        start, end = places[0], places[-1] + 1
        if not self._is_general:
            start -= symbols[start - 1 : start] == ["."]
            end += symbols[end : end + 1] == ["."] and "." not in symbols[start:end]
        self._fraction = re.search(_FRACTION, "".join(map(_as_written, tokens))) if "/" in symbols else None
        if self._fraction:
            start, end = self._fraction.span()
        self.prefix, self.suffix = literal(tokens[:start]), literal(tokens[end:])
        self._body = tokens[start:end]
        mantissa, self._exponent = _split(self._body, EXPONENT)
        self._whole, self._decimals = _split(mantissa, ".")
        if not rounds and re.fullmatch(_TYPED_GROUPS, literal(self._whole)):
            self._whole = [Token("0", "0")]
        self._places = _count(self._decimals)
        # Chinese sheets show ten thousands with `0\.0,`, in which a literal stands for the point.
        typed = [token.text for token in self._whole if token.symbol not in PLACEHOLDERS]
        self._point = "" if typed == ["."] and not self._decimals else "."

    @property
    def is_plain(self) -> bool:
        """Whether the digits between the prefix and the suffix are those of General, once they are scaled."""
        if self._rounds or self._fraction or self._exponent:
            return self._is_general
        return self._is_general or (
            _count(self._whole) == len(self._whole)
            and not any(token.symbol == "0" for token in self._whole[:-1])
            and self._places == len(self._decimals[1:])
        )

    def show(self, text: str, minus: bool) -> str:
        """`text` is the number in General, without its sign. One that rounds to zero gets no minus."""
        number = Decimal.of(text).shifted(self.shift)
        if self._is_general:
            body = scaled(text, self.shift)
        elif self._fraction:
            body = self._as_fraction(number, self._fraction)
        elif self._exponent:
            body = self._scientific(number)
        else:
            number = number.rounded(self._places) if self._rounds else number
            body = self._positional(number)
        return "-" * (minus and number.digits > 0) + trimmed(self.prefix + body + self.suffix)

    def _positional(self, number: Decimal) -> str:
        whole, fraction = number.parts()
        if self._rounds:
            return _filled(self._whole, whole, self._grouped) + self._rounded_decimals(fraction)
        text = _filled(self._whole, whole or "0", False)
        if self._places < len(self._decimals[1:]):  # a mask goes on after the point
            return text + self._rounded_decimals(fraction) + fraction[self._places :]
        return text + self._point + fraction if fraction else text

    def _rounded_decimals(self, fraction: str) -> str:
        supply = iter(fraction)
        shown = "".join(next(supply, _UNFILLED[s]) if s in PLACEHOLDERS else text for s, text in self._decimals)
        return "" if shown == "." and self._places else shown

    def _scientific(self, number: Decimal) -> str:
        """With `##0.0E+0`, the exponent is a multiple of three."""
        width = _count(self._whole)

        def power_of(found: Decimal) -> int:
            return found.magnitude // width * width if width else found.magnitude + bool(found.digits)

        if self._rounds:
            number = number.rounded(self._places - power_of(number))
        power, written = power_of(number), self._exponent[0].text
        sign = written[0] + "-" if power < 0 else written.rstrip("-")
        digits = _filled(self._exponent[1:], str(abs(power)), False)
        return self._positional(number.shifted(-power)) + sign + digits

    def _as_fraction(self, number: Decimal, form: re.Match[str]) -> str:
        from fractions import Fraction

        value = number.digits * Fraction(10) ** number.power
        if form["below"][0] in PLACEHOLDERS:
            above, below = value.limit_denominator(10 ** len(form["below"]) - 1).as_integer_ratio()
        else:
            below = int(form["below"])
            above = math.floor(value * below + Fraction(1, 2))
        if not self._rounds and abs(Fraction(above, below) - value) * 10**14 > value:
            return _in_full(number)
        whole, above = divmod(above, below) if form["whole"] else (0, above)
        if not form["whole"]:
            return f"{above}/{below}"
        first, last = (at - form.start() for at in (form.end("whole"), form.start("above")))
        text = _filled(self._body[:first], str(whole) if whole or not above else "", self._grouped)
        if not above:
            return text
        return f"{text}{literal(self._body[first:last]) if text.strip() else ''}{above}/{below}"


def scaled(text: str, places: int) -> str:
    """A number in General, with its point moved to the right."""
    if text[0] == "-":
        return "-" + scaled(text[1:], places)
    if "e" in text:
        return _in_full(Decimal.of(text).shifted(places)) if places else text
    whole, _, fraction = text.partition(".")
    digits, point = "0" * -places + whole + fraction + "0" * places, len(whole) + max(places, 0)
    return ((digits[:point].lstrip("0") or "0") + "." + digits[point:]).rstrip("0").rstrip(".")


def _in_full(number: Decimal) -> str:
    whole, fraction = number.parts()
    return (whole or "0") + "." * bool(fraction) + fraction


def _as_written(token: Token) -> str:
    """One character for the token, in which a fixed denominator keeps its digits."""
    return token.text if token.symbol in (*PLACEHOLDERS, "/") or token.text in set("123456789 ") else "'"


def _without_commas(tokens: Sequence[Token]) -> tuple[list[Token], int, bool]:
    """The other tokens, the power of ten that the commas scale by, and whether one groups the thousands."""
    kept: list[Token] = []
    shift = commas = 0
    grouped = False
    for token in tokens:
        if token.symbol == "," and kept and kept[-1].symbol in (*PLACEHOLDERS, ".", GENERAL):
            commas += 1
            continue
        if token.symbol in PLACEHOLDERS:
            grouped |= commas > 0
        else:
            shift -= 3 * commas
        commas = 0
        kept.append(token)
    return kept, shift - 3 * commas, grouped


def _split(tokens: Sequence[Token], symbol: str) -> tuple[Sequence[Token], Sequence[Token]]:
    """The tokens before the first with this symbol, and the rest."""
    at = next((at for at, token in enumerate(tokens) if token.symbol == symbol), len(tokens))
    return tokens[:at], tokens[at:]


def _count(tokens: Sequence[Token]) -> int:
    return sum(token.symbol in PLACEHOLDERS for token in tokens)


def _filled(tokens: Sequence[Token], digits: str, grouped: bool) -> str:
    """An integer's placeholders are filled from the right, and the first takes all the digits that are left."""
    slots = [token.symbol for token in tokens if token.symbol in PLACEHOLDERS] or ["#"]
    shown = [_UNFILLED[slot] for slot in slots[: max(len(slots) - len(digits), 0)]] + list(digits)
    if grouped:
        for at in [at for at, text in enumerate(shown) if text.isdigit()][-4::-3]:
            shown[at] += ","
    extra = len(shown) - len(slots) + 1
    supply = iter(["".join(shown[:extra]), *shown[extra:]])
    return "".join([next(supply) if symbol in PLACEHOLDERS else text for symbol, text in tokens] + list(supply))
