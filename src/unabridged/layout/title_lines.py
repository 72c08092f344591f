"""Tells whether one passage is a heading: by a bookmark or a tag, or else by its type, its words and its neighbours.

A loud title is larger or bolder than the text. A quiet one is not, so its words and its place must say more.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from unabridged.layout.body import BodyStyle
from unabridged.layout.emphasis import Emphasis, Underlines, emphasis_of, is_centred, style_of
from unabridged.layout.geometry import TextLayer
from unabridged.layout.markers import ends_clause, is_dated, title_key
from unabridged.layout.passages import Passage, is_tabular
from unabridged.layout.rows import Row
from unabridged.layout.tables import TableCandidate
from unabridged.layout.text import is_unspaced
from unabridged.tables.amounts import is_period, is_units
from unabridged.titles import LONGEST_TITLE, has_title_case, is_continuation, may_be_title, reads_as_title

Content = Passage | TableCandidate

#: The rows of a title in bold type. One in large type may have one more, and a quiet one has one less.
MOST_ROWS = 3
#: A text starts within this many ems of its heading.
REACH = 4
#: A heading's type is no smaller than this share of the text's, or that share if it is in capitals.
_SMALLEST, _SMALLEST_CAPITALS = 0.94, 0.78
#: Type this many times the body's is no lead paragraph's, no byline's and no running title's.
_DISPLAY = 1.35
#: In words: a bold label such as "For owners:", a line that only its initial capitals mark, and any quiet title.
_LONGEST_LABEL, _LONGEST_PLAIN, _LONGEST_QUIET = 6, 8, 16
_LONGEST_NAME = 3  # of a person, in words
#: From one baseline to the next, in ems: the least for a line that stands apart.
_APART = 1.5
#: A running title lies within this share of the page's height from its edge, and that many ems from the text.
_MARGIN, _MARGIN_GAP = 0.07, 3
_TAG = re.compile(r"H([1-6])?|Title")  # ISO 32000-2, 14.8.4.5
_NO_HEADING_TAGS = frozenset({"Caption", "TH", "Code", "Note", "Artifact"})
#: The caption, the key or the credit of a figure, where `titles.CAPTION` does not know it.
_LEGEND = re.compile(r"(?i)(?:table|figure|fig\.|sources?|notes?|photo|key) ?:|(?:diagram|graph|map|photo|plate) \d")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_MONTHS = "january february march april may june july august september october november december"
_SPANS = "week weeks month months quarter quarters year years period periods"
_DATE_WORDS = frozenset(f"{_MONTHS} {_SPANS} for the and dated fiscal three six nine twelve ended ending".split())


class Title(NamedTuple):
    """A passage that is a heading."""

    passage: Passage
    emphasis: Emphasis
    stated: int = 0  # the level that a bookmark or a tag gives it


class Page(NamedTuple):
    """What is known of a page before its headings are."""

    layer: TextLayer
    body: BodyStyle
    underlines: Underlines
    bookmarks: Mapping[str, int]  # their levels, by `title_key`
    running: Collection[str] = ()  # the lines that stand at the top of page after page
    is_cover: bool = False  # whether it is the first of many


class Neighbours(NamedTuple):
    """The passage before another, unless that is a table, and the next few passages and tables."""

    before: Passage | None
    after: Sequence[Content]

    @property
    def below(self) -> Content | None:
        return self.after[0] if self.after else None

    @property
    def prose(self) -> Row | None:
        """The first row of the next text."""
        return next((each.rows[0] for each in self.after if isinstance(each, Passage) and each.is_text), None)

    @property
    def has_content(self) -> bool:
        """Whether a text or a table follows, at once or after one more line."""
        return any(isinstance(each, TableCandidate) or each.is_text for each in self.after[:2])


def title_of(passage: Passage, around: Neighbours, page: Page) -> Title | None:
    """The passage as a heading, if it is one."""
    rows, body = passage.rows, page.body
    if rows[0].display:
        return None
    if stated := stated_level(passage, page.bookmarks):
        return Title(passage, emphasis_of(passage, None, body, page.underlines, page.layer.width), stated)
    is_larger = rows[0].size >= body.larger
    is_loud = is_larger or (not body.bold and _is_bold(passage))
    if len(rows) >= MOST_ROWS + is_loud + is_larger or passage.code or rows[0].tag in _NO_HEADING_TAGS:
        return None
    if not (_has_loud_words(passage, body) if is_loud else _has_quiet_words(passage)):
        return None
    if _is_small_print(passage, around, body):
        return None
    emphasis = emphasis_of(passage, around.prose, body, page.underlines, page.layer.width)
    if is_larger:
        is_placed = not _is_byline(passage, around, page)
    else:
        is_placed = _bold_heads(passage, around, page) if is_loud else _quiet_heads(passage, emphasis, around, body)
    is_title = is_placed and not _is_legend(passage, around) and not _is_running(passage, around, page)
    return Title(passage, emphasis) if is_title else None


def stated_level(passage: Passage, bookmarks: Mapping[str, int]) -> int:
    """The level that a bookmark or a structure tag gives the passage, or 0."""
    rows = passage.rows
    if bookmarks and len(rows) <= 2 * MOST_ROWS and (found := bookmarks.get(title_key(passage.text))):
        return found
    if not (rows[0].tag and len(rows) <= MOST_ROWS and (tag := _TAG.fullmatch(rows[0].tag))):
        return 0
    return int(tag[1] or (passage.number.depth if passage.number else 1))


def overlap(above: Row, below: Row) -> bool:
    """Whether one row lies under some of the other."""
    return below.starts[0] < above.ends[-1] + above.size and above.starts[0] < below.ends[-1]


def _is_bold(passage: Passage) -> bool:
    """Whether it is bold, but for a remark in brackets after the title of a section."""
    first, last = passage.rows[0], passage.rows[-1]
    if first.bold and last.bold:
        return True
    if not (passage.section and first.line.styles[0].bold and last.text[-1] == ")"):
        return False
    words = [pair for row in passage.rows[:MOST_ROWS] for pair in zip(row.line.words, row.line.styles, strict=True)]
    plain = next((at for at, (_, style) in enumerate(words) if not style.bold), 0)
    return plain > passage.number_words and words[plain][0][0] == "("


# The words of a title.


def _has_loud_words(passage: Passage, body: BodyStyle) -> bool:
    """Whether a passage in large or bold type reads as a title."""
    rows, whole, words = passage.rows, passage.text, passage.words
    if len(whole) > LONGEST_TITLE or not may_be_title(whole):
        return False
    is_stopped = whole[-1] in ".。"
    # A number without a stop may be a quantity, as in "5 A per division".
    if passage.section and not words[:1].islower() and not whole.partition(" ")[0].isdecimal():
        return not is_stopped or len(words.split()) <= _LONGEST_QUIET or has_title_case(words)
    if not words or _is_names(words) or sum(map(str.isdigit, words)) > sum(map(str.isalpha, words)):
        return False
    if rows[0].size < body.larger:
        if is_stopped and passage.number and not passage.section:
            return False  # the lead of an item
        is_label = len(rows) == 1 and len(words.split()) <= _LONGEST_LABEL
        return reads_as_title((is_label and words.rstrip(":!")) or words) and (passage.flows or len(rows) < MOST_ROWS)
    if not rows[0].bold and rows[0].size < _DISPLAY * body.size:
        is_lead = whole[0].islower() or (len(rows) >= MOST_ROWS and not passage.flows)
        if is_lead or not _is_wordy(whole):
            return False
    return not is_stopped or whole.isupper() or (len(rows) == 1 and rows[0].bold)


def _has_quiet_words(passage: Passage) -> bool:
    first, section = passage.rows[0], passage.section
    if not section and (passage.rows[-1].text[-1] in ".,;:" or (first.marker and not passage.number)):
        return False
    words = passage.words
    if not words:
        return bool(section and section.word)
    if section and section.word and style_of(first).italic and first.text[: section.end].rstrip()[-1] in ".:":
        words = words.removesuffix(".")
    if len(words.split()) > _LONGEST_QUIET or not reads_as_title(words):
        return False
    if section:  # With a year, it is a document in an index.
        return not is_dated(words) or words.isupper() or style_of(first).italic
    return _is_wordy(words) and not _is_names(words)


def _is_names(text: str) -> bool:
    """Whether it is a list of people."""
    *names, _ = text.split(",")
    count = sum(1 < len(name.split()) <= _LONGEST_NAME and name.istitle() for name in names)
    return count > 1 and count >= len(names) - (len(names) > _LONGEST_NAME)


def _is_wordy(text: str) -> bool:
    """Whether most of it is words, as a formula or a code is not."""
    letters = sum(map(len, _LETTERS.findall(text)))
    return 2 * letters > len(text) - text.count(" ") or any(map(is_unspaced, text))


# The place of a title.


def _is_small_print(passage: Passage, around: Neighbours, body: BodyStyle) -> bool:
    """Whether it is smaller than the body, and than any text that it starts. The note under a figure is none."""
    row, prose = passage.rows[0], around.prose
    if row.size >= _SMALLEST * body.size:
        return False
    if row.bold and passage.section and passage.section.word:  # The sample may be of parts in larger type.
        return row.size < _SMALLEST_CAPITALS * body.size and not (prose and prose.size <= row.size)
    if not prose or isinstance(around.below, TableCandidate) or _LEGEND.match(prose.text):
        return True
    smallest = (_SMALLEST_CAPITALS if row.text.isupper() else _SMALLEST) * prose.size
    return row.size < smallest or not _is_flush(row, prose) or not 0 < prose.baseline - row.baseline < REACH * row.size


def _is_byline(passage: Passage, around: Neighbours, page: Page) -> bool:
    """Whether a line in somewhat larger type is centred over other short lines, as an author's name is."""
    row = passage.rows[0]
    if row.bold or row.size >= _DISPLAY * page.body.size or passage.section or not around.after:
        return False
    return is_centred(row, None, page.layer.width) and not around.has_content


