"""An amount as a report prints it, and the stored numbers that it may have been rounded from."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from unabridged.template import literals
from unabridged.template.inventory import Slot
from unabridged.template.literals import durations
from unabridged.template.model import Shape

#: For each kind of amount, what a stored number may have to be multiplied by, and how often that is so.
_SCALES: Mapping[str, Mapping[float, float]] = {
    "percent": {1: 0.6, 1e-2: 0.35, 1e-4: 0.04, 1e3: 0.002, 1e-3: 0.002},
    "scaled": {1: 0.4, 1e3: 0.25, 1e6: 0.25, 1e9: 0.1, 1e12: 0.01, 1e-3: 0.002},  # "$4.2m"
    "duration": {1: 0.5, 60: 0.2, 3600: 0.1, 86400: 0.2},  # in seconds
    # A heading may hold the "millions" or the "%".
    "plain": {1: 0.7, 1e-3: 0.06, 1e-6: 0.06, 1e-9: 0.01, 1e3: 0.04, 1e6: 0.02, 1e9: 0.002, 1e2: 0.03, 1e4: 0.002},
}
#: The share by which a float may miss the decimal that it stands for.
_NOISE = 1e-14
#: A number under this share of a step is shown as zero at almost any scale, so it tells nothing.
_LEAST_ZERO = 0.05


class Figure(NamedTuple):
    """An amount's true quantity without its sign, and the step that it is rounded to."""

    size: float
    step: float
    is_negative: bool
    #: How many of its digits are significant: two in $4.2m, and one in 10,000.
    digits: int
    kind: str

    @property
    def scales(self) -> Mapping[float, float]:
        return _SCALES[self.kind]

    def bounds(self, scale: float) -> tuple[float, float]:
        """The sizes that round to it at a scale, from the first up to the second. Halves round away from zero."""
        low = self.size - self.step / 2 if self.size else self.step * _LEAST_ZERO
        slack = min(self.size * _NOISE, self.step / 4)
        return (low - slack) / scale, (self.size + self.step / 2 - slack) / scale

    def scales_for(self, stored: float) -> list[float]:
        """The scales at which a stored number rounds to it."""
        if not (size := abs(stored)):
            return [] if self.size else list(self.scales)
        return [scale for scale, low, high in _spans(self) if low <= size < high]

    def is_exactly(self, stored: float, scale: float) -> bool:
        return abs(abs(stored) * scale - self.size) <= self.size * _NOISE

    def loosened(self) -> "Figure":
        """The figure as one that may be cut off, or rounded to its zeros as "about 240,000" is."""
        places = len(f"{self.size / self.step:.0f}") - self.digits
        return self._replace(step=self.step * max(10**places, 2))


@lru_cache(maxsize=4096)
def _spans(figure: Figure) -> list[tuple[float, float, float]]:
    return [(scale, *figure.bounds(scale)) for scale in figure.scales]


def figure_of(slot: Slot, conventions: literals.Conventions) -> Figure | None:
    """A slot's amount. None for any other value, and for one whose form doesn't settle it."""
    quantity = literals.quantity(slot.value, slot.shape, conventions)
    if slot.shape is Shape.PERIOD and slot.value.isdecimal():  # what looks like a year may be a count
        quantity = Decimal(slot.value)
    if not isinstance(quantity, Decimal):
        return None
    if durations.seconds(slot.value) is not None:
        step = durations.step(slot.value)
        return Figure(float(quantity), float(step), False, len(f"{quantity / step:.0f}"), "duration")
    kind = "percent" if slot.shape is Shape.PERCENT else "scaled" if literals.has_scale(slot.value) else "plain"
    _, digits, exponent = quantity.as_tuple()
    numeral = "".join(map(str, digits))
    is_whole = exponent in (0, 3, 6, 9, 12)
    significant = len(numeral.rstrip("0") if is_whole or not quantity else numeral)
    return Figure(float(abs(quantity)), 10.0 ** int(exponent), quantity < 0, significant, kind)
