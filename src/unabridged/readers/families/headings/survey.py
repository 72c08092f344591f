"""Groups the lines that could be headings into series, by number or by style, and judges each series whole."""

import re
from collections import Counter
from collections.abc import Sequence

from unabridged.model import (
    BODY,
    Appearance,
    Block,
    Code,
    Container,
    Figure,
    Formula,
    Heading,
    ListItem,
    Paragraph,
    Table,
    Text,
)
from unabridged.readers.families.headings.lines import (
    LONGEST_LINE,
    PROSE,
    Body,
    Emphasis,
    Form,
    Line,
    Style,
    body_of,
    declared_line,
    is_larger,
    line_of,
)
from unabridged.titles import Numbering, numbering

#: In blocks: how far after a heading its text may start, and how far down a page a running title may stand.
_REACH, _PAGE_TOP = 6, 5
#: How many series of one scheme may be going on at once, as clauses are around a list.
_OPEN_SERIES = 4
#: In characters. After so much of a stream, the body's appearance is settled.
_BODY_SAMPLE = 200_000
#: How many paragraphs tell whether the body is bold or italic.
_SAMPLE = 24
#: So many centred lines in a row are a title page, and so many in one style are a list or an address.
_DISPLAY = 3
#: Clauses that all have run-in titles are told from a list by their count, or else by their mean length in characters.
_FEWEST_CLAUSES, _MANY_CLAUSES, _CLAUSE_LENGTH = 3, 8, 150
#: In characters: the least mean length of the text under titles that only their numbers set off.
_SHORTEST_CLAUSE = 25
#: A running title stands on every page, or on every other.
_PAGES_APART = 2
#: In characters. Capitals of no more, among titles that have none, are an acronym and no style.
_LONGEST_ACRONYM = 6
_PAGE_NUMBER = re.compile(r"(?:Page |[A-Z]-|[-–] ?)?\d{1,3}(?: ?[-–]| of \d+)?")
_WITH_PAGE_NUMBER = r"^\d{1,3}\s|\s\d{1,3}$"
_SIGNING = r"\s*(?:/s/|___|By:|Name:|Signature\b)"
#: What a form prints under a value that is filled in.
_FIELD = r"(?i)\s*\([^()]{0,80}\b(?:name|address|jurisdiction|(?:file|telephone) number|zip code)\b[^()]{0,80}\)\s*$"
_SENTENCE_ENDS = tuple('.!?:;。！？：”")')
#: In characters. A shorter line that ends in a comma is the close of a letter.
_LONGEST_CLOSE = 30


class Series:
    """Lines whose numbers follow each other, or lines of one style that have no number. It only counts them."""

    def __init__(self) -> None:
        self.count = self.characters = 0
        #: How many are titles that stand alone and are set off, stand alone and are not, or run in.
        self.set_off = self.plain = self.run_in = 0
        #: Those that are no titles but announce what follows, and whether any comes again, as a speaker's name does.
        self.lead_ins: set[str] = set()
        self.has_refrain = False
        self.heads_prose = self.heads_content = 0
        #: The length of the first running text under each of its lines.
        self.prose_length = 0
        #: The level of those that are declared headings, if any is.
        self.declared_level = 0
        #: Once a series has given a heading, its later lines are headings too.
        self.is_accepted = False
        #: Of its latest line.
        self.number: Numbering | None = None
        self.title = ""
        self.style = Style()
        self.is_prominent = False
        self.list_depth: int | None = None

    def add(self, line: Line) -> None:
        block = line.block
        self.count += 1
        self.characters += len(block.text)
        self.number = line.number
        if line.is_prominent or not self.is_prominent:
            self.style, self.is_prominent = line.style, line.is_prominent
        if isinstance(block, ListItem):
            self.list_depth = block.depth
        if isinstance(block, Heading):
            self.declared_level = self.declared_level or block.level
        elif line.form is Form.RUN_IN:
            self.run_in += line.is_title
        elif line.is_title and line.is_prominent:
            self.set_off += bool(line.number) or line.title != self.title  # a refrain counts once
        elif line.is_title:
            self.plain += 1
        elif not line.number and line.is_lead_in:
            self.has_refrain |= line.title in self.lead_ins
            self.lead_ins.add(line.title)
        self.title = line.title


