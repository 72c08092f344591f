"""Cell styles and the colours that they name (ECMA-376 Part 1, 18.8.3), and how a style shows a number or a text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Span
from unabridged.model.spans import HIDDEN, Style
from unabridged.readers.families.drawing.colors import BLACK, WHITE, blends, from_hex
from unabridged.readers.families.sheets.number_formats import Formatter, formatter, parse_number
from unabridged.readers.families.sheets.rich_text import Font, FontRun, RichText, moved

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


_BARE = ("", "")
#: `[Color1]` is the palette's index 8.
_BEFORE_COLOURS = 7


class CellStyle(NamedTuple):
    """The parts of a cell's style that can change its meaning: number format, font and fill."""

    code: str = ""
    font: Font = Font()
    fill: Colour = WHITE  # None for a pattern or a gradient


class TextStyle(NamedTuple):
    """How a style shows text."""

    font: Font = Font()
    fill: Colour = WHITE
    #: What the format puts before and after the text, or the one string that it shows in its place.
    around: tuple[str, ...] = _BARE
    #: Whether it leaves alone any text that has no runs.
    is_plain: bool = True

    def show(self, text: str) -> str:
        if (self.is_plain and type(text) is str) or not text:
            return text
        if len(self.around) == 1:
            before = self.around[0] + " " * bool(self.around[0])
            shown = RichText(before + text)
            shown.spans, shown.stored = [Span(len(before), len(shown), *HIDDEN)], str(text)
            return shown
        before, after = self.around
        shown = RichText(before + text + after)
        shown.spans = moved(getattr(text, "fixed", ()), len(before))
        shown.stored, shown.camouflaged = str(text), []
        for start, end, font in _all_runs(getattr(text, "runs", ()), self.font, len(before), len(shown)):
            shown.spans += [Span(start, end, *style) for style in font.styles]
            if blends(font.colour, self.fill):
                shown.camouflaged.append(Span(start, end, *HIDDEN))
        return shown if shown.spans or shown.camouflaged or self.around != _BARE else str(shown)


def _all_runs(runs: Sequence[FontRun], font: Font, shift: int, length: int) -> Iterator[FontRun]:
    """Runs that cover the whole text: its own, and the cell's font between them."""
    at = 0
    for start, end, own in runs:
        if at < start + shift:
            yield at, start + shift, font
        yield start + shift, (at := end + shift), own
    if at < length:
        yield at, length, font


@lru_cache(maxsize=1024)
def text_style(cell_style: CellStyle) -> TextStyle:
    code, font, fill = cell_style
    around: tuple[str, ...] = _BARE
    if ("@" in code and code != "@") or code.count(";") > 2:
        from unabridged.readers.families.sheets.number_formats.parser import parse

        parsed = parse(code)
        around, font = parsed.around_text(), _coloured(font, parsed.text.colour if parsed.text else 0)
    if not blends(font.colour, fill):
        font = font._replace(colour=None)  # so that more styles are equal
    return TextStyle(font, fill, around, (font, around) == (Font(), _BARE))


@lru_cache(maxsize=1024)
def number_formatter(cell_style: CellStyle, date1904: bool, rounds: bool) -> Formatter:
    """How a cell of this style shows a number: the format's own formatter, with any marks for font and colour."""
    code, font, fill = cell_style
    show = formatter(code, date1904, rounds)
    fonts = [font]
    if "[" in code:
        from unabridged.readers.families.sheets.number_formats.parser import parse

        fonts = [_coloured(font, section.colour) for section in parse(code).numbers]
    unseen = [blends(one.colour, fill) for one in fonts]
    if not (font.styles or any(unseen)):
        return show
    choice = parse(code).choice if len(fonts) > 1 else lambda number: 0
    return partial(_styled_number, show, font.styles, unseen, choice)


def _coloured(font: Font, colour: int) -> Font:
    """The font in the colour that a format's section names, which outranks its own."""
    return font._replace(colour=PALETTE[min(colour + _BEFORE_COLOURS, len(PALETTE) - 1)]) if colour else font


def _styled_number(
    show: Formatter, styles: Sequence[Style], unseen: Sequence[bool], choice: Callable[[float], int], stored: str
) -> str:
    shown = RichText(text := show(stored))
    shown.spans = [*getattr(text, "spans", ()), *(Span(0, len(text), *style) for style in styles)]
    if unseen[choice(parse_number(stored) or 0)] and type(text) is str:
        shown.camouflaged = [Span(0, len(text), *HIDDEN)]
    return shown
