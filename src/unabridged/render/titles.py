"""Finds a table's title and line of units among the blocks above it, to be repeated with its header."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unabridged.model import BODY, Block, DoubtMark, Gap, Grid, Heading, Mark, Notice, Paragraph, Role, Table, Text
from unabridged.render import escape, inline
from unabridged.render.view import View

_MOST_TITLES = 4
#: A line that is no sentence, in bytes of UTF-8, since a long character says more.
_LONGEST_TITLE = 180
#: A caption, or a sentence that introduces the table, in characters.
_LONGEST_INTRODUCTION = 320
_SENTENCE_START = r"(?s).*[^\sA-Z.][.!?][\"”)]?\s+(?=[A-Z])"
_SENTENCE_END = r"[.!?。;:：][\"”)*]*$"
_CAPTION = r"\W*[^\W\d]{3,}\.? ?(?:[A-Z][.-]?)?(?:\d[\d.-]*|[IVX]+)[.:]"  # "Table 3."
_NAMES_TABLE = r"(?i)\b(?:following|this) table|\btables? below"
#: How a note under the table before starts.
_NOTE = r"(?i)\W*(?:sources?|notes?)\W*:|[(\[]\w[)\]]|\\?[*†‡] |<sup>"
#: The marks of text that its paragraph does not simply show.
_UNSEEN = (Mark.HIDDEN, Mark.DELETED)


class Title(NamedTuple):
    """A line that says what a table holds."""

    markdown: str  # a paragraph, with the blank line after it
    heading: str = ""  # for a heading or a caption, its words, which a chunk's path of headings may have
    stands_alone: bool = True  # whether it is a piece of its own just above, and not only a last sentence
    units: str = ""  # its words in brackets that give the units, as a paragraph, for where all of it is too long


class TitleScope:
    """Follows blocks in order, and holds the last few, which may be the titles of a table that comes next."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._above: deque[Text] = deque(maxlen=_MOST_TITLES)

    def along(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The same blocks. While each is in hand, `titles` gives those above it."""
        for block in blocks:
            yield block
            if isinstance(block, Paragraph | Heading) and block.role is BODY:
                self._above.append(block)
            elif not is_passed_over(block):
                self._above.clear()

    def reaches_into(self, blocks: Iterable[Block]) -> bool:
        """Whether the last blocks followed may be titles of a table among the next."""
        near = [block for block in blocks if not is_passed_over(block)][:_MOST_TITLES]
        other = next((block for block in near if not isinstance(block, Paragraph | Heading)), None)
        return (isinstance(other, Table) if other else len(near) < _MOST_TITLES) and bool(self.titles())

    def titles(self) -> Sequence[Title]:
        """The titles of a table that stands here, from the top down."""
        found: list[Title] = []
        for block in reversed(self._above):
            if found and (not found[-1].stands_alone or (found[-1].heading and not isinstance(block, Heading))):
                break
            if not (title := self._title(block)):
                break
            found.append(title)
        return found[::-1]

    def _title(self, block: Text) -> Title | None:
        start = 0 if isinstance(block, Heading) else _title_start(block.text)
        if start is None or any(span.mark in _UNSEEN for span in block.spans):
            return None
        spans = [
            span._replace(start=max(span.start - start, 0), end=span.end - start)
            for span in block.spans
            if span.end > start and span.mark is not Mark.NOTE
        ]
        markdown = inline.render(block.text[start:], spans, self._view)
        if isinstance(block, Heading):
            words = f"{block.label} {block.text}"
            return heading_title(f"{inline.bracketed(block.label)} {markdown}", words) if words.strip() else None
        return _paragraph_title(markdown, is_whole=not start)


def titles_among(paragraphs: Sequence[str]) -> Sequence[Title]:
    """The titles of a table in a Markdown file, given the paragraphs above it as they are written."""
    found: list[Title] = []
    for markdown in reversed(paragraphs[-_MOST_TITLES:]):
        start = _title_start(markdown)
        if start is None or not (title := _paragraph_title(markdown[start:], is_whole=not start)):
            break
        found.append(title)
        if start:
            break
    return found[::-1]


def heading_title(markdown: str, words: str) -> Title:
    """A heading or a caption as a title."""
    return Title(_title_paragraph(markdown), " ".join(words.split()), units=_units(markdown))


def _paragraph_title(markdown: str, *, is_whole: bool) -> Title | None:
    return None if re.match(_NOTE, markdown) else Title(_title_paragraph(markdown), "", is_whole, _units(markdown))


def is_passed_over(block: Block) -> bool:
    """Whether it may stand between a title and its table."""
    return isinstance(block, DoubtMark | Gap | Notice) or block.role in (Role.HEADER, Role.FOOTER, Role.BOILERPLATE)


def paragraphs_among(titles: Sequence[Title]) -> int:
    """How many of the titles are whole paragraphs, which should stay with their table as a heading does."""
    return sum(title.stands_alone and not title.heading for title in titles)


def sheet_titles(cells: Sequence[str]) -> Sequence[Title]:
    """The titles among the lone cells above a region of a sheet."""
    short = [text for text in cells[-_MOST_TITLES:] if len(text) <= _LONGEST_INTRODUCTION]
    return [Title(_title_paragraph(escape.inline(text))) for text in short if text.strip()]


def later_titles(grid: Grid, header: int) -> Sequence[Title]:
    """The titles of a further table in a region: the region's units, and a lone cell above the header at this index."""
    titles = [text for text in grid.titles if _is_units(text)]
    above = [text for text in grid.rows[header - 1] if text]
    number = grid.numbers[header - 1]
    is_marked = number in grid.hidden_rows or any((number, column) in grid.spans for column in grid.columns)
    is_plain = not (is_marked or grid.hidden_columns)
    return sheet_titles(titles + above if len(above) == 1 and is_plain else titles)


def _units(markdown: str) -> str:
    found = next(filter(_is_units, re.findall(r"\([^()*~]*\)", markdown)), "")
    return found and _title_paragraph(found)


def _is_units(text: str) -> bool:
    from unabridged.tables.amounts import is_units  # slow to load, and needed only where a table may be cut

    return is_units(text)


def _title_paragraph(markdown: str) -> str:
    return escape.line_start(" ".join(markdown.split())) + "\n\n"


def _title_start(text: str) -> int | None:
    """Where the title starts in a paragraph above a table: at 0, or at its last sentence. None if it has none."""
    text = text.rstrip()
    if not any(map(str.isalpha, text)):
        return 0 if _is_units(text) else None
    if len(text.encode(errors="replace")) <= _LONGEST_TITLE and not re.search(_SENTENCE_END, text):
        return 0
    if len(text) <= _LONGEST_INTRODUCTION and re.match(_CAPTION, text):
        return 0
    before = re.compile(_SENTENCE_START).match(text, max(len(text) - _LONGEST_INTRODUCTION, 0))
    sentence = text[before.end() :] if before else text
    introduces = sentence.endswith((":", "：")) or re.search(_NAMES_TABLE, sentence) or _is_units(sentence)
    return len(text) - len(sentence) if introduces and len(sentence) <= _LONGEST_INTRODUCTION else None
