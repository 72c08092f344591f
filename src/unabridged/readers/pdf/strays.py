"""Indexes that are drawn apart from their line, as browsers draw text that is moved by its style sheet."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from unabridged.layout.geometry import Line
from unabridged.readers.pdf.pieces import LEAST_SHIFT, is_set_as_index, may_be_index, may_take_index

#: In ems: how far such an index lies off the baseline at most, and from the word that it follows.
_MOST_SHIFT, _TOUCHING = 0.75, 0.1
#: The most characters of one, and the most lines that are tried for it.
_LONGEST, _MOST_TRIED = 6, 20


def joined(lines: list[Line]) -> list[Line]:
    """Each line that is nothing but indexes goes into the lines whose words they follow."""
    short = [line for line in lines if len(line.words[0]) <= _LONGEST >= len(line.words[-1])]
    ranked = sorted(lines, key=attrgetter("baseline")) if short else []
    baselines = [line.baseline for line in ranked]
    added: dict[Line, list[Line]] = {}
    gone = set()
    for line in short:
        # An index may be half the size of its line.
        least, most = LEAST_SHIFT * line.size, 2 * _MOST_SHIFT * line.size
        below, above = bisect_left(baselines, line.baseline + least), bisect_right(baselines, line.baseline - least)
        near = ranked[below : min(bisect_right(baselines, line.baseline + most), below + _MOST_TRIED)]
        near += ranked[max(bisect_left(baselines, line.baseline - most), above - _MOST_TRIED) : above]
        near = [other for other in near if other.left < line.left <= other.right + line.size and other not in gone]
        if near and line not in added and (hosts := _hosts(line, near)):
            gone.add(line)
            for at, host in enumerate(hosts):
                added.setdefault(host, []).append(line.cut(at, at + 1))
    return [_with(line, added[line]) if line in added else line for line in lines if line not in gone]


def _hosts(line: Line, near: Sequence[Line]) -> list[Line]:
    """For each word, the line with a word that it is the index of. None, unless each has one."""
    found = []
    for at in range(len(line.words)):
        if not (host := next((other for other in near if _is_index(line, at, other)), None)):
            return []
        found.append(host)
    return found


def _is_index(line: Line, word: int, host: Line) -> bool:
    text, start, slack = line.words[word], line.starts[word], _TOUCHING * host.size
    at = bisect_left(host.starts, start - slack) - 1
    if at < 0 or abs(start - host.ends[at]) > slack or host.looks[at].raised or host.looks[at].lowered:
        return False
    if any(following < line.ends[word] - slack for following in host.starts[at + 1 : at + 2]):
        return False
    if not is_set_as_index(line, host) or abs(host.baseline - line.baseline) > _MOST_SHIFT * host.size:
        return False
    # The figures over the bars of a chart may touch too.
    is_figure = "." in text and "." in host.words[at]
    return len(text) <= _LONGEST and may_be_index(text) and may_take_index(host.words[at]) and not is_figure


def _with(host: Line, indexes: Sequence[Line]) -> Line:
    items = list(zip(host.starts, host.ends, host.words, host.looks, strict=True))
    for index in indexes:
        is_raised = index.baseline < host.baseline
        look = index.looks[0]._replace(raised=is_raised, lowered=not is_raised, glued=True)
        items.append((index.left, index.right, index.text, look))
        at = bisect_left(host.starts, index.right - _TOUCHING * host.size)
        if at < len(host.words) and host.starts[at] - index.right < _TOUCHING * host.size:
            items[at] = (*items[at][:3], host.looks[at]._replace(glued=True))
    starts, ends, words, looks = zip(*sorted(items, key=lambda item: item[0]), strict=True)
    return host.changed(words=list(words), starts=list(starts), ends=list(ends), looks=list(looks))
