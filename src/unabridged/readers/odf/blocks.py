"""Reads block-level elements (paragraphs, lists, tables and sections) in the body, a cell, a note or a shape."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from unabridged.model import Block, Box, Cell, Label, ListItem, Mark, Note, Paragraph, Role, Table, descend
from unabridged.model.gaps import unmapped_symbols
from unabridged.model.tables import TableGrid
from unabridged.parsers.odf import DC, HREF, LOEXT, META, OFFICE, SHAPES, SHOW, STYLE, SVG, TABLE, TEXT, integer
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.slides.blocks import with_role
from unabridged.readers.families.slides.text import join_text
from unabridged.readers.families.word.lists import ListMarker, ListNesting
from unabridged.readers.families.word.paragraphs import ParagraphKind, is_covered, join_paragraphs, paragraph_blocks
from unabridged.readers.families.word.stories import as_anchored
from unabridged.readers.families.word.styles import Purpose
from unabridged.readers.families.word.tables import simplify_table
from unabridged.readers.odf.inline import InlineContext, ParagraphBuilder
from unabridged.readers.odf.lists import Levels, ListCounter
from unabridged.readers.odf.shapes import read_shape
from unabridged.readers.odf.story import Story, with_locators
from unabridged.readers.odf.styles import LEVELS, PLAIN, Style
from unabridged.tables.visible import visible_blocks

_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_NO_CONTENT = frozenset(
    {TEXT + name for name in ("tracked-changes", "number", "note-citation", "index-title-template", "script")}
    | {OFFICE + name for name in ("forms", "change-info", "binary-data", "event-listeners")}
    | {SVG + "title", SVG + "desc", DC + "creator", DC + "date", SHOW + "event-listeners"}
)
#: The settings of an index (8.3 to 8.9), and the initials and date of a comment.
_NO_CONTENT_ENDINGS = ("-source", "-initials", "}date-string")

_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_Member = tuple[Element, list[Block]]


class _ListPosition(NamedTuple):
    counter: ListCounter
    depth: int
    style: str | None


def read_blocks(elements: Iterable[Element], path: str, story: Story) -> Iterator[Block]:
    return join_paragraphs(_BlockReader(story).read(elements, path))


def read_note(note: Element, path: str, story: Story, role: Role, label: str = "", ref: str = "") -> Note:
    author = note.findtext(DC + "creator") or note.findtext(META + "creator-initials", "")
    return Note(story.detached_blocks(note, path, role), ref=ref, label=label, author=author, role=role, locator=path)


class _BlockReader:
    """Reads one sequence of block-level elements. `_HANDLERS` has a method for each."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._nesting = ListNesting()

    def read(self, elements: Iterable[Element], path: str) -> Iterator[Block]:
        for element, tag, locator in with_locators(elements, path):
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

    def _paragraph(
        self, element: Element, path: str, item: ListMarker | None = None, listed: bool = False
    ) -> list[Block]:
        story = self._story
        style = story.styles.get("paragraph", element.get(TEXT + "style-name"))
        level = style.level
        if element.tag == TEXT + "h":
            level = min(integer(element.get(TEXT + "outline-level"), level) or 1, LEVELS)
            item = item if listed else self._outline_item(element, style, level)
        if story.in_drawing:
            setting, inherited = ParagraphKind(item=item), self._inherited(item)
            text_style = style if inherited is PLAIN else story.styles.within(inherited, style)
        else:
            setting = ParagraphKind(style.purpose, level, item)
            text_style = style.without_emphasis if level or style.purpose is not Purpose.TEXT else style
        line = ParagraphBuilder(story, element)
        line.read(element, InlineContext(text_style))
        text, spans = line.finish()
        if story.in_drawing and not text.strip():
            setting = ParagraphKind()
        elif line.main_run and not story.in_drawing:
            setting = ParagraphKind(style.purpose, level, item, 0, story.styles.appearance(line.main_run))
        role = Role.HIDDEN if spans and is_covered(text, spans, Mark.HIDDEN) else story.role
        gaps: Sequence[Block] = ()
        if setting.level or story.numbers.open:
            text, spans, gaps = story.numbers.close(line, text, spans, setting.level, item, self._language(element))
        blocks = [*paragraph_blocks(text, spans, setting, self._nesting, role, path), *gaps]
        if count := unmapped(text):
            blocks.append(unmapped_symbols(count))
        for anchored in line.anchored:
            if isinstance(anchored, Block):
                blocks.append(anchored)
            else:
                inner, is_hidden = story.blocks([anchored.element], path), anchored.is_hidden or line.hidden
                blocks += as_anchored(inner, path, deleted=anchored.is_deleted, hidden=is_hidden)
        return blocks

    def _inherited(self, item: ListMarker | None) -> Style:
        """What a paragraph on a slide takes from its shape. An outline has a style for each level: outline1 and on."""
        holder = self._story.holder
        first = holder.values.get(STYLE + "parent-style-name", "")
        first = first if first.endswith("-outline1") else holder.values.get(STYLE + "name", "")
        if item and item.depth and first.endswith("-outline1"):
            styles = self._story.styles
            return styles.within(
                holder.inheritable, styles.get("presentation", f"{first[:-1]}{item.depth + 1}").inheritable
            )
        return holder.inheritable

    def _language(self, paragraph: Element) -> Callable[[], str]:
        return partial(self._story.styles.language, paragraph)

    def _outline_item(self, heading: Element, style: Style, level: int) -> ListMarker | None:
        """A heading's number. An empty list style takes it out of the numbering."""
        if heading.get(TEXT + "is-list-header") == "true" or style.values.get(STYLE + "list-style-name") == "":
            return None
        lists = self._story.lists
        levels = lists.levels_in(self._story.styles.outline)
        if heading.get(TEXT + "restart-numbering") == "true":
            lists.outline.restart(level - 1)
        item = lists.outline.item(levels, level - 1, heading.get(TEXT + "start-value"), self._language(heading))
        stored = heading.findtext(TEXT + "number", "").strip()
        return ListMarker(level - 1, stored) if stored and not (item and item.label) else item

    def _list(self, element: Element, path: str, outer: _ListPosition | None = None) -> Iterator[Block]:
        style = element.get(TEXT + "style-name") or (outer.style if outer else None)
        counter = outer.counter if outer else self._story.lists.counter(element)
        place = _ListPosition(counter, min(outer.depth + 1, LEVELS - 1) if outer else 0, style)
        for entry, tag, locator in with_locators(element, path):
            if tag in (TEXT + "list-item", TEXT + "list-header"):
                blocks = self._entry(entry, locator, place)
                yield from blocks if self._story.in_drawing or len(entry) == 1 else _merge_into_item(blocks)
            else:
                yield from self._element(entry, tag, locator)

    def _entry(self, entry: Element, path: str, place: _ListPosition) -> Iterator[Block]:
        """Reads a list item. Only its first paragraph has the label, and one that starts with a list has none."""
        first, after_list = entry.tag != TEXT + "list-header", False
        for element, tag, locator in with_locators(entry, path):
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

    def _item(self, entry: Element, paragraph: Element, place: _ListPosition) -> ListMarker | None:
        story = self._story
        style = story.styles.get("paragraph", paragraph.get(TEXT + "style-name"))
        if story.in_drawing and not (len(paragraph) or paragraph.text):
            return None  # on a slide an empty item takes no number
        name = entry.get(TEXT + "style-override") or place.style or style.values.get(STYLE + "list-style-name")
        levels: Levels = story.lists.levels(name)
        is_outline = bool(levels) and levels is story.lists.levels_in(story.styles.outline)
        counter = story.lists.outline if is_outline else place.counter
        return counter.item(levels, place.depth, entry.get(TEXT + "start-value"), self._language(paragraph))

    def _numbered_paragraph(self, element: Element, path: str) -> Iterator[Block]:
        depth = min(max(integer(element.get(TEXT + "level")), 1), LEVELS) - 1
        place = _ListPosition(self._story.lists.counter(element), depth, element.get(TEXT + "style-name"))
        return self._entry(element, path, place)

    def _table(self, element: Element, path: str) -> Iterable[Block]:
        self._nesting.clear()
        return _read_table(element, path, self._story)

    def _section(self, element: Element, path: str) -> Iterable[Block]:
        if element.get(TEXT + "display") != "none" and element.get(TEXT + "is-hidden") != "true":
            return self.read(element, path)
        blocks = self._story.blocks(element, path)
        return with_role([Box(blocks, label="Hidden", locator=path)], Role.HIDDEN) if blocks else ()

    def _linked_section(self, link: Element, path: str) -> Iterable[Block]:
        """Names a section's linked file, unless the section has a copy of it, as most do."""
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


