"""A page's words as lines. pdfium gives them in the order of drawing, with spaces and breaks of its own making.

Most lines are even, and are taken as they come. The rest are put together again from their pieces.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from operator import sub

from unabridged.readers.pdf import pieces, spelling
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.words import Type, Way, Words
from unabridged.readers.shared.pages.direction import RIGHT_TO_LEFT, runs_leftwards
from unabridged.readers.shared.pages.geometry import HYPHEN, Line, Look

_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*")
_LETTER_SPACED = re.compile(r"(?<!\S)[^\W\d] [^\W\d] [^\W\d](?!\S)")
#: In ems: how far pieces of one line lie apart, and how far the words of an even line differ in level.
_WELD_GAP, _EVEN = 1.0, 0.12

#: A line's first word, the word after its last, and its type.
_Run = tuple[int, int, Type]


def find(words: Words, looks: Sequence[Look]) -> dict[Way, list[Line]]:
    found: dict[Way, list[Line]] = defaultdict(list)
    has_leftward = not words.text.isascii() and bool(RIGHT_TO_LEFT.search(words.text))
    leftwards = has_leftward and runs_leftwards(words.text)
    for first, stop, kind in _welded(words, _runs(words)):
        end = words.lasts[stop - 1] + 1
        text = words.text[words.firsts[first] : end]
        if has_leftward and RIGHT_TO_LEFT.search(text):
            from unabridged.readers.pdf import leftward

            lines = leftward.lines(words, looks, range(first, stop), kind, leftwards or runs_leftwards(text))
        elif line := _even(words, looks, (first, stop, kind), text):
            lines = [line]
        else:
            lines = pieces.lines(words, looks, range(first, stop), kind)
        if words.text.startswith(HYPHEN, end) and lines:
            *others, last = lines[-1].words
            lines[-1] = lines[-1]._replace(words=[*others, last + HYPHEN])
        if UNKNOWN in text:
            lines = [line for line in lines if "".join(line.words).strip(UNKNOWN + HYPHEN)]
        found[kind.way] += lines
    return {way: lines for way, lines in found.items() if lines}


def _runs(words: Words) -> Iterator[_Run]:
    firsts, lengths = words.firsts, words.lengths
    starts = [bisect_left(firsts, match.start()) for match in _LINE.finditer(words.text)]
    for first, stop in pairwise([*starts, len(firsts)]):
        # The longest word is the least likely to be a bullet, an index or a drop capital.
        kind = words.type_of(lengths.index(max(lengths[first:stop]), first))
        bottoms = sorted(words.measured(kind.way.turn)[0].bottoms[first:stop])
        if bottoms[-1] - bottoms[0] < kind.size or kind.way.aslant:
            yield first, stop, kind
        else:
            yield from _by_way(words, first, stop)


def _by_way(words: Words, first: int, stop: int) -> Iterator[_Run]:
    """pdfium may put no break between writing that runs different ways."""
    kinds = [words.type_of(word) for word in range(first, stop)]
    cuts = [at for at, (one, other) in enumerate(pairwise(kinds), first + 1) if one.way != other.way]
    for start, end in pairwise([first, *cuts, stop]):
        yield start, end, kinds[max(range(start, end), key=words.lengths.__getitem__) - first]


def _welded(words: Words, runs: Iterator[_Run]) -> Iterator[_Run]:
    """pdfium often breaks a line at an index or an accent, and between letters that are placed one by one."""
    held = next(runs, None)
    if not held:
        return
    for run in runs:
        (first, middle, kind), (_, stop, other) = held, run
        larger = kind if kind.size >= other.size else other
        if abs(kind.baseline - other.baseline) < pieces.INDEX_SHIFT * larger.size and kind.way == other.way:
            sides = words.measured(kind.way.turn)[0]
            if abs(sides.starts[middle] - sides.ends[middle - 1]) < _WELD_GAP * larger.size:
                held = first, stop, larger
                continue
        yield held
        held = run
    yield held


def _even(words: Words, looks: Sequence[Look], run: _Run, text: str) -> Line | None:
    first, stop, (way, size, baseline) = run
    sides, odd = words.measured(way.turn)
    starts, ends, bottoms = sides.starts[first:stop], sides.ends[first:stop], sorted(sides.bottoms[first:stop])
    bottom = bottoms[-1]  # a sort of floats that are nearly all alike is quicker than `min` and `max`
    if bottom - bottoms[0] > _EVEN * size or spelling.needs_mending(text):
        return None
    if stop - first > 1 and min(map(sub, starts[1:], ends)) < pieces.LEAST_SPACE * size:
        return None
    if words.lengths[first:stop].count(1) > 2 and _LETTER_SPACED.search(text):
        return None
    if True in odd[first:stop] and not _are_whole(words, compress(range(first, stop), odd[first:stop]), way):
        return None
    return Line(
        words.texts[first:stop], starts, ends, looks[first:stop], min(sides.tops[first:stop]), bottom, baseline, size
    )


def _are_whole(words: Words, odd: Iterator[int], way: Way) -> bool:
    return not way.aslant and all(pieces.is_whole(words, word, way.turn) for word in odd)
