"""Phrases: runs of words that no wide gap parts. They are what cells are made of."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from unabridged.layout.geometry import Line, PlacedWord, TextStyle, median
from unabridged.layout.tables import patterns
from unabridged.model import Rectangle
from unabridged.tables import amounts

# Gaps, in ems.
TOUCHING = 0.1  # no space at all
WIDE_GAP = 0.8  # parts any two words
FIXED_WIDTH_GAP = 1.0  # likewise, where one space is 0.6
FIGURE_GAP = 0.42  # parts two figures; the space between thousands is narrower
CLOSE_CELLS = 0.6  # parts an amount from the next cell's words
JUSTIFIED_GAP = 1.6  # the most that a space is stretched
SUFFIX_GAP = 2.6  # the most between a number and the "%" or the unit in the next cell
#: A justified line has at least this many spaces, none wider than the usual one by more than this factor.
JUSTIFIED_SPACES, JUSTIFIED_SPREAD = 4, 1.25
#: In ems: the middle of the letters above the baseline, and how far two middles on one row may differ.
MIDDLE, SAME_ROW = 0.3, 0.45
LEADER_DOTS = 4
#: The mark of a note is smaller than this share of the type before it.
SMALL = 0.8
#: In ems: the most that such a mark is raised, and the width of a currency sign.
RAISED, SIGN_WIDTH = 0.8, 0.5


class Phrase:
    """The words of `source` from `first` to `stop`.

    `numbers` count them through the whole layer. Those past the last word are a leader's dots. An amount is a figure
    that a body holds, unlike a year, a date or the mark of a note.
    """

    __slots__ = (
        "first", "is_amount", "is_figure", "left", "middle", "numbers", "right", "size", "source", "stop", "text",
        "words",
    )  # fmt: skip

    def __init__(self, source: Line, first: int, stop: int, numbers: Sequence[int]) -> None:
        self.source, self.first, self.stop = source, first, stop
        self.numbers = numbers
        if stop - first < len(source.words):
            self.words = source.words[first:stop]
            self.text = text = " ".join(self.words)
        else:
            self.words = source.words
            self.text = text = source.text
        self.is_amount = self.is_figure = False
        if not text[0].isalpha() or (len(text) <= len("n.a.") and "$" not in text):
            is_plain = patterns.is_plain_amount(text) is not None
            self.is_figure = is_plain or patterns.is_figure(text) is not None
            self.is_amount = (is_plain or _is_amount(self)) and not source.styles[first].raised
        elif not text[1].islower() and (found := patterns.lettered_sum(text)):
            self.is_amount = self.is_figure = amounts.is_currency(found[1])
        self.left, self.right = source.starts[first], source.ends[stop - 1]
        self.middle = source.baseline - MIDDLE * source.size
        self.size = source.size or 1.0

    @property
    def line(self) -> Line:
        source = self.source
        return source if len(self.words) == len(source.words) else source.cut(self.first, self.stop)

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def style(self) -> TextStyle:
        return self.source.styles[self.first]

    @property
    def is_bold(self) -> bool:
        return self.style.bold and self.source.styles[self.stop - 1].bold

    @property
    def has_leader(self) -> bool:
        return len(self.numbers) > len(self.words)

    def overlaps(self, other: "Phrase") -> bool:
        """Whether one stands over the other, at least in part."""
        return self.left < other.right and other.left < self.right

    def parted(self, places: Sequence[int]) -> list["Phrase"]:
        """The phrase, cut before the word at each of these indexes."""
        if not places:
            return [self]
        source, first, numbers, last = self.source, self.first, self.numbers, places[-1]
        pieces = [Phrase(source, first + a, first + b, numbers[a:b]) for a, b in pairwise((0, *places))]
        return [*pieces, Phrase(source, first + last, self.stop, numbers[last:])]


PhraseRow = list[Phrase]
by_left, by_middle, is_amount = attrgetter("left"), attrgetter("middle"), attrgetter("is_amount")


def phrases_of(lines: Iterable[Line], *, recognised: bool) -> list[Phrase]:
    """The phrases of some lines, from top to bottom.

    OCR reads some vertical rules as "|", which then parts phrases as a leader does.
    """
    found, count = [], 0
    for line in lines:
        text, length = line.text, len(line.words)
        if " ." in text or " …" in text or (recognised and " |" in text):
            for led in _without_leaders(line, count, recognised):
                found += led.parted(_cuts(led.line))
        else:
            first = 0
            for stop in _cuts(line) if length > 1 else ():
                found.append(Phrase(line, first, stop, range(count + first, count + stop)))
                first = stop
            found.append(Phrase(line, first, length, range(count + first, count + length)))
        count += length
    found.sort(key=by_middle)
    return found


def _cuts(line: Line) -> Sequence[int]:
    """The indexes of the words that start a phrase, but for the first."""
    gaps, words, narrow = line.gaps, line.words, FIGURE_GAP * line.size
    if line.widest_gap <= narrow:
        return ()
    wide = (FIXED_WIDTH_GAP if line.styles[0].fixed_width else WIDE_GAP) * line.size
    if len(gaps) >= JUSTIFIED_SPACES:
        usual = sorted(gaps)[len(gaps) // 2]
        stretched = wide < JUSTIFIED_SPREAD * usual and usual < JUSTIFIED_GAP * line.size
        if stretched and 2 * len([word for word in words if word[0].islower()]) > len(words):
            wide = JUSTIFIED_SPREAD * usual
    return [
        index
        for index, gap in enumerate(gaps, 1)
        if gap > wide or (gap > narrow and not words[index - 1][-1].isalpha() and _ends_cell(line, index, wide))
    ]


def _ends_cell(line: Line, index: int, wide: float) -> bool:
    """Whether the word before `index` is an amount close to the next cell: another amount, or left-set text."""
    before, word = line.words[index - 1 : index + 1]
    is_apart = index > 1 and line.gaps[index - 2] > 2 * wide and line.gaps[index - 1] > CLOSE_CELLS * line.size
    return _two_figures(before, word) or (is_apart and word[0].isupper() and _ends_amount(before))


def _two_figures(first: str, second: str) -> bool:
    return _ends_amount(first) and _ends_amount(second) and second not in patterns.CLOSERS


def _ends_amount(word: str) -> bool:
    return (word[-1].isdigit() or word[-1] in ")%—") and (word in patterns.CLOSERS or bool(patterns.is_figure(word)))


def _without_leaders(line: Line, count: int, recognised: bool) -> Iterator[Phrase]:
    """The line's phrases, each ended by a leader, which is left out. `count` is the number of its first word."""
    first, index = 0, 1
    while index < len(line.words):
        stop = index
        while stop < len(line.words) and not line.words[stop].strip(".…"):
            stop += 1
            if stop < len(line.words) and line.gaps[stop - 1] > WIDE_GAP * line.size:
                break
        dots = "".join(line.words[index:stop]).replace("…", "...")
        if is_rule := recognised and line.words[index] == "|":
            stop += 1
        if index > first and (is_rule or len(dots) >= LEADER_DOTS):
            yield Phrase(line, first, index, range(count + first, count + stop))
            first = stop
        index = max(stop, index + 1)
    if first < len(line.words):
        yield Phrase(line, first, len(line.words), range(count + first, count + len(line.words)))