def _merge_into_item(blocks: Iterable[Block]) -> Iterator[Block]:
    """Makes an item's further paragraphs lines of it, since a paragraph of its own would end the list."""
    rest = list(blocks)
    if rest and isinstance(item := rest[0], ListItem):
        lines = list(takewhile(lambda block: type(block) is Paragraph and block.role is item.role, rest[1:]))
        item.text, item.spans = join_text([item, *lines])
        del rest[1 : 1 + len(lines)]
    yield from rest


def deleted_blocks(id: str, path: str, story: Story) -> list[Block]:
    """The blocks of a tracked deletion, unless they have been emitted already."""
    if id in story.emitted_deletions or id not in story.changes:
        return []
    story.emitted_deletions.add(id)
    blocks = story.detached_blocks(story.changes[id].element, path)
    for block in blocks:
        block.role = Role.DELETED
    return blocks


_HANDLERS: dict[str, Callable[[_BlockReader, Element, str], Iterable[Block]]] = {
    TEXT + "p": _BlockReader._paragraph,
    LOEXT + "p": _BlockReader._paragraph,
    TEXT + "h": _BlockReader._paragraph,
    TEXT + "list": _BlockReader._list,
    TEXT + "numbered-paragraph": _BlockReader._numbered_paragraph,
    TEXT + "section": _BlockReader._section,
    TEXT + "section-source": _BlockReader._linked_section,
    TABLE + "table": _BlockReader._table,
    LOEXT + "table": _BlockReader._table,
    TEXT + "note": _BlockReader._note,
    OFFICE + "annotation": _BlockReader._note,
    TEXT + "change": _BlockReader._deletion,
    TEXT + "change-start": _BlockReader._change_mark,
    TEXT + "change-end": _BlockReader._change_mark,
}


