"""Groups the rows of a column into passages. Distances are in ems: multiples of the size of the type."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from unabridged.layout.geometry import HYPHEN, median
from unabridged.layout.markers import ends_clause, has_leader, title_key
from unabridged.layout.rows import Row
from unabridged.layout.text import is_unspaced
from unabridged.titles import CAPTION, numbering

#: Sizes that differ by a larger factor are different type; the second holds in the middle of a sentence.
_SAME_SIZE, _NEAR_SIZE = 1.1, 1.18
#: From one baseline to the next: the least, the most for single spacing, and the most for double spacing.
_LEAST_PITCH, _SINGLE_PITCH, _DOUBLE_PITCH = 0.6, 1.7, 2.6
#: A pitch that is this many times its neighbour is the space between paragraphs.
_PARAGRAPH_SPACING = 1.18
#: How far letters reach above and below their baseline, and the most room that is left around a tall formula.
_ASCENT, _DESCENT, _CLEARANCE = 0.7, 0.2, 0.5
_INDENT, _DEEPEST_INDENT = 0.7, 4
#: A line ended on purpose when the next word would have fitted with this much to spare.
_ROOM_TO_SPARE = 1.2
#: A line that fills this share of its column, and stops in mid-sentence, was wrapped all the same.
_NEARLY_FULL = 0.7
#: How many lines either way show where the margin is.
_MARGIN_REACH = 3
#: In a narrower column, a line that reaches the margin may just be the longest of a list of names.
_PROSE_WIDTH = 18
#: The lines of a justified text end within this distance of the margin.
_FLUSH = 0.3
#: The gap between cells; and between cells that hold figures, which no justified line is made of.
_CELL_GAP, _FIGURE_GAP = 1.6, 0.7

_HEADING_TAGS = frozenset({"Title", "H", "H1", "H2", "H3", "H4", "H5", "H6"})
_LETTERED = re.compile(r"([A-Z])[.)] ")
_FIGURE = re.compile(r"(?<!\S)[-–−+($€£<]*\d[\d.,]*[%)*]*(?!\S)")


class Passage:
    """Rows that will be one block: a paragraph, a heading, a list item or a listing."""

    __slots__ = ("code", "flows", "margin", "number", "rows", "section")

    def __init__(self, rows: list[Row], *, flows: bool, code: bool = False) -> None:
        self.rows = rows
        #: Whether the rows are one text that was wrapped. If not, each stands as it is, like those of an address.
        self.flows = flows
        self.code = code
        self.margin = 0.0  # where its column starts
        number = None if rows[0].line.styles[0].formula else numbering(rows[0].text)
        #: The number that it starts with, unless that is a caption's.
        self.number = None if number and number.word and CAPTION.match(rows[0].text) else number
        #: That number, if it counts sections. "(a)", "1)" and "b." count the items of a list.
        is_item = number and not number.word and (number.scheme[-1] == ")" or number.scheme in ("a", "i"))
        self.section = None if is_item else self.number

    @property
    def text(self) -> str:
        return " ".join([row.text for row in self.rows])

    @property
    def words(self) -> str:
        """Its text without its number."""
        return self.text[self.number.end :].lstrip() if self.number else self.text

    @property
    def number_words(self) -> int:
        """How many words of the first row its number takes."""
        return len(self.rows[0].text[: self.number.end].split()) if self.number else 0

    @property
    def is_text(self) -> bool:
        """Whether it is running text or an item of a list."""
        return self.is_prose or (self.flows and bool(self.rows[0].marker))

    @property
    def is_prose(self) -> bool:
        """Whether it is running text: wrapped, or one long line."""
        first = self.rows[0]
        return self.flows and (len(self.rows) > 1 or first.width > _PROSE_WIDTH * first.size)

    def of_rows(self, rows: list[Row]) -> "Passage":
        """A passage of other rows in the same column."""
        other = Passage(rows, flows=True)
        other.margin = self.margin
        return other


def gather(rows: Sequence[Row], titles: Collection[str] = ()) -> Iterator[Passage]:
    """Groups a column's rows into passages. `titles` has the `title_key` of each of the page's bookmarks."""
    for stack in _stacks(rows, titles):
        for group in _spaced(stack):
            if len(group) == 1:
                yield Passage([group[0]], flows=not (group[0].display or is_tabular(group[0])))
            else:
                yield from _listed(_flows(group))


def carries_on(before: Passage, passage: Passage, *, heads_column: bool) -> bool:
    """Whether the two share a word, or a sentence that runs from the foot of one column to the head of the next."""
    above, below = before.rows[-1], passage.rows[0]
    if not (before.flows and passage.flows and _same_type(above, below) and above.item == below.item):
        return False
    if above.broken and below.text[0].islower():
        return True
    if not heads_column or len(before.rows) < 2 or ends_clause(above.text) or below.marker:
        return False
    if below.text[0].islower():
        return not CAPTION.match(before.rows[0].text)
    is_full = not _ends_short(above, below, max(row.ends[-1] for row in before.rows[-_MARGIN_REACH:]))
    is_flush = len(passage.rows) > 1 and below.starts[0] - passage.rows[1].starts[0] < _INDENT * below.size
    is_prose = above.width > _PROSE_WIDTH * above.size and above.bold == below.bold
    return below.baseline < above.baseline and is_full and is_flush and is_prose and not CAPTION.match(below.text)


def _stacks(rows: Sequence[Row], titles: Collection[str]) -> Iterator[Sequence[Row]]:
    """Runs of rows in one type, each under the one before."""
    named = {row for row in rows if not row.text[0].islower() and title_key(row.text) in titles} if titles else ()
    start = 0
    for at, (above, below) in enumerate(pairwise(rows), 1):
        if not _stands_under(above, below) or above in named or below in named:
            yield rows[start:at]
            start = at
    if rows:
        yield rows[start:]


def _stands_under(above: Row, below: Row) -> bool:
    return (
        (_LEAST_PITCH < _pitch(above, below) < _DOUBLE_PITCH or _is_pushed_down(above, below))
        and below.starts[0] < above.ends[-1]
        and above.starts[0] < below.ends[-1] + _DEEPEST_INDENT * above.size
        and above.item == below.item
        and not (above.display or below.display)
        and _same_type(above, below)
        and not _changes_voice(above, below)
    )


def _changes_voice(above: Row, below: Row) -> bool:
    """Whether one is a heading and the other not. A sentence may be bold for the length of a line, too."""
    if above.tag != below.tag and (above.tag in _HEADING_TAGS or below.tag in _HEADING_TAGS):
        return True
    if below.text[0].islower() or above.broken:
        return False
    if above.text.isupper() and (number := numbering(below.text)) and number.word and numbering(above.text):
        return True
    if above.bold == below.bold:
        return _is_another_heading(above, below) if above.bold else _is_quiet_heading(above, below)
    if below.bold:
        return ends_clause(above.text) or above.width < _PROSE_WIDTH * above.size
    return not below.line.styles[0].bold


def _is_another_heading(above: Row, below: Row) -> bool:
    """Whether two bold lines are two headings: the second has a number, or they are set differently."""
    number = numbering(below.text)
    if number and (number.word or number.depth > 1) and below.text[number.end : number.end + 1].isupper():
        return above.width < _PROSE_WIDTH * above.size or above.text.isupper() or bool(numbering(above.text))
    loses_capitals = above.text.isupper() and not below.text.isupper() and len(above.starts) > 1
    return _differ(above, below) or (loses_capitals and len(below.starts) > 1)


def _is_quiet_heading(above: Row, below: Row) -> bool:
    """Whether a short line in a style of its own stands over running text."""
    is_short = above.width < _NEARLY_FULL * below.width
    return is_short and below.width > _PROSE_WIDTH * below.size and _differ(above, below)


def _differ(above: Row, below: Row) -> bool:
    one, other = above.line.style, below.line.style
    return bool(one and other and (one.italic, one.colour) != (other.italic, other.colour) and one.link == other.link)


def _spaced(stack: Sequence[Row]) -> list[Sequence[Row]]:
    """Cut a stack where the rows lie further apart than their neighbours do."""
    if len(stack) <= 2:
        return [stack[:1], stack[1:]] if len(stack) == 2 and _are_apart(*stack) else [stack]
    pitches = list(map(_pitch, stack, stack[1:]))
    cuts = [
        at
        for at, pitch in enumerate(pitches, 1)
        if pitch > _PARAGRAPH_SPACING and pitch > _PARAGRAPH_SPACING * min(pitches[max(at - 2, 0) : at + 1])
        if not _is_pushed_down(stack[at - 1], stack[at])
    ]
    return [stack[start:stop] for start, stop in pairwise([0, *cuts, len(stack)])]


def _flows(group: Sequence[Row]) -> Iterator[Passage]:
    """Cut evenly spaced rows wherever one does not run on into the next."""
    tabular = list(map(is_tabular, group))
    terms: Collection[int] = ()
    if any(tabular):
        pairs = enumerate(pairwise(group))
        terms = {at for at, pair in pairs if tabular[at] and not tabular[at + 1] and _is_term(*pair)}
        tabular = [is_cells and at not in terms for at, is_cells in enumerate(tabular)]
    ends = [row.ends[-1] for row in group]
    flow = [group[0]]
    for at, row in enumerate(group[1:], 1):
        margin = max(ends[max(at - 1 - _MARGIN_REACH, 0) : at + _MARGIN_REACH])
        stands_alone = at in terms or tabular[at - 1] or tabular[at]
        if at - 1 not in terms and (stands_alone or not _runs_on(flow, row, margin)):
            yield Passage(flow, flows=not tabular[at - 1])
            flow = []
        flow.append(row)
    yield Passage(flow, flows=not tabular[-1])


def _listed(passages: Iterator[Passage]) -> Iterator[Passage]:
    """Joins single lines in close succession into one passage: an address, a verse, the rows of a table."""
    held: list[Passage] = []
    for passage in passages:
        if held and not (_is_single(held[-1]) and _is_single(passage) and _is_next_line(held[-1], passage)):
            yield _together(held)
            held = []
        held.append(passage)
    yield _together(held)


def _together(passages: Sequence[Passage]) -> Passage:
    return passages[0] if len(passages) == 1 else Passage([passage.rows[0] for passage in passages], flows=False)


def _runs_on(flow: Sequence[Row], row: Row, margin: float) -> bool:
    above = flow[-1]
    if above.broken and not row.marker:
        return True
    # Most lines go on in lower case from a line that reaches the margin.
    if row.text[0].islower() and not row.marker and margin - above.ends[-1] < _ROOM_TO_SPARE * above.size / 2:
        return True
    closed = ends_clause(above.text)
    if _starts_item(flow, row, closed):
        return False
    is_long = above.width > max(_PROSE_WIDTH * above.size, _NEARLY_FULL * (margin - above.starts[0]))
    if _ends_short(above, row, margin) and not (is_long and not closed and row.text[0].islower()):
        return False
    if row.text[0].islower() or _hangs_under(flow[0], row):
        return True
    is_narrow = margin - row.starts[0] < _PROSE_WIDTH * row.size and not is_unspaced(row.text[:1])
    is_justified = len(flow) > 1 and max(margin - each.ends[-1] for each in flow[-2:]) < _FLUSH * row.size
    if is_narrow and not is_justified:
        return False
    shift = (row.starts[0] - above.starts[0]) / row.size
    if abs(shift) < _INDENT or _are_centred(above, row):
        return not closed or len(flow) > 1 or _pitch(above, row) < _SINGLE_PITCH
    # Only a paragraph's first line may stand out or in.
    return len(flow) == 1 and (shift < 0 or not closed)


def _is_term(row: Row, below: Row) -> bool:
    """Whether the row is a term, a tab, and the start of a paragraph that hangs beside the term."""
    tabs = [at for at, gap in enumerate(row.gaps, 1) if gap > _CELL_GAP * row.size]
    if len(tabs) != 1 or abs(row.starts[tabs[0]] - below.starts[0]) > _INDENT * row.size:
        return False
    return row.ends[-1] - below.starts[0] > _PROSE_WIDTH * row.size and not _ends_short(row, below, below.ends[-1])


def _hangs_under(first: Row, row: Row) -> bool:
    """Whether `first` starts an item, and `row` is aligned with the item's text."""
    aligned = len(first.starts) > 1 and abs(row.starts[0] - first.starts[1]) < _INDENT * row.size
    return aligned and bool(first.marker)


