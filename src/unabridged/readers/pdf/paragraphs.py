"""The third step: which lines belong together. Distances are in ems: multiples of the size of the type."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.readers.pdf.glyphs import HYPHEN
from unabridged.readers.pdf.lines import Line

#: Sizes that differ by a larger factor are different type.
_SAME_SIZE = 1.1
#: From one baseline to the next: the least, the most for single spacing, and the most for double spacing.
_LEAST_PITCH, _SINGLE_PITCH, _DOUBLE_PITCH = 0.6, 1.7, 2.6
#: A pitch that is this many times its neighbour is the space between paragraphs.
_PARAGRAPH_SPACING = 1.18
_INDENT, _DEEPEST_INDENT = 0.7, 4
#: A line ended on purpose when the next word would have fitted with this much to spare.
_ROOM_TO_SPARE = 1.2
#: How many lines either way show where the margin is.
_MARGIN_REACH = 3
#: In a narrower column, a line that reaches the margin may just be the longest of a list of names.
_PROSE_WIDTH = 18
#: The gap between cells; and between cells that hold figures, which no justified line is made of.
_CELL_GAP, _FIGURE_GAP = 1.6, 0.7

#: Scripts that are written without spaces, and whose lines may break between any two characters.
UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
#: What starts an item: a bullet, a dash, a number or letter, or the number of a section.
MARKER = re.compile(
    r"""(?P<bullet>[•◦▪▫■●○‣⁃∙◆◇❖➢➤►▶⬥⬩⧫❑❒])\ ?(?=\S)
      | (?P<dash>[-–*·])\ (?![-–*·])
      | (?P<label>\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})\)|\([A-Z]\)|(?:\d{1,3}|[a-z]|[ivx]{2,5})\.|\[\d{1,3}\])\ (?=\S)
      | (?:\d{1,2}(?:\.\d{1,2})+\.?|[☐☑☒□✓✔✗\ufffd])\ (?=[^\W\da-z])""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(r"""(?:[.!?:;。！？：；؟]["'”’)\]]*|[;,] (?:and|or))$""")
_CLAUSE_END_LENGTH = 8
_FIGURE = re.compile(r"(?<!\S)[-–−+($€£<]*\d[\d.,]*[%)*]*(?!\S)")


class Passage(NamedTuple):
    lines: Sequence[Line]
    #: Whether the lines are one text that was wrapped. If not, each stands as it is, like the rows of a table.
    flows: bool


def gather(lines: Sequence[Line]) -> list[Passage]:
    passages: list[Passage] = []
    for stack in _stacks(lines):
        for group in _spaced(stack):
            passages += _listed(_flows(group)) if len(group) > 1 else [Passage(group, not _is_row(group[0]))]
    return _mended(passages)


