"""One slide: its title, its other shapes, its footers, its master's text, its speaker notes and its comments."""

from collections.abc import Iterator, Sequence

from unabridged.model import Block, Box, Figure, Label, Note, Paragraph, Role, Text, Unit, gaps
from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import COMMENT, NOTES_MARGINS, STRING, Page, text_of
from unabridged.readers.families.slides.blocks import is_out_of_view, with_role
from unabridged.readers.families.slides.repeats import FirstOccurrences
from unabridged.readers.families.slides.titles import as_title, title_among
from unabridged.readers.ppt.deck import Deck, Slide
from unabridged.readers.ppt.formats import extensions
from unabridged.readers.ppt.repeats import MARGIN_KINDS, Repeats
from unabridged.readers.ppt.shapes import Shape, ShapeReader

_SHOW_ATOM, _HIDDEN = 1017, 0x4  # [MS-PPT] 2.6.6
_LOST = "it is not where the file's directory says"


class SlideReader:
    """Reads the slides of one deck."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._repeats = Repeats(deck)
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
        content = [shape for shape in shapes if shape.kind not in MARGIN_KINDS]
        beside = [block for shape in content if is_out_of_view(shape.blocks) for block in shape.blocks]
        content = [shape for shape in content if not is_out_of_view(shape.blocks)] if beside else content
        title = _take_title(content, self._deck.size[1])
        show = record and record.child(_SHOW_ATOM)
        hidden = show and show.integer(10, 2) & _HIDDEN
        blocks = [*title, *([Label("hidden slide")] if hidden else [])]
        if place := self._background(slide, reader):
            blocks.append(picture := reader.figure(place, "background"))
            if isinstance(picture, Figure) and not self._is_first_background(place, slide):
                picture.role = Role.BOILERPLATE
        blocks += reader.in_order(content) + beside + _damage(slide.page, reader, "slide", Unit.SLIDES)
        blocks += self._repeats.slide_margins(slide, shapes)
        return with_role(blocks, Role.HIDDEN) if hidden else blocks

    def _background(self, slide: Slide, reader: ShapeReader) -> int:
        return reader.background if slide.has_own_background else 0

    def _is_first_background(self, place: int, slide: Slide) -> bool:
        return self._backgrounds.is_first(
            place, slide.position, lambda other: [self._background(other, self._shape_reader(other))]
        )

    def _notes(self, slide: Slide) -> list[Block]:
        blocks: list[Block] = []
        shapes: list[Shape] = []
        if page := self._deck.notes_of(slide):
            reader = ShapeReader(self._deck, slide, page, self._deck.margins_of(page, NOTES_MARGINS))
            shapes = reader.shapes()
            if content := [shape for shape in shapes if shape.kind not in MARGIN_KINDS]:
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
