"""Finds the words and rules around a drawn check box, and puts its sign before its label. Distances are in ems."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from unabridged.layout.bidi import has_right_to_left
from unabridged.layout.geometry import Line, PlacedWord, TextStyle, WordIndex, middle_of, side_of
from unabridged.model import Rectangle

#: How far a label lies from its box at most; the space between a sign and its label; and a gap that ends a label.
_REACH, _NARROW_SPACE, _WIDE_GAP = 2.5, 0.12, 0.8
#: The height of the type above and below its baseline, and of the middle of its letters.
_ASCENT, _DESCENT, _MIDDLE = 0.8, 0.1, 0.3
#: In points: how far a rule misses the side of a box that it continues, and how far it then runs on at least.
_SLACK, _RUN_ON = 1.2, 3.0
#: In points: boxes that are twice this far apart are not the cells of one grid.
_SEAM = 0.2
#: In sides of a box: how far the rules of its row and of its column lie from it at most.
_ROW, _COLUMN = 3, 8
#: Only this many lines or rules of one height are looked at.
_CROWD = 200

#: A rule's place across its length, its start and its end.
_Rule = tuple[float, float, float]


class Word(NamedTuple):
    line: Line
    row: int  # the index of its line
    at: int

    @property
    def text(self) -> str:
        return self.line.words[self.at]

    @property
    def style(self) -> TextStyle:
        return self.line.styles[self.at]

    @property
    def start(self) -> float:
        return self.line.starts[self.at]

    @property
    def end(self) -> float:
        return self.line.ends[self.at]

    @property
    def first_letter(self) -> Rectangle:
        baseline, size = self.line.baseline, self.line.size
        return self.start, baseline - _ASCENT * size, min(self.end, self.start + size), baseline + _DESCENT * size


class Sign(NamedTuple):
    """The character that stands for a check box, such as "☑", and the box's place."""

    box: Rectangle
    text: str
    #: The word whose first letter it replaces: the glyph of its box or of its mark.
    glyph: Word | None = None


