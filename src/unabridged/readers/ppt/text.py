"""The text of one shape ([MS-PPT] 2.9): a header, the characters, and atoms that speak of ranges of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.model import Block, spans
from unabridged.model.spans import Style, TextBuilder
from unabridged.parsers.officeart import Record
from unabridged.parsers.ppt import BYTE_TEXT, UTF16_TEXT, text_of
from unabridged.readers.families.slides.text import NO_BULLET, PRIVATE_USE, Bullet, TextBody, sign_bullet
from unabridged.readers.ppt import formats
from unabridged.readers.ppt.formats import OTHER, CharacterRun, MasterStyles

ACTION = 4082

_HEADER, _FORMATS, _ACTION_RANGE = 3999, 4001, 4063
#: Each of these atoms names the place of an asterisk, for which PowerPoint shows a value.
_FIELDS = {4056: "sldNum", 4087: "today", 4117: "today", 4088: "dt", 4089: "hdr", 4090: "ftr"}
_BOLD, _ITALIC, _SHADOW_OR_RELIEF = 0x1, 0x2, 0x210
_STRIKE = 0x100  # unused by PowerPoint, which has no strike in this format; LibreOffice keeps its own here
_TEXT_BOX_SIZE = 18
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
#: Follows a character beyond U+FFFF, so that places in a string are those in UTF-16. Decoding never gives it.
_FILLER = "\udc00"


class TextContext(NamedTuple):
    """What text takes from its page and its deck."""

    styles: MasterStyles
    symbol_fonts: Mapping[int, str]
    fields: Mapping[str, str]
    link_target: Callable[[Record], str]
    #: Whether text of this colour can't be seen in its shape.
    blends: Callable[[int], bool] | None = None


class ShapeText:
    """The text of one shape, with its fields, links and formatting."""

    def __init__(self, type: int = OTHER) -> None:
        self.type = type
        self.text = ""
        self.fields: dict[int, str] = {}  # by place
        self.actions: list[tuple[int, int, Record]] = []
        self.formats: Record | None = None
        #: Finds its StyleTextProp9Atom, which only text with bullets needs.
        self.numberings: Callable[[], Record | None] = lambda: None

    @property
    def typed(self) -> str:
        """The text without its fields."""
        text = "".join(c for at, c in enumerate(self.text) if at not in self.fields) if self.fields else self.text
        return " ".join(text.replace(_FILLER, "").split())

    @property
    def size(self) -> int:
        """The size of its largest type, in points."""
        runs = formats.runs(self.formats, len(self.text))[1]
        return max(run.size or _TEXT_BOX_SIZE for run in runs)

    def blocks(self, context: TextContext) -> list[Block]:
        if not self.text:
            return []
        paragraph_runs, character_runs = formats.runs(self.formats, len(self.text))
        paragraph_ends, character_ends = [run.end for run in paragraph_runs], [run.end for run in character_runs]
        numberings: list[Bullet | None] = []
        links = self._links(context) if self.actions else {}
        cuts = character_ends
        if links or self.fields:
            cuts = sorted({*character_ends, *links, *self.fields, *(at + 1 for at in self.fields)})
        body, start, link = TextBody(), 0, ""
        for line in self.text.split("\r"):
            at, end = start, start + len(line)
            builder = TextBuilder()
            for until in (*cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end):
                link = links.get(at, link)
                self._add(builder, at, until, character_runs[bisect_right(character_ends, at)], link, context)
                at = until
            link = links.get(end, link)
            _, level, has_bullet, sign = paragraph_runs[bisect_right(paragraph_ends, start)]
            bullet = NO_BULLET
            if context.styles.has_bullet(self.type, level) if has_bullet is None else has_bullet:
                numberings = numberings or _numberings(character_runs, formats.numberings(self.numberings()))
                bullet = numberings[bisect_right(character_ends, start)] or context.styles.bullet(self.type, level)
                if sign and not bullet.scheme:
                    bullet = sign_bullet(sign[0], context.symbol_fonts.get(sign[1], ""))
            body.add(builder.text, builder.spans, level, bullet)
            start = end + 1
        return body.finish()

    def _links(self, context: TextContext) -> dict[int, str]:
        """The link target that holds from each position on."""
        ranges = [(start, end, context.link_target(action)) for start, end, action in self.actions if start < end]
        return {end: "" for _, end, _ in ranges} | {start: target for start, _, target in ranges}

    def _add(
        self, builder: TextBuilder, start: int, end: int, run: CharacterRun, link: str, context: TextContext
    ) -> None:
        styles = [*_emphasis(run), spans.link(link)] if link else _emphasis(run)
        if (
            run.color is not None
            and context.blends
            and not (link or run.style & _SHADOW_OR_RELIEF)
            and context.blends(run.color)
        ):
            styles.append(spans.HIDDEN)
        text = self.text[start:end]
        if text == "*" and start in self.fields:
            builder.add(context.fields.get(self.fields[start], ""), [*styles, spans.GENERATED])
            return
        if context.symbol_fonts:
            text = _symbols(text, run, context.symbol_fonts)
        builder.add(text.replace("\v", "\n").replace(_FILLER, "").replace("\0", ""), styles)


def shape_texts(atoms: Iterable[Record]) -> list[ShapeText]:
    """The texts in the atoms of a text box, or of a slide's entry in the list of slides."""
    found: list[ShapeText] = []
    action = None
    for atom in atoms:
        type = atom.type
        is_text = type in (UTF16_TEXT, BYTE_TEXT)
        if type == _HEADER:
            found.append(ShapeText(atom.integer()))
        elif is_text and (not found or found[-1].text):
            found.append(ShapeText())
        if is_text:
            text = text_of(atom)
            found[-1].text = text if text.isascii() else _ASTRAL.sub(lambda match: match[0] + _FILLER, text)
        elif not found:
            continue
        elif type == _FORMATS:
            found[-1].formats = atom
        elif type in _FIELDS:
            found[-1].fields[atom.integer()] = _FIELDS[type]
        elif type == ACTION:
            action = atom
        elif type == _ACTION_RANGE and action and not action.instance:  # instance 1 is for the pointer passing over
            found[-1].actions.append((atom.integer(), atom.integer(4), action))
    return found


