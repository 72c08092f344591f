"""Text that a page has but does not show, kept apart from the text that it shows."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from unabridged.layout import prose, rows
from unabridged.layout.geometry import HYPHEN, Line, Pane, union
from unabridged.layout.text import Speller
from unabridged.model import Block, Box, Mark, Paragraph, Role, Span
from unabridged.parsers.pdf.page import Unseen
from unabridged.readers.pdf.glyphs import Decoded

_LABELS = {Unseen.COVERED: "Covered text", Unseen.CLIPPED: "Clipped text", Unseen.OFF_PAGE: "Text off the page"}
#: Stands for a character that is taken out. It is white space, but unlike a space it does not force words apart.
_BLANK = "\x1f"
_WORD = re.compile(f"[^\\s{HYPHEN}]+")
#: In ems: lines that are further apart are two paragraphs.
_PARAGRAPH_STEP = 1.6


def only(decoded: Decoded, unseen: Mapping[int, Unseen], cause: Unseen | None) -> Decoded:
    """The characters that are unseen for this cause, or else those that show. Each keeps its index."""
    characters, is_kept = list(decoded.text), False
    for index, character in enumerate(decoded.text):
        if character in "\r\n":
            continue
        if character not in (" ", HYPHEN):  # these go with the character before
            is_kept = unseen.get(index) is cause
        if not is_kept:
            characters[index] = "\n" if character == HYPHEN else _BLANK
    return parted(decoded._replace(text="".join(characters)), ())


def parted(decoded: Decoded, cuts: Collection[int]) -> Decoded:
    """With its words found afresh. A new one also starts at each of these indexes."""
    text, spans = decoded.text, list[tuple[int, int]]()
    for word in _WORD.finditer(text):
        first, stop = word.span()
        spans += pairwise([first, *(at for at in range(first + 1, stop) if at in cuts), stop])
    return decoded._replace(
        words=[text[first:stop] for first, stop in spans],
        lengths=[stop - first for first, stop in spans],
        firsts=[first for first, _ in spans],
        lasts=[stop - 1 for _, stop in spans],
    )


def blocks(panes: Sequence[Pane], cause: Unseen) -> list[Block]:
    """Hidden text is paragraphs that say so. Text out of view is a box that is set aside."""
    role = Role.HIDDEN if cause is Unseen.HIDDEN else Role.OUT_OF_VIEW
    found: list[Block] = []
    places = []
    for pane in panes:
        speller = Speller(pane.lines)
        for lines in _paragraphs(pane.lines):
            paragraph = prose.paragraph(rows.joined(lines), speller)
            places.append(pane.shown(union([line.box for line in lines])))
            paragraph.role, paragraph.locator = role, places[-1]
            if cause is Unseen.HIDDEN:
                paragraph.spans = [*paragraph.spans, Span(0, len(paragraph.text), Mark.HIDDEN)]
            found.append(paragraph)
    if cause is Unseen.HIDDEN or not found:
        return found
    return [Box(found, label=_LABELS[cause], role=role, locator=union(places))]


def overstrikes(signs: str) -> list[Block]:
    """The signs that strike text out say no more than its marks do, but the census counts an X."""
    role = Role.OUT_OF_VIEW
    return [Box([Paragraph(signs, role=role)], label="Overstrike", role=role)] if "X" in signs else []


def _paragraphs(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """In the order of drawing."""
    cuts = [
        at
        for at, (above, below) in enumerate(pairwise(lines), 1)
        if not -above.size < below.baseline - above.baseline < _PARAGRAPH_STEP * above.size
    ]
    return (lines[first:stop] for first, stop in pairwise([0, *cuts, len(lines)]) if lines)
