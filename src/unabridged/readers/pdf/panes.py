"""A page as panes, in steps that each take plain values and return plain values.

glyphs.decode    the characters, with those of no known meaning marked
unseen.only      those that show, apart from those that don't
Words            the words and their boxes
looks.find       how each word is set
baselines.find   the lines, by the way that they run
rules.find       rules and artwork
strikes.find     the strokes that strike text out, and are no rules
extras.added     links, form values and comments
holes.closed     the lines, without holes where words don't show
checkboxes.added check boxes that are drawn
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from unabridged.layout.geometry import PLAIN, Line, Pane, Rule
from unabridged.model import Block
from unabridged.parsers.pdf import Pdf
from unabridged.parsers.pdf.library import raw
from unabridged.parsers.pdf.page import Page, Unseen, turned
from unabridged.readers.pdf import baselines, glyphs, looks, rules, strikes
from unabridged.readers.pdf.words import Way, Words

_Lines = dict[Way, list[Line]]
_NOTHING = rules.Drawn([], [], [])


class Seen(NamedTuple):
    panes: list[Pane]  # at least one, and the main one first
    remarks: list[Block]  # what follows the page's text: comments, gaps and notices


def panes(pdf: Pdf, page: Page) -> Seen:
    decoded = glyphs.decode(page)
    remarks, gone = decoded.remarks, dict[Unseen, _Lines]()
    if page.unseen:
        decoded, gone, blocks = _without_unseen(page, decoded)
        remarks = [*blocks, *remarks]
    words = Words(page, decoded)
    lines = baselines.find(words, looks.find(pdf, words))
    drawn, bars = rules.find(page)
    struck = strikes.find(words, lines, bars)
    if struck.characters:
        lines, blocks = _with_strikes(pdf, page, decoded, struck)
        drawn = drawn._replace(strokes=[box for at, box in enumerate(drawn.strokes) if at not in struck.strokes])
        remarks = [*blocks, *remarks]
    lines = lines or {Way(page.turns): []}
    ways = sorted(lines, key=lambda way: (way.aslant, -_letters(lines[way]))) if len(lines) > 1 else list(lines)
    if raw.FPDFPage_GetAnnotCount(page.handle):
        from unabridged.readers.pdf import extras

        covered = gone.get(Unseen.COVERED, {}).get(ways[0], ())
        lines[ways[0]], notes = extras.added(pdf, page, lines[ways[0]], ways[0].turn, covered)
        remarks = [*remarks, *notes]
    if unseen := [line for cause in (Unseen.HIDDEN, Unseen.COVERED) for line in gone.get(cause, {}).get(ways[0], ())]:
        from unabridged.readers.pdf import holes

        lines[ways[0]] = holes.closed(lines[ways[0]], unseen)
    if page.objects[raw.FPDF_PAGEOBJ_PATH]:
        from unabridged.readers.pdf import checkboxes

        lines[ways[0]], drawn = checkboxes.added(page, lines[ways[0]], ways[0].turn, drawn)
    return Seen([_pane(page, way.turn, lines[way], _NOTHING if way.aslant else drawn) for way in ways], remarks)


def _without_unseen(page: Page, decoded: glyphs.Decoded) -> tuple[glyphs.Decoded, dict[Unseen, _Lines], list[Block]]:
    """The characters that show, and the lines and blocks of those that don't."""
    from unabridged.readers.pdf import unseen

    gone: dict[Unseen, _Lines] = {}
    blocks: list[Block] = []
    for cause in filter(set(page.unseen.values()).__contains__, Unseen):
        words = Words(page, unseen.only(decoded, page.unseen, cause))
        gone[cause] = lines = baselines.find(words, [PLAIN] * len(words.texts))
        blocks += unseen.blocks([_pane(page, way.turn, lines[way], _NOTHING) for way in lines], cause)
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
    pairs = zip(looks.find(pdf, words), words.firsts, strict=True)
    return baselines.find(words, [look._replace(struck=at in struck) for look, at in pairs]), blocks


def _letters(lines: Sequence[Line]) -> int:
    return sum(len(word) for line in lines for word in line.words)


def _pane(page: Page, turn: int, lines: Sequence[Line], drawn: rules.Drawn) -> Pane:
    width, height = page.frame[:1:-1] if turn % 2 else page.frame[2:]
    level, upright = [], []
    for found, shading in ((drawn.strokes, False), (drawn.edges, True)):
        for left, top, right, bottom in page.all_upright(found, turn):
            if right - left > bottom - top:
                level.append(Rule((top + bottom) / 2, left, right, shading))
            else:
                upright.append(Rule((left + right) / 2, top, bottom, shading))
    shown = partial(turned, width=width, height=height, turns=(page.turns - turn) % 4)
    return Pane(width, height, lines, level, upright, page.all_upright(drawn.artwork, turn), shown)