def _read_table(table: Element, path: str, story: Story) -> Sequence[Block]:
    """Reads a table (9.1). It goes by local names, since LibreOffice gives those in shapes its own prefix."""
    builder = _TableBuilder(story)
    header_rows = 0
    for row, locator, is_header in _rows(table, path, False):
        members = [
            (cell, _cell_blocks(cell, at, story))
            for cell, tag, at in with_locators(row, locator)
            if tag.endswith("-cell")
        ]
        repeats = integer(row.get(TABLE + "number-rows-repeated"))
        times = max(repeats, 1) if any(blocks for _, blocks in members) else 1
        _check_repeats(members, times, story)
        for _ in range(times):
            header_rows += is_header and header_rows == builder.height
            builder.add_row(members)
    header_rows = header_rows or int(story.in_drawing and table.get(TABLE + "use-first-row-styles") == "true")
    found = Table(builder.grid.finish(), header_rows, role=story.role, locator=path)
    return visible_blocks(found) if story.in_drawing else simplify_table(found)


def _cell_blocks(cell: Element, path: str, story: Story) -> list[Block]:
    if not story.in_drawing:
        return story.blocks(cell, path)
    outer, story.holder = story.holder, story.styles.get("table-cell", cell.get(TABLE + "style-name"))
    blocks = story.blocks(cell, path)
    story.holder = outer
    return blocks


def _rows(parent: Element, path: str, is_header: bool) -> Iterator[tuple[Element, str, bool]]:
    for element, _, locator in with_locators(parent, path):
        name = local_name(element)
        if name == "table-row":
            yield element, locator, is_header
        elif name in _GROUPS:
            yield from _rows(element, locator, is_header or name == "table-header-rows")


class _TableBuilder:
    """Lays a table's rows out on a grid.

    Covered cells only take up their slots, since some writers leave them out and others have no span over them.
    """

    def __init__(self, story: Story) -> None:
        self.grid = TableGrid(story.objects.file.limits)
        self.height = 0
        self._above: dict[int, tuple[int, Cell]] = {}  # by column: the last cell that starts in it, and its end row

    def add_row(self, members: Sequence[_Member]) -> None:
        self.grid.start_row()
        self.height += 1
        column = free = 0
        last: Cell | None = None
        for element, blocks in members:
            repeats = _columns(element)
            covered = local_name(element) == "covered-table-cell"
            if covered and (cover := self._cover(column, last)):
                cover.blocks = [*cover.blocks, *blocks] if blocks else cover.blocks
                last = cover
            elif blocks or not covered:
                for copy in range(repeats if blocks else 1):
                    self.grid.skip(column + copy - free)
                    last = self.grid.add(blocks, *_spans(element))
                    self._above[last.column] = (self.height + last.row_span - 1, last)
                    column, free = max(column, last.column - copy), last.column + last.column_span
            column += repeats

    def _cover(self, column: int, last: Cell | None) -> Cell | None:
        if last and column < last.column + last.column_span:
            return last
        end, cell = self._above.get(column, (0, None))
        return cell if end >= self.height else None


def _check_repeats(members: Sequence[_Member], times: int, story: Story) -> None:
    """Checks the limits before a row is copied so many `times`."""
    limits = story.objects.file.limits
    for cell, blocks in members:
        if copies := _columns(cell) * times - 1:
            story.repeats += copies * sum(1 for _ in descend(blocks))
    limits.check("repeated_cells", story.repeats, "the number of repeated cells")
    limits.check("table_slots", times * len(members), "the number of slots in a table's repeated row")


def _columns(cell: Element) -> int:
    return max(integer(cell.get(TABLE + "number-columns-repeated")), 1)


def _spans(cell: Element) -> tuple[int, int]:
    return integer(cell.get(TABLE + "number-rows-spanned")), integer(cell.get(TABLE + "number-columns-spanned"))
