"""Makes the figures of a page: its charts and drawings, with their labels and captions, and its other pictures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from unabridged.layout.figures.shapes import MARGIN, bar_sets, holds
from unabridged.layout.from_ocr import marked
from unabridged.layout.geometry import TextLayer, middle_of
from unabridged.model import Block, Figure, Gap, Rectangle, Unit
from unabridged.model.rectangles import union
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf import drawn_text
from unabridged.readers.pdf.text_layers import PageContent
from unabridged.titles import FIGURE_CAPTION

if TYPE_CHECKING:
    from unabridged.layout.figures.drawings import Drawing
    from unabridged.layout.figures.labels import Label

#: In points: the curves of a drawing, or of a formula that is drawn, add up to this width at least.
_LEAST_CURVES = 24
#: OCR has read a page as a whole when its layer covers this share of it.
_WHOLE_PAGE = 0.95
#: In points: the room that is left around a drawing.
_BORDER = 2


class Drawings(NamedTuple):
    """A page's drawings, and its own text layers without their labels."""

    found: Sequence["Drawing"]
    layers: Sequence[TextLayer]


class PageFigures(NamedTuple):
    """A page's figures, and the text that is left for the layout."""

    figures: list[Figure]
    layers: Sequence[TextLayer]
    captions: list[tuple[Figure, "Label"]]

    def give_captions(self, blocks: Sequence[Block]) -> None:
        """Gives each figure the words of its caption, once the layout has made a block of those."""
        for figure, caption in self.captions:
            from unabridged.layout.figures.captions import words_of

            figure.caption = words_of(caption, blocks)


def drawings_on(page: Page, content: PageContent) -> Drawings:
    if not _may_have_figures(page, content):
        return Drawings((), content.layers)

    from unabridged.layout.figures import drawings, search
    from unabridged.readers.pdf import shapes

    found = search.find(content.layers, shapes.of_page(page), (0, 0, page.width, page.height))
    if not (drawn := [each for each in found if not each.is_bitmap]):
        return Drawings(found, content.layers)
    layers = [drawings.taken_out(layer, drawn) for layer in content.layers]
    return Drawings(found, [layer for layer in layers if layer.lines] or layers[:1])


def _may_have_figures(page: Page, content: PageContent) -> bool:
    """Whether a page has curves outside its margins, bars, or a caption and something drawn."""
    images, graphics = len(page.objects[raw.FPDF_PAGEOBJ_IMAGE]), content.graphics
    if not images and not page.objects[raw.FPDF_PAGEOBJ_PATH]:
        return False
    head, foot = MARGIN * page.height, (1 - MARGIN) * page.height
    curves = page.each_rotated(graphics.artwork[images:], page.turns)
    if sum([right - left for left, top, right, bottom in curves if bottom > head and top < foot]) >= _LEAST_CURVES:
        return True
    if any(FIGURE_CAPTION.match(line.text) for line in content.layers[0].lines):
        return True
    boxes = page.each_rotated(graphics.boxes, page.turns)
    return any(
        bar_sets([box for box in boxes if 0 < box[0] < box[2] < page.width and 0 < box[1] < box[3] < page.height])
    )


def of_page(pdf: Pdf, page: Page, content: PageContent, own: Drawings) -> PageFigures:
    """The figures of a page whose `content` has what OCR read. A page that OCR read as a whole has no drawings."""
    is_unread = any(isinstance(remark, Gap) and remark.omission.unit is Unit.PAGES for remark in content.remarks)
    recognised = [layer for layer in content.layers if layer.ocr is not None]
    if recognised and recognised[0] is content.layers[0] and _fills(recognised[0], page):
        return PageFigures(_pictures(pdf, page, is_bare=False), content.layers, [])
    drawn = [each for each in own.found if not each.is_bitmap and (each.labels or not is_unread)]
    figures = _pictures(pdf, page, is_bare=not (content.has_text or is_unread or drawn))
    captions = []
    for drawing in own.found:
        inside = [figure for figure in figures if holds(drawing.box, middle_of(_box(figure)))]
        if drawing in drawn:
            figures = [figure for figure in figures if figure not in inside or not _is_part(figure, drawing)]
            figures += (inside := [_drawn(pdf, page, drawing)])
        captions += [(figure, drawing.caption) for figure in inside if drawing.caption]
    if drawn:
        figures.sort(key=lambda figure: _box(figure)[1::-1])
    rest = [layer for layer in recognised if not _is_taken(layer, figures)]
    layers = [layer for layer in (*own.layers, *rest) if layer.lines]
    return PageFigures(figures, layers or own.layers, captions)


def _pictures(pdf: Pdf, page: Page, *, is_bare: bool) -> list[Figure]:
    if page.objects[raw.FPDF_PAGEOBJ_IMAGE] or (is_bare and drawn_text.is_artwork(page)):
        from unabridged.readers.pdf import pictures

        return pictures.figures(pdf, page)
    return []


def _drawn(pdf: Pdf, page: Page, drawing: "Drawing") -> Figure:
    from unabridged.layout.figures.blocks import of_drawing
    from unabridged.readers.pdf import pictures

    left, top, right, bottom = drawing.box
    figure = pictures.drawn(pdf, page, (left - _BORDER, top - _BORDER, right + _BORDER, bottom + _BORDER))
    figure.blocks = of_drawing(drawing)
    return figure


def _box(figure: Figure) -> Rectangle:
    return figure.locator if isinstance(figure.locator, tuple) else (0, 0, 0, 0)


def _is_part(picture: Figure, drawing: "Drawing") -> bool:
    """Whether a picture whose middle is in a drawing belongs to it, and is not the background of its page."""
    (left, top, right, bottom), box = _box(picture), drawing.box
    return (right - left) * (bottom - top) < 2 * (box[2] - box[0]) * (box[3] - box[1])


def _fills(layer: TextLayer, page: Page) -> bool:
    return page.share(layer.shown((0, 0, layer.width, layer.height))) > _WHOLE_PAGE


def _is_taken(layer: TextLayer, figures: Sequence[Figure]) -> bool:
    """Makes what OCR read in a picture the labels of its figure, if that is a chart or part of a drawing."""
    from unabridged.layout.figures.blocks import of_recognised

    middle = middle_of(layer.shown(union([line.box for line in layer.lines])))
    around = [figure for figure in figures if holds(_box(figure), middle)]
    if not around:
        return False
    figure = min(around, key=lambda figure: _box(figure)[2] - _box(figure)[0])
    blocks = of_recognised(layer, is_figure=figure.drawn)
    figure.blocks = [*figure.blocks, *marked(blocks)]
    return bool(blocks)
