"""Fields ([MS-DOC] 2.8.25): the result is content, and the instruction is not."""

import re

from unabridged.model import spans
from unabridged.parsers.doc.records import counted_text, number, string_table
from unabridged.readers.families.word.fields import Instruction, link_of, parse_instruction

BEGIN, SEPARATOR, END = "\x13", "\x14", "\x15"

_BRACKET = re.compile(f"[{BEGIN}{END}]")
_FORM_START = 68  # 2.9.158: the data follows a picture's header
_CHECK_BOX, _DROP_DOWN = 1, 2
_AS_DEFAULT = 25
_STRINGS_BEFORE_ENTRIES = 5


class Field:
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

    @property
    def instruction(self) -> Instruction:
        return parse_instruction("".join(self.code))


class Fields(list[Field]):
    """The open fields of one stretch of text, from the outermost."""

    def __init__(self, text: str, place: range) -> None:
        # A field that never ends would hide all that follows, so its start is passed over.
        unclosed: list[int] = []
        first = text.find(BEGIN, place.start, place.stop)
        for bracket in _BRACKET.finditer(text, first, place.stop) if first >= 0 else ():
            if bracket[0] == BEGIN:
                unclosed.append(bracket.start())
            elif unclosed:
                unclosed.pop()
        self._unclosed = set(unclosed)

    @property
    def in_instruction(self) -> bool:
        return bool(self) and self[-1].sink is not None

    def begin(self, position: int) -> None:
        if position not in self._unclosed:
            self.append(Field(self[-1].link if self else None))

    def separate(self) -> None:
        if self and (found := self[-1]).sink is found.code:
            found.sink = self[-2].sink if len(self) > 1 else None
            if target := link_of("".join(found.code)):
                found.link = spans.link(target)

    def end(self) -> Field | None:
        """The field that ends here, unless it is part of an instruction."""
        ended = self.pop() if self else None
        if ended is None or self.in_instruction:
            return None
        if self and ended.has_result:
            self[-1].has_result = True
        return ended


def form_state(stream: bytes, at: int) -> str:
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
