"""Presentations and drawings. A page gives its title, its other shapes, its footers, its notes and its comments."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial

from unabridged.model import Block, Box, Figure, Label, Paragraph, PartKind, PartPlan, Role, Text, Unit
from unabridged.model.gaps import damaged
from unabridged.parsers.odf import DRAW, FO, OFFICE, SHOW, STYLE, TEXT, genre
from unabridged.parsers.odf_divisions import Division, pages
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.slides.blocks import as_title, is_out_of_view, title_among, with_role
from unabridged.readers.families.slides.order import Rect, in_reading_order
from unabridged.readers.families.slides.repeats import FirstOccurrences, margin_box
from unabridged.readers.odf.backdrops import SlideBackdrops
from unabridged.readers.odf.blocks import read_blocks, read_note
from unabridged.readers.odf.controls import form_controls
from unabridged.readers.odf.objects import Objects
from unabridged.readers.odf.shapes import EMU_PER_POINT, MARGINS, Shape, read_shapes
from unabridged.readers.odf.story import DividedDocument, Story
from unabridged.readers.odf.styles import Styles, points
from unabridged.source import Source

_CLASS, _MASTER = SHOW + "class", DRAW + "master-page-name"
_FIELDS = frozenset(TEXT + name for name in ("page-number", "page-count", "date", "time"))
_DEFAULT_POINTS = 18


def plans(source: Source, objects: Objects) -> list[PartPlan]:
    deck = _Deck(source, objects)
    return [
        PartPlan(deck.address(page), deck.kind, partial(deck.read, page), (f"page{page.number}",))
        for page in deck.content.all
    ]


class _Deck(DividedDocument):
    def __init__(self, source: Source, objects: Objects) -> None:
        content = source.shared(pages)
        super().__init__(content, objects)
        if not content.all and (fault := self._fault):
            raise fault
        self.kind = PartKind.PAGE if source.shared(genre) == "drawing" else PartKind.SLIDE
        self._unit = Unit.PAGES if self.kind is PartKind.PAGE else Unit.SLIDES
        self._link_targets = {page.tag.get(DRAW + "name", ""): self.address(page) for page in content.all}
        self._first_uses = {page.tag.get(_MASTER): page.number for page in reversed(content.all)}
        self._firsts = FirstOccurrences(content.all)
        self._first_texts = FirstOccurrences(content.all)

    def address(self, page: Division) -> str:
        return f"{'p' if self.kind is PartKind.PAGE else 'slide'}{page.number}"

    def read(self, page: Division) -> Iterator[Block]:
        content = self.content
        root, fault = content.tree(page)
        story = Story(
            self._styles,
            self._objects,
            read_blocks,
            in_drawing=True,
            controls=form_controls(root),
            link_targets=self._link_targets,
        )
        backdrops = SlideBackdrops(root, self._styles, self._masters.get(page.tag.get(_MASTER)), self._master_styles)
        view, layers = self._view(page, root), self._hidden_layers
        face = replace(story, is_on_white=backdrops.is_white, view=view, hidden_layers=layers, animated=_animated(root))
        yield from self._slide_blocks(page, root, face)
        yield from self._master_boxes(page)
        for notes in root.iterchildren(SHOW + "notes"):
            shapes, margins = _split_margins(read_shapes(notes, "page/notes", story))
            if shapes:
                yield from with_role(
                    [Box(in_reading_order(shapes), label="Speaker notes", locator="page/notes")], Role.NOTE
                )
            yield from self._margins(page, notes, margins, "notes ")
        for comment in root.iterchildren("{*}annotation"):
            yield read_note(comment, "page/annotation", story, Role.COMMENT, "Comment")
        if fault:
            yield damaged(f"the rest of the {self.kind}", fault, self._unit)
        if page.number == 1 and content.styles.fault and content.styles.root is not content.rest.root:
            yield damaged("styles and master pages", content.styles.fault)
        if page is content.all[-1] and (fault := self._fault):
            yield damaged("the rest of the file", fault, self._unit)

    def _slide_blocks(self, page: Division, root: Element, story: Story) -> list[Block]:
        shapes, margins = _split_margins(read_shapes(root, "page", story))
        beside = [block for shape in shapes if is_out_of_view(shape.blocks) for block in shape.blocks]
        shapes = [shape for shape in shapes if not is_out_of_view(shape.blocks)]
        place = self._title(page, shapes)
        title = [] if place is None else as_title(shapes.pop(place).blocks)
        hidden = self._page_style(root).get(SHOW + "visibility") == "hidden"
        blocks = [
            *title,
            *[Label("hidden slide")] * hidden,
            *self._background(root),
            *in_reading_order(shapes),
            *beside,
        ]
        blocks += self._margins(page, root, margins)
        return with_role(blocks, Role.HIDDEN) if hidden else blocks

    def _view(self, page: Division, root: Element) -> Rect | None:
        """The visible area. None for a drawing, which has no bounds, and where a motion path may bring shapes in."""
        size, moves = self._size(page), next(root.iter("{*}animateMotion"), None) is not None
        return Rect(0, 0, *size) if self.kind is PartKind.SLIDE and min(size) > 0 and not moves else None

    def _title(self, page: Division, shapes: list[Shape]) -> int | None:
        for place, shape in enumerate(shapes):
            if shape.element.get(_CLASS) == "title" and isinstance(shape.blocks[0], Text):
                return place
        return title_among(shapes, self._size(page)[1], self._type_size, lambda shape: local_name(shape.element) != "g")

    def _type_size(self, shape: Shape) -> int:
        """The size of a shape's largest type, in hundredths of a point."""
        element, get = shape.element, self._styles.get
        own = get("presentation", element.get(SHOW + "style-name")), get("graphic", element.get(DRAW + "style-name"))
        usual = next(filter(None, (points(style.values.get(FO + "font-size")) for style in own)), _DEFAULT_POINTS)
        spans = (get("text", span.get(TEXT + "style-name")) for span in element.iter(TEXT + "span"))
        return round(100 * max((points(s.values.get(FO + "font-size")) or usual for s in spans), default=usual))

    def _size(self, page: Division) -> tuple[int, int]:
        master = self._masters.get(page.tag.get(_MASTER))
        layout = self._master_styles.get(
            "page-layout", None if master is None else master.get(STYLE + "page-layout-name")
        )
        width, height = (points(layout.values.get(f"{FO}page-{side}")) or 0 for side in ("width", "height"))
        return round(width * EMU_PER_POINT), round(height * EMU_PER_POINT)

    def _page_style(self, page: Element) -> Mapping[str, str]:
        return self._styles.get("drawing-page", page.get(DRAW + "style-name")).values

    def _background(self, page: Element) -> Iterator[Block]:
        """A slide's own background picture, which may be all that it has: some programs export slides so."""
        style = self._page_style(page)
        if style.get(DRAW + "fill") == "bitmap":
            images = self.content.styles.root.iterfind(f"{OFFICE}styles/{DRAW}fill-image")
            named = (image for image in images if image.get(DRAW + "name") == style.get(DRAW + "fill-image-name"))
            yield from (self._objects.figure(image, "background") for image in named)

    def _margins(self, page: Division, root: Element, shapes: list[Shape], prefix: str = "") -> Iterator[Block]:
        found = [(shape.element.get(_CLASS, ""), _typed(shape.element), shape.blocks) for shape in shapes]
        found += [(name, text, [Paragraph(text)]) for name, text in self._declared(root)]
        for name, text, blocks in found:
            is_first = partial(self._firsts.is_first, text, page.number - 1, self._margin_texts)
            yield margin_box(blocks, MARGINS[name], text, is_first, prefix)

    def _declared(self, page: Element) -> Iterator[tuple[str, str]]:
        """10.9.3: the texts that fill the fields of the master page's header, footer and date."""
        for name in MARGINS:
            if text := self._declarations.get((f"{name}-decl", page.get(f"{SHOW}use-{name}-name"))):
                yield name, text

    def _margin_texts(self, page: Division) -> Iterator[str]:
        root = self.content.tree(page).root
        for holder in (root, *root.iterchildren(SHOW + "notes")):
            yield from (_typed(shape) for shape in holder if shape.get(_CLASS) in MARGINS)
            yield from (text for _, text in self._declared(holder))

    def _master_shapes(self, page: Division) -> list[Element]:
        """The shapes with text that its master has outside placeholders, if it is the first page to use that master."""
        name = page.tag.get(_MASTER)
        if self._first_uses[name] != page.number or name not in self._masters:
            return []
        shapes = self._masters[name].iterchildren(DRAW + "*")
        return [shape for shape in shapes if not shape.get(_CLASS) and shape.find(f".//{TEXT}p") is not None]

    def _master_texts(self, page: Division) -> Iterator[str]:
        return map(_typed, self._master_shapes(page) if page.tag.get(_MASTER) in self._shown_masters else ())

    def _master_boxes(self, page: Division) -> Iterator[Block]:
        if not (shapes := self._master_shapes(page)):
            return
        story, size = Story(self._master_styles, self._objects, read_blocks, in_drawing=True), self._size(page)
        for element, rect, blocks in read_shapes(shapes, "master-page", story):
            if blocks := [block for block in blocks if not isinstance(block, Figure | Label)]:
                text = _typed(element)
                is_shown = any(map(str.isalnum, text)) and not (rect and all(size) and rect.is_outside(*size))
                is_shown = is_shown and page.tag.get(_MASTER) in self._shown_masters
                is_new = is_shown and self._first_texts.is_first(text, page.number - 1, self._master_texts)
                box = Box(blocks, label="Slide master" if self.kind is PartKind.SLIDE else "Master page")
                yield from with_role([box], Role.FOOTER if is_new else Role.BOILERPLATE)

    @cached_property
    def _declarations(self) -> dict[tuple[str, str | None], str]:
        found = self.content.rest.root.iterfind(f"{OFFICE}body/*/{SHOW}*")
        return {(local_name(e), e.get(SHOW + "name")): " ".join((e.text or "").split()) for e in found}

    @cached_property
    def _shown_masters(self) -> set[str | None]:
        """The names of the masters whose shapes any page shows."""
        shows = SHOW + "background-objects-visible"
        return {page.tag.get(_MASTER) for page in self.content.all if self._page_style(page.tag).get(shows) != "false"}

    @cached_property
    def _hidden_layers(self) -> set[str | None]:
        layers = self.content.styles.root.iterfind(f"{OFFICE}master-styles/{DRAW}layer-set/*")
        return {layer.get(DRAW + "name", "") for layer in layers if layer.get(DRAW + "display") == "none"}

    @cached_property
    def _master_styles(self) -> Styles:
        return Styles(self.content.styles.root, self.content.styles.root)


def _split_margins(shapes: list[Shape]) -> tuple[list[Shape], list[Shape]]:
    margins = [shape for shape in shapes if shape.element.get(_CLASS) in MARGINS]
    return [shape for shape in shapes if shape.element.get(_CLASS) not in MARGINS], margins


def _animated(page: Element) -> set[str | None]:
    """The ids of the shapes that the page's effects name (15.4, and 10.8 for the older ones)."""
    effects = (effect for holder in page.iterchildren("{*}par", SHOW + "animations") for effect in holder.iter())
    return {
        target
        for effect in effects
        for name, target in effect.items()
        if name.endswith(("}targetElement", "}shape-id"))
    }


def _typed(shape: Element) -> str:
    """A shape's text without its fields, which are filled in afresh."""
    inside = (element for paragraph in shape.iter(TEXT + "p") for element in paragraph.iter())
    texts = ((e.text or "") * (e.tag not in _FIELDS) + " " + (e.tail or "") for e in inside)
    return " ".join("".join(texts).split())
