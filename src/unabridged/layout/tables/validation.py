"""Decides whether a candidate is a table, or something else with rows and columns: prose, a list or a chart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, takewhile
from math import isclose
from operator import or_

from unabridged.layout.geometry import TextLayer, median
from unabridged.layout.tables import patterns
from unabridged.layout.tables.candidate import Slot, TableCandidate
from unabridged.layout.tables.phrases import Phrase, is_amount, within
from unabridged.layout.tables.rules import SHORTEST, SNAP, Lattice, between
from unabridged.model import Rectangle
from unabridged.tables import amounts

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
#: So few rows, of that many words on the whole, are titles side by side.
PROSE_ROWS = 3
#: Text runs on down a column when so many of its cells, and this share of them, start in mid-sentence.
RUNNING_LINES, RUNNING_SHARE = 5, 0.3
#: No more lists than this stand side by side.
MOST_LISTS = 4
#: No cell of a table's body is set this many times larger than the usual one.
MIXED_SIZES = 1.4
#: The most cells that are no marker in a column of markers; and the least that are page numbers in a column of those.
UNMARKED, PAGE_NUMBERS = 0.3, 0.8
#: In ems: how far the edges of a column's cells may differ; and the share of cells that must agree.
ALIGNED, ALIGNED_SHARE = 0.5, 0.6
#: In points: a line this near a lattice may be of the same table.
ADJOINING = 24.0
#: A share of a table's amounts.
NEARLY_ALL = 0.8


def is_ruled_table(candidate: TableCandidate, lattice: Lattice, artwork: Sequence[Rectangle]) -> bool:
    """Whether a ruled candidate is a table, rather than a chart, a diagram or a frame."""
    slots = candidate.slots
    rows, width = slots[-1].row + 1, max([slot.column for slot in slots]) + 1
    counts = Counter([slot.row for slot in slots])
    several = sum(count > 1 for count in counts.values())
    if len(lattice.vertical) == 2 and width == 1 < rows:  # a frame of rows
        return is_clear(lattice, artwork)
    if (
        not several
        or (several == 1 and max(counts.values()) < 3 and rows < 3)
        or (drawn := _drawn_share(lattice)) < DRAWN
        or _loose_share(lattice) > LOOSE
    ):
        return False
    drawn_rows, drawn_columns = (
        len({rule.at for rule in rules}) - 1 for rules in (lattice.horizontal, lattice.vertical)
    )
    # A heading over every column makes a table, though the rest be blank.
    least_columns = 2 if rows > 2 and drawn >= WELL_DRAWN else 3
    if counts[0] == width >= drawn_columns >= least_columns:
        return True
    if _is_on(lattice.box, artwork, or_among=drawn < WELL_DRAWN):
        return len(slots) >= max(FILLED_ON_ARTWORK * max(rows, drawn_rows) * width, LEGEND * (drawn < WELL_DRAWN))
    if drawn >= WELL_DRAWN and len([slot for slot in slots if not slot.column]) >= drawn_rows > 2:
        return True  # So does a label before every row.
    filled = sum([slot.row_span * slot.column_span for slot in slots])
    return (
        several > 1 and filled >= FILLED * rows * width and len(slots) >= FILLED_AS_DRAWN * drawn_rows * drawn_columns
    )


def is_unruled_table(candidate: TableCandidate, artwork: Sequence[Rectangle], *, between_rules: bool) -> bool:
    """Whether a candidate without vertical rules is a table, rather than prose, a list, labels or equations."""
    slots = candidate.slots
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
    if filled < FILLED or (is_labels and _is_on(candidate.box, artwork, or_among=True)):
        return False
    ordered = [columns[column] for column in range(width)]
    if _is_contents(ordered) or _is_scattered(ordered, candidate.header_rows):
        return False
    axes = [_is_axis(slot.text for slot in column) for column in (ordered[0], ordered[-1])]
    if (all(axes) and width == 2 and not candidate.header_rows) or (
        any(axes) and filled < FILLED_BESIDE_AXIS and not patterns.is_year(ordered[0][-1].text)
    ):
        return False
    text = ordered[1] if width > 2 and _are_markers(ordered[0]) else ordered[0]
    if not numeric and filled < FILLED_BESIDE_PROSE and _words(text) > PROSE_WORDS:
        return False
    if _is_running_on(ordered) or (not numeric and (_are_items(ordered) or are_fields(candidate))):
        return False
    if between_rules:
        return several >= 4 or not _is_list(ordered)
    if not numeric and _has_mixed_sizes(ordered, candidate.header_rows):
        return False
    if not numeric and (_is_prose(ordered) or all(slot.phrases[0].style.fixed_width for slot in slots)):
        return False
    return not (_is_list(ordered) or _is_mathematics(slots, ordered))


def is_clear(lattice: Lattice, artwork: Sequence[Rectangle]) -> bool:
    """Whether a lattice lies on no picture or chart. One that draws little of its grid is no drawing for that alone."""
    return not _is_on(lattice.box, [box for box in artwork if box != lattice.box], or_among=False)


def may_be_a_part(candidate: TableCandidate, lattice: Lattice, phrases: Sequence[Phrase]) -> bool:
    """Whether a lattice may be only a part of a table: a box around one column, or the slivers of shaded cells.

    It then lacks a side, a header or a body, and the last two lie beside it.
    """
    left, top, right, bottom = lattice.box
    inner = [rule.at for rule in lattice.vertical if rule.at > left + SHORTEST]
    if len(inner) == len(lattice.vertical) or not inner or inner[-1] < right - SHORTEST:
        return True
    if not any(map(is_amount, reversed(candidate.phrases))):
        return any(map(is_amount, within(phrases, (inner[0], bottom, right, bottom + ADJOINING))))
    first_row = [slot.phrases[-1] for slot in takewhile(lambda slot: not slot.row, candidate.slots)]
    if not any(map(is_amount, first_row[1:])):
        return False
    above = within(phrases, (inner[0], top - ADJOINING, right, top))
    return first_row[0].is_amount or any(phrase.left > inner[0] and amounts.is_period(phrase.text) for phrase in above)


def gives_way(part: TableCandidate, statements: Sequence[TableCandidate]) -> bool:
    """Whether some statements hold nearly all of a part's amounts, or of its words if it has none.

    Where one holds nothing else and finds fewer columns in it, the rules know better.
    """
    meeting = [statement for statement in statements if not statement.numbers.isdisjoint(part.numbers)]
    if len(meeting) == 1 and meeting[0].numbers <= part.numbers and _most_cells(meeting[0]) < _most_cells(part):
        return False
    own = list(filter(is_amount, part.phrases)) or part.phrases
    held = [phrase for phrase in own if any(phrase.numbers[0] in statement.numbers for statement in meeting)]
    return len(held) >= NEARLY_ALL * len(own)


def _most_cells(table: TableCandidate) -> int:
    """How many cells hold more than a sign in the fullest row."""
    return max(Counter(slot.row for slot in table.slots if any(map(str.isalnum, slot.text))).values(), default=0)


def is_statement(candidate: TableCandidate, artwork: Sequence[Rectangle]) -> bool:
    """Whether the candidate that was found around some amounts is a table."""
    if candidate.slots[-1].row < candidate.header_rows:
        return not _is_on(candidate.box, artwork, or_among=True)
    last = max(slot.column for slot in candidate.slots)
    for column in (0, last) if last < FEW_COLUMNS else ():
        texts = [slot.phrases[0].words[0] for slot in candidate.slots if slot.column == column]
        if _is_axis(texts) and not patterns.is_year(texts[-1]):
            return False
    body = [slot for slot in candidate.slots if slot.row >= candidate.header_rows]
    is_dated = any(amounts.is_period(slot.text) for slot in candidate.slots[: -len(body)] if slot.column)
    has_sums = any(patterns.is_sum(slot.text) for slot in body if slot.column)
    is_labelled = any(patterns.has_word(slot.text) for slot in body if not slot.column)
    if all(slot.phrases[0].is_amount for slot in candidate.slots):
        return False
    if is_labelled and (is_dated or has_sums) and not _is_on(candidate.box, artwork, or_among=True):
        return True
    return is_unruled_table(candidate, artwork, between_rules=is_labelled and candidate.header_rows > 0)


def _words(column: Sequence[Slot]) -> float:
    counts = [len(phrase.words) for slot in column for phrase in slot.phrases]
    return sum(counts) / len(counts)


def _is_list(columns: Sequence[Sequence[Slot]]) -> bool:
    """Whether the columns are markers, with nothing but words beside them."""
    rest = [column for column in columns if not _are_markers(column)]
    if len(rest) == 1 and rest[0] is columns[-1]:
        return 2 * sum(slot.phrases[0].is_figure for slot in rest[0]) < len(rest[0])
    return all(slot.phrases[0].words[0] in patterns.BULLETS for slot in columns[-1])


def _are_markers(column: Sequence[Slot]) -> bool:
    return sum(not patterns.is_marker(slot.text) for slot in column) <= UNMARKED * len(column)


def are_fields(candidate: TableCandidate) -> bool:
    """Whether each cell has a label of its own before its value, so that none heads another."""
    return all(patterns.is_field(slot.text) for slot in candidate.slots)


def _are_items(columns: Sequence[Sequence[Slot]]) -> bool:
    """Whether the columns are notes after their marks in brackets, or lists side by side."""
    firsts = [[slot.phrases[0].words[0] for slot in column] for column in columns]
    if all(word[0] == "(" and patterns.is_marker(word) for word in firsts[0]):
        return len(columns) == 2 or max(map(_words, columns)) > 2 * PROSE_WORDS
    return len(columns) <= MOST_LISTS and all(
        sum(word in patterns.BULLETS | patterns.BOXES for word in words) >= max(len(words) - 1, 2) for words in firsts
    )


def _is_running_on(columns: Sequence[Sequence[Slot]]) -> bool:
    """Whether sentences run on from row to row in every column, as they do in a page's own columns."""
    if min(map(_words, columns)) >= 2 * PROSE_WORDS:
        return any(slot.phrases[0].text[0].islower() for slot in columns[0])
    first, *rest = [slot.phrases[0].text[0] for slot in columns[0]]
    if min(map(_words, columns)) > PROSE_WORDS and first.isupper() and rest and all(map(str.islower, rest)):
        return not any(slot.phrases[0].is_bold for slot in columns[0])
    for column in columns:
        lines = [slot.phrases[0] for slot in column]
        running = [slot for slot in column if slot.text[0].islower() and len(slot.text.split()) > FLOWING_WORDS]
        opening = [line for line in lines if line.text.lstrip('"“')[:1].isupper() and len(line.words) > FLOWING_WORDS]
        if len(running) < max(RUNNING_LINES, RUNNING_SHARE * len(lines)) or not opening:
            return False
    return True