def _is_amount(phrase: Phrase) -> bool:
    """Whether a phrase that is no plain number is an amount all the same: "(4.2)%", "4.5 years", "$9 or less"."""
    text, words = phrase.text, phrase.words
    if phrase.is_figure:
        return text != "#" and not amounts.is_year(text) and not patterns.is_date_or_scale(text)
    if len(words) > 1 and phrase.source.styles[phrase.stop - 1].raised:
        return phrase.parted([len(words) - 1])[0].is_amount
    if len(words) == 2 and words[1] in patterns.UNITS:
        return patterns.opens_measure(text) is not None
    return text[0] in patterns.CURRENCIES and text[1:2].isdigit() and not amounts.is_units(text)


def within(phrases: Sequence[Phrase], box: Rectangle) -> list[Phrase]:
    """Those of the sorted phrases whose centres lie in the box."""
    left, top, right, bottom = box
    band = phrases[bisect_left(phrases, top, key=by_middle) : bisect_left(phrases, bottom, key=by_middle)]
    return [phrase for phrase in band if left <= (phrase.left + phrase.right) * 0.5 <= right]


def with_marks(phrases: Sequence[Phrase]) -> Sequence[Phrase]:
    """The sorted phrases, with each raised mark that is drawn as a line of its own joined to what it follows."""
    if not phrases:
        return phrases
    small = SMALL * median([phrase.size for phrase in phrases])
    joined: dict[Phrase, Phrase | None] = {}
    for index, mark in enumerate(phrases):
        if mark.size < small and patterns.is_mark(mark.text):
            stop = bisect_left(phrases, mark.middle + RAISED * mark.size / SMALL**2, key=by_middle)
            hosts = (host for host in phrases[index + 1 : stop] if host not in joined and _is_marked(host, mark))
            if host := next(hosts, None):
                raised = mark.line.changed(
                    styles=[style._replace(raised=True, glued=True) for style in mark.line.styles]
                )
                joined[host], joined[mark] = as_one([host, Phrase(raised, 0, len(mark.words), mark.numbers)]), None
    return [kept for phrase in phrases if (kept := joined.get(phrase, phrase))] if joined else phrases


