"""A run of block-level elements, as in the body, a cell, a note or a shape."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from unabridged.model import Block, Box, Label, ListItem, Mark, Note, Paragraph, Role
from unabridged.model.gaps import unmapped_symbols
from unabridged.parsers.odf import DC, HREF, LOEXT, META, OFFICE, SHAPES, SHOW, STYLE, SVG, TABLE, TEXT, integer
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.slides.blocks import with_role
from unabridged.readers.families.slides.lists import run_together
from unabridged.readers.families.word.joining import joined
from unabridged.readers.families.word.lists import Item, Nesting
from unabridged.readers.families.word.paragraphs import Setting, blocks_of, is_covered
from unabridged.readers.families.word.styles import Purpose
from unabridged.readers.odf.inline import Line, Scope
from unabridged.readers.odf.lists import Counter, Levels
from unabridged.readers.odf.shapes import read_shape
from unabridged.readers.odf.story import Story, located
from unabridged.readers.odf.styles import LEVELS, PLAIN, Style
from unabridged.readers.odf.tables import read_table

_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_NO_CONTENT = frozenset(
    {TEXT + name for name in ("tracked-changes", "number", "note-citation", "index-title-template", "script")}
    | {OFFICE + name for name in ("forms", "change-info", "binary-data", "event-listeners")}
    | {SVG + "title", SVG + "desc", DC + "creator", DC + "date", SHOW + "event-listeners"}
)
#: The settings of an index (8.3 to 8.9), and the initials and date of a comment.
_NO_CONTENT_ENDINGS = ("-source", "-initials", "}date-string")


class _Place(NamedTuple):
    """Where a paragraph stands among lists."""

    counter: Counter
    depth: int
    style: str | None


def read_blocks(elements: Iterable[Element], path: str, story: Story) -> Iterator[Block]:
    return joined(_Flow(story).read(elements, path))


def read_note(note: Element, path: str, story: Story, role: Role, label: str = "", ref: str = "") -> Note:
    author = note.findtext(DC + "creator") or note.findtext(META + "creator-initials", "")
    return Note(story.apart(note, path, role), ref=ref, label=label, author=author, role=role, locator=path)


class _Flow:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._nesting = Nesting()

    def read(self, elements: Iterable[Element], path: str) -> Iterator[Block]:
        for element, tag, locator in located(elements, path):
            yield from self._element(element, tag, locator)

    def _element(self, element: Element, tag: str, path: str) -> Iterable[Block]:
        if handler := _HANDLERS.get(tag):
            return handler(self, element, path)
        if tag.startswith(SHAPES):
            return read_shape(element, path, self._story)
        if tag in _NO_CONTENT or tag.endswith(_NO_CONTENT_ENDINGS):
            return ()
        if (element.text or "").strip():
            return self._paragraph(element, path)  # text that stands outside a paragraph is given one
        return self.read(element, path)

    def _paragraph(self, element: Element, path: str, item: Item | None = None, listed: bool = False) -> list[Block]:
        story = self._story
        style = story.styles.get("paragraph", element.get(TEXT + "style-name"))
        level = style.level
        if element.tag == TEXT + "h":
            level = min(integer(element.get(TEXT + "outline-level"), level) or 1, LEVELS)
            item = item if listed else self._outline_item(element, style, level)
        if story.drawn:
            setting, inherited = Setting(item=item), self._inherited(item)
            look = style if inherited is PLAIN else story.styles.within(inherited, style)
        else:
            setting = Setting(style.purpose, level, item)
            look = style.unstressed if level or style.purpose is not Purpose.TEXT else style
        line = Line(story, element)
        line.read(element, Scope(look))
        text, spans = line.finish()
        if story.drawn and not text.strip():
            setting = Setting()
        role = Role.HIDDEN if spans and is_covered(text, spans, Mark.HIDDEN) else story.role
        gaps: Sequence[Block] = ()
        if setting.level or story.numbers.open:
            text, spans, gaps = story.numbers.close(line, text, spans, setting.level, item, self._language(element))
        blocks = [*blocks_of(text, spans, setting, self._nesting, role, path), *gaps]
        if count := unmapped(text):
            blocks.append(unmapped_symbols(count))
        for anchored in line.anchored:
            blocks += [anchored] if isinstance(anchored, Block) else story.blocks([anchored], path)
        return blocks

    def _inherited(self, item: Item | None) -> Style:
        """What a paragraph on a slide takes from its shape. An outline has a style for each level: outline1 and on."""
        holder = self._story.holder
        first = holder.values.get(STYLE + "parent-style-name", "")
        first = first if first.endswith("-outline1") else holder.values.get(STYLE + "name", "")
        if item and item.depth and first.endswith("-outline1"):
            styles = self._story.styles
            return styles.within(
                holder.handed_down, styles.get("presentation", f"{first[:-1]}{item.depth + 1}").handed_down
            )
        return holder.handed_down

    def _language(self, paragraph: Element) -> Callable[[], str]:
        return partial(self._story.styles.language, paragraph)

    def _outline_item(self, heading: Element, style: Style, level: int) -> Item | None:
        """An empty list style takes a paragraph out of the numbering."""
        if heading.get(TEXT + "is-list-header") == "true" or style.values.get(STYLE + "list-style-name") == "":
            return None
        lists = self._story.lists
        levels = lists.levels_in(self._story.styles.outline)
        if heading.get(TEXT + "restart-numbering") == "true":
            lists.outline.restart(level - 1)
        item = lists.outline.item(levels, level - 1, heading.get(TEXT + "start-value"), self._language(heading))
        stored = heading.findtext(TEXT + "number", "").strip()
        return Item(level - 1, stored) if stored and not (item and item.label) else item

    def _list(self, element: Element, path: str, outer: _Place | None = None) -> Iterator[Block]:
        style = element.get(TEXT + "style-name") or (outer.style if outer else None)
        counter = outer.counter if outer else self._story.lists.counter(element)
        place = _Place(counter, min(outer.depth + 1, LEVELS - 1) if outer else 0, style)
        for entry, tag, locator in located(element, path):
            if tag in (TEXT + "list-item", TEXT + "list-header"):
                blocks = self._entry(entry, locator, place)
                yield from blocks if self._story.drawn or len(entry) == 1 else _carried_on(blocks)
            else:
                yield from self._element(entry, tag, locator)

    def _entry(self, entry: Element, path: str, place: _Place) -> Iterator[Block]:
        """Only an item's first paragraph has its label, and an item that starts with a list has none."""
        first, after_list = entry.tag != TEXT + "list-header", False
        for element, tag, locator in located(entry, path):
            if tag == TEXT + "list":
                if after_list and element.get(TEXT + "continue-numbering") != "true":
                    place.counter.restart(place.depth + 1)
                yield from self._list(element, locator, place)
                first, after_list = False, True
            elif tag in _PARAGRAPHS:
                item = self._item(entry, element, place) if first else None
                above = self._nesting[:]
                yield from self._paragraph(element, locator, item, listed=True)
                if not first:
                    self._nesting[:] = above
                first = False
            else:
                yield from self._element(element, tag, locator)

    def _item(self, entry: Element, paragraph: Element, place: _Place) -> Item | None:
        story = self._story
        style = story.styles.get("paragraph", paragraph.get(TEXT + "style-name"))
        if story.drawn and not (len(paragraph) or paragraph.text):
            return None  # on a slide an empty item takes no number
        name = entry.get(TEXT + "style-override") or place.style or style.values.get(STYLE + "list-style-name")
        levels: Levels = story.lists.levels(name)
        is_outline = bool(levels) and levels is story.lists.levels_in(story.styles.outline)
        counter = story.lists.outline if is_outline else place.counter
        return counter.item(levels, place.depth, entry.get(TEXT + "start-value"), self._language(paragraph))

    def _numbered_paragraph(self, element: Element, path: str) -> Iterator[Block]:
        depth = min(max(integer(element.get(TEXT + "level")), 1), LEVELS) - 1
        place = _Place(self._story.lists.counter(element), depth, element.get(TEXT + "style-name"))
        return self._entry(element, path, place)

    def _table(self, element: Element, path: str) -> Iterable[Block]:
        self._nesting.clear()
        return read_table(element, path, self._story)

    def _section(self, element: Element, path: str) -> Iterable[Block]:
        if element.get(TEXT + "display") != "none" and element.get(TEXT + "is-hidden") != "true":
            return self.read(element, path)
        blocks = self._story.blocks(element, path)
        return with_role([Box(blocks, label="Hidden", locator=path)], Role.HIDDEN) if blocks else ()

    def _linked_section(self, link: Element, path: str) -> Iterable[Block]:
        """A section keeps a copy of the file that it links, except in some master documents."""
        is_copied = any("".join(element.itertext()).strip() for element in link.itersiblings())
        return () if is_copied else [Label(f"linked file: {link.get(HREF, '')}")]

    def _note(self, element: Element, path: str) -> Iterable[Block]:
        if element in self._story.refs:
            return ()
        role = Role.NOTE if local_name(element) == "note" else Role.COMMENT
        return [read_note(element, path, self._story, role, role.capitalize())]

    def _change_mark(self, mark: Element, path: str) -> Iterable[Block]:
        self._story.mark_change(mark)
        return ()

    def _deletion(self, mark: Element, path: str) -> Iterable[Block]:
        return deleted_blocks(mark.get(TEXT + "change-id", ""), path, self._story)


