"""A page's words as lines. pdfium gives them in the order of drawing, with spaces and breaks of its own making.

Most lines are even, and are taken as they come. The rest are put together again from their pieces.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from unabridged.layout.direction import has_right_to_left, runs_leftwards
from unabridged.layout.geometry import HYPHEN, Line, Look
from unabridged.readers.pdf import pieces, spelling, strays
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.words import Type, Way, Words

_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*")
_LETTER_SPACED = re.compile(r"(?<!\S)[^\W\d] [^\W\d] [^\W\d](?!\S)")
#: In ems: how far pieces of one line lie apart, and how far the words of an even line differ in level.
_WELD_GAP, _EVEN = 1.0, 0.12

#: A line's first word, the word after its last, and its type.
_Run = tuple[int, int, Type]


def find(words: Words, looks: Sequence[Look]) -> dict[Way, list[Line]]:
    found: dict[Way, list[Line]] = defaultdict(list)
    has_leftward = has_right_to_left(words.text)
    leftwards = has_leftward and runs_leftwards(words.text)
    for run in _welded(words, _runs(words)):
        first, stop, kind = run
        end = words.lasts[stop - 1] + 1
        text = words.text[words.firsts[first] : end]
        if has_leftward and has_right_to_left(text):
            from unabridged.readers.pdf import leftward

            lines = leftward.lines(words, looks, range(first, stop), kind, leftwards or runs_leftwards(text))
        elif line := _even(words, looks, run, text):
            lines = [line]
        else:
            lines = pieces.lines(words, looks, range(first, stop), kind)
        if words.text[end : end + 1] == HYPHEN and lines:
            *others, last = lines[-1].words
            lines[-1] = lines[-1].changed(words=[*others, last + HYPHEN])
        if UNKNOWN in text:
            lines = [line for line in lines if "".join(line.words).strip(UNKNOWN + HYPHEN)]
        found[kind.way] += lines
    return {way: lines if way.aslant else strays.joined(lines) for way, lines in found.items() if lines}


def _runs(words: Words) -> Iterator[_Run]:
    firsts, lengths = words.firsts, words.lengths
    starts = [bisect_left(firsts, match.start()) for match in _LINE.finditer(words.text)]
    for first, stop in pairwise([*starts, len(firsts)]):
        if stop - first == 1:
            yield first, stop, words.type_of(first)
            continue
        # The longest word is the least likely to be a bullet, an index or a drop capital.
        way, size, _ = kind = words.type_of(lengths.index(max(lengths[first:stop]), first))
        lows = sorted(words.measured(way.turn).lows[first:stop])
        if lows[-1] - lows[0] < size or way.aslant:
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
            measures = words.measured(kind.way.turn)
            if abs(measures.starts[middle] - measures.ends[middle - 1]) < _WELD_GAP * larger.size:
                held = first, stop, larger
                continue
        yield held
        held = run
    yield held


def _even(words: Words, looks: Sequence[Look], run: _Run, text: str) -> Line | None:
    first, stop, (way, size, baseline) = run
    starts, ends, highs, lows, ceiling, odd = words.measured(way.turn)
    part = slice(first, stop)
    lows = sorted(lows[part])  # a sort of floats that are nearly all alike is quicker than `min` and `max`
    if lows[-1] - lows[0] > _EVEN * size or spelling.needs_mending(text):
        return None
    if words.lengths[part].count(1) > 2 and _LETTER_SPACED.search(text):
        return None
    if True in odd[part] and not _are_whole(words, compress(range(first, stop), odd[part]), way):
        return None
    top, bottom = ceiling - max(highs[part]), ceiling - lows[0]
    line = Line(words.texts[part], starts[part], ends[part], looks[part], top, bottom, baseline, size)
    return None if line.gaps and min(line.gaps) < pieces.LEAST_SPACE * size else line


def _are_whole(words: Words, odd: Iterator[int], way: Way) -> bool:
    return not way.aslant and all(pieces.is_whole(words, word, way.turn) for word in odd)
