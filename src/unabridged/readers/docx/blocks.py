"""Reads paragraphs, tables (ECMA-376 Part 1, 17.4) and other blocks, in the body, a cell, a note or a text box."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Cell, Heading, Mark, Role, Table, Text
from unabridged.model.gaps import unmapped_symbols
from unabridged.model.spans import HIDDEN
from unabridged.model.tables import TableGrid
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element
from unabridged.readers.docx.markup import (
    ALTERNATE_CONTENT,
    VAL,
    W,
    child,
    integer,
    is_on,
    left_indent,
    shading_of,
    unwrapped,
    value,
    with_locators,
)
from unabridged.readers.docx.runs import HANDLERS, InlineContext, ParagraphBuilder, read_inline
from unabridged.readers.docx.story import CHANGE_TAGS, Change, Story, change_within, is_deletion
from unabridged.readers.docx.styles import DEFAULT, ON_THE_PAGE, Container, TableStyle, level_of, list_and_level
from unabridged.readers.families.drawing.colors import CLEAR, topmost
from unabridged.readers.families.word.fields import ReferenceTarget
from unabridged.readers.families.word.lists import ListMarker, ListNesting
from unabridged.readers.families.word.paragraphs import (
    ParagraphKind,
    is_covered,
    join_paragraph_list,
    join_paragraphs,
    paragraph_blocks,
)
from unabridged.readers.families.word.tables import simplify_table

_STYLE, _NUMBERING, _OUTLINE, _MARK = W + "pStyle", W + "numPr", W + "outlineLvl", W + "rPr"
_FRAME, _SECTION, _INDENT, _SHADING = W + "framePr", W + "sectPr", W + "ind", W + "shd"
_JUSTIFICATION = W + "jc"

_PARAGRAPH, _TABLE, _PROPERTIES = W + "p", W + "tbl", W + "pPr"
#: What belongs in a paragraph. Where it stands outside one, it is given one.
_INLINE = HANDLERS.keys() - CHANGE_TAGS - {ALTERNATE_CONTENT}

_ROW, _CELL, _CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _VERTICAL_MERGE, _HORIZONTAL_MERGE = W + "gridSpan", W + "vMerge", W + "hMerge"
_CELL_CHANGES = (W + "cellIns", W + "cellDel")
#: Content that stands in a table outside any row or cell is given one.
_CONTENT = frozenset(W + name for name in ("tr", "tc", "p", "r", "tbl", "altChunk"))

_Member = tuple[Element, str, Change | None]


class ParagraphFormat:
    """A paragraph's w:pPr, resolved against its style. The defaults are those of a paragraph that has none."""

    numbering: Element | None = None
    #: The run properties of the paragraph's mark.
    mark: Element | None = None
    drop_cap = False
    ends_section = False
    indent: Element | None = None

    def __init__(self, properties: Element | None, story: Story, change: Change | None) -> None:
        self.properties = properties
        key, outline, shading, alignment = DEFAULT, None, None, None
        for setting in () if properties is None else properties[:]:
            tag = setting.tag
            if tag == _STYLE:
                key = setting.get(VAL, DEFAULT)
            elif tag == _MARK:
                self.mark = setting
                for mark_setting in setting[:]:
                    if mark_setting.tag in CHANGE_TAGS:
                        change = change_within(change, mark_setting)
            elif tag == _NUMBERING:
                self.numbering = setting
            elif tag == _INDENT:
                self.indent = setting
            elif tag == _OUTLINE:
                outline = setting
            elif tag == _FRAME:
                self.drop_cap = setting.get(W + "dropCap", "none") != "none"
            elif tag == _SECTION:
                self.ends_section = True
            elif tag == _SHADING:
                shading = setting
            elif tag == _JUSTIFICATION:
                alignment = setting.get(VAL)
        #: The tracked change on the paragraph's mark.
        self.change = change
        self.style = story.styles.get(key)
        if shading is not None or story.container is not ON_THE_PAGE:
            paint = self.style.shading if shading is None else shading_of(shading)
            self.style = story.styles.in_container(self.style, paint, story.container)
        self.level = self.style.level if outline is None else level_of(outline)
        self.is_centred = self.style.is_centred if alignment is None else alignment == "center"


