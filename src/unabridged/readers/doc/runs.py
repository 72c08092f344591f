"""Reads the inside of a paragraph: runs of text, special characters ([MS-DOC] 2.6.1) and fields (2.8.25)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from unabridged.model import Appearance, Gap, Mark, Omission, OmissionCode, Reason, Unit, spans
from unabridged.model.gaps import unknown_state
from unabridged.parsers.doc import sprms
from unabridged.parsers.doc.records import counted_text, number, string_table
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.readers.doc.formats import ON, ParagraphFormat, TextStyle
from unabridged.readers.doc.story import COMMENT, Story
from unabridged.readers.families.word.fields import link_of, parse_instruction, shown_text

_BEGIN, _SEPARATOR, _END = "\x13", "\x14", "\x15"

_BRACKET = re.compile(f"[{_BEGIN}{_END}]")
_FORM_START = 68  # 2.9.158: the data follows a picture's header
_CHECK_BOX, _DROP_DOWN = 1, 2
_AS_DEFAULT = 25
_STRINGS_BEFORE_ENTRIES = 5

PICTURE, SHAPE, OBJECT = "\x01", "\x08", _SEPARATOR

_CONTROL = re.compile("[\0-\x08\n-\x1f]")
# Any other control character shows nothing: a soft hyphen, a note's own number, the rule above the notes.
_CHARACTERS = {"\n": "\n", "\x0b": "\n", "\x0c": "\n", "\x0e": "\n", "\x1e": "-"}
_SYMBOL = "("
_IsOnWhite = Callable[[ParagraphFormat, int], bool]


class _Field:
    """A field that has begun and not ended. It may run over many paragraphs."""

    __slots__ = ("code", "form", "has_result", "is_equation", "link", "sink")

    def __init__(self, link: spans.Style | None) -> None:
        #: The link on its result: its own, or that of a field around it.
        self.link = link
        self.code: list[str] = []
        #: Where text goes while it is part of an instruction: this field's own, or that of a field around it.
        self.sink: list[str] | None = self.code
        self.has_result = False
        #: Where the data of a form field lies.
        self.form: int | None = None
        #: Whether its object was given as an equation, of which its result is only a picture.
        self.is_equation = False


class _OpenFields(list[_Field]):
    """The open fields of one stretch of text, from the outermost."""

    def __init__(self, text: str, place: range) -> None:
        # A field that never ends would hide all that follows, so its start is passed over.
        unclosed: list[int] = []
        first = text.find(_BEGIN, place.start, place.stop)
        for bracket in _BRACKET.finditer(text, first, place.stop) if first >= 0 else ():
            if bracket[0] == _BEGIN:
                unclosed.append(bracket.start())
            elif unclosed:
                unclosed.pop()
        self._unclosed = set(unclosed)

    @property
    def in_instruction(self) -> bool:
        return bool(self) and self[-1].sink is not None

    def begin(self, position: int) -> None:
        if position not in self._unclosed:
            self.append(_Field(self[-1].link if self else None))

    def separate(self) -> None:
        if self and (found := self[-1]).sink is found.code:
            found.sink = self[-2].sink if len(self) > 1 else None
            if target := link_of("".join(found.code)):
                found.link = spans.link(target)

    def end(self) -> _Field | None:
        """The field that ends here, unless it is part of an instruction."""
        ended = self.pop() if self else None
        if ended is None or self.in_instruction:
            return None
        if self and ended.has_result:
            self[-1].has_result = True
        return ended


def _form_state(stream: bytes, at: int) -> str:
    """What a check box or a drop-down list shows (2.9.78)."""
    data = stream[at + _FORM_START : at + number(stream, at, 4)]
    kind, chosen = number(data, 4) & 3, number(data, 4) >> 2 & 0x1F
    at = counted_text(data, 10)[1] + 2
    chosen = number(data, at) if chosen == _AS_DEFAULT else chosen
    if kind == _CHECK_BOX:
        return "☒" if chosen else "☐"
    if kind != _DROP_DOWN:
        return ""
    at += 2
    for _ in range(_STRINGS_BEFORE_ENTRIES):
        at = counted_text(data, at)[1] + 2
    return "".join(string_table(data[at:], "cp1252")[chosen : chosen + 1])


class Anchor(NamedTuple):
    """A picture, shape or object, which follows its paragraph as blocks."""

    kind: str
    position: int
    text_style: TextStyle


class ParagraphBuilder(spans.TextBuilder):
    """Collects one paragraph's text and spans, and what is anchored in it."""

    __slots__ = ("anchored", "appearance")

    def __init__(self) -> None:
        super().__init__()
        self.anchored: list[Anchor] = []
        self.appearance = Appearance()


