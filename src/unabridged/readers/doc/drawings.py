"""What is anchored in a paragraph: pictures, shapes, text boxes and embedded objects."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Figure, Formula, Label, Role
from unabridged.model.gaps import damaged
from unabridged.parsers import officeart
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import counted_text, number
from unabridged.parsers.officeart import Shape
from unabridged.readers.doc.formats import ON
from unabridged.readers.doc.runs import OBJECT, PICTURE, Anchor
from unabridged.readers.doc.story import Story
from unabridged.readers.families.drawing import crops
from unabridged.readers.families.drawing.previews import is_read
from unabridged.readers.families.slides.blocks import hidden_shape
from unabridged.readers.families.word.stories import word_art

#: A box that is anchored deeper than this among other boxes follows the part's text.
_DEEPEST_BOX = 4
_OBJECT_ID = 0x10B  # [MS-ODRAW] 2.3.23.15
# [MS-DOC] 2.9.156: what follows a picture's header. Lower values are the mapping modes of a Windows metafile.
_LINKED_FILES, _SHAPE, _NAMED_SHAPE = (94, 98), 100, 102
_LAST_MAPPING_MODE = 8
_SHORTEST_HEADER = 58


class DrawingReader:
    """Reads the pictures, shapes and objects that are anchored in one paragraph."""

    def __init__(self, story: Story, locator: str, read_blocks: Callable[[Story, range], Iterator[Block]]) -> None:
        self._story = story
        self._file = story.file
        self._locator = locator
        self._read_blocks = read_blocks

    def read(self, anchor: Anchor) -> list[Block]:
        properties = anchor.text_style.properties
        location = number(properties.get(sprms.LOCATION, b""), 0, 4)
        try:
            if anchor.kind == OBJECT or (anchor.kind == PICTURE and properties.get(sprms.IS_OLE) == ON):
                blocks = self._object(location)
            elif anchor.kind == PICTURE:
                blocks = self._inline(location) if sprms.LOCATION in properties else []
            else:
                blocks = self._floating(anchor.position)
        except DamagedError as error:
            blocks = [damaged("picture", error)]
        for block in blocks:
            block.role = block.role if block.role is Role.HIDDEN else self._story.role
            block.locator = self._locator
        return blocks

    def remaining_boxes(self) -> Iterator[Block]:
        for place in self._file.shapes.boxes[self._story.box_story]:
            yield from self._box(place)

    def _object(self, id: int) -> list[Block]:
        """The blocks of an embedded object. One that is only linked has no storage, and gives none."""
        found = self._file.objects.get(f"_{id}")
        return [copy(block) for block in found.blocks] if found else []

    def _inline(self, at: int) -> list[Block]:
        """Reads an inline picture (2.9.192): a header, a shape, and the entries of its pictures."""
        binary = self._file.binary
        data = binary.data
        start, end, mode = at + number(data, at + 4), at + number(data, at, 4), number(data, at + 6)
        if not at + _SHORTEST_HEADER <= start <= end <= len(data):
            raise DamagedError("the file lacks the picture's data")
        if mode in _LINKED_FILES:
            return [Figure(name=counted_text(data, start, binary.codec)[0])]
        if mode not in (_SHAPE, _NAMED_SHAPE):
            media_type = "image/x-wmf" if mode <= _LAST_MAPPING_MODE else ""
            return [Figure("", media_type, end - start, read=lambda: data[start:end])]
        name, start = counted_text(data, start, binary.codec) if mode == _NAMED_SHAPE else ("", start)
        records = officeart.records(data, start, end)
        if (container := next(records, None)) is None:
            return []
        shape = Shape(container)
        if blip := next(filter(None, (officeart.blip_of(record, binary.limits) for record in records)), None):
            return _word_art(shape) or [crops.as_shown_by(shape, blip.figure(shape.alt))]
        # A shape with neither picture nor text only keeps the room for one that floats in the line.
        name = name or shape.string(officeart.PICTURE_NAME)
        return _word_art(shape) or ([Figure(shape.alt, name=name)] if name else [])

    def _floating(self, position: int) -> list[Block]:
        shapes = self._file.shapes
        id = shapes.anchored.get(position)
        if id is None or id in self._story.shapes_read:
            return []
        self._story.shapes_read.add(id)
        members = shapes.members.get(id)
        if members is None:
            return [damaged("drawing", "the text refers to a shape that the file lacks")]
        blocks: list[Block] = []
        for shape in members:
            own = list(self._shape(shape))
            blocks += hidden_shape(own) if shape.hidden and not members[0].hidden else own
        blocks = blocks or ([Label(f"drawing: {members[0].alt}")] if members[0].alt else [])
        return hidden_shape(blocks) if members[0].hidden else blocks

    def _shape(self, shape: Shape) -> Iterator[Block]:
        shapes = self._file.shapes
        yield from _word_art(shape)
        id = shape.number(_OBJECT_ID)
        stored = self._object(id) if id else []
        text = shapes.text_of.get(shape.id)
        boxes = self._box(text) if text and text.start in self._file.binary.stories[self._story.box_story] else []
        # Word keeps a floating object's field as the text of a shape whose picture shows the object.
        if shape.picture and boxes and _is_equation(boxes[0].blocks):
            yield from boxes[0].blocks
            return
        yield from stored
        if (place := shape.picture or shape.fill_picture) and not _is_equation(stored):
            try:
                figure = shapes.pictures.figure(place, shape.alt)
                figure.is_preview = bool(shape.picture) and is_read(boxes[0].blocks if boxes else stored)
                yield crops.as_shown_by(shape, figure)
            except DamagedError as error:
                yield damaged("picture", error)
        yield from boxes

    def _box(self, place: range) -> list[Box]:
        story = self._story
        if place in story.boxes_read or story.box_depth >= _DEEPEST_BOX:
            return []
        story.boxes_read.add(place)
        story.box_depth += 1
        blocks = list(self._read_blocks(story, place))
        story.box_depth -= 1
        return [Box(blocks, label="Text box", role=story.role, locator=f"cp{place.start}")] if blocks else []


def _is_equation(blocks: Sequence[Block]) -> bool:
    return len(blocks) == 1 and isinstance(blocks[0], Formula)


def _word_art(shape: Shape) -> list[Block]:
    return word_art(text, shape.string(officeart.NAME)) if (text := shape.word_art) else []