def _paragraph_blocks(
    line: ParagraphBuilder, text: str, format: ParagraphFormat, locator: str, nesting: ListNesting
) -> Sequence[Block]:
    spans, style = line.spans, format.style
    blank = not text or text.isspace()
    hidden = not blank and bool(spans) and is_covered(text, spans, Mark.HIDDEN)
    role = Role.HIDDEN if hidden else line.story.role
    item = None
    if (style.list_id or format.numbering is not None) and _is_counted(line.story, format, blank, hidden):
        item = _next_item(line.story, format)
    if format.level or line.story.numbers.open:
        text, spans, gaps = line.story.numbers.close(
            line, text, spans, format.level, item, _language(line.story, format)
        )
        line.story.gaps += gaps
    appearance = None
    if not blank:
        appearance = line.story.on_page(line.story.styles.appearance(style, format.is_centred, line.main_run))
    kind = ParagraphKind(style.purpose, format.level, item, style.list_depth, appearance)
    return paragraph_blocks(text, spans, kind, nesting, role, locator)


def _is_counted(story: Story, format: ParagraphFormat, blank: bool, hidden: bool) -> bool:
    """Whether a list counts this paragraph.

    Word gives no number to a paragraph that is deleted, is wholly hidden, or is only a section break.
    """
    if is_deletion(format.change) or (blank and format.ends_section):
        return False
    if not (blank or hidden) or is_on(child(format.mark, "specVanish")):
        return True
    return not story.styles.is_hidden_text(format.style, format.mark)


def _language(story: Story, format: ParagraphFormat) -> Callable[[], str]:
    def find() -> str:
        runs = () if format.properties is None else format.properties.itersiblings(W + "r")
        return story.styles.language(format.style, format.mark, child(next(iter(runs), None), "rPr"))

    return find


def _next_item(story: Story, format: ParagraphFormat) -> ListMarker | None:
    style, language = format.style, _language(story, format)
    if format.numbering is None:
        item = story.numbering.next_item(style.list_id, style.list_level, style.list_style, language)
        return item and ListMarker(item.depth, item.label, item.list_id)  # the style may have an indent of its own
    item = story.numbering.next_item(*list_and_level(style, format.numbering), style.list_style, language)
    indent = left_indent(format.indent)
    return item if item is None or indent is None else ListMarker(item.depth, item.label, item.list_id, indent)


class UnparsedChildren(NamedTuple):
    """Neighbouring children of the body with the same name, still as bytes."""

    name: str  # the local name
    size: int  # how many they are
    #: Gives their blocks, from the first one's number among those of its name; or None, and then they need `parse`.
    read: Callable[[int], Sequence[Block] | None]
    parse: Callable[[], Iterable[Element]]


def read_blocks(elements: Iterable[Element], path: str, story: Story, change: Change | None = None) -> list[Block]:
    """The blocks of some block-level elements, whose parent has the locator `path`."""
    return join_paragraph_list(_BlockReader(story).all(elements, path, change))


def read_body(children: Iterable[Element | UnparsedChildren], story: Story) -> Iterator[Block]:
    return join_paragraphs(_BlockReader(story).body(children))


def find_bookmarks(story: Story) -> Mapping[str, ReferenceTarget]:
    """Reads the whole body, only to collect its bookmarks."""
    with suppress(DamagedError):  # the body names the fault
        for _ in _BlockReader(story).body(story.package.stream(story.part, W + "body")):
            pass
    return story.numbers.found


