"""A run of block-level elements, as in the body, a cell, a note or a text box."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Heading, Mark
from unabridged.model.gaps import unmapped_symbols
from unabridged.model.spans import HIDDEN
from unabridged.parsers.symbol_fonts import unmapped
from unabridged.parsers.xml import Element
from unabridged.readers.docx.line import Line, Scope
from unabridged.readers.docx.markup import ALTERNATE_CONTENT, W, inside, located
from unabridged.readers.docx.paragraphs import Format, paragraph_blocks
from unabridged.readers.docx.runs import HANDLERS, read_inline
from unabridged.readers.docx.story import CHANGE_TAGS, Change, Story, is_deletion, within
from unabridged.readers.docx.tables import read_table
from unabridged.readers.families.word.fields import Target
from unabridged.readers.families.word.joining import joined, joined_list
from unabridged.readers.families.word.layout import as_seen
from unabridged.readers.families.word.lists import Nesting

_PARAGRAPH, _TABLE, _PROPERTIES = W + "p", W + "tbl", W + "pPr"
#: What belongs in a paragraph. Where it stands outside one, it is given one.
_INLINE = HANDLERS.keys() - CHANGE_TAGS - {ALTERNATE_CONTENT}


class Unparsed(NamedTuple):
    """Neighbouring children of the body with the same name, still as bytes."""

    name: str  # the local name
    size: int  # how many they are
    #: Gives their blocks, from the first one's number among those of its name; or None, and then they need `parse`.
    read: Callable[[int], Sequence[Block] | None]
    parse: Callable[[], Iterable[Element]]


def read_blocks(elements: Iterable[Element], path: str, story: Story, change: Change | None = None) -> list[Block]:
    return joined_list(_Flow(story).all(elements, path, change))


def read_body(children: Iterable[Element | Unparsed], story: Story) -> Iterator[Block]:
    return joined(_Flow(story).body(children))


def find_bookmarks(story: Story) -> Mapping[str, Target]:
    with suppress(DamagedError):  # the body names the fault
        for _ in _Flow(story).body(story.package.stream(story.part, W + "body")):
            pass
    return story.numbers.found


class _Flow:
    __slots__ = ("_nesting", "_open", "_story")

    def __init__(self, story: Story) -> None:
        self._story = story
        self._nesting = Nesting()
        #: A paragraph that runs on into the next: its mark is deleted, or it is a drop cap.
        self._open: tuple[Line, Format, str] | None = None

    def body(self, children: Iterable[Element | Unparsed]) -> Iterator[Block]:
        counts = self._story.counts
        for child in children:
            if isinstance(child, Unparsed):
                yield from self._unparsed(child, counts)
            else:
                yield from self._read([child], "body", None, counts)
        yield from self.all((), "body", None)

    def all(self, elements: Iterable[Element], path: str, change: Change | None) -> list[Block]:
        blocks = list(self._read(elements, path, change))
        if self._open:
            blocks += self._close()
        if self._story.gaps:
            blocks += self._story.gaps.take()
        return blocks

    def _unparsed(self, children: Unparsed, counts: dict[str, int]) -> Iterable[Block]:
        before = counts.get(children.name, 0)
        blocks = None if self._open or self._story.fields else children.read(before + 1)
        if blocks is None or self._story.gaps:
            return self._read(children.parse(), "body", None, counts)
        counts[children.name] = before + children.size
        if blocks:
            self._nesting.clear()
        for block in blocks:
            if type(block) is Heading:
                self._story.numbers.heading(block.level, block.text)
        return blocks

    def _read(
        self, elements: Iterable[Element], path: str, change: Change | None, counts: dict[str, int] | None = None
    ) -> Iterator[Block]:
        story = self._story
        for element, tag, locator in located(elements, path, counts):
            if tag == _PARAGRAPH:
                yield from self._paragraph(element[:], locator, change)
            elif tag == _TABLE:
                yield from self._close()
                self._nesting.clear()
                yield from as_seen(read_table(element, locator, story, change, read_blocks))
            elif tag in _INLINE or (element.text or "").strip():
                yield from self._paragraph([element], locator, change)
            else:
                yield from self._read(inside(element), locator, within(change, element))

    def _paragraph(self, content: list[Element], locator: str, change: Change | None) -> Sequence[Block]:
        properties = None
        for element in content:
            if element.tag == _PROPERTIES:
                properties = element
                break
        format = Format(properties, self._story, change)
        line = self._open[0] if self._open else Line(self._story)
        length = line.length
        read_inline(content, line, Scope(format.style, change))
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
        """The open paragraph, then what is anchored in it and what it lost."""
        if self._open is None:
            return ()
        (line, format, locator), self._open = self._open, None
        text = line.text
        blocks = paragraph_blocks(line, text, format, locator, self._nesting)
        if count := unmapped(text):
            self._story.gaps.append(unmapped_symbols(count))
        if not (line.anchored or self._story.gaps):
            return blocks
        gaps = self._story.gaps.take()
        anchored = [block for element, scope in line.anchored for block in self._anchored(element, scope, locator)]
        return [*blocks, *gaps, *anchored, *self._story.gaps.take()]

    def _anchored(self, element: Element, scope: Scope, locator: str) -> Sequence[Block]:
        from unabridged.readers.docx.drawings import Drawing
        from unabridged.readers.families.word.anchors import as_anchored

        blocks = list(Drawing(self._story, locator, scope.change, read_blocks).read([element]))
        return as_anchored(blocks, locator, deleted=is_deletion(scope.change), hidden=HIDDEN in scope.marks)
