"""The drawing of a page ([MS-PPT] 2.5.13) as shapes with their blocks."""

import bisect
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.limits import Limits
from unabridged.model import Block, Cell, Figure, Formula, Paragraph, Table, gaps
from unabridged.parsers import officeart as art
from unabridged.parsers import ppt
from unabridged.parsers.officeart import Record
from unabridged.readers.families.drawing import crops
from unabridged.readers.families.drawing.previews import with_previews
from unabridged.readers.families.slides.blocks import (
    alt_text,
    description_label,
    hidden_shape,
    is_out_of_view,
    linked,
    out_of_view,
)
from unabridged.readers.families.slides.order import Rect, group_blocks, in_reading_order
from unabridged.readers.families.slides.visibility import PlacedBlocks, is_opaque_picture, set_aside_covered
from unabridged.readers.ppt.deck import Deck, Slide
from unabridged.readers.ppt.drawings import (
    Backdrops,
    animated,
    drawing_of,
    has_motion,
    is_plain_rectangle,
    rect_of,
    rotated_bounds,
    view_in,
)
from unabridged.readers.ppt.formats import OTHER, TITLES, extension
from unabridged.readers.ppt.text import ACTION, ShapeText, TextContext, shape_texts
from unabridged.tables.visible import visible_blocks

_OUTLINE_REF, _NUMBERINGS, _ANIMATION = 3998, 4012, 4116
_TABLE_FLAGS, _TRANSPARENT_COLOR = 0x39F, 0x107
_MARGIN_KINDS = {7: "dt", 8: "sldNum", 9: "ftr", 10: "hdr"}  # 2.13.21
_TODAY = "\u2039date\u203a"  # PowerPoint stores no value for it
#: Groups that lie deeper are read as one.
_DEEPEST_GROUP = 32

#: Edges that are no further apart are one, in EMU: half a point.
_SAME_EDGE = 6350


class Shape(NamedTuple):
    """A shape that has been read: its position and its blocks."""

    kind: str  # "title", "body" or a kind of margin for a placeholder; "group"; or empty
    rect: Rect | None
    blocks: list[Block]
    shape_text: ShapeText | None = None


_NOTHING = Shape("", None, [])