class _BlockReader:
    """Reads one sequence of block-level elements, and joins the paragraphs that run on into the next."""

    __slots__ = ("_nesting", "_open", "_story")

    def __init__(self, story: Story) -> None:
        self._story = story
        self._nesting = ListNesting()
        #: A paragraph that runs on into the next: its mark is deleted, or it is a drop cap.
        self._open: tuple[ParagraphBuilder, ParagraphFormat, str] | None = None

    def body(self, children: Iterable[Element | UnparsedChildren]) -> Iterator[Block]:
        counts = self._story.counts
        for element in children:
            if isinstance(element, UnparsedChildren):
                yield from self._unparsed(element, counts)
            else:
                yield from self._read([element], "body", None, counts)
        yield from self.all((), "body", None)

    def all(self, elements: Iterable[Element], path: str, change: Change | None) -> list[Block]:
        blocks = list(self._read(elements, path, change))
        if self._open:
            blocks += self._close()
        if self._story.gaps:
            blocks += self._story.gaps.take()
        return blocks

    def _unparsed(self, children: UnparsedChildren, counts: dict[str, int]) -> Iterable[Block]:
        before = counts.get(children.name, 0)
        blocks = None if self._open or self._story.fields else children.read(before + 1)
        if blocks is None or self._story.gaps:
            return self._read(children.parse(), "body", None, counts)
        counts[children.name] = before + children.size
        if blocks:
            self._nesting.clear()
            if isinstance(first := blocks[0], Text) and first.appearance:
                first.appearance = self._story.on_page(first.appearance)
            self._story.has_page_break = False
        for block in blocks:
            if type(block) is Heading:
                self._story.numbers.heading(block.level, block.text)
        return blocks

    def _read(
        self, elements: Iterable[Element], path: str, change: Change | None, counts: dict[str, int] | None = None
    ) -> Iterator[Block]:
        story = self._story
        for element, tag, locator in with_locators(elements, path, counts):
            if tag == _PARAGRAPH:
                yield from self._paragraph(element[:], locator, change)
            elif tag == _TABLE:
                yield from self._close()
                self._nesting.clear()
                yield from simplify_table(_read_table(element, locator, story, change))
            elif tag in _INLINE or (element.text or "").strip():
                yield from self._paragraph([element], locator, change)
            else:
                yield from self._read(unwrapped(element), locator, change_within(change, element))

    def _paragraph(self, content: list[Element], locator: str, change: Change | None) -> Sequence[Block]:
        properties = None
        for element in content:
            if element.tag == _PROPERTIES:
                properties = element
                break
        format = ParagraphFormat(properties, self._story, change)
        line = self._open[0] if self._open else ParagraphBuilder(self._story)
        length = line.length
        read_inline(content, line, InlineContext(format.style, change))
        if self._open:
            _, earlier, locator = self._open
            if line.length == length:  # Word gives joined paragraphs the later one's format, unless that is empty
                earlier.change, earlier.drop_cap = format.change, False
                format = earlier
        self._open = (line, format, locator)
        if format.drop_cap:
            return ()
        if format.change and is_deletion(format.change) and line.length:
            line.point(Mark.DELETED, "¶", format.change.author)
            return ()
        return self._close()

    def _close(self) -> Sequence[Block]:
        """Ends the open paragraph. Returns its blocks, its gaps, and then what is anchored in it."""
        if self._open is None:
            return ()
        (line, format, locator), self._open = self._open, None
        text = line.text
        blocks = _paragraph_blocks(line, text, format, locator, self._nesting)
        if count := unmapped(text):
            self._story.gaps.append(unmapped_symbols(count))
        if not (line.anchored or self._story.gaps):
            return blocks
        gaps = self._story.gaps.take()
        anchored = [block for element, context in line.anchored for block in self._anchored(element, context, locator)]
        return [*blocks, *gaps, *anchored, *self._story.gaps.take()]

    def _anchored(self, element: Element, context: InlineContext, locator: str) -> Sequence[Block]:
        from unabridged.readers.docx.drawings import DrawingReader
        from unabridged.readers.families.word.stories import as_anchored

        blocks = list(DrawingReader(self._story, locator, context.change, read_blocks).read([element]))
        return as_anchored(blocks, locator, deleted=is_deletion(context.change), hidden=HIDDEN in context.marks)


