"""Reads a page's own text into text layers, in steps that each take and return plain values.

glyphs.decode       the characters, with those of no known meaning marked
watermarks          those that are no watermark
unseen.only         those that show, apart from those that don't
Words               the words and their boxes
styles.find         how each word is set
baselines.find      the lines, by their orientation
rules.find          rules and artwork
strikes.find        the strokes that strike text out, and are no rules
formulas            the formulas, each as one word of a line
turned_cells        the lines, with text that is turned in a table set upright
annotations.added   links, form values and comments
unseen.close_holes  the lines, without holes where words don't show
checkboxes.added    check boxes that are drawn
tags.with_labels    the labels that a tagged list draws as shapes, or does not tag
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from unabridged.layout.geometry import PLAIN, Line, Rule, TextLayer
from unabridged.model import Block
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page, Unseen, turned
from unabridged.readers.pdf import baselines, glyphs, rules, strikes, styles, watermarks
from unabridged.readers.pdf.words import Orientation, Words

if TYPE_CHECKING:
    from unabridged.readers.pdf.formulas import PageFormula

_Lines = dict[Orientation, list[Line]]
_NOTHING = rules.Graphics([], [], [], [])


class PageContent(NamedTuple):
    """What a page shows, before layout."""

    layers: list[TextLayer]  # at least one, and the main one first
    remarks: list[Block]  # what follows the page's text: comments, gaps and notices
    graphics: rules.Graphics = _NOTHING

    @property
    def has_text(self) -> bool:
        return any(layer.lines for layer in self.layers)


def read_layers(pdf: Pdf, page: Page, tell: glyphs.Tell | None = None) -> PageContent:
    """The text layers of a page's own text, and the blocks that follow it."""
    decoded = watermarks.taken_out(page, glyphs.decode(page, tell))
    remarks, gone = decoded.remarks, dict[Unseen, _Lines]()
    if page.unseen:
        decoded, gone, blocks = _without_unseen(page, decoded)
        remarks = [*blocks, *remarks]
    words = Words(page, decoded)
    word_styles = styles.find(pdf, words)
    lines = baselines.find(words, word_styles)
    graphics, bars = rules.find(page, has_vertical_text=any(each.turn % 2 for each in lines))
    struck = strikes.find(words, lines, bars)
    found: Sequence[PageFormula] = ()
    if lines and styles.may_hold_formulas(words, word_styles):
        from unabridged.readers.pdf import formulas, unseen

        upright = Orientation(_ranked(lines)[0].turn)
        layer = _layer(page, upright.turn, (), formulas.possible_bars(graphics))
        found = formulas.find(words, word_styles, upright.turn, layer, struck.characters)
        decoded = unseen.without(decoded, [at for formula in found for at in formula.characters])
    if struck.characters or found:
        lines, blocks = _with_strikes(pdf, page, decoded, struck)
        strokes = [box for at, box in enumerate(graphics.strokes) if at not in struck.strokes]
        graphics = graphics._replace(strokes=strokes)
        remarks = [*blocks, *remarks]
    if found:
        lines[upright] = formulas.set_in(lines.get(upright, ()), found)
        graphics = formulas.without_bars(graphics, found, page, upright.turn)
        remarks = [*formulas.doubts(found, layer), *remarks]
    lines = lines or {Orientation(page.turns): []}
    if len(lines) > 1:
        lines = _with_turned_cells(words, lines, graphics)
    orientations = _ranked(lines)
    main = orientations[0]
    if raw.FPDFPage_GetAnnotCount(page.handle):
        from unabridged.readers.pdf import annotations

        covered = gone.get(Unseen.COVERED, {}).get(main, ())
        lines[main], notes = annotations.added(pdf, page, lines[main], main.turn, covered)
        remarks = [*remarks, *notes]
    if holes := [line for cause in (Unseen.HIDDEN, Unseen.COVERED) for line in gone.get(cause, {}).get(main, ())]:
        from unabridged.readers.pdf import unseen

        lines[main] = unseen.close_holes(lines[main], holes)
    if page.objects[raw.FPDF_PAGEOBJ_PATH]:
        from unabridged.readers.pdf import checkboxes

        lines[main], graphics = checkboxes.added(page, lines[main], main.turn, graphics)
    if pdf.is_tagged:
        from unabridged.readers.pdf import tags

        lines[main] = tags.with_labels(lines[main])
    layers = [_layer(page, each.turn, lines[each], _NOTHING if each.slanted else graphics) for each in orientations]
    return PageContent(layers, remarks, graphics)