def _starts_item(flow: Sequence[Row], row: Row, closed: bool) -> bool:
    """Whether the row starts a list item, and is no wrapped line that starts with a dash or "12." by chance."""
    marker = row.marker
    if not marker:
        one, other = _LETTERED.match(flow[0].text), _LETTERED.match(row.text)
        return bool(one and other and ord(other[1]) == ord(one[1]) + 1)
    in_list = flow[0].marker and abs(row.starts[0] - flow[0].starts[0]) < _INDENT * row.size
    hangs = len(row.starts) > 1 and row.gaps[0] > _FIGURE_GAP * row.size
    closed = closed or "://" in flow[-1].line.words[-1]  # no stop follows an address
    return bool(marker.lastgroup == "bullet" or closed or in_list or hangs or flow[-1].marker)


def _ends_short(above: Row, below: Row, margin: float) -> bool:
    word = below.size if is_unspaced(below.text[:1]) else below.ends[0] - below.starts[0]
    room = (margin - above.ends[-1]) * (2 if _are_centred(above, below) else 1)
    return room > word + _ROOM_TO_SPARE * above.size


def is_tabular(row: Row) -> bool:
    """Whether it is cells, or an entry in a table of contents."""
    if has_leader(row.text):
        return True
    if row.line.widest_gap <= _FIGURE_GAP * row.size:
        return False
    number = numbering(row.text)
    is_titled = number and row.text[number.end :].lstrip('[“"')[:1].isalpha()
    tabs = len(row.text[: number.end].split()) if number and is_titled else bool(row.marker)
    widest = max(row.gaps[tabs:], default=0) / row.size
    return widest > _CELL_GAP or (widest > _FIGURE_GAP and 2 * len(_FIGURE.findall(row.text)) >= len(row.starts))


