"""The General format: a number with all its digits, and without the noise of binary fractions."""

import math
import re
from collections.abc import Sequence

#: A spreadsheet keeps this many digits; any after them are the noise of binary fractions.
_DIGITS = 15
#: A difference of near numbers moves the noise up into the last two of them, behind a run of zeros or nines.
_CANCELLED = re.compile(r"-?\d+\.\d*(?:0{6}|9{6})\d?[1-9]")
#: The largest share of a number that is dropped as noise.
_NOISE = 1e-14
_TIDY = r"(?:-?[1-9][0-9]*+(?:\.[0-9]++(?<!0)|)|-?0\.(?!0{9})[0-9]++(?<!0)|0)"
_is_tidy = re.compile(_TIDY).fullmatch
_UNTIDY_FIELD = re.compile(rf",(?:(?=[^,]{{{_DIGITS + 1}}})|(?!{_TIDY},))([^,]++)")
#: Powers of ten that are written out in full.
_POSITIONAL = range(-9, 21)


def general(stored: str) -> str:
    """The number without float noise. Text that is no number is left as it is."""
    if _is_tidy(stored) and (len(stored) <= _DIGITS or "." not in stored):
        return stored
    number = parse_number(stored)
    return stored if number is None else general_number(number)


def general_column(stored: Sequence[str]) -> Sequence[str] | None:
    """`general` of many values in one scan, or None unless each is a numeral or empty."""
    joined = ",".join(["", *stored, ""])
    signs = joined.encode().translate(None, b"0123456789")
    if len(signs.translate(None, b".+-Ee")) != len(stored) + 1:
        return None
    if len(signs) == len(stored) + 1 and ",0" not in joined:
        return stored
    tidied = {field: general(field) for field in _UNTIDY_FIELD.findall(joined)}
    return list(map(tidied.get, stored, stored)) if tidied else stored


def parse_number(stored: str) -> float | None:
    """The finite number that the text spells, or None."""
    try:
        number = float(stored)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in stored else None


def general_number(number: float) -> str:
    """As `general`, for a finite number that is not stored as text."""
    text = f"{number:.{_DIGITS}g}"
    # A number that someone typed is exact in its fifteen digits.
    if len(text) > _DIGITS and _CANCELLED.fullmatch(text) and float(text) != number:
        short = f"{number:.{_DIGITS - 2}g}"
        text = short if math.isclose(float(short), number, rel_tol=_NOISE) else text
    if "e" not in text:
        return text if number else "0"
    mantissa, _, exponent = text.partition("e")
    if int(exponent) not in _POSITIONAL:
        return text
    sign, digits, power = "-" * (number < 0), mantissa.lstrip("-").replace(".", ""), int(exponent)
    return sign + (digits.ljust(power + 1, "0") if power > 0 else "0." + "0" * (-power - 1) + digits)
