"""Colours, and whether text is invisible on its background. A colour is 0xRRGGBB, or None if it is unknown."""

WHITE, BLACK = 0xFFFFFF, 0x000000
#: In place of a colour: nothing is painted, so what lies beneath shows.
CLEAR = -1
#: Colours look the same when no channel differs by more than this, out of 255.
_SAME_CHANNEL = 8


def blends(color: int | None, backdrop: int | None) -> bool:
    """Whether text of this colour is sure to be invisible on that one."""
    if color is None or backdrop is None or CLEAR in (color, backdrop):
        return False
    red, green = (color >> 16) - (backdrop >> 16), (color >> 8 & 0xFF) - (backdrop >> 8 & 0xFF)
    return max(abs(red), abs(green), abs((color & 0xFF) - (backdrop & 0xFF))) <= _SAME_CHANNEL


def topmost(*layers: int | None) -> int | None:
    """What shows of some layers of paint, which are given from the top down."""
    for layer in layers:
        if layer != CLEAR:
            return layer
    return CLEAR


def from_hex(written: str | None) -> int | None:
    digits = (written or "").removeprefix("#")
    return int(digits, 16) if len(digits) == 6 and not digits.strip("0123456789abcdefABCDEF") else None
