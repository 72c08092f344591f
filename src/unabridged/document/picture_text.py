"""Puts the text of a document's pictures after their figures, whatever the format.

A drawing (EMF, WMF, SVG) gives the text that it stores. A bitmap that looks like text is read by OCR, as a scan is.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

from unabridged.document.guard import refusal_gap
from unabridged.document.nesting import ParentContext
from unabridged.errors import costs_only_its_part
from unabridged.model import (
    SHOWN_BY_ALL,
    Block,
    Box,
    Container,
    Crop,
    Figure,
    Gap,
    Heading,
    Label,
    Mark,
    Paragraph,
    PartPlan,
    Role,
    Span,
    Table,
    Text,
    Unit,
    children,
    descend,
)
from unabridged.source import Source
from unabridged.tables.doubts import with_doubts

#: A picture with one of these roles is not read, and neither is one inside a block that has one.
_SET_ASIDE = (*SHOWN_BY_ALL, Role.DELETED)
#: While OCR runs, further pictures are sought in so many blocks, and so many of them are looked at.
_BLOCKS_AHEAD, _PICTURES_AHEAD = 200, 16
#: How the media types of bitmaps end. A picture of any other type may be a drawing.
_BITMAPS = ("png", "jpeg", "jpg", "gif", "bmp", "tiff", "webp")
#: No smaller bitmap holds a sentence, in bytes.
_LEAST_BYTES = 200

#: What a figure shows: a digest of its bytes, and its crop.
_Key = tuple[str, Crop | None]


class _Picture(NamedTuple):
    figure: Figure
    is_hidden: bool


class _Place(NamedTuple):
    """The index of a part, and that of a picture among the part's."""

    part: int
    picture: int


class Bitmaps:
    """The OCR of the bitmaps in one document and its attachments. Get it with `source.shared(Bitmaps)`."""

    def __init__(self, source: Source) -> None:
        from unabridged.ocr.scheduler import Scheduler

        self._scheduler = source.shared(Scheduler)
        #: For each bitmap that was looked at, its size as a page, or None if it shows no text.
        self._sizes: dict[_Key, tuple[float, float] | None] = {}

    def join(self, parent: "Bitmaps") -> None:
        """Shares the parent's results, so that a picture in every message of a mailbox is read once."""
        self._scheduler, self._sizes = parent._scheduler, parent._sizes

    def start(self, key: _Key, opened: Callable[[], Source]) -> bool:
        """Starts OCR on a bitmap, if it looks like text, and tells whether it does."""
        from unabridged.readers import image

        if key not in self._sizes:
            self._sizes[key] = image.text_size(opened(), key[1])
        if size := self._sizes[key]:
            self._scheduler.start(key, lambda: image.drawn(opened(), size, key[1]))
        return size is not None

    def blocks(self, key: _Key) -> list[Block]:
        """Waits for the OCR of a bitmap that was started."""
        from unabridged.readers import image

        return image.picture_blocks(self._scheduler.result(key))


