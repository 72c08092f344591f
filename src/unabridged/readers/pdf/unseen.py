"""Parts the text that a page has but does not show from the text that it shows, and makes blocks of it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from unabridged.layout import rows
from unabridged.layout.blocks import paragraph_of
from unabridged.layout.geometry import HYPHEN, Line, TextLayer, WordIndex
from unabridged.layout.rows import LEAST_GUTTER, pieces
from unabridged.layout.text import Dehyphenator
from unabridged.model import Block, Box, Mark, Paragraph, Role, Span
from unabridged.model.rectangles import union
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


def without(decoded: Decoded, indexes: Iterable[int]) -> Decoded:
    """The characters but those at these indexes."""
    return only(decoded, dict.fromkeys(indexes, Unseen.COVERED), None)


def parted(decoded: Decoded, cuts: Collection[int]) -> Decoded:
    """The characters with their words found afresh. A new word also starts at each of these indexes."""
    text = decoded.text
    spans = [word.span() for word in _WORD.finditer(text)]
    if cuts:
        edges = ([first, *(at for at in range(first + 1, stop) if at in cuts), stop] for first, stop in spans)
        spans = [span for word in edges for span in pairwise(word)]
    return decoded._replace(
        words=[text[first:stop] for first, stop in spans],
        lengths=[stop - first for first, stop in spans],
        firsts=[first for first, _ in spans],
        lasts=[stop - 1 for _, stop in spans],
    )


def blocks(layers: Sequence[TextLayer], cause: Unseen) -> list[Block]:
    """The blocks for unseen text: paragraphs marked as hidden, or a box that is set aside for text out of view."""
    role = Role.HIDDEN if cause is Unseen.HIDDEN else Role.OUT_OF_VIEW
    found: list[Block] = []
    places = []
    for layer in layers:
        dehyphenator = Dehyphenator(layer.lines)
        for lines in _paragraphs(layer.lines):
            paragraph = paragraph_of(rows.joined(lines), dehyphenator)
            places.append(layer.shown(union([line.box for line in lines])))
            paragraph.role, paragraph.locator = role, places[-1]
            if cause is Unseen.HIDDEN:
                paragraph.spans = [*paragraph.spans, Span(0, len(paragraph.text), Mark.HIDDEN)]
            found.append(paragraph)
    if cause is Unseen.HIDDEN or not found:
        return found
    return [Box(found, label=_LABELS[cause], role=role, locator=union(places))]


def overstrikes(signs: str) -> list[Block]:
    """A box that sets aside the signs typed over struck text. They add nothing, but the census counts an X."""
    role = Role.OUT_OF_VIEW
    return [Box([Paragraph(signs, role=role)], label="Overstrike", role=role)] if "X" in signs else []


def _paragraphs(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    cuts = [
        at
        for at, (above, below) in enumerate(pairwise(lines), 1)
        if not -above.size < below.baseline - above.baseline < _PARAGRAPH_STEP * above.size
    ]
    return (lines[first:stop] for first, stop in pairwise([0, *cuts, len(lines)]) if lines)


#: In ems: a space, and the heights above its baseline between which a word on the same line has its middle.
_SPACE, _LOWEST, _HIGHEST = 0.3, -0.1, 0.7
#: A page with more holes is no running text.
_MOST_HOLES = 500


def close_holes(lines: Sequence[Line], unseen: Sequence[Line]) -> list[Line]:
    """The lines, with words stretched over the holes that unseen words leave, which would pass for gutters."""
    places = WordIndex(lines)
    starts, ends = [list(line.starts) for line in lines], [list(line.ends) for line in lines]
    for _, hole in pieces(unseen)[:_MOST_HOLES]:
        words = sorted(_around(places, hole))
        beside = [not hole.left < (start + end) / 2 < hole.right for start, end, _, _ in words]
        if not any(beside):
            continue
        for ((_, end, at, word), (start, *_)), sides in zip(pairwise(words), pairwise(beside), strict=True):
            if any(sides):
                ends[at][word] = max(end, start - _SPACE * hole.size)
        (start, _, at, word), (_, end, last_at, last) = words[0], words[-1]
        starts[at][word] = min(start, hole.left)
        ends[last_at][last] = max(end, hole.right)
    return [line.changed(starts=starts[at], ends=ends[at]) for at, line in enumerate(lines)]


def _around(places: WordIndex, hole: Line) -> Iterator[tuple[float, float, int, int]]:
    """The words in and beside a hole: the start and end of each, the index of its line, and its own."""
    reach = LEAST_GUTTER * hole.size
    for at in places.between(hole.baseline - _HIGHEST * hole.size, hole.baseline - _LOWEST * hole.size):
        line = places.lines[at]
        for word, (start, end) in enumerate(zip(line.starts, line.ends, strict=True)):
            if start < hole.right + reach and hole.left - reach < end:
                yield start, end, at, word