def _bold_heads(passage: Passage, around: Neighbours, page: Page) -> bool:
    """Whether a bold line has something under it, as a label in a diagram or a line on a cover has not."""
    last, below = passage.rows[-1], around.below
    if page.is_cover and not passage.number and passage.rows[0].starts[0] - passage.margin > REACH * last.size:
        texts = [each for each in around.after[:2] if isinstance(each, Passage) and each.flows]
        return any(len(each.rows) > 1 and not each.rows[0].bold for each in texts)
    if passage.section or around.has_content or not isinstance(below, Passage):
        return True
    row = below.rows[0]
    is_near = 0 < row.baseline - last.baseline < REACH * last.size
    return (is_near and row.bold) or (overlap(last, row) and (is_near or len(below.rows) > 2))


def _quiet_heads(passage: Passage, emphasis: Emphasis, around: Neighbours, body: BodyStyle) -> bool:
    """Whether a line in the size and weight of the text stands apart, right over what it heads."""
    if passage.section:
        return _quiet_section_heads(passage, emphasis, around)
    last, below = passage.rows[-1], around.below
    if len(passage.rows) > 1 and emphasis < Emphasis.TINT:
        return False
    if isinstance(below, TableCandidate):
        is_near = 0 < below.box[1] - last.baseline < REACH * last.size
        return is_near and emphasis >= Emphasis.TINT and " " in last.text and _stands_apart(passage, around.before)
    if not (below and below.is_text and _stands_over(passage, below, around.before)):
        return False
    if emphasis:
        return not (emphasis is Emphasis.ITALIC and style_of(below.rows[0]).italic and len(below.rows) > 1)
    words, text = passage.words, below.rows[0]
    is_name = passage.number or any(map(str.isdigit, words)) or "," in words or ":" in words
    if is_name or body.recognised or len(words.split()) > _LONGEST_PLAIN or not has_title_case(words):
        return False
    is_apart = text.baseline - last.baseline > _APART * last.size
    return is_apart and _is_flush(last, text) and len(below.rows) > 1 and not below.number


