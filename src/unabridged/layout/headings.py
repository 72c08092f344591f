"""Finds the passages that are headings: by a bookmark or a tag, or else by their type, their words and their place."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from unabridged.layout import clauses
from unabridged.layout.body import BodyStyle
from unabridged.layout.clauses import Clause, Setting, is_section_number
from unabridged.layout.geometry import Line, TextLayer, TextStyle
from unabridged.layout.markers import ends_clause, title_key
from unabridged.layout.passages import Passage, is_tabular
from unabridged.layout.rows import Row
from unabridged.layout.tables import TableCandidate
from unabridged.layout.text import is_unspaced
from unabridged.tables.amounts import is_period, is_units
from unabridged.titles import (
    CAPTION,
    LONGEST_TITLE,
    Numbering,
    has_title_case,
    is_continuation,
    may_be_title,
    numbering,
    reads_as_title,
)

Content = Passage | TableCandidate

#: A heading's type is no smaller than this share of the text's.
_SMALLEST = 0.94
#: Type this many times the body's is no lead paragraph's.
_DISPLAY = 1.35
_MOST_ROWS = 3
#: In words: a bold label that ends in a colon, a line that nothing but its capitals marks, and one in a quiet type.
_LONGEST_LABEL, _LONGEST_PLAIN, _LONGEST_QUIET = 6, 8, 16
#: In letters. A shorter line of capitals is an abbreviation.
_LEAST_CAPITALS = 5
#: So many headings alike, with nothing between them, are a list.
_LEAST_LISTED = 4
#: A page that lists so many named divisions is a table of contents.
_LEAST_ENTRIES = 5
#: A text starts within this many ems of its heading.
_REACH = 4
#: From one baseline to the next, in ems: the lines of one title, and the least for a line that stands apart.
_TITLE_PITCH, _APART = 1.45, 1.5
#: A running title lies within this share of the page's height from its edge, and that many ems from the text.
_MARGIN, _MARGIN_GAP = 0.07, 3
_TAG = re.compile(r"H([1-6])?|Title")  # ISO 32000-2, 14.8.4.5
_NO_HEADING_TAGS = frozenset({"Caption", "TH", "Code", "Note", "Artifact"})
#: A caption without a number, or the credit under a figure.
_LEGEND = re.compile(r"(?i)(?:table|figure|fig\.|sources?|notes?|photo|key) ?:|(?:diagram|graph|map|photo|plate) \d")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_DATE_WORDS = re.compile(
    r"(?i)\b(?:(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber|as|of|at|for|the|and"
    r"|dated|fiscal|three|six|nine|twelve|(?:week|month|quarter|year|period)s?|end(?:ed|ing))\b|[\W\d]"
)


class Emphasis(IntEnum):
    """What marks a heading besides its size and its number, from the faintest."""

    NONE = 0
    ITALIC = 1
    TINT = 2  # an underline, a colour or another face
    BOLD_ITALIC = 3
    BOLD = 4
    DISPLAY = 5  # capitals, or bold and centred


class Title(NamedTuple):
    """A passage that is a heading."""

    passage: Passage
    emphasis: Emphasis
    stated: int = 0  # the level that a bookmark or a tag gives it


class Page(NamedTuple):
    """What is known of a page before its headings are."""

    layer: TextLayer
    body: BodyStyle
    bookmarks: Mapping[str, int]  # their levels, by `title_key`
    running: Collection[str] = ()  # the lines that stand at the top of page after page
    is_cover: bool = False  # whether it is the first of many


def find(content: Sequence[Content], page: Page) -> list[Content | Title]:
    """The content, with a `Title` in place of each passage that is a heading."""
    joined = list(_whole_titles(content, page))
    found = [
        (isinstance(each, Passage) and _title(each, joined[at - 1] if at else None, joined[at + 1 : at + 4], page))
        or each
        for at, each in enumerate(joined)
    ]
    if not any(isinstance(each, Title) for each in found):
        return found
    return _without_entries(_without_lists(_with_labels(found, page)), page)


def contents_entries(found: Sequence[Content | Title], lines: Sequence[Line]) -> list[Numbering]:
    """The numbers of the named divisions that a page lists, from the top, if it is a table of contents."""
    starts = [(line.baseline, numbering(line.text)) for line in lines if not CAPTION.match(line.text)]
    named = [number for _, number in sorted(starts, key=itemgetter(0)) if number and number.word]
    passages = [each.passage if isinstance(each, Title) else each for each in found]
    in_text = sum(
        isinstance(each, Title) or _is_text(each)
        for each, passage in zip(found, passages, strict=True)
        if isinstance(passage, Passage) and passage.number and passage.number.word
    )
    return named if len(named) >= _LEAST_ENTRIES and 2 * in_text < len(named) else []


def clauses_in(found: Sequence[Content | Title], page: Page) -> list[tuple[Clause, bool]]:
    """The numbered clauses of a page, each with whether all of it is a heading."""
    pairs = [(each.passage, True) if isinstance(each, Title) else (each, False) for each in found]
    return [
        (clause, is_heading)
        for passage, is_heading in pairs
        if isinstance(passage, Passage) and (clause := clauses.clause_of(passage, page.layer.horizontal_rules))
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
            result += [Title(title, Emphasis.BOLD, _stated(title, page.bookmarks)), *text]
        else:
            result.append(each)
    return result


def _is_text(content: Content | Title | None) -> bool:
    """Whether it is running text or an item of a list."""
    return isinstance(content, Passage) and (content.is_prose or (content.flows and bool(content.rows[0].marker)))


def _whole_titles(content: Sequence[Content], page: Page) -> Iterator[Content]:
    """Joins the lines of a large title, which may be broken anywhere."""
    held: Passage | None = None
    for each in content:
        if held and isinstance(each, Passage) and _goes_on(held, each, page):
            held = held.of_rows(held.rows + each.rows)
            continue
        if held:
            yield held
        held = each if isinstance(each, Passage) and each.rows[0].size >= page.body.larger else None
        if not held:
            yield each
    if held:
        yield held


def _goes_on(title: Passage, passage: Passage, page: Page) -> bool:
    above, below = title.rows[-1], passage.rows[0]
    if (above.size, above.bold, above.tag) != (below.size, below.bold, below.tag) or passage.number or below.marker:
        return False
    is_under = 0 < below.baseline - above.baseline < _TITLE_PITCH * above.size and _overlap(above, below)
    is_short = len(title.rows) + len(passage.rows) <= _MOST_ROWS and not ends_clause(above.text)
    return is_under and is_short and not (_stated(title, page.bookmarks) or _stated(passage, page.bookmarks))


def _title(passage: Passage, before: Content | None, after: Sequence[Content], page: Page) -> Title | None:
    """The passage as a heading, if it is one. `after` has the next few passages and tables."""
    rows, body = passage.rows, page.body
    first, stated = rows[0], _stated(passage, page.bookmarks)
    if stated:
        return Title(passage, _emphasis(passage, None, page), stated)
    is_larger, is_bold = first.size >= body.larger, first.bold and rows[-1].bold and not body.bold
    if len(rows) > _MOST_ROWS + is_larger or passage.code or first.tag in _NO_HEADING_TAGS:
        return None
    if not (is_larger or is_bold) and (rows[-1].text[-1] in ".,;:" or len(rows) > 1) and not passage.number:
        return None
    text = next((each for each in after if _is_text(each)), None)
    prose = text.rows[0] if isinstance(text, Passage) else None
    if first.size < _SMALLEST * body.size and not (prose and text is after[0] and _heads_small_print(first, prose)):
        return None
    emphasis = _emphasis(passage, prose, page)
    if is_larger or is_bold:
        is_heading = _reads_as_loud_title(passage, body, is_larger) and (is_larger or _heads(passage, after, page))
    else:
        is_heading = _is_quiet_title(passage, emphasis, before, after, body)
    if not is_heading or _is_furniture(passage, before, after, page):
        return None
    if not first.bold and first.size < _DISPLAY * body.size and not _is_section(passage):
        is_byline = is_larger and after and _is_centred(first, None, page) and not _has_content(after)
        if is_byline or not _is_wordy(passage.text):
            return None
    return Title(passage, emphasis)


def _heads_small_print(row: Row, prose: Row) -> bool:
    """Whether a line in small type starts a text that is no larger, and that is no note under a figure."""
    is_flush = abs(row.starts[0] - prose.starts[0]) < _REACH * row.size
    return is_flush and row.size >= _SMALLEST * prose.size and not _LEGEND.match(prose.text)


def _stated(passage: Passage, bookmarks: Mapping[str, int]) -> int:
    """The level that a bookmark or a structure tag gives the passage, or 0."""
    rows = passage.rows
    if bookmarks and len(rows) <= 2 * _MOST_ROWS and (found := bookmarks.get(title_key(passage.text))):
        return found
    if not (rows[0].tag and len(rows) <= _MOST_ROWS and (tag := _TAG.fullmatch(rows[0].tag))):
        return 0
    return int(tag[1] or (passage.number.depth if passage.number else 1))


def _words_of(passage: Passage) -> str:
    """The passage's text without the number of its section."""
    number = passage.number
    return passage.text[number.end :] if number else passage.text