class ShapeReader:
    """Reads the shapes of a slide, or of the notes page or master that goes with it.

    Without `content`, only what may repeat is read: no pictures, bare fields, titles or bodies.
    """

    def __init__(self, deck: Deck, slide: Slide, page: ppt.Page, margins: Record | None, content: bool = True) -> None:
        self._deck = deck
        self._slide = slide
        self._page = page
        self._margins = margins
        self._content = content
        self._outline = dict(enumerate(shape_texts(page.outline)))
        drawing = drawing_of(page.record)
        self._top = drawing or []
        self.is_missing = drawing is None
        self._backdrops = Backdrops(deck, slide) if content and page is slide.page else None

    def shapes(self) -> list[Shape]:
        """The shapes that show something, in stored order, then any outline text that none took. Call it once."""
        groups = (record.children() if record.type == art.GROUP else [record] for record in self._top)
        view = Rect(0, 0, *self._deck.size) if self._backdrops and min(self._deck.size) > 0 else None
        shapes = [shape for group in groups for shape in self._members(group, 0, view)]
        for place in list(self._outline):
            shape_text = self._outline_text(place)
            shapes.append(Shape(_kind({}, shape_text), None, shape_text.blocks(self._context), shape_text))
        return [shape for shape in shapes if shape.blocks]

    def in_order(self, shapes: Sequence[Shape]) -> list[Block]:
        return in_reading_order(shapes, self._deck.right_to_left)

    @cached_property
    def background(self) -> int:
        """The index of the page's background picture in the blip store, or 0."""
        found = (self._deck.file.shape(record) for record in self._top if record.type == art.SHAPE)
        return next((shape.fill_picture for shape in found if shape.is_background), 0)

    def figure(self, place: int, alt: str) -> Block:
        try:
            return self._deck.pictures.figure(place, alt)
        except DamagedError as error:
            return gaps.damaged("picture", error)

    @cached_property
    def _context(self) -> TextContext:
        deck, slide = self._deck, self._slide
        fields = {"sldNum": str(deck.first_number + slide.position), "today": _TODAY, "dt": _TODAY}
        fields |= ppt.margin_texts(self._margins)
        return TextContext(deck.styles(slide.master_id), deck.symbol_fonts, fields, deck.link_target)

    def _members(self, records: Iterable[Record], depth: int, view: Rect | None) -> list[Shape]:
        members: list[Shape] = []
        stored: list[art.Shape | None] = []
        for record in records:
            if record.type == art.GROUP:
                members.append(self._group(record, depth + 1, view))
                stored.append(None)
            elif record.type == art.SHAPE and not (shape := self._deck.file.shape(record)).is_background:
                members.append(self._in_view(self._shape(shape, depth > 0), shape, view))
                stored.append(shape)
        if not view or len(members) < 2:
            return members
        places = [
            (rect_of(shape) if shape else one.rect, one.blocks) for one, shape in zip(members, stored, strict=True)
        ]
        seen = set_aside_covered(
            places, lambda above, below: self._hides(stored[above], places[above], stored[below], view)
        )
        return [member._replace(blocks=blocks) for member, blocks in zip(members, seen, strict=True)]

    def _hides(self, above: art.Shape | None, place: PlacedBlocks, below: art.Shape | None, view: Rect) -> bool:
        """Whether a shape paints all of its place, and neither it nor the one below is animated. None is a group."""
        rect, blocks = place
        if not (above and rect and is_plain_rectangle(above)) or self._has_motion:
            return False
        if self._is_animated(above) or (self._is_animated(below) if below else self._animated):
            return False
        if above.picture:
            return not above.number(_TRANSPARENT_COLOR) and is_opaque_picture(blocks, rect, view)
        return bool(above.is_filled) and above.fill_color is not None

    def _is_animated(self, shape: art.Shape) -> bool:
        data = shape.children.get(art.CLIENT_DATA)
        return shape.id in self._animated or bool(data and data.child(_ANIMATION))

    @cached_property
    def _animated(self) -> set[int]:
        return animated(self._page.record)

    def _in_view(self, found: Shape, shape: art.Shape, view: Rect | None) -> Shape:
        """Sets a shape aside if it is off the slide, which is `view`, and no motion path may bring it on."""
        if not (view and found.rect and found.rect.misses(view)) or found.kind in _MARGIN_KINDS.values():
            return found
        if is_out_of_view(found.blocks) or not (rotated_bounds(shape) or found.rect).misses(view) or self._has_motion:
            return found
        return found._replace(blocks=out_of_view(found.blocks, "Off the slide"))

    @cached_property
    def _has_motion(self) -> bool:
        return has_motion(self._page.record)

    def _group(self, group: Record, depth: int, view: Rect | None) -> Shape:
        records = list(group.children())
        if depth > _DEEPEST_GROUP:
            records = [record for record in art.walk(group.data, group.start, group.end) if record.type == art.SHAPE]
        frame = self._deck.file.shape(
            records.pop(0) if records and records[0].type == art.SHAPE else group._replace(end=0)
        )
        is_table = frame.number(_TABLE_FLAGS) & 1
        members = self._members(records, depth, None if is_table or not view else view_in(frame, view))
        blocks: list[Block] = []
        if is_table:
            cells = [(member.rect, member.blocks) for member in members if member.rect and _is_cell(member)]
            blocks += visible_blocks(Table(_table_rows(cells, self._deck.source.options.limits))) if cells else []
            members = [member for member in members if not _is_cell(member)]
        shown, description = [member for member in members if member.blocks], description_label(alt_text(frame.alt))
        rest = group_blocks(shown, description, self._deck.right_to_left)
        blocks = blocks + rest if blocks else rest
        data = frame.children.get(art.CLIENT_DATA)
        action = data and data.child(ACTION, 0)
        blocks = self._with_properties(blocks, frame, action, linkable=False)
        return self._in_view(Shape("group", rect_of(frame), blocks), frame, view)

    def _shape(self, shape: art.Shape, is_grouped: bool) -> Shape:
        data = shape.children.get(art.CLIENT_DATA)
        found, word_art = self._shape_texts(shape, data), shape.word_art.strip()
        shape_text = found[0] if found else None
        only_repeats = not (self._content or is_grouped)
        if (
            only_repeats
            and not word_art
            and len(found) < 2
            and not (shape_text and any(map(str.isalnum, shape_text.typed)))
        ):
            return _NOTHING
        atoms = {atom.type: atom for atom in data.children()} if data else {}
        kind = _kind(atoms, shape_text)
        if only_repeats and kind in ("title", "body"):
            return _NOTHING
        blocks: list[Block] = []
        for one in found:
            blends = partial(self._backdrops.blends, shape, is_grouped) if self._backdrops else None
            blocks += one.blocks(self._context._replace(blends=blends))
        if word_art:
            blocks.append(Paragraph(word_art))
        if self._content:
            alt = _alt(shape, shape_text, word_art)
            blocks += self._graphics(shape, atoms.get(ppt.OBJECT_REF), alt, kind, bool(blocks))
        if not (blocks or is_grouped):  # in a group it may be an empty cell
            return _NOTHING
        action = data.child(ACTION, 0) if data and ACTION in atoms else None
        return Shape(kind, rect_of(shape), self._with_properties(blocks, shape, action, linkable=True), shape_text)

    def _shape_texts(self, shape: art.Shape, data: Record | None) -> list[ShapeText]:
        if (box := shape.children.get(art.CLIENT_TEXTBOX)) is None:
            return []
        atoms = list(box.children())
        if atoms and atoms[0].type == _OUTLINE_REF and atoms[0].integer() in self._outline:
            return [self._outline_text(atoms[0].integer())]
        found = shape_texts(atoms)
        if found and data:
            found[0].numberings = partial(extension, data, 9, _NUMBERINGS)
        return found

    def _outline_text(self, place: int) -> ShapeText:
        shape_text = self._outline.pop(place)
        shape_text.numberings = lambda: self._deck.outline_numberings.get((self._page.id, place))
        return shape_text

    def _graphics(self, shape: art.Shape, reference: Record | None, alt: str, kind: str, has_text: bool) -> list[Block]:
        objects = self._deck.objects
        if reference and (media := objects.media(reference.integer(), alt)):
            return [media]
        place = shape.picture or shape.fill_picture
        if place:
            blocks = [crops.as_shown_by(shape, self.figure(place, alt))]
        elif path := shape.string(art.PICTURE_NAME):  # a picture that is only linked
            blocks = [Figure(alt, name=path)]
        else:
            # A placeholder's description comes from the template, and tells how to fill it in.
            blocks = [] if kind else description_label(alt)
        if reference:
            content = objects.blocks(reference.integer())
            return content if content and isinstance(content[0], Formula) else with_previews(blocks + content)
        if place and not has_text and (zipped := shape.blob(ppt.NEWER_FORM)) and b"drs/picturexml" not in zipped:
            from unabridged.readers.ppt.originals import original_blocks

            return original_blocks(self._deck.source, zipped) + blocks
        return blocks

    def _with_properties(
        self, blocks: list[Block], shape: art.Shape, action: Record | None, linkable: bool
    ) -> list[Block]:
        if not blocks:
            return blocks
        if action and (target := self._deck.link_target(action)):
            blocks = linked(blocks, target, linkable)
        if shape.hidden:
            blocks = hidden_shape(blocks)
        for block in blocks:
            block.locator = block.locator or f"shape{shape.id}"
        return blocks


