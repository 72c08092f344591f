"""Builds the blocks of one shape's text, with bullets and automatic numbers."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from unabridged.model import Block, Formula, ListItem, Mark, Paragraph, Span, Text
from unabridged.model.gaps import unmapped_symbols

#: How the names of fonts start whose letters stand for other signs.
SYMBOL_FONTS = ("symbol", "wingdings", "webdings")
#: Where Office keeps the codes of a symbol font.
PRIVATE_USE = re.compile("[\uf020-\uf0ff]+")

# The name of an ST_TextAutonumberScheme is a kind of numeral and then its punctuation.
_SCHEME = r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)"
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}", "Minus": "{}-"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabicDb": "decimalFullWidth",
    "circleNumDb": "decimalEnclosedCircle",
    "circleNumWdBlack": "blackCircle",
    "circleNumWdWhite": "decimalEnclosedCircle",
    "ea1Chs": "chineseCounting",
    "ea1Cht": "taiwaneseCounting",
    "ea1JpnChsDb": "japaneseCounting",
    "ea1JpnKor": "japaneseCounting",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiAlpha": "hindiConsonants",  # the vowels, under Word's name for them
    "hindiAlpha1": "hindiVowels",
    "hindiNum": "hindiNumbers",
}


class Bullet(NamedTuple):
    """A paragraph's bullet or automatic number."""

    shown: bool
    scheme: str = ""  # empty for a sign or a picture
    start: int = 1
    check_box: str = ""  # its sign, if it is one


NO_BULLET = Bullet(False)


def sign_bullet(sign: str, font: str) -> Bullet:
    """A bullet that is one character. Only a check box says anything."""
    from unabridged.parsers.symbol_fonts import CHECK_BOXES, symbol_text

    shown = symbol_text(sign, font)
    return Bullet(True, check_box=shown if shown in CHECK_BOXES else "")


class TextBody:
    """Collects one shape's paragraphs as blocks. Call `add` for every paragraph in turn, even an empty one."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._blocks: list[Block] = []
        self._unmapped = 0
        self._wrapped: dict[int, list[Block]] = {}  # by an item's place: the paragraphs that carry it on
        self._open_item = False

    def add(self, text: str, spans: list[Span], level: int = 0, bullet: Bullet = NO_BULLET) -> None:
        empty = not text.strip()
        label = self._numbering.label(level, bullet, empty)
        if not text.isascii():
            self._unmapped += sum(map(len, PRIVATE_USE.findall(text)))
        if empty:
            self._open_item = False
        elif bullet.shown:
            self._blocks.append(ListItem(text, spans, depth=level, label=label or bullet.check_box))
            self._open_item = True
        elif self._open_item and text[0].isspace():  # a line that its author broke and indented by hand
            self._wrapped.setdefault(len(self._blocks) - 1, []).append(Paragraph(text, spans))
        else:
            self._blocks.append(_unlisted(text, spans))
            self._open_item = False

    def finish(self) -> list[Block]:
        for place, lines in self._wrapped.items():
            if isinstance(item := self._blocks[place], ListItem):
                item.text, item.spans = join_text([item, *lines])
        return [*self._blocks, unmapped_symbols(self._unmapped)] if self._unmapped else self._blocks


class Numbering:
    """The counters of one text body. A level starts again after a shallower paragraph, or one with another bullet."""

    def __init__(self) -> None:
        self._counters: dict[int, tuple[Bullet, int]] = {}

    def label(self, level: int, bullet: Bullet, empty: bool) -> str:
        """Counts a paragraph and returns its number. Call it for each in turn. An empty one takes no number."""
        if not (self._counters or bullet.scheme):
            return ""
        self._counters = {
            at: counter
            for at, counter in self._counters.items()
            if at < level or (at == level and counter[0] == bullet)
        }
        if empty or not bullet.scheme:
            return ""
        number = self._counters[level][1] + 1 if level in self._counters else bullet.start
        self._counters[level] = (bullet, number)
        return _label(number, bullet.scheme)


def _label(number: int, scheme: str) -> str:
    from unabridged.readers.families.word.numbering import format_number

    name = re.fullmatch(_SCHEME, scheme)
    numeral, punctuation = name.groups() if name else ("", "")
    return _PUNCTUATION.get(punctuation, "{}.").format(format_number(number, _NUMERALS.get(numeral, "decimal")))


def join_text(blocks: Iterable[Block]) -> tuple[str, list[Span]]:
    """The text and spans of several paragraphs, with line breaks between them."""
    texts: list[str] = []
    marks: list[Span] = []
    at = 0
    for block in blocks:
        if isinstance(block, Text):
            own = [Span(0, len(block.text), Mark.MATH, block.latex)] if isinstance(block, Formula) else block.spans
            marks += [span._replace(start=span.start + at, end=span.end + at) for span in own]
            texts.append(block.text)
            at += len(block.text) + 1
    return "\n".join(texts), marks


def _unlisted(text: str, marks: list[Span]) -> Block:
    if len(marks) == 1 and marks[0].mark is Mark.MATH and not (text[: marks[0].start] + text[marks[0].end :]).strip():
        return Formula(text, latex=marks[0].value)
    return Paragraph(text, marks)