class Surroundings:
    """Finds the words and rules near a box."""

    def __init__(self, lines: Sequence[Line], rules: Callable[[], Sequence[Rectangle]]) -> None:
        self.lines, self._find_rules = lines, rules

    @cached_property
    def _places(self) -> WordIndex:
        return WordIndex(self.lines)

    @cached_property
    def _rules(self) -> tuple[list[_Rule], list[_Rule]]:
        rules = self._find_rules()
        horizontal = [((top + low) / 2, left, right) for left, top, right, low in rules if right - left > low - top]
        vertical = [((left + right) / 2, top, low) for left, top, right, low in rules if right - left <= low - top]
        return sorted(horizontal), sorted(vertical)

    @cached_property
    def _usual_size(self) -> float:
        return sorted(line.size for line in self.lines)[len(self.lines) // 2]

    def has_horizontal_rule(self, top: float, bottom: float, x: float, length: float = 0) -> bool:
        return _has_rule(self._rules[0], top, bottom, x, length)

    def has_vertical_rule(self, left: float, right: float, y: float) -> bool:
        return _has_rule(self._rules[1], left, right, y, 0)

    def is_cell(self, box: Rectangle) -> bool:
        """Whether the box is a table's cell: two opposite sides run on past one end of it."""
        left, top, right, bottom = box
        horizontal, vertical = self._rules
        pairs = [(horizontal, (top, bottom), left, right), (vertical, (left, right), top, bottom)]
        return any(
            all(_has_rule(rules, side - _SLACK, side + _SLACK, past, 0) for side in sides for past in places)
            for rules, sides, start, end in pairs
            for places in [(start - _SEAM, start - _RUN_ON), (end + _SEAM, end + _RUN_ON)]
        )

    def is_wired(self, box: Rectangle) -> bool:
        """Whether a line leaves the middle of one of its sides, as from a node of a diagram."""
        x, y = middle_of(box)
        if any(self.has_horizontal_rule(y - _SLACK, y + _SLACK, at) for at in (box[0] - _SLACK, box[2] + _SLACK)):
            return True
        return any(self.has_vertical_rule(x - _SLACK, x + _SLACK, at) for at in (box[1] - _SLACK, box[3] + _SLACK))

    def words_starting(self, letters: str) -> Iterator[Word]:
        for row, line in enumerate(self.lines):
            if not line.text.isascii():
                yield from (Word(line, row, at) for at, word in enumerate(line.words) if word[0] in letters)

    def words_over(self, box: Rectangle) -> list[Word]:
        left, top, right, bottom = box
        return [
            Word(line, row, at)
            for row, line in self._lines_between(top, bottom)
            for at in range(bisect_right(line.ends, left), bisect_left(line.starts, right))
        ]

    def neighbours(self, box: Rectangle) -> tuple[Word | None, Word | None]:
        """The nearest word on its left and on its right, however far."""
        (x, y), side = middle_of(box), side_of(box)
        before, after = [], []
        for row, line in self._lines_between(box[1], box[3]):
            last, first = bisect_left(line.starts, box[0] - side / 4) - 1, bisect_left(line.starts, x + side / 4)
            before += [Word(line, row, last)] if last >= 0 else []
            after += [Word(line, row, first)] if first < len(line.words) else []

        def distance(word: Word) -> float:
            return max(x - word.end, word.start - x) + 2 * abs(word.line.baseline - _MIDDLE * word.line.size - y)

        return min(before, key=distance, default=None), min(after, key=distance, default=None)

    def labels(self, box: Rectangle) -> tuple[Word | None, Word | None]:
        """Those of its neighbours that are near, with no rule between."""
        before, after = self.neighbours(box)
        y = middle_of(box)[1]

        def near(word: Word, left: float, right: float) -> Word | None:
            is_parted = self.has_vertical_rule(left + _SLACK, right - _SLACK, y)
            return word if right - left < _REACH * word.line.size and not is_parted else None

        return before and near(before, before.end, box[0]), after and near(after, box[2], after.start)

    def is_labelled(self, box: Rectangle) -> bool:
        return any(word and any(map(str.isalpha, word.text)) for word in self.labels(box))

    def is_in_table(self, box: Rectangle) -> bool:
        """Whether it has words at about its height, and long rules near above and below it."""
        (x, y), side = middle_of(box), side_of(box)
        is_ruled = all(self.has_horizontal_rule(top, top + _ROW * side, x, 2 * side) for top in (y - _ROW * side, y))
        return is_ruled and bool(self._places.between(box[1] - side, box[3] + side))

    def is_in_column(self, box: Rectangle) -> bool:
        """Whether vertical rules stand near on both its sides."""
        y, reach = middle_of(box)[1], _COLUMN * side_of(box)
        return self.has_vertical_rule(box[0] - reach, box[0], y) and self.has_vertical_rule(box[2], box[2] + reach, y)

    def nearest(self, box: Rectangle) -> Word | None:
        """A label, or else the nearer neighbour."""
        before, after = self.labels(box)
        x = middle_of(box)[0]
        others = filter(None, self.neighbours(box))
        return after or before or min(others, key=lambda word: max(x - word.end, word.start - x), default=None)

    def em_beside(self, box: Rectangle) -> float:
        word = self.nearest(box)
        return (word.line.size if word else self._usual_size) or 1

    def _lines_between(self, top: float, bottom: float) -> Iterator[tuple[int, Line]]:
        return ((row, self.lines[row]) for row in self._places.between(top - _SLACK, bottom + _SLACK)[:_CROWD])


def _has_rule(rules: Sequence[_Rule], least: float, most: float, through: float, length: float) -> bool:
    first = bisect_left(rules, (least,))
    near = rules[first : min(bisect_right(rules, (most, inf)), first + _CROWD)]
    return any(start <= through <= end and end - start > length for _, start, end in near)


def placed(signs: Sequence[Sign], around: Surroundings) -> list[Line]:
    """The page's lines, with the signs among them."""
    items: dict[int, dict[object, PlacedWord]] = {}
    alone = []

    def of(row: int) -> dict[object, PlacedWord]:
        if row not in items:
            items[row] = dict(enumerate(around.lines[row].placed_words()))
        return items[row]

    for row in _rows(signs):
        follow = _follow_their_labels(row, around)
        for sign in row:
            left, _, right, _ = sign.box
            # A letter that serves as a mark is the page's own, and counts.
            style = TextStyle(generated=not any(map(str.isalpha, sign.text)))
            if (glyph := sign.glyph) and (old := of(glyph.row).pop(glyph.at, None)) and old.text[1:]:
                of(glyph.row)[glyph.at] = old._replace(text=sign.text + old.text[1:])
                continue
            (before, after), word = around.labels(sign.box), around.nearest(sign.box)
            if label := _first_of_label(before) if follow and before else after:
                # It takes no room, so that the label keeps its column and the lines under it still hang there.
                word, left = label, label.start - _NARROW_SPACE * label.line.size
                right = left
            if word:
                style = style._replace(fixed_width=word.style.fixed_width)
                of(word.row)[sign.box] = PlacedWord(left, right, sign.text, style)
            else:
                size, y = around.em_beside(sign.box), middle_of(sign.box)[1]
                alone.append(
                    Line([sign.text], [left], [right], [style], y - size / 2, y + size / 2, y + _MIDDLE * size, size)
                )
    kept = [(row, line) for row, line in enumerate(around.lines) if row not in items or items[row]]
    return [line.with_words(items[row].values()) if row in items else line for row, line in kept] + alone


def _rows(signs: Sequence[Sign]) -> list[list[Sign]]:
    rows: dict[float, list[Sign]] = defaultdict(list)
    bottom = -inf
    for sign in sorted(signs, key=lambda sign: sign.box[3]):
        if middle_of(sign.box)[1] > bottom:
            bottom = sign.box[3]
        rows[bottom].append(sign)
    return [sorted(row, key=lambda sign: sign.box) for row in rows.values()]


def _follow_their_labels(row: Sequence[Sign], around: Surroundings) -> bool:
    """Whether each box has a label of its own on its left, and the last has none on its right: "Yes ☐ No ☑"."""
    labels = [around.labels(sign.box) for sign in row]
    ends = [-inf, *(sign.box[2] for sign in row)]
    return not labels[-1][1] and all(
        before and before.end > end and before.text[-1] not in ":?" and not has_right_to_left(before.text)
        for (before, _), end in zip(labels, ends, strict=False)
    )


def _first_of_label(last: Word) -> Word:
    line, first = last.line, last.at
    while first and line.gaps[first - 1] < _WIDE_GAP * line.size and line.words[first - 1][-1] not in ":?":
        first -= 1
    return last._replace(at=first)
