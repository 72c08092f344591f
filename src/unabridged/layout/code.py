"""Code: rows in type of fixed width, in a document whose body is not."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from unabridged.layout.geometry import HYPHEN, median
from unabridged.layout.rows import Row

#: A row within this many ems of the one above may be the rest of its sentence, such as a long address.
_SINGLE_PITCH = 1.35
_MOST_SPACES, _MOST_BLANK_LINES = 120, 2


def runs(rows: Sequence[Row]) -> Iterator[tuple[list[Row], bool]]:
    """The rows in runs, each with whether it is code."""
    prose: list[Row] = []
    for is_code, group in groupby(rows, _is_code):
        run = list(group)
        wrapped = len(run) == 1 and prose and run[0].baseline - prose[-1].baseline < _SINGLE_PITCH * prose[-1].size
        if is_code and not wrapped and any(len(row.text) > 1 for row in run):
            yield prose, False
            yield run, True
            prose = []
        else:
            prose += run
    yield prose, False


def _is_code(row: Row) -> bool:
    """A listing has no marks, so it could not show a strike."""
    return (row.fixed_width or row.tag == "Code") and not any(look.struck for look in row.line.looks)


def text(rows: Sequence[Row]) -> str:
    """With the spaces and blank lines that the places of the words imply."""
    lines = [row.line for row in rows]
    advance = median((line.ends[0] - line.starts[0]) / len(line.words[0]) for line in lines) or 1
    left = min(line.left for line in lines)
    steps = [0, *(below.baseline - above.baseline for above, below in pairwise(lines))]
    pitch = max(min(steps[1:], default=0), lines[0].size)
    found = []
    for line, step in zip(lines, steps, strict=True):
        found += [""] * min(round(step / pitch) - 1, _MOST_BLANK_LINES)
        pieces: list[str] = []
        end = left
        for word, start, stop, look in zip(line.words, line.starts, line.ends, line.looks, strict=True):
            least = bool(pieces) and not look.glued
            pieces.append(" " * min(max(round((start - end) / advance), least), _MOST_SPACES) + word)
            end = stop
        found.append("".join(pieces))
    return "\n".join(found).replace(HYPHEN, "-")