def _read_table(table: Element, path: str, story: Story, change: Change | None) -> Table:
    grid = TableGrid(story.package.limits)
    header_rows = 0
    outer = story.container
    container, style = table_format(own := child(table, "tblPr"), story)
    table_flags = child(own, "tblLook") if style else None
    rows = list(_members(table, path, change))
    for index, (row, row_path, row_change) in enumerate(rows):
        grid.start_row()
        story.container = in_row = shaded(container, child(child(row, "tblPrEx"), "shd"))
        if row.tag != _ROW:
            grid.add(read_blocks([row], path, story, row_change))
            continue
        if (properties := child(row, "trPr")) is not None:
            grid.skip(integer(value(properties, "gridBefore"), 0))
            header_rows += header_rows == index and is_on(child(properties, "tblHeader"))
            for setting in properties:
                row_change = change_within(row_change, setting)
        previous = None
        cells = list(_members(row[:], row_path, row_change))
        for column, member in enumerate(cells):
            story.container = in_row
            if style:
                story.container = in_row._replace(
                    toggles=style.toggles(table_flags, index, len(rows), column, len(cells))
                )
            previous = _read_cell(member, previous, grid, story)
    story.container = outer
    return Table(grid.finish(), header_rows, role=story.role, locator=path)


def table_format(properties: Element | None, story: Story) -> tuple[Container, TableStyle | None]:
    """The container that a table makes for its cells, and its style if that strikes or hides any."""
    container, style = story.container, None
    if key := value(properties, "tblStyle"):
        # The style may shade a cell over what the tables around it have painted.
        container = Container(CLEAR if container.backdrop == CLEAR else None, (*container.tables, key))
        if story.style_sheet.mentions(b"strike") or story.style_sheet.mentions(b":vanish"):
            style = found if (found := story.styles.table(key)).has_toggles else None
    if (shading := child(properties, "shd")) is not None and shading_of(shading) != CLEAR:
        container = container._replace(backdrop=None) if key else shaded(container, shading)
    return container, style


def shaded(container: Container, shading: Element | None) -> Container:
    return (
        container if shading is None else container._replace(backdrop=topmost(shading_of(shading), container.backdrop))
    )


def _members(elements: Iterable[Element], path: str, change: Change | None) -> Iterator[_Member]:
    """A table's rows or a row's cells, out of the content controls and custom XML that wrap them."""
    for element, tag, locator in with_locators(elements, path):
        if tag in _CONTENT:
            yield element, locator, change
        else:
            yield from _members(unwrapped(element), locator, change_within(change, element))


def _read_cell(member: _Member, previous: Cell | None, grid: TableGrid, story: Story) -> Cell | None:
    """Adds a cell to `grid`. Returns the cell that the next one may be merged into."""
    element, path, change = member
    content = element[:] if element.tag == _CELL else [element]
    span, joins_above, joins_left = 1, False, False
    if content and content[0].tag == _CELL_PROPERTIES:
        for setting in content.pop(0)[:]:
            tag = setting.tag
            if tag == _SPAN:
                span = max(integer(setting.get(VAL), 1), 1)
            elif tag == _VERTICAL_MERGE:
                joins_above = setting.get(VAL) != "restart"
            elif tag == _HORIZONTAL_MERGE:
                joins_left = setting.get(VAL) != "restart"
            elif tag == _SHADING:
                story.container = shaded(story.container, setting)
            elif tag in _CELL_CHANGES:
                change = change_within(change, setting)
    blocks = read_blocks(content, path, story, change)
    if joins_left and previous and not blocks:
        previous.column_span += span
        grid.skip(span)
        return previous
    if joins_above:
        grid.extend_above(blocks, span)
        return None
    return grid.add(blocks, 1, span)
