"""A page as panes, in steps that each take plain values and return plain values.

glyphs.decode    the characters, with those of no known meaning marked
Words            the words and their boxes
looks.find       how each word is set
baselines.find   the lines, by the way that they run
rules.find       rules and artwork
extras.added     links, form values and comments
checkboxes.added check boxes that are drawn
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from unabridged.containers.pdf import Pdf
from unabridged.containers.pdf.boxes import Bounds
from unabridged.containers.pdf.library import raw
from unabridged.containers.pdf.page import Page, turned
from unabridged.model import Block, Rectangle
from unabridged.readers.pdf import baselines, glyphs, looks, rules
from unabridged.readers.pdf.words import Way, Words
from unabridged.readers.shared.pages.geometry import Line, Pane, Rule


class Seen(NamedTuple):
    panes: list[Pane]  # at least one, and the main one first
    remarks: list[Block]  # what follows the page's text: comments, gaps and notices


def panes(pdf: Pdf, page: Page) -> Seen:
    decoded = glyphs.decode(page)
    words = Words(page, decoded)
    lines = baselines.find(words, looks.find(pdf, words)) or {Way(page.turns): []}
    ways = sorted(lines, key=lambda way: (way.aslant, -_letters(lines[way]))) if len(lines) > 1 else list(lines)
    remarks = decoded.remarks
    if raw.FPDFPage_GetAnnotCount(page.handle):
        from unabridged.readers.pdf import extras

        lines[ways[0]], notes = extras.added(pdf, page, lines[ways[0]], ways[0].turn)
        remarks = [*remarks, *notes]
    drawn = rules.find(page)
    if page.objects[raw.FPDF_PAGEOBJ_PATH]:
        from unabridged.readers.pdf import checkboxes

        lines[ways[0]], drawn = checkboxes.added(page, lines[ways[0]], ways[0].turn, drawn)
    return Seen(
        [_pane(page, way.turn, lines[way], rules.Drawn([], [], []) if way.aslant else drawn) for way in ways], remarks
    )


def _letters(lines: Sequence[Line]) -> int:
    return sum(len(word) for line in lines for word in line.words)


def _pane(page: Page, turn: int, lines: Sequence[Line], drawn: rules.Drawn) -> Pane:
    width, height = page.frame[:1:-1] if turn % 2 else page.frame[2:]
    level, upright = [], []
    for found, shading in ((drawn.strokes, False), (drawn.edges, True)):
        for left, top, right, bottom in _upright(page, found, turn):
            if right - left > bottom - top:
                level.append(Rule((top + bottom) / 2, left, right, shading))
            else:
                upright.append(Rule((left + right) / 2, top, bottom, shading))
    shown = partial(turned, width=width, height=height, turns=(page.turns - turn) % 4)
    return Pane(width, height, lines, level, upright, _upright(page, drawn.artwork, turn), shown)


def _upright(page: Page, found: Sequence[Bounds], turn: int) -> list[Rectangle]:
    if turn:
        return [page.upright(bounds, turn) for bounds in found]
    x, y, _, _ = page.frame
    return [(left - x, y - top, right - x, y - bottom) for left, bottom, right, top in found]
