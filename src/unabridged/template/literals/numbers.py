"""Reads an amount's quantity, and writes another in its form."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from unabridged.errors import UsageError
from unabridged.template.literals import scales
from unabridged.template.literals.amounts import Amount
from unabridged.template.literals.conventions import Conventions, is_indian, separators
from unabridged.template.literals.vocabulary import ordinal_suffix

MOST_DIGITS = 30
ARITHMETIC = Context(prec=100, rounding=ROUND_HALF_UP)


def read(old: str, amount: Amount, conventions: Conventions) -> Decimal:
    whole, fraction, _group, _decimal = _split(old, amount, conventions)
    sign = "" if amount.sign in ("", "+") else "-"
    return Decimal(f"{sign}{whole or 0}.{fraction}E{amount.power}")


def meant(old: str, amount: Amount, value: Decimal, conventions: Conventions) -> Decimal:
    """The quantity that `value` stands for in the place of `old`."""
    whole, fraction, _group, _decimal = _split(old, amount, conventions)
    with localcontext(ARITHMETIC):
        return scales.meant(value, old, amount, Decimal(f"{whole or 0}.{fraction}"), Decimal(f"1E-{len(fraction)}"))


def write(old: str, amount: Amount, value: Decimal, conventions: Conventions, *, alone: bool) -> tuple[str, str]:
    """The new text, and a note if it may not be what was meant."""
    whole, fraction, group, decimal = _split(old, amount, conventions)
    step = Decimal(f"1E-{len(fraction)}")
    quantity = meant(old, amount, value, conventions)
    shown = quantity.scaleb(-amount.power, ARITHMETIC).quantize(step, context=ARITHMETIC)
    new_whole, _, new_fraction = f"{shown.copy_abs():f}".partition(".")
    numeral = _whole_part(
        old, amount, whole, new_whole, group or _group(old, whole, new_whole, decimal, conventions), conventions
    )
    numeral += decimal + new_fraction
    text = _signed(old, amount, numeral, shown, conventions, alone=alone)
    if amount.ordinal:
        text = re.sub("(?<=[0-9])(?:st|nd|rd|th)", ordinal_suffix(int(new_whole)), text)
    if quantity != value and not isinstance(value, scales.Scaled):
        return text, f"{value:f} was taken at face value, as {text}, because the old value is {old}"
    return text, f"{value:f} rounds to zero in the form of {old}" if value and not shown else ""


def _split(old: str, amount: Amount, conventions: Conventions) -> tuple[str, str, str, str]:
    """The digits before and after the point, and the group and decimal separators."""
    numeral = old[slice(*amount.numeral)]
    shown = separators(numeral)
    if shown is None:
        mark = numeral[-4]
        point = conventions.decimal or {",": ".", ".": ","}.get(conventions.group or "")
        if point is None and mark == "." and not re.search("[$£]", old[: amount.numeral[0]]):
            raise UsageError(
                f"The point in {old!r} may mark thousands or decimals, and the report doesn't show which. "
                "Give the new value as a string."
            )
        shown = ("", mark) if mark == (point or ".") else (mark, "")
    group, decimal = shown
    whole, _, fraction = numeral.partition(decimal) if decimal else (numeral, "", "")
    return re.sub("[^0-9]", "", whole), fraction, group, decimal


def _group(old: str, whole: str, new_whole: str, decimal: str, conventions: Conventions) -> str:
    """The group separator for an old value that has none."""
    if len(new_whole) <= 3 or len(whole) > 3 or re.match("0[0-9]", whole):
        return ""
    decimal = decimal or conventions.decimal or ("." if re.match(r"\W?[$£]", old) else "")
    if conventions.group is not None and (conventions.group != decimal or not decimal):
        return conventions.group
    return "," if decimal == "." else ""


def _whole_part(old: str, amount: Amount, whole: str, digits: str, group: str, conventions: Conventions) -> str:
    if not whole and digits == "0":  # .75
        return ""
    if whole.startswith("0"):
        digits = digits.zfill(len(whole))
    indian = is_indian(old[slice(*amount.numeral)]) or (len(whole) < 6 and conventions.grouping == "indian")
    return re.sub(f"(?<=[0-9])(?=(?:[0-9]{{{2 if indian else 3}}})*[0-9]{{3}}$)", group, digits)


def _signed(old: str, amount: Amount, numeral: str, value: Decimal, conventions: Conventions, *, alone: bool) -> str:
    """The old text around the new numeral, with the sign that the new value needs."""
    characters = list(old)
    first, last = amount.numeral
    characters[first:last] = [numeral] + [""] * (last - first - 1)
    minus = conventions.minus or "-"
    if value >= 0:
        for mark in amount.marks if amount.sign != "+" else ():
            characters[mark] = ""
    elif amount.sign == "+":
        characters[amount.marks[0]] = minus
    elif not amount.sign and alone and conventions.negative == "(":  # in a sentence, brackets would read as an aside
        characters[amount.start] = "(" + characters[amount.start]
        characters[amount.end - 1] += ")"
    elif not amount.sign:
        at = first if old[amount.start : first][-1:].isspace() else amount.start  # "EUR -5", but "-€5"
        characters[at] = minus + characters[at]
    return "".join(characters)
