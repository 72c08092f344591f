"""One slide: its title, its other shapes, its footers, its speaker notes and its comments."""

from collections.abc import Iterator, Mapping, Sequence

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Figure, Label, Mark, Paragraph, Role, Span, Unit, gaps
from unabridged.parsers.opc import Relationship
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.files import blip_figure
from unabridged.readers.families.drawing.graphics import read_linked
from unabridged.readers.families.drawing.markup import ALTERNATIVES, A, Origin, R, child, integer
from unabridged.readers.families.slides.blocks import control, is_out_of_view, with_role
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.families.slides.titles import as_title, title_among
from unabridged.readers.pptx.backdrops import Backdrops
from unabridged.readers.pptx.comments import Comments
from unabridged.readers.pptx.deck import Deck, P, Slide
from unabridged.readers.pptx.layouts import MARGINS, Templates, family
from unabridged.readers.pptx.repeats import Margins, TemplateText, margin_kind
from unabridged.readers.pptx.shapes import Shape, ShapeReader, top_shapes

_Links = Mapping[str, Relationship]

_GRAPHICS = {"chart": "chart", "chartEx": "chart", "diagramData": "diagram"}
# How the class ids start of the text box, label, check box and option button of Microsoft Forms 2.0.
_TEXT_CONTROLS = ("{8BD21D10", "{978C9E23", "{8BD21D40", "{8BD21D50")

# Sizes of type are in hundredths of a point.
_TEXT_BOX_SIZE = 1800


class SlideReader:
    """Reads the slides of one deck."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._package = package = deck.package
        self._templates = Templates(package)
        self._template_text = TemplateText(deck, self._templates)
        self._margins = Margins(deck, lambda slide: [slide.part])
        self._notes_margins = Margins(deck, lambda slide: package.related(slide.part, "notesSlide"), "notes ")
        self._comments = Comments(deck)

    def read(self, slide: Slide) -> list[Block]:
        if not slide.part:
            return [gaps.damaged("slide", "the deck lists it, but has no link to it", Unit.SLIDES)]
        links: _Links = {}
        faults: list[Block] = []
        try:
            links = self._package.relationships(slide.part)
        except DamagedError as error:
            faults.append(gaps.damaged("links, notes and comments", error))
        blocks = [*self._slide_blocks(slide, links), *self._template_text.blocks(slide), *faults]
        for part in _targets(links, "notesSlide"):
            blocks += self._notes(slide, part)
        if parts := _targets(links, "comments"):
            blocks += self._comments.read(slide, parts, blocks)
        return blocks

    def _slide_blocks(self, slide: Slide, links: _Links) -> list[Block]:
        """What the slide's own part shows."""
        remarks = self._deck.remarks(slide)
        try:
            root = self._package.tree(slide.part)
        except DamagedError as error:
            return [*remarks, gaps.damaged("slide", error, Unit.SLIDES)]
        origin, layout = self._deck.origin(slide.part), self._templates.layout_of(slide.part)
        backdrops = Backdrops(root, layout)
        origin.blends = backdrops.blends
        # A motion path may bring any shape onto the slide.
        moves = any(
            next(timing.iter(P + "animMotion"), None) is not None
            for timing in root.iterchildren(P + "timing", ALTERNATIVES)
        )
        view = None if moves or min(self._deck.size) <= 0 else Rect(0, 0, *self._deck.size)
        reader = ShapeReader(self._deck, origin, layout, view, backdrops.hides if view else None)
        shapes, margins = _split_margins(reader, root)
        beside = [block for shape in shapes if is_out_of_view(shape.blocks) for block in shape.blocks]
        shapes = [shape for shape in shapes if not is_out_of_view(shape.blocks)] if beside else shapes
        title = _title_of(shapes, self._deck.size[1])
        hidden = root.get("show") in ("0", "false")
        blocks = [
            *(title.blocks if title else []),
            *([Label("hidden slide")] if hidden else []),
            *remarks,
            *_background(reader, slide, root, links),
            *reader.in_order([shape for shape in shapes if not (title and shape.element is title.element)]),
            *beside,
            *_controls(reader.origin, root, links),
            *_unplaced(reader.origin, root, links),
            *self._margins.blocks(slide, margins),
        ]
        return with_role(blocks, Role.HIDDEN) if hidden else blocks

    def _notes(self, slide: Slide, part: str) -> list[Block]:
        try:
            root = self._package.tree(part)
        except DamagedError as error:
            return [gaps.damaged("speaker notes", error)]
        reader = ShapeReader(self._deck, self._deck.origin(part))
        shapes, margins = _split_margins(reader, root)
        notes: list[Block] = [Box(reader.in_order(shapes), label="Speaker notes", locator=part)] if shapes else []
        return [*with_role(notes, Role.NOTE), *self._notes_margins.blocks(slide, margins)]