class RunReader:
    """Reads the runs of the paragraphs in one range of text, which it must be given in their order."""

    def __init__(self, story: Story, place: range) -> None:
        self._story = story
        self._binary = binary = story.file.binary
        self._text = binary.text
        self._ends, self._formats, _ = binary.character_runs
        self._text_style = story.file.formats.text_style
        self.fields = _OpenFields(binary.text, place)
        references = story.file.references
        self._references = references[bisect_left(references, (place.start,)) : bisect_left(references, (place.stop,))]
        self._references.reverse()

    def read(
        self, line: ParagraphBuilder, start: int, end: int, format: ParagraphFormat, is_on_white: _IsOnWhite
    ) -> None:
        style = format.style
        ends, formats, references = self._ends, self._formats, self._references
        index = bisect_right(ends, start)
        is_prose = not (self.fields or _CONTROL.search(self._text, start, end))
        while start < end:
            while ends[index] <= start:
                index += 1
            stop, text_style = ends[index] if ends[index] < end else end, self._text_style(style, formats[index])
            if text_style.is_white and is_on_white(format, start):
                text_style = text_style._replace(marks=(*text_style.marks, spans.HIDDEN))
            while references and references[-1][0] <= start:
                reference = references.pop()[1]
                # A comment on deleted text still stands.
                if text_style.deleted_by is None or reference.startswith(COMMENT.prefix):
                    line.point(Mark.NOTE, reference)
            if references:
                stop = min(stop, references[-1][0])
            if line.is_main_run(stop - start):
                line.appearance = text_style.appearance
            if is_prose and text_style.is_literal:
                line.add(self._text[start:stop], text_style.marks)
            else:
                self._run(line, start, stop, text_style)
            start = stop

    def _run(self, line: ParagraphBuilder, start: int, end: int, text_style: TextStyle) -> None:
        while control := _CONTROL.search(self._text, start, end):
            at = control.start()
            if start < at:
                self._characters(line, self._text[start:at], text_style)
            if handler := _HANDLERS.get(control[0]):
                handler(self, line, at, text_style)
            elif sign := _CHARACTERS.get(control[0]):
                self._write(line, sign, text_style)
            start = at + 1
        if start < end:
            self._characters(line, self._text[start:end], text_style)

    def _characters(self, line: ParagraphBuilder, text: str, text_style: TextStyle) -> None:
        if text_style.symbol and (text_style.properties.get(sprms.IS_SPECIAL) == ON or not text.strip(_SYMBOL)):
            self._write(line, text_style.symbol * len(text), text_style, spans.GENERATED)
            return
        if text_style.codec:
            text = self._decoded(text, text_style.codec)
        self._write(line, symbol_text(text, text_style.symbol_font) if text_style.symbol_font else text, text_style)

    def _decoded(self, stored: str, codec: str) -> str:
        text = stored.encode("latin-1").decode(codec, "replace")
        if count := text.count("\ufffd"):
            cause, advice = f"it is no text in {codec}", "open the file in Word to see it"
            code = OmissionCode.UNDECODABLE
            omission = Omission("undecodable byte", Reason.DEGRADED, count, Unit.BYTES, cause, advice, code=code)
            self._story.gaps.append(Gap(omission, visible=False))
        return text

    def _write(self, line: ParagraphBuilder, text: str, text_style: TextStyle, *extra: spans.Style) -> None:
        marks = text_style.marks + extra
        if self.fields:
            field = self.fields[-1]
            if field.sink is not None:
                field.sink.append(text)
                return
            field.has_result = True
            marks += (field.link,) if field.link else ()
        if text_style.deleted_by is None:
            line.add(text, marks)
        elif not extra:
            line.point(Mark.DELETED, text, text_style.deleted_by)

    def _begin_field(self, line: ParagraphBuilder, at: int, text_style: TextStyle) -> None:
        self.fields.begin(at)

    def _begin_result(self, line: ParagraphBuilder, at: int, text_style: TextStyle) -> None:
        self.fields.separate()
        if text_style.properties.get(sprms.IS_OLE) != ON:
            return
        if not self._equation(line, text_style):
            self._anchor(line, at, text_style)
        elif self.fields:
            self.fields[-1].is_equation = True

    def _equation(self, line: ParagraphBuilder, text_style: TextStyle) -> bool:
        """Puts the object in its line, if it is an equation that shows."""
        if text_style.deleted_by is not None or text_style.is_hidden_text or self.fields.in_instruction:
            return False
        found = self._story.file.objects.get(f"_{number(text_style.properties.get(sprms.LOCATION, b''), 0, 4)}")
        if found is None or not found.latex:
            return False
        line.point(Mark.MATH, found.latex)
        return True

    def _end_field(self, line: ParagraphBuilder, at: int, text_style: TextStyle) -> None:
        field = self.fields.end()
        if field is None or text_style.deleted_by is not None:
            return
        numbers = self._story.numbers
        if field.has_result:
            numbers.stored(line, "".join(field.code))
            return
        instruction = parse_instruction("".join(field.code))
        if instruction.name.startswith("FORM") and field.form is not None and not self._binary.old:
            self._write(line, _form_state(self._binary.data, field.form), text_style, spans.GENERATED)
        elif instruction.name == "FORMCHECKBOX":
            self._story.gaps.append(unknown_state())
        elif instruction.name == "REF" and field.sink is not field.code:
            return  # the result that it has stored is empty, as that of an empty bookmark is
        elif text := numbers.placeholder(line, instruction) or shown_text(instruction):
            self._write(line, text, text_style, spans.GENERATED)

    def _picture(self, line: ParagraphBuilder, at: int, text_style: TextStyle) -> None:
        if self.fields and self.fields[-1].is_equation:
            return
        if text_style.properties.get(sprms.IS_DATA) != ON:
            if not (text_style.properties.get(sprms.IS_OLE) == ON and self._equation(line, text_style)):
                self._anchor(line, at, text_style)
        elif self.fields:
            self.fields[-1].form = number(text_style.properties.get(sprms.LOCATION, b""), 0, 4)

    def _anchor(self, line: ParagraphBuilder, at: int, text_style: TextStyle) -> None:
        if text_style.properties.get(sprms.IS_SPECIAL) == ON and not self.fields.in_instruction:
            line.anchored.append(Anchor(self._text[at], at, text_style))


_HANDLERS: dict[str, Callable[[RunReader, ParagraphBuilder, int, TextStyle], None]] = {
    _BEGIN: RunReader._begin_field,
    _SEPARATOR: RunReader._begin_result,
    _END: RunReader._end_field,
    PICTURE: RunReader._picture,
    SHAPE: RunReader._anchor,
}
