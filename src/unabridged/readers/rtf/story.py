"""The walk through a file's groups, and what it gathers for each part."""

from collections.abc import Callable, Mapping
from typing import Any

from unabridged.limits import deepest, too_deep
from unabridged.model import Attachment, Block, Box, Note, Role
from unabridged.parsers.rtf import TOKEN, Group
from unabridged.readers.families.word.field_numbers import FieldNumbers
from unabridged.readers.families.word.fields import ReferenceTarget
from unabridged.readers.families.word.stories import USUAL_ENDNOTES, USUAL_FOOTNOTES, NoteCounter
from unabridged.readers.rtf.controls import (
    BREAKS,
    CHARACTERS,
    NOTE_SETTINGS,
    NOTE_WORDS,
    PARAGRAPH,
    PLAIN,
    State,
    steps,
)
from unabridged.readers.rtf.definitions import Definitions
from unabridged.readers.rtf.flow import Flow, RowFormat
from unabridged.readers.rtf.lists import Lists
from unabridged.source import Source

#: Fields, notes and shapes, one inside another, at the default of the limit `nesting`. Word stops at 20 fields.
_DEEPEST_DESTINATION = 30


class NoteMarks:
    """Counts footnotes and endnotes, in the formats that the document and its sections choose."""

    def __init__(self) -> None:
        self.section = 0
        #: By the prefix of their control words.
        self._settings: dict[str, dict[str, Any]] = {"": {}, "a": {}, "s": {}, "sa": {}}
        self._counters = {"": NoteCounter(), "a": NoteCounter()}

    def take(self, word: str, number: int) -> None:
        """Applies one of `NOTE_WORDS`."""
        if word == "sectd":
            self._settings |= {"s": {}, "sa": {}}
        else:
            prefix = word[: word.index("ftn")]
            name, value = NOTE_SETTINGS[word.removeprefix(prefix)]
            self._settings[prefix][name] = number if value is None else value

    def next_mark(self, is_endnote: bool) -> str:
        prefix, usual = ("a", USUAL_ENDNOTES) if is_endnote else ("", USUAL_FOOTNOTES)
        format = usual._replace(**self._settings[prefix] | self._settings["s" + prefix])
        return self._counters[prefix].next_mark(format, self.section)


#: Reads a group that has a meaning of its own. The state is that of the group around it.
Destination = Callable[["Story", Group, State], None]


class FilePass:
    """The state of one pass through the whole file, and the notes, headers and objects that it has found."""

    def __init__(
        self,
        source: Source,
        root: Group,
        destinations: Mapping[str, Destination],
        bookmarks: Callable[[], Mapping[str, ReferenceTarget]] | None,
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
    """Reads one story: the body, a note, a header or a text box."""

    def __init__(self, file_pass: FilePass, role: Role, path: str) -> None:
        self.file_pass = file_pass
        self.definitions = file_pass.definitions
        numbers = file_pass.numbers if role is Role.BODY else FieldNumbers(file_pass.bookmarks, in_body=False)
        limits = file_pass.source.options.limits
        self.flow = Flow(file_pass.definitions, file_pass.lists, numbers, limits, role, path, file_pass.depth)

    def inner_blocks(self, group: Group, state: State, role: Role, path: str) -> list[Block]:
        story = Story(self.file_pass, role, path)
        story.walk(group, {**state, **PLAIN, **PARAGRAPH, "f": state["f"], "link": None})
        return story.flow.finish()

    def walk(self, group: Group, state: State) -> None:
        """Read what a group holds into this story. Groups that only set properties may nest without limit."""
        file_pass = self.file_pass
        file_pass.depth += 1
        if file_pass.depth > deepest(limits := file_pass.source.options.limits, _DEEPEST_DESTINATION):
            raise too_deep("it nests fields, notes or shapes", limits, _DEEPEST_DESTINATION)
        stack = [(iter(group), dict(state))]
        while stack:
            items, state = stack[-1]
            for item in items:
                if isinstance(item, str):
                    self._read(item, state)
                elif isinstance(item, Group):
                    if destination := file_pass.destinations.get(item.name):
                        destination(self, item, state)
                    elif not item.optional:
                        stack.append((iter(item), dict(state)))
                        break
            else:
                stack.pop()
        file_pass.depth -= 1

    def _read(self, markup: str, state: State) -> None:
        flow = self.flow
        for controls, raw in TOKEN.findall(markup):
            for step in steps(controls):
                if isinstance(step, dict):
                    state.update(step)
                elif (word := step[0]) in BREAKS:
                    flow.take_break(word, state)
                    self.file_pass.note_marks.section += word == "sect"
                elif word in CHARACTERS:
                    flow.write(CHARACTERS[word], state)
                    flow.has_page_break |= word == "page"
                elif word == "trowd":
                    flow.row = RowFormat()
                elif word in NOTE_WORDS:
                    self.file_pass.note_marks.take(*step)
                else:
                    flow.row.take(*step)
            if raw:
                flow.write(self.definitions.text(raw, state), state)
