"""Numbered clauses whose title runs in to their text: "12. Notices. A notice is given in writing."

Such a title is a heading where the clauses divide the document. Where they are a list within it, it is not.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.layout.geometry import Rule
from unabridged.layout.markers import ends_clause
from unabridged.layout.passages import Passage
from unabridged.layout.rows import Row
from unabridged.layout.text import is_unspaced
from unabridged.titles import Numbering, has_title_case, may_be_title, reads_as_title

#: In words: a title that its type sets off from the text, and one that only its capitals and its stop do.
_LONGEST_MARKED, _LONGEST_PLAIN = 24, 10
#: So many titled clauses make a series; and that many, if they are all on one page and none has a line to itself.
_LEAST_CLAUSES, _LEAST_ON_ONE_PAGE = 3, 6
#: The clauses of one series start within this many ems of each other. Their numbers may be aligned on the right.
_SAME_INDENT = 1
#: An underline lies this many ems under the baseline at most.
_UNDERLINE_DROP = 0.3
#: A series starts again, as in a schedule, no more often than once in so many clauses.
_LEAST_PER_RESTART = 10
#: What the entries of a bibliography have: an address, or a year that ends a phrase.
_CITATION = re.compile(r"://|www\.|\b(?:19|20)\d\d[.;:)]")
_STOPS = ".:—–"


class Clause(NamedTuple):
    """A passage that starts with the number of a section."""

    passage: Passage
    number: Numbering
    #: How many of its words are its number, and how many are its number and its run-in title; 0 without a title.
    number_words: int
    title_words: int


class Setting(NamedTuple):
    """How the numbers of a series are set."""

    indent: float
    bold: bool


def is_section_number(number: Numbering) -> bool:
    """Whether it counts sections. "(a)", "1)" and "b." count the items of a list."""
    return bool(number.word) or not (number.scheme[-1] == ")" or number.scheme in "ai")


def underline_end(row: Row, word: int, rules: Sequence[Rule]) -> float:
    """Where the underline ends that starts at a word of the row; 0 if there is none. It may be drawn in pieces."""
    top, bottom, end = row.baseline, row.baseline + _UNDERLINE_DROP * row.size, 0.0
    for start, stop in sorted([(rule.start, rule.end) for rule in rules if top <= rule.at <= bottom]):
        if abs(start - (end or row.starts[word])) < row.size / 2 or start < end:
            end = max(end, stop)
    return end


def clause_of(passage: Passage, rules: Sequence[Rule]) -> Clause | None:
    first = passage.rows[0]
    number = passage.number
    if not (number and passage.flows and is_section_number(number)) or first.starts is not first.line.starts:
        return None
    count, opening = len(first.text[: number.end].split()), first.text[number.end : number.end + 1]
    if (
        not (opening.isupper() or opening in ('"', "“", "[") or is_unspaced(opening))
        or first.text[number.end - 1] != " "
    ):
        return None
    return Clause(passage, number, count, _title_words(passage, count, rules) if count < len(first.starts) else 0)


def series_of(pages: Iterable[Sequence[tuple[Clause, bool]]]) -> dict[str, Setting]:
    """The schemes whose clauses divide a document, from some of its pages. A clause comes with whether it is a heading.

    Most clauses of such a scheme have a title and more than a line, and their numbers seldom start again.
    """
    by_scheme: dict[str, list[tuple[int, Clause, bool]]] = defaultdict(list)
    for page, clauses in enumerate(pages):
        for clause, is_heading in clauses:
            by_scheme[clause.number.scheme].append((page, clause, is_heading))
    return {scheme: setting for scheme, found in by_scheme.items() if (setting := _series_setting(found))}


def _series_setting(found: Sequence[tuple[int, Clause, bool]]) -> Setting | None:
    """How the clauses of one scheme are set, if they divide the document. Each comes after its page."""
    titled = [(page, clause) for page, clause, is_heading in found if is_heading or clause.title_words]
    if len(titled) < _LEAST_CLAUSES:
        return None
    setting = _setting(titled[0][1])
    run_in = [clause.passage for _, clause, is_heading in found if not is_heading and _is_set_as(clause, setting)]
    standing = sum(is_heading for _, _, is_heading in found)
    items = sum(len(passage.rows) == 1 or bool(_CITATION.search(passage.text)) for passage in run_in)
    restarts = sum(after.number.ordinal <= before.number.ordinal for (_, before), (_, after) in pairwise(titled))
    is_long = standing or titled[0][0] != titled[-1][0] or len(titled) >= _LEAST_ON_ONE_PAGE
    is_list = 2 * items > len(run_in) + standing or _LEAST_PER_RESTART * restarts >= len(titled)
    return setting if is_long and not is_list and 2 * len(titled) > len(run_in) + standing else None


def headed(
    clauses: Sequence[tuple[Clause, bool]], series: Callable[[], Mapping[str, Setting]]
) -> dict[Passage, list[Passage]]:
    """The heading and the text of each of a page's clauses that belongs to a series of headings.

    A clause without a title has its number for a heading, so that it is not taken for more of the one before.
    """
    parted = {}
    known = {clause.number.scheme: _setting(clause) for clause, is_heading in clauses if is_heading}
    latest: dict[str, Numbering] = {}
    for clause, is_heading in clauses:
        number, setting = clause.number, _setting(clause)
        is_plain_count = number.depth == 1 and not number.word
        is_next = number.scheme in latest and number.follows(latest[number.scheme])
        if not is_heading:
            if not (is_next or clause.passage.is_prose):
                continue
            # A bare number in plain type, with no title, starts most lists.
            may_be_item = is_plain_count and not (clause.title_words or setting.bold or is_next)
            if may_be_item or (number.is_first and not clause.title_words and is_plain_count):
                continue
            if not (clause.title_words and not is_plain_count):
                wanted = known.get(number.scheme) or series().get(number.scheme)
                if not (wanted and _is_set_as(clause, wanted)):
                    continue
            is_title = not ends_clause(clause.passage.text) and reads_as_title(clause.passage.text[number.end :])
            count = clause.title_words or clause.number_words
            parted[clause.passage] = (
                [clause.passage] if is_title and not clause.title_words else _parted(clause.passage, count)
            )
            known.setdefault(number.scheme, setting)
        latest[number.scheme] = number
    return parted


def _setting(clause: Clause) -> Setting:
    first = clause.passage.rows[0]
    return Setting(first.starts[0] - clause.passage.margin, first.line.styles[0].bold)


def _is_set_as(clause: Clause, setting: Setting) -> bool:
    own = _setting(clause)
    return own.bold == setting.bold and abs(own.indent - setting.indent) < _SAME_INDENT * clause.passage.rows[0].size


def _title_words(passage: Passage, start: int, rules: Sequence[Rule]) -> int:
    """The number of words up to the end of the title that begins at word `start`; 0 if there is none."""
    first = passage.rows[0]
    words = [word for row in passage.rows[:3] for word in row.line.words]
    styles = [style for row in passage.rows[:3] for style in row.line.styles]
    emphasis = styles[start].bold, styles[start].italic
    if any(emphasis):
        stop = next((at for at in range(start, len(words)) if (styles[at].bold, styles[at].italic) != emphasis), 0)
    else:
        end = underline_end(first, start, rules)
        stop = sum([left < end - first.size / 2 for left in first.starts])
    is_marked = start < stop <= start + _LONGEST_MARKED
    if not is_marked or not (words[stop - 1][-1] in _STOPS or stop == len(words) or not words[stop][0].islower()):
        is_marked = False
        stop = next((at + 1 for at, word in enumerate(words[start:][:_LONGEST_PLAIN], start) if word[-1] in _STOPS), 0)
    stop += stop < len(words) and words[stop] in _STOPS
    if not start < stop < len(words) or words[stop][0].islower() or styles[stop].glued:
        return 0
    title = " ".join(words[start:stop])
    is_abbreviated = len(words[stop - 1]) in (2, 3) or words[stop - 1].count(".") > 1
    is_title = is_marked or (has_title_case(title) and not is_abbreviated)
    return stop if is_title and may_be_title(title) and title[0] not in '"“' else 0


def _parted(passage: Passage, count: int) -> list[Passage]:
    """The passage's first `count` words, and the rest."""
    head: list[Row] = []
    rest: list[Row] = []
    for row in passage.rows:
        length = len(row.starts)
        if 0 < count < length:
            head.append(Row(row.line.cut(0, count), False))
            rest.append(Row(row.line.cut(count, length), False))
        else:
            (head if count > 0 else rest).append(row)
        count -= length
    return [passage.of_rows(rows) for rows in (head, rest) if rows]