def _has_mixed_sizes(columns: Sequence[Sequence[Slot]], header_rows: int) -> bool:
    """Whether the rows are set in type of very different sizes, as the panels of a leaflet or a slide are."""
    sizes = [phrase.size for column in columns for slot in column if slot.row >= header_rows for phrase in slot.phrases]
    return bool(sizes) and max(sizes) > MIXED_SIZES * median(sizes)


def _is_contents(columns: Sequence[Sequence[Slot]]) -> bool:
    """Whether the columns are a table of contents: titles, perhaps numbered, and page numbers that never fall."""
    if len(columns) > 3:
        return False
    texts = [slot.phrases[0].text for slot in columns[-1]]
    if len(columns) == 3 and 2 * sum(slot.phrases[0].is_figure for slot in columns[1]) > len(columns[1]):
        return False
    pages = [int(text) for text in texts if text.isdecimal() and len(text) < 5]
    if sum(bool(patterns.is_page_number(text)) for text in texts) < PAGE_NUMBERS * len(texts):
        return False
    headed = not patterns.is_page_number(texts[0]) and texts[0].lower() not in ("page", "seite", "página")
    return not headed and sum(a > b for a, b in pairwise(pages)) <= len(pages) // 10


def _is_scattered(columns: Sequence[Sequence[Slot]], header_rows: int) -> bool:
    """Whether the cells keep to no edge, like the labels of a drawing or the words of justified lines."""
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
    is_titles = max(map(len, columns)) <= PROSE_ROWS and _words([*chain(*columns)]) >= PROSE_WORDS
    return min(map(_words, columns)) >= (FLOWING_WORDS if flowing or is_titles else PROSE_WORDS)