def _carried_on(blocks: Iterable[Block]) -> Iterator[Block]:
    """An item's further paragraphs become lines of it, since a paragraph of its own would end the list."""
    rest = list(blocks)
    if rest and isinstance(item := rest[0], ListItem):
        lines = list(takewhile(lambda block: type(block) is Paragraph and block.role is item.role, rest[1:]))
        item.text, item.spans = run_together([item, *lines])
        del rest[1 : 1 + len(lines)]
    yield from rest


def deleted_blocks(id: str, path: str, story: Story) -> list[Block]:
    """What a deletion holds, unless that has been given."""
    if id in story.given or id not in story.changes:
        return []
    story.given.add(id)
    blocks = story.apart(story.changes[id].element, path)
    for block in blocks:
        block.role = Role.DELETED
    return blocks


_HANDLERS: dict[str, Callable[[_Flow, Element, str], Iterable[Block]]] = {
    TEXT + "p": _Flow._paragraph,
    LOEXT + "p": _Flow._paragraph,
    TEXT + "h": _Flow._paragraph,
    TEXT + "list": _Flow._list,
    TEXT + "numbered-paragraph": _Flow._numbered_paragraph,
    TEXT + "section": _Flow._section,
    TEXT + "section-source": _Flow._linked_section,
    TABLE + "table": _Flow._table,
    LOEXT + "table": _Flow._table,
    TEXT + "note": _Flow._note,
    OFFICE + "annotation": _Flow._note,
    TEXT + "change": _Flow._deletion,
    TEXT + "change-start": _Flow._change_mark,
    TEXT + "change-end": _Flow._change_mark,
}
