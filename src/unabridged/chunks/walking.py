"""One walk over a document, which gives its units."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unabridged.chunks.lines import LineMarks
from unabridged.chunks.units import Facts, Joint, Section, Setting, Unit
from unabridged.coverage.doubts import DoubtScope
from unabridged.coverage.output import Omissions, OutputCounter
from unabridged.model import (
    BODY,
    Block,
    Doubt,
    Grid,
    Heading,
    Lines,
    Mark,
    Omission,
    PartKind,
    Role,
    Table,
    Text,
    children,
    descend,
)
from unabridged.render.markdown import Piece, Place, Renderer, part_opening, placed
from unabridged.render.selection import Attached, PartLike
from unabridged.render.view import View

_NUMBERED_PARTS = (PartKind.PAGE, PartKind.SLIDE)
#: Parts that carry on the one before, under its headings.
_FLOWING_PARTS = (PartKind.PAGE, PartKind.CELL)
#: A sheet's name stands above all headings, and is written as one of this level.
_SHEET_LEVEL = 2
_PLAIN = Facts(frozenset({BODY.value}))
_SET_APART = frozenset({Mark.HIDDEN, Mark.DELETED})


def units_of(document: Attached, view: View) -> Iterator[Unit]:
    """Omissions that have no text of their own go to a neighbour: the one before, unless it lies in another part."""
    held: Unit | None = None
    blanks: list[Unit] = []
    skipped: list[str] = []
    before: list[Omission] = []
    after: list[Omission] = []
    for unit in _Walk(view).document(document):
        if not unit.text.strip():
            is_near = held is not None and held.setting == unit.setting
            if unit.facts.omissions:
                near = before if is_near else after
                near[:] = Omissions([*near, *unit.facts.omissions]).records()
            if held and unit.text and is_near:
                blanks.append(replace(unit, facts=Facts(), leads=held.leads))
            else:
                skipped.append(unit.skipped + "\n" * bool(unit.text and unit.apart and not unit.tight) + unit.text)
            continue
        if skipped:
            unit.skipped, skipped = "".join(skipped), []
        if held:
            yield _with(held, before)
            yield from blanks
        held, blanks = _with(unit, after), []
        before, after = [], []
    if held:
        last = _with(held, before + after)
        rest = "".join([*(blank.text for blank in blanks), *skipped])
        yield from [last, replace(last, text="", facts=Facts(), apart=False, skipped=rest)] if rest else [last]


def _with(unit: Unit, omissions: Sequence[Omission]) -> Unit:
    if omissions:
        unit.facts = unit.facts._replace(omissions=[*unit.facts.omissions, *omissions])
    return unit


class _Walk:
    def __init__(self, view: View) -> None:
        self._view = view
        self._renderer = Renderer(view, fine=True)
        self._runs = itertools.count()
        self._setting = Setting(next(self._runs))
        self._levels: list[int] = []
        self._address = ""
        self._section = Section()
        self._started = False

    def document(self, document: Attached) -> Iterator[Unit]:
        before: PartKind | None = None
        for part in document.parts:
            if part.kind is not before or part.kind not in _FLOWING_PARTS:
                self._setting, self._levels = Setting(next(self._runs)), []
                self._section = Section(number=self._section.number + 1)
            self._section = self._section._replace(part=part.address)
            before, self._address = part.kind, part.address
            for mark in part_opening(part.address, part.name, part.kind, part.label)[:1]:
                text = "\n" * self._started + mark.text
                yield Unit("", part.address, self._setting, Facts(), self._section, skipped=text)
                self._started = True
            if (child := part.document) is not None:
                yield from self.document(child)
                continue
            for index, unit in enumerate(self._part(part, document.kind == "markdown" or part.kind is PartKind.CELL)):
                if not index:
                    unit.joint, unit.apart, unit.tight = Joint.PART, True, not unit.apart
                if unit.text and not self._started:
                    unit.tight = self._started = True
                yield unit
        for block in document.session.closing():
            yield from self._block(block, Place())

    def _part(self, part: PartLike, is_markdown: bool) -> Iterator[Unit]:
        number = re.search(r"\d+$", part.name) if part.kind in _NUMBERED_PARTS else None
        self._setting = self._setting._replace(page=int(number[0]) if number else None)
        if part.kind is PartKind.SHEET:
            self._enter(0, part.name)
            title = part_opening(part.address, part.name, part.kind)[-1]
            yield Unit(title.text, part.address, self._setting, Facts(), self._section, leads=True)
        lines = LineMarks(is_markdown)
        doubts = DoubtScope()
        for block, place in placed(doubts.follow(part.blocks()), self._view):
            units = self._block(block, place, doubts.current)
            yield from lines.marked(units, block) if isinstance(block, Lines) else units

    def _block(self, block: Block, place: Place, doubts: Sequence[Doubt] = ()) -> Iterator[Unit]:
        pieces = self._renderer.pieces(block, place)
        if pieces and self._view.shows(block):
            if isinstance(block, Heading):
                self._enter(block.level, f"{block.label} {block.text}")
            elif isinstance(block, Lines) and block.level:
                self._enter(block.level, block.title)
        if in_sheet := isinstance(block, Grid):
            pieces = _sheet_pieces(block, pieces)
        pieces = pieces or [Piece("")]
        for piece, facts in zip(pieces, self._facts_by_piece(block, pieces), strict=False):
            self._address = piece.address or block.address or self._address
            if doubts:
                facts = facts._replace(doubts=[*doubts, *facts.doubts])
            joint = Joint.LINE if piece.header else Joint.BLOCK
            unit = Unit(piece.text, self._address, self._setting, facts, self._section, joint, piece.apart, piece.leads)
            unit.opener, unit.is_row, unit.in_sheet = piece.header, bool(piece.header), in_sheet
            yield unit

    def _enter(self, level: int, title: str) -> None:
        kept = [above for above in self._levels if above < level]
        headings = (*self._setting.headings[: len(kept)], " ".join(title.split()))
        self._levels, self._setting = [*kept, level], self._setting._replace(headings=headings)
        self._section = Section(self._section.part, self._section.number + 1, level or _SHEET_LEVEL)

    def _facts_by_piece(self, block: Block, pieces: Sequence[Piece]) -> Iterable[Facts]:
        """A row answers for itself. Any other block's omissions go with its first piece."""
        whole = self._facts(block)
        rest = whole._replace(omissions=()) if whole.omissions else whole
        if isinstance(block, Grid) and (block.hidden_rows or block.hidden_columns or block.spans):
            hidden = rest._replace(roles=rest.roles | {Role.HIDDEN.value})
            unseen = {row for (row, _), spans in block.spans.items() if any(s.mark is Mark.HIDDEN for s in spans)}
            unseen |= block.hidden_rows
            return [hidden if block.hidden_columns or n in unseen else rest for n in block.numbers]
        if isinstance(block, Table) and (whole.omissions or whole.doubts or len(whole.roles) > 1) and pieces[-1].header:
            rows = [self._facts(replace(block, rows=[row], caption="")) for row in block.rows]
            if len(pieces) >= len(rows) > 1:
                return [Facts(ocr=whole.ocr)] * (len(pieces) - len(rows)) + rows
        return itertools.chain([whole], itertools.repeat(rest))

    def _facts(self, block: Block) -> Facts:
        if _is_plain(block):
            return _PLAIN
        account = OutputCounter()
        account.add(block)
        shown = list(filter(self._view.shows, descend([block]))) if self._view.shows(block) else []
        roles = {inner.role.value for inner in shown if inner is block or inner.role is not Role.BODY}
        if any(span.mark is Mark.HIDDEN for inner in shown if isinstance(inner, Text) for span in inner.spans):
            roles.add(Role.HIDDEN.value)
        ocr = min((inner.ocr for inner in shown if inner.ocr is not None), default=None)
        omissions = list(filter(self._view.omits, account.omissions.records()))
        return Facts(frozenset(roles), ocr, omissions, account.doubts)


def _is_plain(block: Block) -> bool:
    """Whether it is native body text with nothing hidden or left out, as most blocks are."""
    if block.role is not BODY or block.ocr is not None:
        return False
    if isinstance(block, Text):
        return not block.spans or _SET_APART.isdisjoint([span.mark for span in block.spans])
    if isinstance(block, Table):
        return all(map(_is_plain, children(block)))
    return isinstance(block, Grid | Lines)


def _sheet_pieces(grid: Block, pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A piece for each row, without the comment that gives the region's address."""
    rows = [piece for piece in pieces if piece.address]
    if isinstance(grid, Grid) and grid.header is None and len(rows) > 1:
        rows[0] = rows[0]._replace(leads=True)
    return rows or pieces