def _is_single(passage: Passage) -> bool:
    return len(passage.rows) == 1 and not (passage.flows and passage.rows[0].marker)


def _is_next_line(upper: Passage, lower: Passage) -> bool:
    if not upper.flows and not lower.flows:
        return True
    [above], [below] = upper.rows, lower.rows
    is_sentence = above.width > _PROSE_WIDTH * above.size and above.text[-1] in ".!?。"
    return _pitch(above, below) < _SINGLE_PITCH and not is_sentence


def _are_apart(above: Row, below: Row) -> bool:
    """Whether two lines are separate paragraphs, when they have no neighbours to show the usual spacing."""
    is_wide = _pitch(above, below) > _SINGLE_PITCH and not _is_pushed_down(above, below)
    return is_wide and not below.text[0].islower()


def _is_pushed_down(above: Row, below: Row) -> bool:
    """Whether two lines lie no further apart than a tall formula in one of them needs."""
    bottoms = [style.formula.box[3] for style in above.line.styles if style.formula]
    tops = [style.formula.box[1] for style in below.line.styles if style.formula]
    if not (bottoms or tops):
        return False
    gap = min([below.baseline - _ASCENT * below.size, *tops]) - max([above.baseline + _DESCENT * above.size, *bottoms])
    return gap < _CLEARANCE * above.size < below.baseline - above.baseline


