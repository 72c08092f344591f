"""Finds the headings of a page. `title_lines` judges each passage; here they are joined, or taken back, as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from unabridged.layout import clauses
from unabridged.layout.clauses import Clause, Setting
from unabridged.layout.emphasis import Emphasis
from unabridged.layout.geometry import Line
from unabridged.layout.markers import ends_clause
from unabridged.layout.passages import Passage
from unabridged.layout.title_lines import (
    MOST_ROWS,
    REACH,
    Content,
    Neighbours,
    Page,
    Title,
    overlap,
    stated_level,
    title_of,
)
from unabridged.titles import CAPTION, Numbering, has_title_case, numbering, reads_as_title

#: How many passages after a line show what it heads.
_LOOK_AHEAD = 3
#: So many headings alike, with nothing between them, are a list.
_LEAST_LISTED = 4
#: A page that lists so many named divisions, with that many page numbers, is a table of contents.
_LEAST_ENTRIES, _LEAST_PAGE_NUMBERS = 5, 3
#: The lines of one title lie within this many ems of each other, from baseline to baseline.
_TITLE_PITCH = 1.45


def find(content: Sequence[Content], page: Page) -> list[Content | Title]:
    """The content, with a `Title` in place of each passage that is a heading."""
    joined = list(_whole_titles(content, page))
    found: list[Content | Title] = list(joined)
    before = None
    for at, each in enumerate(joined):
        passage = each if isinstance(each, Passage) else None
        if passage and (title := title_of(passage, Neighbours(before, joined[at + 1 : at + 1 + _LOOK_AHEAD]), page)):
            found[at] = title
        before = passage
    return found if found == joined else _without_entries(_without_lists(_with_labels(found, page)), page)


def clauses_in(found: Sequence[Content | Title], page: Page) -> list[tuple[Clause, bool]]:
    """The numbered clauses of a page, each with whether all of it is a heading."""
    return [
        (clause, isinstance(each, Title))
        for each in found
        if (passage := _passage(each)) and passage.section and (clause := clauses.clause_of(passage, page.underlines))
    ]


def with_clauses(
    found: list[Content | Title], page: Page, series: Callable[[], Mapping[str, Setting]]
) -> list[Content | Title]:
    """The content, with the run-in titles of its clauses as headings. `series` may lay out other pages."""
    if not (parted := clauses.headed(clauses_in(found, page), series)):
        return found
    result: list[Content | Title] = []
    for each in found:
        if isinstance(each, Passage) and each in parted:
            title, *text = parted[each]
            result += [Title(title, Emphasis.BOLD, stated_level(title, page.bookmarks)), *text]
        else:
            result.append(each)
    return result


def contents_entries(found: Sequence[Content | Title], lines: Sequence[Line]) -> list[Numbering]:
    """The numbers of the named divisions that a page lists, from the top, if it is a table of contents."""
    texts = [line.text for line in sorted(lines, key=attrgetter("baseline"))]
    numbers = [(numbering(text), text.lower()) for text in texts if not CAPTION.match(text)]
    named = [number for number, text in numbers if number and number.word and text.startswith(f"{number.word} ")]
    pages = sum(text[number.end if number else 0 :].rpartition(" ")[2].isdecimal() for number, text in numbers)
    in_text = sum(
        isinstance(each, Title) or passage.is_text
        for each in found
        if (passage := _passage(each)) and passage.number and passage.number.word
    )
    return named if len(named) >= _LEAST_ENTRIES and pages >= _LEAST_PAGE_NUMBERS and 2 * in_text < len(named) else []


def _passage(each: Content | Title) -> Passage | None:
    return each.passage if isinstance(each, Title) else each if isinstance(each, Passage) else None


def _whole_titles(content: Sequence[Content], page: Page) -> Iterator[Content]:
    """Joins the lines of a large title, which may be broken anywhere."""
    held: Passage | None = None
    larger = page.body.larger
    for each in content:
        if held and isinstance(each, Passage) and _goes_on(held, each, page):
            held = held.of_rows(held.rows + each.rows)
            continue
        if held:
            yield held
        held = each if isinstance(each, Passage) and each.rows[0].size >= larger else None
        if not held:
            yield each
    if held:
        yield held


def _goes_on(title: Passage, passage: Passage, page: Page) -> bool:
    above, below = title.rows[-1], passage.rows[0]
    if (above.size, above.bold, above.tag) != (below.size, below.bold, below.tag) or passage.number or below.marker:
        return False
    is_under = 0 < below.baseline - above.baseline < _TITLE_PITCH * above.size and overlap(above, below)
    is_short = len(title.rows) + len(passage.rows) <= MOST_ROWS and not ends_clause(above.text)
    return is_under and is_short and not any(stated_level(each, page.bookmarks) for each in (title, passage))


def _with_labels(found: Sequence[Content | Title], page: Page) -> list[Content | Title]:
    """Joins a number that has a line to itself, such as "Article IV", to the title under or beside it."""
    result: list[Content | Title] = []
    for each in found:
        if result and (whole := _labelled(result[-1], each, page)):
            result[-1] = whole
        else:
            result.append(each)
    return result


def _labelled(upper: Content | Title, lower: Content | Title, page: Page) -> Title | None:
    """The two as one heading, if they are a label and its title. A bold "Chapter 3" in a type of its own is none."""
    label, title = _passage(upper), _passage(lower)
    if not (label and title and label.section) or title.number or label.words or len(title.rows) > MOST_ROWS:
        return None
    above, below = label.rows[-1], title.rows[0]
    is_centred = abs(above.starts[0] + above.ends[-1] - below.starts[0] - below.ends[-1]) < 2 * above.size
    is_aligned = is_centred or abs(above.starts[0] - below.starts[0]) < above.size
    is_beside = (
        abs(below.baseline - above.baseline) < above.size / 2
        and 0 < below.starts[0] - above.ends[-1] < 2 * REACH * above.size
    )
    if not (is_beside or (is_aligned and 0 < below.baseline - above.baseline < REACH * above.size)):
        return None
    whole = label.of_rows(label.rows + title.rows)
    if isinstance(upper, Title) and (above.size, above.bold) == (below.size, below.bold):
        is_title = isinstance(lower, Title) or (has_title_case(title.text) and reads_as_title(title.text))
        return upper._replace(passage=whole) if is_title else None
    least = page.body.larger if above.text.isdecimal() else page.body.size  # A small one is the number of the page.
    return (
        lower._replace(passage=whole)
        if isinstance(lower, Title) and (is_beside or not (above.bold and label.section.word)) and above.size >= least
        else None
    )


def _without_lists(found: Sequence[Content | Title]) -> list[Content | Title]:
    """Takes back the headings that head nothing: a list of names, and a byline before a greater heading."""
    result: list[Content | Title] = []
    for kind, group in groupby(found, _kind):
        run = list(group)
        if kind and len(run) >= _LEAST_LISTED:
            run = [_passage(each) or each for each in run]
        last, first = result[-1] if result else None, run[0]
        if isinstance(last, Title) and isinstance(first, Title) and not last.stated and not last.passage.section:
            above, below = last.passage.rows[0], first.passage.rows[0]
            if not above.bold and (above.size, above.bold) < (below.size, below.bold):
                result[-1] = last.passage
        result += run
    return result


def _kind(each: Content | Title) -> tuple[int, Emphasis, str] | None:
    if not isinstance(each, Title) or each.stated:
        return None
    number = each.passage.number
    return round(each.passage.rows[0].size), each.emphasis, number.scheme if number else ""


def _without_entries(found: list[Content | Title], page: Page) -> list[Content | Title]:
    """Takes back the headings that are entries of a table of contents: they head no text, nor do others like them."""
    named = [
        (at, each.passage, number.scheme)
        for at, each in enumerate(found)
        if isinstance(each, Title) and (number := each.passage.number) and number.word
    ]
    idle = [
        (at, passage, scheme)
        for at, passage, scheme in named
        if not _leads_to_text(found[at + 1 : at + 1 + _LOOK_AHEAD])
    ]
    if not (idle and (entries := contents_entries(found, page.layer.lines))):
        return found
    listed = Counter(entry.scheme for entry in entries)
    listed.subtract(scheme for _, _, scheme in named)
    listed.update(scheme for _, _, scheme in idle)
    taken = {at: passage for at, passage, scheme in idle if listed[scheme] > 1}
    return [taken.get(at, each) for at, each in enumerate(found)]


def _leads_to_text(after: Sequence[Content | Title]) -> bool:
    first = next((each for each in after if not isinstance(each, Title)), None)
    return isinstance(first, Passage) and first.is_text
