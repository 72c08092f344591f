"""Arithmetic on rounded numbers: what a printed figure may stand for, and whether one agrees with others."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from unabridged.errors import UsageError
from unabridged.template import literals
from unabridged.template.literals.amounts import only_amount
from unabridged.template.model import Shape

_NIL = re.compile(r"[$€£]?\s*[-–—]|nil", re.IGNORECASE)
_NOTE = re.compile(r"[\W¹²³]*")
#: Less than this is no evidence, however often it is repeated: 1 and 2 make 3 in many tables.
_LEAST_DIGITS = 0.7


class Figure(NamedTuple):
    """A quantity, and how far rounding may have moved it."""

    value: float
    error: float
    is_percent: bool = False


def figure(text: str, conventions: literals.Conventions) -> Figure | None:
    """The figure of a text that is one amount and no more. A dash is an exact zero."""
    amount = only_amount(text)
    if amount is None:
        return Figure(0, 0) if _NIL.fullmatch(text) else None
    value = literals.quantity(text, amount.shape, conventions)
    if not isinstance(value, Decimal) or not _NOTE.fullmatch(text[: amount.start] + text[amount.end :]):
        return None
    return Figure(float(value), 10.0 ** int(value.as_tuple().exponent) / 2, amount.shape is Shape.PERCENT)


def total(parts: Sequence[Figure]) -> Figure:
    """The sum. The errors of many parts mostly cancel, so its own grows with their root."""
    errors = [part.error for part in parts]
    return Figure(math.fsum(part.value for part in parts), min(sum(errors), 2 * math.hypot(*errors)))


def difference(parts: Sequence[Figure]) -> Figure:
    """The first less the others."""
    return total([*parts[:1], *(part._replace(value=-part.value) for part in parts[1:])])


def share(parts: Sequence[Figure]) -> Figure | None:
    part, whole = parts
    if abs(whole.value) <= whole.error:
        return None
    ratio = part.value / whole.value
    return Figure(ratio, (part.error + abs(ratio) * whole.error) / (abs(whole.value) - whole.error))


def growth(parts: Sequence[Figure]) -> Figure | None:
    """From the second to the first."""
    ratio = share(parts)
    return ratio and ratio._replace(value=math.copysign(ratio.value - 1, parts[0].value - parts[1].value))


def margin(parts: Sequence[Figure]) -> Figure | None:
    """What the second leaves of the first, as a share of it."""
    ratio = share(parts[::-1])
    return ratio and ratio._replace(value=1 - ratio.value)


Formula = Callable[[Sequence[Figure]], Figure | None]
RATIOS: tuple[Formula, ...] = (share, growth, margin)
NAMES: dict[Formula, str] = {total: "sum", difference: "difference", share: "share", growth: "growth", margin: "margin"}


def agrees(shown: Figure, worked: Figure | None) -> bool:
    return worked is not None and abs(shown.value - worked.value) <= (shown.error + worked.error) * (1 - 1e-9)


def evidence(shown: Figure, worked: Figure | None) -> float:
    """How many digits agree beyond rounding: with 2, one number in a hundred of that size would fit by chance."""
    if worked is None or not shown.value or not agrees(shown, worked):
        return 0
    digits = math.log10(abs(shown.value) / (shown.error + worked.error))
    return digits if digits >= _LEAST_DIGITS else 0


def written(worked: Figure, like: str, conventions: literals.Conventions) -> str:
    """A result in the form of the text that should show it."""
    value = Decimal(f"{worked.value:.12g}")
    try:
        return literals.in_form_of(like, Shape.NUMBER, literals.Scaled(value), conventions).text
    except UsageError:
        return f"{value:f}"