class Survey:
    """What is known of a text from the blocks that have been added so far."""

    def __init__(self) -> None:
        self.is_complete = False
        self.body = Body()
        #: By their index, which a line holds. The first stands for the lines that are in none.
        self.series = [Series()]
        #: The latest number of each scheme.
        self.last_numbers: dict[str, Numbering] = {}
        #: The level of the declared headings whose numbers have so many parts.
        self.declared_depths: dict[int, int] = {}
        self._declared: set[str] = set()
        self._declared_count = 0
        self._has_accepted_style = False
        self._appearances: Counter[Appearance | None] = Counter()
        self._measured = 0
        self._sample: list[Text] = []
        self._by_scheme: dict[str, list[int]] = {}
        self._by_style: dict[Style, int] = {}
        #: The lines that have headed no running text yet, each with its block's position.
        self._waiting: list[tuple[Line, int]] = []
        self._position = 0
        self._previous: Block | None = None
        #: The line of the previous block, if that is all title.
        self._last_in_run: Line | None = None
        self._page = 0
        self._page_start = 0
        #: For each text at the top of a page: its first two lines, and its latest.
        self._page_tops: dict[tuple[str, Style], list[Line]] = {}

    def add(self, blocks: Sequence[Block]) -> dict[int, Line]:
        """Surveys the next blocks, and returns their lines by the index of each one's block."""
        if self._measured < _BODY_SAMPLE:
            self._measure_body(blocks)
        lines: dict[int, Line] = {}
        for index, block in enumerate(blocks):
            line = None
            if type(block) is Paragraph and block.role is BODY:
                if len(text := block.text) > LONGEST_LINE and not (self._waiting or "\n" in text or numbering(text)):
                    self._previous = block  # most blocks end here
                    self._position += _PAGE_TOP
                    continue
                line = line_of(block, self.body)
            elif isinstance(block, Heading):
                self._declared.update((block.text.casefold(), block.anchor))
                self._declared_count += 1
                if block.role is BODY:
                    line = lines[index] = declared_line(block)
                    if not (line.number or self._waiting):
                        self._previous = block
                        continue
            elif isinstance(block, ListItem) and block.role is BODY:
                line = line_of(block, self.body)
            if block.role is BODY and isinstance(block, Text | Table | Container | Figure):
                self._add_block(block, line)
            if line:
                lines[index] = line
        return lines

    def declares(self, title: str) -> bool:
        return title.strip().casefold() in self._declared

    def _measure_body(self, blocks: Sequence[Block]) -> None:
        texts = [b for b in blocks if (type(b) is Paragraph or type(b) is ListItem) and b.role is BODY]
        for text in texts:
            self._appearances[text.appearance] += len(text.text)
        self._measured = self._appearances.total()
        if texts:
            appearance = max(self._appearances, key=self._appearances.__getitem__) or Appearance()
            if len(self._sample) < _SAMPLE:
                prose = [text for text in texts if _is_prose(text)]
                self._sample += prose[:: len(prose) // _SAMPLE + 1]
                self.body = body_of(self._sample, appearance)
            self.body = self.body._replace(appearance=appearance)

    def _add_block(self, block: Block, line: Line | None) -> None:
        self._position += 1
        if isinstance(block, Text):
            self._note_page(block, line)
            if (above := self._last_in_run) and self._is_filled_in(above, block.text):
                above.is_excluded = True
        if line:
            self._add_line(line)
        if not (line and line.is_whole and (line.is_prominent or line.is_title)):
            self._add_content(block, line)
            self._last_in_run = None
        self._previous = block

    def _is_filled_in(self, line: Line, following: str) -> bool:
        """Whether the text under a line shows it to be the name of a party that signs, or a value in a form."""
        if not line.number and re.match(_SIGNING, following):
            return True
        is_title = is_larger(line.style.size, self.body.appearance.size) or (line.number and line.number.word)
        return line.style.centred and not is_title and bool(re.match(_FIELD, following))

    def _note_page(self, block: Text, line: Line | None) -> None:
        """Follows the pages, and rules out a line that stands at the top of this one and of one just before."""
        if (block.appearance and block.appearance.starts_page) or _PAGE_NUMBER.fullmatch(block.text):
            self._page += self._position - self._page_start > 1
            self._page_start = self._position
            self._last_in_run = None
        if not line or line.is_declared or line.form is not Form.ALONE:
            return
        line.page = self._page
        if self._position - self._page_start < _PAGE_TOP:
            key = re.sub(_WITH_PAGE_NUMBER, "", block.text.strip()) if line.title else block.text, line.style
            earlier = self._page_tops.setdefault(key, [])
            if len(earlier) == 1 and not 0 < self._page - earlier[0].page <= _PAGES_APART:
                earlier.clear()
            earlier[2:] = [line]
            if len(earlier) > 1:
                _rule_out_repeats(earlier)

    def _add_line(self, line: Line) -> None:
        previous = self._previous
        if not line.number and not line.is_declared:
            is_caption = isinstance(previous, Figure) and line.emphasis is Emphasis.WEAK
            line.is_excluded |= is_caption or (isinstance(previous, Text) and _precedes_signature(previous.text))
        if (above := self._last_in_run) and above.block is previous:
            above.next = line
        self._last_in_run = line
        if line.is_excluded:
            return
        line.series = self._series_of(line)
        self.series[line.series].add(line)
        if line.number:
            self.last_numbers[line.number.scheme] = line.number
            if isinstance(line.block, Heading) and not line.number.word:
                self.declared_depths.setdefault(line.number.depth, line.block.level)
        self._waiting = [
            (other, position)
            for other, position in self._waiting
            if other.series != line.series or (other.next and other.style.centred and not line.number)
            if position + _REACH > self._position
        ]
        self._waiting.append((line, self._position))

    def _series_of(self, line: Line) -> int:
        """The index of the series that a line goes on, or starts."""
        if not (number := line.number):
            lower = line.style._replace(capitals=False)
            if len(line.title) <= _LONGEST_ACRONYM and line.style not in self._by_style and lower in self._by_style:
                line.style = lower
            found = self._by_style.setdefault(line.style, len(self.series))
        else:
            readings = [number.as_letter(), number] if number.letter else [number]
            matches = [
                (fit, index, reading)
                for reading in readings
                for index in self._by_scheme.get(reading.scheme, ())
                if (fit := _fit(line, reading, self.series[index]))
            ]
            _, found, line.number = max(matches) if matches else ((), len(self.series), number)
            recent = self._by_scheme.setdefault(line.number.scheme, [])
            recent[:] = [index for index in recent if index != found] + [found]
            if len(recent) > _OPEN_SERIES:  # lists give way to headings
                recent.remove(min(recent[:-1], key=lambda index: self.series[index].is_prominent))
        if found == len(self.series):
            self.series.append(Series())
        return found

    def _add_content(self, block: Block, own: Line | None) -> None:
        """Credits the waiting lines with a block that stands under them."""
        prose_length = len(block.text) if isinstance(block, Text) and _is_prose(block) else 0
        is_prose = prose_length > 0
        if not (is_prose or isinstance(block, Table | ListItem | Container | Code | Formula)):
            return
        for line, position in self._waiting:
            if position + _REACH >= self._position and (line is not own or not own.is_whole):
                series = self.series[line.series]
                series.heads_content += not line.heads_content
                series.heads_prose += is_prose
                series.prose_length += prose_length
                line.heads_content, line.heads_prose = True, is_prose
                line.heads_table |= isinstance(block, Table)
        if is_prose:
            self._waiting = [(own, self._position)] if own and own.is_whole and not own.is_excluded else []

    def is_heading(self, line: Line) -> bool:
        if line.next and not line.is_settled:
            _settle_run(line)
        if line.is_excluded:
            return False
        series = self.series[line.series]
        if line.number:
            if line.is_link and (line.heads_table or not line.heads_prose) and not (series.is_accepted or line.next):
                return False  # an entry of the contents
            series.is_accepted = series.is_accepted or self._accepts_numbered(line, line.number, series)
            return series.is_accepted
        series.is_accepted = series.is_accepted or self._accepts_style(line, series)
        self._has_accepted_style |= series.is_accepted
        if not series.is_accepted or not (line.heads_content or line.next or series.heads_content > 1):
            return False
        # Bold may stress a sentence, but larger type is kept for headings.
        is_large = is_larger(line.style.size, self.body.appearance.size) and len(line.title) < PROSE
        if line.is_title or (is_large and line.heads_prose and 3 * series.set_off >= 2 * series.count):
            return True
        return line.heads_prose and self._accepts_lead_ins(series) and line.is_lead_in

    def _accepts_lead_ins(self, series: Series) -> bool:
        is_series = min(series.set_off + len(series.lead_ins), series.heads_prose) >= _FEWEST_CLAUSES
        return is_series and not (series.has_refrain or self.has_declared)

    @property
    def has_declared(self) -> bool:
        """Whether the text declares headings beside its title, so that its author knows how to."""
        return self._declared_count > 1

    def _accepts_style(self, line: Line, series: Series) -> bool:
        is_weak = line.emphasis is Emphasis.WEAK
        fewest = 1 + is_weak + (self.has_declared and not self._has_accepted_style)
        if is_weak:
            return min(series.set_off, series.heads_prose) >= fewest and 2 * series.heads_content > series.count
        heads = series.heads_content if series.heads_prose or self._sample or series.count > 1 else 0
        titled = series.set_off or self._accepts_lead_ins(series)
        return min(titled, heads) >= fewest and 3 * heads >= series.count

    def _accepts_numbered(self, line: Line, number: Numbering, series: Series) -> bool:
        if series.declared_level:
            return True
        titled = series.set_off + series.plain + series.run_in
        heads = series.heads_prose if series.list_depth is not None or not series.set_off else series.heads_content
        is_first_of_two = series.count == 2 and not series.set_off
        if 2 * titled < series.count or 2 * heads < series.count + is_first_of_two:
            return False
        is_section_number = bool(number.word) or number.depth > 1
        if series.set_off:
            if series.count > 1:
                return 3 * series.set_off >= series.run_in or is_section_number or not self.has_declared
            return line.emphasis is Emphasis.STRONG or is_section_number or self._is_accepted_style(line.style)
        if series.count < 2 or (series.list_depth and number.depth == 1) or number.scheme[-1] in "ai)":
            return False
        if 2 * series.plain >= series.count:
            is_list = 3 * titled < 2 * series.count or series.prose_length < _SHORTEST_CLAUSE * series.heads_prose
            return not is_list and (is_section_number or not self.has_declared)
        if number.word:
            return True
        is_long = series.count >= _MANY_CLAUSES or series.characters >= _CLAUSE_LENGTH * series.count
        return series.count >= _FEWEST_CLAUSES and is_long and not (is_section_number or self.has_declared)

    def _is_accepted_style(self, style: Style) -> bool:
        return style in self._by_style and self.series[self._by_style[style]].is_accepted


def _fit(line: Line, number: Numbering, series: Series) -> tuple[bool, ...]:
    """How well a line would go on a series, for comparing. It is empty if the line can't."""
    last = series.number
    if not last or (number.ordinal, number.insert) <= (last.ordinal, last.insert):
        return ()
    if isinstance(line.block, ListItem) and series.list_depth not in (None, line.block.depth):
        return ()
    follows, is_alike = number.follows(last), line.is_prominent == series.is_prominent
    is_same = is_alike and line.style == series.style
    skips_one = number.ordinal[:-1] == last.ordinal[:-1] and number.ordinal[-1] == last.ordinal[-1] + 2
    if not (follows or skips_one or (is_same and line.is_prominent and not number.letter)):
        return ()
    return (follows and is_same, is_alike and line.is_prominent, follows, is_alike, True)


def _rule_out_repeats(lines: Sequence[Line]) -> None:
    """Rules out lines that say the same at the top of their pages, but for a first that is the heading they repeat."""
    first, is_twice = lines[0], len(lines) == 2
    is_heading = first.is_prominent and first.block.text == lines[-1].block.text
    following = first.next and first.next.number
    if is_heading and is_twice and (not first.heads_content if first.number else first.next and first.heads_table):
        return  # an entry of the contents and its heading, or two tables of one title
    if following and not first.number:
        is_heading &= first.page > 1 and following.is_first and first.style.centred
    elif not first.number:
        is_heading &= is_twice and not first.next
    for line in lines[is_heading:]:
        line.is_excluded = True


def _settle_run(first: Line) -> None:
    """Judges lines that directly follow each other: pairs those of one title, and rules out a display or a list."""
    run = [first]
    while following := run[-1].next:
        run.append(following)
    for line in run:
        line.is_settled = True
    run = [line for line in run if not (line.is_excluded or line.is_declared)]
    for line in run:  # a statement that closes one section is no part of the next one's title
        if not line.number and line.next and line.next.style == line.style and _is_statement(line.title):
            line.is_excluded = True
    titled = {line for line in run if not (line.number or line.is_excluded) and line.is_title}
    for line in run:
        if line.number and not line.title and line.next in titled:
            line.second_line = line.next
    titled -= {line.second_line for line in run}
    free = [line for line in run if line in titled]
    if centred := [line for line in free if line.style.centred]:
        size = max(line.style.size for line in centred)
        greatest = [line for line in centred if line.style.size == size]
        greatest = [line for line in greatest if line.style == greatest[0].style]
        if len(centred) >= _DISPLAY or len(greatest) > 1:
            is_pair = len(greatest) == 2 and greatest[0].next is greatest[1]
            greatest[0].second_line = greatest[1] if is_pair else None
            for line in centred:
                line.is_excluded = line is not greatest[0] or (len(greatest) >= _DISPLAY and not line.heads_table)
    elif len(free) >= _DISPLAY + bool(free and free[-1].heads_prose) and len({line.style for line in free}) == 1:
        for line in free:
            line.is_excluded = True


def _is_statement(title: str) -> bool:
    """Whether it ends in a full stop, after a word too long to be an abbreviation."""
    return bool(re.search(r"[^\W\d]{5}[.!]$", title))


def _is_prose(block: Text) -> bool:
    text = block.text.rstrip()
    return len(text) >= PROSE or (text.endswith(_SENTENCE_ENDS[:-1]) and not text.endswith(":"))


def _precedes_signature(text: str) -> bool:
    return bool(re.match(_SIGNING, text)) or (len(text) < _LONGEST_CLOSE and text.rstrip().endswith(","))
