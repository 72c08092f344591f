"""Joins a drawing's runs of text into lines of words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from unabridged.layout.bidi import has_right_to_left, reading_order, runs_right_to_left
from unabridged.layout.geometry import Line, PlacedWord, TextStyle
from unabridged.parsers.vector.drawing import Matrix, Run

#: In ems: no gap, one that parts two words, the most that two runs of a word overlap, and the widest gap in a line.
_TOUCHING, _SPACE, _OVERLAP, _WIDEST_GAP = 0.08, 0.15, 0.5, 0.8
#: Cells' texts are set this many ems apart, and so many that start at one place show a column.
_CELL_GAP, _LEAST_IN_COLUMN = 1.0, 3
#: A raised or lowered run is smaller than this share of its line's type, and within so many ems of the baseline.
_SCRIPT_SIZE, _SCRIPT_RISE = 0.85, 0.6
_ASCENT, _DESCENT = 0.8, 0.2
WORD = re.compile(r"[^\s\x00-\x1f\x7f]+")


def lines_of(runs: Sequence[Run], turn: Matrix, scale: float) -> Iterator[Line]:
    """The lines of runs that `turn` makes level. Runs that follow one another on a baseline make one line."""
    words: list[PlacedWord] = []
    baseline = size = clip_end = 0.0
    is_open = False  # whether the last word may go on in the next run
    origins = [turn.point(*run.origin) for run in runs]
    starts = Counter(round(x, 1) for x, _ in origins)
    for run, (x, y) in zip(runs, origins, strict=True):
        own_size, clip = max(round(run.font.size * scale, 1), 0.1), turn.box(*run.clip)
        own = _words(run, x, scale, clip[0], clip[2])
        if own and words:
            gap = (own[0].start - words[-1].end) / size
            rise = (baseline - y) / size
            is_script = own_size < _SCRIPT_SIZE * size and _TOUCHING < abs(rise) < _SCRIPT_RISE and gap < _SPACE
            is_level = (is_script or abs(rise) <= _SPACE) and -_OVERLAP < gap < _WIDEST_GAP
            if is_script and is_level:
                own = [word._replace(style=word.style._replace(raised=rise > 0, lowered=rise < 0)) for word in own]
            is_open &= not run.text[0].isspace()
            # A sheet sets a number against the text on its right, and only their clips or their columns part them.
            is_column = gap > _TOUCHING and starts[round(x, 1)] >= _LEAST_IN_COLUMN and words[-1].text[-1].isdigit()
            is_cell = is_level and (clip_end <= own[0].start or (is_open and is_column))
            if is_cell:
                start = words[-1].end + _CELL_GAP * size
                own = _words(run, x, scale, start, min(max(own[-1].end, start + size / 4), clip[2]))
            if is_cell or not is_level or (own_size != size and not is_script):
                yield _line(words, baseline, size)
                words = []
            elif gap < _SPACE and is_open:
                own[:1] = _joined(words.pop(), own[0])
        if own and not words:
            baseline, size = y, own_size
        words += own
        is_open, clip_end = not run.text[-1:].isspace(), clip[2]
    if words:
        yield _line(words, baseline, size)


def _words(run: Run, x: float, scale: float, start: float, end: float) -> list[PlacedWord]:
    """A run's words from left to right. If they overflow a cell, they are squeezed between its `start` and `end`."""
    text, font = run.text, run.font
    if has_right_to_left(text):
        stored = text.split(" ")
        text = " ".join(stored[at] for at in reading_order(stored, runs_right_to_left(text)))
    if not (found := list(WORD.finditer(text))):
        return []
    first, last = run.edges[found[0].start()], run.edges[found[-1].end()]
    left, right = max(x + scale * first, start), min(x + scale * last, end)
    if left < right and first < last:
        scale = (right - left) / (last - first)
        x = left - scale * first
    style = TextStyle(font.bold, font.italic, struck=font.struck, face=font.face, colour=run.colour or 0)
    return [PlacedWord(x + scale * run.edges[w.start()], x + scale * run.edges[w.end()], w[0], style) for w in found]


def _joined(left: PlacedWord, right: PlacedWord) -> list[PlacedWord]:
    """The two parts of a word as one, or where they are set differently, as two with no space between."""
    if left.style._replace(glued=False) != right.style:
        return [left, right._replace(style=right.style._replace(glued=True))]
    is_reversed = has_right_to_left(left.text) and has_right_to_left(right.text)
    return [left._replace(end=right.end, text=right.text + left.text if is_reversed else left.text + right.text)]


def _line(words: Sequence[PlacedWord], baseline: float, size: float) -> Line:
    starts, ends, texts, styles = zip(*words, strict=True)
    return Line(texts, starts, ends, styles, baseline - _ASCENT * size, baseline + _DESCENT * size, baseline, size)
