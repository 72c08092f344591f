"""Whether the text on the two sides of a gap is read one side after the other, or row by row."""

from collections.abc import Sequence
from itertools import pairwise
from operator import ne

from unabridged.layout import rows
from unabridged.layout.geometry import Line
from unabridged.layout.markers import MARKER, ends_clause
from unabridged.layout.tables import Draft

#: In ems: what is narrower is a strip of bullets or numbers; and what is as wide as that may be prose.
NARROWEST_COLUMN, _NARROWEST_PROSE = 4, 9
#: A line of prose has this many characters, and fills this share of its column.
_PROSE_CHARACTERS, _FULL = 16, 0.7
#: Prose that has a margin beside it is this many ems wide, and has that many lines in mid-sentence.
_WIDE_PROSE, _LEAST_WRAPPED = 24, 2
#: A line that was wrapped fills this share of such a column.
_WRAPPED = 0.85
#: Baselines this many points apart are level.
_LEVEL = 1.0


class Item:
    """A piece of a line, or a table. On a right-to-left page, `left` and `right` are mirrored."""

    __slots__ = ("bottom", "content", "drawn", "left", "right", "top")

    def __init__(self, left: float, top: float, right: float, bottom: float, drawn: int, content: Line | Draft) -> None:
        self.left, self.right = left, right
        self.top, self.bottom = top, bottom
        self.drawn = drawn  # its place in the order of drawing; -1 for a table
        self.content = content


def are_columns(first: Sequence[Item], second: Sequence[Item], em: float) -> bool:
    """If not, they are labels and their values, entries and their pages, or the like."""
    if _has_table(first) or _has_table(second):
        return True
    if _width(second) < NARROWEST_COLUMN * em:
        return False
    one, other = _rows(first), _rows(second)
    if max(len(one), len(other)) < 2:
        return False
    if 2 * sum(line.words[-1].endswith(":") for line in one) > len(one):
        return False
    if _is_prose(one, _width(first), em) and _is_prose(other, _width(second), em):
        return True
    if _is_centred(one, em) and _is_centred(other, em):
        return True
    if count_crossings(first, second) <= max(1, min(len(one), len(other)) // 3):
        return True
    heights = {round(line.baseline / _LEVEL) + step for line in one for step in (-1, 0, 1)}
    level = sum(round(line.baseline / _LEVEL) in heights for line in other)
    return min(len(one), len(other)) > 2 and 3 * level < min(len(one), len(other))


def is_aside(strip: Sequence[Item], body: Sequence[Item], em: float) -> bool:
    """Whether the strip mostly stands beside the middle of sentences, as line numbers and notes in the margin do."""
    if (width := _width(body)) < _WIDE_PROSE * em or _has_table(strip) or _has_table(body):
        return False
    notes = [item.content for item in strip if isinstance(item.content, Line)]
    if any(MARKER.match(f"{note.words[0]} A") or not any(map(str.isalnum, note.words[0])) for note in notes):
        return False
    lines = _rows(body)
    wrapped = {
        round(below.baseline / em)
        for above, below in pairwise(lines)
        if above.right - above.left > _WRAPPED * width and not ends_clause(above.words[-1])
    }
    if lines[0].words[0][0].islower() and len(notes) == 1:
        wrapped.add(round(lines[0].baseline / em))
    beside = sum(round(note.baseline / em) in wrapped for note in notes)
    return 2 * beside >= len(notes) and len(wrapped) >= _LEAST_WRAPPED and _width(strip) < width / 2


def _is_prose(lines: Sequence[Line], width: float, em: float) -> bool:
    least = min(_FULL * width, 2 * _NARROWEST_PROSE * em)
    full = [line for line in lines if line.right - line.left >= least and len(line.text) >= _PROSE_CHARACTERS]
    return width >= _NARROWEST_PROSE * em and len(full) >= max(2, len(lines) / 2)


def _is_centred(lines: Sequence[Line], em: float) -> bool:
    middles = [(line.left + line.right) / 2 for line in lines]
    starts = [line.left for line in lines]
    return len(lines) > 2 and max(middles) - min(middles) < em / 2 and max(starts) - min(starts) > em


def count_crossings(first: Sequence[Item], second: Sequence[Item]) -> int:
    """How often the drawing goes from one side to the other."""
    drawn = [(item.drawn, side) for side, items in enumerate((first, second)) for item in items if item.drawn >= 0]
    sides = [side for _, side in sorted(drawn)]
    return sum(map(ne, sides, sides[1:]))


def _has_table(items: Sequence[Item]) -> bool:
    return -1 in [item.drawn for item in items]


def _rows(items: Sequence[Item]) -> list[Line]:
    return rows.joined([item.content for item in items if isinstance(item.content, Line)])


def _width(items: Sequence[Item]) -> float:
    return max([item.right for item in items]) - min([item.left for item in items])
