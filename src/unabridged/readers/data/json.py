"""The shape of JSON (RFC 8259) and of JSON Lines. Comments and trailing commas, as in settings files, are allowed."""

import json
import re

from unabridged.readers.data.shape import ARRAY, DEEPEST, OBJECT, LineCounter, Shape, UnreadableError

#: The items of an array that make its shape. The others are only counted.
_SAMPLE = 1000

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_SPACE = re.compile(rf"(?:\s++|{_COMMENT})*+")
_KEY = re.compile(rf"({_STRING}){_SPACE.pattern}:")
_SCALAR = re.compile(
    rf"(?P<string>{_STRING})|(?P<number>-?(?:\d[\d.eE+-]*+|Infinity)|NaN)|(?P<boolean>true|false)|(?P<null>null)"
)
_TO_BRACKET = re.compile(rf'(?:[^"/{{}}\[\]]++|{_STRING}|{_COMMENT})*+')


def gather(text: str, top: Shape) -> None:
    scanner = _Scanner(text)
    if not scanner.peek():
        return
    first = top.key("document", scanner.line())
    scanner.value(first)
    if scanner.peek():
        lines = Shape(first.line, types={ARRAY: 1}, items=first)
        top.keys = {"records": lines}
        while scanner.peek():
            scanner.item(lines)


class _Scanner:
    """Reads JSON values into shapes, without building them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._lines = LineCounter(text)

    def line(self) -> int:
        return self._lines.at(self._at)

    def peek(self) -> str:
        """The next character that is no space or comment; "" at the end."""
        self._take(_SPACE)
        return self._text[self._at : self._at + 1]

    def value(self, shape: Shape) -> None:
        opening = self.peek()
        if opening not in ("{", "["):
            shape.add(self._take(_SCALAR).lastgroup or "")
            return
        shape.add(OBJECT if opening == "{" else ARRAY)
        if shape.depth >= DEEPEST:
            self._skip()
            return
        member, closing = (self._member, "}") if opening == "{" else (self.item, "]")
        self._at += 1
        while self.peek() != closing:
            member(shape)
            if (after := self.peek()) == ",":
                self._at += 1
            elif after != closing:
                raise self._invalid()
        self._at += 1

    def item(self, array: Shape) -> None:
        if array.skipped or (array.items and array.items.count >= _SAMPLE):
            self._skip()
            array.skipped += 1
        else:
            self.value(array.item(self.line()))

    def _member(self, parent: Shape) -> None:
        line, written = self.line(), self._take(_KEY)[1]
        try:
            name = json.loads(written, strict=False) if "\\" in written else written[1:-1]
        except ValueError:
            raise self._invalid() from None
        if parent.has_more_keys and name not in parent.keys:
            self.peek()
            self._skip()
        else:
            self.value(parent.key(name, line))

    def _skip(self) -> None:
        """Pass over a value by its brackets alone."""
        if not self._text.startswith(("{", "["), self._at):
            self._take(_SCALAR)
            return
        depth = 0
        while (bracket := self._text[self._at : self._at + 1]) in ("{", "[", "}", "]"):
            depth += 1 if bracket in "{[" else -1
            self._at += 1
            if not depth:
                return
            self._take(_TO_BRACKET)
        raise self._invalid()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._text, self._at)):
            raise self._invalid()
        self._at = found.end()
        return found

    def _invalid(self) -> UnreadableError:
        return UnreadableError(self.line(), "this is not valid JSON")
