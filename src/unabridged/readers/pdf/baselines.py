"""Groups a page's words into lines.

pdfium gives them in the order of drawing, with spaces and breaks of its own making. Most lines are even, and are taken
as they come. The rest are put together again from their `pieces`. A script is a superscript or a subscript.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from operator import attrgetter

from unabridged.layout.bidi import has_right_to_left, runs_right_to_left
from unabridged.layout.geometry import HYPHEN, Line, PlacedWord, TextStyle
from unabridged.readers.pdf import pieces, spacing
from unabridged.readers.pdf.glyphs import UNKNOWN
from unabridged.readers.pdf.pieces import LEAST_SHIFT, is_set_as_script, may_be_script, may_take_script
from unabridged.readers.pdf.words import UPRIGHT, Metrics, Orientation, Words, trimmed

_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*")
_LETTER_SPACED = re.compile(r"(?<!\S)[^\W\d] [^\W\d] [^\W\d](?!\S)")
#: In ems: how far pieces of one line lie apart, and how far the words of an even line differ in baseline.
_JOIN_GAP, _EVEN = 1.0, 0.12

#: A line's first word, the word after its last, and its metrics.
_Run = tuple[int, int, Metrics]


def find(words: Words, styles: Sequence[TextStyle]) -> dict[Orientation, list[Line]]:
    found: dict[Orientation, list[Line]] = defaultdict(list)
    has_rtl = has_right_to_left(words.text)
    is_rtl = has_rtl and runs_right_to_left(words.text)
    for run in _rejoined(words, _runs(words)):
        first, stop, metrics = run
        end = words.lasts[stop - 1] + 1
        text = words.text[words.firsts[first] : end]
        if has_rtl and has_right_to_left(text):
            from unabridged.readers.pdf import right_to_left

            lines = right_to_left.lines(words, styles, range(first, stop), metrics, is_rtl or runs_right_to_left(text))
        elif line := _even(words, styles, run, text):
            lines = [line]
        else:
            lines = pieces.lines(words, styles, range(first, stop), metrics)
        if len(lines) == 1 and not has_rtl and metrics.orientation == UPRIGHT:
            lines = [spacing.mended(words, range(first, stop), lines[0])]
        if words.text[end : end + 1] == HYPHEN and lines:
            *others, last = lines[-1].words
            lines[-1] = lines[-1].changed(words=[*others, last + HYPHEN])
        if UNKNOWN in text:
            lines = [line for line in lines if "".join(line.words).strip(UNKNOWN + HYPHEN)]
        found[metrics.orientation] += lines
    return {
        orientation: lines if orientation.slanted else _with_stray_scripts(lines)
        for orientation, lines in found.items()
        if lines
    }


def _runs(words: Words) -> Iterator[_Run]:
    firsts, lengths = words.firsts, words.lengths
    starts = [bisect_left(firsts, match.start()) for match in _LINE.finditer(words.text)]
    for first, stop in pairwise([*starts, len(firsts)]):
        if stop - first == 1:
            yield first, stop, words.metrics_of(first)
            continue
        # The longest word is the least likely to be a bullet, a script or a drop cap.
        orientation, size, _ = metrics = words.metrics_of(lengths.index(max(lengths[first:stop]), first))
        lows = sorted(words.measured(orientation.turn).lows[first:stop])
        if lows[-1] - lows[0] < size and not orientation.slanted:
            yield first, stop, metrics
        else:
            yield from _by_orientation(words, first, stop)


def _by_orientation(words: Words, first: int, stop: int) -> Iterator[_Run]:
    """Cuts a run where its orientation changes, since pdfium may put no break there."""
    each_metrics = [words.metrics_of(word) for word in range(first, stop)]
    cuts = [
        at for at, (one, other) in enumerate(pairwise(each_metrics), first + 1) if one.orientation != other.orientation
    ]
    for start, end in pairwise([first, *cuts, stop]):
        yield start, end, each_metrics[max(range(start, end), key=words.lengths.__getitem__) - first]


def _rejoined(words: Words, runs: Iterator[_Run]) -> Iterator[_Run]:
    """Joins the runs of one line. pdfium often breaks it at a script or an accent, or between letters placed singly."""
    held = next(runs, None)
    if not held:
        return
    for run in runs:
        (first, middle, metrics), (_, stop, other) = held, run
        larger = metrics if metrics.size >= other.size else other
        if (
            abs(metrics.baseline - other.baseline) < pieces.SCRIPT_SHIFT * larger.size
            and metrics.orientation == other.orientation
        ):
            measures = words.measured(metrics.orientation.turn)
            if abs(measures.starts[middle] - measures.ends[middle - 1]) < _JOIN_GAP * larger.size:
                held = first, stop, larger
                continue
        yield held
        held = run
    yield held


def _even(words: Words, styles: Sequence[TextStyle], run: _Run, text: str) -> Line | None:
    """The run as a line, if its words share a baseline and need no repair; else None."""
    first, stop, (orientation, size, baseline) = run
    starts, ends, highs, lows, top_edge, odd = words.measured(orientation.turn)
    part = slice(first, stop)
    lows = sorted(lows[part])  # a sort of floats that are nearly all alike is quicker than `min` and `max`
    if lows[-1] - lows[0] > _EVEN * size or pieces.needs_normalizing(text):
        return None
    if words.lengths[part].count(1) > 2 and _LETTER_SPACED.search(text):
        return None
    if True in odd[part] and not _are_whole(words, compress(range(first, stop), odd[part]), orientation):
        return None
    top, bottom = trimmed(top_edge - max(highs[part]), top_edge - lows[0], baseline, size)
    line = Line(words.texts[part], starts[part], ends[part], styles[part], top, bottom, baseline, size)
    return None if line.gaps and min(line.gaps) < pieces.LEAST_SPACE * size else line


def _are_whole(words: Words, odd: Iterator[int], orientation: Orientation) -> bool:
    return not orientation.slanted and all(pieces.is_whole(words, word, orientation.turn) for word in odd)


#: In ems: how far such a script lies off the baseline at most, and from the word that it follows.
_MOST_SHIFT, _TOUCHING = 0.75, 0.1
#: The most characters of one, and the most lines that are tried for it.
_LONGEST, _MOST_TRIED = 6, 20


def _with_stray_scripts(lines: list[Line]) -> list[Line]:
    """Moves each line that is only scripts into the lines whose words they follow. Browsers draw them apart."""
    short = [line for line in lines if len(line.words[0]) <= _LONGEST >= len(line.words[-1])]
    ranked = sorted(lines, key=attrgetter("baseline")) if short else []
    baselines = [line.baseline for line in ranked]
    added: dict[Line, list[Line]] = {}
    gone = set()
    for line in short:
        # A script may be half the size of its line.
        least, most = LEAST_SHIFT * line.size, 2 * _MOST_SHIFT * line.size
        below, above = bisect_left(baselines, line.baseline + least), bisect_right(baselines, line.baseline - least)
        near = ranked[below : min(bisect_right(baselines, line.baseline + most), below + _MOST_TRIED)]
        near += ranked[max(bisect_left(baselines, line.baseline - most), above - _MOST_TRIED) : above]
        near = [other for other in near if other.left < line.left <= other.right + line.size and other not in gone]
        if near and line not in added and (hosts := _hosts(line, near)):
            gone.add(line)
            for at, host in enumerate(hosts):
                added.setdefault(host, []).append(line.cut(at, at + 1))
    return [_with_scripts(line, added[line]) if line in added else line for line in lines if line not in gone]


def _hosts(line: Line, near: Sequence[Line]) -> list[Line]:
    """For each word, the line with a word that it is a script of. The list is empty unless each has one."""
    found = []
    for at in range(len(line.words)):
        if not (host := next((other for other in near if _is_script(line, at, other)), None)):
            return []
        found.append(host)
    return found


def _is_script(line: Line, word: int, host: Line) -> bool:
    text, start, slack = line.words[word], line.starts[word], _TOUCHING * host.size
    at = bisect_left(host.starts, start - slack) - 1
    if at < 0 or abs(start - host.ends[at]) > slack or host.styles[at].raised or host.styles[at].lowered:
        return False
    if any(following < line.ends[word] - slack for following in host.starts[at + 1 : at + 2]):
        return False
    if not is_set_as_script(line, host) or abs(host.baseline - line.baseline) > _MOST_SHIFT * host.size:
        return False
    # The figures over the bars of a chart may touch too.
    is_figure = "." in text and "." in host.words[at]
    return len(text) <= _LONGEST and may_be_script(text) and may_take_script(host.words[at]) and not is_figure


def _with_scripts(host: Line, scripts: Sequence[Line]) -> Line:
    items = host.placed_words()
    for script in scripts:
        is_raised = script.baseline < host.baseline
        style = script.styles[0]._replace(raised=is_raised, lowered=not is_raised, glued=True)
        items.append(PlacedWord(script.left, script.right, script.text, style))
        at = bisect_left(host.starts, script.right - _TOUCHING * host.size)
        if at < len(host.words) and host.starts[at] - script.right < _TOUCHING * host.size:
            items[at] = items[at]._replace(style=host.styles[at]._replace(glued=True))
    return host.with_words(items)
