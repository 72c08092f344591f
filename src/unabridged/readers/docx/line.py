"""A paragraph's content while it is gathered."""

from typing import NamedTuple

from unabridged.model import Mark, spans
from unabridged.parsers.xml import Element
from unabridged.readers.docx.story import Change, Story
from unabridged.readers.docx.styles import Style


class Scope(NamedTuple):
    """What the elements around some content say of it."""

    style: Style  # the paragraph's
    change: Change | None = None
    marks: tuple[spans.Style, ...] = ()
    symbol_font: str = ""


class Line(spans.TextBuilder):
    __slots__ = ("anchored", "story")

    def __init__(self, story: Story) -> None:
        super().__init__()
        self.story = story
        #: Drawings and the like, which follow the paragraph as blocks.
        self.anchored: list[tuple[Element, Scope]] = []

    def write(self, text: str, scope: Scope, *extra: spans.Style) -> None:
        marks = scope.marks + extra
        if fields := self.story.fields:
            fields[-1].has_result = True
            if link := fields[-1].link:
                marks = (*(mark for mark in marks if mark[0] is not Mark.LINK), link)
        change = scope.change
        if change is None:
            self.add(text, marks)
        elif change.mark is Mark.INSERTED:
            self.add(text, (*marks, (Mark.INSERTED, "", change.author)))
        elif text and spans.GENERATED not in extra:
            self.point(Mark.DELETED, text, change.author)
