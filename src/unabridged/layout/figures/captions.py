"""Gives each caption its figure."""

from collections.abc import Iterable, Sequence

from unabridged.layout.figures.labels import Label
from unabridged.layout.figures.shapes import distance, gaps, holds
from unabridged.model import Block, Rectangle, Role, Text
from unabridged.model.rectangles import union
from unabridged.titles import FIGURE_CAPTION

#: In ems: how far a caption lies from its figure, and its title from its number.
_REACH, _TITLE_REACH = 6, 1.2
#: A title, a unit and a source may take this many lines between the two.
_MOST_BETWEEN = 4
#: What follows a caption's label within this many characters is the rest of its number, as in "Figure 2.1.".
_REST_OF_NUMBER = 4


def matched(boxes: Sequence[Rectangle], captions: Sequence[Label], prose: Sequence[Label]) -> dict[int, Label]:
    """The caption of each box that has one, by its index. A page has its captions under its figures, or over them."""
    sides: tuple[list[tuple[float, int, int]], ...] = [], []
    for number, caption in enumerate(captions):
        for at, box in enumerate(boxes):
            if (gap := _gap(box, caption, prose)) is not None:
                sides[caption.middle[1] < box[1]].append((gap, at, number))
    first, second = sorted(map(sorted, sides), key=_misfit)
    return {at: captions[number] for _, at, number in _nearest([*first, *second])}


def _gap(box: Rectangle, caption: Label, prose: Sequence[Label]) -> float | None:
    """How far a caption is from a box; None if it is out of reach, or text parts the two."""
    line = caption.extent
    across, down = gaps(box, line)
    if max(across, down) > _REACH * caption.size or holds(box, caption.middle):
        return None
    both = union([box, line])
    between = [each for each in prose if [holds(area, each.middle) for area in (both, box, line)] == [1, 0, 0]]
    if down > 0 and (len(between) > _MOST_BETWEEN or any(label.starts_caption for label in between)):
        return None
    return max(down, 0) + (_REACH * caption.size + across if across > 0 else 0)


def _nearest(pairs: Iterable[tuple[float, int, int]]) -> list[tuple[float, int, int]]:
    found: list[tuple[float, int, int]] = []
    for pair in pairs:
        if all(pair[1] != at and pair[2] != number for _, at, number in found):
            found.append(pair)
    return found


def _misfit(pairs: Iterable[tuple[float, int, int]]) -> tuple[int, float]:
    found = _nearest(pairs)
    return -len(found), sum([gap for gap, _, _ in found])


def words_of(caption: Label, blocks: Sequence[Block]) -> str:
    """The text of the block that a caption starts. A number that stands alone has its title in the next."""
    texts = [
        (block.text, block.locator)
        for block in blocks
        if isinstance(block, Text) and block.role is Role.BODY and isinstance(block.locator, tuple)
    ]
    for at, (text, box) in enumerate(texts):
        if holds(box, caption.middle) and (start := text.find(caption.line.words[0])) >= 0:
            words, label = text[start:], FIGURE_CAPTION.match(text, start)
            if label and len(text) - label.end() <= _REST_OF_NUMBER:
                reach = _TITLE_REACH * caption.size
                words += "".join(f" {title}" for title, below in texts[at + 1 : at + 2] if distance(box, below) < reach)
            return " ".join(words.split())
    return caption.text