def _is_section(passage: Passage) -> bool:
    return bool(passage.number and is_section_number(passage.number))


def _reads_as_loud_title(passage: Passage, body: BodyStyle, is_larger: bool) -> bool:
    """Whether a passage in large or bold type has the words of a title."""
    rows, whole, words = passage.rows, passage.text, _words_of(passage)
    if len(whole) > LONGEST_TITLE or not may_be_title(whole):
        return False
    if _is_section(passage) and not words[:1].islower() and not passage.text.partition(" ")[0].isdecimal():
        is_stopped = whole[-1] in ".。"
        return not (is_stopped and len(words.split()) > _LONGEST_QUIET) or has_title_case(words)
    if (
        not words
        or _is_byline(words)
        or (passage.number and not _is_section(passage) and words[-1] == "." and not is_larger)
    ):
        return False
    if not is_larger:
        if words[-1] == ":" and len(rows) == 1 and len(words.split()) <= _LONGEST_LABEL:
            words = words[:-1] or words
        return reads_as_title(words) and (passage.flows or len(rows) < _MOST_ROWS)
    is_lead = whole[0].islower() or (len(rows) >= _MOST_ROWS and not passage.flows)
    if is_lead and not rows[0].bold and rows[0].size < _DISPLAY * body.size:
        return False
    return whole[-1] not in ".。" or whole.isupper() or (len(rows) == 1 and rows[0].bold)


