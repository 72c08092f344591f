"""A text box (ISO 32000-1, 12.5.6.6) over covered text is a correction, and takes that text's place in its line."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from unabridged.layout.geometry import PLAIN, Line
from unabridged.parsers.pdf.annotations import Annotation, Field
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page, turned
from unabridged.readers.pdf.places import Places

#: The share of a letter's width that is left between words.
_SPACE = 0.5
#: A page's further text boxes stay notes.
_MOST_CORRECTIONS = 200


def placed(
    page: Page, items: Sequence[Annotation | Field], covered: Sequence[Line], turn: int
) -> tuple[list[Line], list[Annotation | Field]]:
    """The lines of the corrections, and the other items."""
    places, turns = Places(covered), (turn - page.turns) % 4
    lines: list[Line] = []
    others, left = [], _MOST_CORRECTIONS
    for item in items:
        is_typed = isinstance(item, Annotation) and item.subtype == raw.FPDF_ANNOT_FREETEXT and not item.hidden
        words = item.text.split() if is_typed and left else []
        left -= bool(words)
        runs = list(places.within(turned(item.box, page.width, page.height, turns))) if words else []
        if runs:
            lines += _spread(words, [covered[at].cut(first, stop) for at, first, stop in runs])
        else:
            others.append(item)
    return lines, others


def _spread(words: Sequence[str], old: Sequence[Line]) -> Iterator[Line]:
    """An equal number of the words on each old line, from its one end to the other."""
    each = -(-len(words) // len(old))
    for line, first in zip(old, range(0, len(words), each), strict=False):
        row = words[first : first + each]
        places = list(accumulate((len(word) + _SPACE for word in row), initial=0.0))
        step = (line.right - line.left) / (places[-1] - _SPACE)
        starts = [line.left + step * at for at in places[:-1]]
        ends = [line.left + step * (at - _SPACE) for at in places[1:]]
        yield line.changed(words=row, starts=starts, ends=ends, looks=[PLAIN] * len(row))
