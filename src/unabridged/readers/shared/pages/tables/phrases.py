"""Phrases: runs of words that no wide gap parts. They are what cells are made of."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import attrgetter, sub

from unabridged.model import Rectangle
from unabridged.readers.shared.pages.geometry import Line
from unabridged.readers.shared.pages.tables import signs

# Gaps, in ems.
WIDE_GAP = 0.8  # parts any two words
FIXED_WIDTH_GAP = 1.0  # likewise, where one space is 0.6
FIGURE_GAP = 0.42  # parts two figures; the space between thousands is narrower
JUSTIFIED_GAP = 1.6  # the most that a space is stretched
#: A justified line has at least this many spaces, none wider than the usual one by more than this factor.
JUSTIFIED_SPACES, JUSTIFIED_SPREAD = 4, 1.25
#: In ems: the middle of the letters above the baseline, and how far two middles on one row may differ.
MIDDLE, SAME_ROW = 0.3, 0.45
LEADER_DOTS = 4
_MAY_LEAD = re.compile(" [.…|]")


class Phrase:
    """`numbers` count its words through the whole pane. Those past the last word are a leader's dots."""

    __slots__ = ("left", "line", "middle", "numbers", "right", "size", "text")

    def __init__(self, line: Line, numbers: Sequence[int]) -> None:
        self.line, self.numbers, self.size = line, numbers, line.size or 1.0
        self.left, self.right = line.starts[0], line.ends[-1]
        self.middle = line.baseline - MIDDLE * line.size
        self.text = " ".join(line.words)

    @property
    def is_figure(self) -> bool:
        return self.text.isdecimal() or signs.is_figure(self.text) is not None

    @property
    def has_leader(self) -> bool:
        return len(self.numbers) > len(self.line.words)

    def parted(self, places: Sequence[int]) -> list["Phrase"]:
        """Cut before each of these words."""
        if not places:
            return [self]
        line, numbers = self.line, self.numbers
        return [Phrase(line.cut(a, b), numbers[a:b]) for a, b in pairwise((0, *places, len(numbers)))]


Row = list[Phrase]
by_left, by_middle = attrgetter("left"), attrgetter("middle")


def phrases_of(lines: Iterable[Line], *, recognised: bool) -> list[Phrase]:
    """Sorted from top to bottom. OCR reads some upright rules as "|", which then parts phrases as a leader does."""
    found, count = [], 0
    for line in lines:
        whole = Phrase(line, range(count, count := count + len(line.words)))
        if len(line.words) == 1:
            found.append(whole)
        elif _MAY_LEAD.search(whole.text):
            for led in _without_leaders(whole, recognised):
                found += led.parted(_gaps(led.line))
        else:
            found += whole.parted(_gaps(line))
    found.sort(key=by_middle)
    return found


def _gaps(line: Line) -> list[int]:
    gaps = list(map(sub, line.starts[1:], line.ends))
    narrow, words = FIGURE_GAP * line.size, line.words
    if not gaps or max(gaps) <= narrow:
        return []
    wide = (FIXED_WIDTH_GAP if line.looks[0].fixed_width else WIDE_GAP) * line.size
    if len(gaps) >= JUSTIFIED_SPACES:
        usual = sorted(gaps)[len(gaps) // 2]
        stretched = wide < JUSTIFIED_SPREAD * usual and usual < JUSTIFIED_GAP * line.size
        if stretched and 2 * sum(word[0].islower() for word in words) > len(words):
            wide = JUSTIFIED_SPREAD * usual
    return [
        index
        for index, gap in enumerate(gaps, 1)
        if gap > wide or (gap > narrow and _two_figures(words[index - 1], words[index]))
    ]


def _two_figures(first: str, second: str) -> bool:
    return first[-1].isdigit() and second[-1].isdigit() and bool(signs.is_figure(first) and signs.is_figure(second))


def _without_leaders(phrase: Phrase, recognised: bool) -> Iterator[Phrase]:
    """A leader ends a phrase, and is no part of its text."""
    line, first, index = phrase.line, 0, 1
    while index < len(line.words):
        stop = index
        while stop < len(line.words) and not line.words[stop].strip(".…"):
            stop += 1
            if stop < len(line.words) and line.starts[stop] - line.ends[stop - 1] > WIDE_GAP * line.size:
                break
        dots = "".join(line.words[index:stop]).replace("…", "...")
        if is_rule := recognised and line.words[index] == "|":
            stop += 1
        if index > first and (is_rule or len(dots) >= LEADER_DOTS):
            yield Phrase(line.cut(first, index), phrase.numbers[first:stop])
            first = stop
        index = max(stop, index + 1)
    if first < len(line.words):
        yield Phrase(line.cut(first, len(line.words)), phrase.numbers[first:])


def within(phrases: Sequence[Phrase], box: Rectangle) -> list[Phrase]:
    """Those of the sorted phrases whose centres lie in the box."""
    left, top, right, bottom = box
    level = phrases[bisect_left(phrases, top, key=by_middle) : bisect_left(phrases, bottom, key=by_middle)]
    return [phrase for phrase in level if 2 * left <= phrase.left + phrase.right <= 2 * right]


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    """The sorted phrases, gathered by their height and then set from left to right."""
    rows: list[Row] = []
    middle = size = float("-inf")
    for phrase in phrases:
        if phrase.middle - middle > SAME_ROW * (phrase.size if phrase.size > size else size):
            rows.append([phrase])
            middle, size = phrase.middle, phrase.size
        else:
            rows[-1].append(phrase)
    for row in rows:
        if len(row) > 1:
            row.sort(key=by_left)
    return rows


def welded(row: Row) -> Row:
    """Joins what was only drawn apart, and signs to what they belong to: "$" and "12", a bullet and its item."""
    if len(row) == 1 or not any(joints := list(map(_belong_together, row, row[1:]))):
        return row
    groups = [[row[0]]]
    for phrase, joins in zip(row[1:], joints, strict=True):
        if joins:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return list(map(as_one, groups))


def _belong_together(before: Phrase, after: Phrase) -> bool:
    gap = (after.left - before.right) / (before.size if before.size > after.size else after.size)
    last, first = before.line.words[-1], after.line.words[0]
    if gap < WIDE_GAP and not before.has_leader:
        return gap <= FIGURE_GAP or not _two_figures(last, first)
    if before.text in signs.CURRENCIES or before.text in signs.BULLETS:
        return after.is_figure if last in signs.CURRENCIES else first not in signs.BULLETS
    return after.text in signs.CLOSERS and gap < JUSTIFIED_GAP and last[-1].isdigit()


def as_one(row: Row) -> Phrase:
    if len(row) == 1:
        return row[0]
    lines = [phrase.line for phrase in row]
    main = max(lines, key=attrgetter("size"))
    line = main._replace(
        words=[word for line in lines for word in line.words],
        starts=[start for line in lines for start in line.starts],
        ends=[end for line in lines for end in line.ends],
        looks=[look for line in lines for look in line.looks],
    )
    words = (phrase.numbers[: len(phrase.line.words)] for phrase in row)
    dots = (phrase.numbers[len(phrase.line.words) :] for phrase in row)
    return Phrase(line, list(chain(*words, *dots)))