def _is_mathematics(slots: Sequence[Slot], columns: Sequence[Sequence[Slot]]) -> bool:
    if all(patterns.is_equation_number(slot.text) for slot in columns[-1]):
        return True
    return sum(bool(patterns.has_mathematics(slot.text)) for slot in slots) > MATHEMATICS * len(slots)


# Charts and diagrams, whose labels and grid lines can look like a table.

#: The least that a table draws of the grid that its rules imply. Bars and boxes draw less.
DRAWN = 0.5
#: With a larger share of loose ends, rules are the dimension lines of a diagram.
LOOSE = 0.35
#: A lattice that draws less, with this many vertical rules, is itself a drawing.
BARS = 8
#: A picture that covers this share of the page is its background, or its scan.
BACKGROUND = 0.8
#: Text is on a drawing that covers this share of its box, or among this many smaller ones.
COVERED, PIECES = 0.2, 3
#: The fewest numbers on an axis.
TICKS = 4
#: The axes and labels of charts side by side make no more columns than this.
FEW_COLUMNS = 4


def _drawn_share(lattice: Lattice) -> float:
    left, top, right, bottom = lattice.box
    whole = drawn = 0.0
    for rules, length in ((lattice.horizontal, right - left), (lattice.vertical, bottom - top)):
        whole += length * len({rule.at for rule in rules})
        drawn += sum([rule.end - rule.start for rule in rules])
    return drawn / whole


