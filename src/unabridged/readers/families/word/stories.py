"""Helpers for what lies outside the main text: notes, headers and footers, anchored objects, and pending gaps."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import Block, Box, Figure, Gap, Label, Note, Omission, Paragraph, Reason, Role, Text, descend

_WATERMARK = "PowerPlusWaterMarkObject"

CONTINUOUS, EACH_SECTION, EACH_PAGE = range(3)


def as_anchored(blocks: Sequence[Block], locator: str, *, deleted: bool, hidden: bool) -> Sequence[Block]:
    """Marks anchored blocks as deleted or hidden, when the text that anchors them is."""
    if deleted:
        for block in blocks:
            block.role = Role.DELETED
    elif blocks and hidden:
        return [Box(blocks, label="Hidden", role=Role.HIDDEN, locator=locator)]
    return blocks


def word_art(text: str, shape_name: str) -> list[Block]:
    """The block for a WordArt shape, which is labelled as a watermark if its name is the one that Word gives those."""
    label = "Watermark" if shape_name.startswith(_WATERMARK) else "WordArt"
    return [Box([Paragraph(text)], label=label)] if text.strip() else []


def marking_repeats(margins: Iterable[Block]) -> Iterator[Block]:
    """Passes on the boxes of headers and footers, without the empty ones, and with repeats marked as boilerplate."""
    seen: set[Hashable] = set()
    for margin in margins:
        if not isinstance(margin, Box | Note):
            yield margin
        elif content := _fingerprint(margin.blocks):
            key = margin.role, content
            margin.role = Role.BOILERPLATE if key in seen else margin.role
            seen.add(key)
            yield margin


def _fingerprint(blocks: Sequence[Block]) -> tuple[Hashable, ...]:
    """A key for a header or footer that is equal for repeats. It is empty when there is nothing to see."""
    content: list[Hashable] = []
    for block in descend(blocks):
        if isinstance(block, Text):
            content.append((block.text, getattr(block, "label", ""), *(span for span in block.spans if span.value)))
        elif isinstance(block, Figure):
            content.append((block.name, block.alt))
        elif isinstance(block, Gap):
            content.append(block.omission)
        elif isinstance(block, Label):
            content.append(block.text)
    return tuple(content)


class PendingGaps(list[Gap]):
    """The gaps that a reader has met, held until the block that they concern has been emitted."""

    __slots__ = ("_reported",)

    def __init__(self) -> None:
        self._reported: set[Omission] = set()

    def take(self) -> list[Gap]:
        gaps = self[:]
        self.clear()
        return gaps

    def add_once(self, gap: Gap) -> None:
        if gap.omission not in self._reported:
            self._reported.add(gap.omission)
            self.append(gap)

    def degraded(self, subject: str, cause: str) -> None:
        """Reports, once, that some definitions are damaged and the text is read without them."""
        self.add_once(Gap(Omission(subject, Reason.DEGRADED, cause=cause, advice="get an intact copy")))


class NoteFormat(NamedTuple):
    """How footnotes or endnotes are numbered (ECMA-376 Part 1, 17.11)."""

    style: str = "decimal"
    start: int = 1
    restart: int = CONTINUOUS


USUAL_FOOTNOTES, USUAL_ENDNOTES = NoteFormat(), NoteFormat("lowerRoman")


class NoteCounter:
    """Counts the notes of one kind that are numbered automatically."""

    def __init__(self) -> None:
        self._section = self._count = 0

    def next_mark(self, format: NoteFormat, section: int) -> str:
        """Counts a note and returns its mark, which is empty when it depends on where the pages break."""
        if format.restart == EACH_SECTION and section != self._section:
            self._count = 0
        self._section = section
        self._count += 1
        return "" if format.restart == EACH_PAGE else _formatted(format.start + self._count - 1, format.style)


def note_label(number: int, mark: str, is_endnote: bool) -> str:
    """The label of the note whose reference has this number. It names a mark that the number does not imply."""
    if mark in ("", str(number)) or (is_endnote and mark == _formatted(number, USUAL_ENDNOTES.style)):
        return "Endnote" if is_endnote else ""
    return f"{'Endnote' if is_endnote else 'Footnote'} {mark}"


def _formatted(number: int, style: str) -> str:
    if style == "decimal":
        return str(number)
    from unabridged.readers.families.word.numbering import format_number

    return format_number(number, style)
