"""Makes figures of a page's pictures, whose bytes are read on demand."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from unabridged.model import Figure, Rectangle
from unabridged.model.rectangles import union
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.boxes import pixel_count
from unabridged.parsers.pdf.library import Handle, narrow_string, raw, read_bytes
from unabridged.parsers.pdf.page import Page

#: Streams that are image files as they stand. Any other picture is given as PNG.
_FILE_FILTERS = {"DCTDecode": "image/jpeg", "DCT": "image/jpeg", "JPXDecode": "image/jp2"}
_PNG = "image/png"
#: Pieces of one picture lie at most this many points apart.
_SEAM_POINTS = 0.75
_THICKEST_RULE = 2  # in points
#: Past this many figures on a page, the smallest stand together as one.
_MOST_FIGURES = 12
#: What has no pixels of its own is rendered at 144 dpi, but with no side longer than this.
_RENDER_SCALE = 2
_MOST_PIXELS = 4000
#: The text on a picture that covers so much of its page is the page's, and not the picture's.
_BACKGROUND_SHARE = 0.5


class Piece(NamedTuple):
    """An image that is a picture, or a part of one."""

    position: int  # among the page's images
    box: Rectangle
    size: int


def figures(pdf: Pdf, page: Page) -> list[Figure]:
    """The figures of a page. One without images gives a single figure, of all that it draws."""
    if not (found := groups(page)):
        return [_rendered(pdf, page, (0, 0, page.width, page.height), 0)]
    return [_figure(pdf, page, group) for group in _fewer([each for each in found if not _is_rule(each, page)], page)]


def groups(page: Page) -> list[list[Piece]]:
    """The images of each of a page's pictures."""
    pieces = [
        Piece(position, page.box_of(handle, forms), raw.FPDFImageObj_GetImageDataRaw(handle, None, 0))
        for position, (handle, forms) in enumerate(page.objects[raw.FPDF_PAGEOBJ_IMAGE])
    ]
    return _joined(pieces) if pieces else []


def _is_rule(group: Sequence[Piece], page: Page) -> bool:
    """Whether a picture is one pixel that is stretched to a thin line, as dvips draws its rules."""
    images = page.objects[raw.FPDF_PAGEOBJ_IMAGE]
    return all(
        min(box[2] - box[0], box[3] - box[1]) < _THICKEST_RULE and pixel_count(images[position][0]) == 1
        for position, box, _ in group
    )


def drawn(pdf: Pdf, page: Page, box: Rectangle) -> Figure:
    """The figure of a chart or drawing, whose image has its labels."""
    box = max(box[0], 0), max(box[1], 0), min(box[2], page.width), min(box[3], page.height)
    return Figure(media_type=_PNG, read=partial(_render, pdf, page.index, box, with_text=True), locator=box, drawn=True)


def _joined(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Groups the pieces of each picture. Printer drivers and scanners draw one as strips or tiles, in succession."""
    groups = [[pieces[0]]]
    box = pieces[0].box
    for piece in pieces[1:]:
        if _abut(groups[-1][-1].box, piece.box) or _abut(box, piece.box):
            groups[-1].append(piece)
            box = union([box, piece.box])
        else:
            groups.append([piece])
            box = piece.box
    return groups


def _abut(one: Rectangle, other: Rectangle) -> bool:
    across = max(one[0], other[0]) - min(one[2], other[2])
    down = max(one[1], other[1]) - min(one[3], other[3])
    return abs(max(across, down)) <= _SEAM_POINTS


def _fewer(groups: list[list[Piece]], page: Page) -> list[list[Piece]]:
    if len(groups) <= _MOST_FIGURES:
        return groups
    by_area = sorted(groups, key=lambda group: -sum(page.share(piece.box) for piece in group))
    kept = _MOST_FIGURES // 2
    return [*sorted(by_area[:kept]), [piece for group in by_area[kept:] for piece in group]]


def _figure(pdf: Pdf, page: Page, group: Sequence[Piece]) -> Figure:
    if len(group) > 1:
        return _rendered(pdf, page, union([piece.box for piece in group]), sum(piece.size for piece in group))
    position, box, size = group[0]
    media_type = _media_type(page.objects[raw.FPDF_PAGEOBJ_IMAGE][position][0])
    read, draw = partial(_stored, pdf, page.index, position), partial(_as_shown, pdf, page.index, box)
    return Figure(media_type=media_type, size=size, read=read, draw=draw, locator=box)


def _rendered(pdf: Pdf, page: Page, box: Rectangle, size: int) -> Figure:
    return Figure(media_type=_PNG, size=size, read=partial(_render, pdf, page.index, box), locator=box)


def _media_type(image: Handle) -> str:
    last = raw.FPDFImageObj_GetImageFilterCount(image) - 1
    return _FILE_FILTERS.get(narrow_string(raw.FPDFImageObj_GetImageFilter, image, last), _PNG)


def _stored(pdf: Pdf, index: int, position: int) -> bytes:
    from unabridged.parsers.pdf import pixels

    with pdf.page(index) as page:
        image, _ = page.objects[raw.FPDF_PAGEOBJ_IMAGE][position]
        if _media_type(image) == _PNG:
            return pixels.of_picture(page, image).png()
        return read_bytes(raw.FPDFImageObj_GetImageDataDecoded, image)


def _as_shown(pdf: Pdf, index: int, box: Rectangle, side: int) -> bytes:
    from unabridged.parsers.pdf import pixels

    with pdf.page(index) as page:
        box = (max(box[0], 0), max(box[1], 0), min(box[2], page.width), min(box[3], page.height))
        scale = min(side, _MOST_PIXELS) / max(box[2] - box[0], box[3] - box[1], 1)
        return pixels.of_place(page, box, scale, with_text=page.share(box) < _BACKGROUND_SHARE).png()


def _render(pdf: Pdf, index: int, box: Rectangle, *, with_text: bool = False) -> bytes:
    from unabridged.parsers.pdf import pixels

    with pdf.page(index) as page:
        box = (max(box[0], 0), max(box[1], 0), min(box[2], page.width), min(box[3], page.height))
        scale = min(_RENDER_SCALE, _MOST_PIXELS / max(page.width, page.height))
        return pixels.of_artwork(page, box, scale, with_text=with_text).png()
