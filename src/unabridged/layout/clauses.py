"""Numbered clauses whose title runs in to their text: "12. Notices. A notice is given in writing."

Such a title is a heading where the clauses divide the document. Where they are a list within it, it is not.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from unabridged.layout.emphasis import Underlines
from unabridged.layout.markers import ends_clause, is_dated
from unabridged.layout.passages import Passage
from unabridged.layout.rows import Row
from unabridged.layout.text import is_unspaced
from unabridged.titles import Numbering, has_title_case, may_be_title, reads_as_title

#: In words: a title that its type sets off from the text, and one that only its capitals and its stop do.
_LONGEST_MARKED, _LONGEST_PLAIN = 24, 10
_TITLE_ROWS = 3
#: So many titled clauses make a series; and that many, if they are all on one page and none has a line to itself.
_LEAST_CLAUSES, _LEAST_ON_ONE_PAGE = 3, 6
#: The clauses of one series start within this many ems of each other. Their numbers may be aligned on the right.
_SAME_INDENT = 1
#: A series starts again, as in a schedule, no more often than once in so many clauses.
_LEAST_PER_RESTART = 10
#: What the entries of a bibliography have: an address, or a year that ends a phrase.
_CITATION = re.compile(r"://|www\.|\b(?:19|20)\d\d[.;:)]")
_STOPS = ".:—–"


class Clause(NamedTuple):
    """A passage that starts with the number of a section."""

    passage: Passage
    number: Numbering
    #: How many of its words are its number and its run-in title; 0 without a title.
    title_words: int


class Setting(NamedTuple):
    """How the numbers of a series are set."""

    indent: float
    bold: bool


def clause_of(passage: Passage, underlines: Underlines) -> Clause | None:
    """The passage as a clause, if a sentence or a title follows its number. Right-to-left rows are never cut."""
    first, number = passage.rows[0], passage.section
    if not (number and passage.flows) or first.starts is not first.line.starts or first.text[number.end - 1] != " ":
        return None
    opening = first.text[number.end : number.end + 1]
    if not (opening.isupper() or opening in ('"', "“", "[") or is_unspaced(opening)):
        return None
    return Clause(passage, number, _title_words(passage, underlines))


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
        number = clause.number
        is_next = number.scheme in latest and number.follows(latest[number.scheme])
        if not is_heading:
            if _may_be_item(clause, is_next):
                continue
            if not (clause.title_words and clause.passage.is_prose and (number.word or number.depth > 1)):
                setting = known.get(number.scheme) or series().get(number.scheme)
                if not (setting and _is_set_as(clause, setting)):
                    continue
            parted[clause.passage] = _parted(clause.passage, _heading_words(clause))
            known.setdefault(number.scheme, _setting(clause))
        latest[number.scheme] = number
    return parted


def _may_be_item(clause: Clause, is_next: bool) -> bool:
    """Whether nothing tells it from an item of a list. `is_next` is whether it follows the page's last clause."""
    if clause.number.word or clause.number.depth > 1 or is_next:
        return False
    is_marked = clause.title_words or (_setting(clause).bold and not clause.number.is_first)
    return not (is_marked and clause.passage.is_prose)


def _heading_words(clause: Clause) -> int:
    """How many words of a clause are its heading: up to the end of its title, all of them, or only its number."""
    if clause.title_words:
        return clause.title_words
    text = clause.passage.words
    last = clause.passage.rows[-1].line.styles[-1]
    if last.bold or last.italic:
        text = text.removesuffix(".")
    is_bold = len(clause.passage.rows) <= _TITLE_ROWS and all(row.bold for row in clause.passage.rows)
    is_title = not ends_clause(text) and (is_bold or (reads_as_title(text) and _may_be_clause_title(text)))
    return sum(len(row.starts) for row in clause.passage.rows) if is_title else clause.passage.number_words


def _may_be_clause_title(text: str) -> bool:
    """Whether it could be a title. A term in quotes starts a definition, and a year dates a document in a list."""
    return may_be_title(text) and text[0] not in '"“' and not is_dated(text) and text.count(" ") < _LONGEST_MARKED


def _setting(clause: Clause) -> Setting:
    first = clause.passage.rows[0]
    return Setting(first.starts[0] - clause.passage.margin, first.line.styles[0].bold)


def _is_set_as(clause: Clause, setting: Setting) -> bool:
    own = _setting(clause)
    return own.bold == setting.bold and abs(own.indent - setting.indent) < _SAME_INDENT * clause.passage.rows[0].size


def _title_words(passage: Passage, underlines: Underlines) -> int:
    """The number of words up to the end of the run-in title; 0 if there is none."""
    first, start = passage.rows[0], passage.number_words
    if start >= len(first.starts):
        return 0
    words = [word for row in passage.rows[:_TITLE_ROWS] for word in row.line.words]
    styles = [style for row in passage.rows[:_TITLE_ROWS] for style in row.line.styles]
    emphasis = styles[start].bold, styles[start].italic
    if any(emphasis):
        stop = next((at for at in range(start, len(words)) if (styles[at].bold, styles[at].italic) != emphasis), 0)
    else:
        end = underlines.end(first, start)
        stop = sum([left < end - first.size / 2 for left in first.starts])
    is_marked = start < stop < len(words) and not styles[start].link and _ends_title(words, start, stop)
    if not is_marked:
        stop = next((at + 1 for at, word in enumerate(words[start:][:_LONGEST_PLAIN], start) if word[-1] in _STOPS), 0)
    stop += stop < len(words) and words[stop] in _STOPS
    if not start < stop < len(words) or words[stop][0].islower() or styles[stop].glued:
        return 0
    title = " ".join(words[start:stop])
    is_abbreviated = len(words[stop - 1]) in (2, 3) or words[stop - 1].count(".") > 1
    is_title = is_marked or (has_title_case(title) and not is_abbreviated)
    return stop if is_title and _may_be_clause_title(title) else 0


def _ends_title(words: Sequence[str], start: int, stop: int) -> bool:
    """Whether a title ends where its type does: at a stop, or after a few words and before a new sentence."""
    is_stopped = words[stop - 1][-1] in _STOPS or words[stop] in _STOPS
    return is_stopped or (stop - start <= _LONGEST_PLAIN and words[stop][0].isupper())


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
