"""Finds the headings and their levels. A bookmark outranks a tag, a tag a section number, and a number the type."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from unabridged.layout.geometry import Line
from unabridged.layout.markers import CAPTION, MARKER, SECTION, has_leader, title_key
from unabridged.layout.passages import Passage, is_tabular
from unabridged.layout.tables import TableCandidate

#: Type this many times the body's is a heading's, even if it is not bold. OCR measures type less well.
_LARGER, _LARGER_IN_OCR = 1.12, 1.35
#: Bold type is a heading's down to this share of the body's size.
_SMALLEST = 0.94
_MOST_ROWS, _MOST_CHARACTERS, _MOST_BOLD_CHARACTERS = 3, 200, 110
_DEEPEST = 6
_LEAST_LISTED = 4
_LEAST_BODY_WORDS = 40
_TAG = re.compile(r"H([1-6])?|Title")  # ISO 32000-2, 14.8.4.5
_NO_HEADING_TAGS = frozenset({"Caption", "TH", "Code", "Note", "Artifact"})
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_a-z][^\W\d_]")
_NOT_A_TITLE = re.compile(r"[=@]|://|[,;]$")


class HeadingStyle(NamedTuple):
    """How a heading is set. Of two styles, the greater heads the greater section."""

    size: float
    bold: bool
    roman: bool


class BodyStyle(NamedTuple):
    """How most of the text is set."""

    size: float = 10
    bold: bool = False
    fixed_width: bool = False
    recognised: bool = False


class HeadingScale(NamedTuple):
    """The styles of a document's headings, and the levels of those that bookmarks, tags or numbers vouch for."""

    styles: Sequence[HeadingStyle] = ()
    levels: Mapping[HeadingStyle, int] = {}
    #: Whether the document declares its headings, so that bold type alone is only emphasis.
    declared: bool = False


