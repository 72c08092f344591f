"""Reads one slide: its title, its other shapes, its footers, its templates' text, its notes and its comments."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.model import (
    SHOWN_BY_ALL,
    Block,
    Box,
    Figure,
    Formula,
    Label,
    Mark,
    Note,
    Paragraph,
    Role,
    Span,
    Text,
    Unit,
    descend,
    gaps,
)
from unabridged.parsers.opc import Relationship
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.files import blip_figure
from unabridged.readers.families.drawing.graphics import read_linked
from unabridged.readers.families.drawing.markup import ALTERNATIVES, A, Origin, R, child, integer, typed_text
from unabridged.readers.families.drawing.text import read_text
from unabridged.readers.families.slides.blocks import as_title, control, is_out_of_view, title_among, with_role
from unabridged.readers.families.slides.order import Rect
from unabridged.readers.families.slides.repeats import FirstOccurrences, margin_box
from unabridged.readers.pptx.backdrops import Backdrops
from unabridged.readers.pptx.deck import Deck, P, Slide
from unabridged.readers.pptx.layouts import MARGINS, Template, Templates, family, placeholder_of, rect_of
from unabridged.readers.pptx.shapes import Shape, ShapeReader, locator, top_shapes

_Links = Mapping[str, Relationship]

_GRAPHICS = {"chart": "chart", "chartEx": "chart", "diagramData": "diagram"}
# How the class ids start of the text box, label, check box and option button of Microsoft Forms 2.0.
_TEXT_CONTROLS = ("{8BD21D10", "{978C9E23", "{8BD21D40", "{8BD21D50")

# Sizes of type are in hundredths of a point.
_TEXT_BOX_SIZE = 1800


class _Margins:
    """The headers, footers, dates and numbers of slides, or of their notes pages."""

    def __init__(self, deck: Deck, pages_of: Callable[[Slide], Iterable[str]], prefix: str = "") -> None:
        self._deck = deck
        self._pages_of = pages_of
        self._prefix = prefix
        self._firsts = FirstOccurrences(deck.slides)

    def blocks(self, slide: Slide, shapes: Iterable[Shape]) -> Iterator[Block]:
        for shape in shapes:
            kind, text = _margin_kind(shape.element), typed_text(shape.element)
            is_first = partial(self._firsts.is_first, text, slide.position, self._texts)
            yield margin_box(shape.blocks, kind, text, is_first, self._prefix)

    def _texts(self, slide: Slide) -> Iterator[str]:
        for page in self._pages_of(slide):
            yield from (typed_text(shape) for shape in top_shapes(self._deck.package.tree(page)) if _margin_kind(shape))


class _TemplateText:
    """The text of a layout or master outside its placeholders. It is read with the first slide that uses them."""

    def __init__(self, deck: Deck, templates: Templates) -> None:
        self._deck = deck
        self._templates = templates
        self._first_uses = FirstOccurrences(deck.slides)
        self._first_shown = FirstOccurrences(deck.slides)
        self._first_texts = FirstOccurrences(deck.slides)

    def blocks(self, slide: Slide) -> Iterator[Block]:
        shown: set[str] = set()
        for template, name in zip(self._behind(slide), ("slide layout", "slide master"), strict=False):
            if not self._is_first_use(template, slide):
                continue
            if template.fault:
                yield gaps.damaged(name, template.fault)
            reader = ShapeReader(self._deck, self._deck.origin(template.part))
            for shape in reader.shapes(_with_text(template)):
                text = self._shown_text(shape.element) if self._is_shown(template) else ""
                is_new = text and text not in shown and self._first_texts.is_first(text, slide.position, self._texts)
                shown.add(text)
                blocks = [block for block in shape.blocks if not isinstance(block, Figure | Label)]
                box = Box(blocks, label=name.capitalize(), locator=template.part)
                yield from with_role([box], Role.FOOTER if is_new else Role.BOILERPLATE)

    def _is_first_use(self, template: Template, slide: Slide) -> bool:
        return self._first_uses.is_first(template, slide.position, self._behind)

    def _is_shown(self, template: Template) -> bool:
        return not self._first_shown.is_first(template, len(self._deck.slides), self._showing)

    def _showing(self, slide: Slide) -> Iterator[Template]:
        """The templates whose shapes a slide shows. A slide or layout may hide all behind it (19.3.1.38)."""
        page = self._deck.package.tree(slide.part) if slide.part else None
        for template in self._behind(slide):
            if page is not None and page.get("showMasterSp") in ("0", "false"):
                return
            yield template
            page = template.root

    def _behind(self, slide: Slide) -> list[Template]:
        layout = self._templates.layout_of(slide.part)
        return [template for template in (layout, layout and layout.master) if template]

    def _texts(self, slide: Slide) -> Iterator[str]:
        for template in self._behind(slide):
            if self._is_first_use(template, slide) and self._is_shown(template):
                yield from map(self._shown_text, _with_text(template))

    def _shown_text(self, shape: Element) -> str:
        """A template shape's text. Empty for one beside the slide, where templates keep their instructions."""
        rect, text = rect_of(shape), typed_text(shape)
        return "" if (rect and rect.is_outside(*self._deck.size)) or not any(map(str.isalnum, text)) else text