def _loose_share(lattice: Lattice) -> float:
    """The share of the rules' ends that meet neither another rule's line nor a side of the lattice."""
    left, top, right, bottom = lattice.box
    loose = 0
    for rules, others, sides in (
        (lattice.horizontal, lattice.vertical, (left, right)),
        (lattice.vertical, lattice.horizontal, (top, bottom)),
    ):
        ends = [end for rule in rules for end in (rule.start, rule.end) if sides[0] + SNAP < end < sides[1] - SNAP]
        loose += sum(not between(others, end - SNAP, end + SNAP) for end in ends)
    return loose / (2 * (len(lattice.horizontal) + len(lattice.vertical)))


def drawings(layer: TextLayer, lattices: Iterable[Lattice]) -> list[Rectangle]:
    """The boxes of a page's pictures and charts, but for a background."""
    page = BACKGROUND * layer.width * layer.height
    bars = [found.box for found in lattices if len(found.vertical) >= BARS and _drawn_share(found) < DRAWN]
    return [box for box in (*layer.artwork, *bars) if _shared_area(box, box) < page]


def _is_on(box: Rectangle, artwork: Sequence[Rectangle], *, or_among: bool) -> bool:
    """Whether a box lies on artwork, or with `or_among`, among several pieces of it."""
    areas = [area for drawing in artwork if (area := _shared_area(box, drawing))]
    return sum(areas) > COVERED * _shared_area(box, box) or (or_among and len(areas) >= PIECES)


def _shared_area(a: Rectangle, b: Rectangle) -> float:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))


def _is_axis(texts: Iterable[str]) -> bool:
    """Whether the texts are numbers that fall by equal steps, as on a chart's axis."""
    digits = (text.strip("%$€£").replace(",", "").replace(" ", "").replace("−", "-") for text in texts)
    values = (float(text) for text in digits if text.removeprefix("-").replace(".", "", 1).isdecimal())
    steps: list[float] = []
    for above, below in pairwise(values):
        steps.append(above - below)
        if not (steps[0] > 0 and isclose(steps[-1], steps[0], rel_tol=0.01)):
            return False
    return len(steps) + 1 >= TICKS
