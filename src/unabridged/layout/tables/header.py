"""Makes the cells of a header that has no vertical rules: which lines are one heading, and which columns it spans.

Headings are placed from the bottom up. The evidence, firmest first: the rule under a heading, the heading that it
wraps into, headings below that repeat in groups, and the columns that it is centred on.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import inf
from operator import attrgetter

from unabridged.layout.geometry import Rule
from unabridged.layout.tables.candidate import Slot
from unabridged.layout.tables.grid import Columns
from unabridged.layout.tables.phrases import Phrase, PhraseRow, by_middle
from unabridged.layout.tables.rules import between
from unabridged.tables import amounts

#: In points: pieces of an underline this close are one. Those that close may be, or may underline two columns.
TOUCHING, HOLE = 1.6, 3.2
# In ems.
UNDERLINE_REACH = 1.7  # from the middle of a heading down to its rule
WRAPPED = 1.6  # between the middles of two lines of one heading
ALIGNED = 0.6  # between the edges or the centres of such lines
LINED_UP = 0.4  # likewise, where nothing else parts two headings
CENTRED = 1.2  # between the centre of a heading and that of its columns
#: In ems: the width that is assumed for a table's only column of amounts.
LONE_COLUMN = 10.0
#: Headings that touch each fill this share of their rules.
FILLS_RULE = 0.7
#: No heading is tried over more columns than this.
WIDEST_GROUP = 24
#: So many columns may come before groups that repeat.
MOST_UNGROUPED = 2

_Stretch = tuple[float, float]


def underlines(pieces: Iterable[Rule], widest_hole: float) -> list[Rule]:
    """The sorted pieces of strokes, joined across holes of up to so many points."""
    found: list[Rule] = []
    tracks: list[list[Rule]] = []
    for piece in pieces:
        if not tracks or piece.at - tracks[-1][0].at > TOUCHING:
            tracks.append([])
        tracks[-1].append(piece)
    for track in tracks:
        at, end = track[0].at, -inf
        for piece in sorted(track, key=attrgetter("start")):
            start = found.pop().start if piece.start <= end + widest_hole else piece.start
            end = max(end, piece.end)
            found.append(Rule(at, start, end))
    return found


def rule_under(phrase: Phrase, rules: Sequence[Rule], bottom: float = inf) -> Rule | None:
    """The nearest rule under a phrase, and above `bottom`."""
    near = between(rules, phrase.middle, min(bottom, phrase.middle + UNDERLINE_REACH * phrase.size))
    return next((rule for rule in near if rule.start < phrase.centre < rule.end), None) if near else None


def header_slots(rows: Sequence[PhraseRow], columns: Columns, right: float, rules: Sequence[Rule]) -> list[Slot]:
    """The cells of a header's lines, over columns that end at `right`. The first column holds the rows' labels."""
    header = _Header(columns, right, rules)
    stub: list[Phrase] = []
    lines = []
    for row in rows:
        stub += (labels := list(filter(header.is_in_stub, row)))
        if line := [piece for phrase in row if phrase not in labels for piece in header.parted(phrase, rows)]:
            lines.append(line)
    for line in [line for line in lines if len(lines) > 1 and header.is_units_of_all(line, lines)]:
        lines.remove(line)
        stub += line
    for line in reversed(lines):
        header.place(line, lines)
    slots = header.slots()
    if stub:
        slots.append(Slot(max((slot.row for slot in slots), default=0), 0, sorted(stub, key=by_middle)))
    return sorted(slots, key=attrgetter("row", "column"))


def headings_start(columns: Columns, right: float, size: float) -> float:
    """How far left the headings of the second column may start: right-set amounts fill only a part of their cells."""
    labels_end, first_start = columns.gutters[0]
    ends = [*columns.starts[1:3], right]
    width = ends[1] - ends[0] if len(ends) > 1 else LONE_COLUMN * size
    return max(labels_end, min(first_start, ends[0] - width))


class _Header:
    """The headings that are placed so far."""

    def __init__(self, columns: Columns, right: float, rules: Sequence[Rule]) -> None:
        self._columns, self._right = columns, right
        self._rules, self._short_rules = underlines(rules, HOLE), underlines(rules, TOUCHING)
        #: By column: what its amounts cover.
        self._filled: dict[int, _Stretch] = dict(
            enumerate(zip(columns.ends, [*columns.starts[1:], right], strict=True), 1)
        )
        self._headings: list[Slot] = []
        self._topmost: dict[int, Slot] = {}

    def is_in_stub(self, phrase: Phrase) -> bool:
        labels_end, amounts_start = self._columns.gutters[0]
        if phrase.left < labels_end and phrase.right < amounts_start:
            return True
        return phrase.centre < headings_start(self._columns, self._right, phrase.size)

    def parted(self, phrase: Phrase, rows: Sequence[PhraseRow]) -> list[Phrase]:
        """The phrase, cut where neighbouring headings are set so close that only their rules or columns part them."""
        if len(phrase.words) == 1 or len(set(self._columns.reach(phrase.left, phrase.right))) == 1:
            return [phrase]
        level = between(self._short_rules, phrase.middle, phrase.middle + UNDERLINE_REACH * phrase.size)
        under = [r for r in level if r.at == level[0].at and r.start < phrase.right and r.end > phrase.left]
        starts, ends = phrase.source.starts, phrase.source.ends
        cuts = [
            word - phrase.first
            for before, after in pairwise(under)
            for word in range(phrase.first + 1, phrase.stop)
            if ends[word - 1] <= before.end + TOUCHING and starts[word] >= after.start - TOUCHING
        ]
        if cuts and len(cuts) == len(under) - 1:
            pieces = phrase.parted(sorted(set(cuts)))
            is_filled = all(
                p.right - p.left > FILLS_RULE * (r.end - r.start) for p, r in zip(pieces, under, strict=False)
            )
            if is_filled:
                return pieces
        rule = rule_under(phrase, self._rules)
        if rule and any(other.middle > rule.at for other in rows[-1]):  # it heads a group
            return self._columns.parted([phrase]) if rule.start < self._columns.starts[0] else [phrase]
        return [part for piece in self._columns.parted([phrase]) for part in self._by_edges(piece, rows)]

    def _by_edges(self, phrase: Phrase, rows: Sequence[PhraseRow]) -> list[Phrase]:
        """The phrase as a piece for each column that it touches, if each then lines up with its own column."""
        first, last = self._touched(phrase)
        if first == last or len(phrase.words) <= last - first:
            return [phrase]
        starts, ends = (edges[phrase.first : phrase.stop] for edges in (phrase.source.starts, phrase.source.ends))
        lower = [other for row in rows for other in row if other.middle > phrase.middle and other.overlaps(phrase)]
        others = [
            other
            for row in rows
            for other in row
            if abs(other.middle - phrase.middle) < WRAPPED * phrase.size and other is not phrase
        ]

        def lines_up(start: int, stop: int, column: int) -> bool:
            left, right = starts[start], ends[stop - 1]
            offsets = [(left + right) / 2 - other.centre for other in others] + [
                right - other.right for other in others
            ]
            if not any(other.left < right and left < other.right for other in lower):
                offsets.append(right - self._filled[column][1])
            is_over = left < self._filled[column][1] and right > self._filled[column][0]
            return is_over and min(map(abs, offsets), default=inf) < LINED_UP * phrase.size

        cuts = [0]
        for column in range(first, last):
            stop = next(
                (
                    at
                    for at in range(cuts[-1] + 1, len(starts))
                    if lines_up(cuts[-1], at, column) and starts[at] > self._filled[column][1] - phrase.size
                ),
                None,
            )
            if stop is None:
                return [phrase]
            cuts.append(stop)
        pieces = phrase.parted(cuts[1:])
        is_alike = not lower or len({piece.text[0].isupper() for piece in pieces}) == 1
        return pieces if lines_up(cuts[-1], len(starts), last) and is_alike else [phrase]

    def is_units_of_all(self, line: PhraseRow, lines: Sequence[PhraseRow]) -> bool:
        """Whether a line gives the units of the whole table, and not of the column that it happens to stand over."""
        phrase = line[0]
        if len(line) > 1 or amounts.is_period(phrase.text):
            return False
        if not amounts.is_units(phrase.text):  # "(unaudited)" under all the headings
            is_wrapped = any(is_aligned(phrase, other) for other in lines[-2])
            return line is lines[-1] and phrase.text[0] == "(" and not is_wrapped
        first, last = self._touched(phrase)
        return first < last or len(self._filled) == 1 or self._off_centre(phrase, 1, len(self._filled)) < 2 * CENTRED

    def place(self, line: PhraseRow, lines: Sequence[PhraseRow]) -> None:
        touched = list(map(self._touched, line))
        uppers = [phrase for phrase, span in zip(line, touched, strict=True) if self._below(*span)] or line
        groups = dict(zip(uppers, self._repeating_groups(uppers), strict=False))
        low = 1
        for index, phrase in enumerate(line):
            first, last = touched[index]
            high = touched[index + 1][0] - 1 if index + 1 < len(line) else len(self._filled)
            free = min(low, max(high, first), last), max(high, first)
            first, last = max(first, free[0]), min(last, free[1])
            span = (
                self._over_rule(rule_under(phrase, self._rules), phrase, line, lines)
                or groups.get(phrase)
                or self._over_rule(rule_under(phrase, self._short_rules), phrase, line, lines)
            )
            first, last = span or self._by_alignment(phrase, (first, last), free)
            self._add(phrase, first, last)
            low = last + 1

    def slots(self) -> list[Slot]:
        """The headings, each in a row above all that it spans."""
        depth = max((heading.row for heading in self._headings), default=0)
        for heading in self._headings:
            heading.row = depth - heading.row
        return self._headings

    def _add(self, phrase: Phrase, first: int, last: int) -> None:
        below = self._below(first, last)
        if len(below) == 1 and (below[0].column, _last_column(below[0])) == (first, last):
            top = below[0].phrases[0]
            if not rule_under(phrase, self._rules, top.middle):
                below[0].phrases.insert(len([p for p in below[0].phrases if p.middle == phrase.middle]), phrase)
                return
        height = max((lower.row + 1 for lower in below), default=0)
        self._headings.append(heading := Slot(height, first, [phrase], last - first + 1))
        self._topmost.update(dict.fromkeys(range(first, last + 1), heading))

    def _below(self, first: int, last: int) -> list[Slot]:
        return [*dict.fromkeys(self._topmost[column] for column in range(first, last + 1) if column in self._topmost)]

    def _extent(self, column: int) -> _Stretch:
        """What a column's amounts and its own heading cover."""
        left, right = self._filled[column]
        heading = self._topmost.get(column)
        own = heading.phrases if heading and heading.column_span == 1 else []
        return min([left, *[phrase.left for phrase in own]]), max([right, *[phrase.right for phrase in own]])

    def _touched(self, phrase: Phrase) -> tuple[int, int]:
        """The first and last column that a phrase stands over; the nearest if there is none."""
        shared = {}
        first, last = self._columns.reach(phrase.left, phrase.right)
        for column in range(max(first - 1, 1), min(last + 1, len(self._filled)) + 1):
            left, right = self._filled[column]
            shared[column] = min(right, phrase.right) - max(left, phrase.left)
        over = [column for column, width in shared.items() if width > ALIGNED * phrase.size]
        nearest = max(shared, key=shared.__getitem__)
        if not over and shared[nearest] < 0 and nearest + 1 in shared and self._filled[nearest][1] < phrase.left:
            nearest += 1  # amounts keep to the right of their cells
        return (over[0], over[-1]) if over else (nearest, nearest)

    def _over_rule(
        self, rule: Rule | None, phrase: Phrase, line: PhraseRow, lines: Sequence[PhraseRow]
    ) -> tuple[int, int] | None:
        """The columns over which the rule under a heading runs, if that rule is the heading's alone."""
        if not rule or rule.start < self._columns.starts[0] - 2 * phrase.size:
            return None
        near = [
            other
            for row in lines
            for other in row
            if other is not phrase and rule.start < other.centre < rule.end and other.middle < rule.at
        ]
        if any(other in line or other.middle > phrase.middle for other in near):
            return None
        if rule.end - rule.start < phrase.right - phrase.left + ALIGNED * phrase.size:
            return None  # only the words are underlined
        over = [column for column, (left, right) in self._filled.items() if rule.start < (left + right) / 2 < rule.end]
        if not over or (len(over) > 1 and not self._below(over[0], over[-1]) and self._wraps_beside(phrase, near)):
            return None
        return over[0], over[-1]

    def _wraps_beside(self, phrase: Phrase, near: Sequence[Phrase]) -> bool:
        """Whether other headings, which end higher, share the rule under this one."""
        return any(not phrase.overlaps(p) and not rule_under(p, self._rules, phrase.middle) for p in near)

    def _repeating_groups(self, line: PhraseRow) -> list[tuple[int, int]]:
        """A group of columns for each phrase, where the headings below repeat as often as the line has phrases."""
        if len(line) < 2 or len(line) > WIDEST_GROUP:
            return []
        below = self._below(1, len(self._filled))
        if not below:
            return self._even_groups(line)
        texts = [heading.text for heading in below]
        is_same = len({phrase.text for phrase in line}) == 1
        if is_same and all(self._is_wrapped(phrase, self._topmost.get(self._touched(phrase)[0])) for phrase in line):
            return []
        for start in range(min(len(below), MOST_UNGROUPED + 1)):
            for length in range(2, (len(below) - start) // len(line) + 1):
                group, stop = texts[start : start + length], start + length * len(line)
                if len(set(group)) < length or texts[start:stop] != group * len(line):
                    continue
                spans = [(below[at].column, _last_column(below[at + length - 1])) for at in range(start, stop, length)]
                pairs = zip(map(self._touched, line), spans, strict=True)
                if all(first <= touched[1] and touched[0] <= last for touched, (first, last) in pairs):
                    return spans
        return []

    def _even_groups(self, line: PhraseRow) -> list[tuple[int, int]]:
        """An equal share of the columns for each period in the lowest line, as an amount and its per cent have."""
        length, rest = divmod(len(self._filled), len(line))
        if rest or length < 2 or not all(amounts.is_period(phrase.text) for phrase in line):
            return []
        spans = [(first, first + length - 1) for first in range(1, len(self._filled), length)]
        is_centred = all(self._off_centre(p, *span) < 2 * CENTRED for p, span in zip(line, spans, strict=True))
        return spans if is_centred else []

    def _is_wrapped(self, phrase: Phrase, lower: Slot | None) -> bool:
        """Whether a phrase is an upper line of the heading below it."""
        if lower is None:
            return False
        top = lower.phrases[0]
        if top.middle - phrase.middle > WRAPPED * phrase.size or rule_under(phrase, self._rules, top.middle):
            return False
        first, last = self._touched(phrase)
        if first < lower.column or last > _last_column(lower):
            return False
        if not is_aligned(phrase, top):
            return False
        is_year_over_words = (
            amounts.is_year(phrase.text) and not amounts.is_period(lower.text) and top.text[0].isupper()
        )
        return lower.column_span > 1 or not (is_year_over_words or amounts.is_year(lower.text))

    def _by_alignment(self, phrase: Phrase, touched: tuple[int, int], free: tuple[int, int]) -> tuple[int, int]:
        """The columns of a heading without a rule of its own, among the `free` ones that its neighbours leave."""
        first, last = touched
        lower = self._topmost.get(first)
        if lower and lower.column_span > 1 and (first == last or lower is self._topmost.get(last)):
            if self._is_wrapped(phrase, lower):
                return lower.column, _last_column(lower)
        elif self._is_wrapped(phrase, lower):
            return touched
        if not self._below(max(first - 1, free[0]), min(last + 1, free[1])) or (
            not lower and first == last and self._is_over(phrase, first)
        ):
            return touched
        is_over_period = lower is not None and amounts.is_period(lower.text) and amounts.is_period(phrase.text)
        if is_over_period:
            free = self._like_periods(touched, free)
        errors = {span: self._off_centre(phrase, *span) for span in self._spans(touched, free)}
        if centred := [span for span, error in errors.items() if error < CENTRED]:
            widest = max(centred, key=lambda span: (span[1] - span[0], -errors[span]))
            if widest[0] < widest[1]:
                return widest
        if is_over_period or (amounts.is_period(phrase.text) and rule_under(phrase, self._rules)):
            return free
        best = min(errors, key=errors.__getitem__, default=touched)
        return best if errors.get(best, inf) < 2 * CENTRED else touched

    def _is_over(self, phrase: Phrase, column: int) -> bool:
        left, right = self._filled[column]
        return phrase.left < right and phrase.right > left

    def _like_periods(self, touched: tuple[int, int], free: tuple[int, int]) -> tuple[int, int]:
        """The columns of different periods around those that a heading touches, as "Year ended" heads all years."""
        first, last = touched

        def is_another(column: int) -> bool:
            heading = self._topmost.get(column)
            known = [lower.text for lower in self._below(first, last)]
            if heading is None or heading.text in known or not amounts.is_period(heading.text):
                return False
            return amounts.is_year(heading.text) == amounts.is_year(known[0])

        while first > free[0] and is_another(first - 1):
            first -= 1
        while last < free[1] and is_another(last + 1):
            last += 1
        return first, last

    def _spans(self, touched: tuple[int, int], free: tuple[int, int]) -> Iterator[tuple[int, int]]:
        """The runs of free columns that hold the touched ones, have headings at both ends, and cut no group."""
        reach = WIDEST_GROUP // 2
        top = self._topmost
        firsts = [c for c in range(max(free[0], touched[0] - reach), touched[0] + 1) if c in top and top[c].column == c]
        lasts = [
            c for c in range(touched[1], min(free[1], touched[1] + reach) + 1) if c in top and _last_column(top[c]) == c
        ]
        return ((first, last) for first in firsts for last in lasts)

    def _off_centre(self, phrase: Phrase, first: int, last: int) -> float:
        """In ems: how far a phrase is from the centre of some columns, by their text or by their likely cells."""
        left, right = self._extent(first)[0], self._extent(last)[1]
        cell = self._filled[first - 1][1] if first > 1 else headings_start(self._columns, self._right, phrase.size)
        low, high = (min(cell, left) + right) / 2, (left + right) / 2
        return max(low - phrase.centre, phrase.centre - high, 0) / phrase.size


def _last_column(slot: Slot) -> int:
    return slot.column + slot.column_span - 1


def is_aligned(one: Phrase, other: Phrase) -> bool:
    offsets = one.centre - other.centre, one.left - other.left, one.right - other.right
    return min(map(abs, offsets)) <= ALIGNED * one.size
