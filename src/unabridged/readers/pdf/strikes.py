"""Finds text that is struck out: by a line, by signs typed over it, or by an annotation (ISO 32000-1, 12.5.6.10)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.layout.geometry import Line
from unabridged.model import Rectangle
from unabridged.model.rectangles import intersection, union
from unabridged.parsers.pdf import boxes, shapes
from unabridged.parsers.pdf.boxes import Bounds
from unabridged.parsers.pdf.library import Handle, raw
from unabridged.parsers.pdf.page import Page
from unabridged.readers.pdf.rules import DOT, Bar
from unabridged.readers.pdf.words import Orientation, Words

#: In ems above the baseline: where a strike lies. An underline is lower, and the bar over a root is higher.
_LOWEST, _HIGHEST = 0.12, 0.52
#: In ems: how far a strike runs on past its text, and how thick it is with the margin that pdfium leaves around it.
_OVERHANG, _THICKEST = 1.0, 0.45
#: In ems: the height of a slanted or freehand strike, at most.
_TALLEST = 1.6
#: A line that runs on further is a strike if text lies along this share of it.
_ALONG_TEXT = 0.6
#: So is one across a table's row: it crosses this many words, and runs on by that share of its length at most.
_ROW_WORDS, _ROW_OVERHANG = 3, 0.25
#: The two strokes of an X share this much of their boxes. The passage under it fills that much, with so many words.
_SAME_BOX, _FILLED, _PASSAGE_WORDS = 0.7, 0.3, 5
#: In points: pieces of one line differ this much in height, and lie this far apart.
_SAME_HEIGHT, _DASH_GAP = 0.3, 4
#: A character is struck when the line runs through this share of its width.
_THROUGH = 0.6
#: Past this many words for each on the page, the lines that cross them are hatching.
_MOST_CROSSINGS = 8
#: More strikes than this on a page are taken to show, without a look at each.
_MOST_PROBES = 200
#: The middle of small letters lies this many ems above the baseline.
_MIDDLE = 0.3
#: A line above these is no strike.
_DOTS = ".,_…"
#: What a typewriter strikes text out with, and LibreOffice too if it is asked to.
_OVERSTRIKE = re.compile("XXX+|///+|---+")


class Strikes(NamedTuple):
    """The struck characters of a page, and what strikes them."""

    characters: set[int]  # their indexes
    strokes: set[int | None]  # the indexes of those that strike them, and so are no rules
    signs: set[int]  # the indexes of the characters that are typed over them


class _Piece(NamedTuple):
    """A horizontal stroke, with the text upright."""

    height: float
    start: float
    end: float
    thickness: float
    number: int


#: A piece as a plain tuple, which is quicker to make.
_Stroke = tuple[float, float, float, float, int]


def find(words: Words, lines: Mapping[Orientation, Sequence[Line]], bars: Sequence[Bar]) -> Strikes:
    page, found = words.page, Strikes(set(), set(), set())
    marked = page.markup.struck if page.markup else []
    bars = [*bars, *(Bar(box, None) for box in page.markup.lines)] if page.markup else bars
    places = [bar.box for bar in bars]
    typed = list(_OVERSTRIKE.finditer(words.text))
    found.characters.update(_crossed_out(words, bars))
    for orientation in lines:
        horizontal = sorted(
            ((top + bottom) / 2, left, right, bottom - top, at)
            for at, (left, top, right, bottom) in enumerate(page.each_rotated(places, orientation.turn))
            if right - left > bottom - top or bottom - top <= DOT
        )
        if orientation.slanted or not (
            (crossing := _crossing(horizontal, lines[orientation], bars)) or marked or typed
        ):
            continue
        straight = (piece for piece in map(_Piece._make, horizontal) if not bars[piece.number].is_drawing)
        sloping = [piece for piece in map(_Piece._make, crossing) if bars[piece.number].may_slant]
        letters = _Letters(words, orientation)
        for box in page.all_rotated(marked, orientation.turn):
            found.characters.update(letters.within(box))
        for signs in typed:
            if under := letters.under(range(*signs.span())):
                found.characters.update(under)
                found.signs.update(range(*signs.span()))
        runs = (run for run in _runs(straight) if not crossing.isdisjoint(run))
        struck = [(run, crossed) for run in runs if (crossed := _struck(run, letters))]
        struck += [([piece], crossed) for piece in sloping if (crossed := _slashed(piece, bars[piece.number], letters))]
        false = _false(page, struck, bars)
        for at, (run, crossed) in enumerate(struck):
            if at not in false:
                found.strokes.update(bars[piece.number].stroke for piece in run)
                found.characters.update(letter.place for letter in crossed)
    return found


def _crossed_out(words: Words, bars: Sequence[Bar]) -> Iterator[int]:
    """The characters of each passage that one large X is drawn over. They fill it, unlike a placeholder's label."""
    rising: list[tuple[Handle, Bounds]] = []
    falling: list[tuple[Handle, Bounds]] = []
    drawings = [bar.path for bar in bars if bar.is_drawing and bar.path]
    for path, forms in drawings if len(drawings) <= _MOST_PROBES else ():
        if raw.FPDFPath_CountSegments(path) in (2, 4):
            for (x, y), (u, v) in (points for points in shapes.subpaths(path, forms) if len(points) == 2):
                box = union([(x, y, x, y), (u, v, u, v)])
                (rising if (u - x) * (v - y) > 0 else falling).append((path, box))
    for path, box in rising:
        if any(shapes.likeness(box, other) >= _SAME_BOX for _, other in falling):
            frame = words.page.rotated(box, 0)
            places = zip(*words.measured(0).sides(range(len(words.texts))), strict=True)
            inside = {word: place for word, place in enumerate(places) if shapes.holds_centre(frame, place)}
            is_filled = sum(map(shapes.area, inside.values())) >= _FILLED * shapes.area(frame)
            if is_filled and len(inside) >= _PASSAGE_WORDS:
                from unabridged.parsers.pdf import pixels

                if all(pixels.are_drawn(words.page, [(path, box)])):
                    yield from (at for word in inside for at in range(words.firsts[word], words.lasts[word] + 1))


