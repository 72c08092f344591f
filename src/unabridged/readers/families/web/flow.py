"""Gathers runs of text into blocks, with white space as CSS Text 3, section 4, sets it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import category

from unabridged.model import BODY, Block, Doubt, DoubtMark, Figure, Heading, ListItem, Mark, Paragraph, Role, Span, Text
from unabridged.model.spans import BOLD, ITALIC, STRIKE, Style, TextBuilder
from unabridged.readers.families.web.tree import Node

_SPACES = re.compile("  +")
_BLANKS = re.compile(r"[ \t]+")
#: Editors fill an empty paragraph with one of these.
_ZERO_WIDTH = "\u200b\ufeff"
_KEEPS_LINES = ("pre", "pre-wrap", "pre-line", "break-spaces")
# An item that is longer than this is a section, and its further paragraphs stand on their own.
_LONGEST_ITEM = 2000


@dataclass(slots=True)
class OpenItem:
    """A list item that is being read."""

    depth: int
    label: str
    block: ListItem | None = None


class Context(NamedTuple):
    """What text inherits from the elements around it."""

    role: Role = BODY
    styles: tuple[Style, ...] = ()
    white_space: str = "normal"
    item: OpenItem | None = None
    heading: int = 0
    label: str = ""  # of a heading
    anchor: str = ""  # likewise

    def styled(self, style: Style) -> "Context":
        return Context(self.role, (*self.styles, style), *self[2:])


class Flow:
    """Collects text and blocks in reading order, and ends each line of text as a paragraph, heading or list item."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._line = TextBuilder()
        self._context = Context()  # of the line's first text
        self._space = ""  # is written only if text follows
        self._space_styles: Sequence[Style] = ()
        self._after: list[Block] = []
        self._styles: Sequence[Style] = ()  # of the latest text
        self._doubt: Doubt | None = None
        self._holder: Node | None = None  # of the line's main run
        #: Each block of text, with the element that holds most of it.
        self.holders: list[tuple[Text, Node]] = []
        self.in_line = False
        #: The latest text, unless white space has come since.
        self.tail = ""

    def write(self, text: str, context: Context, holder: Node | None = None) -> None:
        """Adds text, which stands directly in `holder`."""
        if holder and self._line.is_main_run(len(text.strip())):
            self._holder = holder
        if context.white_space not in _KEEPS_LINES:
            # One pattern for all white space would be tried at every space, which is several times slower.
            text = text.replace("\n", " ").replace("\t", " ").replace("\r", " ").replace("\f", " ")
            self._words(_SPACES.sub(" ", text) if "  " in text else text, context)
            return
        for index, line in enumerate(text.split("\n")):
            if index:
                self.break_line(context)
            self._words(_BLANKS.sub(" ", line) if context.white_space == "pre-line" else line, context)

    def _words(self, text: str, context: Context) -> None:
        text = text.replace("\xa0", " ").replace("\xad", "")
        words = text.strip(" ")
        if text[:1] == " ":
            self.space(context)
        if words and (self._line.length or words.strip().strip(_ZERO_WIDTH)):
            self._start(context)
            if self.tail and (STRIKE in context.styles) != (STRIKE in self._styles):
                self._part_from_struck(words, context)
            if self._space and self._line.length:
                self._line.add(self._space, [style for style in self._space_styles if style in context.styles])
            self._line.add(words, context.styles)
            self._space, self.tail, self._styles = "", words, context.styles
            if text[-1] == " ":
                self.space(context)

    def _part_from_struck(self, words: str, context: Context) -> None:
        """Puts a space between struck and live text, such as two prices, but not within a word or at punctuation."""
        sides = [(self.tail[-1], self._styles), (words[0], context.styles)]
        (struck, inner), (live, outer) = sides if STRIKE in self._styles else reversed(sides)
        if live.isalnum():
            parts = not (live.isalpha() and struck.isalpha())
        else:
            parts = category(live) == "Sc" and (STRIKE in self._styles or not struck.isalnum())
        if parts or any(style in outer and style not in inner for style in (BOLD, ITALIC)):
            self.space(context)

    def doubt(self, doubt: Doubt) -> None:
        """Puts a doubt before the line that is being written."""
        self._doubt = doubt

    def space(self, context: Context) -> None:
        self.tail = ""
        if not self._space:
            self._space, self._space_styles = " ", context.styles

    def break_line(self, context: Context) -> None:
        """Starts a new line. A second break in a row starts a new paragraph."""
        self.tail = ""
        if self._space == "\n" and not context.heading:
            self.end()
        else:
            self._space, self._space_styles = "\n", context.styles

    def point(self, mark: Mark, value: str, context: Context, author: str = "") -> None:
        self._start(context)
        if mark is Mark.DELETED and self._line.length:
            self._line.add(self._space)
            self._space = ""
        self._line.point(mark, value, author)

    def _start(self, context: Context) -> None:
        if not self.in_line:
            self._context, self.in_line = context, True

    def beside(self, block: Block, context: Context) -> None:
        """Add a block that does not break the line: it follows the text that it stands in."""
        block.role = context.role
        (self._after if self.in_line else self._blocks).append(block)

    def add(self, block: Block, role: Role, table: Node | None = None) -> None:
        """Adds a block. One of text may come from a `table` that only lays it out."""
        self.end()
        if table and isinstance(block, Text):
            self.holders.append((block, table))
        block.role = role
        self._blocks.append(block)

    def end(self) -> None:
        self._space = self.tail = ""
        if self.in_line:
            if self._doubt:
                self._blocks.append(DoubtMark(self._doubt, role=self._context.role))
                self._doubt = None
            count = len(self._blocks)
            self._add_text(self._line.text, self._line.spans, self._context)
            if self._holder and len(self._blocks) > count and isinstance(block := self._blocks[-1], Text):
                self.holders.append((block, self._holder))
            self._line, self.in_line = TextBuilder(), False
            self._blocks += self._after
            self._after.clear()

    def finish(self) -> list[Block]:
        self.end()
        return self._blocks

    def _add_text(self, text: str, spans: list[Span], context: Context) -> None:
        item, role = context.item, context.role
        if self._blocks and isinstance(above := self._blocks[-1], Figure) and above.alt.rstrip(".") in text:
            above.alt = ""  # the caption says it
        if context.heading:
            label = context.label or (item.label if item and not item.block else "")
            self._blocks.append(
                Heading(text, spans, level=context.heading, label=label, anchor=context.anchor, role=role)
            )
        elif item and not item.block:
            item.block = ListItem(text, spans, depth=item.depth, label=item.label, role=role)
            self._blocks.append(item.block)
        elif item and (last := item.block) is self._blocks[-1] and last.role is role and len(last.text) < _LONGEST_ITEM:
            shift = len(last.text) + 1
            last.text += "\n" + text
            last.spans = [*last.spans, *(s._replace(start=s.start + shift, end=s.end + shift) for s in spans)]
        else:
            self._blocks.append(Paragraph(text, spans, role=role))