class PictureText:
    """Reads the pictures of one document. One that is shown many times gives its text at the first place alone."""

    def __init__(self, source: Source, parts: Sequence[PartPlan], context: ParentContext) -> None:
        self._source = source
        self._parts = parts
        self._context = context
        self._has_ocr = source.options.ocr != "off"
        self._digests: dict[str, str] = {}  # by `Figure.stored_at`
        self._has_text: dict[_Key, bool] = {}
        #: Where each picture is first seen, and where it is first hidden, in the parts that were looked through.
        self._firsts: dict[tuple[_Key, bool], _Place] = {}
        self._looked_through: set[int] = set()

    def added_to(self, blocks: Iterable[Block], part: int) -> Iterator[Block]:
        """A part's blocks, with the text of each picture after its figure."""
        rest = iter(blocks)
        held: deque[Block | Exception] = deque()
        count = 0
        for first in rest:
            if type(first) is Paragraph or not _may_hold_pictures(first):  # most blocks
                yield first
                continue
            held.append(first)
            while held:
                if isinstance(block := held.popleft(), Exception):
                    raise block
                pictures, texts = list(_pictures([block])), []
                for at, picture in enumerate(pictures, 1):
                    later = chain(pictures[at : at + _PICTURES_AHEAD], self._pictures_ahead(held, rest, part))
                    texts.append(self._text_at(_Place(part, count := count + 1), picture, later))
                yield from _with_texts([block], iter(texts)) if any(texts) else [block]
        self._looked_through.add(part)

    def _text_at(self, place: _Place, picture: _Picture, later: Iterator[_Picture]) -> list[Block]:
        """What follows one figure. A fault costs this picture alone."""
        figure = picture.figure
        try:
            key = self._enter(place, picture)
            if key is None or self._has_text.get(key) is False:
                return []
            blocks = None if key in self._has_text else self._read(key, figure, later)
            self._has_text.setdefault(key, bool(blocks))
            if not self._has_text[key]:
                return []
            if (first := self._first_place(key, picture, place.part)) != place:
                name = self._context.prefix + self._parts[first.part].name
                blocks = [Label(f"the same picture as {'above' if first.part == place.part else f'in {name}'}")]
            elif blocks is None:
                blocks = self._read(key, figure, later)
        except Exception as error:
            blocks = [_gap_for(error)]
        notes = self._context._replace(prefix="", note_prefix=f"i{place.part}-{place.picture}-")
        return _placed(list(notes.moved(with_doubts(blocks))), picture)

    # What a picture says.

    def _read(self, key: _Key, figure: Figure, later: Iterator[_Picture]) -> list[Block]:
        drawing = self._drawing(figure)
        blocks: list[Block] = []
        for (is_text, role), run in groupby(drawing or (), lambda each: (type(each) not in (Figure, Gap), each.role)):
            if is_text:
                blocks.append(Box(list(with_doubts(run)), label="Text in the picture", role=role, in_census=False))
                continue
            gaps_and_bitmaps = list(run)
            blocks += [block for block in gaps_and_bitmaps if not isinstance(block, Figure)]
            bitmaps = list(_pictures(gaps_and_bitmaps))
            for at, bitmap in enumerate(bitmaps, 1):
                blocks += self._recognised(bitmap.figure, chain(bitmaps[at : at + _PICTURES_AHEAD], later))
        if drawing is None or (figure.original and not blocks):
            return self._recognised(figure, later, key)
        return blocks

    def _drawing(self, figure: Figure) -> list[Block] | None:
        """A drawing's text, with a figure for each bitmap in it. None for a picture of another kind."""
        if not ((read := figure.original or figure.read) and _may_be_drawing(figure)):
            return None
        from unabridged.readers.families.vector import read_vector

        return read_vector(read(), self._source.options.limits, figure.crop)

    def _recognised(self, figure: Figure, later: Iterator[_Picture], key: _Key | None = None) -> list[Block]:
        try:
            if not (self._has_ocr and (key := key or self._key(figure)) and self._start(key, figure)):
                return []
        except Exception as error:
            return [_gap_for(error)]
        self._start_some(later)
        return self._source.shared(Bitmaps).blocks(key)

    def _start(self, key: _Key, figure: Figure) -> bool:
        return self._source.shared(Bitmaps).start(key, partial(self._opened, figure))

    def _opened(self, figure: Figure) -> Source:
        assert figure.read
        return self._source.inner(figure.read())

    # Reading ahead.

    def _start_some(self, later: Iterator[_Picture]) -> None:
        """Keeps OCR's workers busy."""
        from unabridged.ocr import WORKERS

        started: set[_Key] = set()
        for figure, _ in islice(later, _PICTURES_AHEAD):
            with _ignoring_damage():
                key = None if figure.original else self._key(figure)
                if key and key not in self._has_text and self._start(key, figure):
                    started.add(key)
            if len(started) >= WORKERS:
                return

    def _pictures_ahead(self, held: deque[Block | Exception], rest: Iterator[Block], part: int) -> Iterator[_Picture]:
        """The pictures of the next blocks, which wait in `held`, as does a fault. Then those of the next parts."""
        from unabridged.ocr import WORKERS

        yield from _pictures([block for block in held if isinstance(block, Block)])
        try:
            for block in islice(rest, _BLOCKS_AHEAD - len(held)):
                held.append(block)
                yield from _pictures([block])
        except Exception as error:
            held.append(error)
        if len(held) < _BLOCKS_AHEAD:
            for plan in self._parts[part + 1 : part + 1 + WORKERS]:
                yield from self._pictures_of(plan, _BLOCKS_AHEAD)

    def _pictures_of(self, plan: PartPlan, most_blocks: int | None = None) -> Iterator[_Picture]:
        """The pictures of another part."""
        with _ignoring_damage():
            yield from _pictures(islice(plan.read(), most_blocks))

    # Repeats.

    def _key(self, figure: Figure) -> _Key | None:
        """What a figure shows, or None if it is not to be looked at."""
        if figure.is_preview:
            return None
        if figure.read is None or not (_may_be_drawing(figure) or (self._has_ocr and figure.size >= _LEAST_BYTES)):
            return None
        if not (digest := self._digests.get(figure.stored_at)):
            import hashlib

            digest = hashlib.sha256((figure.original or bytes)() + figure.read()).hexdigest()
            if figure.stored_at:
                self._digests[figure.stored_at] = digest
        return digest, figure.crop

    def _enter(self, place: _Place, picture: _Picture) -> _Key | None:
        if key := self._key(picture.figure):
            shown = key, picture.is_hidden
            self._firsts[shown] = min(place, self._firsts.get(shown, place))
        return key

    def _first_place(self, key: _Key, picture: _Picture, part: int) -> _Place:
        """Where a picture is first shown. Parts that were skipped count, so that a window agrees with the whole."""
        for earlier in sorted(set(range(part)) - self._looked_through):
            for count, other in enumerate(self._pictures_of(self._parts[earlier]), 1):
                with _ignoring_damage():
                    self._enter(_Place(earlier, count), other)
            self._looked_through.add(earlier)
        return self._firsts[key, picture.is_hidden]


