"""Gives each heading its level. A bookmark or a tag states it; else the rank of the heading's style decides.

A level depends on the heading and on a sample of the pages, and on nothing else. So headings of one style and numbering
have one level throughout. The sample of a long document lacks some styles, and levels are left free for those.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from unabridged.layout.body import BodyStyle
from unabridged.layout.emphasis import Emphasis
from unabridged.layout.geometry import Line
from unabridged.layout.headings import contents_entries
from unabridged.layout.passages import Passage
from unabridged.layout.title_lines import Content, Title
from unabridged.titles import Numbering

_DEEPEST = 6
#: Type within this factor of the body's has the body's size. A series keeps its rank within that factor of its size.
_SAME_SIZE, _NEAR_SIZE = 1.05, 1.25
#: What a title page has under its lines is shorter than this many rows.
_LEAST_TEXT_ROWS = 3
#: In ems. A wider gap after a number is a tab.
_TAB = 0.7


class Grade(IntEnum):
    """The rank of a heading among those of its size. Each further level of a number, as in "2.1.3", is one lower."""

    PLAIN = 0
    ITALIC = 1
    TINT = 2
    BOLD_ITALIC = 3
    BOLD = 4
    SUBSECTION = 8  # "2.1"
    SECTION = 9  # "2", or capitals
    NAMED = 10  # "Note 2", or "II."
    DIVISION = 11  # "Part II"


class Rank(NamedTuple):
    """How a heading is set. Of two ranks, the greater heads the greater section."""

    size: float  # 0 for the size of the body
    grade: int


class Scale(NamedTuple):
    """The levels of a document's headings."""

    levels: Mapping[Rank, int]
    #: The rank of each scheme of numbers, and the level of those that the table of contents lists.
    ranks: Mapping[str, Rank] = {}
    listed: Mapping[str, int] = {}
    #: Whether bookmarks or tags declare the headings, so that a line in a quiet type is none.
    declared: bool = False


class SamplePage(NamedTuple):
    """A page of the sample, with its headings found."""

    content: Sequence[Content | Title]
    lines: Sequence[Line]
    body: BodyStyle
    is_front: bool = False  # whether it is one of the first pages
    is_cover: bool = False  # whether it is the very first


def level_of(title: Title, body: BodyStyle, scale: Scale, *, on_first_page: bool) -> int:
    """The heading's level; 0 if the document's declared headings show that it is none."""
    if title.stated:
        return min(title.stated, _DEEPEST)
    rank, number = _rank(title, body), _section_number(title)
    if scale.declared and not (rank.size or number) and title.emphasis < Emphasis.BOLD_ITALIC:
        return 0
    if listed := _listed_level(title, scale.listed):
        return listed
    if number and _is_letter(number, scale.ranks):
        number = number.as_letter()
    if number and (usual := scale.ranks.get(number.scheme)):
        sizes = sorted([rank.size or body.size, usual.size or body.size])
        rank = usual if sizes[1] < _NEAR_SIZE * sizes[0] else rank
    if rank in scale.levels:
        return min(scale.levels[rank], _DEEPEST)
    greater = [level for other, level in scale.levels.items() if other > rank]
    lesser = [level for other, level in scale.levels.items() if other < rank]
    level = max([*greater, *(scale.listed.values() if not (on_first_page and rank.size) else ())], default=0) + 1
    if number and number.depth > 1:
        return min(max(level, number.depth), _DEEPEST)
    return min(level, *lesser, _DEEPEST)


def scale_of(pages: Sequence[SamplePage], *, is_partial: bool) -> Scale:
    """Ranks the headings of some pages, which are all that the document has unless `is_partial`."""
    listed = _listed_schemes(pages) if is_partial else {}
    seen = [each for page in pages for each in _sightings(page, listed, is_partial)]
    stated: dict[Rank, Counter[int]] = defaultdict(Counter)
    for each in seen:
        if each.stated:
            stated[each.rank][each.stated] += 1
    pinned = {rank: _usual_level(count) for rank, count in stated.items()}
    usual = _usual_ranks([(each.number, each.rank) for each in seen if each.number and not each.is_front_matter])
    ranks = {*usual.values(), *stated, *(each.rank for each in seen if not (each.number or each.is_front_matter))}
    if sum(count.total() for count in stated.values()) > 1:
        return Scale(_numbered(ranks, pinned, 0), usual, {}, True)
    above = max(listed.values(), default=0)
    if is_partial:
        ranks |= _unseen(ranks, usual, has_contents=bool(listed))
        has_title = any(each.is_front_matter and all(each.rank > rank for rank in ranks) for each in seen)
        above = above or int(has_title and len(ranks) < _DEEPEST - 1)
    return Scale(_numbered(ranks, pinned, above), usual, listed)


class _Sighting(NamedTuple):
    """A heading of the sample."""

    rank: Rank
    number: Numbering | None
    stated: int
    is_front_matter: bool  # A line of the title pages takes no level from the rest.


def _sightings(page: SamplePage, listed: Mapping[str, int], is_partial: bool) -> Iterator[_Sighting]:
    for each, after in pairwise([*page.content, None]):
        if isinstance(each, Title) and (each.stated or not _listed_level(each, listed)):
            rank, number = _rank(each, page.body), _section_number(each)
            heads_text = isinstance(after, Passage) and after.flows and len(after.rows) >= _LEAST_TEXT_ROWS
            is_division = number and not (number.word and (rank.size or page.is_cover))
            yield _Sighting(rank, number, each.stated, is_partial and page.is_front and not (heads_text or is_division))


