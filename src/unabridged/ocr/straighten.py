"""Finds the angle at which a sheet's lines are level: there its rows of pixels differ most from their neighbours."""

from array import array
from itertools import pairwise

from PIL import Image

#: The longer side of the copy that is tried at each angle.
_TRIAL_PIXELS = 900
#: In degrees: the widest skew that is sought, and the steps of the search.
_WIDEST_SKEW = 12
_STEPS = (1, 0.25, 0.06)
#: A smaller skew is not worth the blur that turning adds.
_LEAST_SKEW = 0.15
#: Most sheets are upright, so one is taken to lie on its side only when that scores this many times higher.
_SIDEWAYS_ODDS = 1.5


def angle_of(ink: Image.Image) -> float:
    """In degrees anticlockwise. It may leave the sheet upside down, which only reading can tell."""
    small = ink.reduce(max(ink.size) // _TRIAL_PIXELS + 1)
    level, level_score = _skew(small)
    sideways, sideways_score = _skew(small.transpose(Image.Transpose.ROTATE_90))
    return 90 + sideways if sideways_score > _SIDEWAYS_ODDS * level_score else level


def turned(image: Image.Image, angle: float, paper: int) -> Image.Image:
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
