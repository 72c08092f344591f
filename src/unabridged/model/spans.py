"""Builds a string and its spans from runs of text."""

from collections.abc import Sequence

from unabridged.model import Mark, Span

#: A mark with its value and author.
Style = tuple[Mark, str, str]

BOLD: Style = (Mark.BOLD, "", "")
ITALIC: Style = (Mark.ITALIC, "", "")
STRIKE: Style = (Mark.STRIKE, "", "")
CODE: Style = (Mark.CODE, "", "")
SUPERSCRIPT: Style = (Mark.SUPERSCRIPT, "", "")
SUBSCRIPT: Style = (Mark.SUBSCRIPT, "", "")
HIDDEN: Style = (Mark.HIDDEN, "", "")
GENERATED: Style = (Mark.GENERATED, "", "")
#: The value of a script's span whose text is only moved up or down. The paragraph decides whether that makes a script.
SHIFTED = "shifted"
_RAISED: Style = (Mark.SUPERSCRIPT, SHIFTED, "")
_LOWERED: Style = (Mark.SUBSCRIPT, SHIFTED, "")
#: A lesser shift, in half-points, only aligns the text.
_SCRIPT_SHIFT = 3
#: In characters. The first run of this length, or else the longest, gives a paragraph its appearance.
MAIN_RUN = 40
_MATH = Mark.MATH  # looking up an enum's attribute is slow


def link(target: str) -> Style:
    return (Mark.LINK, target, "")


def shifted(half_points: float) -> tuple[Style, ...]:
    """The style of text that is raised by so much, or lowered."""
    return () if abs(half_points) < _SCRIPT_SHIFT else (_RAISED if half_points > 0 else _LOWERED,)


class TextBuilder:
    """Collects runs of text with their styles. Runs that touch and share a style come out as one span."""

    __slots__ = ("_latest", "_longest", "_pieces", "length", "spans")

    def __init__(self) -> None:
        self.length = self._longest = 0
        self.spans: list[Span] = []
        self._pieces: list[str] = []
        self._latest: dict[Style, int] = {}

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, text: str, styles: Sequence[Style] = ()) -> None:
        if not text:
            return
        start = self.length
        self.length = end = start + len(text)
        self._pieces.append(text)
        for style in styles:
            at = self._latest.get(style)
            if at is not None and self.spans[at].end == start and style[0] is not _MATH:
                self.spans[at] = Span(self.spans[at].start, end, *style)
            else:
                self._latest[style] = len(self.spans)
                self.spans.append(Span(start, end, *style))

    def is_main_run(self, length: int) -> bool:
        """Whether a run of this length gives the text its appearance, in place of any that was asked about before."""
        if length <= self._longest or self._longest >= MAIN_RUN:
            return False
        self._longest = length
        return True

    def point(self, mark: Mark, value: str, author: str = "") -> None:
        """Add an empty span here: a note's reference, or deleted text."""
        here, spans = self.length, self.spans
        if mark is Mark.DELETED and spans and spans[-1] == (here, here, mark, spans[-1].value, author):
            value = spans.pop().value + value
        spans.append(Span(here, here, mark, value, author))
