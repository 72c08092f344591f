"""The inside of a paragraph: runs of text, and the characters that stand for something else ([MS-DOC] 2.6.1)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from unabridged.model import Gap, Mark, Omission, Reason, Unit, spans
from unabridged.model.gaps import unknown_state
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import number
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.readers.doc.fields import BEGIN, END, SEPARATOR, Fields, form_state
from unabridged.readers.doc.file import COMMENT
from unabridged.readers.doc.formats import Format, Look
from unabridged.readers.doc.story import Story
from unabridged.readers.doc.styles import ON
from unabridged.readers.families.word.fields import shown_text

PICTURE, SHAPE, OBJECT = "\x01", "\x08", SEPARATOR

_CONTROL = re.compile("[\0-\x08\n-\x1f]")
# Any other control character shows nothing: a soft hyphen, a note's own number, the rule above the notes.
_SIGNS = {"\n": "\n", "\x0b": "\n", "\x0c": "\n", "\x0e": "\n", "\x1e": "-"}
_SYMBOL = "("


class Anchor(NamedTuple):
    """A picture, shape or object, which follows its paragraph as blocks."""

    kind: str
    position: int
    look: Look


class Line(spans.TextBuilder):
    __slots__ = ("anchored",)

    def __init__(self) -> None:
        super().__init__()
        self.anchored: list[Anchor] = []


class Runs:
    """Reads the paragraphs of one stretch of text, in their order."""

    def __init__(self, story: Story, place: range) -> None:
        self._story = story
        self._binary = binary = story.file.binary
        self._text = binary.text
        self._ends, self._formats, _ = binary.character_runs
        self._look = story.file.formats.look
        self._fields = Fields(binary.text, place)
        references = story.file.references
        self._references = references[bisect_left(references, (place.start,)) : bisect_left(references, (place.stop,))]
        self._references.reverse()

    @property
    def in_instruction(self) -> bool:
        return self._fields.in_instruction

    def read(
        self, line: Line, start: int, end: int, format: Format, is_on_white: Callable[[Format, int], bool]
    ) -> None:
        style = format.style
        ends, formats, references = self._ends, self._formats, self._references
        index = bisect_right(ends, start)
        is_prose = not (self._fields or _CONTROL.search(self._text, start, end))
        while start < end:
            while ends[index] <= start:
                index += 1
            stop, look = ends[index] if ends[index] < end else end, self._look(style, formats[index])
            if look.is_white and is_on_white(format, start):
                look = look._replace(marks=(*look.marks, spans.HIDDEN))
            while references and references[-1][0] <= start:
                reference = references.pop()[1]
                # A comment on deleted text still stands.
                if look.deleted_by is None or reference.startswith(COMMENT.prefix):
                    line.point(Mark.NOTE, reference)
            if references:
                stop = min(stop, references[-1][0])
            if is_prose and look.is_literal:
                line.add(self._text[start:stop], look.marks)
            else:
                self._run(line, start, stop, look)
            start = stop

    def _run(self, line: Line, start: int, end: int, look: Look) -> None:
        while control := _CONTROL.search(self._text, start, end):
            at = control.start()
            if start < at:
                self._characters(line, self._text[start:at], look)
            if handler := _HANDLERS.get(control[0]):
                handler(self, line, at, look)
            elif sign := _SIGNS.get(control[0]):
                self._write(line, sign, look)
            start = at + 1
        if start < end:
            self._characters(line, self._text[start:end], look)

    def _characters(self, line: Line, text: str, look: Look) -> None:
        if look.symbol and (look.properties.get(sprms.IS_SPECIAL) == ON or not text.strip(_SYMBOL)):
            self._write(line, look.symbol * len(text), look, spans.GENERATED)
            return
        if look.codec:
            text = self._decoded(text, look.codec)
        self._write(line, symbol_text(text, look.symbol_font) if look.symbol_font else text, look)

    def _decoded(self, stored: str, codec: str) -> str:
        text = stored.encode("latin-1").decode(codec, "replace")
        if count := text.count("\ufffd"):
            cause, advice = f"it is no text in {codec}", "open the file in Word to see it"
            omission = Omission("undecodable byte", Reason.DEGRADED, count, Unit.BYTES, cause, advice)
            self._story.gaps.append(Gap(omission, visible=False))
        return text

    def _write(self, line: Line, text: str, look: Look, *extra: spans.Style) -> None:
        marks = look.marks + extra
        if self._fields:
            field = self._fields[-1]
            if field.sink is not None:
                field.sink.append(text)
                return
            field.has_result = True
            marks += (field.link,) if field.link else ()
        if look.deleted_by is None:
            line.add(text, marks)
        elif not extra:
            line.point(Mark.DELETED, text, look.deleted_by)

    def _begin_field(self, line: Line, at: int, look: Look) -> None:
        self._fields.begin(at)

    def _begin_result(self, line: Line, at: int, look: Look) -> None:
        self._fields.separate()
        if look.properties.get(sprms.IS_OLE) != ON:
            return
        if not self._equation(line, look):
            self._anchor(line, at, look)
        elif self._fields:
            self._fields[-1].is_equation = True

    def _equation(self, line: Line, look: Look) -> bool:
        """Puts the object in its line, if it is an equation that shows."""
        if look.deleted_by is not None or look.vanishes or self.in_instruction:
            return False
        found = self._story.file.objects.get(f"_{number(look.properties.get(sprms.LOCATION, b''), 0, 4)}")
        if found is None or not found.latex:
            return False
        line.point(Mark.MATH, found.latex)
        return True

    def _end_field(self, line: Line, at: int, look: Look) -> None:
        field = self._fields.end()
        if field is None or look.deleted_by is not None:
            return
        numbers = self._story.numbers
        if field.has_result:
            numbers.stored(line, "".join(field.code))
            return
        instruction = field.instruction
        if instruction.name.startswith("FORM") and field.form is not None and not self._binary.old:
            self._write(line, form_state(self._binary.data, field.form), look, spans.GENERATED)
        elif instruction.name == "FORMCHECKBOX":
            self._story.gaps.append(unknown_state())
        elif instruction.name == "REF" and field.sink is not field.code:
            return  # the result that it has stored is empty, as that of an empty bookmark is
        elif text := numbers.placeholder(line, instruction) or shown_text(instruction):
            self._write(line, text, look, spans.GENERATED)

    def _picture(self, line: Line, at: int, look: Look) -> None:
        if self._fields and self._fields[-1].is_equation:
            return
        if look.properties.get(sprms.IS_DATA) != ON:
            if not (look.properties.get(sprms.IS_OLE) == ON and self._equation(line, look)):
                self._anchor(line, at, look)
        elif self._fields:
            self._fields[-1].form = number(look.properties.get(sprms.LOCATION, b""), 0, 4)

    def _anchor(self, line: Line, at: int, look: Look) -> None:
        if look.properties.get(sprms.IS_SPECIAL) == ON and not self.in_instruction:
            line.anchored.append(Anchor(self._text[at], at, look))


_HANDLERS: dict[str, Callable[[Runs, Line, int, Look], None]] = {
    BEGIN: Runs._begin_field,
    SEPARATOR: Runs._begin_result,
    END: Runs._end_field,
    PICTURE: Runs._picture,
    SHAPE: Runs._anchor,
}
