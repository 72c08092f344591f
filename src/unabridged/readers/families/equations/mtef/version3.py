"""The templates of version 3 in the terms of version 5. Which limits and scripts are present, the slots show."""

from unabridged.readers.families.equations.mtef.templates import (
    LEFT,
    LOOP,
    POINTS_LEFT,
    POINTS_RIGHT,
    PRECEDES,
    RIGHT,
    SLASH,
    TOP,
    UNDER,
    Filled,
    Kind,
)

_SIDES = (LEFT | RIGHT, LEFT, RIGHT)
_DIRECTIONS = (LEFT, RIGHT, LEFT | RIGHT)
_LABEL_BELOW = 1

#: By selector: the new selector, and the new variation for each old one, or for them all.
_TEMPLATES: dict[int, tuple[int, int | tuple[int, ...]]] = {
    **{fence: (fence, _SIDES) for fence in range(8)},
    8: (Kind.INTERVAL, 0x22),  # [a[
    9: (Kind.INTERVAL, 0x33),  # ]a]
    10: (Kind.INTERVAL, 0x23),  # ]a[
    11: (Kind.INTERVAL, 0x12),  # [a)
    12: (Kind.INTERVAL, 0x30),  # (a]
    13: (Kind.ROOT, 0),
    14: (Kind.FRACTION, 0),
    15: (Kind.BOTH_SCRIPTS, 0),
    16: (Kind.UNDERBAR, (0, 1)),
    17: (Kind.OVERBAR, (0, 1)),
    18: (Kind.ARROW, POINTS_LEFT),
    19: (Kind.ARROW, POINTS_RIGHT),
    20: (Kind.ARROW, POINTS_LEFT | POINTS_RIGHT),
    21: (Kind.INTEGRAL, (1, 1, 1, 1 | LOOP, 1 | LOOP)),
    22: (Kind.INTEGRAL, (2, 2, 2 | LOOP, 2 | LOOP)),
    23: (Kind.INTEGRAL, (3, 3, 3 | LOOP, 3 | LOOP)),
    24: (Kind.INTEGRAL, (1, 1, 1 | LOOP)),
    25: (Kind.INTEGRAL, (2 | LOOP, 2)),
    26: (Kind.INTEGRAL, (3 | LOOP, 3)),
    27: (Kind.BRACE, TOP),
    28: (Kind.BRACE, 0),
    **dict.fromkeys((29, 30), (Kind.SUM, 0)),
    **dict.fromkeys((31, 32), (Kind.PRODUCT, 0)),
    **dict.fromkeys((33, 34), (Kind.COPRODUCT, 0)),
    **dict.fromkeys((35, 36), (Kind.UNION, 0)),
    **dict.fromkeys((37, 38), (Kind.INTERSECTION, 0)),
    39: (Kind.LIMIT, 0),
    40: (Kind.LONG_DIVISION, 0),
    41: (Kind.FRACTION, SLASH),
    42: (Kind.INTEGRAL_STYLE, 0),
    43: (Kind.SUM_STYLE, 0),
    44: (Kind.BOTH_SCRIPTS, PRECEDES),
    45: (Kind.DIRAC, _SIDES),
    46: (Kind.VECTOR, tuple(direction | UNDER for direction in _DIRECTIONS)),
    47: (Kind.VECTOR, _DIRECTIONS),
    48: (Kind.ARC, 0),
}


def upgraded(template: Filled) -> Filled:
    """Raises LookupError for a template that version 3 does not have."""
    selector, variations = _TEMPLATES[template.selector]
    slots = template.slots
    if selector == Kind.ARROW and template.variation == _LABEL_BELOW and not any(slots[1:]):
        slots = ["", *slots[:1]]
    return Filled(selector, variations if isinstance(variations, int) else variations[template.variation], slots)