def _kind(atoms: dict[int, Record], shape_text: ShapeText | None) -> str:
    if shape_text and shape_text.type in TITLES:
        return "title"
    for type, offset in ((ppt.MARGIN_PLACEHOLDER, 0), (ppt.PLACEHOLDER, 4), (ppt.NEW_PLACEHOLDER, 0)):
        if type in atoms:
            return _MARGIN_KINDS.get(atoms[type].integer(offset, 1), "body")
    if shape_text and shape_text.type != OTHER:
        return "body"
    is_number = (
        shape_text and set(shape_text.fields.values()) == {"sldNum"} and not any(map(str.isalnum, shape_text.typed))
    )
    return "sldNum" if is_number else ""


def _alt(shape: art.Shape, shape_text: ShapeText | None, word_art: str) -> str:
    """A shape's description, unless it only repeats its text, as PowerPoint's own "Text Box: Agenda" does."""
    if not (alt := shape.alt):
        return ""
    alt, words = alt_text(alt), shape_text.typed if shape_text else " ".join(word_art.split())
    return "" if words and words in (" ".join(alt.split()), " ".join(alt.partition(": ")[2].split())) else alt


def _is_cell(shape: Shape) -> bool:
    """Whether a member of a table is a cell. The borders are lines, and have no area."""
    rect = shape.rect
    return rect is not None and rect.left < rect.right and rect.top < rect.bottom


def _table_rows(cells: Sequence[tuple[Rect, list[Block]]], limits: Limits) -> list[list[Cell]]:
    """Lays out a table, which is a group of rectangles ([MS-ODRAW] 2.3.4.36), by their edges."""
    height, downs = _spans([(rect.top, rect.bottom) for rect, _ in cells])
    width, acrosses = _spans([(rect.left, rect.right) for rect, _ in cells])
    limits.check("table_slots", width * height, "a table's rows times its columns")
    placed = zip(downs, acrosses, (own for _, own in cells), strict=True)
    rows: list[list[Cell]] = [[] for _ in range(height)]
    cover: dict[int, tuple[list[Block], int]] = {}  # by column: the lowest cell's blocks, and the first row below it
    for down, across, own in sorted(placed, key=lambda cell: (cell[0].start, cell[1].start)):
        free = next((n for n, at in enumerate(across) if at in cover and cover[at][1] > down.start), len(across))
        if not free:
            cover[across.start][0].extend(own)  # text that was there before the merge
            continue
        blocks = [*own]
        rows[down.start].append(Cell(blocks, across.start, len(down), free))
        cover.update(dict.fromkeys(across[:free], (blocks, down.stop)))
    return rows


def _spans(extents: Sequence[tuple[int, int]]) -> tuple[int, list[range]]:
    """Along one axis: the number of rows or columns, and those that each cell covers."""
    # LibreOffice gives a row that grows with its text almost no height.
    near = min(_SAME_EDGE, *((end - start) // 2 for start, end in extents))
    edges: list[int] = []
    for start, _ in sorted(extents):
        if not edges or start - edges[-1] > near:
            edges.append(start)
    firsts = ((bisect.bisect_right(edges, start) - 1, end) for start, end in extents)
    return len(edges), [range(first, max(bisect.bisect_left(edges, end - near), first + 1)) for first, end in firsts]
