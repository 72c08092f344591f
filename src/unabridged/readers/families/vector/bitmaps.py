"""Makes figures of the bitmaps in a drawing, as they are seen there."""

import io
from collections.abc import Sequence
from functools import partial

from unabridged.limits import Limits
from unabridged.model import Figure, Rectangle
from unabridged.model.rectangles import bounding_box, intersection
from unabridged.parsers.vector.drawing import WHOLE, Bitmap, Drawing, fitting

#: A bitmap of fewer bytes is a pattern or a bullet.
_LEAST_BYTES = 256
#: Edges that differ by this share of a bitmap's width are the same.
_SLACK = 0.005


def figures_of(drawing: Drawing, view: Rectangle) -> list[tuple[Figure, Rectangle]]:
    """A figure for each bitmap in view, with its box. A printer's driver cuts one into bands, which are joined."""
    # Of a mask and its image, which lie at one place, the image is the larger.
    by_box: dict[Rectangle, Bitmap] = {}
    for bitmap in drawing.bitmaps:
        box = bitmap.place.box(*WHOLE)
        if box not in by_box or by_box[box].size <= bitmap.size:
            by_box[box] = bitmap
    groups: list[list[Rectangle]] = []
    for box in by_box:
        if groups and _adjoin(groups[-1][-1], box):
            groups[-1].append(box)
        else:
            groups.append([box])
    found = []
    for boxes in groups:
        bands, whole = (
            [by_box[box] for box in boxes],
            bounding_box([(box[at], box[at + 1]) for box in boxes for at in (0, 2)]),
        )
        left, top, right, bottom = seen = intersection(whole, view)
        size = sum(band.size for band in bands)
        if size < _LEAST_BYTES or left >= right or top >= bottom:
            continue
        first = bands[0]
        is_plain = first.place.a > 0 < first.place.d and _is_whole(first.part)
        if len(bands) == 1 and is_plain and _is_whole(fitting(whole, WHOLE).box(*seen)):
            found.append((Figure("", first.media_type, size, read=first.read), seen))
        else:
            found.append((Figure("", "image/png", size, read=partial(_composed, bands, seen, drawing.limits)), seen))
    return found


def _is_whole(part: Rectangle) -> bool:
    return max(part[0], part[1], 1 - part[2], 1 - part[3]) <= _SLACK


def _adjoin(one: Rectangle, other: Rectangle) -> bool:
    apart = min(abs(one[3] - other[1]), abs(one[1] - other[3]))
    return max(abs(one[0] - other[0]), abs(one[2] - other[2]), apart) <= _SLACK * (one[2] - one[0])


def _composed(bands: Sequence[Bitmap], seen: Rectangle, limits: Limits) -> bytes:
    """A PNG file of what the bands show within a box, at the resolution of the first."""
    from PIL import Image

    from unabridged.parsers.image import FORMATS, decoding, on_white

    canvas = None
    with decoding():
        for band in bands:
            image: Image.Image = Image.open(io.BytesIO(band.read()), formats=FORMATS)
            limits.check("pixels", image.width * image.height, "the number of pixels in a picture")
            image = on_white(image.crop(fitting(WHOLE, (0, 0, *image.size)).box(*intersection(band.part, WHOLE))))
            a, b, c, d, _, _ = band.place
            if abs(b) > abs(a):
                image, a, d = image.transpose(Image.Transpose.TRANSPOSE), c, b
            for scale, flip in ((a, Image.Transpose.FLIP_LEFT_RIGHT), (d, Image.Transpose.FLIP_TOP_BOTTOM)):
                image = image.transpose(flip) if scale < 0 else image
            box = band.place.box(*WHOLE)
            if canvas is None:
                to_pixels = fitting(box, (0, 0, *image.size))
                left, top, right, bottom = map(round, to_pixels.box(*seen))
                limits.check("pixels", (right - left) * (bottom - top), "the number of pixels in a picture")
                canvas = Image.new("RGB", (max(right - left, 1), max(bottom - top, 1)), "white")
            x, y = to_pixels.point(*box[:2])
            canvas.paste(image, (round(x) - left, round(y) - top))
    file = io.BytesIO()
    if canvas:
        canvas.save(file, "PNG", compress_level=1)
    return file.getvalue()
