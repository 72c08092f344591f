"""A workbook's colours (ECMA-376 Part 1, 18.8.3): stated, from its palette, or from its theme."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from unabridged.errors import DamagedError
from unabridged.readers.families.drawing.backdrops import BLACK, WHITE, from_hex

if TYPE_CHECKING:
    from unabridged.parsers.opc import Package

#: 0xRRGGBB. None is a colour that is automatic or not known.
Colour = int | None

#: 18.8.27, from its index 8. The first eight also have the indexes from 0.
_PALETTE = bytes.fromhex("""
    000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 800000 008000 000080 808000 800080 008080 C0C0C0 808080
    9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF
    00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696
    003366 339966 003300 333300 993300 993366 333399 333333
""")
PALETTE = tuple(int.from_bytes(_PALETTE[at : at + 3]) for at in (*range(0, 24, 3), *range(0, len(_PALETTE), 3)))
#: The binary formats store a tint in this many parts.
FULL_TINT = 32767
#: A cell counts the theme's colours in this order, which is not the theme's own.
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")


class Colours:
    """The colours that one workbook names by number, in its palette or its theme."""

    def __init__(self, palette: Sequence[Colour] = (), package: "Package | None" = None) -> None:
        self._palette = palette or PALETTE
        self._package = package

    def indexed(self, index: int) -> Colour:
        """A colour of the palette. Those after it are the system's, and not known."""
        return self._palette[index] if index < min(len(self._palette), len(PALETTE)) else None

    def themed(self, index: int) -> Colour:
        return self._theme[index] if index < len(self._theme) else None

    @cached_property
    def _theme(self) -> Sequence[Colour]:
        with suppress(DamagedError):  # a theme is no content
            if (package := self._package) and (parts := package.related(package.main, "theme")):
                scheme = next(package.xml(parts[0]).iter("{*}clrScheme"), None)
                found = [None if scheme is None else scheme.find(f"{{*}}{name}/*") for name in _THEME]
                return [None if one is None else from_hex(one.get("lastClr") or one.get("val")) for one in found]
        return WHITE, BLACK


def tinted(colour: Colour, tint: float) -> Colour:
    """The colour with its luminance moved towards black (-1) or white (1) by a tint (18.8.19)."""
    if colour is None or not 0 < abs(tint) <= 1:
        return colour
    import colorsys

    hue, light, saturation = colorsys.rgb_to_hls(*(level / 255 for level in colour.to_bytes(3)))
    light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
    return int.from_bytes(round(level * 255) for level in colorsys.hls_to_rgb(hue, light, saturation))
