"""The walk through a file's groups, and what it gathers for each part."""

from collections.abc import Callable, Mapping

from unabridged.limits import deepest, too_deep
from unabridged.model import Attachment, Block, Box, Note, Role
from unabridged.parsers.rtf import Group
from unabridged.parsers.rtf.text import TOKEN
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.fields import Target
from unabridged.readers.rtf.controls import BREAKS, NOTE_WORDS, PARAGRAPH, PLAIN, SIGNS, State, steps
from unabridged.readers.rtf.definitions import Definitions
from unabridged.readers.rtf.flow import Flow
from unabridged.readers.rtf.lists import Lists
from unabridged.readers.rtf.note_marks import NoteMarks
from unabridged.readers.rtf.tables import RowFormat
from unabridged.source import Source

#: Fields, notes and shapes, one inside another, at the default of the limit `nesting`. Word stops at 20 fields.
_DEEPEST_DESTINATION = 30

#: Reads a group that has a meaning of its own. The state is that of the group around it.
Destination = Callable[["Story", Group, State], None]


class Reading:
    """One pass through the file."""

    def __init__(
        self,
        source: Source,
        root: Group,
        destinations: Mapping[str, Destination],
        bookmarks: Callable[[], Mapping[str, Target]] | None,
    ) -> None:
        """`bookmarks` is as for `FieldNumbers`."""
        self.source = source
        self.destinations = destinations
        self.definitions = Definitions(root)
        self.bookmarks = bookmarks or dict
        self.numbers = FieldNumbers(bookmarks)
        self.lists = Lists(self.definitions, self.numbers.counters)
        self.note_marks = NoteMarks()
        self.notes: dict[str, list[Note]] = {"": [], "e": [], "c": []}  # by the prefix of their references
        self.margins: list[Box] = []
        self.attachments: list[Attachment] = []
        self.objects = 0
        self.comment_numbers: dict[str, int] = {}  # by \atnref
        #: Of the next comment.
        self.author = ""
        self.depth = 0


class Story:
    """The body, a note, a header or a text box."""

    def __init__(self, reading: Reading, role: Role, path: str) -> None:
        self.reading = reading
        self.definitions = reading.definitions
        numbers = reading.numbers if role is Role.BODY else FieldNumbers(reading.bookmarks, in_body=False)
        limits = reading.source.options.limits
        self.flow = Flow(reading.definitions, reading.lists, numbers, limits, role, path, reading.depth)

    def inner_blocks(self, group: Group, state: State, role: Role, path: str) -> list[Block]:
        """Read a group as a story of its own."""
        story = Story(self.reading, role, path)
        story.walk(group, {**state, **PLAIN, **PARAGRAPH, "f": state["f"], "link": None})
        return story.flow.finish()

    def walk(self, group: Group, state: State) -> None:
        """Read what a group holds into this story. Groups that only set properties may nest without limit."""
        reading = self.reading
        reading.depth += 1
        if reading.depth > deepest(limits := reading.source.options.limits, _DEEPEST_DESTINATION):
            raise too_deep("it nests fields, notes or shapes", limits, _DEEPEST_DESTINATION)
        stack = [(iter(group), dict(state))]
        while stack:
            items, state = stack[-1]
            for item in items:
                if isinstance(item, str):
                    self._read(item, state)
                elif isinstance(item, Group):
                    if destination := reading.destinations.get(item.name):
                        destination(self, item, state)
                    elif not item.optional:
                        stack.append((iter(item), dict(state)))
                        break
            else:
                stack.pop()
        reading.depth -= 1

    def _read(self, markup: str, state: State) -> None:
        flow = self.flow
        for controls, raw in TOKEN.findall(markup):
            for step in steps(controls):
                if isinstance(step, dict):
                    state.update(step)
                elif (word := step[0]) in BREAKS:
                    flow.take_break(word, state)
                    self.reading.note_marks.section += word == "sect"
                elif word in SIGNS:
                    flow.write(SIGNS[word], state)
                elif word == "trowd":
                    flow.row = RowFormat()
                elif word in NOTE_WORDS:
                    self.reading.note_marks.take(*step)
                else:
                    flow.row.take(*step)
            if raw:
                flow.write(self.definitions.text(raw, state), state)
