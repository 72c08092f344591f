"""Shows a number by a parsed format code: decimals, masks, exponents, fractions, dates and times.

`make_formatter` picks a layout for each section. Its arithmetic is on decimal digits, so that scaling adds no noise,
and a half rounds away from zero as in a sheet.
"""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from unabridged.model.spans import HIDDEN
from unabridged.readers.families.sheets.number_formats.general_format import general, general_column, parse_number
from unabridged.readers.families.sheets.number_formats.parser import (
    EXPONENT,
    GENERAL,
    PLACEHOLDERS,
    FormatCode,
    Section,
    Token,
    literal,
    trimmed,
)
from unabridged.readers.families.sheets.rich_text import marked

#: A section shows digits, a date, or the same text for every number.
_Layout: TypeAlias = "_NumberLayout | _DateLayout | str"
_Affixes = tuple[str, str]
_MOST_SHIFT = 15

#: What a placeholder shows when no digit is left for it.
_UNFILLED = {"0": "0", "#": "", "?": " "}
#: Thousands that are grouped by literals, as in `# ##0` and India's `##\,##\,##0`.
_TYPED_GROUPS = r"#+([ ,'’\xa0\u202f])(?:#+\1)*##0"
_FRACTION = r"(?:(?P<whole>[0#?,]+)[^0#?/]+)?(?P<above>[0#?]+) */ *(?P<below>[1-9][0-9]{0,8}|[0#?]{1,9})"

_DAY_MS = 86_400_000
_EPOCH_1900 = datetime.date(1899, 12, 30).toordinal()
_EPOCH_1904 = datetime.date(1904, 1, 1).toordinal()
_LAST_DAY = datetime.date.max.toordinal()
#: 18.17.4.1: the 1900 system counts a 29 February 1900, which never was.
_FALSE_LEAP_DAY = 60
#: Under a clock format, a smaller number is a sum of times, and a larger one a date.
_LONGEST_SUM_DAYS = 366


def make_formatter(code: FormatCode, date1904: bool, rounds: bool) -> Callable[[str], str]:
    """The function from a stored number to the text that this code shows."""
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
    """How a section shows its numbers: as digits, as a date or time, or as a fixed text."""
    symbols = section.symbols
    letters = set(symbols)
    # Digits, but for a second's decimals, make it a number whose unit was left unquoted.
    if letters & {"#", "?", GENERAL} or "0" in re.sub(r"s[.,]0+", "", symbols):
        return _NumberLayout(section, rounds)
    if letters.isdisjoint("ymdhse"):
        return trimmed(literal(section.tokens))
    time = not letters.isdisjoint("hs[")
    date = not letters.isdisjoint("yde") or "mmm" in symbols or not time
    return _DateLayout(date1904, date, time, "[" in symbols, "s" in symbols, "0" in symbols)


def _show(code: FormatCode, layouts: Sequence[_Layout], minuses: Sequence[bool], stored: str) -> str:
    if (number := parse_number(stored)) is None:
        return stored
    layout = layouts[at := code.choice(number) if len(layouts) > 1 else 0]
    if isinstance(layout, _DateLayout):
        return layout.show(number, stored)
    text = general(stored)
    shown = layout if isinstance(layout, str) else layout.show(text.lstrip("-"), number < 0 and minuses[at])
    return shown or marked(text, HIDDEN)


def _plain_shift(layout: _Layout) -> int | None:
    """The scale of a section that the fast path can take."""
    if (
        isinstance(layout, _NumberLayout)
        and layout.is_plain
        and "1" not in layout.prefix
        and abs(layout.shift) <= _MOST_SHIFT
    ):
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
        """Formats many values at once. None unless each is a number or empty."""
        try:
            texts = general_column(stored) if math.isfinite(sum(map(float, filter(None, stored)))) else None
        except ValueError:
            return None
        return texts and self._around(texts)

    def _around(self, texts: Sequence[str]) -> list[str]:
        (prefix, suffix, opening, closing), zero = self._affixes, self._zero
        if shift := self._shift:
            texts = [text and _scaled(text, shift) for text in texts]
        return [
            t and (f"{opening}{t[1:]}{closing}" if t[0] == "-" else zero if t == "0" else f"{prefix}{t}{suffix}")
            for t in texts
        ]


class Decimal(NamedTuple):
    """An exact decimal number that is never negative: `digits` times ten to the `power`."""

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


class _NumberLayout:
    """Lays a number out in a section's placeholders. Unless it `rounds`, no digit is dropped, added or grouped."""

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
        """The text for a number, given in General without its sign. One that rounds to zero gets no minus."""
        number = Decimal.of(text).shifted(self.shift)
        if self._is_general:
            body = _scaled(text, self.shift)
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
        """The number with an exponent. With `##0.0E+0`, the exponent is a multiple of three."""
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


def _scaled(text: str, places: int) -> str:
    """A number in General, with its point moved to the right."""
    if text[0] == "-":
        return "-" + _scaled(text[1:], places)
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
    """An integer in its placeholders. They are filled from the right, and the first takes all that is left."""
    slots = [token.symbol for token in tokens if token.symbol in PLACEHOLDERS] or ["#"]
    shown = [_UNFILLED[slot] for slot in slots[: max(len(slots) - len(digits), 0)]] + list(digits)
    if grouped:
        for at in [at for at, text in enumerate(shown) if text.isdigit()][-4::-3]:
            shown[at] += ","
    extra = len(shown) - len(slots) + 1
    supply = iter(["".join(shown[:extra]), *shown[extra:]])
    return "".join([next(supply) if symbol in PLACEHOLDERS else text for symbol, text in tokens] + list(supply))


class _DateLayout(NamedTuple):
    """Shows a serial date as a date, a time or a duration, in ISO 8601 whatever the format's order and language."""

    date1904: bool
    date: bool
    time: bool
    elapsed: bool
    seconds: bool
    fraction: bool

    def show(self, number: float, stored: str) -> str:
        if abs(number) > _LAST_DAY:
            return general(stored)
        if self.date and not self.time and number > 0 and number.is_integer():
            return self._day(int(number)) or general(stored)
        step = 1 if self.fraction else 1000
        milliseconds = round(abs(number) * _DAY_MS / step) * step
        days, rest = divmod(milliseconds, _DAY_MS)
        if self.elapsed or (not self.date and days < _LONGEST_SUM_DAYS):
            return ("-" if number < 0 and milliseconds else "") + self._clock(milliseconds)
        day = None if number < 0 else self._day(days)
        if day is None:
            return self._clock(rest) if 0 <= number < 1 and (rest or self.time) else general(stored)
        return f"{day}T{self._clock(rest)}" if rest or self.time else day

    def _day(self, days: int) -> str | None:
        if self.date1904:
            ordinal = _EPOCH_1904 + days
        elif days in (0, _FALSE_LEAP_DAY):
            return "1900-02-29" if days else None
        else:
            ordinal = _EPOCH_1900 + days + (days < _FALSE_LEAP_DAY)
        return datetime.date.fromordinal(ordinal).isoformat() if ordinal <= _LAST_DAY else None

    def _clock(self, milliseconds: int) -> str:
        minutes, rest = divmod(milliseconds, 60_000)
        text = f"{minutes // 60:02}:{minutes % 60:02}"
        if rest or self.seconds:
            text += f":{rest // 1000:02}" + f".{rest % 1000:03}".rstrip("0").rstrip(".")
        return text