def _is_marked(host: Phrase, mark: Phrase) -> bool:
    return mark.size < SMALL * host.size and -FIGURE_GAP < (mark.left - host.right) / host.size < (
        SUFFIX_GAP if host.is_figure else WIDE_GAP
    )


def rows_of(phrases: Iterable[Phrase]) -> list[PhraseRow]:
    """The sorted phrases, gathered by their height and then set from left to right."""
    rows: list[PhraseRow] = []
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


def is_aside(phrase: Phrase) -> bool:
    """Whether it starts as an addition to what is above it does: in brackets, or in lower case."""
    return phrase.text[0] in "([" or phrase.text[0].islower()


def is_caption(row: PhraseRow) -> bool:
    """Whether a line is a caption, a note or a heading such as "Article 4.   Dues", whose number may be set apart."""
    first = row[0]
    if len(row) == 2 and first.is_bold and row[1].is_bold and patterns.is_section_number(first.text):
        return not row[1].is_figure and not patterns.is_section_number(row[1].text)
    return len(row) <= 2 and patterns.opens_label(first.text) is not None


def distance(above: PhraseRow, below: PhraseRow) -> float:
    """From the middle of one row to that of the next, in ems."""
    upper, lower = above[0], below[0]
    return (lower.middle - upper.middle) / (upper.size if upper.size > lower.size else lower.size)


def joined_close(row: PhraseRow) -> PhraseRow:
    """Joins what was only drawn apart, and signs to what they belong to: "$" and "12", a bullet and its item."""
    if len(row) == 1:
        return row
    row = _signs_apart(row)
    if not any(map(_belong_together, row, row[1:])):
        return row
    starts = [at for at in range(1, len(row)) if not _belong_together(row[at - 1], row[at])]
    return [as_one(row[start:stop]) for start, stop in pairwise([0, *starts, len(row)])]


