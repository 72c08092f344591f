"""Tells ink from paper."""

from PIL import Image, ImageChops, ImageFilter

#: Ink differs from the paper around it by this many of 255 levels.
CONTRAST = 48
#: The paper's tone is taken from squares this wide, in pixels: wider than any stroke of body text.
_PATCH = 16


def paper_tone(image: Image.Image) -> int:
    """The median, as most of a page is paper."""
    left = image.width * image.height / 2
    for tone, count in enumerate(image.histogram()):
        if (left := left - count) <= 0:
            return tone
    return 255


def dark_on_light(image: Image.Image) -> Image.Image:
    """Ink pulls the mean away from the median, to its own side."""
    mean = sum(tone * count for tone, count in enumerate(image.histogram())) / (image.width * image.height)
    paper = paper_tone(image)
    return ImageChops.invert(image) if paper < min(mean, 128) else image


def darkness(image: Image.Image) -> Image.Image:
    """How much darker each pixel is than the paper near it, so that shadows and shaded boxes count for nothing."""
    paper = image.reduce(_PATCH).filter(ImageFilter.MaxFilter(5)).resize(image.size, Image.Resampling.BILINEAR)
    return ImageChops.subtract(paper, image)


def ink(dark: Image.Image, contrast: int = CONTRAST) -> Image.Image:
    """255 where `dark` is ink, and 0 elsewhere."""
    return dark.point([255 * (tone > contrast) for tone in range(256)])


def strong_ink(dark: Image.Image) -> Image.Image:
    """Without the edges of shaded boxes, which are darker than the paper beside them, but less so than print."""
    darkest = max(tone for tone, count in enumerate(dark.histogram()) if count)
    return ink(dark, max(darkest // 2, CONTRAST))


def amount(mask: Image.Image) -> int:
    return mask.histogram()[255]