def _stacks(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Runs of lines in one type, each under the one before."""
    start = 0
    for at, (above, below) in enumerate(pairwise(lines), 1):
        overlap = below.starts[0] < above.ends[-1] and above.starts[0] < below.ends[-1] + _DEEPEST_INDENT * above.size
        if not (overlap and _same_type(above, below) and _LEAST_PITCH < _pitch(above, below) < _DOUBLE_PITCH):
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def _spaced(stack: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Cut a stack where the lines lie further apart than their neighbours do."""
    pitches = [_pitch(above, below) for above, below in pairwise(stack)]
    start = 0
    for at, pitch in enumerate(pitches, 1):
        least = max(min(pitches[max(at - 2, 0) : at + 1]), 1)
        if pitch > _PARAGRAPH_SPACING * least or (len(stack) == 2 and _are_apart(*stack)):
            yield stack[start:at]
            start = at
    yield stack[start:]


def _flows(group: Sequence[Line]) -> Iterator[Passage]:
    """Cut evenly spaced lines wherever one does not run on into the next."""
    rows = list(map(_is_row, group))
    ends = [line.ends[-1] for line in group]
    flow = [group[0]]
    for at, line in enumerate(group[1:], 1):
        margin = max(ends[max(at - 1 - _MARGIN_REACH, 0) : at + _MARGIN_REACH])
        if rows[at - 1] or rows[at] or not _runs_on(flow, line, margin):
            yield Passage(flow, flows=not rows[at - 1])
            flow = []
        flow.append(line)
    yield Passage(flow, flows=not rows[-1])


def _listed(passages: Iterator[Passage]) -> Iterator[Passage]:
    """Single lines in close succession are one passage: an address, a verse, the rows of a table."""
    held: list[Passage] = []
    for passage in passages:
        if held and not (_is_single(held[-1]) and _is_single(passage) and _is_next_line(held[-1], passage)):
            yield _together(held)
            held = []
        held.append(passage)
    yield _together(held)


def _together(passages: Sequence[Passage]) -> Passage:
    return passages[0] if len(passages) == 1 else Passage([lines[0] for lines, _ in passages], flows=False)


def _mended(passages: list[Passage]) -> list[Passage]:
    """Join passages that share a word, as at the foot of a column."""
    mended: list[Passage] = []
    for passage in passages:
        if mended and mended[-1].flows and passage.flows and _share_a_word(mended[-1].lines[-1], passage.lines[0]):
            mended[-1] = Passage([*mended[-1].lines, *passage.lines], flows=True)
        else:
            mended.append(passage)
    return mended


def _runs_on(flow: Sequence[Line], line: Line, margin: float) -> bool:
    above = flow[-1]
    if above.text.endswith(HYPHEN):
        return True
    closed = bool(_CLAUSE_END.search(above.text, max(len(above.text) - _CLAUSE_END_LENGTH, 0)))
    if _starts_item(flow, line, closed) or _ends_short(above, line, margin):
        return False
    if line.text[0].islower() or _hangs_under(flow[0], line):
        return True
    if margin - line.starts[0] < _PROSE_WIDTH * line.size and not UNSPACED.match(line.text):
        return False
    shift = (line.starts[0] - above.starts[0]) / line.size
    if abs(shift) < _INDENT or _are_centred(above, line):
        return not closed or len(flow) > 1 or _pitch(above, line) < _SINGLE_PITCH
    # Only a paragraph's first line may stand out or in.
    return len(flow) == 1 and (shift < 0 or not closed)


def _hangs_under(first: Line, line: Line) -> bool:
    """Whether `first` starts an item, and `line` is level with the item's text."""
    level = len(first.starts) > 1 and abs(line.starts[0] - first.starts[1]) < _INDENT * line.size
    return level and bool(MARKER.match(first.text))


def _starts_item(flow: Sequence[Line], line: Line, closed: bool) -> bool:
    """A wrapped line may start with a dash or "12." by chance, but hardly after a full stop or level with an item."""
    marker = MARKER.match(line.text)
    if not marker:
        return False
    in_list = MARKER.match(flow[0].text) and abs(line.starts[0] - flow[0].starts[0]) < _INDENT * line.size
    hangs = len(line.starts) > 1 and line.gaps[0] > _FIGURE_GAP * line.size
    return bool(marker["bullet"] or closed or in_list or hangs or MARKER.match(flow[-1].text))


def _ends_short(above: Line, below: Line, margin: float) -> bool:
    word = below.size if UNSPACED.match(below.text) else below.ends[0] - below.starts[0]
    room = (margin - above.ends[-1]) * (2 if _are_centred(above, below) else 1)
    return room > word + _ROOM_TO_SPARE * above.size


def _is_row(line: Line) -> bool:
    """Whether the line is cells, or an entry in a table of contents."""
    if "....." in line.text or ". . . . ." in line.text:
        return True
    gaps = line.gaps
    if not gaps or max(gaps) <= _FIGURE_GAP * line.size:
        return False
    widest = max(gaps[1:] if MARKER.match(line.text) else gaps, default=0) / line.size
    return widest > _CELL_GAP or (widest > _FIGURE_GAP and 2 * len(_FIGURE.findall(line.text)) >= len(line.starts))


def _is_single(passage: Passage) -> bool:
    return len(passage.lines) == 1 and not (passage.flows and MARKER.match(passage.lines[0].text))


def _is_next_line(upper: Passage, lower: Passage) -> bool:
    if not upper.flows and not lower.flows:
        return True
    [above], [below] = upper.lines, lower.lines
    is_sentence = above.ends[-1] - above.starts[0] > _PROSE_WIDTH * above.size and above.text[-1] in ".!?。"
    return _pitch(above, below) < _SINGLE_PITCH and not is_sentence


def _are_apart(above: Line, below: Line) -> bool:
    """For two lines alone, which have no neighbours to show the spacing."""
    return _pitch(above, below) > _SINGLE_PITCH and not below.text[0].islower()


def _are_centred(above: Line, below: Line) -> bool:
    left, right = below.starts[0] - above.starts[0], above.ends[-1] - below.ends[-1]
    even = abs(left) > _INDENT * above.size and abs(left - right) < _INDENT * above.size / 2
    return even and not MARKER.match(above.text)


def _share_a_word(above: Line, below: Line) -> bool:
    return above.text.endswith(HYPHEN) and below.text[0].islower() and _same_type(above, below)


def _same_type(one: Line, other: Line) -> bool:
    return one.turn == other.turn and 1 / _SAME_SIZE < one.size / other.size < _SAME_SIZE


def _pitch(above: Line, below: Line) -> float:
    return (below.baseline - above.baseline) / above.size