def _quiet_section_heads(passage: Passage, emphasis: Emphasis, around: Neighbours) -> bool:
    words, below = passage.words, around.below
    label = passage.text.removesuffix(words)
    if not words:
        return bool(emphasis) or label.isupper()
    if words.isupper() and ("." in label or label[0].isalpha()):
        return True
    is_item = _are_items(around.before, passage)
    if not isinstance(below, Passage):  # What it heads may be on the next page.
        return bool(emphasis) and not is_item
    if not (_stands_over(passage, below, around.before) and (below.is_text or ends_clause(below.text))):
        return False
    return bool(emphasis) or has_title_case(words) or not (is_item or words[-1] == "?" or below.rows[0].marker)


def _stands_over(passage: Passage, text: Passage, before: Passage | None) -> bool:
    """Whether a line lies close over a text that starts afresh, and neither is an item next to the other."""
    row, below = passage.rows[-1], text.rows[0]
    step = below.baseline - row.baseline
    if not 0 < step < REACH * row.size or (below.line.words[0].islower() and not below.marker):
        return False
    if step < _APART * row.size and row.ends[-1] > below.ends[-1] - REACH * row.size and row.width > below.width:
        return False  # the first line of a paragraph that hangs
    if _are_items(passage, text) or (before and len(before.rows) == 1 and _are_items(before, passage)):
        return False
    return _stands_apart(passage, before, step)


