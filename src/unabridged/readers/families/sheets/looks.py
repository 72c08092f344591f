"""Applies a cell's style to its value: the number format, a struck or raised font, and colours that hide the text."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from unabridged.model import Span
from unabridged.model.spans import HIDDEN, Style
from unabridged.readers.families.drawing.backdrops import WHITE, blends
from unabridged.readers.families.sheets.colours import PALETTE, Colour
from unabridged.readers.families.sheets.marks import Font, FontRun, RichText, moved
from unabridged.readers.families.sheets.number_formats import Formatter, formatter, parse_number

_BARE = ("", "")
#: `[Color1]` is the palette's index 8.
_BEFORE_COLOURS = 7


class Look(NamedTuple):
    """The parts of a cell's style that can change its meaning: number format, font and fill."""

    code: str = ""
    font: Font = Font()
    fill: Colour = WHITE  # None for a pattern or a gradient


class TextLook(NamedTuple):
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
def text_look(look: Look) -> TextLook:
    """How a cell of this style shows text."""
    code, font, fill = look
    around: tuple[str, ...] = _BARE
    if ("@" in code and code != "@") or code.count(";") > 2:
        from unabridged.readers.families.sheets.number_formats.parser import parse

        parsed = parse(code)
        around, font = parsed.around_text(), _coloured(font, parsed.text.colour if parsed.text else 0)
    if not blends(font.colour, fill):
        font = font._replace(colour=None)  # so that more styles are equal
    return TextLook(font, fill, around, (font, around) == (Font(), _BARE))


@lru_cache(maxsize=1024)
def number_look(look: Look, date1904: bool, rounds: bool) -> Formatter:
    """How a cell of this style shows a number: the format's own formatter, with any marks for font and colour."""
    code, font, fill = look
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
