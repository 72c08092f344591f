"""Prepares a grey page image for OCR: binarizes it, deskews it, and finds and erases its rules."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from PIL import Image, ImageChops, ImageFilter

from unabridged.model import Rectangle
from unabridged.ocr import PIXELS_PER_POINT

#: Ink differs from the paper around it by this many of 255 levels.
CONTRAST = 48
#: The paper's tone is taken from squares this wide, in pixels: wider than any stroke of body text.
_PATCH = 16
#: With less of it in the paper's tone, an image is a photograph.
_LEAST_PAPER = 0.6


def paper_tone(image: Image.Image) -> int:
    """The grey level of the paper: the median, as most of a page is paper."""
    left = image.width * image.height / 2
    for tone, count in enumerate(image.histogram()):
        if (left := left - count) <= 0:
            return tone
    return 255


def is_paper(image: Image.Image) -> bool:
    """Whether most of the image has one tone, which a photograph has not."""
    paper = paper_tone(image)
    near = image.histogram()[max(paper - CONTRAST // 2, 0) : paper + CONTRAST // 2]
    return sum(near) >= _LEAST_PAPER * image.width * image.height


def dark_on_light(image: Image.Image) -> Image.Image:
    """The image, inverted if its ink is lighter than its paper. Ink pulls the mean from the median to its own side."""
    mean = sum(tone * count for tone, count in enumerate(image.histogram())) / (image.width * image.height)
    paper = paper_tone(image)
    return ImageChops.invert(image) if paper < min(mean, 128) else image


def darkness(image: Image.Image) -> Image.Image:
    """How much darker each pixel is than the paper near it, so that shadows and shaded boxes count for nothing."""
    paper = image.reduce(_PATCH).filter(ImageFilter.MaxFilter(5)).resize(image.size, Image.Resampling.BILINEAR)
    return ImageChops.subtract(paper, image)


def binarize(dark: Image.Image, contrast: int = CONTRAST) -> Image.Image:
    """A mask that is 255 where `dark` is ink, and 0 elsewhere."""
    return dark.point([255 * (tone > contrast) for tone in range(256)])


def strong_ink(dark: Image.Image) -> Image.Image:
    """A mask of the ink without the edges of shaded boxes, which are darker than the paper, but less so than print."""
    darkest = max(tone for tone, count in enumerate(dark.histogram()) if count)
    return binarize(dark, max(darkest // 2, CONTRAST))


def amount(mask: Image.Image) -> int:
    """How many pixels of a mask are set."""
    return mask.histogram()[255]


def busiest_square(image: Image.Image, side: int) -> tuple[int, int, int, int]:
    """The box of about the square of this side that has most edges, as far as it lies in the image."""
    step = side // 3
    squares = ImageChops.difference(image, ImageChops.offset(image, 1, 1)).reduce(step)
    amounts = squares.tobytes()
    y, x = divmod(amounts.index(max(amounts)), squares.width)
    left, top = max(x - 1, 0) * step, max(y - 1, 0) * step
    return left, top, min(left + side, image.width), min(top + side, image.height)


# Deskewing.

#: The longer side of the copy that is tried at each angle.
_TRIAL_PIXELS = 900
#: In degrees: the widest skew that is sought, and the steps of the search.
_WIDEST_SKEW = 12
_STEPS = (1, 0.25, 0.06)
#: A smaller skew is not worth the blur that turning adds.
_LEAST_SKEW = 0.15
#: Most page images are upright, so one is taken to lie on its side only when that scores this many times higher.
_SIDEWAYS_ODDS = 1.5


def skew_angle(ink: Image.Image) -> float:
    """The turn that makes the lines horizontal, in degrees anticlockwise.

    At that angle, rows of pixels differ most from their neighbours. It may leave the page upside down, which only
    reading can tell.
    """
    small = ink.reduce(max(ink.size) // _TRIAL_PIXELS + 1)
    horizontal, horizontal_score = _skew(small)
    sideways, sideways_score = _skew(small.transpose(Image.Transpose.ROTATE_90))
    return 90 + sideways if sideways_score > _SIDEWAYS_ODDS * horizontal_score else horizontal


def deskew(image: Image.Image, angle: float, paper: int) -> Image.Image:
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)


def _skew(ink: Image.Image) -> tuple[float, float]:
    best, reach, score = 0.0, float(_WIDEST_SKEW), 0.0
    for step in _STEPS:
        count = round(reach / step)
        angles = sorted((best + step * at for at in range(-count, count + 1)), key=abs)
        score, best = max(((_contrast(ink, angle), angle) for angle in angles), key=lambda trial: trial[0])
        reach = step
    return best if abs(best) >= _LEAST_SKEW else 0, score


def _contrast(ink: Image.Image, angle: float) -> float:
    trial = ink.rotate(angle, expand=True).convert("F")
    means = array("f", trial.reduce((trial.width, 1)).tobytes())
    return sum((below - above) ** 2 for above, below in pairwise(means)) * trial.width**2


# Rules.

#: No stroke of a letter is this long and this thin.
_SHORTEST_HORIZONTAL = round(30 * PIXELS_PER_POINT)
_THICKEST = round(3.5 * PIXELS_PER_POINT)
#: A vertical rule may be as short as a row is high, but then it ends on a horizontal rule or crosses one at both ends.
_SHORTEST_VERTICAL = round(11 * PIXELS_PER_POINT)
_REACH = round(1.5 * PIXELS_PER_POINT)
#: The grey beside a rule, in pixels.
_FRINGE = 3
#: With more, the page image is a pattern or a plan.
_MOST_RULES = 600


def find_rules(dark: Image.Image) -> tuple[list[Rectangle], list[Rectangle]]:
    """The horizontal and the vertical rules. One beside shading shows only in the strong ink."""
    inks = binarize(dark), strong_ink(dark)
    horizontal = _distinct(*(_bars(ink, _SHORTEST_HORIZONTAL) for ink in inks))
    if not 1 < len(horizontal) <= _MOST_RULES:
        return horizontal[: len(horizontal) == 1], []
    bars = _distinct(*(_bars(ink.transpose(Image.Transpose.TRANSPOSE), _SHORTEST_VERTICAL) for ink in inks))
    vertical = [(left, top, right, bottom) for top, left, bottom, right in bars]
    return horizontal, [bar for bar in vertical if _joins(bar, horizontal)] if len(vertical) <= _MOST_RULES * 5 else []


def erase_rules(image: Image.Image, rules: Sequence[Rectangle], paper: int) -> Image.Image:
    """A copy of the image without the rules, which an engine would read as bars and brackets, or take for a picture."""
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


def _joins(bar: Rectangle, horizontal: Sequence[Rectangle]) -> bool:
    left, top, right, bottom = bar[0] - _REACH, bar[1] - _REACH, bar[2] + _REACH, bar[3] + _REACH
    return sum(rule[0] < right and left < rule[2] and rule[1] < bottom and top < rule[3] for rule in horizontal) > 1


def _bars(ink: Image.Image, shortest: int) -> list[Rectangle]:
    """The long, thin horizontal bars of ink. Runs that overlap in neighbouring rows of pixels are one bar."""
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