def _stands_apart(passage: Passage, before: Passage | None, step: float = 0) -> bool:
    """Whether it is not the last line of what is before. `step` is the distance to the baseline under it."""
    row = passage.rows[0]
    if not before or (room := row.baseline - before.rows[-1].baseline) < 0:
        return True
    return room > _APART * row.size or (room >= step and ends_clause(before.rows[-1].text))


def _are_items(one: Passage | None, other: Passage) -> bool:
    """Whether two neighbours are items of one list."""
    return bool(one and one.number and other.number and one.number.scheme == other.number.scheme)


def _is_flush(row: Row, below: Row) -> bool:
    return abs(row.starts[0] - below.starts[0]) < REACH * row.size


# What only looks like a title.


def _is_legend(passage: Passage, around: Neighbours) -> bool:
    """Whether it belongs to a table or a figure: cells, a caption, a period or a line of units."""
    text = passage.text
    if (
        any(map(is_tabular, passage.rows))
        or _LEGEND.match(text)
        or (text.lower().startswith(("(", "in ", "$")) and is_units(text))
    ):
        return True
    if passage.number and passage.number.word == "exhibit" and isinstance(around.below, TableCandidate):
        return True
    return _DATE_WORDS.issuperset(_LETTERS.findall(text.partition(" (")[0].lower())) and is_period(text)


def _is_running(passage: Passage, around: Neighbours, page: Page) -> bool:
    """Whether it is a running title: it recurs, says that it is continued, or stands alone in the margin."""
    row, below, height = passage.rows[0], around.below, page.layer.height
    if row.text in page.running or _is_repeat(passage):
        return True
    if isinstance(below, Passage) and below.rows[0].bold and not passage.section and _is_repeat(below):
        return True
    if row.size >= _DISPLAY * page.body.size or len(passage.rows) > 1 or page.body.recognised:
        return False
    gap = _MARGIN_GAP * row.size
    if row.baseline > (1 - _MARGIN) * height:
        return not around.before or row.baseline - around.before.rows[-1].baseline > gap
    top = below.rows[0].line.top if isinstance(below, Passage) else below.box[1] if below else height
    return row.baseline < _MARGIN * height and top - row.baseline > gap and not passage.section


def _is_repeat(passage: Passage) -> bool:
    return any(is_continuation(row.text) for row in passage.rows[:MOST_ROWS])