def _are_centred(above: Row, below: Row) -> bool:
    left, right = below.starts[0] - above.starts[0], above.ends[-1] - below.ends[-1]
    even = abs(left) > _INDENT * above.size and abs(left - right) < _INDENT * above.size / 2
    return even and not above.marker


def _same_type(one: Row, other: Row) -> bool:
    if one.size == other.size:
        return True
    runs_on = other.text[0].islower() and one.width > _PROSE_WIDTH * one.size and not ends_clause(one.text)
    factor = _NEAR_SIZE if runs_on else _SAME_SIZE
    return 1 / factor < one.size / other.size < factor


def _pitch(above: Row, below: Row) -> float:
    return (below.baseline - above.baseline) / above.size


# Code: rows in type of fixed width, in a document whose body is not.

#: A row within this many ems of the one above may be the rest of its sentence, such as a long address.
_WRAP_PITCH = 1.35
_MOST_SPACES, _MOST_BLANK_LINES = 120, 2


def code_runs(rows: Sequence[Row]) -> Iterator[tuple[list[Row], bool]]:
    prose: list[Row] = []
    for is_code, group in groupby(rows, _is_code):
        run = list(group)
        wrapped = len(run) == 1 and prose and run[0].baseline - prose[-1].baseline < _WRAP_PITCH * prose[-1].size
        if is_code and not wrapped and any(len(row.text) > 1 for row in run):
            yield prose, False
            yield run, True
            prose = []
        else:
            prose += run
    yield prose, False


def _is_code(row: Row) -> bool:
    """Whether a row is set as code. A struck row is not, since a listing could not show the strike."""
    return (row.fixed_width or row.tag == "Code") and not any(style.struck for style in row.line.styles)


def code_text(rows: Sequence[Row]) -> str:
    """The text of a listing, with the spaces and blank lines that the places of its words imply."""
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
        for word, start, stop, style in zip(line.words, line.starts, line.ends, line.styles, strict=True):
            least = bool(pieces) and not style.glued
            pieces.append(" " * min(max(round((start - end) / advance), least), _MOST_SPACES) + word)
            end = stop
        found.append("".join(pieces))
    return "\n".join(found).replace(HYPHEN, "-")