def _is_byline(text: str) -> bool:
    """Whether it is a list of names."""
    *names, _ = text.split(",")
    return (
        len(names) > 1 and not text.isupper() and all(1 < len(name.split()) <= 3 and name.istitle() for name in names)
    )


def _heads(passage: Passage, after: Sequence[Content], page: Page) -> bool:
    """Whether a bold line has something under it, as a label in a diagram or a line on a cover has not."""
    if page.is_cover and passage.rows[0].starts[0] - passage.margin > _REACH * page.body.size and not passage.number:
        return any(
            isinstance(each, Passage) and each.is_prose and not each.rows[0].bold and len(each.rows) > 1
            for each in after[:2]
        )
    if not after or _is_section(passage) or isinstance(after[0], TableCandidate) or _has_content(after):
        return True
    above, below = passage.rows[-1], after[0].rows[0]
    is_near = 0 < below.baseline - above.baseline < _REACH * above.size
    return (is_near and below.bold) or (_overlap(above, below) and (is_near or len(after[0].rows) > 2))


def _has_content(after: Sequence[Content]) -> bool:
    """Whether a text or a table follows, at once or after one more line."""
    return any(isinstance(each, TableCandidate) or _is_text(each) for each in after[:2])


def _is_wordy(text: str) -> bool:
    """Whether most of it is words, as a formula or a code is not."""
    letters = sum(map(len, _LETTERS.findall(text)))
    return 2 * letters > len(text) - text.count(" ") or is_unspaced(text[-1])