def _listed_level(title: Title, listed: Mapping[str, int]) -> int:
    return listed.get(title.passage.number.scheme, 0) if title.passage.number else 0


def _usual_ranks(numbered: Sequence[tuple[Numbering, Rank]]) -> dict[str, Rank]:
    """The most common rank of each scheme. Among letters, with no other Roman numeral about, "I" is a letter."""
    certain = {number.scheme for number, _ in numbered if not number.letter}
    counts: dict[str, Counter[Rank]] = defaultdict(Counter)
    for number, rank in numbered:
        if not _is_letter(number, certain):
            counts[number.scheme][rank] += 1
    return {scheme: count.most_common(1)[0][0] for scheme, count in counts.items()}


def _is_letter(number: Numbering, schemes: Collection[str]) -> bool:
    return bool(number.letter) and number.scheme not in schemes and number.as_letter().scheme in schemes


def _usual_level(stated: Counter[int]) -> int:
    """The deepest level that a style often has. A heading that is too high would take over what follows it."""
    most = max(stated.values())
    return max(level for level, count in stated.items() if 2 * count >= most)


def scale_for_scans(titles: Iterable[Title], body: BodyStyle) -> Scale:
    """The scale for one of several scanned pages. It is the same for each, as OCR reads a page without the others."""
    levels = {Rank(0, Grade.DIVISION): 1, Rank(0, Grade.NAMED): 2, Rank(0, Grade.SECTION): 2}
    levels |= {Rank(0, Grade.SUBSECTION): 3}
    for title in titles:
        rank = _rank(title, body)
        if rank.size and not _section_number(title):
            levels[rank] = 1
    return Scale(levels)


def _section_number(title: Title) -> Numbering | None:
    """The number of the section. One that runs on into the title may be part of a name, as in "Tier 1 Capital"."""
    number, row = title.passage.section, title.passage.rows[0]
    if not number:
        return None
    runs_on = number.end < len(row.text) and row.text[: number.end].rstrip()[-1].isalnum()
    is_name = number.scheme.endswith(" 1") and runs_on and row.line.widest_gap < _TAB * row.size
    return None if is_name else number


def _rank(title: Title, body: BodyStyle) -> Rank:
    row, number = title.passage.rows[-1], _section_number(title)
    is_larger = row.size >= body.larger if body.recognised else row.size > _SAME_SIZE * body.size
    size = round(row.size * 2) / 2 if is_larger and not (body.recognised and number) else 0
    if number and number.depth > 1:
        return Rank(size, max(Grade.SECTION + 1 - number.depth, Grade.BOLD + 1))
    if size:  # Where size ranks headings, "References" is the equal of "7 Results".
        is_loud = row.bold or title.emphasis is Emphasis.DISPLAY or number
        return Rank(size, Grade.SECTION if is_loud else Grade.BOLD)
    if number and number.word:
        has_digits = any(map(str.isdecimal, title.passage.text[: number.end]))
        return Rank(0, Grade.NAMED if has_digits else Grade.DIVISION)
    if number and number.scheme == "A":
        return Rank(0, Grade.SUBSECTION if title.emphasis >= Emphasis.BOLD else Grade(title.emphasis))
    if number:
        return Rank(0, Grade.NAMED if number.scheme == "I" else Grade.SECTION)
    return Rank(0, Grade.SECTION if title.emphasis is Emphasis.DISPLAY else Grade(title.emphasis))


def _unseen(ranks: set[Rank], schemes: Mapping[str, Rank], *, has_contents: bool) -> set[Rank]:
    """The ranks that other pages are likely to have above those of the sample."""
    likely = {Rank(0, Grade.BOLD)} if has_contents or any(rank < Rank(0, Grade.BOLD) for rank in ranks) else set()
    if not any(rank.size for rank in ranks):
        likely.add(Rank(0, Grade.SECTION))
        if not (schemes or has_contents):
            likely.add(Rank(0, Grade.NAMED))
    for rank in schemes.values():
        if rank.grade == Grade.SUBSECTION and not any(other > rank for other in schemes.values()):
            likely.add(Rank(rank.size, Grade.SECTION))
    return likely


def _numbered(ranks: set[Rank], pinned: Mapping[Rank, int], above: int) -> dict[Rank, int]:
    """A level for each rank, counting on from `above`. No rank lies deeper than a lesser one that is pinned.

    Where the levels are too few, the last two are kept for bold type and for what is fainter.
    """
    bold = Rank(0, Grade.BOLD)
    kept = (bold in ranks) + any(rank < bold for rank in ranks)
    levels = {}
    for rank in sorted(ranks, reverse=True):
        lesser = [level for other, level in pinned.items() if other < rank]
        deepest = _DEEPEST - (kept if rank > bold else kept - 1 if rank == bold else 0)
        levels[rank] = above = pinned.get(rank) or min([above + 1, deepest, *lesser])
    return levels


def _listed_schemes(pages: Iterable[SamplePage]) -> dict[str, int]:
    """The levels of the named divisions in a table of contents. A scheme lies within those whose entries enclose it."""
    entries = [entry for page in pages for entry in contents_entries(page.content, page.lines)]
    places: dict[str, list[int]] = defaultdict(list)
    for at, entry in enumerate(entries):
        places[entry.scheme].append(at)
    series = {
        scheme: found
        for scheme, found in places.items()
        if any(entries[after].follows(entries[before]) for before, after in pairwise(found))
    }
    return {
        scheme: 1 + sum(other[0] < found[0] < other[-1] for other in series.values())
        for scheme, found in series.items()
    }