def _signs_apart(row: PhraseRow) -> PhraseRow:
    """Cuts off each currency sign or leader's amount that lies so close to the cell before that it seems its end."""
    if not patterns.has_sign_or_leader("\n".join([phrase.text for phrase in row])):
        return row
    if row[-1].text[-1] in patterns.CURRENCIES:  # signs follow their amounts here
        return row
    found = []
    for phrase in row:
        if patterns.has_sign_or_leader(phrase.text):
            is_last = phrase is row[-1]
            split = _sign_as_word(phrase) if patterns.ends_with_sign(phrase.text) and not is_last else phrase
            found += split.parted([at for at in range(1, len(split.words)) if _opens_amount(split, at, is_last)])
        else:
            found.append(phrase)
    return found


def _sign_as_word(phrase: Phrase) -> Phrase:
    """The phrase, with the currency sign that ends its last word as a word of its own."""
    *placed, (start, end, text, style) = phrase.line.placed_words()
    middle = end - SIGN_WIDTH * phrase.size
    placed += [
        PlacedWord(start, middle - TOUCHING * phrase.size, text[:-1], style),
        PlacedWord(middle, end, text[-1], style),
    ]
    numbers = [*phrase.numbers[: len(phrase.words)], *phrase.numbers[len(phrase.words) - 1 :]]
    return Phrase(phrase.source.with_words(placed), 0, len(placed), numbers)


def _opens_amount(phrase: Phrase, at: int, is_last: bool) -> bool:
    before, word = phrase.words[at - 1 : at + 1]
    if before.endswith(patterns.LEADER_END):
        return word in patterns.CURRENCIES or patterns.is_figure(word) is not None
    if word[0] not in patterns.LEADING_SIGNS:
        return False
    return (phrase.is_figure and _ends_amount(before)) or (
        len(word) == 1 and at == len(phrase.words) - 1 and not is_last
    )


def _belong_together(before: Phrase, after: Phrase) -> bool:
    gap = (after.left - before.right) / (before.size if before.size > after.size else after.size)
    if before.text in patterns.OPENERS:
        if before.text in patterns.CURRENCIES:
            return after.is_figure or gap < WIDE_GAP or after.text[0].isdigit()
        return gap < WIDE_GAP or after.words[0] not in patterns.BULLETS
    if gap > SUFFIX_GAP:
        return False
    if after.text in patterns.CLOSERS or after.text in patterns.UNITS:
        return gap < WIDE_GAP or (before.is_amount and before.text[-1] != "%")
    if gap < JUSTIFIED_GAP and _is_note_mark(after, before):
        return True
    if gap >= WIDE_GAP or before.has_leader or before.text.endswith(patterns.LEADER_END):
        return False
    if after.text[0] in patterns.LEADING_SIGNS and (before.is_figure or len(after.text) == 1):
        return False
    if gap > CLOSE_CELLS and before.is_figure and before.source is after.source:
        return False
    return gap <= FIGURE_GAP or not _two_figures(before.words[-1], after.words[0])


def _is_note_mark(phrase: Phrase, before: Phrase) -> bool:
    is_small = phrase.style.raised or phrase.size < SMALL * before.size
    return (is_small or (before.is_figure and phrase.text[1:2].isalpha())) and amounts.is_note_mark(phrase.text)


def as_one(row: PhraseRow) -> Phrase:
    if len(row) == 1:
        return row[0]
    words: list[str] = []
    starts: list[float] = []
    ends: list[float] = []
    styles: list[TextStyle] = []
    numbers: list[int] = []
    dots: list[int] = []
    main = row[0].source
    for phrase in row:
        source, part = phrase.source, slice(phrase.first, phrase.stop)
        styles += source.styles[part]
        if ends and phrase.text[0] in ":;,." and abs(phrase.left - ends[-1]) < TOUCHING * phrase.size:
            styles[len(words)] = phrase.style._replace(glued=True)
        words += phrase.words
        starts += source.starts[part]
        ends += source.ends[part]
        numbers += phrase.numbers[: len(phrase.words)]
        dots += phrase.numbers[len(phrase.words) :]
        if source.size > main.size:
            main = source
    return Phrase(main.changed(words=words, starts=starts, ends=ends, styles=styles), 0, len(words), numbers + dots)