def _is_quiet_title(
    passage: Passage, emphasis: Emphasis, before: Content | None, after: Sequence[Content], body: BodyStyle
) -> bool:
    """Whether a line in the size and weight of the text is a heading. It stands apart, right over what it heads."""
    first, last, words, number = passage.rows[0], passage.rows[-1], _words_of(passage), passage.number
    is_section = _is_section(passage)
    if is_section and number and not words:
        return bool(number.word) and (emphasis > Emphasis.NONE or first.text.isupper())
    if number and number.word and emphasis is Emphasis.ITALIC and first.text[: number.end].rstrip()[-1] in ".:":
        words = words.removesuffix(".")
    if not (words and reads_as_title(words)) or len(words.split()) > _LONGEST_QUIET or (first.marker and not number):
        return False
    if is_section and clauses.is_dated(words) and not words.isupper() and emphasis is not Emphasis.ITALIC:
        return False
    if is_section and words.isupper() and number and (number.word or "." in first.text[: number.end]):
        return True
    if not after:  # What it heads may be on the next page.
        return (
            is_section
            and emphasis > Emphasis.NONE
            and not (isinstance(before, Passage) and _are_items(before, passage))
        )
    if not (isinstance(text := after[0], Passage) and _stands_over(last, text, before)):
        return False
    if not (_is_text(text) or (is_section and (text.number or ends_clause(text.text)))):
        return False
    if _are_items(passage, text) or (
        isinstance(before, Passage) and len(before.rows) == 1 and _are_items(before, passage)
    ):
        return False
    if emphasis > Emphasis.NONE:
        return not (emphasis is Emphasis.ITALIC and _style(text.rows[0]).italic and len(text.rows) > 1)
    if is_section:
        is_item = isinstance(before, Passage) and _are_items(before, passage)
        return has_title_case(words) or not (is_item or words[-1] == "?" or text.rows[0].marker)
    if not has_title_case(words) or words[-1] == ".":
        return False
    is_apart = text.rows[0].baseline - last.baseline > _APART * last.size and not body.recognised
    is_name = any(map(str.isdigit, words)) or "," in words or ":" in words
    is_flush = abs(text.rows[0].starts[0] - first.starts[0]) < _REACH * first.size
    is_short = len(words.split()) <= _LONGEST_PLAIN and not (number or is_name)
    return is_apart and is_flush and is_short and len(text.rows) > 1 and not text.number


def _are_items(one: Passage, other: Passage) -> bool:
    """Whether two neighbours are items of one list."""
    return bool(one.number and other.number and one.number.scheme == other.number.scheme)


def _stands_over(row: Row, text: Passage, before: Content | None) -> bool:
    """Whether a line lies close over a text that starts afresh, and is not the last line of what is before."""
    below = text.rows[0]
    step = below.baseline - row.baseline
    if not 0 < step < _REACH * row.size or (below.line.words[0].islower() and not below.marker):
        return False
    if step < _APART * row.size and row.ends[-1] > below.ends[-1] - _REACH * row.size and row.width > below.width:
        return False  # the first line of a paragraph that hangs
    if not isinstance(before, Passage) or (room := row.baseline - before.rows[-1].baseline) < 0:
        return True
    return room > _APART * row.size or (room >= step and ends_clause(before.rows[-1].text))


