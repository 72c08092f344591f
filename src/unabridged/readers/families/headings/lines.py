"""Picks out the lines that could be headings: those that are set off from the body text, or start with a number."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from unabridged import titles
from unabridged.model import Appearance, Heading, ListItem, Mark, Span, Text
from unabridged.titles import LONGEST_TITLE, Numbering

#: Type this many times the body's is larger, and type of less than this share of it is small print.
_LARGER, _SMALLEST = 1.09, 0.85
#: In characters: the most that is set off in a numbered heading, and the most of a title that only its number sets off.
LONGEST_LINE, _LONGEST_PLAIN_TITLE = 320, 120
#: In characters: the least of running text that is no whole sentence.
PROSE = 90
#: In letters. A shorter word in capitals is an abbreviation.
_FEWEST_CAPITALS = 5
#: A greater number needs a full stop or a word to be that of a section.
_LAST_BARE_NUMBER = 99
#: In words. A numbered title that is set off and no longer may end in a full stop.
_LONGEST_STOPPED_TITLE = 7
#: In words. A longer line that ends in a colon is the start of a sentence.
_LONGEST_LABEL = 4
#: A mark sets a title off if it covers this share of it.
_COVERED = 0.85
#: A line of which this share is a link leads to a section, and heads none.
_LINKED = 0.5
_RUN_IN = re.compile(r"[^.:\n]{3,120}[.:](?=\s+\S)")
_TITLE_END = re.compile(r"\s*[.:]|\s*[-–—](?=\s)")
_SENTENCE_START = re.compile(r"\s+[A-Z][a-z ]")
#: These label one paragraph, and not all that follows.
_REMARK = r"(?i)(?:note|n\.?b|warning|caution|important|tip|example|answer|question|output|where)s?\W*$"
_MINUTE = r"\d{1,4}/\d{1,4}\.?\s+[A-Z]"
_CONTENTS_ENTRY = r"\S(?:\t|\s{3}|\.{3})[\s.]*(?:\d+|[ivx]+)$"
_NO_TITLE = r"""(?x)
        \w\t+\S.*\t                               # words in columns
      | [$€£¥]\ ?\d[\d.,]*$ | :\s*[(\d] | \d{5}   # a label with its value, or an address
      | ^(?:\w+,\ )?(?:\w+\.?\ \d\d?,|\d\d?\ \w+)\ \d{4}$                           # a date
      | ^(?:For\ the|As\ [ao][ft])\ .*\d{4}$      # the period of a statement
      | ^["“«].*["”»]$                            # a quotation
      | ^(?:Dear|Hi|Hello|By)\  | ^(?:To|From|Date|Cc|By|Name|Title|Source|Photo):  # a greeting, a byline or a form
      | ^(?i:action|attn|resolved):\ \w          # what a meeting decided, and for whom
      | ^(?i:(?:strictly\ )?(?:(?:private|privileged|personal)\ (?:and|&)\ )?confidential
            |for\ immediate\ release|without\ prejudice|subject\ to\ contract|execution\ (?:copy|version))$  # a legend
    """
_LEADS = (Mark.BOLD, Mark.ITALIC)
_NO_TITLE_MARKS = (Mark.CODE, Mark.MATH, Mark.STRIKE, Mark.HIDDEN)
_NO_APPEARANCE = Appearance()


class Style(NamedTuple):
    """How a title is set."""

    size: float = 0
    capitals: bool = False
    centred: bool = False
    bold: bool = False
    underlined: bool = False
    upright: bool = True
    #: The face and colour, where they are not the body's.
    face: str = ""
    color: str = ""

    @property
    def rank(self) -> tuple[float, bool, bool, bool, bool]:
        """A key by which the style of a greater section is greater."""
        return self.size, self.centred, self.capitals or self.centred, self.bold, self.upright


class Body(NamedTuple):
    """How most of the text is set."""

    appearance: Appearance = _NO_APPEARANCE
    bold: bool = False
    italic: bool = False
    capitals: bool = False


class Emphasis(Enum):
    """How far a line is set off from the body text."""

    NONE = auto()
    WEAK = auto()  # by italics, capitals, an underline, its face or its colour
    STRONG = auto()  # by bold or size, or by capitals that are centred or underlined


class Form(Enum):
    """Where a line's title stands in its block."""

    ALONE = auto()
    RUN_IN = auto()  # before the text
    UNTITLED = auto()  # nowhere, so that only its number could be a heading


class Line:
    """A block that could be a heading or start with one. `Survey` fills in what its neighbours say of it."""

    #: Whether it heads running text, a table, and anything at all.
    heads_prose = heads_table = heads_content = False
    #: Whether something other than its style rules it out, as for a signature.
    is_excluded = False
    #: The printed page that it stands on, where those are known.
    page = 0
    #: The line of the block that directly follows it, and whether the lines in that run have been judged together.
    next: "Line | None" = None
    is_settled = False
    #: The rest of its title, if that goes on in the next block. That line `is_joined` once the two are one heading.
    second_line: "Line | None" = None
    is_joined = False
    #: Which of the survey's series it is in.
    series = 0

    def __init__(
        self, block: Text, number: Numbering | None, title: str, end: int, form: Form, style: Style, emphasis: Emphasis
    ) -> None:
        self.block = block
        self.number = number
        self.title = title
        #: Where the heading would end in the block's text.
        self.end = end
        self.form = form
        self.style = style
        self.emphasis = emphasis
        self.is_declared = type(block) is Heading
        #: Whether its words would pass as a title without a series to vouch for them.
        self.is_title = self.is_declared or (form is not Form.UNTITLED and _is_title(self))

        #: Whether the heading would be all of the block.
        self.is_whole = form is Form.ALONE and end == len(block.text)

    @property
    def is_link(self) -> bool:
        return _covers(self.block.spans, Mark.LINK, 0, self.end, _LINKED)

    @property
    def is_lead_in(self) -> bool:
        """Whether it announces what follows, though it reads as no title: "Scope:", a question, or a numbered item."""
        title = self.title
        if self.emphasis is not Emphasis.STRONG or not titles.may_be_title(title) or re.match(_REMARK, title):
            return False
        if title.endswith((":", "：")):
            return len(title.split()) <= _LONGEST_LABEL and titles.reads_as_title(title[:-1])
        return title.endswith(("?", "？")) or bool(re.match(_MINUTE, title))

    @property
    def is_prominent(self) -> bool:
        return self.is_declared or (self.emphasis is not Emphasis.NONE and self.form is not Form.UNTITLED)


def _is_title(line: Line) -> bool:
    if not line.title:
        return True
    if line.emphasis is Emphasis.NONE and len(line.title) > _LONGEST_PLAIN_TITLE:
        return False
    if re.search(_NO_TITLE, line.title):
        return False
    title = line.title.removesuffix(":") if line.number or line.title.isupper() else line.title
    is_marked = line.form is Form.RUN_IN or line.emphasis is not Emphasis.NONE
    if line.number and is_marked and len(title.split()) <= _LONGEST_STOPPED_TITLE:
        title = title.rstrip(".–— ") or title
    return titles.reads_as_title(title.strip("[]") if line.number else title)


def declared_line(heading: Heading) -> Line:
    number = titles.numbering(heading.label or heading.text)
    style = Style((heading.appearance or _NO_APPEARANCE).size, face=str(heading.level))
    return Line(heading, number, heading.text, len(heading.text), Form.ALONE, style, Emphasis.STRONG)


def line_of(block: Text, body: Body) -> Line | None:
    """The line that a paragraph or a list item starts with, if that could be a heading."""
    text = block.text
    if not block.appearance:
        return None
    if isinstance(block, ListItem):
        number = titles.numbering(block.label) if block.label and not block.typed else None
        return number and _numbered(block, number, 0, body)
    if (number := titles.numbering(text)) and not _starts_sentence(text, number):
        return _numbered(block, number, number.end, body)
    end = len(text)
    if 0 < (first := text.strip().find("\n")) < end - PROSE and not _covers(block.spans, Mark.BOLD, first, end):
        end = text.find("\n", first)
        if not _covers(block.spans, Mark.BOLD, 0, end):
            return None
    if end > LONGEST_TITLE:
        return None
    style, emphasis = _style(block, 0, end, body)
    title = text[:end].strip()
    if emphasis is Emphasis.NONE or not title or title.count("\n") > 2:
        return None
    line = Line(block, None, title, end, Form.ALONE, style, emphasis)
    line.is_excluded = line.is_link or _is_no_heading(block, title) or bool(re.search(_NO_TITLE, title))
    return line


def _starts_sentence(text: str, number: Numbering) -> bool:
    """Whether a number only starts a sentence or a name: "12 ships sank", "Rule 5 says so", "737 Program"."""
    if text[: number.end].rstrip()[-1] in ".):":
        return False
    return text[number.end : number.end + 1].islower() or (not number.word and number.ordinal[0] > _LAST_BARE_NUMBER)


def _numbered(block: Text, number: Numbering, start: int, body: Body) -> Line | None:
    text = block.text
    is_small = block.appearance and block.appearance.size < _SMALLEST * body.appearance.size
    end, form = _title_end(block, start, body)
    title = text[start:end].strip()
    if is_small and not (number.word and form is Form.ALONE):
        return None
    if form is Form.UNTITLED:
        return Line(block, number, "", start, form, Style(), Emphasis.NONE)
    if not (title or number.word or isinstance(block, ListItem) or text.rstrip().endswith(".")):
        return None  # the number of a page
    if _is_no_heading(block, title) or titles.CAPTION.match(text):
        return None
    return Line(block, number, title, end, form, *_style(block, start if title else 0, end, body))


def _title_end(block: Text, start: int, body: Body) -> tuple[int, Form]:
    """Where the title that follows a number ends, and its form."""
    text = block.text
    length = len(text.rstrip())
    marked = max((span.end for span in block.spans if span.start <= start + 1 and span.mark in _LEADS), default=0)
    if start < marked < length - 1 and marked - start <= LONGEST_TITLE:
        lead = text[start:marked].rstrip()
        if stop := _TITLE_END.match(text, marked):
            return stop.end(), Form.RUN_IN
        if lead.endswith((".", ":", "–", "—")) or text[start + len(lead)] in "\n\t":
            return marked, Form.RUN_IN
        if _SENTENCE_START.match(text, start + len(lead)) and titles.has_title_case(lead):
            return marked, Form.RUN_IN
    if length <= LONGEST_LINE and _style(block, start, length, body)[1] is not Emphasis.NONE:
        return len(text), Form.ALONE
    if (lead_in := _RUN_IN.match(text, start)) and titles.has_title_case(lead_in[0]):
        return lead_in.end(), Form.RUN_IN
    if start < (first := text.find("\n", start, length)) and not text[first + 1].islower():
        title = text[start:first].strip()
        if 0 < len(title) < PROSE and titles.reads_as_title(title):
            return first, Form.RUN_IN
    return (len(text), Form.ALONE) if length <= _LONGEST_PLAIN_TITLE else (start, Form.UNTITLED)


def _is_no_heading(block: Text, title: str) -> bool:
    """Whether a line is no heading, whatever series it is in."""
    if re.search(_CONTENTS_ENTRY, title) or titles.is_continuation(title):
        return True
    return any(_covers(block.spans, mark, 0, len(block.text)) for mark in _NO_TITLE_MARKS)


def _style(block: Text, start: int, end: int, body: Body) -> tuple[Style, Emphasis]:
    """How a stretch of a block's text is set, and how far that sets it off."""
    own, usual = block.appearance or body.appearance, body.appearance
    title = block.text[start:end]
    start, end = end - len(title.lstrip()), start + len(title.rstrip(" \t\n.:"))
    bold = own.bold or _covers(block.spans, Mark.BOLD, start, end)
    italic = own.italic or _covers(block.spans, Mark.ITALIC, start, end)
    capitals = own.capitals or _is_in_capitals(title)
    face, color = own.face if own.face != usual.face else "", own.color if own.color != usual.color else ""
    style = Style(own.size, capitals, own.centred, bold, own.underlined, not italic, face, color)
    if own.size < _SMALLEST * usual.size:
        return style, Emphasis.NONE
    if (bold and not body.bold) or is_larger(own.size, usual.size):
        return style, Emphasis.STRONG
    if capitals and not body.capitals and (own.centred or own.underlined) and not usual.centred:
        return style, Emphasis.STRONG
    differs = (
        (italic and not body.italic)
        or (capitals and not body.capitals)
        or (own.underlined and not usual.underlined)
        or ((face or color) and own.size >= usual.size)
    )
    return style, Emphasis.WEAK if differs else Emphasis.NONE


def _is_in_capitals(title: str) -> bool:
    words = re.split(r"\(| [-–—] ", title, maxsplit=1)[0] or title
    return words.isupper() and sum(map(str.isalpha, words)) >= _FEWEST_CAPITALS


def is_larger(size: float, other: float) -> bool:
    return size >= _LARGER * other > 0


def body_of(paragraphs: Sequence[Text], appearance: Appearance) -> Body:
    """The body's style, from its commonest appearance and some paragraphs of running text."""

    def most(marked: list[bool]) -> bool:
        return 2 * sum(marked) > len(marked)

    bold, italic = (most([_covers(p.spans, mark, 0, len(p.text)) for p in paragraphs]) for mark in _LEADS)
    return Body(
        appearance,
        bold or appearance.bold,
        italic or appearance.italic,
        most([paragraph.text.isupper() for paragraph in paragraphs]),
    )


def _covers(spans: Sequence[Span], mark: Mark, start: int, end: int, share: float = _COVERED) -> bool:
    if not spans:
        return False
    marked = [min(span.end, end) - max(span.start, start) for span in spans if span.mark is mark]
    inside = [length for length in marked if length > 0]
    return bool(inside) and sum(inside) + len(inside) - 1 >= share * (end - start)  # a space may part two spans
