"""Takes a page's formulas out of its characters, and sets each among its lines as one word. Distances are in ems."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from unabridged.layout.formula_search import Found, search
from unabridged.layout.formulas import Font, FontKind, Glyph, parse
from unabridged.layout.geometry import HYPHEN, Line, PlacedWord, Rule, TextLayer, TextStyle, Typeset
from unabridged.model import Doubt, DoubtMark, Rectangle
from unabridged.model.rectangles import union
from unabridged.parsers.pdf import boxes
from unabridged.parsers.pdf.library import STAND_INS, spelled_out
from unabridged.parsers.pdf.page import Page, quarter_turns
from unabridged.readers.pdf.placed_glyphs import glyphs_at
from unabridged.readers.pdf.rules import Graphics
from unabridged.readers.pdf.words import Words

#: A page with more characters is a map or a plot.
_MOST_CHARACTERS = 30_000
#: A formula's rules lie within this distance of its ink, and an overline ends that near the end of a glyph.
_RULE_REACH, _FLUSH = 0.35, 0.18
#: A formula stands in a line whose baseline is this near its own, and which ends within that distance of it.
_SAME_BASELINE, _LINE_REACH = 0.3, 0.75
#: In points: the thickest bar that is a picture, and the largest type.
_THICKEST_BAR, _LARGEST = 1.5, 100
#: In points: the longest piece of a curve that passes for a rule.
_LONGEST_PIECE = 4
#: Text that rises by more than this for each step is not on a line.
_SLANT = 0.1
#: How far a line of text reaches above and below its baseline.
_ASCENT, _DESCENT = 0.75, 0.25
#: A narrower gap is no space.
_SPACE = 0.13
#: The census counts these accents as no letters, though Unicode does.
_NO_ACCENTS = str.maketrans("", "", "ˆˇ")

_UNPARSED = Doubt(
    "formula", "a formula may be misread, as some of its signs could not be told or placed", "look at the page"
)


class PageFormula(NamedTuple):
    """A formula as a line of one word, with what it was made of."""

    line: Line
    characters: list[int]  # their indexes
    rules: list[Rule]
    is_sound: bool
    has_hyphen: bool  # whether its line ends with a hyphen after it


def find(
    words: Words, styles: Sequence[TextStyle], turn: int, layer: TextLayer, struck: Collection[int]
) -> list[PageFormula]:
    """The formulas in the text that runs one way. One that is struck out is left as text, which can show that."""
    page, text = words.page, words.text
    if len(text) > _MOST_CHARACTERS:
        return []
    indexes = [at for word in _upright(words, turn) for at in range(words.firsts[word], words.lasts[word] + 1)]
    glyphs = [glyph for glyph in glyphs_at(page, text, indexes, turn) if _is_ordinary(glyph, layer)]
    bars = _bars(layer)
    return [
        _formula(found, bars, words, styles, layer)
        for found in search(_with_nameless_math(glyphs), bars)
        if 2 * sum(glyph.at in struck for glyph in found.glyphs) < len(found.glyphs)
    ]


def _bars(layer: TextLayer) -> list[Rule]:
    """The horizontal rules on a page, but for short ones that meet end to end, as the pieces of a curve do."""
    rules = [r for r in layer.horizontal_rules if 0 < r.start < r.end < layer.width and 0 < r.at < layer.height]
    short = [rule for rule in rules if rule.end - rule.start < _LONGEST_PIECE]
    ends = Counter((round(rule.at), round(end)) for rule in set(short) for end in (rule.start, rule.end))
    pieces = {rule for rule in short if any(ends[round(rule.at), round(end)] > 1 for end in (rule.start, rule.end))}
    return [rule for rule in rules if rule not in pieces]


def _is_ordinary(glyph: Glyph, layer: TextLayer) -> bool:
    """Whether a glyph lies on the page, in a size that a formula may have."""
    is_on_page = 0 <= glyph.x <= layer.width >= glyph.end and 0 <= glyph.top <= glyph.bottom <= layer.height
    return is_on_page and 0 < glyph.size < _LARGEST


def _upright(words: Words, turn: int) -> Iterator[int]:
    for word, middle in enumerate(words.middles):
        _, across, up, _, _ = boxes.setting(words.page.text, middle)
        if quarter_turns(across, up) == turn and min(abs(across), abs(up)) < _SLANT * max(abs(across), abs(up)):
            yield word


def _formula(
    found: Found, bars: Sequence[Rule], words: Words, styles: Sequence[TextStyle], layer: TextLayer
) -> PageFormula:
    own = _rules_of(found, bars)
    latex, is_sound = parse(found.glyphs, own)
    if latex and found.number:
        number = "".join([glyph.text for glyph in found.number[1:-1]])
        latex += rf" \tag{{{number}}}"
    every = [*sorted(found.glyphs, key=lambda glyph: glyph.at), *found.number]
    box = _box(every)
    # It stays in the cell or the item that the file's tags give its first word.
    first = styles[bisect_right(words.firsts, every[0].at) - 1]
    sides = {round(rule.at) for rule in layer.vertical_rules if rule.start < found.baseline < rule.end}
    is_in_cell = first.cell or (len(sides) > 2 and min(sides) < box[0] and box[2] < max(sides))
    typeset = Typeset(latex, box, found.is_displayed and not is_in_cell)
    style = TextStyle(tag=first.tag, cell=first.cell, item=first.item, formula=typeset)
    if not typeset.is_displayed:
        box = box[0], found.baseline - _ASCENT * found.size, box[2], found.baseline + _DESCENT * found.size
    characters = [at for glyph in every for at in _indexes(glyph, words.text)]
    line = Line(
        [_stored(characters, words.text)], [box[0]], [box[2]], [style], box[1], box[3], found.baseline, found.size
    )
    return PageFormula(line, characters, own, is_sound, words.text.startswith(HYPHEN, max(characters) + 1))


def _rules_of(found: Found, rules: Sequence[Rule]) -> list[Rule]:
    """The rules among a formula's glyphs. One over or under all of them must start and end with some, as a bar does."""
    left, top, right, bottom = _box(found.glyphs)
    reach, slack = _RULE_REACH * found.size, _FLUSH * found.size
    near = [
        r for r in rules if top - reach < r.at < bottom + reach and left - reach < r.start and r.end < right + reach
    ]
    edges = [edge for glyph in found.glyphs for edge in (glyph.x, glyph.end)] if near else []

    def is_flush(rule: Rule) -> bool:
        return all(any(abs(edge - end) < slack for edge in edges) for end in (rule.start, rule.end))

    return [
        rule for rule in near if (top < rule.at < bottom and left < rule.end and rule.start < right) or is_flush(rule)
    ]


