"""Reads and writes durations such as `1m 19s`, `2h30m` and `8s`, whose quantity is their seconds."""

import re
from decimal import ROUND_HALF_UP, Decimal

from unabridged.errors import UsageError
from unabridged.template.literals import scales
from unabridged.template.literals.vocabulary import LETTER, SPACE, WORD_END

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_NAMES = {86400: "days", 3600: "hours", 60: "minutes", 1: "seconds"}
#: A number is in the form's last unit if that leaves it within this factor of the old value.
_ORDINARY = 10

_NUMBER = "[0-9]{1,4}(?:[.,][0-9]{1,3})?"
_UNITS = "(?:d|days?)", "(?:h|hrs?|hours?)", "(?:m|mins?|minutes?)", "(?:s|secs?|seconds?)"
_D, _H, _M, _S = (f"{SPACE}?{unit}" for unit in _UNITS)
_NEXT = f"{SPACE}?[0-9]{{1,2}}(?:[.,][0-9]{{1,3}})?"
DURATION = re.compile(
    rf"""(?<!{LETTER})(?<![0-9.,'’$£€/])
    (?: {_NUMBER} (?: {_D}{_NEXT}{_H}(?:{_NEXT}{_M}(?:{_NEXT}{_S})?)?
                 | {_H}{_NEXT}{_M}(?:{_NEXT}{_S})? | {_M}{_NEXT}{_S} )
      # "The 1990s" and "in their 30s" are decades.
      | (?![0-9]{{4}})
        (?: (?<![Tt]he\ )(?<!their\ )(?<!early\ )(?<!late\ )(?<!mid-) | (?![1-9]0s) ) {_NUMBER}s
    ){WORD_END}""",
    re.VERBOSE,
)
_PART = re.compile(rf"({_NUMBER}){SPACE}?([dhms])")
_CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,6})?)")


def seconds(text: str) -> Decimal | None:
    """How long a duration is, or None for any other text."""
    if not (text[-1:].isalpha() and DURATION.fullmatch(text)):
        return None
    return sum((Decimal(part[1].replace(",", ".")) * _SECONDS[part[2]] for part in _PART.finditer(text)), Decimal(0))


def step(text: str) -> Decimal:
    """The seconds that a duration is rounded to: 60 for `2h30m`."""
    numeral, unit = _PART.findall(text)[-1]
    return Decimal(_SECONDS[unit]).scaleb(-len(numeral.replace(",", ".").partition(".")[2]))


def of_clock(text: str) -> Decimal | None:
    """The seconds of a time as a spreadsheet shows it: 0:01:35."""
    found = _CLOCK.fullmatch(text)
    return scales.Scaled(int(found[1]) * 3600 + int(found[2]) * 60 + Decimal(found[3])) if found else None


def written(old: str, value: Decimal) -> tuple[str, str]:
    """A number in the form of the duration `old`, and a note if it was taken in another unit than the form's last."""
    if value < 0:
        raise UsageError(f"{old!r} is a duration, and {value:f} is negative. Give its length, or a string.")
    parts, before = list(_PART.finditer(old)), seconds(old) or Decimal(0)
    unit = last = _SECONDS[parts[-1][2]]
    if isinstance(value, scales.Scaled):
        unit, value = 1, scales.Scaled(value.quantity)
    elif scales.factor(before, value * last) > _ORDINARY and (len(parts) > 1 or value < Decimal("0.01")):
        unit = min(_NAMES, key=lambda size: scales.factor(before, value * size))
    point = re.search("[.,]([0-9]+)", parts[-1][1])
    step = Decimal(1).scaleb(-len(point[1]) if point else 0)
    rest = (value * unit / last / step).to_integral_value(ROUND_HALF_UP) * step * last
    text, end = "", 0
    for part in parts:
        size = _SECONDS[part[2]]
        count = rest / size if part is parts[-1] else Decimal(int(rest / size))
        rest -= count * size
        numeral = f"{count:.{len(point[1]) if point and part is parts[-1] else 0}f}"
        numeral = numeral.zfill(len(part[1]) if re.match("0[0-9]", part[1]) else 0)
        text, end = text + old[end : part.start()] + numeral.replace(".", point[0][0] if point else "."), part.end(1)
    text += old[end:]
    is_plain = unit == last or isinstance(value, scales.Scaled)
    return text, "" if is_plain else f"{value:f} was taken as {_NAMES[unit]}, {text}, because the old value is {old}"
