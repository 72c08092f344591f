"""Footnotes: lines at the foot of a column that start with a mark which is raised somewhere in the text."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from unabridged.layout.geometry import Line
from unabridged.layout.rows import Row
from unabridged.model import Block, Mark, Note, Paragraph, Role, Span, Text, descend

_MARK = re.compile(r"\d{1,3}(?!\d)/?|[*∗†‡§¶]{1,3}|(?:[a-z]|[ivx]{2,4})\b")
#: Notes are set smaller than this share of the body, unless their own marks are raised.
_SMALLER = 0.96
#: The lines of the notes differ in size by no more than this factor, and lie at most that many ems apart.
_SAME_SIZE, _MOST_PITCH = 1.08, 3
#: A smaller line of no more words is a scrap of a note, such as an index in a formula.
_SCRAP_WORDS = 3
#: What takes an exponent of any size: ten, and a sum in brackets.
_BASE = re.compile(r"(?:(?<![\w.,:/$£€])10|[\d.][x·]10|\([^()]*[-+−=] ?\w{1,2}\))$")
#: What is squared or cubed: a unit, a variable or a function. The "m" of "$4.2m" is none.
_SQUARED = re.compile(
    r"""(?: (?:^|[\s\d(\[/·⋅×*-])(?:[kcdmnµμ]?m|[ксдм]?м|ft|yd|mi|inch|met(?:er|re)s?|sin|cos|tan)
          | (?:\d\ ?|[(/]|per\ )(?:in|ms|sec|min|hr?)
          | (?:^|[\s(\[/=+−π])(?!I$)[^\W\d_]
          | (?<!\d)\d[^\W\d_] )$""",
    re.VERBOSE,
)
_MILLIONS = re.compile(r"[$£€] ?[\d.,]+ ?m$")
#: What is raised after so short a word or number may be either an exponent or a mark.
_SHORT = re.compile(r"(?:^|[\s(/=×])\w{1,2}$")
_BASE_LENGTH = 16


class Footnote(NamedTuple):
    mark: str
    rows: list[Row]


def raised_marks(lines: Iterable[Line]) -> set[str]:
    """The superscripts in these lines that could refer to a footnote."""
    return {
        mark
        for line in lines
        if not line.style or line.style.raised
        for at, style in enumerate(line.styles)
        if style.raised and (at or len(line.words) == 1)
        for mark in line.words[at].split(",")
        if _MARK.fullmatch(mark) and not _is_exponent(_text_before(line, at), line.words[at])
    }


def _text_before(line: Line, at: int) -> str:
    near = range(max(at - _BASE_LENGTH, 0), at)
    return "".join([" " * (not line.styles[each].glued) + line.words[each] for each in near])[-_BASE_LENGTH:]


def split(rows: Sequence[Row], marks: Collection[str], em: float) -> tuple[Sequence[Row], list[Footnote]]:
    """The rows of a column's body, and the footnotes that end it."""
    start = len(rows)
    for at in reversed(range(len(rows))):
        row = rows[at]
        below = rows[at + 1] if at + 1 < len(rows) else row
        is_same_size = 1 / _SAME_SIZE <= row.size / rows[-1].size <= _SAME_SIZE
        # The body may go on in larger type under the notes of a table, and those then stay where they are.
        if not is_same_size and (row.size > rows[-1].size or len(row.line.words) > _SCRAP_WORDS):
            break
        if below.baseline - row.baseline > _MOST_PITCH * row.size:
            break
        if _mark_of(row, marks, em) and not _is_listing(row, below, marks):
            start = at
    notes: list[Footnote] = []
    for row in rows[start:]:
        mark = _mark_of(row, marks, em)
        if mark and all(note.mark != mark for note in notes):
            notes.append(Footnote(mark, []))
        notes[-1].rows.append(row)
    return rows[:start], notes


def _is_listing(row: Row, below: Row, marks: Collection[str]) -> bool:
    """Whether the rows are numbered lines of code, whose first number happens to be a note's mark."""
    number = below.line.words[0]
    return number.isdecimal() and number not in marks and row.line.styles[-1].fixed_width


def _mark_of(row: Row, marks: Collection[str], em: float) -> str:
    line = row.line
    if line.styles[0].raised:
        return line.words[0] if line.words[0] in marks and len(line.words) > 1 else ""
    match = _MARK.match(row.text) if row.size < _SMALLER * em else None
    return match[0] if match and match[0] in marks and not match[0].isalpha() else ""


def link(blocks: Iterable[Block], notes: Sequence[tuple[str, Paragraph]], page: str) -> list[Note]:
    """Turn the raised marks in `blocks` into references. Each paragraph starts with its mark."""
    texts = [block for block in descend(blocks) if isinstance(block, Text) and block.spans]
    found: list[Note] = []
    for number, (mark, paragraph) in enumerate(notes, 1):
        ref = f"{page}-{mark}" if mark.isascii() and mark.isalnum() else f"{page}-note{number}"
        places = [(text, span) for text in texts for span in text.spans if _is_mark(text, span, mark)]
        places = _references(places, mark)
        if not places or any(note.ref == ref for note in found):
            found.append(Note([paragraph], label="Footnote", role=Role.NOTE, locator=paragraph.locator))
            continue
        for text, span in sorted(places, key=lambda place: -place[1].start):
            start = span.start - text.text[: span.start].endswith(" ")
            remove(text, start, span.end)
            text.spans = [*text.spans, Span(start, start, Mark.NOTE, ref)]
        remove(paragraph, 0, len(paragraph.text) - len(paragraph.text.removeprefix(mark).lstrip(".) ")))
        # The ref repeats the printed marks, which are kept for the ledger and for `--all`.
        printed = [Paragraph(" ".join([mark] * (len(places) + 1)), role=Role.BOILERPLATE)] if mark[0].isalnum() else []
        found.append(Note([paragraph, *printed], ref=ref, role=Role.NOTE, locator=paragraph.locator))
    return found


def remove(block: Text, start: int, end: int) -> None:
    """Take `text[start:end]` out of the block, and move its spans to suit."""

    def moved(at: int) -> int:
        return at if at <= start else max(at - (end - start), start)

    block.text = block.text[:start] + block.text[end:]
    spans = (span._replace(start=moved(span.start), end=moved(span.end)) for span in block.spans)
    block.spans = [span for span in spans if span.start < span.end or span.mark is Mark.NOTE]


def _is_mark(block: Text, span: Span, mark: str) -> bool:
    return span.mark is Mark.SUPERSCRIPT and block.text[span.start : span.end] == mark


def _references(places: Sequence[tuple[Text, Span]], mark: str) -> list[tuple[Text, Span]]:
    """Of the places where a note's mark is raised, those that point at the note."""
    sure: list[tuple[Text, Span]] = []
    possible: list[tuple[Text, Span]] = []
    for block, span in places:
        before = block.text[max(span.start - _BASE_LENGTH, 0) : span.start].rstrip()
        if _is_exponent(before, mark):
            continue
        is_figure = span.start == len(before) > 1 and before.isdecimal() and span.end == len(block.text)  # a whole cell
        is_open = mark != "1" and mark.isalnum() and _SHORT.search(before) and not is_figure
        (possible if is_open else sure).append((block, span))
    return sure or possible[:1]


def _is_exponent(before: str, raised: str) -> bool:
    """Whether a superscript is an exponent, judged by the text before it. A 1 never is."""
    if raised in ("2", "3", "4") and _SQUARED.search(before) and not _MILLIONS.search(before):
        return True
    return raised != "1" and raised.isdecimal() and bool(_BASE.search(before))