def _without_unseen(page: Page, decoded: glyphs.Decoded) -> tuple[glyphs.Decoded, dict[Unseen, _Lines], list[Block]]:
    """The characters that show, and the lines and blocks of those that don't."""
    from unabridged.readers.pdf import unseen

    gone: dict[Unseen, _Lines] = {}
    blocks: list[Block] = []
    for cause in filter(set(page.unseen.values()).__contains__, Unseen):
        words = Words(page, unseen.only(decoded, page.unseen, cause))
        gone[cause] = lines = baselines.find(words, [PLAIN] * len(words.texts))
        blocks += unseen.blocks([_layer(page, each.turn, lines[each], _NOTHING) for each in lines], cause)
    return unseen.only(decoded, page.unseen, None), gone, blocks


def _with_strikes(pdf: Pdf, page: Page, decoded: glyphs.Decoded, found: strikes.Strikes) -> tuple[_Lines, list[Block]]:
    """The lines again, with a word parted where a strike starts or ends in it, and any signs that strike set aside."""
    from unabridged.readers.pdf import unseen

    struck, blocks = found.characters, list[Block]()
    if found.signs:
        blocks = unseen.overstrikes("".join(decoded.text[at] for at in sorted(found.signs)))
        decoded = unseen.only(decoded, dict.fromkeys(found.signs, Unseen.COVERED), None)
    cuts = {edge for at in struck for edge in (at, at + 1) if (edge in struck) != (edge - 1 in struck)}
    words = Words(page, unseen.parted(decoded, cuts))
    pairs = zip(styles.find(pdf, words), words.firsts, strict=True)
    marked = [style._replace(struck=True) if at in struck else style for style, at in pairs]
    return baselines.find(words, marked), blocks


def _with_turned_cells(words: Words, lines: _Lines, graphics: rules.Graphics) -> _Lines:
    """The lines, with a table's turned text set upright. Its headings may have more letters than all the rest."""
    from unabridged.readers.pdf import turned_cells

    for host in dict.fromkeys([_ranked(lines)[0], Orientation(words.page.turns)]):
        if host in lines and not host.slanted:
            layer = _layer(words.page, host.turn, lines[host], graphics)
            lines = turned_cells.set_upright(lines, host, layer, words)
    return lines


def _ranked(lines: _Lines) -> list[Orientation]:
    """The orientations, with the main one first."""
    return sorted(lines, key=lambda each: (each.slanted, -_letters(lines[each]))) if len(lines) > 1 else list(lines)


def _letters(lines: Sequence[Line]) -> int:
    return sum([len(line.text) - len(line.gaps) for line in lines])


def _layer(page: Page, turn: int, lines: Sequence[Line], graphics: rules.Graphics) -> TextLayer:
    width, height = page.frame[:1:-1] if turn % 2 else page.frame[2:]
    across, down = [], []
    new = tuple.__new__  # a page may have thousands, and a named tuple's own constructor runs in Python
    for found, shading in ((graphics.strokes, False), (graphics.edges, True)):
        for left, top, right, bottom in page.each_rotated(found, turn):
            if right - left > bottom - top:
                across.append(new(Rule, ((top + bottom) / 2, left, right, shading)))
            else:
                down.append(new(Rule, ((left + right) / 2, top, bottom, shading)))
    shown = partial(turned, width=width, height=height, turns=(page.turns - turn) % 4)
    return TextLayer(width, height, lines, across, down, page.all_rotated(graphics.artwork, turn), shown)
