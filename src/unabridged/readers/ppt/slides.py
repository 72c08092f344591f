"""Reads one slide: its title, its other shapes, its footers, its master's text, its notes and its comments."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from unabridged.model import Block, Box, Figure, Label, Note, Paragraph, Role, Text, Unit, descend, gaps
from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import COMMENT, MARGINS, MARGINS_ATOM, NOTES_MARGINS, STRING, Page, margin_texts, text_of
from unabridged.readers.families.slides.blocks import as_title, is_out_of_view, title_among, with_role
from unabridged.readers.families.slides.repeats import FirstOccurrences, margin_box
from unabridged.readers.ppt.deck import Deck, Slide
from unabridged.readers.ppt.formats import extensions
from unabridged.readers.ppt.shapes import Shape, ShapeReader

#: With the flag that turns each on ([MS-PPT] 2.4.15.2).
_MARGIN_KINDS = {"dt": 0x1, "sldNum": 0x8, "hdr": 0x10, "ftr": 0x20}

_SHOW_ATOM, _HIDDEN = 1017, 0x4  # [MS-PPT] 2.6.6
_LOST = "it is not where the file's directory says"


class _Margin(NamedTuple):
    kind: str
    typed: str
    blocks: list[Block]


class _Repeats:
    """Reads the footers and master text of a deck's slides.

    Up to PowerPoint 2003 a footer is a string, which the master places. Later versions give each page a shape.
    """

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._first_uses: dict[int, Slide] = {}
        self._turned_on: dict[int, int] = {}  # by master: the margins that any of its slides shows
        for slide in deck.slides:
            self._first_uses.setdefault(slide.master_id, slide)
            margins = deck.margins_of(slide.page)
            flags = atom.integer(2, 2) if margins and (atom := margins.child(MARGINS_ATOM)) else 0
            self._turned_on[slide.master_id] = self._turned_on.get(slide.master_id, 0) | flags
        self._shown = {slide.master_id for slide in deck.slides if slide.shows_master}
        self._on_slides = FirstOccurrences(deck.slides)
        self._on_notes = FirstOccurrences(deck.slides)
        self._on_masters = FirstOccurrences(deck.slides)

    def slide_margins(self, slide: Slide, shapes: Iterable[Shape]) -> list[Block]:
        is_first = partial(self._on_slides.is_first, position=slide.position, keys_of=self._slide_texts)
        return list(_boxes(_margins(shapes, [self._deck.margins_of(slide.page)]), is_first, ""))

    def notes_margins(self, slide: Slide, shapes: Iterable[Shape]) -> list[Block]:
        is_first = partial(self._on_notes.is_first, position=slide.position, keys_of=self._notes_texts)
        return list(_boxes(self._of_notes(slide, shapes), is_first, "notes "))

    def master_text(self, slide: Slide) -> Iterator[Block]:
        """The text on a slide's master, if this is the first slide that uses it."""
        master = self._deck.masters.get(slide.master_id)
        if master and master.record is None and self._first_uses[slide.master_id] is slide:
            yield gaps.damaged("slide master", "it is not where the file's directory says")
        shown: set[str] = set()
        for text, shape in self._master_shapes(slide):
            is_new = text and text not in shown and self._on_masters.is_first(text, slide.position, self._master_texts)
            if is_new and shape.kind in _MARGIN_KINDS:
                is_new = self._on_slides.is_first(text, len(self._deck.slides), self._slide_texts)
            shown.add(text)
            box = Box([block for block in shape.blocks if not isinstance(block, Label)], label="Slide master")
            yield from with_role([box], Role.FOOTER if is_new else Role.BOILERPLATE)

    def _master_shapes(self, slide: Slide) -> Iterator[tuple[str, Shape]]:
        """The master's shapes with text that is no prompt. The text is given as empty when no slide shows it."""
        master = self._deck.masters.get(slide.master_id)
        if master is None or self._first_uses[slide.master_id] is not slide:
            return
        for shape in ShapeReader(self._deck, slide, master, self._deck.margins_of(slide.page), content=False).shapes():
            if shape.kind in ("title", "body"):
                continue
            text = _typed(shape)
            flag = _MARGIN_KINDS.get(shape.kind)
            is_off = not (self._turned_on[slide.master_id] & flag if flag else slide.master_id in self._shown)
            if any(map(str.isalnum, text)):
                yield "" if is_off or (shape.rect and shape.rect.is_outside(*self._deck.size)) else text, shape

    def _of_notes(self, slide: Slide, shapes: Iterable[Shape]) -> Iterator[_Margin]:
        """A notes page's margins. The document's own are also the handouts', so they are read even without notes."""
        page = self._deck.notes_of(slide)
        own = page.record.child(MARGINS) if page and page.record else None
        return _margins(shapes, [own, None if slide.position else self._deck.margins.get(NOTES_MARGINS)])

    def _master_texts(self, slide: Slide) -> list[str]:
        return [text for text, _ in self._master_shapes(slide)]

    def _slide_texts(self, slide: Slide) -> list[str]:
        shapes = ShapeReader(self._deck, slide, slide.page, None, content=False).shapes()
        return [margin.typed for margin in _margins(shapes, [self._deck.margins_of(slide.page)])]

    def _notes_texts(self, slide: Slide) -> list[str]:
        page = self._deck.notes_of(slide)
        shapes = ShapeReader(self._deck, slide, page, None, content=False).shapes() if page else []
        return [margin.typed for margin in self._of_notes(slide, shapes)]