def _is_furniture(passage: Passage, before: Content | None, after: Sequence[Content], page: Page) -> bool:
    """Whether what looks like a title is a running title, a date, a line of a table, or an entry of the contents."""
    rows, text = passage.rows, passage.text
    if any(map(is_tabular, rows)) or _LEGEND.match(text) or _is_repeat(passage) or rows[0].text in page.running:
        return True
    if (is_period(text) and not _DATE_WORDS.sub("", text.partition("(")[0] or text)) or (
        is_units(text) and text[0] in "(I$"
    ):
        return True
    below = after[0] if after else None
    if isinstance(below, Passage) and _is_repeat(below) and below.rows[0].bold and not _is_section(passage):
        return True
    if isinstance(below, TableCandidate) and passage.number and passage.number.word == "exhibit":
        return True  # a caption
    row, height = rows[0], page.layer.height
    if row.size >= _DISPLAY * page.body.size or len(rows) > 1 or page.body.recognised:
        return False
    if row.baseline > (1 - _MARGIN) * height:
        return not isinstance(before, Passage) or row.baseline - before.rows[-1].baseline > _MARGIN_GAP * row.size
    top = below.rows[0].line.top if isinstance(below, Passage) else below.box[1] if below else height
    return row.baseline < _MARGIN * height and top - row.baseline > _MARGIN_GAP * row.size and not _is_section(passage)


def _is_repeat(passage: Passage) -> bool:
    return any(is_continuation(row.text) for row in passage.rows[:_MOST_ROWS])


def _emphasis(passage: Passage, prose: Row | None, page: Page) -> Emphasis:
    """What sets a passage off from the `prose` near it."""
    row, text = passage.rows[0], passage.text
    style = _style(row)
    main = text.partition(" (")[0]
    is_capitals = main.isupper() and sum(map(str.isalpha, main)) >= _LEAST_CAPITALS
    if row.bold and not page.body.bold:
        if is_capitals or _is_centred(row, prose, page):
            return Emphasis.DISPLAY
        return Emphasis.BOLD_ITALIC if style.italic else Emphasis.BOLD
    if is_capitals:
        return Emphasis.DISPLAY if _is_section(passage) or _is_centred(row, prose, page) else Emphasis.TINT
    if style.link or style.fixed_width != page.body.fixed_width:
        return Emphasis.NONE
    count = len(text[: passage.number.end].split()) if passage.number else 0
    start = min(count, len(row.starts) - 1)
    is_even = row.line.styles[start][:2] == style[:2] and row.line.styles[start].face == style.face
    if is_even and style.italic:
        return Emphasis.ITALIC
    ends = (clauses.underline_end(row, word, page.layer.horizontal_rules) for word in {0, start})
    if any(abs(end - row.ends[-1]) < row.size for end in ends if end):
        return Emphasis.TINT
    return Emphasis.TINT if is_even and prose and _is_tinted(style, prose) else Emphasis.NONE


def _is_tinted(style: TextStyle, prose: Row) -> bool:
    """Whether no word of the prose has the face, or none has the colour."""
    others = prose.line.styles
    has_own_face = style.face and all(other.face != style.face and not other.italic for other in others)
    return bool(has_own_face) or all(other.colour != style.colour for other in others)


def _style(row: Row) -> TextStyle:
    """The style of a row's last long word. Its number, or a mark after it, may be set otherwise."""
    line = row.line
    pairs = zip(reversed(line.words), reversed(line.styles), strict=True)
    return line.style or next((style for word, style in pairs if len(word) > 2 and not style.raised), line.styles[0])


def _is_centred(row: Row, prose: Row | None, page: Page) -> bool:
    """Whether a row stands in the middle over some prose, or else of the page."""
    start, end = (prose.line.left, prose.line.right) if prose else (0, page.layer.width)
    left, right = row.line.left - start, end - row.line.right
    if prose:
        return min(left, right) > _REACH * row.size and abs(left - right) < (left + right) / _REACH
    return left > page.layer.width / _REACH and abs(left - right) < row.size


