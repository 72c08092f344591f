"""The lines of a sheet's tables: long, thin runs of ink."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from PIL import Image

from unabridged.model import Rectangle
from unabridged.ocr import PIXELS_PER_POINT, tones

#: No stroke of a letter is this long and this thin.
_SHORTEST_LEVEL = round(30 * PIXELS_PER_POINT)
_THICKEST = round(3.5 * PIXELS_PER_POINT)
#: An upright rule may be as short as a row is high, but then it ends on a level rule or crosses one at both ends.
_SHORTEST_UPRIGHT = round(11 * PIXELS_PER_POINT)
_REACH = round(1.5 * PIXELS_PER_POINT)
#: The grey beside a rule, in pixels.
_FRINGE = 3
#: With more, the sheet is a pattern or a plan.
_MOST_RULES = 600


def find(dark: Image.Image) -> tuple[list[Rectangle], list[Rectangle]]:
    """The level rules and the upright ones. A rule beside shading shows only in the strong ink."""
    inks = tones.ink(dark), tones.strong_ink(dark)
    level = _distinct(*(_bars(ink, _SHORTEST_LEVEL) for ink in inks))
    if not 1 < len(level) <= _MOST_RULES:
        return level[: len(level) == 1], []
    bars = _distinct(*(_bars(ink.transpose(Image.Transpose.TRANSPOSE), _SHORTEST_UPRIGHT) for ink in inks))
    upright = [(left, top, right, bottom) for top, left, bottom, right in bars]
    return level, [bar for bar in upright if _joins(bar, level)] if len(upright) <= _MOST_RULES * 5 else []


def erased(image: Image.Image, rules: Sequence[Rectangle], paper: int) -> Image.Image:
    """Tesseract reads what is left of a grid as bars and brackets, or takes the whole for a picture."""
    image = image.copy()
    for left, top, right, bottom in rules:
        image.paste(paper, (int(left) - _FRINGE, int(top) - _FRINGE, int(right) + _FRINGE, int(bottom) + _FRINGE))
    return image


def _distinct(pale: list[Rectangle], strong: list[Rectangle]) -> list[Rectangle]:
    """The pale bars, and the strong ones that lie inside none of them."""
    in_row = defaultdict(list)
    for left, top, right, bottom in pale:
        for y in range(int(top), int(bottom)):
            in_row[y].append((left, right))
    return pale + [bar for bar in strong if not any(left <= bar[0] < right for left, right in in_row[int(bar[1])])]


def _joins(bar: Rectangle, level: Sequence[Rectangle]) -> bool:
    left, top, right, bottom = bar[0] - _REACH, bar[1] - _REACH, bar[2] + _REACH, bar[3] + _REACH
    return sum(rule[0] < right and left < rule[2] and rule[1] < bottom and top < rule[3] for rule in level) > 1


def _bars(ink: Image.Image, shortest: int) -> list[Rectangle]:
    """Runs that overlap in rows next to each other are one bar."""
    pixels, width = ink.tobytes(), ink.width
    bars: list[list[int]] = []
    above: list[list[int]] = []
    for y in range(ink.height):
        here = []
        for left, right in _runs(pixels[y * width : (y + 1) * width], shortest):
            bar = next((bar for bar in above if bar[0] < right and left < bar[2]), None)
            if bar is None:
                bars.append(bar := [left, y, right, y])
            bar[0], bar[2], bar[3] = min(bar[0], left), max(bar[2], right), y + 1
            here.append(bar)
        above = here
    return [(left, top, right, bottom) for left, top, right, bottom in bars if bottom - top <= _THICKEST]


def _runs(row: bytes, shortest: int) -> Iterator[tuple[int, int]]:
    seed, end = b"\xff" * shortest, 0
    while (start := row.find(seed, end)) >= 0:
        end = row.find(0, start)
        end = len(row) if end < 0 else end
        yield start, end