def _numberings(runs: Sequence[CharacterRun], entries: Sequence[Bullet | None]) -> list[Bullet | None]:
    """The entry of each run. 2.9.67: it is the next one whose place, modulo 16, the run names."""

    if not entries:
        return [None] * len(runs)

    def places() -> Iterator[int]:
        place = 0
        for run in runs:
            place += (run.numbering - place) % 16
            place = place if place < len(entries) else run.numbering
            yield place

    return [entries[place] if place < len(entries) else None for place in places()]


def _emphasis(run: CharacterRun) -> list[Style]:
    styles = []
    if run.style & _BOLD:
        styles.append(spans.BOLD)
    if run.style & _ITALIC:
        styles.append(spans.ITALIC)
    if run.style & _STRIKE:
        styles.append(spans.STRIKE)
    if run.rise:
        styles.append(spans.SUPERSCRIPT if run.rise > 0 else spans.SUBSCRIPT)
    return styles


def _symbols(text: str, run: CharacterRun, fonts: Mapping[int, str]) -> str:
    """Maps text in symbol fonts to Unicode. A run's symbol font applies only to its private-use characters."""
    if run.font not in fonts and run.symbol_font not in fonts:
        return text
    from unabridged.parsers.symbol_fonts import symbol_text

    if run.symbol_font in fonts:
        text = PRIVATE_USE.sub(lambda match: symbol_text(match[0], fonts[run.symbol_font]), text)
    return symbol_text(text, fonts.get(run.font, ""))