def _crossing(horizontal: Sequence[_Stroke], lines: Iterable[Line], bars: Sequence[Bar]) -> set[_Stroke]:
    """The strokes that run through a line at a strike's height. On most pages there are none."""
    heights = [piece[0] for piece in horizontal]
    found: set[_Stroke] = set()
    for line in lines if horizontal else ():
        low, high = line.baseline - min(_LOWEST * line.size, 1), line.baseline - _HIGHEST * line.size
        if not line.style and any(style.raised or style.lowered for style in line.styles):
            low, high = line.bottom, line.top
        for piece in horizontal[bisect_left(heights, high) : bisect_right(heights, low)]:
            word = bisect_right(line.ends, piece[1])
            most = _TALLEST if bars[piece[4]].may_slant else _THICKEST
            if word < len(line.words) and line.starts[word] < piece[2] and piece[3] <= most * line.size:
                found.add(piece)
    return found


def _runs(horizontal: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    """Joins pieces into whole lines. A table's rule is often drawn a cell at a time, and a chart's a dash at a time."""
    rows: list[list[_Piece]] = []
    for piece in horizontal:
        if not rows or piece.height - rows[-1][0].height > _SAME_HEIGHT:
            rows.append([])
        rows[-1].append(piece)
    for row in rows:
        run: list[_Piece] = []
        end = 0.0
        for piece in sorted(row, key=lambda piece: piece.start):
            if run and piece.start > end + _DASH_GAP:
                yield run
                run = []
            end = max(end, piece.end) if run else piece.end
            run.append(piece)
        yield run


class _Letter(NamedTuple):
    place: int  # its index in the page's characters
    character: str
    word: int
    start: float
    end: float
    size: float
    baseline: float


class _Letters:
    """The characters that run one way, by their places."""

    def __init__(self, words: Words, orientation: Orientation) -> None:
        self._words, self._orientation = words, orientation
        self._starts, tops, self._ends, bottoms = words.measured(orientation.turn).sides(range(len(words.texts)))
        self._reach = max(bottom - top for top, bottom in zip(tops, bottoms, strict=True))
        self._tops, self._bottoms = tops, bottoms
        self._order = sorted(range(len(tops)), key=tops.__getitem__)
        self._known: dict[int, list[_Letter]] = {}
        self._left = _MOST_CROSSINGS * (len(tops) + 1)

    def at(self, height: float, start: float, end: float) -> Iterator[_Letter]:
        order, top = self._order, self._tops.__getitem__
        band = order[bisect_left(order, height - self._reach, key=top) : bisect_right(order, height, key=top)]
        for word in band if self._left > 0 else ():
            if self._starts[word] < end and start < self._ends[word] and height < self._bottoms[word]:
                self._left -= 1
                yield from self._of(word)

    def within(self, box: Rectangle) -> Iterator[int]:
        left, top, right, bottom = box
        for letter in self.at((top + bottom) / 2, left, right):
            if (
                left < (letter.start + letter.end) / 2 < right
                and top < letter.baseline - _MIDDLE * letter.size < bottom
            ):
                yield letter.place

    def under(self, signs: range) -> list[int]:
        """The other characters that a run of signs is typed over."""
        word = bisect_right(self._words.firsts, signs.start) - 1
        ends = self._of(word)[signs.start - self._words.firsts[word] : signs.stop - self._words.firsts[word]]
        if not ends:
            return []
        start, end, first = ends[0].start, ends[-1].end, ends[0]
        found = [
            letter
            for letter in self.at(first.baseline - _MIDDLE * first.size, start, end)
            if letter.place not in signs
            and letter.character != first.character
            and start < (letter.start + letter.end) / 2 < end
            and abs(letter.baseline - first.baseline) < _MIDDLE * first.size
        ]
        is_over = sum(letter.end - letter.start for letter in found) >= _ALONG_TEXT * (end - start)
        return [letter.place for letter in found] if is_over else []

    def _of(self, word: int) -> list[_Letter]:
        if word not in self._known:
            words, turn = self._words, self._orientation.turn
            is_own = words.metrics_of(word).orientation == self._orientation
            indexes = range(words.firsts[word], words.lasts[word] + 1) if is_own else ()
            self._known[word] = found = []
            for index, start, top, end, bottom in zip(indexes, *words.letters(indexes, turn), strict=True):
                size, baseline = words.setting(index, bottom - top, turn)
                # Cambria claims a height of five ems, which makes its nominal size look false.
                nominal = boxes.setting(words.page.text, index)[0]
                size = min(size, nominal) if 2 * nominal > end - start else size
                found.append(_Letter(index, words.text[index], word, start, end, size, baseline))
        return self._known[word]


def _struck(run: Sequence[_Piece], letters: _Letters) -> list[_Letter]:
    """The characters that a line strikes, with any superscripts and subscripts among them."""
    height, start, end = run[0].height, run[0].start, max(piece.end for piece in run)
    thickness = min(piece.thickness for piece in run)
    crossed = [
        letter
        for letter in letters.at(height, start, end)
        if min(letter.end, end) - max(letter.start, start) >= _THROUGH * (letter.end - letter.start)
    ]
    through = [
        letter
        for letter in crossed
        if _LOWEST * letter.size <= letter.baseline - height <= _HIGHEST * letter.size
        and thickness <= _THICKEST * letter.size
    ]
    has_words = any(letter.character not in _DOTS for letter in through)
    return crossed if has_words and _is_strike(through, start, end) else []


def _slashed(piece: _Piece, bar: Bar, letters: _Letters) -> list[_Letter]:
    """The words under a slanted or freehand line, or an X. It keeps to them, unlike a chart's line or an arrow."""
    crossed = _struck([piece._replace(thickness=0)], letters)
    if sum(letter.character.isalnum() for letter in crossed) < 2:  # or it may be a tick in a box
        return []
    if _overhang(crossed, piece.start, piece.end) > _OVERHANG * crossed[0].size:
        return []
    if bar.path and not ((outline := shapes.outline_of(*bar.path)) and shapes.runs_through(outline.box, outline.edges)):
        return []
    return crossed


def _overhang(letters: Sequence[_Letter], start: float, end: float) -> float:
    return max(min(letter.start for letter in letters) - start, end - max(letter.end for letter in letters))


def _is_strike(through: Sequence[_Letter], start: float, end: float) -> bool:
    """Whether a line keeps to its text. A rule or a chart's grid runs on, and only happens to cross some."""
    reach = _OVERHANG * max(letter.size for letter in through)
    overhang = _overhang(through, start, end)
    if overhang <= reach or sum(letter.end - letter.start for letter in through) >= _ALONG_TEXT * (end - start):
        return True
    return overhang <= _ROW_OVERHANG * (end - start) and len({letter.word for letter in through}) >= _ROW_WORDS


def _false(page: Page, struck: Sequence[tuple[Sequence[_Piece], Sequence[_Letter]]], bars: Sequence[Bar]) -> set[int]:
    """The indexes of the lines that are bands, or don't show at their middle letters, being white or switched off."""
    if not 0 < len(struck) <= _MOST_PROBES:
        return set()

    from unabridged.parsers.pdf import pixels

    samples, thick = {}, set()
    for at, (run, crossed) in enumerate(struck):
        letter = sorted(crossed, key=lambda letter: letter.start)[len(crossed) // 2]
        piece = max(run, key=lambda piece: min(piece.end, letter.end) - max(piece.start, letter.start))
        if path := bars[piece.number].path:
            if shapes.stroke_width(*path) > _THICKEST * letter.size:
                thick.add(at)
            (left,), (bottom,), (right,), (top,) = boxes.of_characters(page.text, [letter.place])
            place = intersection(shapes.grown(bars[piece.number].box), (left, bottom, right, top))
            samples[at] = path[0], place
    drawn = pixels.are_drawn(page, list(samples.values()))
    return thick | {at for at, is_drawn in zip(samples, drawn, strict=True) if not is_drawn}
