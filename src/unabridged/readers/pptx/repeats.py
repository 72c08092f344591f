"""Text that repeats from slide to slide: footers, dates, slide numbers, and what layouts and masters put there.

Each text stands once, on the first slide that has it. Its repeats are boilerplate.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from unabridged.model import Block, Box, Figure, Label, Role, gaps
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.markup import A, typed_text
from unabridged.readers.families.slides.blocks import with_role
from unabridged.readers.families.slides.repeats import FirstOccurrences, margin_box
from unabridged.readers.pptx.deck import Deck, P, Slide
from unabridged.readers.pptx.layouts import MARGINS, Template, Templates, placeholder_of, rect_of
from unabridged.readers.pptx.shapes import Shape, ShapeReader, top_shapes


class Margins:
    """The headers, footers, dates and numbers of slides, or of their notes pages."""

    def __init__(self, deck: Deck, pages_of: Callable[[Slide], Iterable[str]], prefix: str = "") -> None:
        self._deck = deck
        self._pages_of = pages_of
        self._prefix = prefix
        self._firsts = FirstOccurrences(deck.slides)

    def blocks(self, slide: Slide, shapes: Iterable[Shape]) -> Iterator[Block]:
        for shape in shapes:
            kind, text = margin_kind(shape.element), typed_text(shape.element)
            is_first = partial(self._firsts.is_first, text, slide.position, self._texts)
            yield margin_box(shape.blocks, kind, text, is_first, self._prefix)

    def _texts(self, slide: Slide) -> Iterator[str]:
        for page in self._pages_of(slide):
            yield from (typed_text(shape) for shape in top_shapes(self._deck.package.tree(page)) if margin_kind(shape))


class TemplateText:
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


def margin_kind(shape: Element) -> str:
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
