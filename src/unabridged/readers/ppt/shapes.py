"""The drawing of a page ([MS-PPT] 2.5.13) as shapes with their blocks."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block, Figure, Formula, Paragraph, Table, gaps
from unabridged.parsers import officeart as art
from unabridged.parsers import ppt
from unabridged.parsers.officeart import Record
from unabridged.readers.families.slides.blocks import (
    alt_text,
    described,
    hidden_shape,
    is_out_of_view,
    linked,
    out_of_view,
)
from unabridged.readers.families.slides.covers import Place, is_opaque_picture, with_covers
from unabridged.readers.families.slides.order import Rect, reading_order
from unabridged.readers.ppt.backdrops import Backdrops
from unabridged.readers.ppt.deck import Deck, Slide
from unabridged.readers.ppt.drawings import (
    animated,
    drawing_of,
    has_motion,
    is_plain_rectangle,
    reach_of,
    rect_of,
    view_in,
)
from unabridged.readers.ppt.styles import OTHER, TITLES
from unabridged.readers.ppt.tables import table_rows
from unabridged.readers.ppt.tags import extension
from unabridged.readers.ppt.text import ACTION, Setting, Story, stories

_OUTLINE_REF, _NUMBERINGS, _ANIMATION = 3998, 4012, 4116
_TABLE_FLAGS, _TRANSPARENT_COLOR = 0x39F, 0x107
_MARGIN_KINDS = {7: "dt", 8: "sldNum", 9: "ftr", 10: "hdr"}  # 2.13.21
_TODAY = "\u2039date\u203a"  # PowerPoint stores no value for it
#: Groups that lie deeper are read as one.
_DEEPEST_GROUP = 32


class Shape(NamedTuple):
    kind: str  # "title", "body" or a kind of margin for a placeholder; "group"; or empty
    rect: Rect | None
    blocks: list[Block]
    story: Story | None = None


_NOTHING = Shape("", None, [])


class Canvas:
    """A slide, or the notes page or master that goes with it.

    Without `content`, only what may repeat is read: no pictures, bare fields, titles or bodies.
    """

    def __init__(self, deck: Deck, slide: Slide, page: ppt.Page, margins: Record | None, content: bool = True) -> None:
        self._deck = deck
        self._slide = slide
        self._page = page
        self._margins = margins
        self._content = content
        self._outline = dict(enumerate(stories(page.outline)))
        drawing = drawing_of(page.record)
        self._top = drawing or []
        self.is_missing = drawing is None
        self._backdrops = Backdrops(deck, slide) if content and page is slide.page else None

    def shapes(self) -> list[Shape]:
        """Those that show something, in their stored order; then any outline text that no shape took. Call it once."""
        groups = (record.children() if record.type == art.GROUP else [record] for record in self._top)
        view = Rect(0, 0, *self._deck.size) if self._backdrops and min(self._deck.size) > 0 else None
        shapes = [shape for group in groups for shape in self._members(group, 0, view)]
        for place in list(self._outline):
            story = self._outline_story(place)
            shapes.append(Shape(_kind({}, story), None, story.blocks(self._setting), story))
        return [shape for shape in shapes if shape.blocks]

    def in_order(self, shapes: Sequence[Shape]) -> list[Block]:
        order = reading_order([shape.rect for shape in shapes], self._deck.right_to_left)
        return [block for index in order for block in shapes[index].blocks]

    @cached_property
    def background(self) -> int:
        """The place of its picture in the store, or 0."""
        found = (self._deck.file.shape(record) for record in self._top if record.type == art.SHAPE)
        return next((shape.fill_picture for shape in found if shape.is_background), 0)

    def figure(self, place: int, alt: str) -> Block:
        try:
            return self._deck.pictures.figure(place, alt)
        except DamagedError as error:
            return gaps.damaged("picture", error)

    @cached_property
    def _setting(self) -> Setting:
        deck, slide = self._deck, self._slide
        fields = {"sldNum": str(deck.first_number + slide.position), "today": _TODAY, "dt": _TODAY}
        fields |= ppt.margin_texts(self._margins)
        return Setting(deck.styles(slide.master_id), deck.symbol_fonts, fields, deck.link_target)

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
        seen = with_covers(places, lambda above, below: self._hides(stored[above], places[above], stored[below], view))
        return [member._replace(blocks=blocks) for member, blocks in zip(members, seen, strict=True)]

    def _hides(self, above: art.Shape | None, place: Place, below: art.Shape | None, view: Rect) -> bool:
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
        """`view` is the slide, in the shape's coordinates. A motion path may bring any shape onto it."""
        if not (view and found.rect and found.rect.misses(view)) or found.kind in _MARGIN_KINDS.values():
            return found
        if is_out_of_view(found.blocks) or not (reach_of(shape) or found.rect).misses(view) or self._has_motion:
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
            blocks += [Table(table_rows(cells, self._deck.source.options.limits))] if cells else []
            members = [member for member in members if not _is_cell(member)]
        blocks += self.in_order([member for member in members if member.blocks]) + described(alt_text(frame.alt))
        data = frame.children.get(art.CLIENT_DATA)
        action = data and data.child(ACTION, 0)
        blocks = self._with_properties(blocks, frame, action, linkable=False)
        return self._in_view(Shape("group", rect_of(frame), blocks), frame, view)

    def _shape(self, shape: art.Shape, is_grouped: bool) -> Shape:
        data = shape.children.get(art.CLIENT_DATA)
        found, word_art = self._stories(shape, data), shape.word_art.strip()
        story = found[0] if found else None
        only_repeats = not (self._content or is_grouped)
        if only_repeats and not word_art and len(found) < 2 and not (story and any(map(str.isalnum, story.typed))):
            return _NOTHING
        atoms = {atom.type: atom for atom in data.children()} if data else {}
        kind = _kind(atoms, story)
        if only_repeats and kind in ("title", "body"):
            return _NOTHING
        blocks: list[Block] = []
        for one in found:
            blends = partial(self._backdrops.blends, shape, is_grouped) if self._backdrops else None
            blocks += one.blocks(self._setting._replace(blends=blends))
        if word_art:
            blocks.append(Paragraph(word_art))
        if self._content:
            alt = _alt(shape, story, word_art)
            blocks += self._graphics(shape, atoms.get(ppt.OBJECT_REF), alt, kind, bool(blocks))
        if not (blocks or is_grouped):  # in a group it may be an empty cell
            return _NOTHING
        action = data.child(ACTION, 0) if data and ACTION in atoms else None
        return Shape(kind, rect_of(shape), self._with_properties(blocks, shape, action, linkable=True), story)

    def _stories(self, shape: art.Shape, data: Record | None) -> list[Story]:
        if (box := shape.children.get(art.CLIENT_TEXTBOX)) is None:
            return []
        atoms = list(box.children())
        if atoms and atoms[0].type == _OUTLINE_REF and atoms[0].integer() in self._outline:
            return [self._outline_story(atoms[0].integer())]
        found = stories(atoms)
        if found and data:
            found[0].numberings = partial(extension, data, 9, _NUMBERINGS)
        return found

    def _outline_story(self, place: int) -> Story:
        story = self._outline.pop(place)
        story.numberings = lambda: self._deck.outline_numberings.get((self._page.id, place))
        return story

    def _graphics(self, shape: art.Shape, reference: Record | None, alt: str, kind: str, has_text: bool) -> list[Block]:
        objects = self._deck.objects
        if reference and (media := objects.media(reference.integer(), alt)):
            return [media]
        place = shape.picture or shape.fill_picture
        if place:
            blocks = [self.figure(place, alt)]
        elif path := shape.string(art.PICTURE_NAME):  # a picture that is only linked
            blocks = [Figure(alt, name=path)]
        else:
            # A placeholder's description comes from the template, and tells how to fill it in.
            blocks = [] if kind else described(alt)
        if reference:
            content = objects.blocks(reference.integer())
            return content if content and isinstance(content[0], Formula) else blocks + content
        if place and not has_text and (zipped := shape.blob(ppt.NEWER_FORM)) and b"drs/picturexml" not in zipped:
            from unabridged.readers.ppt.newer import original_blocks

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


def _kind(atoms: dict[int, Record], story: Story | None) -> str:
    if story and story.type in TITLES:
        return "title"
    for type, offset in ((ppt.MARGIN_PLACEHOLDER, 0), (ppt.PLACEHOLDER, 4), (ppt.NEW_PLACEHOLDER, 0)):
        if type in atoms:
            return _MARGIN_KINDS.get(atoms[type].integer(offset, 1), "body")
    if story and story.type != OTHER:
        return "body"
    is_number = story and set(story.fields.values()) == {"sldNum"} and not any(map(str.isalnum, story.typed))
    return "sldNum" if is_number else ""


def _alt(shape: art.Shape, story: Story | None, word_art: str) -> str:
    """PowerPoint describes a shape by its own text, after its name, as in "Text Box: Agenda"."""
    if not (alt := shape.alt):
        return ""
    alt, words = alt_text(alt), story.typed if story else " ".join(word_art.split())
    return "" if words and words in (" ".join(alt.split()), " ".join(alt.partition(": ")[2].split())) else alt


def _is_cell(shape: Shape) -> bool:
    """The borders of a table are lines."""
    rect = shape.rect
    return rect is not None and rect.left < rect.right and rect.top < rect.bottom