def _margins(shapes: Iterable[Shape], settings: Iterable[Record | None]) -> Iterator[_Margin]:
    yield from (_Margin(shape.kind, _typed(shape), shape.blocks) for shape in shapes if shape.kind in _MARGIN_KINDS)
    for setting in settings:
        for kind, text in margin_texts(setting).items():
            yield _Margin(kind, " ".join(text.split()), [Paragraph(text.replace("\r", "\n").replace("\v", "\n"))])


def _boxes(margins: Iterable[_Margin], is_first: Callable[[str], bool], prefix: str) -> Iterator[Block]:
    shown: set[str] = set()
    for kind, typed, blocks in margins:
        is_new = (lambda: False) if typed in shown else partial(is_first, typed)
        yield margin_box(blocks, kind, typed, is_new, prefix)
        shown.add(typed)


def _typed(shape: Shape) -> str:
    if shape.shape_text and shape.shape_text.text:
        return shape.shape_text.typed
    return " ".join(word for block in descend(shape.blocks) if isinstance(block, Text) for word in block.text.split())


class SlideReader:
    """Reads the slides of one deck."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._repeats = _Repeats(deck)
        self._backgrounds = FirstOccurrences(deck.slides)

    def read(self, slide: Slide) -> list[Block]:
        fault = self._deck.file.fault
        return [
            *([gaps.damaged("order of the slides", fault)] if fault and not slide.position else []),
            *self._slide_blocks(slide),
            *self._repeats.master_text(slide),
            *self._notes(slide),
            *with_role(list(_comments(slide.page.record)), Role.COMMENT),
        ]

    def _shape_reader(self, slide: Slide) -> ShapeReader:
        return ShapeReader(self._deck, slide, slide.page, self._deck.margins_of(slide.page))

    def _slide_blocks(self, slide: Slide) -> list[Block]:
        reader, record = self._shape_reader(slide), slide.page.record
        shapes = reader.shapes()
        content = [shape for shape in shapes if shape.kind not in _MARGIN_KINDS]
        beside = [block for shape in content if is_out_of_view(shape.blocks) for block in shape.blocks]
        content = [shape for shape in content if not is_out_of_view(shape.blocks)] if beside else content
        title = _take_title(content, self._deck.size[1])
        show = record and record.child(_SHOW_ATOM)
        hidden = show and show.integer(10, 2) & _HIDDEN
        blocks = [*title, *([Label("hidden slide")] if hidden else [])]
        if slide.has_own_background and (place := reader.background):
            blocks.append(picture := reader.figure(place, "background"))
            if isinstance(picture, Figure) and not self._is_first_background(place, slide):
                picture.role = Role.BOILERPLATE
        blocks += reader.in_order(content) + beside + _damage(slide.page, reader, "slide", Unit.SLIDES)
        blocks += self._repeats.slide_margins(slide, shapes)
        return with_role(blocks, Role.HIDDEN) if hidden else blocks

    def _is_first_background(self, place: int, slide: Slide) -> bool:
        return self._backgrounds.is_first(
            place,
            slide.position,
            lambda other: [self._shape_reader(other).background if other.has_own_background else 0],
        )

    def _notes(self, slide: Slide) -> list[Block]:
        blocks: list[Block] = []
        shapes: list[Shape] = []
        if page := self._deck.notes_of(slide):
            reader = ShapeReader(self._deck, slide, page, self._deck.margins_of(page, NOTES_MARGINS))
            shapes = reader.shapes()
            if content := [shape for shape in shapes if shape.kind not in _MARGIN_KINDS]:
                blocks = with_role([Box(reader.in_order(content), label="Speaker notes")], Role.NOTE)
            blocks += _damage(page, reader, "speaker notes", Unit.ITEMS)
        elif slide.notes_id:
            blocks = [gaps.damaged("speaker notes", "the slide names a notes page that the file lacks")]
        return blocks + self._repeats.notes_margins(slide, shapes)


def _take_title(shapes: list[Shape], slide_height: int) -> Sequence[Block]:
    for place, shape in enumerate(shapes):
        if shape.kind == "title" and isinstance(shape.blocks[0], Text):
            return as_title(shapes.pop(place).blocks)
    found = title_among(
        shapes,
        slide_height,
        lambda shape: 100 * shape.shape_text.size if shape.shape_text else 0,
        lambda shape: bool(shape.shape_text),
    )
    return [] if found is None else as_title(shapes.pop(found).blocks)


def _damage(page: Page, reader: ShapeReader, subject: str, unit: Unit) -> list[Block]:
    record = page.record
    if record is None:
        return [gaps.damaged(subject, _LOST, unit)]
    if reader.is_missing or not record.is_whole():
        return [gaps.damaged(f"part of the {subject}", "its records are cut short or damaged")]
    return []


def _comments(slide: Record | None) -> Iterator[Block]:
    """A slide's comments (2.5.25). They are pinned to a position, not to a shape."""
    for record in extensions(slide, 10):
        if record.type == COMMENT:
            author, text = (text_of(record.child(STRING, instance)) for instance in (0, 1))
            yield Note([Paragraph(text.replace("\r\n", "\n").replace("\r", "\n"))], label="Comment", author=author)