def _overlap(above: Row, below: Row) -> bool:
    return below.starts[0] < above.ends[-1] + above.size and above.starts[0] < below.ends[-1]


def _with_labels(found: Sequence[Content | Title], page: Page) -> list[Content | Title]:
    """Joins a number that has a line to itself, such as "Article IV", to the title under it."""
    result: list[Content | Title] = []
    for each in found:
        before = result[-1] if result else None
        label = before.passage if isinstance(before, Title) else before
        title = each.passage if isinstance(each, Title) else each
        if isinstance(label, Passage) and isinstance(title, Passage) and _labels(label, title, page.body):
            first = label.rows[0]
            if isinstance(before, Title) and first.size == title.rows[0].size and first.bold == title.rows[0].bold:
                if isinstance(each, Title) or (has_title_case(title.text) and reads_as_title(title.text)):
                    result[-1] = before._replace(passage=label.of_rows(label.rows + title.rows))
                    continue
            elif isinstance(each, Title) and not first.bold and first.size >= page.body.size:
                result[-1] = each._replace(passage=label.of_rows(label.rows + title.rows))
                continue
        result.append(each)
    return result


def _labels(label: Passage, title: Passage, body: BodyStyle) -> bool:
    if not _is_section(label) or title.number or _words_of(label) or len(title.rows) > _MOST_ROWS:
        return False
    above, below = label.rows[-1], title.rows[0]
    is_under = 0 < below.baseline - above.baseline < _REACH * above.size and _overlap(above, below)
    is_centred = abs(above.starts[0] + above.ends[-1] - below.starts[0] - below.ends[-1]) < 2 * above.size
    is_flush = abs(above.starts[0] - below.starts[0]) < above.size
    return is_under and (is_centred or is_flush) and (not above.text.isdecimal() or above.size >= body.larger)


def _without_lists(found: Sequence[Content | Title]) -> list[Content | Title]:
    """Takes back the headings that head nothing: a list of names, and a byline before a greater heading."""
    result: list[Content | Title] = []
    for kind, group in groupby(found, _kind):
        run = list(group)
        if kind and len(run) >= _LEAST_LISTED:
            run = [each.passage if isinstance(each, Title) else each for each in run]
        last, first = result[-1] if result else None, run[0]
        if isinstance(last, Title) and isinstance(first, Title) and not last.stated and not _is_section(last.passage):
            above, below = last.passage.rows[0], first.passage.rows[0]
            if not above.bold and (above.size < below.size or (above.size == below.size and below.bold)):
                result[-1] = last.passage
        result += run
    return result


def _kind(each: Content | Title) -> tuple[int, Emphasis, str] | None:
    if not isinstance(each, Title) or each.stated:
        return None
    number = each.passage.number
    return round(each.passage.rows[0].size), each.emphasis, number.scheme if number else ""


def _without_entries(found: list[Content | Title], page: Page) -> list[Content | Title]:
    """Takes back the headings that are entries of a table of contents: no text follows, and more of their series do."""
    idle = [
        (at, each.passage, number.scheme)
        for at, each in enumerate(found)
        if isinstance(each, Title) and (number := each.passage.number) and number.word
        if not _is_text(
            next((after for after in found[at + 1 : at + _LEAST_LISTED] if not isinstance(after, Title)), None)
        )
    ]
    if not (idle and (named := contents_entries(found, page.layer.lines))):
        return found
    listed = Counter(entry.scheme for entry in named)
    listed.subtract(each.passage.number.scheme for each in found if isinstance(each, Title) and each.passage.number)
    listed.update(scheme for _, _, scheme in idle)
    entries = {at: passage for at, passage, scheme in idle if listed[scheme] > 1}
    return [entries.get(at, each) for at, each in enumerate(found)]