def body_of(lines: Iterable[Line], *, recognised: bool = False) -> BodyStyle:
    exact: dict[float, int] = defaultdict(int)
    bold = fixed_width = 0
    for line in lines:
        weight = len(line.text) - len(line.gaps)
        style = line.styles[len(line.styles) // 2]
        exact[line.size] += weight
        bold += weight * style.bold
        fixed_width += weight * style.fixed_width
    if not (total := sum(exact.values())):
        return BodyStyle()
    sizes: Counter[float] = Counter()
    for size, weight in exact.items():
        sizes[round(size * 2) / 2] += weight
    # Tables, notes and references are set smaller than the body, and may outweigh it.
    most = max(sizes.values())
    size = max(size for size, weight in sizes.items() if weight == most or (2 * weight > most > _MOST_CHARACTERS))
    return BodyStyle(size or 1, 2 * bold > total, 4 * fixed_width > 3 * total, recognised)


def on_page(body: BodyStyle, lines: Sequence[Line]) -> BodyStyle:
    """The body style for one page: the document's, unless the page is full of larger type, as a foreword may be."""
    larger = _LARGER * body.size
    if sum([len(line.words) for line in lines if line.size >= larger]) < _LEAST_BODY_WORDS:
        return body
    return body._replace(size=max(body.size, body_of(lines).size))


def scale_of(pages: Iterable[tuple[Sequence[Passage], Mapping[str, int]]], body: BodyStyle) -> HeadingScale:
    """Ranks the heading styles of some pages. Each comes with the levels of its bookmarks by their `title_key`."""
    votes: dict[HeadingStyle, Counter[int]] = {}
    styles: set[HeadingStyle] = set()
    declared = 0
    for passages, titles in pages:
        for passage in passages:
            stated = _stated(passage, titles)
            if stated or _looks_like_one(passage, body):
                declared += bool(stated)
                styles.add(style := _style(passage))
                if known := stated or _numbered(passage):
                    votes.setdefault(style, Counter())[known] += 1
    levels = {style: count.most_common(1)[0][0] for style, count in votes.items()}
    return HeadingScale(sorted(styles, reverse=True), levels, declared > 1)


def levels(
    content: Sequence[Passage | TableCandidate],
    titles: Mapping[str, int],
    body: BodyStyle,
    scale: Callable[[], HeadingScale],
) -> list[int]:
    """The heading level of each passage or table, or 0 for what is no heading.

    Several alike with nothing under them are a list, as in a table of contents. `scale` may lay out other pages, so it
    is called only for a heading that nothing but its type ranks.
    """
    found = [_level(each, titles, body, scale) if isinstance(each, Passage) else 0 for each in content]
    guessed = [
        _style(each) if level and isinstance(each, Passage) and not _stated(each, titles) else None
        for each, level in zip(content, found, strict=True)
    ]
    start = 0
    for style, run in groupby(guessed):
        count = len(list(run))
        # What is not bold, and heads nothing before a greater heading, is a byline or a date.
        is_empty = style and not style.bold and 0 < sum(found[start + count : start + count + 1]) < found[start]
        if is_empty or (style and count >= _LEAST_LISTED):
            found[start : start + count] = [0] * count
        start += count
    return found


def _level(
    passage: Passage, titles: Mapping[str, int], body: BodyStyle, scale_of_type: Callable[[], HeadingScale]
) -> int:
    if stated := _stated(passage, titles):
        return min(stated, _DEEPEST)
    if not _looks_like_one(passage, body):
        return 0
    if (numbered := _numbered(passage)) > 1:
        return min(numbered, _DEEPEST)
    style, scale = _style(passage), scale_of_type()
    if scale.declared and not _is_larger(passage, body):
        return 0
    return min(scale.levels.get(style) or _rank(style, scale), _DEEPEST)


def _rank(style: HeadingStyle, scale: HeadingScale) -> int:
    rank = 0
    for greater in scale.styles:
        if greater > style:
            rank = scale.levels.get(greater, rank + 1)
    lesser = [level for other, level in scale.levels.items() if other < style]
    return min([rank + 1, *lesser])


def _stated(passage: Passage, titles: Mapping[str, int]) -> int:
    """The level that a bookmark or a structure tag gives the passage, or 0."""
    rows = passage.rows
    if titles and len(rows) <= 2 * _MOST_ROWS:
        text = " ".join(row.text for row in rows)
        if found := titles.get(title_key(text)):
            return found
    tag = rows[0].tag and _TAG.fullmatch(rows[0].tag)
    return int(tag[1] or _numbered(passage) or 1) if tag and len(rows) <= _MOST_ROWS else 0


def _looks_like_one(passage: Passage, body: BodyStyle) -> bool:
    rows = passage.rows
    first = rows[0]
    if len(rows) > _MOST_ROWS or first.size < _SMALLEST * body.size or passage.code or first.tag in _NO_HEADING_TAGS:
        return False
    larger = _is_larger(passage, body)
    if not (larger or (first.bold and not body.bold) or _is_numbered_capitals(first.text)):
        return False
    text = " ".join(row.text for row in rows)
    if not _WORD.search(text) or _NOT_A_TITLE.search(text) or CAPTION.match(text) or has_leader(text):
        return False
    marker = MARKER.match(text)
    if (marker and marker.lastgroup in ("bullet", "dash")) or any(map(is_tabular, rows)):
        return False
    is_sentence = text[-1] in ".。" and not text.isupper()
    if larger:
        if not first.bold and first.size < _LARGER_IN_OCR * body.size and _is_running_text(passage):
            return False
        return len(text) <= _MOST_CHARACTERS and not (is_sentence and (len(rows) > 1 or not first.bold))
    if is_sentence or text[0].islower() or text[-1] == ":" or len(text) > _MOST_BOLD_CHARACTERS:
        return False
    return len(rows) == 1 or (passage.flows and rows[-1].bold)


def _is_running_text(passage: Passage) -> bool:
    rows = passage.rows
    return rows[0].text[0].islower() or (len(rows) == _MOST_ROWS and not passage.flows)


def _is_numbered_capitals(text: str) -> bool:
    return text.isupper() and bool(SECTION.match(text)) and "." in text.partition(" ")[0]


def _is_larger(passage: Passage, body: BodyStyle) -> bool:
    return passage.rows[0].size >= (_LARGER_IN_OCR if body.recognised else _LARGER) * body.size


def _numbered(passage: Passage) -> int:
    number = SECTION.match(passage.rows[0].text)
    return number[1].count(".") + 1 if number and any(map(str.isdigit, number[1])) else 0


def _style(passage: Passage) -> HeadingStyle:
    row = passage.rows[0]
    return HeadingStyle(round(row.size * 2) / 2, row.bold, not row.line.styles[-1].italic)