def _targets(links: _Links, type: str) -> list[str]:
    return list(dict.fromkeys(link.target for link in links.values() if link.type == type and not link.external))


def _split_margins(reader: ShapeReader, root: Element) -> tuple[list[Shape], list[Shape]]:
    content: list[Shape] = []
    margins: list[Shape] = []
    for shape in reader.shapes(top_shapes(root)):
        is_margin = (not shape.kind or shape.kind in MARGINS) and margin_kind(shape.element)
        (margins if is_margin and not is_out_of_view(shape.blocks) else content).append(shape)
    return content, margins


def _background(reader: ShapeReader, slide: Slide, root: Element, links: _Links) -> Iterator[Block]:
    """A slide's own background picture, which may be all that it has: some programs export slides so."""
    common = child(root, P + "cSld")
    background = None if common is None else child(common, P + "bg")
    for blip in () if background is None else background.iter(A + "blip"):
        picture = blip_figure(reader.origin, blip, "background")
        link = links.get(blip.get(R + "embed", ""))
        if isinstance(picture, Figure) and link and reader.deck.shown_earlier(slide, link.target):
            picture.role = Role.BOILERPLATE
        yield picture


def _controls(origin: Origin, root: Element, links: _Links) -> Iterator[Block]:
    """ActiveX controls (19.3.2.1), which PowerPoint writes twice."""
    names = {element.get(R + "id", ""): element.get("name", "") for element in root.iter(P + "control")}
    for id, name in names.items():
        from unabridged.readers.families.drawing.controls import switch_text

        if text := switch_text(origin.package, origin.part, id):
            yield Paragraph(text, [Span(0, len(text), Mark.GENERATED)])
            continue
        try:
            values = origin.package.xml(links[id].target).values() if id in links else []
        except DamagedError as error:
            yield gaps.damaged("control", error)
            continue
        yield control(name, any(value.upper().startswith(_TEXT_CONTROLS) for value in values))


def _unplaced(origin: Origin, root: Element, links: _Links) -> Iterator[Block]:
    """Charts and diagrams that a program took off the slide, and left in the file."""
    graphics = [link for link in links.values() if link.type in _GRAPHICS and link.target in origin.package.archive]
    if graphics:
        used = {element.get(R + "id") or element.get(R + "dm") for element in root.iter("{*}chart", "{*}relIds")}
        for link in graphics:
            if link.id not in used:
                box = Box(read_linked(origin, link.id, _GRAPHICS[link.type]), label="Not on the slide")
                yield from with_role([box], Role.HIDDEN)


def _title_of(shapes: Sequence[Shape], slide_height: int) -> Shape | None:
    """The first title placeholder; or else the highest text, when it is short and in the largest type."""
    for shape in shapes:
        if family(shape.kind) == "title":
            return shape
    place = title_among(shapes, slide_height, _font_size, lambda shape: shape.element.tag == P + "sp")
    return None if place is None else shapes[place]._replace(blocks=as_title(shapes[place].blocks))


def _font_size(shape: Shape) -> int:
    return max(
        (integer(run.get("sz"), _TEXT_BOX_SIZE) for run in shape.element.iter(A + "rPr")), default=_TEXT_BOX_SIZE
    )
