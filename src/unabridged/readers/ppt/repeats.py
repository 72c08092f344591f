"""Text that repeats from slide to slide: footers, dates, slide numbers, and what masters put there."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from unabridged.model import Block, Box, Label, Paragraph, Role, Text, descend, gaps
from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import MARGINS, MARGINS_ATOM, NOTES_MARGINS, margin_texts
from unabridged.readers.families.slides.blocks import with_role
from unabridged.readers.families.slides.repeats import FirstOccurrences, margin_box
from unabridged.readers.ppt.deck import Deck, Slide
from unabridged.readers.ppt.shapes import Shape, ShapeReader

#: With the flag that turns each on ([MS-PPT] 2.4.15.2).
MARGIN_KINDS = {"dt": 0x1, "sldNum": 0x8, "hdr": 0x10, "ftr": 0x20}


class _Margin(NamedTuple):
    kind: str
    typed: str
    blocks: list[Block]


class Repeats:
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
        return list(_boxes(self._of_slide(slide, shapes), is_first, ""))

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
            if is_new and shape.kind in MARGIN_KINDS:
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
            flag = MARGIN_KINDS.get(shape.kind)
            is_off = not (self._turned_on[slide.master_id] & flag if flag else slide.master_id in self._shown)
            if any(map(str.isalnum, text)):
                yield "" if is_off or (shape.rect and shape.rect.is_outside(*self._deck.size)) else text, shape

    def _of_slide(self, slide: Slide, shapes: Iterable[Shape]) -> Iterator[_Margin]:
        return _margins(shapes, [self._deck.margins_of(slide.page)])

    def _of_notes(self, slide: Slide, shapes: Iterable[Shape]) -> Iterator[_Margin]:
        """A notes page's margins. The document's own are also the handouts', so they are read even without notes."""
        page = self._deck.notes_of(slide)
        own = page.record.child(MARGINS) if page and page.record else None
        return _margins(shapes, [own, None if slide.position else self._deck.margins.get(NOTES_MARGINS)])

    def _master_texts(self, slide: Slide) -> list[str]:
        return [text for text, _ in self._master_shapes(slide)]

    def _slide_texts(self, slide: Slide) -> list[str]:
        shapes = ShapeReader(self._deck, slide, slide.page, None, content=False).shapes()
        return [margin.typed for margin in self._of_slide(slide, shapes)]

    def _notes_texts(self, slide: Slide) -> list[str]:
        page = self._deck.notes_of(slide)
        shapes = ShapeReader(self._deck, slide, page, None, content=False).shapes() if page else []
        return [margin.typed for margin in self._of_notes(slide, shapes)]


def _margins(shapes: Iterable[Shape], settings: Iterable[Record | None]) -> Iterator[_Margin]:
    yield from (_Margin(shape.kind, _typed(shape), shape.blocks) for shape in shapes if shape.kind in MARGIN_KINDS)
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