def _indexes(glyph: Glyph, text: str) -> range:
    """The indexes of a glyph's characters. It has several if it is past U+FFFF."""
    stop = glyph.at + 1
    while stop < len(text) and ("\udc00" <= text[stop] <= "\udfff" or text[stop] == STAND_INS[""]):
        stop += 1
    return range(glyph.at, stop)


def _with_nameless_math(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs, with fonts that have no name taken for the mathematical one, where they have its letters.

    Chromium embeds an OpenType math font as several Type 3 fonts.
    """
    nameless = [glyph.text for glyph in glyphs if not glyph.font.name]
    styled = sum(text > "\uffff" for text in nameless)
    if styled <= sum(text.isascii() and text.isalpha() for text in nameless) / 2:
        return glyphs
    return [glyph if glyph.font.name else glyph._replace(font=Font("", FontKind.MATH)) for glyph in glyphs]


def _box(glyphs: Sequence[Glyph]) -> Rectangle:
    return union([(glyph.x, glyph.top, max(glyph.end, glyph.x), glyph.bottom) for glyph in glyphs])


def _stored(indexes: Sequence[int], text: str) -> str:
    """The characters of a formula, with the spaces that the page's text has among them."""
    spaced = "".join([" " * text[at - 1].isspace() + text[at] for at in indexes])
    return spelled_out(spaced).translate(_NO_ACCENTS).strip() or "^"


def doubts(formulas: Sequence[PageFormula], layer: TextLayer) -> list[DoubtMark]:
    """A doubt for each formula that did not parse, located where that is shown."""
    return [DoubtMark(_UNPARSED, locator=layer.shown(each.line.box)) for each in formulas if not each.is_sound]


def possible_bars(graphics: Graphics) -> Graphics:
    """The strokes of a page, and its thinnest pictures, as which dvips draws rules."""
    thin = [box for box in graphics.artwork if min(box[2] - box[0], box[3] - box[1]) < _THICKEST_BAR]
    return Graphics([*graphics.strokes, *thin], [], [], [])


def without_bars(graphics: Graphics, formulas: Sequence[PageFormula], page: Page, turn: int) -> Graphics:
    """The page's rules but those of its formulas, which would pass for a table's or for underlines."""
    bars = {(rule.at, rule.start) for formula in formulas for rule in formula.rules}
    placed = zip(graphics.strokes, page.each_rotated(graphics.strokes, turn), strict=True)
    kept = [stroke for stroke, (left, top, _, bottom) in placed if ((top + bottom) / 2, left) not in bars]
    return graphics._replace(strokes=kept)


def set_in(lines: Sequence[Line], formulas: Sequence[PageFormula]) -> list[Line]:
    """The lines with the formulas among them: an inline one in its line, and any other after the line above it."""
    found = list(lines)
    for formula in sorted(formulas, key=lambda each: each.characters[0]):
        own = formula.line
        beside = [] if own.display else [at for at, line in enumerate(found) if _stands_in(own, line)]
        if beside:
            words = [word for at in beside for word in found[at].placed_words()]
            host = max([found[at] for at in beside], key=lambda line: len(line.text))
            hyphen = [PlacedWord(own.right, own.right, "-", host.styles[0]._replace(formula=None))] * formula.has_hyphen
            found[beside[0]] = host.with_words(_with_formula([*words, *hyphen], own))
            for at in reversed(beside[1:]):
                del found[at]
        else:
            found.insert(_place(own, found), own)
    return found


def _stands_in(formula: Line, line: Line) -> bool:
    reach = _LINE_REACH * formula.size
    return (
        abs(line.baseline - formula.baseline) < _SAME_BASELINE * formula.size
        and line.left - reach < formula.right
        and formula.left < line.right + reach
        and not line.display
    )


def _with_formula(words: Sequence[PlacedWord], formula: Line) -> list[PlacedWord]:
    """A line's words and a formula, which takes the emphasis of the words around it."""
    [own] = formula.placed_words()
    ordered = sorted(words, key=lambda word: word.start)
    at = bisect_right(ordered, (own.start + own.end) / 2, key=lambda word: word.start)
    before, after, space = ordered[:at], ordered[at:], _SPACE * formula.size
    around = [word.style for word in (*before[-1:], *after[:1])]
    style = own.style._replace(
        bold=all(each.bold for each in around),
        italic=all(each.italic for each in around),
        face=around[0].face,
        colour=around[0].colour,
        glued=bool(before) and own.start - before[-1].end < space and not _leans(before[-1]),
    )
    if before:
        before[-1] = _unemphasized(before[-1]._replace(text=before[-1].text.replace(HYPHEN, "-")), len(before))
    if after:
        is_glued = after[0].start - own.end < space or after[0].text[0] in ".,;:)"
        after[0] = _unemphasized(after[0]._replace(style=after[0].style._replace(glued=is_glued)), len(after))
    return [*before, own._replace(style=style), *after]


def _leans(word: PlacedWord) -> bool:
    """Whether a word's last letter may reach across the space after it."""
    return word.style.italic and word.text[-1].isalpha()


def _unemphasized(word: PlacedWord, count: int) -> PlacedWord:
    """A word beside a formula, in plain type if it is only punctuation. It is one of so many on its side."""
    if any(map(str.isalnum, word.text)):
        return word
    return word._replace(style=word.style._replace(italic=False, bold=word.style.bold and count > 1))


def _place(formula: Line, lines: Sequence[Line]) -> int:
    """Where a line of its own goes in the order of drawing: next to the nearest line of its column."""

    def distance(at: int) -> float:
        line = lines[at]
        aside = max(line.left - formula.right, formula.left - line.right, 0)
        return abs(line.baseline - formula.baseline) + aside

    if (nearest := min(range(len(lines)), key=distance, default=None)) is None:
        return 0
    line = lines[nearest]
    is_level = abs(line.baseline - formula.baseline) < _SAME_BASELINE * formula.size
    return nearest + (line.left < formula.left if is_level else line.baseline < formula.baseline)
