"""Decides the scale that a number is meant in: 4.8, 4,800 and 4,800,000 may each stand for $4.8m."""

from collections.abc import Iterable
from decimal import Decimal
from statistics import median_low
from typing import Self

from unabridged.errors import UsageError
from unabridged.template.literals.amounts import Amount
from unabridged.template.model import Shape

#: A value that is this many times larger or smaller than the old one is refused, unless its scale is given.
JUMP = 100
#: One within this factor is taken for the true quantity without question.
_ORDINARY = 20
#: From this factor on, a face value that fits is taken without question.
_FAR = 50


class Scaled(Decimal):
    """A number whose scale is given. It equals what its cell stores, and `quantity` is what that stands for.

    Where the scale comes from a cell's format, `face` is the numeral that the cell shows: 4.8 for "$4.8m".
    """

    quantity: Decimal
    face: Decimal | None

    def __new__(cls, stored: Decimal, quantity: Decimal | None = None, face: Decimal | None = None) -> Self:
        number = super().__new__(cls, stored)
        number.quantity, number.face = stored if quantity is None else quantity, face
        return number

    @property
    def is_percentage(self) -> bool:
        return self.face is not None and abs(self.quantity) < abs(self.face)


def factor(old: Decimal, new: Decimal) -> Decimal:
    """How many times larger the one is than the other. A zero has no scale, so it counts as no move."""
    return max(abs(old / new), abs(new / old)) if old and new else Decimal(1)


def check(old: Decimal, new: Decimal, claim: str, limit: int = JUMP) -> None:
    """Raises `UsageError` for a jump. `claim` is the message's start, with {} for "120 times larger"."""
    if (move := factor(old, new)) >= limit:
        how = f"{move:,.0f} times {'larger' if abs(new) > abs(old) else 'smaller'}"
        raise UsageError(
            f'{claim.replace("{}", how, 1)}. Give its "scale" in JSON: 1000 for a figure in thousands, or 1 if it is '
            "right as it is."
        )


def check_median(old: Iterable[Decimal], new: Iterable[Decimal], limit: int = JUMP) -> None:
    """`check` for the numbers of a column or a series."""
    before, after = ([abs(size) for size in sizes if size] for sizes in (old, new))
    if before and after:
        check(median_low(before), median_low(after), "its numbers are about {} than the old ones", limit)


def is_given(value: Decimal, amount: Amount) -> bool:
    """Whether a value states its scale. A cell format's "m" or "%" does so only for an old amount of that kind."""
    if not isinstance(value, Scaled):
        return False
    return value.face is None or (amount.power < 0 if value.is_percentage else amount.power > 0)


def meant(value: Decimal, text: str, amount: Amount, face: Decimal, step: Decimal) -> Decimal:
    """The quantity that `value` stands for beside the old `text`, whose numeral is `face`, rounded to `step`."""
    if isinstance(value, Scaled):
        if value.face is None or amount.power:
            return value.quantity
        return _bare(value, value.face, text, face, step)
    if not amount.power or abs(value) < step / 2:
        return value
    as_quantity, at_face = value.scaleb(-amount.power), value.scaleb(amount.power)
    is_fraction = amount.shape is Shape.PERCENT and abs(value) < 1
    if is_fraction and value != value.quantize(step):  # 0.06 is 6%, and no way to write 0.1%
        return value
    if not face:
        return at_face if (abs(as_quantity) < step / 2 if amount.power > 0 else abs(value) > 1) else value
    move = factor(face, as_quantity)
    if move < _ORDINARY or factor(face, value) > _ORDINARY:
        return value
    if move < _FAR and (is_fraction or amount.shape is not Shape.PERCENT):
        raise UsageError(
            f"beside {text}, {value:f} may be the true quantity or the figure to show. "
            f'Give its "scale", 1 or {Decimal(1).scaleb(amount.power):f}, or write it as the report should show it.'
        )
    return at_face


def _bare(value: Scaled, shown: Decimal, text: str, old: Decimal, step: Decimal) -> Decimal:
    """A cell's quantity, or the numeral that it shows, for a figure whose scale may stand in a heading."""
    nearer = min(value.quantity, shown, key=lambda choice: factor(old, choice))
    if not value.is_percentage or nearer == shown:
        return nearer
    if abs(value.quantity) < 1 and step > Decimal("0.01"):  # one decimal is no way to write 6% as a fraction
        return shown
    if factor(old, shown) < _FAR:
        raise UsageError(
            f"beside {text}, the cell's {shown:f}% may be meant as {shown:f} or as {value.quantity:f}. "
            'Give its "scale", 100 or 1, or write it as the report should show it.'
        )
    return nearer
