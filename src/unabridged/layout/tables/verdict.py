"""Whether a draft is a table, or something else that has rows and columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import or_

from unabridged.layout.tables import charts, signs
from unabridged.layout.tables.draft import Draft, Slot
from unabridged.layout.tables.phrases import Phrase
from unabridged.layout.tables.rules import Lattice
from unabridged.model import Rectangle

#: The least share of slots that hold text: anywhere, and where a drawing lies.
FILLED, FILLED_ON_ARTWORK = 0.25, 0.6
#: Likewise, counting the rows and columns that are drawn and hold nothing.
FILLED_AS_DRAWN = 0.12
#: Likewise, when the first column is running text and the others may be notes in its margin.
FILLED_BESIDE_PROSE = 0.75
#: A lattice with this share of its grid drawn is a table though its cells hold small pictures.
WELL_DRAWN = 0.8
#: With less than this share filled, a column of evenly falling numbers is a chart's axis.
FILLED_BESIDE_AXIS = 0.8
#: Fewer cells of words than this, on a drawing, are its legend.
LEGEND = 16
#: Without rules, the most cells that may cross a gutter, and that may hold signs of mathematics or code.
CROSSING, MATHEMATICS = 0.25, 0.25
#: A column whose lines have this many words on average is running text; fewer do, if most lines start in lower case.
PROSE_WORDS, FLOWING_WORDS = 4.0, 2.5
#: The most cells that are no marker in a column of markers; and the least that are page numbers in a column of those.
UNMARKED, PAGE_NUMBERS = 0.3, 0.8
#: In ems: how far the edges of a column's cells may differ; and the share of cells that must agree.
ALIGNED, ALIGNED_SHARE = 0.5, 0.6


def is_ruled_table(draft: Draft, lattice: Lattice, artwork: Sequence[Rectangle]) -> bool:
    slots = draft.slots
    rows, width = slots[-1].row + 1, max([slot.column for slot in slots]) + 1
    counts = Counter([slot.row for slot in slots])
    several = sum(count > 1 for count in counts.values())
    if (
        not several
        or (several == 1 and max(counts.values()) < 3 and rows < 3)
        or (drawn := charts.drawn_share(lattice)) < charts.DRAWN
    ):
        return False
    drawn_rows, drawn_columns = (len({rule.at for rule in rules}) - 1 for rules in (lattice.level, lattice.upright))
    if counts[0] == width >= drawn_columns > 2:  # a heading over every column, though the rest be blank
        return True
    if charts.is_on(lattice.box, artwork, or_among=drawn < WELL_DRAWN):
        return len(slots) >= max(FILLED_ON_ARTWORK * max(rows, drawn_rows) * width, LEGEND * (drawn < WELL_DRAWN))
    filled = sum([slot.row_span * slot.column_span for slot in slots])
    return (
        several > 1 and filled >= FILLED * rows * width and len(slots) >= FILLED_AS_DRAWN * drawn_rows * drawn_columns
    )


def is_unruled_table(draft: Draft, artwork: Sequence[Rectangle], *, between_rules: bool) -> bool:
    slots = draft.slots
    columns: dict[int, list[Slot]] = defaultdict(list)
    for slot in slots:
        columns[slot.column].append(slot)
    rows, width = slots[-1].row + 1, len(columns)
    several = sum(count > 1 for count in Counter([slot.row for slot in slots]).values())
    figures = len([slot for slot in slots if slot.column and slot.phrases[0].is_figure])
    numeric = 3 * figures >= len(slots) - len(columns[0]) and figures > 1
    least = 2 if between_rules or (numeric and width > 3) else 3 if numeric or width > 2 else 4
    if width < 2 or several < least or 2 * several < rows:
        return False
    filled = len(slots) / (rows * width)
    is_labels = filled < FILLED_ON_ARTWORK or (not numeric and len(slots) < LEGEND)
    if filled < FILLED or (is_labels and charts.is_on(draft.box, artwork, or_among=True)):
        return False
    ordered = [columns[column] for column in range(width)]
    if _is_contents(ordered) or _is_scattered(ordered, draft.header_rows):
        return False
    axes = [charts.is_axis([slot.text for slot in column]) for column in (ordered[0], ordered[-1])]
    if (all(axes) and width == 2 and not draft.header_rows) or (
        any(axes) and filled < FILLED_BESIDE_AXIS and not signs.is_year(ordered[0][-1].text)
    ):
        return False
    if not numeric and filled < FILLED_BESIDE_PROSE and _words(ordered[0]) > PROSE_WORDS:
        return False
    if between_rules:
        return several >= 4 or not _is_list(ordered)
    if not numeric and (_is_prose(ordered) or all(slot.phrases[0].look.fixed_width for slot in slots)):
        return False
    return not (_is_list(ordered) or _is_mathematics(slots, ordered))


def _words(column: Sequence[Slot]) -> float:
    counts = [len(phrase.words) for slot in column for phrase in slot.phrases]
    return sum(counts) / len(counts)


def _is_list(columns: Sequence[Sequence[Slot]]) -> bool:
    """Markers, and beside them nothing but words."""
    rest = [column for column in columns if sum(not signs.is_marker(s.text) for s in column) > UNMARKED * len(column)]
    if len(rest) == 1 and rest[0] is columns[-1]:
        return 2 * sum(slot.phrases[0].is_figure for slot in rest[0]) < len(rest[0])
    return all(slot.phrases[0].words[0] in signs.BULLETS for slot in columns[-1])


def _is_contents(columns: Sequence[Sequence[Slot]]) -> bool:
    """Titles, perhaps numbered, and page numbers that never fall."""
    if len(columns) > 3:
        return False
    texts = [slot.text for slot in columns[-1]]
    if len(columns) == 3 and 2 * sum(slot.phrases[0].is_figure for slot in columns[1]) > len(columns[1]):
        return False
    pages = [int(text) for text in texts if text.isdecimal() and len(text) < 5]
    if sum(bool(signs.is_page_number(text)) for text in texts) < PAGE_NUMBERS * len(texts):
        return False
    headed = not signs.is_page_number(texts[0]) and texts[0].lower() not in ("page", "seite", "página")
    return not headed and sum(a > b for a, b in pairwise(pages)) <= len(pages) // 10


def _is_scattered(columns: Sequence[Sequence[Slot]], header_rows: int) -> bool:
    """The labels of a drawing, and the words of justified lines, keep to no edge."""
    cells = aligned = crossing = 0
    for column in columns[1:]:
        body = [slot for slot in column if slot.row >= header_rows]
        body = body if len(body) > 1 else list(column)
        phrases = [slot.phrases[0] for slot in body]
        cells += len(body)
        crossing += len([slot for slot in body if slot.column_span > 1])
        aligned += _aligned(phrases)
    return crossing > CROSSING * cells or aligned < ALIGNED_SHARE * cells


def _aligned(phrases: Sequence[Phrase]) -> int:
    """How many keep to one edge or to the centre, or are figures, which may keep to their decimal points."""
    figures = sum([phrase.is_figure for phrase in phrases]) if len(phrases) > 2 else 0
    if figures == len(phrases):
        return figures
    edges = ([p.left for p in phrases], [p.right for p in phrases], [(p.left + p.right) / 2 for p in phrases])
    return max(figures, *[_agreeing(sorted(edge), ALIGNED * phrases[0].size) for edge in edges])


def _agreeing(edges: Sequence[float], tolerance: float) -> int:
    near = [after - before <= tolerance for before, after in pairwise(edges)]
    return sum(map(or_, [False, *near], [*near, False]))


def _is_prose(columns: Sequence[Sequence[Slot]]) -> bool:
    phrases = [phrase for column in columns for slot in column for phrase in slot.phrases]
    flowing = 2 * sum(phrase.text[0].islower() for phrase in phrases) > len(phrases)
    return min(map(_words, columns)) >= (FLOWING_WORDS if flowing else PROSE_WORDS)


def _is_mathematics(slots: Sequence[Slot], columns: Sequence[Sequence[Slot]]) -> bool:
    if all(signs.is_equation_number(slot.text) for slot in columns[-1]):
        return True
    return sum(bool(signs.has_mathematics(slot.text)) for slot in slots) > MATHEMATICS * len(slots)