def _gap_for(error: Exception) -> Block:
    """The gap for a picture that failed. An error of the caller's or the whole file's is raised again."""
    if not costs_only_its_part(error, attached=True):
        raise error
    return refusal_gap("picture", error, Unit.ITEMS)


@contextmanager
def _ignoring_damage() -> Iterator[None]:
    """For a look at another picture or part, which names its damage in its own turn."""
    try:
        yield
    except Exception as error:
        _gap_for(error)


def _may_be_drawing(figure: Figure) -> bool:
    return bool(figure.original) or not figure.media_type.lower().endswith(_BITMAPS)


def _may_hold_pictures(block: Block) -> bool:
    if not isinstance(block, Table):
        return isinstance(block, Figure | Container)
    for row in block.rows:
        for cell in row:
            for inner in cell.blocks:
                if type(inner) is not Paragraph and _may_hold_pictures(inner):
                    return True
    return False


def _pictures(blocks: Iterable[Block], is_hidden: bool = False) -> Iterator[_Picture]:
    """The pictures among some blocks and inside them, without those that are set aside."""
    for block in blocks:
        if block.role in _SET_ASIDE or not _may_hold_pictures(block):
            continue
        hidden = is_hidden or block.role is Role.HIDDEN
        if not isinstance(block, Figure):
            yield from _pictures(children(block), hidden)
        elif block.is_picture:
            yield _Picture(block, hidden)


def _with_texts(blocks: Iterable[Block], texts: Iterator[list[Block]]) -> Iterator[Block]:
    """The blocks, with the next of `texts` after each of their `_pictures`. What holds one is copied."""
    for block in blocks:
        if block.role in _SET_ASIDE:
            yield block
        elif isinstance(block, Container):
            yield replace(block, blocks=list(_with_texts(block.blocks, texts)))
        elif isinstance(block, Table):
            rows = [[replace(cell, blocks=list(_with_texts(cell.blocks, texts))) for cell in row] for row in block.rows]
            yield replace(block, rows=rows)
        else:
            yield block
            if isinstance(block, Figure) and block.is_picture:
                yield from next(texts)


def _placed(blocks: Sequence[Block], picture: _Picture) -> list[Block]:
    """A picture's blocks, with its figure's role and locator. Its headings start no sections of the document."""
    placed = [_as_paragraph(block) if isinstance(block, Heading) else block for block in blocks]
    for block in descend(placed):
        block.locator = picture.figure.locator
        if block.role not in (Role.HIDDEN, Role.NOTE, Role.OUT_OF_VIEW):
            block.role = picture.figure.role
        if picture.is_hidden and isinstance(block, Text):
            block.spans = [*block.spans, Span(0, len(block.text), Mark.HIDDEN)]
    return placed


def _as_paragraph(heading: Heading) -> Paragraph:
    return Paragraph(heading.text, heading.spans, ocr=heading.ocr)
