"""Counts a reader's output (the yield), and gathers its omissions."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from unabridged.coverage.doubts import located
from unabridged.coverage.surplus import RecentCells, repeated_points, unmatched
from unabridged.coverage.tally import Fingerprint, Tally, combined_fingerprint, fingerprint_of, letters
from unabridged.errors import Option, Remedy
from unabridged.model import (
    BODY,
    Block,
    Box,
    Container,
    Doubt,
    DoubtMark,
    Figure,
    Formula,
    Gap,
    Grid,
    Heading,
    Label,
    Lines,
    ListItem,
    Mark,
    Notice,
    Omission,
    OmissionCode,
    Paragraph,
    Reason,
    Role,
    Span,
    Table,
    Text,
    Unit,
)

#: For each role that policy sets aside: its omission's subject and code, and the option that shows it.
_SET_ASIDE = {
    Role.DELETED: ("deleted text", OmissionCode.DELETED_TEXT, Option.CHANGES),
    Role.BOILERPLATE: ("boilerplate", OmissionCode.BOILERPLATE, Option.ALL),
    Role.OUT_OF_VIEW: ("text out of view", OmissionCode.OUT_OF_VIEW, Option.ALL),
}

_DESCRIBED = Doubt("description", "a vision model's description of a figure may be wrong", "look at the figure")

_DELETED, _GENERATED = Mark.DELETED, Mark.GENERATED
_BATCH = 256
#: The text of a part is held up to this many letters. A longer part is read again, if it has to be compared.
_HELD_LETTERS = 4_000_000

#: A smaller picture is a logo or clip art. A scanned page is larger.
_LARGE_PICTURE_BYTES = 24_000


class Omissions:
    """A collection of omissions, in which those that differ only in place and amount are summed."""

    def __init__(self, omissions: Iterable[Omission] = ()) -> None:
        self._records: dict[tuple[str, ...], Omission] = {}
        for omission in omissions:
            self.add(omission)

    def add(self, new: Omission) -> None:
        key = (new.subject, new.reason, new.unit, new.cause)
        if old := self._records.get(key):
            types = tuple(sorted({*old.media_types, *new.media_types})) if new.media_types else old.media_types
            new = replace(old, count=old.count + new.count, size=old.size + new.size, media_types=types)
        self._records[key] = new

    def records(self) -> list[Omission]:
        return list(self._records.values())


class OutputCounter:
    """Counts the blocks that it is given. Whatever policy sets aside is an omission, not yield."""

    def __init__(self, held: float = _HELD_LETTERS) -> None:
        self._held = held
        self._tally = Tally()
        self._omissions = Omissions()
        self._aside: dict[tuple[Role, Unit], tuple[int, str]] = {}  # a sum, and the address of the first
        self.doubts: list[Doubt] = []
        self.notices: list[str] = []
        self.large_pictures = 0
        self.ocr = False
        #: Letters that came from OCR or a drawing, which no census counts, and counted ones that they replace.
        self.uncounted = self.replaced = 0
        self._letters_aside = 0
        self._blank = True
        self._waiting: list[str] = []  # one count of many texts is much faster than a count of each
        self._set_aside_texts: list[str] = []  # text of the source that is set aside
        self._fingerprint = Fingerprint()
        self._texts: list[str] = []
        self._recent_cells: RecentCells | None = None
        self._points: list[str] = []
        #: Yield that stands for nothing in the source, or for what had come out already. Set in full by `close`.
        self.surplus = Tally()

    @property
    def extracted(self) -> Tally:
        self.count_texts()
        return self._tally

    @property
    def omissions(self) -> Omissions:
        """The omissions so far. A web page sets thousands of blocks aside, so their records are made late."""
        for (role, unit), (count, address) in self._aside.items():
            subject, code, option = _SET_ASIDE[role]
            advice, remedy = f"--{option} shows it", Remedy(option)
            self._omissions.add(
                Omission(subject, Reason.POLICY, count, unit, "", advice, address, code=code, remedy=remedy)
            )
        self._aside.clear()
        return self._omissions

    @property
    def blank(self) -> bool:
        """Whether there was no content. Punctuation is not counted, yet a file of it is not blank."""
        self.count_texts()
        return self._blank

    def add(self, block: Block, address: str = "") -> None:
        address = block.address or address
        if type(block) is Paragraph and block.role is BODY and block.ocr is None:  # most blocks are
            if block.spans or len(self._waiting) >= _BATCH:
                self._count_text(block, address)
            else:
                self._waiting.append(block.text)
        elif block.ocr is not None or (type(block) is Box and not block.in_census):
            self._count_outside_census(block, address)
        elif block.role in _SET_ASIDE:
            self._set_aside_block(block, address)
        else:
            self._count(block, address)

    def merge(self, other: "OutputCounter", extra: Tally) -> None:
        """Add all that another counter holds, and `extra` to the yield."""
        self._tally += other.extracted + extra
        for omission in other.omissions.records():
            self.omissions.add(omission)
        self.doubts += other.doubts
        self.notices += other.notices
        self.large_pictures += other.large_pictures
        self.ocr |= other.ocr
        self.uncounted += other.uncounted
        self.surplus += other.surplus
        self._blank &= other.blank
        self._points += other._points
        self._fingerprint = combined_fingerprint([self._fingerprint, other._fingerprint])
        if self._fingerprint.letters <= self._held:
            self._texts += other._texts

    def close(self, source: Fingerprint, again: Callable[[], Iterable[Block]]) -> None:
        """Compare the text with the source's, and let go of it. `again` reads the same blocks anew."""
        self.count_texts()
        is_held = self._fingerprint.letters <= self._held
        out = (
            self._fingerprint.with_texts(*self._texts)
            if is_held
            else self._fingerprint.with_texts(lambda: _texts_of(again()))
        )
        self.surplus.characters = unmatched(source, out)
        if self._points:
            self.surplus.cells += repeated_points(source.points, self._points)
        self._texts, self._points, self._recent_cells = [], [], None

    def _count_outside_census(self, block: Block, address: str) -> None:
        """Count a block, but keep it from the comparison, where it could make up for lost text."""
        before = self.extracted.characters + self._letters_aside - self.uncounted
        stored = self._fingerprint, self._texts
        self._texts = []
        if block.role in _SET_ASIDE:
            self._set_aside_block(block, address)
        else:
            self.ocr |= block.ocr is not None
            self._count(block, address)
        self.uncounted = self.extracted.characters + self._letters_aside - before
        self._fingerprint, self._texts = stored

    def _count(self, block: Block, address: str) -> None:
        if isinstance(block, Text):
            if isinstance(block, ListItem) and block.typed:
                self._waiting.append(block.label)
            self._count_text(block, address)
            self._blank = self._blank and not isinstance(block, Formula)
        elif isinstance(block, Table):
            self._count_table(block, address)
        elif isinstance(block, Container):
            for child in block.blocks:
                self.add(child, address)
        elif isinstance(block, Grid):
            self._tally.cells += _filled(block.rows) - _generated_cells(block)
            self._recent_cells = self._recent_cells or RecentCells()
            self.surplus.cells += self._recent_cells.repeats(block)
        elif isinstance(block, Lines):
            self._waiting.append(block.text)
            self.count_texts()
        elif isinstance(block, Figure):
            self._count_figure(block, address)
        elif isinstance(block, Gap):
            self.omissions.add(replace(block.omission, address=block.omission.address or address))
        elif isinstance(block, DoubtMark):
            self.doubts.append(located(block, address))
        elif isinstance(block, Label):
            self._blank = self._blank and block.blank
        elif isinstance(block, Notice):
            self.notices.append(block.message)
            self.replaced += block.replaced

    def _count_text(self, block: Text, address: str) -> None:
        generated = []
        for span in block.spans:
            self._blank = False
            if span.mark is _DELETED:
                self._set_aside(Role.DELETED, letters(span.value), Unit.CHARACTERS, address)
                self._set_aside_texts.append(span.value)
            elif span.mark is _GENERATED:
                generated.append(span)
        self._waiting.append(_outside(block.text, generated) if generated else block.text)
        if len(self._waiting) >= _BATCH:
            self.count_texts()

    def count_texts(self) -> None:
        if not (self._waiting or self._set_aside_texts):
            return
        text = "".join(self._waiting)
        self._waiting.clear()
        self._tally.characters += self._add_to_fingerprint(text)
        self._blank = self._blank and not text.strip()
        self._add_to_fingerprint("".join(self._set_aside_texts))
        self._set_aside_texts.clear()

    def _add_to_fingerprint(self, text: str) -> int:
        if not text:
            return 0
        added = fingerprint_of(text)
        self._fingerprint = combined_fingerprint([self._fingerprint, added.with_texts()])
        if self._fingerprint.letters <= self._held:
            self._texts.append(text)
        return added.letters

    def _count_table(self, table: Table, address: str) -> None:
        self._tally.tables += 1
        self._waiting.append(table.caption)
        for row in table.rows:
            for cell in row:
                if cell.value is None:
                    for child in cell.blocks:
                        self.add(child, address)
                elif cell.blocks:
                    self._tally.cells += 1
                    self._points.append(cell.value)

    def _count_figure(self, figure: Figure, address: str) -> None:
        if figure.is_picture:
            self._tally.images += 1
            self.large_pictures += figure.size >= _LARGE_PICTURE_BYTES
        types = (figure.media_type,) if figure.media_type else ()
        code = OmissionCode.PICTURE if figure.is_picture else OmissionCode.MEDIA
        self.omissions.add(
            Omission(figure.subject, Reason.POLICY, address=address, size=figure.size, media_types=types, code=code)
        )
        for label in figure.blocks:
            self.add(label, address)
        self.add_description(figure, address)

    def add_description(self, figure: Figure, address: str) -> None:
        """Enter that a model has described a figure, or has failed to. What it says counts for nothing."""
        if figure.description:
            self.doubts.append(replace(_DESCRIBED, address=address))
        if figure.not_described:
            self.omissions.add(replace(figure.not_described, address=address))

    def _set_aside_block(self, block: Block, address: str) -> None:
        is_plain = isinstance(block, Paragraph | Heading) or (isinstance(block, ListItem) and not block.typed)
        if (
            isinstance(block, Text)
            and is_plain
            and all(span.mark not in (_DELETED, _GENERATED) for span in block.spans)
        ):
            self._set_aside(block.role, letters(block.text), Unit.CHARACTERS, address)
            self._set_aside_texts.append(block.text)
            return
        inner = OutputCounter(math.inf)
        inner._count(block, address)
        self._set_aside(block.role, inner.extracted.characters, Unit.CHARACTERS, address)
        self._set_aside(block.role, inner.extracted.cells, Unit.CELLS, address)
        self._set_aside_texts += inner._texts
        self._letters_aside += inner._letters_aside
        for omission in inner.omissions.records():
            self.omissions.add(omission)

    def _set_aside(self, role: Role, count: int, unit: Unit, address: str) -> None:
        if count:
            before, first = self._aside.get((role, unit), (0, address))
            self._aside[role, unit] = before + count, first
            self._letters_aside += count * (unit is Unit.CHARACTERS)


def _filled(rows: Sequence[Sequence[str]]) -> int:
    slots = sum(map(len, rows))
    return slots if all(map(all, rows)) else slots - sum([row.count("") for row in rows])


def _generated_cells(grid: Grid) -> int:
    """How many cells hold only signs of our own, as does an empty one under a check box."""
    ours = {at: found for at, spans in grid.spans.items() if (found := [s for s in spans if s.mark is _GENERATED])}
    if not ours:
        return 0
    return sum(
        not _outside(text, ours[number, column])
        for number, row in zip(grid.numbers, grid.rows, strict=True)
        for column, text in zip(grid.columns, row, strict=True)
        if (number, column) in ours
    )


def _outside(text: str, spans: list[Span]) -> str:
    kept, start = [], 0
    for span in sorted(spans):
        kept.append(text[start : span.start])
        start = max(start, span.end)
    return "".join([*kept, text[start:]])


def _texts_of(blocks: Iterable[Block]) -> Iterator[str]:
    """The text that a counter would hold of these blocks, as a stream."""
    for block in blocks:
        counter = OutputCounter(math.inf)
        counter.add(block)
        counter.count_texts()
        yield from counter._texts