def _margin_kind(shape: Element) -> str:
    """Which of `MARGINS` a shape is, or "". A text box that holds only the slide's number counts too."""
    if shape.tag != P + "sp":
        return ""
    if (placeholder := placeholder_of(shape)) is not None:
        kind = placeholder.get("type", "")
        return kind if kind in MARGINS else ""
    fields = {field.get("type") for field in shape.iter(A + "fld")}
    return "sldNum" if fields == {"slidenum"} and not any(map(str.isalnum, typed_text(shape))) else ""


def _with_text(template: Template) -> Iterator[Element]:
    for shape in () if template.root is None else top_shapes(template.root):
        if placeholder_of(shape) is None and any(any(map(str.isalnum, t.text or "")) for t in shape.iter("{*}t")):
            yield shape


class _Comments:
    """Reads slides' comments: the old kind (ECMA-376 Part 1, 19.4), and the threads of Office 2021 (MS-PPTX)."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck

    def read(self, slide: Slide, parts: Sequence[str], content: Sequence[Block]) -> list[Block]:
        """A slide's comments.

        A comment on a shape leaves its reference at the end of that shape's text, among `content`.
        """
        texts = {b.locator: b for b in descend(content) if isinstance(b, Text) and not isinstance(b, Formula)}
        notes: list[Block] = []
        for part in parts:
            try:
                comments = self._deck.package.xml(part).findall("{*}cm")
            except DamagedError as error:
                notes.append(gaps.damaged("comments", error))
                continue
            for comment in comments:
                shape = next(comment.iter("{*}spMk"), None)
                text = None if shape is None else texts.get(locator(slide.part, shape.get("id", "")))
                for note in self._thread(part, comment):
                    if text is not None and text.role not in SHOWN_BY_ALL:
                        note.ref = f"{slide.address}-c{len(notes) + 1}"
                        text.spans = [*text.spans, Span(len(text.text), len(text.text), Mark.NOTE, note.ref)]
                    notes.append(note)
        return with_role(notes, Role.COMMENT)

    def _thread(self, part: str, comment: Element) -> Iterator[Note]:
        label = "Resolved comment" if comment.get("status") in ("resolved", "closed") else "Comment"
        is_reply = next(comment.iter("{*}parentCm"), None) is not None
        yield self._note(part, comment, "Reply" if is_reply else label)
        yield from (self._note(part, reply, "Reply") for reply in comment.iter("{*}reply"))

    def _note(self, part: str, comment: Element, label: str) -> Note:
        body = child(comment, "{*}txBody")
        text = comment.findtext("{*}text") or ""
        blocks = [Paragraph(text.replace("\r", "\n"))] if body is None else read_text(self._deck.origin(part), body)
        return Note(blocks, label=label, author=self._authors.get(comment.get("authorId"), ""), locator=part)

    @cached_property
    def _authors(self) -> dict[str | None, str]:
        package = self._deck.package
        names: dict[str | None, str] = {}
        for part in package.related(package.main, "commentAuthors") + package.related(package.main, "authors"):
            with suppress(DamagedError):  # the comments stand without their authors
                names |= {author.get("id"): author.get("name", "") for author in package.xml(part)}
        return names


class SlideReader:
    """Reads the slides of one deck."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._package = package = deck.package
        self._templates = Templates(package)
        self._template_text = _TemplateText(deck, self._templates)
        self._margins = _Margins(deck, lambda slide: [slide.part])
        self._notes_margins = _Margins(deck, lambda slide: package.related(slide.part, "notesSlide"), "notes ")
        self._comments = _Comments(deck)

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
        is_margin = (not shape.kind or shape.kind in MARGINS) and _margin_kind(shape.element)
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
